use crate::{ComponentType, Entity};

/// Entities that queries must pass over get tables of their own, so no walk tests a row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Presence {
    Active,
    Inactive,
    /// Destroyed, with values that a watch may still read.
    Dead,
}

const NO_EDGE: u32 = u32::MAX;

/// The entities that have one set of component types.
pub struct Table {
    pub(crate) entities: Vec<Entity>,
    pub(crate) presence: Presence,
    pub(crate) has_hooks: bool,
    /// The tables with the same types, by presence.
    pub(super) twins: [Option<u32>; 3],
    /// In name order.
    types: Box<[ComponentType]>,
    indices: Box<[u32]>,
    /// A bit for each type index.
    members: Box<[u64]>,
    /// By type index: where adding or removing that type leads.
    edges: Vec<u32>,
}

impl Table {
    pub(super) fn new(presence: Presence, types: Box<[ComponentType]>) -> Self {
        let indices = || types.iter().map(|component| component.index());
        let mut members = vec![0; indices().max().map_or(0, |last| last / 64 + 1)];
        for index in indices() {
            members[index / 64] |= 1 << (index % 64);
        }
        Self {
            entities: Vec::new(),
            presence,
            has_hooks: types.iter().any(|component| component.has_hooks()),
            twins: [None; 3],
            indices: indices().map(|index| index as u32).collect(),
            members: members.into(),
            edges: Vec::new(),
            types,
        }
    }

    #[inline]
    pub(crate) fn has(&self, index: usize) -> bool {
        let word = self.members.get(index / 64);
        word.is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    #[inline]
    pub(crate) fn types(&self) -> &[ComponentType] {
        &self.types
    }

    #[inline]
    pub(super) fn indices(&self) -> &[u32] {
        &self.indices
    }

    #[inline]
    pub(crate) fn is_active(&self) -> bool {
        self.presence == Presence::Active
    }

    #[inline]
    pub(super) fn edge(&self, index: usize) -> Option<u32> {
        self.edges.get(index).copied().filter(|&to| to != NO_EDGE)
    }

    pub(super) fn set_edge(&mut self, index: usize, to: u32) {
        if index >= self.edges.len() {
            self.edges.resize(index + 1, NO_EDGE);
        }
        self.edges[index] = to;
    }
}
