//! A save loads to the same values, and the same world gives the same bytes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::process::Command;

use ecs_scene::prelude::*;
use ecs_scene::reflect::Reader;

use crate::support::*;

#[derive(Component)]
struct Floats {
    singles: Vec<f32>,
    doubles: Vec<f64>,
    maybe: Option<f32>,
}

#[test]
fn floats_come_back_bit_for_bit() {
    let mut next = random(2);
    let mut singles = vec![
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
        -0.0,
        f32::MAX,
        1e-45,
    ];
    let mut doubles = vec![
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
        -0.0,
        f64::MAX,
        5e-324,
    ];
    for _ in 0..100_000 {
        singles.extend([
            f32::from_bits(next() as u32),
            (next() % 1_000_000) as f32 / 777.0,
        ]);
        doubles.extend([f64::from_bits(next()), (next() % 1_000_000) as f64 / 1000.0]);
    }
    let original = holding(|_, _| Floats {
        singles,
        doubles,
        maybe: Some(f32::NAN),
    });
    let restored = original.restored();
    let bits = |floats: &Floats| -> Vec<Option<u64>> {
        let all = floats
            .singles
            .iter()
            .map(|&x| f64::from(x))
            .chain(floats.doubles.iter().copied());
        all.map(|x| (!x.is_nan()).then(|| x.to_bits())).collect()
    };
    assert!(bits(original.get()) == bits(restored.get()));
    assert!(restored.get::<Floats>().maybe.unwrap().is_nan());
}

#[test]
fn a_float_is_saved_with_the_digits_of_its_own_width() {
    let loaded = load("Floats", r#"{"singles": [0.1, 1], "doubles": [0.1, -0]}"#);
    assert_eq!(
        loaded.saved(),
        r#"{"singles":[0.1,1.0],"doubles":[0.1,-0.0],"maybe":null}"#
    );
}

#[test]
fn the_one_f32_whose_shortest_digits_change_through_an_f64_is_saved_with_more() {
    let awkward = 7.038_531e-26_f32;
    assert_ne!(awkward.to_string().parse::<f64>().unwrap() as f32, awkward);
    let floats = Floats {
        singles: vec![],
        doubles: vec![],
        maybe: Some(awkward),
    };
    let saved = Reader::new(&holding(|_, _| floats).saved())
        .value()
        .unwrap();
    assert_eq!(saved["maybe"].as_f64().unwrap() as f32, awkward);
}

#[derive(Component, Default)]
struct Hashed {
    by_name: HashMap<String, Vec<HashMap<char, u8>>>,
    by_number: HashMap<i32, bool>,
    numbers: HashSet<u32>,
    pairs: HashSet<(u8, String)>,
    friends: BTreeSet<Entity>,
}

const HASHED: &str = r#"{
    "byName": {"c": [{"z": 1, "y": 2, "x": 3}], "a": [], "b": [{}, {"q": 0}]},
    "byNumber": {"10": true, "-1": false, "9": true, "100": false},
    "numbers": [10, 9, 100, 1], "pairs": [[2, "b"], [1, "z"], [1, "a"]], "friends": ["It", "B", "A"]
}"#;

#[test]
fn maps_and_sets_are_saved_in_order() {
    let expected = concat!(
        r#"{"byName":{"a":[],"b":[{},{"q":0}],"c":[{"x":3,"y":2,"z":1}]},"#,
        r#""byNumber":{"-1":false,"9":true,"10":true,"100":false},"#,
        r#""numbers":[1,9,10,100],"pairs":[[1,"a"],[1,"z"],[2,"b"]],"friends":["A","B","It"]}"#,
    );
    // Each map has a hasher of its own, and so another order to start from.
    for _ in 0..20 {
        assert_eq!(load("Hashed", HASHED).saved(), expected);
    }
}

#[test]
fn another_process_saves_the_same_bytes() {
    const OUTPUT: &str = "VALUES_TEST_SAVE_TO";
    let world = load("Hashed", HASHED).world;
    if let Some(path) = std::env::var_os(OUTPUT) {
        return world.save(path).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let (ours, theirs) = (
        folder.path().join("ours.json"),
        folder.path().join("theirs.json"),
    );
    let mut child = Command::new(std::env::current_exe().unwrap());
    child
        .args(["--exact", "exact::another_process_saves_the_same_bytes"])
        .env(OUTPUT, &theirs);
    assert!(child.output().unwrap().status.success());
    world.save(&ours).unwrap();
    assert_eq!(std::fs::read(ours).unwrap(), std::fs::read(theirs).unwrap());
}

mod before {
    #[derive(ecs_scene::Component)]
    #[component(name = "AmmoBefore")]
    pub struct Ammo {
        #[component(default = 20)]
        pub rounds: u32,
    }
}

mod after {
    #[derive(ecs_scene::Component)]
    #[component(name = "AmmoAfter")]
    pub struct Ammo {
        #[component(default = 200)]
        pub rounds: u32,
    }
}

#[test]
fn a_save_outlives_a_change_of_default_and_of_module() {
    let old = holding(|_, _| before::Ammo::default())
        .world
        .to_json()
        .unwrap();
    let new = holding(|_, _| after::Ammo { rounds: 20 })
        .world
        .to_json()
        .unwrap();
    assert_eq!(old.replace("AmmoBefore", "AmmoAfter"), new);
    let saved = load("AmmoBefore", "{}").saved();
    assert_eq!(load("AmmoAfter", &saved).get::<after::Ammo>().rounds, 20);
    assert_eq!(load("AmmoAfter", "{}").get::<after::Ammo>().rounds, 200);
}
