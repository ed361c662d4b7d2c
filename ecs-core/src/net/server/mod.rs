//! The side that has the world.

mod column;
mod shadow;
mod updates;
mod view;
mod visibility;

use std::any::TypeId;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::mem::take;
use std::sync::{Arc, OnceLock, Weak};

use shadow::Shadow;
use updates::{Pieces, Updates};
use view::View;
use visibility::{Outgoing, Shared, Visibility};

use super::json::{Numbered, payload};
use super::wire::Cursor;
use super::{Channel, ClientId, MAX_RELIABLE, MAX_UNRELIABLE, NetError, Result, bad, kind};
use crate::dispatch::{AnyEvent, Event};
use crate::entity::Entity;
use crate::panic::PendingPanic;
use crate::reflect::events::{BoxedEvent, RemoteEvent};
use crate::world::timeline::TimelineObserver;
use crate::world::{World, WorldContext};

/// The most events of one client that wait to be taken, and the most bytes that their messages had.
const MAX_WAITING: [usize; 2] = [1024, 1 << 20];

/// Tells each client of a world's replicated entities, resources and events, as far as it may see them.
pub struct Server {
    world: u64,
    shadow: Shadow,
    shared: Arc<Shared>,
    /// That of the clients who see everything.
    common: View,
    clients: BTreeMap<ClientId, Connection>,
    next_id: u64,
    pieces: Pieces,
    /// Each with the length of its message.
    events: Vec<(ClientId, TypeId, usize, BoxedEvent)>,
}

#[derive(Default)]
struct Connection {
    /// Absent until something is hidden from it.
    view: Option<View>,
    /// The tick of its last reliable message, or 0 before the first.
    told: u32,
    updates: Updates,
    waiting: [usize; 2],
}

impl Server {
    /// A server for this world, with no client. Register generic replicated types before.
    pub fn new(world: &mut World) -> Self {
        let gone = Vec::from_iter(
            world
                .timeline
                .observers
                .extract_if(.., |it| it.0.strong_count() == 0),
        );
        for (component, reader) in gone.into_iter().flat_map(|it| it.1) {
            world.storage.ensure_store(component).log().close(reader);
        }
        world.timeline.start(&world.storage.slots);
        let (shadow, shared) = (Shadow::new(world), Arc::<Shared>::default());
        let observer = Arc::downgrade(&shared) as Weak<dyn TimelineObserver>;
        world.timeline.observers.push((
            observer,
            shadow.readers.iter().map(|it| (it.1, it.2)).collect(),
        ));
        for event in RemoteEvent::all().filter(|it| it.to_clients) {
            let (shared, subscription) = (Arc::downgrade(&shared), Arc::new(OnceLock::new()));
            let own = subscription.clone();
            let listener =
                move |event: &dyn AnyEvent, ctx: &mut WorldContext| match shared.upgrade() {
                    Some(shared) => record(&shared, event, ctx.world()),
                    None => own.get().into_iter().for_each(|&it| _ = ctx.off(it)),
                };
            subscription.get_or_init(|| (event.listen)(world, Box::new(listener)));
        }
        Self {
            world: world.id,
            shadow,
            shared,
            common: View::default(),
            clients: BTreeMap::new(),
            next_id: 0,
            pieces: Pieces::default(),
            events: Vec::new(),
        }
    }

    /// Adds a client, which the next [`send`](Self::send) gives all that it sees by then.
    pub fn connect(&mut self) -> ClientId {
        let id = ClientId(self.next_id);
        self.next_id += 1;
        self.clients.insert(id, Connection::default());
        self.shared.lock().clients.insert(id, Visibility::default());
        id
    }

    /// Forgets a client, and its events that have not been taken.
    pub fn disconnect(&mut self, client: ClientId) {
        self.clients.remove(&client);
        self.shared.lock().clients.remove(&client);
        self.events.retain(|it| it.0 != client);
    }

    /// Shows an entity and its descendants to a client, or hides them. Hiding an entity outweighs showing its ancestor
    /// or its descendant.
    pub fn set_visible(&mut self, client: ClientId, entity: Entity, visible: bool) {
        self.shared
            .lock()
            .clients
            .get_mut(&client)
            .into_iter()
            .for_each(|it| it.set(entity, visible));
    }

    /// Says whether a client sees the entities of which nothing has been said. At first it does. A restore turns this
    /// off for a client from which anything was ever hidden.
    pub fn set_default_visible(&mut self, client: ClientId, visible: bool) {
        if let Some(it) = self.shared.lock().clients.get_mut(&client) {
            (it.hides_by_default, it.has_changed) = (!visible, true);
        }
    }

    /// Lets these tags travel too. At first none does.
    pub fn replicate_tags(&mut self, tags: impl IntoIterator<Item = impl AsRef<str>>) {
        self.shadow
            .tags
            .extend(tags.into_iter().map(|it| it.as_ref().to_owned()));
        self.shadow.tags.sort_unstable();
        self.shadow.tags.dedup();
        self.shadow.is_stale = true;
    }

    /// Gives `deliver` each client's messages for one tick. Call it between updates.
    ///
    /// # Errors
    ///
    /// If this is another world. Also if a value or an event holds what no save could; all else has been sent then.
    ///
    /// # Panics
    ///
    /// If `deliver` does, once it has been given all other messages. Disconnect the client whose message was lost.
    pub fn send(
        &mut self,
        world: &mut World,
        mut deliver: impl FnMut(ClientId, Channel, &[u8]),
    ) -> Result {
        if world.id != self.world {
            return Err(NetError::OtherWorld);
        }
        let mut panic = PendingPanic::default();
        let mut deliver = |id, channel, bytes: &[u8]| {
            panic.keep_first(PendingPanic::catch(|| deliver(id, channel, bytes)))
        };
        let state = &mut *self.shared.lock();
        self.shadow.advance(world, take(&mut state.has_jumped));
        self.pieces.clear();
        let (shadow, events, all) = (&self.shadow, take(&mut state.events), &|_| true);
        for (client, visibility) in self.clients.values_mut().zip(state.clients.values_mut()) {
            if client.view.is_none() && !visibility.sees_all() {
                client.view = Some(if client.told == 0 {
                    View::default()
                } else {
                    self.common.clone()
                });
            }
        }
        // With nobody to tell, the common view starts afresh for the next who joins.
        let has_common = self
            .clients
            .values()
            .any(|it| it.view.is_none() && it.told > 0);
        let news = match has_common {
            true => self.common.advance(
                shadow,
                shadow.is_restructured.then_some(all),
                &mut events.iter(),
            ),
            false => Vec::new(),
        };
        let mut join = None;
        for ((&id, client), visibility) in self.clients.iter_mut().zip(state.clients.values_mut()) {
            let own;
            let bytes = match &mut client.view {
                Some(view) => {
                    let is_due = take(&mut visibility.has_changed)
                        || shadow.is_restructured
                        || client.told == 0;
                    let seen = is_due.then(|| {
                        visibility.prune(world);
                        visibility.by_slot(world, shadow.nodes.len())
                    });
                    let sees = seen.as_ref().map(|seen| |slot: usize| seen[slot]);
                    own = view.advance(
                        shadow,
                        sees.as_ref().map(|it| it as _),
                        &mut events.iter().filter(|it| !it.hidden_from.contains(&id)),
                    );
                    &own
                }
                None if client.told == 0 => join.get_or_insert_with(|| {
                    let mut view = View::default();
                    let bytes = view.advance(shadow, Some(all), &mut events.iter());
                    if !has_common {
                        self.common = view;
                    }
                    bytes
                }),
                None => &news,
            };
            let (parts, mut message) = (bytes.chunks(MAX_RELIABLE - 1), Vec::new());
            for (left, part) in (0..parts.len()).rev().zip(parts) {
                message.clear();
                message.push(if left == 0 {
                    kind::LAST_PART
                } else {
                    kind::PART
                });
                message.extend_from_slice(part);
                deliver(id, Channel::Reliable, &message);
            }
            if client.told == 0 {
                client.updates.joined = shadow.tick;
            }
            if !bytes.is_empty() {
                client.told = shadow.tick;
            }
            let masks = &client.view.as_ref().unwrap_or(&self.common).masks;
            client
                .updates
                .send(shadow, masks, client.told, &mut self.pieces, &mut |bytes| {
                    deliver(id, Channel::Unreliable, bytes)
                });
        }
        panic.resume();
        self.shadow
            .error
            .take()
            .or(state.error.take())
            .map_or(Ok(()), Err)
    }

    /// Takes a message from a client, from either channel.
    ///
    /// # Errors
    ///
    /// If it is no message of ours, is an event that does not say `to_server` or is about an entity that the client has
    /// not been shown, or is past a limit. Nothing has changed then.
    pub fn receive(&mut self, world: &mut World, client: ClientId, bytes: &[u8]) -> Result {
        if world.id != self.world {
            return Err(NetError::OtherWorld);
        }
        let (connection, mut from) = (
            self.clients
                .get_mut(&client)
                .ok_or(NetError::NotConnected)?,
            Cursor(bytes),
        );
        match (from.byte()?, bytes.len()) {
            (kind::ACKNOWLEDGEMENTS, ..=MAX_UNRELIABLE) => {
                return connection.updates.acknowledge(from, self.shadow.tick);
            }
            (kind::EVENT, ..=MAX_RELIABLE) => {}
            _ => return Err(bad("it is too long, or is none that a client sends")),
        }
        let (tick, name, json) = (from.u32()?, from.text()?, from.text()?);
        from.end()?;
        let found = RemoteEvent::all()
            .filter(|it| it.to_server)
            .find_map(|it| Some((it, it.names.iter().position(|it| *it == name)?)));
        let (event, nth) =
            found.ok_or_else(|| bad(format_args!("no event named {name:?} says `to_server`")))?;
        let waiting = [
            connection.waiting[0] + 1,
            connection.waiting[1] + bytes.len(),
        ];
        if tick > connection.told {
            return Err(bad("it is from a tick that has not been sent"));
        } else if waiting[0] > MAX_WAITING[0] || waiting[1] > MAX_WAITING[1] {
            return Err(bad("too many of the client's events have not been taken"));
        }
        let (state, is_late) = (self.shared.lock(), Cell::new(false));
        let view = connection.view.as_ref().unwrap_or(&self.common);
        let find = |slot: u64| {
            let shown = view
                .entity(slot, tick)
                .filter(|_| tick >= connection.updates.joined && connection.told > 0);
            let is_there = |it: &Entity| {
                world.is_alive(*it)
                    && self.shadow.is_same(world, *it)
                    && !state.clients[&client].hides(world, *it)
            };
            // A client that is behind may not have heard that the entity has gone.
            let may_be_late = shown.is_some() || tick < connection.told;
            shown.filter(is_there).or_else(|| {
                may_be_late
                    .then(|| is_late.set(true))
                    .map(|()| Entity::NONE)
            })
        };
        let read = (event.read)(nth, json, &Numbered(&find, false));
        if !is_late.get() {
            self.events
                .push((client, event.id, bytes.len(), read.map_err(bad)?));
            connection.waiting = waiting;
        }
        Ok(())
    }

    /// The events of a type that have arrived since the last call, in order, each with who sent it.
    pub fn take_events<E: Event>(&mut self) -> Vec<(ClientId, E)> {
        let taken = self
            .events
            .extract_if(.., |it| it.1 == TypeId::of::<E>())
            .filter_map(|(client, _, length, event)| {
                let waiting = &mut self.clients.get_mut(&client)?.waiting;
                *waiting = [waiting[0] - 1, waiting[1] - length];
                Some((client, *event.downcast().ok()?))
            });
        taken.collect()
    }
}

fn record(shared: &Shared, event: &dyn AnyEvent, world: &World) {
    let (state, written) = (&mut *shared.lock(), payload(event));
    match written {
        _ if state.clients.is_empty() => {}
        Ok((json, mut entities)) => {
            entities.sort_unstable();
            let excluded = state
                .clients
                .iter()
                .filter(|(_, it)| !entities.iter().all(|&entity| !it.hides(world, entity)));
            let hidden_from = excluded.map(|it| *it.0).collect();
            state.events.push(Outgoing {
                name: event.name().to_owned(),
                json,
                entities,
                hidden_from,
            });
        }
        Err(error) => _ = state.error.get_or_insert(error),
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("clients", &self.clients.len())
            .finish_non_exhaustive()
    }
}
