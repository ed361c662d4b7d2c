//! States: saved resources that only `set_state` changes, so that systems can run at each change.

use std::any::{Any, TypeId};

use super::resources::{BoxedResource, State, StateInfo};
use super::{Commands, HookContext, Stages, World, WorldContext, queued_verbs};
use crate::dispatch::Author;

/// The changes of state that have been asked for.
#[derive(Default)]
pub(crate) struct StateChanges {
    /// Their systems may take the whole world, so they wait until the queue is empty.
    pending: std::collections::VecDeque<(StateInfo, BoxedResource, Author)>,
    /// Whether they also wait for the end of another change, a load or a rollback.
    pub(crate) are_held: bool,
}

impl StateChanges {
    pub(crate) fn cancel(&mut self, is_cancelled: impl Fn(TypeId) -> bool) {
        self.pending.retain(|it| !is_cancelled(it.0.id));
    }
}

impl World {
    /// Changes a state. The `on_exit` systems of its old value run, and then the `on_enter` systems of the
    /// new one. The first call only enters, and one with the present value does nothing.
    ///
    /// A call from one of those systems takes effect when the change that they belong to is complete.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Resource, Clone, PartialEq, Debug)]
    /// #[resource(state)]
    /// enum Phase { Menu, Playing }
    ///
    /// let mut world = World::new();
    /// let spawn_hero = |mut commands: Commands| _ = commands.spawn(());
    /// world.add_system(SystemFn::new(spawn_hero).on_enter(Phase::Playing));
    /// world.set_state(Phase::Playing);
    /// assert_eq!((world.resource(), world.len()), (Some(&Phase::Playing), 1));
    /// ```
    pub fn set_state<S: State>(&mut self, state: S) {
        let author = self.author;
        self.queue
            .push(move |world| world.request_typed_state(state, author));
        self.flush();
    }

    fn request_typed_state<S: State>(&mut self, state: S, author: Author) {
        // A system may ask for the same on every update, and that must not allocate.
        if self.states.are_held
            || !self.states.pending.is_empty()
            || self.resource() != Some(&state)
        {
            self.states
                .pending
                .push_back((StateInfo::of::<S>(), Box::new(state), author));
        }
    }

    /// Queues the same for a state whose type is known only at run time.
    pub(crate) fn request_state(&mut self, info: StateInfo, state: BoxedResource) {
        let change = (info, state, self.author);
        self.queue
            .push(move |world| world.states.pending.push_back(change));
    }

    /// Ends a flush.
    #[inline]
    pub(super) fn change_states(&mut self) {
        if self.states.pending.is_empty() || self.states.are_held {
            return;
        }
        if self.panic.is_some() {
            return self.states.pending.clear();
        }
        self.catching(|world| world.as_the_game(|stages| stages.enter_states(Vec::new())));
    }
}

impl Stages<'_> {
    /// The first half of a change: leaves the old state, and stores the new. Returns whether they differ.
    fn exit_state(&mut self, (info, state, author): (StateInfo, BoxedResource, Author)) -> bool {
        let mut is_same = true;
        self.run(|world| {
            is_same = world
                .resources
                .get(&info.id)
                .is_some_and(|old| (info.equal)(&**old as &dyn Any, &*state))
        });
        if !is_same {
            self.run_transition(info.id, false);
            self.run(|world| drop(world.resources.put_state(info, state, author)));
        }
        !is_same
    }

    pub(crate) fn run_transition(&mut self, state: TypeId, is_enter: bool) {
        if let Some(run) = self.world().systems.as_ref().map(|it| it.transition()) {
            run(self, state, is_enter);
        }
    }

    /// Makes the first half of each pending change, while they are held. Returns the states to enter.
    pub(crate) fn exit_states(&mut self) -> Vec<TypeId> {
        let pending = std::mem::take(&mut self.world().states.pending).into_iter();
        pending
            .filter_map(|change| Some(change.0.id).filter(|_| self.exit_state(change)))
            .collect()
    }

    /// Enters these states, makes all the pending changes, and ends the hold.
    pub(crate) fn enter_states(&mut self, stored: Vec<TypeId>) {
        self.world().states.are_held = true;
        stored
            .into_iter()
            .for_each(|state| self.run_transition(state, true));
        let mut count = 0;
        while let Some(change) = self.world().states.pending.pop_front() {
            let (state, path) = (change.0.id, (change.0.path)());
            count += 1;
            if count > self.world().cascade_limit {
                self.world().states.pending.clear();
                self.run(|_| panic!("the `on_enter` and `on_exit` systems of {path} keep changing it; break the loop"));
            } else if self.exit_state(change) {
                self.run_transition(state, true);
            }
        }
        self.world().states.are_held = false;
    }
}

queued_verbs! {
    /// Queues [`World::set_state`]. It takes effect when the rest of the queue has run.
    pub fn set_state<S: State>(&mut self, state: S) {
        let author = self.author();
        self.queue(move |world| world.request_typed_state(state, author));
    }
}
