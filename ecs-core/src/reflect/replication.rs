//! A type's [`Replication`](super::definition::Replication) with the type erased.

use std::any::Any;

use super::definition::{FieldSettings, Role, Saved};
use crate::codec::Encoder;
use crate::codec::binary::{ByteWriter, Damaged, SomeFields};
use crate::entity::Entity;
use crate::storage::Buffer;
use crate::world::World;

type Read = Result<(), Damaged>;

pub(crate) struct ReplicationInfo {
    pub is_record: bool,
    pub fields: &'static [FieldSettings],
    /// Adds a value to a [`Buffer`].
    pub build: fn(&mut dyn Any, &mut SomeFields) -> Read,
    pub check: fn(&mut SomeFields) -> Read,
    pub read: fn(&mut World, Entity, &mut SomeFields),
    /// Takes some fields from the one value of a [`Buffer`].
    pub take: fn(&mut World, Entity, &mut dyn Any, &[u8]),
    pub fallback_json: fn(usize, &mut Encoder) -> Option<()>,
    pub fallback_bytes: fn(usize, &mut ByteWriter) -> Option<()>,
}

impl ReplicationInfo {
    pub(super) const fn of<T: Saved<R>, R: Role<T>>() -> Option<Self> {
        let Some(own) = T::DEFINITION.replication else {
            return None;
        };
        Some(Self {
            is_record: own.is_record,
            fields: own.fields,
            build: |buffer, fields| {
                let (own, buffer) = (const { T::DEFINITION.replication })
                    .zip(buffer.downcast_mut::<Buffer<T>>())
                    .ok_or(Damaged)?;
                (own.build)(fields).map(|value| buffer.push(value))
            },
            check: |fields| {
                ((const { T::DEFINITION.replication }).ok_or(Damaged)?.read)(None, fields)
            },
            read: |world, entity, fields| {
                if let Some(own) = const { T::DEFINITION.replication } {
                    R::modify(world, entity, |value| _ = (own.read)(Some(value), fields));
                }
            },
            take: |world, entity, buffer, fields| {
                if let Some((own, buffer)) =
                    (const { T::DEFINITION.replication }).zip(buffer.downcast_mut::<Buffer<T>>())
                {
                    let mut new = buffer.take();
                    fields.iter().for_each(|&nth| {
                        R::modify(world, entity, |value| {
                            (own.take)(value, &mut new, nth.into())
                        })
                    });
                    world.panic.dispose(new);
                }
            },
            fallback_json: own.fallback_json,
            fallback_bytes: own.fallback_bytes,
        })
    }
}
