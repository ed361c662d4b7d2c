//! Changing some fields of a live component through JSON, and leaving the others untouched.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::references::{ByHandle, ByName};
use super::values::{ComponentState, Values};
use crate::codec::json::{Problem, Reader, Resolve, WriteError, Writer};
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::storage::{AnyComponent, Buffer, ComponentType};
use crate::world::World;

/// One member of a JSON object, by its place in the text.
pub(super) struct Member<'a> {
    pub(super) key: Cow<'a, str>,
    /// From the key to the end of the value.
    pub(super) span: Range<usize>,
    /// The key as written, and the value.
    quoted: &'a str,
    value: &'a str,
}

/// `None` unless the text starts with an object.
pub(super) fn members(text: &str) -> Option<Vec<Member<'_>>> {
    let mut reader = Reader::new(text);
    reader.begin_object().ok()?;
    let mut members = Vec::new();
    while let Some((key, at)) = reader.next_key().ok()? {
        let value = reader.skip().ok()?;
        members.push(Member {
            key,
            span: at.start..value.end,
            quoted: &text[at],
            value: &text[value],
        });
    }
    Some(members)
}

fn by_key<'m>(members: &'m [Member]) -> HashMap<&'m str, &'m str> {
    members
        .iter()
        .map(|member| (&*member.key, member.value))
        .collect()
}

/// `live` with the changes from `before` to `after`. All three are exact texts. Objects merge key
/// by key, and anything else changes whole.
pub(super) fn merge(before: &str, after: &str, live: &str) -> String {
    if before == after {
        return live.to_owned();
    }
    let (Some(before_members), Some(after_members), Some(live_members)) =
        (members(before), members(after), members(live))
    else {
        return after.to_owned();
    };
    let (before, after, live) = (
        by_key(&before_members),
        by_key(&after_members),
        by_key(&live_members),
    );
    let mut merged = Vec::new();
    for member in &live_members {
        let value = match (before.get(&*member.key), after.get(&*member.key)) {
            (Some(before), Some(after)) => merge(before, after, member.value),
            (Some(_), None) => continue,
            (None, Some(after)) => (*after).to_owned(),
            (None, None) => member.value.to_owned(),
        };
        merged.push(format!("{}:{value}", member.quoted));
    }
    for member in &after_members {
        if !live.contains_key(&*member.key) && before.get(&*member.key) != Some(&member.value) {
            merged.push(format!("{}:{}", member.quoted, member.value));
        }
    }
    format!("{{{}}}", merged.join(","))
}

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
        let state = value.decode(reader, references, problems)?;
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
        let (old, new) = (members(live), text.as_deref().and_then(members));
        let (old, new) = (
            by_key(old.as_deref().unwrap_or(&[])),
            by_key(new.as_deref().unwrap_or(&[])),
        );
        let differs = |field: &str| !old.contains_key(field) || old.get(field) != new.get(field);
        let enabled = !world.is_disabled(entity, self.component);
        (self.value).add_next(world, entity, enabled, cause, Some(&differs));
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
