//! Binding a scene to entities that are in a world already.

use ecs_core::World;
use ecs_core::reflect::Problem;
use ecs_core::scene_support::ImportMode;

use crate::diagnostic::SceneError;
use crate::load::parents::Parents;
use crate::load::stage::Stage;
use crate::load::{SceneInstance, SceneLoader};
use crate::parse::Scene;

impl SceneLoader {
    /// Binds a scene to the entities of its names that `world` has already, and changes none of them.
    ///
    /// This is how a restored game gets a newer level: adopt the level that the save was played in,
    /// and [`reload`](crate::SceneExt::reload) the newer one. An entity that the world lacks counts
    /// as destroyed by the game, and an unnamed one cannot be found.
    ///
    /// ```
    /// use ecs_scene::prelude::*;
    ///
    /// let old = Scene::parse(r#"{ "entities": { "Door": {} } }"#)?;
    /// let new = Scene::parse(r#"{ "entities": { "Door": { "tags": ["locked"] } } }"#)?;
    /// let mut world = World::new();
    /// let door = world.create_entity("Door").unwrap().id();
    ///
    /// let mut level = SceneLoader::new().adopt(&old, &world)?;
    /// world.reload(&mut level, &new)?;
    /// assert!(world.has_tag(door, "locked"));
    /// # Ok::<(), SceneError>(())
    /// ```
    ///
    /// # Errors
    /// Lists every mistake in the scene. A reference may name an entity that is gone.
    pub fn adopt(&self, scene: &Scene, world: &World) -> Result<SceneInstance, SceneError> {
        let scene = self.expand(scene, world, None);
        // A reload compares values with these. One that cannot be read would reset its component.
        let mut scratch = World::new();
        let mut stage = Stage::new(self, &scene, &mut scratch, ImportMode::Load);
        let nodes = &scene.index().entities;
        nodes.iter().for_each(|node| stage.declare(node));
        for nth in 0..nodes.len() {
            let entries = stage.entries(nth);
            stage.check(entries, Some(&|_| true));
        }
        let entries = stage.resource_entries();
        stage.check(entries, Some(&|_| true));
        Parents::new(&scene).refuse_cycles(&mut stage.problems);

        let named = (0..nodes.len()).filter(|&nth| nodes[nth].named);
        let mut names = named
            .map(|nth| [&self.prefix, scene.key(nth)].concat())
            .peekable();
        if names.peek().is_some() && names.all(|name| world.find(&name).is_none()) {
            let help = "adopt a scene after the restore, with the prefix that it was loaded with";
            let note = Problem::warning(0..0, "the world has none of this scene's entities");
            stage.notes.push(note.with_help(help.to_owned()));
        }
        let warnings = stage.conclude()?;
        drop(stage);
        let mut instance = SceneInstance::adopt(world, self, scene);
        instance.warnings = warnings;
        Ok(instance)
    }
}
