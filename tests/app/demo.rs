//! `arcade` with no arguments.

use crate::support::{arcade, assert_has};

#[test]
fn the_demo_tells_what_happened_and_that_the_restored_world_agrees() {
    let outcome = arcade(&[]);
    assert_eq!(outcome.err, "");
    let out = outcome.ok();
    assert_has(&out, "Knight loses 4 hp and has 6 left");
    assert_has(&out, "Knight regains 3 hp and has 9");
    assert_has(&out, "Goblin dies");
    assert_has(&out, "Camera looks at Knight (6, 2, 0)");
    assert_has(&out, "Spyglass has no target");
    assert_has(&out, "The two worlds agree");
}
