//! The entities inside a saved foreign type, which only its serde impls can reach.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::codec::decode::{Codec, decode};
use crate::codec::encode::{Encoder, encode};
use crate::entity::{Entity, EntityMapper, Leaf, Walk};
use crate::json::{ByHandle, Names, Reader, WriteError, Writer};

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
        Some(ByHandle::text(self.0(entity)).into())
    }
}

fn written(
    write: &dyn Fn(&mut Encoder) -> Result<(), WriteError>,
    map: &dyn Fn(Entity) -> Entity,
) -> Option<String> {
    let mut writer = Writer::compact();
    encode(write, None, true, None, &Mapped(map), &mut writer).ok()?;
    Some(writer.finish())
}

/// Shows `visit` each entity that `value` writes.
pub fn for_each_written(value: &impl Serialize, visit: &mut dyn FnMut(Entity)) {
    let visit = RefCell::new(visit);
    written(&|encoder| value.serialize(encoder), &|entity| {
        visit.borrow_mut()(entity);
        entity
    });
}

/// What `value` writes, read again with its entities mapped. `None` if none of them changes.
pub fn read_mapped<T: DeserializeOwned>(
    value: &impl Serialize,
    mapper: &mut EntityMapper,
) -> Option<T> {
    let changes = Cell::new(false);
    let text = written(&|encoder| value.serialize(encoder), &|entity| {
        changes.set(changes.get() || mapper.get(entity) != entity);
        mapper.get(entity)
    });
    let read = text.filter(|_| changes.get()).and_then(|text| {
        decode(
            &Codec::<T>::serde(None),
            &mut Reader::new(&text),
            &ByHandle,
            &mut Vec::new(),
        )
    });
    mapper.has_failed |= changes.get() && read.is_none();
    read.map(|read| read.value)
}
