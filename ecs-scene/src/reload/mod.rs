//! Applies the difference between two versions of a scene to the world that runs the older one.
//!
//! The two files are compared with each other, never with the world, so that what the game has
//! changed stays changed wherever the edit has not.

mod adopt;
mod contents;
mod hierarchy;

use std::borrow::Cow;
use std::sync::Arc;

use contents::{Contents, SceneValues};
use ecs_core::World;
use ecs_core::reflect::Problem;
use ecs_core::scene_support::{
    ImportMode, PrefabChanges, absent_entity, change_scenes, exists, scenes, set_prefab, world_id,
};
use foldhash::{HashMap, HashSet};

use crate::diagnostic::{SceneError, SceneErrorKind, Source, clipped, quoted};
use crate::load::loaded::{LoadedScene, LoadedScenes};
use crate::load::parents::Parents;
use crate::load::renames::{follow_aliases, follow_parent};
use crate::load::stage::Stage;
use crate::load::unknown::UnknownEdits;
use crate::load::{SceneInstance, SceneLoader, emit_on_error};
use crate::parse::Scene;
use crate::prefab::{Expanded, Purpose};

pub(crate) fn reload(
    world: &mut World,
    instance: &mut SceneInstance,
    scene: &Scene,
) -> Result<(), SceneError> {
    emit_on_error(apply(world, instance, scene), world)
}

/// The version of the scene that the world has and its entry, unless the instance cannot take
/// `scene` at all.
fn current(
    world: &World,
    instance: &SceneInstance,
    scene: &Scene,
) -> Result<(Arc<Expanded>, LoadedScene), SceneError> {
    let all = scenes::<LoadedScenes>(world).unwrap_or_default();
    let loaded = all
        .get(instance.id)
        .and_then(|it| Some((it, it.scene.upgrade()?)));
    let (message, help) = match loaded {
        _ if instance.world != world_id(world) => (
            "the instance belongs to another world",
            "`SceneLoader::adopt` binds a scene to the entities of this one",
        ),
        None => (
            "the instance has been unloaded, or a rollback has undone its load",
            "load the scene again, or if its entities are there, use `SceneLoader::adopt`",
        ),
        Some((loaded, old))
            if loaded.is_restored_save && !scene.index().is_save && !is_same_file(scene, &old) =>
        {
            (
                "the instance is a restored save, so reloading it with a level would undo the player's progress",
                "get an instance of the level that was played from `SceneLoader::adopt`, and reload that",
            )
        }
        Some((loaded, old)) => return Ok((old, loaded.clone())),
    };
    let problem =
        Problem::error(0..0, format!("cannot reload: {message}")).with_help(help.to_owned());
    Err(SceneError::unplaced(
        SceneErrorKind::Invalid,
        scene.source().name(),
        problem,
    ))
}

fn is_same_file(a: &Scene, b: &Scene) -> bool {
    let name = a.source().name();
    name == b.source().name() && name != Source::TEXT
}

fn apply(world: &mut World, instance: &mut SceneInstance, scene: &Scene) -> Result<(), SceneError> {
    let ((old, loaded), loader) = (current(world, instance, scene)?, instance.loader.clone());
    let (entities, scene) = (&loaded.entities, scene.in_text(loader.max_file_size)?);
    let old = match old.in_text(loader.max_file_size)? {
        Cow::Owned(text) => Arc::new(Expanded::plain(text)),
        Cow::Borrowed(_) => old.clone(),
    };
    let (scene, mut content) = loader.expand(&scene, world, instance.order, Purpose::Reload(&old));
    let scene = &Arc::new(scene);
    let nodes = &scene.index().entities;
    let (matches, deleted) = match_entities(&old, scene);

    let (before, resources_before) =
        old_contents(world, &loader, &old, &loaded, content.seen.clone());
    let parents = Parents::new(scene);
    let kept = |nth: usize| matches[nth].map(|old_nth| entities[old_nth]);
    let orphans = parents.orphans(|nth| kept(nth).map(|entity| exists(world, entity)));

    let mut stage = Stage::new(&loader, scene, world, ImportMode::Load);
    stage.check_against(&mut content);
    for &nth in &deleted {
        stage.import.hide(entities[nth]);
    }
    for (nth, node) in nodes.iter().enumerate() {
        match kept(nth) {
            Some(entity) => stage.bind(node, entity),
            None if orphans.contains(&nth) => stage.bind(node, absent_entity(scene.key(nth))),
            None => stage.declare(node),
        }
    }
    for (nth, matched) in matches.iter().enumerate() {
        let Some(old_nth) = *matched else {
            if orphans.contains(&nth) {
                let entries = stage.entries(nth);
                stage.check(entries, None);
            } else {
                stage.fill(nth);
            }
            continue;
        };
        let (entity, before) = (entities[old_nth], &before[old_nth]);
        let has_other_prefab = old.prefab_of(old_nth) != scene.prefab_of(nth);
        if has_other_prefab {
            let prefab = scene.prefab_of(nth).map(Arc::from);
            stage
                .import
                .before_hooks(move |world| set_prefab(world, entity, prefab.as_ref()));
        }
        let after = Contents::of(&mut stage, scene, nth, Some(before));
        let is_edited = after.edit(&mut stage.import, entity, before);
        if (is_edited || has_other_prefab) && stage.import.world().is_absent(entity) {
            refuse_absent(&mut stage, scene, nth);
        } else if is_edited && !stage.import.world().is_alive(entity) {
            report_lost(&mut stage, scene, nth, "the entity");
        }
    }
    parents.link(&mut stage, |nth| {
        matches[nth].is_none() && !orphans.contains(&nth)
    });
    let old_parents = Parents::new(&old);
    let changed = parents.changed(&old_parents, &matches);
    if !parents.refuse_cycles(&mut stage.problems) {
        parents.relink(&mut stage, &changed);
    }
    for nth in 0..nodes.len() {
        let is_dead = |nth: usize| {
            orphans.contains(&nth) || kept(nth).is_some_and(|it| !exists(stage.import.world(), it))
        };
        let is_placed =
            orphans.contains(&nth) || !is_dead(nth) && changed.binary_search(&nth).is_ok();
        // What hangs from a new entity that is left out needs no warning of its own.
        if is_placed
            && parents
                .own(nth)
                .is_some_and(|it| is_dead(it) && (kept(it).is_some() || kept(nth).is_some()))
        {
            report_lost(&mut stage, scene, nth, "its parent");
        }
    }
    edit_resources(&mut stage, scene, &loaded, resources_before);

    let moved = HashSet::from_iter(changed.iter().map(|&nth| stage.entities[nth]));
    hierarchy::delete(
        &mut stage,
        deleted.into_iter().map(|nth| entities[nth]).collect(),
        &moved,
    );
    hierarchy::reorder(&mut stage, &parents, &old_parents, |nth| {
        matches[nth].filter(|_| changed.binary_search(&nth).is_err())
    });

    rename_children(&mut stage, scene, &loader.prefix, &matches);

    instance.warnings = stage.finish()?;

    let mut edited = LoadedScene::new(
        scene,
        &loader,
        stage.entities[..].into(),
        stage.resources.clone(),
    );
    edited.is_restored_save = scene.index().is_save;
    let (id, entities) = (instance.id, edited.entities.clone());
    (stage.import).before_systems(move |world| {
        change_scenes(world, |all: &mut LoadedScenes| all.reload(id, edited))
    });
    // Before the commit for a hook that panics, and after it to free the old version.
    instance.update(scene.clone(), entities.clone());
    stage.commit(scene, content, None);
    instance.update(scene.clone(), entities);
    Ok(())
}

fn rename_children(
    stage: &mut Stage,
    scene: &Arc<Expanded>,
    prefix: &str,
    matches: &[Option<usize>],
) {
    let (scene, prefix, entities) = (scene.clone(), prefix.to_owned(), stage.entities.clone());
    let added = Vec::from_iter((0..matches.len()).filter(|&nth| matches[nth].is_none()));
    stage.import.before_hooks(move |world| {
        if !scene.former_keys.0.is_empty() {
            follow_aliases(world, &scene, &prefix, &entities);
        }
        for nth in added {
            scene
                .own_name(nth)
                .into_iter()
                .for_each(|name| follow_parent(world, entities[nth], name));
        }
    });
}

fn edit_resources(stage: &mut Stage, scene: &Scene, loaded: &LoadedScene, mut before: SceneValues) {
    let all = scenes::<LoadedScenes>(stage.import.world()).unwrap_or_default();
    let is_shared = |of| !scene.index().is_save && all.gives(of, |it| it.id != loaded.id);
    stage.resources = loaded
        .resources
        .for_scene(scene, stage.import.world(), is_shared);
    let entries = stage.resource_entries();
    let mut after = SceneValues::of(stage, entries, Some(&before));
    before.add_shared(&after, &stage.resources, |_| false);
    after.add_shared(&before, &loaded.resources, is_shared);
    after.edit(&mut stage.import, None, &before, UnknownEdits::default());
}

#[cold]
fn report_lost(stage: &mut Stage, scene: &Scene, nth: usize, lost: &str) {
    let node = &scene.index().entities[nth];
    let (key, span) = (scene.text_of(node.key), node.key.span());
    let message = format!(
        "the edit of {} is not applied: {lost} cannot be found",
        quoted(key)
    );
    let help = "the game has destroyed it, or the restored save does not have it";
    let note = Problem::warning(span, message).with_path(clipped(key));
    stage.notes.push(note.with_help(help.to_owned()));
}

/// Its data is in its part, and no later reload would bring the edit again.
#[cold]
fn refuse_absent(stage: &mut Stage, scene: &Expanded, nth: usize) {
    let (key, span) = (scene.key(nth), scene.index().entities[nth].key.span());
    let message = format!("cannot edit {}: the game has streamed it out", quoted(key));
    let help = "instantiate its part, and reload again".to_owned();
    stage.problems.push(
        Problem::error(span, message)
            .with_path(clipped(key))
            .with_help(help),
    );
}

/// The number that each entity had before the edit, and the numbers of those that it deletes.
///
/// A child is known by its aliases too. An edit that makes an entity named or unnamed replaces it.
fn match_entities(old: &Expanded, new: &Expanded) -> (Vec<Option<usize>>, Vec<usize>) {
    let nodes = &new.index().entities;
    let numbers: HashMap<_, _> = (0..nodes.len())
        .rev()
        .map(|nth| ((new.key(nth), nodes[nth].named), nth))
        .collect();
    let (mut matches, mut deleted) = (
        vec![None; nodes.len()],
        Vec::from_iter(0..old.index().entities.len()),
    );
    let mut pair = |old_nth: usize, key: &str| {
        let found = numbers
            .get(&(key, old.index().entities[old_nth].named))
            .copied();
        found
            .filter(|&nth| matches[nth].is_none())
            .map(|nth| matches[nth] = Some(old_nth))
            .is_some()
    };
    deleted.retain(|&nth| !pair(nth, old.key(nth)));
    deleted.retain(|&nth| {
        !new.former_keys
            .present(old.key(nth))
            .is_some_and(|key| pair(nth, &key))
    });
    (matches, deleted)
}

/// Reads the old scene's entities and resources with those entities in sight, deleted ones too.
/// Nothing is committed.
fn old_contents<'s>(
    world: &mut World,
    loader: &'s SceneLoader,
    old: &'s Expanded,
    loaded: &LoadedScene,
    prefabs: PrefabChanges,
) -> (Vec<Contents<'s>>, SceneValues) {
    let (mut stage, entities) = (
        Stage::new(loader, old, world, ImportMode::Load),
        &*loaded.entities,
    );
    // A rename of a prefab is no edit of the fields that name it.
    stage.import.see_prefabs(prefabs, false);
    stage.resources = loaded.resources.clone();
    for (node, &entity) in old.index().entities.iter().zip(entities) {
        stage.bind(node, entity);
    }
    let all = (0..entities.len()).map(|nth| Contents::of(&mut stage, old, nth, None));
    let (all, resources) = (all.collect(), stage.resource_entries());
    (all, SceneValues::of(&mut stage, resources, None))
}
