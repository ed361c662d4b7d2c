//! The systems that scenes have started, which a rollback puts back.

use super::SystemSubmission;
use super::definition::systems_named;
use crate::dispatch::SceneLoaderEvents;
use crate::world::{Stages, World};

impl Stages<'_> {
    /// Starts each system that the world lacks, and whose component name passes the test.
    pub(crate) fn start_scene_systems(&mut self, is_used: impl Fn(&str) -> bool) {
        for submission in systems_named(is_used) {
            if self.start_scene_system(submission) {
                let system = submission.type_name();
                self.run(|world| world.deliver(SceneLoaderEvents::SystemCreated { system }));
            }
        }
    }

    /// Returns whether it has been started.
    fn start_scene_system(&mut self, submission: &'static SystemSubmission) -> bool {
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
        self.run(add);
        if let Some(id) = self
            .world()
            .system_of((submission.id)())
            .map(|entry| entry.id)
        {
            self.world().systems_mut().started.push((id, submission));
        }
        true
    }

    /// Makes these the systems that scenes have started.
    pub(crate) fn set_scene_systems(&mut self, wanted: &[&'static SystemSubmission]) {
        let started = self.world().systems().map(|all| all.started.clone());
        for (id, submission) in started.into_iter().flatten().rev() {
            if !wanted.iter().any(|other| std::ptr::eq(*other, submission)) {
                self.run(|world| world.shut_down_system(id));
            }
        }
        for submission in wanted {
            self.start_scene_system(submission);
        }
    }
}

impl World {
    /// The systems that scenes have started, oldest first.
    pub(crate) fn scene_systems(&self) -> Vec<&'static SystemSubmission> {
        let started = self.systems().into_iter().flat_map(|all| &all.started);
        started.map(|&(_, submission)| submission).collect()
    }
}
