use super::HookContext;
use crate::entity::Entity;
use crate::storage::{AnyComponent, ComponentType};

/// Optional hooks of a component. Implementing this is all it takes; a generic type also says
/// `#[component(hooks)]`.
///
/// Every `on_attach` is paired with exactly one `on_detach`, on every path, dropping the world
/// included.
///
/// ```
/// # use ecs_core::prelude::*;
/// #[derive(Component)]
/// struct FollowComponent {
///     leader: Option<Entity>,
/// }
///
/// impl Lifecycle for FollowComponent {
///     fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
///         if let Some(leader) = self.leader {
///             ctx.listen_to(leader, |this: &mut Self, _: &EntityDestroyed, _| this.leader = None);
///         }
///     }
/// }
///
/// let mut world = World::new();
/// let leader = world.spawn(());
/// let follower = world.spawn(FollowComponent { leader: Some(leader) });
/// world.remove_entity(leader);
/// assert_eq!(world.get::<FollowComponent>(follower).unwrap().leader, None);
/// ```
#[allow(unused_variables)]
pub trait Lifecycle: AnyComponent {
    /// Runs once the component, and all that arrive with it, are in place.
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {}

    /// Runs before the component goes, while its siblings are still readable.
    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {}
}

/// Identifies one component in a world: its entity and its type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ComponentId {
    pub(crate) entity: Entity,
    pub(crate) component: ComponentType,
}

impl ComponentId {
    /// The entity that the component sits on.
    pub fn entity(self) -> Entity {
        self.entity
    }

    /// The component's type.
    pub fn component_type(self) -> ComponentType {
        self.component
    }
}
