//! `run`.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};

use crate::support::{Folder, LEVEL, arcade, assert_has, command, json, player, resave};

const WALKER: &str = r#""Position": {}, "Velocity": {"x": 60}"#;

fn walked(args: &[&str]) -> f64 {
    let folder = Folder::new();
    let file = folder.write("walk.json", &player(WALKER));
    let save = json(&arcade(&[&["run", &file, "--save", "-"], args].concat()).ok());
    save["entities"]["Player"]["components"]["Position"]["x"]
        .as_f64()
        .unwrap()
        .round()
}

#[test]
fn a_tick_is_a_sixtieth_of_a_second_and_sixty_are_the_default() {
    assert_eq!(walked(&["--ticks", "0"]), 0.0);
    assert_eq!(walked(&["--ticks", "7"]), 7.0);
    assert_eq!(walked(&[]), 60.0);
}

#[test]
fn a_run_ends_with_a_summary_and_the_games_report() {
    let out = arcade(&["run", LEVEL, "--ticks", "30"]).ok();
    assert_has(&out, "level.json for 30 ticks: 9 entities\n");
    assert_has(
        &out,
        "Spyglass looks at Goblin (0.5, 0.5, 4) from (0, 8, 17)",
    );
}

#[test]
fn a_save_fills_in_defaults_and_keeps_what_is_unknown() {
    let folder = Folder::new();
    let file = folder.write("few.json", &player(r#""Health": {"hp": 3, "mana": 7}"#));
    let outcome = arcade(&["run", &file, "--ticks", "0", "--save", "-"]);
    assert_has(&outcome.err, "few.json:2:21: warning");

    let health = &json(&outcome.ok())["entities"]["Player"]["components"]["Health"];
    let values = ["hp", "maxHp", "mana"].map(|field| health[field].as_f64());
    assert_eq!(values, [Some(3.0), Some(3.0), Some(7.0)]);
}

#[test]
fn a_saved_file_holds_the_same_as_standard_output() {
    let folder = Folder::new();
    let out = folder.path("out.json");
    assert_has(
        &arcade(&["run", LEVEL, "--ticks", "0", "--save", &out]).ok(),
        "saved",
    );
    assert_eq!(fs::read_to_string(out).unwrap(), resave(LEVEL));
}

#[test]
fn a_run_that_is_saved_halfway_ends_the_same() {
    let folder = Folder::new();
    let half = folder.path("half.json");
    arcade(&["run", LEVEL, "--ticks", "90", "--save", &half]).ok();
    assert_eq!(
        arcade(&["run", &half, "--ticks", "90", "--save", "-"]).ok(),
        arcade(&["run", LEVEL, "--ticks", "180", "--save", "-"]).ok(),
    );
}

#[test]
fn trace_lists_events_with_their_tick_and_payload() {
    let out = arcade(&["run", LEVEL, "--ticks", "120", "--trace"]).ok();
    assert_has(&out, "    0 world.entity.created {\"entity\":\"Knight\"");
    assert_has(&out, "  120 world.update.end");
    assert_has(&out, " health.died {\"entity\":\"Goblin\"}\n");
}

#[test]
fn trace_moves_to_standard_error_when_the_save_takes_standard_output() {
    let outcome = arcade(&["run", LEVEL, "--ticks", "0", "--trace", "--save", "-"]);
    assert_has(&outcome.err, "sceneloader.loaded");
    assert_eq!(outcome.ok(), resave(LEVEL));
}

#[test]
fn a_refused_file_exits_with_1_and_leaves_the_old_save() {
    let folder = Folder::new();
    let old = folder.write("old.json", "precious");
    for (text, cause) in [
        ("{\"entities\": {".to_owned(), "bad.json:1:"),
        (player(r#""Health": {"hp": "full"}"#), "Player.Health.hp"),
        (player(r#""ArcCamera": {"target": "Nobody"}"#), "Nobody"),
        (r#"{"Menu": {"entities": {}}}"#.to_owned(), "wrapped"),
    ] {
        let outcome = arcade(&["run", &folder.write("bad.json", &text), "--save", &old]);
        assert_eq!((outcome.code, outcome.out.as_str()), (Some(1), ""));
        assert_has(&outcome.err, cause);
        assert_eq!(fs::read_to_string(&old).unwrap(), "precious");
    }
}

#[test]
fn a_file_that_cannot_be_read_or_written_exits_with_1_and_is_named() {
    let nowhere = Folder::new().path("no/such.json");
    for args in [&["run", &nowhere][..], &["run", LEVEL, "--save", &nowhere]] {
        let outcome = arcade(args);
        assert_eq!((outcome.code, outcome.out.as_str()), (Some(1), ""));
        assert_has(&outcome.err, "such.json");
    }
}

#[test]
fn a_save_that_would_never_happen_is_refused() {
    for flag in ["--watch", "--inspect"] {
        let outcome = arcade(&["run", LEVEL, flag, "--save", "-"]);
        assert_eq!(outcome.code, Some(2));
        assert_has(
            &outcome.err,
            &format!("with {flag} it never does; add --ticks"),
        );
    }
}

#[test]
fn a_program_without_the_inspector_says_how_to_get_it() {
    let outcome = arcade(&["run", LEVEL, "--inspect", "--ticks", "0"]);
    assert_eq!(outcome.code, Some(1));
    assert_has(&outcome.err, "the feature `inspect`");
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
fn read_up_to(stream: &mut BufReader<impl Read>, part: &str) {
    let found = stream.lines().any(|line| line.unwrap().contains(part));
    assert!(found, "the output ended without {part:?}");
}

#[test]
fn watch_applies_an_edit_and_outlives_a_broken_one() {
    let folder = Folder::new();
    let edit = |max: &str| {
        folder.write(
            "live.json",
            &player(&format!(r#""Health": {{"maxHp": {max}}}"#)),
        )
    };
    // The ticks end the process, and so the test, if an edit is never noticed.
    let mut arcade = command();
    arcade.args(["run", &edit("10"), "--watch", "--ticks", "3600"]);
    let mut running = Running(
        arcade
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut out = BufReader::new(running.0.stdout.take().unwrap());
    let mut err = BufReader::new(running.0.stderr.take().unwrap());

    read_up_to(&mut out, "Player has 10 of 10 hp");
    edit("true");
    read_up_to(&mut err, "Player.Health.maxHp");
    read_up_to(&mut out, "not applied");
    edit("25");
    read_up_to(&mut out, "Reloaded");
    read_up_to(&mut out, "Player has 10 of 25 hp");
}

#[test]
fn a_format_2_level_is_loaded_and_its_save_is_restored() {
    let folder = Folder::new();
    let level = folder.write("level.json", r#"{"formatVersion": 2, "entities": {"A": {"components": {"Health": {}}, "children": {"B": {}}}}}"#);
    let save = folder.path("save.json");
    let cause = |args: &[&str]| {
        let out = arcade(&[&["run", "--ticks", "0", "--trace"], args].concat()).ok();
        let created = out
            .lines()
            .find(|line| line.contains(" world.entity.created "));
        created.unwrap().to_lowercase()
    };
    assert_has(&cause(&[&level, "--save", &save]), "loaded");
    assert_has(&cause(&[&save]), "restored");
}

#[test]
fn a_binary_save_is_written_checked_run_and_converted() {
    let folder = Folder::new();
    let (save, out) = (folder.path("slot.sav"), folder.path("slot.json"));
    arcade(&["run", LEVEL, "--ticks", "9", "--save", &save, "--binary"]).ok();
    assert!(fs::read(&save).unwrap().starts_with(b"\x89ECS"));
    assert_has(&arcade(&["check", "--strict", &save]).ok(), "slot.sav: ok");
    let expected = arcade(&["run", LEVEL, "--ticks", "9", "--save", "-"]).ok();
    assert_eq!(resave(&save), expected);
    assert_eq!(arcade(&["convert", &save]).ok(), expected);
    // This program has none of the types.
    crate::support::example("towers", &["convert", &save, &out]).ok();
    assert_eq!(fs::read_to_string(&out).unwrap(), expected);

    fs::write(&save, &fs::read(&save).unwrap()[..50]).unwrap();
    let outcome = arcade(&["convert", &save, &out]);
    assert_has(&outcome.err, "cut short");
    assert_eq!(
        (outcome.code, fs::read_to_string(&out).unwrap()),
        (Some(1), expected)
    );
}

#[test]
fn a_part_is_checked_as_a_copy() {
    use ecs_scene::prelude::*;

    let (folder, mut world) = (Folder::new(), World::new());
    let (path, cave) = (
        folder.path("cave.sav"),
        world.create_entity("Cave").unwrap().id(),
    );
    world
        .stream_out([cave])
        .unwrap()
        .save_binary(&path)
        .unwrap();
    assert_has(&arcade(&["check", "--strict", &path]).ok(), "cave.sav: ok");
}
