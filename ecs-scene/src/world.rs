//! The verbs that scene files add to a world.

use std::path::Path;

use ecs_core::World;

use crate::diagnostic::SceneError;
use crate::load::{SceneInstance, SceneLoader};
use crate::parse::Scene;
use crate::reload;
use crate::save;

mod sealed {
    pub trait Sealed {}
    impl Sealed for ecs_core::World {}
}

/// Loads scenes into a [`World`], and saves it. The prelude brings these methods into scope.
///
/// Every load is all or nothing: one that fails leaves the world as it was, runs no hook, and
/// emits only `sceneloader.error`. [`SceneLoader`] does the same jobs with options.
pub trait SceneExt: sealed::Sealed {
    /// Reads a scene file and adds its entities to the world.
    ///
    /// # Errors
    /// Those of [`Scene::read`] and of [`instantiate`](Self::instantiate).
    fn load_scene(&mut self, path: impl AsRef<Path>) -> Result<SceneInstance, SceneError>;

    /// Adds the entities of a scene to the world.
    ///
    /// # Errors
    /// Lists every mistake in the scene, and every name that the world already uses.
    fn instantiate(&mut self, scene: &Scene) -> Result<SceneInstance, SceneError>;

    /// Destroys the entities of an instance that are still alive, and forgets its metadata.
    ///
    /// After a restore it finds those that the save has of it. A second call does nothing, nor does a call on
    /// another world.
    fn unload(&mut self, instance: &SceneInstance);

    /// Applies an edited scene to its running instance, changing only what the edit changed.
    ///
    /// Handles stay valid. A field that the edit left alone keeps the value that the game gave it,
    /// and an entity that the game destroyed stays dead. The options of the first load still hold.
    /// What the game has attached to an entity that the edit deletes moves up to the next ancestor.
    ///
    /// # Errors
    /// As [`instantiate`](Self::instantiate), or the instance is unloaded, is another world's, or is
    /// a restored save while `scene` is a level: see [`SceneLoader::adopt`]. The world and the
    /// instance are then unchanged.
    fn reload(&mut self, instance: &mut SceneInstance, scene: &Scene) -> Result<(), SceneError>;

    /// The whole world as a scene. The same world always gives the same bytes.
    ///
    /// # Errors
    /// Names the path of a value that could not be loaded again, or the size limit.
    fn to_json(&self) -> Result<String, SceneError>;

    /// Writes [`to_json`](Self::to_json) to a file. A crash leaves the old file or the new one.
    ///
    /// # Errors
    /// Those of `to_json`, and those of the file system. The old file is then still in place.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), SceneError>;

    /// Replaces all entities with those of a file. The program's systems, listeners and unsaved resources
    /// stay, and the systems of scenes become those of the file.
    ///
    /// A saved resource that the file lacks goes back to its `Default` if the program inserted it, and
    /// is removed otherwise.
    ///
    /// # Errors
    /// Those of [`Scene::read`] and of [`restore_scene`](Self::restore_scene).
    fn restore(&mut self, path: impl AsRef<Path>) -> Result<SceneInstance, SceneError>;

    /// Replaces all entities with those of a scene that has been read already.
    ///
    /// # Errors
    /// Lists every mistake in the scene. References must name entities of the scene itself.
    fn restore_scene(&mut self, scene: &Scene) -> Result<SceneInstance, SceneError>;
}

impl SceneExt for World {
    fn load_scene(&mut self, path: impl AsRef<Path>) -> Result<SceneInstance, SceneError> {
        SceneLoader::new().load(path, self)
    }

    fn instantiate(&mut self, scene: &Scene) -> Result<SceneInstance, SceneError> {
        SceneLoader::new().instantiate(scene, self)
    }

    fn unload(&mut self, instance: &SceneInstance) {
        instance.unload(self);
    }

    fn reload(&mut self, instance: &mut SceneInstance, scene: &Scene) -> Result<(), SceneError> {
        reload::reload(self, instance, scene)
    }

    fn to_json(&self) -> Result<String, SceneError> {
        save::to_json(self)
    }

    fn save(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        save::to_file(self, path.as_ref())
    }

    fn restore(&mut self, path: impl AsRef<Path>) -> Result<SceneInstance, SceneError> {
        SceneLoader::new().restore(path, self)
    }

    fn restore_scene(&mut self, scene: &Scene) -> Result<SceneInstance, SceneError> {
        SceneLoader::new().restore_scene(scene, self)
    }
}
