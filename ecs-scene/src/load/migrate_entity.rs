//! Migrations that see all the components of an entity, and may split or merge them.

use std::ops::Range;

use ecs_core::reflect::{Lookup, Problem, ValueType};
use ecs_core::scene_support::{migrate_components, migrations};
use foldhash::{HashMap, HashSet};

use super::entry::Entry;
use super::migrate::{self, Migrated};
use super::type_table::unknown;
use crate::diagnostic::quoted;
use crate::parse::ComponentNode;

/// Takes out the entries of a prefab or an instance that need such a migration: it has to see a whole
/// entity, and these write only a part of one.
pub(super) fn refuse(entries: &mut Vec<Entry>, problems: &mut Vec<Problem>) {
    entries.retain(|entry| {
        let Some((component, from)) = entry.outdated().filter(|it| migrations(it.0).1.is_some()) else {
            return true;
        };
        let message = format!(
            "version {from} of {component} needs a migration of the whole entity, which a prefab or an instance of one cannot have"
        );
        let (span, path) = entry.place();
        let help = "write it in the current form".to_owned();
        problems.push(Problem::error(span, message).with_path(path).with_help(help));
        false
    });
}

/// Brings the entries that one entity writes up to date, if a type among them has a
/// `migrate_entity` to run. The entity's own problems start at `first`.
///
/// Each `migrate` runs first, so that these functions see the other components in current form.
/// They then run in name order.
pub(super) fn apply(entries: &mut Vec<Entry>, problems: &mut Vec<Problem>, first: usize) {
    let steps = entries.iter().filter_map(|entry| {
        let (component, from) = entry.outdated()?;
        migrations(component)
            .1
            .and(entry.node.map(|node| (component, from, node)))
    });
    let mut steps: Vec<_> = steps.collect();
    if steps.is_empty() {
        return;
    }
    steps.sort_by_key(|(component, ..)| component.name());
    let written = warned_keys(entries);
    let migrated = (entries.iter_mut().try_for_each(migrate_alone))
        .and_then(|()| (steps.into_iter()).try_for_each(|step| migrate_together(entries, step)));
    if let Err(problem) = migrated {
        entries.clear();
        return problems.push(problem);
    }
    // A component that has been merged into another is no longer unknown, and a new one may be.
    let is_stale = |problem: &mut Problem| !problem.is_error() && written.contains(&problem.span());
    problems.extract_if(first.., is_stale).for_each(drop);
    for entry in entries.iter().filter(|entry| entry.known.is_none()) {
        problems.push(unknown(
            "component",
            entry,
            &Lookup::component(entry.name()),
        ));
    }
}

/// Where the warnings of unknown components stand.
fn warned_keys(entries: &[Entry]) -> HashSet<Range<usize>> {
    let unknown = entries.iter().filter(|entry| entry.known.is_none());
    unknown
        .filter_map(|entry| Some(entry.node?.key()))
        .collect()
}

fn migrate_alone(entry: &mut Entry) -> Result<(), Problem> {
    if let Some(((component, from), node)) = entry.outdated().zip(entry.node) {
        let migrated = migrate::alone(component, from, entry.text(node), node);
        entry.migrated = Some(Box::new(migrated.map_err(|it| it.with_path(entry.path()))?));
        entry.version = Some(component.version());
    }
    Ok(())
}

fn migrate_together<'s>(
    entries: &mut Vec<Entry<'s>>,
    (component, from, node): (ValueType, u32, &'s ComponentNode),
) -> Result<(), Problem> {
    // An earlier migration may have taken the component away.
    let own = entries.iter().find(|entry| entry.known == Some(component));
    let Some((own, migrate)) = own.zip(migrations(component).1) else {
        return Ok(());
    };
    let (scene, label, path, to) = (own.scene, own.entity, own.path(), component.version());
    let failure = |why: &str| migrate::failure(node, (from, to), why).with_path(path.clone());

    let before = Vec::from_iter(
        entries
            .iter()
            .map(|entry| (entry.name(), entry.value_text())),
    );
    let after =
        migrate_components(&before, |all| migrate(from, all)).map_err(|why| failure(&why))?;
    let mut old: HashMap<_, _> = entries
        .drain(..)
        .map(|it| (it.name().to_owned(), it))
        .collect();
    for (name, text) in after {
        let mut entry = match old.remove(&name) {
            Some(entry) => entry,
            None => {
                let known = match Lookup::component(&name) {
                    Lookup::Found(known) => Some(known),
                    Lookup::Refused(why) => return Err(failure(&why)),
                    _ => None,
                };
                if known.is_some() && entries.iter().any(|entry| entry.known == known) {
                    return Err(failure(&format!("it adds {} a second time", quoted(&name))));
                }
                Entry::written(scene, label, node, known, None)
            }
        };
        if let Some(text) = text {
            entry.migrated = Some(Box::new(Migrated {
                name,
                text,
                versions: (from, to),
            }));
        }
        entries.push(entry);
    }
    Ok(())
}
