//! Giving a value the saved fields of another, and leaving its skipped ones, at any depth.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::mem::swap;

use crate::entity::{Entity, PrefabRef};
use crate::json::{Node, VALUE_KEY};

/// A value's JSON before and after an edit, where that is known. What is not known counts as changed.
#[derive(Clone, Copy, Default)]
pub struct TextChange<'a>([Option<&'a str>; 2]);

impl<'a> TextChange<'a> {
    /// Of a whole component.
    pub(crate) fn new(before: &'a str, after: Option<&'a str>) -> Self {
        let unwrapped = |text| find(&Node::new(text).children(), VALUE_KEY).unwrap_or(text);
        Self([Some(before), after].map(|text| text.map(unwrapped)))
    }

    /// The changes of its fields or items.
    pub fn parts(self) -> Parts<'a> {
        Parts(self.0.map(|text| {
            text.map(|text| Node::new(text).children())
                .unwrap_or_default()
        }))
    }

    /// The change of the content of an enum's variant.
    #[must_use]
    pub fn variant(self, name: &str) -> Self {
        self.parts().named(name)
    }

    /// Calls `swap_fields`, unless the value is the same.
    pub fn apply<T>(self, old: &mut T, new: &mut T, swap_fields: SwapFn<T>) {
        if self.0[0].is_none() || self.0[0] != self.0[1] {
            swap_fields(old, new, self);
        }
    }
}

/// See [`TextChange::parts`].
pub struct Parts<'a>([Vec<(Cow<'a, str>, Node<'a>)>; 2]);

impl<'a> Parts<'a> {
    /// The change of a field.
    pub fn named(&self, name: &str) -> TextChange<'a> {
        TextChange(self.0.each_ref().map(|members| find(members, name)))
    }

    /// The change of an item.
    pub fn nth(&self, nth: usize) -> TextChange<'a> {
        TextChange([self.text(0, nth), self.text(1, nth)])
    }

    fn text(&self, side: usize, nth: usize) -> Option<&'a str> {
        self.0[side].get(nth).map(|member| member.1.text())
    }
}

fn find<'a>(members: &[(Cow<str>, Node<'a>)], key: &str) -> Option<&'a str> {
    Some(members.iter().find(|member| member.0 == key)?.1.text())
}

/// See [`SwapFields::swap_fields`].
pub type SwapFn<T> = fn(&mut T, &mut T, TextChange<'_>);

/// A `Data` type, a scalar, or a collection of `std` that holds such types.
pub trait SwapFields: Sized {
    /// Whether it holds nothing but what is saved.
    const IS_SCALAR: bool = false;

    /// Gives `old` the saved fields of `new` that have changed. `new` is left to be dropped.
    fn swap_fields(old: &mut Self, new: &mut Self, change: TextChange<'_>);
}

/// The `swap_fields` of a type that cannot be looked into.
pub fn swap_whole<T>(old: &mut T, new: &mut T, _: TextChange<'_>) {
    swap(old, new);
}

macro_rules! scalars {
    ($($type:ty)*) => {$(
        impl SwapFields for $type {
            const IS_SCALAR: bool = true;

            fn swap_fields(old: &mut Self, new: &mut Self, _: TextChange<'_>) {
                swap(old, new);
            }
        }
    )*};
}

scalars! { bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize String Entity PrefabRef }

macro_rules! tuples {
    ($(($($part:ident $nth:tt)*))*) => {$(
        impl<$($part: SwapFields),*> SwapFields for ($($part,)*) {
            fn swap_fields(old: &mut Self, new: &mut Self, change: TextChange<'_>) {
                let parts = change.parts();
                $(parts.nth($nth).apply(&mut old.$nth, &mut new.$nth, $part::swap_fields);)*
            }
        }
    )*};
}

tuples! { (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) }

impl<T: SwapFields> SwapFields for Box<T> {
    fn swap_fields(old: &mut Self, new: &mut Self, change: TextChange<'_>) {
        T::swap_fields(old, new, change);
    }
}

impl<T: SwapFields> SwapFields for Option<T> {
    fn swap_fields(old: &mut Self, new: &mut Self, change: TextChange<'_>) {
        match (old, new) {
            (Some(old), Some(new)) => T::swap_fields(old, new, change),
            (old, new) => swap(old, new),
        }
    }
}

impl<T: SwapFields, const N: usize> SwapFields for [T; N] {
    fn swap_fields(old: &mut Self, new: &mut Self, change: TextChange<'_>) {
        carry_items(old, new, change);
        swap(old, new);
    }
}

impl<T: SwapFields> SwapFields for Vec<T> {
    fn swap_fields(old: &mut Self, new: &mut Self, change: TextChange<'_>) {
        carry_items(old, new, change);
        swap(old, new);
    }
}

impl<T: SwapFields> SwapFields for VecDeque<T> {
    fn swap_fields(old: &mut Self, new: &mut Self, change: TextChange<'_>) {
        carry_items(old.make_contiguous(), new.make_contiguous(), change);
        swap(old, new);
    }
}

impl<K: Ord, V: SwapFields> SwapFields for BTreeMap<K, V> {
    fn swap_fields(old: &mut Self, new: &mut Self, _: TextChange<'_>) {
        for (key, new) in &mut *new {
            if let Some(old) = old.get_mut(key) {
                carry(old, new, TextChange::default());
            }
        }
        swap(old, new);
    }
}

impl<K: Eq + Hash, V: SwapFields, S: BuildHasher> SwapFields for HashMap<K, V, S> {
    fn swap_fields(old: &mut Self, new: &mut Self, _: TextChange<'_>) {
        for (key, new) in &mut *new {
            if let Some(old) = old.get_mut(key) {
                carry(old, new, TextChange::default());
            }
        }
        swap(old, new);
    }
}

/// Gives `new` the skipped fields of `old`.
fn carry<T: SwapFields>(old: &mut T, new: &mut T, change: TextChange<'_>) {
    change.apply(old, new, T::swap_fields);
    swap(old, new);
}

/// An item is the old one that reads the same, wherever that was. The others pair up in order.
fn carry_items<T: SwapFields>(old: &mut [T], new: &mut [T], change: TextChange<'_>) {
    if T::IS_SCALAR {
        return;
    }
    let parts = change.parts();
    let is_unmoved = |nth| parts.text(0, nth).is_some() && parts.text(0, nth) == parts.text(1, nth);
    let mut sources: Vec<_> = (0..new.len())
        .map(|nth| is_unmoved(nth).then_some(nth))
        .collect();
    let mut moved = foldhash::HashMap::<&str, Vec<usize>>::default();
    for nth in (0..old.len()).rev().filter(|&nth| !is_unmoved(nth)) {
        if let Some(text) = parts.text(0, nth) {
            moved.entry(text).or_default().push(nth);
        }
    }
    let mut is_used = vec![false; old.len()];
    for (nth, source) in sources.iter_mut().enumerate() {
        *source = source.or_else(|| moved.get_mut(parts.text(1, nth)?)?.pop());
        if let Some(is_used) = source.and_then(|source| is_used.get_mut(source)) {
            *is_used = true;
        }
    }
    let mut unused = (0..old.len()).filter(|&nth| !is_used[nth]);
    for (nth, (item, source)) in new.iter_mut().zip(sources).enumerate() {
        if let Some(source) = source
            .or_else(|| unused.next())
            .filter(|&it| it < old.len())
        {
            let change = TextChange([parts.text(0, source), parts.text(1, nth)]);
            carry(&mut old[source], item, change);
        }
    }
}
