use std::mem::take;
use std::sync::{Arc, Weak};

use foldhash::HashSet;

use super::{Changes, Watch};
use crate::entity::Slots;
use crate::{Entity, Filter};

/// The world's side of one watch.
struct Ledger {
    token: Weak<()>,
    filter: Filter,
    entered: HashSet<Entity>,
    left: HashSet<Entity>,
    /// What the last poll reported as removed.
    reported: HashSet<Entity>,
}

impl Ledger {
    fn is_dropped(&self) -> bool {
        self.token.strong_count() == 0
    }
}

/// Every watch of a world, and the dead entities whose values they hold back.
#[derive(Default)]
pub(crate) struct Watches {
    ledgers: Vec<Ledger>,
    graves: HashSet<Entity>,
}

impl Watches {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.ledgers.is_empty()
    }

    pub(crate) fn open(&mut self, filter: Filter, matches: Vec<Entity>) -> Watch {
        let token = Arc::new(());
        self.ledgers.push(Ledger {
            token: Arc::downgrade(&token),
            filter,
            entered: matches.into_iter().collect(),
            left: HashSet::default(),
            reported: HashSet::default(),
        });
        Watch { token }
    }

    /// `crossing` says whether the entity enters a filter, leaves it, or neither.
    pub(crate) fn record(&mut self, entity: Entity, crossing: impl Fn(&Filter) -> Option<bool>) {
        for ledger in self
            .ledgers
            .iter_mut()
            .filter(|ledger| !ledger.is_dropped())
        {
            let (undone, done) = match crossing(&ledger.filter) {
                Some(true) => (&mut ledger.left, &mut ledger.entered),
                Some(false) => (&mut ledger.entered, &mut ledger.left),
                None => continue,
            };
            if !undone.remove(&entity) {
                done.insert(entity);
            }
        }
    }

    fn is_needed(&self, entity: Entity) -> bool {
        let needs =
            |ledger: &Ledger| ledger.left.contains(&entity) || ledger.reported.contains(&entity);
        self.ledgers
            .iter()
            .any(|ledger| !ledger.is_dropped() && needs(ledger))
    }

    /// Returns whether a dying entity's values must stay.
    #[inline]
    pub(crate) fn keep(&mut self, entity: Entity) -> bool {
        !self.is_empty() && self.is_needed(entity) && self.graves.insert(entity)
    }

    pub(crate) fn is_kept(&self, entity: Entity) -> bool {
        self.graves.contains(&entity)
    }

    /// `None` for a stranger's watch. Adds to `released` the entities that it needs no longer.
    pub(crate) fn poll(
        &mut self,
        watch: &Watch,
        slots: &Slots,
        released: &mut Vec<Entity>,
    ) -> Option<Changes> {
        let is_it = |ledger: &&mut Ledger| ledger.token.as_ptr() == Arc::as_ptr(&watch.token);
        let ledger = self.ledgers.iter_mut().find(is_it)?;
        released.extend(std::mem::replace(
            &mut ledger.reported,
            take(&mut ledger.left),
        ));
        let mut changes = Changes {
            added: take(&mut ledger.entered).into_iter().collect(),
            removed: ledger.reported.iter().copied().collect(),
        };
        slots.sort(&mut changes.added);
        slots.sort(&mut changes.removed);
        Some(changes)
    }

    /// Forgets dropped watches, and narrows `released` to the dead entities that nobody needs.
    pub(crate) fn sweep(&mut self, released: &mut Vec<Entity>) {
        for ledger in self.ledgers.extract_if(.., |ledger| ledger.is_dropped()) {
            released.extend(ledger.left.into_iter().chain(ledger.reported));
        }
        released.retain(|&entity| !self.is_needed(entity) && self.graves.remove(&entity));
    }
}
