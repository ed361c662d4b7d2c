//! The game on bevy_ecs: a chain of systems, with commands and messages, on one thread.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;

use super::rules::enemies::{EnemyComponent, HitPointsComponent};
use super::rules::map::LocationComponent;
use super::rules::towers::{Aim, Ammunition};
use super::rules::{STEP, ScoreResource};
use super::{Game, Level, Outcome, rank};

#[derive(Component, Clone, Copy)]
struct Location(LocationComponent);
#[derive(Component)]
struct Road(Vec<LocationComponent>);
#[derive(Component, Clone)]
struct Enemy(EnemyComponent);
#[derive(Component, Clone)]
struct HitPoints(HitPointsComponent);

#[derive(Component)]
struct Wave {
    road: Entity,
    enemy: (Enemy, HitPoints),
    count: u32,
    delay: f32,
    interval: f32,
}

#[derive(Component)]
struct March {
    road: Entity,
    next: usize,
    walked: f32,
    number: u32,
}

#[derive(Component)]
struct Gun {
    aim: Aim,
    range: f32,
    reload: f32,
    cooldown: f32,
    shot: Ammunition,
    target: Option<Entity>,
}

#[derive(Component)]
struct Shot {
    target: Entity,
    ammunition: Ammunition,
}

#[derive(Resource)]
struct Score(ScoreResource);
#[derive(Resource)]
struct Visibility(f32);

#[derive(Message)]
struct Hit(Entity, u32);
#[derive(Message)]
struct Died(Entity, u32);
#[derive(Message)]
struct Escaped(Entity);

fn send_waves(
    mut waves: Query<&mut Wave>,
    roads: Query<&Road>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for mut wave in waves.iter_mut().filter(|wave| wave.count > 0) {
        let Some(&start) = roads.get(wave.road).ok().and_then(|road| road.0.first()) else {
            continue;
        };
        wave.delay -= STEP;
        while wave.count > 0 && wave.delay <= 0.0 {
            let march = March {
                road: wave.road,
                next: 1,
                walked: 0.0,
                number: score.0.spawned,
            };
            commands.spawn((wave.enemy.clone(), Location(start), march));
            score.0.spawned += 1;
            wave.count -= 1;
            wave.delay += wave.interval;
        }
    }
}

fn march(
    mut enemies: Query<(Entity, &Enemy, &mut March, &mut Location)>,
    roads: Query<&Road>,
    mut escaped: MessageWriter<Escaped>,
) {
    for (entity, enemy, mut march, mut location) in &mut enemies {
        let road = roads.get(march.road).ok();
        let Some(&goal) = road.and_then(|road| road.0.get(march.next)) else {
            escaped.write(Escaped(entity));
            continue;
        };
        let step = enemy.0.speed * STEP;
        march.walked += step;
        if location.0.approach(goal, step) {
            march.next += 1;
        }
    }
}

fn lose_lives(
    mut escaped: MessageReader<Escaped>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for &Escaped(entity) in escaped.read() {
        score.0.lives -= 1;
        commands.entity(entity).despawn();
    }
}

type Target<'a> = (Entity, &'a Location, &'a HitPoints, &'a March);

fn fire(
    mut guns: Query<(&ChildOf, &mut Gun)>,
    enemies: Query<Target>,
    locations: Query<&Location>,
    visibility: Res<Visibility>,
    mut commands: Commands,
) {
    for (tower, mut gun) in &mut guns {
        gun.cooldown = (gun.cooldown - STEP).max(0.0);
        if gun.cooldown > 0.0 {
            continue;
        }
        let Ok(&here) = locations.get(tower.parent()) else {
            continue;
        };
        let range = gun.range * visibility.0;
        let in_range = |(_, at, ..): &Target| here.0.distance_squared(at.0) <= range * range;
        let rank =
            |(_, _, health, march): &Target| rank(gun.aim, &health.0, march.walked, march.number);
        let kept = gun
            .target
            .and_then(|it| enemies.get(it).ok())
            .filter(in_range);
        let best = || {
            let better = |best, enemy| {
                if rank(&enemy) > rank(&best) {
                    enemy
                } else {
                    best
                }
            };
            enemies.iter().filter(in_range).reduce(better)
        };
        gun.target = kept.or_else(best).map(|enemy| enemy.0);
        if let Some(target) = gun.target {
            let ammunition = gun.shot;
            commands.spawn((here, Shot { target, ammunition }));
            gun.cooldown = gun.reload;
        }
    }
}

fn fly(
    mut shots: Query<(Entity, &Shot, &mut Location)>,
    targets: Query<&Location, Without<Shot>>,
    mut hits: MessageWriter<Hit>,
    mut commands: Commands,
) {
    for (entity, shot, mut location) in &mut shots {
        let Ammunition { damage, speed } = shot.ammunition;
        let Ok(goal) = targets.get(shot.target) else {
            commands.entity(entity).despawn();
            continue;
        };
        if location.0.approach(goal.0, speed * STEP) {
            commands.entity(entity).despawn();
            hits.write(Hit(shot.target, damage));
        }
    }
}

fn hurt(
    mut hits: MessageReader<Hit>,
    mut enemies: Query<(&Enemy, &mut HitPoints)>,
    mut died: MessageWriter<Died>,
) {
    for &Hit(entity, damage) in hits.read() {
        if let Ok((enemy, mut health)) = enemies.get_mut(entity)
            && health.0.current > 0
        {
            health.0.current = health
                .0
                .current
                .saturating_sub(damage.saturating_sub(enemy.0.armour));
            if health.0.current == 0 {
                died.write(Died(entity, enemy.0.bounty));
            }
        }
    }
}

fn pay(mut died: MessageReader<Died>, mut score: ResMut<Score>, mut commands: Commands) {
    for &Died(entity, bounty) in died.read() {
        score.0.points += bounty;
        score.0.gold += bounty;
        commands.entity(entity).despawn();
    }
}

pub struct Towers(World, Schedule);

impl Game for Towers {
    fn new() -> Self {
        let level = Level::new();
        let mut world = World::new();
        world.insert_resource(Score(level.score));
        world.insert_resource(Visibility(level.weather.visibility));
        world.init_resource::<Messages<Hit>>();
        world.init_resource::<Messages<Died>>();
        world.init_resource::<Messages<Escaped>>();
        let road = world.spawn(Road(level.road.points)).id();
        world.spawn(Wave {
            road,
            enemy: (Enemy(level.orc.0), HitPoints(level.orc.1)),
            count: level.wave.count,
            delay: level.wave.delay,
            interval: level.wave.interval,
        });
        for (site, gun) in level.guns {
            world.spawn(Location(site)).with_child(Gun {
                aim: gun.aim,
                range: gun.range,
                reload: gun.reload,
                cooldown: gun.cooldown,
                shot: gun.shot,
                target: None,
            });
        }
        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.add_systems((send_waves, march, lose_lives, fire, fly, hurt, pay).chain());
        Self(world, schedule)
    }

    fn frame(&mut self) {
        let Self(world, schedule) = self;
        schedule.run(world);
        world.resource_mut::<Messages<Hit>>().update();
        world.resource_mut::<Messages<Died>>().update();
        world.resource_mut::<Messages<Escaped>>().update();
        world.clear_trackers();
    }

    fn outcome(&mut self) -> Outcome {
        let world = &mut self.0;
        let mut enemies = world.query::<(&Location, &HitPoints)>();
        let mut shots = world.query::<(&Location, &Shot)>();
        let shots = shots
            .iter(world)
            .filter(|(_, shot)| world.get_entity(shot.target).is_ok());
        Outcome {
            score: world.resource::<Score>().0.clone(),
            enemies: enemies
                .iter(world)
                .map(|(at, health)| (at.0, health.0.current))
                .collect(),
            shots: shots.map(|(at, _)| at.0).collect(),
        }
    }
}
