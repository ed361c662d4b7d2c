//! Keeps copies of a world in step with it, over any transport that has a reliable ordered channel and an unreliable one.
//!
//! ```
//! use ecs_core::net::{Client, Server};
//! use ecs_core::prelude::*;
//!
//! #[derive(Component)]
//! #[component(replicate)]
//! struct FuelComponent { litres: u32 }
//!
//! let (mut world, mut mirror) = (World::new(), World::new());
//! world.create_entity("Rover")?.add(FuelComponent { litres: 40 });
//! let (mut server, mut client) = (Server::new(&mut world), Client::new());
//! server.connect();
//! server.send(&mut world, |_client, _channel, bytes| client.receive(&mut mirror, bytes).unwrap())?;
//! assert_eq!(mirror.get::<FuelComponent>(mirror.find("Rover").unwrap()).unwrap().litres, 40);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
mod form;
mod json;
mod packing;
mod schema;
mod server;
mod wire;

pub use client::Client;
pub use server::Server;

use crate::json::clip_to;

/// The most bytes in an unreliable message.
pub const MAX_UNRELIABLE: usize = 1200;

/// The most bytes in a reliable message. A larger tick comes in several, and is applied with the last.
pub const MAX_RELIABLE: usize = 16 * 1024;

/// The most bytes that a client gathers for one tick.
const MAX_TICK: usize = 256 << 20;

/// The entities whose values travel and are acknowledged together are those of this many slots.
const BLOCK: usize = 32;

/// The first byte of a message.
mod kind {
    /// Some of a tick's reliable bytes. Together they have its number, the types if it is the first, which resources
    /// there are, the slots that go, the heads of entities that come or change, pieces of values, and events.
    pub const PART: u8 = 1;
    pub const LAST_PART: u8 = 2;
    /// A tick, how far back the last reliable one is, the message's number in its tick, pieces of values, and
    /// the length of all that as a `u16`.
    pub const FIELDS: u8 = 3;
    /// Ticks, each with a run of the numbers of its messages.
    pub const ACKNOWLEDGEMENTS: u8 = 4;
    /// The client's last reliable tick, a name, and JSON.
    pub const EVENT: u8 = 5;
}

/// How the transport is to send a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// It arrives once, after the reliable ones before it.
    Reliable,
    /// It may be lost, late or repeated.
    Unreliable,
}

/// One connection to a [`Server`]. A later one never gets the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(u64);

/// Why a message was refused, or could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// A peer's message is not one that this library makes, or is past a limit. It has changed nothing.
    #[error("a bad message: {0}")]
    BadMessage(String),
    /// The two sides have types of one name that do not fit each other.
    #[error("the server's {name} does not fit this program's: {why}")]
    Mismatch {
        /// The component, the resource or the event.
        name: String,
        /// What differs.
        why: String,
    },
    /// A value or an event cannot travel.
    #[error("cannot send {0}")]
    Unsendable(String),
    /// The client has been disconnected, or is another server's.
    #[error("the client is not connected")]
    NotConnected,
    /// A rollback or a restore of a client's world has undone messages. Connect again.
    #[error("a rollback or a restore has undone what the server had sent")]
    Undone,
    /// The message changes an entity that the client has streamed out, and that would return without the change.
    #[error(
        "the server has changed an entity that this world has streamed out; hide it on the server instead"
    )]
    StreamedOut,
    /// A server or a client serves one world.
    #[error("this is not the world that the server or the client began with")]
    OtherWorld,
}

type Result<T = (), E = NetError> = std::result::Result<T, E>;

/// A peer's text, short and with no control character.
fn tamed(text: &str) -> String {
    clip_to(text, 300).replace(char::is_control, " ")
}

#[cold]
fn bad(why: impl std::fmt::Display) -> NetError {
    NetError::BadMessage(tamed(&why.to_string()))
}

/// The indices of the set bits, rising.
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}
