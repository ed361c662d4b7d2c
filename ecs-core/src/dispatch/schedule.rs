use std::any::{Any, TypeId};
use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use sync_wrapper::SyncWrapper;

use super::order::{self, Rule, Rules, SystemKey};
use super::{Author, Setting, Timer};

/// A system that takes this long repays the waking of a thread.
#[cfg(feature = "rayon")]
const HEAVY: Duration = Duration::from_micros(50);

/// A system's place among those of its priority. It starts as its id, and a restore may move it.
pub(crate) type Turn = (u64, u32);

/// One of the two passes of an update over the systems.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// `on_fixed_update`.
    Fixed,
    /// `on_update`.
    Update,
}

/// What is asked of a system once, when it is added.
pub(crate) struct Settings {
    /// `None` for a function, and for a system that is on its way out.
    pub(crate) type_id: Option<TypeId>,
    /// What events call it.
    pub(crate) name: &'static str,
    /// What messages call it, which tells closures and instances of a generic type apart.
    pub(crate) label: String,
    /// The full name by which a save knows it. A closure has none.
    pub(crate) path: Option<String>,
    /// Whether the program added it, and not a scene or another system.
    pub(crate) is_programs: bool,
    pub(crate) priority: i32,
    pub(crate) pauseable: bool,
    pub(crate) rules: Vec<Rule>,
    pub(crate) transitions: Vec<Transition>,
    /// Repeats the switch for a system that is a listener, which so need not look for its entry.
    pub(crate) shared_switch: Option<Arc<AtomicBool>>,
}

/// A change of state at which a system runs.
pub(crate) struct Transition {
    pub(crate) is_enter: bool,
    /// Whether a state, of any type, is the one that is entered or left.
    pub(crate) is_about: Box<StateTest>,
}

type StateTest = dyn Fn(&dyn Any) -> bool + Send + Sync;

pub(crate) struct Entry<S> {
    pub(crate) id: SystemKey,
    pub(crate) settings: Settings,
    pub(crate) turn: Turn,
    pub(crate) enabled: Setting<bool>,
    pub(crate) timer: Option<Timer>,
    /// Removed while its own code was running; it goes when that returns.
    pub(crate) leaving: bool,
    /// By pass: whether it is known to do nothing there.
    idle: [bool; 2],
    /// By pass: whether it was worth a thread when it was last measured.
    #[cfg(feature = "rayon")]
    pub(crate) is_heavy: [bool; 2],
    /// What was measured of it in the last update.
    pub(crate) time: Duration,
    /// Taken out while the system's own code runs.
    pub(crate) system: SyncWrapper<Option<S>>,
}

impl<S> Entry<S> {
    #[inline]
    pub(crate) fn is_due(&self, pass: Pass, is_resting: bool) -> bool {
        self.enabled.value && !self.idle[pass as usize] && !(is_resting && self.settings.pauseable)
    }

    /// Returns the old value.
    pub(crate) fn set_enabled(&mut self, enabled: bool, author: Author) -> bool {
        if let Some(shared) = &self.settings.shared_switch {
            shared.store(enabled, Ordering::Relaxed);
        }
        self.enabled.set(enabled, author)
    }

    pub(crate) fn record_time(&mut self, _pass: Pass, time: Duration) {
        self.time += time;
        #[cfg(feature = "rayon")]
        {
            self.is_heavy[_pass as usize] = time >= HEAVY;
        }
    }
}

/// A world's systems.
pub(crate) struct Schedule<S> {
    /// In running order, once arranged. During an update each keeps its position: a new one goes to
    /// the end, and a removed one stays behind, disabled.
    pub(crate) entries: Vec<Entry<S>>,
    /// The position of each system that has not been removed, in order of id.
    positions: Vec<(SystemKey, usize)>,
    is_arranged: bool,
    /// The types with `#[system]` that state a rule.
    registered: Vec<(TypeId, Rules)>,
    /// The rules between two systems that have not been found impossible, as first and second.
    possible: Vec<(SystemKey, SystemKey)>,
    impossible: Vec<(SystemKey, SystemKey)>,
    added: u64,
    /// The id that the next system is to get again, and with it its old place in the order.
    pub(crate) returning: Option<SystemKey>,
    /// By pass: how many entries are not idle.
    working: [usize; 2],
    /// By pass: how many more may go unmeasured.
    #[cfg(feature = "rayon")]
    pub(crate) unmeasured: [u32; 2],
    /// Lives for as long as a tool wants the systems' times.
    pub(crate) timing: Weak<()>,
    pub(crate) updating: bool,
    /// How many updates and fixed steps there have been, for tools to show.
    pub(crate) updates: u64,
    pub(crate) steps: u64,
}

impl<S> Schedule<S> {
    pub(crate) fn new(registered: Vec<(TypeId, Rules)>) -> Self {
        Self {
            entries: Vec::new(),
            positions: Vec::new(),
            is_arranged: true,
            registered,
            possible: Vec::new(),
            impossible: Vec::new(),
            added: 0,
            returning: None,
            working: [0; 2],
            #[cfg(feature = "rayon")]
            unmeasured: [0; 2],
            timing: Weak::new(),
            updating: false,
            updates: 0,
            steps: 0,
        }
    }

    /// The id of the next system to be inserted.
    pub(crate) fn next_id(&self) -> SystemKey {
        let returning = self.returning.filter(|&id| self.position(id).is_none());
        returning.unwrap_or(SystemKey(self.added))
    }

    pub(crate) fn insert(
        &mut self,
        system: S,
        settings: Settings,
        timer: Option<Timer>,
    ) -> SystemKey {
        let id = self.next_id();
        (self.added, self.returning) = (self.added + 1, None);
        let at = self.positions.partition_point(|&(other, _)| other < id);
        self.positions.insert(at, (id, self.entries.len()));
        self.entries.push(Entry {
            id,
            settings,
            turn: (id.0, u32::MAX),
            enabled: Setting::new(true),
            timer,
            leaving: false,
            idle: [false; 2],
            #[cfg(feature = "rayon")]
            is_heavy: [false; 2],
            time: Duration::ZERO,
            system: SyncWrapper::new(Some(system)),
        });
        self.working = self.working.map(|count| count + 1);
        self.is_arranged = false;
        id
    }

    pub(crate) fn remove(&mut self, id: SystemKey) {
        self.possible.retain(|pair| pair.0 != id && pair.1 != id);
        self.impossible.retain(|pair| pair.0 != id && pair.1 != id);
        self.set_idle(id, Pass::Fixed);
        self.set_idle(id, Pass::Update);
        let position = self.position(id);
        self.positions.retain(|&(other, _)| other != id);
        self.is_arranged = false;
        if let Some(gap) = position.filter(|_| !self.updating) {
            self.entries.remove(gap);
            for (_, position) in &mut self.positions {
                *position -= usize::from(*position > gap);
            }
        }
    }

    /// Notes that a system does nothing in a pass, which then goes by it.
    pub(crate) fn set_idle(&mut self, id: SystemKey, pass: Pass) {
        let entry = self.entry(id);
        if entry.is_some_and(|entry| !std::mem::replace(&mut entry.idle[pass as usize], true)) {
            self.working[pass as usize] -= 1;
            self.warn_of_impossible_rules();
        }
    }

    /// Every fixed step of an update comes before its `on_update`s, whatever a rule says.
    fn warn_of_impossible_rules(&mut self) {
        for nth in (0..self.possible.len()).rev() {
            let pair = self.possible[nth];

            if let Some((first, second)) = self.get(pair.0).zip(self.get(pair.1))
                && (first.idle, second.idle) == ([true, false], [false, true])
            {
                log::warn!(
                    "{1} cannot run after {0}: it runs on the fixed step, which comes before the `on_update` of {0}; \
                     remove the rule, or give both the same kind of update",
                    first.settings.label,
                    second.settings.label
                );
                self.impossible.push(self.possible.swap_remove(nth));
            }
        }
    }

    pub(crate) fn set_turn(&mut self, id: SystemKey, turn: Turn) {
        if let Some(entry) = self.entry(id).filter(|entry| entry.turn != turn) {
            entry.turn = turn;
            self.is_arranged = false;
        }
    }

    /// Those that have not been removed, in the order of their ids.
    pub(crate) fn present(&self) -> impl Iterator<Item = &Entry<S>> {
        self.positions
            .iter()
            .map(|&(_, position)| &self.entries[position])
    }

    pub(crate) fn of_type(&self, type_id: TypeId) -> Option<&Entry<S>> {
        (self.entries.iter()).find(|entry| entry.settings.type_id == Some(type_id))
    }

    pub(crate) fn get(&self, id: SystemKey) -> Option<&Entry<S>> {
        Some(&self.entries[self.position(id)?])
    }

    fn position(&self, id: SystemKey) -> Option<usize> {
        let found = self.positions.binary_search_by_key(&id, |&(id, _)| id);
        Some(self.positions[found.ok()?].1)
    }

    pub(crate) fn entry(&mut self, id: SystemKey) -> Option<&mut Entry<S>> {
        let position = self.position(id)?;
        Some(&mut self.entries[position])
    }

    pub(crate) fn is_busy(&mut self, id: SystemKey) -> bool {
        self.entry(id)
            .is_some_and(|entry| entry.system.get_mut().is_none())
    }

    /// In running order, or in that of priorities while the rules form a cycle.
    pub(crate) fn ids(&mut self) -> Vec<SystemKey> {
        _ = self.arrange();
        let ids = self.entries.iter().map(|entry| entry.id).enumerate();
        let present = ids.filter(|&(nth, id)| self.position(id) == Some(nth));
        present.map(|(_, id)| id).collect()
    }

    #[inline]
    pub(crate) fn has_work(&self, pass: Pass) -> bool {
        self.working[pass as usize] > 0
    }

    /// Whether every system is measured in every update.
    #[inline]
    pub(crate) fn is_timed(&self) -> bool {
        self.timing.strong_count() > 0
    }

    pub(crate) fn reset_times(&mut self) {
        (self.entries.iter_mut()).for_each(|entry| entry.time = Duration::ZERO);
    }

    /// Puts the entries in running order, unless an update is under way. The error is a cycle, in
    /// which each system must run before the next.
    #[inline]
    pub(crate) fn arrange(&mut self) -> Result<(), Vec<String>> {
        if self.is_arranged || self.updating {
            return Ok(());
        }
        self.rearrange()
    }

    #[cold]
    fn rearrange(&mut self) -> Result<(), Vec<String>> {
        let mut entries = std::mem::take(&mut self.entries);
        let mut positions = 0..;
        entries.retain(|entry| self.position(entry.id) == positions.next());
        entries.sort_by_key(|entry| (Reverse(entry.settings.priority), entry.turn));
        let rules = entries
            .iter()
            .map(|it| (it.settings.type_id, &it.settings.rules[..], it.id));
        let [stated, implied] = order::edges(&Vec::from_iter(rules), &self.registered);
        // A system that the world lacks makes no cycle.
        let sorted = order::sort(entries.len(), &[&stated[..], &implied].concat())
            .or_else(|_| order::sort(entries.len(), &stated));
        self.possible = Vec::from_iter(
            stated
                .iter()
                .map(|it| (entries[it.first].id, entries[it.second].id)),
        );
        self.possible.retain(|pair| !self.impossible.contains(pair));
        self.possible.sort_unstable();
        self.possible.dedup();
        if let Ok(order) = &sorted {
            let mut waiting: Vec<_> = entries.drain(..).map(Some).collect();
            entries.extend(order.iter().filter_map(|&nth| waiting[nth].take()));
        }
        self.positions = entries.iter().map(|entry| entry.id).zip(0..).collect();
        self.positions.sort_unstable();
        (self.entries, self.is_arranged) = (entries, sorted.is_ok());
        self.warn_of_impossible_rules();
        #[cfg(feature = "rayon")]
        self.unmeasured.fill(0);
        let label = |nth: usize| self.entries[nth].settings.label.clone();
        (sorted.map(drop)).map_err(|cycle| cycle.into_iter().map(label).collect())
    }
}
