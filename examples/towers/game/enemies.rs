//! Enemies come in waves, walk the road, and die or get through.

use ecs_scene::prelude::*;

use super::ScoreResource;
use super::map::{LocationComponent, RoadComponent};

/// Sends enemies down a road.
#[derive(Component, Clone, Default)]
pub struct WaveComponent {
    /// Where they walk.
    #[component(on_dead = destroy)]
    pub road: Entity,
    /// The prefab that they are made from.
    pub enemy: PrefabRef,
    /// How many are still to come.
    pub count: u32,
    /// Seconds until the next one.
    pub delay: f32,
    /// Seconds between two.
    pub interval: f32,
}

/// Something for the towers to stop.
#[derive(Component, Clone, Default)]
#[component(replicate)]
pub struct EnemyComponent {
    /// Tiles a second.
    pub speed: f32,
    /// The points and the gold for killing it.
    pub bounty: u32,
    /// What is taken off the damage of each shot.
    pub armour: u32,
}

/// An enemy's health. It dies at 0.
#[derive(Component, Clone, Default, PartialEq)]
#[component(replicate)]
pub struct HitPointsComponent {
    /// What is left.
    pub current: u32,
    /// What a full health bar stands for.
    pub max: u32,
}

/// How far an enemy has come.
#[derive(Component, Clone, Default)]
pub struct MarchComponent {
    /// The road that it is on.
    #[component(on_dead = destroy)]
    pub road: Entity,
    /// The point of the road that it is heading for.
    pub next: usize,
    /// Tiles walked so far.
    pub walked: f32,
    /// How many set out before it. Of two equal targets, a gun takes the lower number.
    pub number: u32,
}

/// `enemy.hit`, `enemy.died` and `enemy.escaped`.
#[derive(Event)]
pub enum EnemyEvents {
    Hit { entity: Entity, damage: u32 },
    Died { entity: Entity, bounty: u32 },
    Escaped { entity: Entity },
}

pub fn send_waves(
    mut waves: View<&mut WaveComponent>,
    roads: View<&RoadComponent>,
    mut score: ResMut<ScoreResource>,
    mut commands: Commands,
    dt: f32,
) {
    for wave in waves.iter_mut().filter(|wave| wave.count > 0) {
        let Some(&start) = roads.get(wave.road).and_then(|road| road.points.first()) else {
            continue;
        };
        wave.delay -= dt;
        while wave.count > 0 && wave.delay <= 0.0 {
            let march = MarchComponent {
                road: wave.road,
                next: 1,
                walked: 0.0,
                number: score.spawned,
            };
            if let Err(error) = commands.spawn_prefab_with(&wave.enemy, (start, march)) {
                eprintln!("A wave is called off: {error}");
                wave.count = 0;
                break;
            }
            score.spawned = score.spawned.wrapping_add(1);
            wave.count -= 1;
            wave.delay += wave.interval;
        }
    }
}

pub fn march(
    mut enemies: View<(
        Entity,
        &EnemyComponent,
        &mut MarchComponent,
        &mut LocationComponent,
    )>,
    roads: View<&RoadComponent>,
    mut commands: Commands,
    dt: f32,
) {
    for (entity, enemy, march, location) in &mut enemies {
        let road = roads.get(march.road);
        let Some(&goal) = road.and_then(|road| road.points.get(march.next)) else {
            commands.emit(EnemyEvents::Escaped { entity });
            continue;
        };
        let step = enemy.speed * dt;
        march.walked += step;
        if location.approach(goal, step) {
            march.next += 1;
        }
    }
}

pub fn take_hits(
    event: On<EnemyEvents>,
    mut enemies: View<(&EnemyComponent, &mut HitPointsComponent)>,
    mut commands: Commands,
) {
    // One that is at 0 already was killed by another shot of this step.
    if let EnemyEvents::Hit { entity, damage } = *event
        && let Some((&EnemyComponent { bounty, armour, .. }, health)) = enemies.get_mut(entity)
        && health.current > 0
    {
        health.current = health.current.saturating_sub(damage.saturating_sub(armour));
        if health.current == 0 {
            commands.emit(EnemyEvents::Died { entity, bounty });
        }
    }
}

/// Also takes enemies off the map.
pub fn keep_score(
    event: On<EnemyEvents>,
    mut score: ResMut<ScoreResource>,
    mut commands: Commands,
) {
    match *event {
        EnemyEvents::Hit { .. } => {}
        EnemyEvents::Died { entity, bounty } => {
            score.points = score.points.saturating_add(bounty);
            score.gold = score.gold.saturating_add(bounty);
            commands.remove_entity(entity);
        }
        EnemyEvents::Escaped { entity } => {
            score.lives = score.lives.saturating_sub(1);
            commands.remove_entity(entity);
        }
    }
}
