//! Without bevy's feature `multi_threaded`, every schedule has the single-threaded executor. The
//! systems that do the work are a chain, so threads could only add their cost.

// The derives write `bevy_ecs`, which elsewhere is the newer version.
use bevy_0_19::ecs as bevy_ecs;
use bevy_0_19::prelude::*;
use bevy_0_19::state::app::StatesPlugin;
use bevy_0_19::time::TimePlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::ServerTestAppExt;
use serde::{Deserialize, Serialize};

use super::{Network, Values, entities, step};

#[derive(Component, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Component, Serialize, Deserialize)]
struct Health {
    current: i32,
    max: i32,
}

impl Position {
    fn step(&mut self) {
        step(&mut self.x, &mut self.y, self.z);
    }
}

pub struct Replicon {
    server: App,
    ids: Vec<Entity>,
    clients: Vec<App>,
}

fn app(side: impl PluginGroup) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, side))
        .replicate::<Position>()
        .replicate::<Health>()
        .finish();
    app
}

impl Network for Replicon {
    fn new(clients: usize) -> Self {
        // Neither side pays for the other's systems. By default a tick would follow the clock.
        let mut server = app(RepliconPlugins
            .set(ServerPlugin::new(PostUpdate))
            .disable::<ClientPlugin>()
            .disable::<ClientMessagePlugin>());
        let clients = Vec::from_iter((0..clients).map(|_| {
            let mut client = app(RepliconPlugins
                .build()
                .disable::<ServerPlugin>()
                .disable::<ServerMessagePlugin>());
            server.connect_client(&mut client);
            client
        }));
        // After the handshake, which would carry them uncounted.
        let bundles = entities().map(|([x, y, z], [current, max])| {
            (Replicated, Position { x, y, z }, Health { current, max })
        });
        let ids = server.world_mut().spawn_batch(bundles).collect();
        Self {
            server,
            ids,
            clients,
        }
    }

    fn move_all(&mut self) {
        let world = self.server.world_mut();
        let mut positions = world.query::<&mut Position>();
        positions.iter_mut(world).for_each(|mut it| it.step());
    }

    fn move_one(&mut self, nth: usize) {
        let world = self.server.world_mut();
        world.get_mut::<Position>(self.ids[nth]).unwrap().step();
    }

    fn renew(&mut self, nth: usize) {
        let world = self.server.world_mut();
        let mut old = world.entity_mut(self.ids[nth]);
        let values = old.take::<(Position, Health)>().unwrap();
        old.despawn();
        self.ids[nth] = world.spawn((Replicated, values)).id();
    }

    fn serve(&mut self) {
        self.server.update();
    }

    fn follow(&mut self) {
        self.clients.iter_mut().for_each(App::update);
    }

    fn carry(&mut self) -> usize {
        let sent = self.server.world().resource::<ServerMessages>().iter_sent();
        let mut bytes: usize = sent.map(|(_, _, message)| message.len()).sum();
        for client in &mut self.clients {
            let sent = client.world().resource::<ClientMessages>().iter_sent();
            bytes += sent.map(|(_, message)| message.len()).sum::<usize>();
            self.server.exchange_with_client(client);
        }
        bytes
    }

    fn worlds(&mut self) -> Vec<Vec<Values>> {
        let values = |app: &mut App| {
            let mut rows = app.world_mut().query::<(&Position, &Health)>();
            rows.iter(app.world())
                .map(|(at, health)| ([at.x, at.y, at.z], [health.current, health.max]))
                .collect()
        };
        let apps = [&mut self.server].into_iter().chain(&mut self.clients);
        apps.map(values).collect()
    }
}
