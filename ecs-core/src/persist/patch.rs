//! Changing some fields of a live component through JSON, and leaving the others untouched.

use super::references::{ByHandle, ByName};
use super::values::{ComponentState, Values};
use crate::codec::data::Change;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::{ENABLED_KEY, Problem, Reader, Resolve, WriteError, Writer};
use crate::storage::{AnyComponent, Buffer, ComponentType};
use crate::world::World;

/// One value that has been read, of a type that is known only at run time.
pub(super) struct Decoded {
    component: ComponentType,
    value: Box<dyn Values>,
    pub(super) state: ComponentState,
}

impl Decoded {
    pub(super) fn read(
        component: ComponentType,
        reader: &mut Reader<'_>,
        references: &dyn Resolve,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let mut value = (component.codec().new_values)();
        let start = reader.offset();
        let state = value.decode(reader, references, problems)?;
        if !state.enabled && component.codec().resource.is_some() {
            let problem = Problem::error(start..reader.offset(), "a resource cannot be disabled");
            problems.push(problem.with_path(ENABLED_KEY.to_owned()));
            return None;
        }
        Some(Self {
            component,
            value,
            state,
        })
    }

    /// Reads an exact text.
    pub(super) fn reread(world: &World, component: ComponentType, text: &str) -> Option<Self> {
        Self::read(
            component,
            &mut Reader::new(text),
            &ByName(world),
            &mut Vec::new(),
        )
    }

    /// The exact text: every field, unknown ones too, with entities as handles and no `_enabled`.
    pub(super) fn text(&self) -> Result<String, WriteError> {
        let mut writer = Writer::compact();
        self.value.encode_next(
            (true, self.state.unknown.as_deref()),
            &ByHandle,
            &mut writer,
        )?;
        Ok(writer.finish())
    }

    /// Adds it to a live entity, or replaces what is there.
    pub(super) fn add(mut self, world: &mut World, entity: Entity, cause: Cause) {
        (self.value).add_next(world, entity, self.state.enabled, cause, None);
        world.add_unknown_fields(entity, self.component, self.state.unknown);
    }

    /// The value, if it is a `C`.
    pub(super) fn into_value<C: AnyComponent>(self) -> Option<C> {
        let buffer = (self.value as Box<dyn std::any::Any>).downcast::<Buffer<C>>();
        Some(buffer.ok()?.take())
    }

    /// Gives the entity's component, whose exact text is `live`, the fields that differ from it.
    pub(super) fn apply(mut self, world: &mut World, entity: Entity, live: &str, cause: Cause) {
        let text = self.text().ok();
        if text.as_deref() == Some(live) {
            return;
        }
        let change = Change::new(live, text.as_deref());
        let enabled = !world.is_disabled(entity, self.component);
        (self.value).add_next(world, entity, enabled, cause, Some(change));
        world.add_unknown_fields(entity, self.component, self.state.unknown);
    }
}

impl World {
    /// The exact text of a component that a live entity has. See [`Decoded::text`].
    pub(super) fn exact_text(
        &self,
        entity: Entity,
        component: ComponentType,
    ) -> Result<String, WriteError> {
        let annotations = (true, self.unknown_fields(entity, component));
        let mut writer = Writer::compact();
        component.encode(self, entity, annotations, &ByHandle, &mut writer)?;
        Ok(writer.finish())
    }
}
