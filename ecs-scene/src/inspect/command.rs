//! A change to a world that can be undone: executing a command returns the one that reverses it.

use ecs_core::reflect::{DynamicValue, EntityBatch, Patch, Tree};
use ecs_core::{Cause, Entity, World, WorldError};
use foldhash::HashSet;
use serde::Serialize;

use super::id::{Id, alive, title};
use super::references::Successors;
use super::refusal::{Refusal, Result};
use super::target::Target;

pub(super) enum Command {
    /// What differs between two texts of a value.
    Value {
        target: Target,
        from: String,
        to: String,
        /// Whether a part that the game has changed too stays as the game has it.
        game_wins: bool,
    },
    Add {
        target: Target,
        json: String,
        enabled: bool,
    },
    Remove(Target),
    /// One command, and then those of the others that are still possible.
    Several(Vec<Command>),
    Enable(Target, bool),
    Tag(Entity, String, bool),
    Activate(Entity, bool),
    Reparent {
        entity: Entity,
        parent: Option<Entity>,
        /// The sibling in front of which it goes, if that still is one.
        before: Option<Entity>,
    },
    Destroy(Entity),
    Revive {
        /// The entity that was destroyed, and then all that died with it.
        batch: Box<EntityBatch>,
        /// These undo what the deaths did to the values that referred to them.
        repairs: Vec<Command>,
    },
}

/// What the page is told.
#[derive(Default, Serialize)]
pub(super) struct Outcome {
    pub select: Option<Id>,
    pub notice: Option<String>,
}

impl Command {
    /// The entities whose referrers [`Executor::execute`] must be given.
    pub fn subjects(&self, world: &World, successors: &Successors) -> HashSet<Entity> {
        match self {
            Self::Destroy(entity) => {
                let root = successors.latest(world, *entity);
                world.descendants(root).chain([root]).collect()
            }
            Self::Revive { batch, .. } => batch.entities().iter().copied().collect(),
            _ => HashSet::default(),
        }
    }
}

pub(super) struct Executor<'a> {
    pub world: &'a mut World,
    pub successors: &'a mut Successors,
    pub outcome: Outcome,
}

impl Executor<'_> {
    /// Returns the reverse, unless there is none.
    pub fn execute(&mut self, command: Command, referrers: &[Target]) -> Result<Option<Command>> {
        Ok(Some(match command {
            Command::Value {
                target,
                from,
                to,
                game_wins,
            } => {
                let target = self.target(target)?;
                let renewed = |json| {
                    self.parse(target, json)?
                        .to_json()
                        .map_err(WorldError::from)
                };
                let (from, to) = (renewed(&from)?, renewed(&to)?);
                let (shape, live) = (target.of.shape(), Tree::parse(&target.read(self.world)?)?);
                let patch = Patch::between(&from, &to, Some(&shape))?.item_by_item();
                let patch = if game_wins {
                    patch.keeping_conflicts()
                } else {
                    patch
                };
                target.write(self.world, patch.apply(&live)?.as_str())?;
                Command::Value {
                    target,
                    from: to,
                    to: from,
                    game_wins,
                }
            }
            Command::Add {
                target,
                json,
                enabled,
            } => {
                let target = self.target(target)?;
                if target.of.is_in(self.world, target.entity) {
                    let owner = title(self.world, target.entity);
                    return Err(Refusal(format!("{owner} has a {} already", target.of)));
                }
                let mut value = self.parse(target, &json)?;
                value.set_enabled(enabled && value.is_enabled());
                let lacking = target
                    .of
                    .required()
                    .map(|it| Target {
                        of: it.value_type(),
                        ..target
                    })
                    .filter(|it| !it.of.is_in(self.world, it.entity));
                let added = Vec::from_iter(lacking.chain([target]));
                value.insert(self.world, target.entity, Cause::Added)?;
                Command::Several(added.into_iter().rev().map(Command::Remove).collect())
            }
            Command::Several(commands) => {
                let mut reverse = Vec::new();
                for (nth, command) in commands.into_iter().enumerate() {
                    let done = self.execute(command, referrers);
                    reverse.extend(if nth == 0 { done? } else { done.ok().flatten() });
                }
                reverse.reverse();
                return Ok((!reverse.is_empty()).then_some(Command::Several(reverse)));
            }
            Command::Remove(target) => return self.remove(self.target(target)?),
            Command::Enable(target, on) => {
                target
                    .of
                    .set_enabled(self.world, self.entity(target.entity)?, on);
                Command::Enable(target, !on)
            }
            Command::Tag(entity, tag, on) => {
                let set = if on { World::tag } else { World::untag };
                set(self.world, self.entity(entity)?, tag.clone());
                Command::Tag(entity, tag, !on)
            }
            Command::Activate(entity, on) => {
                self.world.set_active(self.entity(entity)?, on);
                Command::Activate(entity, !on)
            }
            Command::Reparent {
                entity,
                parent,
                before,
            } => self.reparent(self.entity(entity)?, parent, before)?,
            Command::Destroy(entity) => self.destroy(self.entity(entity)?, referrers)?,
            Command::Revive { batch, repairs } => self.revive(*batch, repairs, referrers)?,
        }))
    }

    fn entity(&self, entity: Entity) -> Result<Entity> {
        alive(self.world, self.successors.latest(self.world, entity))
    }

    fn target(&self, target: Target) -> Result<Target> {
        match target.of.component() {
            Some(_) => Ok(Target {
                entity: self.entity(target.entity)?,
                ..target
            }),
            None => Ok(target),
        }
    }

    /// Reads a value, with the latest handle of each entity.
    fn parse(&self, target: Target, json: &str) -> Result<DynamicValue, WorldError> {
        (target.of).parse_mapped(self.world, json, |it| {
            self.successors.latest(self.world, it)
        })
    }

    fn remove(&mut self, target: Target) -> Result<Option<Command>> {
        let (json, enabled) = (target.read(self.world), target.is_enabled(self.world));
        if !target.of.remove(self.world, target.entity)? {
            return json.map(|_| None);
        }
        if json.is_err() {
            self.warn_of_loss(vec![target.of.name()]);
        }
        Ok(json.ok().map(|json| Command::Add {
            target,
            json,
            enabled,
        }))
    }

    fn warn_of_loss(&mut self, mut names: Vec<&str>) {
        names.sort_unstable();
        if !names.is_empty() {
            let names = names.join(", ");
            self.outcome.notice =
                Some(format!("What has no JSON cannot be brought back: {names}."));
        }
    }

    fn reparent(
        &mut self,
        entity: Entity,
        parent: Option<Entity>,
        before: Option<Entity>,
    ) -> Result<Command> {
        let reverse = Command::Reparent {
            entity,
            parent: self.world.parent(entity),
            before: self.world.next_sibling(entity),
        };
        match parent {
            Some(parent) => self.world.set_parent(entity, self.entity(parent)?)?,
            None => _ = self.world.remove_parent(entity),
        }
        if let Some(before) = before {
            let before = self.successors.latest(self.world, before);
            self.world.move_before(entity, before);
        }
        self.outcome.select = Some(Id(entity));
        Ok(reverse)
    }

    fn destroy(&mut self, entity: Entity, referrers: &[Target]) -> Result<Command> {
        let world = &mut *self.world;
        let note =
            |&target: &Target| Some((target, target.read(world).ok()?, target.is_enabled(world)));
        let before: Vec<_> = referrers.iter().filter_map(note).collect();
        let batch = Box::new(world.take_entity(entity)?);
        let repair =
            |(target, to, enabled): (Target, String, bool)| match target.try_read(world).ok()? {
                Some(from) => (from != to).then_some(Command::Value {
                    target,
                    from,
                    to,
                    game_wins: true,
                }),
                None => (world.is_alive(target.entity)).then_some(Command::Add {
                    target,
                    json: to,
                    enabled,
                }),
            };
        let repairs = before.into_iter().filter_map(repair).collect();
        self.warn_of_loss(batch.left_out().iter().map(|it| it.name()).collect());
        Ok(Command::Revive { batch, repairs })
    }

    fn revive(
        &mut self,
        mut batch: EntityBatch,
        repairs: Vec<Command>,
        referrers: &[Target],
    ) -> Result<Command> {
        let old = batch.entities().to_vec();
        if old.iter().any(|&entity| self.world.is_alive(entity)) {
            return Err(Refusal("the game has been rolled back since".into()));
        }
        if let Some(name) = batch.names().find(|name| self.world.find(name).is_some()) {
            self.outcome.notice = Some(format!(
                "Another entity is named {name:?} now, so this one has no name."
            ));
        }
        batch.retain_names(|name| self.world.find(name).is_none());
        // What an earlier `on_attach` spawned comes back too, or never went.
        let latest = self.successors.table(self.world);
        let revived = self
            .world
            .insert_batch(&mut batch, Cause::Restored, latest)?;
        self.successors.record(old.into_iter(), &revived);
        let latest = self.successors.table(self.world);
        for target in referrers {
            if let Err(error) = target.of.map_entities(self.world, target.entity, &latest) {
                self.outcome.notice = Some(error.to_string());
            }
        }
        // What the game has removed or replaced since needs no repair, so a refusal is no failure.
        for repair in repairs {
            let _ = self.execute(repair, &[]);
        }
        self.outcome.select = Some(Id(revived[0]));
        Ok(Command::Destroy(revived[0]))
    }
}
