//! The components of a level, and the systems that it starts by using them.

use ecs_scene::prelude::*;
use macroquad::math::{Rect, Vec2, vec2};

/// The size of the field, in the units of the level.
pub const FIELD: Vec2 = vec2(24.0, 14.0);

/// Seconds after a hit in which the player cannot be hit again.
const RECOVERY: f32 = 1.0;

/// The way that the keys point.
pub struct Steering(pub Vec2);

/// The centre, from the top left of the field.
#[derive(Component, Clone, Default)]
pub struct PositionComponent {
    x: f32,
    y: f32,
}

/// What is drawn, and what touches.
#[derive(Component, Clone)]
pub struct ShapeComponent {
    pub form: Form,
    #[component(default = [1.0, 1.0])]
    size: [f32; 2],
    #[component(default = [0.45, 0.48, 0.56])]
    pub color: [f32; 3],
}

#[derive(Data, Clone, Default)]
pub enum Form {
    #[default]
    Box,
    Disc,
}

/// Steered by the keys.
#[derive(Component, Clone)]
pub struct PlayerComponent {
    #[component(default = 6.0)]
    speed: f32,
    pub coins: u32,
}

#[derive(Component, Clone)]
pub struct HealthComponent {
    #[component(default = 3)]
    pub max: u8,
    lost: u8,
    /// Seconds until the next hit can land.
    pub recovering: f32,
}

impl HealthComponent {
    pub fn left(&self) -> u8 {
        self.max.saturating_sub(self.lost)
    }
}

/// Blocks the player.
#[derive(Component)]
struct WallComponent;

/// Collected on touch.
#[derive(Component)]
pub struct CoinComponent;

/// Hurts on touch.
#[derive(Component, Clone)]
struct HazardComponent {
    #[component(default = 1)]
    damage: u8,
}

/// Walks to and fro between two points.
#[derive(Component, Clone)]
struct PatrolComponent {
    from: [f32; 2],
    to: [f32; 2],
    #[component(default = 2.0)]
    speed: f32,
    returning: bool,
}

/// The box around a shape.
pub fn bounds(position: &PositionComponent, shape: &ShapeComponent) -> Rect {
    let [width, height] = shape.size;
    Rect::new(
        position.x - width / 2.0,
        position.y - height / 2.0,
        width,
        height,
    )
}

#[derive(Default)]
struct PlayerSystem;

#[system]
impl System for PlayerSystem {
    fn on_fixed_update(
        &mut self,
        mut players: View<(
            &PlayerComponent,
            &mut PositionComponent,
            &ShapeComponent,
            Without<WallComponent>,
        )>,
        walls: View<(&PositionComponent, &ShapeComponent, With<WallComponent>)>,
        steering: Res<Steering>,
        dt: f32,
    ) {
        for (player, position, shape, ()) in &mut players {
            // One axis at a time, to slide along walls.
            for axis in [Vec2::X, Vec2::Y] {
                let before = bounds(position, shape);
                let after = before.offset(steering.0 * axis * player.speed * dt);
                // A wall that an edit drops on the player must let them out.
                let blocks = |wall: Rect| wall.overlaps(&after) && !wall.overlaps(&before);
                if !walls
                    .iter()
                    .any(|(at, shape, ())| blocks(bounds(at, shape)))
                {
                    let half = after.size() / 2.0;
                    (position.x, position.y) = after.center().min(FIELD - half).max(half).into();
                }
            }
        }
    }
}

#[derive(Default)]
struct CoinSystem;

#[system(after = PlayerSystem)]
impl System for CoinSystem {
    fn on_fixed_update(
        &mut self,
        mut players: View<(&mut PlayerComponent, &PositionComponent, &ShapeComponent)>,
        coins: View<(
            Entity,
            &PositionComponent,
            &ShapeComponent,
            With<CoinComponent>,
        )>,
        mut commands: Commands,
    ) {
        for (player, position, shape) in &mut players {
            let area = bounds(position, shape);
            for (coin, position, shape, ()) in &coins {
                if bounds(position, shape).overlaps(&area) {
                    player.coins = player.coins.saturating_add(1);
                    commands.remove_entity(coin);
                }
            }
        }
    }
}

#[derive(Default)]
struct HealthSystem;

#[system(after = PlayerSystem)]
impl System for HealthSystem {
    fn on_fixed_update(
        &mut self,
        mut living: View<(
            Entity,
            &mut HealthComponent,
            &PositionComponent,
            &ShapeComponent,
        )>,
        hazards: View<(&HazardComponent, &PositionComponent, &ShapeComponent)>,
        mut commands: Commands,
        dt: f32,
    ) {
        for (entity, health, position, shape) in &mut living {
            health.recovering = (health.recovering - dt).max(0.0);
            let area = bounds(position, shape);
            if health.recovering == 0.0
                && let Some((hazard, ..)) = hazards
                    .iter()
                    .find(|(_, at, shape)| bounds(at, shape).overlaps(&area))
            {
                health.lost = health.lost.saturating_add(hazard.damage);
                health.recovering = RECOVERY;
                if health.left() == 0 {
                    commands.remove_entity(entity);
                }
            }
        }
    }
}

#[derive(Default)]
struct PatrolSystem;

#[system]
impl System for PatrolSystem {
    fn on_fixed_update(
        &mut self,
        mut guards: View<(&mut PositionComponent, &mut PatrolComponent)>,
        dt: f32,
    ) {
        for (position, patrol) in &mut guards {
            let goal = Vec2::from(if patrol.returning {
                patrol.from
            } else {
                patrol.to
            });
            let here = vec2(position.x, position.y);
            let step = patrol.speed * dt;
            if here.distance(goal) <= step {
                patrol.returning = !patrol.returning;
            } else {
                (position.x, position.y) = (here + (goal - here).normalize_or_zero() * step).into();
            }
        }
    }
}
