use std::fmt;

use ecs_core::format::{self, Metadata};
use ecs_core::{Entity, World};

use super::SceneLoader;
use crate::diagnostic::Diagnostic;
use crate::scene::Scene;

/// What one load put into a world: the handle for unloading and reloading it.
///
/// Dropping it changes nothing in the world, and frees the text of the scene.
pub struct SceneInstance {
    pub(super) scene: Scene,
    pub(crate) loader: SceneLoader,
    /// One for each entity of `scene`.
    pub(super) entities: Vec<Entity>,
    pub(super) metadata: Metadata,
    pub(super) warnings: Vec<Diagnostic>,
}

impl SceneInstance {
    /// The scene's entities in file order. Some may have died since.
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
    /// A restore kills every handle. Call this to go on reloading a level into the restored game.
    pub fn rebind(&mut self, world: &World) {
        for (node, entity) in self.scene.index().entities.iter().zip(&mut self.entities) {
            if node.named && !world.is_alive(*entity) {
                let name = format!("{}{}", self.loader.prefix, self.scene.text_of(node.key));
                *entity = world.find(&name).unwrap_or(*entity);
            }
        }
    }

    pub(crate) fn unload(&self, world: &mut World) {
        format::unload(world, &self.entities, &self.metadata);
    }
}

impl fmt::Debug for SceneInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneInstance")
            .field("scene", &self.scene)
            .field("warnings", &self.warnings.len())
            .finish_non_exhaustive()
    }
}
