//! The one walk over the entities in a value.
//!
//! A derive cannot ask which types a field is made of, but it can read how the field is spelt. From
//! that it writes a route, such as `(Skip, (Own,))` for `HashMap<Key, Vec<Entity>>`, and [`Walk`]
//! follows the route through the containers of `std`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use super::Entity;
use super::PrefabRef;

/// A type that holds entities, which a copy of it must have redirected.
///
/// The derives find the entities in `std` containers, in `Data` types, and in any saved type, so
/// implement this only for a type of your own that is in a skipped field or a transient component.
///
/// ```
/// use ecs_core::prelude::*;
/// use ecs_core::reflect::{EntityMapper, MapEntities};
///
/// #[derive(Clone, Default)]
/// struct Path {
///     stops: Vec<Entity>,
/// }
///
/// impl MapEntities for Path {
///     fn for_each_entity(&self, visit: &mut dyn FnMut(Entity)) {
///         self.stops.for_each_entity(visit);
///     }
///
///     fn map_entities(&mut self, mapper: &mut EntityMapper) {
///         self.stops.map_entities(mapper);
///     }
/// }
///
/// #[derive(Component, Clone)]
/// #[component(transient)]
/// struct PatrolComponent(Path);
///
/// let mut world = World::new();
/// let guard = world.spawn(());
/// world.add(guard, PatrolComponent(Path { stops: vec![guard] }))?;
/// let twin = world.duplicate(guard)?;
/// assert_eq!(world.get::<PatrolComponent>(twin).unwrap().0.stops, [twin]);
/// # Ok::<(), WorldError>(())
/// ```
pub trait MapEntities {
    /// Shows `visit` each entity.
    fn for_each_entity(&self, visit: &mut dyn FnMut(Entity));

    /// Replaces each entity with the one that `mapper` gives for it.
    fn map_entities(&mut self, mapper: &mut EntityMapper);

    /// Whether it is `Entity::NONE` itself.
    #[doc(hidden)]
    fn is_no_entity(&self) -> bool {
        false
    }
}

/// Tells [`MapEntities::map_entities`] what each entity becomes.
pub struct EntityMapper<'a> {
    pub(crate) map: &'a dyn Fn(Entity) -> Entity,
    /// The real map, in a walk that changes nothing and only finds out whether it would fail.
    pub(crate) trial: Option<&'a dyn Fn(Entity) -> Entity>,
    /// Whether a value that is reached only through JSON could not be written or read.
    pub(crate) has_failed: bool,
    /// Whether nothing is to change, so that the walk can be spared.
    pub(crate) is_identity: bool,
}

impl<'a> EntityMapper<'a> {
    /// `map` may be asked about an entity more than once.
    #[inline]
    pub fn new(map: &'a dyn Fn(Entity) -> Entity) -> Self {
        Self {
            map,
            trial: None,
            has_failed: false,
            is_identity: false,
        }
    }

    pub(crate) fn trial(map: &'a dyn Fn(Entity) -> Entity) -> Self {
        let trial = Some(map);
        Self {
            trial,
            ..Self::new(&|entity| entity)
        }
    }

    /// What `entity` becomes.
    #[inline]
    pub fn get(&self, entity: Entity) -> Entity {
        (self.map)(entity)
    }
}

/// The end of a route: a type's `OWN` impl of [`MapEntities`], or else its JSON if it is `SAVED`.
pub struct Leaf<const OWN: bool, const SAVED: bool>;

/// The route through a type's impl of [`MapEntities`].
pub type Own = Leaf<true, false>;

/// The route that finds nothing.
pub type Skip = Leaf<false, false>;

/// Reaches the entities of a type by a route: a [`Leaf`], or a tuple with one for each parameter.
pub trait Walk<Route> {
    /// See [`MapEntities::for_each_entity`].
    fn each(&self, visit: &mut dyn FnMut(Entity));

    /// See [`MapEntities::map_entities`].
    fn map(&mut self, mapper: &mut EntityMapper);

    /// Whether it is `Entity::NONE` itself, which an `Option`, a set and a map's keys do not keep.
    fn is_no_entity(&self) -> bool {
        false
    }

    /// Stops referring to the `dead`, which are sorted. A collection loses their entries.
    fn release(&mut self, dead: &[Entity]) {
        self.map(&mut EntityMapper::new(&|it| {
            if dead.binary_search(&it).is_ok() {
                Entity::NONE
            } else {
                it
            }
        }));
    }
}

fn any<Route>(value: &impl Walk<Route>, test: impl Fn(Entity) -> bool) -> bool {
    let mut is_found = false;
    value.each(&mut |entity| is_found |= test(entity));
    is_found
}

fn holds<Route>(value: &impl Walk<Route>, sorted: &[Entity]) -> bool {
    any(value, |entity| sorted.binary_search(&entity).is_ok())
}

/// Writes an impl of `Walk` for each type, from the bodies of the methods.
macro_rules! walk {
    ($($([$($generics:tt)*] $ty:ty: $route:ty),+ => $bodies:tt)*) => {
        $($(walk!(@impl [$($generics)*] $ty: $route $bodies);)+)*
    };
    (@impl [$($generics:tt)*] $ty:ty: $route:ty {
        |$this:ident| each($visit:pat) $each:expr; map($mapper:pat) $map:expr; $(release($dead:ident) $release:expr;)?
    }) => {
        impl<$($generics)*> Walk<$route> for $ty {
            #[inline]
            fn each(&self, $visit: &mut dyn FnMut(Entity)) {
                let $this = self;
                $each;
            }

            #[inline]
            fn map(&mut self, $mapper: &mut EntityMapper) {
                let $this = self;
                $map;
            }

            $(fn release(&mut self, $dead: &[Entity]) {
                let $this = self;
                $release;
            })?
        }
    };
}

impl<T: MapEntities + ?Sized, const SAVED: bool> Walk<Leaf<true, SAVED>> for T {
    #[inline]
    fn each(&self, visit: &mut dyn FnMut(Entity)) {
        self.for_each_entity(visit);
    }

    #[inline]
    fn map(&mut self, mapper: &mut EntityMapper) {
        self.map_entities(mapper);
    }

    #[inline]
    fn is_no_entity(&self) -> bool {
        MapEntities::is_no_entity(self)
    }
}

walk! {
    [T: ?Sized] T: Skip => { |_this| each(_) {}; map(_) {}; }
    [T: Walk<R> + ?Sized, R] Box<T>: (R,) => { |this|
        each(visit) T::each(this, visit);
        map(mapper) T::map(this, mapper);
    }
    [T: Walk<R>, R] Option<T>: (R,) => { |this|
        each(visit) this.iter().for_each(|item| item.each(visit));
        map(mapper) this.take_if(|item| !T::is_no_entity(item) && !survives(item, mapper));
        release(dead) this.take_if(|item| holds(item, dead));
    }
    [T: Walk<R>, R] [T]: (R,), [T: Walk<R>, R, const N: usize] [T; N]: (R,) => { |this|
        each(visit) this.iter().for_each(|item| item.each(visit));
        map(mapper) this.iter_mut().for_each(|item| item.map(mapper));
        release(dead) this.iter_mut().for_each(|item| item.release(dead));
    }
    [T: Walk<R>, R] Vec<T>: (R,), [T: Walk<R>, R] VecDeque<T>: (R,) => { |this|
        each(visit) this.iter().for_each(|item| item.each(visit));
        map(mapper) this.iter_mut().for_each(|item| item.map(mapper));
        release(dead) this.retain(|item| !holds(item, dead));
    }
    [T: Walk<R>, R] LinkedList<T>: (R,) => { |this|
        each(visit) this.iter().for_each(|item| item.each(visit));
        map(mapper) this.iter_mut().for_each(|item| item.map(mapper));
    }
    [T: Walk<R> + Ord, R] BinaryHeap<T>: (R,) => { |this|
        each(visit) this.iter().for_each(|item| item.each(visit));
        map(mapper) {
            let mut items = std::mem::take(this).into_vec();
            items.iter_mut().for_each(|item| item.map(mapper));
            *this = items.into();
        };
    }
    [T: Walk<R>, R] Reverse<T>: (R,) => { |this|
        each(visit) this.0.each(visit);
        map(mapper) this.0.map(mapper);
    }
    [T: Walk<R>, R] OnceLock<T>: (R,) => { |this|
        each(visit) this.get().into_iter().for_each(|item| item.each(visit));
        map(mapper) this.get_mut().into_iter().for_each(|item| item.map(mapper));
    }
    // A key cannot change in its place, so those that change are taken out and put in again.
    [T: Walk<R> + Ord, R] BTreeSet<T>: (R,) => { |this|
        each(visit) this.iter().for_each(|item| item.each(visit));
        map(mapper) {
            let moved = Vec::from_iter(this.extract_if(.., |item| changes(item, mapper)));
            this.extend(moved.into_iter().filter_map(|item| mapped(item, mapper)));
        };
        release(dead) this.retain(|item| !holds(item, dead));
    }
    [T: Walk<R> + Eq + Hash, S: BuildHasher, R] HashSet<T, S>: (R,) => { |this|
        each(visit) this.iter().for_each(|item| item.each(visit));
        map(mapper) {
            let moved = Vec::from_iter(this.extract_if(|item| changes(item, mapper)));
            this.extend(moved.into_iter().filter_map(|item| mapped(item, mapper)));
        };
        release(dead) this.retain(|item| !holds(item, dead));
    }
    [K: Walk<R> + Ord, V: Walk<Q>, R, Q] BTreeMap<K, V>: (R, Q) => { |this|
        each(visit) this.iter().for_each(|(key, value)| _ = (key.each(visit), value.each(visit)));
        map(mapper) {
            this.values_mut().for_each(|value| value.map(mapper));
            let moved = Vec::from_iter(this.extract_if(.., |key, _| changes(key, mapper)));
            this.extend(moved.into_iter().filter_map(|(key, value)| Some((mapped(key, mapper)?, value))));
        };
        release(dead) this.retain(|key, value| !holds(key, dead) && !holds(value, dead));
    }
    [K: Walk<R> + Eq + Hash, V: Walk<Q>, S: BuildHasher, R, Q] HashMap<K, V, S>: (R, Q) => { |this|
        each(visit) this.iter().for_each(|(key, value)| _ = (key.each(visit), value.each(visit)));
        map(mapper) {
            this.values_mut().for_each(|value| value.map(mapper));
            let moved = Vec::from_iter(this.extract_if(|key, _| changes(key, mapper)));
            this.extend(moved.into_iter().filter_map(|(key, value)| Some((mapped(key, mapper)?, value))));
        };
        release(dead) this.retain(|key, value| !holds(key, dead) && !holds(value, dead));
    }
    [T: Walk<R>, E: Walk<Q>, R, Q] Result<T, E>: (R, Q) => { |this|
        each(visit) match this { Ok(it) => it.each(visit), Err(it) => it.each(visit) };
        map(mapper) match this { Ok(it) => it.map(mapper), Err(it) => it.map(mapper) };
    }
    [T: Walk<R>, R] Mutex<T>: (R,) => { |this|
        each(visit) T::each(&*this.lock().unwrap_or_else(PoisonError::into_inner), visit);
        map(mapper) this.get_mut().unwrap_or_else(PoisonError::into_inner).map(mapper);
    }
    [T: Walk<R>, R] RwLock<T>: (R,) => { |this|
        each(visit) T::each(&*this.read().unwrap_or_else(PoisonError::into_inner), visit);
        map(mapper) this.get_mut().unwrap_or_else(PoisonError::into_inner).map(mapper);
    }
}

fn changes<Route>(value: &impl Walk<Route>, mapper: &EntityMapper) -> bool {
    any(value, |entity| mapper.get(entity) != entity)
}

/// Maps a value, and returns whether it is more than `Entity::NONE` then.
#[inline]
fn survives<Route, T: Walk<Route>>(value: &mut T, mapper: &mut EntityMapper) -> bool {
    value.map(mapper);
    !T::is_no_entity(value)
}

fn mapped<Route, T: Walk<Route>>(mut value: T, mapper: &mut EntityMapper) -> Option<T> {
    survives(&mut value, mapper).then_some(value)
}

/// Implements `MapEntities` for each type by a route, so that an alias of it is walked too.
macro_rules! by_route {
    ($([$($generics:tt)*] $ty:ty: $route:ty;)*) => {$(
        impl<$($generics)*> MapEntities for $ty {
            #[inline]
            fn for_each_entity(&self, visit: &mut dyn FnMut(Entity)) {
                Walk::<$route>::each(self, visit);
            }

            #[inline]
            fn map_entities(&mut self, mapper: &mut EntityMapper) {
                Walk::<$route>::map(self, mapper);
            }
        }
    )*};
    ($($scalar:ty)*) => { by_route! { $([] $scalar: Skip;)* } };
}

by_route! { bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize str String PrefabRef }

by_route! {
    [] (): Skip;
    [T: MapEntities + ?Sized] Box<T>: (Own,);
    [T: MapEntities] Option<T>: (Own,);
    [T: MapEntities] [T]: (Own,);
    [T: MapEntities, const N: usize] [T; N]: (Own,);
    [T: MapEntities] Vec<T>: (Own,);
    [T: MapEntities] VecDeque<T>: (Own,);
    [T: MapEntities + Ord] BTreeSet<T>: (Own,);
    [T: MapEntities + Eq + Hash, S: BuildHasher] HashSet<T, S>: (Own,);
    [K: MapEntities + Ord, V: MapEntities] BTreeMap<K, V>: (Own, Own);
    [K: MapEntities + Eq + Hash, V: MapEntities, S: BuildHasher] HashMap<K, V, S>: (Own, Own);
}

macro_rules! tuples {
    ($(($($part:ident $route:ident $nth:tt),*))*) => {$(
        walk! {
            [$($part: Walk<$route>, $route),*] ($($part,)*): ($($route,)*) => { |this|
                each(visit) { $(this.$nth.each(visit);)* };
                map(mapper) { $(this.$nth.map(mapper);)* };
                release(dead) { $(this.$nth.release(dead);)* };
            }
        }
        by_route! { [$($part: MapEntities),*] ($($part,)*): ($(tuples!(@own $part),)*); }
    )*};
    (@own $part:ident) => { Own };
}

tuples! {
    (A R 0) (A R 0, B S 1) (A R 0, B S 1, C T 2) (A R 0, B S 1, C T 2, D U 3)
    (A R 0, B S 1, C T 2, D U 3, E V 4) (A R 0, B S 1, C T 2, D U 3, E V 4, F W 5)
}

impl MapEntities for Entity {
    #[inline]
    fn for_each_entity(&self, visit: &mut dyn FnMut(Entity)) {
        visit(*self);
    }

    #[inline]
    fn map_entities(&mut self, mapper: &mut EntityMapper) {
        *self = mapper.get(*self);
    }

    #[inline]
    fn is_no_entity(&self) -> bool {
        *self == Self::NONE
    }
}
