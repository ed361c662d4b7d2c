//! How a derive picks the first walk that a field's type has.

use std::marker::PhantomData;

use super::Entity;
use super::map_entities::{EntityMapper, Walk};

/// One impl of `Walk` as a value, so that a derive can take the first that exists.
pub struct Walker<T: ?Sized> {
    /// See `MapEntities::for_each_entity`.
    pub each: fn(&T, &mut dyn FnMut(Entity)),
    /// See `MapEntities::map_entities`.
    pub map: fn(&mut T, &mut EntityMapper),
}

impl<T: ?Sized> Walker<T> {
    /// The first that is present, or else one that finds nothing.
    pub const fn first<const N: usize>(candidates: [Option<Self>; N]) -> Self {
        let mut rest = candidates.as_slice();
        while let [candidate, others @ ..] = rest {
            if let Some(Self { each, map }) = *candidate {
                return Self { each, map };
            }
            rest = others;
        }
        Self {
            each: |_, _| {},
            map: |_, _| {},
        }
    }

    /// The `map` of a walker, if there is one.
    pub const fn map_of(walker: Option<Self>) -> Option<fn(&mut T, &mut EntityMapper)> {
        match walker {
            Some(walker) => Some(walker.map),
            None => None,
        }
    }
}

/// Detects `Walk<Route>`: the inherent `WALKER` shadows that of [`NoWalk`] where it applies.
pub struct WalkProbe<T: ?Sized, Route>(PhantomData<Route>, PhantomData<T>);

impl<T: Walk<Route> + ?Sized, Route> WalkProbe<T, Route> {
    /// The impl.
    pub const WALKER: Option<Walker<T>> = Some(Walker {
        each: T::each,
        map: T::map,
    });
    /// Whether there is one.
    pub const EXISTS: bool = true;
}

/// The fallback of [`WalkProbe`].
#[allow(missing_docs)]
pub trait NoWalk<T: ?Sized> {
    const WALKER: Option<Walker<T>> = None;
    const EXISTS: bool = false;
}

impl<T: ?Sized, Route> NoWalk<T> for WalkProbe<T, Route> {}
