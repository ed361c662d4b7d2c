//! A world's prefabs by name, and the changes that a load makes to them.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::blueprint::{Blueprint, Plan};
use crate::json::{Problem, clip};
use crate::reflect::references::{nearest, unknown_prefab};
use crate::storage::AnyComponent;
use crate::world::{AnyPrefabs, World, WorldError};

/// A prefab as the file format holds it.
pub trait PrefabSource: Any + Send + Sync {
    /// Is called at the first use: sources share their parts, and blueprints do not.
    fn blueprint(&self) -> Blueprint;

    /// That of the scene which defines it.
    fn prefix(&self) -> &str;

    /// The message about a required field that it leaves to its instances, if any.
    fn lacks(&self) -> Option<&str>;

    /// Whether it has had a mistake since a patch was unloaded.
    fn is_faulty(&self) -> bool;

    /// Whether any of its descendants has a former name.
    fn has_renamed_children(&self) -> bool;

    /// The path of a descendant, given one that has a former name in it.
    fn present_path(&self, path: &str) -> Option<String>;
}

/// A prefab that a world has loaded, to read without spawning it. See [`World::prefab`].
pub struct Prefab {
    pub(super) name: Arc<str>,
    is_abstract: bool,
    pub(super) source: Arc<dyn PrefabSource>,
    plan: OnceLock<Plan>,
}

impl Prefab {
    /// Its name. [`World::spawn_prefab`] takes that, or the prefab itself.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A component of its root, as an instance gets it before any hook runs, but with
    /// [`Entity::NONE`](crate::Entity::NONE) for each reference to an entity. `None` also if the prefab leaves
    /// a required field of it to its instances.
    pub fn get<C: AnyComponent>(&self) -> Option<&C> {
        self.plan().root_value()
    }

    /// The tags of its root.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.plan().root().tags.iter().map(|tag| &**tag)
    }

    /// Whether its root has the tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags().any(|it| it == tag)
    }

    fn other_name(&self, written: &str) -> Option<Arc<str>> {
        (*self.name != *written).then(|| self.name.clone())
    }

    pub(super) fn is_spawnable(&self) -> bool {
        !self.is_abstract && self.source.lacks().is_none() && !self.source.is_faulty()
    }

    #[inline]
    pub(super) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan::new(self.source.blueprint()))
    }

    #[cold]
    pub(super) fn refusal(&self, reason: String) -> WorldError {
        let name = self.name.to_string();
        WorldError::Unspawnable { name, reason }
    }
}

impl AsRef<str> for Prefab {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

impl fmt::Debug for Prefab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Prefab")
            .field(&self.name)
            .finish_non_exhaustive()
    }
}

/// They outlast a world's entities. Snapshots share them.
#[derive(Clone, Default)]
pub(super) struct PrefabTable {
    /// Under their former names too.
    by_name: HashMap<Arc<str>, Arc<Prefab>>,
    /// The names of the components that any has had.
    components: HashSet<Box<str>>,
    pub(super) has_renamed_children: bool,
}

impl PrefabTable {
    pub(super) fn all(&self) -> impl Iterator<Item = &Prefab> {
        let own = self.by_name.iter().filter(|(name, it)| **name == it.name);
        own.map(|(_, prefab)| &**prefab)
    }

    #[inline]
    pub(super) fn get(&self, name: &str) -> Option<&Arc<Prefab>> {
        self.by_name.get(name)
    }
}

impl AnyPrefabs for PrefabTable {
    fn check(&self, name: &str) -> Result<Option<Arc<str>>, Problem> {
        PrefabChanges::default().check_in(Some(self), name, true)
    }

    fn renamed(&self, name: &str) -> Option<Arc<str>> {
        self.get(name)?.other_name(name)
    }
}

/// What a load is about to do to a world's prefabs. Its methods answer as that world then would.
#[derive(Clone, Default)]
pub struct PrefabChanges {
    by_name: HashMap<Arc<str>, Option<Arc<Prefab>>>,
    /// Whether a prefab or a child has gained a former name, which the world's entities may still use.
    pub has_renames: bool,
}

impl PrefabChanges {
    /// Adds or replaces a prefab. Its own name is the first, and former ones follow.
    pub fn insert(&mut self, names: &[Arc<str>], is_abstract: bool, source: Arc<dyn PrefabSource>) {
        let prefab = Arc::new(Prefab {
            name: names[0].clone(),
            is_abstract,
            source,
            plan: OnceLock::new(),
        });
        self.by_name.extend(
            names
                .iter()
                .map(|name| (name.clone(), Some(prefab.clone()))),
        );
    }

    /// The names that are given or freed.
    pub fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.by_name.keys()
    }

    /// Frees a name.
    pub fn remove(&mut self, name: Arc<str>) {
        self.by_name.insert(name, None);
    }

    #[inline]
    fn find<'a>(&'a self, table: Option<&'a PrefabTable>, name: &str) -> Option<&'a Arc<Prefab>> {
        self.by_name
            .get(name)
            .map_or_else(|| table?.get(name), Option::as_ref)
    }

    /// The source of the prefab that has or had a name.
    #[inline]
    pub fn source<'a, T: PrefabSource>(&'a self, world: &'a World, name: &str) -> Option<&'a T> {
        let source: &dyn Any = &*self.find(world.prefab_table(), name)?.source;
        source.downcast_ref()
    }

    /// The name that has replaced a former one.
    pub fn renamed(&self, world: &World, name: &str) -> Option<Arc<str>> {
        self.find(world.prefab_table(), name)?.other_name(name)
    }

    /// The prefab that was probably meant by a name that none has.
    pub fn suggest(&self, world: &World, name: &str) -> Option<String> {
        self.suggest_in(world.prefab_table(), name)
    }

    fn suggest_in(&self, table: Option<&PrefabTable>, name: &str) -> Option<String> {
        let names = table
            .into_iter()
            .flat_map(|it| it.by_name.keys())
            .chain(self.by_name.keys());
        let present = names
            .filter_map(|it| self.find(table, it))
            .map(|it| it.name());
        nearest(name, present)
    }

    /// What a `PrefabRef` with this name is to hold, if that is another name.
    ///
    /// # Errors
    ///
    /// Unless the prefab can be spawned by its name alone. The problem has no place yet.
    pub fn check(
        &self,
        world: &World,
        name: &str,
        may_suggest: bool,
    ) -> Result<Option<Arc<str>>, Problem> {
        self.check_in(world.prefab_table(), name, may_suggest)
    }

    fn check_in(
        &self,
        table: Option<&PrefabTable>,
        name: &str,
        may_suggest: bool,
    ) -> Result<Option<Arc<str>>, Problem> {
        let why = match self.find(table, name) {
            _ if name.is_empty() => return Ok(None),
            None => {
                return Err(unknown_prefab(
                    name,
                    may_suggest.then(|| self.suggest_in(table, name)).flatten(),
                ));
            }
            Some(prefab) if prefab.is_abstract => "is abstract".to_owned(),
            Some(prefab) => match prefab.source.lacks() {
                Some(lack) => format!("leaves a field to its instances ({lack})"),
                None => return Ok(prefab.other_name(name)),
            },
        };
        let message = format!("cannot refer to the prefab \"{}\", which {why}", clip(name));
        Err(Problem::error(0..0, message))
    }

    /// Changes the world's prefabs, which from now on count as having these `components`.
    pub fn apply(self, world: &mut World, components: HashSet<Box<str>>) {
        if self.by_name.is_empty() {
            return;
        }
        let table = world
            .prefabs
            .take()
            .and_then(|it| (it as Arc<dyn Any + Send + Sync>).downcast().ok());
        let mut shared: Arc<PrefabTable> = table.unwrap_or_default();
        let table = Arc::make_mut(&mut shared);
        table.components.extend(components);
        for (name, prefab) in self.by_name {
            table.has_renamed_children |= prefab
                .as_ref()
                .is_some_and(|it| it.source.has_renamed_children());
            match prefab {
                Some(prefab) => table.by_name.insert(name, prefab),
                None => table.by_name.remove(&name),
            };
        }
        world.prefabs = Some(shared);
    }
}

impl World {
    #[inline]
    pub(super) fn prefab_table(&self) -> Option<&PrefabTable> {
        let table: &dyn Any = self.prefabs.as_deref()?;
        table.downcast_ref()
    }

    /// One that is not abstract.
    #[inline]
    pub(super) fn shared_prefab(&self, name: &str) -> Result<&Arc<Prefab>, WorldError> {
        match self.prefab_table().and_then(|all| all.get(name)) {
            Some(prefab) if !prefab.is_abstract => Ok(prefab),
            found => Err(self.no_prefab(name, found)),
        }
    }

    #[cold]
    fn no_prefab(&self, name: &str, found: Option<&Arc<Prefab>>) -> WorldError {
        match found {
            Some(prefab) => {
                prefab.refusal("it is abstract; use one that inherits from it".to_owned())
            }
            None => WorldError::UnknownPrefab {
                name: name.to_owned(),
                suggestion: PrefabChanges::default().suggest(self, name),
            },
        }
    }

    /// The names of the components that its prefabs have, or have had.
    pub(in crate::transfer) fn prefab_components(&self) -> HashSet<Box<str>> {
        self.prefab_table()
            .map(|it| it.components.clone())
            .unwrap_or_default()
    }
}
