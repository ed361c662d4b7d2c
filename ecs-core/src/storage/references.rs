//! From an entity to the components whose `on_dead` fields refer to it.
//!
//! Fields are plain values that any code may write, so the index catches up from the write log
//! whenever it is asked. Like the log, it knows places, not entities.

use foldhash::{HashMap, HashSet};

use super::{
    AnyComponent, AnyStore, Columns, ComponentType, FieldVisitor, OnDead, ReaderId, Ref, RowSet,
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

/// The targets that were last seen in one row. It is small, since a frame may compare all rows.
#[derive(Default)]
enum Seen {
    #[default]
    None,
    One(Entity),
    Many(Box<ManyTargets>),
}

struct ManyTargets {
    targets: Vec<Entity>,
    /// Whether some of them have since been taken out of the index.
    is_stale: bool,
}

impl Seen {
    fn new(targets: &[Entity]) -> Self {
        match *targets {
            [] => Self::None,
            [target] => Self::One(target),
            _ => Self::Many(Box::new(ManyTargets {
                targets: targets.to_vec(),
                is_stale: false,
            })),
        }
    }

    fn targets(&self) -> &[Entity] {
        match self {
            Self::None => &[],
            Self::One(target) => std::slice::from_ref(target),
            Self::Many(many) => &many.targets,
        }
    }

    #[inline(always)]
    fn matches<C: AnyComponent>(&self, value: Option<Ref<'_, C>>) -> bool {
        match self {
            Self::None => has_targets::<C>(value, &[]),
            Self::One(target) => has_targets::<C>(value, &[*target]),
            Self::Many(many) => !many.is_stale && has_targets::<C>(value, &many.targets),
        }
    }

    /// Notes that one of the targets has left the index.
    fn mark_stale(&mut self) {
        match self {
            Self::Many(many) => many.is_stale = true,
            _ => *self = Self::None,
        }
    }
}

/// The references of one component type. It may list a row that has let go, never miss one.
pub struct ReferenceIndex {
    pub(crate) component: ComponentType,
    /// Opened when the index is first needed.
    reader: Option<ReaderId>,
    referrers: HashMap<Entity, HashSet<Location>>,
    /// By table and row.
    seen: Vec<Vec<Seen>>,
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
            reader: None,
            referrers: HashMap::default(),
            seen: Vec::new(),
            dangling: Vec::new(),
            changed: Vec::new(),
            listed: Vec::new(),
        }
    }

    /// For an entity that has gone without its death being dealt with.
    pub(crate) fn add_dangling(&mut self, target: Entity) {
        if self.referrers.contains_key(&target) {
            self.dangling.push(target);
        }
    }

    fn catch_up(&mut self, store: &mut dyn AnyStore, tables: &Tables, slots: &Slots) {
        let reader = *self.reader.get_or_insert_with(|| {
            let reader = store.log().open();
            (0..tables.all().len()).for_each(|id| store.log().read(reader).mark_table(id));
            reader
        });
        let written = std::mem::take(store.log().read(reader));
        store.index_references(self, &written, tables, slots);
        *store.log().read(reader) = written;
        store.log().clear(reader);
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
        for (table, entities, rows) in marked.tables(tables, index_of::<C>()) {
            let seen = self.seen_in(table, entities.len());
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
                self.update(Location::new(table, row), slots);
            }
        }
        self.changed = changed;
    }

    fn seen_in(&mut self, table: usize, rows: usize) -> &[Seen] {
        (self.seen).resize_with(self.seen.len().max(table + 1), Vec::new);
        let seen = &mut self.seen[table];
        seen.resize_with(seen.len().max(rows), Seen::default);
        &seen[..rows]
    }

    /// Makes `listed` the targets of a row.
    fn update(&mut self, location: Location, slots: &Slots) {
        let seen = &mut self.seen[location.table()][location.row()];
        for target in std::mem::replace(seen, Seen::new(&self.listed)).targets() {
            let referrers = self.referrers.get_mut(target);
            if referrers.is_some_and(|all| all.remove(&location) && all.is_empty()) {
                self.referrers.remove(target);
            }
        }
        for &target in self.listed.iter().filter(|&&target| target != Entity::NONE) {
            let referrers = self.referrers.entry(target).or_default();
            if referrers.is_empty() && slots.locate(target).is_none() {
                self.dangling.push(target);
            }
            referrers.insert(location);
        }
    }
}

/// The entity in a row that the index lists, unless the row has gone.
fn owner_at(tables: &Tables, location: Location, component: ComponentType) -> Option<Entity> {
    let table = tables.all().get(location.table())?;
    let owner = table.entities().get(location.row()).copied();
    owner.filter(|_| tables.has(location.table(), component.index()))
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

    /// The owners of the components of one type that refer to `target`, in creation order.
    pub(crate) fn referrers(&mut self, component: ComponentType, target: Entity) -> Vec<Entity> {
        let Some(nth) = (self.references.iter()).position(|index| index.component == component)
        else {
            return Vec::new();
        };
        let store = self.stores[component.index()].as_deref_mut().expect(STORED);
        self.references[nth].catch_up(store, &self.tables, &self.slots);
        let listed = self.references[nth]
            .referrers
            .get(&target)
            .into_iter()
            .flatten()
            .filter_map(|&location| owner_at(&self.tables, location, component));
        let refers = |&owner: &Entity| self.on_dead(owner, component, &[target]).is_some();
        let mut found: Vec<Entity> = listed.filter(refers).collect();
        self.slots.sort(&mut found);
        found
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
            let is_dead = |entity: &Entity| self.slots.locate(*entity).is_none();
            for target in dead.clone().chain(index.dangling.drain(..)).filter(is_dead) {
                for location in index.referrers.remove(&target).into_iter().flatten() {
                    index.seen[location.table()][location.row()].mark_stale();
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
            .and_then(|index| index.reader)
            .expect("the index found the owner");
        // This write adds no target, and reading a large set again for each death would be slow.
        store
            .log()
            .others(reader)
            .for_each(|marks| marks.mark(location));
        store.clear_references(location, dead);
    }
}
