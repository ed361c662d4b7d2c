//! The replicated types of the tests, and a server with one client on a perfect line. The fuzz targets share it.

use std::collections::BTreeMap;

use ecs_scene::net::{Channel, Client, ClientId, Server};
use ecs_scene::prelude::*;

#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate)]
pub struct MarkComponent {
    pub id: u32,
}

#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate, columns)]
pub struct SpotComponent {
    #[component(precision = 0.25)]
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate, sparse)]
pub struct PairComponent {
    pub a: u64,
    pub b: i64,
}

#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate, requires(SpotComponent))]
pub struct NoteComponent {
    pub text: String,
    #[component(private)]
    pub plan: String,
    #[component(skip)]
    pub cache: u8,
}

/// With hooks, a new value travels as a replacement.
impl Lifecycle for NoteComponent {}

impl Lifecycle for AimComponent {}

#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate)]
pub struct AimComponent {
    #[component(on_dead = clear)]
    pub at: Option<Entity>,
    pub power: u16,
}

/// It has no binary form, and so travels as JSON.
#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate)]
pub struct TreeComponent {
    pub tree: Value,
    pub owner: Option<Entity>,
    #[component(private)]
    pub plan: String,
}

#[derive(Data, Clone, Debug, PartialEq)]
pub enum Item {
    Empty,
    Coins(i16),
    Key { mark: char },
}

#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate)]
pub struct BagComponent {
    pub items: Vec<Item>,
    pub labels: BTreeMap<String, bool>,
    pub slots: [u8; 2],
}

#[derive(Component, Clone, Debug, PartialEq)]
#[component(replicate)]
pub enum MoodComponent {
    Calm,
    Angry(u8),
}

#[derive(Component, Clone, Debug, PartialEq)]
#[component(replicate)]
pub struct FlagComponent;

#[derive(Component, Clone, Default, Debug, PartialEq)]
pub struct LocalComponent {
    pub id: u32,
    pub text: String,
}

#[derive(Resource, Clone, Default, Debug, PartialEq)]
#[resource(replicate)]
pub struct ScoreResource {
    pub points: u32,
    pub best: Option<Entity>,
}

#[derive(Event, Debug, PartialEq)]
#[event(to_server)]
pub struct Order {
    pub target: Entity,
    pub text: String,
}

#[derive(Event, Debug, PartialEq)]
#[event(to_clients)]
pub struct Exploded {
    pub entity: Entity,
    pub text: String,
}

pub type Messages = Vec<(Channel, Vec<u8>)>;

pub struct Line {
    pub world: World,
    pub server: Server,
    pub id: ClientId,
    pub mirror: World,
    pub client: Client,
}

impl Line {
    pub fn new() -> Self {
        let mut world = World::new();
        let mut server = Server::new(&mut world);
        Self {
            id: server.connect(),
            world,
            server,
            mirror: World::new(),
            client: Client::new(),
        }
    }

    pub fn server_messages(&mut self) -> Messages {
        let mut all = Vec::new();
        self.server
            .send(&mut self.world, |_, channel, bytes| {
                all.push((channel, bytes.to_vec()))
            })
            .unwrap();
        all
    }

    pub fn client_messages(&mut self) -> Messages {
        let mut all = Vec::new();
        self.client
            .send(|channel, bytes| all.push((channel, bytes.to_vec())));
        all
    }

    /// Returns what the server sent.
    pub fn tick(&mut self) -> Messages {
        let sent = self.server_messages();
        for (_, bytes) in &sent {
            self.client.receive(&mut self.mirror, bytes).unwrap();
        }
        for (_, bytes) in self.client_messages() {
            self.server
                .receive(&mut self.world, self.id, &bytes)
                .unwrap();
        }
        sent
    }

    pub fn marked(&mut self, name: &str) -> Entity {
        self.world
            .create_entity(name)
            .unwrap()
            .add(MarkComponent::default())
            .id()
    }

    pub fn copy(&self, name: &str) -> Entity {
        self.mirror.find(name).unwrap()
    }
}
