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
/// struct LampComponent;
///
/// /// The lamps that a renderer has to draw.
/// struct Lights(Vec<Entity>);
///
/// impl Lifecycle for LampComponent {
///     fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
///         let owner = ctx.owner();
///         ctx.resource_mut::<Lights>().unwrap().0.push(owner);
///     }
///
///     fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
///         let owner = ctx.owner();
///         ctx.resource_mut::<Lights>().unwrap().0.retain(|&lamp| lamp != owner);
///     }
/// }
///
/// let mut world = World::new();
/// world.insert_resource(Lights(Vec::new()));
/// let [first, second] = [(); 2].map(|()| world.spawn(LampComponent));
/// world.remove_entity(first);
/// assert_eq!(world.resource::<Lights>().unwrap().0, [second]);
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
