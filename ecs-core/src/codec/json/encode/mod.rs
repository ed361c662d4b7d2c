//! Writes one component through serde, so that it loads again and has the same bytes every time.

mod component;
mod compound;
mod error;
mod key;
mod serializer;
mod sorted;

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};

use serde::Serialize;

pub(crate) use component::{Verify, encode, stamp};
pub use error::WriteError;

use super::kept::Step;
use super::{ENABLED_KEY, MAX_DEPTH, MAX_WRAPPERS, Names, Raw, UnknownFields, Writer, is_reserved};
use crate::Entity;

type Written = Result<(), WriteError>;

/// The serde `Serializer` of saves.
pub struct Encoder<'a> {
    writer: &'a mut Writer,
    names: &'a dyn Names,
    /// The unknown fields of the value that is about to be written.
    kept: Option<&'a UnknownFields>,
    depth: usize,
    wrappers: usize,
    /// Whether `"_enabled": false` is still to be written.
    disabled_is_due: bool,
    /// Whether the outermost object has a key that a reader would take for ours.
    met_reserved_key: bool,
    /// How many entities have been written.
    entities: usize,
}

impl<'a> Encoder<'a> {
    #[inline]
    fn new(writer: &'a mut Writer, names: &'a dyn Names) -> Self {
        Self {
            writer,
            names,
            kept: None,
            depth: 0,
            wrappers: 0,
            disabled_is_due: false,
            met_reserved_key: false,
            entities: 0,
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
        self.kept = outer
            .and_then(|outer| outer.child(&step))
            .filter(|kept| still_applies(kept, self.depth, &|encoder| value.serialize(encoder)));
        value.serialize(self)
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

    #[inline]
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
    fn wrapped<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        if self.wrappers >= MAX_WRAPPERS {
            return Err(too_deep());
        }
        self.wrappers += 1;
        let result = value.serialize(&mut *self);
        self.wrappers -= 1;
        result
    }

    /// Writes unknown fields into the open object.
    fn unknown_fields<'f>(&mut self, fields: impl Iterator<Item = &'f (Box<str>, Raw)>) -> Written {
        for (name, raw) in fields {
            // Disabling a component can put a wrapper around fields that only just fitted.
            if self.depth + raw.depth() > MAX_DEPTH {
                return Err(too_deep().under(name));
            }
            self.writer.key(name);
            self.writer.raw(raw);
        }
        Ok(())
    }

    /// The name of the entity with these bits, unless it is dead.
    #[inline]
    fn name_of(&mut self, bits: u64) -> Option<Cow<'a, str>> {
        self.entities += 1;
        self.names.name(Entity::from_bits(bits))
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

/// Whether `kept` still describes the value. For a list, the first call sets what to compare with.
#[cold]
fn still_applies(
    kept: &UnknownFields,
    depth: usize,
    write: &dyn Fn(&mut Encoder<'_>) -> Written,
) -> bool {
    let Some(original) = &kept.fingerprint else {
        return true;
    };
    let mut writer = Writer::compact();
    if write(&mut Encoder {
        depth,
        ..Encoder::new(&mut writer, &ByBits)
    })
    .is_err()
    {
        return false;
    }
    let mut hasher = DefaultHasher::new();
    hasher.write(writer.finish().as_bytes());
    *original.get_or_init(|| hasher.finish()) == hasher.finish()
}
