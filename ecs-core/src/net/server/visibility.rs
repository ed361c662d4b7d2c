//! What the program has said of who sees what, through deaths, rollbacks and restores.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::entity::Entity;
use crate::net::{ClientId, NetError};
use crate::world::World;
use crate::world::timeline::{Eras, Timeline, TimelineObserver};

#[derive(Clone, Copy)]
struct Setting {
    is_visible: bool,
    /// That of its entity. Absent while the timeline still knows it.
    era: Option<u64>,
}

#[derive(Default)]
pub(super) struct Visibility {
    pub hides_by_default: bool,
    pub has_changed: bool,
    settings: HashMap<Entity, Setting>,
    /// Those of entities that only a rollback can bring back.
    dormant: Vec<(Entity, Setting)>,
    /// A save may have an entity that was hidden long ago.
    has_hidden: bool,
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
    fn era_ends(&self, timeline: &Timeline) {
        for (&entity, setting) in self
            .lock()
            .clients
            .values_mut()
            .flat_map(|it| &mut it.settings)
        {
            setting.era.get_or_insert_with(|| timeline.era_of(entity));
        }
    }

    fn rolls_back(&self, now: &Eras, then: &Eras) {
        let state = &mut *self.lock();
        state.has_jumped = true;
        state
            .events
            .retain(|event| event.entities.iter().all(|&it| now.of(it) == then.of(it)));
        for client in state.clients.values_mut() {
            client.dormant.extend(client.settings.drain());
            client.settings.extend(
                client
                    .dormant
                    .extract_if(.., |it| then.of(it.0) == it.1.era),
            );
            client.has_changed = true;
        }
    }

    fn restored(&self) {
        self.lock()
            .clients
            .values_mut()
            .for_each(|it| it.hides_by_default |= it.has_hidden);
    }
}

impl Visibility {
    pub fn set(&mut self, entity: Entity, is_visible: bool) {
        let setting = self.settings.entry(entity).or_insert(Setting {
            is_visible: !is_visible,
            era: None,
        });
        self.has_changed |= setting.is_visible != is_visible;
        setting.is_visible = is_visible;
        self.has_hidden |= !is_visible;
    }

    pub fn sees_all(&self) -> bool {
        !self.hides_by_default && self.settings.is_empty()
    }

    /// Whether a setting hides an entity or an ancestor, which outweighs any that show.
    pub fn hides(&self, world: &World, entity: Entity) -> bool {
        let mut line = std::iter::successors(Some(entity), |&it| world.parent(it));
        !self.settings.is_empty()
            && line.any(|it| self.settings.get(&it).is_some_and(|it| !it.is_visible))
    }

    /// Whether the client sees the entity in each slot.
    pub fn by_slot(&self, world: &World, slots: usize) -> Vec<bool> {
        let mut all = vec![!self.hides_by_default; slots];
        for is_visible in [true, false]
            .into_iter()
            .filter(|&it| self.hides_by_default || !it)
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

    /// Now and then, forgets the dead whom no snapshot can bring back.
    pub fn prune(&mut self, world: &World) {
        if self.settings.len() + self.dormant.len() > 2 * self.count_after_pruning {
            let timeline = &world.timeline;
            let may_return = |entity, it: &Setting| {
                timeline.may_return(entity, it.era.unwrap_or(timeline.era_of(entity)))
            };
            self.settings
                .retain(|&entity, it| world.is_member(entity) || may_return(entity, it));
            self.dormant.retain(|it| may_return(it.0, &it.1));
            self.count_after_pruning = self.settings.len() + self.dormant.len();
        }
    }
}
