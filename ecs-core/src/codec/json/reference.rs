//! An [`Entity`] in serde: a name in our files, and its bits in any other format.
//!
//! It passes as a newtype with a reserved name, which our decoder and encoder recognise. Untagged
//! enums, tagged ones and flattened structs are read from serde's own buffer, out of the decoder's
//! sight. There the visitor notes the names that it meets; the decoder resolves them, and reads the
//! component again.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::problem::clip;
use crate::Entity;

pub(crate) const ENTITY_TOKEN: &str = "$ecs_core::Entity";

/// Turns the names in a file into entities.
pub(crate) trait Resolve {
    /// The entity with this name. Unless one is named `""`, that stands for none.
    fn resolve(&self, name: &str) -> Option<Entity>;

    /// The name that was probably meant by one that matches nothing.
    fn suggest(&self, name: &str) -> Option<String>;

    /// Hears of each string in kept unknown data, any of which may be a reference.
    fn mention(&self, _text: &str) {}
}

/// Turns entities into the names for a file.
pub(crate) trait Names {
    /// `None` for a dead entity, which is written as `null`, or left out as a map's key.
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>>;
}

/// The entity that `name` means, or else a suggestion.
pub(super) fn look_up(refs: &dyn Resolve, name: &str) -> Result<Entity, Option<String>> {
    let found = refs
        .resolve(name)
        .or_else(|| name.is_empty().then_some(Entity::NONE));
    found.ok_or_else(|| refs.suggest(name))
}

pub(super) fn nobody(name: &str) -> String {
    format!("no entity is named `{}`", clip(name))
}

/// The names met in serde's buffer. An answer is absent until the decoder has looked it up.
type Answers = BTreeMap<String, Option<Result<Entity, Option<String>>>>;

thread_local! {
    /// Present while a component that may be buffered is read.
    static BUFFERED: RefCell<Option<Answers>> = const { RefCell::new(None) };
    /// How many entities have been serialized and not reached our encoder.
    static IN_TRANSIT: Cell<usize> = const { Cell::new(0) };
}

/// While this lives, entities read from serde's buffer are names.
pub(super) struct BufferedNames {
    outer: Option<Answers>,
}

impl BufferedNames {
    pub(super) fn begin() -> Self {
        Self {
            outer: BUFFERED.replace(Some(Answers::new())),
        }
    }

    /// Looks up the names met since the last call, and tells whether there were any.
    pub(super) fn answer(&self, refs: &dyn Resolve) -> bool {
        BUFFERED.with_borrow_mut(|answers| {
            let open = answers
                .iter_mut()
                .flatten()
                .filter(|(_, answer)| answer.is_none());
            open.map(|(name, answer)| *answer = Some(look_up(refs, name)))
                .count()
                > 0
        })
    }
}

impl Drop for BufferedNames {
    fn drop(&mut self) {
        BUFFERED.set(self.outer.take());
    }
}

/// A count that changes when an entity is written by a serializer other than ours.
#[inline]
pub(super) fn in_transit() -> usize {
    IN_TRANSIT.get()
}

/// Notes that an entity has reached our encoder.
#[inline]
pub(super) fn arrived() {
    IN_TRANSIT.set(IN_TRANSIT.get().wrapping_sub(1));
}

/// In a scene or a save this is the entity's name; in any other format, [`Entity::to_bits`].
impl Serialize for Entity {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        IN_TRANSIT.set(IN_TRANSIT.get().wrapping_add(1));
        serializer.serialize_newtype_struct(ENTITY_TOKEN, &self.to_bits())
    }
}

impl<'de> Deserialize<'de> for Entity {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_newtype_struct(ENTITY_TOKEN, Bits)
    }
}

struct Bits;

impl<'de> Visitor<'de> for Bits {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity")
    }

    #[inline]
    fn visit_u64<E>(self, bits: u64) -> Result<Entity, E> {
        Ok(Entity::from_bits(bits))
    }

    fn visit_i64<E: Error>(self, bits: i64) -> Result<Entity, E> {
        let refused = |_| E::invalid_value(Unexpected::Signed(bits), &self);
        u64::try_from(bits).map(Entity::from_bits).map_err(refused)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<Entity, D::Error> {
        if BUFFERED.with_borrow(Option::is_some) {
            input.deserialize_any(BufferedName)
        } else {
            input.deserialize_u64(self)
        }
    }
}

struct BufferedName;

impl Visitor<'_> for BufferedName {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of an entity")
    }

    fn visit_unit<E>(self) -> Result<Entity, E> {
        Ok(Entity::NONE)
    }

    fn visit_none<E>(self) -> Result<Entity, E> {
        Ok(Entity::NONE)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Entity, E> {
        let answer = BUFFERED.with_borrow_mut(|answers| {
            answers
                .as_mut()?
                .entry(name.to_owned())
                .or_default()
                .clone()
        });
        match answer {
            // A stand-in, so that one reading meets all the names. Its result is thrown away.
            None => Ok(Entity::NONE),
            Some(Ok(entity)) => Ok(entity),
            Some(Err(None)) => Err(E::custom(nobody(name))),
            Some(Err(Some(meant))) => Err(E::custom(format!(
                "{} (did you mean `{}`?)",
                nobody(name),
                clip(&meant)
            ))),
        }
    }
}
