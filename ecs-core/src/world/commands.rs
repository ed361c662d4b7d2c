use std::fmt;

use foldhash::{HashMap, HashSet};

use super::{Claim, Lent, Param, World, WorldError};
use crate::dispatch::Queue;
use crate::entity::Entity;

/// A parameter that queues changes of structure, and events.
///
/// They run, in order, when the closure or system ends, and are dropped if it panics. So are those
/// for an entity that has died meanwhile.
pub struct Commands<'w> {
    pub(super) world: &'w World,
    buffer: &'w mut CommandBuffer,
}

/// The world is shared during a run, so handles are foretold, and reserved afterwards.
pub(super) struct CommandBuffer {
    /// The world's own queue during a run, so that all systems reuse one set of buffers.
    queue: Queue<World>,
    handles: usize,
    /// The names of foretold entities, in order, and the last of those to get each name.
    names: Vec<(Entity, Box<str>)>,
    owners: HashMap<Box<str>, Entity>,
    /// Entities whose removal is queued, and whose names are so free.
    leaving: HashSet<Entity>,
}

impl CommandBuffer {
    pub(super) fn new() -> Self {
        Self {
            queue: Queue::new(),
            handles: 0,
            names: Vec::new(),
            owners: HashMap::default(),
            leaving: HashSet::default(),
        }
    }

    pub(super) fn open(&mut self, world: &mut World) {
        std::mem::swap(&mut self.queue, &mut world.queue);
    }

    pub(super) fn submit(&mut self, world: &mut World) {
        std::mem::swap(&mut self.queue, &mut world.queue);
        for _ in 0..std::mem::take(&mut self.handles) {
            world.reserved.push(world.storage.slots.reserve());
        }
        for &entity in &self.leaving {
            if world.is_alive(entity) {
                world.release_name(entity);
            }
        }
        for (entity, name) in self.names.drain(..) {
            let claimed = world.names.claim(entity, &name);
            claimed.expect("no name is taken during a run");
            if self.leaving.contains(&entity) {
                world.release_name(entity);
            }
        }
        self.owners.clear();
        self.leaving.clear();
    }
}

/// What the verbs in `queued.rs` are made of.
impl Commands<'_> {
    pub(crate) fn world(&self) -> &World {
        self.world
    }

    #[inline]
    pub(crate) fn queue(&mut self, job: impl FnOnce(&mut World) + Send + 'static) {
        self.buffer.queue.push(job);
    }

    #[inline]
    pub(crate) fn reserve(&mut self) -> Entity {
        self.buffer.handles += 1;
        self.world.storage.slots.upcoming(self.buffer.handles - 1)
    }

    pub(super) fn reserve_named(&mut self, name: &str) -> Result<Entity, WorldError> {
        let owner = self.buffer.owners.get(name).copied();
        let owner = owner.or_else(|| self.world.names.find(name));
        if owner.is_some_and(|owner| !self.buffer.leaving.contains(&owner)) {
            let name = name.to_owned();
            return Err(WorldError::NameTaken { name });
        }
        let entity = self.reserve();
        self.buffer.names.push((entity, name.into()));
        self.buffer.owners.insert(name.into(), entity);
        Ok(entity)
    }

    #[inline]
    pub(super) fn release_name(&mut self, entity: Entity) {
        if self.world.names.has(entity) || !self.buffer.names.is_empty() {
            self.buffer.leaving.insert(entity);
        }
    }
}

impl Param for Commands<'_> {
    type Item<'w> = Commands<'w>;

    fn claim() -> Claim {
        Claim::Commands
    }

    #[inline]
    fn fetch<'w>(lent: &mut Lent<'w>) -> Commands<'w> {
        let buffer = lent.commands.take();
        Commands {
            world: lent.world(),
            buffer: buffer.expect("a function has one `Commands`"),
        }
    }
}

impl fmt::Debug for Commands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let queued = self.buffer.queue.len();
        (f.debug_struct("Commands").field("queued", &queued)).finish_non_exhaustive()
    }
}
