//! Keeping the names of a scene's children in step with their keys.

use ecs_core::{Entity, World};

use crate::prefab::Expanded;

/// Gives each of a scene's `entities` that still has a former name the present one.
pub(crate) fn follow_aliases(
    world: &mut World,
    scene: &Expanded,
    prefix: &str,
    entities: &[Entity],
) {
    for (nth, &entity) in entities.iter().enumerate() {
        let key = world.name(entity).and_then(|it| it.strip_prefix(prefix));
        if key
            .and_then(|it| scene.former_keys.present(it))
            .is_some_and(|it| it == scene.key(nth))
        {
            rename(world, entity, [prefix, scene.key(nth)].concat());
        }
    }
}

/// Names a child that an edit has added after its parent, which the game may have renamed.
pub(crate) fn follow_parent(world: &mut World, child: Entity, own_name: &str) {
    let Some(parent) = world.parent(child).filter(|_| world.name(child).is_some()) else {
        return;
    };
    match world.name(parent) {
        Some(parent) => rename(world, child, format!("{parent}/{own_name}")),
        None => _ = world.remove_name(child),
    }
}

fn rename(world: &mut World, entity: Entity, name: String) {
    if let Err(error) = world.set_name(entity, name) {
        log::warn!("{entity} keeps its name: {error}");
    }
}
