use std::marker::PhantomData;

use super::{AnyComponent, ComponentType};
use crate::{Entity, HookContext};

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

/// Why a hook runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Cause {
    /// Attached by code.
    Added,
    /// Attached by loading a scene, or by reloading an edited one.
    Loaded,
    /// Attached by restoring a save. What an earlier `on_attach` spawned is in the save too.
    Restored,
    /// Detached from an entity that lives on.
    Removed,
    /// Detached to make way for another value of its type.
    Replaced,
    /// Detached because its entity is being destroyed.
    Destroyed,
    /// Detached because its scene is being unloaded, or no longer has the entity.
    Unloaded,
    /// Detached by `clear`, by a restore or by dropping the world.
    Cleared,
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

pub(crate) type Hook<C> = fn(&mut C, &mut HookContext<C>);

/// The two methods of a type's `Lifecycle`.
pub struct Hooks<C: AnyComponent> {
    pub(crate) attach: Hook<C>,
    pub(crate) detach: Hook<C>,
}

impl<C: Lifecycle> Hooks<C> {
    /// The hooks of a type that is known to have them.
    pub const fn of() -> Self {
        Self {
            attach: C::on_attach,
            detach: C::on_detach,
        }
    }
}

/// Detects `Lifecycle`: the inherent `HOOKS` shadows that of [`NoHooks`] where it applies.
pub struct HookProbe<C>(PhantomData<C>);

impl<C: Lifecycle> HookProbe<C> {
    /// The type's hooks.
    pub const HOOKS: Option<Hooks<C>> = Some(Hooks::of());
}

/// The fallback of [`HookProbe`].
pub trait NoHooks<C: AnyComponent> {
    /// No hooks.
    const HOOKS: Option<Hooks<C>> = None;
}

impl<C: AnyComponent> NoHooks<C> for HookProbe<C> {}
