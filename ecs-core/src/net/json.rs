//! What travels as JSON: events, and types that have no binary form.

use std::borrow::Cow;
use std::cell::RefCell;

use super::{NetError, Result};
use crate::codec::{self, Encoder};
use crate::dispatch::AnyEvent;
use crate::entity::Entity;
use crate::json::{ByHandle, Names, Node, Raw, Resolve, WriteError, Writer};

/// Starts a reference. The server's own texts have a handle after it, and messages a number.
const MARK: char = '\u{1}';

/// Writes handles, and lists their entities.
#[derive(Default)]
pub(super) struct Listed(pub RefCell<Vec<Entity>>);

impl Names for Listed {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        self.0
            .borrow_mut()
            .extend((entity != Entity::NONE).then_some(entity));
        ByHandle.name(entity)
    }

    fn resolves(&self, name: &str) -> bool {
        name.starts_with(MARK)
    }

    fn must_be_exact(&self) -> bool {
        true
    }
}

/// Reads the numbers of a message. The handles are those of the reader's own values.
pub(super) struct Numbered<'a>(pub &'a dyn Fn(u64) -> Option<Entity>, pub bool);

impl Resolve for Numbered<'_> {
    fn resolve(&self, name: &str, at: usize) -> Option<Entity> {
        let Self(find, takes_handles) = self;
        let number = name.strip_prefix(MARK)?.parse().ok();
        number.map_or_else(
            || ByHandle.resolve(name, at).filter(|_| *takes_handles),
            find,
        )
    }
}

pub(super) fn text_of(
    write: &dyn Fn(&mut Encoder) -> Result<(), WriteError>,
    names: &dyn Names,
) -> Result<String, WriteError> {
    let mut writer = Writer::compact();
    codec::encode(write, None, true, None, names, &mut writer).map(|()| writer.finish())
}

/// An event's fields with handles, and the entities among them.
pub(super) fn payload(event: &dyn AnyEvent) -> Result<(String, Vec<Entity>)> {
    let (names, write) = (Listed::default(), |encoder: &mut Encoder| {
        event.write_payload(encoder).unwrap_or(Ok(()))?;
        match encoder.met_null_in_some {
            true => Err(WriteError::new(
                "a `Some` around `null` would arrive as `None`; use an enum",
            )),
            false => Ok(()),
        }
    });
    let text = text_of(&write, &names)
        .map_err(|error| NetError::Unsendable(format!("{}: {error}", event.name())))?;
    Ok((text, names.0.take()))
}

/// Writes a value with another text for some of its strings, keys and numbers. A member whose key becomes `null` is left out.
fn rewrite(node: Node, leaf: &dyn Fn(&str) -> Option<String>, out: &mut String) {
    let text = node.text();
    if !(node.is_object() || node.is_array()) {
        return out.push_str(leaf(text).as_deref().unwrap_or(text));
    }
    out.push_str(&text[..1]);
    for (key, value) in node.children() {
        let key = node
            .is_object()
            .then(|| Raw::string(&key))
            .map(|it| leaf(it.as_str()).unwrap_or_else(|| it.as_str().to_owned()));
        if key.as_deref() != Some("null") {
            out.extend(key.iter().flat_map(|it| [it, ":"]));
            rewrite(value, leaf, out);
            out.push(',');
        }
    }
    out.truncate(out.strip_suffix(',').unwrap_or(out).len());
    out.push_str(&text[text.len() - 1..]);
}

/// `json` with a number for each handle of the `entities`, or `null` where that is 0.
pub(super) fn numbered(json: &str, entities: &[Entity], number: &dyn Fn(Entity) -> u64) -> String {
    let leaf = |text: &str| {
        let entity = Entity::from_handle_text(text.strip_prefix("\"\\u0001")?.strip_suffix('"')?)?;
        // Users' own text may look like a handle.
        entities.binary_search(&entity).ok()?;
        Some(
            number(entity)
                .checked_sub(1)
                .map_or("null".to_owned(), |it| format!("\"\\u0001{it}\"")),
        )
    };
    let mut out = String::new();
    rewrite(Node::new(json), &leaf, &mut out);
    out
}

/// `json` with each float at a multiple of the precision.
pub(super) fn rounded(json: &str, precision: f64) -> String {
    let leaf = |text: &str| {
        let number = text
            .parse::<f64>()
            .ok()
            .filter(|_| text.contains(['.', 'e']))?;
        let rounded =
            Some((number / precision).round() * precision + 0.0).filter(|it| it.is_finite())?;
        // The product has a tail of digits that mean nothing.
        Some(format!(
            "{:?}",
            format!("{rounded:.12e}").parse::<f64>().ok()?
        ))
    };
    let mut out = String::new();
    rewrite(Node::new(json), &leaf, &mut out);
    out
}
