//! Physics that is told when something starts or stops being a body.
//!
//! A body is whatever has `position` and `velocity`. The filter names them as a scene would, and
//! four signals tell arriving whole from gaining the missing part, and leaving from losing one.
//!
//! Output:
//!
//! ```text
//! Ball joins the world as a body
//! Crate is set in motion
//! Ball is at 10
//! Crate is at 0
//! Crate comes to rest
//! Ball leaves the world at 10
//! ```

use ecs_core::prelude::*;

#[derive(Component)]
struct PositionComponent {
    x: f32,
}

#[derive(Component)]
struct VelocityComponent {
    x: f32,
}

struct PhysicsSystem;

impl System for PhysicsSystem {
    fn on_update(&mut self, world: &mut World, dt: f32) {
        for (position, velocity) in
            world.query_mut::<(&mut PositionComponent, &VelocityComponent)>()
        {
            position.x += velocity.x * dt;
        }
    }
}

fn say(ctx: &WorldContext, entity: Entity, what: &str) {
    println!("{} {what}", ctx.name(entity).unwrap_or("Something"));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.add_system(PhysicsSystem);

    let bodies = Filter::named(["position", "velocity"])?;
    world.on_entity_added(bodies.clone(), |entity, ctx| {
        say(ctx, entity, "joins the world as a body")
    });
    world.on_component_added(bodies.clone(), |entity, ctx| {
        say(ctx, entity, "is set in motion")
    });
    world.on_component_removed(bodies.clone(), |entity, ctx| {
        say(ctx, entity, "comes to rest")
    });
    world.on_entity_removed(bodies.clone(), |entity, ctx| {
        if let Some(position) = ctx.get::<PositionComponent>(entity) {
            say(ctx, entity, &format!("leaves the world at {}", position.x));
        }
    });

    let ball = EntityBuilder::named("Ball").add(PositionComponent { x: 0.0 });
    let ball = world.add_entity(ball.add(VelocityComponent { x: 1.0 }))?;
    let cargo =
        world.add_entity(EntityBuilder::named("Crate").add(PositionComponent { x: 5.0 }))?;
    world.add(cargo, VelocityComponent { x: -0.5 })?;

    for _ in 0..10 {
        world.update(1.0);
    }
    for entity in world.matching(&bodies) {
        if let (Some(name), Some(position)) =
            (world.name(entity), world.get::<PositionComponent>(entity))
        {
            println!("{name} is at {}", position.x);
        }
    }

    world.remove::<VelocityComponent>(cargo);
    world.remove_entity(ball);
    Ok(())
}
