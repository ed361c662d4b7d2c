//! Applies the difference between two versions of a scene to the world that runs the older one.
//!
//! The two files are compared with each other, never with the world, so that what the game has
//! changed stays changed wherever the edit has not.

use std::hash::Hash;

use ecs_core::format::{ImportMode, Normalized, Problem, Raw, Reader};
use ecs_core::{ComponentType, Entity, World};
use foldhash::{HashMap, HashSet};

use super::stage::Stage;
use super::{SceneInstance, emit_on_error};
use crate::diagnostic::SceneError;
use crate::scene::{EntityNode, Scene};

/// What a scene says of one entity, in a form that can be compared.
struct Contents<'s> {
    active: bool,
    tags: Vec<(&'s str, ())>,
    /// `None` for a value that cannot be read.
    known: Vec<(ComponentType, Option<Normalized>)>,
    unknown: Vec<(&'s str, (Raw, Option<u32>))>,
    keys: Vec<(&'s str, &'s Raw)>,
}

pub(crate) fn reload(
    world: &mut World,
    instance: &mut SceneInstance,
    scene: &Scene,
) -> Result<(), SceneError> {
    *instance = emit_on_error(apply(world, instance, scene), world)?;
    Ok(())
}

fn apply(
    world: &mut World,
    old: &SceneInstance,
    scene: &Scene,
) -> Result<SceneInstance, SceneError> {
    let (old_nodes, nodes) = (&old.scene.index().entities, &scene.index().entities);
    let mut unmatched: HashMap<_, _> = (old_nodes.iter().enumerate())
        .map(|(nth, node)| (identity(&old.scene, node), nth))
        .collect();
    let matches: Vec<Option<usize>> = (nodes.iter())
        .map(|node| unmatched.remove(&identity(scene, node)))
        .collect();
    let mut deleted: Vec<usize> = unmatched.into_values().collect();
    deleted.sort_unstable();
    let deleted: Vec<Entity> = deleted.iter().map(|&nth| old.entities[nth]).collect();

    let before = old_contents(world, old);
    let dangling = references_to(&deleted, world, old, scene);

    let mut stage = Stage::new(&old.loader, scene, world, ImportMode::Load);
    stage.problems.extend(dangling);
    for (node, matched) in nodes.iter().zip(&matches) {
        match matched {
            Some(nth) => stage.bind(node, old.entities[*nth]),
            None => stage.declare(node),
        }
    }
    for (nth, matched) in matches.iter().enumerate() {
        match *matched {
            Some(old_nth) => {
                let after = contents(&mut stage, scene, nth);
                edit(&mut stage, old.entities[old_nth], &before[old_nth], &after);
            }
            None => stage.fill(nth),
        }
    }
    for entity in deleted {
        stage.import.unload(entity);
    }
    stage.import.replace_metadata(&old.metadata);
    stage.commit()
}

/// An entity cannot gain or lose a name, so an edit that does that replaces it.
fn identity<'s>(scene: &'s Scene, node: &EntityNode) -> (&'s str, bool) {
    (scene.text_of(node.key), node.named)
}

/// Reads the old scene with its own entities in sight, deleted ones too. Nothing is committed.
fn old_contents<'s>(world: &mut World, old: &'s SceneInstance) -> Vec<Contents<'s>> {
    let mut stage = Stage::new(&old.loader, &old.scene, world, ImportMode::Load);
    for (node, &entity) in old.scene.index().entities.iter().zip(&old.entities) {
        stage.bind(node, entity);
    }
    (0..old.entities.len())
        .map(|nth| contents(&mut stage, &old.scene, nth))
        .collect()
}

/// The errors of references to entities that the edit deletes.
///
/// Those are in the world until the commit, so the real pass finds them. This pass sees only the
/// file, as a restore does, and keeps the complaints about their names.
fn references_to(
    deleted: &[Entity],
    world: &mut World,
    old: &SceneInstance,
    scene: &Scene,
) -> Vec<Problem> {
    let names = deleted.iter().filter_map(|&entity| world.name(entity));
    let names: HashSet<String> = names.map(str::to_owned).collect();
    if names.is_empty() {
        return Vec::new();
    }
    let mut errors_in = |mode| {
        let mut stage = Stage::new(&old.loader, scene, world, mode);
        let nodes = &scene.index().entities;
        nodes.iter().for_each(|node| stage.declare(node));
        stage.problems.clear();
        (0..nodes.len()).for_each(|nth| stage.check(nth));
        stage
            .problems
            .into_iter()
            .filter(Problem::is_error)
            .collect::<Vec<_>>()
    };
    let mut errors = errors_in(ImportMode::Restore);
    errors.retain(|error| {
        let name = Reader::at(scene.source().text(), error.span().start).string();
        name.is_ok_and(|name| names.contains(&*name))
    });
    if !errors.is_empty() {
        // The same text may be wrong for another reason, which the real pass reports.
        let others: HashSet<_> = errors_in(ImportMode::Load)
            .iter()
            .map(Problem::span)
            .collect();
        errors.retain(|error| !others.contains(&error.span()));
    }
    errors
}

fn contents<'s>(stage: &mut Stage<'s, '_>, scene: &'s Scene, nth: usize) -> Contents<'s> {
    let node = &scene.index().entities[nth];
    let tags = scene.index().tags_of(node).iter();
    let keys = node.unknown_keys().iter();
    let mut contents = Contents {
        active: node.active,
        tags: tags.map(|&tag| (scene.text_of(tag), ())).collect(),
        known: Vec::new(),
        unknown: Vec::new(),
        keys: keys.map(|(key, value)| (key.as_str(), value)).collect(),
    };
    let mut entries = Vec::new();
    stage
        .components
        .entries(nth, &mut entries, &mut stage.problems);
    for entry in entries {
        if let Some(known) = entry.known {
            let value = entry.read(&mut stage.problems, |reader, problems| {
                stage.import.normalize(known, reader, problems)
            });
            contents.known.push((known, value));
        } else if let Some(data) = entry.raw(&mut stage.problems) {
            contents.unknown.push((entry.name, (data, entry.version)));
        }
    }
    contents
}

fn edit(stage: &mut Stage, entity: Entity, before: &Contents, after: &Contents) {
    let import = &mut stage.import;
    for_changes(&before.tags, &after.tags, |tag, _, new| {
        import.set_tag(entity, tag, new.is_some());
    });
    for_changes(&before.known, &after.known, |known, old, new| match new {
        Some(Some(new)) => import.edit(entity, known, old.and_then(Option::as_ref), new),
        Some(None) => {} // a mistake, which fails the whole reload
        None => import.remove(entity, known),
    });
    for_changes(&before.unknown, &after.unknown, |name, _, new| {
        import.set_kept_component(entity, name, new.cloned());
    });
    for_changes(&before.keys, &after.keys, |key, _, new| {
        import.set_kept_key(entity, key, new.map(|&value| value.clone()));
    });
    if before.active != after.active {
        import.set_active(entity, after.active);
    }
}

/// Calls `change` with the old and new value of each key that differs: first for those that are
/// gone, then for the others, both in file order.
fn for_changes<K: Copy + Eq + Hash, V: PartialEq>(
    before: &[(K, V)],
    after: &[(K, V)],
    mut change: impl FnMut(K, Option<&V>, Option<&V>),
) {
    if before == after {
        return;
    }
    let remaining: HashSet<K> = after.iter().map(|(key, _)| *key).collect();
    for (key, old) in before.iter().filter(|(key, _)| !remaining.contains(key)) {
        change(*key, Some(old), None);
    }
    let before: HashMap<K, &V> = before.iter().map(|(key, old)| (*key, old)).collect();
    for (key, new) in after {
        let old = before.get(key).copied();
        if old != Some(new) {
            change(*key, old, Some(new));
        }
    }
}
