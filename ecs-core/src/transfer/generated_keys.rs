//! The keys that a save gives to unnamed entities.
//!
//! Unknown data may refer to such a key, and is saved as it was read. So a key that it holds goes
//! to the entity that had it in that file, or to none.

use foldhash::{HashMap, HashSet};

use crate::entity::Entity;
use crate::json::Raw;
use crate::world::World;

/// Calls `give` for each of the `entities` that has no name.
pub(super) fn generate(
    world: &World,
    entities: &[Entity],
    metadata: &[(u64, &str, &Raw)],
    mut give: impl FnMut(Entity, &str),
) {
    let mut unnamed = entities.to_vec();
    unnamed.retain(|&entity| !world.names.has(entity));
    if unnamed.is_empty() {
        return;
    }
    let pin = |entity| {
        let unknown = world.unknown_data(Some(entity))?;
        Some((unknown.pinned_key.as_deref()?, unknown.load))
    };
    let pinned = unnamed.iter().filter_map(|&entity| Some(pin(entity)?.0));
    let held = held_keys(world, entities, metadata, &pinned.collect());
    let mut given = HashSet::default();
    unnamed.retain(|&entity| {
        let kept = pin(entity).filter(|&(key, load)| {
            held.get(key).is_some_and(|&first| load <= first)
                && world.names.find(key).is_none()
                && given.insert(key)
        });
        kept.map(|(key, _)| give(entity, key)).is_none()
    });
    let candidates = (0_u64..).map(|number| ["#", itoa::Buffer::new().format(number)].concat());
    let free =
        candidates.filter(|key| world.names.find(key).is_none() && !held.contains_key(&**key));
    for (entity, key) in unnamed.into_iter().zip(free) {
        give(entity, &key);
    }
}

/// The strings in unknown data and metadata that could be given as keys, each with the number of
/// the first load that holds it.
fn held_keys(
    world: &World,
    entities: &[Entity],
    metadata: &[(u64, &str, &Raw)],
    pinned: &HashSet<&str>,
) -> HashMap<Box<str>, u64> {
    let mut held = HashMap::<Box<str>, u64>::default();
    let mut hold = |text: &str, load: u64| {
        if text.starts_with('#') || pinned.contains(text) {
            let first = held.entry(text.into()).or_insert(u64::MAX);
            *first = if load == 0 { *first } else { load.min(*first) };
        }
    };
    for &(load, _, value) in metadata {
        value.for_each_string(&mut |text| hold(text, load));
    }
    world
        .unknown
        .of_resources
        .for_each_string(&mut |text| hold(text, 0));
    for unknown in entities
        .iter()
        .filter_map(|&entity| world.unknown_data(Some(entity)))
    {
        unknown.for_each_string(&mut |text| hold(text, unknown.load));
    }
    held
}
