use std::sync::{Arc, Mutex};

use ecs_scene::prelude::*;

#[derive(Component, Clone)]
struct SharedComponent {
    #[component(skip)]
    targets: Arc<Mutex<Vec<Entity>>>,
    #[component(skip)]
    callback: Option<Arc<dyn Fn(Entity) + Send + Sync>>,
}

struct Ring<T>(Vec<T>);

#[derive(Component)]
#[component(transient)]
struct TrailComponent {
    recent: Option<Ring<Entity>>,
}

fn main() {}
