//! Prefabs as checked data: `PrefabRef`, `prefab`, `prefabs`, `prefab_of` and `abstract`.

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "kind")]
enum Loot {
    Item { prefab: PrefabRef },
}

/// serde reads it from a buffer of its own, and it is not `Clone`.
#[derive(Component, Debug, Default)]
struct ChestComponent {
    loot: Vec<Loot>,
    key: Option<PrefabRef>,
}

#[derive(Component, Default)]
#[component(requires(GoldComponent))]
struct MerchantComponent;

#[derive(Resource, Clone, Default)]
struct StarterResource {
    item: PrefabRef,
}

const ITEMS: &str = r#""prefabs": {
    "Item": { "abstract": true, "tags": ["item"], "components": { "Gold": 1 } },
    "Wood": { "prefab": "Item" },
    "Gate": { "children": { "Door": { "components": { "Door": { "width": 1 } } } } },
    "Plank": { "prefab": "Item", "alias": ["Board"], "components": { "Gold": 3, "Recipe": { "makes": "Plank", "needs": ["Wood"] } } },
    "Stall": { "components": { "Merchant": {}, "Weapon": { "owner": "Stall" }, "Chest": { "key": "Board", "loot": [{ "kind": "Item", "prefab": "Board" }] } },
               "children": { "Sign": {}, "Stock": { "prefab": "Wood" } } } }"#;

fn items() -> World {
    let mut world = World::new();
    add(&mut world, ITEMS);
    world
}

#[test]
fn a_prefab_is_read_without_spawning_it() {
    let mut world = items();
    let plank = world.prefab("Plank").unwrap();
    let wood = world
        .prefab(&plank.get::<RecipeComponent>().unwrap().needs[0])
        .unwrap();
    assert_eq!((wood.name(), wood.get()), ("Wood", Some(&GoldComponent(1))));
    assert!(wood.has_tag("item") && wood.get::<RecipeComponent>().is_none() && world.is_empty());
    assert!(
        world
            .prefabs()
            .map(Prefab::name)
            .eq(["Plank", "Stall", "Wood"])
    );
    assert_says(&world.prefab("Wod").unwrap_err(), "Wood");

    let stall = world.prefab("Stall").unwrap();
    assert_eq!(stall.get(), Some(&GoldComponent(0)));
    assert_eq!(stall.get::<WeaponComponent>().unwrap().owner, Entity::NONE);
    assert_eq!(
        stall.get::<ChestComponent>().unwrap().key,
        Some("Plank".into())
    );

    let craft = |prefabs: Prefabs, mut commands: Commands| {
        let recipe = prefabs
            .prefab("Plank")
            .unwrap()
            .get::<RecipeComponent>()
            .unwrap();
        commands.spawn_prefab(&recipe.makes).unwrap()
    };
    let made = world.run(craft).unwrap();
    assert!(
        world
            .run(|prefabs: Prefabs| prefabs.prefab_of(made) == Some("Plank"))
            .unwrap()
    );
}

#[test]
fn every_wrong_name_is_reported_at_once_with_its_place() {
    let text = content(
        r#""prefabs": { "Wood": {}, "A": { "components": { "Recipe": { "needs": ["Wood", "Wod"] } } }, "B": { "prefab": "A" } },
        "patches": { "B": { "components": { "Recipe": { "makes": "Wodo" } } } },
        "resources": { "Starter": { "item": "Woods" } },
        "entities": { "E": { "prefab": "B" }, "F": { "components": {
            "Recipe": { "amounts": { "wood": 1 } }, "Chest": { "loot": [{ "kind": "Item", "prefab": "Woood" }] } } } }"#,
    );
    let error = refusal(&text);
    assert_eq!(error.diagnostics().len(), 5, "{error}");
    for (problem, name) in
        error
            .diagnostics()
            .iter()
            .zip(["\"Wod\"", "\"Wodo\"", "\"Woods\"", "\"wood\""])
    {
        assert_at(problem, &text, name);
        assert_eq!(problem.suggestion(), Some("Wood"));
    }
    assert_eq!(error.diagnostics()[0].path(), "A.Recipe.needs[1]");
    assert_says(
        &error.diagnostics()[4],
        "unknown prefab \"Woood\" (did you mean `Wood`?)",
    );
}

#[test]
fn only_what_can_be_spawned_can_be_referred_to() {
    let mut world = items();
    for (name, why) in [("Item", "is abstract"), ("Gate", "missing field `key`")] {
        let recipe = format!(r#"{{ "components": {{ "Recipe": {{ "makes": "{name}" }} }} }}"#);
        for key in ["prefabs", "entities"] {
            let scene = parse(&content(&format!(r#""{key}": {{ "X": {recipe} }}"#)));
            assert_says(
                only(world.instantiate(&scene).unwrap_err().diagnostics()),
                why,
            );
        }
        assert_says(&world.spawn_prefab(name).unwrap_err(), why);
    }
    assert_says(&world.prefab("Item").unwrap_err(), "abstract");
    for keys in [
        r#""entities": { "X": { "prefab": "Item" } }"#,
        r#""prefabs": { "X": { "children": { "C": { "prefab": "Item" } } } }"#,
    ] {
        assert_says(
            &world.instantiate(&parse(&content(keys))).unwrap_err(),
            "is abstract",
        );
    }
    // Another scene's prefab names it.
    let hide = parse(&content(r#""patches": { "Wood": { "abstract": true } }"#));
    assert_says(
        &world.instantiate(&hide).unwrap_err(),
        "Plank.Recipe.needs[0]",
    );
    assert!(world.spawn_prefab("Wood").is_ok());
}

#[test]
fn a_save_keeps_names_that_the_world_lacks() {
    let mut world = items();
    let (plank, stall) = (
        world.spawn_prefab("Plank").unwrap(),
        world.spawn_prefab("Stall").unwrap(),
    );
    world.set_name(plank, "P").unwrap();
    world.spawn(RecipeComponent::default());
    let (json, mut bare) = (world.to_json().unwrap(), World::new());
    let instance = SceneLoader::new()
        .strict(true)
        .restore_scene(&parse(&json), &mut bare)
        .unwrap();
    assert!(instance.warnings().is_empty());
    assert_eq!(bare.to_json().unwrap(), json);
    assert_eq!(bare.prefab_of(id(&bare, "P")), Some("Plank"));
    assert_eq!(bare.checksum().unwrap(), world.checksum().unwrap());
    assert_eq!(
        world.get::<ChestComponent>(stall).unwrap().loot,
        [Loot::Item {
            prefab: "Plank".into()
        }]
    );

    // By name, only what the call gives is checked.
    let plank = id(&bare, "P");
    add(&mut bare, r#""prefabs": { "Nail": {} }"#);
    bare.set_named(plank, "Recipe", r#"{ "makes": "Nail" }"#)
        .unwrap();
    assert_says(
        &bare
            .set_named(plank, "Recipe", r#"{ "makes": "Nial" }"#)
            .unwrap_err(),
        "Nail",
    );
    assert_says(
        &bare
            .add_named(plank, "Recipe", r#"{ "needs": ["Wood"] }"#)
            .unwrap_err(),
        "unknown prefab",
    );
}

#[test]
fn an_instance_knows_its_prefab_through_copies_rollbacks_and_reloads() {
    let mut world = items();
    let level = |prefab: &str| format!(r#""entities": {{ "A": {{ {prefab} }} }}"#);
    let mut instance = add(&mut world, &level(r#""prefab": "Wood""#));
    let (a, before) = (id(&world, "A"), world.snapshot().unwrap());
    edit(&mut world, &mut instance, &level(r#""prefab": "Plank""#));
    assert_eq!(world.prefab_of(a), Some("Plank"));
    edit(
        &mut world,
        &mut instance,
        &level(r#""tags": ["item"], "components": { "Gold": 1 }"#),
    );
    assert_eq!(world.prefab_of(a), None);
    assert_eq!(
        before.diff(&world.snapshot().unwrap())[0].to_string(),
        "A.instanceOf: \"Wood\" -> (none)"
    );

    let spawned = world.spawn_prefab("Plank").unwrap();
    world.rollback(&before).unwrap();
    assert_eq!(
        (
            world.spawn(()),
            world.prefab_of(spawned),
            world.prefab_of(a)
        ),
        (spawned, None, Some("Wood"))
    );

    let stall = world.spawn_prefab("Stall").unwrap();
    let copy = world.duplicate(stall).unwrap();
    assert_eq!(world.prefab_of(copy), Some("Stall"));
    assert!(
        world
            .children(copy)
            .map(|it| world.prefab_of(it))
            .eq([None, Some("Wood")])
    );
    world.remove_entity(a);
    let stranger = world.spawn(());
    assert_eq!(
        (world.prefab_of(a), world.prefab_of(stranger)),
        (None, None)
    );
}

#[test]
fn the_new_keys_are_data_in_earlier_formats() {
    let text = r#"{ "formatVersion": 2, "patches": { "A": 1 }, "_patches": 2, "prefabs": { "P": { "abstract": true } },
        "entities": { "A": { "prefab": "P", "alias": 3, "instanceOf": 4, "_alias": 5 } } }"#;
    let (world, instance) = load(text);
    assert_says(&instance.warnings()[0], "\"formatVersion\": 3");
    let (save, again) = (saved(&world), restored(&world));
    assert_eq!(
        (&save["_patches"]["A"], &save["__patches"]),
        (&1.into(), &2.into())
    );
    let keys = [
        "_abstract",
        "_alias",
        "_instanceOf",
        "__alias",
        "instanceOf",
    ];
    assert_eq!(
        keys.map(|key| save["entities"]["A"][key].to_string()),
        ["true", "3", "4", "5", "\"P\""]
    );
    assert_eq!(saved(&again), save);
    assert_says(
        &refusal(&level(r#""P": { "children": { "C": null } }"#, "")),
        "\"formatVersion\": 3",
    );
}

#[test]
fn a_key_in_the_wrong_place_is_refused() {
    let text = content(
        r#""prefabs": { "P": { "instanceOf": "P", "children": { "C": { "abstract": true } } } },
        "patches": { "P": { "prefab": "P", "alias": [] } }, "entities": { "E": { "alias": ["F"] } }"#,
    );
    let error = refusal(&text);
    let paths = error.diagnostics().iter().map(Diagnostic::path);
    assert!(
        paths.eq([
            "P.instanceOf",
            "P/C.abstract",
            "P.prefab",
            "P.alias",
            "E.alias"
        ]),
        "{error}"
    );
}
