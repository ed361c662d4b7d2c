//! A random game over bad lines, beside a plain account of who may see what.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use ecs_scene::Snapshot;
use ecs_scene::net::{Channel, Client, ClientId, MAX_RELIABLE, MAX_UNRELIABLE, Server};
use ecs_scene::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::*;

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }
    fn one_in(&mut self, limit: usize) -> bool {
        self.below(limit) == 0
    }
}

/// One direction of a connection. Each message has the tick in which it arrives.
#[derive(Default)]
struct Wire {
    reliable: VecDeque<(usize, Vec<u8>)>,
    unreliable: Vec<(usize, Vec<u8>)>,
}

impl Wire {
    fn put(&mut self, dice: &mut Dice, now: usize, is_bad: bool, channel: Channel, bytes: &[u8]) {
        let arrival = |dice: &mut Dice| now + if is_bad { dice.below(7) } else { 0 };
        if channel == Channel::Reliable {
            assert!(bytes.len() <= MAX_RELIABLE);
            return self.reliable.push_back((arrival(dice), bytes.to_vec()));
        }
        assert!(bytes.len() <= MAX_UNRELIABLE);
        for _ in 0..if is_bad { dice.below(3) } else { 1 } {
            self.unreliable.insert(
                dice.below(self.unreliable.len() + 1),
                (arrival(dice), bytes.to_vec()),
            );
        }
    }

    fn take(&mut self, dice: &mut Dice, now: usize) -> Vec<Vec<u8>> {
        let due = self.reliable.iter().take_while(|it| it.0 <= now).count();
        let mut all = Vec::from_iter(self.reliable.drain(..due).map(|it| it.1));
        for (_, bytes) in self.unreliable.extract_if(.., |it| it.0 <= now) {
            all.insert(dice.below(all.len() + 1), bytes);
        }
        all
    }
}

struct Player {
    id: ClientId,
    client: Client,
    mirror: World,
    down: Wire,
    up: Wire,
    /// By the id in `LocalComponent`, which no other entity ever has.
    settings: HashMap<u32, bool>,
    sees_by_default: bool,

    has_hidden: bool,
    /// The secrets that it has been allowed to see.
    allowed: BTreeSet<String>,
    pairs: HashMap<Entity, u64>,
}

impl Player {
    fn sees(&self, world: &World, entity: Entity) -> bool {
        let line = std::iter::successors(Some(entity), |&it| world.parent(it));
        let said = Vec::from_iter(line.filter_map(|it| {
            self.settings
                .get(&world.get::<LocalComponent>(it)?.id)
                .copied()
        }));
        world.has::<MarkComponent>(entity)
            && !said.contains(&false)
            && (self.sees_by_default || !said.is_empty())
    }
}

/// All that should travel, of the entities that pass a test.
fn describe(world: &World, sees: &dyn Fn(Entity) -> bool) -> BTreeMap<u32, String> {
    let id = |entity: Entity| {
        world
            .get::<MarkComponent>(entity)
            .filter(|_| sees(entity))
            .map(|it| it.id)
    };
    let one = |e: Entity| {
        let head = (
            world.name(e),
            if world
                .parent(e)
                .is_some_and(|it| world.has::<MarkComponent>(it))
            {
                world.is_active(e)
            } else {
                world.is_active_in_hierarchy(e)
            },
            world.has_tag(e, "foe"),
            world.parent(e).and_then(id),
            Vec::from_iter(world.children(e).filter_map(id)),
        );
        let values = (
            world.get::<SpotComponent>(e).map(|it| {
                (
                    (it.x * 4.0).round() as i32,
                    *it.y,
                    world.is_enabled::<SpotComponent>(e),
                )
            }),
            world
                .get::<PairComponent>(e)
                .map(|it| (it, world.is_enabled::<PairComponent>(e))),
            world.get::<NoteComponent>(e).map(|it| &it.text),
            world
                .get::<AimComponent>(e)
                .map(|it| (it.at.and_then(id), it.power)),
            world
                .get::<TreeComponent>(e)
                .map(|it| (&it.tree, it.owner.and_then(id))),
            world.get::<BagComponent>(e),
            world.get::<MoodComponent>(e),
            world.has::<FlagComponent>(e),
        );
        Some((id(e)?, format!("{head:?} {values:?}")))
    };
    let score = world
        .resource::<ScoreResource>()
        .map(|it| (it.points, it.best.and_then(id)));
    all(world)
        .into_iter()
        .filter_map(one)
        .chain([(0, format!("{score:?}"))])
        .collect()
}

fn all(world: &World) -> Vec<Entity> {
    world.entities().into_iter().collect()
}

fn secrets(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    assert!(!text.contains("never"), "{text}");
    text.split("<secret ")
        .skip(1)
        .filter_map(|it| Some(it.split_once('>')?.0.to_owned()))
        .filter(|it| it.parse::<u32>().is_ok())
        .collect()
}

struct Game {
    dice: Dice,
    world: World,
    server: Server,
    players: Vec<Player>,
    now: usize,
    serial: u32,
    snapshots: Vec<Snapshot>,
    first_ids: BTreeSet<u32>,
    /// Those of this tick, which one who joins during it may get too.
    events: Vec<String>,
}

impl Game {
    fn join(&mut self) {
        self.players.push(Player {
            id: self.server.connect(),
            client: Client::new(),
            mirror: World::new(),
            down: Wire::default(),
            up: Wire::default(),
            settings: HashMap::new(),
            sees_by_default: true,

            has_hidden: false,
            allowed: self.events.iter().cloned().collect(),
            pairs: HashMap::new(),
        });
    }

    fn pair(&self) -> PairComponent {
        PairComponent {
            a: self.serial.into(),
            b: -i64::from(self.serial),
        }
    }

    fn change(&mut self) {
        self.serial += 1;
        let (entities, serial, pair) = (all(&self.world), self.serial, self.pair());
        let (world, dice) = (&mut self.world, &mut self.dice);
        if entities.len() < 3 || dice.one_in(10) {
            self.first_ids.insert(serial);
            let entity = world.spawn((
                MarkComponent { id: serial },
                LocalComponent {
                    id: serial,
                    text: "never".into(),
                },
                pair,
            ));
            if dice.one_in(2) {
                world
                    .set_name(entity, format!("<secret {serial}>"))
                    .unwrap();
            }
            return;
        }
        let [entity, other] = [(); 2].map(|()| entities[dice.below(entities.len())]);
        let Some(mut it) = world.entity_mut(entity) else {
            return;
        };
        if !it.has::<MarkComponent>() {
            it.add(MarkComponent { id: serial });
            return;
        }
        let padding = if dice.one_in(20) {
            "x".repeat(dice.below(20_000))
        } else {
            String::new()
        };
        let secret = format!("<secret {serial}>{padding}");
        match dice.below(26) {
            0 => _ = world.remove_entity(entity),
            1 | 2 => {
                _ = it.add(SpotComponent {
                    x: dice.below(99) as f32 * 0.1 + 0.01,
                    y: 1.5,
                })
            }
            3..=5 => it
                .get_mut::<SpotComponent>()
                .into_iter()
                .for_each(|it| *it.y += 0.1),
            6 | 7 => it
                .get_mut::<PairComponent>()
                .into_iter()
                .for_each(|it| *it = pair.clone()),
            8 => {
                _ = it.add(NoteComponent {
                    text: secret,
                    plan: "never".into(),
                    cache: 1,
                })
            }
            9 => {
                _ = it.add(AimComponent {
                    at: Some(other),
                    power: 1,
                })
            }
            10 => it
                .get_mut::<AimComponent>()
                .into_iter()
                .for_each(|it| it.power += 300),
            11 => {
                _ = it.add(TreeComponent {
                    tree: Value::from(secret),
                    owner: dice.one_in(2).then_some(other),
                    plan: "never".into(),
                })
            }
            12 => {
                _ = it.add(BagComponent {
                    items: vec![
                        Item::Coins(-(serial as i16)),
                        Item::Empty,
                        Item::Key { mark: 'é' },
                    ],
                    labels: [(secret, true)].into(),
                    slots: [1, serial as u8],
                })
            }
            13 => {
                _ = it
                    .add(if dice.one_in(2) {
                        MoodComponent::Calm
                    } else {
                        MoodComponent::Angry(serial as u8)
                    })
                    .add(FlagComponent)
            }
            14 | 15 => _ = it.set_parent(other).is_ok(),
            16 => _ = world.remove_parent(entity),
            17 => {
                if let [first, .., last] = Vec::from_iter(world.children(other))[..] {
                    world.move_before(last, first)
                }
            }
            18 => {
                _ = world
                    .set_name(entity, format!("e{}", dice.below(9)))
                    .is_ok()
            }
            19 => _ = world.set_active(entity, dice.one_in(2)),
            20 => {
                world.set_enabled::<SpotComponent>(entity, dice.one_in(2));
                world.set_enabled::<PairComponent>(entity, dice.one_in(2));
            }
            21 if dice.one_in(2) => _ = world.untag(entity, "foe"),
            21 => {
                world.tag(entity, "foe");
                world.tag(entity, "never");
            }
            22 if dice.one_in(4) => _ = world.remove_resource::<ScoreResource>(),
            22 => {
                _ = world.insert_resource(ScoreResource {
                    points: serial,
                    best: Some(other),
                })
            }
            23 => world.emit(Exploded {
                entity,
                text: secret,
            }),
            _ => {
                let strips = dice.one_in(3);
                let mut goes = || strips || dice.one_in(3);
                macro_rules! remove { ($($type:ty),*) => { $(if goes() { it.remove::<$type>(); })* } }
                remove!(
                    NoteComponent,
                    PairComponent,
                    AimComponent,
                    TreeComponent,
                    BagComponent,
                    MoodComponent,
                    FlagComponent
                );
                if goes() && !it.has::<NoteComponent>() {
                    it.remove::<SpotComponent>();
                }
                if strips {
                    it.remove::<MarkComponent>();
                }
            }
        }
        self.events.push(format!("event {serial}"));
        // An event may be for those who saw its entity as it happened.
        for player in self
            .players
            .iter_mut()
            .filter(|it| it.sees(world, entity) || !it.sees_by_default)
        {
            player.allowed.insert(format!("event {serial}"));
        }
    }

    fn direct(&mut self) {
        let (nth, entities, pair) = (
            self.dice.below(self.players.len()),
            all(&self.world),
            self.pair(),
        );
        let (world, dice, server) = (&mut self.world, &mut self.dice, &mut self.server);
        let (count, player) = (self.players.len(), &mut self.players[nth]);
        match dice.below(40) {
            0 | 1 if count < 4 => return self.join(),
            2 if count > 1 => return server.disconnect(self.players.remove(nth).id),
            3 => {
                player.sees_by_default = !dice.one_in(4);
                return server.set_default_visible(player.id, player.sees_by_default);
            }
            4 | 5 => return self.snapshots.push(world.snapshot().unwrap()),
            6 | 7 if !self.snapshots.is_empty() => world
                .rollback(&self.snapshots[dice.below(self.snapshots.len())])
                .unwrap(),
            8 if dice.one_in(2) => {
                world
                    .restore_scene(&Scene::parse(world.to_json().unwrap()).unwrap())
                    .unwrap();
                self.snapshots.clear();
                for player in &mut self.players {
                    player.settings.clear();
                    player.sees_by_default &= !player.has_hidden;
                }
            }
            9..=20 if nth > 0 && !entities.is_empty() => {
                let (entity, is_visible) = (entities[dice.below(entities.len())], dice.one_in(2));
                player
                    .settings
                    .insert(world.get::<LocalComponent>(entity).unwrap().id, is_visible);

                player.has_hidden |= !is_visible;
                return server.set_visible(player.id, entity, is_visible);
            }
            _ => return,
        }
        // Pairs only ever grow, so that a client can tell an older value.
        for entity in all(world) {
            world
                .get_mut::<PairComponent>(entity)
                .into_iter()
                .for_each(|it| *it = pair.clone());
        }
    }

    /// Returns how many messages the server sent.
    fn tick(&mut self, is_bad: bool) -> usize {
        let Self {
            world,
            dice,
            server,
            players,
            now,
            ..
        } = self;
        *now += 1;
        self.events.clear();
        for player in players.iter_mut() {
            let seen = describe(world, &|it| player.sees(world, it));
            player
                .allowed
                .extend(seen.values().flat_map(|it| secrets(it.as_bytes())));
        }
        let mut count = 0;
        server
            .send(world, |id, channel, bytes| {
                let player = players.iter_mut().find(|it| it.id == id).unwrap();
                for secret in secrets(bytes) {
                    let in_event = player.allowed.contains(&format!("event {secret}"))
                        && String::from_utf8_lossy(bytes)
                            .contains(&format!("\"text\":\"<secret {secret}>"));
                    assert!(
                        player.allowed.contains(&secret) || in_event,
                        "{secret} has leaked"
                    );
                }
                player.down.put(dice, *now, is_bad, channel, bytes);
                count += 1;
            })
            .unwrap();
        for player in players {
            for bytes in player.down.take(dice, *now) {
                player.client.receive(&mut player.mirror, &bytes).unwrap();
                for entity in all(&player.mirror) {
                    let Some(pair) = player.mirror.get::<PairComponent>(entity) else {
                        continue;
                    };
                    assert_eq!(pair.a as i64, -pair.b, "half of a change");
                    assert!(
                        player
                            .pairs
                            .insert(entity, pair.a)
                            .is_none_or(|old| old <= pair.a),
                        "an older value"
                    );
                }
            }
            let own = all(&player.mirror);
            if let Some(&target) = own.get(dice.below(own.len() + 1)) {
                let text = player
                    .mirror
                    .get::<MarkComponent>(target)
                    .unwrap()
                    .id
                    .to_string();
                player
                    .client
                    .emit(&player.mirror, Order { target, text })
                    .unwrap();
            }
            player
                .client
                .send(|channel, bytes| player.up.put(dice, *now, is_bad, channel, bytes));
            for bytes in player.up.take(dice, *now) {
                server.receive(world, player.id, &bytes).unwrap();
            }
            for (id, order) in server.take_events::<Order>() {
                assert!(id == player.id && player.sees(world, order.target));
                // A mark that has been taken off and put on again has a later id.
                let [first, meant] = [
                    world.get::<LocalComponent>(order.target).unwrap().id,
                    order.text.parse().unwrap(),
                ];
                assert!(
                    first == meant || !self.first_ids.contains(&meant),
                    "an order has reached another entity"
                );
            }
        }
        count
    }

    fn settle(&mut self, seed: u64) {
        (0..10).for_each(|_| _ = self.tick(false));
        assert_eq!(self.tick(false), 0, "a quiet world sends nothing");
        for player in &self.players {
            let (has, should) = (
                describe(&player.mirror, &|_| true),
                describe(&self.world, &|it| player.sees(&self.world, it)),
            );
            for id in has.keys().chain(should.keys()) {
                assert_eq!(has.get(id), should.get(id), "entity {id} in game {seed}");
            }
            assert_eq!(all(&player.mirror).len() + 1, should.len());
        }
    }
}

#[test]
fn each_client_ends_with_what_it_may_see_and_hears_of_nothing_else() {
    for seed in 0..u64::from(ProptestConfig::default().cases / 16) {
        let mut world = World::new();
        let mut server = Server::new(&mut world);
        server.replicate_tags(["foe"]);
        let dice = Dice(TestRng::from_seed(
            RngAlgorithm::ChaCha,
            &seed.to_le_bytes().repeat(4),
        ));
        let mut game = Game {
            dice,
            world,
            server,
            players: Vec::new(),
            now: 0,
            serial: 0,
            snapshots: Vec::new(),
            first_ids: BTreeSet::new(),
            events: Vec::new(),
        };
        (0..2).for_each(|_| game.join());
        for tick in 1..=150 {
            (0..game.dice.below(12)).for_each(|_| game.change());
            game.direct();
            (0..game.dice.below(3)).for_each(|_| game.change());
            game.tick(true);
            if tick % 30 == 0 {
                game.settle(seed);
            }
        }
    }
}
