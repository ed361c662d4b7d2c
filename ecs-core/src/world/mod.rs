//! The world, which composes the other parts.
//!
//! Each structural change has one path, in `arrival` and `departure`, which typed calls, queued
//! work and imports all take. Methods that end in `_now` make a change and leave what its callbacks
//! queue for later; a public method is one of those followed by `settle`.

mod arrival;
mod builder;
mod components;
mod delivery;
mod departure;
mod entities;
mod entity_ref;
mod events;
mod extras;
mod hooks;
mod named;
mod queries;
mod queue;
mod signals;
mod states;
mod systems;

use std::any::{Any, TypeId};
use std::fmt;

use foldhash::HashMap;

pub use builder::EntityBuilder;
pub use entity_ref::{EntityMut, EntityRef};
pub(crate) use extras::{Extras, Note, UnknownComponent};
pub(crate) use hooks::Phase;
use queue::Queue;
use signals::Signal;

use crate::ComponentType;
use crate::caught::Caught;
use crate::entity::{Entity, Names, SparseMap, Tags};
use crate::event::{Bus, Heard};
use crate::format::Layer;
use crate::storage::Storage;
use crate::system::Schedule;
use crate::watch::Watches;

/// Entities with their components, and the listeners, systems and resources around them.
///
/// # The order of hooks and events
///
/// | Operation | Sequence |
/// |---|---|
/// | create an entity | [`EntityCreated`], then its tags and components as below |
/// | add a component | stored, `on_attach`, [`ComponentAdded`] |
/// | remove one | [`ComponentRemoving`], `on_detach`, [`ComponentRemoved`] |
/// | replace one | the old one is removed, then the new one added; filters see no change |
/// | destroy an entity | each component's removal, in name order; [`EntityDestroyed`]; [`EntityRemoved`] |
/// | clear, restore, drop | every entity's removals; then each entity's last two events |
/// | load a scene | see [`SceneLoaderEvents`] |
///
/// Signals for an entity that is losing something run before all of these, and the others after.
///
/// # Callbacks
///
/// Hooks, listeners, signals and [`each`](Self::each) get a [`WorldContext`]. What they queue runs
/// before the call that set them off returns. If one panics, the operation completes, queued work
/// is dropped, the panic goes on, and the world stays usable.
///
/// [`EntityCreated`]: crate::EntityCreated
/// [`EntityDestroyed`]: crate::EntityDestroyed
/// [`EntityRemoved`]: crate::EntityRemoved
/// [`ComponentAdded`]: crate::ComponentAdded
/// [`ComponentRemoving`]: crate::ComponentRemoving
/// [`ComponentRemoved`]: crate::ComponentRemoved
/// [`SceneLoaderEvents`]: crate::SceneLoaderEvents
/// [`WorldContext`]: crate::WorldContext
pub struct World {
    pub(crate) storage: Storage,
    pub(crate) names: Names,
    pub(crate) tags: Tags,
    pub(crate) extras: SparseMap<Option<Box<Extras>>>,
    /// The top-level keys of each loaded scene, oldest first.
    pub(crate) metadata: Vec<Layer>,
    resources: HashMap<TypeId, Box<dyn Any + Send + Sync>>,

    pub(crate) bus: Bus,
    signals: Vec<Signal>,
    watches: Watches,
    pub(crate) schedule: Schedule,

    pub(crate) queue: Queue,
    /// Events for systems that were running when the events were raised.
    inbox: Queue,
    /// Entities that callbacks have been handed, and that queued work will place.
    pub(crate) promised: Vec<Entity>,
    /// Entities whose listeners end once the queued events about them have been heard.
    departed: Vec<Entity>,
    /// A component, by entity and type index, that is between its old value and its new one.
    pub(crate) vacant: Option<(Entity, usize)>,
    panic: Caught,
    cascade_limit: usize,
    suspects: Option<Vec<String>>,

    /// Buffers that are reused. Callbacks never nest, so one of each is enough.
    heard: Heard,
    walked: Vec<Entity>,
    listed: Vec<ComponentType>,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self {
            storage: Storage::default(),
            names: Names::default(),
            tags: Tags::default(),
            extras: SparseMap::default(),
            metadata: Vec::new(),
            resources: HashMap::default(),
            bus: Bus::default(),
            signals: Vec::new(),
            watches: Watches::default(),
            schedule: Schedule::default(),
            queue: Queue::default(),
            inbox: Queue::default(),
            promised: Vec::new(),
            departed: Vec::new(),
            vacant: None,
            panic: Caught::default(),
            cascade_limit: queue::DEFAULT_CASCADE_LIMIT,
            suspects: None,
            heard: Heard::new(),
            walked: Vec::new(),
            listed: Vec::new(),
        }
    }

    /// Stores the world's one value of type `T`, and returns the one that it replaces. Resources
    /// are never saved.
    pub fn insert_resource<T: Send + Sync + 'static>(&mut self, resource: T) -> Option<T> {
        let old = self
            .resources
            .insert(TypeId::of::<T>(), Box::new(resource))?;
        old.downcast().ok().map(|old| *old)
    }

    /// Takes the resource of type `T` out of the world.
    pub fn remove_resource<T: 'static>(&mut self) -> Option<T> {
        let old = self.resources.remove(&TypeId::of::<T>())?;
        old.downcast().ok().map(|old| *old)
    }

    /// The resource of type `T`.
    pub fn resource<T: 'static>(&self) -> Option<&T> {
        self.resources.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// The resource of type `T`, to change.
    pub fn resource_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.resources.get_mut(&TypeId::of::<T>())?.downcast_mut()
    }

    /// Whether a change to an entity may concern a listener, a signal or a watch.
    #[inline]
    pub(crate) fn is_observed(&self) -> bool {
        self.bus.hears_structure() || !self.watches.is_empty()
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("entities", &self.len())
            .finish_non_exhaustive()
    }
}

/// Shuts the systems down, last first, and then detaches every component.
impl Drop for World {
    fn drop(&mut self) {
        let mut panic = Caught::of(|| {
            self.in_stages(|stages| {
                for system in stages.world.schedule.ids().into_iter().rev() {
                    stages.run(|world| world.retire_system(system));
                }
                let has_hooks = stages
                    .world
                    .storage
                    .tables
                    .iter()
                    .any(|table| table.has_hooks);
                if has_hooks || stages.world.is_observed() {
                    stages.run(Self::clear_now);
                }
            });
        });
        // A second panic during an unwind would abort the process.
        if !std::thread::panicking() {
            panic.resume();
        }
    }
}
