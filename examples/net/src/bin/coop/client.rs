//! A player. Its world starts empty and has no systems: all that is in it comes from the server.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant, SystemTime};

use ecs_scene::net::Client;
use ecs_scene::prelude::*;
use renet::RenetClient;
use renet_netcode::{
    ClientAuthentication, ConnectToken, NETCODE_KEY_BYTES, NetcodeClientTransport,
    generate_random_bytes,
};

use crate::protocol::{self, OrderEvents, OutcomeResource, ShopEvents};
use crate::{Result, game};

/// How long the last values may take to arrive once the game is over.
const PATIENCE: Duration = Duration::from_secs(30);

/// How long either side may be silent. Netcode's usual 15 can be too few for a debug build that
/// applies a large join, and only a token of our own making can say otherwise.
const SILENT_SECONDS: i32 = 60;

/// How long the token can be used to connect.
const TOKEN_SECONDS: u64 = 300;

pub fn run(address: SocketAddr, orders: &[(&str, &str)]) -> Result {
    let mut link = Link::connect(address)?;
    let result = play(&mut link, orders);
    link.transport.disconnect();
    result
}

fn play(link: &mut Link, orders: &[(&str, &str)]) -> Result {
    let mut world = World::new();
    world.on(|event: &ShopEvents, ctx| match event {
        ShopEvents::Built { plot, tower } => {
            let plot = ctx.name(*plot).unwrap_or("?").escape_debug();
            println!("Built: {} on {plot}", tower.escape_debug());
        }
        ShopEvents::Refused { why } => println!("Refused: {}", why.escape_debug()),
    });

    // A join is applied as a whole, so the level arrives with the score.
    while world.resource::<game::ScoreResource>().is_none() {
        link.tick(&mut world)?;
    }
    let (bytes, state) = (link.received, game::describe(&world));
    println!("Joined after {bytes} bytes: {state}");
    for &(plot, tower) in orders {
        let plot = world.find(plot).ok_or(format!("the level has no {plot}"))?;
        let tower = tower.to_owned();
        link.client
            .emit(&world, OrderEvents::Build { plot, tower })?;
    }
    link.client.emit(&world, OrderEvents::Ready)?;

    let expected = loop {
        link.tick(&mut world)?;
        if let Some(outcome) = world.resource::<OutcomeResource>() {
            break outcome.digest;
        }
    };
    // Changed fields travel unreliably, so some may come after the outcome.
    let (start, mut digest) = (Instant::now(), protocol::digest(&world));
    while digest != expected && start.elapsed() < PATIENCE {
        link.tick(&mut world)?;
        digest = protocol::digest(&world);
    }
    println!("{}", protocol::summary(&world, digest));
    if digest != expected {
        return Err(format!("the server's digest is {expected:016x}").into());
    }
    Ok(())
}

/// Carries messages between a [`Client`] and renet.
struct Link {
    client: Client,
    renet: RenetClient,
    transport: NetcodeClientTransport,
    last_update: Instant,
    /// The bytes of all messages so far.
    received: usize,
}

impl Link {
    fn connect(server_addr: SocketAddr) -> Result<Self> {
        let local: IpAddr = match server_addr.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0))?;
        let now = SystemTime::UNIX_EPOCH.elapsed()?;
        // Random, since the server turns away an id that is in use.
        let id = u64::from_le_bytes(generate_random_bytes());
        // An unsecure server takes tokens that were made with a key of zeros.
        let (key, servers) = ([0; NETCODE_KEY_BYTES], vec![server_addr]);
        let connect_token = ConnectToken::generate(
            now,
            protocol::ID,
            TOKEN_SECONDS,
            id,
            SILENT_SECONDS,
            servers,
            None,
            &key,
        )?;
        let authentication = ClientAuthentication::Secure { connect_token };
        Ok(Self {
            client: Client::new(),
            renet: RenetClient::new(protocol::connection_config()),
            transport: NetcodeClientTransport::new(now, authentication, socket)?,
            last_update: Instant::now(),
            received: 0,
        })
    }

    fn tick(&mut self, world: &mut World) -> Result {
        std::thread::sleep(protocol::PAUSE);
        let elapsed = self.last_update.elapsed();
        self.last_update += elapsed;
        self.renet.update(elapsed);
        self.transport.update(elapsed, &mut self.renet)?;
        if !self.renet.is_connected() {
            return Ok(());
        }

        for channel in protocol::CHANNELS.map(protocol::channel_id) {
            while let Some(bytes) = self.renet.receive_message(channel) {
                self.received += bytes.len();
                self.client.receive(world, &bytes)?;
            }
        }
        self.client.send(|channel, bytes| {
            let channel = protocol::channel_id(channel);
            self.renet.send_message(channel, bytes.to_vec());
        });
        Ok(self.transport.send_packets(&mut self.renet)?)
    }
}
