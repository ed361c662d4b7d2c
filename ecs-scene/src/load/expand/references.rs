//! The names in a prefab that cannot mean what they seem to.

use std::sync::Arc;

use ecs_core::reflect::Problem;
use foldhash::HashMap;

use crate::diagnostic::quoted;
use crate::prefab::{Inherited, Layer, Template};

/// Checks the references in the values that a prefab has `written`. If it `is_used`, a child that it lacks
/// may come from what builds on it, and each instance is checked instead.
pub(super) fn check_references<'t>(
    root: &'t Template,
    written: impl Iterator<Item = (Arc<Inherited>, Arc<Layer>)>,
    is_used: bool,
    problems: &mut Vec<Problem>,
) {
    let mut children = HashMap::default();
    let mut has_child = |path: &str| {
        let found = path
            .split('/')
            .try_fold(root, |parent: &'t Template, name| {
                let by_name = || {
                    HashMap::from_iter(
                        parent
                            .children
                            .iter()
                            .map(|(name, child)| (&**name, &**child)),
                    )
                };
                children
                    .entry(std::ptr::from_ref(parent))
                    .or_insert_with(by_name)
                    .get(name)
                    .copied()
            });
        found.is_some()
    };
    for (value, layer) in written {
        for reference in value.references.iter().filter(|it| it.is_own) {
            let (span, name) = (
                reference.at..reference.at + reference.name.len() + 2,
                &reference.name,
            );
            let problem = if has_child(name) {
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
                .filter(|it| !is_used && !root.is_broken && !has_child(it))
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
            problems.extend(Arc::ptr_eq(from, &layer).then_some(problem));
        }
    }
}
