//! From a key to the rows of one type that have it. The key is a whole value, or the target of a reference.
//!
//! Values are plain data that any code may write, so an index catches up from the write log whenever it is
//! asked. Like the log, it knows places, not entities.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{ComponentType, ReaderId, RowSet, Storage, Tables, WriteLog};
use crate::entity::{Entity, Location};

/// The keys that were last seen in one row. It is small, since a frame may compare all rows.
pub(super) enum Seen<K> {
    None,
    One(K),
    Many(Box<ManyKeys<K>>),
}

pub(super) struct ManyKeys<K> {
    pub(super) keys: Vec<K>,
    /// Whether some of them have since been taken out of the index.
    pub(super) is_stale: bool,
}

impl<K: Clone> Seen<K> {
    fn new(keys: &[K]) -> Self {
        match keys {
            [] => Self::None,
            [key] => Self::One(key.clone()),
            _ => Self::Many(Box::new(ManyKeys {
                keys: keys.to_vec(),
                is_stale: false,
            })),
        }
    }

    pub(super) fn keys(&self) -> &[K] {
        match self {
            Self::None => &[],
            Self::One(key) => std::slice::from_ref(key),
            Self::Many(many) => &many.keys,
        }
    }
}

/// The rows with one key. Most keys have a few, and those need no allocation.
pub(super) enum Rows {
    Few(SmallVec<[Location; 3]>),
    Many(HashSet<Location>),
}

impl Rows {
    fn insert(&mut self, row: Location) {
        match self {
            Self::Few(few) if few.contains(&row) => {}
            Self::Few(few) if few.len() < few.inline_size() => few.push(row),
            Self::Few(few) => *self = Self::Many(few.iter().copied().chain([row]).collect()),
            Self::Many(many) => _ = many.insert(row),
        }
    }

    /// Returns whether none is left.
    fn remove(&mut self, row: Location) -> bool {
        match self {
            Self::Few(few) => {
                few.retain(|it| *it != row);
                few.is_empty()
            }
            Self::Many(many) => many.remove(&row) && many.is_empty(),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Location> {
        let (few, many) = match self {
            Self::Few(few) => (&few[..], None),
            Self::Many(many) => (&[][..], Some(many)),
        };
        few.iter().chain(many.into_iter().flatten()).copied()
    }
}

/// It may list rows that have gone.
pub(super) struct RowIndex<K> {
    /// Opened when the index is first needed.
    pub(super) reader: Option<ReaderId>,
    pub(super) rows: HashMap<K, Rows>,
    /// By table and row.
    pub(super) seen: Vec<Vec<Seen<K>>>,
}

impl<K: Clone + Eq + Hash> RowIndex<K> {
    pub(super) fn new() -> Self {
        Self {
            reader: None,
            rows: HashMap::default(),
            seen: Vec::new(),
        }
    }

    /// The marks that it has yet to read: at first, all.
    pub(super) fn marks<'l>(&mut self, log: &'l mut WriteLog, tables: &Tables) -> &'l mut RowSet {
        let reader = *self.reader.get_or_insert_with(|| {
            let reader = log.open();
            (0..tables.all().len()).for_each(|id| log.read(reader).mark_table(id));
            reader
        });
        log.read(reader)
    }

    /// Gives back the marks that were taken from the log to be read, so that their room is used again.
    pub(super) fn finish_reading(
        &mut self,
        mut marks: RowSet,
        log: &mut WriteLog,
        tables: &Tables,
    ) {
        marks.clear();
        *self.marks(log, tables) = marks;
    }

    pub(super) fn seen_in(&mut self, table: usize, rows: usize) -> &[Seen<K>] {
        self.seen
            .resize_with(self.seen.len().max(table + 1), Vec::new);
        let seen = &mut self.seen[table];
        seen.resize_with(seen.len().max(rows), || Seen::None);
        &seen[..rows]
    }

    /// Gives a row its keys. `is_wanted` is asked about each that no row has so far.
    pub(super) fn update(
        &mut self,
        row: Location,
        keys: &[K],
        mut is_wanted: impl FnMut(&K) -> bool,
    ) {
        let seen = &mut self.seen[row.table()][row.row()];
        for key in std::mem::replace(seen, Seen::new(keys)).keys() {
            if self.rows.get_mut(key).is_some_and(|rows| rows.remove(row)) {
                self.rows.remove(key);
            }
        }
        for key in keys {
            match self.rows.entry(key.clone()) {
                Entry::Occupied(rows) => rows.into_mut().insert(row),
                Entry::Vacant(free) if is_wanted(key) => {
                    _ = free.insert(Rows::Few([row].into_iter().collect()))
                }
                Entry::Vacant(_) => {}
            }
        }
    }
}

/// Where a hook's own value belongs, and the last row of that column, whose value sits there meanwhile.
pub(crate) type Gap = Option<(Location, u32)>;

/// What an index finds, in creation order.
pub(crate) type Owners = SmallVec<[Entity; 16]>;

/// The entity in a row that an index lists, unless the row has gone.
pub(super) fn owner_at(
    tables: &Tables,
    location: Location,
    component: ComponentType,
) -> Option<Entity> {
    let table = tables.all().get(location.table())?;
    let owner = table.entities().get(location.row()).copied();
    owner.filter(|_| tables.has(location.table(), component.index()))
}

impl Storage {
    pub(super) fn owners(&self, rows: Option<&Rows>, component: ComponentType, gap: Gap) -> Owners {
        let own_row = |location: Location| match gap {
            Some((gap, row)) if location == (Location { row, ..gap }) => None,
            Some((gap, row)) if location == gap => Some(Location { row, ..gap }),
            _ => Some(location),
        };
        let rows = rows.into_iter().flat_map(Rows::iter).filter_map(own_row);
        let mut owners: Owners = rows
            .filter_map(|it| owner_at(&self.tables, it, component))
            .collect();
        owners.sort_unstable_by_key(|&it| self.slots.order(it));
        owners
    }

    /// Makes an index that has caught up during a hook read those two rows again.
    pub(crate) fn mark_gap(&mut self, component: ComponentType, gap: Gap) {
        if let Some((gap, row)) = gap {
            let log = self.ensure_store(component).log();
            log.mark(gap);
            log.mark(Location { row, ..gap });
        }
    }
}
