//! What errors and warnings look like. `INSTA_UPDATE=always cargo test` renews the snapshots.

use ecs_scene::prelude::*;
use insta::assert_snapshot;

use crate::support::*;

const MISTAKES: &str = r#"{
  "entities": {
    "Player": {
      "tag": ["hero"],
      "components": {
        "Health": { "max": "100", "curent": 5 },
        "Positon": { "x": 1 },
        "MeshPrimitive": { "primitive": "roundCone" }
      }
    },
    "Camera": { "components": { "Follow": { "target": "Plaeyr" }, "Door": {} } },
    "Player": { "Health": {} }
  }
}"#;

#[test]
fn one_load_reports_every_problem() {
    assert_snapshot!(refusal(MISTAKES));
}

#[test]
fn the_alternate_form_has_one_line_for_each() {
    assert_snapshot!(format!("{:#}", refusal(MISTAKES)));
}

#[test]
fn refusals_of_a_whole_file_read_well() {
    let refusals = [
        "",
        "{\n  \"entities\": {\n    \"A\": {}\n    \"B\": {}\n  }\n}",
        "{\n  \"entities\": {\n",
        r#"{ "Level": { "entities": {} } }"#,
        r#"{ "formatVersion": 4, "entities": [] }"#,
    ];
    assert_snapshot!(refusals.map(|text| refusal(text).to_string()).join("\n\n"));
}

#[test]
fn the_parts_of_a_problem_are_readable_by_code() {
    let error = refusal(MISTAKES);
    let suggested = error.diagnostics().iter();
    let suggested = suggested.filter_map(|it| Some((it.path(), place(it), it.suggestion()?)));
    assert_eq!(
        suggested.collect::<Vec<_>>(),
        [
            ("Player.tag", (4, 7), "tags"),
            ("Player.Health.curent", (6, 35), "current"),
            ("Player.Positon", (7, 9), "Position"),
            ("Player.MeshPrimitive.primitive", (8, 41), "roundedCone"),
            ("Camera.Follow.target", (11, 55), "Player"),
        ]
    );
    let unknown = &error.diagnostics()[3];
    assert_eq!((unknown.file(), unknown.is_error()), ("<text>", false));
    assert_eq!(unknown.message(), r#"unknown component "Positon""#);
}

#[test]
fn an_unknown_component_hints_at_a_crate_that_is_not_linked() {
    let (_, instance) = load(&player(r#""Zzzzzz": {}"#));
    assert_says(
        &instance.warnings()[0].help().unwrap(),
        "use that_crate as _;",
    );
}

#[test]
fn positions_are_right_after_comments_wide_text_and_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!(
            "\u{feff}/* é{end}日本 */{{ // 🎮{end}\"entities\": {{{end}\t/*🎮*/\"日\": 5 }} }}"
        );
        let wide = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.clone().into_bytes(), wide] {
            let scene = Scene::from_bytes("a.json", bytes).unwrap();
            let error = World::new().instantiate(&scene).unwrap_err();
            assert_eq!(place(only(&error)), (4, 12));
            assert_says(&error, "a.json:4:12");
        }
    }
}

#[test]
fn a_huge_line_is_shown_through_a_window() {
    let filler = |from: usize| (from..from + 20_000).map(|nth| format!(r#""é{nth}":{{}},"#));
    let members = filler(0)
        .chain([r#""Bad":7,"#.to_owned()])
        .chain(filler(20_000));
    assert_snapshot!(refusal(&entities(&members.collect::<String>())));
}

#[test]
fn huge_names_and_values_are_clipped() {
    let long = "x".repeat(100_000);
    let error = refusal(&entities(&format!(
        r#""{long}": {{ "{long}": 1, "components": {{ "{long}": 1,
            "Health": {{ "max": "{long}", "{long}": 1 }}, "Follow": {{ "target": "y{long}" }} }} }}"#
    )));
    assert_eq!(error.diagnostics().len(), 5);
    assert!(error.to_string().len() < 4000, "{error}");
}

#[test]
fn a_hundred_thousand_mistakes_are_counted_and_the_first_are_shown() {
    let member = |nth| format!(r#""e{nth}":{{"components":{{"Follow":{{"target":"x{nth}"}}}}}},"#);
    let error = refusal(&entities(&(0..100_000).map(member).collect::<String>()));
    assert_eq!(error.diagnostics().len(), 100_000);
    let text = error.to_string();
    assert!(
        text.starts_with("error: e0.Follow.target") && text.len() < 10_000,
        "{text}"
    );
    assert!(text.ends_with("... and 99980 more (100000 errors and 0 warnings in all)"));
}

#[test]
fn warnings_never_hide_the_error() {
    let warnings: String = (0..50).map(|nth| format!(r#""Odd{nth}": {{}},"#)).collect();
    let error = refusal(&player(&format!(r#"{warnings} "Door": {{}}"#)));
    assert!(
        error.to_string().starts_with("error: Player.Door"),
        "{error}"
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let evil = "\\u001b[2J\\r\u{7f}\u{9b}\u{202e}";
    let text = entities(&format!(
        "/*\u{1b}\u{7}*/ \"{evil}\": {{ \"{evil}\": 1, \"components\": {{ \"{evil}\": 1,
            \"Health\": {{ \"max\": \"{evil}\", \"{evil}\": 1 }},
            \"Follow\": {{ \"target\": \"{evil}x\" }} }} }}, \"{evil}\": {{}}"
    ));
    let scene = Scene::from_bytes("\u{1b}.json", text).unwrap();
    let errors = [
        World::new().instantiate(&scene).unwrap_err(),
        refusal("{\u{1b}[2J"),
    ];
    for error in errors {
        let text = format!("{error}{error:#}{error:?}{:?}", error.diagnostics());
        let is_raw = |c: char| c != '\n' && (c.is_control() || c == '\u{202e}');
        assert!(!text.contains(is_raw), "{text:?}");
    }
}

#[test]
fn colour_comes_only_on_request() {
    let error = refusal("{}");
    assert!(error.colored().to_string().contains('\u{1b}'));
    assert!(only(&error).colored().to_string().contains('\u{1b}'));
    assert!(!error.to_string().contains('\u{1b}'));
}
