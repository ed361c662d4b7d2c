use std::fmt;

use super::Reservations;
use crate::dispatch::{Author, Queue};
use crate::world::World;

/// A parameter that queues changes of structure, and events.
///
/// They run, in order, when the closure or system ends, and are dropped if it panics. So are those
/// for an entity that has died meanwhile.
pub struct Commands<'w> {
    world: &'w World,
    buffer: &'w mut CommandBuffer,
}

/// What one function's `Commands` collect during a run.
pub(crate) struct CommandBuffer {
    /// The world's own queue during a run, so that all systems reuse one set of buffers.
    queue: Queue<World>,
    reservations: Reservations,
}

impl CommandBuffer {
    pub(crate) fn new() -> Self {
        Self {
            queue: Queue::new(),
            reservations: Reservations::default(),
        }
    }

    pub(crate) fn open(&mut self, world: &mut World) {
        std::mem::swap(&mut self.queue, &mut world.queue);
    }

    pub(crate) fn submit(&mut self, world: &mut World) {
        std::mem::swap(&mut self.queue, &mut world.queue);
        self.reservations.apply(world);
    }
}

impl<'w> Commands<'w> {
    #[inline]
    pub(crate) fn new(world: &'w World, buffer: &'w mut CommandBuffer) -> Self {
        Self { world, buffer }
    }

    pub(crate) fn author(&self) -> Author {
        self.world.author
    }

    #[inline]
    pub(crate) fn queue(&mut self, job: impl FnOnce(&mut World) + Send + 'static) {
        self.buffer.queue.push(job);
    }

    #[inline]
    pub(crate) fn reserve<T>(&mut self, ask: impl FnOnce(&mut Reservations, &World) -> T) -> T {
        ask(&mut self.buffer.reservations, self.world)
    }
}

impl fmt::Debug for Commands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let queued = self.buffer.queue.len();
        (f.debug_struct("Commands").field("queued", &queued)).finish_non_exhaustive()
    }
}
