//! A whole frame of the `towers` example, beside the same rules on bevy_ecs and on hecs.
//!
//! One endless wave keeps about 10,000 enemies on the road, past 100 archers. The peers have no
//! references that look after themselves, so they notice a dead target when they next look it up.

mod bevy;
mod hecs;
#[expect(dead_code, reason = "the example does more than play")]
#[path = "../../../../examples/towers/game/mod.rs"]
mod rules;

use ecs_scene::prelude::*;

use super::{Lap, Race, timed};
use rules::enemies::{EnemyComponent, HitPointsComponent, WaveComponent};
use rules::map::{LocationComponent, RoadComponent};
use rules::towers::{Aim, GunComponent, ShotComponent, WeatherResource};
use rules::{STEP, ScoreResource};

const ENEMIES: usize = 10_000;
const ARCHERS: usize = 100;
/// An orc needs 19 seconds for the road.
const FRAMES_TO_FILL: usize = 20 * 60;
const FRAMES: usize = 300;

fn level() -> World {
    let mut world = rules::new_world();
    world.remove_entity(world.find("Waves").unwrap());
    world.resource_mut::<ScoreResource>().unwrap().lives = u32::MAX;
    let road = world.find("Road").unwrap();
    world.spawn(WaveComponent {
        road,
        enemy: "Orc".into(),
        count: u32::MAX,
        delay: 0.0,
        interval: 1.0 / 560.0,
    });
    let points = world.get::<RoadComponent>(road).unwrap().points.clone();
    let per_leg = ARCHERS / (points.len() - 1);
    for leg in points.windows(2) {
        let spacing = leg[0].distance_squared(leg[1]).sqrt() / per_leg as f32;
        let mut site = leg[0];
        for _ in 0..per_leg {
            site.approach(leg[1], spacing);
            let (x, y) = (site.x + 1.0, site.y + 1.0);
            let built = world.spawn_prefab_with("Archer", LocationComponent { x, y });
            built.unwrap();
        }
    }
    world
}

/// The same level as plain values, for the peers.
struct Level {
    road: RoadComponent,
    wave: WaveComponent,
    orc: (EnemyComponent, HitPointsComponent),
    guns: Vec<(LocationComponent, GunComponent)>,
    score: ScoreResource,
    weather: WeatherResource,
}

impl Level {
    fn new() -> Self {
        fn first<C: Component + Clone>(world: &World) -> C {
            world.query::<&C>().next().unwrap().clone()
        }
        let mut world = level();
        world.spawn_prefab("Orc").unwrap();
        let site = |gun| {
            *world
                .get::<LocationComponent>(world.parent(gun).unwrap())
                .unwrap()
        };
        let guns = world.query::<(Entity, &GunComponent)>();
        Self {
            road: first(&world),
            wave: first(&world),
            orc: (first(&world), first(&world)),
            guns: guns
                .map(|(entity, gun)| (site(entity), gun.clone()))
                .collect(),
            score: rules::score(&world).clone(),
            weather: world.resource::<WeatherResource>().unwrap().clone(),
        }
    }
}

/// `Aim::rank`, for a peer's own `March`.
#[inline]
fn rank(aim: Aim, health: &HitPointsComponent, walked: f32, number: u32) -> (f32, u32) {
    let merit = match aim {
        Aim::First => walked,
        Aim::Strongest => health.current as f32,
    };
    (merit, u32::MAX - number)
}

struct Outcome {
    score: ScoreResource,
    /// Each one's place and hit points.
    enemies: Vec<(LocationComponent, u32)>,
    /// Those whose target lives.
    shots: Vec<LocationComponent>,
}

trait Game {
    fn new() -> Self;
    fn frame(&mut self);
    fn outcome(&mut self) -> Outcome;
}

impl Game for World {
    fn new() -> Self {
        level()
    }

    fn frame(&mut self) {
        self.update(STEP);
    }

    fn outcome(&mut self) -> Outcome {
        let enemies = self.query::<(&LocationComponent, &HitPointsComponent)>();
        let shots = self.query::<(&LocationComponent, &ShotComponent)>();
        Outcome {
            score: rules::score(self).clone(),
            enemies: enemies.map(|(&at, health)| (at, health.current)).collect(),
            shots: shots.map(|(&at, _)| at).collect(),
        }
    }
}

fn lap<G: Game>() -> Lap {
    let mut game = G::new();
    (0..FRAMES_TO_FILL).for_each(|_| game.frame());
    let before = game.outcome().score;
    let (time, ()) = timed(|| (0..FRAMES).for_each(|_| game.frame()));
    let Outcome {
        score,
        enemies,
        shots,
    } = game.outcome();
    assert!(
        enemies.len().abs_diff(ENEMIES) < ENEMIES / 20,
        "{} enemies",
        enemies.len()
    );
    assert!(score.points > before.points && score.lives < before.lives);

    let bits = |at: &LocationComponent| u64::from(at.x.to_bits()) * 3 + u64::from(at.y.to_bits());
    let enemies = enemies
        .iter()
        .map(|(at, health)| bits(at) * u64::from(*health));
    let score = [score.points, score.lives, score.spawned].map(u64::from);
    Lap {
        time,
        units: FRAMES * ENEMIES,
        check: enemies.chain(shots.iter().map(bits)).chain(score).sum(),
    }
}

pub(super) fn races() -> [Race; 2] {
    [
        Race::new("game frame, against bevy_ecs", 0.7, lap::<World>)
            .against("bevy_ecs", lap::<bevy::Towers>),
        Race::new("game frame, against hecs", 1.0, lap::<World>)
            .against("hecs", lap::<hecs::Towers>),
    ]
}
