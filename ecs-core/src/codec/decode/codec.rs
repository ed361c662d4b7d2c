use serde::de::DeserializeOwned;

use super::{DecodeError, Decoder};
use crate::codec::layout::trace::{Trace, trace};
use crate::codec::layout::{AsEvent, Build, Layout};

/// How a component or an event's payload is read.
pub struct Codec<T> {
    pub(crate) read: fn(&mut Decoder<'_>, Option<usize>) -> Result<T, DecodeError>,
    pub(crate) default: Option<fn() -> T>,
    pub(crate) form: Form,
    /// Whether all the fields are [`Plain`](crate::codec::layout::Plain).
    pub(crate) is_plain: fn() -> bool,
}

/// What is known of a saved form without reading one.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// With the type's full name, by which it is known inside itself.
    Derived(&'static Layout, fn() -> &'static str),
    /// The fields of one variant, with no tag around them.
    Payload(&'static Layout, usize),
    Serde(Trace),
}

impl Form {
    /// The variant to read, if the text does not name it.
    #[inline]
    pub(crate) fn variant(self) -> Option<usize> {
        match self {
            Self::Payload(_, nth) => Some(nth),
            Self::Derived(..) | Self::Serde(_) => None,
        }
    }
}

impl<T> Codec<T> {
    /// Reads a component or a resource through its derived layout.
    pub const fn derived<Role>(default: Option<fn() -> T>) -> Self
    where
        T: Build<Role>,
    {
        Self {
            read: read_built::<T, Role>,
            default,
            form: Form::Derived(T::LAYOUT, std::any::type_name::<T>),
            is_plain: || T::fields_are_plain(8),
        }
    }

    /// Reads a component through its own `Deserialize`.
    pub const fn serde(default: Option<fn() -> T>) -> Self
    where
        T: DeserializeOwned,
    {
        Self {
            read: |decoder, _| T::deserialize(decoder),
            default,
            form: Form::Serde(trace::<T>),
            is_plain: || false,
        }
    }

    /// Reads the fields of an event's `nth` variant, which must exist.
    pub const fn payload(nth: usize) -> Self
    where
        T: Build<AsEvent>,
    {
        Self {
            read: read_built::<T, AsEvent>,
            default: None,
            form: Form::Payload(T::LAYOUT, nth),
            is_plain: || false,
        }
    }
}

impl<T> Clone for Codec<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Codec<T> {}

fn read_built<T: Build<Role>, Role>(
    decoder: &mut Decoder<'_>,
    variant: Option<usize>,
) -> Result<T, DecodeError> {
    let mut members = decoder.members(T::LAYOUT, variant)?;
    let value = T::build(members.variant(), &mut members)?;
    members.finish()?;
    Ok(value)
}
