//! Restoring a binary save, with the handles and the orders that it had.

use std::sync::Arc;

use ecs_core::World;
use ecs_core::scene_support::{ImportMode, SavedColumns};

use super::expand::Content;
use super::loaded::{GivenResources, next_id};
use super::stage::Stage;
use super::{SceneInstance, SceneLoader};
use crate::diagnostic::SceneError;
use crate::parse::{Scene, damaged};
use crate::prefab::Expanded;

impl SceneLoader {
    /// What cannot be read straight from its column is read as JSON, as in any other save.
    pub(super) fn restore_exactly(
        &self,
        scene: &Scene,
        columns: &Arc<SavedColumns>,
        world: &mut World,
    ) -> Result<SceneInstance, SceneError> {
        let (mut plan, whole) = (columns.plan(), Arc::new(Expanded::plain(scene.clone())));
        let resources = GivenResources::default().for_scene(scene, world, |_| false);
        loop {
            let (json, slots) = scene.converted(columns, Some(&plan), self.max_file_size)?;
            let json = Expanded::plain(json);
            let mut stage = Stage::new(self, &json, world, ImportMode::Restore);
            let reserved = stage.import.restore_exactly(columns, &slots);
            let (all, in_json) =
                reserved.map_err(|cause| damaged(scene.source().name(), &cause))?;
            (stage.entities, stage.resources) = (in_json, resources.clone());
            (0..slots.len()).for_each(|nth| stage.fill(nth));
            stage.fill_resources();
            if stage.import.read_columns(&mut plan) {
                return self.commit(
                    stage,
                    (&whole, all),
                    Content::default(),
                    (next_id(), ImportMode::Restore),
                );
            }
        }
    }
}
