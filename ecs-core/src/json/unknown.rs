use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::raw::Raw;

/// The unknown fields of one value and of those inside it, to be written back by the next save.
#[derive(Clone, Debug, Default)]
pub(crate) struct UnknownFields {
    /// This value's own unknown fields, in file order.
    pub(crate) fields: SmallVec<[(Box<str>, Raw); 1]>,
    /// Present if the component must be written under `_value`, with these keys beside it.
    pub(crate) beside: Option<Vec<(Box<str>, Raw)>>,
    /// Present for a list: the fingerprint that it had when it was read. Once that changes, an
    /// index may mean another item, so the unknown fields of the items no longer apply.
    pub(crate) fingerprint: Option<OnceLock<u64>>,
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

    pub(crate) fn has_list(&self) -> bool {
        self.fingerprint.is_some() || self.children().any(Self::has_list)
    }

    fn children(&self) -> impl Iterator<Item = &Self> {
        self.named.values().chain(self.numbered.values())
    }
}
