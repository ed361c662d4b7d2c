//! Events by name and as JSON, for editors and scripts.

use std::any::type_name;
#[cfg(feature = "net")]
use std::any::{Any, TypeId};

use super::references::ByName;
use super::value::read_all;
use crate::codec::{self, Encoder};
use crate::dispatch::{AnyEvent, Event};
#[cfg(feature = "net")]
use crate::dispatch::{Owner, Subscription};
use crate::entity::Entity;
use crate::json::{Raw, Resolve, WriteError, Writer, suggest};
use crate::world::{World, WorldContext, WorldError};

/// An event type that the derive has made known to `emit_named`.
pub struct EventSubmission {
    names: &'static [&'static str],
    path: fn() -> &'static str,
    /// Reads the payload of the event with the nth name, and queues the event.
    queue: fn(&mut WorldContext, usize, &str) -> Result<(), WorldError>,
    /// Absent unless it travels.
    #[cfg(feature = "net")]
    remote: Option<RemoteEvent>,
}

/// An event type that says `to_server` or `to_clients`.
#[cfg(feature = "net")]
pub(crate) struct RemoteEvent {
    pub id: TypeId,
    pub names: &'static [&'static str],
    pub to_server: bool,
    pub to_clients: bool,
    /// Reads the payload of the event with the nth name.
    pub read: fn(usize, &str, &dyn Resolve) -> Result<BoxedEvent, WorldError>,
    pub emit: fn(&mut World, BoxedEvent),
    pub deliver_among: fn(&mut World, &BoxedEvent, &dyn Fn(Owner) -> bool),
    pub listen: fn(&mut World, Listener) -> Subscription,
}

#[cfg(feature = "net")]
pub(crate) type BoxedEvent = Box<dyn Any + Send>;
#[cfg(feature = "net")]
type Listener = Box<dyn FnMut(&dyn AnyEvent, &mut WorldContext) + Send>;

#[cfg(feature = "net")]
impl RemoteEvent {
    const fn of<E: Event>() -> Option<Self> {
        if !(E::TO_SERVER || E::TO_CLIENTS) {
            return None;
        }
        Some(Self {
            id: TypeId::of::<E>(),
            names: E::NAMES,
            to_server: E::TO_SERVER,
            to_clients: E::TO_CLIENTS,
            read: |nth, payload, names| Ok(Box::new(read_payload::<E>(nth, payload, names)?)),
            emit: |world, event| _ = event.downcast::<E>().map(|it| world.emit(*it)),
            deliver_among: |world, event, owners| {
                _ = event
                    .downcast_ref::<E>()
                    .map(|it| world.deliver_among(it, owners))
            },
            listen: |world, mut listener| world.on(move |event: &E, ctx| listener(event, ctx)),
        })
    }

    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        all().filter_map(|it| it.remote.as_ref())
    }
}

inventory::collect!(EventSubmission);

impl EventSubmission {
    /// Describes `E`.
    pub const fn of<E: Event>() -> Self {
        Self {
            names: E::NAMES,
            path: type_name::<E>,
            queue: queue_payload::<E>,
            #[cfg(feature = "net")]
            remote: RemoteEvent::of::<E>(),
        }
    }
}

fn all() -> impl Iterator<Item = &'static EventSubmission> {
    inventory::iter::<EventSubmission>.into_iter()
}

/// The event type with this name, if any, and the name's position among those of the type.
fn event_named(name: &str) -> Result<Option<(&'static EventSubmission, usize)>, WorldError> {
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

fn unknown_event(name: &str) -> WorldError {
    let known = all().flat_map(|event| event.names).copied();
    WorldError::UnknownEvent {
        name: name.to_owned(),
        suggestion: suggest(name, known).map(str::to_owned),
    }
}

/// An event that exists only as a name and a payload, between scripts.
struct Untyped {
    name: String,
    payload: Raw,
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

impl World {
    /// Emits the event with this name, made from a JSON object of its fields.
    ///
    /// A name that no type has will do too, if a listener awaits exactly that name.
    ///
    /// # Errors
    ///
    /// If the name fits no event or several, the event is transient, or the JSON is wrong.
    pub fn emit_named(&mut self, name: &str, payload: &str) -> Result<(), WorldError> {
        WorldContext::new(self).emit_named(name, payload)?;
        self.flush();
        Ok(())
    }
}

impl WorldContext<'_> {
    /// Reads an event's payload at once, and queues the event. See [`World::emit_named`].
    ///
    /// # Errors
    ///
    /// As for [`World::emit_named`].
    pub fn emit_named(&mut self, name: &str, payload: &str) -> Result<(), WorldError> {
        match event_named(name)? {
            Some((event, nth)) => (event.queue)(self, nth, payload),
            None if self.world().bus.has_listener_named(name) => {
                let name = name.to_owned();
                let payload = read_all(&name, payload, |reader, problems| {
                    reader.raw().map_err(|problem| problems.push(problem)).ok()
                })?;
                self.emit(Untyped { name, payload });
                Ok(())
            }
            None => Err(unknown_event(name)),
        }
    }
}

fn queue_payload<E: Event>(
    ctx: &mut WorldContext,
    nth: usize,
    payload: &str,
) -> Result<(), WorldError> {
    let event = read_payload::<E>(nth, payload, &ByName(ctx.world()))?;
    ctx.emit(event);
    Ok(())
}

fn read_payload<E: Event>(nth: usize, payload: &str, names: &dyn Resolve) -> Result<E, WorldError> {
    let name = E::NAMES[nth];
    let codec = E::payload_codec(nth).ok_or_else(|| WorldError::Transient {
        name: name.to_owned(),
    })?;
    read_all(name, payload, |reader, problems| {
        Some(codec::decode(&codec, reader, names, problems)?.value)
    })
}

impl dyn AnyEvent {
    /// The event's fields as a JSON object on one line, with entities by name.
    ///
    /// # Errors
    ///
    /// If the event is transient, or holds a value that JSON cannot.
    pub fn to_json(&self, ctx: &WorldContext) -> Result<String, WorldError> {
        if let Some(untyped) = self.downcast_ref::<Untyped>() {
            return Ok(untyped.payload.as_str().to_owned());
        }
        let is_transient = std::cell::Cell::new(false);
        let write = |encoder: &mut Encoder| {
            self.write_payload(encoder).unwrap_or_else(|| {
                is_transient.set(true);
                Err(WriteError::new(String::new()))
            })
        };
        let mut writer = Writer::compact();
        match codec::encode(&write, None, true, None, &ByName(ctx.world()), &mut writer) {
            Ok(()) => Ok(writer.finish()),
            Err(_) if is_transient.get() => Err(WorldError::Transient {
                name: self.name().to_owned(),
            }),
            Err(mut error) => {
                error.prefix_path(self.name());
                Err(error.into())
            }
        }
    }
}
