//! A camera that forgets its target.
//!
//! The component subscribes in its own `on_attach`, so it works however it got there: from code, a
//! scene or a save. The subscription ends when the component goes.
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
    target: Option<Entity>,
}

impl Lifecycle for CameraTargetComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let camera = ctx.owner();
        let Some(target) = self.target else { return };
        println!("{} watches {}", name(ctx, camera), name(ctx, target));

        // `listen_to` hears of this one entity, so the death of a stranger costs nothing.
        ctx.listen_to(target, move |this: &mut Self, _: &EntityDestroyed, ctx| {
            println!("{} loses {}", name(ctx, camera), name(ctx, target));
            this.target = None;
        });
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
    world.remove_entity(hero);

    let target = world
        .get::<CameraTargetComponent>(camera)
        .and_then(|camera| camera.target);
    println!("Camera's target is {target:?}");
    Ok(())
}
