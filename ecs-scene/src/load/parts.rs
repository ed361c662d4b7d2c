//! Parts that return to the world which they were streamed out of, and saves that wait for some.

use std::sync::Arc;

use ecs_core::reflect::Problem;
use ecs_core::scene_support::{AwaitedPart, ImportMode, awaited_part, dead_entity};
use ecs_core::{Entity, World};
use foldhash::{HashMap, HashSet};

use super::stage::Stage;
use crate::diagnostic::{SceneError, SceneErrorKind, clipped, quoted};
use crate::parse::{SAVE_STATE, SaveState, Scene};

/// What the world remembers of the scene, if that is a part which returns.
pub(super) fn returning(
    scene: &Scene,
    world: &World,
    mode: ImportMode,
    prefix: &str,
) -> Result<Option<Arc<AwaitedPart>>, SceneError> {
    let Some(keys) = &scene.index().state.part else {
        return Ok(None);
    };
    let (message, help) = match awaited_part(world, scene.name().unwrap_or_default()) {
        _ if mode == ImportMode::Restore => (
            "this is a part of a world, and cannot replace a whole one",
            "restore the save that waits for it, and then instantiate it",
        ),
        _ if !prefix.is_empty() => return Ok(None),
        None => (
            "the world is not waiting for this part: it has returned already, or is from another game or another moment of this one",
            "`World::awaited_parts` names those that can return, and `SceneLoader::prefix` loads any as a copy",
        ),
        // A save forgets the entities of a part once all have died.
        Some(part)
            if part.members.is_empty()
                || (part.members.len(), part.targets.len())
                    == (keys.members.len(), keys.outside.len()) =>
        {
            return Ok(Some(part));
        }
        Some(_) => (
            "the part lists other entities than those that were streamed out",
            "its `saveState` has to stay as it was written",
        ),
    };
    let problem = Problem::error(0..0, message).with_help(help.to_owned());
    Err(SceneError::unplaced(
        SceneErrorKind::Invalid,
        scene.source().name(),
        problem,
    ))
}

/// Gives the part's absent entities their data again. Those that have died are only checked.
pub(super) fn receive(stage: &mut Stage, scene: &Scene, awaited: &AwaitedPart) {
    let (index, mut by_key) = (scene.index(), HashMap::default());
    let Some(keys) = &index.state.part else {
        return;
    };
    stage.import.receive_part(scene.name().unwrap_or_default());
    let mut entities = awaited.members.iter().chain(&awaited.targets).copied();
    for (nth, key) in (0..).zip(keys.members.iter().chain(&keys.outside)) {
        let entity = entities.next().unwrap_or_else(|| dead_entity(nth));
        stage.import.bind(key, entity);
        by_key.extend(((nth as usize) < keys.members.len()).then_some((&**key, entity)));
    }
    let mut absent = HashSet::from_iter(
        awaited
            .members
            .iter()
            .copied()
            .filter(|&it| stage.import.world().is_absent(it)),
    );
    for (nth, node) in index.entities.iter().enumerate() {
        let key = scene.text_of(node.key);
        let entity = by_key.remove(key).unwrap_or_else(|| {
            let problem = Problem::error(
                node.key.span(),
                "the part had no such entity, or had only one, when it was streamed out",
            );
            stage.problems.push(problem.with_path(clipped(key)));
            Entity::NONE
        });
        stage.entities.push(entity);
        if absent.remove(&entity) {
            stage.fill(nth);
        } else {
            let entries = stage.entries(nth);
            stage.check(entries, None);
        }
    }
    if let Some((key, _)) = keys
        .members
        .iter()
        .zip(&awaited.members)
        .find(|it| absent.contains(it.1))
    {
        stage.problems.push(Problem::error(
            0..0,
            format!("the part has lost its entity {}", quoted(key)),
        ));
    }
}

/// Makes the world wait for the parts that a save has streamed out.
pub(super) fn await_parts(stage: &mut Stage, state: &SaveState) {
    let (mut dead, mut parts) = (state.dead.len() as u32, Vec::new());
    for (name, record) in &state.parts {
        let [members, targets] = [&record.members, &record.outside].map(|keys| {
            Vec::from_iter(keys.iter().map(|key| {
                let found = key
                    .as_ref()
                    .map(|key| stage.import.resolve(key).map_err(|_| key));
                if let Some(Err(key)) = found {
                    let problem =
                        Problem::error(0..0, format!("no entity is named {}", quoted(key)));
                    stage
                        .problems
                        .push(problem.with_path(format!("{SAVE_STATE}.parts.{}", clipped(name))));
                }
                dead += 1;
                found
                    .and_then(Result::ok)
                    .unwrap_or_else(|| dead_entity(dead))
            }))
        });
        parts.push((name.clone(), AwaitedPart { members, targets }));
    }
    if state.streamed > 0 || !parts.is_empty() {
        stage.import.await_parts(state.streamed, parts);
    }
}
