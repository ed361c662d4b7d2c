//! The prefabs that a world has loaded, and the verbs that spawn them.
//!
//! Inheritance and overrides are a matter of files, which `ecs-scene` settles. A world sees the
//! outcome: a [`Blueprint`], the flat list of the entities that one spawn makes.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::import::Import;
use super::prefab_spawn::{Blueprint, Handles, Plan};
use super::references::nearest;
use super::registry::Lookup;
use super::unknown::FileData;
use crate::entity::Entity;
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
    plan: OnceLock<Plan>,
}

/// A world's prefabs, which outlast its entities.
#[derive(Default)]
pub(super) struct Prefabs {
    by_name: HashMap<Arc<str>, Arc<Loaded>>,
    /// The types of a bundle, kept for its capacity.
    listed: Vec<ComponentType>,
}

/// The names of a world's prefabs, sorted.
pub fn prefab_names(world: &World) -> Vec<&str> {
    let prefabs = world.side_data::<FileData>().map(|data| &data.prefabs);
    let names = prefabs.into_iter().flat_map(|all| all.by_name.keys());
    let mut names: Vec<&str> = names.map(|name| &**name).collect();
    names.sort_unstable();
    names
}

/// The prefab that a world has under this name.
pub fn prefab_named<'w>(world: &'w World, name: &str) -> Option<&'w Arc<dyn Prefab>> {
    world.loaded_prefab(name).map(|loaded| &loaded.prefab)
}

/// Gives the world a prefab when the import is committed.
pub fn define_prefab(import: &mut Import<'_>, name: Arc<str>, prefab: Arc<dyn Prefab>) {
    import.prefabs.push(Loaded {
        name,
        prefab,
        prefix: import.keys.prefix.as_str().into(),
        plan: OnceLock::new(),
    });
}

/// Makes the import start the systems of a component that one of its prefabs has.
pub fn use_component(import: &mut Import<'_>, name: &str) {
    match ComponentType::lookup(name) {
        Lookup::Found(component) => import.use_type(component),
        _ => import.use_name(name),
    }
}

impl Loaded {
    pub(super) fn add_to(self, world: &mut World) {
        let prefabs = &mut world.side_data_mut::<FileData>().prefabs;
        prefabs.by_name.insert(self.name.clone(), Arc::new(self));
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
            own.and_then(|own| world.names().find(&own))
                .or_else(|| world.names().find(name))
        };
        let prepared = self.plan().prepare(find, replaced);
        prepared.map_err(|reason| self.refusal(reason))
    }
}

impl World {
    #[inline]
    fn loaded_prefab(&self, name: &str) -> Option<&Arc<Loaded>> {
        self.side_data::<FileData>()?.prefabs.by_name.get(name)
    }

    #[inline]
    fn prefab(&self, name: &str) -> Result<Arc<Loaded>, WorldError> {
        let found = self.loaded_prefab(name).cloned();
        found.ok_or_else(|| WorldError::UnknownPrefab {
            name: name.to_owned(),
            suggestion: nearest(name, prefab_names(self).into_iter()),
        })
    }

    #[inline]
    fn with_types_of<B: Bundle, T>(
        &mut self,
        f: impl FnOnce(&mut Self, &[ComponentType]) -> T,
    ) -> T {
        if B::LEN == 0 {
            return f(self, &[]);
        }
        let mut types = std::mem::take(&mut self.side_data_mut::<FileData>().prefabs.listed);
        B::list(&mut types);
        let result = f(self, &types);
        types.clear();
        self.side_data_mut::<FileData>().prefabs.listed = types;
        result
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
        let root = self.with_types_of::<B, _>(|world, given| {
            let mut handles = prefab.prepare(world, given)?;
            let root = handles.reserve(prefab.plan(), || world.reserve_unnamed());
            let built = prefab.plan().build(world, &handles, components, given);
            built
                .map(|()| root)
                .map_err(|reason| prefab.refusal(reason))
        });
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
        let (prefab, handles, root) = self.reserve(|reservations, world| {
            let prefab = world.prefab(name)?;
            let mut handles = prefab.prepare(world, &given)?;
            let root = handles.reserve(prefab.plan(), || reservations.handle(world));
            Ok::<_, WorldError>((prefab, handles, root))
        })?;
        self.queue(move |world| {
            if let Err(reason) = prefab.plan().build(world, &handles, components, &given) {
                log::error!("{}", prefab.refusal(reason));
            }
        });
        Ok(root)
    }
}
