//! What the program has said of who sees what, through deaths, rollbacks and restores.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::entity::{Entity, Slots};
use crate::net::{ClientId, NetError};
use crate::world::World;
use crate::world::timeline::TimelineObserver;

#[derive(Clone, Copy)]
struct Setting {
    is_visible: bool,
    /// The number of the latest snapshot when the entity was found dead. One up to that may bring it back.
    died: Option<u64>,
}

#[derive(Default)]
pub(super) struct Visibility {
    pub hides_by_default: bool,
    /// Set by a restore, after which the settings are about dead handles.
    pub sees_nothing: bool,
    pub has_changed: bool,
    settings: HashMap<Entity, Setting>,
    /// The settings that a rollback has taken from their handles. They hold in the snapshots after the first number,
    /// up to the second.
    undone: Vec<([u64; 2], Entity, Setting)>,
    count_after_pruning: usize,
}

/// An event for the clients.
pub(super) struct Outgoing {
    pub name: String,
    pub json: String,
    /// Sorted.
    pub entities: Vec<Entity>,
    /// Those who could not see one of them as it happened. It may have no ancestors by the end of the tick.
    pub hidden_from: Vec<ClientId>,
}

/// What the world's listeners and its timeline reach.
#[derive(Default)]
pub(super) struct SharedState {
    pub clients: BTreeMap<ClientId, Visibility>,
    pub events: Vec<Outgoing>,
    /// The handles that a rollback has freed for other entities since the last tick.
    pub renewed: HashSet<Entity>,
    pub has_jumped: bool,
    pub error: Option<NetError>,
}

#[derive(Default)]
pub(super) struct Shared(Mutex<SharedState>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, SharedState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl TimelineObserver for Shared {
    fn rolls_back(&self, [now, then]: [&Slots; 2], to: u64, latest: u64) {
        let state = &mut *self.lock();
        let generations = Vec::from_iter(then.generations());
        let is_later = |entity: Entity| {
            generations
                .get(entity.index())
                .is_none_or(|&it| it < entity.generation())
        };
        state.has_jumped = true;
        state.renewed.extend(
            (0..now.count())
                .filter_map(|it| now.occupant(it))
                .filter(|&it| is_later(it)),
        );
        for client in state.clients.values_mut() {
            let later = client.settings.extract_if(|&entity, _| is_later(entity));
            client
                .undone
                .extend(later.map(|(entity, setting)| ([to, latest], entity, setting)));
            let returning = client
                .undone
                .extract_if(.., |it| it.0[0] < to && to <= it.0[1] && !is_later(it.1));
            client.settings.extend(returning.map(|it| (it.1, it.2)));
            client.settings.values_mut().for_each(|it| it.died = None);
            client.has_changed = true;
        }
    }

    fn restored(&self) {
        let state = &mut *self.lock();
        state.has_jumped = true;
        for client in state.clients.values_mut() {
            client.sees_nothing |= client
                .settings
                .values()
                .any(|it| !it.is_visible && it.died.is_none());
        }
    }
}

impl Visibility {
    pub fn set(&mut self, entity: Entity, is_visible: bool) {
        let old = self.settings.insert(
            entity,
            Setting {
                is_visible,
                died: None,
            },
        );
        self.has_changed |= std::mem::take(&mut self.sees_nothing)
            || old.is_none_or(|it| it.is_visible != is_visible);
    }

    pub fn sees_all(&self) -> bool {
        !self.hides_by_default && !self.sees_nothing && self.settings.is_empty()
    }

    /// Whether a setting hides an entity or an ancestor, which outweighs any that show.
    pub fn hides(&self, world: &World, entity: Entity) -> bool {
        let mut line = std::iter::successors(Some(entity), |&it| world.parent(it));
        self.sees_nothing
            || !self.settings.is_empty()
                && line.any(|it| self.settings.get(&it).is_some_and(|it| !it.is_visible))
    }

    /// Whether the client sees the entity in each slot.
    pub fn by_slot(&self, world: &World, slots: usize) -> Vec<bool> {
        let mut all = vec![!self.hides_by_default && !self.sees_nothing; slots];
        for is_visible in [true, false]
            .into_iter()
            .filter(|&it| !self.sees_nothing && (self.hides_by_default || !it))
        {
            let roots = self
                .settings
                .iter()
                .filter(|it| it.1.is_visible == is_visible && world.is_member(*it.0));
            let mut pending = Vec::from_iter(roots.map(|it| *it.0));
            let mut seen = HashSet::default();
            while let Some(entity) = pending.pop() {
                all.get_mut(entity.index())
                    .into_iter()
                    .for_each(|it| *it = is_visible);
                pending.extend(world.children(entity).filter(|&it| seen.insert(it)));
            }
        }
        all
    }

    /// Notes who has died, and now and then forgets those whom no snapshot can bring back.
    pub fn prune(&mut self, world: &World) {
        for (&entity, setting) in self.settings.iter_mut().filter(|it| it.1.died.is_none()) {
            setting.died = (!world.is_member(entity)).then_some(world.timeline.latest);
        }
        if self.settings.len() + self.undone.len() > 2 * self.count_after_pruning {
            let held = world.timeline.held();
            self.settings.retain(|_, it| {
                it.died
                    .is_none_or(|died| held.first().is_some_and(|&oldest| oldest <= died))
            });
            self.undone.retain(|([after, until], ..)| {
                held.get(held.partition_point(|it| it <= after))
                    .is_some_and(|it| it <= until)
            });
            self.count_after_pruning = self.settings.len() + self.undone.len();
        }
    }
}
