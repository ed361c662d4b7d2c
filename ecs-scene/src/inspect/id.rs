//! Entities as the page knows them.

use ecs_core::{Entity, World};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::refusal::{Refusal, Result};

/// A handle, which travels as text such as `#12v0`.
#[derive(Clone, Copy)]
pub(super) struct Id(pub Entity);

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entity = Entity::from_handle_text(&String::deserialize(deserializer)?);
        let wrong = || de::Error::custom("expected a handle such as #12v0");
        entity.map(Self).ok_or_else(wrong)
    }
}

/// What a link to an entity shows.
#[derive(Serialize)]
pub(super) struct Label {
    pub id: Id,
    pub name: Option<String>,
    pub alive: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub absent: bool,
}

impl Label {
    pub fn of(world: &World, entity: Entity) -> Self {
        Self {
            id: Id(entity),
            name: world.name(entity).map(str::to_owned),
            alive: world.is_alive(entity),
            absent: world.is_absent(entity),
        }
    }
}

/// Its name, or else its handle.
pub(super) fn title(world: &World, entity: Entity) -> String {
    (world.name(entity)).map_or_else(|| entity.to_string(), str::to_owned)
}

pub(super) fn alive(world: &World, entity: Entity) -> Result<Entity> {
    let how = if world.is_absent(entity) {
        "streamed out"
    } else {
        "destroyed"
    };
    let gone = || Refusal(format!("the entity {entity} has been {how}"));
    world.is_alive(entity).then_some(entity).ok_or_else(gone)
}
