//! The side that has a copy.

mod apply;
mod decode;
mod mirror;
mod types;

use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use decode::Tick;
use mirror::Mirror;

use super::json::{numbered, payload};
use super::wire::{Cursor, put, put_text};
use super::{Channel, MAX_RELIABLE, MAX_TICK, MAX_UNRELIABLE, NetError, Result, bad, kind};
use crate::dispatch::Event;
use crate::world::World;

/// The most unreliable messages that wait for a reliable one. The server sends the fields of any others again.
const MAX_WAITING: usize = 4096;

/// Gives a world what a [`Server`](super::Server) sends. The world may have entities of its own.
#[derive(Default)]
pub struct Client {
    /// The world's id, and the client's own.
    ids: Option<(u64, u64)>,
    /// How many messages it has applied.
    count: u64,
    mirror: Mirror,
    /// The reliable bytes of a tick, until its last part.
    parts: Vec<u8>,
    /// Each with the tick that it needs.
    early: VecDeque<(u32, Vec<u8>)>,
    /// Ticks, each with the number of one of its messages.
    received: Vec<(u32, u32)>,
    events: Vec<Vec<u8>>,
}

impl Client {
    /// A client for one connection.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a message from the server, from either channel. Call it between updates.
    ///
    /// # Errors
    ///
    /// If it is no message of ours or is past a limit, a type does not fit the server's, or this is another world, has been rolled back past a message
    /// or has streamed out an entity that it changes.
    /// Nothing has changed then. After a reliable message has been refused, connect again.
    ///
    /// # Panics
    ///
    /// If a hook or a listener does. The whole message has been applied then.
    pub fn receive(&mut self, world: &mut World, bytes: &[u8]) -> Result {
        self.check(world)?;
        let mut from = Cursor(bytes);
        match (from.byte()?, bytes.len()) {
            // Cut between two pieces, it would be acknowledged as if whole.
            (kind::FIELDS, length @ 3..=MAX_UNRELIABLE) => {
                match from.0.strip_suffix(&(length as u16 - 2).to_le_bytes()) {
                    Some(rest) => self.fields(world, rest),
                    None => Err(bad("it is cut short")),
                }
            }
            (kind::PART, MAX_RELIABLE) if self.parts.len() < MAX_TICK => {
                self.parts.extend_from_slice(from.0);
                Ok(())
            }
            (kind::LAST_PART, ..=MAX_RELIABLE) => {
                let before = self.parts.len();
                self.parts.extend_from_slice(from.0);
                let tick = Tick::read(&self.mirror, world, Cursor(&self.parts))
                    .inspect_err(|_| self.parts.truncate(before))?;
                self.parts = Vec::new();
                self.count_message(world);
                self.mirror.apply(world, tick);
                for (needed, bytes) in std::mem::take(&mut self.early) {
                    if needed > self.mirror.tick {
                        self.early.push_back((needed, bytes));
                    } else if let Err(error) = self.fields(world, &bytes) {
                        log::warn!("a message that came early is dropped: {error}");
                    }
                }
                Ok(())
            }
            _ => Err(bad(
                "it has the wrong length, or is none that a server sends",
            )),
        }
    }

    fn check(&self, world: &World) -> Result {
        match self.ids {
            Some((id, _)) if id != world.id => Err(NetError::OtherWorld),
            Some((_, id)) if !world.timeline.received.contains(&(id, self.count)) => {
                Err(NetError::Undone)
            }
            _ => Ok(()),
        }
    }

    fn count_message(&mut self, world: &mut World) {
        static CLIENTS: AtomicU64 = AtomicU64::new(0);
        let (_, id) = *self
            .ids
            .get_or_insert_with(|| (world.id, CLIENTS.fetch_add(1, Ordering::Relaxed)));
        self.count += 1;
        world.timeline.received.retain(|it| it.0 != id);
        world.timeline.received.push((id, self.count));
    }

    fn fields(&mut self, world: &mut World, bytes: &[u8]) -> Result {
        let mut from = Cursor(bytes);
        let (tick, behind, number) = (from.u32()?, from.u32()?, from.u32()?);
        let needed = tick
            .checked_sub(behind)
            .filter(|&it| it > 0)
            .ok_or_else(|| bad("it needs a tick before the first"))?;
        let is_early = needed > self.mirror.tick;
        if self.mirror.tick > 0 {
            if !is_early {
                self.count_message(world);
            }
            self.mirror.update(world, tick, from, !is_early)?;
        }
        if is_early {
            self.early
                .drain(..usize::from(self.early.len() == MAX_WAITING));
            self.early.push_back((needed, bytes.to_vec()));
        } else if self.received.len() < 16 * MAX_WAITING {
            self.received.push((tick, number));
        }
        Ok(())
    }

    /// Queues an event that says `to_server`. Its entities are those of `world`.
    ///
    /// # Errors
    ///
    /// If it does not say that, is too large, or is about an entity that is not the server's.
    pub fn emit<E: Event>(&mut self, world: &World, event: E) -> Result {
        self.check(world)?;
        let ((json, mut entities), refusal) = (payload(&event)?, |why: &str| {
            Err(NetError::Unsendable(format!("{}: {why}", event.name())))
        });
        entities.sort_unstable();
        if !E::TO_SERVER {
            return refusal("its type does not say `#[event(to_server)]`");
        } else if let Some(&own) = entities
            .iter()
            .find(|it| !self.mirror.slots.contains_key(it))
        {
            // One that has just died is dropped, as the server would.
            return if world.is_alive(own) {
                refusal("it is about an entity that the server does not have")
            } else {
                Ok(())
            };
        }
        let mut message = vec![kind::EVENT];
        put(&mut message, self.mirror.tick.into());
        put_text(&mut message, event.name());
        put_text(
            &mut message,
            &numbered(&json, &entities, &|it| {
                u64::from(self.mirror.slots[&it]) + 1
            }),
        );
        if message.len() > MAX_RELIABLE {
            return refusal(&format!("it is larger than {MAX_RELIABLE} bytes"));
        }
        self.events.push(message);
        Ok(())
    }

    /// Gives `deliver` the queued events, and the acknowledgements of what has arrived. Call it once a tick.
    pub fn send(&mut self, mut deliver: impl FnMut(Channel, &[u8])) {
        self.events
            .drain(..)
            .for_each(|it| deliver(Channel::Reliable, &it));
        self.received.sort_unstable();
        self.received.dedup();
        let runs = Vec::from_iter(self.received.chunk_by(|a, b| (a.0, a.1 + 1) == *b));
        // A run takes at most 15 bytes.
        for runs in runs.chunks(MAX_UNRELIABLE / 16) {
            let mut message = vec![kind::ACKNOWLEDGEMENTS];
            runs.iter()
                .flat_map(|it| [it[0].0, it[0].1, it.len() as u32])
                .for_each(|it| put(&mut message, it.into()));
            deliver(Channel::Unreliable, &message);
        }
        self.received.clear();
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("entities", &self.mirror.entities.len())
            .finish_non_exhaustive()
    }
}
