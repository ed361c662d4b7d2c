//! From a world to a file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::iter::successors;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::generated_keys;
use crate::entity::{Entity, SparseMap};
use crate::json::{Names, Raw, UnknownReferences, WriteError, Writer};
use crate::reflect::ValueType;
use crate::reflect::references::ByName;
use crate::reflect::transient::TransientSearch;
use crate::reflect::value_info::Source;
use crate::system::SavedSystems;
use crate::world::{EntityRef, SceneState, UnknownValue, World, WorldError};

/// The key under which a save has the name of an entity's prefab.
pub const INSTANCE_OF: &str = "instanceOf";

/// A world as a file sees it. The same world gives the same answers in every process.
pub struct Export<'w> {
    world: &'w World,
    entities: Vec<Entity>,
    transient: HashSet<Entity>,
    /// The dead entities that `on_dead` has yet to deal with, and a key for each.
    dead: BTreeMap<Entity, String>,
    resources: Vec<ValueType>,
    scenes: Option<Arc<dyn SceneState>>,
    /// The keys of unnamed entities, end to end, and where each one is.
    key_text: String,
    keys: SparseMap<Range<usize>>,
    /// The same keys, once a value that is read back asks for one.
    key_set: OnceLock<HashSet<Box<str>>>,
    /// `None` for an unknown component from a hand-written file.
    versions: BTreeMap<&'w str, Option<u32>>,
    /// The names and aliases of the components, which start systems.
    used_names: HashSet<&'w str>,
    /// Types that would not load again, and why.
    obstacles: Vec<(ValueType, String)>,
}

impl<'w> Export<'w> {
    /// Lists the entities, and gives each unnamed one a key that clashes with no name.
    pub fn new(world: &'w World) -> Self {
        let mut resources = ValueType::resources();
        resources.retain(|resource| resource.is_in(world, Entity::NONE));
        let (mut entities, transient) = (world.entities(), TransientSearch::all(world));
        if !transient.is_empty() {
            entities.retain(|entity| !transient.contains(entity));
        }
        let mut export = Self {
            world,
            entities,
            transient,
            dead: BTreeMap::new(),
            used_names: HashSet::default(),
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
        export.find_dead();
        export
    }

    fn survey_types(&mut self) {
        let world = self.world;
        let tables = world.storage.tables.all().iter();
        let tables = tables.filter(|table| table.entities().iter().any(|&it| self.has(it)));
        let types = tables
            .flat_map(|table| table.types())
            .map(|it| it.value_type());
        let types: HashSet<ValueType> = types.filter(|it| !it.is_transient()).collect();
        self.versions
            .extend(types.iter().map(|it| (it.name(), Some(it.version()))));
        self.used_names
            .extend(types.iter().flat_map(|it| it.aliases()));
        let all = types.iter().chain(&self.resources);
        self.obstacles
            .extend(all.filter_map(|&it| Some((it, it.obstacle_to_saving()?))));
        for unknown in self
            .entities
            .iter()
            .flat_map(|&it| unknown_values(world, Some(it)))
        {
            self.versions
                .entry(&unknown.name)
                .or_insert(unknown.version);
        }
    }

    fn find_dead(&mut self) {
        let (world, mut dead) = (self.world, BTreeMap::new());
        world.storage.for_each_target(|owner, component, target| {
            if target != Entity::NONE
                && !world.is_alive(target)
                && self.has(owner)
                && !component.value_type().is_transient()
            {
                dead.insert(target, String::new());
            }
        });
        let keys = (0_u64..)
            .map(|nth| format!("#dead{nth}"))
            .filter(|key| !self.resolves(key));
        dead.values_mut()
            .zip(keys)
            .for_each(|(slot, key)| *slot = key);
        self.dead = dead;
    }

    /// The keys that stand for dead entities. The fields that hold one await the next death, as in the world.
    pub fn dead_keys(&self) -> impl Iterator<Item = &str> {
        self.dead.values().map(String::as_str)
    }

    /// What the components do not tell of the systems.
    pub fn systems(&self) -> SavedSystems {
        self.world.saved_systems(&|name| {
            self.versions.contains_key(name) || self.used_names.contains(name)
        })
    }

    /// Whether the entity is alive, and not transient.
    #[inline]
    pub fn has(&self, entity: Entity) -> bool {
        self.world.is_alive(entity)
            && (self.transient.is_empty() || !self.transient.contains(&entity))
    }

    /// An entity's nearest saved ancestor.
    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        successors(self.world.parent(entity), |&it| self.world.parent(it)).find(|&it| self.has(it))
    }

    /// The entities whose [`parent`](Self::parent) it is, in order.
    pub fn children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        let hierarchy = &self.world.hierarchy;
        let next = move |&last: &Entity| {
            let mut around = successors(Some(last), |&it| {
                hierarchy.parent(it).filter(|&it| it != parent)
            });
            let inside = hierarchy.first_child(last).filter(|_| !self.has(last));
            inside.or_else(|| around.find_map(|it| hierarchy.next_sibling(it)))
        };
        successors(hierarchy.first_child(parent), next).filter(|&it| self.has(it))
    }

    /// The strings in the unknown data of an entity, or of the resources, that are no longer the keys of the
    /// entities that they meant: the value's name, the string, and the key unless the entity is gone.
    pub fn changed_references(&self, owner: Option<Entity>) -> Vec<(&str, &str, Option<&str>)> {
        let (world, mut changed) = (self.world, Vec::new());
        let Some(unknown) = world.unknown_data(owner) else {
            return changed;
        };
        let key_of = |entity| self.has(entity).then(|| self.key(entity));
        let mut add = |name, references: &'w UnknownReferences, is_free: &dyn Fn(&str) -> bool| {
            let all = references
                .iter()
                .map(|(text, entity)| (name, &**text, key_of(*entity)));
            changed.extend(all.filter(|&(_, text, key)| key != Some(text) && is_free(text)));
        };
        for (id, fields) in unknown
            .fields
            .iter()
            .filter(|it| !it.1.references.is_empty())
        {
            let types = owner.map_or_else(
                || self.resources.clone(),
                |it| {
                    world
                        .storage
                        .types_of(it)
                        .iter()
                        .map(|it| it.value_type())
                        .collect()
                },
            );
            for of in types.into_iter().filter(|of| of.0.id == *id) {
                // A known field may hold the same string, and it has to keep its meaning there.
                let known = || {
                    of.text(
                        Source::World(world, owner.unwrap_or(Entity::NONE)),
                        None,
                        self,
                    )
                    .unwrap_or_default()
                };
                add(of.name(), &fields.references, &|text| {
                    !self.resolves(text) || !known().contains(Raw::string(text).as_str())
                });
            }
        }
        unknown
            .values
            .iter()
            .for_each(|it| add(&it.name, &it.references, &|_| true));

        changed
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
    pub fn versions(&self) -> impl Iterator<Item = (&str, Option<u32>)> {
        let versions = self
            .versions
            .iter()
            .map(|(name, version)| (*name, *version));
        versions.filter(|(_, version)| *version != Some(1))
    }

    /// An entity's unknown components that came from a file with another version of them than
    /// [`versions`](Self::versions) gives.
    pub fn odd_versions(&self, entity: Entity) -> impl Iterator<Item = (&str, Option<u32>)> {
        let unknown = unknown_values(self.world, Some(entity)).iter();
        let versions = unknown.map(|unknown| (&*unknown.name, unknown.version));
        versions.filter(|(name, version)| self.versions.get(name) != Some(version))
    }

    /// Every entity that is not transient, in creation order.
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

    /// Writes the members of an entity's object, but for its parent and its unknown keys.
    ///
    /// # Errors
    ///
    /// If a component could not be loaded again. The error's path starts with its name.
    pub fn write_known_keys(&self, entity: Entity, writer: &mut Writer) -> Result<(), WriteError> {
        write_prefab(self.world, entity, writer);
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
        if self.has(entity) {
            Some(self.key(entity).into())
        } else {
            self.dead.get(&entity).map(Cow::from)
        }
    }

    fn resolves(&self, name: &str) -> bool {
        let unnamed = self
            .entities
            .iter()
            .filter(|&&entity| !self.is_named(entity));
        let keys = || unnamed.map(|&entity| self.key(entity).into()).collect();
        self.world.names.find(name).is_some_and(|it| self.has(it))
            || self.key_set.get_or_init(keys).contains(name)
            || name.starts_with("#dead") && self.dead_keys().any(|key| key == name)
    }

    fn must_be_exact(&self) -> bool {
        true
    }
}

/// Writes the member that names an entity's prefab, if it has one.
pub(crate) fn write_prefab(world: &World, entity: Entity, writer: &mut Writer) {
    if let Some(prefab) = world.prefab_of(entity) {
        writer.key(INSTANCE_OF);
        writer.string(prefab);
    }
}

/// Writes the members of the object that a scene holds under an entity's name. `export` is that of the save,
/// if this is part of one.
pub(crate) fn write_entity(
    world: &World,
    export: Option<&Export>,
    entity: Entity,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    write_known_keys(world, export, entity, writer)?;
    for (key, value) in world
        .unknown_data(Some(entity))
        .iter()
        .flat_map(|data| &data.keys)
    {
        writer.key(key);
        writer.raw(value);
    }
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
        writer.begin_object();
        write_entity(self.world(), None, self.id(), &mut writer)?;
        writer.end_object();
        Ok(writer.finish())
    }
}

/// Writes the key `componentVersions`, unless there are none.
pub fn write_versions<'a>(
    versions: impl IntoIterator<Item = (&'a str, Option<u32>)>,
    writer: &mut Writer,
) {
    let mut versions = versions.into_iter().peekable();
    if versions.peek().is_some() {
        writer.key("componentVersions");
        writer.begin_object();
        for (name, version) in versions {
            writer.key(name);
            match version {
                Some(version) => writer.unsigned(version.into()),
                None => writer.raw(&Raw::null()),
            }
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
