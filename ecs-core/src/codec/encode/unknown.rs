//! Which of a value's unknown fields still belong to it, after the game has changed it.
//!
//! What is compared with is taken at the first writing, which follows the reading at once.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::{ByBits, Encoder, Write};
use crate::json::{Node, UnknownFields, Writer};

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Encoder<'_> {
    /// Whether `unknown` belongs to the value that is about to be written. For a list, it also works out
    /// where each item came from.
    #[cold]
    pub(super) fn still_applies(&mut self, unknown: &UnknownFields, write: Write<'_>) -> bool {
        if unknown.items.is_none() && unknown.variant.is_none() {
            return true;
        }
        let Some((text, outline)) = self.trial(write) else {
            return false;
        };
        let parts = Node::new(&text).children();
        if let Some(items) = &unknown.items {
            let now = Box::from_iter(parts.iter().map(|(_, item)| hash(item.text())));
            self.origins = origins(items.get_or_init(|| now.clone()), &now);
        }
        unknown.variant.as_ref().is_none_or(|variant| {
            let tag = |key: &str| parts.iter().find(|it| it.0 == key).map(|it| it.1.text());
            let keys = outline
                .iter()
                .map(|(key, is_tag)| (key, is_tag.then(|| tag(key))));
            let now = hash(Vec::from_iter(keys));
            *variant.get_or_init(|| now) == now
        })
    }

    /// The text of a value, and its outline.
    fn trial(&self, write: Write<'_>) -> Option<(String, Vec<(String, bool)>)> {
        let (mut writer, none) = (Writer::compact(), UnknownFields::default());
        let mut encoder = Encoder::new(&mut writer, &ByBits);
        // Only a value that has unknown fields notes its keys, and those inside this one have none.
        (encoder.depth, encoder.unknown, encoder.outline) =
            (self.depth, Some(&none), Some(Vec::new()));
        write(&mut encoder).ok()?;
        let outline = encoder.outline?;
        Some((writer.finish(), outline))
    }

    #[cold]
    pub(super) fn note_key(&mut self, key: &str, is_tag: bool) {
        self.outline
            .iter_mut()
            .for_each(|outline| outline.push((key.to_owned(), is_tag)));
    }

    /// The index that an item of a set had when it was read.
    #[cold]
    pub(super) fn origin_in_set(
        &self,
        places: &HashMap<u64, u64>,
        write: Write<'_>,
    ) -> Option<u64> {
        places.get(&hash(&*self.trial(write)?.0)).copied()
    }
}

/// For each item that a list has `now`, an equal one that it had `before`, each at most once. Among equal
/// items, those at the ends of the list and those that have not moved are paired first.
fn origins(before: &[u64], now: &[u64]) -> Vec<Option<u64>> {
    let start = before.iter().zip(now).take_while(|(a, b)| a == b).count();
    let ends = before[start..].iter().rev().zip(now[start..].iter().rev());
    let end = now.len() - ends.take_while(|(a, b)| a == b).count();
    let in_place = |nth: usize| match nth {
        _ if nth >= end => Some(nth + before.len() - now.len()),
        _ => (nth < start || before.len() == now.len() && before[nth] == now[nth]).then_some(nth),
    };
    let mut is_free = vec![true; before.len()];
    (0..now.len())
        .filter_map(in_place)
        .for_each(|nth| is_free[nth] = false);
    let mut free = HashMap::<u64, VecDeque<usize>>::default();
    for (nth, item) in before.iter().enumerate().filter(|(nth, _)| is_free[*nth]) {
        free.entry(*item).or_default().push_back(nth);
    }
    let origin = |nth| in_place(nth).or_else(|| free.get_mut(&now[nth])?.pop_front());
    (0..now.len())
        .map(origin)
        .map(|it| Some(it? as u64))
        .collect()
}
