//! What the page may ask the game to do.

use ecs_core::reflect::{self, Patch, Tree, set_system_enabled, step};
use ecs_core::{ComponentType, Entity, World};
use serde::Deserialize;

use super::command::{Command, Outcome};
use super::history::{History, Step};
use super::id::{Id, alive, title};
use super::refusal::{Refusal, Result};
use super::target::Target;

/// A change to the world's content, which can be undone.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Edit {
    /// Part of an entity's component, or with no entity of a saved resource.
    Change {
        entity: Option<Id>,
        name: String,
        path: Vec<String>,
        operation: Operation,
    },
    Add {
        entity: Id,
        name: String,
        json: String,
    },
    Remove {
        entity: Id,
        name: String,
    },
    Enable {
        entity: Id,
        name: String,
        on: bool,
    },
    Tag {
        entity: Id,
        tag: String,
        on: bool,
    },
    Activate {
        entity: Id,
        on: bool,
    },
    Reparent {
        entity: Id,
        parent: Option<Id>,
    },
    Destroy(Id),
    Create(Option<String>),
    Duplicate(Id),
    Spawn(String),
}

/// What to do at the end of a path. The values are JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Operation {
    Set(String),
    Insert(String),
    Remove,
}

pub(super) enum Progress {
    Done(Outcome),
    /// The history is to take this step.
    Planned(Step),
}

impl Edit {
    /// Makes an edit whose reverse is known only afterwards, and plans any other.
    pub fn begin(self, world: &mut World, history: &mut History) -> Result<Progress> {
        let name_of = |entity| alive(world, entity).map(|entity| title(world, entity));
        let (title, command) = match self {
            Self::Change {
                entity,
                name,
                path,
                operation,
            } => {
                let target = Target::named(world, entity.map(|id| id.0), &name)?;
                return change_value(world, history, target, &path, &operation);
            }
            Self::Add {
                entity: Id(entity),
                name,
                json,
            } => {
                let target = Target {
                    of: ComponentType::named(&name)?.value_type(),
                    entity,
                };
                let command = Command::Add {
                    target,
                    json,
                    enabled: true,
                };
                (format!("Add {name} to {}", name_of(entity)?), command)
            }
            Self::Remove {
                entity: Id(entity),
                name,
            } => {
                let command = Command::Remove(Target::named(world, Some(entity), &name)?);
                (format!("Remove {name} from {}", name_of(entity)?), command)
            }
            Self::Enable {
                entity: Id(entity),
                name,
                on,
            } => {
                let target = Target::named(world, Some(entity), &name)?;
                let verb = if on { "Enable" } else { "Disable" };
                let has_effect = target.is_enabled(world) != on;
                let title = format!("{verb} {}.{name}", name_of(entity)?);
                return Ok(planned_if(has_effect, title, Command::Enable(target, on)));
            }
            Self::Tag {
                entity: Id(entity),
                tag,
                on,
            } => {
                let verb = if on { "Tag" } else { "Untag" };
                let has_effect = world.has_tag(entity, &tag) != on;
                let title = format!("{verb} {} as {tag}", name_of(entity)?);
                return Ok(planned_if(has_effect, title, Command::Tag(entity, tag, on)));
            }
            Self::Activate {
                entity: Id(entity),
                on,
            } => {
                let verb = if on { "Activate" } else { "Deactivate" };
                let title = format!("{verb} {}", name_of(entity)?);
                let has_effect = world.is_active(entity) != on;
                return Ok(planned_if(has_effect, title, Command::Activate(entity, on)));
            }
            Self::Reparent {
                entity: Id(entity),
                parent,
            } => {
                let (parent, before) = (parent.map(|id| id.0), None);
                let title = format!("Reparent {}", name_of(entity)?);
                let command = Command::Reparent {
                    entity,
                    parent,
                    before,
                };
                return Ok(planned_if(world.parent(entity) != parent, title, command));
            }
            Self::Destroy(Id(entity)) => (
                format!("Destroy {}", name_of(entity)?),
                Command::Destroy(entity),
            ),
            Self::Create(name) => {
                let entity = match name {
                    Some(name) => world.create_entity(name)?.id(),
                    None => world.spawn(()),
                };
                let title = format!("Create {}", title(world, entity));
                return Ok(created(history, title, entity));
            }
            Self::Duplicate(Id(entity)) => {
                let title = format!("Duplicate {}", name_of(entity)?);
                return Ok(created(history, title, world.duplicate(entity)?));
            }
            Self::Spawn(prefab) => {
                let title = format!("Spawn {prefab}");
                return Ok(created(history, title, world.spawn_prefab(&prefab)?));
            }
        };
        Ok(Progress::Planned(Step { title, command }))
    }
}

/// An edit that changes nothing must leave no step, whose undo would change something.
fn planned_if(has_effect: bool, title: String, command: Command) -> Progress {
    match has_effect {
        true => Progress::Planned(Step { title, command }),
        false => Progress::Done(Outcome::default()),
    }
}

fn created(history: &mut History, title: String, entity: Entity) -> Progress {
    let command = Command::Destroy(entity);
    history.record(Step { title, command });
    Progress::Done(Outcome {
        select: Some(Id(entity)),
        notice: None,
    })
}

fn change_value(
    world: &mut World,
    history: &mut History,
    target: Target,
    path: &[String],
    operation: &Operation,
) -> Result<Progress> {
    let keys = path
        .iter()
        .map(|key| format!(".{}", key.trim_start_matches(char::is_control)));
    let title = format!("Edit {}{}", target.title(world), keys.collect::<String>());
    let before = target.read(world)?;
    let operation = match operation {
        Operation::Set(json) => reflect::Operation::Set(json),
        Operation::Insert(json) => reflect::Operation::Insert(json),
        Operation::Remove => reflect::Operation::Remove,
    };
    let patched = Patch::at(path, operation)?.apply(&Tree::parse(&before)?)?;
    target.write(world, patched.as_str())?;
    // The type spells the new value in its own way, and its hook may have changed it again.
    if let Ok(after) = target.read(world)
        && after != before
    {
        let command = Command::Value {
            target,
            from: after,
            to: before,
            game_wins: false,
        };
        history.record(Step { title, command });
    }
    Ok(Progress::Done(Outcome::default()))
}

/// A change to how the world runs, which is no part of the history.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Control {
    Pause(bool),
    Step,
    /// As it was typed.
    TimeScale(String),
    System {
        system: u64,
        on: bool,
    },
}

impl Control {
    pub fn apply(self, world: &mut World) -> Result<Outcome> {
        match self {
            Self::Pause(true) => world.pause(),
            Self::Pause(false) => world.resume(),
            Self::Step => {
                world.pause();
                step(world, world.fixed_step());
            }
            Self::TimeScale(text) => {
                let scale = text
                    .parse()
                    .ok()
                    .filter(|scale| (0.0..=1000.0).contains(scale));
                let wrong = || Refusal("expected a number from 0 to 1000".into());
                world.set_time_scale(scale.ok_or_else(wrong)?);
            }
            Self::System { system, on } => _ = set_system_enabled(world, system, on),
        }
        Ok(Outcome::default())
    }
}
