//! `components`.

use crate::support::{arcade, assert_has};

#[test]
fn components_are_listed_by_name_with_fields_types_defaults_and_docs() {
    let outcome = arcade(&["components"]);
    assert_eq!(outcome.err, "");
    let out = outcome.ok();

    let heads = out
        .lines()
        .filter(|line| line.starts_with(char::is_uppercase));
    let names: Vec<&str> = heads.filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names[..3], ["ArcCamera", "DirectionalLight", "Health"]);
    assert_eq!(names.len(), 11);

    let words = out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&words, "Health Hit points.");
    assert_has(
        &words,
        "shadowMapSize: u32 = 1024 The side of its shadow map, in pixels.",
    );
    assert_has(&words, "| kinematic The game moves it.");
    assert_has(&out, "\n    diffuseColor: Option<Color>");
}
