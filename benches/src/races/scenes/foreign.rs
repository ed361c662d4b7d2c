//! Components that hold types with serde's own derives, as those of other crates have.
//!
//! A save reads each such component back, to be sure that it loads again. serde's side does not.

use std::time::Duration;

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};

use super::Components;
use crate::components::{Health, Position, body};

#[derive(Serialize, Deserialize)]
struct Vec3(f32, f32, f32);

#[derive(Serialize, Deserialize)]
struct Color {
    red: u8,
    green: u8,
    blue: u8,
}

#[derive(Component, Serialize, Deserialize)]
struct Transform {
    translation: Vec3,
    scale: Vec3,
}

#[derive(Component, Serialize, Deserialize)]
struct Sprite {
    image: String,
    tint: Color,
    fade: Duration,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Prop {
    transform: Transform,
    sprite: Sprite,
    health: Health,
}

impl Components for Prop {
    const FILE: &str = "foreign.json";
    const ENTITIES: usize = 20_000;

    fn of(nth: usize) -> Self {
        let random = &mut fastrand::Rng::with_seed(nth as u64);
        let size = 1.0 + random.f32();
        Self {
            transform: Transform {
                translation: Vec3(random.f32() * 500.0, 0.0, random.f32() * 500.0),
                scale: Vec3(size, size, size),
            },
            sprite: Sprite {
                image: format!("props/crate_{}.png", nth % 50),
                tint: Color {
                    red: random.u8(..),
                    green: random.u8(..),
                    blue: random.u8(..),
                },
                fade: Duration::from_millis(random.u64(..3000)),
            },
            health: body(nth).2,
        }
    }
}

/// serde reads this through a buffer, so a save also compares what it read with what it wrote.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
enum Outline {
    Sphere { radius: f32 },
    Capsule { radius: f32, height: f32 },
    Mesh { path: String },
}

#[derive(Component, Serialize, Deserialize)]
struct Collider {
    outline: Outline,
    layer: u8,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Trigger {
    position: Position,
    collider: Collider,
    health: Health,
}

impl Components for Trigger {
    const FILE: &str = "tagged.json";
    const ENTITIES: usize = 20_000;

    fn of(nth: usize) -> Self {
        let random = &mut fastrand::Rng::with_seed(nth as u64);
        let ((position, _, health), radius) = (body(nth), f32::from(random.u8(1..)) / 10.0);
        let outline = match random.u8(..3) {
            0 => Outline::Sphere { radius },
            1 => Outline::Capsule {
                radius,
                height: radius * 4.0,
            },
            _ => Outline::Mesh {
                path: format!("meshes/zone_{}.obj", nth % 50),
            },
        };
        let layer = random.u8(..8);
        Self {
            position,
            collider: Collider { outline, layer },
            health,
        }
    }
}
