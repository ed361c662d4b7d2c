//! Components by name and as JSON, for editors and scripts.

use super::references::{ByName, Given};
use super::value::read_all;
use super::{DynamicValue, ValueType};
use crate::codec::patch::piece_at;
use crate::codec::patch::{Patch, placed};
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::{ENABLED_KEY, Node, Problem, Reader, Tree, Writer, unchecked_tree};
use crate::storage::{AnyComponent, ComponentType};
use crate::world::{World, WorldError};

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
        let value = self.read_given(ComponentType::of::<C>(), json)?;
        Ok(value.into_inner().expect("a type's codec reads that type"))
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
        let value = self.read_given(self.writable(entity, name)?, json)?;
        value.insert(self, entity, Cause::Added)
    }

    /// Assigns the fields that the JSON gives, and leaves the others, skipped ones too, as they
    /// are. If that changes the value, hooks and events run as for a replacement.
    ///
    /// # Errors
    ///
    /// If the name is unknown, the JSON is wrong, or the entity is dead or lacks the component.
    pub fn set_named(&mut self, entity: Entity, name: &str, json: &str) -> Result<(), WorldError> {
        let component = self.writable(entity, name)?;
        let of = component.value_type();
        let live = of.to_json(self, entity)?;
        let live = unchecked_tree(live.ok_or(WorldError::MissingComponent { entity, component })?);
        let mut given = Vec::new();
        let value = read_all(of.name(), json, |_, problems| {
            given = Node::parse(json).ok()?.children();
            self.read_assigned(of, json, &live, problems)
        })?;
        let enabled = given
            .iter()
            .any(|(key, _)| key == ENABLED_KEY)
            .then(|| value.is_enabled());
        let mut result = Ok(());
        self.holding_queue(|world| result = value.assign(world, entity, Cause::Added));
        if let Some(enabled) = enabled {
            self.set_enabled_now(entity, component, enabled);
        }
        self.flush();
        result
    }

    /// [`remove`](Self::remove) by scene name. Returns whether the entity had the component.
    ///
    /// # Errors
    ///
    /// As for [`ComponentType::named`], or if another component of the entity requires it.
    pub fn remove_named(&mut self, entity: Entity, name: &str) -> Result<bool, WorldError> {
        ComponentType::named(name)?
            .value_type()
            .remove(self, entity)
    }

    fn writable(&self, entity: Entity, name: &str) -> Result<ComponentType, WorldError> {
        let component = ComponentType::named(name)?;
        component.value_type().with_json()?;
        self.is_alive(entity)
            .then_some(component)
            .ok_or(WorldError::DeadEntity { entity })
    }

    fn read_given(&self, component: ComponentType, json: &str) -> Result<DynamicValue, WorldError> {
        let of = component.value_type().with_json()?;
        read_all(of.name(), json, |reader, problems| {
            of.read(reader, &Given(ByName(self), &|_| true), problems)
        })
    }

    /// Reads `live` with the fields that `json` gives, and places the problems in `json`.
    fn read_assigned(
        &self,
        of: ValueType,
        json: &str,
        live: &Tree,
        problems: &mut Vec<Problem>,
    ) -> Option<DynamicValue> {
        let patched = Patch::assigning(json, Some(&of.shape())).and_then(|patch| patch.apply(live));
        let patched = patched.map_err(|problem| problems.push(problem)).ok()?;
        let mut found = Vec::new();
        let value = of.read(
            &mut Reader::new(patched.as_str()),
            &Given(ByName(self), &|at| !piece_at(patched.pieces(), at..at).0),
            &mut found,
        );
        let found = found
            .into_iter()
            .map(|problem| placed(patched.pieces(), problem));
        problems.extend(
            found
                .filter(|(is_live, _)| !**is_live)
                .map(|(_, problem)| problem),
        );
        if value.is_some() || problems.iter().any(Problem::is_error) {
            return value;
        }
        // What was kept is at fault, as when the JSON picks another variant of a tagged enum.
        problems.clear();
        of.read(&mut Reader::new(json), &ByName(self), problems)
    }

    fn component_text(
        &self,
        entity: Entity,
        component: ComponentType,
    ) -> Result<Option<String>, WorldError> {
        let of = component.value_type().with_json()?;
        if !of.is_in(self, entity) {
            return Ok(None);
        }
        let mut writer = Writer::new();
        of.write_from(self, Some(entity), &ByName(self), &mut writer)?;
        Ok(Some(writer.finish()))
    }
}
