//! `check`.

use crate::support::{Folder, LEVEL, arcade, assert_has, json, player};

#[test]
fn a_clean_file_passes_even_strictly() {
    let outcome = arcade(&["check", "--strict", LEVEL]);
    assert_eq!(outcome.err, "");
    assert_eq!(outcome.ok(), format!("{LEVEL}: ok\n"));
}

#[test]
fn a_warning_passes_unless_strict() {
    let folder = Folder::new();
    let file = folder.write("typo.json", &player(r#""Helth": {}"#));

    let outcome = arcade(&["check", &file]);
    assert_has(&outcome.err, "typo.json:2:1");
    assert_has(&outcome.err, r#"did you mean "Health"?"#);
    assert_eq!(outcome.ok(), format!("{file}: ok, 1 warning\n"));

    let outcome = arcade(&["check", "--strict", &file]);
    assert_eq!(
        (outcome.code, outcome.out),
        (Some(1), format!("{file}: 1 error\n"))
    );
}

#[test]
fn every_problem_of_every_file_is_reported() {
    let folder = Folder::new();
    let bad = player(r#""Health": {"hp": "full", "maxHp": []}, "ArcCamera": {"target": "Playr"}"#);
    let bad = folder.write("bad.json", &bad);
    let missing = folder.path("missing.json");

    let outcome = arcade(&["check", &bad, &missing, LEVEL]);
    assert_eq!(outcome.code, Some(1));
    assert_eq!(
        outcome.out,
        format!("{bad}: 3 errors\n{missing}: 1 error\n{LEVEL}: ok\n")
    );
    for part in [
        "Player.Health.hp",
        "Player.Health.maxHp",
        "Player.ArcCamera.target",
        "missing.json",
    ] {
        assert_has(&outcome.err, part);
    }
}

#[test]
fn json_gives_the_parts_of_each_problem_and_nothing_else() {
    let folder = Folder::new();
    let file = folder.write(
        "bad.json",
        &player("\"Health\": {\"hp\": true},\n\"Shadw\": {}"),
    );

    let outcome = arcade(&["check", "--json", &file, LEVEL]);
    assert_eq!((outcome.code, outcome.err.as_str()), (Some(1), ""));
    let problems = json(&outcome.out);
    let [error, warning] = problems.as_array().unwrap().as_slice() else {
        panic!("{problems}");
    };
    assert_eq!(error["file"], file);
    assert_eq!(error["severity"], "error");
    assert_eq!((&error["line"], &error["column"]), (&2.into(), &18.into()));
    assert_eq!(error["path"], "Player.Health.hp");
    assert_has(error["message"].as_str().unwrap(), "number");
    assert_eq!(warning["severity"], "warning");
    assert_eq!(warning["suggestion"], "Shadow");

    assert_eq!(arcade(&["check", "--json", LEVEL]).ok(), "[]\n");
}

#[test]
fn thousands_of_mistakes_are_counted_in_text_and_listed_in_json() {
    let entity = |nth| format!(r#""e{nth}": {{"components": {{"Health": {{"hp": true}}}}}}"#);
    let entities: Vec<String> = (0..3000).map(entity).collect();
    let folder = Folder::new();
    let file = folder.write(
        "many.json",
        &format!(r#"{{"entities": {{{}}}}}"#, entities.join(",")),
    );

    let outcome = arcade(&["check", &file]);
    assert_has(&outcome.out, "3000 errors");
    assert_has(&outcome.err, "e499.Health.hp");
    assert_has(&outcome.err, "and 2500 more problems");
    assert!(outcome.err.lines().count() < 1000);
    assert_eq!(
        json(&arcade(&["check", "--json", &file]).out)
            .as_array()
            .unwrap()
            .len(),
        3000
    );
}

#[test]
fn a_mistake_in_an_included_file_is_reported_in_that_file() {
    let folder = Folder::new();
    let orcs = folder.write(
        "orcs.json",
        "{\"formatVersion\": 2,\n\"prefabs\": {\"Orc\": {\"tags\": 1}}}",
    );
    let level = folder.write(
        "level.json",
        r#"{"formatVersion": 2, "include": ["orcs.json"]}"#,
    );
    let outcome = arcade(&["check", "--json", &level]);
    let problem = &json(&outcome.out)[0];
    assert_eq!(outcome.code, Some(1));
    assert_eq!(
        (problem["file"].as_str(), problem["line"].as_u64()),
        (Some(&*orcs), Some(2))
    );
}

#[test]
fn keys_that_do_nothing_are_told_of_and_pass_a_strict_check() {
    let folder = Folder::new();
    folder.write(
        "lib.json",
        r#"{ "formatVersion": 2, "entities": { "A": {} }, "resources": { "R": 1 } }"#,
    );
    let file = folder.write("level.json", r#"{ "formatVersion": 2, "include": ["lib.json"], "patches": {}, "entities": { "B": {} } }"#);
    let outcome = arcade(&["check", "--strict", &file]);
    for part in [
        "lib.json:1:23",
        r#""entities" is ignored"#,
        r#""resources" is ignored"#,
        r#""formatVersion": 3"#,
    ] {
        assert_has(&outcome.err, part);
    }
    assert_eq!(outcome.ok(), format!("{file}: ok, 3 warnings\n"));
}
