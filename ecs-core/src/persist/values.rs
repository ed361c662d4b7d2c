//! Typed values behind an untyped interface, for code that knows a component only by its name.

use super::definition::Annotations;
use super::{Json, Saved};
use crate::codec::data::Change;
use crate::codec::json::{Names, Problem, Reader, Resolve, UnknownFields, WriteError, Writer};
use crate::codec::schema::Schema;
use crate::codec::{self, Encoder, Verifier};
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::storage::{AnyBuffer, Buffer, Columns, ComponentType, Ref};
use crate::world::World;

/// What a component's JSON says besides its fields.
pub(super) struct ComponentState {
    pub(super) enabled: bool,
    pub(super) unknown: Option<Box<UnknownFields>>,
}

/// A buffer of values that are read from JSON.
pub(super) trait Values: AnyBuffer {
    /// Reads one more. `None` if it has added an error to `problems`.
    fn decode(
        &mut self,
        reader: &mut Reader<'_>,
        references: &dyn Resolve,
        problems: &mut Vec<Problem>,
    ) -> Option<ComponentState>;

    fn encode_next(
        &self,
        annotations: Annotations<'_>,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError>;

    /// Gives a live entity the next value, or if it has the component, just the fields that `change`.
    fn add_next(
        &mut self,
        world: &mut World,
        entity: Entity,
        enabled: bool,
        cause: Cause,
        change: Option<Change<'_>>,
    );
}

pub(super) fn new_values<C: Saved>() -> Box<dyn Values> {
    Box::new(Buffer::<C>::new(Vec::new()))
}

impl<C: Saved> Values for Buffer<C> {
    fn decode(
        &mut self,
        reader: &mut Reader<'_>,
        references: &dyn Resolve,
        problems: &mut Vec<Problem>,
    ) -> Option<ComponentState> {
        let Some(json) = (const { C::DEFINITION.json }) else {
            let span = reader.skip().unwrap_or_default();
            problems.push(Problem::error(span, is_transient(ComponentType::of::<C>())));
            return None;
        };
        let decoded = codec::decode(&json.codec, reader, references, problems)?;
        if let Some(unknown) = &decoded.unknown {
            let value = || C::Columns::borrow(&decoded.value);
            codec::fingerprint_lists(&|encoder| (json.write)(value(), encoder), unknown);
        }
        self.push(decoded.value);
        Some(ComponentState {
            enabled: decoded.enabled,
            unknown: decoded.unknown,
        })
    }

    fn encode_next(
        &self,
        annotations: Annotations<'_>,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError> {
        let value = || C::Columns::borrow(self.peek());
        encode::<C>(&value, annotations, names, writer)
    }

    fn add_next(
        &mut self,
        world: &mut World,
        entity: Entity,
        enabled: bool,
        cause: Cause,
        change: Option<Change<'_>>,
    ) {
        match (const { C::DEFINITION.json }, change) {
            (Some(json), Some(change)) => {
                let swap = |old: &mut C, new: &mut C| (json.swap_fields)(old, new, change);
                world.replace_now(entity, self.take(), enabled, cause, &swap);
            }
            _ => _ = world.add_now(entity, self.take(), enabled, cause),
        }
    }
}

fn is_transient(component: ComponentType) -> String {
    format!("{component} is transient, so it has no JSON")
}

fn encode<'a, C: Saved>(
    value: &dyn Fn() -> Ref<'a, C>,
    (enabled, unknown): Annotations<'_>,
    names: &dyn Names,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let Some(json) = (const { C::DEFINITION.json }) else {
        return Err(WriteError::new(is_transient(ComponentType::of::<C>())));
    };
    let write = |encoder: &mut Encoder| (json.write)(value(), encoder);
    let verifier = Verifier {
        codec: &json.codec,
        write: &|copy, encoder| (json.write)(C::Columns::borrow(copy), encoder),
    };
    codec::encode(&write, Some(&verifier), enabled, unknown, names, writer)
}

pub(super) fn encode_stored<C: Saved>(
    world: &World,
    entity: Entity,
    annotations: Annotations<'_>,
    names: &dyn Names,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let value = || {
        world
            .get::<C>(entity)
            .expect("the entity has the component")
    };
    encode::<C>(&value, annotations, names, writer)
}

pub(super) fn schema_of<C: Saved>() -> Schema {
    let (name, doc) = (ComponentType::of::<C>().name(), const { C::DEFINITION.doc });
    let Some(Json { codec, write, .. }) = (const { C::DEFINITION.json }) else {
        return Schema::new(name, doc, None, None);
    };
    let Some(default) = codec.default else {
        return Schema::new(name, doc, Some(codec.form), None);
    };
    let value = default();
    let write = |encoder: &mut Encoder| write(C::Columns::borrow(&value), encoder);
    Schema::new(name, doc, Some(codec.form), Some(&write))
}
