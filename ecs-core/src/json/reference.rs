//! Entities and prefabs as the names in a file.

use std::borrow::Cow;
use std::sync::Arc;

use super::Problem;
use super::text::clip;
use crate::entity::Entity;

/// Turns the names in a file into entities.
pub(crate) trait Resolve {
    /// The entity with this name. Unless one is named `""`, that stands for none.
    ///
    /// `at` is the name's offset in the text, or if serde has buffered it, one in the same value.
    fn resolve(&self, name: &str, at: usize) -> Option<Entity>;

    /// The name that was probably meant by one that matches nothing.
    fn suggest(&self, _name: &str) -> Option<String> {
        None
    }

    /// Is told of each string in unknown data, any of which may be a reference.
    fn mention(&self, _text: &str) {}

    /// What a `PrefabRef` with this name is to hold, if that is another name. The problem has no place yet.
    fn prefab(&self, _name: &str, _at: usize) -> Result<Option<Arc<str>>, Problem> {
        Ok(None)
    }
}

/// Turns entities into the names for a file.
pub(crate) trait Names {
    /// `None` for a dead entity, which is written as `null`, or left out as a map's key.
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>>;

    /// Whether a reader of this text would find an entity under `name`.
    fn resolves(&self, _name: &str) -> bool {
        true
    }

    /// Whether a value that would come back changed is refused. Text that is only compared is not.
    fn must_be_exact(&self) -> bool {
        false
    }

    /// Whether only the entities matter and not the text, so that a map may have any keys.
    fn is_search(&self) -> bool {
        false
    }
}

/// The references of exact JSON: each is its handle, whether or not the entity is named or alive.
pub(crate) struct ByHandle;

impl ByHandle {
    /// Comes first, so that no name is taken for a handle.
    const MARK: char = '\u{1}';
}

impl Names for ByHandle {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        (entity != Entity::NONE).then(|| format!("{}{}", Self::MARK, entity.handle_text()).into())
    }
}

impl Resolve for ByHandle {
    fn resolve(&self, name: &str, _at: usize) -> Option<Entity> {
        Entity::from_handle_text(name.strip_prefix(Self::MARK)?)
    }
}

/// The entity that `name` means, or else a suggestion.
pub(crate) fn look_up(refs: &dyn Resolve, name: &str, at: usize) -> Result<Entity, Option<String>> {
    let found = refs
        .resolve(name, at)
        .or_else(|| name.is_empty().then_some(Entity::NONE));
    found.ok_or_else(|| refs.suggest(name))
}

pub(crate) fn unknown_name(name: &str) -> String {
    let mut message = format!("no entity is named `{}`", clip(name));
    if Entity::from_handle_text(name).is_some() {
        message += ": that is a handle, which holds only while its entity lives in the world that \
                    gave it out; write the entity's name, or its key in this file";
    }
    message
}
