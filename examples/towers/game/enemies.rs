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
    pub enemy: String,
    /// How many are still to come.
    pub count: u32,
    /// Seconds until the next one.
    pub delay: f32,
    /// Seconds between two.
    pub interval: f32,
}

/// Something for the towers to stop.
#[derive(Component, Clone, Default)]
pub struct EnemyComponent {
    /// Tiles a second.
    pub speed: f32,
    /// The points and the gold for killing it.
    pub bounty: u32,
}

/// An enemy's health. It dies at 0.
#[derive(Component, Clone, Default, PartialEq)]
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

#[derive(Default)]
pub struct WaveSystem;

#[system]
impl System for WaveSystem {
    fn on_fixed_update(
        &mut self,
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
}

#[derive(Default)]
pub struct MarchSystem;

#[system(after = WaveSystem)]
impl System for MarchSystem {
    fn on_fixed_update(
        &mut self,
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
}

/// Keeps the score, and takes enemies off the map.
#[derive(Default)]
struct EnemySystem;

#[system]
impl System for EnemySystem {
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
        ctx.listen(|_: &mut Self, event: &EnemyEvents, ctx| match *event {
            EnemyEvents::Hit { entity, damage } => hurt(ctx, entity, damage),
            EnemyEvents::Died { entity, bounty } => {
                if let Some(score) = ctx.resource_mut::<ScoreResource>() {
                    score.points = score.points.saturating_add(bounty);
                    score.gold = score.gold.saturating_add(bounty);
                }
                ctx.remove_entity(entity);
            }
            EnemyEvents::Escaped { entity } => {
                if let Some(score) = ctx.resource_mut::<ScoreResource>() {
                    score.lives = score.lives.saturating_sub(1);
                }
                ctx.remove_entity(entity);
            }
        });
    }
}

fn hurt(ctx: &mut WorldContext, entity: Entity, damage: u32) {
    // One that is at 0 already was killed by another shot of this step.
    if let Some(&EnemyComponent { bounty, .. }) = ctx.get::<EnemyComponent>(entity)
        && let Some(health) = ctx.get_mut::<HitPointsComponent>(entity)
        && health.current > 0
    {
        health.current = health.current.saturating_sub(damage);
        if health.current == 0 {
            ctx.emit(EnemyEvents::Died { entity, bounty });
        }
    }
}
