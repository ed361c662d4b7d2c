use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::raw::Raw;
use crate::entity::Entity;

/// The strings in unknown data that named an entity when they were read, sorted, each with that entity.
/// The data is never rewritten, so a save says what they mean if that has changed.
pub type UnknownReferences = Vec<(Box<str>, Entity)>;

/// The unknown fields of one value and of those inside it, to be written back by the next save.
#[derive(Clone, Debug, Default)]
pub(crate) struct UnknownFields {
    /// This value's own unknown fields, in file order.
    pub(crate) fields: SmallVec<[(Box<str>, Raw); 1]>,
    /// Present if the component must be written under `_value`, with these keys beside it.
    pub(crate) beside: Option<Vec<(Box<str>, Raw)>>,
    /// Present for a list or a set: a hash of each item as it was read. Items move, so the unknown
    /// fields under an index go to the item that still has that hash.
    pub(crate) items: Option<OnceLock<Box<[u64]>>>,
    /// Whether the indices are still those of the file, and the collection has another order.
    pub(crate) is_unordered: bool,
    /// Present where serde may hide an enum: a hash of the variant that these fields belong to.
    pub(crate) variant: Option<OnceLock<u64>>,
    /// Empty but for the outermost value.
    pub(crate) references: UnknownReferences,
    named: BTreeMap<Box<str>, UnknownFields>,
    numbered: BTreeMap<u64, UnknownFields>,
}

/// The way from a value to one inside it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Step<'a> {
    /// A field, a variant or a map's key, spelt as a save spells it.
    Name(Cow<'a, str>),
    /// An index, or the bits of an entity that is a map's key.
    Number(u64),
}

impl UnknownFields {
    pub(crate) fn child(&self, step: &Step<'_>) -> Option<&Self> {
        match step {
            Step::Name(name) => self.named.get(&**name),
            Step::Number(number) => self.numbered.get(number),
        }
    }

    pub(crate) fn child_mut(&mut self, step: &Step<'_>) -> Option<&mut Self> {
        match step {
            Step::Name(name) => self.named.get_mut(&**name),
            Step::Number(number) => self.numbered.get_mut(number),
        }
    }

    pub(crate) fn child_or_new(&mut self, step: &Step<'_>) -> &mut Self {
        match step {
            Step::Name(name) => self.named.entry((**name).into()).or_default(),
            Step::Number(number) => self.numbered.entry(*number).or_default(),
        }
    }

    /// Moves the unknown fields of each item to the index that `places` gives it.
    pub(crate) fn renumber(&mut self, places: &[Option<usize>]) {
        let moved = std::mem::take(&mut self.numbered).into_iter();
        self.numbered.extend(
            moved.filter_map(|(nth, child)| Some(((*places.get(nth as usize)?)? as u64, child))),
        );
        self.is_unordered = false;
    }

    pub(crate) fn add_child(&mut self, step: Step<'_>, child: Self) {
        match step {
            Step::Name(name) => self.named.insert(name.into(), child),
            Step::Number(number) => self.numbered.insert(number, child),
        };
    }

    /// Visits every string in the unknown data.
    pub(crate) fn for_each_string(&self, visit: &mut dyn FnMut(&str)) {
        for (_, raw) in self.fields.iter().chain(self.beside.iter().flatten()) {
            raw.for_each_string(visit);
        }
        for child in self.children() {
            child.for_each_string(visit);
        }
    }

    /// About how many bytes it takes, beyond its text.
    pub(crate) fn size(&self) -> usize {
        // The first node of a map has room for eleven children.
        let spare = if self.children().next().is_some() {
            10 * size_of::<Self>()
        } else {
            0
        };
        size_of::<Self>()
            + 96 * (self.fields.len() + self.beside.as_ref().map_or(0, Vec::len))
            + spare
            + self.children().map(Self::size).sum::<usize>()
    }

    /// Whether the test holds here, or anywhere inside.
    pub(crate) fn any(&self, test: fn(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }

    fn children(&self) -> impl Iterator<Item = &Self> {
        self.named.values().chain(self.numbered.values())
    }
}
