//! What the server and its clients have in common: channels, events and the digest.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use ecs_scene::net::Channel;
use ecs_scene::prelude::*;
use renet::{ChannelConfig, ConnectionConfig, SendType};

use crate::game::enemies::{EnemyComponent, HitPointsComponent};
use crate::game::map::{LocationComponent, PlotComponent, RoadComponent};
use crate::game::towers::{GunComponent, ShotComponent};
use crate::game::{Phase, ScoreResource};

/// Netcode turns away a client that has another number.
pub const ID: u64 = 0x746f_7765_7273;

/// The sleep between two ticks. With nothing to watch, the game runs faster than in real time.
pub const PAUSE: Duration = Duration::from_millis(2);

/// A join puts the whole world into the reliable channel at once, and renet disconnects a client
/// whose channel overflows. So this limits the size of the world.
const CHANNEL_MEMORY: usize = 16 << 20;

/// The most spectators, which leaves the channel room to spare.
pub const MAX_CROWD: u32 = 250_000;

/// The reliable one is first, so that it has the first claim on a tick's bytes.
pub const CHANNELS: [Channel; 2] = [Channel::Reliable, Channel::Unreliable];

pub fn channel_id(channel: Channel) -> u8 {
    match channel {
        Channel::Reliable => 0,
        Channel::Unreliable => 1,
    }
}

pub fn connection_config() -> ConnectionConfig {
    let channels = |memory| {
        CHANNELS.map(|channel| ChannelConfig {
            channel_id: channel_id(channel),
            max_memory_usage_bytes: memory,
            send_type: match channel {
                Channel::Reliable => SendType::ReliableOrdered {
                    resend_time: Duration::from_millis(200),
                },
                Channel::Unreliable => SendType::Unreliable,
            },
        })
    };
    ConnectionConfig {
        // A join is spread over many ticks. A larger burst would overflow the client's socket.
        available_bytes_per_tick: 60_000,
        server_channels_config: channels(CHANNEL_MEMORY).into(),
        // Clients send only orders and acknowledgements.
        client_channels_config: channels(256 << 10).into(),
    }
}

/// What a player asks for.
#[derive(Event)]
#[event(to_server)]
pub enum OrderEvents {
    Build { plot: Entity, tower: String },
    Ready,
}

/// What came of an order. All players hear it, since they share the gold.
#[derive(Event)]
#[event(to_clients)]
pub enum ShopEvents {
    Built { plot: Entity, tower: String },
    Refused { why: String },
}

/// One of the crowd.
#[derive(Component, Clone)]
#[component(replicate)]
pub struct SpectatorComponent {
    pub seat: u32,
}

/// Inserted when the game is over. Unlike an event, it also reaches a client that joins later.
#[derive(Resource, Clone)]
#[resource(replicate)]
pub struct OutcomeResource {
    /// The server's [`digest`].
    pub digest: u64,
}

/// A hash of the game's replicated state. `World::checksum` would also cover what only the server
/// has. Handles and query order differ between worlds, so this uses names, and sums the entities.
pub fn digest(world: &World) -> u64 {
    let bits = |at: &LocationComponent| [at.x, at.y].map(f32::to_bits);
    let place = |entity| world.get::<LocationComponent>(entity).map(bits);
    let score = world.resource::<ScoreResource>();
    let resources = hash((
        score.map(|it| [it.points, it.gold, it.lives, it.spawned]),
        world.resource::<Phase>().map(|&it| it as u8),
    ));
    let sums = [
        sum(world, bits),
        sum(world, |_: &PlotComponent| ()),
        sum(world, |it: &RoadComponent| {
            Vec::from_iter(it.points.iter().map(bits))
        }),
        sum(world, |it: &EnemyComponent| {
            [it.speed.to_bits(), it.bounty, it.armour]
        }),
        sum(world, |it: &HitPointsComponent| [it.current, it.max]),
        sum(world, |it: &GunComponent| {
            let numbers = [it.range, it.reload, it.cooldown, it.shot.speed].map(f32::to_bits);
            (numbers, it.aim as u8, it.shot.damage, it.target.map(place))
        }),
        sum(world, |it: &ShotComponent| {
            (it.ammunition.damage, place(it.target))
        }),
        sum(world, |it: &SpectatorComponent| it.seat),
    ];
    hash((resources, sums))
}

fn sum<C: Component, H: Hash>(world: &World, fields: impl Fn(&C) -> H) -> u64 {
    let hashes = world.query::<(Entity, &C)>().map(|(entity, component)| {
        let parent = world.parent(entity).map(|it| world.name(it));
        hash((world.name(entity), parent, fields(component)))
    });
    hashes.fold(0, u64::wrapping_add)
}

/// Equal in programs that one version of Rust has built.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The last line of each process.
pub fn summary(world: &World, digest: u64) -> String {
    // `game::describe` would panic if a server sent no score.
    let score = match world.resource::<ScoreResource>() {
        Some(_) => crate::game::describe(world),
        None => "no score".into(),
    };
    let guns = world.query::<&GunComponent>().count();
    let crowd = world.query::<&SpectatorComponent>().count();
    format!("The end: {score}, {guns} guns, {crowd} spectators; digest {digest:016x}")
}
