//! Arrays and structs, which are written in the order in which they come.

use serde::ser::{
    Serialize, SerializeSeq, SerializeStruct, SerializeStructVariant, SerializeTuple,
    SerializeTupleStruct, SerializeTupleVariant,
};

use super::{Encoder, Written};
use crate::codec::layout::channels::is_tag;
use crate::json::{Problem, Reader, Step, UnknownFields, WriteError};

/// Enters the object around a variant's data, if there is one, and takes the unknown fields.
#[inline]
fn enter<'a>(
    encoder: &mut Encoder<'a>,
    variant: Option<&str>,
) -> Result<Option<&'a UnknownFields>, WriteError> {
    let unknown = encoder.unknown.take();
    let Some(name) = variant else {
        return Ok(unknown);
    };
    encoder.begin_variant(name)?;
    Ok(unknown.and_then(|unknown| unknown.child(&Step::Name(name.into()))))
}

#[cold]
fn in_variant(error: WriteError, variant: Option<&str>) -> WriteError {
    variant.into_iter().fold(error, WriteError::under)
}

/// Writes the items of a list or a tuple.
pub struct Array<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    unknown: Option<&'a UnknownFields>,
    variant: Option<&'static str>,
    count: u64,
    /// See `Encoder::origins`. Absent if the items keep their places.
    origins: Option<Vec<Option<u64>>>,
}

impl<'e, 'a> Array<'e, 'a> {
    #[inline]
    pub(super) fn begin(
        encoder: &'e mut Encoder<'a>,
        variant: Option<&'static str>,
    ) -> Result<Self, WriteError> {
        let unknown = enter(encoder, variant)?;
        encoder.count("list")?;
        encoder.begin_array()?;
        let has_origins =
            unknown.is_some_and(|it| it.items.as_ref().is_some_and(|it| it.get().is_some()));
        Ok(Self {
            origins: has_origins.then(|| std::mem::take(&mut encoder.origins)),
            encoder,
            unknown,
            variant,
            count: 0,
        })
    }

    #[inline]
    pub(super) fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        let index = self.count;
        self.count += 1;
        self.encoder.writer.element();
        let outer = match &self.encoder.tally {
            Some(tally) if tally.has_indexes => self.encoder.extend_path(index),
            _ => self.encoder.path,
        };
        let origin = self
            .origins
            .as_ref()
            .map_or(Some(index), |all| *all.get(index as usize)?);
        let result = self.encoder.child(
            value,
            origin.and(self.unknown),
            Step::Number(origin.unwrap_or(index)),
        );
        self.encoder.path = outer;
        result.map_err(|error| in_variant(error.at_index(index), self.variant))
    }

    #[inline]
    pub(super) fn close(self) -> Written {
        self.encoder.end_array();
        if self.variant.is_some() {
            self.encoder.end_object();
        }
        Ok(())
    }
}

/// Writes the fields of a struct, and then its unknown ones.
pub struct Record<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    unknown: Option<&'a UnknownFields>,
    variant: Option<&'static str>,
    /// The fields written so far, if there are unknown ones. A type may write what it never reads.
    written: Vec<&'static str>,
    /// Whether this is no struct but serde_json's way to pass JSON text, as the only field.
    is_text: bool,
}

impl<'e, 'a> Record<'e, 'a> {
    #[inline]
    pub(super) fn begin(
        encoder: &'e mut Encoder<'a>,
        variant: Option<&'static str>,
    ) -> Result<Self, WriteError> {
        let unknown = enter(encoder, variant)?;
        encoder.begin_object()?;
        Ok(Self {
            encoder,
            unknown,
            variant,
            written: Vec::new(),
            is_text: false,
        })
    }

    pub(super) fn of_text(encoder: &'e mut Encoder<'a>) -> Self {
        Self {
            encoder,
            unknown: None,
            variant: None,
            written: Vec::new(),
            is_text: true,
        }
    }

    /// An optimised build inlines all the way to the writer, where a constant name needs neither a
    /// scan for escapes nor a call to copy it.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Written {
        if self.is_text {
            return self.text(value);
        }
        if self
            .unknown
            .is_some_and(|unknown| !self.admit(name, is_tag::<T>(), unknown))
        {
            return Ok(());
        }
        self.encoder.key(name);
        self.value(name, value)
    }

    /// Notes a field as written, unless this is a comparison and the copy did not read it.
    #[cold]
    fn admit(&mut self, name: &'static str, is_tag: bool, unknown: &UnknownFields) -> bool {
        self.encoder.note_key(name, is_tag);
        if self.encoder.tally.is_some() && unknown.fields.iter().any(|(key, _)| **key == *name) {
            return false;
        }
        self.written.push(name);
        true
    }

    #[inline]
    fn value<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Written {
        let result = self
            .encoder
            .child(value, self.unknown, Step::Name(name.into()));
        result.map_err(|error| in_variant(error.under(name), self.variant))
    }

    #[cold]
    fn text<T: Serialize + ?Sized>(&mut self, text: &T) -> Written {
        let broken = |problem: Problem| WriteError::new(problem.message());
        let read =
            |json: &str, _: &Encoder| Ok(Reader::new(json).string().map_err(broken)?.into_owned());
        let (text, depth) = (self.encoder.inspect(text, read)?, self.encoder.depth);
        // Its keys are not looked at, so an outermost object may have one of ours.
        self.encoder.met_reserved_key |= depth == 0 && text.contains("\"_");
        let copied = self
            .encoder
            .writer
            .copy(&mut Reader::new(&text), depth, true);
        copied.map_err(broken)
    }

    #[inline]
    pub(super) fn close(self) -> Written {
        if self.is_text {
            return Ok(());
        }
        if let Some(unknown) = self.unknown {
            let is_free = |name: &str| !self.written.contains(&name);
            self.encoder
                .unknown_fields(unknown.fields.iter().filter(|(name, _)| is_free(name)))?;
        }
        self.encoder.end_object();
        if self.variant.is_some() {
            self.encoder.end_object();
        }
        Ok(())
    }
}

macro_rules! compounds {
    ($($trait:ident for $type:ident: $method:ident($($name:ident)?) => $inner:ident;)*) => {$(
        impl $trait for $type<'_, '_> {
            type Ok = ();
            type Error = WriteError;

            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Written {
                self.$inner($($name,)? value)
            }

            $(#[inline]
            fn skip_field(&mut self, $name: &'static str) -> Written {
                // It is a field of this variant, whether or not it is written just now.
                self.unknown.inspect(|_| self.encoder.note_key($name, false));
                Ok(())
            })?

            #[inline]
            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

compounds! {
    SerializeSeq for Array: serialize_element() => item;
    SerializeTuple for Array: serialize_element() => item;
    SerializeTupleStruct for Array: serialize_field() => item;
    SerializeTupleVariant for Array: serialize_field() => item;
    SerializeStruct for Record: serialize_field(name) => field;
    SerializeStructVariant for Record: serialize_field(name) => field;
}
