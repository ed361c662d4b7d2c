use std::any::TypeId;
use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{ComponentType, Requirement, SetRows, with_required};
use crate::entity::{Entity, Location};
use crate::shareable::Shareable;

const NO_TABLE: u32 = u32::MAX;

/// What a table is for. The last two are explained in `sparse.rs`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Entities,
    /// `taken` counts the rows that have been handed on since it was last empty.
    Staging {
        target: u32,
        taken: usize,
    },
    Set,
}

/// The entities that have one set of component types.
pub struct Table {
    pub(super) entities: Shareable<Vec<Entity>>,
    /// Inactive entities get tables of their own, so no query tests a row.
    is_active: bool,
    pub(crate) has_hooks: bool,
    /// In name order.
    pub(crate) types: Arc<[ComponentType]>,
    /// What its types require, and it lacks.
    pub(super) missing: Box<[Requirement]>,
    /// By type index: where adding or removing that type leads.
    edges: Vec<u32>,
    /// The table with the same types and the other activity.
    pub(super) twin: Option<u32>,
    pub(super) role: Role,
    /// Empty but for a set.
    pub(crate) set_rows: SetRows,
}

impl Table {
    #[inline]
    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[inline]
    pub(crate) fn types(&self) -> &[ComponentType] {
        &self.types
    }

    #[inline]
    pub(crate) fn is_active(&self) -> bool {
        self.is_active
    }

    #[inline]
    pub(crate) fn is_set(&self) -> bool {
        matches!(self.role, Role::Set)
    }

    #[inline]
    pub(super) fn edge(&self, index: usize) -> Option<u32> {
        self.edges.get(index).copied().filter(|&to| to != NO_TABLE)
    }

    pub(super) fn set_edge(&mut self, index: usize, to: u32) {
        if index >= self.edges.len() {
            self.edges.resize(index + 1, NO_TABLE);
        }
        self.edges[index] = to;
    }
}

/// Where the entities of one bundle type go.
#[derive(Clone, Copy)]
pub(crate) struct BundleTable {
    pub(crate) id: u32,
    /// The table of just the bundle's types. It is another if they require more.
    pub(crate) given: u32,
    /// Whether no type has hooks, is sparse, comes twice or is missing, so that a spawn need test none of that.
    pub(crate) is_plain: bool,
}

/// Every table, oldest first, with an index from types to tables.
///
/// The index has a bit for each table, so a query finds its tables 64 at a time and needs no cache.
#[derive(Default)]
pub struct Tables {
    list: Vec<Table>,
    /// By type index: the tables that have the type.
    by_type: Vec<Vec<u64>>,
    /// The tables that are active and have entities.
    occupied: Vec<u64>,
    /// The sparse sets, oldest first.
    sets: Vec<u32>,
    /// By type index.
    set_by_type: Vec<u32>,
    /// All but the sets, by a hash that ignores the order of the types.
    by_types: HashTable<u32>,
    /// The answer of the last look-up, which a prefab asks for again and again.
    pub(super) last_found: u32,
    pub(super) by_bundle: HashMap<TypeId, BundleTable>,
    /// Spawns come in runs of one bundle type, and a comparison is cheaper than a look-up.
    pub(super) last_bundle: Option<(TypeId, BundleTable)>,
}

impl Tables {
    #[inline]
    pub(crate) fn all(&self) -> &[Table] {
        &self.list
    }

    /// Whether the members of a sparse set that passes the test may have changed since this observer last asked.
    #[cfg(feature = "net")]
    pub(crate) fn have_sets_changed_for(
        &mut self,
        observer: u32,
        matters: impl Fn(ComponentType) -> bool,
    ) -> bool {
        let mut has_changed = false;
        for &id in &self.sets {
            let set = &mut self.list[id as usize];
            has_changed |= matters(set.types[0]) && set.entities.has_changed_for(observer);
        }
        has_changed
    }

    /// Which of the 64 tables from `64 * block` on have the type with this index.
    #[inline]
    pub(crate) fn with_type(&self, index: usize, block: usize) -> u64 {
        let bits = self.by_type.get(index).and_then(|bits| bits.get(block));
        bits.copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn holds_entities(&self, id: usize) -> bool {
        matches!(self.list[id].role, Role::Entities)
    }

    #[inline]
    pub(crate) fn sets(&self) -> &[u32] {
        &self.sets
    }

    /// The set of the sparse type with this index.
    #[inline]
    pub(crate) fn set_of(&self, index: usize) -> Option<u32> {
        self.set_by_type
            .get(index)
            .copied()
            .filter(|&id| id != NO_TABLE)
    }

    #[inline]
    pub(crate) fn has(&self, table: usize, index: usize) -> bool {
        self.with_type(index, table / 64) >> (table % 64) & 1 == 1
    }

    /// For each block of 64 tables, those that are active and have entities.
    #[inline]
    pub(crate) fn occupied(&self) -> &[u64] {
        &self.occupied
    }

    /// Whether it is the table of these types, in any order. If one comes twice, it is not.
    #[inline]
    pub(super) fn is_of(&self, id: u32, is_active: bool, types: &[ComponentType]) -> bool {
        self.list.get(id as usize).is_some_and(|table| {
            (table.is_active, table.types.len(), table.is_set()) == (is_active, types.len(), false)
                && table.types.iter().all(|one| types.contains(one))
        })
    }

    pub(super) fn of_types(&self, is_active: bool, types: &[ComponentType]) -> Option<u32> {
        let is_it = |&id: &u32| self.is_of(id, is_active, types);
        self.by_types
            .find(hash_of(is_active, types), is_it)
            .copied()
    }

    /// The table of these types, which are in name order. It is made if there is none.
    pub(super) fn get_or_insert(
        &mut self,
        is_active: bool,
        types: Arc<[ComponentType]>,
        role: Role,
    ) -> u32 {
        self.of_types(is_active, &types).unwrap_or_else(|| {
            let id = self.insert(is_active, types, role);
            let hash = |&id: &u32| {
                hash_of(
                    self.list[id as usize].is_active,
                    &self.list[id as usize].types,
                )
            };
            self.by_types.insert_unique(hash(&id), id, hash);
            id
        })
    }

    /// A set counts as inactive, so that no query walks it.
    pub(super) fn insert_set(&mut self, component: ComponentType) -> u32 {
        let id = self.insert(false, Arc::new([component]), Role::Set);
        let len = self.set_by_type.len().max(component.index() + 1);
        self.set_by_type.resize(len, NO_TABLE);
        self.set_by_type[component.index()] = id;
        self.sets.push(id);
        id
    }

    fn insert(&mut self, is_active: bool, types: Arc<[ComponentType]>, role: Role) -> u32 {
        let id = self.list.len();
        self.occupied.resize(id / 64 + 1, 0);
        for index in types.iter().map(|component| component.index()) {
            if index >= self.by_type.len() {
                self.by_type.resize(index + 1, Vec::new());
            }
            self.by_type[index].resize(id / 64 + 1, 0);
            self.by_type[index][id / 64] |= 1 << (id % 64);
        }
        let missing = types
            .iter()
            .any(|it| !it.info().requires.is_empty())
            .then(|| with_required(&types));
        self.list.push(Table {
            entities: Shareable::default(),
            is_active,
            has_hooks: types.iter().any(|one| one.info().hooks.is_some()),
            missing: missing
                .into_iter()
                .flatten()
                .filter_map(|it| it.1)
                .collect(),
            types,
            edges: Vec::new(),
            twin: None,
            role,
            set_rows: SetRows::default(),
        });
        id as u32
    }

    /// Forgets the tables from `first` on, if all are empty and none is a set. The age of a table is its place in
    /// every query, so one that was only passed through must not stay.
    pub(crate) fn forget_from(&mut self, first: usize) {
        if self.list[first..]
            .iter()
            .any(|it| !it.entities.is_empty() || it.is_set())
        {
            return;
        }
        for (id, table) in (first..).zip(self.list.drain(first..)) {
            for component in &*table.types {
                self.by_type[component.index()][id / 64] &= !(1 << (id % 64));
            }
        }
        self.occupied.truncate(first.div_ceil(64));
        self.by_types.retain(|id| (*id as usize) < first);
        for table in &mut self.list {
            (table.twin, table.edges) = (None, Vec::new());
        }
        self.by_bundle.clear();
        self.last_bundle = None;
    }

    /// Adds rows at the end of a table, and returns where the first is.
    #[inline]
    pub(super) fn push(&mut self, table: u32, entities: &[Entity]) -> Location {
        let rows = &mut self.list[table as usize].entities;
        let row = rows.len() as u32;
        rows.for_new_rows().extend_from_slice(entities);
        if row == 0 {
            self.update_occupied(table as usize);
        }
        Location { table, row }
    }

    /// Removes a row. Returns the entity that has taken its place, if any.
    #[inline]
    pub(super) fn swap_remove(&mut self, location: Location) -> Option<Entity> {
        let rows = &mut self.list[location.table()].entities;
        // Not `Vec::swap_remove`: reading the moved entity back from the gap would wait for memory.
        let moved = rows.pop()?;
        let Some(gap) = rows.get_mut(location.row()) else {
            if rows.is_empty() {
                self.update_occupied(location.table());
            }
            return None;
        };
        *gap = moved;
        Some(moved)
    }

    #[cold]
    pub(super) fn update_occupied(&mut self, id: usize) {
        let (table, bits) = (&self.list[id], &mut self.occupied[id / 64]);
        let is_occupied = table.is_active && !table.entities.is_empty();
        *bits = *bits & !(1 << (id % 64)) | u64::from(is_occupied) << (id % 64);
    }
}

#[inline]
fn hash_of(is_active: bool, types: &[ComponentType]) -> u64 {
    let hashes = types
        .iter()
        .map(|one| FixedState::default().hash_one(one.index()));
    hashes.fold(is_active.into(), u64::wrapping_add)
}

impl Index<usize> for Tables {
    type Output = Table;

    #[inline]
    fn index(&self, id: usize) -> &Table {
        &self.list[id]
    }
}

impl IndexMut<usize> for Tables {
    #[inline]
    fn index_mut(&mut self, id: usize) -> &mut Table {
        &mut self.list[id]
    }
}
