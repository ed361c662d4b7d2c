use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::sync::{Mutex, RwLock};

use ecs_scene::prelude::*;
use ecs_scene::reflect::{EntityMapper, MapEntities};
use serde::{Deserialize, Serialize};

/// Checks a value that refers to its own entity and to a bystander.
#[track_caller]
fn assert_walked<C: Component + Debug>(make: impl Fn(Entity, Entity) -> C) {
    let mut world = World::new();
    let [own, bystander, other] = [(); 3].map(|()| world.spawn(()));
    world.add(own, make(own, bystander)).unwrap();
    let of = ComponentType::of::<C>().value_type();
    let text = |world: &World, entity| format!("{:?}", world.get::<C>(entity).unwrap());

    let mut seen = BTreeSet::new();
    of.for_each_entity(&mut world, own, |entity| _ = seen.insert(entity));
    assert_eq!(seen, [own, bystander].into());

    let twin = world.duplicate(own).unwrap();
    assert_eq!(text(&world, twin), format!("{:?}", make(twin, bystander)));

    of.map_entities(
        &mut world,
        own,
        |it| if it == bystander { other } else { it },
    )
    .unwrap();
    assert_eq!(text(&world, own), format!("{:?}", make(own, other)));
}

#[derive(Data, Clone, Debug)]
enum Link {
    Pair(Entity, Entity),
    Chain { next: Box<Link> },
}

#[derive(Serialize, Deserialize, Clone, Debug)]
#[serde(tag = "kind")]
enum Foreign {
    Both { a: Entity, b: Entity },
}

#[derive(Clone, Debug, Default)]
struct Custom(Vec<Entity>);

impl MapEntities for Custom {
    fn for_each_entity(&self, visit: &mut dyn FnMut(Entity)) {
        self.0.for_each_entity(visit);
    }

    fn map_entities(&mut self, mapper: &mut EntityMapper) {
        self.0.map_entities(mapper);
    }
}

#[derive(Clone, Debug)]
struct Opaque;

/// One component for each field type, under these attributes.
macro_rules! walked {
    ($attributes:tt $field:tt: $($ty:ty => |$a:ident, $b:ident| $make:expr;)*) => {$({
        #[derive(Component, Clone, Debug)]
        #[component$attributes]
        struct HolderComponent {
            #[component$field]
            held: $ty,
        }
        assert_walked(|$a, $b| HolderComponent { held: $make });
    })*};
}

#[test]
fn saved_fields_are_walked_at_any_depth() {
    type Alias = Vec<Entity>;
    walked! { () ():
        Alias => |a, b| vec![a, b];
        (Option<Entity>, [Box<Entity>; 1]) => |a, b| (Some(a), [Box::new(b)]);
        VecDeque<(u8, Entity)> => |a, b| [(1, a), (2, b)].into();
        BTreeMap<Entity, Vec<Entity>> => |a, b| [(a, vec![b])].into();
        HashMap<Entity, HashSet<Entity>> => |a, b| [(b, [a].into())].into();
        Link => |a, b| Link::Chain { next: Box::new(Link::Pair(a, b)) };
        Vec<Foreign> => |a, b| vec![Foreign::Both { a, b }];
        smallvec::SmallVec<[Entity; 2]> => |a, b| [a, b].into();
    }
}

#[test]
fn skipped_fields_and_transient_types_are_walked_too() {
    walked! { () (skip):
        Vec<Entity> => |a, b| vec![a, b];
        Option<Link> => |a, b| Some(Link::Pair(a, b));
        Custom => |a, b| Custom(vec![a, b]);
    }
    walked! { (transient) ():
        Vec<(Opaque, Entity, Custom)> => |a, b| vec![(Opaque, a, Custom(vec![b]))];
        Result<(Entity, Entity), Opaque> => |a, b| Ok((a, b));
    }
    walked! { (sparse) ():
        [Entity; 2] => |a, b| [a, b];
    }
}

#[test]
fn generic_types_and_those_with_serde_code_of_their_own_are_walked() {
    mod reversed {
        use super::*;

        pub fn serialize<S: serde::Serializer>(it: &Custom, to: S) -> Result<S::Ok, S::Error> {
            to.collect_seq(it.0.iter().rev())
        }

        pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Custom, D::Error> {
            Ok(Custom(Vec::deserialize(from)?.into_iter().rev().collect()))
        }
    }
    walked! { () (with = reversed):
        Custom => |a, b| Custom(vec![a, b]);
    }

    #[derive(Component, Debug)]
    struct GenericComponent<T>(Vec<T>, Entity);
    assert_walked(|a, b| GenericComponent(vec![a], b));

    #[derive(Component, Serialize, Deserialize, Clone, Debug)]
    #[component(serde)]
    struct SerdeComponent(Foreign);
    assert_walked(|a, b| SerdeComponent(Foreign::Both { a, b }));

    #[derive(Component, Debug)]
    struct LockedComponent(Mutex<[Entity; 1]>, RwLock<Entity>);
    assert_walked(|a, b| LockedComponent(Mutex::new([a]), RwLock::new(b)));
}

#[test]
fn two_keys_that_swap_keep_their_values() {
    let mut world = World::new();
    let [a, b] = [(); 2].map(|()| world.spawn(()));
    let mut ranks = BTreeMap::from([(a, 1), (b, 2)]);
    ranks.map_entities(&mut EntityMapper::new(&|it| if it == a { b } else { a }));
    assert_eq!(ranks, [(b, 1), (a, 2)].into());
}

#[test]
fn text_that_looks_like_a_handle_is_no_reference() {
    #[derive(Component, Clone)]
    struct SignComponent(String, Foreign);

    let mut world = World::new();
    let sign = world.spawn(());
    let (text, both) = (format!("\u{1}#{sign}"), Foreign::Both { a: sign, b: sign });
    world.add(sign, SignComponent(text.clone(), both)).unwrap();
    let twin = world.duplicate(sign).unwrap();
    assert_eq!(world.get::<SignComponent>(twin).unwrap().0, text);
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
struct Board {
    scores: BTreeMap<Entity, u8>,
    turn: Option<Entity>,
    /// JSON has no such keys.
    cells: BTreeMap<(u8, u8), Entity>,
}

#[test]
fn a_reference_that_becomes_none_goes_as_a_dead_one_does_in_a_save() {
    #[derive(Component, Clone, Debug, Default, PartialEq)]
    struct TableComponent(
        Option<Entity>,
        BTreeSet<Entity>,
        HashMap<Entity, u8>,
        Vec<Entity>,
        Board,
    );

    let (mut world, mut other) = (World::new(), World::new());
    let [a, b] = [(); 2].map(|()| world.spawn(()));
    let board = Board {
        scores: [(a, 1), (b, 2)].into(),
        turn: Some(a),
        ..Board::default()
    };
    let table = world.spawn(TableComponent(
        Some(a),
        [a, b].into(),
        [(a, 1)].into(),
        vec![a],
        board,
    ));
    let mut batch = world.copy_entities([table]).unwrap();
    let placed = other
        .insert_batch(&mut batch, Cause::Added, |_| Entity::NONE)
        .unwrap();
    let expected = TableComponent {
        3: vec![Entity::NONE],
        ..Default::default()
    };
    assert_eq!(other.get::<TableComponent>(placed[0]), Some(&expected));
}

#[test]
fn a_reference_that_cannot_be_redirected_is_found_and_refused() {
    #[derive(Component, Clone)]
    struct GameComponent(Entity, Board);

    let mut world = World::new();
    let [pawn, queen] = [(); 2].map(|()| world.spawn(()));
    let board = Board {
        cells: [((0, 0), pawn)].into(),
        ..Board::default()
    };
    let game = world.spawn(GameComponent(queen, board));
    let (of, mut seen) = (
        ComponentType::of::<GameComponent>().value_type(),
        Vec::new(),
    );
    of.for_each_entity(&mut world, game, |it| seen.push(it));
    assert_eq!(seen, [queen, pawn]);
    assert!(of.map_entities(&mut world, game, |_| queen).is_err());

    let mut batch = world.copy_entities([game]).unwrap();
    let error = world
        .insert_batch(&mut batch, Cause::Added, |_| Entity::NONE)
        .unwrap_err();
    assert!(
        error.to_string().contains("the references in Game"),
        "{error}"
    );
    let placed = world
        .insert_batch(&mut batch, Cause::Added, |it| it)
        .unwrap();
    assert_eq!(world.get::<GameComponent>(placed[0]).unwrap().0, queen);
}
