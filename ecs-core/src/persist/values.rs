//! Typed values behind an untyped interface, for code that knows a component only by its name.

use std::any::Any;

use super::definition::Annotations;
use super::{Json, Saved};
use crate::codec::data::Change;
use crate::codec::schema::Schema;
use crate::codec::{self, Encoder, Verifier};
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::{Names, Problem, Reader, Resolve, UnknownFields, WriteError, Writer};
use crate::storage::{AnyBuffer, Buffer, Columns, ComponentType, Ref, Storage};
use crate::world::World;

/// What a component's JSON says besides its fields.
#[derive(Clone)]
pub(super) struct ComponentState {
    pub(super) enabled: bool,
    pub(super) unknown: Option<Box<UnknownFields>>,
}

impl ComponentState {
    /// Gives it to a component that a reserved entity is about to get.
    #[inline]
    pub(super) fn apply(self, world: &mut World, entity: Entity, component: ComponentType) {
        world.set_disabled(entity, component, !self.enabled);
        world.add_unknown_fields(entity, component, self.unknown);
    }
}

/// Where a clone goes.
pub(super) enum Destination<'a> {
    /// A buffer of the same type.
    Buffer(&'a mut dyn Values),
    /// The end of a table's column.
    Column(&'a mut Storage, u32),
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

    fn is_clone(&self) -> bool;

    /// Clones the next value, of a type that [`is_clone`](Self::is_clone). `exchange` is given the
    /// clone's references, as by [`visit_entities`](Self::visit_entities).
    fn clone_to(&self, destination: Destination<'_>, exchange: Option<&dyn Fn(&mut Entity)>);

    /// Adds a clone of a component that a live entity has. Returns whether the type is `Clone`.
    fn push_clone(&mut self, world: &mut World, entity: Entity) -> bool;

    /// Visits the references in the next value's own fields, but not those in nested types.
    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity));

    /// Gives the next value the fields that `change` from the next one of `other`.
    fn swap_fields(&mut self, other: &mut dyn Values, change: Change<'_>);
}

fn typed<C: Saved>(values: &mut dyn Values) -> &mut Buffer<C> {
    let typed = (values as &mut dyn Any).downcast_mut();
    typed.expect("both buffers are of one type")
}

#[inline]
fn visit_entities<C: Saved>(value: &mut C, visit: &mut dyn FnMut(&mut Entity)) {
    // Only a constant condition keeps the compiler from instantiating what a type does not need.
    if const { C::ENTITY_FIELDS.is_none() } {
        return;
    }
    if let Some(fields) = const { C::ENTITY_FIELDS } {
        fields(value, &mut |field| visit_field(field, visit));
    }
}

/// The derive knows a field's type by its name alone.
fn visit_field(field: &mut dyn Any, visit: &mut dyn FnMut(&mut Entity)) {
    if let Some(entity) = field.downcast_mut::<Entity>() {
        visit(entity);
    } else if let Some(Some(entity)) = field.downcast_mut::<Option<Entity>>() {
        visit(entity);
    } else if let Some(list) = field.downcast_mut::<Vec<Entity>>() {
        list.iter_mut().for_each(visit);
    }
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

    fn is_clone(&self) -> bool {
        C::CLONE.is_some()
    }

    fn clone_to(&self, destination: Destination<'_>, exchange: Option<&dyn Fn(&mut Entity)>) {
        if const { C::CLONE.is_none() } {
            return;
        }
        let Some(clone) = (const { C::CLONE }) else {
            return;
        };
        let mut value = clone(self.peek());
        if let Some(exchange) = exchange {
            visit_entities(&mut value, &mut |entity| exchange(entity));
        }
        match destination {
            Destination::Buffer(values) => typed(values).push(value),
            Destination::Column(storage, table) => {
                storage.stored::<C>().push(table as usize, value)
            }
        }
    }

    fn push_clone(&mut self, world: &mut World, entity: Entity) -> bool {
        if const { C::CLONE.is_none() } {
            return false;
        }
        if let Some(clone) = const { C::CLONE } {
            self.push(world.with_stored(entity, clone));
        }
        self.is_clone()
    }

    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        visit_entities(self.peek_mut(), visit);
    }

    fn swap_fields(&mut self, other: &mut dyn Values, change: Change<'_>) {
        if let Some(json) = const { C::DEFINITION.json } {
            (json.swap_fields)(self.peek_mut(), typed(other).peek_mut(), change);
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
