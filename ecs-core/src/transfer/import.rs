//! From a file into a world: all or nothing.

use std::mem::take;
use std::sync::Arc;

use foldhash::HashSet;

use super::keys::{AmbiguousReference, Clash, Keys, Rename, Resolver};
use super::prefab::{Loaded, Prefab, PrefabValue};
use crate::dispatch::{Cause, SceneLoaderEvents};
use crate::entity::{Entity, FreeList};
use crate::json::{Problem, Raw, Reader, Resolve, look_up};
use crate::reflect::{DynamicValue, Lookup, ValueType};
use crate::storage::ComponentType;
use crate::world::{EntityBatch, UnknownData, UnknownValue, World};

/// What an [`Import`] does with the entities that the world has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportMode {
    /// They stay, and references may name them.
    Load,
    /// They are cleared, and references are resolved within the file alone.
    Restore,
}

/// The JSON of one value.
pub struct ValueText<'a> {
    /// It is at the start of the value.
    pub reader: Reader<'a>,
    /// Present if its references may mean the parts of a prefab's instance.
    pub rename: Option<Rename<'a>>,
}

type Deferred = Box<dyn FnOnce(&mut World)>;

/// A batch that is being read from a file, and the other changes that come with it.
///
/// First [`declare`](Self::declare) every entity, so that references can point forward. Then
/// [`begin`](Self::begin) each and give its data, and [`commit`](Self::commit). Dropping it
/// uncommitted leaves the world as it was, with no hook run.
#[must_use = "nothing is loaded until `commit`"]
pub struct Import<'w> {
    world: &'w mut World,
    mode: ImportMode,
    keys: Keys,
    declared: Vec<Entity>,
    batch: EntityBatch,
    /// The component names that the file uses, which start systems.
    used_names: HashSet<Box<str>>,
    prefabs: Vec<Loaded>,
    before_systems: Vec<Deferred>,
    before_hooks: Vec<Deferred>,
    /// Present in a restore, until it is committed.
    free_before: Option<FreeList>,
}

impl<'w> Import<'w> {
    /// Starts an import of about this many `entities`, which get `prefix` before their names. In a
    /// save, the reference `""` may mean an entity with that key; elsewhere it means none.
    pub fn new(
        world: &'w mut World,
        mode: ImportMode,
        prefix: &str,
        entities: usize,
        is_save: bool,
    ) -> Self {
        let mut keys = Keys::new(prefix, mode == ImportMode::Load, is_save);
        keys.named.reserve(entities);
        let mut batch = EntityBatch::default();
        batch.reserve(entities);
        Self {
            // The handles of a restore sort in the order of its file.
            free_before: (mode == ImportMode::Restore).then(|| world.storage.slots.restart()),
            world,
            mode,
            keys,
            declared: Vec::with_capacity(entities),
            batch,
            used_names: HashSet::default(),
            prefabs: Vec::new(),
            before_systems: Vec::new(),
            before_hooks: Vec::new(),
        }
    }

    /// The world, as yet unchanged.
    pub fn world(&self) -> &World {
        self.world
    }

    /// Reserves an entity, to which references in the file point by `key`. If it is `named`, the
    /// key is its name too.
    ///
    /// # Errors
    ///
    /// If the file has used the key already, or the world has the name.
    pub fn declare(&mut self, key: &str, named: bool) -> Result<Entity, Clash> {
        let entity = self.world.storage.slots.reserve();
        if let Err(clash) = self.keys.claim(&mut self.world.names, entity, key, named) {
            self.world.cancel_reservations(&[entity]);
            return Err(clash);
        }
        self.declared.push(entity);
        Ok(entity)
    }

    /// The declared entity that will have this name, prefix included.
    pub fn declared(&self, name: &str) -> Option<Entity> {
        self.world.names.find_in(&self.keys.named, name)
    }

    /// Makes `key` stand for an entity that the world has, or once had.
    pub fn bind(&mut self, key: &str, entity: Entity) {
        self.keys.bind(key, entity);
    }

    /// Keeps references from finding an entity of the world, since the import destroys it.
    pub fn hide(&mut self, entity: Entity) {
        self.keys.hidden.insert(entity);
    }

    /// The entity that a reference to `name` would mean.
    ///
    /// # Errors
    ///
    /// If there is none, perhaps with a suggestion.
    pub fn resolve(&self, name: &str) -> Result<Entity, Option<String>> {
        look_up(&Resolver::new(&self.keys, self.world), name, 0)
    }

    /// Starts a declared entity. Tags, components and unknown data go to the latest one.
    #[inline]
    pub fn begin(&mut self, entity: Entity, is_active: bool) {
        self.batch.push_row(entity, is_active);
    }

    /// Adds a tag.
    #[inline]
    pub fn tag(&mut self, tag: &str) {
        self.batch.add_tag(tag);
    }

    /// Keeps a key that the format does not know, for the next save.
    pub fn keep_key(&mut self, key: &str, value: Raw) {
        self.mention(&value);
        self.batch.unknown_mut().keys.push((key.into(), value));
    }

    /// Keeps a component that no type claims.
    pub fn keep_component(&mut self, value: UnknownValue) {
        self.mention(&value.data);
        self.use_name(&value.name);
        let values = &mut self.batch.unknown_mut().values;
        values.reserve_exact(usize::from(values.is_empty()));
        values.push(value);
    }

    /// Reads a component that the entity lacks, and adds all that is wrong with it to `problems`,
    /// with paths that start inside the value.
    #[inline]
    pub fn component(&mut self, of: ValueType, text: &mut ValueText, problems: &mut Vec<Problem>) {
        let component = self.use_column(of);
        let resolver = Resolver {
            rename: text.rename,
            ..Resolver::new(&self.keys, self.world)
        };
        (self.batch).add_value(component, |column| {
            (of.0.decode)(column, &mut text.reader, &resolver, problems)
        });
    }

    /// Adds a clone of a prefab's component. Returns `false` if the value has to be read instead.
    #[inline]
    pub fn clone_component(&mut self, value: &PrefabValue) -> bool {
        if value.references() > 0 || !value.is_cloned() {
            return false;
        }
        self.use_column(value.value_type);
        if let Some(unknown) = value.unknown_fields() {
            unknown
                .for_each_string(&mut |text| Resolver::new(&self.keys, self.world).mention(text));
        }
        value.add_to(&mut self.batch, &[]).is_ok()
    }

    /// Makes a declared entity the last child of `parent`. The caller has ruled out cycles.
    pub fn link(&mut self, child: Entity, parent: Entity) {
        self.batch.add_link(child, parent);
    }

    /// Each child and parent that [`link`](Self::link) was given.
    pub fn links(&self) -> impl Iterator<Item = (Entity, Entity)> {
        self.batch
            .links
            .iter()
            .map(|link| (link.child, link.parent))
    }

    /// Reads a value as [`component`](Self::component) does, and adds it to nothing. A name that
    /// matches no entity stands for an [absent one](super::keys::absent_entity) if `is_absent` says so.
    pub fn read(
        &self,
        of: ValueType,
        text: &mut ValueText,
        is_absent: &dyn Fn(&str) -> bool,
        problems: &mut Vec<Problem>,
    ) -> Option<DynamicValue> {
        let (rename, is_absent) = (text.rename, Some(is_absent));
        let resolver = Resolver {
            rename,
            is_absent,
            ..Resolver::new(&self.keys, self.world)
        };
        of.read(&mut text.reader, &resolver, problems)
    }

    /// Looks for references in data that is kept for saves.
    pub fn mention(&mut self, data: &Raw) {
        Resolver::new(&self.keys, self.world).mention_all(data);
    }

    /// The strings in unknown data since the last call whose meaning a save will not keep.
    #[inline]
    pub fn take_ambiguous(&mut self) -> Vec<AmbiguousReference> {
        take(self.keys.ambiguous.get_mut())
    }

    /// Gives the world a prefab.
    pub fn define_prefab(&mut self, name: Arc<str>, prefab: Arc<dyn Prefab>) {
        self.prefabs
            .push(Loaded::new(name, prefab, &self.keys.prefix));
    }

    /// Starts the systems of a component that is not among the entities' own.
    pub fn use_component(&mut self, name: &str) {
        match Lookup::component(name) {
            Lookup::Found(known) => self.use_type(known),
            _ => self.use_name(name),
        }
    }

    #[inline]
    fn use_column(&mut self, of: ValueType) -> ComponentType {
        let component = of.component().expect("an entity is given components");
        if !self.batch.has_column(component) {
            self.use_type(of);
        }
        component
    }

    fn use_type(&mut self, of: ValueType) {
        for name in [of.name()].iter().chain(of.aliases()) {
            self.use_name(name);
        }
    }

    fn use_name(&mut self, name: &str) {
        if !self.used_names.contains(name) {
            self.used_names.insert(name.into());
        }
    }

    /// Makes a change once the old entities of a restore have gone, and before systems start. What
    /// its callbacks queue waits for the other such changes.
    pub fn before_systems(&mut self, change: impl FnOnce(&mut World) + 'static) {
        self.before_systems.push(Box::new(change));
    }

    /// Makes a change once the entities are in place, and before their hooks run. What its callbacks
    /// queue waits for those.
    pub fn before_hooks(&mut self, change: impl FnOnce(&mut World) + 'static) {
        self.before_hooks.push(Box::new(change));
    }

    /// Starts the systems of the components that the file uses, puts every entity in place, and
    /// then runs their hooks and events in the order of the file.
    ///
    /// `load` is higher than that of any earlier load, or absent for the edit of one. Unknown data
    /// from an earlier load has the first claim on the key of an unnamed entity.
    pub fn commit(mut self, name: Option<String>, load: Option<u64>) {
        let (mut batch, handles) = (take(&mut self.batch), take(&mut self.declared));
        assert!(
            batch.ids == handles,
            "an import begins each entity that it declares, in that order"
        );
        self.free_before = None;
        let (is_restore, mut names) =
            (self.mode == ImportMode::Restore, take(&mut self.keys.named));
        let run_all = |world: &mut World, steps: &mut Vec<Deferred>| {
            steps.drain(..).for_each(|step| world.holding_queue(step));
        };
        self.world.in_stages(|stages| {
            // Names are published before any user code that could take one of them.
            if !is_restore {
                stages.world().names.publish(take(&mut names));
            }
            stages.run(|world| world.deliver_with(|| SceneLoaderEvents::Loaded { name }));
            if is_restore {
                stages.run(World::clear_for_restore);
                stages.world().names.publish(names);
            }
            stages.run(|world| {
                if is_restore {
                    world.reset_resources();
                }
                run_all(world, &mut self.before_systems);
            });
            stages.world().add_prefabs(take(&mut self.prefabs));
            stages.start_scene_systems(|name| self.used_names.contains(name));
            stages.run(|world| {
                let placed = world.place_batch(&mut batch, &handles, &|it| it, None);
                batch.unknown.clear();
                self.keys.pin(world, &handles, load);
                run_all(world, &mut self.before_hooks);
                if placed == Some(true) || world.has_listeners::<SceneLoaderEvents>() {
                    let cause = if is_restore {
                        Cause::Restored
                    } else {
                        Cause::Loaded
                    };
                    world.notify_placed(&batch, &handles, 0, cause);
                }
            });
        });
    }
}

impl Drop for Import<'_> {
    fn drop(&mut self) {
        self.world.cancel_reservations(&self.declared);
        if let Some(before) = self.free_before.take() {
            self.world.storage.slots.undo_restart(before);
        }
    }
}

impl World {
    /// Clears the world, and forgets all of its past that could show in an order: which tables it
    /// made, and which slots it freed.
    fn clear_for_restore(&mut self) {
        self.clear_now();
        self.storage.drop_tables();
        self.storage.slots.finish_restart();
    }

    fn reset_resources(&mut self) {
        self.unknown.of_resources = UnknownData::default();
        for resource in ValueType::resources() {
            self.catching(|world| resource.reset_resource(world));
        }
    }
}
