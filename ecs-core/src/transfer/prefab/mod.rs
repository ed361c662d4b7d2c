//! The prefabs that a world has loaded, and the verbs that spawn them.
//!
//! Inheritance and overrides are a matter of files, which `ecs-scene` settles. A world sees the
//! outcome: a [`Blueprint`], the flat list of the entities that one spawn makes.

mod blueprint;
mod value;

use std::any::Any;
use std::sync::{Arc, OnceLock};

pub use blueprint::{Blueprint, BlueprintEntity};
use blueprint::{Handles, Plan};
use foldhash::{HashMap, HashSet};
pub use value::PrefabValue;

use crate::entity::Entity;
use crate::reflect::references::nearest;
use crate::storage::{Bundle, ComponentType};
use crate::world::{Commands, HookContext, World, WorldContext, WorldError, queued_verbs};

/// A prefab as the file format holds it.
pub trait Prefab: Any + Send + Sync {
    /// Is called at the first spawn: prefabs share their parts, and blueprints do not.
    fn blueprint(&self) -> Blueprint;
}

pub(super) struct Loaded {
    name: Arc<str>,
    prefab: Arc<dyn Prefab>,
    /// That of the scene which brought it.
    prefix: Box<str>,
    /// The names of the components in all the prefabs of that scene.
    components: Arc<HashSet<Box<str>>>,
    plan: OnceLock<Plan>,
}

/// A world's prefabs, which outlast its entities. Snapshots share them.
type Prefabs = HashMap<Arc<str>, Arc<Loaded>>;

/// The prefab that a world has under this name.
pub fn prefab_named<'w>(world: &'w World, name: &str) -> Option<&'w Arc<dyn Prefab>> {
    world.loaded_prefab(name).map(|loaded| &loaded.prefab)
}

impl Loaded {
    pub(super) fn new(
        name: Arc<str>,
        prefab: Arc<dyn Prefab>,
        prefix: &str,
        components: Arc<HashSet<Box<str>>>,
    ) -> Self {
        Self {
            name,
            prefab,
            prefix: prefix.into(),
            components,
            plan: OnceLock::new(),
        }
    }

    #[inline]
    fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan::new(self.prefab.blueprint()))
    }

    #[cold]
    fn refusal(&self, reason: String) -> WorldError {
        let name = self.name.to_string();
        WorldError::Unspawnable { name, reason }
    }

    /// Finds what the prefab refers to outside itself, and checks that it has all that it needs.
    #[inline]
    fn prepare(&self, world: &World, replaced: &[ComponentType]) -> Result<Handles, WorldError> {
        let find = |name: &str| {
            let own = (!self.prefix.is_empty()).then(|| [&self.prefix, name].concat());
            // A callback may have queued the entity, and then this spawn.
            own.and_then(|own| world.names.find(&own))
                .or_else(|| world.names.find(name))
        };
        let prepared = self.plan().handles(find, replaced);
        prepared.map_err(|reason| self.refusal(reason))
    }
}

impl World {
    #[inline]
    fn all_prefabs(&self) -> Option<&Prefabs> {
        self.prefabs.as_ref()?.downcast_ref()
    }

    #[inline]
    fn loaded_prefab(&self, name: &str) -> Option<&Arc<Loaded>> {
        self.all_prefabs()?.get(name)
    }

    pub(super) fn add_prefabs(&mut self, loaded: Vec<Loaded>) {
        if !loaded.is_empty() {
            let mut all: Arc<Prefabs> = self
                .prefabs
                .take()
                .and_then(|it| it.downcast().ok())
                .unwrap_or_default();
            Arc::make_mut(&mut all)
                .extend(loaded.into_iter().map(|it| (it.name.clone(), Arc::new(it))));
            self.prefabs = Some(all);
        }
    }

    pub(super) fn prefab_components(&self) -> Vec<Arc<HashSet<Box<str>>>> {
        let all = self.all_prefabs().into_iter().flat_map(HashMap::values);
        let mut sets = Vec::from_iter(all.map(|it| it.components.clone()));
        sets.sort_unstable_by_key(Arc::as_ptr);
        sets.dedup_by_key(|it| Arc::as_ptr(it));
        sets
    }

    /// The names of the prefabs that scenes have given the world, sorted.
    pub fn prefab_names(&self) -> Vec<&str> {
        let names = self.all_prefabs().into_iter().flat_map(HashMap::keys);
        let mut names: Vec<&str> = names.map(|name| &**name).collect();
        names.sort_unstable();
        names
    }

    #[inline]
    fn prefab(&self, name: &str) -> Result<Arc<Loaded>, WorldError> {
        let found = self.loaded_prefab(name).cloned();
        found.ok_or_else(|| WorldError::UnknownPrefab {
            name: name.to_owned(),
            suggestion: nearest(name, self.prefab_names().into_iter()),
        })
    }

    /// Creates an instance of a prefab that a scene has loaded, and returns its root. The root and
    /// its descendants are unnamed, and all are in place before the first hook runs.
    ///
    /// # Errors
    ///
    /// If no prefab has the name, if it refers to an entity that the world lacks, or if it leaves a
    /// required field to its instances.
    pub fn spawn_prefab(&mut self, name: &str) -> Result<Entity, WorldError> {
        self.spawn_prefab_with(name, ())
    }

    /// Like [`spawn_prefab`](Self::spawn_prefab), with components for the root. Each replaces the
    /// prefab's own of its type, or is added, before any hook runs.
    ///
    /// # Errors
    ///
    /// As `spawn_prefab`, except for the components that are replaced.
    pub fn spawn_prefab_with<B: Bundle>(
        &mut self,
        name: &str,
        components: B,
    ) -> Result<Entity, WorldError> {
        let prefab = self.prefab(name)?;
        let mut given = if B::LEN > 0 {
            std::mem::take(&mut self.listed)
        } else {
            Vec::new()
        };
        B::list(&mut given);
        let root = prefab.prepare(self, &given).and_then(|mut handles| {
            handles[..prefab.plan().len()].fill_with(|| self.storage.slots.reserve());
            let spawned = prefab.plan().spawn(self, &handles, components, &given);
            spawned
                .map(|()| handles[0])
                .map_err(|reason| prefab.refusal(reason))
        });
        if B::LEN > 0 {
            given.clear();
            self.listed = given;
        }
        self.flush();
        root
    }
}

queued_verbs! {
    /// Queues [`World::spawn_prefab`], and returns the root's handle at once.
    ///
    /// # Errors
    ///
    /// As that method, judged by the world as it is just now.
    pub fn spawn_prefab(&mut self, name: &str) -> Result<Entity, WorldError> {
        self.spawn_prefab_with(name, ())
    }

    /// Queues [`World::spawn_prefab_with`], and returns the root's handle at once.
    ///
    /// # Errors
    ///
    /// As that method, judged by the world as it is just now.
    pub fn spawn_prefab_with<B: Bundle>(
        &mut self,
        name: &str,
        components: B,
    ) -> Result<Entity, WorldError> {
        let mut given = Vec::new();
        B::list(&mut given);
        let (prefab, handles) = self.reserve(|reservations, world| {
            let prefab = world.prefab(name)?;
            let mut handles = prefab.prepare(world, &given)?;
            handles[..prefab.plan().len()].fill_with(|| reservations.handle(world));
            Ok::<_, WorldError>((prefab, handles))
        })?;
        let root = handles[0];
        self.queue(move |world| {
            if let Err(reason) = prefab.plan().spawn(world, &handles, components, &given) {
                log::error!("{}", prefab.refusal(reason));
            }
        });
        Ok(root)
    }
}
