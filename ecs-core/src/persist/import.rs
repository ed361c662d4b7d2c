use foldhash::HashSet;

use super::edit::KeptEdits;
use super::instance::SceneChange;
use super::keys::{Clash, Keys, Resolver};
use super::metadata::Metadata;
use super::prefab::Loaded;
use super::unknown::UnknownComponent;
use super::values::{ComponentState, Values};
use crate::entity::{Entity, FreeList};
use crate::json::{Problem, Raw, Reader};
use crate::storage::ComponentType;
use crate::world::World;

/// What an [`Import`] does with the entities that the world has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImportMode {
    /// They stay, and references may name them.
    Load,
    /// They are cleared, and references are resolved within the file alone.
    Restore,
}

pub(super) struct Declared {
    pub(super) entity: Entity,
    /// How many of the import's `types` are this entity's.
    pub(super) components: u32,
    pub(super) is_active: bool,
}

pub(super) type Edit = Box<dyn FnOnce(&mut World)>;

/// Entities on their way from a file into a world: all or nothing.
///
/// First [`declare`](Self::declare) every entity, so that references can point forward. Then give
/// their data, entity by entity in the same order, and [`commit`](Self::commit). Dropping it
/// uncommitted leaves the world as it was, with no hook run.
#[must_use = "nothing is loaded until `commit`"]
pub struct Import<'w> {
    pub(super) world: &'w mut World,
    pub(super) mode: ImportMode,
    pub(super) keys: Keys,
    pub(super) declared: Vec<Declared>,
    /// The entity whose data is being given.
    current: usize,
    /// Each entity's types, in the order of the file.
    pub(super) types: Vec<ComponentType>,
    /// By type index: the values of those types, in the same order.
    pub(super) values: Vec<Option<Box<dyn Values>>>,
    /// The component names that the file uses, which start systems.
    pub(super) used_names: HashSet<Box<str>>,
    pub(super) name: Option<String>,
    pub(super) metadata: Option<Metadata>,
    pub(super) old_metadata: Option<Metadata>,
    pub(super) scene: Option<SceneChange>,
    pub(super) prefabs: Vec<Loaded>,
    /// Each declared child with its parent.
    pub(super) links: Vec<(Entity, Entity)>,
    pub(super) edits: Vec<Edit>,
    pub(super) kept_edits: Vec<KeptEdits>,
    pub(super) resource_edits: Vec<Edit>,
    /// Present in a restore, until it is committed.
    pub(super) free_before: Option<FreeList>,
}

impl<'w> Import<'w> {
    /// Starts an import whose entities get `prefix` before their names.
    pub fn new(world: &'w mut World, mode: ImportMode, prefix: &str) -> Self {
        Self {
            free_before: (mode == ImportMode::Restore).then(|| world.begin_restore()),
            world,
            mode,
            keys: Keys::new(prefix, mode == ImportMode::Load),
            declared: Vec::new(),
            current: 0,
            types: Vec::new(),
            values: Vec::new(),
            used_names: HashSet::default(),
            name: None,
            metadata: None,
            old_metadata: None,
            scene: None,
            prefabs: Vec::new(),
            links: Vec::new(),
            edits: Vec::new(),
            kept_edits: Vec::new(),
            resource_edits: Vec::new(),
        }
    }

    /// Makes room for this many more entities.
    pub fn reserve(&mut self, entities: usize) {
        self.declared.reserve(entities);
        self.keys.named.reserve(entities);
    }

    /// Names the scene in its `sceneloader.loaded` event.
    pub fn set_name(&mut self, name: &str) {
        self.name = Some(name.to_owned());
    }

    /// Gives the world the file's top-level keys, for its saves.
    pub fn set_metadata(&mut self, metadata: Metadata) {
        self.metadata = Some(metadata);
    }

    /// Lets the reference `""` mean an entity with that key. Otherwise it always means none.
    pub fn allow_empty_name(&mut self) {
        self.keys.allows_empty_name = true;
    }

    /// Reserves an entity, to which references in the file point by `key`. If it is `named`, the
    /// key is its name too.
    ///
    /// # Errors
    ///
    /// If the file has used the key already, or the world has the name.
    pub fn declare(&mut self, key: &str, named: bool) -> Result<Entity, Clash> {
        let entity = self.world.reserve_unnamed();
        if let Err(clash) = self.keys.claim(self.world.names_mut(), entity, key, named) {
            self.world.cancel_reservation(entity);
            return Err(clash);
        }
        self.declared.push(Declared {
            entity,
            components: 0,
            is_active: true,
        });
        Ok(entity)
    }

    #[inline]
    #[track_caller]
    fn turn_to(&mut self, entity: Entity) -> &mut Declared {
        let ahead = self.declared[self.current..]
            .iter()
            .position(|declared| declared.entity == entity);
        self.current +=
            ahead.expect("give an import's data in the order in which it declared the entities");
        &mut self.declared[self.current]
    }

    /// Tags a declared entity.
    ///
    /// # Panics
    ///
    /// Like each method that gives a declared entity data, if a later one has been given some.
    #[track_caller]
    pub fn tag(&mut self, entity: Entity, tag: &str) {
        self.turn_to(entity);
        self.world.tag_reserved(entity, tag);
    }

    /// Makes a declared entity arrive inactive.
    #[track_caller]
    pub fn deactivate(&mut self, entity: Entity) {
        self.turn_to(entity).is_active = false;
    }

    /// Keeps a key of a declared entity that the format does not know, for the next save.
    #[track_caller]
    pub fn keep_key(&mut self, entity: Entity, key: &str, value: Raw) {
        self.turn_to(entity);
        self.resolver().mention_all(&value);
        self.world
            .unknown_mut(entity)
            .keys
            .push((key.into(), value));
    }

    /// Keeps a component that no type claims, with the version that the file gave it, if any.
    #[track_caller]
    pub fn keep_component(&mut self, entity: Entity, name: &str, data: Raw, version: Option<u32>) {
        self.turn_to(entity);
        self.resolver().mention_all(&data);
        self.use_name(name);
        let components = &mut self.world.unknown_mut(entity).components;
        components.reserve_exact(usize::from(components.is_empty()));
        components.push(UnknownComponent {
            name: name.into(),
            data,
            version,
        });
    }

    /// Reads one value as a component of a declared entity, and adds all that is wrong with it to
    /// `problems`, with paths that start inside the value.
    #[track_caller]
    pub fn component(
        &mut self,
        entity: Entity,
        component: ComponentType,
        reader: &mut Reader<'_>,
        problems: &mut Vec<Problem>,
    ) {
        let earlier = self.turn_to(entity).components as usize;
        if self.types[self.types.len() - earlier..].contains(&component) {
            let repeated =
                |span| Problem::error(span, format!("the entity already has a {component}"));
            problems.push(reader.skip().map_or_else(|syntax| syntax, repeated));
            return;
        }
        self.add_value(entity, component, |values, resolver| {
            values.decode(reader, resolver, problems)
        });
    }

    /// Gives a declared entity a component that it lacks, if `push` adds one to the buffer.
    #[inline]
    pub(super) fn add_value(
        &mut self,
        entity: Entity,
        component: ComponentType,
        push: impl FnOnce(&mut dyn Values, &Resolver) -> Option<ComponentState>,
    ) {
        self.turn_to(entity);
        if self
            .values
            .get(component.index())
            .is_none_or(Option::is_none)
        {
            self.use_type(component);
        }
        let values =
            self.values[component.index()].get_or_insert_with(|| (component.codec().new_values)());
        let resolver = Resolver {
            keys: &self.keys,
            world: self.world,
        };
        if let Some(state) = push(&mut **values, &resolver) {
            state.apply(self.world, entity, component);
            self.types.push(component);
            self.declared[self.current].components += 1;
        }
    }

    pub(super) fn resolver(&self) -> Resolver<'_> {
        Resolver {
            keys: &self.keys,
            world: self.world,
        }
    }

    pub(super) fn use_type(&mut self, component: ComponentType) {
        if component.index() >= self.values.len() {
            self.values.resize_with(component.index() + 1, || None);
        }
        for name in [component.name()].iter().chain(component.aliases()) {
            self.use_name(name);
        }
    }

    pub(super) fn use_name(&mut self, name: &str) {
        if !self.used_names.contains(name) {
            self.used_names.insert(name.into());
        }
    }
}

impl Drop for Import<'_> {
    fn drop(&mut self) {
        for declared in self.declared.iter().rev() {
            self.world.cancel_reservation(declared.entity);
        }
        if let Some(before) = self.free_before.take() {
            self.world.cancel_restore(before);
        }
    }
}
