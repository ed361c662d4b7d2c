//! Which values of one type differ from those that a watch saw last.

use std::any::Any;
use std::sync::Arc;

use foldhash::HashMap;

use crate::entity::{Entity, SparseMap};
use crate::panic::PendingPanic;
use crate::storage::{AnyComponent, ComponentType, ReaderId, STORED, Storage, index_of};

/// The earlier values of the changed entities: a `HashMap<Entity, C>`.
pub(crate) type Previous = Arc<dyn Any + Send + Sync>;

/// One watch's copies of one component type.
///
/// A poll has two halves, so that a panic in `Clone` or `PartialEq` loses no change.
pub(crate) trait Tracker: Send + Sync {
    /// Clones the values of `entered`, and those that differ among the entities that have not `left`.
    fn compare(&mut self, storage: &mut Storage, entered: &[Entity], left: &dyn Fn(Entity) -> bool);

    /// Makes those clones the copies to compare with, and adds the entities that differed to `changed`.
    fn commit(
        &mut self,
        storage: &mut Storage,
        left: &[Entity],
        changed: &mut Vec<Entity>,
        panic: &mut PendingPanic,
    ) -> Option<Previous>;

    /// Stops reading the type's write log.
    fn close(&self, storage: &mut Storage);
}

struct Copies<C> {
    reader: ReaderId,
    values: SparseMap<Option<(Entity, C)>>,
    /// The result of `compare`.
    newer: Vec<(Entity, C)>,
}

pub(super) fn new_tracker<C: AnyComponent + Clone + PartialEq>(
    storage: &mut Storage,
) -> Box<dyn Tracker> {
    Box::new(Copies::<C> {
        reader: storage.ensure_store(ComponentType::of::<C>()).log().open(),
        values: SparseMap::default(),
        newer: Vec::new(),
    })
}

impl<C: AnyComponent + Clone + PartialEq> Tracker for Copies<C> {
    fn compare(
        &mut self,
        storage: &mut Storage,
        entered: &[Entity],
        left: &dyn Fn(Entity) -> bool,
    ) {
        self.newer.clear();
        let store = storage.stores[index_of::<C>()].as_deref_mut();
        let store = store
            .and_then(|store| store.typed_mut::<C>())
            .expect(STORED);
        store.for_each_written(self.reader, &storage.tables, |entity, value| {
            if let Some(Some((owner, old))) = self.values.get(entity)
                && *owner == entity
                && old != value
                && !left(entity)
            {
                self.newer.push((entity, value.clone()));
            }
        });
        for &entity in entered {
            let location = storage
                .tables
                .locate::<C>(entity, storage.slots.location(entity));
            let value = store.with_value(location.expect("it matches the filter"), C::clone);
            self.newer.push((entity, value));
        }
    }

    fn commit(
        &mut self,
        storage: &mut Storage,
        left: &[Entity],
        changed: &mut Vec<Entity>,
        panic: &mut PendingPanic,
    ) -> Option<Previous> {
        storage
            .ensure_store(ComponentType::of::<C>())
            .log()
            .clear(self.reader);
        for &entity in left {
            panic.dispose(self.values.take(entity));
        }
        let mut previous = HashMap::<Entity, C>::default();
        for (entity, value) in std::mem::take(&mut self.newer) {
            previous.extend(self.values.entry(entity).replace((entity, value)));
        }
        changed.extend(previous.keys());
        (!previous.is_empty()).then(|| Arc::new(previous) as Previous)
    }

    fn close(&self, storage: &mut Storage) {
        storage
            .ensure_store(ComponentType::of::<C>())
            .log()
            .close(self.reader);
    }
}
