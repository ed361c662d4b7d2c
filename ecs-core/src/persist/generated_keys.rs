//! The keys that a save gives to unnamed entities.
//!
//! Unknown data may refer to such a key, and is saved as it was read. So a key that it holds goes
//! to the entity that had it in that file, or to none.

use foldhash::{HashMap, HashSet};

use super::unknown::FileData;
use crate::entity::Entity;
use crate::world::World;

/// Calls `give` for each of the `entities` that has no name.
pub(super) fn generate(world: &World, entities: &[Entity], mut give: impl FnMut(Entity, &str)) {
    let mut unnamed = entities.to_vec();
    unnamed.retain(|&entity| !world.names().has(entity));
    if unnamed.is_empty() {
        return;
    }
    let pin = |entity| {
        let unknown = world.unknown(entity)?;
        Some((unknown.pinned_key.as_deref()?, unknown.serial))
    };
    let pinned = unnamed.iter().filter_map(|&entity| Some(pin(entity)?.0));
    let held = held_keys(world, entities, &pinned.collect());
    let mut given = HashSet::default();
    unnamed.retain(|&entity| {
        let kept = pin(entity).filter(|&(key, serial)| {
            held.get(key).is_some_and(|&first| serial <= first)
                && world.names().find(key).is_none()
                && given.insert(key)
        });
        kept.map(|(key, _)| give(entity, key)).is_none()
    });
    let candidates = (0_u64..).map(|number| ["#", itoa::Buffer::new().format(number)].concat());
    let free =
        candidates.filter(|key| world.names().find(key).is_none() && !held.contains_key(&**key));
    for (entity, key) in unnamed.into_iter().zip(free) {
        give(entity, &key);
    }
}

/// The strings in unknown data and metadata that could be given as keys, each with the serial of
/// the first load that holds it.
fn held_keys(world: &World, entities: &[Entity], pinned: &HashSet<&str>) -> HashMap<Box<str>, u64> {
    let mut held = HashMap::<Box<str>, u64>::default();
    let Some(data) = world.side_data::<FileData>() else {
        return held;
    };
    let mut hold = |text: &str, serial: u64| {
        if text.starts_with('#') || pinned.contains(text) {
            let first = held.entry(text.into()).or_insert(u64::MAX);
            *first = if serial == 0 {
                *first
            } else {
                serial.min(*first)
            };
        }
    };
    let mut seen = HashSet::default();
    for (serial, _, value) in data.scenes.entries().filter(|entry| seen.insert(entry.1)) {
        value.for_each_string(&mut |text| hold(text, serial));
    }
    data.resources.for_each_string(&mut |text| hold(text, 0));
    for unknown in entities.iter().filter_map(|&entity| world.unknown(entity)) {
        unknown.for_each_string(&mut |text| hold(text, unknown.serial));
    }
    held
}
