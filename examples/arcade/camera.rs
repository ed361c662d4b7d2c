//! A camera that watches another entity: a reference that clears itself, and a system.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_3};

use ecs_scene::prelude::*;

use crate::movement::{Vec3, add, enabled, place};

/// A camera on a sphere around the point that it looks at.
#[derive(Component)]
pub struct ArcCameraComponent {
    /// The entity to look at.
    #[component(on_dead = clear)]
    pub target: Option<Entity>,
    /// Whether the camera travels with its target. If not, it stays put and only turns.
    #[component(default = true)]
    follow: bool,
    /// The radius of the sphere.
    #[component(default = 15.0)]
    distance: f32,
    /// The angle around the vertical axis, in radians.
    #[component(default = FRAC_PI_2)]
    alpha: f32,
    /// The angle down from straight above, in radians.
    #[component(default = FRAC_PI_3)]
    beta: f32,
    /// Added to the target's place, to look at a head rather than at feet.
    target_offset: Vec3,
    /// The point that the camera looks at. Updates set it.
    pub look_at: Option<Vec3>,
    /// Where the camera stands. Updates set it.
    pub eye: Option<Vec3>,
}

impl ArcCameraComponent {
    fn aim(&mut self, place: Vec3) {
        let look_at = add(place, self.target_offset);
        self.look_at = Some(look_at);
        if self.follow || self.eye.is_none() {
            let across = self.distance * self.beta.sin();
            let up = self.distance * self.beta.cos();
            let arm = [across * self.alpha.cos(), up, across * self.alpha.sin()];
            self.eye = Some(add(look_at, arm));
        }
    }
}

#[derive(Default)]
struct ArcCameraSystem;

#[system]
impl System for ArcCameraSystem {
    fn on_update(&mut self, world: &mut World, _dt: f32) {
        for entity in enabled::<ArcCameraComponent>(world) {
            let target = world
                .get::<ArcCameraComponent>(entity)
                .and_then(|camera| camera.target);
            if let Some(place) = target.and_then(|target| place(world, target))
                && let Some(camera) = world.get_mut::<ArcCameraComponent>(entity)
            {
                camera.aim(place);
            }
        }
    }

    /// Last, so that it sees where this update has moved things.
    fn priority(&self) -> i32 {
        -10
    }
}
