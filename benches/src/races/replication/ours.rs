use std::marker::PhantomData;
use std::mem::take;

use ecs_scene::net::{Client, ClientId, Server};
use ecs_scene::prelude::*;

use super::{Network, Values, entities, step};

// Types of their own, so that no other race stores a replicated one.
#[derive(Component, Clone, PartialEq)]
#[component(replicate)]
pub struct Exact {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Component, Clone, PartialEq)]
#[component(replicate)]
pub struct Rounded {
    #[component(precision = 0.01)]
    x: f32,
    #[component(precision = 0.01)]
    y: f32,
    #[component(precision = 0.01)]
    z: f32,
}

#[derive(Component, Clone, PartialEq)]
#[component(replicate)]
struct ReplicatedHealth {
    current: i32,
    max: i32,
}

pub trait Position: Component {
    const TOLERANCE: f32;

    fn new(coordinates: [f32; 3]) -> Self;
    fn coordinates(&self) -> [f32; 3];
    fn step(&mut self);
}

macro_rules! position {
    ($name:ident, $tolerance:literal) => {
        impl Position for $name {
            const TOLERANCE: f32 = $tolerance;

            fn new([x, y, z]: [f32; 3]) -> Self {
                Self { x, y, z }
            }

            fn coordinates(&self) -> [f32; 3] {
                [self.x, self.y, self.z]
            }

            fn step(&mut self) {
                step(&mut self.x, &mut self.y, self.z);
            }
        }
    };
}

position!(Exact, 0.0);
// Half a step, and the error of an f32 near 1,000.
position!(Rounded, 0.0051);

pub struct Ours<P> {
    world: World,
    ids: Vec<Entity>,
    server: Server,
    /// In the order of their ids.
    players: Vec<Player>,
    uncounted_bytes: usize,
    position: PhantomData<P>,
}

/// Each message is copied to an allocation of its own, since that is what the peer hands over.
struct Player {
    id: ClientId,
    client: Client,
    world: World,
    inbox: Vec<Vec<u8>>,
    outbox: Vec<Vec<u8>>,
}

impl<P: Position> Network for Ours<P> {
    const TOLERANCE: f32 = P::TOLERANCE;

    fn new(clients: usize) -> Self {
        let mut world = World::new();
        let ids = world.spawn_batch(
            entities().map(|(at, [current, max])| (P::new(at), ReplicatedHealth { current, max })),
        );
        let mut server = Server::new(&mut world);
        let mut players = Vec::from_iter((0..clients).map(|_| Player {
            id: server.connect(),
            client: Client::new(),
            world: World::new(),
            inbox: Vec::new(),
            outbox: Vec::new(),
        }));
        players.sort_by_key(|it| it.id);
        Self {
            world,
            ids,
            server,
            players,
            uncounted_bytes: 0,
            position: PhantomData,
        }
    }

    fn move_all(&mut self) {
        self.world.query_mut::<&mut P>().for_each(P::step);
    }

    fn move_one(&mut self, nth: usize) {
        self.world.get_mut::<P>(self.ids[nth]).unwrap().step();
    }

    fn renew(&mut self, nth: usize) {
        let old = self.ids[nth];
        let at = P::new(self.world.get::<P>(old).unwrap().coordinates());
        let health = self.world.get::<ReplicatedHealth>(old).unwrap().clone();
        self.world.remove_entity(old);
        self.ids[nth] = self.world.spawn((at, health));
    }

    fn serve(&mut self) {
        let (server, world) = (&mut self.server, &mut self.world);
        for player in &mut self.players {
            for message in player.outbox.drain(..) {
                server.receive(world, player.id, &message).unwrap();
            }
        }
        let deliver = |id, _, bytes: &[u8]| {
            let nth = self.players.binary_search_by_key(&id, |it| it.id).unwrap();
            self.players[nth].inbox.push(bytes.to_vec());
            self.uncounted_bytes += bytes.len();
        };
        server.send(world, deliver).unwrap();
    }

    fn follow(&mut self) {
        for player in &mut self.players {
            for message in player.inbox.drain(..) {
                player.client.receive(&mut player.world, &message).unwrap();
            }
            player.client.send(|_, bytes| {
                player.outbox.push(bytes.to_vec());
                self.uncounted_bytes += bytes.len();
            });
        }
    }

    fn carry(&mut self) -> usize {
        take(&mut self.uncounted_bytes)
    }

    fn worlds(&mut self) -> Vec<Vec<Values>> {
        let values = |world: &mut World| {
            let rows = world.query_mut::<(&P, &ReplicatedHealth)>();
            rows.map(|(at, health)| (at.coordinates(), [health.current, health.max]))
                .collect()
        };
        let mirrors = self.players.iter_mut().map(|it| &mut it.world);
        let worlds = [&mut self.world].into_iter().chain(mirrors);
        worlds.map(values).collect()
    }
}
