//! A value that would not load again fails the save, with its path.

use std::collections::HashMap;

use ecs_scene::prelude::*;
use ecs_scene::reflect::MAX_DEPTH;
use serde::{Deserialize, Serialize, Serializer};

use crate::support::*;

#[derive(Component)]
struct Grid {
    layers: Vec<HashMap<(u8, u8), u8>>,
}

#[test]
fn a_tuple_key_fails_the_save_and_the_old_file_stays() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.json");
    let mut loaded = holding(|_, _| Grid {
        layers: vec![HashMap::new(); 2],
    });
    loaded.world.save(&path).unwrap();
    let old = std::fs::read(&path).unwrap();

    loaded.get_mut::<Grid>().layers[1].insert((1, 2), 3);
    let error = loaded.world.save(&path).unwrap_err().to_string();
    assert!(
        error.contains("It.Grid.layers[1]") && error.contains("a tuple"),
        "{error}"
    );
    assert_eq!(std::fs::read(&path).unwrap(), old);
}

#[derive(Component, Data)]
struct Nest(Vec<Nest>);

fn nest(depth: usize) -> Nest {
    (1..depth).fold(Nest(vec![]), |inner, _| Nest(vec![inner]))
}

#[test]
fn reading_and_writing_share_one_nesting_limit() {
    let brackets = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(holding(|_, _| nest(MAX_DEPTH)).saved(), brackets(MAX_DEPTH));

    let error = holding(|_, _| nest(MAX_DEPTH + 1)).save_error();
    assert!(
        error.contains("It.Nest[0][0]") && error.contains("limit of 100"),
        "{error}"
    );
    assert_refused("Nest", &brackets(MAX_DEPTH + 1), "limit of 100");
    let Err(error) = World::new().component_from_json::<Nest>(&brackets(100_000)) else {
        panic!("endless nesting was read");
    };
    assert!(error.to_string().contains("limit of 100"), "{error}");
}

#[test]
fn the_wrapper_of_a_disabled_component_counts_towards_the_limit() {
    let mut loaded = holding(|_, _| nest(MAX_DEPTH));
    loaded.world.set_enabled::<Nest>(loaded.it, false);
    assert!(loaded.save_error().contains("limit of 100"));
}

#[derive(Component, Data)]
struct Chain(Option<Box<Chain>>);

#[test]
fn a_type_that_nests_without_brackets_cannot_overflow_the_stack() {
    assert_refused("Chain", "1", "limit");
    let chain = (0..1000).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner))));
    assert!(holding(|_, _| chain).save_error().contains("limit"));
}

#[derive(Serialize, Deserialize)]
struct OneWay {
    #[serde(skip_serializing)]
    _secret: u8,
}

#[derive(Component)]
struct Vault {
    lock: OneWay,
}

#[test]
fn a_type_that_cannot_read_what_it_writes_fails_the_save() {
    let error = holding(|_, _| Vault {
        lock: OneWay { _secret: 1 },
    })
    .save_error();
    assert!(
        error.contains("It.Vault.lock._secret") && error.contains("would not load"),
        "{error}"
    );
}

#[derive(Serialize, Deserialize, PartialEq, Eq, Hash)]
#[serde(untagged)]
enum Id {
    Number(u8),
    Text(String),
}

#[derive(Component)]
struct Index(HashMap<Id, u8>);

#[test]
fn two_keys_with_the_same_text_fail_the_save() {
    let keys = [
        (Id::Number(1), 0),
        (Id::Number(2), 0),
        (Id::Text("1".to_owned()), 0),
    ];
    assert!(
        holding(|_, _| Index(keys.into()))
            .save_error()
            .contains("both written as `1`")
    );
}

#[derive(Deserialize)]
struct Detour(Entity);

impl Serialize for Detour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::to_value(self.0).unwrap().serialize(serializer)
    }
}

#[derive(Component)]
struct Courier(Detour);

#[test]
fn an_entity_written_through_another_serializer_fails_the_save() {
    assert!(
        holding(|a, _| Courier(Detour(a)))
            .save_error()
            .contains("another serializer")
    );
}
