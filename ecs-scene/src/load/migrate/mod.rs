//! Brings a component from an old save up to date: text, `Value`, the user's `migrate`, text.

mod original;

use ecs_core::ComponentType;
use ecs_core::format::{Problem, Reader};
use original::Original;
use serde_json::{Value, json};

use crate::scene::ComponentNode;

const ENABLED: &str = "_enabled";
const WRAPPED: &str = "_value";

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
    let migrated = migrated(component, from, text, node);
    let migrated = migrated.map_err(|problem| problems.push(problem)).ok()?;
    let mut found = Vec::new();
    let value = decode(&mut Reader::new(&migrated), &mut found);
    // Each is made anew, since a duplicate also holds the span of the first.
    problems.extend(found.into_iter().map(|old| {
        let to = component.version();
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

fn migrated(
    component: ComponentType,
    from: u32,
    text: &str,
    node: &ComponentNode,
) -> Result<String, Problem> {
    // A `Value` would keep only the last of two equal keys.
    Reader::at(text, node.value().start).raw()?;
    let (original, mut value) = Original::read(text, node.value().start)?;
    let envelope = Envelope::open(&mut value);
    component.migrate(from, &mut value).map_err(|why| {
        let to = component.version();
        let message = format!("the migration from version {from} to {to} failed: {why}");
        Problem::error(node.key(), message)
    })?;
    Ok(original.write(&envelope.close(value)))
}

/// What the format puts around a component's own data, which a migration does not see.
#[derive(Default)]
struct Envelope {
    enabled: Option<Value>,
    was_wrapped: bool,
}

impl Envelope {
    fn open(value: &mut Value) -> Self {
        let Some(fields) = value.as_object_mut() else {
            return Self::default();
        };
        let enabled = fields.remove(ENABLED);
        let was_wrapped = fields.len() == 1 && fields.contains_key(WRAPPED);
        if was_wrapped {
            *value = value[WRAPPED].take();
        }
        Self {
            enabled,
            was_wrapped,
        }
    }

    fn close(self, mut value: Value) -> Value {
        let is_reserved = |key: &String| key == ENABLED || key == WRAPPED;
        let wraps = match value.as_object() {
            Some(fields) => self.was_wrapped && fields.keys().any(is_reserved),
            None => self.enabled.is_some(),
        };
        if wraps {
            value = json!({ WRAPPED: value });
        }
        if let Some(enabled) = self.enabled {
            value[ENABLED] = enabled;
        }
        value
    }
}
