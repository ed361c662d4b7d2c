//! From a world to a file.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::generated_keys::{TakenKeys, free_numbers, number_of, taken_keys};
use crate::entity::{Entity, SparseMap};
use crate::json::{ByHandle, Names, Raw, Resolve, UnknownReferences};
use crate::reflect::ValueType;
use crate::reflect::transient::TransientSearch;
use crate::reflect::value_info::Source;
use crate::storage::ComponentType;
use crate::system::SavedSystems;
use crate::world::{SceneState, UnknownValue, World};

/// A world, or some of its entities, as a file sees it. The same world gives the same answers in every process.
///
/// What takes a walk over all entities is worked out when it is first asked for, since a binary save seldom does.
pub struct Export<'w> {
    pub(super) world: &'w World,
    entities: OnceLock<Vec<Entity>>,
    /// Present unless it is of the whole world.
    pub(super) selected: Option<HashSet<Entity>>,
    pub(super) transient: HashSet<Entity>,
    /// The entities that have a key and are not in the file: those outside a selection that it refers to, or else the
    /// dead ones that `on_dead` has yet to deal with.
    pub(super) others: Vec<Entity>,
    other_keys: (HashMap<Entity, String>, HashSet<String>),
    /// Present in a binary save: the other dead entities that its JSON has named by their handles.
    pub(super) marked: Option<RefCell<BTreeSet<Entity>>>,
    pub(super) resources: Vec<ValueType>,
    /// Those that a binary save has as bytes, and as `null` in its JSON.
    pub(super) resources_in_columns: Vec<ValueType>,
    scenes: Option<Arc<dyn SceneState>>,
    /// The keys of unnamed entities, end to end, and where each one is.
    keys: OnceLock<(String, SparseMap<Range<usize>>)>,
    /// The same keys, once a value that is read back asks for one.
    key_set: OnceLock<HashSet<Box<str>>>,
    /// The entities that have unknown data, in creation order.
    with_unknown: Vec<Entity>,
    /// `None` for an unknown component from a hand-written file.
    versions: BTreeMap<&'w str, Option<u32>>,
    /// The names and aliases of the components, which start systems.
    used_names: HashSet<&'w str>,
    /// Types that would not load again, and why.
    pub(crate) obstacles: Vec<(ValueType, String)>,
}

impl<'w> Export<'w> {
    /// That of the whole world.
    pub fn new(world: &'w World) -> Self {
        let mut export = Self::blank(world, TransientSearch::all(world));
        export.resources = ValueType::resources();
        export
            .resources
            .retain(|resource| resource.is_in(world, Entity::NONE));
        export.scenes = world.scene_state().clone();
        let slots = world.unknown.of_entities.iter().filter(|it| it.1.is_some());
        let entities = slots.filter_map(|(index, _)| world.storage.slots.occupant(index));
        export.with_unknown = entities.filter(|&it| export.has(it)).collect();
        world.storage.slots.sort(&mut export.with_unknown);
        let tables = world.storage.tables.all().iter();
        let tables = tables.filter(|table| table.entities().iter().any(|&it| export.has(it)));
        export.survey_types(tables.flat_map(|table| table.types()).copied().collect());
        export.find_dead();
        export
    }

    /// That of these live entities, which are in creation order.
    pub(super) fn of(world: &'w World, entities: Vec<Entity>, transient: HashSet<Entity>) -> Self {
        let (mut export, mut types) = (Self::blank(world, transient), HashSet::default());
        for &entity in &entities {
            types.extend(world.storage.types_of(entity).iter().copied());
            export
                .with_unknown
                .extend(world.unknown_data(Some(entity)).map(|_| entity));
        }
        export.selected = Some(entities.iter().copied().collect());
        export.entities = entities.into();
        export.survey_types(types);
        export
    }

    fn blank(world: &'w World, transient: HashSet<Entity>) -> Self {
        Self {
            world,
            entities: OnceLock::new(),
            selected: None,
            transient,
            others: Vec::new(),
            other_keys: Default::default(),
            marked: None,
            resources: Vec::new(),
            resources_in_columns: Vec::new(),
            scenes: None,
            keys: OnceLock::new(),
            key_set: OnceLock::new(),
            with_unknown: Vec::new(),
            versions: BTreeMap::new(),
            used_names: HashSet::default(),
            obstacles: Vec::new(),
        }
    }

    fn survey_types(&mut self, types: HashSet<ComponentType>) {
        let types = Vec::from_iter(
            types
                .into_iter()
                .map(ComponentType::value_type)
                .filter(|it| !it.is_transient()),
        );
        self.versions
            .extend(types.iter().map(|it| (it.name(), Some(it.version()))));
        self.used_names
            .extend(types.iter().flat_map(|it| it.aliases()));
        let all = types.iter().chain(&self.resources);
        self.obstacles
            .extend(all.filter_map(|&it| Some((it, it.obstacle_to_saving()?))));
        for unknown in self
            .with_unknown
            .iter()
            .flat_map(|&it| unknown_values(self.world, Some(it)))
        {
            self.versions
                .entry(&unknown.name)
                .or_insert(unknown.version);
        }
    }

    fn find_dead(&mut self) {
        let (world, mut dead) = (self.world, BTreeSet::new());
        world.storage.for_each_target(|owner, component, target| {
            if target != Entity::NONE
                && !world.is_member(target)
                && self.has(owner)
                && !component.value_type().is_transient()
            {
                dead.insert(target);
            }
        });
        self.set_others(dead.into_iter().collect(), "#dead");
    }

    /// Gives each its name as its key, or else `prefix` and a number.
    pub(super) fn set_others(&mut self, others: Vec<Entity>, prefix: &str) {
        let keys = (0_u64..).map(|nth| format!("{prefix}{nth}"));
        let mut keys =
            keys.filter(|key| self.world.names.find(key).is_none() && !self.resolves(key));
        let keys = others.iter().filter_map(|&it| {
            Some((
                it,
                self.world
                    .name(it)
                    .map(str::to_owned)
                    .or_else(|| keys.next())?,
            ))
        });
        let keys = HashMap::from_iter(keys);
        let set = keys.values().cloned().collect();
        (self.other_keys, self.others) = ((keys, set), others);
    }

    /// The keys of entities that are not in the file. In a save those are dead, and the fields that hold one await
    /// the next death, as in the world. In a selection they are outside it.
    pub fn other_keys(&self) -> impl Iterator<Item = &str> {
        self.others.iter().map(|it| &*self.other_keys.0[it])
    }

    pub(super) fn uses(&self, component: &str) -> bool {
        self.versions.contains_key(component) || self.used_names.contains(component)
    }

    /// The saved components of an entity that are disabled.
    pub(crate) fn disabled(&self, entity: Entity) -> impl Iterator<Item = ValueType> {
        let types = self.world.disabled.get(entity).into_iter().flatten();
        types
            .map(|it| it.value_type())
            .filter(|it| !it.is_transient())
    }

    /// The entities that have unknown data, in creation order.
    pub fn with_unknown_data(&self) -> &[Entity] {
        &self.with_unknown
    }

    /// How many parts the world has streamed out, and those that have not returned, by name. One whose entities
    /// have all died lists nothing.
    pub fn parts(&self) -> (u32, impl Iterator<Item = (&str, [&[Entity]; 2])>) {
        let parts = self.world.absent.parts.iter().map(|(name, part)| {
            let is_awaited = part.members.iter().any(|&it| self.world.is_absent(it));
            (
                &**name,
                if is_awaited {
                    [&part.members[..], &part.targets]
                } else {
                    [&[][..]; 2]
                },
            )
        });
        (self.world.absent.streamed, parts)
    }

    /// What a reference to the entity is written as, unless that is `null`.
    pub fn reference(&self, entity: Entity) -> Option<String> {
        self.name(entity).map(Cow::into_owned)
    }

    /// What the components do not tell of the systems.
    pub fn systems(&self) -> SavedSystems {
        self.world.saved_systems(&|name| self.uses(name))
    }

    /// Whether the file has the entity. A save has those that are alive or absent, and not transient.
    #[inline]
    pub fn has(&self, entity: Entity) -> bool {
        match &self.selected {
            Some(selected) => selected.contains(&entity),
            None => {
                self.world.is_member(entity)
                    && (self.transient.is_empty() || !self.transient.contains(&entity))
            }
        }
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
        let outside = |entity| {
            self.selected
                .as_ref()
                .and(self.other_keys.0.get(&entity))
                .map(String::as_str)
        };
        let key_of = |entity| {
            self.has(entity)
                .then(|| self.key(entity))
                .or_else(|| outside(entity))
        };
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

    pub(super) fn taken_keys(&self) -> TakenKeys<'w> {
        taken_keys(
            self.world,
            &self.with_unknown,
            &metadata_of(self.scenes.as_deref()),
        )
    }

    fn generate_keys(&self) -> (String, SparseMap<Range<usize>>) {
        let (taken, mut text, mut keys) = (
            self.taken_keys(),
            String::new(),
            SparseMap::<Range<usize>>::default(),
        );
        let held = taken.held.iter().filter_map(|key| number_of(key)).collect();
        let candidates =
            free_numbers(&held).map(|number| ["#", itoa::Buffer::new().format(number)].concat());
        let free = candidates.filter(|key| self.world.names.find(key).is_none());
        let pinned = HashSet::from_iter(taken.pinned.iter().map(|it| it.0));
        let unnamed = self
            .entities()
            .iter()
            .filter(|&it| !self.is_named(*it) && !pinned.contains(it));
        let mut give = |entity, key: &str| {
            text.push_str(key);
            *keys.entry(entity) = text.len() - key.len()..text.len();
        };
        taken
            .pinned
            .iter()
            .for_each(|&(entity, key)| give(entity, key));
        unnamed
            .zip(free)
            .for_each(|(&entity, key)| give(entity, &key));
        (text, keys)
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

    /// Every entity of the file, in creation order.
    pub fn entities(&self) -> &[Entity] {
        self.entities.get_or_init(|| {
            let mut entities = self.world.entities();
            if !self.world.absent.entities.is_empty() {
                entities.extend(self.world.absent.entities.keys());
                self.world.storage.slots.sort(&mut entities);
            }
            if !self.transient.is_empty() {
                entities.retain(|entity| !self.transient.contains(entity));
            }
            entities
        })
    }

    /// The name or generated key of one of the [`entities`](Self::entities).
    pub fn key(&self, entity: Entity) -> &str {
        let generated = || {
            let (text, keys) = self.keys.get_or_init(|| self.generate_keys());
            keys.get(entity).map_or("", |range| &text[range.clone()])
        };
        self.world.names.get(entity).unwrap_or_else(generated)
    }

    /// Whether the entity's key is its name.
    pub(super) fn is_named(&self, entity: Entity) -> bool {
        self.world.names.has(entity)
    }

    /// Whether these live entities come in the order in which a save lists them.
    pub fn are_in_order(&self, entities: impl Iterator<Item = Entity>) -> bool {
        entities.is_sorted_by_key(|entity| self.world.storage.slots.order(entity))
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
            return Some(self.key(entity).into());
        }
        self.other_keys.0.get(&entity).map(Cow::from).or_else(|| {
            let marked = self
                .marked
                .as_ref()
                .filter(|_| !self.transient.contains(&entity))?;
            ByHandle
                .name(entity)
                .inspect(|_| _ = marked.borrow_mut().insert(entity))
        })
    }

    fn resolves(&self, name: &str) -> bool {
        let keys = || {
            let unnamed = self
                .entities()
                .iter()
                .filter(|&&entity| !self.is_named(entity));
            unnamed.map(|&entity| self.key(entity).into()).collect()
        };
        self.world.names.find(name).is_some_and(|it| self.has(it))
            || self.other_keys.1.contains(name)
            || self.marked.is_some() && ByHandle.resolve(name, 0).is_some()
            || self.key_set.get_or_init(keys).contains(name)
    }

    fn must_be_exact(&self) -> bool {
        true
    }
}

pub(super) fn unknown_values(world: &World, owner: Option<Entity>) -> &[UnknownValue] {
    world
        .unknown_data(owner)
        .map_or(&[], |unknown| &unknown.values)
}
