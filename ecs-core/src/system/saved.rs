//! What a save says of systems, so that every world runs the same ones after restoring it.

use super::definition::systems_named;
use super::{Scheduled, SystemSubmission, Systems};
use crate::dispatch::{Author, Entry, SystemKey};
use crate::world::{Stages, World};

/// What the components of a save do not tell of its systems.
#[derive(Clone, Default)]
pub struct SavedSystems {
    /// The first of those that scenes had started, each with how many the program added after it. The
    /// others follow from the components, in name order.
    pub started: Vec<(String, u32)>,
    /// The switches that the game had set otherwise than the program, in name order.
    pub switches: Vec<(String, bool)>,
    /// The seconds on each timer that is not at its start, in name order.
    pub timers: Vec<(String, f64)>,
    /// Only an exact save has these two: the systems of its components that did not run, and the switches
    /// of closures, by their place in the source.
    pub(crate) idle: Vec<String>,
    pub(crate) closures: Vec<(String, bool)>,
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
        wanted.retain(|(it, _)| !self.idle.iter().any(|name| it.is_called(name)));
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

/// Takes out the value that a save has for a system, under either of its `names`.
fn claim<T>(saved: &mut Vec<(String, T)>, names: &[String; 2]) -> Option<T> {
    let nth = saved.iter().position(|it| names.contains(&it.0))?;
    Some(saved.remove(nth).1)
}

impl World {
    fn system_entries(&self) -> impl Iterator<Item = &Entry<Scheduled>> {
        self.systems()
            .into_iter()
            .flat_map(|all| all.schedule.present())
    }

    /// What a save calls a system, unless that is a closure, and what another program's save may.
    /// A function that was added more than once has a number from its second time on.
    fn saved_names(&self, entry: &Entry<Scheduled>) -> Option<[String; 2]> {
        let (label, path) = (&entry.settings.label, entry.settings.path.as_ref()?);
        let namesakes = || {
            self.system_entries()
                .filter(|it| it.settings.label == *label)
        };
        let is_twin = |it: &Entry<Scheduled>| it.settings.path.as_ref() == Some(path);
        let number = match namesakes()
            .filter(|it| it.id < entry.id && is_twin(it))
            .count()
        {
            0 => String::new(),
            earlier => format!("#{}", earlier + 1),
        };
        let names = if namesakes().all(is_twin) {
            [label, path]
        } else {
            [path, label]
        };
        Some(names.map(|name| format!("{name}{number}")))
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

        let (mut switches, mut timers) = (
            of_scenes.unclaimed_switches.clone(),
            of_scenes.unclaimed_timers.clone(),
        );
        for entry in self.system_entries() {
            let switch = Some(entry.enabled.value).filter(|&it| it != entry.enabled.by_program);
            let elapsed = entry.timer.map(|it| it.elapsed).filter(|&it| it > 0.0);
            if (switch.is_some() || elapsed.is_some())
                && let Some([name, _]) = self.saved_names(entry)
            {
                switches.extend(switch.map(|it| (name.clone(), it)));
                timers.extend(elapsed.map(|it| (name, it)));
            }
        }
        switches.sort_unstable();
        timers.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        SavedSystems {
            started,
            switches,
            timers,
            ..SavedSystems::default()
        }
    }

    /// What an exact save says besides. A world that loads without starting systems says nothing of which are idle.
    pub(crate) fn exact_systems(&self, is_used: &dyn Fn(&str) -> bool) -> SavedSystems {
        let is_editing = self
            .systems()
            .is_some_and(|all| all.of_scenes.has_passed_over);
        let idle = systems_named(is_used)
            .into_iter()
            .filter(|it| !is_editing && self.system_of((it.id)()).is_none());
        let changed = self
            .closure_names()
            .into_iter()
            .filter(|(it, _)| it.enabled.value != it.enabled.by_program);
        SavedSystems {
            idle: idle.map(saved_name).collect(),
            closures: changed.map(|(it, name)| (name, it.enabled.value)).collect(),
            ..SavedSystems::default()
        }
    }

    /// The systems that have no name, each with its place in the source and how many from there came before it.
    fn closure_names(&self) -> Vec<(&Entry<Scheduled>, String)> {
        let mut all = Vec::from_iter(
            self.system_entries()
                .filter(|it| it.settings.path.is_none()),
        );
        all.sort_unstable_by_key(|it| (&it.settings.label, it.id));
        let places = all
            .chunk_by(|a, b| a.settings.label == b.settings.label)
            .flat_map(|it| it.iter().zip(1..));
        places
            .map(|(&it, nth): (_, u32)| (it, format!("{}#{nth}", it.settings.label)))
            .collect()
    }

    /// Takes the switch and the timer that the restored save has for a system.
    fn claim_settings(&mut self, id: SystemKey) -> (Option<bool>, Option<f64>) {
        let is_any = |all: &&Systems| {
            all.of_scenes.unclaimed_switches.len() + all.of_scenes.unclaimed_timers.len() > 0
        };
        let entry = self
            .systems()
            .filter(is_any)
            .and_then(|all| all.schedule.get(id));
        let Some(names) = entry.and_then(|it| self.saved_names(it)) else {
            return (None, None);
        };
        let saved = &mut self.systems_mut().of_scenes;
        (
            claim(&mut saved.unclaimed_switches, &names),
            claim(&mut saved.unclaimed_timers, &names),
        )
    }

    /// Gives those to a new system.
    pub(super) fn take_saved_settings(&mut self, id: SystemKey) {
        let (switch, elapsed) = self.claim_settings(id);
        if let Some(entry) = self.schedule().entry(id) {
            switch.map(|it| entry.set_enabled(it, Author::Game));
            entry
                .timer
                .iter_mut()
                .for_each(|it| it.elapsed = elapsed.unwrap_or(0.0));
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
        afresh: &[SystemKey],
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
        of_scenes.has_passed_over = false;
        of_scenes.unclaimed_switches.clear();
        of_scenes.unclaimed_timers.clear();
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

    /// Notes the systems of a file for the next save, and if it `starts` any, starts those that the world lacks.
    pub(crate) fn start_saved_systems(
        &mut self,
        saved: &SavedSystems,
        is_used: &dyn Fn(&str) -> bool,
        starts: bool,
    ) {
        if !starts {
            self.world().systems_mut().of_scenes.has_passed_over = true;
        }
        for (name, later) in &saved.started {
            let listed = &mut self.world().systems_mut().of_scenes.listed;
            if listed.iter().all(|it| it.0 != *name) {
                listed.push((name.clone(), *later));
            }
        }
        saved
            .wanted(is_used)
            .into_iter()
            .filter(|_| starts)
            .for_each(|(it, _)| self.start_and_notify(it));
    }

    /// The second half of a restore: gives the systems the order, the switches and the timers of the file.
    pub(crate) fn arrange_saved_systems(
        &mut self,
        saved: &SavedSystems,
        is_used: &dyn Fn(&str) -> bool,
    ) {
        let world = self.world();
        if world.systems.is_none() && saved.switches.is_empty() && saved.timers.is_empty() {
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

        all.of_scenes.unclaimed_switches.clone_from(&saved.switches);
        all.of_scenes.unclaimed_timers.clone_from(&saved.timers);
        let (mut switches, mut timers) = (Vec::new(), Vec::new());
        for id in Vec::from_iter(all.schedule.present().map(|it| it.id)) {
            let (switch, elapsed) = world.claim_settings(id);
            switches.extend(switch.map(|it| (id, it)));
            timers.extend(elapsed.map(|it| (id, it)));
        }
        for (entry, name) in world.closure_names() {
            switches.extend(
                saved
                    .closures
                    .iter()
                    .find(|it| it.0 == name)
                    .map(|it| (entry.id, it.1)),
            );
        }
        world.set_timers(&timers);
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
