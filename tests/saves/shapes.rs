//! A binary save and a JSON save restore the same world: for every shape of value, and after each kind of change to a type.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;

use crate::container::{pack, unpack};
use crate::support::*;

#[derive(Data, Clone, Debug)]
enum Leaf {
    Unit,
    Integers(i8, u16, i32, u64, i128, usize),
    Floats { single: f32, double: f64 },
    Text(String, char, bool),
    Reference(Entity, Option<Entity>, PrefabRef),
    Array([u16; 3], [u8; 40]),
    ByEntity(BTreeMap<Entity, u8>),
    ByKind(BTreeMap<Key, bool>),
    Sets(HashSet<u8>, BTreeSet<String>),
    Record(Record),
}

#[derive(Data, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Zebra,
    Ant,
}

/// A generic type, or one that holds itself, would be stored as JSON.
macro_rules! holder {
    ($name:ident of $inner:ident) => {
        #[derive(Data, Clone, Debug)]
        enum $name {
            One($inner),
            Maybe(Option<Box<$inner>>),
            List(Vec<$inner>),
            Queue(VecDeque<(u8, $inner)>),
            ByText(HashMap<String, $inner>),
            ByNumber(BTreeMap<i16, $inner>),
        }

        impl $name {
            fn of(inner: BoxedStrategy<$inner>) -> BoxedStrategy<Self> {
                prop_oneof![
                    inner.clone().prop_map(Self::One),
                    prop::option::of(inner.clone()).prop_map(|it| Self::Maybe(it.map(Box::new))),
                    vec(inner.clone(), 0..4).prop_map(Self::List),
                    vec((any::<u8>(), inner.clone()), 0..3).prop_map(|it| Self::Queue(it.into())),
                    vec((TEXT, inner.clone()), 0..4)
                        .prop_map(|it| Self::ByText(it.into_iter().collect())),
                    btree_map(any::<i16>(), inner, 0..4).prop_map(Self::ByNumber),
                ]
                .boxed()
            }
        }
    };
}

holder!(Branch of Leaf);
holder!(Shape of Branch);

#[derive(Data, Clone, Debug)]
struct Record {
    #[data(rename = "id")]
    serial_number: u32,
    #[data(skip)]
    _cache: u8,
    newtype: Meters,
}

#[derive(Data, Clone, Debug)]
struct Meters(f32);

#[derive(Component, Clone, Debug)]
struct ShapeComponent(Shape);

#[derive(Resource, Clone, Debug)]
struct ShapesResource {
    first: Shape,
}

/// Its values are stored as JSON.
#[derive(Component, Clone, Debug)]
struct ForeignComponent {
    shape: Shape,
    time: std::time::Duration,
    tree: Value,
}

#[derive(Component, Clone)]
struct FlatComponent {
    x: f32,
    flag: bool,
    target: Entity,
}

/// Alive, dead and none, in each world that [`world_with_targets`] makes.
fn world_with_targets() -> (World, [Entity; 4]) {
    let mut world = load(r#""Named": {}"#);
    let [unnamed, dead] = [(); 2].map(|()| world.spawn(HealthComponent::default()));
    world.remove_entity(dead);
    let targets = [id(&world, "Named"), unnamed, dead, Entity::NONE];
    (world, targets)
}

const TEXT: &str = "(NaN|_value|#0|\\PC{0,4})";

fn leaf() -> BoxedStrategy<Leaf> {
    let entity = || prop::sample::select(world_with_targets().1.to_vec());
    prop_oneof![
        Just(Leaf::Unit),
        any::<(i8, u16, i32, u64, i128, usize)>()
            .prop_map(|it| Leaf::Integers(it.0, it.1, it.2, it.3, it.4, it.5)),
        (prop::num::f32::ANY, prop::num::f64::ANY)
            .prop_map(|(single, double)| Leaf::Floats { single, double }),
        (TEXT, any::<(char, bool)>())
            .prop_map(|(text, (letter, flag))| Leaf::Text(text, letter, flag)),
        (entity(), prop::option::of(entity()), TEXT).prop_map(|(a, b, name)| Leaf::Reference(
            a,
            b,
            name.into()
        )),
        any::<[u16; 3]>().prop_map(|it| Leaf::Array(it, [it[0] as u8; 40])),
        btree_map(entity(), any::<u8>(), 0..4).prop_map(Leaf::ByEntity),
        any::<bool>().prop_map(|it| Leaf::ByKind([(Key::Zebra, it), (Key::Ant, !it)].into())),
        (vec(any::<u8>(), 0..4), vec(TEXT, 0..4))
            .prop_map(|(a, b)| Leaf::Sets(a.into_iter().collect(), b.into_iter().collect())),
        any::<(u32, f32)>().prop_map(|it| Leaf::Record(Record {
            serial_number: it.0,
            _cache: 1,
            newtype: Meters(it.1)
        })),
    ]
    .boxed()
}

/// Each pair is one type before and after a change. A save gets the second by an edit of the name.
macro_rules! changes {
    ($($old:item $new:item)*) => { $(#[derive(Component, Clone)] $old #[derive(Component, Clone)] $new)* };
}

changes! {
    struct OldAdded { a: u8 }
    struct NewAdded { #[component(default = 7)] b: u8, a: u8 }
    struct OldRemoved { a: u8, text: String, friend: Option<Entity> }
    struct NewRemoved { a: u8 }
    struct OldRenamed { a: u8, b: u8 }
    struct NewRenamed { #[component(alias = "b")] c: u8, a: u8 }
    struct OldWidened { a: u8, b: f32 }
    struct NewWidened { a: i64, b: Option<f64> }
    struct OldNarrowed { a: u16 }
    struct NewNarrowed { a: u8 }
    struct OldVariant { a: OldKind }
    struct NewVariant { a: NewKind }
    struct OldMigrated { a: u8 }
    #[component(version = 2, migrate = double)]
    struct NewMigrated { a: u8 }
    struct OldSplit { a: u8 }
    #[component(version = 2, migrate_entity = split)]
    struct NewSplit {}
    #[component(version = 2)]
    struct OldAhead { a: u8 }
    struct NewAhead { a: u8 }
    struct OldRequiring { a: u8 }
    #[component(requires(NoteComponent))]
    struct NewRequiring { a: u8 }
    struct OldStored { a: u8 }
    #[component(sparse)]
    struct NewStored { a: u8 }
    struct OldAliased { a: u8 }
    #[component(alias = "NewAliased")]
    struct Realiased { a: u8 }
    struct OldDeleted { a: u8, friend: Option<Entity> }
    struct Unrelated {}
}

#[derive(Data, Clone, Default)]
enum OldKind {
    #[default]
    First,
    Second(u8),
}

#[derive(Data, Clone, Default)]
enum NewKind {
    Zeroth,
    Second(u8),
    #[default]
    First,
}

fn double(_: u32, value: &mut Value) -> Result<(), String> {
    value["a"] = (value["a"].as_u64().ok_or("no number")? % 100 * 2).into();
    Ok(())
}

fn split(_: u32, components: &mut Value) {
    components["Health"] = json!({ "current": components["NewSplit"]["a"] });
    components["NewSplit"] = json!({});
}

fn add_old(world: &mut World, entity: Entity, (kind, a): (usize, u8), friend: Option<Entity>) {
    match kind {
        0 => world.add(entity, OldAdded { a }),
        1 => world.add(
            entity,
            OldRemoved {
                a,
                text: a.to_string(),
                friend,
            },
        ),
        2 => world.add(entity, OldRenamed { a, b: !a }),
        3 => world.add(
            entity,
            OldWidened {
                a,
                b: f32::from(a) / 10.0,
            },
        ),
        4 => world.add(
            entity,
            OldNarrowed {
                a: u16::from(a) + 20,
            },
        ),
        5 => world.add(
            entity,
            OldVariant {
                a: if a < 99 {
                    OldKind::First
                } else {
                    OldKind::Second(a)
                },
            },
        ),
        6 => world.add(entity, OldMigrated { a }),
        7 => world.add(entity, OldSplit { a }),
        8 if a < 20 => world.add(entity, OldAhead { a }),
        9 => world.add(entity, OldRequiring { a }),
        10 => world.add(entity, OldStored { a }),
        11 => world.add(entity, OldAliased { a }),
        12 => world.add(entity, OldDeleted { a, friend }),
        _ => world.add(entity, FriendComponent { of: friend }),
    }
    .unwrap();
}

/// The world's save and its warnings, or the errors.
fn outcome(save: &Scene) -> Result<(String, BTreeSet<String>), (SceneErrorKind, BTreeSet<String>)> {
    let told = |all: &[Diagnostic]| {
        all.iter()
            .map(|it| format!("{}: {}", it.path(), it.message()))
            .collect()
    };
    let mut world = World::new();
    match world.restore_scene(save) {
        Ok(instance) => Ok((world.to_json().unwrap(), told(instance.warnings()))),
        Err(error) => Err((error.kind(), told(error.diagnostics()))),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_shape_comes_back_as_from_json(shapes in vec(Shape::of(Branch::of(leaf())), 1..5), x in prop::num::f32::ANY) {
        let (mut world, targets) = world_with_targets();
        world.insert_resource(ShapesResource { first: shapes[0].clone() });
        for (shape, target) in shapes.into_iter().zip(targets) {
            let entity = world.spawn((ShapeComponent(shape.clone()), FlatComponent { x, flag: x > 0.0, target }));
            world.set_enabled::<ShapeComponent>(entity, x < 1.0);
            world.spawn(ForeignComponent { shape, time: Default::default(), tree: json!([{ "a": 1.5 }]) });
        }
        let json = world.to_json().unwrap();
        let directory = &unpack(&world.to_bytes().unwrap())[1].1;
        prop_assert_eq!(String::from_utf8_lossy(directory).matches(r#""json""#).count(), 1);
prop_assert_eq!(&binary(&world).to_json().unwrap(), &json);
        for copy in copies(&world) {
            prop_assert_eq!(&copy.to_json().unwrap(), &json);
            prop_assert_eq!(copy.checksum().unwrap(), world.checksum().unwrap());
        }
    }

    #[test]
    fn a_changed_type_is_read_as_from_json(entities in vec((vec((0..15_usize, any::<u8>()), 0..3), 0..4_usize), 1..6)) {
        let (mut world, targets) = world_with_targets();
        for (values, friend) in entities {
            let entity = world.spawn(FriendComponent::default());
            values.into_iter().for_each(|it| add_old(&mut world, entity, it, Some(targets[friend])));
        }
        let mut blocks = unpack(&world.to_bytes().unwrap());
        for (_, block) in &mut blocks[..2] {
            for at in 0..block.len() {
                if block[at..].starts_with(b"Old") { block[at..at + 3].copy_from_slice(b"New"); }
            }
        }
        let save = Scene::from_bytes("old.sav", pack(&blocks)).unwrap();
        prop_assert_eq!(outcome(&save), outcome(&parse(&world.to_json().unwrap().replace("Old", "New"))));
    }
}
