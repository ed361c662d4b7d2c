//! The data of the races. Every library stores the very same types.

use serde::{Deserialize, Serialize};

macro_rules! components {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Default, PartialEq)]
        #[derive(ecs_scene::prelude::Component, bevy_ecs::prelude::Component, shipyard::Component)]
        $item
    )*};
}

components! {
    #[derive(Serialize, Deserialize)]
    pub struct Position { pub x: f32, pub y: f32, pub z: f32 }

    #[derive(Serialize, Deserialize)]
    pub struct Velocity { pub x: f32, pub y: f32, pub z: f32 }

    #[derive(Serialize, Deserialize)]
    pub struct Health { pub current: i32, pub max: i32 }

    pub struct Shield { pub strength: u32 }

    pub struct Mark0;
    pub struct Mark1;
    pub struct Mark2;
    pub struct Mark3;
    pub struct Mark4;
    pub struct Mark5;
    pub struct Mark6;
    pub struct Mark7;
    pub struct Mark8;
    pub struct Mark9;
}

/// Evaluates `$add` with `$mark` bound to each marker whose bit is set: 1,024 possible tables.
macro_rules! for_each_mark {
    ($bits:expr, $mark:ident => $add:expr) => {
        $crate::components::for_each_mark!($bits, $mark => $add;
            0 Mark0 1 Mark1 2 Mark2 3 Mark3 4 Mark4 5 Mark5 6 Mark6 7 Mark7 8 Mark8 9 Mark9)
    };
    ($bits:expr, $mark:ident => $add:expr; $($bit:literal $name:ident)*) => {{$(
        if $bits & (1 << $bit) != 0 {
            let $mark = $crate::components::$name;
            $add;
        }
    )*}};
}
pub(crate) use for_each_mark;

pub type Body = (Position, Velocity, Health);

/// The components of the nth entity.
#[inline]
pub fn body(nth: usize) -> Body {
    let x = nth as i32 as f32;
    (
        Position {
            x,
            y: x * 0.5,
            z: 1.25,
        },
        Velocity {
            x: 1.5,
            y: -0.75,
            z: x * 0.125,
        },
        Health {
            current: nth as i32 & 127,
            max: 200,
        },
    )
}

#[inline]
pub fn advance(position: &mut Position, velocity: &Velocity) {
    const DT: f32 = 1.0 / 60.0;
    position.x += velocity.x * DT;
    position.y += velocity.y * DT;
    position.z += velocity.z * DT;
}

/// Mixes one entity's values into 32 bits. Sums of these compare worlds in any order.
pub fn digest((position, velocity, health): (&Position, &Velocity, &Health)) -> u64 {
    let floats = [
        position.x, position.y, position.z, velocity.x, velocity.y, velocity.z,
    ];
    let words = floats
        .map(f32::to_bits)
        .into_iter()
        .chain([health.current as u32, health.max as u32]);
    words
        .fold(1, |mixed: u32, word| {
            (mixed.rotate_left(5) ^ word).wrapping_mul(0x9E37_79B9)
        })
        .into()
}
