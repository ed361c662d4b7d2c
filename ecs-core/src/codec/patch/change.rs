//! What a patch does to one value, and how that splits into what it does to the value's members.

use std::borrow::Cow;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::json::{Member, Node};

/// What [`Patch::at`](super::Patch::at) does at the end of its path. The values are JSON.
#[derive(Clone, Copy, Debug)]
pub enum Operation<'t> {
    /// Replaces the value, or adds it to an object.
    Set(&'t str),
    /// Adds a member, or an item in front of the one with that index or else at the end.
    Insert(&'t str),
    /// Removes a member or an item.
    Remove,
}

/// An [`Operation`] whose JSON has been checked.
#[derive(Clone, Copy)]
pub(super) enum CheckedOperation<'t> {
    Set(Node<'t>),
    Insert(Node<'t>),
    Remove,
}

#[derive(Clone, Copy)]
pub(super) enum Change<'t> {
    At(&'t [String], CheckedOperation<'t>),
    Override(Node<'t>),
    Assign(Node<'t>),
    /// Before and after. `None` for a member that is absent.
    Between(Option<Node<'t>>, Option<Node<'t>>),
}

/// The change to one member of an object.
pub(super) struct Part<'t> {
    pub key: Cow<'t, str>,
    /// From the key up to the value, if the patch has the member in its own text.
    pub written_key: Option<Node<'t>>,
    pub change: Change<'t>,
    pub is_done: bool,
}

pub(super) type Parts<'t> = SmallVec<[Part<'t>; 4]>;

impl<'t> Part<'t> {
    pub fn new(key: Cow<'t, str>, change: Change<'t>) -> Self {
        Self {
            key,
            written_key: None,
            change,
            is_done: false,
        }
    }

    /// Marks it as done.
    #[inline]
    pub fn take(&mut self) -> Change<'t> {
        self.is_done = true;
        self.change
    }

    /// One for each member of a partial value.
    #[inline]
    pub fn add_given(
        parts: &mut Parts<'t>,
        object: Node<'t>,
        members: &[Member],
        change: impl Fn(Node<'t>) -> Change<'t>,
    ) {
        for member in members {
            parts.push(Self {
                written_key: Some(object.part(member.key.start..member.value.start)),
                ..Self::new(object.key(member), change(object.value(member)))
            });
        }
    }

    /// One for each key whose value differs: those of `before` in their order, then the new ones.
    pub fn between(before: Node<'t>, after: Node<'t>) -> Parts<'t> {
        let after = after.children();
        let mut unpaired: HashMap<&str, Node> = after.iter().map(|it| (&*it.0, it.1)).collect();
        let mut parts = Parts::new();
        for (key, old) in before.children() {
            let new = unpaired.remove(&*key);
            if new.map(Node::text) != Some(old.text()) {
                parts.push(Self::new(key, Change::Between(Some(old), new)));
            }
        }
        for (key, new) in after.iter().filter(|it| unpaired.contains_key(&*it.0)) {
            parts.push(Self::new(key.clone(), Change::Between(None, Some(*new))));
        }
        parts
    }
}

pub(super) type Visit<'a> = &'a mut dyn FnMut(&[String], Option<&str>, Option<&str>);

/// Returns whether there was a difference.
pub(super) fn differences(
    before: Option<Node>,
    after: Option<Node>,
    path: &mut Vec<String>,
    visit: Visit<'_>,
) -> bool {
    let texts = (before.map(Node::text), after.map(Node::text));
    if texts.0 == texts.1 {
        return false;
    }
    let steps: Vec<(String, Change)> = match before.zip(after) {
        Some((before, after)) if before.is_object() && after.is_object() => {
            let parts = Part::between(before, after).into_iter();
            parts
                .map(|it| (format!(".{}", it.key), it.change))
                .collect()
        }
        Some((before, after)) if before.is_array() && after.is_array() => {
            let (old, new) = (before.children(), after.children());
            // Lists of different lengths are shown whole, since their items may have shifted.
            let items = old.iter().zip(&new).filter(|_| old.len() == new.len());
            let changes = items.map(|(old, new)| Change::Between(Some(old.1), Some(new.1)));
            (0..)
                .map(|nth: usize| format!("[{nth}]"))
                .zip(changes)
                .collect()
        }
        _ => Vec::new(),
    };
    let mut is_inside = false;
    for (step, change) in steps {
        if let Change::Between(before, after) = change {
            path.push(step);
            is_inside |= differences(before, after, path, visit);
            path.pop();
        }
    }
    if !is_inside {
        visit(path, texts.0, texts.1);
    }
    true
}
