//! Types of which we know that they read what they write, so that a save need not try it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use crate::entity::{Entity, PrefabRef};

/// A scalar, a collection of `std` or a `Data` type: one whose serde impls we know.
pub trait Plain {
    /// Whether all that it holds is plain too, within `levels` nested `Data` types. The limit ends
    /// the question for a type that holds itself.
    fn is_plain(levels: u8) -> bool;
}

macro_rules! plain {
    ($([$($parameter:tt)*] $type:ty: $($part:ident)*;)*) => {$(
        impl<$($part: Plain,)* $($parameter)*> Plain for $type {
            #[inline]
            fn is_plain(_levels: u8) -> bool {
                true $(&& $part::is_plain(_levels))*
            }
        }
    )*};
    ($($scalar:ty)*) => { plain! { $([] $scalar:;)* } };
}

plain! { bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize String Entity PrefabRef }

plain! {
    [] Option<T>: T;
    [] Box<T>: T;
    [] Vec<T>: T;
    [] VecDeque<T>: T;
    [] BTreeSet<T>: T;
    [] BTreeMap<K, V>: K V;
    [S] HashSet<T, S>: T;
    [S] HashMap<K, V, S>: K V;
    [const N: usize] [T; N]: T;
    [] (A, B): A B;
    [] (A, B, C): A B C;
    [] (A, B, C, D): A B C D;
}
