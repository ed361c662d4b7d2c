//! Work that waits until no callback is running.

use std::any::{Any, TypeId};
use std::collections::VecDeque;

use foldhash::HashMap;
use sync_wrapper::SyncWrapper;

use crate::panic::PendingPanic;

/// Picks one of the world's queues.
pub(crate) type Pick<W> = fn(&mut W) -> &mut Queue<W>;

/// Runs the oldest job of one type, whose jobs are in the given buffer.
type Step<W> = (fn(&mut W, Pick<W>, usize), usize);

trait Jobs: Any + Send {
    fn clear(&mut self, panic: &mut PendingPanic);
}

impl<F: Send + 'static> Jobs for VecDeque<F> {
    fn clear(&mut self, panic: &mut PendingPanic) {
        while let Some(job) = self.pop_front() {
            panic.dispose(job);
        }
    }
}

/// Closures, first in and first out. Each closure type has a buffer of its own, so a job is not
/// boxed, and a steady game allocates nothing.
pub(crate) struct Queue<W> {
    steps: VecDeque<Step<W>>,
    buffers: SyncWrapper<Vec<Box<dyn Jobs>>>,
    buffer_of: HashMap<TypeId, usize>,
}

impl<W> Queue<W> {
    pub(crate) fn new() -> Self {
        Self {
            steps: VecDeque::new(),
            buffers: SyncWrapper::default(),
            buffer_of: HashMap::default(),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.steps.len()
    }

    pub(crate) fn push<F: FnOnce(&mut W) + Send + 'static>(&mut self, job: F) {
        let buffers = self.buffers.get_mut();
        let buffer = *self.buffer_of.entry(TypeId::of::<F>()).or_insert_with(|| {
            buffers.push(Box::new(VecDeque::<F>::new()));
            buffers.len() - 1
        });
        self.jobs(buffer).push_back(job);
        let run = |world: &mut W, pick: Pick<W>, buffer| {
            if let Some(job) = pick(world).jobs::<F>(buffer).pop_front() {
                job(world);
            }
        };
        self.steps.push_back((run, buffer));
    }

    fn jobs<F: 'static>(&mut self, buffer: usize) -> &mut VecDeque<F> {
        let jobs: &mut dyn Any = &mut *self.buffers.get_mut()[buffer];
        jobs.downcast_mut().expect("a buffer holds one type of job")
    }

    /// Runs the oldest job of one of the world's queues. Returns whether there was one.
    #[inline]
    pub(crate) fn run_next(world: &mut W, pick: Pick<W>) -> bool {
        let step = pick(world).steps.pop_front();
        step.map(|(run, buffer)| run(world, pick, buffer)).is_some()
    }

    pub(crate) fn clear(&mut self, panic: &mut PendingPanic) {
        self.steps.clear();
        self.buffers
            .get_mut()
            .iter_mut()
            .for_each(|jobs| jobs.clear(panic));
    }
}
