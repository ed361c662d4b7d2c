//! Applies the difference between two versions of a scene to the world that runs the older one.
//!
//! The two files are compared with each other, never with the world, so that what the game has
//! changed stays changed wherever the edit has not.

use std::hash::Hash;
use std::ops::Range;

use ecs_core::__private::{ImportInstance, Missing, SceneChange, stand_in};
use ecs_core::format::{ImportMode, Normalized, Problem, Raw};
use ecs_core::{ComponentType, Entity, World};
use foldhash::{HashMap, HashSet};

use super::instance::{is_save, metadata, names};
use super::parents::Parents;
use super::stage::{Stage, place_of_key};
use super::{SceneInstance, emit_on_error, misread};
use crate::diagnostic::{SceneError, SceneErrorKind, Source, clipped, quoted};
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
    } else if old.record.is_unloaded() {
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
    let before = old_contents(world, old, &entities);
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
        let after = contents(&mut stage, scene, nth, Some(before));
        if edit(&mut stage, entity, before, &after) && !stage.import.world().is_alive(entity) {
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

/// Reads the old scene with its own entities in sight, deleted ones too. Nothing is committed.
fn old_contents<'s>(
    world: &mut World,
    old: &'s SceneInstance,
    entities: &[Entity],
) -> Vec<Contents<'s>> {
    let mut stage = Stage::new(&old.loader, &old.scene, world, ImportMode::Load);
    for (node, &entity) in old.scene.index().entities.iter().zip(entities) {
        stage.bind(node, entity);
    }
    (0..entities.len())
        .map(|nth| contents(&mut stage, &old.scene, nth, None))
        .collect()
}

/// An entity outside the scene may have died since the load. So the old scene, which has no
/// `before`, may refer to any name, and the new one may go on referring to those.
fn contents<'s>(
    stage: &mut Stage<'s, '_>,
    scene: &'s Scene,
    nth: usize,
    before: Option<&Contents>,
) -> Contents<'s> {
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
    for &(key, value) in &contents.keys {
        stage.import.mention(value);
        misread::report(&mut stage.import, &mut stage.notes, || {
            place_of_key(scene, node, key)
        });
    }
    let mut entries = Vec::new();
    stage
        .components
        .entries(nth, &mut entries, &mut stage.problems);
    for entry in entries {
        if let Some(known) = entry.known {
            let missing = before.map_or(Missing::Any, |before| {
                let old = before.known.iter().find(|(other, _)| *other == known);
                old.and_then(|(_, old)| old.as_ref())
                    .map_or(Missing::None, Missing::AsIn)
            });
            let value = entry.read(&mut stage.problems, |reader, problems| {
                stage
                    .import
                    .normalize_with(missing, known, reader, problems)
            });
            contents.known.push((known, value));
        } else if let Some(data) = entry.raw(&mut stage.problems) {
            stage.import.mention(&data);
            contents.unknown.push((entry.name, (data, entry.version)));
        }
        misread::report(&mut stage.import, &mut stage.notes, || entry.place());
    }
    contents
}

/// Returns whether anything differs.
fn edit(stage: &mut Stage, entity: Entity, before: &Contents, after: &Contents) -> bool {
    let import = &mut stage.import;
    let mut differs = for_changes(&before.tags, &after.tags, |tag, _, new| {
        import.set_tag(entity, tag, new.is_some());
    });
    differs |= for_changes(&before.known, &after.known, |known, old, new| match new {
        Some(Some(new)) => import.edit(entity, known, old.and_then(Option::as_ref), new),
        Some(None) => {} // a mistake, which fails the whole reload
        None => import.remove(entity, known),
    });
    differs |= for_changes(&before.unknown, &after.unknown, |name, _, new| {
        import.set_kept_component(entity, name, new.cloned());
    });
    differs |= for_changes(&before.keys, &after.keys, |key, _, new| {
        import.set_kept_key(entity, key, new.map(|&value| value.clone()));
    });
    if before.active != after.active {
        import.set_active(entity, after.active);
    }
    // `contents` has reported these.
    import.take_misread();
    differs || before.active != after.active
}

/// Calls `change` with the old and new value of each key that differs: first for those that are
/// gone, then for the others, both in file order. Returns whether there was one.
fn for_changes<K: Copy + Eq + Hash, V: PartialEq>(
    before: &[(K, V)],
    after: &[(K, V)],
    mut change: impl FnMut(K, Option<&V>, Option<&V>),
) -> bool {
    if before == after {
        return false;
    }
    let mut differs = false;
    let mut change = |key, old: Option<&V>, new: Option<&V>| {
        differs = true;
        change(key, old, new);
    };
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
    differs
}
