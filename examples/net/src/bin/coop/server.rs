//! The only process that runs the game's systems.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Instant, SystemTime};

use ecs_scene::net::{ClientId, Server};
use ecs_scene::prelude::*;
use renet::{RenetServer, ServerEvent};
use renet_netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};

use crate::game::map::LocationComponent;
use crate::protocol::{self, OrderEvents, OutcomeResource, ShopEvents, SpectatorComponent};
use crate::{Result, game};

/// Fourteen seconds in, when half of the second wave has set out.
const LATE_JOIN: u32 = 14 * 60;

pub fn run(address: SocketAddr, crowd: u32) -> Result {
    if crowd > protocol::MAX_CROWD {
        return Err(format!("the largest crowd is {}", protocol::MAX_CROWD).into());
    }
    let mut world = game::new_world();
    let mut host = Host::listen(address, &mut world)?;
    let (mut tick, mut ready) = (0, BTreeSet::new());
    loop {
        host.receive(&mut world)?;
        for (client, order) in host.server.take_events::<OrderEvents>() {
            match order {
                OrderEvents::Ready => _ = ready.insert(client),
                OrderEvents::Build { plot, tower } => {
                    let answer = match build(&mut world, plot, &tower) {
                        Ok(()) => ShopEvents::Built { plot, tower },
                        Err(why) => ShopEvents::Refused { why },
                    };
                    world.emit(answer);
                }
            }
        }

        if let Some(&OutcomeResource { digest }) = world.resource() {
            // The last values may need resending, so stay until every client has left.
            if host.clients.is_empty() {
                println!("{}", protocol::summary(&world, digest));
                return Ok(());
            }
        } else if game::is_over(&world) {
            let digest = protocol::digest(&world);
            world.insert_resource(OutcomeResource { digest });
        } else if ready.len() >= if tick < LATE_JOIN { 1 } else { 2 } {
            world.update(game::STEP);
            tick += 1;
            if tick == LATE_JOIN {
                world.spawn_batch((0..crowd).map(spectator));
                println!("Waiting for a second player: {}", game::describe(&world));
            }
        }

        host.send(&mut world)?;
        std::thread::sleep(protocol::PAUSE);
    }
}

/// The library has checked only that the client was shown the entity. The rules are ours to check.
fn build(world: &mut World, plot: Entity, tower: &str) -> std::result::Result<(), String> {
    if game::is_over(world) {
        return Err("the game is over".into());
    }
    // A refusal repeats the name to every player.
    if tower.len() > 32 {
        return Err("no tower has so long a name".into());
    }
    let plot = world.name(plot).ok_or("that is not a plot")?.to_owned();
    game::towers::build(world, &plot, tower)
}

fn spectator(seat: u32) -> (SpectatorComponent, LocationComponent) {
    let (x, y) = ((seat % 500) as f32, (20 + seat / 500) as f32);
    (SpectatorComponent { seat }, LocationComponent { x, y })
}

/// Carries messages between a [`Server`] and renet.
struct Host {
    server: Server,
    renet: RenetServer,
    transport: NetcodeServerTransport,
    /// Renet's id of each client.
    clients: BTreeMap<ClientId, renet::ClientId>,
    last_update: Instant,
}

impl Host {
    fn listen(address: SocketAddr, world: &mut World) -> Result<Self> {
        let socket = UdpSocket::bind(address)?;
        let address = socket.local_addr()?;
        println!("Listening on {address}");
        let config = ServerConfig {
            current_time: SystemTime::UNIX_EPOCH.elapsed()?,
            max_clients: 8,
            protocol_id: protocol::ID,
            public_addresses: vec![address],
            authentication: ServerAuthentication::Unsecure,
        };
        Ok(Self {
            server: Server::new(world),
            renet: RenetServer::new(protocol::connection_config()),
            transport: NetcodeServerTransport::new(config, socket)?,
            clients: BTreeMap::new(),
            last_update: Instant::now(),
        })
    }

    fn receive(&mut self, world: &mut World) -> Result {
        let elapsed = self.last_update.elapsed();
        self.last_update += elapsed;
        self.renet.update(elapsed);
        self.transport.update(elapsed, &mut self.renet)?;

        while let Some(event) = self.renet.get_event() {
            match event {
                ServerEvent::ClientConnected { client_id } => {
                    println!("Player {client_id} has joined");
                    self.clients.insert(self.server.connect(), client_id);
                }
                ServerEvent::ClientDisconnected { client_id, reason } => {
                    println!("Player {client_id} has left: {reason}");
                    for (client, _) in self.clients.extract_if(.., |_, id| *id == client_id) {
                        self.server.disconnect(client);
                    }
                }
            }
        }
        for (&client, &id) in &self.clients {
            for channel in protocol::CHANNELS.map(protocol::channel_id) {
                while let Some(bytes) = self.renet.receive_message(id, channel) {
                    // One bad client must not end the game for the others.
                    if let Err(error) = self.server.receive(world, client, &bytes) {
                        eprintln!("Player {id} is dropped: {error}");
                        self.renet.disconnect(id);
                    }
                }
            }
        }
        Ok(())
    }

    fn send(&mut self, world: &mut World) -> Result {
        self.server.send(world, |client, channel, bytes| {
            let (id, channel) = (self.clients[&client], protocol::channel_id(channel));
            self.renet.send_message(id, channel, bytes.to_vec());
        })?;
        self.transport.send_packets(&mut self.renet);
        Ok(())
    }
}
