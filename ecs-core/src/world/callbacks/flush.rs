//! The loop that runs queued work, and what becomes of a panic in user code.

use crate::dispatch::{Author, Queue};
use crate::panic::PendingPanic;
use crate::world::World;

/// Lets a chain of a million destroys finish, with a few events for each.
pub(crate) const DEFAULT_CASCADE_LIMIT: usize = 10_000_000;

/// How many further steps a runaway cascade may take to show what drives it.
const STEPS_TO_FIND_A_LOOP: usize = 10_000;

impl World {
    /// Sets how many steps of queued work may follow from one call, beyond those that its own
    /// callbacks queued. A step is one queued event or change. The default is ten million.
    ///
    /// A cascade past the limit panics, and names the event or hook that keeps it going.
    pub fn set_cascade_limit(&mut self, steps: usize) {
        self.cascade_limit = steps;
    }

    /// Runs user code. If it panics, the panic waits until the operation is complete.
    #[inline]
    pub(crate) fn catching(&mut self, user_code: impl FnOnce(&mut World)) {
        let caught = PendingPanic::catch(|| user_code(self));
        self.panic.keep_first(caught);
    }

    /// Runs every stage of an operation whose stages each end flushed, then passes on the first
    /// panic.
    pub(crate) fn in_stages(&mut self, operation: impl FnOnce(&mut Stages)) {
        let mut stages = Stages {
            world: self,
            panic: PendingPanic::default(),
        };
        operation(&mut stages);
        stages.panic.resume();
    }

    /// [`in_stages`](Self::in_stages), for an operation in which all user code is the game's.
    #[inline]
    pub(crate) fn as_the_game(&mut self, operation: impl FnOnce(&mut Stages)) {
        self.in_stages(|stages| {
            let outer = std::mem::replace(&mut stages.world().author, Author::Game);
            operation(stages);
            stages.world().author = outer;
        });
    }

    /// Ends every public operation: runs the queued work, and passes on a caught panic.
    #[inline]
    pub(crate) fn flush(&mut self) {
        let waiting = self.queue.len() | self.despawned.len() | self.dead_targets.len();
        if waiting > 0 || self.panic.is_some() {
            self.run_queue();
        }
    }

    /// Runs public operations as parts of a larger one, whose flush runs what they all have queued.
    pub(crate) fn holding_queue(&mut self, operations: impl FnOnce(&mut World)) {
        self.is_queue_held = true;
        self.catching(operations);
        self.is_queue_held = false;
    }

    fn run_queue(&mut self) {
        if self.is_queue_held {
            return;
        }
        let limit = self.queue.len().saturating_add(self.cascade_limit);
        self.run_steps(limit);
        if self.queue.len() > 0 && !self.panic.is_some() {
            self.catching(Self::report_runaway);
        }
        self.drop_queue();
        // After a panic too, no reference is left to a dead entity.
        while self.apply_on_dead() || self.judge_removals() {
            self.drop_queue();
        }
        while let Some(entity) = self.despawned.pop() {
            self.bus.unsubscribe_about(entity, &mut self.panic);
        }
        self.change_states();
        self.panic.resume();
    }

    fn run_steps(&mut self, limit: usize) {
        self.catching(|world| {
            for _ in 0..limit {
                if world.panic.is_some()
                    || !(Queue::run_next(world, |world| &mut world.queue)
                        || world.apply_on_dead()
                        || world.judge_removals())
                {
                    break;
                }
            }
        });
    }

    /// Forgets the queued work, and the entities that were reserved for it.
    pub(crate) fn drop_queue(&mut self) {
        if self.queue.len() > 0 {
            self.queue.clear(&mut self.panic);
        }
        if self.names.is_any_leaving() {
            self.names.cancel_leaving();
        }
        while let Some(entity) = self.reserved.pop() {
            self.cancel_reservations(&[entity]);
        }
    }

    /// Notes, during a runaway cascade, that a callback has queued more work.
    #[inline]
    pub(crate) fn record_cascade_source(
        &mut self,
        queued_before: usize,
        describe: impl FnOnce() -> String,
    ) {
        if let Some(cascade_sources) = &mut self.cascade_sources
            && self.queue.len() > queued_before
        {
            cascade_sources.push(describe());
        }
    }

    #[cold]
    fn report_runaway(&mut self) {
        self.cascade_sources = Some(Vec::new());
        self.run_steps(self.queue.len() + STEPS_TO_FIND_A_LOOP);
        let mut cascade_sources = self.cascade_sources.take().unwrap_or_default();
        cascade_sources.sort_unstable();
        cascade_sources.dedup();
        let driver = if cascade_sources.is_empty() {
            String::new()
        } else {
            format!(", kept going by {}", cascade_sources.join(" and "))
        };
        panic!(
            "a cascade of events and changes passed {} steps{driver}; break the loop, or raise the \
             limit with `World::set_cascade_limit`",
            self.cascade_limit
        );
    }
}

/// See [`World::in_stages`].
pub(crate) struct Stages<'w> {
    world: &'w mut World,
    panic: PendingPanic,
}

impl Stages<'_> {
    /// The world, for a step that runs no user code.
    pub(crate) fn world(&mut self) -> &mut World {
        self.world
    }

    #[inline]
    pub(crate) fn run(&mut self, stage: impl FnOnce(&mut World)) {
        let caught = PendingPanic::catch(|| {
            self.world.catching(stage);
            self.world.flush();
        });
        self.panic.keep_first(caught);
    }
}
