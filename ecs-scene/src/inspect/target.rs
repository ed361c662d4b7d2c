//! A value that the page can edit, as JSON in which entities are handles.

use ecs_core::__private::{ResourceType, editor};
use ecs_core::{ComponentType, Entity, World};

use super::id::{alive, title};
use super::refusal::{Refusal, Result};

#[derive(Clone, Copy)]
pub(super) enum Target {
    Component(Entity, ComponentType),
    Resource(ResourceType),
}

impl Target {
    pub fn named(world: &World, entity: Option<Entity>, name: &str) -> Result<Self> {
        let Some(entity) = entity else {
            let known = ResourceType::all().into_iter().find(|it| it.name() == name);
            let unknown = || Refusal(format!("no saved resource is named {name:?}"));
            return known.map(Self::Resource).ok_or_else(unknown);
        };
        Ok(Self::Component(entity, component_of(world, entity, name)?))
    }

    pub fn resources() -> impl Iterator<Item = Self> {
        ResourceType::all().into_iter().map(Self::Resource)
    }

    /// `None` if the world does not have it.
    pub fn try_read(self, world: &World) -> Result<Option<String>> {
        Ok(match self {
            Self::Component(entity, component) => editor::component_json(world, entity, component)?,
            Self::Resource(resource) => editor::resource_json(world, resource)?,
        })
    }

    pub fn read(self, world: &World) -> Result<String> {
        if let Self::Component(entity, _) = self {
            alive(world, entity)?;
        }
        let gone = || Refusal(format!("{} has been removed", self.title(world)));
        self.try_read(world)?.ok_or_else(gone)
    }

    /// Assigns the fields in which `json` differs, so that skipped ones keep their values.
    pub fn write(self, world: &mut World, json: &str) -> Result<()> {
        match self {
            Self::Component(entity, component) => {
                editor::set_component_json(world, entity, component, json)?
            }
            Self::Resource(resource) => editor::set_resource_json(world, resource, json)?,
        }
        Ok(())
    }

    pub fn title(self, world: &World) -> String {
        match self {
            Self::Component(entity, component) => {
                format!("{}.{}", title(world, entity), component.name())
            }
            Self::Resource(resource) => resource.name().to_owned(),
        }
    }
}

/// Among the entity's own, since a generic type may not be registered.
pub(super) fn component_of(world: &World, entity: Entity, name: &str) -> Result<ComponentType> {
    let types = world
        .entity(alive(world, entity)?)
        .map_or(&[][..], |it| it.components());
    let found = types.iter().find(|component| component.name() == name);
    found
        .copied()
        .ok_or_else(|| Refusal(format!("{} has no {name}", title(world, entity))))
}
