use std::any::{TypeId, type_name};
use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::FixedState;

use super::{Access, Query};
use crate::storage::Table;

/// What one query type needs from one world.
pub(crate) struct Plan {
    /// The active tables that match, in rising order.
    pub(crate) tables: Vec<u32>,
    /// Each type once, in rising order of index.
    pub(crate) accesses: Vec<Access>,
    query: TypeId,
    matches: fn(&Table) -> bool,
    next: Link,
}

type Link = OnceLock<Box<Plan>>;

const CHAINS: usize = 64;

/// The plans of a world, as chains that only grow: a shared world can so add one and lend it out,
/// with no lock to hold while the query runs.
pub(crate) struct Plans(Box<[Link; CHAINS]>);

impl Default for Plans {
    fn default() -> Self {
        Self(Box::new([const { Link::new() }; CHAINS]))
    }
}

impl Plans {
    #[inline]
    pub(crate) fn of<Q: Query>(&self, tables: &[Table]) -> &Plan {
        self.find(
            TypeId::of::<Q>(),
            type_name::<Q>(),
            Q::accesses,
            Q::matches,
            tables,
        )
    }

    /// Not generic, so that a program compiles it once and not for each query.
    #[inline]
    fn find(
        &self,
        query: TypeId,
        name: &str,
        list: fn(&mut Vec<Access>),
        matches: fn(&Table) -> bool,
        tables: &[Table],
    ) -> &Plan {
        let mut link = &self.0[FixedState::default().hash_one(query) as usize % CHAINS];
        loop {
            let plan = link.get_or_init(|| Plan::new(query, name, list, matches, tables));
            if plan.query == query {
                return plan;
            }
            link = &plan.next;
        }
    }

    /// Tells every plan of a new table.
    pub(crate) fn offer(&mut self, id: u32, table: &Table) {
        for mut link in self.0.iter_mut() {
            while let Some(plan) = link.get_mut() {
                plan.offer(id, table);
                link = &mut plan.next;
            }
        }
    }
}

impl Plan {
    fn new(
        query: TypeId,
        name: &str,
        list: fn(&mut Vec<Access>),
        matches: fn(&Table) -> bool,
        tables: &[Table],
    ) -> Box<Self> {
        let mut accesses = Vec::new();
        list(&mut accesses);
        accesses.sort_by_key(|access| access.component.index());
        accesses.dedup_by(|a, b| {
            let same = a.component == b.component;
            assert!(
                !(same && (a.writes || b.writes)),
                "the query {name} borrows {} mutably and a second time; name it once",
                a.component.type_name()
            );
            same
        });
        let mut plan = Box::new(Self {
            tables: Vec::new(),
            accesses,
            query,
            matches,
            next: Link::new(),
        });
        (0..)
            .zip(tables)
            .for_each(|(id, table)| plan.offer(id, table));
        plan
    }

    fn offer(&mut self, id: u32, table: &Table) {
        if table.is_active() && (self.matches)(table) {
            self.tables.push(id);
        }
    }
}
