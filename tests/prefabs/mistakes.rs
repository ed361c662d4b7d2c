//! Each mistake is reported once, where it is written.

use ecs_scene::prelude::*;

use crate::support::*;

#[test]
fn one_load_reports_every_mistake_once_at_its_place() {
    let text = level(
        r#"
        "Orc": { "components": { "Health": { "maxHp": "lots" }, "Weapon": { "owner": "Plyer" }, "Helth": {} } },
        "Chief": { "prefab": "Orc", "omit": ["Wepon"], "components": { "Health": { "curent": 1 } } },
        "Chief": { "parent": "Player" }"#,
        r#"
        "Player": { "prefab": "Ork", "components": { "Door": {} }, "children": { "Kid": { "components": { "Door": {} } } } },
        "A": { "prefab": "Chief", "parent": "Playr" },
        "B": { "prefab": "Chief", "components": { "Health": { "hp": 1.5 }, "Weapon": { "damage": 1, "DAMAGE": 2 } } },
        "C": { "children": { "D/E": {}, "F": 7 } }"#,
    );
    let expected = [
        (r#""lots""#, "Orc.Health.maxHp", None),
        (r#""Plyer""#, "Orc.Weapon.owner", Some("Player")),
        (r#""Helth""#, "Orc.Helth", Some("Health")),
        (r#""Wepon""#, "Chief.omit[0]", Some("Weapon")),
        (r#""curent""#, "Chief.Health.curent", Some("current")),
        (r#""Chief": { "parent""#, "Chief", None),
        (r#""parent": "Player""#, "Chief.parent", None),
        (r#""Ork""#, "Player.prefab", Some("Orc")),
        (r#""Playr""#, "A.parent", Some("Player")),
        ("1.5", "B.Health.current", None),
        (r#""DAMAGE""#, "B.Weapon.DAMAGE", None),
        (r#""D/E""#, "C/D/E", None),
        ("7", "C/F", None),
    ];
    let error = refusal(&text);
    assert_eq!(error.diagnostics().len(), expected.len(), "{error:#}");
    for (found, (marked, path, suggestion)) in error.diagnostics().iter().zip(expected) {
        assert_at(found, &text, marked);
        assert_eq!((found.path(), found.suggestion()), (path, suggestion));
    }
}

#[test]
fn a_cycle_of_prefabs_is_refused_with_its_chain() {
    let cycle = r#""A": { "prefab": "B" }, "B": { "children": { "Kid": { "prefab": "C" } } }, "C": { "prefab": "A" }"#;
    let error = refusal(&level(cycle, r#""E": { "prefab": "A" }"#));
    assert_says(only(error.diagnostics()), "A -> B -> C -> A");
    assert_says(&refusal(&level(r#""A": { "prefab": "A" }"#, "")), "A -> A");
}

#[test]
fn an_entity_that_would_be_its_own_descendant_is_refused_with_the_chain() {
    let error = refusal(&level(
        ORCS,
        r#""A": { "prefab": "Orc", "parent": "B" }, "B": { "parent": "A/Sword" }"#,
    ));
    assert_says(only(error.diagnostics()), "A -> B -> A/Sword -> A");
    assert_says(&refusal(&level("", r#""A": { "parent": "A" }"#)), "A -> A");
}

#[test]
fn a_childs_name_clashes_with_an_entity_of_that_name() {
    let error = refusal(&level(ORCS, r#""A": { "prefab": "Orc" }, "A/Sword": {}"#));
    assert_says(only(error.diagnostics()), r#"duplicate entity "A/Sword""#);
}

#[test]
fn a_mistake_inherited_from_another_scene_is_shown_at_the_instance() {
    let mut world = clean(
        r#""Gate": { "components": { "Door": { "width": 1 } } }"#,
        "",
    );
    let text = level("", r#""A": { "prefab": "Gate" }"#);
    let error = world.instantiate(&parse(&text)).unwrap_err();
    assert_at(only(error.diagnostics()), &text, r#""A""#);
    assert_says(&error, "Gate.Door.key: missing field");
}

#[test]
fn broken_syntax_in_an_override_is_refused_in_a_file_as_in_a_string() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.json");
    for over in [
        "{,}",
        r#"{ "hp": }"#,
        r#"{ "hp": 1,, }"#,
        r#"{ "hp": [1 }"#,
        r#"{ "hp" 1 }"#,
        r#"{ "hp }"#,
    ] {
        let text = level(
            ORCS,
            &format!(r#""A": {{ "prefab": "Orc", "components": {{ "Health": {over} }} }}"#),
        );
        std::fs::write(&path, &text).unwrap();
        let errors = [
            World::new().load_scene(&path).unwrap_err(),
            Scene::parse(&text).unwrap_err(),
        ];
        let [from_file, from_text] = errors.each_ref().map(|it| only(it.diagnostics()));
        assert_eq!(
            (from_file.position(), from_file.message()),
            (from_text.position(), from_text.message())
        );
    }
}

#[test]
fn a_brace_in_an_overrides_string_loads_from_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.json");
    let prefab = r#""P": { "components": { "Weapon": { "label": "}", "damage": 2 } } }"#;
    std::fs::write(
        &path,
        level(
            prefab,
            r#""A": { "prefab": "P", "components": { "Weapon": { "label": "a}}}, " } } }"#,
        ),
    )
    .unwrap();
    let mut world = World::new();
    assert_eq!(
        world.load_scene(&path).unwrap().scene().name(),
        Some("level")
    );
    let weapon = get::<WeaponComponent>(&world, "A");
    assert_eq!((&*weapon.label, weapon.damage), ("a}}}, ", 2));
}
