use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Component, Default)]
struct Numbers {
    small: i8,
    count: u32,
    id: u64,
    debt: i64,
    huge: u128,
    deep: i128,
    single: f32,
    double: f64,
}

#[test]
fn a_whole_number_may_be_typed_in_any_notation() {
    for typed in [
        "100",
        "100.0",
        "1e2",
        "1E+2",
        "0.1e3",
        "10000e-2",
        "100.00000000000000000000",
    ] {
        let loaded = load("Numbers", &format!(r#"{{"count": {typed}}}"#));
        assert_eq!(loaded.get::<Numbers>().count, 100, "{typed}");
    }
    for zero in ["-0", "-0.0", "0e99999999999999999999"] {
        assert_eq!(
            load("Numbers", &format!(r#"{{"count": {zero}}}"#))
                .get::<Numbers>()
                .count,
            0
        );
    }
}

#[test]
fn a_whole_number_with_a_point_does_not_pass_through_a_float() {
    let loaded = load(
        "Numbers",
        r#"{"id": 18446744073709551615.0, "debt": -9.007199254740993e15}"#,
    );
    let numbers = loaded.get::<Numbers>();
    assert_eq!(
        (numbers.id, numbers.debt),
        (u64::MAX, -9_007_199_254_740_993)
    );
}

#[test]
fn a_fraction_is_no_integer_however_small() {
    for typed in [
        "1.5",
        "15e-1",
        "1.00000000000000000000001",
        "1e-99999999999999999999",
    ] {
        assert_refused(
            "Numbers",
            &format!(r#"{{"count": {typed}}}"#),
            "whole number",
        );
    }
}

#[test]
fn an_integer_out_of_range_is_told_the_range() {
    assert_refused("Numbers", r#"{"small": 128}"#, "-128 to 127");
    assert_refused("Numbers", r#"{"small": -129}"#, "-128 to 127");
    assert_refused("Numbers", r#"{"count": -1}"#, "0 to 4294967295");
    assert_refused("Numbers", r#"{"id": 18446744073709551616}"#, "out of range");
    assert_refused("Numbers", r#"{"huge": 1e39}"#, "out of range");
    assert_refused(
        "Numbers",
        r#"{"huge": 1e99999999999999999999}"#,
        "out of range",
    );
}

#[test]
fn the_extremes_of_the_widest_integers_come_back() {
    let (id, debt, huge, deep) = (u64::MAX, i64::MIN, u128::MAX, i128::MIN);
    let restored = holding(|_, _| Numbers {
        id,
        debt,
        huge,
        deep,
        ..Numbers::default()
    })
    .restored();
    let back = restored.get::<Numbers>();
    assert_eq!(
        (back.id, back.debt, back.huge, back.deep),
        (id, debt, huge, deep)
    );
}

#[test]
fn a_finite_number_too_large_for_its_float_is_an_error() {
    assert_refused("Numbers", r#"{"single": 1e39}"#, "too large for `f32`");
    assert_refused("Numbers", r#"{"double": -1e309}"#, "too large for `f64`");
}

#[test]
fn non_finite_floats_are_strings_both_ways() {
    let loaded = load("Numbers", r#"{"single": "-Infinity", "double": "NaN"}"#);
    assert_eq!(loaded.get::<Numbers>().single, f32::NEG_INFINITY);
    assert!(
        loaded
            .saved()
            .ends_with(r#""single":"-Infinity","double":"NaN"}"#)
    );
    assert!(
        error("Numbers", r#"{"single": NaN}"#)
            .help()
            .unwrap()
            .contains("\"NaN\"")
    );
}

#[test]
fn a_number_in_quotes_is_named_for_floats_and_integers() {
    assert_refused("Numbers", r#"{"single": "1.5"}"#, "a number in quotes");
    assert_refused("Numbers", r#"{"count": "7"}"#, "a number in quotes");
    assert_refused(
        "Numbers",
        r#"{"count": "many"}"#,
        r#"found the string "many""#,
    );
}

#[test]
fn what_json_does_not_call_a_number_is_refused() {
    for typed in ["01", "1.", "-", "1e", "0x10", "1.5f", "1_000", "1.2.3"] {
        assert_refused(
            "Numbers",
            &format!(r#"{{"double": {typed}}}"#),
            "not a valid number",
        );
    }
}

#[derive(Component)]
struct Decimals(Vec<(f32, f64)>);

#[test]
fn typed_decimals_round_as_rust_rounds_them() {
    let mut next = random(1);
    // The first two lie just beside the middle of two `f32`s, and on it as `f64`s.
    let mut typed = vec![
        "1.00000005960464478".to_owned(),
        "8.000000476837159".to_owned(),
    ];
    typed.extend((0..20_000).map(|_| {
        let (whole, width) = (
            next() % 10_u64.pow(next() as u32 % 12),
            next() as u32 % 12 + 1,
        );
        format!("{whole}.{:01$}", next() % 10_u64.pow(width), width as usize)
    }));
    let pairs: Vec<String> = typed
        .iter()
        .map(|text| format!("[{text}, -{text}]"))
        .collect();
    let loaded = load("Decimals", &format!("[{}]", pairs.join(",")));
    assert_eq!(loaded.get::<Decimals>().0.len(), typed.len());
    for (text, &read) in typed.iter().zip(&loaded.get::<Decimals>().0) {
        assert_eq!(
            read,
            (text.parse().unwrap(), -text.parse::<f64>().unwrap()),
            "{text}"
        );
    }
}
