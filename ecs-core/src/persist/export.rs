use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::generated_keys;
use super::references::ByName;
use super::unknown::{FileData, UnknownComponent};
use crate::entity::{Entity, SparseMap};
use crate::json::{Names, Raw, WriteError, Writer};
use crate::storage::ComponentType;
use crate::world::World;

/// A world as a file sees it. The same world gives the same answers in every process.
pub struct Export<'w> {
    world: &'w World,
    entities: Vec<Entity>,
    /// The keys of unnamed entities, end to end, and where each one is.
    key_text: String,
    keys: SparseMap<Range<usize>>,
    /// The same keys, once a value that is read back asks for one.
    key_set: OnceLock<HashSet<Box<str>>>,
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
            key_set: OnceLock::new(),
            versions: BTreeMap::new(),
            obstacles: Vec::new(),
        };
        export.survey_types();
        export.generate_keys();
        export
    }

    fn survey_types(&mut self) {
        let world = self.world;
        let tables = world.storage().tables.all().iter();
        let tables = tables.filter(|table| !table.entities().is_empty());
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
        generated_keys::generate(self.world, &self.entities, |entity, key| {
            let start = self.key_text.len();
            self.key_text.push_str(key);
            *self.keys.entry(entity) = start..self.key_text.len();
        });
    }

    /// The top-level keys of the loaded scenes, each once.
    pub fn metadata(&self) -> impl Iterator<Item = (&'w str, &'w Raw)> + use<'w> {
        let mut seen = HashSet::default();
        let data = self.world.side_data::<FileData>();
        let entries = data.into_iter().flat_map(|data| data.scenes.entries());
        entries.filter_map(move |(_, key, value)| seen.insert(key).then_some((key, value)))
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
        self.world.names().get(entity).unwrap_or_else(generated)
    }

    /// Whether the entity's key is its name.
    pub fn is_named(&self, entity: Entity) -> bool {
        self.world.names().has(entity)
    }

    /// What [`Import::keep_key`](crate::format::Import::keep_key) kept.
    pub fn kept_keys(&self, entity: Entity) -> impl Iterator<Item = (&'w str, &'w Raw)> + use<'w> {
        let keys = self
            .world
            .unknown(entity)
            .into_iter()
            .flat_map(|unknown| &unknown.keys);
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
            obstacles.find(|(component, _)| self.world.has_type(entity, *component))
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

    fn resolves(&self, name: &str) -> bool {
        let unnamed = self
            .entities
            .iter()
            .filter(|&&entity| !self.is_named(entity));
        let keys = || unnamed.map(|&entity| self.key(entity).into()).collect();
        self.world.names().find(name).is_some() || self.key_set.get_or_init(keys).contains(name)
    }

    fn must_be_exact(&self) -> bool {
        true
    }
}

/// Writes an entity as the object that a scene holds under its name. `export` is that of the save,
/// if this is part of one.
///
/// # Errors
///
/// If a component could not be loaded again.
pub fn write_entity(
    world: &World,
    export: Option<&Export>,
    entity: Entity,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    writer.begin_object();
    write_known_keys(world, export, entity, writer)?;
    for (key, value) in world.unknown(entity).iter().flat_map(|data| &data.keys) {
        writer.key(key);
        writer.raw(value);
    }
    writer.end_object();
    Ok(())
}

/// The members of [`write_entity`]'s object that format 1 knows.
///
/// # Errors
///
/// As `write_entity`.
pub fn write_known_keys(
    world: &World,
    export: Option<&Export>,
    entity: Entity,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let write_active = |writer: &mut Writer| {
        if !world.is_active(entity) {
            writer.key("active");
            writer.boolean(false);
        }
    };
    if let Some(export) = export {
        if !export.is_named(entity) {
            writer.key("unnamed");
            writer.boolean(true);
        }
        write_active(writer);
    }
    writer.key("tags");
    writer.begin_array();
    for tag in world.tags(entity) {
        writer.element();
        writer.string(tag);
    }
    writer.end_array();
    match export {
        Some(export) => write_versions(export.odd_versions(entity), writer),
        None => write_active(writer),
    }
    writer.key("components");
    match export {
        Some(export) => export.write_components(entity, writer),
        None => write_components(world, entity, &ByName(world), writer),
    }
}

/// Whether these live entities come in the order in which a save lists them.
pub fn are_in_creation_order(world: &World, entities: impl Iterator<Item = Entity>) -> bool {
    entities.is_sorted_by_key(|entity| world.storage().slots.order(entity))
}

/// Writes the key `componentVersions`, unless there are none.
pub fn write_versions<'a>(versions: impl IntoIterator<Item = (&'a str, u32)>, writer: &mut Writer) {
    let mut versions = versions.into_iter().peekable();
    if versions.peek().is_some() {
        writer.key("componentVersions");
        writer.begin_object();
        for (name, version) in versions {
            writer.key(name);
            writer.unsigned(version.into());
        }
        writer.end_object();
    }
}

pub(super) fn refusal(component: &str, why: &str) -> WriteError {
    let mut error = WriteError::new(why.to_owned());
    error.prefix_path(component);
    error
}

fn unknown_components(world: &World, entity: Entity) -> &[UnknownComponent] {
    world
        .unknown(entity)
        .map_or(&[], |unknown| &unknown.components)
}

fn write_components(
    world: &World,
    entity: Entity,
    names: &dyn Names,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let types = world.entity(entity).map_or(&[][..], |it| it.components());
    let saved = || types.iter().filter(|component| !component.is_transient());
    let unknown = world.unknown(entity);
    writer.begin_object();
    for &component in saved() {
        writer.key(component.name());
        let fields = unknown.and_then(|unknown| unknown.fields_of(component));
        let annotations = (!world.is_disabled(entity, component), fields);
        component.encode(world, entity, annotations, names, writer)?;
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
