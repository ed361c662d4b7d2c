//! Editors for the levels that a running world has loaded, kept in step with it.
//!
//! The world's entry for a level always has the editor's version. Either a reload carries an edit to the world, or
//! the caller has made the same edit there, and the entry only takes note.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ecs_core::reflect::{Node, ValueType};
use ecs_core::scene_support::{SceneState, absent_entity, change_scenes, exists, scenes};
use ecs_core::{Entity, World};
use foldhash::{HashMap, HashSet};

use super::text::spliced;
use super::{Context, Result, SceneEditor};
use crate::load::SceneInstance;
use crate::load::loaded::{LoadedScene, LoadedScenes};
use crate::prefab::{Expanded, Purpose};
use crate::reload::reload;

pub(crate) struct Level {
    path: Arc<Path>,
    pub editor: SceneEditor,
    /// Of the editor's texts.
    hash: u64,
    /// The world's entry and its version, while the level is loaded.
    loaded: Option<(LoadedScene, Arc<Expanded>)>,
    /// The entities whose keys an edit has taken away, and an undo may bring back.
    former: HashMap<String, Entity>,
    /// What has changed both on disk and here, since the last save.
    pub conflicts: Vec<String>,
}

/// They outlast a world, so that a game which starts its level again loses no edit.
#[derive(Default)]
pub(crate) struct Levels {
    pub all: Vec<Level>,
    /// Why the version of a level that the world has could not be taken up.
    pub problems: HashMap<Arc<Path>, ((u64, u64), String)>,
    /// Counts the changes to any of this.
    pub revision: u64,
}

/// The way from one version of a level's texts to another.
pub(crate) struct TextChange {
    level: usize,
    /// The hash of the first.
    from: u64,
    way: Way,
}

enum Way {
    Checked(Box<SceneEditor>),
    /// For each file, some bytes and what takes their place.
    Splices(Vec<(Range<usize>, String)>),
}

impl TextChange {
    pub fn is_new(&self) -> bool {
        matches!(self.way, Way::Checked(_))
    }
}

/// The one splice that makes `to` of `from`.
fn difference(from: &str, to: &str) -> (Range<usize>, String) {
    let start = from.floor_char_boundary(
        from.bytes()
            .zip(to.bytes())
            .take_while(|(a, b)| a == b)
            .count(),
    );
    let same_end = from[start..]
        .bytes()
        .rev()
        .zip(to[start..].bytes().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let end = from.ceil_char_boundary(from.len() - same_end);
    (
        start..end,
        to[start..to.len() - (from.len() - end)].to_owned(),
    )
}

/// The world's entry with this id and its version, which lives from now on as long as the entry has it.
fn hold(world: &World, id: u64) -> Option<(LoadedScene, Arc<Expanded>)> {
    let scene = scenes::<LoadedScenes>(world)?.get(id)?.version(world)?;
    change_scenes(world, |all: &mut LoadedScenes| {
        let entry = all.get_mut(id)?;
        (entry.file.as_mut()?._edited, entry.scene) = (Some(scene.clone()), Arc::downgrade(&scene));
        Some((entry.clone(), scene))
    })
}

impl Levels {
    /// Follows what the game has loaded, reloaded, unloaded or rolled back.
    pub fn update(&mut self, world: &mut World) {
        let all = scenes::<LoadedScenes>(world).unwrap_or_default();
        let mut latest = Vec::<(Arc<Path>, u64, u64)>::new();
        // Of two instances of one file, the first is the one that is edited.
        for (entry, file) in all.levels() {
            if latest.iter().all(|it| it.0 != file.path) {
                latest.push((file.path.clone(), entry.id, file.hash));
            }
        }
        for level in &mut self.all {
            let entry = latest
                .iter()
                .find(|it| it.0 == level.path)
                .and_then(|it| all.get(it.1));
            level.loaded = entry.and_then(|it| Some((it.clone(), it.scene.upgrade()?)));
        }
        drop(all);
        self.problems
            .retain(|path, it| latest.contains(&(path.clone(), it.0.0, it.0.1)));
        for (path, id, hash) in latest {
            let known = self.all.iter().position(|it| it.path == path);
            if self.problems.contains_key(&path)
                || known
                    .is_some_and(|it| self.all[it].hash == hash && self.all[it].loaded.is_some())
            {
                continue;
            }
            self.revision += 1;
            if let Err(why) = self.take_up(world, known, (&path, id, hash)) {
                self.problems.insert(path, ((id, hash), why));
            }
        }
        for level in self
            .all
            .iter_mut()
            .filter(|it| self.problems.contains_key(&it.path))
        {
            level.loaded = None;
        }
        self.all.iter_mut().for_each(|it| it.rename_restored(world));
    }

    fn take_up(
        &mut self,
        world: &mut World,
        known: Option<usize>,
        (path, id, hash): (&Arc<Path>, u64, u64),
    ) -> Result<(), String> {
        let changed = || {
            format!(
                "{} has changed since the game read it; start the game again to edit it",
                path.display()
            )
        };
        let (entry, scene) = hold(world, id).ok_or_else(changed)?;
        if let Some(nth) = known
            .filter(|&it| self.all[it].hash == hash || !self.all[it].editor.changed().is_empty())
        {
            self.all[nth].loaded = Some((entry, scene));
            return match self.all[nth].hash == hash {
                true => Ok(()),
                false => self.reapply(world, nth).map_err(|it| format!("{it:#}")),
            };
        }
        let mut context = Context::default();
        context.follow(world, Some((&entry, scene.clone())), HashSet::default());
        let editor = SceneEditor::new(&scene, context).map_err(|it| format!("{it:#}"))?;
        let level = Level {
            path: path.clone(),
            editor,
            hash,
            loaded: Some((entry, scene)),
            former: HashMap::default(),
            conflicts: Vec::new(),
        };
        match known {
            Some(nth) => self.all[nth] = level,
            None => self.all.push(level),
        }
        Ok(())
    }

    /// Takes up what has changed on disk, with the unsaved edits on top.
    pub fn reapply(&mut self, world: &mut World, nth: usize) -> Result {
        let mut editor = self.all[nth].editor_for(world);
        let conflicts = editor.reapply()?;
        // Its clones now count the new texts as saved, so the old one must not stay if the reload fails.
        (self.all[nth].hash, self.all[nth].editor) = (editor.scene.hash_of_texts(), editor.clone());
        self.all[nth].conflicts.extend(conflicts);
        self.problems.remove(&self.all[nth].path);
        self.revision += 1;
        self.all[nth].give(world, &editor, None).map(drop)
    }

    /// Writes nothing if a file of any level has changed on disk.
    pub fn save(&mut self) -> Result {
        self.all
            .iter()
            .try_for_each(|it| it.editor.prepare_save().map(drop))?;
        self.revision += 1;
        self.all
            .iter_mut()
            .try_for_each(|level| level.editor.save().map(|()| level.conflicts.clear()))
    }

    /// The level that an entity is written in, and its key there.
    pub fn find(&self, entity: Entity) -> Option<(usize, &str)> {
        self.all
            .iter()
            .enumerate()
            .find_map(|(nth, level)| Some((nth, level.key(entity)?)))
    }

    /// The level for what is new: the largest, and of equals the latest.
    pub fn main(&self) -> Option<usize> {
        let sizes = self
            .all
            .iter()
            .enumerate()
            .filter_map(|(nth, it)| Some((it.loaded.as_ref()?.0.entities.len(), nth)));
        sizes.max().map(|it| it.1)
    }

    /// The latest loaded level that passes a test.
    pub fn latest(&self, passes: impl Fn(&SceneEditor) -> bool) -> Option<usize> {
        self.all
            .iter()
            .rposition(|it| it.loaded.is_some() && passes(&it.editor))
    }

    /// What some edits would make of a level. `None` if they change nothing.
    pub fn plan(
        &self,
        world: &World,
        level: usize,
        edits: impl FnOnce(&mut SceneEditor) -> Result,
    ) -> Result<Option<TextChange>> {
        let (mut editor, from) = (self.all[level].editor_for(world), self.all[level].hash);
        editor.batch(edits)?;
        Ok((editor.scene.hash_of_texts() != from).then(|| TextChange {
            level,
            from,
            way: Way::Checked(editor.into()),
        }))
    }

    /// Does all that can fail before the world changes.
    pub fn check(&self, world: &World, change: TextChange) -> Result<TextChange> {
        let level = &self.all[change.level];
        match change.way {
            _ if level.hash != change.from => {
                Err(level.editor.refusal("the file has changed since"))
            }
            Way::Checked(_) => Ok(change),
            Way::Splices(splices) => {
                let mut editor = level.editor_for(world);
                editor
                    .files
                    .iter_mut()
                    .zip(splices)
                    .for_each(|(file, splice)| file.splice(vec![splice]));
                editor.check().map(|()| TextChange {
                    way: Way::Checked(editor.into()),
                    ..change
                })
            }
        }
    }

    /// Makes a change, and returns its reverse, and the old and new handle of each entity that a reload has brought back.
    /// With `made`, the world has the change already, and that gives the latest handle of an entity.
    pub fn commit(
        &mut self,
        world: &mut World,
        change: TextChange,
        made: Option<&dyn Fn(Entity) -> Entity>,
    ) -> Result<(TextChange, Vec<[Entity; 2]>)> {
        let TextChange {
            level: nth,
            way: Way::Checked(editor),
            ..
        } = self.check(world, change)?
        else {
            unreachable!("it has been checked")
        };
        let level = &mut self.all[nth];
        let returned = level.give(world, &editor, made)?;
        let back = editor
            .files
            .iter()
            .zip(&level.editor.files)
            .map(|(new, old)| difference(&new.text.text, &old.text.text));
        let way = Way::Splices(back.collect());
        (level.hash, level.editor) = (editor.scene.hash_of_texts(), *editor);
        self.revision += 1;
        Ok((
            TextChange {
                level: nth,
                from: level.hash,
                way,
            },
            returned,
        ))
    }
}

impl Level {
    fn editor_for(&self, world: &World) -> SceneEditor {
        if let Some((entry, scene)) = &self.loaded {
            self.editor.context().follow(
                world,
                Some((entry, scene.clone())),
                self.former.values().copied().collect(),
            );
        }
        self.editor.clone()
    }

    /// A save from before a rename brings the entity back under its old name, where the level would not find it.
    fn rename_restored(&mut self, world: &mut World) {
        for (old, new) in self.editor.renames.clone() {
            if let Some(entity) = world.find(&(self.prefix() + &old))
                && let Some(nth) = self.lost(world, &new)
                && let Some(id) = self
                    .loaded
                    .as_ref()
                    .map(|it| it.0.id)
                    .filter(|_| self.key(entity).is_none())
                && world.set_name(entity, self.prefix() + &new).is_ok()
            {
                change_scenes(world, |all: &mut LoadedScenes| {
                    all.get_mut(id)
                        .map(|it| Arc::make_mut(&mut it.entities)[nth] = entity)
                });
                self.loaded = hold(world, id);
            }
        }
    }

    /// The number of the entity with a key, if the world does not have it.
    fn lost(&self, world: &World, key: &str) -> Option<usize> {
        self.members()
            .position(|it| it.0 == key && !exists(world, it.1))
    }

    fn members(&self) -> impl Iterator<Item = (&str, Entity)> {
        self.loaded.iter().flat_map(|(entry, scene)| {
            entry
                .entities
                .iter()
                .enumerate()
                .map(|(nth, &it)| (scene.key(nth), it))
        })
    }

    pub fn key(&self, entity: Entity) -> Option<&str> {
        let (entry, scene) = self.loaded.as_ref()?;
        Some(scene.key(entry.entities.iter().position(|&it| it == entity)?))
    }

    pub fn entity(&self, key: &str) -> Option<Entity> {
        self.members().find(|it| it.0 == key).map(|it| it.1)
    }

    /// What precedes a key in the name of its entity.
    pub fn prefix(&self) -> String {
        self.editor.context().loader.prefix.clone()
    }

    /// What the level calls an entity. One that no scene has loaded will not be there at the next load.
    pub fn name_for(&self, world: &World, entity: Entity) -> Option<String> {
        let of_other_scene = || {
            let (name, mut is_loaded) = (world.name(entity)?, false);
            scenes::<LoadedScenes>(world)?
                .for_each_entity(world, &mut |it| is_loaded |= it == entity);
            is_loaded.then_some(name)
        };
        self.key(entity).or_else(of_other_scene).map(str::to_owned)
    }

    /// A value as the level has it, with a handle for each name. `own` is the key and the handle of its entity.
    pub fn with_handles(
        &self,
        world: &World,
        of: ValueType,
        json: &str,
        own: (&str, Entity),
    ) -> String {
        let handle = |key: &str| {
            let entity = (key == own.0)
                .then_some(own.1)
                .or_else(|| self.entity(key))
                .or_else(|| world.find(key))
                .unwrap_or_else(|| absent_entity(key));
            Some(format!("\u{1}{entity}"))
        };
        let splices = Node::parse(json).map(|it| self.editor.redirect(of, it, &handle));
        spliced(json, 0..json.len(), splices.unwrap_or_default())
    }

    /// Gives the world the editor's version. See [`Levels::commit`].
    fn give(
        &mut self,
        world: &mut World,
        editor: &SceneEditor,
        made: Option<&dyn Fn(Entity) -> Entity>,
    ) -> Result<Vec<[Entity; 2]>> {
        // The caller's own edit may have given entities new handles.
        let Some((entry, old)) = self.loaded.as_ref().and_then(|it| hold(world, it.0.id)) else {
            return Ok(Vec::new());
        };
        let before = HashMap::from_iter(
            (0..entry.entities.len()).map(|nth| (old.key(nth), entry.entities[nth])),
        );
        let loader = editor.context().loader.clone();
        let mut instance = SceneInstance::new(world, &loader, &old, &entry, Vec::new());
        if let Some(latest) = made {
            let (scene, mut content) =
                loader.expand(editor.scene(), world, entry.order, Purpose::Reload(&old));
            let entities =
                Arc::<[Entity]>::from_iter((0..scene.index().entities.len()).map(|nth| {
                    let key = scene.key(nth);
                    let named = || {
                        scene
                            .name_of(nth)
                            .and_then(|it| world.find(&[&loader.prefix, it].concat()))
                    };
                    let found = before
                        .get(key)
                        .copied()
                        .or_else(named)
                        .or_else(|| self.former.get(key).map(|&it| latest(it)));
                    found.unwrap_or_else(|| absent_entity(key))
                }));
            // What is new here has been given to the world whole, so no other scene's value is its base.
            let (scene, resources) = (
                Arc::new(scene),
                entry.resources.for_scene(editor.scene(), world, |_| false),
            );
            let edited = LoadedScene::new(&scene, &loader, entities.clone(), resources);
            change_scenes(world, |all: &mut LoadedScenes| all.reload(entry.id, edited));
            std::mem::take(&mut content.changes).apply(world, HashSet::default());
            content.keep_sources(world, &Arc::downgrade(&scene));
            instance.update(scene, entities);
        } else {
            reload(world, &mut instance, editor.scene())?;
        }
        self.loaded = hold(world, entry.id);
        let (mut gone, mut former, mut returned) =
            (before, std::mem::take(&mut self.former), Vec::new());
        for (key, entity) in self.members() {
            if gone.remove(key).is_none() {
                returned.extend(
                    former
                        .remove(key)
                        .filter(|&it| made.is_none() && !world.is_alive(it))
                        .map(|old| [old, entity]),
                );
            }
        }
        former.extend(
            gone.into_iter()
                .map(|(key, entity)| (key.to_owned(), entity)),
        );
        self.former = former;
        Ok(returned)
    }
}
