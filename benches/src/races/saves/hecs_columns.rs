//! hecs's `serialize::column` through `postcard`.

use hecs::serialize::column::{
    DeserializeContext, SerializeContext, deserialize, deserialize_column, serialize,
    try_serialize, try_serialize_id,
};
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, World};
use serde::de::SeqAccess;
use serde::ser::SerializeTuple;

use crate::components::{Health, Position, Velocity};

/// The ids of the archetype that is being read.
#[derive(Default)]
struct Context(Vec<u8>);

impl SerializeContext for Context {
    fn component_count(&self, archetype: &Archetype) -> usize {
        archetype.component_types().len()
    }

    fn serialize_component_ids<S: SerializeTuple>(
        &mut self,
        archetype: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        try_serialize_id::<Position, _, _>(archetype, &0_u8, &mut out)?;
        try_serialize_id::<Velocity, _, _>(archetype, &1_u8, &mut out)?;
        try_serialize_id::<Health, _, _>(archetype, &2_u8, &mut out)?;
        out.end()
    }

    fn serialize_components<S: SerializeTuple>(
        &mut self,
        archetype: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        try_serialize::<Position, _>(archetype, &mut out)?;
        try_serialize::<Velocity, _>(archetype, &mut out)?;
        try_serialize::<Health, _>(archetype, &mut out)?;
        out.end()
    }
}

impl DeserializeContext for Context {
    fn deserialize_component_ids<'de, A: SeqAccess<'de>>(
        &mut self,
        mut ids: A,
    ) -> Result<ColumnBatchType, A::Error> {
        let mut types = ColumnBatchType::new();
        self.0.clear();
        while let Some(id) = ids.next_element()? {
            self.0.push(id);
            match id {
                0 => types.add::<Position>(),
                1 => types.add::<Velocity>(),
                _ => types.add::<Health>(),
            };
        }
        Ok(types)
    }

    fn deserialize_components<'de, A: SeqAccess<'de>>(
        &mut self,
        count: u32,
        mut columns: A,
        batch: &mut ColumnBatchBuilder,
    ) -> Result<(), A::Error> {
        self.0.iter().try_for_each(|id| match id {
            0 => deserialize_column::<Position, _>(count, &mut columns, batch),
            1 => deserialize_column::<Velocity, _>(count, &mut columns, batch),
            _ => deserialize_column::<Health, _>(count, &mut columns, batch),
        })
    }
}

pub fn to_bytes(world: &World) -> Vec<u8> {
    struct Columns<'w>(&'w World);

    impl serde::Serialize for Columns<'_> {
        fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            serialize(self.0, &mut Context::default(), to)
        }
    }

    postcard::to_stdvec(&Columns(world)).unwrap()
}

pub fn from_bytes(bytes: &[u8]) -> World {
    deserialize(
        &mut Context::default(),
        &mut postcard::Deserializer::from_bytes(bytes),
    )
    .unwrap()
}
