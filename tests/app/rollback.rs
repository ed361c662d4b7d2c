//! The `rollback` example.

use crate::support::{assert_has, example};

/// The first number after a phrase.
#[track_caller]
fn number_after(text: &str, phrase: &str) -> usize {
    let (_, rest) = text.split_once(phrase).unwrap();
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn peers_with_late_and_reordered_inputs_end_on_one_checksum() {
    let out = example("rollback", &[]).ok();
    assert!(number_after(&out, "the game is over.") > 1000, "{out}");
    let [red, blue] = ["Red", "Blue"].map(|name| {
        let line = out.lines().find(|line| line.starts_with(name)).unwrap();
        assert!(number_after(line, "rolled back") >= 2, "{out}");
        assert!(number_after(line, "replayed") > 10, "{out}");
        line.split_once(": ").unwrap().1
    });
    assert_eq!(red, blue);
    // The four towers that were paid for, and not Blue's on the plot that Red took first.
    assert_has(
        red,
        "250 points, 140 gold, 10 lives, 0 on the road; checksum ",
    );
}

#[test]
fn a_planted_desync_is_named_by_its_tick_and_its_field() {
    let outcome = example("rollback", &["--desync"]);
    assert_eq!(outcome.code, Some(1));
    assert_eq!(
        outcome.out,
        "Desync at tick 700, Red -> Blue:\n  Watchtower/Gun.Gun.range: 4.0 -> 4.001\n"
    );
}
