//! The systems that scenes have started, which a rollback puts back.

use super::SystemSubmission;
use super::definition::systems_named;
use crate::dispatch::{SceneLoaderEvents, SystemId};
use crate::world::{Stages, World};

pub(crate) type SceneSystem = (SystemId, &'static SystemSubmission);

impl Stages<'_> {
    /// Starts each system that the world lacks, and whose component name passes the test.
    pub(crate) fn start_scene_systems(&mut self, is_used: impl Fn(&str) -> bool) {
        for submission in systems_named(is_used) {
            if self.start_scene_system(submission, None) {
                let system = submission.type_name();
                self.run(|world| world.deliver(SceneLoaderEvents::SystemCreated { system }));
            }
        }
    }

    /// Returns whether it has been started. One that a rollback brings back gets its old id.
    pub(crate) fn start_scene_system(
        &mut self,
        submission: &'static SystemSubmission,
        old_id: Option<SystemId>,
    ) -> bool {
        if self.world().system_of((submission.id)()).is_some() {
            return false;
        }
        let Some(add) = submission.add else {
            log::warn!(
                "a scene cannot start {}, which has no `Default`; derive that, or add the system \
                 before loading",
                submission.type_name()
            );
            return false;
        };
        self.world().schedule().returning = old_id;
        let id = self.world().schedule().next_id();
        let outer = self.world().bus.set_starting(Some(id));
        self.run(add);
        let world = self.world();
        world.bus.set_starting(outer);
        world.schedule().returning = None;
        if world.schedule().entry(id).is_some() {
            world.systems_mut().started.push((id, submission));
        }
        true
    }

    /// Stops the systems that scenes have started, but for the `wanted`. Returns those that it lacks.
    pub(crate) fn keep_scene_systems(&mut self, wanted: &[SceneSystem]) -> Vec<SceneSystem> {
        let started = self.world().scene_systems();
        let lacks = |list: &[SceneSystem], id| list.iter().all(|it| it.0 != id);
        for &(id, _) in started.iter().rev().filter(|it| lacks(wanted, it.0)) {
            self.run(|world| world.shut_down_system(id));
        }
        let missing = wanted.iter().filter(|it| lacks(&started, it.0));
        missing.copied().collect()
    }
}

impl World {
    /// The systems that scenes have started, oldest first.
    pub(crate) fn scene_systems(&self) -> Vec<SceneSystem> {
        self.systems()
            .map_or_else(Vec::new, |all| all.started.clone())
    }
}
