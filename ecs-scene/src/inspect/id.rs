//! Entities as the page knows them.

use ecs_core::{Entity, World};
use serde::de::IntoDeserializer;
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

/// An entity, or a prefab or its child, which travels as `prefab:` and its key.
#[derive(Clone)]
pub(super) enum Subject {
    Entity(Entity),
    Prefab(String),
}

impl Serialize for Subject {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Entity(entity) => serializer.collect_str(entity),
            Self::Prefab(key) => serializer.collect_str(&format_args!("prefab:{key}")),
        }
    }
}

impl<'de> Deserialize<'de> for Subject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        match text.strip_prefix("prefab:") {
            Some(key) => Ok(Self::Prefab(key.to_owned())),
            None => Id::deserialize(text.into_deserializer()).map(|it| Self::Entity(it.0)),
        }
    }
}

/// What a link to an entity shows.
#[derive(Serialize)]
pub(super) struct Label {
    pub id: Subject,
    pub name: Option<String>,
    pub alive: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub absent: bool,
}

impl Label {
    pub fn of_prefab(key: &str) -> Self {
        Self {
            id: Subject::Prefab(key.to_owned()),
            name: Some(key.to_owned()),
            alive: true,
            absent: false,
        }
    }

    pub fn of(world: &World, entity: Entity) -> Self {
        Self {
            id: Subject::Entity(entity),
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

/// A message with the name of each entity in the place of its handle.
pub(super) fn with_titles(world: &World, Refusal(message): Refusal) -> Refusal {
    let mut pieces = message.split('#');
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (handle, rest) = piece.split_at(
            piece
                .find(|it: char| !it.is_ascii_digit() && it != 'v')
                .unwrap_or(piece.len()),
        );
        let handle = format!("#{handle}");
        named.extend([
            Entity::from_handle_text(&handle)
                .and_then(|it| world.name(it))
                .unwrap_or(&handle),
            rest,
        ]);
    }
    Refusal(named)
}
