use std::any::type_name;

use super::{AnyEvent, Event};
use crate::codec::json::{Raw, suggest};
use crate::{Entity, World, WorldError};

/// An event type that the derive has made known to `emit_named`.
pub struct EventSubmission {
    names: &'static [&'static str],
    path: fn() -> &'static str,
    /// Reads the payload of the event with the nth name, and queues the event.
    pub(crate) queue: fn(&mut World, usize, &str) -> Result<(), WorldError>,
}

inventory::collect!(EventSubmission);

impl EventSubmission {
    /// Describes `E`.
    pub const fn of<E: Event>() -> Self {
        Self {
            names: E::NAMES,
            path: type_name::<E>,
            queue: World::queue_payload::<E>,
        }
    }
}

fn all() -> impl Iterator<Item = &'static EventSubmission> {
    inventory::iter::<EventSubmission>.into_iter()
}

/// The event type with this name, if any, and the name's position among those of the type.
pub(crate) fn event_named(
    name: &str,
) -> Result<Option<(&'static EventSubmission, usize)>, WorldError> {
    let position = |event: &EventSubmission| event.names.iter().position(|known| *known == name);
    let fits = || all().filter_map(|event| Some((event, position(event)?)));
    let mut found = fits();
    let first = found.next();
    if found.next().is_none() {
        return Ok(first);
    }
    let mut types: Vec<_> = fits().map(|(event, _)| (event.path)()).collect();
    types.sort_unstable();
    Err(WorldError::AmbiguousName {
        name: name.to_owned(),
        types,
    })
}

pub(crate) fn unknown_event(name: &str) -> WorldError {
    let known = all().flat_map(|event| event.names).copied();
    WorldError::UnknownEvent {
        name: name.to_owned(),
        suggestion: suggest(name, known).map(str::to_owned),
    }
}

/// An event that exists only as a name and a payload, between scripts.
pub(crate) struct Untyped {
    pub(crate) name: String,
    pub(crate) payload: Raw,
}

impl AnyEvent for Untyped {
    fn name(&self) -> &str {
        &self.name
    }

    fn entity(&self) -> Option<Entity> {
        None
    }
}

impl Event for Untyped {
    const NAMES: &'static [&'static str] = &[];
}
