//! Files as people type them: the same world as the clean file, or a message with the cause.

use ecs_scene::prelude::*;

use crate::support::*;

const CLEAN: &str = r#"{
  "name": "Café 🎮",
  "entities": {
    "Zoë": {
      "tags": ["Hero", "a//b"],
      "components": {
        "Health": { "max": 100, "current": 7 },
        "MeshPrimitive": { "primitive": "roundedCone", "castShadow": true },
        "Note": { "text": " /* Kept */ ,] " }
      }
    }
  }
}"#;

#[track_caller]
fn assert_as_clean(typed: impl Into<Vec<u8>>) {
    let typed = typed.into();
    assert_ne!(typed, CLEAN.as_bytes());
    let mut world = World::new();
    let scene = Scene::from_bytes("level.json", typed).unwrap();
    let strict = SceneLoader::new().strict(true);
    strict.instantiate(&scene, &mut world).unwrap();
    assert_eq!(world.to_json().unwrap(), load(CLEAN).0.to_json().unwrap());
}

#[track_caller]
fn assert_cause(typed: impl Into<Vec<u8>>, cause: &str) {
    let scene = Scene::from_bytes("level.json", typed);
    let error = scene
        .and_then(|it| World::new().instantiate(&it))
        .unwrap_err();
    assert_says(&error, cause);
    assert_says(&error, "level.json:");
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn comments_may_stand_between_any_tokens() {
    assert_as_clean(format!(
        "// top\n{} // end",
        CLEAN.replace('\n', " // \"x\" {\n")
    ));
    assert_as_clean(
        CLEAN
            .replace("\": ", "\"/* a\n*/:/**/ ")
            .replace('{', "{/*}*/"),
    );
}

#[test]
fn trailing_commas_are_allowed() {
    assert_as_clean(
        CLEAN
            .replace(" }", ", }")
            .replace(" , }", " }")
            .replace("\"]", "\",]"),
    );
    assert_as_clean(CLEAN.replace("}\n", "},\n"));
}

#[test]
fn a_byte_order_mark_is_ignored() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_eq!(parse(&marked).name(), Some("Café 🎮"));
    assert_as_clean(marked);
}

#[test]
fn utf_16_loads_in_both_byte_orders_with_and_without_a_mark() {
    for text in [CLEAN.to_owned(), format!("\u{feff}{CLEAN}")] {
        assert_as_clean(utf16(&text, u16::to_le_bytes));
        assert_as_clean(utf16(&text, u16::to_be_bytes));
    }
}

#[test]
fn any_line_end_ends_a_line_and_its_comment() {
    for end in ["\r\n", "\r"] {
        assert_as_clean(CLEAN.replace('\n', &format!(" // note{end}")));
    }
}

#[test]
fn a_whole_number_may_have_a_point_or_an_exponent() {
    assert_as_clean(CLEAN.replace("100", "100.0"));
    assert_as_clean(CLEAN.replace("100", "1e2"));
}

#[test]
fn a_component_may_have_its_suffix() {
    assert_as_clean(CLEAN.replace("Health", "HealthComponent"));
}

#[test]
fn components_fields_and_variants_may_be_in_another_case() {
    for (clean, typed) in [
        ("MeshPrimitive", "meshprimitive"),
        ("MeshPrimitive", "mesh_primitive"),
        ("castShadow", "CastShadow"),
        ("castShadow", "cast_shadow"),
        ("roundedCone", "ROUNDEDCONE"),
        ("roundedCone", "rounded_cone"),
    ] {
        assert_as_clean(CLEAN.replace(clean, typed));
    }
}

#[test]
fn names_tags_and_keys_may_have_escapes() {
    let typed = CLEAN.replace('ë', r"\u00eb").replace("a//b", r"a\/\/b");
    assert_as_clean(
        typed
            .replace("Health", r"\u0048ealth")
            .replace("tags", r"t\u0061gs"),
    );
}

#[test]
fn names_tags_and_text_are_kept_exactly_as_typed() {
    let (world, _) = load(CLEAN);
    assert_eq!(world.find("zoë"), None);
    let tags: Vec<_> = world.tags(world.find("Zoë").unwrap()).collect();
    assert_eq!(tags, ["Hero", "a//b"]);
    assert_eq!(get::<NoteComponent>(&world, "Zoë").text, " /* Kept */ ,] ");
}

#[test]
fn an_empty_file_is_called_empty() {
    for empty in ["", " \r\n", "\u{feff}"] {
        assert_cause(empty, "the file is empty");
    }
}

#[test]
fn a_file_of_zero_bytes_is_called_damaged() {
    assert_cause([0; 4096], "damaged");
}

#[test]
fn a_code_fence_is_named() {
    assert_cause(format!("```json\n{CLEAN}\n```"), "code fence");
    assert_cause(format!("{CLEAN}\n```"), "code fence");
}

#[test]
fn curly_and_single_quotes_are_named() {
    assert_cause(CLEAN.replace("\"max\"", "“max”"), "curly quote");
    assert_cause(CLEAN.replace('"', "'"), "single quote");
}

#[test]
fn a_legacy_encoding_is_named_at_its_first_byte() {
    let latin1: Vec<u8> = CLEAN.replace('🎮', "").chars().map(|c| c as u8).collect();
    assert_cause(latin1.clone(), "legacy 8-bit encoding");
    assert_cause(latin1, "level.json:2:15");
}

#[test]
fn utf_32_and_broken_utf_16_are_named() {
    let wide = CLEAN.chars().flat_map(|c| u32::from(c).to_le_bytes());
    assert_cause(wide.collect::<Vec<_>>(), "UTF-32");
    let mut cut = utf16(CLEAN, u16::to_le_bytes);
    cut.pop();
    assert_cause(cut, "half of a character");
}

#[test]
fn a_number_in_quotes_is_named() {
    assert_cause(CLEAN.replace("100", "\"100\""), "a number in quotes");
}

#[test]
fn a_fraction_for_an_integer_is_named() {
    assert_cause(CLEAN.replace("100", "1.5"), "whole number");
}

#[test]
fn components_as_an_array_are_named() {
    let typed = entities(r#""A": { "components": [{ "Health": {} }] }"#);
    assert_cause(typed, "components by name, found an array");
    assert_cause(r#"{ "entities": [] }"#, "entities by name, found an array");
}

#[test]
fn a_wrapped_scene_is_named() {
    assert_cause(
        format!(r#"{{ "Level": {CLEAN} }}"#),
        "wrapped in another object",
    );
    assert_cause(
        format!(r#"{{ "a": 1, "b": [{CLEAN}] }}"#),
        r#"under the key "b""#,
    );
    assert_cause(format!("[{CLEAN}]"), "wrapped in an array");
}

#[test]
fn a_file_without_entities_is_no_empty_scene() {
    assert_cause("{}", r#"it has no "entities""#);
    assert_cause(r#"{ "sceneData": {} }"#, r#"it has no "entities""#);
    assert_cause(r#"{ "entities": null }"#, "found null");
    assert_cause(r#"{ "Entities": {} }"#, r#"did you mean "entities"?"#);
    assert_cause("// only a comment", "the end of the text");
    assert_cause("7", "expected a scene");
}

#[test]
fn an_unclosed_comment_is_an_error_wherever_it_opens() {
    assert_cause(r#"/* { "entities": {} }"#, "unclosed comment");
    assert_cause(format!("{CLEAN} /* end"), "unclosed comment");
    assert_cause(r#"{ "entities": { /* "A": {} } }"#, "unclosed comment");
}
