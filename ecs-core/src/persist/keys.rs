//! What the keys and references of a file stand for while it loads.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use foldhash::HashMap;

use super::references::nearest;
use crate::codec::json::{Raw, Resolve};
use crate::entity::{Entity, NameIndex, Names};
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

pub(super) struct Keys {
    pub(super) prefix: String,
    /// Whether references may name, and names clash with, the entities that the world has now.
    pub(super) sees_world: bool,
    pub(super) allows_empty_name: bool,
    /// The names, with the prefix, of the declared entities that have one.
    pub(super) named: NameIndex,
    /// The keys of unnamed entities, and of bound ones.
    others: HashMap<Box<str>, Entity>,
    /// Keys among `others` that unknown data holds.
    pub(super) mentioned: RefCell<HashMap<Entity, Box<str>>>,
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

    fn mention(&self, text: &str) {
        if let Some(entity) = self.other(text) {
            self.mentioned
                .borrow_mut()
                .entry(entity)
                .or_insert_with(|| text.into());
        }
    }

    /// Generated keys need no escapes, so the text between quotes is enough to find them.
    pub(super) fn mention_all(&self, data: &Raw) {
        if !self.others.is_empty() {
            data.as_str().split('"').for_each(|text| self.mention(text));
        }
    }
}

pub(super) struct Resolver<'a> {
    pub(super) keys: &'a Keys,
    pub(super) world: &'a World,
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
                    .filter(|_| keys.sees_world && !name.is_empty())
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
        let outside = keys
            .sees_world
            .then(|| world.names().published().entities().filter_map(name_of));
        nearest(name, own.chain(outside.into_iter().flatten()))
    }

    fn mention(&self, text: &str) {
        self.keys.mention(text);
    }
}
