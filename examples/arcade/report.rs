//! Puts the world and its events into words.

use ecs_scene::prelude::*;

use crate::camera::ArcCameraComponent;
use crate::health::{HealthComponent, HealthEvents};
use crate::movement::{Vec3, VelocityComponent, place};

/// Prints each wound, cure and death from now on.
pub fn narrate(world: &mut World) -> Subscription {
    world.on(|event: &HealthEvents, ctx| match *event {
        HealthEvents::Damaged { entity, amount, hp } => {
            println!(
                "  {} loses {amount} hp and has {hp} left",
                label(ctx.name(entity))
            );
        }
        HealthEvents::Healed { entity, amount, hp } => {
            println!(
                "  {} regains {amount} hp and has {hp}",
                label(ctx.name(entity))
            );
        }
        HealthEvents::Died { entity } => println!("  {} dies", label(ctx.name(entity))),
    })
}

/// A line for each entity that lives, moves or watches.
pub fn describe(world: &World) -> String {
    let mut text = String::new();
    for entity in world.matching(&Filter::new()) {
        let mut facts = Vec::new();
        let health = world.get::<HealthComponent>(entity);
        if health.is_some() || world.has::<VelocityComponent>(entity) {
            facts.extend(place(world, entity).map(|place| format!("is at {}", point(place))));
        }
        facts.extend(health.map(|health| format!("has {} of {} hp", health.hp, health.max_hp())));
        facts.extend(
            world
                .get::<ArcCameraComponent>(entity)
                .map(|camera| view(world, camera)),
        );
        if !facts.is_empty() {
            text += &format!("  {} {}\n", label(world.name(entity)), facts.join(" and "));
        }
    }
    text
}

fn view(world: &World, camera: &ArcCameraComponent) -> String {
    let Some(target) = camera.target else {
        return "has no target".into();
    };
    let target = label(world.name(target));
    match (camera.look_at, camera.eye) {
        (Some(at), Some(eye)) => format!("looks at {target} {} from {}", point(at), point(eye)),
        _ => format!("has {target} as its target"),
    }
}

fn label(name: Option<&str>) -> &str {
    name.unwrap_or("(unnamed)")
}

fn point(point: Vec3) -> String {
    // Adding zero turns the -0 that rounding can leave into 0.
    let [x, y, z] = point.map(|value| (value * 10.0).round() / 10.0 + 0.0);
    format!("({x}, {y}, {z})")
}
