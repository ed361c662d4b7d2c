//! Applies the difference between two versions of a scene to the world that runs the older one.
//!
//! The two files are compared with each other, never with the world, so that what the game has
//! changed stays changed wherever the edit has not.

use std::ops::Range;

use ecs_core::__private::{ImportInstance, Missing, SceneChange, stand_in};
use ecs_core::format::{ImportMode, Problem};
use ecs_core::{Entity, World};
use foldhash::HashMap;

use super::contents::{Contents, Values};
use super::instance::{is_save, metadata, names};
use super::parents::Parents;
use super::stage::Stage;
use super::{SceneInstance, emit_on_error};
use crate::diagnostic::{SceneError, SceneErrorKind, Source, clipped, quoted};
use crate::scene::{EntityNode, Scene};

pub(crate) fn reload(
    world: &mut World,
    instance: &mut SceneInstance,
    scene: &Scene,
) -> Result<(), SceneError> {
    *instance = emit_on_error(apply(world, instance, scene), world)?;
    Ok(())
}

/// Why the instance cannot take this scene at all, and what to do.
fn obstacle(
    world: &World,
    old: &SceneInstance,
    scene: &Scene,
) -> Option<(&'static str, &'static str)> {
    if !old.record.belongs_to(world) {
        Some((
            "the instance belongs to another world",
            "`SceneLoader::adopt` binds a scene to the entities of this one",
        ))
    } else if old.record.is_unloaded(world) {
        Some((
            "the instance has been unloaded",
            "load the scene again, or if a restore has brought it back, use `SceneLoader::adopt`",
        ))
    } else if old.is_restored_save && !is_save(scene) && !is_same_file(scene, &old.scene) {
        Some((
            "the instance is a restored save, so reloading it with a level would undo the player's progress",
            "get an instance of the level that was played from `SceneLoader::adopt`, and reload that",
        ))
    } else {
        None
    }
}

fn is_same_file(a: &Scene, b: &Scene) -> bool {
    let name = a.source().name();
    name == b.source().name() && name != Source::TEXT
}

fn apply(
    world: &mut World,
    old: &SceneInstance,
    scene: &Scene,
) -> Result<SceneInstance, SceneError> {
    if let Some((message, help)) = obstacle(world, old, scene) {
        let problem = Problem::error(0..0, format!("cannot reload: {message}"));
        let (kind, file) = (SceneErrorKind::Invalid, scene.source().name());
        return Err(SceneError::unplaced(
            kind,
            file,
            problem.with_help(help.to_owned()),
        ));
    }
    let scene = &old.loader.expand(scene, world, Some(&old.scene));
    let (old_nodes, nodes) = (&old.scene.index().entities, &scene.index().entities);
    let mut unmatched: HashMap<_, _> = (old_nodes.iter().enumerate())
        .map(|(nth, node)| (identity(&old.scene, node), nth))
        .collect();
    let matches: Vec<Option<usize>> = (nodes.iter())
        .map(|node| unmatched.remove(&identity(scene, node)))
        .collect();
    let mut deleted: Vec<usize> = unmatched.into_values().collect();
    deleted.sort_unstable();

    let entities = old.current_entities(world);
    let (before, resources_before) = old_contents(world, old, &entities);
    let change = SceneChange::Reload {
        old: old.record.clone(),
        new: old
            .record
            .edited(metadata(scene), names(&old.loader, scene)),
        is_found: entities.iter().any(|&entity| world.is_alive(entity)),
    };

    let parents = Parents::new(scene);
    let kept = |nth: usize| matches[nth].map(|old_nth| entities[old_nth]);
    let orphans = parents.orphans(|nth| kept(nth).map(|entity| world.is_alive(entity)));

    let mut stage = Stage::new(&old.loader, scene, world, ImportMode::Load);
    for &nth in &deleted {
        stage.import.hide(entities[nth]);
    }
    for (nth, node) in nodes.iter().enumerate() {
        match kept(nth) {
            Some(entity) => stage.bind(node, entity),
            None if orphans.contains(&nth) => stage.bind(node, stand_in(scene.text_of(node.key))),
            None => stage.declare(node),
        }
    }
    for (nth, matched) in matches.iter().enumerate() {
        let Some(old_nth) = *matched else {
            if orphans.contains(&nth) {
                stage.check(nth, Missing::None);
            } else {
                stage.fill(nth);
            }
            continue;
        };
        let (entity, before) = (entities[old_nth], &before[old_nth]);
        let after = Contents::of(&mut stage, scene, nth, Some(before));
        if after.edit(&mut stage.import, entity, before) && !stage.import.world().is_alive(entity) {
            report_lost(&mut stage, scene, &nodes[nth], nodes[nth].key.span());
        }
    }
    parents.link(&mut stage, |nth| {
        matches[nth].is_none() && !orphans.contains(&nth)
    });
    if !parents.refuse_cycles(&mut stage.problems) {
        parents.relink(
            &mut stage,
            &parents.changed(&Parents::new(&old.scene), &matches),
        );
    }
    Values::of_resources(&mut stage, scene, Some(&resources_before))
        .edit_resources(&mut stage.import, &resources_before);
    for nth in deleted {
        stage.import.unload(entities[nth]);
        // A named one that cannot be found is gone, as the edit wants.
        if !old_nodes[nth].named && !stage.import.world().is_alive(entities[nth]) {
            report_lost(&mut stage, &old.scene, &old_nodes[nth], 0..0);
        }
    }
    Ok(SceneInstance {
        is_restored_save: old.is_restored_save && is_save(scene),
        ..stage.commit(change)?
    })
}

#[cold]
fn report_lost(stage: &mut Stage, scene: &Scene, node: &EntityNode, span: Range<usize>) {
    let key = scene.text_of(node.key);
    let message = format!(
        "the edit of {} is not applied: the entity cannot be found",
        quoted(key)
    );
    let (list, help) = if node.named {
        (
            &mut stage.notes,
            "the game has destroyed it, or the restored save does not have it",
        )
    } else {
        (
            &mut stage.problems,
            "only an entity with a name is found again after a restore",
        )
    };
    let note = Problem::warning(span, message).with_path(clipped(key));
    list.push(note.with_help(help.to_owned()));
}

/// An entity cannot gain or lose a name, so an edit that does that replaces it.
fn identity<'s>(scene: &'s Scene, node: &EntityNode) -> (&'s str, bool) {
    (scene.text_of(node.key), node.named)
}

/// Reads the old scene's entities and resources with those entities in sight, deleted ones too.
/// Nothing is committed.
fn old_contents<'s>(
    world: &mut World,
    old: &'s SceneInstance,
    entities: &[Entity],
) -> (Vec<Contents<'s>>, Values) {
    let mut stage = Stage::new(&old.loader, &old.scene, world, ImportMode::Load);
    for (node, &entity) in old.scene.index().entities.iter().zip(entities) {
        stage.bind(node, entity);
    }
    let all = (0..entities.len()).map(|nth| Contents::of(&mut stage, &old.scene, nth, None));
    (
        all.collect(),
        Values::of_resources(&mut stage, &old.scene, None),
    )
}
