//! What a load, a reload or an unload does to a world's prefabs.

use std::sync::{Arc, Weak};

use ecs_core::World;
use ecs_core::scene_support::{PrefabChanges, change_scenes, scenes};
use foldhash::HashSet;

use super::definitions::has_content;
use super::resolve::resolve;
use crate::diagnostic::Diagnostic;
use crate::load::loaded::LoadedScenes;
use crate::parse::Scene;
use crate::prefab::{Contribution, Expanded, SourceView, Sources, file_id};

/// The prefabs and patches of a scene, resolved against those of a world and not yet given to it.
#[derive(Default)]
pub(crate) struct Content {
    /// The prefabs as the scene's own entities see them.
    pub seen: PrefabChanges,
    /// Those that the world gets. They differ where a later scene has replaced one of this scene's.
    pub changes: PrefabChanges,
    /// The names of the components in its prefabs and patches, which start systems.
    pub component_names: Vec<String>,
    /// What it breaks in the prefabs of other scenes.
    pub elsewhere: Vec<Diagnostic>,
    pub(super) own: Contribution,
    pub(super) uses: Vec<(Arc<str>, Arc<str>)>,
}

impl Content {
    /// Keeps its definitions and patches for later changes.
    pub fn keep_sources(self, world: &World, scene: &Weak<Expanded>) {
        let is_empty = self.own.files.is_empty() && self.own.former_file.is_none();
        change_scenes(world, |all: &mut LoadedScenes| {
            if !is_empty || !all.sources.patched_by(self.own.order).is_empty() {
                Arc::make_mut(&mut all.sources).apply(self.own, self.uses, scene);
            }
        });
    }
}

pub(crate) fn sources(world: &World) -> Arc<Sources> {
    scenes::<LoadedScenes>(world)
        .unwrap_or_default()
        .sources
        .clone()
}

/// Takes away the patches of the scene with this order. That cannot be refused, so what it breaks is logged.
pub(crate) fn unload_patches(world: &mut World, scene: &Scene, (order, prefix): (u64, &str)) {
    let (sources, scene) = (sources(world), scene.unexpanded());
    let own = Contribution {
        order,
        former_file: has_content(&scene).then(|| file_id(&scene, prefix)),
        ..Contribution::default()
    };
    if own.former_file.is_none() && sources.patched_by(order).is_empty() {
        return;
    }
    let resolution = resolve(
        SourceView {
            sources: &sources,
            own: &own,
            is_on_top: false,
        },
        None,
        world,
        true,
    );
    resolution
        .elsewhere
        .iter()
        .for_each(|problem| log::warn!("{problem:#}"));
    let (changes, uses) = (resolution.library.changes, resolution.uses);
    changes.apply(world, HashSet::default());
    // While they are shared, a change would copy them.
    drop(sources);
    Content {
        own,
        uses,
        ..Content::default()
    }
    .keep_sources(world, &Weak::new());
}
