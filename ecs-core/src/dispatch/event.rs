//! The traits of events.

use std::any::Any;

use super::lifecycle::BUILT_IN_CHANNELS;
use crate::codec::Encoder;
use crate::codec::data::Codec;
use crate::entity::Entity;
use crate::json::WriteError;
use crate::type_index::{IndexCache, Numbering};

/// An event of any type, as a listener by name sees it. Derive `Event`; never implement this.
pub trait AnyEvent: Any + Send {
    /// The name on the bus, such as `health.died`.
    fn name(&self) -> &str;

    /// The entity that the event is about: the one in its field `entity`.
    fn entity(&self) -> Option<Entity>;

    #[doc(hidden)]
    fn write_payload(&self, _encoder: &mut Encoder) -> Option<Result<(), WriteError>> {
        None
    }
}

impl dyn AnyEvent {
    /// The event as its own type, if that is `E`.
    #[inline]
    pub fn downcast_ref<E: Event>(&self) -> Option<&E> {
        (self as &dyn Any).downcast_ref()
    }
}

/// A type that can be emitted and listened to. Derive it; never implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    note = "add `#[derive(Event)]` to `{Self}`"
)]
pub trait Event: AnyEvent + Sized {
    #[doc(hidden)]
    const NAMES: &'static [&'static str];

    #[doc(hidden)]
    const TO_SERVER: bool = false;

    #[doc(hidden)]
    const TO_CLIENTS: bool = false;

    #[doc(hidden)]
    fn payload_codec(_nth: usize) -> Option<Codec<Self>> {
        None
    }

    #[doc(hidden)]
    #[inline]
    fn index_cache() -> Option<&'static IndexCache> {
        None
    }
}

/// The types that an event's field `entity` may have.
#[diagnostic::on_unimplemented(
    message = "an event's field `entity` is an `Entity` or an `Option<Entity>`, not `{Self}`",
    note = "change the field's type, or give it another name"
)]
pub trait Subject {
    /// The entity, if any.
    fn subject(&self) -> Option<Entity>;
}

impl Subject for Entity {
    #[inline]
    fn subject(&self) -> Option<Entity> {
        Some(*self)
    }
}

impl Subject for Option<Entity> {
    #[inline]
    fn subject(&self) -> Option<Entity> {
        *self
    }
}

static CHANNELS: Numbering = Numbering::starting_at(BUILT_IN_CHANNELS);

#[inline]
pub(crate) fn channel_of<E: Event>() -> usize {
    CHANNELS.index_of::<E>(E::index_cache())
}
