//! The names under which components are registered.

use ecs_scene::prelude::*;

use crate::{assert_mentions, scene, world_with};

#[test]
fn the_scene_name_is_the_type_name_without_a_trailing_component() {
    #[derive(Component)]
    struct ArcCameraComponent;
    #[derive(Component)]
    struct ComponentBin;
    let camera = ComponentType::named("ArcCamera").unwrap();
    assert_eq!(camera, ComponentType::of::<ArcCameraComponent>());
    assert_eq!(
        (camera.name(), camera.type_name()),
        ("ArcCamera", "ArcCameraComponent")
    );
    assert_eq!(ComponentType::of::<ComponentBin>().name(), "ComponentBin");
}

#[test]
fn a_former_name_loads_without_a_warning_and_is_saved_as_the_new_one() {
    #[derive(Component)]
    #[component(name = "Purse", alias = "Wallet", alias = "Coins")]
    struct Money;
    for name in ["Purse", "Wallet", "Coins"] {
        let (world, it) = world_with(&format!(r#""{name}": {{}}"#));
        assert!(world.has::<Money>(it));
        assert_mentions(&world.to_json().unwrap(), &[r#""Purse": {}"#]);
    }
    assert!(ComponentType::named("Money").is_err());
}

mod quests {
    use ecs_scene::prelude::*;

    #[derive(Component)]
    pub struct ObjectiveComponent;

    #[derive(Component)]
    pub struct TargetComponent;
}

mod lenses {
    use ecs_scene::prelude::*;

    #[derive(Component)]
    pub struct ObjectiveComponent;

    #[derive(Component)]
    #[component(name = "FocusTarget")]
    pub struct TargetComponent;
}

#[test]
fn two_types_with_one_name_fail_a_load_and_a_save_with_both_paths() {
    let paths = [
        "quests::ObjectiveComponent",
        "lenses::ObjectiveComponent",
        "name =",
    ];
    let mut world = World::new();
    let error = world.instantiate(&scene(r#""Objective": {}"#)).unwrap_err();
    assert_mentions(&error.to_string(), &paths);
    assert_eq!(world.len(), 0);

    let entity = world.spawn(quests::ObjectiveComponent);
    assert!(!world.has::<lenses::ObjectiveComponent>(entity));
    assert_mentions(&world.to_json().unwrap_err().to_string(), &paths);
}

#[test]
fn a_name_attribute_tells_two_such_types_apart() {
    let (world, it) = world_with(r#""Target": {}, "FocusTarget": {}"#);
    assert!(world.has::<quests::TargetComponent>(it) && world.has::<lenses::TargetComponent>(it));
    assert_mentions(
        &world.to_json().unwrap(),
        &[r#""Target": {}"#, r#""FocusTarget": {}"#],
    );
}
