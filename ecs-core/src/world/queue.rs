//! Work that waits until no callback is running, and the loop that runs it.

use std::any::{Any, TypeId};
use std::collections::VecDeque;

use foldhash::HashMap;

use super::World;
use crate::caught::Caught;
use crate::exclusive::Exclusive;

/// Lets a chain of a million destroys finish, with a few events for each.
pub(super) const DEFAULT_CASCADE_LIMIT: usize = 10_000_000;

/// How many further steps a runaway cascade may take to show what drives it.
const STEPS_TO_FIND_A_LOOP: usize = 10_000;

/// Picks one of the world's queues.
pub(super) type Pick = fn(&mut World) -> &mut Queue;

/// Runs the oldest job of one type, whose jobs are in the given lane.
type Step = (fn(&mut World, Pick, usize), usize);

trait Jobs: Any + Send {
    fn clear(&mut self);
}

impl<F: Send + 'static> Jobs for VecDeque<F> {
    fn clear(&mut self) {
        VecDeque::clear(self);
    }
}

/// Closures, first in and first out. Each closure type has a buffer of its own, so a job is not
/// boxed, and a steady game allocates nothing.
#[derive(Default)]
pub(crate) struct Queue {
    steps: VecDeque<Step>,
    lanes: Exclusive<Vec<Box<dyn Jobs>>>,
    lane_of: HashMap<TypeId, usize>,
}

impl Queue {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.steps.len()
    }

    pub(crate) fn push<F: FnOnce(&mut World) + Send + 'static>(&mut self, job: F) {
        let lanes = self.lanes.get();
        let lane = *self.lane_of.entry(TypeId::of::<F>()).or_insert_with(|| {
            lanes.push(Box::new(VecDeque::<F>::new()));
            lanes.len() - 1
        });
        self.jobs(lane).push_back(job);
        let run = |world: &mut World, pick: Pick, lane| {
            if let Some(job) = pick(world).jobs::<F>(lane).pop_front() {
                job(world);
            }
        };
        self.steps.push_back((run, lane));
    }

    fn jobs<F: 'static>(&mut self, lane: usize) -> &mut VecDeque<F> {
        let jobs: &mut dyn Any = &mut *self.lanes.get()[lane];
        jobs.downcast_mut().expect("a lane holds one type of job")
    }

    fn clear(&mut self) {
        self.steps.clear();
        self.lanes.get().iter_mut().for_each(|jobs| jobs.clear());
    }
}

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
    pub(crate) fn guarded(&mut self, user_code: impl FnOnce(&mut World)) {
        let caught = Caught::of(|| user_code(self));
        self.panic.keep_first(caught);
    }

    /// Runs every stage of an operation whose stages each end settled, then passes on the first
    /// panic.
    pub(crate) fn in_stages(&mut self, operation: impl FnOnce(&mut Stages)) {
        let mut stages = Stages {
            world: self,
            panic: Caught::default(),
        };
        operation(&mut stages);
        stages.panic.resume();
    }

    /// Ends every public operation: runs the queued work, and passes on a caught panic.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if self.queue.len() > 0 || self.panic.is_some() || !self.departed.is_empty() {
            self.run_queue();
        }
    }

    fn run_queue(&mut self) {
        let limit = self.queue.len().saturating_add(self.cascade_limit);
        self.run_steps(limit);
        if self.queue.len() > 0 && !self.panic.is_some() {
            self.guarded(Self::report_runaway);
        }
        self.drop_queue();
        while let Some(entity) = self.departed.pop() {
            self.bus.unsubscribe_about(entity);
        }
        self.panic.resume();
    }

    fn run_steps(&mut self, limit: usize) {
        self.guarded(|world| {
            for _ in 0..limit {
                if world.panic.is_some() || !world.run_step(|world| &mut world.queue) {
                    break;
                }
            }
        });
    }

    /// Returns whether there was a job to run.
    #[inline]
    pub(super) fn run_step(&mut self, pick: Pick) -> bool {
        let step = pick(self).steps.pop_front();
        step.map(|(run, lane)| run(self, pick, lane)).is_some()
    }

    /// Forgets the queued work, and the entities that were reserved for it.
    pub(super) fn drop_queue(&mut self) {
        if self.queue.len() > 0 {
            self.guarded(|world| world.queue.clear());
        }
        while let Some(entity) = self.promised.pop() {
            if self.storage.slots.is_reserved(entity) {
                self.withdraw(entity);
            }
        }
    }

    /// Notes, during a runaway cascade, that a callback has queued more work.
    #[inline]
    pub(super) fn note_suspect(&mut self, queued_before: usize, describe: impl FnOnce() -> String) {
        if let Some(suspects) = &mut self.suspects
            && self.queue.len() > queued_before
        {
            suspects.push(describe());
        }
    }

    #[cold]
    fn report_runaway(&mut self) {
        self.suspects = Some(Vec::new());
        self.run_steps(self.queue.len() + STEPS_TO_FIND_A_LOOP);
        let mut suspects = self.suspects.take().unwrap_or_default();
        suspects.sort_unstable();
        suspects.dedup();
        let driver = if suspects.is_empty() {
            String::new()
        } else {
            format!(", kept going by {}", suspects.join(" and "))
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
    pub(crate) world: &'w mut World,
    panic: Caught,
}

impl Stages<'_> {
    #[inline]
    pub(crate) fn run(&mut self, stage: impl FnOnce(&mut World)) {
        let caught = Caught::of(|| {
            self.world.guarded(stage);
            self.world.settle();
        });
        self.panic.keep_first(caught);
    }
}
