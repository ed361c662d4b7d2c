//! Where things are, and what moves them.

use ecs_scene::prelude::*;

use crate::scenery::{MeshPrimitiveComponent, Point};

/// A point or a direction: x, y (up) and z.
pub type Vec3 = [f32; 3];

/// Where an entity is. One that lacks this is where its mesh is.
#[derive(Component, Default)]
pub struct PositionComponent {
    x: f32,
    y: f32,
    z: f32,
}

/// Steady motion, in units a second.
#[derive(Component, Default)]
pub struct VelocityComponent {
    x: f32,
    y: f32,
    z: f32,
}

/// Lets the keys move an entity over the ground.
#[derive(Component)]
pub struct KeyboardMoverComponent {
    /// Units a second.
    #[component(default = 4.0)]
    speed: f32,
    /// Whether the mesh turns to face the way it goes.
    #[component(default = true)]
    face_motion: bool,
}

/// The direction that the player holds. As a resource, it is never saved.
#[derive(Default, Clone, Copy)]
pub struct Keys {
    pub x: f32,
    pub z: f32,
}

#[derive(Default)]
struct VelocitySystem;

#[system]
impl System for VelocitySystem {
    fn on_update(&mut self, world: &mut World, dt: f32) {
        for entity in enabled::<VelocityComponent>(world) {
            if let Some(&VelocityComponent { x, y, z }) = world.get::<VelocityComponent>(entity) {
                shift(world, entity, [x * dt, y * dt, z * dt]);
            }
        }
    }
}

#[derive(Default)]
struct KeyboardMoverSystem;

#[system]
impl System for KeyboardMoverSystem {
    fn on_update(&mut self, world: &mut World, dt: f32) {
        let Keys { x, z } = world.resource::<Keys>().copied().unwrap_or_default();
        if x == 0.0 && z == 0.0 {
            return;
        }
        for entity in enabled::<KeyboardMoverComponent>(world) {
            let Some(mover) = world.get::<KeyboardMoverComponent>(entity) else {
                continue;
            };
            let step = mover.speed * dt / x.hypot(z);
            if mover.face_motion
                && let Some(mesh) = world.get_mut::<MeshPrimitiveComponent>(entity)
            {
                mesh.rotation[1] = x.atan2(z);
            }
            shift(world, entity, [x * step, 0.0, z * step]);
        }
    }
}

/// The entities whose `T` is not switched off with `"_enabled": false`, in creation order.
pub fn enabled<T: Component>(world: &World) -> Vec<Entity> {
    let mut entities = world.matching(&Filter::new().with::<T>());
    entities.retain(|&entity| world.is_enabled::<T>(entity));
    entities
}

/// An entity's `Position`, or else that of its mesh.
pub fn place(world: &World, entity: Entity) -> Option<Vec3> {
    match world.get::<PositionComponent>(entity) {
        Some(position) => Some([position.x, position.y, position.z]),
        None => Some(world.get::<MeshPrimitiveComponent>(entity)?.position.into()),
    }
}

pub fn add(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

pub fn distance(a: Vec3, b: Vec3) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

fn shift(world: &mut World, entity: Entity, step: Vec3) {
    let Some([x, y, z]) = place(world, entity).map(|place| add(place, step)) else {
        return;
    };
    if let Some(position) = world.get_mut::<PositionComponent>(entity) {
        *position = PositionComponent { x, y, z };
    }
    if let Some(mesh) = world.get_mut::<MeshPrimitiveComponent>(entity) {
        mesh.position = Point::List([x, y, z]);
    }
}
