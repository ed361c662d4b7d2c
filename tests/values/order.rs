//! The order of maps and sets in a save, and the types that depend on it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Debug;

use ecs_scene::prelude::*;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize, Serializer};

use crate::support::*;

#[typetag::serde(tag = "type")]
trait Effect: Debug + Send + Sync {}

#[derive(Serialize, Deserialize, Debug, Default)]
struct Table {
    amounts: BTreeMap<i32, u8>,
    big: u128,
    steps: IndexMap<String, u8>,
}

#[typetag::serde]
impl Effect for Table {}

#[derive(Component, Debug)]
struct Spell(Box<dyn Effect>);

#[derive(Serialize, Deserialize, Debug)]
struct Flat {
    own: u8,
    #[serde(flatten)]
    rest: IndexMap<String, u8>,
}

/// An ordered map, whatever its name says.
mod ordered {
    use super::*;

    #[derive(Deserialize, Debug)]
    pub struct HashMap(pub IndexMap<String, u8>);

    impl<'a> IntoIterator for &'a HashMap {
        type Item = (&'a String, &'a u8);
        type IntoIter = indexmap::map::Iter<'a, String, u8>;

        fn into_iter(self) -> Self::IntoIter {
            self.0.iter()
        }
    }

    impl Serialize for HashMap {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self)
        }
    }
}

#[derive(Component, Debug)]
struct Ordered {
    flat: Flat,
    wrapped: ordered::HashMap,
}

fn steps() -> IndexMap<String, u8> {
    ["z", "a", "m"]
        .map(str::to_owned)
        .into_iter()
        .zip(0..)
        .collect()
}

#[test]
fn an_ordered_map_keeps_its_order_wherever_it_is() {
    let flat = Flat {
        own: 7,
        rest: steps(),
    };
    assert_comes_back(Ordered {
        flat,
        wrapped: ordered::HashMap(steps()),
    });
    assert_comes_back(Spell(Box::new(Table {
        steps: steps(),
        ..Table::default()
    })));
}

#[test]
fn integer_keys_and_128_bits_come_back_from_a_trait_object() {
    let amounts = [(-1, 2), (10, 3)].into();
    assert_comes_back(Spell(Box::new(Table {
        amounts,
        ..Table::default()
    })));
    assert_comes_back(Spell(Box::new(Table {
        big: u128::MAX,
        ..Table::default()
    })));
}

#[test]
fn the_sorted_keys_that_the_first_release_wrote_load() {
    let json = r#"{"flat":{"a":1,"m":2,"own":7,"z":0},"wrapped":{"a":1,"m":2,"z":0}}"#;
    let loaded = load("Ordered", json);
    let Ordered { flat, wrapped } = loaded.get();
    assert_eq!((flat.own, &flat.rest, &wrapped.0), (7, &steps(), &steps()));
    let loaded = load("Spell", r#"{"power":3,"type":"Glow"}"#);
    assert_eq!(
        format!("{:?}", loaded.get::<Spell>()),
        "Spell(Glow { power: 3 })"
    );
}

#[derive(Serialize, Deserialize, Debug)]
struct Glow {
    power: u8,
}

#[typetag::serde]
impl Effect for Glow {}

#[derive(Serialize, Deserialize, Debug)]
#[serde(tag = "kind")]
enum Hidden {
    Bag {
        #[serde(flatten)]
        items: HashMap<String, HashSet<u8>>,
    },
}

#[derive(Component, Debug)]
struct Pouch(Hidden);

#[test]
fn a_hash_map_that_serde_hides_comes_back_in_any_order() {
    let items = || {
        (0..20)
            .map(|n| (format!("k{n}"), (0..n).collect()))
            .collect()
    };
    let restored = holding(|_, _| Pouch(Hidden::Bag { items: items() })).restored();
    let Hidden::Bag { items: found } = &restored.get::<Pouch>().0;
    assert_eq!(*found, items());
}

#[derive(Component)]
struct Groups {
    hashed: HashSet<Entity>,
    sorted: BTreeSet<(Option<Entity>, u8)>,
    indexed: IndexSet<Entity>,
    listed: Vec<Entity>,
}

#[test]
fn a_set_with_dead_entities_is_saved_as_a_restore_leaves_it() {
    let mut loaded = holding(|a, b| Groups {
        hashed: [a, b].into(),
        sorted: [(Some(a), 1), (Some(b), 1), (None, 1), (Some(b), 2)].into(),
        indexed: [a, b].into(),
        listed: vec![a, b],
    });
    let it = loaded.it;
    loaded.get_mut::<Groups>().indexed.insert(it);
    loaded.world.remove_entity(loaded.find("A"));
    loaded.world.remove_entity(loaded.find("B"));
    let expected = r#"{"hashed":[null],"sorted":[[null,1],[null,2]],"indexed":[null,"It"],"listed":[null,null]}"#;
    assert_eq!(loaded.saved(), expected);
    let old = r#"{"hashed":[null,null],"sorted":[[null,1],[null,1],[null,1],[null,2]],"indexed":[null,null,"It"],"listed":[null,null]}"#;
    assert_eq!(load("Groups", old).saved(), expected);
}
