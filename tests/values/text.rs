//! The reader and the writer, as another file format would use them.

use ecs_core::scene_support::suggest;
use ecs_scene::Value;
use ecs_scene::reflect::{Reader, Writer};

use crate::support::random;

#[test]
fn any_text_is_written_and_read_as_serde_json_reads_it() {
    let alphabet: Vec<char> = "ab \"\\/\n\r\t\0\u{1f}\u{7f}é\u{2028}😀*".chars().collect();
    let mut next = random(3);
    for _ in 0..5000 {
        let length = next() % 24;
        let text: String = (0..length)
            .map(|_| alphabet[next() as usize % alphabet.len()])
            .collect();
        let mut writer = Writer::new();
        writer.string(&text);
        let json = writer.finish();
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        assert_eq!(Reader::new(&json).string().unwrap(), text);
    }
}

#[test]
fn escapes_are_checked_whether_a_string_is_read_or_skipped() {
    assert_eq!(
        Reader::new(r#""\ud83d\ude00\b\f\/""#).string().unwrap(),
        "😀\u{8}\u{c}/"
    );
    for broken in [
        r#""\ud83d""#,
        r#""\ude00""#,
        r#""\u12""#,
        r#""\u+123""#,
        r#""\é""#,
        "\"\t\"",
        "\"\\",
    ] {
        assert!(Reader::new(broken).string().is_err(), "{broken}");
        let span = Reader::new(broken).skip().unwrap_err().span();
        assert!(broken.get(span).is_some(), "{broken}");
    }
}

#[test]
fn the_reader_agrees_with_serde_json_on_random_runs_of_tokens() {
    let tokens = [
        "[", "]", "{", "}", ",", ":", "\"a\"", "\"b\":", "1", "-", "0", ".5", "null", " ",
    ];
    let mut next = random(4);
    let mut accepted = 0;
    for _ in 0..200_000 {
        let text: String = (0..=next() % 7)
            .map(|_| tokens[next() as usize % tokens.len()])
            .collect();
        let squeezed = text.replace(' ', "");
        if squeezed.contains(",]") || squeezed.contains(",}") {
            continue;
        }
        let expected = serde_json::from_str::<Value>(&text).is_ok();
        let (mut skipping, mut reading) = (Reader::new(&text), Reader::new(&text));
        assert_eq!(
            skipping.skip().is_ok() && skipping.end().is_ok(),
            expected,
            "{text}"
        );
        assert_eq!(
            reading.value().is_ok() && reading.end().is_ok(),
            expected,
            "{text}"
        );
        accepted += usize::from(expected);
    }
    assert!(accepted > 5000);
}

#[test]
fn a_comma_needs_an_item_before_it() {
    for text in ["[,]", "[1,,]", "{,}", r#"{"a":,}"#] {
        assert!(Reader::new(text).skip().is_err(), "{text}");
    }
}

#[test]
fn only_arrays_of_scalars_stay_on_one_line() {
    let raw = Reader::new(r#"{"a":[1,"]",],/* c */"b":[[1],{}],"c":{"d":[]}}"#)
        .raw()
        .unwrap();
    let mut writer = Writer::new();
    writer.raw(&raw);
    let expected = r#"{
  "a": [1, "]"],
  "b": [
    [1],
    {}
  ],
  "c": {
    "d": []
  }
}"#;
    assert_eq!(writer.finish(), expected);
}

#[test]
fn a_suggestion_is_the_closest_name_and_never_a_far_one() {
    let known = ["health", "position", "rotation", "x", "y"];
    assert_eq!(suggest("Helth", known), Some("health"));
    assert_eq!(suggest("pos", known), Some("position"));
    assert_eq!(suggest("rotatoin", known), Some("rotation"));
    assert_eq!(suggest("velocity", known), None);
    assert_eq!(suggest("z", known), None);
}
