//! From a scene to a world.
//!
//! Everything is staged in an `Import`, which touches the world only when it is committed. A load
//! therefore goes on past a mistake, to report all of them, and then gives up.

pub(crate) mod entry;
mod exact;
pub(crate) mod expand;
mod inherit;
mod instance;
pub(crate) mod loaded;
mod migrate;
mod migrate_entity;
pub(crate) mod parents;
mod parts;
pub(crate) mod renames;
pub(crate) mod stage;
mod type_table;
pub(crate) mod unknown;

use std::io;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

use ecs_core::scene_support::{ImportMode, change_scenes, report_refusal, scenes};
use ecs_core::{Cause, Entity, World};
use expand::Content;
pub use instance::SceneInstance;
use loaded::{GivenResources, LoadedScene, LoadedScenes, SavedScenes, next_id};
use parents::Parents;
use stage::Stage;

use crate::diagnostic::SceneError;
use crate::parse::{DEFAULT_MAX_FILE_SIZE, Files, HIGHEST_MAX_FILE_SIZE, Scan, Scene};
use crate::prefab::{Expanded, Purpose};

/// The options of a load.
///
/// ```
/// use ecs_scene::prelude::*;
///
/// let wave = Scene::parse(r#"{ "entities": { "Boss": {} } }"#)?;
/// let mut world = World::new();
/// SceneLoader::new().strict(true).prefix("wave2/").instantiate(&wave, &mut world)?;
/// assert!(world.find("wave2/Boss").is_some());
/// # Ok::<(), SceneError>(())
/// ```
#[derive(Clone, Debug)]
pub struct SceneLoader {
    pub(crate) strict: bool,
    starts_systems: bool,
    pub(crate) prefix: String,
    pub(crate) files: Files,
    pub(crate) max_file_size: u64,
}

impl Default for SceneLoader {
    fn default() -> Self {
        Self {
            strict: false,
            starts_systems: true,
            prefix: String::new(),
            files: Files::System,
            max_file_size: DEFAULT_MAX_FILE_SIZE,
        }
    }
}

impl SceneLoader {
    /// A loader that allows warnings, adds no prefix and reads files of up to 2 GiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every warning an error.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// With `false`, a load, a restore and a reload of their instance start no system. An editor can so
    /// open a level without playing it.
    #[must_use]
    pub fn start_systems(mut self, start: bool) -> Self {
        self.starts_systems = start;
        self
    }

    /// Puts `prefix` before each entity's name, so that one scene can be in a world many times.
    ///
    /// A reference means the entity of the same instance if the scene has one of that name.
    #[must_use]
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = prefix.into();
        self
    }

    /// Refuses files of more than `bytes`. Just under 4 GiB is the most; more is taken as that.
    #[must_use]
    pub fn max_file_size(mut self, bytes: u64) -> Self {
        self.max_file_size = bytes.min(HIGHEST_MAX_FILE_SIZE);
        self
    }

    /// Takes included files from `read`, and never from the file system.
    ///
    /// It is given the include's path joined to the folder of the including file, with `/` between
    /// the parts, and with `.` and `..` resolved as far as that folder allows.
    ///
    /// ```
    /// use ecs_scene::prelude::*;
    ///
    /// let loader = SceneLoader::new().includes(|path: &str| match path {
    ///     "prefabs/orc.json" => Ok(r#"{ "formatVersion": 2, "prefabs": { "Orc": {} } }"#.to_owned()),
    ///     _ => Err(std::io::ErrorKind::NotFound.into()),
    /// });
    /// let text = r#"{ "formatVersion": 2, "include": ["../prefabs/orc.json"] }"#;
    /// let mut world = World::new();
    /// loader.instantiate(&Scene::from_bytes("levels/one.json", text)?, &mut world)?;
    /// assert!(world.spawn_prefab("Orc").is_ok());
    /// # Ok::<(), SceneError>(())
    /// ```
    #[must_use]
    pub fn includes(
        mut self,
        read: impl Fn(&str) -> io::Result<String> + Send + Sync + 'static,
    ) -> Self {
        self.files = Files::Function(Arc::new(AssertUnwindSafe(Box::new(read))));
        self
    }

    /// [`Scene::read`] with this loader's size limit and includes.
    ///
    /// # Errors
    /// As `Scene::read`.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Scene, SceneError> {
        let scene = Scene::read_at_most(path.as_ref(), self.max_file_size, Scan::Checked)?;
        Ok(scene.with_includes(&self.files, self.max_file_size))
    }

    /// [`SceneExt::load_scene`](crate::SceneExt::load_scene) with these options.
    ///
    /// # Errors
    /// As `load_scene`.
    pub fn load(
        &self,
        path: impl AsRef<Path>,
        world: &mut World,
    ) -> Result<SceneInstance, SceneError> {
        emit_on_error(
            self.import_file(path.as_ref(), world, ImportMode::Load),
            world,
        )
    }

    /// [`SceneExt::instantiate`](crate::SceneExt::instantiate) with these options.
    ///
    /// # Errors
    /// As `instantiate`.
    pub fn instantiate(
        &self,
        scene: &Scene,
        world: &mut World,
    ) -> Result<SceneInstance, SceneError> {
        emit_on_error(self.import(scene, world, ImportMode::Load), world)
    }

    /// [`SceneExt::restore`](crate::SceneExt::restore) with these options.
    ///
    /// # Errors
    /// As `restore`.
    pub fn restore(
        &self,
        path: impl AsRef<Path>,
        world: &mut World,
    ) -> Result<SceneInstance, SceneError> {
        emit_on_error(
            self.import_file(path.as_ref(), world, ImportMode::Restore),
            world,
        )
    }

    /// [`SceneExt::restore_scene`](crate::SceneExt::restore_scene) with these options.
    ///
    /// # Errors
    /// As `restore_scene`.
    pub fn restore_scene(
        &self,
        scene: &Scene,
        world: &mut World,
    ) -> Result<SceneInstance, SceneError> {
        emit_on_error(self.import(scene, world, ImportMode::Restore), world)
    }

    /// Gives what `read` and `import` would, but checks the syntax of a sound file only once.
    fn import_file(
        &self,
        path: &Path,
        world: &mut World,
        mode: ImportMode,
    ) -> Result<SceneInstance, SceneError> {
        let scene = Scene::read_at_most(path, self.max_file_size, Scan::Speculative)?;
        self.import(&scene, world, mode)
            .or_else(|error| match scene.rescanned()? {
                Some(scene) => self.import(&scene, world, mode),
                None => Err(error),
            })
    }

    fn import(
        &self,
        scene: &Scene,
        world: &mut World,
        mode: ImportMode,
    ) -> Result<SceneInstance, SceneError> {
        if let Some(columns) = scene
            .columns()
            .filter(|_| mode == ImportMode::Restore && self.prefix.is_empty())
        {
            return self.restore_exactly(scene, columns, world);
        }
        let (scene, order) = (scene.in_text(self.max_file_size)?, next_id());
        let returning = parts::returning(&scene, world, mode, &self.prefix)?;
        let (scene, mut content) = self.expand(&scene, world, order, Purpose::Load);
        let scene = &Arc::new(scene);
        let before = scenes::<LoadedScenes>(world).unwrap_or_default();
        let is_given = |of| mode == ImportMode::Load && before.gives(of, |_| true);
        let resources = GivenResources::default().for_scene(scene, world, is_given);
        // While it is shared, a change would copy it.
        drop(before);
        let mut stage = Stage::new(self, scene, world, mode);
        stage.check_against(&mut content);
        stage.resources = resources;
        if scene.index().is_selection() {
            // It has what the hooks made the first time.
            stage.import.cause = Cause::Restored;
        }
        if let Some(awaited) = returning {
            parts::receive(&mut stage, scene, &awaited);
        } else {
            Parents::new(scene).stage_all(&mut stage);
        }
        let entities = stage.entities[..].into();
        self.commit(stage, (scene, entities), content, (order, mode))
    }

    /// Unless the stage has an error, changes the world and adds the scene to the loaded ones.
    fn commit(
        &self,
        mut stage: Stage,
        (scene, entities): (&Arc<Expanded>, Arc<[Entity]>),
        content: Content,
        (order, mode): (u64, ImportMode),
    ) -> Result<SceneInstance, SceneError> {
        parts::await_parts(&mut stage, &scene.index().state);
        let warnings = stage.finish()?;
        let mut loaded = LoadedScene::new(scene, self, entities, stage.resources.clone());
        loaded.order = order;
        loaded.is_restored_save = mode == ImportMode::Restore && scene.index().is_save;
        let instance = SceneInstance::new(stage.import.world(), self, scene, &loaded, warnings);
        let (load, added) = (
            loaded.id,
            SavedScenes::new(loaded, scene, |key| stage.import.resolve(key).ok()),
        );
        if mode == ImportMode::Restore {
            let before = scenes::<LoadedScenes>(stage.import.world()).unwrap_or_default();
            let mut after = added.restored(&before, scene, |name| stage.import.declared(name));
            (stage.import).before_systems(|world| {
                change_scenes(world, |all: &mut LoadedScenes| {
                    after.sources = std::mem::take(&mut all.sources);
                    *all = after;
                })
            });
            stage.import.before_hooks(|world| {
                for (scene, prefix, entities) in scenes::<LoadedScenes>(world)
                    .unwrap_or_default()
                    .with_former_keys()
                {
                    renames::follow_aliases(world, &scene, &prefix, &entities);
                }
            });
        } else {
            (stage.import).before_systems(|world| {
                change_scenes(world, |all: &mut LoadedScenes| {
                    all.prune(world);
                    added.add_to(all);
                })
            });
        }
        stage.commit(scene, content, Some(load));
        Ok(instance)
    }
}

/// Tells the world's listeners if a load has failed.
pub(crate) fn emit_on_error<T>(
    result: Result<T, SceneError>,
    world: &mut World,
) -> Result<T, SceneError> {
    result.inspect_err(|error| report_refusal(world, &format_args!("{error:#}")))
}
