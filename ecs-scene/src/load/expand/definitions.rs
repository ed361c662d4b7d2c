//! The prefabs, aliases and patches of a scene and its includes, and which of a name counts.

use std::sync::Arc;

use ecs_core::reflect::Problem;
use foldhash::{HashMap, HashSet};

use crate::diagnostic::{clipped, quoted};
use crate::parse::{Scene, shifted};
use crate::prefab::{Contribution, Meaning, Part, Sources, file_id};

/// Of two files with a prefab of one name, the later counts. In a reload, `before` is the former version.
pub(super) fn contribution(
    scene: &Scene,
    before: Option<&Scene>,
    sources: &Sources,
    is_adopted: bool,
    (order, prefix): (u64, &str),
    problems: &mut Vec<Problem>,
) -> Contribution {
    let mut own = Contribution {
        order,
        ..Contribution::default()
    };
    let (prefix, mut parts) = (Arc::<str>::from(prefix), Vec::new());
    let files = || scene.with_included();
    let bases = files().flat_map(|(file, _)| file.index().bases.iter().map(|&it| file.text_of(it)));
    let bases = std::cell::LazyCell::new(|| HashSet::from_iter(bases));
    let gives = has_content(scene);
    own.former_file = before
        .filter(|it| has_content(it))
        .map(|it| file_id(it, &prefix));
    own.files
        .extend(files().filter(|_| gives).map(|it| file_id(it.0, &prefix)));
    // To bring those again would undo the mods that have come since. Only a load of the file itself does.
    let brought = own.files.iter().rev().skip(usize::from(before.is_none()));
    let shared = HashSet::from_iter(brought.flat_map(|&it| sources.files_of_other(it, order)));
    let shared = HashSet::from_iter(
        files()
            .zip(&own.files)
            .filter(|it| shared.contains(it.1))
            .map(|it| it.0.1),
    );
    for (file, offset) in files() {
        for (nodes, is_patch) in [
            (&file.index().prefabs, false),
            (&file.index().patches, true),
        ] {
            let mut seen = HashMap::default();
            for (nth, node) in nodes.iter().enumerate() {
                let name = file.text_of(node.key);
                let first = *seen.entry(name).or_insert(nth);
                if first != nth {
                    let message = format!(
                        "duplicate {} {}",
                        if is_patch { "patch" } else { "prefab" },
                        quoted(name)
                    );
                    let problem = Problem::error(node.key.span(), message)
                        .with_related(nodes[first].key.span());
                    problems.push(shifted(problem.with_path(clipped(name)), offset));
                    continue;
                }
                let mut names = node
                    .aliases()
                    .iter()
                    .map(|&it| file.text_of(it))
                    .chain([name]);
                let is_used = names.any(|it| bases.contains(it));
                let (name, file, rank, prefix) = (
                    name.into(),
                    file.alone(),
                    (order, parts.len()),
                    prefix.clone(),
                );
                parts.push((
                    Part {
                        name,
                        file,
                        is_patch,
                        nth,
                        rank,
                        prefix,
                        is_used,
                    },
                    offset,
                ));
            }
        }
    }
    for (part, offset) in &parts {
        let is_shared = shared.contains(offset);
        if !part.is_patch {
            own.names
                .insert(part.name.clone(), Meaning::Prefab(part.clone()));
            let aliases = part
                .node()
                .aliases()
                .iter()
                .map(|&it| Arc::from(part.file.text_of(it)));
            own.shared.remove(&part.name);
            own.shared
                .extend(aliases.chain([part.name.clone()]).filter(|_| is_shared));
            if let Some(present) = sources
                .earlier_alias(&part.name, order)
                .filter(|_| !is_shared && !is_adopted)
            {
                let message = format!(
                    "{} is a former name of {}, which this does not replace",
                    quoted(&part.name),
                    quoted(present)
                );
                let problem = Problem::warning(part.node().key.span(), message)
                    .with_suggestion(Some(present.to_owned()));
                problems.push(shifted(problem.with_path(clipped(&part.name)), *offset));
            }
        } else if !is_shared {
            own.patches
                .entry(part.name.clone())
                .or_default()
                .push(part.clone());
        }
    }
    for (part, offset) in &parts {
        for &text in part.node().aliases() {
            let alias = part.file.text_of(text);
            let owner = match own
                .names
                .entry(alias.into())
                .or_insert_with(|| Meaning::Alias(part.name.clone()))
            {
                Meaning::Prefab(Part { name, .. }) | Meaning::Alias(name) => name,
            };
            if *owner != part.name {
                let message = format!(
                    "{} cannot be an alias: it means the prefab {} already",
                    quoted(alias),
                    quoted(owner)
                );
                let problem =
                    Problem::error(text.span(), message).with_path(clipped(&part.name) + ".alias");
                problems.push(shifted(problem, *offset));
            }
        }
    }
    for (file, _) in before.iter().flat_map(|it| it.with_included()) {
        let nodes = file.index().prefabs.iter();
        let names = nodes
            .flat_map(|it| it.aliases().iter().chain([&it.key]))
            .map(|&it| file.text_of(it));
        own.withdrawn.extend(
            names
                .filter(|&it| !own.names.contains_key(it))
                .map(Arc::from),
        );
    }
    own
}

/// Whether a scene or one of its includes has a prefab or a patch.
pub(super) fn has_content(scene: &Scene) -> bool {
    scene
        .with_included()
        .any(|(it, _)| !(it.index().prefabs.is_empty() && it.index().patches.is_empty()))
}
