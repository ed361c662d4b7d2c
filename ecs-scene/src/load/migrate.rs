//! Brings a component from an old save up to date: text, `Value`, the user's `migrate`, text.

use ecs_core::__private::migrate_text;
use ecs_core::ComponentType;
use ecs_core::format::{Problem, Reader};

use crate::scene::ComponentNode;

/// Lends `decode` the migrated value. That text is in no file, so all of its problems are placed
/// at the component's name.
#[cold]
pub(super) fn read<T>(
    component: ComponentType,
    from: u32,
    text: &str,
    node: &ComponentNode,
    problems: &mut Vec<Problem>,
    decode: impl FnOnce(&mut Reader, &mut Vec<Problem>) -> Option<T>,
) -> Option<T> {
    let to = component.version();
    let migrated = migrate_text(text, node.value().start, |value| {
        component.migrate(from, value).map_err(|why| {
            let message = format!("the migration from version {from} to {to} failed: {why}");
            Problem::error(node.key(), message)
        })
    });
    let migrated = migrated.map_err(|problem| problems.push(problem)).ok()?;
    let mut found = Vec::new();
    let value = decode(&mut Reader::new(&migrated), &mut found);
    // Each is made anew, since a duplicate also holds the span of the first.
    problems.extend(found.into_iter().map(|old| {
        let message = format!(
            "{} (after the migration from version {from} to {to})",
            old.message()
        );
        let mut new = Problem::warning(node.key(), message)
            .with_path(old.path().to_owned())
            .with_suggestion(old.suggestion().map(str::to_owned));
        if let Some(help) = old.help() {
            new = new.with_help(help.to_owned());
        }
        if old.is_error() {
            new.into_error()
        } else {
            new
        }
    }));
    value
}
