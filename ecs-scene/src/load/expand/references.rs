//! The names in a prefab that cannot mean what they seem to.

use std::sync::Arc;

use ecs_core::reflect::Problem;

use super::library::Library;
use crate::diagnostic::{clipped, quoted};
use crate::load::inherit::still_referred_to;
use crate::prefab::{Inherited, Layer, Part, Template};

/// Checking a prefab that leaves out a child walks all its entities. A larger one is checked by each instance.
const LARGEST_TO_WALK: u64 = 1_000;

/// Checks the references in the values that a prefab has `written`. If it `is_used`, a child that it lacks
/// may come from what builds on it, and each instance is checked instead.
pub(super) fn check_references(
    root: &Template,
    written: &[(Arc<Inherited>, Arc<Layer>)],
    is_used: bool,
    problems: &mut Vec<Problem>,
) {
    for (value, layer) in written {
        for reference in value.references.iter().filter(|it| it.is_own) {
            let (span, name) = (
                reference.at..reference.at + reference.name.len() + 2,
                &reference.name,
            );
            let problem = if root.has_descendant(name) {
                let message = format!(
                    "{} is read from the prefab's root, but is also the path of a child",
                    quoted(name)
                );
                let help = format!(
                    "rename the child, or reach it as {}",
                    quoted(&format!("{}/{name}", layer.prefab.name))
                );
                Problem::warning(span, message).with_help(help)
            } else if let Some(path) = reference
                .path
                .as_ref()
                .filter(|it| !is_used && !root.is_broken && !root.has_descendant(it))
            {
                Problem::error(
                    span,
                    format!(
                        "the prefab has no child {}, which {} means",
                        quoted(path),
                        quoted(name)
                    ),
                )
            } else {
                continue;
            };
            let (from, problem) = value.place(problem);
            problems.extend(Arc::ptr_eq(from, layer).then_some(problem));
        }
    }
}

/// The error for a part that leaves out a child to which the prefab still refers.
pub(super) fn check_removed_children(root: &Template, part: &Part) -> Option<Problem> {
    let removed = part
        .file
        .index()
        .family(part.node())
        .find(|it| it.is_removed)?;
    let can_tell = root.size.entities <= LARGEST_TO_WALK && !root.is_broken;
    let (component, name) = can_tell.then(|| root.reference_to_removed_child())??;
    Some(still_referred_to(removed.key.span(), component, name).with_path(clipped(&part.name)))
}

/// Checks each `PrefabRef` that `layer` has written in a value, once all prefabs are resolved.
pub(super) fn check_prefab_refs(
    value: &Inherited,
    layer: &Arc<Layer>,
    library: &Library,
    problems: &mut Vec<Problem>,
) {
    let check = |name: &str, wants_suggestion| {
        library.changes.check(
            library.world,
            name,
            wants_suggestion && library.may_suggest(),
        )
    };
    let known = value.value().filter(|_| library.is_whole);
    for problem in known
        .into_iter()
        .flat_map(|it| it.check_prefabs(value.json.as_str(), &check))
    {
        let (from, problem) = value.place(problem);
        problems.extend(Arc::ptr_eq(from, layer).then_some(problem));
    }
}
