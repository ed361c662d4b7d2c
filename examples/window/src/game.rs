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
#[derive(Component, Default)]
pub struct PositionComponent {
    x: f32,
    y: f32,
}

/// What is drawn, and what touches.
#[derive(Component)]
pub struct ShapeComponent {
    pub form: Form,
    #[component(default = [1.0, 1.0])]
    size: [f32; 2],
    #[component(default = [0.45, 0.48, 0.56])]
    pub color: [f32; 3],
}

#[derive(Data, Default)]
pub enum Form {
    #[default]
    Box,
    Disc,
}

/// Steered by the keys.
#[derive(Component)]
pub struct PlayerComponent {
    #[component(default = 6.0)]
    speed: f32,
    pub coins: u32,
}

#[derive(Component)]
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
#[derive(Component)]
struct HazardComponent {
    #[component(default = 1)]
    damage: u8,
}

/// Walks to and fro between two points.
#[derive(Component)]
struct PatrolComponent {
    from: [f32; 2],
    to: [f32; 2],
    #[component(default = 2.0)]
    speed: f32,
    returning: bool,
}

#[derive(Event)]
enum HealthInputEvents {
    Damage { entity: Entity, amount: u8 },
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

fn bounds_of(world: &World, entity: Entity) -> Option<Rect> {
    Some(bounds(
        world.get::<PositionComponent>(entity)?,
        world.get::<ShapeComponent>(entity)?,
    ))
}

/// The entities with a `T` that overlap `area`.
fn touching<T: Component>(world: &World, area: Rect) -> Vec<Entity> {
    let mut entities = world.matching(&Filter::new().with::<T>());
    entities.retain(|&entity| bounds_of(world, entity).is_some_and(|other| other.overlaps(&area)));
    entities
}

#[derive(Default)]
struct PlayerSystem;

#[system]
impl System for PlayerSystem {
    fn on_update(&mut self, world: &mut World, dt: f32) {
        let way = world
            .resource::<Steering>()
            .map_or(Vec2::ZERO, |steering| steering.0);
        for player in world.matching(&Filter::new().with::<PlayerComponent>()) {
            let speed = world
                .get::<PlayerComponent>(player)
                .map_or(0.0, |player| player.speed);
            // One axis at a time, to slide along walls.
            walk(world, player, way * Vec2::X * speed * dt);
            walk(world, player, way * Vec2::Y * speed * dt);
            meet(world, player);
        }
    }
}

fn walk(world: &mut World, player: Entity, step: Vec2) {
    let Some(before) = bounds_of(world, player) else {
        return;
    };
    // A wall that an edit drops on the player must let them out.
    let inside = touching::<WallComponent>(world, before);
    let walls = touching::<WallComponent>(world, before.offset(step));
    if walls.iter().all(|wall| inside.contains(wall))
        && let Some(position) = world.get_mut::<PositionComponent>(player)
    {
        position.x = (position.x + step.x)
            .min(FIELD.x - before.w / 2.0)
            .max(before.w / 2.0);
        position.y = (position.y + step.y)
            .min(FIELD.y - before.h / 2.0)
            .max(before.h / 2.0);
    }
}

fn meet(world: &mut World, entity: Entity) {
    let Some(area) = bounds_of(world, entity) else {
        return;
    };
    for coin in touching::<CoinComponent>(world, area) {
        world.remove_entity(coin);
        if let Some(player) = world.get_mut::<PlayerComponent>(entity) {
            player.coins = player.coins.saturating_add(1);
        }
    }
    for hazard in touching::<HazardComponent>(world, area) {
        if let Some(&HazardComponent { damage }) = world.get::<HazardComponent>(hazard) {
            world.emit(HealthInputEvents::Damage {
                entity,
                amount: damage,
            });
        }
    }
}

#[derive(Default)]
struct HealthSystem;

#[system]
impl System for HealthSystem {
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
        ctx.listen(|_: &mut Self, event: &HealthInputEvents, ctx| {
            let &HealthInputEvents::Damage { entity, amount } = event;
            if let Some(health) = ctx.get_mut::<HealthComponent>(entity)
                && health.recovering <= 0.0
            {
                health.lost = health.lost.saturating_add(amount);
                health.recovering = RECOVERY;
                if health.left() == 0 {
                    ctx.remove_entity(entity);
                }
            }
        });
    }

    fn on_update(&mut self, world: &mut World, dt: f32) {
        for health in world.query_mut::<&mut HealthComponent>() {
            health.recovering = (health.recovering - dt).max(0.0);
        }
    }
}

#[derive(Default)]
struct PatrolSystem;

#[system]
impl System for PatrolSystem {
    fn on_update(&mut self, world: &mut World, dt: f32) {
        for (position, patrol) in
            world.query_mut::<(&mut PositionComponent, &mut PatrolComponent)>()
        {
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
