//! Typed values behind an untyped interface, for code that knows a component only by its name.

use super::{AnyComponent, Cause, Json, Ref};
use crate::codec::json::{self, Encoder, Names, Problem, Reader, Resolve, WriteError, Writer};
use crate::codec::schema::Schema;
use crate::entity::{Entity, Location};
use crate::storage::{Columns, Storage, Store};
use crate::world::{Note, World};

/// Values of one component type that are on their way into a world, oldest first.
pub(crate) trait Values: Send + Sync {
    /// Reads one more. `None` if it has added an error to `problems`.
    fn decode(
        &mut self,
        reader: &mut Reader<'_>,
        references: &dyn Resolve,
        problems: &mut Vec<Problem>,
    ) -> Option<Note>;

    fn encode_next(
        &self,
        note: &Note,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError>;

    /// Moves the next `count` to the end of a table's column.
    fn store_next(&mut self, storage: &mut Storage, table: usize, count: usize);

    fn add_next(&mut self, world: &mut World, entity: Entity, note: Note, cause: Cause);

    /// Replaces a live entity's component with itself, but for the picked fields of the next.
    fn swap_fields_of_next(
        &mut self,
        world: &mut World,
        entity: Entity,
        note: Note,
        cause: Cause,
        picked: &dyn Fn(&str) -> bool,
    );
}

/// Not a `VecDeque`: the columns need `Vec`'s code for `C` anyway, and a second collection would
/// add a tenth to what each component costs to compile.
pub(crate) struct Queued<C> {
    values: Vec<C>,
    /// Values are added oldest first, and turned round once to be taken from the end.
    is_reversed: bool,
}

impl<C: AnyComponent> Queued<C> {
    const EMPTY: Self = Self {
        values: Vec::new(),
        is_reversed: false,
    };

    pub(crate) fn one(value: C) -> Self {
        let mut queue = Self::EMPTY;
        queue.values.push(value);
        queue
    }

    pub(super) fn boxed() -> Box<dyn Values> {
        Box::new(Self::EMPTY)
    }

    #[inline]
    fn oldest(&self) -> usize {
        if self.is_reversed {
            self.values.len() - 1
        } else {
            0
        }
    }

    #[inline]
    fn take(&mut self) -> C {
        if !self.is_reversed {
            self.reverse();
        }
        self.values.swap_remove(self.oldest())
    }

    #[cold]
    fn reverse(&mut self) {
        let len = self.values.len();
        for nth in 0..len / 2 {
            self.values.swap(nth, len - 1 - nth);
        }
        self.is_reversed = !self.is_reversed;
    }
}

impl<C: AnyComponent> Values for Queued<C> {
    fn decode(
        &mut self,
        reader: &mut Reader<'_>,
        references: &dyn Resolve,
        problems: &mut Vec<Problem>,
    ) -> Option<Note> {
        let (value, note) = decode::<C>(reader, references, problems)?;
        if self.is_reversed {
            self.reverse();
        }
        self.values.push(value);
        Some(note)
    }

    fn encode_next(
        &self,
        note: &Note,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError> {
        encode::<C>(
            &|| C::Columns::borrow(&self.values[self.oldest()]),
            Some(note),
            names,
            writer,
        )
    }

    fn store_next(&mut self, storage: &mut Storage, table: usize, count: usize) {
        let columns = storage.stored::<C>();
        columns.reserve(table, count);
        for _ in 0..count {
            columns.push(table, self.take());
        }
    }

    fn add_next(&mut self, world: &mut World, entity: Entity, note: Note, cause: Cause) {
        world.add_now(entity, self.take(), note, cause);
    }

    fn swap_fields_of_next(
        &mut self,
        world: &mut World,
        entity: Entity,
        note: Note,
        cause: Cause,
        picked: &dyn Fn(&str) -> bool,
    ) {
        if let Some(json) = json_of::<C>() {
            let oldest = self.oldest();
            let new = &mut self.values[oldest];
            world.replace_now(entity, note, cause, &mut |old| {
                (json.swap_fields)(old, new, picked)
            });
        }
    }
}

#[inline]
fn json_of<C: AnyComponent>() -> Option<Json<C>> {
    const { C::DEFINITION.json }
}

fn is_transient(name: &str) -> String {
    format!("{name} is transient, so it has no JSON")
}

/// `None` if it has added an error to `problems`.
pub(crate) fn decode<C: AnyComponent>(
    reader: &mut Reader<'_>,
    references: &dyn Resolve,
    problems: &mut Vec<Problem>,
) -> Option<(C, Note)> {
    let Some(json) = json_of::<C>() else {
        let span = reader.skip().unwrap_or_default();
        problems.push(Problem::error(
            span,
            is_transient(const { C::DEFINITION.name }),
        ));
        return None;
    };
    let decoded = json::decode(&json.codec, reader, references, problems)?;
    if let Some(kept) = &decoded.kept {
        json::stamp(
            &|encoder| (json.write)(C::Columns::borrow(&decoded.value), encoder),
            kept,
        );
    }
    let note = Note {
        disabled: !decoded.enabled,
        kept: decoded.kept,
    };
    Some((decoded.value, note))
}

fn encode<'a, C: AnyComponent>(
    value: &dyn Fn() -> Ref<'a, C>,
    note: Option<&Note>,
    names: &dyn Names,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let Some(json) = json_of::<C>() else {
        return Err(WriteError::new(is_transient(const { C::DEFINITION.name })));
    };
    let enabled = note.is_none_or(|note| !note.disabled);
    let kept = note.and_then(|note| note.kept.as_deref());
    let write = |encoder: &mut Encoder| (json.write)(value(), encoder);
    json::encode(&write, json.codec.verify(), enabled, kept, names, writer)
}

pub(super) fn encode_stored<C: AnyComponent>(
    store: &dyn Store,
    location: Location,
    note: Option<&Note>,
    names: &dyn Names,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let columns = store.columns::<C>().expect("a type is given its own store");
    let value = || {
        columns
            .get(location.table(), location.row())
            .expect("the entity has the component")
    };
    encode::<C>(&value, note, names, writer)
}

pub(super) fn schema_of<C: AnyComponent>() -> Schema {
    let (name, doc) = const { (C::DEFINITION.name, C::DEFINITION.doc) };
    let Some(Json { codec, write, .. }) = json_of::<C>() else {
        return Schema::new(name, doc, None, None);
    };
    let Some(default) = codec.default else {
        return Schema::new(name, doc, Some(codec.form), None);
    };
    let value = default();
    let write = |encoder: &mut Encoder| write(C::Columns::borrow(&value), encoder);
    Schema::new(name, doc, Some(codec.form), Some(&write))
}
