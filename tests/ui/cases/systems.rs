use ecs_core::prelude::*;

#[system]
struct OnTheStruct;

#[system]
impl OnTheStruct {}

#[system(nme = "Spin")]
impl System for OnTheStruct {}

struct Generic<T>(T);

#[system]
impl<T: Send + 'static> System for Generic<T> {}

fn main() {
    World::new().add_system(OnTheStruct);
    World::new().add_system(Generic(1));
}
