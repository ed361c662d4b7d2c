use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use crate::codec::json::{Names, Raw, WriteError, Writer};
use crate::entity::SparseMap;
use crate::storage::Presence;
use crate::world::UnknownComponent;
use crate::{ComponentType, Entity, World};

/// A world as a file sees it. The same world gives the same answers in every process.
pub struct Export<'w> {
    world: &'w World,
    entities: Vec<Entity>,
    /// The keys of unnamed entities, end to end, and where each one is.
    key_text: String,
    keys: SparseMap<Range<usize>>,
    versions: BTreeMap<&'w str, u32>,
    /// Types that would not load again, and why.
    obstacles: Vec<(ComponentType, String)>,
}

impl<'w> Export<'w> {
    /// Lists the entities, and gives each unnamed one a key that clashes with no name.
    pub fn new(world: &'w World) -> Self {
        let mut export = Self {
            world,
            entities: world.entities(),
            key_text: String::new(),
            keys: SparseMap::default(),
            versions: BTreeMap::new(),
            obstacles: Vec::new(),
        };
        export.survey_types();
        export.generate_keys();
        export
    }

    fn survey_types(&mut self) {
        let world = self.world;
        let tables = world.storage.tables.iter();
        let tables =
            tables.filter(|table| table.presence != Presence::Dead && !table.entities.is_empty());
        let types: HashSet<ComponentType> =
            tables.flat_map(|table| table.types()).copied().collect();
        for component in types
            .into_iter()
            .filter(|component| !component.is_transient())
        {
            self.versions.insert(component.name(), component.version());
            self.obstacles
                .extend(component.obstacle_to_saving().map(|why| (component, why)));
        }
        for unknown in self
            .entities
            .iter()
            .flat_map(|&entity| unknown_components(world, entity))
        {
            if let Some(version) = unknown.version {
                self.versions.entry(&unknown.name).or_insert(version);
            }
        }
    }

    fn generate_keys(&mut self) {
        let world = self.world;
        let unnamed = self
            .entities
            .iter()
            .copied()
            .filter(|&entity| !world.names.has(entity));
        let mut store = |entity, key: &str| {
            let start = self.key_text.len();
            self.key_text.push_str(key);
            *self.keys.entry(entity) = start..self.key_text.len();
        };
        let mut pinned = HashSet::default();
        let mut unpinned = Vec::new();
        for entity in unnamed {
            match world
                .extras(entity)
                .and_then(|extras| extras.pinned_key.as_deref())
            {
                Some(key) if world.names.find(key).is_none() && pinned.insert(key) => {
                    store(entity, key)
                }
                _ => unpinned.push(entity),
            }
        }
        let candidates = (0_u64..).map(|number| ["#", itoa::Buffer::new().format(number)].concat());
        let free =
            candidates.filter(|key| world.names.find(key).is_none() && !pinned.contains(&**key));
        unpinned
            .into_iter()
            .zip(free)
            .for_each(|(entity, key)| store(entity, &key));
    }

    /// The top-level keys of the loaded scenes, each once.
    pub fn metadata(&self) -> impl Iterator<Item = (&'w str, &'w Raw)> + use<'w> {
        let mut seen = HashSet::default();
        let entries = self
            .world
            .metadata
            .iter()
            .flat_map(|layer| layer.metadata.iter());
        entries.filter(move |(key, _)| seen.insert(*key))
    }

    /// The components whose version is not 1, in name order.
    pub fn versions(&self) -> impl Iterator<Item = (&str, u32)> {
        let versions = self
            .versions
            .iter()
            .map(|(name, version)| (*name, *version));
        versions.filter(|(_, version)| *version != 1)
    }

    /// An entity's unknown components that came from a file with another version of them than
    /// [`versions`](Self::versions) gives.
    pub fn odd_versions(&self, entity: Entity) -> impl Iterator<Item = (&str, u32)> {
        let unknown = unknown_components(self.world, entity).iter();
        let versions = unknown.filter_map(|unknown| Some((&*unknown.name, unknown.version?)));
        versions.filter(|(name, version)| self.versions.get(name) != Some(version))
    }

    /// Every entity, in creation order.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The name or generated key of one of the [`entities`](Self::entities).
    pub fn key(&self, entity: Entity) -> &str {
        let generated = || {
            self.keys
                .get(entity)
                .map_or("", |range| &self.key_text[range.clone()])
        };
        self.world.names.get(entity).unwrap_or_else(generated)
    }

    /// Whether the entity's key is its name.
    pub fn is_named(&self, entity: Entity) -> bool {
        self.world.names.has(entity)
    }

    /// What [`Import::keep_key`](super::Import::keep_key) kept.
    pub fn kept_keys(&self, entity: Entity) -> impl Iterator<Item = (&'w str, &'w Raw)> + use<'w> {
        let keys = self
            .world
            .extras(entity)
            .into_iter()
            .flat_map(|extras| &extras.keys);
        keys.map(|(key, value)| (&**key, value))
    }

    /// Writes an entity's components as one object: known ones in name order, then unknown ones.
    ///
    /// # Errors
    ///
    /// If one could not be loaded again. The error's path starts with the component's name.
    pub fn write_components(&self, entity: Entity, writer: &mut Writer) -> Result<(), WriteError> {
        let mut obstacles = self.obstacles.iter();
        if let Some((component, why)) =
            obstacles.find(|(component, _)| self.world.has_index(entity, component.index()))
        {
            return Err(refusal(component.name(), why));
        }
        write_components(self.world, entity, self, writer)
    }
}

impl Names for Export<'_> {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        self.world.is_alive(entity).then(|| self.key(entity).into())
    }
}

fn refusal(component: &str, why: &str) -> WriteError {
    let mut error = WriteError::new(why.to_owned());
    error.prefix_path(component);
    error
}

fn unknown_components(world: &World, entity: Entity) -> &[UnknownComponent] {
    world
        .extras(entity)
        .map_or(&[], |extras| &extras.components)
}

pub(crate) fn write_components(
    world: &World,
    entity: Entity,
    names: &dyn Names,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let types = world
        .storage
        .table_of(entity)
        .map_or(&[][..], |table| table.types());
    let saved = || types.iter().filter(|component| !component.is_transient());
    let extras = world.extras(entity);
    writer.begin_object();
    for &component in saved() {
        writer.key(component.name());
        let note = extras.and_then(|extras| extras.note(component));
        component.encode(world, entity, note, names, writer)?;
    }
    for unknown in unknown_components(world, entity) {
        if saved().any(|component| component.name() == &*unknown.name) {
            let why = "the entity has this component, and data for it that was loaded before its type \
                       was registered; call `register` before loading";
            return Err(refusal(&unknown.name, why));
        }
        writer.key(&unknown.name);
        writer.raw(&unknown.data);
    }
    writer.end_object();
    Ok(())
}
