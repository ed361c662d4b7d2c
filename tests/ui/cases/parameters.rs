use ecs_core::prelude::*;
use ecs_core::{Bundle, Or, Query, Res, View};

#[derive(Component)]
struct Health(u32);

struct Wind;

struct NotAParameter;

#[system]
impl System for NotAParameter {
    fn on_update(&mut self, _: Res<Wind>, _wind: Wind, _dt: f32) {}
}

struct NotAQuery;

#[system]
impl System for NotAQuery {
    fn on_update(&mut self, all: View<Health>) {
        all.iter().count();
    }
}

struct Mixed;

#[system(after = Mixed)]
impl System for Mixed {
    fn on_update(&mut self, _world: &mut World, _wind: Res<Wind>) {}

    fn on_fixed_update(&mut self, _all: View<&Health>, _wind: &Wind) {}

    fn on_shutdown(&mut self, _wind: Res<Wind>) {}
}

struct Fallible;

#[system(before = Wind)]
impl System for Fallible {}

#[system]
impl System for Box<Fallible> {
    fn on_update(&mut self, _wind: Res<Wind>) -> Result<(), ()> {
        Ok(())
    }
}

#[derive(Query)]
enum Either {}

#[derive(Bundle)]
struct Borrowed<'a>(&'a Health);

fn main() {
    let mut world = World::new();
    world.add_system(Mixed);
    world.query::<Either>();
    world.query::<Or<(&Health,)>>();
    world.run(|_dt: f32| {});
    world.run(by_reference);
}

// The error for a closure holds the file's full path, whose length decides the error's layout.
fn by_reference(_wind: &Wind) {}
