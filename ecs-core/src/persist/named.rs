//! Components by name and as JSON, for editors and scripts.

use super::patch::Decoded;
use super::references::ByName;
use super::write_entity;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::{ENABLED_KEY, Problem, Reader, VALUE_KEY, Writer, members};
use crate::storage::{AnyComponent, ComponentType};
use crate::world::{EntityRef, ReadError, World, WorldError, describe};

/// In JSON outside a file, an entity is its name, or a handle such as `"#12v0"` if it has none.
/// Warnings, such as for an unknown field, go to the `log` crate.
impl World {
    /// An entity's component as JSON, if it has one.
    ///
    /// # Errors
    ///
    /// If the component is transient, or holds a value that JSON cannot.
    pub fn component_to_json<C: AnyComponent>(
        &self,
        entity: Entity,
    ) -> Result<Option<String>, WorldError> {
        self.component_text(entity, ComponentType::of::<C>())
    }

    /// Reads one component as a scene would, with references to this world's entities. Unknown
    /// fields have nowhere to go in a bare value; [`add_named`](Self::add_named) keeps them.
    ///
    /// # Errors
    ///
    /// With all that is wrong with the JSON.
    pub fn component_from_json<C: AnyComponent>(&self, json: &str) -> Result<C, WorldError> {
        let decoded = self.read_component(ComponentType::of::<C>().with_json()?, json)?;
        Ok(decoded
            .into_value()
            .expect("a type's codec reads that type"))
    }

    /// An entity's component, by scene name, as JSON, if it has one.
    ///
    /// ```standalone_crate
    /// # use ecs_core::prelude::*;
    /// #[derive(Component, Default)]
    /// struct HealthComponent {
    ///     current: i32,
    ///     max: i32,
    /// }
    ///
    /// let mut world = World::new();
    /// let orc = world.spawn(());
    /// world.add_named(orc, "health", r#"{ "current": 8, "max": 8 }"#)?;
    /// world.set_named(orc, "health", r#"{ "current": 3 }"#)?;
    /// assert!(world.get_named(orc, "health")?.unwrap().contains(r#""max": 8"#));
    /// assert!(world.remove_named(orc, "health")?);
    /// # Ok::<(), WorldError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`ComponentType::named`] and [`component_to_json`](Self::component_to_json).
    pub fn get_named(&self, entity: Entity, name: &str) -> Result<Option<String>, WorldError> {
        self.component_text(entity, ComponentType::named(name)?)
    }

    /// [`add`](Self::add) by scene name. Fields that the JSON leaves out take their defaults.
    ///
    /// # Errors
    ///
    /// If the name is unknown, the JSON is wrong, or the entity is dead.
    pub fn add_named(&mut self, entity: Entity, name: &str, json: &str) -> Result<(), WorldError> {
        let component = self.writable(entity, name)?;
        self.read_component(component, json)?
            .add(self, entity, Cause::Added);
        self.flush();
        Ok(())
    }

    /// Assigns the fields that the JSON gives, and leaves the others, skipped ones too, as they
    /// are. If that changes the value, hooks and events run as for a replacement.
    ///
    /// # Errors
    ///
    /// If the name is unknown, the JSON is wrong, or the entity is dead or lacks the component.
    pub fn set_named(&mut self, entity: Entity, name: &str, json: &str) -> Result<(), WorldError> {
        let component = self.writable(entity, name)?;
        if !self.has_type(entity, component) {
            return Err(WorldError::MissingComponent { entity, component });
        }
        let live = self.exact_text(entity, component)?;
        let given = members(json).unwrap_or_default();
        let sets_enabled = given.iter().any(|member| member.key == ENABLED_KEY);
        let value = self.read_patch(component, json, &live)?;
        let enabled = value.state.enabled;
        if !(sets_enabled && given.len() == 1) {
            value.apply(self, entity, &live, Cause::Added);
        }
        if sets_enabled {
            self.set_enabled_now(entity, component, enabled);
        }
        self.flush();
        Ok(())
    }

    /// [`remove`](Self::remove) by scene name. Returns whether the entity had the component.
    ///
    /// # Errors
    ///
    /// As for [`ComponentType::named`].
    pub fn remove_named(&mut self, entity: Entity, name: &str) -> Result<bool, WorldError> {
        let had = self.remove_type_now(entity, ComponentType::named(name)?);
        self.flush();
        Ok(had)
    }

    fn writable(&self, entity: Entity, name: &str) -> Result<ComponentType, WorldError> {
        let component = ComponentType::named(name)?.with_json()?;
        self.is_alive(entity)
            .then_some(component)
            .ok_or(WorldError::DeadEntity { entity })
    }

    pub(super) fn read_component(
        &self,
        component: ComponentType,
        json: &str,
    ) -> Result<Decoded, WorldError> {
        read_all(component.name(), json, |reader, problems| {
            Decoded::read(component, reader, &ByName(self), problems)
        })
    }

    /// Reads `patch` with the members of `live` that it lacks put after its own, where they move no
    /// position in a message.
    pub(super) fn read_patch(
        &self,
        component: ComponentType,
        patch: &str,
        live: &str,
    ) -> Result<Decoded, WorldError> {
        let (Some(given), Some(mut rest)) = (members(patch), members(live)) else {
            if let Some([only]) = members(patch).as_deref()
                && only.key == ENABLED_KEY
            {
                let wrapped = format!("{},\"{VALUE_KEY}\":{live}}}", &patch[..only.span.end]);
                return self.read_component(component, &wrapped);
            }
            return self.read_component(component, patch);
        };
        read_all(component.name(), patch, |reader, _| reader.skip().ok())?;
        let Some(end) = given.last().map(|member| member.span.end) else {
            return self.read_component(component, live);
        };
        rest.retain(|member| given.iter().all(|given| given.key != member.key));
        let read = |rest: &[&str]| {
            let text = [&[&patch[..end]], rest].concat().join(",") + "}";
            let mut problems = Vec::new();
            let value = Decoded::read(
                component,
                &mut Reader::new(&text),
                &ByName(self),
                &mut problems,
            );
            (value, problems)
        };
        let mut rest: Vec<&str> = rest
            .iter()
            .map(|member| &live[member.span.clone()])
            .collect();
        // Only the reader knows aliases and spellings: what it calls a duplicate, the patch has set.
        let (mut value, mut problems) = read(&rest);
        let offered = rest.len();
        let mut start = end + 1;
        rest.retain(|member| {
            let is_set = problems
                .iter()
                .any(|problem| problem.related().is_some() && problem.span().start == start);
            start += member.len() + 1;
            !is_set
        });
        if rest.len() < offered {
            (value, problems) = read(&rest);
        }
        if value.is_none()
            && problems
                .iter()
                .all(|problem| problem.span().start > end || !problem.is_error())
        {
            // What was added is at fault, as when the patch picks another variant of an enum.
            return self.read_component(component, patch);
        }
        problems.retain(|problem| problem.span().start < end);
        conclude(component.name(), patch, value, problems)
    }

    fn component_text(
        &self,
        entity: Entity,
        component: ComponentType,
    ) -> Result<Option<String>, WorldError> {
        if !self.has_type(entity, component.with_json()?) {
            return Ok(None);
        }
        let mut writer = Writer::new();
        let enabled = !self.is_disabled(entity, component);
        let annotations = (enabled, self.unknown_fields(entity, component));
        component.encode(self, entity, annotations, &ByName(self), &mut writer)?;
        Ok(Some(writer.finish()))
    }
}

impl EntityRef<'_> {
    /// Its tags and components, as the object that a scene holds under its name.
    ///
    /// # Errors
    ///
    /// If a component holds a value that JSON cannot.
    pub fn to_json(&self) -> Result<String, WorldError> {
        let mut writer = Writer::new();
        write_entity(self.world(), None, self.id(), &mut writer)?;
        Ok(writer.finish())
    }
}

/// Reads a text that holds one value and nothing else.
pub(super) fn read_all<T>(
    name: &str,
    text: &str,
    read: impl FnOnce(&mut Reader<'_>, &mut Vec<Problem>) -> Option<T>,
) -> Result<T, WorldError> {
    let mut problems = Vec::new();
    let mut syntax = Reader::new(text);
    let value = match syntax.skip().and_then(|_| syntax.end()) {
        Ok(()) => read(&mut Reader::new(text), &mut problems),
        Err(problem) => {
            problems.push(problem);
            None
        }
    };
    conclude(name, text, value, problems)
}

fn conclude<T>(
    name: &str,
    text: &str,
    value: Option<T>,
    mut problems: Vec<Problem>,
) -> Result<T, WorldError> {
    problems
        .iter_mut()
        .for_each(|problem| problem.prefix_path(name));
    let Some(value) = value else {
        return Err(ReadError::new(text, problems).into());
    };
    for warning in &problems {
        log::warn!("{}", describe(text, warning));
    }
    Ok(value)
}
