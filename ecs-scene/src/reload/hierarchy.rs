//! What an edit does to the hierarchy, beside giving entities other parents.

use std::cell::LazyCell;

use ecs_core::reflect::Problem;
use ecs_core::scene_support::{SceneState, reparent, scenes, unload};
use ecs_core::{Entity, Transient, World};
use foldhash::HashSet;

use crate::diagnostic::quoted;
use crate::load::loaded::LoadedScenes;
use crate::load::parents::Parents;
use crate::load::stage::Stage;

/// Destroys the entities that an edit deletes. What else hangs from them moves up, with a warning unless
/// the edit has `moved` it.
pub(super) fn delete(stage: &mut Stage, deleted: Vec<Entity>, moved: &HashSet<Entity>) {
    let world = stage.import.world();
    let label = |entity| {
        world
            .name(entity)
            .map_or_else(|| entity.to_string(), quoted)
    };
    for (entity, top) in survivors(world, &deleted)
        .into_iter()
        .filter(|it| !moved.contains(&it.0))
    {
        let place = world
            .parent(top)
            .map_or("has no parent now".to_owned(), |it| {
                format!("moves up to {}", label(it))
            });
        let message = format!(
            "{} {place}, since the edit deletes {}",
            label(entity),
            label(top)
        );
        let help = "an entity with `Transient` goes with its parent".to_owned();
        stage
            .notes
            .push(Problem::warning(0..0, message).with_help(help));
    }
    stage.import.before_hooks(move |world| {
        for (entity, top) in survivors(world, &deleted) {
            reparent(world, entity, world.parent(top));
            world.move_before(entity, top);
        }
        unload(world, &deleted);
    });
}

/// Each entity that stays though its parent goes, in order, with the topmost of the ancestors that go.
fn survivors(world: &World, deleted: &[Entity]) -> Vec<(Entity, Entity)> {
    let loaded = LazyCell::new(|| {
        let mut loaded = HashSet::default();
        scenes::<LoadedScenes>(world)
            .unwrap_or_default()
            .for_each_entity(world, &mut |it| _ = loaded.insert(it));
        loaded
    });
    let mut going = HashSet::from_iter(deleted.iter().copied());
    let mut pending = Vec::from_iter(deleted.iter().map(|&it| (it, false)));
    while let Some((parent, is_transient)) = pending.pop() {
        for child in world.children(parent) {
            if (world.has::<Transient>(child) || is_transient && !loaded.contains(&child))
                && going.insert(child)
            {
                pending.push((child, true));
            }
        }
    }
    let mut survivors = Vec::new();
    for &top in deleted
        .iter()
        .filter(|&&it| world.parent(it).is_none_or(|it| !going.contains(&it)))
    {
        let mut open = vec![world.children(top)];
        while let Some(children) = open.last_mut() {
            match children.next() {
                Some(child) if going.contains(&child) => open.push(world.children(child)),
                Some(child) => survivors.push((child, top)),
                None => _ = open.pop(),
            }
        }
    }
    survivors
}

/// Puts the children that an edit adds, moves or reorders in their places. The others stay as the game has
/// them. `old_number` tells an entity that had the same parent `before`.
pub(super) fn reorder(
    stage: &mut Stage,
    parents: &Parents,
    before: &Parents,
    old_number: impl Fn(usize) -> Option<usize>,
) {
    let order = before.in_order();
    let mut places = vec![0; order.len()];
    order
        .into_iter()
        .enumerate()
        .for_each(|(place, nth)| places[nth] = place);
    for (parent, children) in parents.families(stage) {
        let stays = longest_rising(&Vec::from_iter(
            children
                .iter()
                .map(|&nth| places.get(old_number(nth)?).copied()),
        ));
        if stays.contains(&false) {
            let children = Vec::from_iter(
                children
                    .into_iter()
                    .map(|nth| stage.entities[nth])
                    .zip(stays),
            );
            stage
                .import
                .before_hooks(move |world| place(world, parent, children));
        }
    }
}

fn place(world: &mut World, parent: Entity, mut children: Vec<(Entity, bool)>) {
    children.retain(|&(child, _)| world.parent(child) == Some(parent));
    if let Some(&(last, false)) = children.last() {
        let own = HashSet::from_iter(children.iter().map(|it| it.0));
        let other = world
            .children(parent)
            .filter(|it| own.contains(it))
            .last()
            .unwrap_or(last);
        world.move_before(last, other);
        world.move_before(other, last);
    }
    for pair in children.windows(2).rev().filter(|pair| !pair[0].1) {
        world.move_before(pair[0].0, pair[1].0);
    }
}

/// Whether each number is in one longest rising sequence of them, so that the fewest have to move.
fn longest_rising(numbers: &[Option<usize>]) -> Vec<bool> {
    let (mut ends, mut previous) = (Vec::<usize>::new(), vec![None; numbers.len()]);
    for nth in (0..numbers.len()).filter(|&nth| numbers[nth].is_some()) {
        let length = ends.partition_point(|&end| numbers[end] < numbers[nth]);
        previous[nth] = ends[..length].last().copied();
        match ends.get_mut(length) {
            Some(end) => *end = nth,
            None => ends.push(nth),
        }
    }
    let mut is_in = vec![false; numbers.len()];
    std::iter::successors(ends.last().copied(), |&nth| previous[nth])
        .for_each(|nth| is_in[nth] = true);
    is_in
}
