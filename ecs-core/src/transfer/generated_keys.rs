//! The keys that a save gives to unnamed entities.
//!
//! Unknown data may refer to such a key, and is saved as it was read. So a key that it holds goes
//! to the entity that had it in that file, or to none.

use foldhash::{HashMap, HashSet};

use crate::entity::Entity;
use crate::json::Raw;
use crate::world::World;

/// What keeps the unnamed entities of a save from being `#0`, `#1` and so on, beside the names in the world.
#[derive(Default)]
pub(super) struct TakenKeys<'w> {
    /// The entities that keep the key which a file gave them.
    pub(super) pinned: Vec<(Entity, &'w str)>,
    /// The strings that no other entity may have as its key.
    pub(super) held: Vec<Box<str>>,
}

/// The number in a key such as `#12`.
pub(super) fn number_of(key: &str) -> Option<u32> {
    let digits = key.strip_prefix('#')?;
    digits
        .parse()
        .ok()
        .filter(|&number: &u32| itoa::Buffer::new().format(number) == digits)
}

/// The numbers for the keys of the other unnamed entities, in creation order.
pub(super) fn free_numbers(taken: &HashSet<u32>) -> impl Iterator<Item = u32> {
    (0..=u32::MAX).filter(|number| !taken.contains(number))
}

/// `entities` are those with unknown data, in creation order.
pub(super) fn taken_keys<'w>(
    world: &'w World,
    entities: &[Entity],
    metadata: &[(u64, &str, &Raw)],
) -> TakenKeys<'w> {
    let unnamed = || {
        entities
            .iter()
            .copied()
            .filter(|&entity| !world.names.has(entity))
    };
    let pin = |entity| {
        let unknown = world.unknown_data(Some(entity))?;
        Some((unknown.pinned_key.as_deref()?, unknown.load))
    };
    let pinned = unnamed().filter_map(|entity| Some(pin(entity)?.0));
    let held = held_keys(world, entities, metadata, &pinned.collect());
    let mut given = HashSet::default();
    let pinned = unnamed().filter_map(|entity| {
        let (key, load) = pin(entity)?;
        (held.get(key).is_some_and(|&first| load <= first)
            && world.names.find(key).is_none()
            && given.insert(key))
        .then_some((entity, key))
    });
    TakenKeys {
        pinned: pinned.collect(),
        held: held.into_keys().collect(),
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
