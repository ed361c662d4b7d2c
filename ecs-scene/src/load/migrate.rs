//! Brings a component from an old save up to date: text, `Value`, the user's `migrate`, text.

use ecs_core::reflect::{Problem, Reader, ValueType};
use ecs_core::scene_support::{ValueText, migrate_text, migrations};

use crate::parse::ComponentNode;

/// Reads the JSON of one value, and adds what is wrong with it to the problems.
pub(crate) trait Decode<T>: FnOnce(&mut ValueText, &mut Vec<Problem>) -> Option<T> {}

impl<T, F: FnOnce(&mut ValueText, &mut Vec<Problem>) -> Option<T>> Decode<T> for F {}

/// The value at an offset of a text, whose references mean what they say.
#[inline]
pub(super) fn text_at(text: &str, offset: usize) -> ValueText<'_> {
    ValueText {
        reader: Reader::at(text, offset),
        rename: None,
    }
}

/// A component as a migration has left it.
pub(crate) struct Migrated {
    pub name: String,
    pub text: String,
    /// From and to.
    pub versions: (u32, u32),
}

/// Gives `decode` the value after the type's `migrate`.
#[cold]
pub(super) fn read<T>(
    component: ValueType,
    from: u32,
    text: &str,
    node: &ComponentNode,
    problems: &mut Vec<Problem>,
    decode: impl Decode<T>,
) -> Option<T> {
    let migrated = alone(component, from, text, node);
    let migrated = migrated.map_err(|problem| problems.push(problem)).ok()?;
    migrated.read(node, problems, decode)
}

/// Runs the type's `migrate` on the value of `node`, which is in `text`.
pub(super) fn alone(
    component: ValueType,
    from: u32,
    text: &str,
    node: &ComponentNode,
) -> Result<Migrated, Problem> {
    let versions = (from, component.version());
    let text = migrate_text(text, node.value().start, |value| {
        let migrated = migrations(component)
            .0
            .map_or(Ok(()), |migrate| migrate(from, value));
        migrated.map_err(|why| failure(node, versions, &why))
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
    /// Gives `decode` the text. That is in no file, so all of its problems are placed at the name
    /// of `node`.
    #[cold]
    pub fn read<T>(
        &self,
        node: &ComponentNode,
        problems: &mut Vec<Problem>,
        decode: impl Decode<T>,
    ) -> Option<T> {
        let (mut found, (from, to)) = (Vec::new(), self.versions);
        let value = decode(&mut text_at(&self.text, 0), &mut found);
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
