//! Armour that wears down, and a marker for the dead.
//!
//! Each field of a `columns` component is an array of its own. `each` walks a query while the
//! callback changes structure: the marker arrives when the walk is over.
//!
//! Output:
//!
//! ```text
//! round 1: Knight 30 hp, 8 armour; Squire 10 hp, 0 armour
//! round 2: Knight 26 hp, 0 armour; Squire is dead
//! round 3: Knight 14 hp, 0 armour; Squire is dead
//! ```

use ecs_core::prelude::*;

#[derive(Component)]
#[component(columns)]
struct HealthComponent {
    current: i32,
}

#[derive(Component)]
#[component(columns)]
struct ArmourComponent {
    points: i32,
}

#[derive(Component)]
struct DeadTag;

const BLOW: i32 = 12;

/// Strikes all the living. Armour takes what it can, and health takes the rest.
fn strike(world: &mut World, _dt: f32) {
    world.each::<(
        Entity,
        &mut HealthComponent,
        &mut ArmourComponent,
        Without<DeadTag>,
    )>(|(entity, health, armour, _), ctx| {
        let absorbed = BLOW.min(*armour.points);
        *armour.points -= absorbed;
        *health.current -= BLOW - absorbed;
        if *health.current <= 0 {
            ctx.add(entity, DeadTag);
        }
    });
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.add_system_fn(strike);

    let mut fighters = Vec::new();
    for (name, current, points) in [("Knight", 30, 20), ("Squire", 18, 4)] {
        let entity = world
            .create_entity(name)?
            .add(HealthComponent { current })
            .add(ArmourComponent { points })
            .id();
        fighters.push((name, entity));
    }

    for round in 1..=3 {
        world.update(1.0);
        let health = world.fields::<HealthComponent>();
        let armour = world.fields::<ArmourComponent>();
        let state = |&(name, entity): &(&str, Entity)| {
            if world.has::<DeadTag>(entity) {
                return format!("{name} is dead");
            }
            format!(
                "{name} {} hp, {} armour",
                health.current[entity], armour.points[entity]
            )
        };
        let states: Vec<String> = fighters.iter().map(state).collect();
        println!("round {round}: {}", states.join("; "));
    }
    Ok(())
}
