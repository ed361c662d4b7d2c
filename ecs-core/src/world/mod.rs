//! The world: its entities, components, hierarchy and resources, and batches of entities outside it.
//!
//! Each structural change has one path, in `insert` and `remove`, which typed calls, queued work and
//! batches all take. Methods that end in `_now` make a change and leave what its callbacks queue
//! for later; a public method is one of those followed by `flush`.

mod absent;
mod activity;
mod batch;
mod callbacks;
mod components;
mod entities;
mod entity_ref;
mod error;
mod flags;
mod hierarchy;
mod indexes;
mod insert;
mod names;
mod queries;
mod references;
mod remove;
mod required;
mod resources;
mod serials;
mod states;
mod time;
#[cfg(feature = "net")]
pub(crate) mod timeline;
mod unknown;

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use absent::Absent;
pub use absent::AwaitedPart;
pub(crate) use batch::{Annotations, Link, Overrides};
pub use batch::{EntityBatch, EntityBuilder};
pub(crate) use callbacks::{CommandBuffer, Reservations, Stages, queued_verbs, reading_verbs};
pub use callbacks::{
    Commands, ComponentId, HookContext, HookProbe, Hooks, Lifecycle, NoHooks, WorldContext,
};
use callbacks::{DEFAULT_CASCADE_LIMIT, Signal};
pub use entity_ref::{EntityMut, EntityRef};
pub(crate) use error::describe;
pub use error::{ReadError, WorldError};
pub(crate) use required::IfRequired;
use required::WaitingRemovals;
use required::refuse_removal;
pub(crate) use resources::BoxedResource;
use resources::Resources;
pub use resources::{State, StateInfo};
use serials::Serials;
pub(crate) use serials::{SerialKey, SerialNumbers};
use states::StateChanges;
pub(crate) use unknown::Unknown;
pub use unknown::{UnknownData, UnknownValue};

use crate::dispatch::{Author, Bus, Cause, Clock, Queue, Recipients, SystemKey, Watches};
use crate::entity::{Entity, Hierarchy, Names, Origins, SparseMap, Tags};
use crate::json::{Problem, Raw};
use crate::panic::PendingPanic;
use crate::shareable::Shareable;
use crate::storage::{ComponentType, Storage};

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
/// | destroy an entity | its descendants, children first; each component's removal, in name order; [`EntityDestroyed`]; [`EntityRemoved`] |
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
    /// Tells it from every other world of the process.
    pub(crate) id: u64,
    pub(crate) storage: Storage,
    pub(crate) names: Shareable<Names>,
    pub(crate) tags: Shareable<Tags>,
    pub(crate) hierarchy: Hierarchy,
    pub(crate) absent: Shareable<Absent>,
    /// While it is set, an absent entity dies only with its parent: `on_detach` often removes what `on_attach` made.
    pub(crate) is_streaming_out: bool,
    /// The components of each entity that are disabled.
    pub(crate) disabled: Shareable<SparseMap<Vec<ComponentType>>>,
    pub(crate) resources: Resources,
    pub(crate) states: StateChanges,
    pub(crate) unknown: Shareable<Unknown>,
    pub(crate) origins: Shareable<Origins>,
    pub(crate) prefabs: Option<Arc<dyn AnyPrefabs>>,
    /// Behind a lock, since adopting a scene has only `&World`.
    scenes: Mutex<Option<Arc<dyn SceneState>>>,

    pub(crate) bus: Bus<World>,
    signals: Vec<Signal>,
    pub(crate) watches: Watches,
    pub(crate) serials: Serials,
    #[cfg(feature = "net")]
    pub(crate) timeline: timeline::Timeline,
    pub(crate) clock: Clock,
    /// Whose code is running, outside callbacks.
    pub(crate) author: Author,
    /// Absent until the first system is added or run.
    pub(crate) systems: Option<Box<dyn AnySystems>>,

    pub(crate) queue: Queue<World>,
    /// Events for systems that were running when the events were raised.
    deferred: Queue<World>,
    /// Entities that callbacks have been handed, and that queued work will place.
    reserved: Vec<Entity>,
    reservations: Reservations,
    /// Entities whose listeners end once the queued events about them have been delivered.
    despawned: Vec<Entity>,
    /// Entities that have died, and that `on_dead` fields may still refer to.
    dead_targets: Vec<(Entity, Cause)>,
    waiting_removals: WaitingRemovals,
    /// Is told of each entity that is about to be destroyed with its descendants, during a take.
    pub(crate) before_destroy: Option<BeforeDestroy>,
    /// A component, by entity and type index, that is between its old value and its new one.
    replacing: Option<(Entity, usize)>,
    /// The entities and components that a client has detached ahead of their destruction or replacement.
    pub(crate) detached: foldhash::HashSet<(Entity, Option<ComponentType>)>,
    /// During a reload's edits, the place in creation order of the first entity that it has added. Signals have
    /// yet to hear of those.
    pub(crate) first_unannounced: Option<u32>,
    pub(crate) panic: PendingPanic,
    /// Whether a flush leaves its work to a later one.
    is_queue_held: bool,
    cascade_limit: usize,
    /// Present while a runaway cascade is looked into.
    cascade_sources: Option<Vec<String>>,

    /// Buffers that are reused. Callbacks never nest, so one of each is enough.
    recipients: Recipients,
    walked: Vec<Entity>,
    pub(crate) listed: Vec<ComponentType>,
}

type BeforeDestroy = Box<dyn FnMut(&mut World, Entity) + Send + Sync>;

/// A world's systems, whose type `system` defines.
pub(crate) trait AnySystems: Any + Send + Sync {
    /// Whether the system's own code is running.
    fn is_busy(&mut self, system: SystemKey) -> bool;

    /// The function that shuts them all down.
    fn shutdown(&self) -> fn(&mut Stages);

    /// The function that runs those which wait for the present value of a state to be entered, or else left.
    fn transition(&self) -> fn(&mut Stages, TypeId, bool);
}

/// A world's prefabs, whose type `transfer` defines.
pub(crate) trait AnyPrefabs: Any + Send + Sync {
    /// What a `PrefabRef` with this name is to hold, or why there can be none.
    fn check(&self, name: &str) -> Result<Option<Arc<str>>, Problem>;

    /// The name that has replaced a former one.
    fn renamed(&self, name: &str) -> Option<Arc<str>>;
}

/// The scenes that a world has loaded, whose type `ecs-scene` defines. Snapshots share it.
pub trait SceneState: Any + Send + Sync {
    /// The top-level keys for a save, each with the number of its load. Of equal keys the first counts.
    fn metadata(&self) -> Vec<(u64, &str, &Raw)>;

    /// Shows `visit` the entities that scenes have loaded. Some may be dead.
    fn for_each_entity(&self, world: &World, visit: &mut dyn FnMut(Entity));

    /// What is left once the world has been cleared.
    fn cleared(&self) -> Arc<dyn SceneState>;

    /// The same, once entities that had died are back under the handles that `renew` gives.
    fn renewed(&self, renew: &dyn Fn(Entity) -> Option<Entity>) -> Arc<dyn SceneState>;

    /// The same, once an entity has lost this name.
    fn renamed(self: Arc<Self>, entity: Entity, name: &str) -> Arc<dyn SceneState>;
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            storage: Storage::default(),
            names: Shareable::default(),
            tags: Shareable::default(),
            hierarchy: Hierarchy::default(),
            absent: Shareable::default(),
            is_streaming_out: false,
            disabled: Shareable::default(),
            resources: Resources::default(),
            states: StateChanges::default(),
            waiting_removals: WaitingRemovals::default(),
            unknown: Shareable::default(),
            origins: Shareable::default(),
            prefabs: None,
            scenes: Mutex::default(),
            bus: Bus::new(),
            signals: Vec::new(),
            watches: Watches::new(),
            serials: Serials::default(),
            #[cfg(feature = "net")]
            timeline: timeline::Timeline::default(),
            clock: Clock::default(),
            author: Author::Program,
            systems: None,
            queue: Queue::new(),
            deferred: Queue::new(),
            reserved: Vec::new(),
            reservations: Reservations::default(),
            despawned: Vec::new(),
            dead_targets: Vec::new(),
            before_destroy: None,
            replacing: None,
            detached: foldhash::HashSet::default(),
            first_unannounced: None,
            panic: PendingPanic::default(),
            is_queue_held: false,
            cascade_limit: DEFAULT_CASCADE_LIMIT,
            cascade_sources: None,
            recipients: Recipients::new(),
            walked: Vec::new(),
            listed: Vec::new(),
        }
    }

    pub(crate) fn scene_state(&self) -> MutexGuard<'_, Option<Arc<dyn SceneState>>> {
        self.scenes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a change to an entity may concern a listener, a signal or a watch.
    #[inline]
    pub(crate) fn is_observed(&self) -> bool {
        self.bus.has_structural_listeners() || !self.watches.is_empty()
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
        let mut panic = PendingPanic::catch(|| {
            self.in_stages(|stages| {
                if let Some(shut_down) = stages.world().systems.as_ref().map(|it| it.shutdown()) {
                    shut_down(stages);
                }
                let mut tables = stages.world().storage.tables.all().iter();
                if tables.any(|table| table.has_hooks) || stages.world().is_observed() {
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
