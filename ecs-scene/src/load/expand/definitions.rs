//! The prefabs, aliases and patches of a scene and its includes, and which of a name counts.

use std::sync::Arc;

use ecs_core::reflect::Problem;
use foldhash::{HashMap, HashSet};

use crate::diagnostic::{clipped, quoted};
use crate::parse::{Scene, shifted};
use crate::prefab::{Contribution, Meaning, Part};

/// Of two files with a prefab of one name, the later counts. In a reload, `before` is the former version.
pub(super) fn contribution(
    scene: &Scene,
    before: Option<&Scene>,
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
    for (part, _) in &parts {
        if part.is_patch {
            own.patches
                .entry(part.name.clone())
                .or_default()
                .push(part.clone());
        } else {
            own.names
                .insert(part.name.clone(), Meaning::Prefab(part.clone()));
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
