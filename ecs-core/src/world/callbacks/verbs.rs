//! The one list of the verbs that [`World`], the contexts and [`Commands`] share. They are inherent
//! methods, since a trait would have to be imported.

use super::{Commands, HookContext, Reservations, WorldContext};
use crate::dispatch::{Cause, Event};
use crate::entity::Entity;
use crate::storage::{AnyComponent, Bundle, ComponentType};
use crate::world::{EntityBuilder, IfRequired, World, WorldError, refuse_removal};

/// Writes the same methods for each type that has `queue` and `reserve`.
///
/// `HookContext` has its own, since `DerefMut` would borrow it before a `ctx.owner()` in the
/// arguments is evaluated.
macro_rules! queued_verbs {
    ($($verbs:tt)*) => {
        impl WorldContext<'_> { $($verbs)* }
        impl<Own> HookContext<'_, Own> { $($verbs)* }
        impl Commands<'_> { $($verbs)* }
    };
}
pub(crate) use queued_verbs;

/// Writes each verb for `World`, where it acts at once, and for the types that queue it.
///
/// An argument that is borrowed says how it is `kept` for the queue. A queued verb may `reserve`
/// something first, and may `report` the result that its caller does not get. `error` makes the
/// error that the caller of a direct one gets.
macro_rules! verbs {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident$(<$T:ident: $bound:ident>)?($($arg:ident: $ty:ty $(, kept: $keep:path)?);*)
            $(-> $output:ty)? = |$world:ident| $body:expr $(, reserve: $reserve:expr)? $(, report: $report:path)?
            $(, error: $error:expr)?;
    )*) => {
        impl World {$(
            $(#[$attribute])*
            #[inline]
            pub fn $name$(<$T: $bound>)?(&mut self, $($arg: $ty),*) $(-> $output)? {
                let $world = self;
                let result = $body;
                $world.flush();
                result$(.map_err($error))?
            }
        )*}

        queued_verbs! {$(
            #[doc = concat!("Queues [`World::", stringify!($name), "`].")]
            #[inline]
            pub fn $name$(<$T: $bound>)?(&mut self, $($arg: $ty),*) {
                $($(let $arg = $keep($arg);)?)*
                $(self.reserve($reserve);)?
                self.queue(move |$world| {
                    let _result = $body;
                    $($report(_result);)?
                });
            }
        )*}
    };
}

fn to_owned(text: impl AsRef<str>) -> Box<str> {
    text.as_ref().into()
}

/// A queued change to an entity that has died meanwhile is no mistake.
fn warn_of_refusal(result: Result<(), WorldError>) {
    match result {
        Ok(()) | Err(WorldError::DeadEntity { .. }) => {}
        Err(error) => log::warn!("{error}"),
    }
}

verbs! {
    /// Destroys an entity, after its descendants. Returns whether it was alive or [absent](Self::is_absent).
    #[doc(alias = "despawn", alias = "destroy")]
    fn remove_entity(entity: Entity) -> bool = |world| world.destroy_now(entity, Cause::Destroyed),
        reserve: |reservations, world| reservations.release_name(world, entity);

    /// Adds a component to an entity. A second one of a type replaces the first.
    ///
    /// # Errors
    ///
    /// If the entity is dead.
    #[doc(alias = "insert")]
    fn add<C: AnyComponent>(entity: Entity; component: C) -> Result<(), WorldError> =
        |world| world.add_now(entity, component, true, Cause::Added),
        error: |entity| WorldError::DeadEntity { entity };

    /// Adds several components in one move. All are in place before the first `on_attach`, and each
    /// replaces the entity's own of its type.
    ///
    /// # Errors
    ///
    /// If the entity is dead.
    fn add_bundle<B: Bundle>(entity: Entity; components: B) -> Result<(), WorldError> =
        |world| world.add_bundle_now(entity, components, true, Cause::Added),
        error: |entity| WorldError::DeadEntity { entity };

    /// Gives a live entity a tag. Returns whether anything changed.
    fn tag(entity: Entity; tag: impl AsRef<str>, kept: to_owned) -> bool =
        |world| world.set_tag_now(entity, tag.as_ref(), true);

    /// Takes a tag from an entity. Returns whether anything changed.
    fn untag(entity: Entity; tag: impl AsRef<str>, kept: to_owned) -> bool =
        |world| world.set_tag_now(entity, tag.as_ref(), false);

    /// Makes `child` the last child of `parent`, unless it is a child of that one already.
    /// Destroying an entity destroys its descendants.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// let mut world = World::new();
    /// let (orc, sword) = (world.spawn(()), world.spawn(()));
    /// world.set_parent(sword, orc)?;
    /// assert!(world.children(orc).eq([sword]));
    /// world.remove_entity(orc);
    /// assert!(!world.is_alive(sword));
    /// # Ok::<(), WorldError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If one of the two is dead, or `parent` is `child` or one of its descendants. A queued call
    /// that would make such a cycle is dropped with a warning in the log.
    fn set_parent(child: Entity; parent: Entity) -> Result<(), WorldError> =
        |world| world.set_parent_now(child, parent, None), report: warn_of_refusal;

    /// Makes `child` the child of `parent` that has `index` others before it, or the last if there are fewer.
    ///
    /// # Errors
    ///
    /// As [`set_parent`](Self::set_parent).
    fn insert_child(parent: Entity; index: usize; child: Entity) -> Result<(), WorldError> =
        |world| world.set_parent_now(child, parent, Some(index)), report: warn_of_refusal;

    /// Names or renames an entity. Descendants that are named by its path follow, so `Orc/Sword`
    /// becomes `Ann/Sword`. References hold handles, and stay as they are.
    ///
    /// # Errors
    ///
    /// If the entity is dead, or one of the new names is taken. A queued call is then dropped,
    /// for a taken name with a warning in the log.
    #[doc(alias = "rename")]
    fn set_name(entity: Entity; name: impl AsRef<str>, kept: to_owned) -> Result<(), WorldError> =
        |world| world.set_name_now(entity, Some(name.as_ref())), report: warn_of_refusal;

    /// Makes an entity unnamed, and the descendants that are named by its path. Returns whether it had a name.
    fn remove_name(entity: Entity) -> bool =
        |world| world.name(entity).is_some() && world.set_name_now(entity, None).is_ok();

    /// Takes an entity from its parent. Returns whether it had one.
    fn remove_parent(child: Entity) -> bool = |world| world.remove_parent_now(child);

    /// Activates or deactivates a live entity. Returns whether anything changed.
    ///
    /// An inactive entity and its descendants match no query or filter, yet `get` and `find` reach
    /// them, and they are saved. The descendants keep their own flags.
    fn set_active(entity: Entity; active: bool) -> bool =
        |world| world.set_active_now(entity, active);

    /// Enables or disables a component that the entity has. Returns whether anything changed.
    ///
    /// This is a flag for systems to read, and it is saved. A disabled component still matches
    /// queries and hears events.
    fn set_enabled<C: AnyComponent>(entity: Entity; enabled: bool) -> bool =
        |world| world.set_enabled_now(entity, ComponentType::of::<C>(), enabled);

    /// Calls the event's listeners, in the order in which they subscribed, and then runs what they
    /// queued.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Event)]
    /// struct GoalScored {
    ///     points: u32,
    /// }
    ///
    /// let mut world = World::new();
    /// world.insert_resource(0_u32);
    /// world.on(|goal: &GoalScored, ctx| *ctx.resource_mut::<u32>().unwrap() += goal.points);
    /// world.emit(GoalScored { points: 3 });
    /// assert_eq!(world.resource::<u32>(), Some(&3));
    /// ```
    #[doc(alias = "trigger")]
    fn emit<E: Event>(event: E) = |world| world.deliver(event);
}

impl World {
    /// Takes a component off an entity, after its `on_detach`. Those that it requires stay.
    ///
    /// # Panics
    ///
    /// If another component of the entity requires it.
    #[inline]
    #[track_caller]
    pub fn remove<C: AnyComponent>(&mut self, entity: Entity) -> Option<C> {
        if let Some((by, _)) = self.storage.requirer(entity, ComponentType::of::<C>()) {
            refuse_removal(entity, ComponentType::of::<C>(), by);
        }
        let value = self.remove_now::<C>(entity);
        self.flush();
        value
    }
}

queued_verbs! {
    /// Queues [`World::remove`]. Whether the component is still required is judged when the queue ends.
    #[inline]
    pub fn remove<C: AnyComponent>(&mut self, entity: Entity) {
        self.queue(move |world| {
            let remove = |world: &mut World| world.remove_now::<C>(entity).is_some();
            world.remove_when_free(entity, ComponentType::of::<C>(), IfRequired::Panic, remove);
        });
    }

    /// Queues [`World::pause`].
    pub fn pause(&mut self) {
        let author = self.author();
        self.queue(move |world| world.set_paused_now(true, author));
    }

    /// Queues [`World::resume`].
    pub fn resume(&mut self) {
        let author = self.author();
        self.queue(move |world| world.set_paused_now(false, author));
    }

    /// Queues [`World::spawn`], and returns the handle at once.
    #[inline]
    pub fn spawn(&mut self, components: impl Bundle) -> Entity {
        let entity = self.reserve(Reservations::handle);
        self.queue(move |world| world.spawn_now(entity, components));
        entity
    }

    /// Queues [`World::add_entity`], and returns the handle at once.
    ///
    /// # Errors
    ///
    /// If its name is taken just now. The name of an entity that is being destroyed, or whose
    /// removal has been queued, is free.
    pub fn add_entity(&mut self, builder: EntityBuilder) -> Result<Entity, WorldError> {
        let entity = self.reserve(|reservations, world| match builder.name() {
            Some(name) => reservations.named_handle(world, name),
            None => Ok(reservations.handle(world)),
        })?;
        self.queue(move |world| builder.build(world, entity));
        Ok(entity)
    }
}
