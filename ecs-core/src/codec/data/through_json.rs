//! The entities inside a saved foreign type, which only its serde impls can reach.

use std::borrow::Cow;
use std::cell::RefCell;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::codec::decode::{Codec, decode};
use crate::codec::encode::compact_text;
use crate::entity::{Entity, EntityMapper, Leaf, Walk};
use crate::json::{ByHandle, Names, Reader};

/// The route through a type's JSON.
pub type ThroughJson = Leaf<false, true>;

impl<T: Serialize + DeserializeOwned> Walk<ThroughJson> for T {
    fn each(&self, visit: &mut dyn FnMut(Entity)) {
        for_each_written(self, visit);
    }

    fn map(&mut self, mapper: &mut EntityMapper) {
        if let Some(mapped) = read_mapped(&*self, mapper) {
            *self = mapped;
        }
    }
}

/// Writes each entity as the handle of the one that a function gives for it.
pub(crate) struct Mapped<'a>(pub(crate) &'a dyn Fn(Entity) -> Entity);

impl Names for Mapped<'_> {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        ByHandle.name(self.0(entity))
    }
}

/// Shows a function each entity that is written.
struct Search<'a>(RefCell<&'a mut dyn FnMut(Entity)>);

impl Names for Search<'_> {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        self.0.borrow_mut()(entity);
        Some("".into())
    }

    fn is_search(&self) -> bool {
        true
    }
}

/// Shows `visit` each entity that `value` writes.
pub fn for_each_written(value: &impl Serialize, visit: &mut dyn FnMut(Entity)) {
    compact_text(
        &|encoder| value.serialize(encoder),
        None,
        &Search(RefCell::new(visit)),
    );
}

/// What `value` writes, read again with its entities mapped. `None` if none of them changes.
pub fn read_mapped<T: DeserializeOwned>(
    value: &impl Serialize,
    mapper: &mut EntityMapper,
) -> Option<T> {
    let (map, mut changes) = (mapper.trial.unwrap_or(mapper.map), false);
    for_each_written(value, &mut |entity| changes |= map(entity) != entity);
    if !changes {
        return None;
    }
    let text = compact_text(&|encoder| value.serialize(encoder), None, &Mapped(map));
    let read = text.and_then(|text| {
        let reader = &mut Reader::new(&text);
        decode(&Codec::<T>::serde(None), reader, &ByHandle, &mut Vec::new())
    });
    mapper.has_failed |= read.is_none();
    read.map(|read| read.value)
        .filter(|_| mapper.trial.is_none())
}
