use std::fmt;

use ecs_core::__private::{SceneRecord, find_restored, stand_in};
use ecs_core::format::Metadata;
use ecs_core::{Entity, World};

use super::SceneLoader;
use crate::diagnostic::Diagnostic;
use crate::scene::Scene;

/// What one load put into a world: the handle for unloading and reloading it.
///
/// It belongs to that world, and finds its named entities again after a restore. Dropping it
/// changes nothing in the world, and frees the text of the scene.
pub struct SceneInstance {
    pub(super) scene: Scene,
    pub(crate) loader: SceneLoader,
    /// One for each entity of `scene`.
    pub(super) entities: Vec<Entity>,
    pub(super) record: SceneRecord,
    /// Whether it is a restored save, which holds a game and not a level.
    pub(super) is_restored_save: bool,
    pub(super) warnings: Vec<Diagnostic>,
}

impl SceneInstance {
    /// The scene's entities in file order, as of the latest load, reload or [`rebind`](Self::rebind).
    /// Some may have died since.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The warnings of the load, or of the latest reload, in file order.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The scene as it was last applied.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Finds the scene's entities again by their names, after a restore has replaced them.
    ///
    /// `reload` and `unload` do so themselves. Call this to bring [`entities`](Self::entities) up to
    /// date, to move the instance to another world, or to use it again after an `unload`.
    pub fn rebind(&mut self, world: &World) {
        if !self.record.belongs_to(world) {
            self.entities = stand_ins(&self.scene);
        }
        self.entities = self.found_by(world, World::find);
        if !self.record.belongs_to(world) || self.record.is_unloaded(world) {
            self.record = new_record(&self.loader, &self.scene, world);
            self.record.adopt(world);
        }
    }

    pub(super) fn adopt(loader: &SceneLoader, scene: &Scene, world: &World) -> Self {
        let mut instance = Self {
            scene: scene.clone(),
            loader: loader.clone(),
            entities: stand_ins(scene),
            record: new_record(loader, scene, world),
            is_restored_save: false,
            warnings: Vec::new(),
        };
        instance.rebind(world);
        instance.record.adopt(world);
        instance
    }

    /// Its entities in its own world. An entity that the game has made under the name of a dead one
    /// is not the scene's.
    pub(super) fn current_entities(&self, world: &World) -> Vec<Entity> {
        self.found_by(world, find_restored)
    }

    fn found_by(&self, world: &World, find: fn(&World, &str) -> Option<Entity>) -> Vec<Entity> {
        let nodes = self.scene.index().entities.iter();
        let found = nodes.zip(&self.entities).map(|(node, &entity)| {
            let is_lost = node.named && !world.is_alive(entity);
            let name =
                is_lost.then(|| [&self.loader.prefix, self.scene.text_of(node.key)].concat());
            name.and_then(|name| find(world, &name)).unwrap_or(entity)
        });
        found.collect()
    }

    pub(crate) fn unload(&self, world: &mut World) {
        if self.record.belongs_to(world) && !self.record.is_unloaded(world) {
            let entities = self.current_entities(world);
            self.record.unload(world, &entities);
        }
    }
}

fn stand_ins(scene: &Scene) -> Vec<Entity> {
    let nodes = scene.index().entities.iter();
    nodes
        .map(|node| stand_in(scene.text_of(node.key)))
        .collect()
}

pub(super) fn new_record(loader: &SceneLoader, scene: &Scene, world: &World) -> SceneRecord {
    SceneRecord::new(world, metadata(scene), names(loader, scene))
}

pub(super) fn metadata(scene: &Scene) -> Metadata {
    Metadata::new(scene.index().metadata.clone())
}

/// The names that the scene's entities have in a world.
pub(super) fn names(loader: &SceneLoader, scene: &Scene) -> impl Iterator<Item = String> {
    let named = scene.index().entities.iter().filter(|node| node.named);
    named.map(|node| [&loader.prefix, scene.text_of(node.key)].concat())
}

pub(super) fn is_save(scene: &Scene) -> bool {
    scene.index().is_save
}

impl fmt::Debug for SceneInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneInstance")
            .field("scene", &self.scene)
            .field("warnings", &self.warnings.len())
            .finish_non_exhaustive()
    }
}
