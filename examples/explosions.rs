//! Explosions where removed enemies stood.
//!
//! A watch reports which entities have left a filter since it was last polled. They are dead by
//! then, yet `last` still reads their final values.
//!
//! Output:
//!
//! ```text
//! tick 1: enemies 3, explosions 0
//! boom at (10, 2)
//! tick 2: enemies 2, explosions 1
//! tick 3: enemies 2, explosions 1
//! boom at (12, 1)
//! tick 4: enemies 1, explosions 2
//! ```

use ecs_core::prelude::*;

#[derive(Component, Clone, Copy)]
struct PositionComponent {
    x: f32,
    y: f32,
}

#[derive(Component)]
struct EnemyComponent {
    speed: f32,
}

#[derive(Component)]
struct ExplosionTag;

const MINEFIELD: f32 = 10.0;

/// Enemies walk until they reach the mines. This system knows nothing of explosions.
fn march(world: &mut World, dt: f32) {
    world.each::<(Entity, &mut PositionComponent, &EnemyComponent)>(
        |(entity, position, enemy), ctx| {
            position.x += enemy.speed * dt;
            if position.x >= MINEFIELD {
                ctx.remove_entity(entity);
            }
        },
    );
}

fn main() {
    let mut world = World::new();
    for (y, speed) in [(0.0, 1.0), (1.0, 3.0), (2.0, 5.0)] {
        world.spawn((PositionComponent { x: 0.0, y }, EnemyComponent { speed }));
    }
    world.add_system_fn(march);

    let mut enemies = world.watch(Filter::new().with::<EnemyComponent>());
    world.add_system_fn(move |world, _dt| {
        let changes = enemies.poll(world);
        for &enemy in changes.removed() {
            if let Some(&position) = world.last::<PositionComponent>(enemy) {
                println!("boom at ({}, {})", position.x, position.y);
                world.spawn((position, ExplosionTag));
            }
        }
    });

    for tick in 1..=4 {
        world.update(1.0);
        let enemies = world
            .matching(&Filter::new().with::<EnemyComponent>())
            .len();
        let explosions = world.matching(&Filter::new().with::<ExplosionTag>()).len();
        println!("tick {tick}: enemies {enemies}, explosions {explosions}");
    }
}
