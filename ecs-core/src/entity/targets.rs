//! The field types that `on_dead` can look after: those that hold entities.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::BuildHasher;
use std::marker::PhantomData;

use super::Entity;

/// Marks the impls for the values of a map. Its keys have the plain impl, and a map may have both.
pub enum MapValues {}

/// A value that refers to entities.
pub trait Targets<Part = ()> {
    /// Calls `list` for each of them.
    fn list(&self, list: &mut dyn FnMut(Entity));

    /// Whether `target` is one of them.
    fn holds(&self, target: Entity) -> bool;

    /// Stops referring to `target`.
    fn clear(&mut self, target: Entity);
}

/// Takes the bodies of the three methods, and the types that they suit.
macro_rules! targets {
    (@impl [$($generics:tt)*] $ty:ty $(as $part:ty)? {
        |$this:ident, $list:ident, $target:ident| $listing:expr, $holds:expr, $clear:expr
    }) => {
        impl<$($generics)*> Targets$(<$part>)? for $ty {
            #[inline]
            fn list(&self, $list: &mut dyn FnMut(Entity)) {
                let $this = self;
                $listing
            }

            fn holds(&self, $target: Entity) -> bool {
                let $this = self;
                $holds
            }

            fn clear(&mut self, $target: Entity) {
                let $this = self;
                $clear
            }
        }
    };
    ($($body:tt for $($generics:tt $ty:ty $(as $part:ty)?),+;)*) => {
        $($(targets!(@impl $generics $ty $(as $part)? $body);)+)*
    };
}

targets! {
    {
        |this, list, target| list(*this),
        *this == target,
        if *this == target { *this = Entity::NONE }
    } for [] Entity;
    {
        |this, list, target| this.iter().for_each(|item| item.list(list)),
        this.iter().any(|item| item.holds(target)),
        _ = this.take_if(|item| item.holds(target))
    } for [T: Targets] Option<T>;
    {
        |this, list, target| this.0.list(list), this.0.holds(target), this.0.clear(target)
    } for [T: Targets, V] (T, V);
    {
        |this, list, target| this.iter().for_each(|item| item.list(list)),
        this.iter().any(|item| item.holds(target)),
        this.retain(|item| !item.holds(target))
    } for [T: Targets] Vec<T>, [T: Targets] VecDeque<T>;
    {
        |this, list, target| this.iter().for_each(|item| item.list(list)),
        this.iter().any(|item| item.holds(target)),
        this.iter_mut().for_each(|item| item.clear(target))
    } for [T: Targets, const N: usize] [T; N];
    {
        |this, list, target| this.iter().copied().for_each(list),
        this.contains(&target),
        _ = this.remove(&target)
    } for [] BTreeSet<Entity>, [S: BuildHasher] HashSet<Entity, S>;
    {
        |this, list, target| this.keys().copied().for_each(list),
        this.contains_key(&target),
        _ = this.remove(&target)
    } for [V] BTreeMap<Entity, V>, [V, S: BuildHasher] HashMap<Entity, V, S>;
    {
        |this, list, target| this.values().copied().for_each(list),
        this.values().any(|&value| value == target),
        this.retain(|_, value| *value != target)
    } for [K: Ord] BTreeMap<K, Entity> as MapValues, [K, S] HashMap<K, Entity, S> as MapValues;
}

/// The methods of one impl of [`Targets`], as values that the derive can choose among.
pub struct TargetMethods<T> {
    pub(crate) list: fn(&T, &mut dyn FnMut(Entity)),
    pub(crate) holds: fn(&T, Entity) -> bool,
    pub(crate) clear: fn(&mut T, Entity),
}

/// Detects `Targets<Part>`: the inherent `METHODS` shadows that of [`NoTargets`] where it applies.
pub struct TargetProbe<T, Part>(PhantomData<(T, Part)>);

impl<T: Targets<Part>, Part> TargetProbe<T, Part> {
    /// The impl.
    pub const METHODS: Option<TargetMethods<T>> = Some(TargetMethods {
        list: T::list,
        holds: T::holds,
        clear: T::clear,
    });
}

/// The fallback of [`TargetProbe`].
pub trait NoTargets<T> {
    /// There is no such impl.
    const METHODS: Option<TargetMethods<T>> = None;
}

impl<T, Part> NoTargets<T> for TargetProbe<T, Part> {}
