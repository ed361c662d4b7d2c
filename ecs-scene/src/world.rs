//! The verbs that scene files add to a world.

use std::path::Path;

use ecs_core::{Entity, World};

use crate::diagnostic::{SceneError, Source};
use crate::load::{SceneInstance, SceneLoader};
use crate::parse::{Scene, pack};
use crate::reload;
use crate::save::{self, PendingSave};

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
    /// Lists every mistake in the scene, and every name that the world already uses. A part is refused unless the
    /// world is waiting for it.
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

    /// The whole world as a binary save. It is smaller and quicker than JSON, and restoring it is exact: queries,
    /// listening components and handles have the order that they had, so the game goes on as it would have.
    ///
    /// Whatever reads a scene reads this too. [`Scene::to_json`] turns it into JSON.
    ///
    /// ```
    /// use ecs_scene::prelude::*;
    ///
    /// let mut world = World::new();
    /// let door = world.create_entity("Door").unwrap().id();
    /// let save = Scene::from_bytes("slot.sav", world.to_bytes()?)?;
    ///
    /// let mut later = World::new();
    /// later.restore_scene(&save)?;
    /// assert_eq!(later.find("Door"), Some(door));
    /// # Ok::<(), SceneError>(())
    /// ```
    ///
    /// # Errors
    /// As [`to_json`](Self::to_json).
    fn to_bytes(&self) -> Result<Vec<u8>, SceneError>;

    /// Writes [`to_bytes`](Self::to_bytes) to a file. A crash leaves the old file or the new one.
    ///
    /// # Errors
    /// As [`save`](Self::save).
    fn save_binary(&self, path: impl AsRef<Path>) -> Result<(), SceneError>;

    /// Like [`save_binary`](Self::save_binary), but only copies the world's values. Another thread compresses and
    /// writes them. Any later save, read or deletion of that file through this crate waits for it.
    ///
    /// # Errors
    /// Those of `to_bytes`. Those of the file system come from [`PendingSave::wait`].
    fn save_in_background(&self, path: impl AsRef<Path>) -> Result<PendingSave, SceneError>;

    /// A save of these entities and their descendants, to instantiate in any world.
    ///
    /// References to other entities go by name. One that finds no entity there becomes none, with a warning.
    ///
    /// # Errors
    /// One of them is not alive, or as [`to_json`](Self::to_json).
    fn export(&self, entities: impl IntoIterator<Item = Entity>) -> Result<Scene, SceneError>;

    /// Takes these entities and their descendants out of the world, and leaves them [absent](World::is_absent) until
    /// the returned part is [instantiated](Self::instantiate), in this game or in a restored save of it.
    ///
    /// ```
    /// use ecs_scene::prelude::*;
    ///
    /// let mut world = World::new();
    /// let cave = world.create_entity("Cave").unwrap().id();
    /// let part = world.stream_out([cave])?;
    /// assert!(world.is_absent(cave));
    /// assert_eq!(world.awaited_parts(), [part.name().unwrap()]);
    ///
    /// world.instantiate(&part)?;
    /// assert!(world.is_alive(cave));
    /// # Ok::<(), SceneError>(())
    /// ```
    ///
    /// # Errors
    /// As [`export`](Self::export). The world is then unchanged.
    fn stream_out(
        &mut self,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<Scene, SceneError>;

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
        Ok(save::contents(self, Source::TEXT, false)?.0)
    }

    fn save(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        save::write_file(
            path,
            save::contents(self, &path.to_string_lossy(), false)?
                .0
                .as_bytes(),
        )
    }

    fn to_bytes(&self) -> Result<Vec<u8>, SceneError> {
        save::contents(self, Source::TEXT, true).map(|(json, blocks)| pack(&json, &blocks))
    }

    fn save_binary(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let (json, blocks) = save::contents(self, &path.as_ref().to_string_lossy(), true)?;
        save::write_file(path.as_ref(), &pack(&json, &blocks))
    }

    fn save_in_background(&self, path: impl AsRef<Path>) -> Result<PendingSave, SceneError> {
        let path = path.as_ref();
        PendingSave::start(
            path,
            save::contents(self, &path.to_string_lossy(), true)?,
            || (),
        )
    }

    fn export(&self, entities: impl IntoIterator<Item = Entity>) -> Result<Scene, SceneError> {
        save::export(self, entities.into_iter().collect())
    }

    fn stream_out(
        &mut self,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<Scene, SceneError> {
        save::stream_out(self, entities.into_iter().collect())
    }

    fn restore(&mut self, path: impl AsRef<Path>) -> Result<SceneInstance, SceneError> {
        SceneLoader::new().restore(path, self)
    }

    fn restore_scene(&mut self, scene: &Scene) -> Result<SceneInstance, SceneError> {
        SceneLoader::new().restore_scene(scene, self)
    }
}
