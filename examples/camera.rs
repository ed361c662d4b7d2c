//! A camera that forgets its target.
//!
//! `on_dead` clears the field when its entity is destroyed, however the field was set: by code, a
//! scene or a save. The death of a stranger costs the camera nothing.
//!
//! Output:
//!
//! ```text
//! Camera watches Hero
//! Drone watches Hero
//! Drone is switched off
//! Camera loses Hero
//! Camera's target is None
//! ```

use ecs_scene::prelude::*;

#[derive(Component, Default)]
struct CameraTargetComponent {
    #[component(on_dead = clear)]
    target: Option<Entity>,
}

impl Lifecycle for CameraTargetComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        if let Some(target) = self.target {
            println!("{} watches {}", name(ctx, ctx.owner()), name(ctx, target));
        }
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        if ctx.cause() == Cause::Removed {
            println!("{} is switched off", name(ctx, ctx.owner()));
        }
    }
}

fn name(ctx: &WorldContext, entity: Entity) -> String {
    ctx.name(entity).unwrap_or("Something").to_owned()
}

// The cameras come before their target: hooks wait until the whole scene is in place.
const SCENE: &str = r#"{
  "entities": {
    "Camera": { "components": { "CameraTarget": { "target": "Hero" } } },
    "Drone": { "components": { "CameraTarget": { "target": "Hero" } } },
    "Hero": { "components": {} }
  }
}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let instance = world.instantiate(&Scene::parse(SCENE)?)?;
    let &[camera, drone, hero] = instance.entities() else {
        unreachable!("the scene has three entities");
    };

    world.remove::<CameraTargetComponent>(drone);
    for watcher in world.referrers::<CameraTargetComponent>(hero) {
        println!("{} loses Hero", world.name(watcher).unwrap_or("Something"));
    }
    world.remove_entity(hero);

    let target = world
        .get::<CameraTargetComponent>(camera)
        .and_then(|camera| camera.target);
    println!("Camera's target is {target:?}");
    Ok(())
}
