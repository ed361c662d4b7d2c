//! The `towers` example.

use crate::support::{Folder, assert_has, example, json};

const LEVEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/towers/level.json");

fn lines_after<'a>(text: &'a str, start: &str) -> Vec<&'a str> {
    let rests = text.lines().filter_map(|line| line.strip_prefix(start));
    rests.map(str::trim).collect()
}

#[test]
fn a_game_restored_in_mid_wave_ends_on_the_same_score() {
    let out = example("towers", &[]).ok();
    assert_eq!(
        lines_after(&out, "In the menu:"),
        ["0 points, 10 gold, 10 lives, 0 on the road"]
    );
    assert_eq!(lines_after(&out, "Rolled back to:"), ["Menu"]);
    let saved = lines_after(&out, "Saved in mid-wave:");
    assert_eq!(saved, ["45 points, 55 gold, 10 lives, 8 on the road"]);
    assert_eq!(lines_after(&out, "Restored:"), saved);
    assert_eq!(
        lines_after(&out, "The game ends:"),
        ["250 points, 260 gold, 10 lives, 0 on the road"; 2]
    );
    assert_eq!(
        lines_after(&out, "With the mod:"),
        ["230 points, 240 gold, 6 lives, 0 on the road"]
    );
}

#[test]
fn a_health_bar_is_drawn_once_for_each_change() {
    let out = example("towers", &[]).ok();
    let bars = lines_after(&out, "  Boss ");
    let [first, changes @ .., last] = &bars[..] else {
        panic!("{out}");
    };
    assert_eq!(*first, "[####################] 200 arrives");
    assert_eq!(*last, "[....................]   0 is gone");
    assert!(changes.len() > 5, "{out}");
    let mut health = 200;
    for change in changes {
        let words: Vec<_> = change.split_whitespace().collect();
        let [now, before] = [words[1], words[3]].map(|word| word.parse::<u32>().unwrap());
        assert!(before == health && now < before, "{out}");
        health = now;
    }
}

#[test]
fn the_level_on_disk_passes_a_strict_check_and_plays() {
    example("towers", &["check", "--strict", LEVEL]).ok();
    let save = json(&example("towers", &["run", LEVEL, "--ticks", "120", "--save", "-"]).ok());
    assert_eq!(save["resources"]["Score"]["spawned"], 2);
    let gun = &save["entities"]["Bastion/Gun"];
    assert_eq!(gun["parent"], "Bastion");
    assert_eq!(
        gun["components"]["Gun"]["shot"],
        json(r#"{"damage": 30, "speed": 7.0}"#)
    );
}

#[test]
fn a_save_goes_on_in_another_process_as_the_game_would_have() {
    let folder = Folder::new();
    let save = folder.path("save.json");
    let run = |file, ticks, out| example("towers", &["run", file, "--ticks", ticks, "--save", out]);
    run(LEVEL, "800", &save).ok();
    assert_eq!(run(&save, "700", "-").ok(), run(LEVEL, "1500", "-").ok());
}

#[test]
fn a_wave_of_an_unknown_prefab_is_refused() {
    let folder = Folder::new();
    let level = folder.write(
        "level.json",
        r#"{"formatVersion": 2, "prefabs": {"Goblin": {}}, "entities": {"Road": {"components": {
            "Road": {"points": [{}]},
            "Wave": {"road": "Road", "enemy": "Gobiln", "count": 3}
        }}}}"#,
    );
    let outcome = example("towers", &["run", &level]);
    assert_has(&outcome.err, "unknown prefab \"Gobiln\"");
    assert_has(&outcome.err, "Goblin");
}
