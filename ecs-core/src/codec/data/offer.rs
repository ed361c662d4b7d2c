//! Hands a [`Layout`] past serde's `Deserializer` trait, which has no room for one.
//!
//! A `Data` type offers its layout just before it calls `deserialize_struct` or the like. Our own
//! deserializers accept it, and then answer with `visit_map` whatever the style: each key is the
//! index of a field as a `u128`, after a first key that is an enum's variant. Any other
//! deserializer never notices.

use std::cell::Cell;

use super::Layout;

thread_local! {
    static OFFER: Cell<Option<&'static Layout>> = const { Cell::new(None) };
}

#[inline]
pub(super) fn set(layout: Option<&'static Layout>) {
    OFFER.set(layout);
}

/// The layout on offer, if it is that of the type which passed `name`.
#[inline]
pub(crate) fn accept(name: &'static str) -> Option<&'static Layout> {
    OFFER
        .take()
        .filter(|layout| std::ptr::eq(layout.name, name))
}
