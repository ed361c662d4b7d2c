//! What a save says of systems, so that every world runs the same ones after restoring it.

use super::definition::systems_named;
use super::{Scheduled, SystemSubmission};
use crate::dispatch::{Author, Entry, SystemId};
use crate::world::{Stages, World};

/// What the components of a save do not tell of its systems.
#[derive(Clone, Default)]
pub struct SavedSystems {
    /// The first of those that scenes had started, each with how many the program added after it. The
    /// others follow from the components, in name order.
    pub started: Vec<(String, u32)>,
    /// The switches that the game had set otherwise than the program, in name order.
    pub switches: Vec<(String, bool)>,
}

impl SavedSystems {
    /// The systems that a file starts, in order. `is_used` tells the names of its components.
    fn wanted(&self, is_used: &dyn Fn(&str) -> bool) -> Vec<(&'static SystemSubmission, u32)> {
        let mut rest = systems_named(|name| !self.started.is_empty() || is_used(name));
        let mut wanted = Vec::new();
        for (name, later) in &self.started {
            wanted.extend(
                rest.extract_if(.., |it| it.is_called(name))
                    .map(|it| (it, *later)),
            );
        }
        wanted.extend(
            rest.into_iter()
                .filter(|it| is_used(it.scene_name))
                .map(|it| (it, 0)),
        );
        wanted
    }
}

/// A type's short name survives a move to another module, so the path stands only where that is ambiguous.
fn saved_name(system: &SystemSubmission) -> String {
    let namesakes = systems_named(|_| true)
        .into_iter()
        .filter(|it| it.type_name() == system.type_name());
    if namesakes.count() > 1 {
        (system.path)()
    } else {
        system.type_name()
    }
    .to_owned()
}

fn switch_in(switches: &[(String, bool)], entry: &Entry<Scheduled>) -> Option<usize> {
    let names = [entry.settings.path, &entry.settings.label];
    entry
        .settings
        .type_id
        .and(switches.iter().position(|it| names.contains(&&*it.0)))
}

impl World {
    fn system_entries(&self) -> impl Iterator<Item = &Entry<Scheduled>> {
        self.systems()
            .into_iter()
            .flat_map(|all| all.schedule.present())
    }

    /// `is_used` tells the names of the components in the save.
    pub(crate) fn saved_systems(&self, is_used: &dyn Fn(&str) -> bool) -> SavedSystems {
        let Some(of_scenes) = self.systems().map(|all| &all.of_scenes) else {
            return SavedSystems::default();
        };
        let mut started = of_scenes.listed.clone();
        for system in &of_scenes.running {
            let later = self
                .system_entries()
                .filter(|it| it.settings.is_programs && it.turn > system.turn);
            let later = later.count() as u32;
            match started
                .iter_mut()
                .find(|it| system.submission.is_called(&it.0))
            {
                Some(listed) => listed.1 = later.max(listed.1),
                None => started.push((saved_name(system.submission), later)),
            }
        }
        let mut implied = systems_named(|name| !started.is_empty() && is_used(name));
        while let Some((name, 0)) = started.last()
            && let Some(nth) = implied.iter().position(|it| it.is_called(name))
        {
            implied.truncate(nth);
            started.pop();
        }

        let mut switches = of_scenes.unclaimed_switches.clone();
        for entry in self
            .system_entries()
            .filter(|it| it.enabled.value != it.enabled.by_program)
        {
            let settings = &entry.settings;
            let namesakes = self
                .system_entries()
                .filter(|it| it.settings.label == settings.label);
            let name = if namesakes.count() > 1 {
                settings.path
            } else {
                &settings.label
            };
            switches.extend(
                settings
                    .type_id
                    .map(|_| (name.to_owned(), entry.enabled.value)),
            );
        }
        switches.sort_unstable();
        SavedSystems { started, switches }
    }

    /// Gives a new system the switch that the restored save has for it.
    pub(super) fn take_saved_switch(&mut self, id: SystemId) {
        let all = self.systems_mut();
        let switches = &mut all.of_scenes.unclaimed_switches;
        if let Some(entry) = all.schedule.entry(id)
            && let Some(nth) = switch_in(switches, entry)
        {
            entry.enabled.set(switches.remove(nth).1, Author::Game);
        }
    }
}

impl Stages<'_> {
    /// The first half of a restore: stops the systems of scenes that the file does not have, and those
    /// that must start `afresh`. `is_in_prefab` tells the names of the components in prefabs.
    pub(crate) fn stop_unsaved_systems(
        &mut self,
        saved: &SavedSystems,
        is_used: &dyn Fn(&str) -> bool,
        is_in_prefab: &dyn Fn(&str) -> bool,
        afresh: &[SystemId],
    ) {
        if self.world().systems.is_none() {
            return;
        }
        let wanted = saved.wanted(is_used);
        let is_wanted =
            |system: &SystemSubmission| wanted.iter().any(|it| std::ptr::eq(it.0, system));
        let of_scenes = &mut self.world().systems_mut().of_scenes;
        of_scenes
            .waiting
            .extend(of_scenes.running.iter().map(|it| it.submission));
        of_scenes
            .waiting
            .retain(|it| !is_wanted(it) && is_in_prefab(it.scene_name));
        of_scenes.listed.clear();
        of_scenes.unclaimed_switches.clear();
        self.retain_scene_systems(|it| is_wanted(it.submission) && !afresh.contains(&it.id));
    }

    /// Whether [`start_saved_systems`](Self::start_saved_systems) would start any.
    pub(crate) fn lacks_systems(
        &mut self,
        saved: &SavedSystems,
        is_used: &dyn Fn(&str) -> bool,
    ) -> bool {
        let world = self.world();
        saved
            .wanted(is_used)
            .iter()
            .any(|(it, _)| world.system_of((it.id)()).is_none())
    }

    /// Starts the systems of a file that the world lacks.
    pub(crate) fn start_saved_systems(
        &mut self,
        saved: &SavedSystems,
        is_used: &dyn Fn(&str) -> bool,
    ) {
        for (name, later) in &saved.started {
            let listed = &mut self.world().systems_mut().of_scenes.listed;
            if listed.iter().all(|it| it.0 != *name) {
                listed.push((name.clone(), *later));
            }
        }
        saved
            .wanted(is_used)
            .into_iter()
            .for_each(|(it, _)| self.start_and_notify(it));
    }

    /// The second half of a restore: gives the systems the order and the switches of the file.
    pub(crate) fn arrange_saved_systems(
        &mut self,
        saved: &SavedSystems,
        is_used: &dyn Fn(&str) -> bool,
    ) {
        let world = self.world();
        if world.systems.is_none() && saved.switches.is_empty() {
            return;
        }
        let programs = world.system_entries().filter(|it| it.settings.is_programs);
        let mut turns = Vec::from_iter(programs.map(|it| it.turn.0));
        turns.push(world.schedule().next_id().0);
        turns.sort_unstable();
        let all = world.systems_mut();
        for (nth, (system, later)) in (0..).zip(saved.wanted(is_used)) {
            let running = all.of_scenes.running.iter_mut();
            for started in running.filter(|it| std::ptr::eq(it.submission, system)) {
                started.turn = (turns[(turns.len() - 1).saturating_sub(later as usize)], nth);
                all.schedule.set_turn(started.id, started.turn);
            }
        }
        all.of_scenes.running.sort_by_key(|it| it.turn);

        let (mut unclaimed, mut switches) = (saved.switches.clone(), Vec::new());
        for entry in all.schedule.present() {
            switches.extend(
                switch_in(&unclaimed, entry).map(|nth| (entry.id, unclaimed.remove(nth).1)),
            );
        }
        all.of_scenes.unclaimed_switches = unclaimed;
        self.run(|world| {
            world.set_switches(|id, switch| {
                switches
                    .iter()
                    .find(|it| it.0 == id)
                    .map_or(switch.by_program, |it| it.1)
            });
        });
    }
}
