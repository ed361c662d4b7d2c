//! What the keys and references of a file stand for while it loads.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::edit::Normalized;
use super::references::nearest;
use super::unknown::FileData;
use crate::entity::{Entity, NameIndex, Names};
use crate::json::{Raw, Resolve};
use crate::world::World;

/// Only the first mistakes are shown, and each suggestion looks at every name.
const SUGGESTIONS: usize = 100;

/// Why an entity cannot be declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clash {
    /// The file has already used the key, for this entity.
    Duplicate(Entity),
    /// An entity of the world has the name.
    Taken,
}

/// The names that may match no entity, since their entities have died.
#[derive(Clone, Copy)]
pub enum Missing<'a> {
    /// Each name must match.
    None,
    /// Those that matched none in this earlier version of the value.
    AsIn(&'a Normalized),
    /// Any name.
    Any,
}

/// A string in unknown data that names an entity of the file, and will not in a save.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Misread {
    /// The entity's name has a prefix now.
    Unprefixed(String),
    /// The entity is unnamed, and another has its key.
    KeyTaken(String),
}

/// A dead handle for an entity that cannot be found. Each name has its own, so that values which
/// hold them can be compared.
pub fn stand_in(name: &str) -> Entity {
    // An odd generation, and a slot past the three billionth.
    Entity::from_bits(FixedState::default().hash_one(name) | 1 << 32 | 3 << 30)
}

pub(super) struct Keys {
    pub(super) prefix: String,
    /// Whether references may name, and names clash with, the entities that the world has now.
    pub(super) sees_world: bool,
    pub(super) allows_empty_name: bool,
    /// The names, with the prefix, of the declared entities that have one.
    pub(super) named: NameIndex,
    /// The keys of unnamed entities, and of bound ones.
    others: HashMap<Box<str>, Entity>,
    /// The keys of unnamed entities that unknown data holds.
    pub(super) mentioned: RefCell<HashMap<Entity, Box<str>>>,
    pub(super) misread: RefCell<Vec<Misread>>,
    /// Whether the file has unknown data that may hold a string.
    pub(super) has_mentions: Cell<bool>,
    /// Entities of the world that references must not find.
    pub(super) hidden: HashSet<Entity>,
    suggestions_made: Cell<usize>,
}

impl Keys {
    pub(super) fn new(prefix: &str, sees_world: bool) -> Self {
        Self {
            prefix: prefix.to_owned(),
            sees_world,
            allows_empty_name: false,
            named: NameIndex::default(),
            others: HashMap::default(),
            mentioned: RefCell::default(),
            misread: RefCell::default(),
            has_mentions: Cell::new(false),
            hidden: HashSet::default(),
            suggestions_made: Cell::new(0),
        }
    }

    fn full_name<'k>(&self, key: &'k str) -> Cow<'k, str> {
        if self.prefix.is_empty() {
            key.into()
        } else {
            [&self.prefix, key].concat().into()
        }
    }

    fn other(&self, key: &str) -> Option<Entity> {
        if self.others.is_empty() {
            None
        } else {
            self.others.get(key).copied()
        }
    }

    pub(super) fn claim(
        &mut self,
        names: &mut Names,
        entity: Entity,
        key: &str,
        named: bool,
    ) -> Result<(), Clash> {
        if let Some(first) = self.other(key) {
            return Err(Clash::Duplicate(first));
        }
        let name = self.full_name(key);
        if !named {
            if let Some(first) = names.find_in(&self.named, &name) {
                return Err(Clash::Duplicate(first));
            }
            self.bind(key, entity);
            return Ok(());
        }
        if self.sees_world && names.find(&name).is_some() {
            return Err(Clash::Taken);
        }
        names
            .claim_in(&mut self.named, entity, &name)
            .map_err(Clash::Duplicate)
    }

    pub(super) fn bind(&mut self, key: &str, entity: Entity) {
        self.others.insert(key.into(), entity);
    }
}

pub(super) struct Resolver<'a> {
    pub(super) keys: &'a Keys,
    pub(super) world: &'a World,
}

impl Resolver<'_> {
    pub(super) fn mention_all(&self, data: &Raw) {
        self.keys.has_mentions.set(true);
        if !self.keys.others.is_empty() || !self.keys.prefix.is_empty() {
            data.for_each_string(&mut |text| self.mention(text));
        }
    }

    /// Whether an entity that is in the world already has this key in saves.
    fn is_taken(&self, key: &str, by_other_than: Entity) -> bool {
        let world = self.world;
        let pinned = || world.side_data::<FileData>()?.pinned.get(key).copied();
        let owner = world.find(key).or_else(pinned);
        self.keys.sees_world && owner.is_some_and(|it| it != by_other_than && world.is_alive(it))
    }
}

/// Resolves as `inner` does, and lets the `missing` names stand for dead entities.
pub(super) struct Lenient<'a> {
    pub(super) inner: Resolver<'a>,
    pub(super) missing: Missing<'a>,
    /// The names for which it has done so.
    pub(super) used: RefCell<HashSet<Box<str>>>,
}

impl Resolve for Lenient<'_> {
    fn resolve(&self, name: &str) -> Option<Entity> {
        self.inner.resolve(name).or_else(|| {
            let is_allowed = match self.missing {
                Missing::None => false,
                Missing::AsIn(earlier) => earlier.missing.contains(name),
                Missing::Any => !name.is_empty(),
            };
            is_allowed.then(|| {
                self.used.borrow_mut().insert(name.into());
                stand_in(name)
            })
        })
    }

    fn suggest(&self, name: &str) -> Option<String> {
        self.inner.suggest(name)
    }

    fn mention(&self, text: &str) {
        self.inner.mention(text);
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, name: &str) -> Option<Entity> {
        let Self { keys, world } = self;
        if name.is_empty() && !keys.allows_empty_name {
            return None;
        }
        (world.names().find_in(&keys.named, &keys.full_name(name)))
            .or_else(|| keys.other(name))
            .or_else(|| {
                world
                    .find(name)
                    .filter(|it| keys.sees_world && !name.is_empty() && !keys.hidden.contains(it))
            })
    }

    fn suggest(&self, name: &str) -> Option<String> {
        let Self { keys, world } = self;
        if keys
            .suggestions_made
            .replace(keys.suggestions_made.get() + 1)
            >= SUGGESTIONS
        {
            return None;
        }
        let name_of = |entity| world.names().get(entity);
        let own = keys.named.entities().filter_map(name_of);
        let own = own.filter_map(|name| name.strip_prefix(keys.prefix.as_str()));
        let outside = keys.sees_world.then(|| {
            let entities = world.names().published().entities();
            entities
                .filter(|it| !keys.hidden.contains(it))
                .filter_map(name_of)
        });
        nearest(name, own.chain(outside.into_iter().flatten()))
    }

    fn mention(&self, text: &str) {
        let Self { keys, world } = self;
        keys.has_mentions.set(true);
        let prefixed = || {
            let name = (!keys.prefix.is_empty()).then(|| keys.full_name(text))?;
            world.names().find_in(&keys.named, &name)
        };
        let Some(entity) = keys.other(text).or_else(prefixed) else {
            return;
        };
        let mut misread = keys.misread.borrow_mut();
        if world.storage().slots.locate_loosely(entity).is_none() {
            // It has died, and nothing is left to refer to.
        } else if !world.names().has(entity) {
            (keys.mentioned.borrow_mut().entry(entity)).or_insert_with(|| text.into());
            if self.is_taken(text, entity) {
                misread.push(Misread::KeyTaken(text.to_owned()));
            }
        } else if !keys.prefix.is_empty() {
            misread.push(Misread::Unprefixed(text.to_owned()));
        }
    }
}
