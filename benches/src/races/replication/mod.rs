//! Replication against bevy_replicon, with the messages carried in memory and none lost.
//!
//! Each side's time includes its part of the acknowledgements. Moving and carrying are not timed.

mod ours;
mod replicon;

use std::time::Duration;

use super::{Lap, Race, timed};
use ours::{Exact, Ours, Rounded};
use replicon::Replicon;

const ENTITIES: usize = 10_000;
const FEW: usize = ENTITIES / 100;
/// Until the buffers have grown and the join has been acknowledged.
const WARM_TICKS: usize = 5;
const TICKS: usize = 20;

/// An entity's coordinates, and its current and full health.
type Values = ([f32; 3], [i32; 2]);

/// A server with its clients.
trait Network {
    /// How far a client's coordinate may be from the server's.
    const TOLERANCE: f32 = 0.0;

    /// The clients are connected, and have not yet been told of the entities.
    fn new(clients: usize) -> Self;
    fn move_all(&mut self);
    fn move_one(&mut self, nth: usize);
    /// Destroys an entity, and spawns another with its values.
    fn renew(&mut self, nth: usize);
    /// The server takes the acknowledgements and makes a tick's messages.
    fn serve(&mut self);
    /// The clients apply their messages and make the acknowledgements.
    fn follow(&mut self);
    /// Hands over what has been sent since the last call, and counts its bytes.
    fn carry(&mut self) -> usize;
    /// The server's values, then each client's.
    fn worlds(&mut self) -> Vec<Vec<Values>>;
}

/// The heights lie a tenth or more apart, so they tell the entities apart even when rounded.
fn entities() -> impl Iterator<Item = Values> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..ENTITIES).map(move |nth| {
        let [x, y] = [(); 2].map(|()| random.f32() * 2000.0 - 1000.0);
        let z = nth as f32 * 0.2 + random.f32() * 0.1 - 1000.0;
        let max = [50, 100, 250, 1000][random.usize(..4)];
        ([x, y, z], [random.i32(1..=max), max])
    })
}

/// Each entity has a heading of its own. No step is so small that rounding would hide it.
fn step(x: &mut f32, y: &mut f32, z: f32) {
    let (sine, cosine) = (z * 100.0).sin_cos();
    *x += 0.05 * (cosine + cosine.signum());
    *y += 0.05 * (sine + sine.signum());
}

#[derive(Clone, Copy)]
enum Moving {
    All,
    Few,
    /// And a tenth as many die and are born.
    FewWithBirths,
}

#[derive(Default)]
struct Cost {
    server: Duration,
    clients: Duration,
    /// In both directions.
    bytes: usize,
}

fn tick(network: &mut impl Network, cost: &mut Cost) {
    cost.server += timed(|| network.serve()).0;
    cost.bytes += network.carry();
    cost.clients += timed(|| network.follow()).0;
    cost.bytes += network.carry();
}

/// Asserts that every client has the server's values, and gives a summary of those.
fn agreed<N: Network>(network: &mut N) -> u64 {
    let mut worlds = network.worlds();
    for world in &mut worlds {
        assert_eq!(world.len(), ENTITIES);
        world.sort_by(|a, b| a.0[2].total_cmp(&b.0[2]));
    }
    for client in &worlds[1..] {
        for (sent, got) in worlds[0].iter().zip(client) {
            let is_near = (0..3).all(|axis| (sent.0[axis] - got.0[axis]).abs() <= N::TOLERANCE);
            assert!(
                is_near && sent.1 == got.1,
                "the server has {sent:?} and a client {got:?}"
            );
        }
    }
    let coordinates = worlds[0].iter().flat_map(|it| it.0);
    coordinates.map(|it| u64::from(it.to_bits())).sum()
}

/// The cost of `TICKS` steady ticks, and a summary of the world after them.
fn play<N: Network>(clients: usize, moving: Moving) -> (Cost, u64) {
    let mut network = N::new(clients);
    let mut random = fastrand::Rng::with_seed(7);
    let mut order = Vec::from_iter(0..ENTITIES);
    random.shuffle(&mut order);
    let mut few = order.into_iter().cycle();
    let [_, cost] = [WARM_TICKS, TICKS].map(|ticks| {
        let mut cost = Cost::default();
        for _ in 0..ticks {
            match moving {
                Moving::All => network.move_all(),
                Moving::Few | Moving::FewWithBirths => {
                    (&mut few).take(FEW).for_each(|it| network.move_one(it))
                }
            }
            if matches!(moving, Moving::FewWithBirths) {
                (&mut few).take(FEW / 10).for_each(|it| network.renew(it));
            }
            tick(&mut network, &mut cost);
        }
        cost
    });
    (cost, agreed(&mut network))
}

fn lap<N: Network>(clients: usize, moving: Moving, side: fn(Cost) -> Duration) -> impl Fn() -> Lap {
    move || {
        let (cost, check) = play::<N>(clients, moving);
        Lap {
            time: side(cost),
            units: TICKS * ENTITIES,
            check,
        }
    }
}

fn bytes_of_a_move<N: Network>() -> f64 {
    play::<N>(1, Moving::All).0.bytes as f64 / (TICKS * ENTITIES) as f64
}

fn bytes_of_a_join<N: Network>() -> f64 {
    let (mut network, mut cost) = (N::new(1), Cost::default());
    tick(&mut network, &mut cost);
    agreed(&mut network);
    cost.bytes as f64 / ENTITIES as f64
}

/// The bytes that travel for each entity.
pub struct Traffic {
    pub name: &'static str,
    pub ours: f64,
    pub theirs: f64,
    /// The most that ours may be, as a share of theirs.
    pub target: f64,
}

pub fn traffic() -> [Traffic; 3] {
    // The peer has no rounding of its own, so it sends whole floats in both rows.
    let their_move = bytes_of_a_move::<Replicon>();
    [
        Traffic {
            name: "A tick in which all move",
            ours: bytes_of_a_move::<Ours<Exact>>(),
            theirs: their_move,
            target: 0.6,
        },
        Traffic {
            name: "The same with `precision = 0.01`",
            ours: bytes_of_a_move::<Ours<Rounded>>(),
            theirs: their_move,
            target: 0.45,
        },
        Traffic {
            name: "A join",
            ours: bytes_of_a_join::<Ours<Exact>>(),
            theirs: bytes_of_a_join::<Replicon>(),
            target: 0.7,
        },
    ]
}

pub(super) fn races() -> [Race; 5] {
    let race = |name: &str, target, moving, side| {
        Race::new(name, target, lap::<Ours<Exact>>(1, moving, side))
            .against("bevy_replicon", lap::<Replicon>(1, moving, side))
    };
    let server: fn(Cost) -> Duration = |cost| cost.server;
    let client: fn(Cost) -> Duration = |cost| cost.clients;
    let serving = |clients| lap::<Ours<Exact>>(clients, Moving::All, server);
    [
        race("replicate, server, all move", 0.5, Moving::All, server),
        race(
            "replicate, server, 1 in 100 moves",
            0.1,
            Moving::Few,
            server,
        ),
        race(
            "replicate, server, the same with 10 births",
            1.0,
            Moving::FewWithBirths,
            server,
        ),
        race("replicate, client, all move", 0.7, Moving::All, client),
        Race::new("replicate, server, 64 clients", 16.0, serving(64))
            .against("ours, one client", serving(1)),
    ]
}
