//! Random values of many shapes: each comes back exactly or fails the save, and none fails that
//! serde_json takes there and back.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Debug};
use std::marker::PhantomData;

use ecs_scene::prelude::*;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::support::*;

#[derive(Component, Serialize, Deserialize, Debug)]
#[component(serde)]
enum Sample {
    Empty,
    Unit((), Marker, PhantomData<u8>),
    Integers(u8, i64, u64),
    Wide(u128, i128),
    Floats(f32, f64),
    Text(String, char),
    Crates(glam::Vec3, uuid::Uuid, Flags),
    Json(Option<Value>),
    Reference(Entity),
    Optional(Option<Option<Box<Sample>>>, Option<Marker>),
    List(Box<SmallVec<[Sample; 1]>>),
    Numbered(BTreeMap<i16, Sample>),
    Ordered(IndexMap<String, Sample>),
    Hashed(Hashed),
    Derived(Box<Derived>),
    Internal(Box<Internal>),
    Adjacent(Box<Adjacent>),
    Untagged(Box<Untagged>),
    Flattened(Box<Flattened>),
    Objects(Box<dyn Inside>, Box<dyn Beside>, Box<dyn Around>),
}

#[derive(Serialize, Deserialize, Debug)]
struct Marker;

bitflags::bitflags! {
    #[derive(Serialize, Deserialize, Debug)]
    struct Flags: u8 {
        const HOT = 1;
        const WET = 2;
    }
}

#[derive(Serialize, Deserialize)]
struct Hashed(HashMap<String, Sample>);

impl Debug for Hashed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().collect::<BTreeMap<_, _>>().fmt(f)
    }
}

#[derive(Data, Debug)]
enum Derived {
    Unit,
    Newtype(Sample),
    Tuple(u8, Sample),
    Record { some_field: Sample },
}

#[derive(Serialize, Deserialize, Debug)]
#[serde(tag = "kind")]
enum Internal {
    Unit,
    Marker(Marker),
    Map(Hashed),
    Record { a: Sample },
}

#[derive(Serialize, Deserialize, Debug)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Unit,
    Marker(Marker),
    Newtype(Sample),
}

#[derive(Serialize, Deserialize, Debug)]
#[serde(untagged)]
enum Untagged {
    Marker(Marker),
    Whole(i32),
    Number(f64),
    Text(String),
    List(Vec<Untagged>),
    Record { inner: Sample, of: PhantomData<u8> },
    Map(IndexMap<String, u8>),
}

#[derive(Serialize, Deserialize, Debug)]
struct Flattened {
    own: Sample,
    #[serde(flatten)]
    rest: IndexMap<String, Sample>,
}

#[typetag::serde(tag = "type")]
trait Inside: Debug + Send + Sync {}

#[typetag::serde(tag = "type", content = "data")]
trait Beside: Debug + Send + Sync {}

#[typetag::serde]
trait Around: Debug + Send + Sync {}

#[derive(Serialize, Deserialize, Debug)]
struct Holder {
    held: Sample,
}

macro_rules! objects {
    ($($trait:ident for $type:ident),*) => {$(
        #[typetag::serde]
        impl $trait for $type {}
    )*};
}

objects!(
    Inside for Holder, Inside for Marker, Inside for Derived, Inside for Flattened, Inside for Sample,
    Beside for Holder, Beside for Marker, Around for Untagged, Around for Marker
);

struct Maker<R>(R, Entity);

impl<R: FnMut() -> u64> Maker<R> {
    fn below(&mut self, limit: u64) -> u64 {
        (self.0)() % limit
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.below(all.len() as u64) as usize].clone()
    }

    fn float(&mut self) -> f64 {
        match self.below(8) {
            0 => self.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY]),
            _ => self.pick(&[0.0, -0.0, 1.0, 0.1, -2.5, 1e20, 1e-7]),
        }
    }

    fn text(&mut self) -> String {
        let all = [
            "", "z", "A", "7", "NaN", "Infinity", "null", "_value", "_enabled", "é\"\n",
        ];
        self.pick(&all).to_owned()
    }

    fn several<T, C: FromIterator<T>>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> C {
        (0..self.below(4)).map(|_| make(self)).collect()
    }

    fn map<C: FromIterator<(String, Sample)>>(&mut self, depth: u8) -> C {
        self.several(|this| (this.text(), this.sample(depth)))
    }

    fn sample(&mut self, depth: u8) -> Sample {
        let kind = if depth == 0 {
            self.below(9)
        } else {
            6 + self.below(14)
        };
        let (depth, bits) = (depth.saturating_sub(1), (self.0)());
        match kind {
            0 => Sample::Empty,
            1 => Sample::Unit((), Marker, PhantomData),
            2 => Sample::Integers(bits as u8, bits as i64, bits),
            3 => Sample::Wide(u128::from(bits) << self.below(64), -i128::from(bits) << 9),
            4 => Sample::Floats(self.float() as f32, self.float()),
            5 => Sample::Text(self.text(), self.pick(&['a', '"', '🎮'])),
            6 => Sample::Crates(
                glam::Vec3::new(self.float() as f32, 1.0, 2.0),
                uuid::Uuid::from_u64_pair(bits, !bits),
                Flags::from_bits_truncate(bits as u8),
            ),
            7 => {
                let object = serde_json::json!({"z": [1, -1, 0.5, null], "a": self.text()});
                Sample::Json(self.pick(&[None, Some(Value::Null), Some(bits.into()), Some(object)]))
            }
            8 => Sample::Reference(self.1),
            9 => {
                let inner = (bits % 8 != 0).then(|| Box::new(self.sample(depth)));
                Sample::Optional(
                    (bits % 3 != 0).then_some(inner),
                    (bits % 5 < 2).then_some(Marker),
                )
            }
            10 => Sample::List(Box::new(self.several(|this| this.sample(depth)))),
            11 => Sample::Numbered(self.several(|this| ((this.0)() as i16, this.sample(depth)))),
            12 => Sample::Ordered(self.map(depth)),
            13 => Sample::Hashed(Hashed(self.map(depth))),
            14 => Sample::Derived(self.derived(depth)),
            15 => Sample::Internal(Box::new(match self.below(5) {
                0 => Internal::Unit,
                1 => Internal::Marker(Marker),
                2 => Internal::Map(Hashed(self.map(depth))),
                _ => Internal::Record {
                    a: self.sample(depth),
                },
            })),
            16 => Sample::Adjacent(Box::new(match self.below(4) {
                0 => Adjacent::Unit,
                1 => Adjacent::Marker(Marker),
                _ => Adjacent::Newtype(self.sample(depth)),
            })),
            17 => Sample::Untagged(Box::new(self.untagged(depth))),
            18 => Sample::Flattened(self.flattened(depth)),
            _ => self.objects(depth),
        }
    }

    fn derived(&mut self, depth: u8) -> Box<Derived> {
        Box::new(match self.below(4) {
            0 => Derived::Unit,
            1 => Derived::Newtype(self.sample(depth)),
            2 => Derived::Tuple(1, self.sample(depth)),
            _ => Derived::Record {
                some_field: self.sample(depth),
            },
        })
    }

    fn untagged(&mut self, depth: u8) -> Untagged {
        match self.below(7) {
            0 => Untagged::Marker(Marker),
            1 => Untagged::Whole((self.0)() as i32),
            2 => Untagged::Number(self.float()),
            3 => Untagged::Text(self.text()),
            4 => Untagged::List(self.several(|this| this.untagged(0))),
            5 => Untagged::Record {
                inner: self.sample(depth),
                of: PhantomData,
            },
            _ => Untagged::Map(self.several(|this| (this.text(), 1))),
        }
    }

    fn flattened(&mut self, depth: u8) -> Box<Flattened> {
        Box::new(Flattened {
            own: self.sample(depth),
            rest: self.map(depth),
        })
    }

    fn objects(&mut self, depth: u8) -> Sample {
        let inside: Box<dyn Inside> = match self.below(5) {
            0 => Box::new(Marker),
            1 => self.derived(depth),
            2 => self.flattened(depth),
            3 => Box::new(self.sample(depth)),
            _ => Box::new(Holder {
                held: self.sample(depth),
            }),
        };
        if self.below(2) == 0 {
            return Sample::Objects(inside, Box::new(Marker), Box::new(Marker));
        }
        let beside = Box::new(Holder {
            held: self.sample(depth),
        });
        Sample::Objects(inside, beside, Box::new(self.untagged(depth)))
    }
}

fn through_serde_json(sample: &Sample) -> Option<Sample> {
    serde_json::from_str(&serde_json::to_string(sample).ok()?).ok()
}

#[test]
fn a_value_comes_back_or_fails_the_save_and_what_serde_json_brings_back_comes_back() {
    let (mut agreed, mut refused) = (0, 0);
    for seed in 0..5000 {
        let loaded = holding(|a, _| Maker(random(seed), a).sample((seed % 4) as u8));
        let expected = format!("{:?}", Some(loaded.get::<Sample>()));
        let oracle_is_exact = format!("{:?}", through_serde_json(loaded.get())) == expected;
        match loaded.world.to_json() {
            Ok(save) => {
                let found = format!("{:?}", Some(loaded.restored().get::<Sample>()));
                assert_eq!(found, expected, "seed {seed}: {save}");
                agreed += usize::from(oracle_is_exact);
            }
            Err(error) => {
                assert!(!oracle_is_exact, "seed {seed}: {error}\n{expected}");
                assert!(
                    error.to_string().contains("It.Sample."),
                    "seed {seed}: {error}"
                );
                refused += 1;
            }
        }
    }
    assert!(
        agreed > 2500 && refused > 100,
        "{agreed} agreed, {refused} refused"
    );
}
