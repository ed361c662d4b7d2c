//! A value that the page can edit, as exact JSON.

use ecs_core::reflect::ValueType;
use ecs_core::{Cause, Entity, World};

use super::id::{alive, title};
use super::refusal::{Refusal, Result};

/// An entity's component, or a resource, whose entity is `Entity::NONE`.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub of: ValueType,
    pub entity: Entity,
}

impl Target {
    /// A component is looked for among the entity's own, since a generic type may not be registered.
    pub fn named(world: &World, entity: Option<Entity>, name: &str) -> Result<Self> {
        let all = match entity {
            Some(entity) => Self::components(world, alive(world, entity)?),
            None => Self::resources(),
        };
        let missing = || match entity {
            Some(entity) => format!("{} has no {name}", title(world, entity)),
            None => format!("no saved resource is named {name:?}"),
        };
        (all.into_iter().find(|it| it.of.name() == name)).ok_or_else(|| Refusal(missing()))
    }

    pub fn components(world: &World, entity: Entity) -> Vec<Self> {
        let types = world
            .entity(entity)
            .map(|it| it.components())
            .unwrap_or_default();
        types
            .iter()
            .map(|it| Self {
                of: it.value_type(),
                entity,
            })
            .collect()
    }

    pub fn resources() -> Vec<Self> {
        let all = ValueType::resources().into_iter();
        all.map(|of| Self {
            of,
            entity: Entity::NONE,
        })
        .collect()
    }

    /// `None` if the world does not have it.
    pub fn try_read(self, world: &World) -> Result<Option<String>> {
        Ok(self.of.to_json(world, self.entity)?)
    }

    pub fn read(self, world: &World) -> Result<String> {
        if self.of.component().is_some() {
            alive(world, self.entity)?;
        }
        let gone = || Refusal(format!("{} has been removed", self.title(world)));
        self.try_read(world)?.ok_or_else(gone)
    }

    /// Assigns the fields in which `json` differs, so that skipped ones keep their values.
    pub fn write(self, world: &mut World, json: &str) -> Result<()> {
        Ok(self
            .of
            .parse(world, json)?
            .assign(world, self.entity, Cause::Added)?)
    }

    pub fn is_enabled(self, world: &World) -> bool {
        self.of.is_enabled(world, self.entity)
    }

    pub fn title(self, world: &World) -> String {
        match self.of.component() {
            Some(_) => format!("{}.{}", title(world, self.entity), self.of),
            None => self.of.to_string(),
        }
    }
}
