use ecs_core::prelude::*;

#[derive(Component)]
#[component(transient, version = 2)]
struct VersionedTransient;

#[derive(Component)]
#[component(migrate = upgrade)]
struct NoVersion;

#[derive(Component)]
#[component(columns)]
struct TupleColumns(f32, f32);

#[derive(Component)]
#[component(columns, serde)]
struct SerdeColumns {
    x: f32,
}

#[derive(Component)]
#[component(serde)]
struct Ignored {
    #[component(skip)]
    x: f32,
}

#[derive(Component)]
struct Borrowed<'a>(&'a str);

#[derive(Component)]
union Either {
    x: u8,
}

#[derive(Component)]
#[component(columns, sparse)]
struct SparseColumns {
    x: f32,
}

fn main() {}
