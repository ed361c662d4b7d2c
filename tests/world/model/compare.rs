//! Reads the world in every way that it can be read, and holds that against the model.

use std::collections::BTreeMap;

use ecs_scene::prelude::*;

use super::kinds::{Columns, KINDS, Kind, Sample, with_type};
use super::naive::{Id, Naive, Record};
use super::real::{Real, filter};
use super::steps::{NAMES, RULES, TAGS};
use crate::support::sorted;

fn values(read: impl Fn(Kind) -> Option<i32>) -> BTreeMap<Kind, i32> {
    KINDS
        .into_iter()
        .filter_map(|kind| Some((kind, read(kind)?)))
        .collect()
}

pub fn record(world: &World, entity: Entity) -> Record {
    let is_disabled = |kind: &Kind| with_type!(kind, T => world.has::<T>(entity) && !world.is_enabled::<T>(entity));
    Record {
        name: NAMES
            .into_iter()
            .find(|&name| world.name(entity) == Some(name)),
        values: values(|kind| with_type!(kind, T => world.get::<T>(entity).map(T::read))),
        disabled: KINDS.into_iter().filter(is_disabled).collect(),
        tags: TAGS
            .into_iter()
            .filter(|tag| world.has_tag(entity, tag))
            .collect(),
        inactive: world.is_alive(entity) && !world.is_active(entity),
    }
}

fn assert_entity_agrees(world: &World, entity: Entity, naive: &Naive, id: Id) {
    let expected = naive.alive.get(&id);
    assert_eq!(world.is_alive(entity), expected.is_some(), "life of {id}");
    assert_eq!(
        record(world, entity),
        expected.cloned().unwrap_or_default(),
        "state of {id}"
    );
    let last = values(|kind| with_type!(kind, T => world.last::<T>(entity).map(T::read)));
    assert_eq!(
        last,
        naive.last(id).cloned().unwrap_or_default().values,
        "last values of {id}"
    );
    let by_field = world.fields::<Columns>().number.get(entity).copied();
    assert_eq!(
        by_field,
        expected.and_then(|record| record.values.get(&Kind::Columns).copied()),
        "field of {id}"
    );
}

pub fn assert_agree(real: &mut Real, naive: &mut Naive) {
    assert_eq!(
        real.handles().len(),
        naive.handles.len(),
        "number of spawns"
    );
    let ids: BTreeMap<Entity, Id> = real
        .handles()
        .iter()
        .copied()
        .zip(naive.handles.iter().copied())
        .collect();
    assert_eq!(
        ids.len(),
        naive.handles.len(),
        "no handle is given out twice"
    );
    let to_ids =
        |entities: &[Entity]| -> Vec<Id> { entities.iter().map(|entity| ids[entity]).collect() };

    let calls = real
        .take_calls()
        .into_iter()
        .map(|(call, subject)| (call, subject.map(|entity| ids[&entity])));
    assert_eq!(sorted(calls), sorted(naive.calls.drain(..)), "callbacks");
    assert_eq!(
        real.polled.each_ref().map(|list| to_ids(list)),
        naive.polled,
        "poll"
    );

    let world = &real.world;
    assert_eq!(world.len(), naive.alive.len());
    for (&entity, &id) in &ids {
        assert_entity_agrees(world, entity, naive, id);
    }
    for name in NAMES {
        let expected = naive
            .alive
            .iter()
            .find(|(_, record)| record.name == Some(name));
        assert_eq!(
            world.find(name).map(|entity| ids[&entity]),
            expected.map(|(&id, _)| id),
            "{name}"
        );
    }
    for rule in &RULES {
        assert_eq!(
            to_ids(&world.matching(&filter(rule))),
            naive.matching(rule),
            "matching"
        );
    }
    for kind in KINDS {
        let found = with_type!(kind, T => sorted(world.query::<(Entity, &T)>().map(|(entity, value)| (ids[&entity], T::read(value)))));
        let active = naive.alive.iter().filter(|(_, record)| !record.inactive);
        let expected: Vec<_> = active
            .filter_map(|(&id, record)| Some((id, *record.values.get(&kind)?)))
            .collect();
        assert_eq!(found, expected, "query for {kind:?}");
    }
}
