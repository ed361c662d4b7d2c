//! A reload changes what the edit changed, and nothing else.

use crate::support::*;

#[derive(Data, Clone, PartialEq, Debug)]
enum Post {
    Walk {
        pace: u8,
    },
    Alert,
    #[data(skip)]
    Thinking,
}

#[derive(Component, Resource, Clone, PartialEq, Debug)]
struct Sentry {
    ammo: u8,
    post: Post,
    #[component(default)]
    range: u8,
}

fn sentries(pace: u8, range: u8) -> Scene {
    let value =
        json!({ "Sentry": { "ammo": 9, "post": { "walk": { "pace": pace } }, "range": range } });
    level(&format!(
        r#""resources": {value}, "entities": {{ "Guard": {{ "components": {value} }} }}"#
    ))
}

#[test]
fn an_edit_inside_a_variant_that_the_game_has_left_changes_no_other_field() {
    for post in [Post::Alert, Post::Thinking] {
        let (mut world, mut instance) = load(&sentries(1, 0));
        let (guard, played) = (
            id(&world, "Guard"),
            Sentry {
                ammo: 2,
                post,
                range: 0,
            },
        );
        *world.get_mut::<Sentry>(guard).unwrap() = played.clone();
        world.insert_resource(played.clone());
        let pace = if played.post == Post::Alert { 2 } else { 1 };
        world.reload(&mut instance, &sentries(pace, 7)).unwrap();
        let expected = Sentry { range: 7, ..played };
        assert_eq!(world.get::<Sentry>(guard), Some(&expected));
        assert_eq!(world.resource(), Some(&expected));
    }
}

#[test]
fn what_the_game_has_removed_stays_removed() {
    let (mut world, mut instance) = load(&sentries(1, 0));
    let guard = id(&world, "Guard");
    world.remove::<Sentry>(guard);
    world.remove_resource::<Sentry>();
    world.reload(&mut instance, &sentries(1, 7)).unwrap();
    assert!(!world.has::<Sentry>(guard) && world.resource::<Sentry>().is_none());
}

#[derive(Component)]
struct BellComponent;

impl Lifecycle for BellComponent {}

#[test]
fn what_hangs_from_a_deleted_entity_moves_up_with_a_warning() {
    let (mut world, mut instance) = load(&level(
        r#""entities": { "Road": {}, "Cart": { "parent": "Road" }, "Sign": { "parent": "Road" }, "Rider": {} }"#,
    ));
    let lamp = world.create_entity("Lamp").unwrap().id();
    for child in [id(&world, "Rider"), lamp] {
        world.set_parent(child, id(&world, "Cart")).unwrap();
    }
    let edited = level(
        r#""entities": { "Road": {}, "Sign": { "parent": "Road" }, "Rider": { "children": { "Hat": { "components": { "Bell": {} } } } } }"#,
    );
    world.reload(&mut instance, &edited).unwrap();
    assert_eq!(children(&world, "Road"), "Rider Lamp Sign");
    assert_eq!(children(&world, "Rider"), "Rider/Hat");
    assert_eq!(instance.warnings().len(), 2);
    assert_says(
        instance.warnings(),
        r#""Lamp" moves up to "Road", since the edit deletes "Cart""#,
    );
}

fn row(order: &str) -> Scene {
    let children = Vec::from_iter(order.chars().map(|name| format!(r#""{name}": {{}}"#)));
    level(&format!(
        r#""entities": {{ "": {{ "children": {{ {} }} }} }}"#,
        children.join(",")
    ))
}

#[test]
fn children_follow_the_order_of_an_edit() {
    for (before, after) in [
        ("abc", "cab"),
        ("abc", "bca"),
        ("ab", "nab"),
        ("abc", "cnbma"),
        ("abcd", "dn"),
        ("", "ba"),
    ] {
        let (mut world, mut instance) = load(&row(before));
        world.reload(&mut instance, &row(after)).unwrap();
        assert_eq!(children(&world, "").replace(['/', ' '], ""), after);
    }
}

#[test]
fn a_sibling_index_moves_only_its_own_entity() {
    let text = |c: u8| {
        level(&format!(
            r#""entities": {{ "P": {{}}, "A": {{ "parent": "P", "siblingIndex": 1 }},
        "B": {{ "parent": "P", "siblingIndex": 2 }}, "C": {{ "parent": "P", "siblingIndex": {c} }} }}"#
        ))
    };
    let (mut world, mut instance) = load(&text(3));
    // The game puts a child of its own between them.
    let (parent, own) = (id(&world, "P"), world.create_entity("Own").unwrap().id());
    for child in [own, id(&world, "B"), id(&world, "C")] {
        world.remove_parent(child);
        world.set_parent(child, parent).unwrap();
    }
    world.reload(&mut instance, &text(0)).unwrap();
    assert_eq!(children(&world, "P"), "C A Own B");
}

#[test]
fn adopting_refuses_a_level_whose_included_prefab_has_changed() {
    let loader = |max: u8, rest: &'static str| {
        SceneLoader::new().includes(move |_| Ok(format!(
        r#"{{ "formatVersion": 2, "prefabs": {{ "Orc": {{ "components": {{ "Health": {{ "max": {max} }} }} }} {rest} }} }}"#)))
    };
    let old = level(r#""include": ["orcs.json"], "entities": { "Grok": { "prefab": "Orc" } }"#);
    let mut world = World::new();
    loader(5, "").instantiate(&old, &mut world).unwrap();
    let world = restored(&restored(&world));
    assert_says(loader(9, "").adopt(&old, &world).unwrap_err(), "orcs.json");
    loader(5, r#", /* unused */ "Elf": {}"#)
        .adopt(&old, &world)
        .unwrap();
}

#[test]
fn adopting_refuses_a_level_whose_prefab_library_has_changed() {
    let start = |max: u8| {
        let text = format!(
            r#"{{ "formatVersion": 2, "prefabs": {{ "Orc": {{ "components": {{ "Health": {{ "max": {max} }} }} }} }} }}"#
        );
        load(&Scene::from_bytes("orcs.json", text).unwrap()).0
    };
    let (mut played, mut later, old) = (
        start(5),
        start(9),
        level(r#""entities": { "Grok": { "prefab": "Orc" } }"#),
    );
    played.instantiate(&old).unwrap();
    later.restore_scene(&save(&played)).unwrap();
    assert_says(
        SceneLoader::new().adopt(&old, &later).unwrap_err(),
        "orcs.json",
    );
}

fn purse(name: &str, fields: &str) -> Scene {
    level(&format!(
        r#""name": "{name}", "resources": {{ "Purse": {{ {fields} }} }}"#
    ))
}

fn contents(world: &World) -> (u32, u32) {
    world
        .resource::<PurseResource>()
        .map(|it| (it.gold, it.limit))
        .unwrap()
}

#[test]
fn a_second_scene_overrides_only_the_fields_that_it_gives() {
    let (mut world, first) = load(&purse("A", r#""gold": 5, "limit": 10"#));
    world.resource_mut::<PurseResource>().unwrap().gold = 7;
    let mut copy = restored(&world);
    let mut second = world.instantiate(&purse("B", r#""limit": 20"#)).unwrap();
    copy.instantiate(&purse("B", r#""limit": 20"#)).unwrap();
    assert_eq!([&world, &copy].map(contents), [(7, 20); 2]);

    for (edited, expected) in [
        (purse("B", ""), (7, 10)),
        (purse("B", r#""limit": 30"#), (7, 30)),
        (level(r#""name": "B""#), (7, 10)),
        (purse("B", r#""gold": 0"#), (0, 10)),
    ] {
        world.reload(&mut second, &edited).unwrap();
        assert_eq!(contents(&world), expected);
    }

    world.unload(&first);
    world.unload(&second);
    world.instantiate(&purse("C", r#""gold": 1"#)).unwrap();
    assert_eq!(contents(&world), (1, 0));
}

#[test]
fn a_second_scene_may_leave_out_a_required_field_and_its_mistakes_are_placed() {
    let (mut world, _) = load(&sentries(1, 0));
    world
        .instantiate(&level(r#""resources": { "Sentry": { "range": 3 } }"#))
        .unwrap();
    assert_eq!(
        world.resource::<Sentry>().map(|it| (it.ammo, it.range)),
        Some((9, 3))
    );
    let error = world
        .instantiate(&level(r#""resources": { "Sentry": { "range": 1.5 } }"#))
        .unwrap_err();
    assert_says(error.diagnostics(), "1:59: error: resources.Sentry.range");
}

#[test]
fn an_adopted_scene_knows_what_it_has_overridden() {
    let scenes = [
        purse("A", r#""gold": 5, "limit": 10"#),
        purse("B", r#""limit": 20"#),
    ];
    let (mut played, _first) = load(&scenes[0]);
    played.instantiate(&scenes[1]).unwrap();
    for order in [[0, 1], [1, 0]] {
        let mut world = restored(&restored(&played));
        let mut instances =
            order.map(|nth| SceneLoader::new().adopt(&scenes[nth], &world).unwrap());
        world
            .reload(&mut instances[order[1]], &purse("B", ""))
            .unwrap();
        assert_eq!(contents(&world), (5, 10));
    }
}

#[test]
fn an_edit_under_a_parent_that_has_died_earns_a_warning() {
    let (mut world, mut instance) = load(&level(r#""entities": { "P": {}, "Q": {} }"#));
    world.remove_entity(id(&world, "P"));
    let edited =
        level(r#""entities": { "P": {}, "Q": { "parent": "P" }, "N": { "parent": "P" } }"#);
    world.reload(&mut instance, &edited).unwrap();
    assert_eq!(instance.warnings().len(), 2);
    assert_says(
        instance.warnings(),
        r#"the edit of "N" is not applied: its parent cannot be found"#,
    );
}
