//! Changing part of a JSON text. All the rest stays as it is written, so no number loses a digit.

use std::borrow::Cow;

use ecs_core::format::{Kind, Raw, Reader};
use serde::Deserialize;

use super::refusal::{Refusal, Result};

/// What to do at the end of a path. The values are JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Operation {
    Set(String),
    Insert(String),
    Remove,
}

/// An array or an object, taken apart. The keys of an array are empty.
struct Container<'a> {
    is_object: bool,
    items: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

impl<'a> Container<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let (mut reader, mut items) = (Reader::new(text), Vec::new());
        let is_object = reader.peek().ok()? == Kind::Object;
        if is_object {
            reader.begin_object().ok()?;
            while let Some((key, _)) = reader.next_key().ok()? {
                items.push((key, text[reader.skip().ok()?].into()));
            }
        } else {
            reader.begin_array().ok()?;
            while reader.next_element().ok()? {
                items.push(("".into(), text[reader.skip().ok()?].into()));
            }
        }
        Some(Self { is_object, items })
    }

    fn write(&self) -> String {
        let item = |(key, value): &(Cow<str>, Cow<str>)| match self.is_object {
            true => format!("{}:{value}", Raw::string(key).as_str()),
            false => value.to_string(),
        };
        let items = self.items.iter().map(item).collect::<Vec<_>>().join(",");
        match self.is_object {
            true => format!("{{{items}}}"),
            false => format!("[{items}]"),
        }
    }

    fn position(&self, key: &str) -> Option<usize> {
        match self.is_object {
            true => self.items.iter().position(|item| item.0 == key),
            false => key.parse().ok().filter(|&index| index < self.items.len()),
        }
    }

    fn get(&self, key: &str) -> Option<&str> {
        Some(&self.items[self.position(key)?].1)
    }
}

/// `text` with the operation done at `path`, which is keys and indices.
pub(super) fn apply(text: &str, path: &[String], operation: &Operation) -> Result<String> {
    let gone = || Refusal("the game has changed this value, and that part of it is gone".into());
    let Some((key, rest)) = path.split_first() else {
        return match operation {
            Operation::Set(json) | Operation::Insert(json) => one_value(json),
            Operation::Remove => Err(gone()),
        };
    };
    let mut container = Container::read(text).ok_or_else(gone)?;
    let (position, is_object) = (container.position(key), container.is_object);
    let items = &mut container.items;
    match (position, operation, rest) {
        (Some(nth), Operation::Remove, []) => _ = items.remove(nth),
        (Some(_), Operation::Insert(_), []) if is_object => {
            return Err(Refusal("there is an item with that key already".into()));
        }
        (_, Operation::Insert(json), []) => {
            let item = (key.into(), one_value(json)?.into());
            items.insert(position.unwrap_or(items.len()), item);
        }
        (Some(nth), ..) => items[nth].1 = apply(&items[nth].1, rest, operation)?.into(),
        (None, Operation::Set(json), []) if is_object => {
            items.push((key.into(), one_value(json)?.into()));
        }
        (None, ..) => return Err(gone()),
    }
    Ok(container.write())
}

fn one_value(json: &str) -> Result<String> {
    let mut reader = Reader::new(json);
    let value = reader.raw()?;
    reader.end()?;
    Ok(value.as_str().to_owned())
}

/// Who has the last word on a value that the game has changed too.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Winner {
    Edit,
    Game,
}

/// `live` with the changes from `from` to `to`, and all else as it is.
///
/// Unlike a reload it looks inside arrays, since undoing one coordinate must leave the others.
pub(super) fn merge(from: &str, to: &str, live: &str, winner: Winner) -> String {
    if from == to || from == live {
        return (if from == to { live } else { to }).to_owned();
    }
    let merged = match [from, to, live].map(Container::read) {
        [Some(from), Some(to), Some(live)] => {
            match [from.is_object, to.is_object, live.is_object] {
                [true, true, true] => merge_objects(&from, to, live, winner),
                [false, false, false] => merge_arrays(&from, to, live, winner),
                _ => None,
            }
        }
        _ => None,
    };
    merged.unwrap_or_else(|| (if winner == Winner::Edit { to } else { live }).to_owned())
}

fn merge_objects<'a>(
    from: &Container,
    to: Container<'a>,
    mut live: Container<'a>,
    winner: Winner,
) -> Option<String> {
    // The variants of an enum do not mix.
    if let ([old], [new]) = (&from.items[..], &to.items[..])
        && old.0 != new.0
    {
        return None;
    }
    live.items
        .retain(|(key, _)| from.get(key).is_none() || to.get(key).is_some());
    for (key, new) in to.items {
        match (from.get(&key), live.position(&key)) {
            (old, Some(nth)) => {
                let value = &mut live.items[nth].1;
                *value = merge(old.unwrap_or_default(), &new, value, winner).into();
            }
            (None, None) => live.items.push((key, new)),
            (Some(_), None) => {}
        }
    }
    Some(live.write())
}

fn merge_arrays<'a>(
    from: &Container,
    to: Container<'a>,
    mut live: Container<'a>,
    winner: Winner,
) -> Option<String> {
    let (from, to) = (&from.items[..], &to.items[..]);
    let start = from
        .iter()
        .zip(to)
        .take_while(|(old, new)| old == new)
        .count();
    let ends = from[start..].iter().rev().zip(to[start..].iter().rev());
    let kept = ends.take_while(|(old, new)| old == new).count();
    if from.len() == to.len() && from.len() == live.items.len() {
        for nth in start..from.len() - kept {
            let value = &mut live.items[nth].1;
            *value = merge(&from[nth].1, &to[nth].1, value, winner).into();
        }
        return Some(live.write());
    }
    // The list has grown or shrunk, so the items that go are looked for near where they were.
    let (old, new) = (&from[start..from.len() - kept], &to[start..to.len() - kept]);
    let places = (0..=live.items.len()).filter(|&at| live.items[at..].starts_with(old));
    let at = match places.min_by_key(|at| at.abs_diff(start)) {
        Some(at) => at,
        // They are still there if the game has only changed them.
        None if from.len() == live.items.len() => start,
        None => return Some(live.write()),
    };
    live.items.splice(at..at + old.len(), new.iter().cloned());
    Some(live.write())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_changes_only_what_the_edit_changed() {
        for [from, to, live, merged] in [
            ["[1,5,3]", "[1,2,3]", "[7,6,9]", "[7,2,9]"],
            ["[1,2,9]", "[1,2]", "[0,1,2,9,4]", "[0,1,2,4]"],
            ["[1,2,9]", "[1,2]", "[1,2,8]", "[1,2]"],
            ["[1,2,9]", "[1,2]", "[2]", "[2]"],
            ["[1,3]", "[1,2,3]", "[1,3,4]", "[1,2,3,4]"],
            [
                r#"{"a":1,"b":2}"#,
                r#"{"a":1}"#,
                r#"{"a":5,"b":3,"c":4}"#,
                r#"{"a":5,"c":4}"#,
            ],
            [r#"{"a":1}"#, r#"{"b":2}"#, r#"{"c":3}"#, r#"{"b":2}"#],
            [r#"{"a":1}"#, r#"{"a":2}"#, r#"{"c":3}"#, r#"{"c":3}"#],
        ] {
            assert_eq!(
                merge(from, to, live, Winner::Edit),
                merged,
                "{from} {to} {live}"
            );
        }
        assert_eq!(merge("null", "1", "2", Winner::Game), "2");
    }
}
