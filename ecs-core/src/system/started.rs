//! The systems that scenes have started, and the switches and timers of all, which a rollback puts back.

use super::SystemSubmission;

use crate::dispatch::{Author, SceneLoaderEvents, Setting, SystemKey, Turn};
use crate::world::{Stages, World};

/// A system that a scene has started.
#[derive(Clone, Copy)]
pub(super) struct Started {
    pub(super) id: SystemKey,
    pub(super) submission: &'static SystemSubmission,
    pub(super) turn: Turn,
}

#[derive(Clone, Default)]
pub(super) struct SceneSystems {
    /// In the order of their turns.
    pub(super) running: Vec<Started>,
    /// Those that a restore has stopped, though a prefab has their component. Each starts again once an
    /// entity has that.
    pub(super) waiting: Vec<&'static SystemSubmission>,
    /// What files have said of systems, also of those that this world lacks: see `SavedSystems`.
    pub(super) listed: Vec<(String, u32)>,
    pub(super) unclaimed_switches: Vec<(String, bool)>,
    pub(super) unclaimed_timers: Vec<(String, f64)>,
    /// Whether a restore has left any of those unstarted, which is rare.
    pub(super) has_passed_over: bool,
}

impl SceneSystems {
    pub(super) fn forget(&mut self, id: SystemKey) {
        for gone in self.running.extract_if(.., |it| it.id == id) {
            self.listed
                .retain(|(name, _)| !gone.submission.is_called(name));
        }
    }
}

impl SystemSubmission {
    /// Whether a save means it by this name.
    pub(super) fn is_called(&self, name: &str) -> bool {
        name == self.type_name() || name == (self.path)()
    }
}

/// What a snapshot holds of systems.
#[derive(Default)]
pub(crate) struct SystemsCopy {
    of_scenes: SceneSystems,
    /// Those that have ever been set, in the order of their ids.
    switches: Vec<(SystemKey, Setting<bool>)>,
    timers: Vec<(SystemKey, f64)>,
}

const NEVER_SET: Setting<bool> = Setting::new(true);

impl SystemsCopy {
    fn switch(&self, id: SystemKey) -> Setting<bool> {
        let found = self.switches.binary_search_by_key(&id, |it| it.0);
        found.map_or(NEVER_SET, |nth| self.switches[nth].1)
    }
}

impl Stages<'_> {
    pub(super) fn start_and_notify(&mut self, submission: &'static SystemSubmission) {
        if self.start_scene_system(submission, None) {
            let system = submission.type_name();
            self.run(|world| world.deliver(SceneLoaderEvents::SystemCreated { system }));
        }
    }

    /// Returns whether it has been started. One that a rollback brings back gets its old id.
    fn start_scene_system(
        &mut self,
        submission: &'static SystemSubmission,
        old_id: Option<SystemKey>,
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
        let world = self.world();
        world.schedule().returning = old_id;
        let id = world.schedule().next_id();
        let author = std::mem::replace(&mut world.author, Author::Starting(id));
        let outer = world.bus.set_starting(Some(id));
        self.run(add);
        let world = self.world();
        world.bus.set_starting(outer);
        (world.schedule().returning, world.author) = (None, author);
        if let Some(turn) = world.schedule().entry(id).map(|entry| entry.turn) {
            world.systems_mut().of_scenes.running.push(Started {
                id,
                submission,
                turn,
            });
        }
        true
    }

    /// Stops the systems of scenes that fail the test, last first.
    pub(super) fn retain_scene_systems(&mut self, keep: impl Fn(&Started) -> bool) {
        for started in self
            .world()
            .scene_systems()
            .to_vec()
            .iter()
            .rev()
            .filter(|it| !keep(it))
        {
            self.run(|world| world.shut_down_system(started.id));
        }
    }

    /// Puts back the systems of scenes. `prepare` runs before the first of them starts.
    pub(crate) fn roll_back_scene_systems(
        &mut self,
        copy: &SystemsCopy,
        prepare: impl FnOnce(&mut Self),
    ) {
        let has = |list: &[Started], id| list.iter().any(|it| it.id == id);
        self.retain_scene_systems(|it| has(&copy.of_scenes.running, it.id));
        let mut prepare = Some(prepare);
        for started in &copy.of_scenes.running {
            if !has(self.world().scene_systems(), started.id) {
                prepare.take().into_iter().for_each(|prepare| prepare(self));
                self.start_scene_system(started.submission, Some(started.id));
                if let Some(entry) = self.world().schedule().entry(started.id) {
                    entry.enabled = copy.switch(started.id);
                }
            }
        }
        let world = self.world();
        if world.systems.is_some() {
            let mut of_scenes = copy.of_scenes.clone();
            of_scenes
                .running
                .retain(|it| has(world.scene_systems(), it.id));
            of_scenes
                .running
                .iter()
                .for_each(|it| world.schedule().set_turn(it.id, it.turn));
            world.systems_mut().of_scenes = of_scenes;
        }
    }

    /// Starts the waiting systems whose component an entity has by now.
    #[cold]
    pub(super) fn start_waiting_systems(&mut self) {
        let world = self.world();
        let mut waiting = std::mem::take(&mut world.systems_mut().of_scenes.waiting);
        let due = Vec::from_iter(waiting.extract_if(.., |system| {
            let tables = world
                .storage
                .tables
                .all()
                .iter()
                .filter(|it| !it.entities().is_empty());
            tables
                .flat_map(|table| table.types())
                .any(|it| it.name() == system.scene_name)
        }));
        world.systems_mut().of_scenes.waiting = waiting;
        due.into_iter().for_each(|it| self.start_and_notify(it));
    }
}

impl World {
    pub(super) fn scene_systems(&self) -> &[Started] {
        self.systems().map_or(&[], |all| &all.of_scenes.running)
    }

    pub(crate) fn copy_systems(&self) -> SystemsCopy {
        self.systems()
            .map_or_else(SystemsCopy::default, |all| SystemsCopy {
                of_scenes: all.of_scenes.clone(),
                timers: all
                    .schedule
                    .present()
                    .filter_map(|it| Some((it.id, it.timer?.elapsed)))
                    .collect(),
                switches: all
                    .schedule
                    .present()
                    .filter(|it| it.enabled != NEVER_SET)
                    .map(|it| (it.id, it.enabled))
                    .collect(),
            })
    }

    /// Gives each system's switch the value that `value` says, as the game would.
    pub(super) fn set_switches(&mut self, value: impl Fn(SystemKey, &Setting<bool>) -> bool) {
        let entries = self
            .systems()
            .into_iter()
            .flat_map(|all| all.schedule.present());
        let changed = entries.filter(|it| value(it.id, &it.enabled) != it.enabled.value);
        for (id, enabled) in Vec::from_iter(changed.map(|it| (it.id, !it.enabled.value))) {
            self.set_enabled_by_id(id, enabled, Author::Game);
        }
    }

    /// A timer that is not listed starts again.
    pub(super) fn set_timers(&mut self, timers: &[(SystemKey, f64)]) {
        if self.systems.is_some() {
            for entry in &mut self.schedule().entries {
                if let Some(timer) = &mut entry.timer {
                    timer.elapsed = timers
                        .iter()
                        .find(|it| it.0 == entry.id)
                        .map_or(0.0, |it| it.1);
                }
            }
        }
    }

    pub(crate) fn roll_back_switches_and_timers(&mut self, copy: &SystemsCopy) {
        self.set_timers(&copy.timers);
        self.set_switches(|id, switch| switch.rolled_back(&copy.switch(id)));
    }
}
