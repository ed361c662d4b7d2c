//! A change to a world that can be undone: executing a command returns the one that reverses it.

use ecs_core::reflect::{DynamicValue, EntityBatch, Patch, Tree};
use ecs_core::{Cause, Entity, World, WorldError};
use foldhash::HashSet;
use serde::Serialize;

use super::id::{Subject, alive, title};
use super::map::coordinates;
use super::references::Successors;
use super::refusal::{Refusal, Result};
use super::target::Target;
use crate::edit::level::{Levels, TextChange};

pub(super) enum Command {
    /// A change to a level's files, and the command that makes it in the world. Without one, a reload does.
    Files(TextChange, Option<Box<Command>>),
    /// The fields in which this value differs from the world's.
    Write(Target, DynamicValue),
    Create(Option<String>),
    Duplicate(Entity),
    Spawn(String, Option<[f64; 2]>),
    Rename(Entity, Option<String>),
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
    pub select: Option<Subject>,
    pub notice: Option<String>,
    /// What an undo or a redo has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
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
            Self::Files(_, Some(inner)) => inner.subjects(world, successors),
            _ => HashSet::default(),
        }
    }

    /// The value that it changes or adds.
    fn target(&self) -> Option<Target> {
        match self {
            Self::Value { target, .. } | Self::Add { target, .. } => Some(*target),
            _ => None,
        }
    }
}

pub(super) struct Executor<'a> {
    pub world: &'a mut World,
    pub successors: &'a mut Successors,
    pub levels: &'a mut Levels,
    pub outcome: Outcome,
    /// Sentences on what has changed beside the entity that the step is about.
    pub changed: Vec<String>,
}

impl Executor<'_> {
    /// Returns the reverse, unless there is none.
    pub fn execute(&mut self, command: Command, referrers: &[Target]) -> Result<Option<Command>> {
        Ok(Some(match command {
            Command::Files(change, inner) => self.files(change, inner, referrers)?,
            Command::Write(target, value) => {
                let before = target.read(self.world)?;
                value.assign(self.world, target.entity, Cause::Added)?;
                // The type spells the new value in its own way, and its hook may have changed it again.
                let after = target.read(self.world).ok().filter(|it| *it != before);
                return Ok(after.map(|from| Command::Value {
                    target,
                    from,
                    to: before,
                    game_wins: false,
                }));
            }
            Command::Create(name) => {
                let entity = match name {
                    Some(name) => self.world.create_entity(name)?.id(),
                    None => self.world.spawn(()),
                };
                self.created(entity)
            }
            Command::Duplicate(entity) => {
                let copy = self.world.duplicate(entity)?;
                self.created(copy)
            }
            Command::Spawn(prefab, place) => self.spawn(&prefab, place)?,
            Command::Rename(entity, name) => {
                let entity = self.entity(entity)?;
                let old = self.world.name(entity).map(str::to_owned);
                match name {
                    Some(name) => self.world.set_name(entity, name)?,
                    None => _ = self.world.remove_name(entity),
                }
                Command::Rename(entity, old)
            }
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
                    let owner = target
                        .of
                        .component()
                        .map_or("the world".to_owned(), |_| title(self.world, target.entity));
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

    fn files(
        &mut self,
        change: TextChange,
        inner: Option<Box<Command>>,
        referrers: &[Target],
    ) -> Result<Command> {
        let (is_new, change) = (change.is_new(), self.levels.check(self.world, change)?);
        // If the game has made an undo impossible, the files still go back, and a reload does what it can.
        let done = match inner.map(|it| self.execute(*it, referrers)) {
            Some(Err(refusal)) if is_new => return Err(refusal),
            done => done.and_then(Result::ok),
        };
        let latest = self.successors.table(self.world);
        let (change, returned) =
            self.levels
                .commit(self.world, change, done.as_ref().map(|_| &latest as _))?;
        returned
            .iter()
            .for_each(|&[old, new]| self.successors.record([old].into_iter(), &[new]));
        Ok(Command::Files(
            change,
            done.map(|it| Box::new(it.unwrap_or(Command::Several(Vec::new())))),
        ))
    }

    fn created(&mut self, entity: Entity) -> Command {
        self.outcome.select = Some(Subject::Entity(entity));
        Command::Destroy(entity)
    }

    fn spawn(&mut self, prefab: &str, place: Option<[f64; 2]>) -> Result<Command> {
        let entity = self.world.spawn_prefab(prefab)?;
        let placed = place.map(|place| {
            let (of, fields) = coordinates(|it| it.is_in(self.world, entity), place)?;
            let fields = Vec::from_iter(
                fields
                    .iter()
                    .map(|(name, number)| format!("{name:?}:{number}")),
            )
            .join(",");
            let set = if of.is_in(self.world, entity) {
                World::set_named
            } else {
                World::add_named
            };
            Ok(set(
                self.world,
                entity,
                of.name(),
                &format!("{{{fields}}}"),
            )?)
        });
        self.outcome.notice = placed.and_then(Result::err).map(|it: Refusal| it.0);
        Ok(self.created(entity))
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
        self.outcome.select = Some(Subject::Entity(entity));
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
        let mut mended = Vec::new();
        for repair in repairs {
            let title = repair
                .target()
                .and_then(|it| self.target(it).ok())
                .map(|it| it.title(self.world));
            mended.extend(title.filter(|_| self.execute(repair, &[]).is_ok()));
        }
        self.outcome.select = Some(Subject::Entity(revived[0]));
        let others = Vec::from_iter(revived[1..].iter().map(|&it| title(self.world, it)));
        self.changed.extend(
            [("Also back", others), ("Mended", mended)]
                .into_iter()
                .filter(|it| !it.1.is_empty())
                .map(|(what, all)| listed(what, &all)),
        );
        Ok(Command::Destroy(revived[0]))
    }
}

/// The first few of some names, as a sentence.
fn listed(what: &str, names: &[String]) -> String {
    let (shown, rest) = names.split_at(names.len().min(6));
    let rest = if rest.is_empty() {
        String::new()
    } else {
        format!(" and {} more", rest.len())
    };
    format!("{what}: {}{rest}.", shown.join(", "))
}
