//! Draws a boss's health again whenever it has changed.

use ecs_scene::prelude::*;

use crate::game::enemies::HitPointsComponent;

const WIDTH: u64 = 20;

pub struct HealthBars(Watch);

impl HealthBars {
    pub fn new(world: &mut World) -> Self {
        let bosses = Filter::new().tagged("boss");
        Self(world.watch(bosses.tracking::<HitPointsComponent>()))
    }

    pub fn redraw(&mut self, world: &mut World) {
        let changes = self.0.poll(world);
        for &boss in changes.added() {
            draw(world.get::<HitPointsComponent>(boss), "arrives");
        }
        for &boss in changes.changed() {
            let before = changes.previous::<HitPointsComponent>(boss);
            let note = before.map_or(String::new(), |it| format!("was {}", it.current));
            draw(world.get::<HitPointsComponent>(boss), &note);
        }
        for &boss in changes.removed() {
            draw(world.last::<HitPointsComponent>(boss), "is gone");
        }
    }
}

fn draw(health: Option<&HitPointsComponent>, note: &str) {
    if let Some(&HitPointsComponent { current, max }) = health {
        let filled = (WIDTH * u64::from(current)).div_ceil(max.max(1).into());
        let bar = "#".repeat(filled.min(WIDTH) as usize);
        println!("  Boss [{bar:.<0$}] {current:>3} {note}", WIDTH as usize);
    }
}
