//! Which entities a query can match, judged from its types alone.

use crate::storage::ComponentType;

/// A type, and whether an entity must have it or lack it.
pub(crate) type Requirement = (ComponentType, bool);

/// Alternatives, of which an entity must meet every requirement of at least one.
pub struct Condition(Vec<Vec<Requirement>>);

impl Condition {
    pub(super) fn always() -> Self {
        Self(vec![Vec::new()])
    }

    pub(super) fn never() -> Self {
        Self(Vec::new())
    }

    /// Views are kept apart table by table, which a sparse type cannot do.
    pub(super) fn of(requirement: Requirement) -> Self {
        if requirement.0.is_sparse() {
            return Self::always();
        }
        Self(vec![vec![requirement]])
    }

    pub(super) fn and(self, other: Self) -> Self {
        let joined = |left: &[Requirement]| -> Vec<_> {
            let rights = other.0.iter();
            rights.map(|right| [left, right].concat()).collect()
        };
        Self(self.0.iter().flat_map(|left| joined(left)).collect())
    }

    pub(super) fn or(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Whether some entity could meet both.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let agree = |left: &[Requirement], right: &[Requirement]| {
            (left.iter()).all(|&(component, wanted)| !right.contains(&(component, !wanted)))
        };
        (self.0.iter()).any(|left| other.0.iter().any(|right| agree(left, right)))
    }

    /// The requirements that every alternative has.
    pub(crate) fn certain(&self) -> impl Iterator<Item = Requirement> {
        let first = self.0.first().into_iter().flatten().copied();
        first.filter(|requirement| self.0.iter().all(|one| one.contains(requirement)))
    }
}
