//! Finding an item again in a list that has changed.

use ecs_core::reflect::{Node, ValueType};

use super::refusal::{Refusal, Result};
use crate::edit::inspection::is_list;

/// The path in `now` of what `path` led to in `seen`. Both are the part of a value at the first `start` keys. With
/// `inserts`, the last key is a place between items.
pub(super) fn relocated(
    of: ValueType,
    (path, start): (&[String], usize),
    inserts: bool,
    mut seen: Node,
    mut now: Node,
) -> Result<Vec<String>> {
    let mut found = path.to_vec();
    for (depth, key) in path.iter().enumerate().skip(start) {
        if seen.is_array()
            && now.is_array()
            && is_list(of, &path[..depth])
            && let Ok(index) = key.parse::<usize>()
        {
            let (before, after) = (seen.children(), now.children());
            let is_same = |a: usize, b: usize| {
                before
                    .get(a)
                    .zip(after.get(b))
                    .is_some_and(|(a, b)| a.1.is_same(b.1))
            };
            let mut moved = (0..after.len()).filter(|&it| is_same(index, it));
            let is_only_change = || {
                before.len() == after.len()
                    && before.len() > 1
                    && (0..before.len()).all(|it| it == index || is_same(it, it))
            };
            let place = match (moved.next(), moved.next()) {
                _ if inserts && depth + 1 == path.len() && index >= before.len() => after.len(),
                _ if is_same(index, index) || is_only_change() => index,
                (Some(only), None) => only,
                _ => {
                    return Err(Refusal(
                        "the game has changed or removed this item of the list".into(),
                    ));
                }
            };
            found[depth] = place.to_string();
        }
        let Some(inner) = seen.get(key).zip(now.get(&found[depth])) else {
            break;
        };
        (seen, now) = inner;
    }
    Ok(found)
}
