use std::fmt;
use std::sync::Arc;

use ecs_core::scene_support::{change_scenes, exists, unload, world_id};
use ecs_core::{Entity, World};

use super::SceneLoader;
use super::expand::unload_patches;
use super::loaded::{LoadedScene, LoadedScenes};
use crate::diagnostic::Diagnostic;
use crate::parse::Scene;
use crate::prefab::Expanded;

/// What one load put into a world: the handle for unloading and reloading it.
///
/// It belongs to that world, and finds its entities again after a restore. Dropping it frees
/// the text of the scene, and leaves its entities and resources. Once those entities have died too,
/// saves no longer list the scene.
pub struct SceneInstance {
    pub(crate) world: u64,
    /// That of its entry among the world's loaded scenes.
    pub(crate) id: u64,
    /// The place of its prefabs and patches among those of other scenes.
    pub(crate) order: u64,
    pub(crate) loader: SceneLoader,
    /// The versions of the scene that the world or a snapshot has, and last the one applied last.
    versions: Vec<Arc<Expanded>>,
    /// Only for `entities`: after a rollback or a restore, the world's list is another.
    entities: Arc<[Entity]>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl SceneInstance {
    pub(crate) fn new(
        world: &World,
        loader: &SceneLoader,
        scene: &Arc<Expanded>,
        loaded: &LoadedScene,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        Self {
            world: world_id(world),
            id: loaded.id,
            order: loaded.order,
            loader: loader.clone(),
            versions: vec![scene.clone()],
            entities: loaded.entities.clone(),
            warnings,
        }
    }

    /// Binds a scene to the entities of its names that the world has.
    pub(crate) fn adopt(
        world: &World,
        loader: &SceneLoader,
        scene: &Arc<Expanded>,
        loaded: LoadedScene,
    ) -> Self {
        let loaded = change_scenes(world, |all: &mut LoadedScenes| all.adopt(loaded, world));
        Self::new(world, loader, scene, &loaded, Vec::new())
    }

    /// Notes the version that the world is about to get.
    pub(crate) fn update(&mut self, scene: Arc<Expanded>, entities: Arc<[Entity]>) {
        self.versions
            .retain(|it| Arc::weak_count(it) > 0 && !Arc::ptr_eq(it, &scene));
        self.versions.push(scene);
        self.entities = entities;
    }

    /// The version that the world has, which after a rollback may be an earlier one.
    #[cfg(feature = "watch")]
    pub(crate) fn scene_in(&self, world: &World) -> Scene {
        let all = ecs_core::scene_support::scenes::<LoadedScenes>(world).unwrap_or_default();
        let current = all.get(self.id).and_then(|loaded| loaded.scene.upgrade());
        Scene::clone(current.as_deref().unwrap_or(self.latest()))
    }

    fn latest(&self) -> &Expanded {
        &self.versions[self.versions.len() - 1]
    }

    /// The scene's entities in file order, as of the latest load, reload or [`rebind`](Self::rebind).
    /// Some may have died since.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The warnings of the load, or of the latest reload, in file order.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The scene as of the latest load, reload or [`rebind`](Self::rebind).
    pub fn scene(&self) -> &Scene {
        self.latest()
    }

    /// Finds the scene's entities again, by their names if the restored save does not tell of the scene.
    ///
    /// A restore does so for `reload` and `unload`. Call this to bring [`entities`](Self::entities) up to
    /// date, to move the instance to another world, or to use it again after an `unload`.
    pub fn rebind(&mut self, world: &World) {
        let found = change_scenes(world, |all: &mut LoadedScenes| {
            let find = all.finder(world);
            let loaded = all.get_mut(self.id).filter(|it| !it.is_cleared())?;
            loaded.find_again(|entity| exists(world, entity), find);
            Some((loaded.scene.upgrade()?, loaded.entities.clone()))
        });
        match found {
            Some((scene, entities)) => self.update(scene, entities),
            None => {
                change_scenes(world, |all: &mut LoadedScenes| all.unload(self.id));
                let (warnings, scene) = (
                    std::mem::take(&mut self.warnings),
                    Arc::new(self.latest().clone()),
                );
                let mut loaded = LoadedScene::without_entities(&scene, &self.loader);
                loaded.order = self.order;
                loaded.find_resources(&scene, world);
                *self = Self {
                    warnings,
                    ..Self::adopt(world, &self.loader, &scene, loaded)
                };
            }
        }
    }

    pub(crate) fn unload(&self, world: &mut World) {
        if self.world == world_id(world) {
            unload_patches(world, self.latest(), (self.order, &self.loader.prefix));
        }
        if let Some(entities) = change_scenes(world, |all: &mut LoadedScenes| all.unload(self.id)) {
            unload(world, &entities);
        }
    }
}

impl fmt::Debug for SceneInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneInstance")
            .field("scene", self.scene())
            .field("warnings", &self.warnings.len())
            .finish_non_exhaustive()
    }
}
