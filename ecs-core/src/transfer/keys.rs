//! What the keys and references of a file stand for while it loads.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::prefab::PrefabChanges;
use crate::entity::{Entity, NameIndex, Names};
use crate::json::{
    ByHandle, Node, Problem, Raw, Resolve, UnknownFields, UnknownReferences, strings_in,
};
use crate::reflect::references::nearest;
use crate::shareable::Shareable;
use crate::world::World;

/// Only the first mistakes are shown, and each suggestion looks at every name.
const SUGGESTIONS: usize = 100;

/// Why an entity cannot be declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clash {
    /// The file has already used the key.
    Duplicate,
    /// An entity of the world has the name.
    Taken,
}

/// A string in unknown data that names an entity of the file, and is not that entity's key in a save.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum AmbiguousReference {
    /// The entity's name has a prefix now.
    Unprefixed(String),
    /// The entity is unnamed, and another has its key.
    KeyTaken(String),
}

/// A dead handle for an entity that cannot be found. Each name has its own, so that values which
/// hold them can be compared.
pub fn absent_entity(name: &str) -> Entity {
    // An odd generation, and a slot past the three billionth.
    Entity::from_bits(FixedState::default().hash_one(name) | 1 << 32 | 3 << 30)
}

/// Whether [`absent_entity`] made the handle.
pub fn is_absent(entity: Entity) -> bool {
    entity.index() >> 30 == 3
}

/// The nth of the dead entities that a save lists. They keep their order, and are not absent ones.
pub fn dead_entity(nth: u32) -> Entity {
    Entity::from_bits(1 << 32 | 2 << 30 | u64::from(nth % (1 << 30)))
}

pub(super) struct Keys {
    pub(super) prefix: String,
    /// Whether references may name, and names clash with, the entities that the world has now.
    sees_world: bool,
    allows_empty_name: bool,
    /// The names, with the prefix, of the declared entities that have one.
    pub(super) named: NameIndex,
    /// The keys of unnamed entities, and of bound ones.
    others: HashMap<Box<str>, Entity>,
    /// The keys of unnamed entities that unknown data holds.
    mentioned: RefCell<HashMap<Entity, Box<str>>>,
    pub(super) ambiguous: RefCell<Vec<AmbiguousReference>>,
    /// Whether the file has unknown data that may hold a string.
    has_mentions: Cell<bool>,
    /// Entities of the world that references must not find.
    pub(super) hidden: HashSet<Entity>,
    /// The prefabs that come with the file, and whether a `PrefabRef` must name one that exists.
    pub(super) prefabs: PrefabChanges,
    pub(super) checks_prefabs: bool,
    pub(super) present_key: Option<PresentKey>,
    /// In an exact restore, finds the unnamed entities and the dead ones.
    pub(super) find_exact: Option<FindExact>,
    /// Whether unknown data holds the handle of a dead entity, which only a binary save can have.
    pub(super) has_mentioned_handle: Cell<bool>,
    suggestions_made: Cell<usize>,
}

type FindExact = Box<dyn Fn(&str) -> Option<Entity>>;

/// Gives the key of one of a file's entities, for one that has a child's former name in it.
pub type PresentKey = Arc<dyn Fn(&str) -> Option<String>>;

impl Keys {
    pub(super) fn new(prefix: &str, sees_world: bool, allows_empty_name: bool) -> Self {
        Self {
            prefix: prefix.to_owned(),
            sees_world,
            allows_empty_name,
            named: NameIndex::default(),
            others: HashMap::default(),
            mentioned: RefCell::default(),
            ambiguous: RefCell::default(),
            has_mentions: Cell::new(false),
            hidden: HashSet::default(),
            prefabs: PrefabChanges::default(),
            checks_prefabs: false,
            present_key: None,
            find_exact: None,
            has_mentioned_handle: Cell::new(false),
            suggestions_made: Cell::new(0),
        }
    }

    fn may_suggest(&self) -> bool {
        self.suggestions_made
            .replace(self.suggestions_made.get() + 1)
            < SUGGESTIONS
    }

    fn full_name<'k>(&self, key: &'k str) -> Cow<'k, str> {
        if self.prefix.is_empty() {
            key.into()
        } else {
            [&self.prefix, key].concat().into()
        }
    }

    fn other(&self, key: &str) -> Option<Entity> {
        let bound = (!self.others.is_empty()).then(|| self.others.get(key).copied());
        bound.flatten().or_else(|| self.find_exact.as_ref()?(key))
    }

    pub(super) fn claim(
        &mut self,
        names: &mut Shareable<Names>,
        entity: Entity,
        key: &str,
        named: bool,
    ) -> Result<(), Clash> {
        if self.other(key).is_some() {
            return Err(Clash::Duplicate);
        }
        let name = self.full_name(key);
        if !named {
            if names.find_in(&self.named, &name).is_some() {
                return Err(Clash::Duplicate);
            }
            self.bind(key, entity);
            return Ok(());
        }
        if self.sees_world && names.find(&name).is_some() {
            return Err(Clash::Taken);
        }
        names
            .claim_in(&mut self.named, entity, &name)
            .map_err(|_| Clash::Duplicate)
    }

    pub(super) fn bind(&mut self, key: &str, entity: Entity) {
        self.others.insert(key.into(), entity);
    }

    /// Gives the unnamed entities that unknown data holds their keys for saves, and notes which
    /// `load` that data and those entities are from.
    pub(super) fn pin(&self, world: &mut World, placed: &[Entity], load: Option<u64>) {
        for (entity, key) in self.mentioned.take() {
            if world.is_alive(entity) {
                if world
                    .unknown
                    .pinned
                    .get(&key)
                    .is_none_or(|&first| !world.is_alive(first))
                {
                    world.unknown.pinned.insert(key.clone(), entity);
                }
                world.unknown_data_mut(Some(entity)).pinned_key = Some(key);
            }
        }
        let Some(load) = load.filter(|_| self.has_mentions.get()) else {
            return;
        };
        for &entity in placed {
            if world.unknown_data(Some(entity)).is_some() {
                world.unknown_data_mut(Some(entity)).load = load;
            }
        }
    }
}

/// Finds the entity that a name in the file means.
pub(super) struct Resolver<'a> {
    pub(super) keys: &'a Keys,
    pub(super) world: &'a World,
    pub(super) rename: Option<Rename<'a>>,
    /// Whether a name that matches nothing stands for an absent entity.
    pub(super) is_absent: Option<&'a dyn Fn(&str) -> bool>,
}

/// Settles the name at an offset, if the keys of the file do not: as an entity, or as a mistake.
pub type Rename<'a> = &'a dyn Fn(&str, usize) -> Option<Option<Entity>>;

impl<'a> Resolver<'a> {
    #[inline]
    pub(super) fn new(keys: &'a Keys, world: &'a World) -> Self {
        Self {
            keys,
            world,
            rename: None,
            is_absent: None,
        }
    }

    pub(super) fn mention_all(&self, data: &Raw) {
        self.keys.has_mentions.set(true);
        if !self.keys.others.is_empty()
            || self.keys.find_exact.is_some()
            || !self.keys.prefix.is_empty()
        {
            data.for_each_string(&mut |text| self.mention(text));
        }
    }

    /// What the strings in a value mean: all of them, or those that its unknown `fields` hold.
    pub(super) fn references(
        &self,
        value: Node,
        fields: Option<&UnknownFields>,
    ) -> UnknownReferences {
        let mut strings = strings_in(value.source, value.start);
        if let Some(fields) = fields {
            let mut held = HashSet::<Box<str>>::default();
            fields.for_each_string(&mut |text| _ = held.insert(text.into()));
            strings.retain(|(_, text)| held.contains(&**text));
        }
        strings.sort_unstable_by(|a, b| (&a.1, a.0).cmp(&(&b.1, b.0)));
        strings.dedup_by(|a, b| a.1 == b.1);
        let strictly = Resolver {
            is_absent: None,
            ..*self
        };
        let found = strings
            .into_iter()
            .filter_map(|(at, text)| Some((strictly.resolve(&text, at)?, text)));
        found.map(|(entity, text)| (text.into(), entity)).collect()
    }

    /// Whether an entity that is in the world already has this key in saves.
    fn is_taken(&self, key: &str, by_other_than: Entity) -> bool {
        let world = self.world;
        let pinned = || world.unknown.pinned.get(key).copied();
        let owner = world.find(key).or_else(pinned);
        self.keys.sees_world && owner.is_some_and(|it| it != by_other_than && world.is_alive(it))
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, name: &str, at: usize) -> Option<Entity> {
        let Self { keys, world, .. } = self;
        if let Some(settled) = self.rename.and_then(|rename| rename(name, at)) {
            return settled;
        }
        if name.is_empty() && !keys.allows_empty_name {
            return None;
        }
        let own = |key: &str| {
            world
                .names
                .find_in(&keys.named, &keys.full_name(key))
                .or_else(|| keys.other(key))
        };
        let is_seen =
            |it: &Entity| keys.sees_world && !name.is_empty() && !keys.hidden.contains(it);
        own(name)
            .or_else(|| own(&keys.present_key.as_ref()?(name)?))
            .or_else(|| {
                world
                    .find(name)
                    .or_else(|| world.find_by_former_name(name))
                    .filter(is_seen)
            })
            .or_else(|| (!name.is_empty() && self.is_absent?(name)).then(|| absent_entity(name)))
    }

    fn suggest(&self, name: &str) -> Option<String> {
        let Self { keys, world, .. } = self;
        if !keys.may_suggest() {
            return None;
        }
        let name_of = |entity| world.names.get(entity);
        let own = keys.named.entities().filter_map(name_of);
        let own = own.filter_map(|name| name.strip_prefix(keys.prefix.as_str()));
        let outside = keys.sees_world.then(|| {
            let entities = world.names.published().entities();
            entities
                .filter(|it| !keys.hidden.contains(it))
                .filter_map(name_of)
        });
        nearest(name, own.chain(outside.into_iter().flatten()))
    }

    fn prefab(&self, name: &str, _at: usize) -> Result<Option<Arc<str>>, Problem> {
        let Self { keys, world, .. } = self;
        if !keys.checks_prefabs {
            return Ok(keys.prefabs.renamed(world, name));
        }
        let check = |may_suggest| keys.prefabs.check(world, name, may_suggest);
        check(false).or_else(|_| check(keys.may_suggest()))
    }

    fn mention(&self, text: &str) {
        let Self { keys, world, .. } = self;
        keys.has_mentions.set(true);
        let prefixed = || {
            let name = (!keys.prefix.is_empty()).then(|| keys.full_name(text))?;
            world.names.find_in(&keys.named, &name)
        };
        let Some(entity) = keys.other(text).or_else(prefixed) else {
            return;
        };
        let mut ambiguous = keys.ambiguous.borrow_mut();
        if !world.exists(entity) {
            // It has died, and nothing is left to refer to.
            keys.has_mentioned_handle
                .set(keys.has_mentioned_handle.get() || ByHandle.resolve(text, 0).is_some());
        } else if !world.names.has(entity) {
            (keys.mentioned.borrow_mut().entry(entity)).or_insert_with(|| text.into());
            if self.is_taken(text, entity) {
                ambiguous.push(AmbiguousReference::KeyTaken(text.to_owned()));
            }
        } else if !keys.prefix.is_empty() {
            ambiguous.push(AmbiguousReference::Unprefixed(text.to_owned()));
        }
    }
}
