//! Former names of prefabs and children, and children that are left out.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Resource, Clone, Default)]
struct MenuResource {
    dish: PrefabRef,
}

const OLD: &str = r#""prefabs": {
    "Loaf": { "components": { "Health": { "maxHp": 5 }, "Weapon": { "owner": "Loaf", "target": "Eye/Lid" } },
              "children": { "Eye": { "components": { "Health": { "maxHp": 1 } }, "children": { "Lid": {} } } } } }"#;

const NEW: &str = r#""prefabs": {
    "Bread": { "alias": ["Loaf"], "components": { "Weapon": { "target": "Eyes/Lids", "owner": "Bread" }, "Health": { "maxHp": 5 } },
               "children": { "Eyes": { "alias": ["Eye"], "components": { "Health": { "maxHp": 1 } }, "children": { "Lids": { "alias": ["Lid"] } } } } } }"#;

/// A level in the old names or the new.
fn kitchen(is_new: bool, max: i32) -> String {
    let [bread, eyes] = if is_new {
        ["Bread", "Eyes"]
    } else {
        ["Loaf", "Eye"]
    };
    format!(
        r#""name": "Kitchen", "resources": {{ "Menu": {{ "dish": "{bread}" }} }}, "entities": {{
        "A": {{ "prefab": "{bread}", "children": {{ "{eyes}": {{ "components": {{ "Health": {{ "maxHp": {max} }} }} }} }} }},
        "Oven": {{ "parent": "A/{eyes}", "components": {{ "Weapon": {{ "target": "A/{eyes}" }},
                   "Recipe": {{ "needs": ["{bread}"], "amounts": {{ "{bread}": 1 }} }} }} }} }}"#
    )
}

fn play(world: &mut World) {
    let (eye, oven) = (id(world, "A/Eye"), id(world, "Oven"));
    world.get_mut::<HealthComponent>(eye).unwrap().current = 7;
    let recipe = world.get_mut::<RecipeComponent>(oven).unwrap();
    recipe.needs.push("Loaf".into());
    recipe.amounts.insert("Loaf".into(), 9);
    let spawned = world.spawn_prefab_with(
        "Loaf",
        RecipeComponent {
            makes: "Loaf".into(),
            ..Default::default()
        },
    );
    world.set_name(spawned.unwrap(), "Baked").unwrap();
}

#[track_caller]
fn assert_whole(world: &World, max: i32) {
    assert_eq!((world.len(), health(world, "A/Eyes")), (7, (7, max)));
    assert_eq!(children(world, "A/Eyes"), ["A/Eyes/Lids", "Oven"]);
    assert_eq!(
        get::<WeaponComponent>(world, "Oven").target,
        world.find("A/Eyes")
    );
    assert_eq!(
        get::<WeaponComponent>(world, "A").target,
        world.find("A/Eyes/Lids")
    );
    let recipe = get::<RecipeComponent>(world, "Oven");
    assert_eq!(
        (&recipe.needs, recipe.amounts["Bread"]),
        (&vec!["Bread".into(); 2], 9)
    );
    assert_eq!(get::<RecipeComponent>(world, "Baked").makes, "Bread");
    assert_eq!(world.resource::<MenuResource>().unwrap().dish, "Bread");
    assert_eq!(
        ["A", "Baked"].map(|it| world.prefab_of(id(world, it))),
        [Some("Bread"); 2]
    );
}

#[test]
fn a_reload_follows_a_rename_whether_or_not_the_level_does() {
    for is_new in [false, true] {
        let mut world = World::new();
        let mut level = add(&mut world, &format!("{OLD}, {}", kitchen(false, 2)));
        play(&mut world);
        let oven = id(&world, "Oven");
        world.get_mut::<RecipeComponent>(oven).unwrap().progress = 4;
        let (entities, json, before) = (
            world.entities(),
            world.to_json().unwrap(),
            world.snapshot().unwrap(),
        );
        edit(
            &mut world,
            &mut level,
            &format!("{NEW}, {}", kitchen(is_new, 3)),
        );
        assert_whole(&world, 3);
        assert_eq!(
            (
                world.entities(),
                get::<RecipeComponent>(&world, "Oven").progress
            ),
            (entities, 4)
        );
        world.rollback(&before).unwrap();
        assert_eq!(world.to_json().unwrap(), json);
    }
}

#[test]
fn a_rename_in_a_library_reaches_the_entities_of_other_scenes() {
    let mut world = World::new();
    let (mut library, mut level) = (add(&mut world, OLD), add(&mut world, &kitchen(false, 2)));
    add(
        &mut world,
        r#""patches": { "Loaf": { "tags": ["fresh"], "children": { "Eye": { "tags": ["wide"] } } } },
        "prefabs": { "Bun": { "prefab": "Loaf", "components": { "Recipe": { "makes": "Loaf" }, "Follow": { "target": "A/Eye" } } } }"#,
    );
    play(&mut world);
    edit(&mut world, &mut library, NEW);
    assert_whole(&world, 2);
    edit(&mut world, &mut level, &kitchen(true, 3));
    assert_whole(&world, 3);

    let bun = world.spawn_prefab("Bun").unwrap();
    assert_eq!(world.get::<RecipeComponent>(bun).unwrap().makes, "Bread");
    assert_eq!(
        world.get::<FollowComponent>(bun).unwrap().target,
        world.find("A/Eyes")
    );
    assert!(
        world.has_tag(bun, "fresh")
            && world
                .children(bun)
                .map(|it| world.has_tag(it, "wide"))
                .eq([true])
    );
    assert_eq!(world.prefab("Loaf").unwrap().name(), "Bread");
    assert_eq!(world.prefab_names(), ["Bread", "Bun"]);
}

#[test]
fn a_save_from_before_a_rename_opens_adopts_and_reloads_whole() {
    let folder = tempfile::tempdir().unwrap();
    // The prefabs are in the level, in a file that it includes, or only in the world.
    for place in 0..3 {
        let version = |is_new: bool, max| {
            let prefabs = if is_new { NEW } else { OLD };
            let keys = [
                format!("{prefabs},"),
                r#""include": ["lib.json"],"#.into(),
                String::new(),
            ];
            let path = folder.path().join("level.json");
            std::fs::write(folder.path().join("lib.json"), content(prefabs)).unwrap();
            std::fs::write(
                &path,
                content(&format!("{} {}", keys[place], kitchen(is_new, max))),
            )
            .unwrap();
            Scene::read(path).unwrap()
        };
        let (old, new, mut played) = (version(false, 2), version(true, 3), World::new());
        add(&mut played, OLD);
        played.instantiate(&old).unwrap();
        play(&mut played);
        let save = parse(&played.to_json().unwrap());

        for is_library_first in [true, false] {
            let mut world = World::new();
            if is_library_first {
                add(&mut world, NEW);
            }
            world.restore_scene(&save).unwrap();
            if !is_library_first && place == 2 {
                add(&mut world, NEW);
            }
            if is_library_first || place == 2 {
                assert_whole(&world, 2);
                world
                    .restore_scene(&parse(&world.to_json().unwrap()))
                    .unwrap();
            }
            let mut level = SceneLoader::new().strict(true).adopt(&old, &world).unwrap();
            world.reload(&mut level, &new).unwrap();
            assert!(level.warnings().is_empty(), "{:?}", level.warnings());
            assert_whole(&world, 3);
        }

        // The new level is loaded already, and finds its entities in the old save.
        let mut world = World::new();
        add(&mut world, NEW);
        let mut level = world.instantiate(&new).unwrap();
        world.restore_scene(&save).unwrap();
        world.reload(&mut level, &version(true, 4)).unwrap();
        assert_whole(&world, 4);
    }
}

#[test]
fn the_children_of_an_entity_have_aliases_too() {
    let cart = |child: &str| {
        content(&format!(
            r#""entities": {{ "Cart": {{ "children": {{ {child} }} }} }}"#
        ))
    };
    let new = parse(&cart(r#""Wheels": { "alias": ["Wheel"] }"#));
    let (loader, mut world) = (SceneLoader::new().prefix("a/"), World::new());
    let mut level = loader
        .instantiate(&parse(&cart(r#""Wheel": {}"#)), &mut world)
        .unwrap();
    let (wheel, save) = (id(&world, "a/Cart/Wheel"), parse(&world.to_json().unwrap()));
    world.reload(&mut level, &new).unwrap();
    assert_eq!(world.name(wheel), Some("a/Cart/Wheels"));
    world.restore_scene(&save).unwrap();
    assert_eq!(children(&world, "a/Cart"), ["a/Cart/Wheels"]);
}

#[test]
fn the_children_of_a_renamed_instance_keep_to_its_path() {
    let mut world = World::new();
    let mut level = add(&mut world, &format!("{OLD}, {}", kitchen(false, 2)));
    world.set_name(id(&world, "A"), "Ann").unwrap();
    let with_tail = NEW.replace(
        r#""children": { "Eyes""#,
        r#""children": { "Tail": {}, "Eyes""#,
    );
    edit(
        &mut world,
        &mut level,
        &format!("{with_tail}, {}", kitchen(true, 2)),
    );
    assert_eq!(children(&world, "Ann"), ["Ann/Tail", "Ann/Eyes"]);
}

#[test]
fn an_override_that_loses_its_child_warns() {
    let base = |name| format!(r#""Bow": {{}}, "Base": {{ "children": {{ "{name}": {{}} }} }}"#);
    for written in [r#"{ "tags": ["x"] }"#, r#"{ "prefab": "Bow" }"#, "null"] {
        let user = format!(r#""User": {{ "prefab": "Base", "children": {{ "Eye": {written} }} }}"#);
        for form in [
            r#""prefabs": { BASE, USER }"#,
            r#""prefabs": { BASE }, "entities": { USER }"#,
            r#""prefabs": { BASE }"#,
        ] {
            let text = |name| form.replace("BASE", &base(name)).replace("USER", &user);
            let mut world = World::new();
            let mut library = add(&mut world, &text("Eye"));
            if !form.contains("USER") {
                add(&mut world, &format!(r#""prefabs": {{ {user} }}"#));
            }
            world
                .reload(&mut library, &parse(&content(&text("Eyes"))))
                .unwrap();
            let warning = only(library.warnings());
            assert_eq!(
                (warning.path(), warning.suggestion()),
                ("User/Eye", Some("Eyes"))
            );
        }
    }
}

#[test]
fn an_alias_cannot_have_two_meanings() {
    for (prefabs, marked) in [
        (r#""A": {}, "B": { "alias": ["A"] }"#, "\"A\"]"),
        (
            r#""A": { "alias": ["C"] }, "B": { "alias": [ "C" ] }"#,
            "\"C\" ]",
        ),
        (
            r#""A": { "children": { "X": {}, "Y": { "alias": ["X"] } } }"#,
            "\"X\"]",
        ),
        (
            r#""A": { "children": { "X": { "alias": ["a/b"] } } }"#,
            "\"a/b\"",
        ),
        (
            r#""A": { "children": { "X": { "alias": ["Y"] } } }, "B": { "prefab": "A", "children": { "X": {}, "Y": null } }"#,
            "\"Y\": null",
        ),
    ] {
        let text = content(&format!(r#""prefabs": {{ {prefabs} }}"#));
        assert_at(only(refusal(&text).diagnostics()), &text, marked);
    }
}

#[test]
fn a_null_child_is_not_inherited() {
    let mut world = World::new();
    add(&mut world, NEW);
    let mut level = add(
        &mut world,
        r#""prefabs": { "Mole": { "prefab": "Bread", "omit": ["Weapon"], "children": { "Eye": null } } },
        "entities": { "M": { "prefab": "Mole" }, "B": { "prefab": "Bread", "omit": ["Weapon"] } }"#,
    );
    assert_eq!((children(&world, "M").len(), world.len()), (0, 4));
    edit(
        &mut world,
        &mut level,
        r#""entities": { "B": { "prefab": "Bread", "omit": ["Weapon"], "children": { "Eyes": { "children": { "Lids": null } } } } }"#,
    );
    assert_eq!((children(&world, "B"), world.len()), (vec!["B/Eyes"], 2));
}

#[test]
fn a_reference_to_a_null_child_never_reaches_a_stranger() {
    let mut world = World::new();
    add(&mut world, NEW);
    world.create_entity("Eyes/Lids").unwrap();
    for key in ["prefabs", "entities"] {
        let text = content(&format!(
            r#""{key}": {{ "Mole": {{ "prefab": "Bread", "children": {{ "Eyes": null }} }} }}"#
        ));
        assert_says(&world.instantiate(&parse(&text)).unwrap_err(), "Eyes/Lids");
    }
}

#[test]
fn a_null_child_that_is_referred_to_is_refused_where_it_is_left_out() {
    let mut world = World::new();
    add(&mut world, NEW);
    add(&mut world, r#""prefabs": { "Bun": { "prefab": "Bread" } }"#);
    for (keys, marked) in [
        (
            r#""patches": { "Bread": { "children": { "Eyes": null } } }"#,
            "\"Eyes\"",
        ),
        (
            r#""entities": { "Mole": { "prefab": "Bread", "children": { "Eyes": null } } }"#,
            "\"Mole\"",
        ),
    ] {
        let error = world.instantiate(&parse(&content(keys))).unwrap_err();
        assert_at(only(error.diagnostics()), &content(keys), marked);
        assert_says(&error, "left out is still referred to");
    }
}

#[test]
fn defining_a_former_name_warns() {
    let mut world = World::new();
    add(&mut world, NEW);
    let old = world.instantiate(&parse(&content(OLD))).unwrap();
    assert_eq!(only(old.warnings()).suggestion(), Some("Bread"));
}

#[derive(serde::Serialize, serde::Deserialize, Clone)]
#[serde(tag = "kind")]
enum Order {
    Bake { dish: PrefabRef },
}

#[derive(Component, Clone)]
struct PantryComponent {
    stock: std::collections::BTreeMap<PrefabRef, u32>,
    order: Order,
}

#[test]
fn a_rename_loses_no_entry_and_no_unknown_field() {
    for stock in [r#""Loaf": 10, "Bread": 3"#, r#""Bread": 3, "Loaf": 10"#] {
        let mut world = World::new();
        let mut library = add(&mut world, r#""prefabs": { "Loaf": {}, "Bread": {} }"#);
        let pantry = format!(
            r#""entities": {{ "P": {{ "components": {{ "Pantry": {{ "stock": {{ {stock} }}, "order": {{ "kind": "Bake", "dish": "Loaf", "note": 1 }} }} }} }} }}"#
        );
        world.instantiate(&parse(&content(&pantry))).unwrap();
        let before = parse(&world.to_json().unwrap());
        edit(
            &mut world,
            &mut library,
            r#""prefabs": { "Bread": { "alias": ["Loaf"] } }"#,
        );
        for save in [parse(&world.to_json().unwrap()), before] {
            world.restore_scene(&save).unwrap();
            assert_eq!(
                saved(&world)["entities"]["P"]["components"]["Pantry"],
                serde_json::json!({ "stock": { "Bread": 3, "Loaf": 10 }, "order": { "kind": "Bake", "dish": "Bread", "note": 1 } })
            );
        }
    }
}
