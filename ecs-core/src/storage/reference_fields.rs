//! What the derive says of a component's `on_dead` fields.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::BuildHasher;
use std::marker::PhantomData;

use super::{AnyComponent, Mut, Ref};
use crate::entity::{Entity, Own, Skip, Walk};

/// What becomes of a reference whose target dies. Of two, the later variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OnDead {
    /// The field lets go of the target.
    Clear,
    /// The component is removed.
    Remove,
    /// The component's owner is destroyed.
    Destroy,
}

/// The `on_dead` fields of a component type.
pub struct References<C: AnyComponent> {
    /// Shows each of them to the visitor.
    pub visit: fn(Ref<'_, C>, &mut FieldVisitor),
    /// Calls [`clear_field`] for each that says `clear`.
    pub clear: fn(Mut<'_, C>, &[Entity]),
}

/// Marks the impls for the values of a map. Its keys have the plain impl, and a map may have both.
pub enum MapValues {}

/// A type that an `on_dead` field may have.
pub trait Targets<Part = ()>: Sized {
    /// The way to its targets, which passes over what is stored beside them.
    type Route;
    /// Present if the targets are its keys, so that a death need not walk it.
    const KEYS: Option<Keys<Self>> = None;
}

/// How to find and remove a key.
pub struct Keys<T> {
    contains: fn(&T, &Entity) -> bool,
    remove: fn(&mut T, &Entity),
}

macro_rules! targets {
    ($([$($generics:tt)*] $ty:ty $(as $part:ty)?: $route:ty $(, $contains:ident)?;)*) => {$(
        impl<$($generics)*> Targets$(<$part>)? for $ty {
            type Route = $route;
            $(const KEYS: Option<Keys<Self>> = Some(Keys {
                contains: |this, key| this.$contains(key),
                remove: |this, key| _ = this.remove(key),
            });)?
        }
    )*};
}

targets! {
    [] Entity: Own;
    [T: Targets] Option<T>: (T::Route,);
    [T: Targets] Vec<T>: (T::Route,);
    [T: Targets] VecDeque<T>: (T::Route,);
    [T: Targets, const N: usize] [T; N]: (T::Route,);
    [T: Targets, V] (T, V): (T::Route, Skip);
    [] BTreeSet<Entity>: (Own,), contains;
    [S: BuildHasher] HashSet<Entity, S>: (Own,), contains;
    [V] BTreeMap<Entity, V>: (Own, Skip), contains_key;
    [V, S: BuildHasher] HashMap<Entity, V, S>: (Own, Skip), contains_key;
    [K] BTreeMap<K, Entity> as MapValues: (Skip, Own);
    [K, S] HashMap<K, Entity, S> as MapValues: (Skip, Own);
}

/// The walk to the targets of one impl of [`Targets`], as values that the derive can choose among.
pub struct TargetMethods<T> {
    list: fn(&T, &mut dyn FnMut(Entity)),
    clear: fn(&mut T, &[Entity]),
    keys: Option<Keys<T>>,
}

/// Detects `Targets<Part>`: the inherent `METHODS` shadows that of [`NoTargets`] where it applies.
pub struct TargetProbe<T, Part>(PhantomData<(T, Part)>);

impl<T: Targets<Part> + Walk<T::Route>, Part> TargetProbe<T, Part> {
    /// The impl.
    pub const METHODS: Option<TargetMethods<T>> = Some(TargetMethods {
        list: T::each,
        clear: T::release,
        keys: T::KEYS,
    });
}

/// The fallback of [`TargetProbe`].
pub trait NoTargets<T> {
    /// There is no such impl.
    const METHODS: Option<TargetMethods<T>> = None;
}

impl<T, Part> NoTargets<T> for TargetProbe<T, Part> {}

type Methods<T> = [Option<TargetMethods<T>>; 2];

/// A question about a component's `on_dead` fields.
pub enum FieldVisitor<'a> {
    /// Which entities do they refer to?
    List(&'a mut dyn FnMut(Entity)),
    /// What follows from the deaths of these entities, which are sorted, and from which of them?
    Find(&'a [Entity], &'a mut Option<(OnDead, Entity)>),
}

impl FieldVisitor<'_> {
    /// Takes one field into the answer.
    #[inline(always)]
    pub fn field<T>(&mut self, field: &T, [first, second]: Methods<T>, on_dead: OnDead) {
        // No loop, so that the methods are constants and can be inlined.
        self.ask(field, first, on_dead);
        self.ask(field, second, on_dead);
    }

    #[inline(always)]
    fn ask<T>(&mut self, field: &T, methods: Option<TargetMethods<T>>, on_dead: OnDead) {
        if let Some(methods) = methods {
            match self {
                Self::List(list) => (methods.list)(field, *list),
                Self::Find(dead, found) => {
                    let mut note = |target| **found = (**found).max(Some((on_dead, target)));
                    match methods.keys {
                        Some(keys) => dead
                            .iter()
                            .copied()
                            .filter(|it| (keys.contains)(field, it))
                            .for_each(note),
                        None => (methods.list)(field, &mut |target| {
                            if dead.binary_search(&target).is_ok() {
                                note(target)
                            }
                        }),
                    }
                }
            }
        }
    }
}

/// Makes a field let go of dead entities, which are sorted.
pub fn clear_field<T>(field: &mut T, methods: Methods<T>, dead: &[Entity]) {
    for methods in methods.into_iter().flatten() {
        match methods.keys {
            Some(keys) => dead.iter().for_each(|key| (keys.remove)(field, key)),
            None => (methods.clear)(field, dead),
        }
    }
}
