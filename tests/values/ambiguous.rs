//! Values whose JSON could mean something else: they come back, or the save fails at their path.

use std::collections::{BTreeMap, HashSet};
use std::marker::PhantomData;

use ecs_scene::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};

use crate::support::*;

#[derive(Serialize, Deserialize, Debug)]
#[serde(untagged)]
enum Cell {
    Number(f64),
    Text(String),
}

#[derive(Component, Debug)]
struct Row(Vec<Cell>);

#[test]
fn a_non_finite_float_that_would_come_back_as_text_fails_the_save() {
    for float in [f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
        let cells = [0.5, float, 1.5].map(Cell::Number);
        assert_save_fails_at(Row(cells.into()), "Row[1]");
    }
    assert_comes_back(Row(vec![Cell::Text("Infinity".into()), Cell::Number(1.0)]));
}

#[derive(Serialize, Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(untagged)]
enum Overlap {
    Small(u8),
    Large(u64),
    Point { x: u8 },
    Pair { x: u8, y: u8 },
    Who(Entity),
    Label(String),
    Both(Entity, u8),
    Bytes(Vec<u8>),
    Words(Vec<String>),
}

#[derive(Component, Debug, Default)]
struct Overlaps {
    one: Option<Overlap>,
    keys: BTreeMap<Overlap, u8>,
    set: HashSet<Overlap>,
}

fn one(value: Overlap) -> Overlaps {
    Overlaps {
        one: Some(value),
        ..Overlaps::default()
    }
}

#[test]
fn a_variant_that_an_earlier_one_would_take_fails_the_save() {
    assert_save_fails_at(one(Overlap::Large(5)), "Overlaps.one");
    assert_save_fails_at(one(Overlap::Pair { x: 1, y: 2 }), "Overlaps.one");
    assert_save_fails_at(one(Overlap::Words(vec![])), "Overlaps.one");
    let keys = [(Overlap::Small(1), 0)].into();
    assert_save_fails_at(
        Overlaps {
            keys,
            ..Overlaps::default()
        },
        "Overlaps.keys",
    );
    assert_comes_back(one(Overlap::Large(500)));
    assert_comes_back(one(Overlap::Point { x: 1 }));
}

#[test]
fn text_that_would_come_back_as_an_entity_fails_the_save() {
    assert_save_fails_at(one(Overlap::Label("A".into())), "Overlaps.one");
    let mut loaded = holding(|_, _| one(Overlap::Label("#0".into())));
    assert!(loaded.saved().contains("#0"));
    loaded.world.spawn(());
    assert!(loaded.save_error().contains("It.Overlaps.one: "));
}

#[test]
fn a_dead_entity_in_an_untagged_enum_does_not_fail_the_save() {
    let mut loaded = holding(|a, b| Overlaps {
        set: [Overlap::Both(a, 1), Overlap::Both(b, 1)].into(),
        keys: [(Overlap::Who(a), 1)].into(),
        ..one(Overlap::Who(a))
    });
    loaded.world.remove_entity(loaded.find("A"));
    loaded.world.remove_entity(loaded.find("B"));
    assert_eq!(loaded.saved(), r#"{"one":null,"keys":{},"set":[[null,1]]}"#);
}

#[derive(Data, Debug)]
struct Slot(Option<u8>);

#[derive(Component, Debug, Default)]
struct Maybes {
    unit: Option<()>,
    value: Option<Value>,
    slot: Option<Slot>,
}

#[derive(Component, Debug)]
struct Twice {
    levels: Vec<Option<Option<u8>>>,
    count: u8,
}

#[test]
fn a_some_that_would_come_back_as_none_fails_the_save() {
    let none = Maybes::default;
    assert_save_fails_at(
        Maybes {
            unit: Some(()),
            ..none()
        },
        "Maybes.unit",
    );
    assert_save_fails_at(
        Maybes {
            value: Some(Value::Null),
            ..none()
        },
        "Maybes.value",
    );
    assert_save_fails_at(
        Maybes {
            slot: Some(Slot(None)),
            ..none()
        },
        "Maybes.slot",
    );
    let levels = vec![None, Some(None), Some(Some(1))];
    assert_save_fails_at(Twice { levels, count: 0 }, "Twice.levels[1]");
    assert_comes_back(Twice {
        levels: vec![None, Some(Some(1))],
        count: 0,
    });
}

#[test]
fn a_field_that_cannot_be_saved_does_not_stop_an_edit_of_another() {
    let mut loaded = holding(|_, _| Twice {
        levels: vec![Some(None)],
        count: 0,
    });
    loaded
        .world
        .set_named(loaded.it, "Twice", r#"{"count": 2}"#)
        .unwrap();
    let twice = loaded.get::<Twice>();
    assert_eq!((&twice.levels[..], twice.count), (&[Some(None)][..], 2));
}

fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Option<u8>>, D::Error> {
    Option::deserialize(input).map(Some)
}

#[derive(Component, Serialize, Deserialize, Debug)]
#[component(serde)]
struct Patch {
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "present"
    )]
    limit: Option<Option<u8>>,
    #[serde(skip_deserializing)]
    cache: Vec<u8>,
}

#[test]
fn a_type_may_tell_null_from_absence_and_write_what_it_never_reads() {
    let loaded = holding(|_, _| Patch {
        limit: Some(None),
        cache: vec![1],
    });
    assert_eq!(loaded.restored().get::<Patch>().limit, Some(None));
}

#[derive(Serialize, Deserialize, Debug)]
struct Nothing;

#[derive(Component, Serialize, Deserialize, Debug)]
#[component(serde)]
#[serde(untagged)]
enum Hollow {
    Unit(Nothing),
    Typed { id: u8, of: PhantomData<f32> },
    Table(BTreeMap<String, u8>),
}

#[derive(Component, Debug)]
struct Hollows {
    all: Vec<Hollow>,
    maybe: Option<Nothing>,
}

#[test]
fn a_unit_struct_comes_back_from_an_untagged_enum() {
    let typed = Hollow::Typed {
        id: 1,
        of: PhantomData,
    };
    let all = vec![Hollow::Unit(Nothing), typed, Hollow::Table(BTreeMap::new())];
    assert_comes_back(Hollows {
        all,
        maybe: Some(Nothing),
    });
    assert_comes_back(Hollow::Unit(Nothing));
    let mut disabled = holding(|_, _| Hollow::Unit(Nothing));
    disabled.world.set_enabled::<Hollow>(disabled.it, false);
    assert_eq!(disabled.saved(), r#"{"_enabled":false,"_value":null}"#);
}

#[test]
fn what_the_first_release_wrote_for_such_values_loads_as_it_did() {
    fn read<C: Component + std::fmt::Debug>(name: &str, json: &str) -> String {
        format!("{:?}", load(name, json).get::<C>())
    }
    assert_eq!(
        read::<Row>("Row", r#"[0.5,"Infinity"]"#),
        r#"Row([Number(0.5), Text("Infinity")])"#
    );
    assert_eq!(
        read::<Maybes>("Maybes", r#"{"unit":null,"value":null,"slot":null}"#),
        "Maybes { unit: None, value: None, slot: None }"
    );
    assert_eq!(
        read::<Hollows>("Hollows", r#"{"all":[{}],"maybe":{}}"#),
        "Hollows { all: [Table({})], maybe: Some(Nothing) }"
    );
}
