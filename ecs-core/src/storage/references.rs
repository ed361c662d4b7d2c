//! From an entity to the components whose `on_dead` fields refer to it.

use foldhash::HashSet;

use super::row_index::{RowIndex, Seen, owner_at};
use super::{
    AnyComponent, AnyStore, Columns, ComponentType, FieldVisitor, Gap, OnDead, Owners, Ref, RowSet,
    STORED, Storage, Tables, index_of,
};
use crate::entity::{Entity, Location, Slots};

#[inline(always)]
fn list_targets<C: AnyComponent>(value: Option<Ref<'_, C>>, list: &mut dyn FnMut(Entity)) {
    if let (Some(references), Some(value)) = (C::REFERENCES, value) {
        (references.visit)(value, &mut FieldVisitor::List(list));
    }
}

#[inline(always)]
fn has_targets<C: AnyComponent>(value: Option<Ref<'_, C>>, targets: &[Entity]) -> bool {
    let (mut targets, mut is_same) = (targets.iter(), true);
    list_targets::<C>(value, &mut |target| {
        is_same &= targets.next() == Some(&target)
    });
    is_same && targets.next().is_none()
}

impl Seen<Entity> {
    #[inline(always)]
    fn matches<C: AnyComponent>(&self, value: Option<Ref<'_, C>>) -> bool {
        match self {
            Self::None => has_targets::<C>(value, &[]),
            Self::One(target) => has_targets::<C>(value, &[*target]),
            Self::Many(many) => !many.is_stale && has_targets::<C>(value, &many.keys),
        }
    }

    /// Notes that one of the targets has left the index. Returns whether it had others.
    fn mark_stale(&mut self) -> bool {
        match self {
            Self::Many(many) => many.is_stale = true,
            _ => *self = Self::None,
        }
        !matches!(self, Self::None)
    }
}

/// The references of one component type.
pub struct ReferenceIndex {
    pub(crate) component: ComponentType,
    targets: RowIndex<Entity>,
    /// Rows that have lost one of several targets. A map's entry may have taken another with it.
    stale: HashSet<Location>,
    /// Targets that were dead already when a field was given them.
    dangling: Vec<Entity>,
    /// The two buffers of `read`, kept so that a steady game does not allocate.
    changed: Vec<usize>,
    listed: Vec<Entity>,
}

impl ReferenceIndex {
    pub(super) fn new(component: ComponentType) -> Self {
        Self {
            component,
            targets: RowIndex::new(),
            stale: HashSet::default(),
            dangling: Vec::new(),
            changed: Vec::new(),
            listed: Vec::new(),
        }
    }

    /// For an entity that has gone without its death being dealt with.
    pub(crate) fn add_dangling(&mut self, target: Entity) {
        if self.targets.rows.contains_key(&target) {
            self.dangling.push(target);
        }
    }

    fn catch_up(&mut self, store: &mut dyn AnyStore, tables: &Tables, slots: &Slots) {
        let written = std::mem::take(self.targets.marks(store.log(), tables));
        store.index_references(self, &written, tables, slots);
        self.targets.finish_reading(written, store.log(), tables);
    }

    /// Reads the marked values again. Most that were borrowed still have the same targets.
    pub(super) fn read<C: AnyComponent>(
        &mut self,
        columns: &C::Columns,
        marked: &RowSet,
        tables: &Tables,
        slots: &Slots,
    ) {
        let mut changed = std::mem::take(&mut self.changed);
        for (table, _, rows) in marked.tables(tables, index_of::<C>()) {
            let seen = self.targets.seen_in(table, columns.rows_in(table));
            if let Some(rows) = rows.some() {
                let rows = rows
                    .iter()
                    .map(|&row| row as usize)
                    .filter(|&row| row < seen.len());
                changed
                    .extend(rows.filter(|&row| !seen[row].matches::<C>(columns.get(table, row))));
            } else {
                let values = C::Columns::rows(columns.slice(table, seen.len()));
                for (row, (seen, value)) in seen.iter().zip(values).enumerate() {
                    if !seen.matches::<C>(Some(value)) {
                        changed.push(row);
                    }
                }
            }
            for row in changed.drain(..) {
                self.listed.clear();
                list_targets::<C>(columns.get(table, row), &mut |one| self.listed.push(one));
                self.targets
                    .update(Location::new(table, row), &self.listed, |&target| {
                        let is_dead = target != Entity::NONE && slots.locate(target).is_none();
                        self.dangling.extend(is_dead.then_some(target));
                        target != Entity::NONE
                    });
            }
        }
        self.changed = changed;
    }
}

impl Storage {
    /// What the deaths of the sorted `targets` would do to an entity's component, and whose death does it.
    pub(crate) fn on_dead(
        &self,
        owner: Entity,
        component: ComponentType,
        targets: &[Entity],
    ) -> Option<(OnDead, Entity)> {
        let location = self.find(owner, component)?;
        let mut found = None;
        let store = self.stores[component.index()].as_deref().expect(STORED);
        store.visit_references(location, &mut FieldVisitor::Find(targets, &mut found));
        found
    }

    /// Brings the index of a type's references up to date, for [`referrers`](Self::referrers).
    pub(crate) fn catch_up_references(&mut self, component: ComponentType) {
        if let Some(index) = self
            .references
            .iter_mut()
            .find(|it| it.component == component)
        {
            let store = self.stores[component.index()].as_deref_mut().expect(STORED);
            let marks = index.targets.marks(store.log(), &self.tables);
            index
                .stale
                .drain()
                .for_each(|location| marks.mark(location));
            index.catch_up(store, &self.tables, &self.slots);
        }
    }

    /// The owners of the components of one type that referred to `target` when the index last caught up.
    pub(crate) fn referrers(&self, component: ComponentType, target: Entity, gap: Gap) -> Owners {
        let index = self.references.iter().find(|it| it.component == component);
        self.owners(
            index.and_then(|it| it.targets.rows.get(&target)),
            component,
            gap,
        )
    }

    /// Shows `visit` each target of an `on_dead` field, after the owner and the type of its component.
    pub(crate) fn for_each_target(&self, mut visit: impl FnMut(Entity, ComponentType, Entity)) {
        for component in self.references.iter().map(|index| index.component) {
            let store = self.stores[component.index()].as_deref().expect(STORED);
            let tables = self.tables.all().iter().enumerate();
            for (id, table) in tables.filter(|(id, _)| self.tables.has(*id, component.index())) {
                for (row, &owner) in table.entities().iter().enumerate() {
                    store.visit_references(
                        Location::new(id, row),
                        &mut FieldVisitor::List(&mut |target| visit(owner, component, target)),
                    );
                }
            }
        }
    }

    /// Takes the references to dead entities out of the indices, and adds each to `found` as its
    /// owner, the owner's component and the target. The order is the same in every process.
    pub(crate) fn take_references_to(
        &mut self,
        dead: impl Iterator<Item = Entity> + Clone,
        found: &mut Vec<(Entity, ComponentType, Entity)>,
    ) {
        for index in &mut self.references {
            let store = self.stores[index.component.index()].as_deref_mut();
            index.catch_up(store.expect(STORED), &self.tables, &self.slots);
            // An absent entity has its slot still.
            let is_dead = |entity: &Entity| self.slots.locate_loosely(*entity).is_none();
            for target in dead.clone().chain(index.dangling.drain(..)).filter(is_dead) {
                for location in index
                    .targets
                    .rows
                    .remove(&target)
                    .iter()
                    .flat_map(|it| it.iter())
                {
                    if index.targets.seen[location.table()][location.row()].mark_stale() {
                        index.stale.insert(location);
                    }
                    let owner = owner_at(&self.tables, location, index.component);
                    found.extend(owner.map(|owner| (owner, index.component, target)));
                }
            }
        }
        found.sort_unstable_by(|a, b| {
            let by_owner = self.slots.order(a.0).cmp(&self.slots.order(b.0));
            (by_owner.then_with(|| a.1.cmp_by_name(b.1))).then(a.2.cmp(&b.2))
        });
    }

    /// Lets go of `dead` in those fields of an entity's component that say `clear`.
    pub(crate) fn clear_references(
        &mut self,
        owner: Entity,
        component: ComponentType,
        dead: &[Entity],
    ) {
        let location = self.location(owner, component);
        let store = self.stores[component.index()].as_deref_mut().expect(STORED);
        let index = self
            .references
            .iter()
            .find(|index| index.component == component);
        let reader = index
            .and_then(|index| index.targets.reader)
            .expect("the index found the owner");
        // This write adds no target, and reading a large set again for each death would be slow.
        store
            .log()
            .others(reader)
            .for_each(|marks| marks.mark(location));
        store.clear_references(location, dead);
    }
}
