//! The `resources` of a scene, which are read as the components of an entity are.

use ecs_core::__private::{ImportResources, Missing, ResourceType};
use ecs_core::ComponentType;
use ecs_core::format::{Lookup, Problem};
use foldhash::HashMap;

use super::component_table::{newer, unknown};
use super::entry::Entry;
use super::misread;
use super::stage::Stage;
use crate::diagnostic::{clipped, quoted};
use crate::scene::{RESOURCE_VERSION, Scene, Version};

/// What all the spellings of a name have in common.
type Meaning<'s> = Result<ComponentType, &'s str>;

fn meaning<'s>(lookup: &Lookup, name: &'s str) -> Meaning<'s> {
    match lookup {
        Lookup::Found(known) => Ok(*known),
        _ => Err(name),
    }
}

/// Those that can be read. The others are reported.
pub(super) fn entries<'s>(stage: &mut Stage, scene: &'s Scene) -> Vec<Entry<'s>> {
    let index = scene.index();
    if index.resources.is_empty() {
        return Vec::new();
    }
    let versions = versions(stage, scene);
    let (mut entries, mut first_keys) = (Vec::new(), HashMap::default());
    for node in &index.resources {
        let name = &index.component_names[node.name()];
        let lookup = ResourceType::lookup(name);
        let meaning = meaning(&lookup, name);
        let stated = versions.get(&meaning).map(|version| version.number);
        // A save leaves version 1 unsaid.
        let version = stated.or(index.is_save.then_some(1));
        let entry = Entry::written(scene, "resources", node, meaning.ok(), version);
        let first = first_keys.entry(meaning).or_insert(node.key());
        let error = |message| Problem::error(node.key(), message).with_path(entry.path());
        match lookup {
            _ if *first != node.key() => {
                let error = error(format!("duplicate resource {}", quoted(name)));
                stage.problems.push(error.with_related(first.clone()));
            }
            // That has been reported where the version is stated.
            Lookup::Found(known) if version > Some(known.version()) => {}
            Lookup::Found(_) => entries.push(entry),
            Lookup::Refused(why) => stage.problems.push(error(why)),
            lookup => {
                stage.problems.push(unknown("resource", &entry, &lookup));
                entries.push(entry);
            }
        }
    }
    entries
}

fn versions<'s>(stage: &mut Stage, scene: &'s Scene) -> HashMap<Meaning<'s>, &'s Version> {
    let mut versions = HashMap::<_, &Version>::default();
    for version in &scene.index().versions {
        let key = &scene.index().component_names[version.name];
        let Some(name) = key.strip_prefix(RESOURCE_VERSION) else {
            continue;
        };
        let meaning = meaning(&ResourceType::lookup(name), name);
        let problem = match versions.insert(meaning, version) {
            // The same spelling twice has been reported with the versions of components.
            Some(first) => (first.name != version.name).then(|| {
                Problem::error(
                    version.key.clone(),
                    format!("duplicate key {}", quoted(key)),
                )
                .with_related(first.key.clone())
            }),
            None => {
                let problem = meaning.ok().and_then(|known| newer(known, version));
                stage.components.has_newer |= problem.is_some();
                problem
            }
        };
        let path = format!("componentVersions.{}", clipped(key));
        stage.problems.extend(problem.map(|it| it.with_path(path)));
    }
    versions
}

/// Gives the world each of them, in the place of its own.
pub(super) fn fill(stage: &mut Stage, scene: &Scene) {
    for entry in entries(stage, scene) {
        if let Some(known) = entry.known {
            entry.read(&mut stage.problems, |reader, problems| {
                stage.import.resource(known, reader, problems);
                Some(())
            });
        } else if let Some(data) = entry.raw(&mut stage.problems) {
            (stage.import).set_kept_resource(entry.name, Some((data, entry.version)));
        }
        misread::report(&mut stage.import, &mut stage.notes, || entry.place());
    }
}

/// Finds their mistakes, and stages nothing.
pub(super) fn check(stage: &mut Stage, scene: &Scene, missing: Missing) {
    for entry in entries(stage, scene) {
        entry.check(&mut stage.import, missing, &mut stage.problems);
    }
}
