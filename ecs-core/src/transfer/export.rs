//! From a world to a file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::generated_keys;
use crate::entity::{Entity, SparseMap};
use crate::json::{Names, Raw, WriteError, Writer};
use crate::reflect::ValueType;
use crate::reflect::references::ByName;
use crate::world::{EntityRef, SceneState, UnknownValue, World, WorldError};

/// A world as a file sees it. The same world gives the same answers in every process.
pub struct Export<'w> {
    world: &'w World,
    entities: Vec<Entity>,
    resources: Vec<ValueType>,
    scenes: Option<Arc<dyn SceneState>>,
    /// The keys of unnamed entities, end to end, and where each one is.
    key_text: String,
    keys: SparseMap<Range<usize>>,
    /// The same keys, once a value that is read back asks for one.
    key_set: OnceLock<HashSet<Box<str>>>,
    versions: BTreeMap<&'w str, u32>,
    /// Types that would not load again, and why.
    obstacles: Vec<(ValueType, String)>,
}

impl<'w> Export<'w> {
    /// Lists the entities, and gives each unnamed one a key that clashes with no name.
    pub fn new(world: &'w World) -> Self {
        let mut resources = ValueType::resources();
        resources.retain(|resource| resource.is_in(world, Entity::NONE));
        let mut export = Self {
            world,
            entities: world.entities(),
            resources,
            scenes: world.scene_state().clone(),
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
        let tables = world.storage.tables.all().iter();
        let tables = tables.filter(|table| !table.entities().is_empty());
        let types = tables
            .flat_map(|table| table.types())
            .map(|it| it.value_type());
        let types: HashSet<ValueType> = types.filter(|it| !it.is_transient()).collect();
        self.versions
            .extend(types.iter().map(|it| (it.name(), it.version())));
        let all = types.iter().chain(&self.resources);
        self.obstacles
            .extend(all.filter_map(|&it| Some((it, it.obstacle_to_saving()?))));
        for unknown in self
            .entities
            .iter()
            .flat_map(|&it| unknown_values(world, Some(it)))
        {
            if let Some(version) = unknown.version {
                self.versions.entry(&unknown.name).or_insert(version);
            }
        }
    }

    fn generate_keys(&mut self) {
        let metadata = metadata_of(self.scenes.as_deref());
        generated_keys::generate(self.world, &self.entities, &metadata, |entity, key| {
            let start = self.key_text.len();
            self.key_text.push_str(key);
            *self.keys.entry(entity) = start..self.key_text.len();
        });
    }

    /// The top-level keys of the loaded scenes, each once.
    pub fn metadata(&self) -> impl Iterator<Item = (&str, &Raw)> {
        let entries = metadata_of(self.scenes.as_deref()).into_iter();
        entries.map(|(_, key, value)| (key, value))
    }

    /// The name and version of each resource: known ones in name order, then unknown ones.
    pub fn resources(&self) -> impl Iterator<Item = (&str, Option<u32>)> {
        let known = self
            .resources
            .iter()
            .map(|it| (it.name(), Some(it.version())));
        known.chain(
            unknown_values(self.world, None)
                .iter()
                .map(|it| (&*it.name, it.version)),
        )
    }

    pub(crate) fn known_resources(&self) -> &[ValueType] {
        &self.resources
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
    fn odd_versions(&self, entity: Entity) -> impl Iterator<Item = (&str, u32)> {
        let unknown = unknown_values(self.world, Some(entity)).iter();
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
    fn is_named(&self, entity: Entity) -> bool {
        self.world.names.has(entity)
    }

    /// Whether these live entities come in the order in which a save lists them.
    pub fn are_in_order(&self, entities: impl Iterator<Item = Entity>) -> bool {
        entities.is_sorted_by_key(|entity| self.world.storage.slots.order(entity))
    }

    /// Writes the resources as one object.
    ///
    /// # Errors
    ///
    /// If one could not be loaded again. The error's path starts with its name.
    pub fn write_resources(&self, writer: &mut Writer) -> Result<(), WriteError> {
        let known = self.resources.iter().copied();
        write_values(self.world, None, known, &self.obstacles, self, writer)
    }

    /// Writes the members of an entity's object that format 1 knows.
    ///
    /// # Errors
    ///
    /// If a component could not be loaded again. The error's path starts with its name.
    pub fn write_known_keys(&self, entity: Entity, writer: &mut Writer) -> Result<(), WriteError> {
        write_known_keys(self.world, Some(self), entity, writer)
    }
}

fn metadata_of(scenes: Option<&dyn SceneState>) -> Vec<(u64, &str, &Raw)> {
    let (mut entries, mut seen) = (
        scenes.map_or_else(Vec::new, SceneState::metadata),
        HashSet::default(),
    );
    entries.retain(|entry| seen.insert(entry.1));
    entries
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
        self.world.names.find(name).is_some() || self.key_set.get_or_init(keys).contains(name)
    }

    fn must_be_exact(&self) -> bool {
        true
    }
}

/// Writes an entity as the object that a scene holds under its name. `export` is that of the save,
/// if this is part of one.
pub(crate) fn write_entity(
    world: &World,
    export: Option<&Export>,
    entity: Entity,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    writer.begin_object();
    write_known_keys(world, export, entity, writer)?;
    for (key, value) in world
        .unknown_data(Some(entity))
        .iter()
        .flat_map(|data| &data.keys)
    {
        writer.key(key);
        writer.raw(value);
    }
    writer.end_object();
    Ok(())
}

fn write_known_keys(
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
    let types = world.storage.types_of(entity);
    let types = types
        .iter()
        .map(|it| it.value_type())
        .filter(|it| !it.is_transient());
    let owner = Some(entity);
    match export {
        Some(export) => write_values(world, owner, types, &export.obstacles, export, writer),
        None => write_values(world, owner, types, &[], &ByName(world), writer),
    }
}

impl EntityRef<'_> {
    /// Its tags and components, as the object that a scene holds under its name.
    ///
    /// # Errors
    ///
    /// If a component holds a value that JSON cannot.
    pub fn to_json(&self) -> Result<String, WorldError> {
        let mut writer = Writer::new();
        write_entity(self.world(), None, self.id(), &mut writer)?;
        Ok(writer.finish())
    }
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

fn refusal(name: &str, why: &str) -> WriteError {
    let mut error = WriteError::new(why.to_owned());
    error.prefix_path(name);
    error
}

fn unknown_values(world: &World, owner: Option<Entity>) -> &[UnknownValue] {
    world
        .unknown_data(owner)
        .map_or(&[], |unknown| &unknown.values)
}

/// Writes an entity's components, or the resources, as one object: the `known`, then the others.
#[inline]
fn write_values(
    world: &World,
    owner: Option<Entity>,
    known: impl Iterator<Item = ValueType> + Clone,
    obstacles: &[(ValueType, String)],
    names: &dyn Names,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    writer.begin_object();
    for of in known.clone() {
        if let Some((_, why)) = obstacles.iter().find(|(other, _)| *other == of) {
            return Err(refusal(of.name(), why));
        }
        writer.key(of.name());
        of.write_from(world, owner, names, writer)?;
    }
    for unknown in unknown_values(world, owner) {
        if known.clone().any(|of| of.name() == &*unknown.name) {
            let (what, register) = match owner {
                Some(_) => ("the entity has this component", "register"),
                None => ("the world has this resource", "register_resource"),
            };
            let why = format!(
                "{what}, and data for it that was loaded before its type was registered; call \
                 `{register}` before loading"
            );
            return Err(refusal(&unknown.name, &why));
        }
        writer.key(&unknown.name);
        writer.raw(&unknown.data);
    }
    writer.end_object();
    Ok(())
}
