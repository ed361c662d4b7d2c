//! Saved resources in scenes, saves and reloads.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::*;

#[derive(Resource, Debug, PartialEq)]
#[resource(alias = "Points")]
struct ScoreResource {
    points: u32,
    #[resource(default = 3)]
    lives: u8,
    leader: Option<Entity>,
    #[resource(skip)]
    flash: u8,
}

/// It has no default, and the name of a component.
#[derive(Resource, Debug, PartialEq)]
#[component(version = 2, migrate = to_percent)]
struct HealthResource {
    percent: u8,
}

fn to_percent(_: u32, value: &mut Value) -> Result<(), &'static str> {
    *value = json!({ "percent": value["tenths"].as_u64().ok_or("no tenths")? * 10 });
    Ok(())
}

fn scene(resources: &str) -> String {
    format!(
        "{{ \"formatVersion\": 2, \"entities\": {{ \"Ann\": {{}} }},\n\"resources\": {{\n{resources} }} }}"
    )
}

fn score(world: &World) -> (u32, u8, u8) {
    let score = world.resource::<ScoreResource>().unwrap();
    (score.points, score.lives, score.flash)
}

fn leader(world: &World) -> Option<Entity> {
    world.resource::<ScoreResource>().unwrap().leader
}

#[test]
fn a_resource_loads_under_each_spelling_with_defaults_and_references() {
    for name in ["Score", "ScoreResource", "score_resource", "Points"] {
        let text = scene(&format!(r#""{name}": {{ "points": 5, "leader": "Ann" }}"#));
        let (world, level) = load(&text);
        assert!(level.warnings().is_empty());
        for world in [&copy_of(&world), &world] {
            assert_eq!(
                (score(world), leader(world)),
                ((5, 3, 0), world.find("Ann"))
            );
        }
    }
}

#[test]
fn a_world_saves_as_format_2_while_it_has_a_saved_resource() {
    let mut world = World::new();
    world.insert_resource(7_u8);
    let leader = Some(world.spawn(HealthComponent::default()));
    let before = world.to_json().unwrap();
    assert_eq!(saved(&world)["formatVersion"], 1);

    world.insert_resource(ScoreResource {
        leader,
        ..ScoreResource::default()
    });
    world.insert_resource(HealthResource { percent: 40 });
    let save = saved(&world);
    assert_eq!(
        (&save["formatVersion"], &save["save"]),
        (&json!(2), &json!(true))
    );
    assert_eq!(save["componentVersions"], json!({ "resources.Health": 2 }));
    let score = json!({ "points": 0, "lives": 3, "leader": "#0" });
    assert_eq!(
        save["resources"],
        json!({ "Health": { "percent": 40 }, "Score": score })
    );
    assert_eq!(copy_of(&world).to_json().unwrap(), world.to_json().unwrap());

    world.remove_resource::<ScoreResource>();
    world.remove_resource::<HealthResource>();
    assert_eq!(world.to_json().unwrap(), before);
}

#[test]
fn in_format_1_resources_are_metadata() {
    let (mut world, _) = load(r#"{ "resources": { "Score": { "points": 5 } }, "entities": {} }"#);
    assert_eq!(world.resource::<ScoreResource>(), None);
    let before = world.to_json().unwrap();
    world.insert_resource(ScoreResource::default());
    let mut copy = copy_of(&world);
    assert_eq!(copy.remove_resource(), Some(ScoreResource::default()));
    assert_eq!(copy.to_json().unwrap(), before);
}

#[test]
fn a_restore_resets_the_saved_resources_that_its_file_lacks() {
    let text = scene(r#""Score": { "points": 5, "odd": 1 }, "Health": { "percent": 1 }, "Mod": 1"#);
    let mut world = World::new();
    world.insert_resource(ScoreResource::default());
    world.instantiate(&parse(&text)).unwrap();
    world.insert_resource(7_u8);
    world.restore_scene(&parse(&entities(""))).unwrap();
    let score = json!({ "points": 0, "lives": 3, "leader": null });
    assert_eq!(saved(&world)["resources"], json!({ "Score": score }));
    assert_eq!(world.resource(), Some(&7_u8));
}

#[derive(Component, Default)]
struct BountyComponent {
    seen: u32,
}

impl Lifecycle for BountyComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        self.seen = ctx.resource::<ScoreResource>().unwrap().points;
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.resource_mut::<ScoreResource>().unwrap().points += 100;
    }
}

#[test]
fn resources_arrive_after_the_old_entities_go_and_before_hooks_run() {
    let text = scene(r#""Score": { "points": 5 }"#);
    let text = text.replace(
        r#""Ann": {}"#,
        r#""Ann": { "components": { "Bounty": {} } }"#,
    );
    let (mut world, _) = load(&text);
    for _ in 0..2 {
        assert_eq!(
            (get::<BountyComponent>(&world, "Ann").seen, score(&world).0),
            (5, 5)
        );
        world.restore_scene(&parse(&text)).unwrap();
    }
}

#[test]
fn unknown_resources_and_fields_are_kept_with_their_versions() {
    let text = r##"{ "formatVersion": 2, "save": true, "componentVersions": { "resources.Mod": 4 },
        "resources": { "Scroe": 1, "Mod": { "z": 1.50, "a": "#7" }, "Score": { "pionts": 2 } },
        "entities": { "#7": { "unnamed": true } } }"##;
    let (world, level) = load(text);
    let warnings = Vec::from_iter(
        level
            .warnings()
            .iter()
            .map(|it| (it.path(), it.suggestion())),
    );
    let field = ("resources.Score.pionts", Some("points"));
    assert_eq!(
        warnings,
        [
            ("resources.Scroe", Some("Score")),
            ("resources.Mod", None),
            field
        ]
    );
    let copy = copy_of(&world);
    assert_says(&copy.to_json().unwrap(), r#""z": 1.50"#);
    let save = saved(&copy);
    assert_eq!(save["componentVersions"], json!({ "resources.Mod": 4 }));
    assert_eq!(save["resources"]["Score"]["pionts"], 2);
    assert_eq!(save["entities"]["#7"]["unnamed"], true);
    let strict = SceneLoader::new().strict(true);
    assert!(strict.instantiate(&parse(text), &mut World::new()).is_err());
}

#[test]
fn every_mistake_is_reported_and_nothing_changes() {
    let broken = parse(&scene(
        "\"Score\": { \"points\": -1, \"leader\": \"Anne\" },\n\"Points\": {},\n\"Health\": {}, \"Mod\": 1",
    ));
    let mut world = World::new();
    world.insert_resource(ScoreResource {
        points: 9,
        ..ScoreResource::default()
    });
    let before = world.to_json().unwrap();
    let errors = [
        world.instantiate(&broken).unwrap_err(),
        world.restore_scene(&broken).unwrap_err(),
    ];
    for error in errors {
        let errors = error.diagnostics().iter().filter(|it| it.is_error());
        let errors = Vec::from_iter(errors.map(|it| (it.path(), place(it).0, it.suggestion())));
        let expected = [
            ("resources.Score.points", 3, None),
            ("resources.Score.leader", 3, Some("Ann")),
            ("resources.Score", 4, None),
            ("resources.Health.percent", 5, None),
        ];
        assert_eq!(errors, expected, "{error}");
    }
    assert_eq!(world.to_json().unwrap(), before);
    assert_says(
        &refusal(&scene(r#""Score": { "_enabled": false }"#)),
        "cannot be disabled",
    );
    let error = SceneLoader::new().adopt(&broken, &world).unwrap_err();
    assert_says(&error, "resources.Score.points");
}

#[test]
fn an_older_version_is_migrated_and_a_newer_one_refused() {
    let old = r#"{ "formatVersion": 2, "save": true, "resources": { "Health": { "tenths": 4 } } }"#;
    assert_eq!(
        load(old).0.resource(),
        Some(&HealthResource { percent: 40 })
    );
    assert_says(&refusal(&old.replace("tenths", "x")), "no tenths");
    let newer = old.replace(
        "true,",
        r#"true, "componentVersions": { "resources.Health": 3 },"#,
    );
    let error = refusal(&newer);
    assert_eq!(error.kind(), SceneErrorKind::Newer);
    assert_eq!(only(&error).path(), "componentVersions.resources.Health");
}

#[test]
fn a_reload_changes_only_the_edited_fields_even_after_a_restore() {
    let (mut world, mut level) = load(&scene(r#""Score": { "lives": 1 }, "Mod": 1"#));
    world.resource_mut::<ScoreResource>().unwrap().points = 70;
    world
        .restore_scene(&parse(&world.to_json().unwrap()))
        .unwrap();
    world.resource_mut::<ScoreResource>().unwrap().flash = 9;

    let edited =
        r#""Score": { "lives": 2, "leader": "Ann" }, "Health": { "percent": 1 }, "Mod": 2"#;
    world.reload(&mut level, &parse(&scene(edited))).unwrap();
    assert_eq!(
        (score(&world), leader(&world)),
        ((70, 2, 9), world.find("Ann"))
    );
    assert_eq!(world.resource(), Some(&HealthResource { percent: 1 }));
    assert_eq!(saved(&world)["resources"]["Mod"], 2);

    let without_ann = scene(edited).replace(r#""Ann": {}"#, "");
    assert!(world.reload(&mut level, &parse(&without_ann)).is_err());
    world.reload(&mut level, &parse(&scene(""))).unwrap();
    let score = json!({ "points": 0, "lives": 3, "leader": null });
    assert_eq!(saved(&world)["resources"], json!({ "Score": score }));
}

#[test]
fn a_reference_follows_the_prefix_and_the_resource_outlasts_an_unload() {
    let (mut world, loader) = (World::new(), SceneLoader::new().prefix("a/"));
    let text = scene(r#""Score": { "points": 5, "leader": "Ann" }, "Mod": "Ann""#);
    let level = loader.instantiate(&parse(&text), &mut world).unwrap();
    assert_eq!(leader(&world), world.find("a/Ann"));
    assert_says(&level.warnings()[1], "not prefixed");
    world.unload(&level);
    assert_eq!((score(&world).0, leader(&copy_of(&world))), (5, None));
}

#[derive(Resource, Default)]
struct GridResource(BTreeMap<(u8, u8), u8>);

#[test]
fn a_value_that_could_not_be_loaded_fails_the_save_with_its_path() {
    let mut world = World::new();
    world.insert_resource(GridResource([((1, 2), 3)].into()));
    let error = world.to_json().unwrap_err();
    assert_eq!(error.kind(), SceneErrorKind::Unsavable);
    assert_says(&only(&error).path(), "resources.Grid");
}

#[derive(Resource, Default)]
struct FuseResource {
    is_lit: bool,
}

impl Drop for FuseResource {
    fn drop(&mut self) {
        assert!(!self.is_lit, "bang");
    }
}

#[test]
fn a_destructor_that_panics_leaves_the_restore_complete() {
    let mut world = World::new();
    world.insert_resource(FuseResource { is_lit: true });
    let save = parse(&scene(r#""Score": { "leader": "Ann" }"#));
    assert!(catch_unwind(AssertUnwindSafe(|| world.restore_scene(&save))).is_err());
    assert!(!world.resource::<FuseResource>().unwrap().is_lit);
    assert!(world.is_alive(leader(&world).unwrap()));
}
