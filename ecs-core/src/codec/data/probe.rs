use std::marker::PhantomData;

use super::swap::{SwapFields, SwapFn, swap_whole};
use crate::codec::layout::Plain;

/// Asks about `T` at compile time. Where an inherent const does not apply, the name resolves to
/// that of [`ProbeFallback`], which must be in scope.
pub struct Probe<T>(PhantomData<T>);

impl<T: Default> Probe<T> {
    /// The type's `Default`.
    pub const DEFAULT: Option<fn() -> T> = Some(T::default);
}

impl<T> Probe<Option<T>> {
    /// Makes `None`, since the type is an `Option`.
    pub const NONE: Option<fn() -> Option<T>> = Some(Option::default);
}

impl<T: Plain> Probe<T> {
    /// Whether the type is sure to read what it writes.
    pub const IS_PLAIN: fn(u8) -> bool = T::is_plain;
}

impl<T: SwapFields> Probe<T> {
    /// Changes the type's saved fields, and no others.
    pub const SWAP_FIELDS: SwapFn<T> = T::swap_fields;
}

/// The negative answers of a [`Probe`].
pub trait ProbeFallback<T> {
    /// The type has no `Default`.
    const DEFAULT: Option<fn() -> T> = None;
    /// The type has serde impls that we do not know.
    const IS_PLAIN: fn(u8) -> bool = |_| false;
    /// The type is no `Option`.
    const NONE: Option<fn() -> T> = None;
    /// The type cannot be looked into.
    const SWAP_FIELDS: SwapFn<T> = swap_whole;
}

impl<T> ProbeFallback<T> for Probe<T> {}
