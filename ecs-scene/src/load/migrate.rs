//! Brings a component from an old save up to date: text, `Value`, the user's `migrate`, text.

use ecs_core::__private::{entity_migration, migrate_text};
use ecs_core::ComponentType;
use ecs_core::format::{Problem, Reader};

use crate::scene::ComponentNode;

/// A component as a migration has left it.
pub(super) struct Migrated {
    pub name: String,
    pub text: String,
    /// From and to.
    pub versions: (u32, u32),
}

/// Lends `decode` the value after the type's `migrate`.
#[cold]
pub(super) fn read<T>(
    component: ComponentType,
    from: u32,
    text: &str,
    node: &ComponentNode,
    problems: &mut Vec<Problem>,
    decode: impl FnOnce(&mut Reader, &mut Vec<Problem>) -> Option<T>,
) -> Option<T> {
    let migrated = match entity_migration(component) {
        None => alone(component, from, text, node),
        Some(_) => {
            let why =
                "it needs a whole entity; write prefabs and their instances in the current form";
            Err(failure(node, (from, component.version()), why))
        }
    };
    let migrated = migrated.map_err(|problem| problems.push(problem)).ok()?;
    migrated.read(node, problems, decode)
}

/// Runs the type's `migrate` on the value of `node`, which is in `text`.
pub(super) fn alone(
    component: ComponentType,
    from: u32,
    text: &str,
    node: &ComponentNode,
) -> Result<Migrated, Problem> {
    let versions = (from, component.version());
    let text = migrate_text(text, node.value().start, |value| {
        (component.migrate(from, value)).map_err(|why| failure(node, versions, &why))
    })?;
    Ok(Migrated {
        name: component.name().to_owned(),
        text,
        versions,
    })
}

pub(super) fn failure(node: &ComponentNode, (from, to): (u32, u32), why: &str) -> Problem {
    let message = format!("the migration from version {from} to {to} failed: {why}");
    Problem::error(node.key(), message)
}

impl Migrated {
    /// Lends `decode` the text. That is in no file, so all of its problems are placed at the name
    /// of `node`.
    #[cold]
    pub fn read<T>(
        &self,
        node: &ComponentNode,
        problems: &mut Vec<Problem>,
        decode: impl FnOnce(&mut Reader, &mut Vec<Problem>) -> Option<T>,
    ) -> Option<T> {
        let (mut found, (from, to)) = (Vec::new(), self.versions);
        let value = decode(&mut Reader::new(&self.text), &mut found);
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
}
