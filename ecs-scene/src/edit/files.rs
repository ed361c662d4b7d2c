//! Opening the files, checking that they load, and saving them.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Mutex};

use ecs_core::reflect::{Node, Problem};
use ecs_core::scene_support::{ImportMode, change_scenes, scenes, share_prefabs};
use ecs_core::{Entity, World};
use foldhash::HashSet;

use super::text::{New, Splice, Text, spliced};
use super::{Context, File, Result, SceneEditor, joined, quote};
use crate::diagnostic::{SceneError, SceneErrorKind};
use crate::load::expand::{Content, sources};
use crate::load::loaded::{GivenResources, LoadedScene, LoadedScenes, next_id};
use crate::load::parents::Parents;
use crate::load::stage::Stage;
use crate::parse::{NewKeys, Scene, encode_like, entity_keys};
use crate::prefab::{Expanded, Purpose};
use crate::save::write_file;

impl Context {
    /// Takes over the prefabs and the names of a world, in which the scene may be `loaded`. `own` are entities that
    /// were the scene's.
    pub(super) fn follow(
        &mut self,
        world: &World,
        loaded: Option<(&LoadedScene, Arc<Expanded>)>,
        mut own: HashSet<Entity>,
    ) {
        share_prefabs(world, &mut self.world);
        change_scenes(&self.world, |all: &mut LoadedScenes| {
            all.sources = sources(world)
        });
        let mut keys = HashSet::default();
        if let Some((entry, scene)) = &loaded {
            self.loader = entry
                .file
                .as_ref()
                .map(|it| it.loader.clone())
                .unwrap_or_default();
            (self.order, self.resources) = (entry.order, entry.resources.clone());
            own.extend(entry.entities.iter().copied());
            keys.extend((0..entry.entities.len()).map(|nth| scene.key(nth)));
        }
        // The name of an entity that has died stays if the level may refer to it.
        let is_written = |name: &str| {
            loaded
                .iter()
                .flat_map(|it| it.1.with_included())
                .any(|it| it.0.source().text().contains(&quote(name)))
        };
        for entity in self.world.entities() {
            if self
                .world
                .name(entity)
                .is_some_and(|it| world.find(it).is_none() && !is_written(it))
            {
                self.world.remove_entity(entity);
            }
        }
        let names = world
            .entities()
            .into_iter()
            .filter(|it| !own.contains(it))
            .filter_map(|it| world.name(it));
        for name in names.filter(|it| {
            !it.strip_prefix(&self.loader.prefix)
                .is_some_and(|key| keys.contains(key))
        }) {
            _ = self.world.create_entity(name);
        }
        self.loaded = loaded.as_ref().map(|it| it.1.clone());
    }
}

impl SceneEditor {
    /// Reads a level and its includes.
    ///
    /// # Errors
    /// It cannot be read, would not load into an empty world, or is a save.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_in(path, &World::new())
    }

    /// Like [`open`](Self::open), for a level or a mod that needs the prefabs or the entities that `world` has now.
    /// The world may have loaded the level already. It is never changed.
    ///
    /// # Errors
    /// As `open`.
    pub fn open_in(path: impl AsRef<Path>, world: &World) -> Result<Self> {
        let (path, all) = (
            path.as_ref(),
            scenes::<LoadedScenes>(world).unwrap_or_default(),
        );
        let real = path.canonicalize().ok();
        let entry = all
            .levels()
            .rfind(|it| it.1.path.canonicalize().ok() == real)
            .map(|it| it.0);
        let mut context = Context {
            order: next_id(),
            ..Context::default()
        };
        context.follow(
            world,
            entry.and_then(|it| Some((it, it.version(world)?))),
            HashSet::default(),
        );
        Self::new(&context.loader.read(path)?, context)
    }

    pub(super) fn new(scene: &Scene, context: Context) -> Result<Self> {
        let mut editor = Self {
            files: Vec::new(),
            scene: Arc::new(Expanded::plain(scene.unexpanded())),
            prefabs: Default::default(),
            context: Arc::new(Mutex::new(context)),
            renames: Vec::new(),
            is_in_batch: false,
        };
        editor.start_from(scene)?;
        editor.check()?;
        editor.note_saved(&editor.files);
        Ok(editor)
    }

    /// Takes the texts of a scene in the place of its own.
    pub(super) fn start_from(&mut self, scene: &Scene) -> Result {
        if !scene.is_level() {
            return Err(self.refusal("this is a save, and only a level can be edited"));
        }
        self.files.clear();
        for (scene, _) in scene.with_included() {
            Node::parse(scene.source().text())
                .map_err(|it| SceneError::new(SceneErrorKind::Invalid, scene.source(), it))?;
            self.files.push(File {
                scene: scene.alone(),
                text: Text::new(scene.source().text()),
            });
        }
        self.files.rotate_right(1);
        Ok(())
    }

    pub(super) fn note_saved<'a>(&self, files: impl IntoIterator<Item = &'a File>) {
        let files = files
            .into_iter()
            .filter_map(|it| Some((it.scene.on_disk.clone()?, it.scene.clone())));
        self.context().saved.extend(files);
    }

    /// Reads the texts that have changed, and resolves the prefabs.
    fn expand(&mut self) -> Result<Content> {
        for file in self.files.iter_mut().filter(|it| it.is_stale()) {
            if file.scene.on_disk.is_none() || !file.scene.is_level() {
                let problem = Problem::error(
                    0..0,
                    "this text came from no file, or from a binary one, so it cannot be edited",
                );
                return Err(SceneError::unplaced(
                    SceneErrorKind::Invalid,
                    file.scene.source().name(),
                    problem,
                ));
            }
            file.scene = file.scene.with_text(file.text.text.clone())?;
        }
        let known = Vec::from_iter(self.files.iter().map(|it| it.scene.clone()));
        let context = self.context();
        let loader = &context.loader;
        let scene =
            known[0]
                .clone()
                .with_known_includes(&known[1..], &loader.files, loader.max_file_size);
        let purpose = context
            .loaded
            .as_deref()
            .map_or(Purpose::Load, Purpose::Reload);
        let (scene, content) = loader.expand(&scene, &context.world, context.order, purpose);
        drop(context);
        (self.scene, self.prefabs) = (Arc::new(scene), content.seen.clone());
        Ok(content)
    }

    /// Lets the next part of an edit see what the last has done.
    pub(super) fn refresh(&mut self) -> Result {
        if self.files.iter().any(File::is_stale) {
            self.expand()?;
        }
        Ok(())
    }

    /// Does all of a load but its commit.
    pub(super) fn check(&mut self) -> Result {
        let mut content = self.expand()?;
        let Context {
            world,
            loader,
            resources,
            ..
        } = &mut *self.context();
        let mut stage = Stage::new(loader, &self.scene, world, ImportMode::Load);
        stage.check_against(&mut content);
        stage.resources = GivenResources::clone(resources);
        Parents::new(&self.scene).stage_all(&mut stage);
        // They would be logged again at every edit.
        stage.problems.retain(|it| it.is_error() || loader.strict);
        stage.notes.clear();
        stage.conclude().map(drop)
    }

    /// Each file that differs from what was last read or written, and that earlier version.
    pub(super) fn changed(&self) -> Vec<(&File, Scene)> {
        let context = self.context();
        let all = self.files.iter().filter_map(|file| {
            Some((
                file,
                context.saved.get(file.scene.on_disk.as_ref()?)?.clone(),
            ))
        });
        all.filter(|(file, saved)| file.text.text != saved.source().text())
            .collect()
    }

    /// The path and the new text of each file that [`save`](Self::save) would write.
    pub fn unsaved(&self) -> Vec<(&Path, &str)> {
        let changed = self.changed().into_iter();
        changed
            .filter_map(|(file, _)| Some((file.scene.on_disk.as_deref()?, &*file.text.text)))
            .collect()
    }

    /// The bytes to write, unless a file has changed on disk.
    pub(super) fn prepare_save(&self) -> Result<Vec<(&File, &Path, Vec<u8>)>> {
        let mut writes = Vec::new();
        for (file, saved) in self.changed() {
            let Some(path) = file.scene.on_disk.as_deref() else {
                continue;
            };
            writes.push((file, path, bytes_over(path, &saved, &file.text.text)?));
        }
        Ok(writes)
    }

    /// Writes each changed file in its own encoding. A crash leaves the old file or the new one.
    ///
    /// # Errors
    /// If one of them has changed on disk, none is written and the kind is [`Changed`](SceneErrorKind::Changed): call
    /// [`reapply`](Self::reapply). After an error of the file system, [`unsaved`](Self::unsaved) lists what is left.
    pub fn save(&mut self) -> Result {
        // The includes come first, so that the level never needs what they lack.
        for (file, path, bytes) in self.prepare_save()?.into_iter().rev() {
            write_file(path, &bytes)?;
            self.note_saved([file]);
        }
        Ok(())
    }
}

/// A text in the encoding of a file, unless that no longer holds what was `saved`.
pub(crate) fn bytes_over(path: &Path, saved: &Scene, text: &str) -> Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    let old = match fs::metadata(path).and_then(|it| {
        if it.is_file() {
            fs::read(path)
        } else {
            Ok(Vec::new())
        }
    }) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        old => old.map_err(|error| SceneError::io("read the file again", path, &error))?,
    };
    encode_like(&old, saved.source().text(), text).ok_or_else(|| {
        let problem = Problem::error(
            0..0,
            "the file has changed on disk since it was read, so nothing was saved",
        );
        let problem = problem.with_help("apply the changes to its new text first".to_owned());
        SceneError::unplaced(SceneErrorKind::Changed, saved.source().name(), problem)
    })
}

impl File {
    fn is_stale(&self) -> bool {
        self.text.text != self.scene.source().text()
    }

    pub(super) fn splice(&mut self, splices: Vec<Splice>) {
        self.text.text = spliced(&self.text.text, 0..self.text.text.len(), splices);
    }
}

impl Text {
    pub(super) fn format(&self) -> u32 {
        let version = self.find(&joined(&[], &["formatVersion"]));
        version
            .and_then(|it| it.text().parse::<f64>().ok())
            .map_or(1, |it| it as u32)
    }

    /// Raises `formatVersion`, and escapes the keys that were data and would now be words of the format.
    pub(super) fn raise_format(&mut self, new: u32) {
        let old = self.format();
        if old >= new {
            return;
        }
        let mut splices = Vec::new();
        let mut escape = |node: Node, keys: fn(u32) -> NewKeys| {
            for ((key, _), [span, _]) in node.children().iter().zip(node.spans()) {
                let escaped = keys(new).escape(keys(old).unescape(key));
                if !keys(old).contains(key) && escaped != *key {
                    splices.push((span, quote(&escaped)));
                }
            }
        };
        let root = self.node(0);
        escape(root, NewKeys::top_level);
        let mut groups = Vec::from_iter(
            root.get("entities")
                .into_iter()
                .chain(root.get("prefabs").filter(|_| old > 1)),
        );
        while let Some(group) = groups.pop() {
            for (_, entity) in group.children() {
                escape(entity, NewKeys::entity);
                groups.extend(
                    entity
                        .get("children")
                        .filter(|_| entity_keys(old).contains(&"children")),
                );
            }
        }
        self.text = spliced(&self.text, 0..self.text.len(), splices);
        self.put(
            &joined(&[], &["formatVersion"]),
            New::Json(&new.to_string()),
        );
    }
}
