//! What an edit on the page does to the level's files. Only what was asked for goes in, never what the game has done.

use ecs_core::reflect::{DynamicValue, Node, Operation, ValueType};
use ecs_core::{World, WorldError};

use super::command::Command;
use super::edit::{self, Edit, Field};
use super::id::{Id, Subject, alive};
use super::items::relocated;
use super::map::coordinates;
use super::origins::Source;
use super::refusal::{Refusal, Result};
use super::target::Target;
use crate::diagnostic::SceneError;
use crate::edit::inspection::{is_same, path_of, with_names};
use crate::edit::level::Levels;
use crate::edit::{Owner, SceneEditor};

/// What the page is to show afterwards.
pub(super) enum Selection {
    Entity(usize, String),
    Prefab(String),
}

/// How an edit is made.
pub(super) struct Plan {
    pub command: Option<Command>,
    pub selection: Option<Selection>,
    pub notice: Option<String>,
}

struct Planner<'a> {
    world: &'a World,
    levels: &'a Levels,
    plan: &'a mut Plan,
}

const MADE_BY_THE_GAME: &str = "it refers to an entity that the game has made";
const NO_LEVEL: &str = "the game has loaded no level from a file";

impl Edit {
    /// An edit that a level cannot take is made in the world alone, unless the level is all that matters.
    pub fn plan(&self, world: &World, levels: &Levels, needs_level: bool) -> Result<Plan> {
        if needs_level && levels.main().is_none() {
            return Err(Refusal(
                levels
                    .problems
                    .values()
                    .next()
                    .map_or(NO_LEVEL, |it| &it.1)
                    .to_owned(),
            ));
        }
        let mut plan = Plan {
            command: self.command(world)?,
            selection: None,
            notice: None,
        };
        match (Planner {
            world,
            levels,
            plan: &mut plan,
        })
        .record(self)
        {
            Err(Refusal(why)) if plan.command.is_some() && !needs_level => {
                plan.notice = Some(format!("Changed in the game only, not in the level: {why}"));
            }
            result => result?,
        }
        Ok(plan)
    }
}

impl Planner<'_> {
    /// The world gets the change by a reload, in the place of the command.
    fn reload(
        &mut self,
        level: usize,
        edits: impl FnOnce(&mut SceneEditor) -> Result<(), SceneError>,
    ) -> Result<()> {
        if let Some(change) = self.levels.plan(self.world, level, edits)? {
            self.plan.command = Some(Command::Files(change, None));
        }
        Ok(())
    }

    /// The command makes the change in the world. A prefab has none.
    fn beside(
        &mut self,
        source: &Source,
        edits: impl FnOnce(&mut SceneEditor, Owner) -> Result<(), SceneError>,
    ) -> Result<()> {
        if let Some(change) = self
            .levels
            .plan(self.world, source.level, |it| edits(it, source.owner()))?
        {
            self.plan.command = Some(Command::Files(
                change,
                self.plan.command.take().map(Box::new),
            ));
        }
        Ok(())
    }

    /// JSON or a key from the page, with the level's names for its handles.
    fn named(&self, level: usize, json: &str) -> Result<String> {
        let named = with_names(json, |it| self.levels.all[level].name_for(self.world, it));
        named.ok_or_else(|| Refusal(MADE_BY_THE_GAME.into()))
    }

    /// JSON that has been typed has names, and only the value that it makes tells which are references.
    fn check_references(&self, level: usize, new: &DynamicValue, path: &[String]) -> Result<()> {
        let json = new.to_json().map_err(WorldError::from)?;
        Node::parse(&json)?
            .follow(path)
            .map_or(Ok(()), |it| self.named(level, it.text()).map(drop))
    }

    fn record(&mut self, edit: &Edit) -> Result<()> {
        let (world, levels) = (self.world, self.levels);
        let source = |subject: Option<&Subject>, name: &str| match Source::of(
            world, levels, subject, name,
        ) {
            None if matches!(subject, Some(Subject::Prefab(_))) => {
                Err(Refusal("the level has no such prefab".into()))
            }
            source => Ok(source.filter(|it| !it.is_spawned)),
        };
        let main = || levels.main().ok_or_else(|| Refusal(NO_LEVEL.into()));
        match edit {
            Edit::Change {
                entity,
                name,
                path,
                operation,
                ..
            } if let Some(source) = source(entity.as_ref(), name)? => {
                self.change(&source, name, path, operation)
            }
            Edit::Keep(field) | Edit::Apply(field) | Edit::Revert(field, _) => {
                self.field(edit, field)
            }
            Edit::Add { entity, name, json }
                if let Some(source) = source(entity.as_ref(), name)? =>
            {
                if let Some(Command::Add { target, .. }) = &self.plan.command {
                    self.check_references(source.level, &target.of.parse(world, json)?, &[])?;
                }
                let (json, is_given) = (
                    self.named(source.level, json)?,
                    source.value(levels, name).is_given(),
                );
                self.beside(&source, |it, owner| {
                    if is_given && source.is_live() {
                        it.set(owner, &path_of(name, &[]), &json)
                    } else {
                        it.add_component(owner, name, &json)
                    }
                })
            }
            Edit::Remove { entity, name }
                if let Some(source) = source(entity.as_ref(), name)?
                    .filter(|it| !it.is_live() || it.value(levels, name).exists()) =>
            {
                self.beside(&source, |it, owner| it.remove_component(owner, name))
            }
            Edit::Enable { entity, name, on } if let Some(source) = source(Some(entity), name)? => {
                self.beside(&source, |it, owner| it.set_enabled(owner, name, *on))
            }
            Edit::Tag { entity, tag, on } if let Some(source) = source(Some(entity), "")? => self
                .beside(&source, |it, owner| {
                    if *on {
                        it.tag(owner, tag)
                    } else {
                        it.untag(owner, tag)
                    }
                }),
            Edit::Activate { entity, on } if let Some(source) = source(Some(entity), "")? => {
                self.beside(&source, |it, owner| it.set_active(owner, *on))
            }
            Edit::Destroy(entity) if let Some(source) = source(Some(entity), "")? => {
                let refusal =
                    |Refusal(why)| Refusal(format!("the level would not load without it: {why}"));
                self.beside(&source, |it, owner| it.remove_entity(owner))
                    .map_err(refusal)
            }
            Edit::Rename { entity, name } if let Some(source) = source(Some(entity), "")? => {
                self.rename(&source, entity, name)
            }
            &Edit::Reparent {
                entity: Id(entity),
                parent,
            } if let Some((level, key)) = levels.find(entity) => {
                let parent = parent
                    .map(|it| {
                        levels.all[level]
                            .name_for(world, it.0)
                            .ok_or_else(|| Refusal("the game has made that parent".into()))
                    })
                    .transpose()?;
                self.plan.selection = Some(Selection::Entity(level, key.to_owned()));
                self.reload(level, |it| it.set_parent(key, parent.as_deref()))
            }
            Edit::Create(name) if let Some(level) = levels.main() => {
                let key = name.as_ref().map_or_else(
                    || levels.all[level].editor.free_name("Entity"),
                    |it| self.key(level, it),
                );
                self.create(level, key, |it, key| {
                    it.add_entity(key).and_then(|()| {
                        if name.is_some() {
                            Ok(())
                        } else {
                            it.remove_name(key)
                        }
                    })
                })
            }
            Edit::Duplicate(entity) if let Some((level, old)) = levels.find(entity.0) => self
                .create(level, levels.all[level].editor.free_name(old), |it, key| {
                    it.duplicate(old, key)
                }),
            Edit::Spawn(prefab) | Edit::Place(prefab, _) if let Some(level) = levels.main() => {
                let (editor, place) = (
                    &levels.all[level].editor,
                    if let Edit::Place(_, place) = edit {
                        Some(*place)
                    } else {
                        None
                    },
                );
                let has = |of: ValueType| {
                    editor
                        .spawned(prefab)
                        .is_some_and(|it| editor.value(&it, of.name()).exists())
                };
                let fields = place.map(|it| coordinates(has, it)).transpose()?;
                self.create(level, editor.free_name(prefab), |it, key| {
                    it.add_instance(key, prefab)?;
                    let mut all = fields
                        .iter()
                        .flat_map(|(of, fields)| fields.iter().map(move |it| (of, it)));
                    all.try_for_each(|(of, (field, json))| {
                        it.set(key, &path_of(of.name(), std::slice::from_ref(field)), json)
                    })
                })
            }
            Edit::CreatePrefab { key, base } => {
                let parent = key.rsplit_once('/').and_then(|(parent, _)| {
                    levels.latest(|it| it.find(Owner::Prefab(parent)).is_some())
                });
                self.plan.selection = Some(Selection::Prefab(key.clone()));
                self.reload(parent.map_or_else(main, Ok)?, |it| match base {
                    Some(base) => it.add_instance(Owner::Prefab(key), base),
                    None => it.add_entity(Owner::Prefab(key)),
                })
            }
            Edit::MakePrefab { entity, name } => {
                let (level, key) = levels
                    .find(alive(world, entity.0)?)
                    .ok_or_else(|| Refusal("the entity is in no level".into()))?;
                self.plan.selection = Some(Selection::Prefab(name.clone()));
                self.reload(level, |it| it.make_prefab(key, name))
            }
            &Edit::Discard(level) if level < levels.all.len() => self.reload(level, |it| {
                it.discard();
                Ok(())
            }),
            _ => Ok(()),
        }
    }

    /// The key for a name that has been typed.
    fn key(&self, level: usize, name: &str) -> String {
        name.strip_prefix(&self.levels.all[level].prefix())
            .unwrap_or(name)
            .to_owned()
    }

    fn create(
        &mut self,
        level: usize,
        key: String,
        edits: impl FnOnce(&mut SceneEditor, &str) -> Result<(), SceneError>,
    ) -> Result<()> {
        self.reload(level, |it| edits(it, &key))?;
        self.plan.selection = Some(Selection::Entity(level, key));
        Ok(())
    }

    fn rename(&mut self, source: &Source, subject: &Subject, name: &str) -> Result<()> {
        let mut key = if source.is_live() {
            self.key(source.level, name)
        } else {
            name.to_owned()
        };
        if let Some(parent) = source
            .site
            .holder()
            .filter(|&it| !key.starts_with(&format!("{it}/")))
        {
            key = format!("{parent}/{key}");
        }
        let Some(change) = self.levels.plan(self.world, source.level, |it| {
            it.rename(source.owner(), &key)
        })?
        else {
            return Ok(());
        };
        let name = Some(self.levels.all[source.level].prefix() + &key);
        self.plan.command = Some(Command::Files(
            change,
            subject
                .entity()
                .map(|it| Box::new(Command::Rename(it, name))),
        ));
        self.plan.selection = (!source.is_live()).then_some(Selection::Prefab(key));
        Ok(())
    }

    fn change(
        &mut self,
        source: &Source,
        name: &str,
        path: &[String],
        operation: &edit::Operation,
    ) -> Result<()> {
        let (value, level) = (source.value(self.levels, name), source.level);
        if source.entity.is_some() && !value.exists() {
            return Err(Refusal(format!(
                "the game has added {name}; keep a field of it to add it to the level"
            )));
        }
        if let (
            Some(Command::Write(_, new)),
            edit::Operation::Set(_) | edit::Operation::Insert(_),
        ) = (&self.plan.command, operation)
        {
            self.check_references(level, new, path)?;
        }
        let key = |key: &String| {
            Ok(
                Node::parse(&self.named(level, &serde_json::json!(key).to_string())?)?
                    .string()
                    .unwrap_or_default()
                    .into_owned(),
            )
        };
        let mut path = path.iter().map(key).collect::<Result<Vec<_>>>()?;
        if source.is_live() {
            let (target, inserts) = (
                Target::named(self.world, source.entity, name)?,
                matches!(operation, edit::Operation::Insert(_)),
            );
            let (live, written) = (source.live(self.world, self.levels, target)?, value.json());
            path = relocated(
                target.of,
                (&path, 0),
                inserts,
                Node::parse(&live)?,
                Node::parse(&written)?,
            )?;
        }
        let mut steps = Vec::new();
        for (path, step) in operation.steps(&path) {
            let json = if let Operation::Set(json) | Operation::Insert(json) = step {
                self.named(level, json)?
            } else {
                String::new()
            };
            steps.push((path_of(name, &path), step, json));
        }
        self.beside(source, |it, owner| {
            steps.iter().try_for_each(|(path, step, json)| match step {
                Operation::Set(_) => it.set(owner, path, json),
                Operation::Insert(_) => it.change(owner, path, Operation::Insert(json)),
                Operation::Remove => it.change(owner, path, Operation::Remove),
            })
        })
    }

    fn field(&mut self, edit: &Edit, Field { entity, name, path }: &Field) -> Result<()> {
        let (world, levels, text) = (self.world, self.levels, &path_of(name, path));
        let source = Source::of(world, levels, entity.as_ref(), name)
            .ok_or_else(|| Refusal("this is in no level".into()))?;
        let target = source
            .is_live()
            .then(|| Target::named(world, source.entity, name))
            .transpose()?;
        let (level, owner, written) = (
            source.level,
            source.owner(),
            source.value(levels, name).json(),
        );
        if let &Edit::Revert(_, takes_override) = edit {
            let mut after = written;
            let change = levels.plan(world, level, |it| {
                if takes_override && !source.is_spawned {
                    it.revert(owner, text)?;
                    after = it.value(&it.site(owner)?, name).json();
                }
                Ok(())
            })?;
            let command = target.map(|target| {
                let after = levels.all[level].with_handles(
                    world,
                    target.of,
                    &after,
                    (source.site.key.as_str(), target.entity),
                );
                let json = part(&after, path)?;
                edit::write(
                    world,
                    target,
                    vec![(in_exact(&target.read(world)?, path), Operation::Set(json))],
                )
            });
            self.plan.command = match (change, command.transpose()?) {
                (Some(change), command) => Some(Command::Files(change, command.map(Box::new))),
                (None, command) => command,
            };
            return Ok(());
        }
        // An override that the game has not changed moves as it is written.
        let live = target
            .map(|it| source.live(world, levels, it))
            .transpose()?;
        let is_changed = |live: &&str| {
            !source.value(levels, name).exists()
                || !part(&written, path).is_ok_and(|it| is_same(it, live))
        };
        let live = live
            .as_deref()
            .map(|it| part(it, path))
            .transpose()?
            .filter(is_changed);
        let live = live.map(|it| self.named(level, it)).transpose()?;
        let keep = |it: &mut SceneEditor, owner: Owner| {
            live.as_ref()
                .map_or(Ok(()), |json| it.set(owner, text, json))
        };
        match edit {
            Edit::Keep(_) if source.is_spawned => {
                Err(Refusal("the game has spawned this entity".into()))
            }
            // The world has the value already.
            Edit::Keep(_) => {
                self.plan.command = levels
                    .plan(world, level, |it| keep(it, owner))?
                    .map(|it| Command::Files(it, Some(Box::new(Command::Several(Vec::new())))));
                Ok(())
            }
            _ if source.is_spawned => {
                self.reload(level, |it| keep(it, Owner::Prefab(&source.site.key)))
            }
            _ => self.reload(level, |it| {
                keep(it, owner).and_then(|()| it.apply_to_prefab(owner, text))
            }),
        }
    }
}

/// A path in exact JSON, which may hold the value under `_value`.
fn in_exact(json: &str, path: &[String]) -> Vec<String> {
    let wrapper = Node::parse(json)
        .ok()
        .and_then(|it| it.get("_value"))
        .map(|_| "_value".to_owned());
    wrapper.into_iter().chain(path.iter().cloned()).collect()
}

fn part<'t>(json: &'t str, path: &[String]) -> Result<&'t str> {
    let part = Node::parse(json)?.follow(&in_exact(json, path));
    part.map(Node::text)
        .ok_or_else(|| Refusal("the value has no such part".into()))
}

impl Selection {
    pub fn subject(self, levels: &Levels) -> Option<Subject> {
        match self {
            Self::Entity(level, key) => levels.all[level].entity(&key).map(Subject::Entity),
            Self::Prefab(key) => Some(Subject::Prefab(key)),
        }
    }
}
