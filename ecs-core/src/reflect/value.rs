//! One value that has been read from JSON, on its way into a world.

use std::fmt;
use std::sync::Arc;

use super::ValueType;
use super::references::ByName;
use super::value_info::{Action, Source};
use crate::codec::data::{Mapped, TextChange};
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::{ENABLED_KEY, Node, Problem, Reader, Resolve, WriteError};
use crate::storage::{BoxedValue, Buffer};
use crate::world::{Annotations, ReadError, World, WorldError, describe};

/// A component or a resource outside a world, of a type that is known only at run time.
pub struct DynamicValue {
    pub(crate) value_type: ValueType,
    /// A `Buffer` with the one value.
    pub(crate) buffer: BoxedValue,
    pub(crate) annotations: Annotations,
}

impl ValueType {
    /// Reads a value as a scene would, with references to this world's entities. Warnings, such as
    /// for an unknown field, go to the `log` crate. As in a save, a `PrefabRef` may have any name.
    ///
    /// # Errors
    ///
    /// If the type is transient, or with all that is wrong with the JSON.
    pub fn parse(self, world: &World, json: &str) -> Result<DynamicValue, WorldError> {
        self.parse_mapped(world, json, |entity| entity)
    }

    /// Like [`parse`](Self::parse), with each reference replaced by what `map` gives for it.
    ///
    /// # Errors
    ///
    /// As `parse`.
    pub fn parse_mapped(
        self,
        world: &World,
        json: &str,
        map: impl Fn(Entity) -> Entity,
    ) -> Result<DynamicValue, WorldError> {
        read_all(self.with_json()?.name(), json, |reader, problems| {
            self.read(reader, &Redirected(ByName(world), &map), problems)
        })
    }

    pub(crate) fn read(
        self,
        reader: &mut Reader,
        references: &dyn Resolve,
        problems: &mut Vec<Problem>,
    ) -> Option<DynamicValue> {
        let (mut buffer, start) = ((self.0.new_buffer)(), reader.offset());
        let annotations = (self.0.decode)(&mut *buffer, reader, references, problems)?;
        if !annotations.enabled && self.component().is_none() {
            let problem = Problem::error(start..reader.offset(), "a resource cannot be disabled");
            problems.push(problem.with_path(ENABLED_KEY.to_owned()));
            return None;
        }
        Some(DynamicValue {
            value_type: self,
            buffer,
            annotations,
        })
    }
}

struct Redirected<'a>(ByName<'a>, &'a dyn Fn(Entity) -> Entity);

impl Resolve for Redirected<'_> {
    fn resolve(&self, name: &str, at: usize) -> Option<Entity> {
        self.0.resolve(name, at).map(self.1)
    }

    fn suggest(&self, name: &str) -> Option<String> {
        self.0.suggest(name)
    }

    fn prefab(&self, name: &str, at: usize) -> Result<Option<Arc<str>>, Problem> {
        self.0.prefab(name, at)
    }
}

impl DynamicValue {
    /// The value as [exact JSON](super).
    ///
    /// # Errors
    ///
    /// If it holds something that JSON cannot.
    pub fn to_json(&self) -> Result<String, WriteError> {
        self.to_mapped_json(&|entity| entity)
    }

    /// False if its JSON said `"_enabled": false`.
    pub fn is_enabled(&self) -> bool {
        self.annotations.enabled
    }

    /// Makes it [`insert`](Self::insert) as a disabled component, or as an enabled one.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.annotations.enabled = enabled;
    }

    /// Adds it to an entity, or for a resource to the world, in the place of what is there.
    ///
    /// # Errors
    ///
    /// If it is a component and the entity is dead.
    pub fn insert(
        mut self,
        world: &mut World,
        entity: Entity,
        cause: Cause,
    ) -> Result<(), WorldError> {
        let info = self.value_type.0;
        let owner = self.value_type.owner(entity);
        if owner.is_some_and(|entity| !world.is_alive(entity)) {
            return Err(WorldError::DeadEntity { entity });
        }
        let action = Action::Insert(&mut *self.buffer, self.annotations.enabled, cause);
        (info.act)(world, entity, action);
        world.set_unknown_fields(owner, info.id, self.annotations.unknown);
        world.flush();
        Ok(())
    }

    /// Gives the world's value the fields in which this one differs. The others, skipped ones too, and
    /// the enabled flag stay. If any differs, hooks and events run as for a replacement. A world that
    /// lacks the value gets this one whole.
    ///
    /// # Errors
    ///
    /// If the entity is dead, or the world's value holds something that JSON cannot.
    pub fn assign(self, world: &mut World, entity: Entity, cause: Cause) -> Result<(), WorldError> {
        match self.value_type.to_json(world, entity)? {
            Some(live) => self.assign_changes(&live, world, entity, cause),
            None => self.insert(world, entity, cause)?,
        }
        Ok(())
    }

    /// Gives the value that the world has the fields in which this one differs from `before`.
    pub(crate) fn assign_changes(
        mut self,
        before: &str,
        world: &mut World,
        entity: Entity,
        cause: Cause,
    ) {
        let (info, text) = (self.value_type.0, self.to_json().ok());
        if text.as_deref() != Some(before) {
            let owner = self.value_type.owner(entity);
            if let Some((new, old)) = self
                .annotations
                .unknown
                .as_mut()
                .zip(world.unknown_fields(owner, info.id))
            {
                new.references.extend(old.references.iter().cloned());
                new.references.sort_by(|a, b| a.0.cmp(&b.0));
                new.references.dedup_by(|a, b| a.0 == b.0);
            }
            let change = TextChange::new(before, text.as_deref());
            (info.act)(
                world,
                entity,
                Action::Assign(&mut *self.buffer, change, cause),
            );
            world.set_unknown_fields(owner, info.id, self.annotations.unknown);
            world.flush();
        }
    }

    /// Its exact JSON with each reference redirected.
    pub(crate) fn to_mapped_json(
        &self,
        map: &dyn Fn(Entity) -> Entity,
    ) -> Result<String, WriteError> {
        let unknown = self.annotations.unknown.as_deref();
        (self.value_type).text(Source::Buffer(&*self.buffer, 0), unknown, &Mapped(map))
    }

    /// The value, if it is a `T`.
    pub(super) fn into_inner<T: 'static>(self) -> Option<T> {
        Some(self.buffer.downcast::<Buffer<T>>().ok()?.take())
    }
}

impl fmt::Debug for DynamicValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_tuple("DynamicValue").field(&self.value_type)).finish_non_exhaustive()
    }
}

/// Reads a text that holds one value and nothing else.
pub(super) fn read_all<T>(
    name: &str,
    text: &str,
    read: impl FnOnce(&mut Reader<'_>, &mut Vec<Problem>) -> Option<T>,
) -> Result<T, WorldError> {
    let mut problems = Vec::new();
    let syntax = Node::parse(text).map_err(|problem| problems.push(problem));
    let value = syntax
        .ok()
        .and_then(|_| read(&mut Reader::new(text), &mut problems));
    for problem in &mut problems {
        problem.prefix_path(name);
    }
    let Some(value) = value else {
        return Err(ReadError::new(text, problems).into());
    };
    for warning in &problems {
        log::warn!("{}", describe(text, warning));
    }
    Ok(value)
}
