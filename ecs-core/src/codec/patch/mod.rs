//! A change to a value's JSON, by field path and guided by the type's shape.
//!
//! Prefab overrides, `set_named`, reloads, the inspector's edits and undo, and snapshot differences
//! are all patches. They differ only in how a change splits into the changes of an object's members.

mod apply;
mod change;
mod guide;
mod patched;

pub use change::Operation;
use change::{Change, CheckedOperation};
pub(super) use guide::Guide;
pub use patched::{Patched, Piece, piece_at, placed};

use super::layout::shape::Shape;
use crate::json::{Node, Problem, Tree};

/// A change to a value's JSON, which leaves all the rest as it is written.
///
/// Where a `shape` is given, it tells fields from the keys of a map and from variants, and matches
/// any spelling of a field. Without one, objects are matched by their exact keys.
///
/// ```
/// use ecs_core::reflect::{Patch, Tree};
///
/// let edit = Patch::between(r#"{"max":50,"now":50}"#, r#"{"max":80,"now":50}"#, None)?;
/// let live = Tree::parse(r#"{"max":50,"now":7}"#)?;
/// assert_eq!(edit.apply(&live)?.as_str(), r#"{"max":80,"now":7}"#);
/// # Ok::<(), ecs_core::reflect::Problem>(())
/// ```
#[derive(Clone, Copy)]
pub struct Patch<'t> {
    change: Change<'t>,
    shape: Option<&'t Shape>,
    enters_lists: bool,
    keeps_conflicts: bool,
}

impl<'t> Patch<'t> {
    #[inline]
    fn new(change: Change<'t>, shape: Option<&'t Shape>) -> Self {
        Self {
            change,
            shape,
            enters_lists: false,
            keeps_conflicts: false,
        }
    }

    /// What differs between two texts of one writer. A list changes whole. A change inside something
    /// that the patched value no longer has, such as another variant, is left out.
    ///
    /// # Errors
    ///
    /// If either text is not one value.
    pub fn between(
        before: &'t str,
        after: &'t str,
        shape: Option<&'t Shape>,
    ) -> Result<Self, Problem> {
        let (before, after) = (Node::parse(before)?, Node::parse(after)?);
        Ok(Self::new(Change::Between(Some(before), Some(after)), shape))
    }

    /// Makes [`between`](Self::between) change only the items of a list that differ.
    #[must_use]
    pub fn item_by_item(self) -> Self {
        Self {
            enters_lists: true,
            ..self
        }
    }

    /// Makes [`between`](Self::between) leave a part that is no longer as it was `before`.
    #[must_use]
    pub fn keeping_conflicts(self) -> Self {
        Self {
            keeps_conflicts: true,
            ..self
        }
    }

    /// A partial component, as a prefab's instance writes one. Its structs are merged at any depth, and
    /// all else replaces what is there.
    ///
    /// # Errors
    ///
    /// If `json` is not one value.
    pub fn overriding(json: &'t str, shape: Option<&'t Shape>) -> Result<Self, Problem> {
        Ok(Self::new(Change::Override(Node::parse(json)?), shape))
    }

    /// A partial component, each of whose own fields replaces the one that is there.
    ///
    /// # Errors
    ///
    /// If `json` is not one value.
    pub fn assigning(json: &'t str, shape: Option<&'t Shape>) -> Result<Self, Problem> {
        Ok(Self::new(Change::Assign(Node::parse(json)?), shape))
    }

    /// One operation at the end of a path of exact keys and indices.
    ///
    /// # Errors
    ///
    /// If the operation's JSON is not one value.
    pub fn at(path: &'t [String], operation: Operation<'t>) -> Result<Self, Problem> {
        let step = match operation {
            Operation::Set(json) => CheckedOperation::Set(Node::parse(json)?),
            Operation::Insert(json) => CheckedOperation::Insert(Node::parse(json)?),
            Operation::Remove => CheckedOperation::Remove,
        };
        Ok(Self::new(Change::At(path, step), None))
    }

    /// The value with the change made.
    ///
    /// # Errors
    ///
    /// If the path of [`at`](Self::at) leads nowhere, or an insertion's key is taken.
    pub fn apply(&self, value: &Tree) -> Result<Patched, Problem> {
        let mut patched = Patched::default();
        apply::outermost(self, value, &mut patched).map(|()| patched)
    }
}

/// [`Patch::overriding`] for a load, which has many. The override is the end of `text` from `offset`
/// on, the decoder will check its syntax, and `patched` is used again.
///
/// # Errors
///
/// If the merge meets broken syntax.
pub fn apply_override(
    (text, offset): (&str, usize),
    shape: Option<&Shape>,
    value: &Tree,
    patched: &mut Patched,
) -> Result<(), Problem> {
    let given = Node::new(text).part(offset..text.len());
    patched.clear();
    apply::outermost(&Patch::new(Change::Override(given), shape), value, patched)
}

/// Shows `visit` each innermost difference between two texts of our writer: the steps of its path,
/// such as `.max` and `[2]`, and the value on each side that has one.
pub(crate) fn for_each_difference(before: &str, after: &str, visit: change::Visit<'_>) {
    let [before, after] = [before, after].map(|text| Some(Node::new(text)));
    change::differences(before, after, &mut Vec::new(), visit);
}
