//! From a file into a world: all or nothing.

use std::mem::take;
use std::sync::Arc;

use foldhash::HashSet;

use super::columns::ExactRestore;
use super::keys::{AmbiguousReference, Clash, Keys, PresentKey, Rename, Resolver, is_absent};
use super::prefab::{PrefabChanges, PrefabValue};
use crate::codec::patch::{apply_override, piece_at, placed};
use crate::dispatch::Cause;
use crate::entity::{Entity, FreeList};
use crate::json::{
    ByHandle, Problem, Raw, Reader, Resolve, UnknownReferences, look_up, unchecked_tree,
};
use crate::reflect::Patched;
use crate::reflect::{DynamicValue, Lookup, ValueType};
use crate::storage::ComponentType;
use crate::system::SavedSystems;
use crate::world::{Annotations, AwaitedPart, EntityBatch, UnknownValue, World};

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
    /// Present if its references may mean something other than the keys of the file.
    pub rename: Option<Rename<'a>>,
}

pub(super) type Deferred = Box<dyn FnOnce(&mut World)>;

/// A batch that is being read from a file, and the other changes that come with it.
///
/// First [`declare`](Self::declare) every entity, so that references can point forward. Then
/// [`begin`](Self::begin) each and give its data, and [`commit`](Self::commit). Dropping it
/// uncommitted leaves the world as it was, with no hook run.
#[must_use = "nothing is loaded until `commit`"]
pub struct Import<'w> {
    pub(super) world: &'w mut World,
    pub(super) mode: ImportMode,
    pub(super) keys: Keys,
    pub(super) declared: Vec<Entity>,
    pub(super) batch: EntityBatch,
    /// The component names that the file uses, which start systems.
    pub(super) used_names: HashSet<Box<str>>,
    /// What becomes of the world's prefabs, and the names of their components.
    pub(super) prefabs: (PrefabChanges, HashSet<Box<str>>),
    pub(super) before_systems: Vec<Deferred>,
    pub(super) before_hooks: Vec<Deferred>,
    /// Present in a restore, until it is committed.
    pub(super) free_before: Option<FreeList>,
    pub(super) is_save: bool,
    /// Whether a type in the batch requires others.
    pub(super) has_requirements: bool,
    /// Present in the restore of a binary save, with the world in which its entities are reserved.
    pub(super) exact: Option<Arc<ExactRestore>>,
    pub(super) staging: Option<Box<World>>,
    /// The entities that are absent in the file.
    pub(super) absent: Vec<Entity>,
    /// The name of the part, if the file is one that returns.
    pub(super) returning: Option<String>,
    /// That of the hooks and events.
    pub cause: Cause,
    /// The resources that the file has.
    pub(super) resources: Vec<ValueType>,
    /// What the file says of systems.
    pub systems: SavedSystems,
    /// Whether it starts any.
    pub starts_systems: bool,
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
            prefabs: Default::default(),
            before_systems: Vec::new(),
            before_hooks: Vec::new(),
            is_save,
            resources: Vec::new(),
            systems: SavedSystems::default(),
            starts_systems: true,
            has_requirements: false,
            exact: None,
            staging: None,
            absent: Vec::new(),
            returning: None,
            cause: match mode {
                ImportMode::Load => Cause::Loaded,
                ImportMode::Restore => Cause::Restored,
            },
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
        self.staging
            .as_deref()
            .unwrap_or(self.world)
            .names
            .find_in(&self.keys.named, name)
    }

    /// Makes `key` stand for an entity that the world has, or once had.
    pub fn bind(&mut self, key: &str, entity: Entity) {
        self.keys.bind(key, entity);
    }

    /// Makes the import the return of a part. [`bind`](Self::bind) its keys, and begin those of its entities that are absent.
    pub fn receive_part(&mut self, name: &str) {
        self.returning = Some(name.to_owned());
    }

    /// Makes the world wait for parts, of which a save had streamed out this many.
    pub fn await_parts(&mut self, streamed: u32, parts: Vec<(String, AwaitedPart)>) {
        self.before_hooks(move |world| {
            world.absent.streamed = world.absent.streamed.max(streamed);
            for (name, part) in parts {
                world.absent.parts.entry(name.into()).or_insert(part.into());
            }
        });
    }

    /// Makes the latest entity an absent one.
    pub fn leave_absent(&mut self) {
        self.absent.extend(self.batch.ids.last());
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
        look_up(
            &Resolver::new(&self.keys, self.staging.as_deref().unwrap_or(self.world)),
            name,
            0,
        )
    }

    /// Starts a declared entity. Tags, components and unknown data go to the latest one.
    #[inline]
    pub fn begin(&mut self, entity: Entity, is_active: bool) {
        self.finish_row();
        // What is below an absent entity has followed the flag that it left with.
        let is_active = if self.returning.is_some() {
            self.world.own_flag(entity)
        } else {
            is_active
        };
        self.batch.push_row(entity, is_active);
    }

    /// Gives the latest entity what its components require. A `Default` that panics so finds the world unchanged.
    #[inline]
    pub(super) fn finish_row(&mut self) {
        if self.has_requirements && !self.batch.ids.is_empty() {
            self.batch.add_required();
        }
    }

    /// Makes the entity an instance of a prefab.
    #[inline]
    pub fn instance_of(&mut self, prefab: Arc<str>) {
        self.batch.set_origin(prefab);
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
            ..Resolver::new(&self.keys, self.staging.as_deref().unwrap_or(self.world))
        };
        (self.batch).add_value(component, |column| {
            let start = text.reader.clone();
            let mut read = (of.0.decode)(column, &mut text.reader, &resolver, problems)?;
            resolver.note_references(&mut read, start, &text.reader);
            Some(read)
        });
    }

    /// Adds a component that [`read`](Self::read) has given.
    pub fn add(&mut self, value: DynamicValue) {
        let (component, json) = (
            self.use_column(value.value_type),
            value.to_json().unwrap_or_default(),
        );
        self.batch.add_value(component, |column| {
            (value.value_type.0.decode)(column, &mut Reader::new(&json), &ByHandle, &mut Vec::new())
                .map(|_| value.annotations)
        });
    }

    /// Gives the world a resource: in the place of its own, or if `merges`, only the fields that differ.
    pub fn set_resource(&mut self, value: DynamicValue, merges: bool) {
        self.resources.push(value.value_type);
        let put = if merges {
            DynamicValue::assign
        } else {
            DynamicValue::insert
        };
        let cause = self.cause;
        self.before_systems(move |world| _ = put(value, world, Entity::NONE, cause));
    }

    /// Adds a clone of a prefab's component. Returns `false` if the value has to be read instead.
    #[inline]
    pub fn clone_component(&mut self, value: &PrefabValue) -> bool {
        if !value.is_self_contained() {
            return false;
        }
        self.use_column(value.value_type);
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
            ..Resolver::new(&self.keys, self.staging.as_deref().unwrap_or(self.world))
        };
        let start = text.reader.clone();
        let mut value = of.read(&mut text.reader, &resolver, problems)?;
        resolver.note_references(&mut value.annotations, start, &text.reader);
        Some(value)
    }

    /// Like [`read`](Self::read), for a partial value whose other fields are those of `base`, which is exact JSON.
    pub fn read_over(
        &self,
        base: &str,
        of: ValueType,
        text: &mut ValueText,
        is_absent: &dyn Fn(&str) -> bool,
        problems: &mut Vec<Problem>,
    ) -> Option<DynamicValue> {
        let (start, mut patched) = (text.reader.clone(), Patched::default());
        let merged = text.reader.skip().and_then(|_| {
            let given = start.node_up_to(&text.reader);
            apply_override(
                (given.source, given.start),
                Some(&of.shape()),
                &unchecked_tree(base.to_owned()),
                &mut patched,
            )
        });
        merged.map_err(|problem| problems.push(problem)).ok()?;
        let rename = |name: &str, at: usize| match piece_at(patched.pieces(), at..at) {
            (true, _) => Some(ByHandle.resolve(name, at)),
            (false, span) => text.rename?(name, span.start),
        };
        let (reader, mut found) = (Reader::new(patched.as_str()), Vec::new());
        let value = self.read(
            of,
            &mut ValueText {
                reader,
                rename: Some(&rename),
            },
            is_absent,
            &mut found,
        );
        let found = found
            .into_iter()
            .map(|problem| placed(patched.pieces(), problem));
        problems.extend(
            found
                .filter(|(is_base, problem)| !**is_base || problem.is_error())
                .map(|it| it.1),
        );
        value
    }

    /// Reads a value that no type claims.
    pub fn read_unknown(
        &self,
        name: &str,
        version: Option<u32>,
        text: &mut ValueText,
        problems: &mut Vec<Problem>,
    ) -> Option<UnknownValue> {
        let (start, resolver) = (
            text.reader.clone(),
            Resolver {
                rename: text.rename,
                ..Resolver::new(&self.keys, self.staging.as_deref().unwrap_or(self.world))
            },
        );
        let data = text
            .reader
            .raw()
            .map_err(|problem| problems.push(problem))
            .ok()?;
        resolver.mention_all(&data);
        let references = resolver.references(start.node_up_to(&text.reader), None);
        Some(UnknownValue {
            name: name.into(),
            data,
            version,
            references,
        })
    }

    /// Looks for references in data that is kept for saves.
    pub fn mention(&mut self, data: &Raw) {
        Resolver::new(&self.keys, self.staging.as_deref().unwrap_or(self.world)).mention_all(data);
    }

    /// The strings in unknown data since the last call whose meaning a save will not keep.
    #[inline]
    pub fn take_ambiguous(&mut self) -> Vec<AmbiguousReference> {
        take(self.keys.ambiguous.get_mut())
    }

    /// Reads each `PrefabRef` as if the world had these prefabs. Unless they are `checked`, any name is kept.
    pub fn see_prefabs(&mut self, prefabs: PrefabChanges, checked: bool) {
        (self.keys.prefabs, self.keys.checks_prefabs) = (prefabs, checked);
    }

    /// Lets references name the file's entities by their former keys.
    pub fn allow_former_keys(&mut self, present_key: PresentKey) {
        self.keys.present_key = Some(present_key);
    }

    /// Changes the world's prefabs, and starts the systems of the components that the file's own use.
    pub fn define_prefabs(&mut self, prefabs: PrefabChanges, components: &[String]) {
        let others = take(&mut self.used_names);
        components.iter().for_each(|name| self.use_component(name));
        let used = std::mem::replace(&mut self.used_names, others);
        self.used_names.extend(used.iter().cloned());
        self.prefabs = (prefabs, used);
    }

    /// Starts the systems of a component that is not among the entities' own.
    pub fn use_component(&mut self, name: &str) {
        match Lookup::component(name) {
            Lookup::Found(known) => self.use_type(known),
            _ => self.use_name(name),
        }
    }

    #[inline]
    pub(super) fn use_column(&mut self, of: ValueType) -> ComponentType {
        let component = of.component().expect("an entity is given components");
        self.has_requirements |= !component.info().requires.is_empty();
        if !self.batch.has_column(component) {
            self.use_type(of);
        }
        component
    }

    fn use_type(&mut self, of: ValueType) {
        for of in of.required().map(ComponentType::value_type).chain([of]) {
            [of.name()]
                .iter()
                .chain(of.aliases())
                .for_each(|name| self.use_name(name));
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
}

impl Drop for Import<'_> {
    fn drop(&mut self) {
        self.world.cancel_reservations(&self.declared);
        if let Some(before) = self.free_before.take() {
            self.world.storage.slots.undo_restart(before);
        }
    }
}

/// A value in which each reference to an [absent entity](super::keys::absent_entity) is none, as if its
/// text had said `null`.
pub fn without_absent(value: DynamicValue) -> Option<DynamicValue> {
    let json = value
        .to_mapped_json(&|entity| {
            if is_absent(entity) {
                Entity::NONE
            } else {
                entity
            }
        })
        .ok()?;
    let mut mended = value
        .value_type
        .read(&mut Reader::new(&json), &ByHandle, &mut Vec::new())?;
    mended.set_enabled(value.is_enabled());
    set_references(&mut mended, references_of(&value));
    Some(mended)
}

/// What the strings in a value's unknown fields mean.
pub fn references_of(value: &DynamicValue) -> UnknownReferences {
    value
        .annotations
        .unknown
        .as_ref()
        .map(|it| it.references.clone())
        .unwrap_or_default()
}

/// Gives [those](references_of) to a value that has been read from the exact JSON of the first.
pub fn set_references(value: &mut DynamicValue, references: UnknownReferences) {
    if let Some(unknown) = &mut value.annotations.unknown {
        unknown.references = references;
    }
}

impl Resolver<'_> {
    #[inline]
    fn note_references(&self, read: &mut Annotations, start: Reader, end: &Reader) {
        if let Some(unknown) = &mut read.unknown {
            unknown.references = self.references(start.node_up_to(end), Some(unknown));
        }
    }
}
