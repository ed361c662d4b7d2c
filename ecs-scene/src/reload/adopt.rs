//! Binding a scene to entities that are in a world already.

use std::sync::Arc;

use ecs_core::World;
use ecs_core::reflect::Problem;
use ecs_core::scene_support::{ImportMode, exists, scenes};
use foldhash::HashSet;

use crate::diagnostic::{Diagnostic, SceneError, quoted};
use crate::load::loaded::{LoadedScene, LoadedScenes, next_id};
use crate::load::parents::Parents;
use crate::load::stage::Stage;
use crate::load::{SceneInstance, SceneLoader};
use crate::parse::Scene;
use crate::prefab::{Expanded, Purpose};

impl SceneLoader {
    /// Binds a scene to the entities of its names that `world` has already, and changes none of them.
    ///
    /// This is how a restored game gets a newer level: adopt the level that the save was played in,
    /// and [`reload`](crate::SceneExt::reload) the newer one. An entity that the world lacks counts
    /// as destroyed by the game, and so does one that is known to be another scene's. An unnamed one is found
    /// if the restored save lists it.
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
    /// Lists every mistake in the scene. A reference may name an entity that is gone. It is also an error
    /// if a prefab from another file has changed since the game was saved, since a reload could not tell how.
    pub fn adopt(&self, scene: &Scene, world: &World) -> Result<SceneInstance, SceneError> {
        let scene = &*scene.in_text(self.max_file_size)?;
        let expand = |order| {
            let scene = Arc::new(self.expand(scene, world, order, Purpose::Adopt).0);
            (LoadedScene::without_entities(&scene, self), scene)
        };
        let mut order = next_id();
        let (mut loaded, mut scene) = expand(order);
        // It stands for an earlier load of the level, if there was one, so that load's patches are its own.
        let all = scenes::<LoadedScenes>(world).unwrap_or_default();
        if let Some(earlier) = all.counterpart(&loaded, world).filter(|it| it.order > 0) {
            order = earlier.order;
            if !all.sources.patched_by(order).is_empty() {
                (loaded, scene) = expand(order);
            }
        }
        drop(all);
        loaded.order = order;
        loaded.find_resources(&scene, world);
        // A reload compares values with these. One that cannot be read would reset its component.
        let mut scratch = World::new();
        let mut stage = Stage::new(self, &scene, &mut scratch, ImportMode::Load);
        stage.resources = loaded.resources.clone();
        stage
            .problems
            .extend(changed_prefabs(&scene, &loaded, world));
        let nodes = &scene.index().entities;
        nodes.iter().for_each(|node| stage.declare(node));
        for nth in 0..nodes.len() {
            let entries = stage.entries(nth);
            stage.check(entries, Some(&|_| true));
        }
        let entries = stage.resource_entries();
        stage.check(entries, Some(&|_| true));
        Parents::new(&scene).refuse_cycles(&mut stage.problems);

        let warnings = stage.conclude()?;
        drop(stage);
        let mut instance = SceneInstance::adopt(world, self, &scene, loaded);
        instance.warnings = warnings;
        if nodes.iter().any(|it| it.named)
            && !instance.entities().iter().any(|&it| exists(world, it))
        {
            let help = "adopt a scene after the restore, with the prefix that it was loaded with";
            let note = Problem::warning(0..0, "the world has none of this scene's entities");
            let note = Diagnostic::new(scene.source(), note.with_help(help.to_owned()));
            log::warn!("{note:#}");
            instance.warnings.insert(0, note);
        }
        Ok(instance)
    }
}

/// An error for each prefab from another file that is not the one that the world's entities were made from.
fn changed_prefabs(scene: &Expanded, loaded: &LoadedScene, world: &World) -> Vec<Problem> {
    let all = scenes::<LoadedScenes>(world).unwrap_or_default();
    let changed = HashSet::from_iter(
        all.counterpart(loaded, world)
            .into_iter()
            .flat_map(|it| loaded.changed_prefabs(it)),
    );
    let borrowed = scene
        .borrowed
        .iter()
        .filter(|it| changed.contains(&*it.name));
    let errors = borrowed.take(20).map(|prefab| {
        let (name, files) = (quoted(&prefab.name), &prefab.files);
        let message = format!(
            "the prefab {name}, from {files}, has changed since this game was played with it"
        );
        let help = "adopt the level with the files that it had then, so that the reload \
                    can tell what is new; keep those beside it, or supply them through \
                    `SceneLoader::includes`";
        Problem::error(0..0, message).with_help(help.to_owned())
    });
    errors.collect()
}
