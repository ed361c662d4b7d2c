//! What the page may ask the game to do.

use ecs_core::reflect::{self, Lookup, Node, Patch, Tree};
use ecs_core::{ComponentType, Entity, World};
use serde::Deserialize;

use super::command::Command;
use super::id::{Id, Subject, alive, title};
use super::items::relocated;
use super::refusal::{Refusal, Result};
use super::target::Target;

/// A change to the content of the world and of its level, which can be undone. Where an `entity` is
/// optional, none means the saved resources.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Edit {
    /// Part of a component or a resource.
    Change {
        entity: Option<Subject>,
        name: String,
        path: Vec<String>,
        operation: Operation,
        seen: Option<Seen>,
    },
    /// Gives the level the value that a field has in the game.
    Keep(Field),
    /// The same for the prefab, in the place of an override.
    Apply(Field),
    /// Takes a field back to what the level says, or with `true` takes its override away.
    Revert(Field, bool),
    Add {
        entity: Option<Subject>,
        name: String,
        json: String,
    },
    Remove {
        entity: Option<Subject>,
        name: String,
    },
    Enable {
        entity: Subject,
        name: String,
        on: bool,
    },
    Tag {
        entity: Subject,
        tag: String,
        on: bool,
    },
    Activate {
        entity: Subject,
        on: bool,
    },
    Rename {
        entity: Subject,
        name: String,
    },
    Reparent {
        entity: Id,
        parent: Option<Id>,
    },
    Destroy(Subject),
    Create(Option<String>),
    Duplicate(Id),
    Spawn(String),
    /// Spawns a prefab at two numbers.
    Place(String, [f64; 2]),
    /// A prefab or a child of one, and what it inherits from.
    CreatePrefab {
        key: String,
        base: Option<String>,
    },
    MakePrefab {
        entity: Id,
        name: String,
    },
    /// Gives up a level's unsaved changes.
    Discard(usize),
}

#[derive(Deserialize)]
pub(super) struct Field {
    pub entity: Option<Subject>,
    pub name: String,
    pub path: Vec<String>,
}

/// The outermost list on a path, as the page showed it when the edit began.
#[derive(Deserialize)]
pub(super) struct Seen {
    depth: usize,
    json: String,
}

/// What to do at the end of a path. The values are JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Operation {
    Set(String),
    Insert(String),
    Remove,
    /// Sets some of the fields there.
    Fields(Vec<(String, String)>),
}

impl Operation {
    /// Each of its steps, with the whole path.
    pub fn steps(&self, path: &[String]) -> Vec<(Vec<String>, reflect::Operation<'_>)> {
        let operation = match self {
            Self::Set(json) => reflect::Operation::Set(json),
            Self::Insert(json) => reflect::Operation::Insert(json),
            Self::Remove => reflect::Operation::Remove,
            Self::Fields(fields) => {
                let inner = |key: &String| Vec::from_iter(path.iter().chain([key]).cloned());
                return fields
                    .iter()
                    .map(|(key, json)| (inner(key), reflect::Operation::Set(json)))
                    .collect();
            }
        };
        vec![(path.to_vec(), operation)]
    }
}

impl Subject {
    pub fn entity(&self) -> Option<Entity> {
        match self {
            Self::Entity(entity) => Some(*entity),
            Self::Prefab(_) => None,
        }
    }
}

/// The entity of an edit, or `None` for the resources. A prefab has no place in the world.
pub(super) fn owner(subject: Option<&Subject>) -> Option<Option<Entity>> {
    subject.map_or(Some(None), |it| it.entity().map(Some))
}

/// The command that makes some changes to a value, once it is known that the type takes the result.
pub(super) fn write(
    world: &World,
    target: Target,
    steps: Vec<(Vec<String>, reflect::Operation)>,
) -> Result<Command> {
    let mut json = target.read(world)?;
    for (path, operation) in steps {
        json = Patch::at(&path, operation)?
            .apply(&Tree::parse(&json)?)?
            .as_str()
            .to_owned();
    }
    Ok(Command::Write(target, target.of.parse(world, &json)?))
}

impl Edit {
    pub fn title(&self, world: &World) -> String {
        let name = |subject: &Subject| match subject {
            Subject::Entity(entity) => title(world, *entity),
            Subject::Prefab(key) => format!("the prefab {key}"),
        };
        let owner =
            |subject: &Option<Subject>| subject.as_ref().map_or("the resources".to_owned(), name);
        let field = |subject: &Option<Subject>, value: &String, path: &[String]| {
            let key = |key: &String| {
                key.strip_prefix('\u{1}')
                    .and_then(Entity::from_handle_text)
                    .map_or(key.clone(), |it| title(world, it))
            };
            Vec::from_iter(
                subject
                    .iter()
                    .map(name)
                    .chain([value].into_iter().chain(path).map(key)),
            )
            .join(".")
        };
        let switch = |on: &bool, verbs: [&'static str; 2]| verbs[usize::from(*on)];
        match self {
            Self::Change {
                entity: Some(entity),
                operation: Operation::Fields(_),
                ..
            } => format!("Move {}", name(entity)),
            Self::Change {
                entity, name, path, ..
            } => format!("Edit {}", field(entity, name, path)),
            Self::Keep(it) => format!("Keep {}", field(&it.entity, &it.name, &it.path)),
            Self::Apply(it) => format!(
                "Apply {} to its prefab",
                field(&it.entity, &it.name, &it.path)
            ),
            Self::Revert(it, _) => format!("Revert {}", field(&it.entity, &it.name, &it.path)),
            Self::Add { entity, name, .. } => format!("Add {name} to {}", owner(entity)),
            Self::Remove { entity, name } => format!("Remove {name} from {}", owner(entity)),
            Self::Enable {
                entity,
                name: value,
                on,
            } => format!(
                "{} {}.{value}",
                switch(on, ["Disable", "Enable"]),
                name(entity)
            ),
            Self::Tag { entity, tag, on } => {
                format!("{} {} as {tag}", switch(on, ["Untag", "Tag"]), name(entity))
            }
            Self::Activate { entity, on } => format!(
                "{} {}",
                switch(on, ["Deactivate", "Activate"]),
                name(entity)
            ),
            Self::Rename { entity, .. } => format!("Rename {}", name(entity)),
            Self::Reparent { entity, .. } => format!("Reparent {}", title(world, entity.0)),
            Self::Destroy(entity) => format!("Destroy {}", name(entity)),
            Self::Create(name) => format!("Create {}", name.as_deref().unwrap_or("an entity")),
            Self::Duplicate(entity) => format!("Duplicate {}", title(world, entity.0)),
            Self::Spawn(prefab) | Self::Place(prefab, _) => format!("Spawn {prefab}"),
            Self::CreatePrefab { key: name, .. } | Self::MakePrefab { name, .. } => {
                format!("Create the prefab {name}")
            }
            Self::Discard(_) => "Discard the changes".to_owned(),
        }
    }

    /// Makes the path of a change lead to the item that the page showed, wherever that is by now.
    pub fn relocate(&mut self, world: &World) -> Result<()> {
        if let Self::Change {
            entity,
            name,
            path,
            operation,
            seen: Some(seen),
        } = self
            && let Some(owner) = owner(entity.as_ref())
            && let Some(above) = path.get(..seen.depth)
        {
            let target = Target::named(world, owner, name)?;
            if let Some(now) = Node::parse(&target.read(world)?)?.follow(above) {
                let inserts = matches!(operation, Operation::Insert(_));
                *path = relocated(
                    target.of,
                    (path, seen.depth),
                    inserts,
                    Node::parse(&seen.json)?,
                    now,
                )?;
            }
        }
        Ok(())
    }

    /// What it does to the world by itself. An edit that changes nothing has no command, whose undo would change something.
    pub fn command(&self, world: &World) -> Result<Option<Command>> {
        let living = |entity: Entity| alive(world, entity);
        Ok(match self {
            Self::Change {
                entity,
                name,
                path,
                operation,
                ..
            } if let Some(owner) = owner(entity.as_ref()) => Some(write(
                world,
                Target::named(world, owner, name)?,
                operation.steps(path),
            )?),
            Self::Add { entity, name, json } if let Some(owner) = owner(entity.as_ref()) => {
                let unknown = || Refusal(format!("no saved resource is named {name:?}"));
                let target = match owner {
                    Some(entity) => Target {
                        of: ComponentType::named(name)?.value_type(),
                        entity: living(entity)?,
                    },
                    None => Target {
                        of: Lookup::resource(name).found().ok_or_else(unknown)?,
                        entity: Entity::NONE,
                    },
                };
                target.of.parse(world, json)?;
                Some(Command::Add {
                    target,
                    json: json.clone(),
                    enabled: true,
                })
            }
            Self::Remove { entity, name } if let Some(owner) = owner(entity.as_ref()) => {
                Some(Command::Remove(Target::named(world, owner, name)?))
            }
            &Self::Enable {
                entity: Subject::Entity(entity),
                ref name,
                on,
            } => {
                let target = Target::named(world, Some(entity), name)?;
                (target.is_enabled(world) != on).then_some(Command::Enable(target, on))
            }
            &Self::Tag {
                entity: Subject::Entity(entity),
                ref tag,
                on,
            } => (world.has_tag(living(entity)?, tag) != on)
                .then(|| Command::Tag(entity, tag.clone(), on)),
            &Self::Activate {
                entity: Subject::Entity(entity),
                on,
            } => (world.is_active(living(entity)?) != on).then_some(Command::Activate(entity, on)),
            &Self::Rename {
                entity: Subject::Entity(entity),
                ref name,
            } => (world.name(living(entity)?) != Some(name))
                .then(|| Command::Rename(entity, Some(name.clone()))),
            &Self::Reparent {
                entity: Id(entity),
                parent,
            } => {
                let parent = parent.map(|id| id.0);
                (world.parent(living(entity)?) != parent).then_some(Command::Reparent {
                    entity,
                    parent,
                    before: None,
                })
            }
            &Self::Destroy(Subject::Entity(entity)) => Some(Command::Destroy(living(entity)?)),
            Self::Create(name) => Some(Command::Create(name.clone())),
            Self::Duplicate(entity) => Some(Command::Duplicate(living(entity.0)?)),
            Self::Spawn(prefab) => Some(Command::Spawn(prefab.clone(), None)),
            Self::Place(prefab, place) => Some(Command::Spawn(prefab.clone(), Some(*place))),
            _ => None,
        })
    }
}
