//! A panic in a type's own serde code leaves nothing behind on the thread.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs_scene::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::*;

struct Bomb(Entity);

impl Serialize for Bomb {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        panic!("{:?}", serde_json::to_value(self.0))
    }
}

impl<'de> Deserialize<'de> for Bomb {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        panic!("in `Deserialize`")
    }
}

#[derive(Data)]
struct Crate {
    bomb: Bomb,
}

#[derive(Component)]
struct Cargo(Crate);

#[derive(Component, Debug)]
struct Escort(Entity);

/// Writes `null`, after it has caught the panic of another world's save.
#[derive(Deserialize)]
struct Careful;

impl Serialize for Careful {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let inner = holding(|a, _| Cargo(Crate { bomb: Bomb(a) }));
        assert!(catch_unwind(AssertUnwindSafe(|| inner.world.to_json())).is_err());
        serializer.serialize_unit()
    }
}

#[derive(Component)]
struct Depot(Careful);

#[test]
fn a_panic_in_one_save_does_not_fail_another() {
    assert_eq!(holding(|_, _| Depot(Careful)).saved(), "null");
    assert_eq!(holding(|a, _| Escort(a)).saved(), r#""A""#);
}

#[test]
fn after_a_panic_in_a_load_other_formats_read_entities_as_bits() {
    assert!(catch_unwind(|| load("Cargo", r#"{"bomb": 1}"#).it).is_err());
    let entity = World::new().spawn(());
    let json = entity.to_bits().to_string();
    assert_eq!(serde_json::from_str::<Entity>(&json).unwrap(), entity);
}
