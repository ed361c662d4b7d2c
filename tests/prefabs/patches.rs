//! Patches, and prefabs that resolve across scenes.

use ecs_scene::prelude::*;
use proptest::prelude::*;

use crate::support::*;

fn base(current: i32, max: i32) -> String {
    format!(
        r#""prefabs": {{ "Creature": {{ "components": {{ "Health": {{ "hp": {current}, "maxHp": {max} }}, "Walk": {{}} }}, "children": {{ "Eyes": {{}} }} }} }}"#
    )
}

const DERIVED: &str = r#""prefabs": { "Owl": { "prefab": "Creature", "components": { "Health": { "hp": 7 } }, "children": { "Eyes": { "tags": ["keen"] } } },
    "Nest": { "children": { "Chick": { "prefab": "Owl" } } } }"#;

fn patch(max: i32) -> String {
    format!(
        r#""patches": {{ "Creature": {{ "components": {{ "Health": {{ "maxHp": {max} }} }} }} }}"#
    )
}

/// The health of an owl, as data, as a spawn and as a child.
#[track_caller]
fn owl(world: &mut World) -> (i32, i32) {
    let data = world
        .prefab("Owl")
        .unwrap()
        .get::<HealthComponent>()
        .cloned()
        .unwrap();
    let [owl, nest] = ["Owl", "Nest"].map(|name| world.spawn_prefab(name).unwrap());
    for entity in [owl, world.children(nest).next().unwrap()] {
        assert_eq!(world.get::<HealthComponent>(entity), Some(&data));
    }
    (data.current, data.max_hp)
}

fn game() -> (World, SceneInstance) {
    let mut world = World::new();
    let library = add(&mut world, &base(1, 10));
    add(&mut world, DERIVED);
    (world, library)
}

#[test]
fn a_definition_and_a_patch_reach_what_other_scenes_derive() {
    let (mut world, mut library) = game();
    let earlier = world.spawn_prefab("Owl").unwrap();
    edit(&mut world, &mut library, &base(1, 11));
    assert_eq!(owl(&mut world), (7, 11));
    let mut first = add(&mut world, &patch(20));
    let second = add(&mut world, &patch(30));
    add(&mut world, r#""entities": { "Hoot": { "prefab": "Owl" } }"#);
    assert_eq!(
        (owl(&mut world), health(&world, "Hoot")),
        ((7, 30), (7, 30))
    );

    edit(&mut world, &mut first, &patch(21));
    edit(&mut world, &mut library, &base(1, 11));
    add(&mut world, &base(2, 12));
    assert_eq!(owl(&mut world), (7, 30));
    world.unload(&second);
    assert_eq!(owl(&mut world), (7, 21));
    edit(&mut world, &mut first, r#""entities": {}"#);
    assert_eq!(owl(&mut world), (7, 12));
    assert_eq!(world.get::<HealthComponent>(earlier).unwrap().max_hp, 10);
}

#[test]
fn reloading_a_library_leaves_a_later_definition() {
    let mut world = World::new();
    let level = |max| {
        format!(
            r#"{}, "entities": {{ "Own": {{ "prefab": "Creature" }} }}"#,
            base(1, max)
        )
    };
    let mut library = add(&mut world, &level(10));
    add(&mut world, DERIVED);
    let mut later = add(&mut world, &base(1, 50));
    edit(&mut world, &mut library, &level(11));
    assert_eq!((owl(&mut world), health(&world, "Own")), ((7, 50), (1, 11)));
    edit(&mut world, &mut later, r#""prefabs": {}"#);
    assert_eq!(owl(&mut world), (7, 11));
}

#[test]
fn patches_stay_until_their_scene_is_unloaded() {
    let (mut world, _) = game();
    let (save, before) = (parse(&world.to_json().unwrap()), world.snapshot().unwrap());
    let mut patches = add(&mut world, &patch(20));
    world.clear();
    assert_eq!(owl(&mut world), (7, 20));
    world.restore_scene(&save).unwrap();
    patches.rebind(&world);
    let patched = world.snapshot().unwrap();
    World::new().unload(&patches);
    assert_eq!(owl(&mut world), (7, 20));
    world.unload(&patches);
    assert_eq!(owl(&mut world), (7, 10));
    world.rollback(&patched).unwrap();
    assert_eq!(owl(&mut world), (7, 20));
    world.rollback(&before).unwrap();
    add(&mut world, &base(1, 11));
    assert_eq!(owl(&mut world), (7, 11));
}

#[test]
fn a_refused_mod_changes_nothing_and_names_each_file() {
    let (mut world, mut library) = game();
    let text = content(
        r#""patches": { "Craeture": {}, "Creature": { "components": { "Health": { "maxHp": 99, "hp": "x" } } },
        "Owl": { "children": { "Home": { "prefab": "Nest" } } } }"#,
    );
    let error = world
        .instantiate(&Scene::from_bytes("mod.json", &*text).unwrap())
        .unwrap_err();
    let [unknown, value, cycle] = error.diagnostics() else {
        panic!("{error}")
    };
    assert_at(unknown, &text, "\"Craeture\"");
    assert_eq!(
        (unknown.suggestion(), unknown.file()),
        (Some("Creature"), "mod.json")
    );
    assert_at(value, &text, "\"x\"");
    assert_says(cycle, "Owl -> Nest -> Owl");

    let error = world
        .reload(
            &mut library,
            &Scene::from_bytes("base.json", content(r#""prefabs": {}"#)).unwrap(),
        )
        .unwrap_err();
    assert_at(only(error.diagnostics()), &content(DERIVED), "\"Creature\"");
    assert_eq!(error.diagnostics()[0].file(), "<text>");
    assert_eq!(owl(&mut world), (7, 10));
}

#[test]
fn a_prefab_that_an_edit_deletes_is_gone_unless_it_is_patched() {
    let mut world = World::new();
    let (mut library, patches) = (add(&mut world, &base(1, 10)), add(&mut world, &patch(20)));
    let nothing = parse(r#"{ "entities": {} }"#);
    assert_eq!(
        world
            .reload(&mut library, &nothing)
            .unwrap_err()
            .diagnostics()[0]
            .path(),
        "patches.Creature"
    );
    world.unload(&patches);
    world.reload(&mut library, &nothing).unwrap();
    assert!(world.prefab_names().is_empty());
}

#[test]
fn mods_may_leave_out_the_same_things() {
    let mut world = World::new();
    add(&mut world, &base(1, 10));
    let blind = r#""patches": { "Creature": { "omit": ["Walk"], "children": { "Eyes": null } } }"#;
    add(&mut world, blind);
    add(&mut world, blind);
    add(
        &mut world,
        r#""entities": { "A": { "prefab": "Creature", "omit": ["Walk"], "children": { "Eyes": null } } }"#,
    );
    assert!(world.len() == 1 && !world.has::<WalkComponent>(id(&world, "A")));
}

#[test]
fn another_scenes_warnings_are_not_given_again() {
    let (mut world, _) = load(&level(
        r#""A": { "components": { "Odd": 1 } }, "B": { "prefab": "A", "note": 1 }"#,
        "",
    ));
    add(&mut world, r#""patches": { "A": { "tags": ["x"] } }"#);
    assert!(world.prefab("B").unwrap().has_tag("x"));
}

#[test]
fn an_include_brings_patches_and_a_patch_sees_the_prefabs_names() {
    let arm = content(
        r#""include": ["orcs.json"], "patches": { "Orc": { "components": { "Follow": { "target": "Shield" } },
        "children": { "Shield": { "components": { "Weapon": { "owner": "Orc", "target": "Sword" } } } } } }"#,
    );
    let loader = with_files(&[("orcs.json", &level(ORCS, "")), ("arm.json", &arm)])
        .strict(true)
        .prefix("a/");
    let mut world = World::new();
    loader
        .instantiate(
            &parse(&content(
                r#""include": ["arm.json"], "entities": { "Grok": { "prefab": "Chief" } }"#,
            )),
            &mut world,
        )
        .unwrap();
    let shield = get::<WeaponComponent>(&world, "a/Grok/Shield");
    assert_eq!(
        (shield.owner, shield.target),
        (id(&world, "a/Grok"), world.find("a/Grok/Sword"))
    );
    assert_eq!(
        get::<FollowComponent>(&world, "a/Grok").target,
        world.find("a/Grok/Shield")
    );
}

#[test]
fn a_save_is_adopted_after_a_mod_has_come() {
    let level = parse(&content(r#""entities": { "Hoot": { "prefab": "Owl" } }"#));
    let ((mut played, _), (mut world, _)) = (game(), game());
    played.instantiate(&level).unwrap();
    add(&mut world, &patch(20));
    world
        .restore_scene(&parse(&played.to_json().unwrap()))
        .unwrap();
    assert_eq!(
        SceneLoader::new().adopt(&level, &world).unwrap().entities(),
        world.entities()
    );
}

#[test]
fn an_adopted_level_replaces_the_patches_of_its_own_load() {
    let level = |max| {
        parse(&content(&format!(
            r#""name": "L", {}, "entities": {{ "Hoot": {{ "prefab": "Owl" }} }}"#,
            patch(max)
        )))
    };
    let ((mut played, _), (mut world, _)) = (game(), game());
    played.instantiate(&level(20)).unwrap();
    let _menu = world.instantiate(&level(30)).unwrap();
    world
        .restore_scene(&parse(&played.to_json().unwrap()))
        .unwrap();
    let mut instance = SceneLoader::new().adopt(&level(20), &world).unwrap();
    world.reload(&mut instance, &level(30)).unwrap();
    assert_eq!(health(&world, "Hoot"), (7, 30));
    world.unload(&instance);
    assert_eq!(owl(&mut world), (7, 10));
}

/// For each of some of five prefabs: whether it is a patch, an earlier one to build on, and a value.
type File = std::collections::BTreeMap<(bool, u8), (u8, u8)>;

fn text(file: &File, with_patches: bool) -> String {
    let members = |is_patch: bool| {
        let all = file
            .iter()
            .filter(|it| it.0.0 == is_patch && (with_patches || !is_patch));
        let all = all.map(|(&(_, nth), &(base, value))| {
            let uses = match (base < nth, is_patch) {
                (true, false) => format!(r#""prefab": "P{base}","#),
                (true, true) => format!(r#""children": {{ "C": {{ "prefab": "P{base}" }} }},"#),
                (false, _) => String::new(),
            };
            let field = ["hp", "maxHp"][usize::from(value % 2)];
            format!(r#""P{nth}": {{ {uses} "tags": ["{value}"], "components": {{ "Health": {{ "{field}": {value} }} }} }}"#)
        });
        Vec::from_iter(all).join(",")
    };
    content(&format!(
        r#""prefabs": {{ {} }}, "patches": {{ {} }}"#,
        members(false),
        members(true)
    ))
}

fn spawned(world: &mut World) -> String {
    world.clear();
    (0..5).for_each(|nth| _ = world.spawn_prefab(format!("P{nth}")).unwrap());
    world.to_json().unwrap()
}

proptest! {
    #[test]
    fn any_history_gives_the_prefabs_of_one_load_of_its_files(
        steps in prop::collection::vec((0..7_u8, 0..9_usize, prop::collection::btree_map((any::<bool>(), 0..5_u8), (0..5_u8, any::<u8>()), 0..4)), 1..14)
    ) {
        let first = File::from_iter((0..5).map(|nth| ((false, nth), (9, 0))));
        let mut world = World::new();
        world.instantiate(&parse(&text(&first, true))).unwrap();
        // Each file, whether it is loaded still, and its instance's place.
        let (mut files, mut instances) = (Vec::<(File, bool, usize)>::new(), Vec::<SceneInstance>::new());
        let mut kept = (world.snapshot().unwrap(), files.clone());
        for (step, nth, file) in steps {
            let nth = nth % files.len().max(1);
            match (step, files.get_mut(nth).filter(|it| it.1)) {
                (0 | 1, Some(loaded)) => {
                    world.reload(&mut instances[loaded.2], &parse(&text(&file, true))).unwrap();
                    loaded.0 = file;
                }
                (2, Some(loaded)) => {
                    world.unload(&instances[loaded.2]);
                    loaded.1 = false;
                }
                (3, _) => kept = (world.snapshot().unwrap(), files.clone()),
                (4, _) => {
                    world.rollback(&kept.0).unwrap();
                    files = kept.1.clone();
                }
                _ => {
                    instances.push(world.instantiate(&parse(&text(&file, true))).unwrap());
                    files.push((file, true, instances.len() - 1));
                }
            }
            let texts = Vec::from_iter([text(&first, true)].into_iter().chain(files.iter().map(|it| text(&it.0, it.1))));
            let root = parse(&content(&format!(r#""include": [{}]"#, members(texts.len(), |nth| format!("\"{nth}\"")))));
            let mut fresh = World::new();
            let loader = SceneLoader::new().includes(move |path| Ok(texts[path.parse::<usize>().unwrap()].clone()));
            loader.instantiate(&root, &mut fresh).unwrap();
            prop_assert_eq!(spawned(&mut world), spawned(&mut fresh));
        }
    }
}

#[test]
fn including_a_loaded_file_undoes_no_mod() {
    let (first, library) = (content(&patch(20)), content(&base(1, 10)));
    let loader = with_files(&[("base.json", &library), ("first.json", &first)]);
    let (mut world, mut library) = game();
    let redefinition = parse(&content(&base(1, 50)));
    let including = parse(&content(
        r#""include": ["base.json"], "prefabs": { "Chair": {} }"#,
    ));
    loader.instantiate(&including, &mut world).unwrap();
    edit(&mut world, &mut library, &base(1, 55));
    assert_eq!(owl(&mut world), (7, 55));
    edit(&mut world, &mut library, &base(1, 10));
    world.instantiate(&redefinition).unwrap();
    loader.instantiate(&including, &mut world).unwrap();
    assert_eq!(owl(&mut world), (7, 50));
    world.unload(&library);
    loader.instantiate(&including, &mut world).unwrap();
    assert_eq!(owl(&mut world), (7, 10));

    add(&mut world, &patch(20));
    add(&mut world, &patch(30));
    loader
        .instantiate(&parse(&content(r#""include": ["first.json"]"#)), &mut world)
        .unwrap();
    assert_eq!(owl(&mut world), (7, 30));
}

#[test]
fn bringing_an_adopted_level_up_to_date_undoes_no_mod() {
    let level = |max| {
        parse(&content(
            &(base(1, max) + r#", "name": "L", "entities": { "E": { "prefab": "Creature" } }"#),
        ))
    };
    let mut old = World::new();
    old.instantiate(&level(10)).unwrap();
    let mut world = World::new();
    world.instantiate(&level(11)).unwrap();
    add(&mut world, DERIVED);
    add(&mut world, &base(1, 50));
    world
        .restore_scene(&parse(&old.to_json().unwrap()))
        .unwrap();
    let mut adopted = SceneLoader::new().adopt(&level(10), &world).unwrap();
    world.reload(&mut adopted, &level(11)).unwrap();
    assert_eq!((owl(&mut world), health(&world, "E")), ((7, 50), (1, 11)));
}

#[test]
fn a_prefab_that_an_unload_breaks_blocks_nothing() {
    let (mut world, mut library) = game();
    let hats = add(
        &mut world,
        r#""patches": { "Creature": { "children": { "Hat": {} } } },
        "prefabs": { "Dandy": { "prefab": "Creature", "components": { "Follow": { "target": "Dandy/Hat" } } } }"#,
    );
    world.unload(&hats);
    assert!(world.spawn_prefab("Dandy").is_err());
    assert!(world.prefabs().all(|it| it.name() != "Dandy"));
    edit(&mut world, &mut library, &base(1, 11));
    add(
        &mut world,
        r#""patches": { "Creature": { "children": { "Hat": {} } } }"#,
    );
    assert!(world.prefabs().any(|it| it.name() == "Dandy"));
    assert_eq!(owl(&mut world), (7, 11));
}

#[test]
fn an_error_in_another_file_names_its_cause() {
    let (mut world, _) = game();
    let text = content(r#""patches": { "Owl": { "abstract": true } }"#);
    let error = world
        .instantiate(&Scene::from_bytes("mod.json", text).unwrap())
        .unwrap_err();
    assert_eq!(only(error.diagnostics()).file(), "<text>");
    assert_says(&error, "mod.json");
}
