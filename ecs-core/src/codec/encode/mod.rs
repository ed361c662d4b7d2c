//! Writes one component through serde, so that it loads again and has the same bytes every time.

mod component;
mod compound;
mod serializer;
mod sorted;
mod tally;
mod unknown;
mod verify;

use std::borrow::Cow;

use serde::Serialize;

pub(crate) use component::{compact_text, encode, text_by_bits};
use tally::Tally;
pub(crate) use verify::Verifier;

use super::layout::channels::UnnamedEntities;
use crate::entity::Entity;
use crate::json::{
    ENABLED_KEY, MAX_DEPTH, MAX_WRAPPERS, Names, Raw, Reader, Step, UnknownFields, WriteError,
    Writer, is_reserved,
};

type Written = Result<(), WriteError>;
type Write<'a> = &'a dyn Fn(&mut Encoder<'_>) -> Written;

/// The serde `Serializer` of saves.
pub struct Encoder<'a> {
    writer: &'a mut Writer,
    names: &'a dyn Names,
    /// The unknown fields of the value that is about to be written.
    unknown: Option<&'a UnknownFields>,
    /// If that is a list: for each of its items, the index that it had when it was read.
    origins: Vec<Option<u64>>,
    /// If the value is written in order to tell its variant: its own keys, each with whether it is a tag.
    outline: Option<Vec<(String, bool)>>,
    depth: usize,
    wrappers: usize,
    /// Whether `"_enabled": false` is still to be written.
    disabled_is_due: bool,
    /// Whether the outermost object has a key that a reader would take for ours.
    met_reserved_key: bool,
    /// How many entities have been written, and the bits of the last.
    entities: usize,
    last_entity: u64,
    /// Whether the next `u64` is the bits of an entity.
    entity_is_due: bool,
    dead_entities: usize,
    /// Where the text of the last `Some` starts.
    some_at: Option<usize>,
    /// Whether a `Some` has been written as `null`, other than for a dead entity.
    pub(crate) met_null_in_some: bool,
    met_unit_struct: bool,
    /// Whether a unit struct is `null` and not `{}`, where that is not taken for `None`.
    unit_structs_are_null: bool,
    /// Present if the value is written in order to be compared with another.
    tally: Option<&'a mut Tally>,
    /// The hash of the way to the current value, for the tally.
    path: u64,
}

impl<'a> Encoder<'a> {
    #[inline]
    fn new(writer: &'a mut Writer, names: &'a dyn Names) -> Self {
        Self {
            writer,
            names,
            unknown: None,
            origins: Vec::new(),
            outline: None,
            depth: 0,
            wrappers: 0,
            disabled_is_due: false,
            met_reserved_key: false,
            entities: 0,
            last_entity: 0,
            entity_is_due: false,
            dead_entities: 0,
            some_at: None,
            met_null_in_some: false,
            met_unit_struct: false,
            unit_structs_are_null: false,
            tally: None,
            path: 0,
        }
    }

    /// Writes a value inside another, whose unknown fields are `outer`.
    #[inline]
    fn child<T: Serialize + ?Sized>(
        &mut self,
        value: &T,
        outer: Option<&'a UnknownFields>,
        step: Step<'_>,
    ) -> Written {
        self.unknown = outer
            .and_then(|outer| outer.child(&step))
            .filter(|unknown| self.still_applies(unknown, &|encoder| value.serialize(encoder)));
        let outer = match step {
            Step::Name(name) => self.extend_path(&*name),
            Step::Number(_) => self.path,
        };
        value.serialize(&mut *self)?;
        self.path = outer;
        Ok(())
    }

    #[inline]
    fn descend(&mut self) -> Written {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(too_deep())
        } else {
            Ok(())
        }
    }

    /// Opens the object of a struct or a map.
    #[inline]
    fn begin_object(&mut self) -> Written {
        self.descend()?;
        self.writer.begin_object();
        if self.disabled_is_due && self.depth == 1 {
            self.disabled_is_due = false;
            self.writer.key(ENABLED_KEY);
            self.writer.boolean(false);
        }
        Ok(())
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&mut self, key: &str) {
        self.met_reserved_key |= key.starts_with('_') && self.depth == 1 && is_reserved(key);
        self.writer.key(key);
    }

    #[inline]
    fn end_object(&mut self) {
        self.depth -= 1;
        self.writer.end_object();
    }

    #[inline]
    fn begin_array(&mut self) -> Written {
        self.descend()?;
        self.writer.begin_array();
        Ok(())
    }

    #[inline]
    fn end_array(&mut self) {
        self.depth -= 1;
        self.writer.end_array();
    }

    /// Opens the object around a variant's data.
    fn begin_variant(&mut self, name: &str) -> Written {
        self.descend()?;
        self.writer.begin_object();
        self.key(name);
        Ok(())
    }

    /// Writes through a `Some` or a newtype.
    #[inline]
    fn wrapped<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Written {
        if self.wrappers >= MAX_WRAPPERS {
            return Err(too_deep());
        }
        self.wrappers += 1;
        let outer = self.extend_path(("wrapper", name));
        let result = value.serialize(&mut *self);
        self.path = outer;
        self.wrappers -= 1;
        result
    }

    /// Writes unknown fields into the open object.
    fn unknown_fields<'f>(&mut self, fields: impl Iterator<Item = &'f (Box<str>, Raw)>) -> Written {
        for (name, raw) in fields {
            self.writer.key(name);
            // Disabling a component can put a wrapper around fields that only just fitted.
            let copied = self
                .writer
                .copy(&mut Reader::new(raw.as_str()), self.depth, false);
            copied.map_err(|_| too_deep().under(name))?;
        }
        Ok(())
    }

    /// Writes the name of the entity with these bits, or `null` if it is dead.
    fn entity(&mut self, bits: u64) -> Written {
        UnnamedEntities::name_one();
        (self.entities, self.last_entity) = (self.entities + 1, bits);
        let Some(name) = self.names.name(Entity::from_bits(bits)) else {
            // It is not counted, since it may come back as `None` or as nothing.
            self.dead_entities += 1;
            self.writer.token("null");
            return Ok(());
        };
        self.writer.string(&name);
        self.count("entity")
    }

    /// Calls `read` with the JSON of a value that is not to be written as it is.
    fn inspect<T: Serialize + ?Sized, R>(
        &mut self,
        value: &T,
        read: impl FnOnce(&str, &Self) -> Result<R, WriteError>,
    ) -> Result<R, WriteError> {
        let start = self.writer.bookmark();
        self.unknown = None;
        value.serialize(&mut *self)?;
        let result = read(self.writer.since(start.length), self);
        self.writer.rewind(start);
        result
    }
}

#[cold]
fn too_deep() -> WriteError {
    WriteError::new(format!(
        "nesting is deeper than the limit of {MAX_DEPTH} levels"
    ))
}

/// Names every entity by its bits, so that a fingerprint depends on nothing but the value.
struct ByBits;

impl Names for ByBits {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        Some(entity.to_bits().to_string().into())
    }
}
