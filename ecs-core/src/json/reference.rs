//! Entities as the names in a file.

use std::borrow::Cow;

use super::text::clip;
use crate::entity::Entity;

/// Turns the names in a file into entities.
pub(crate) trait Resolve {
    /// The entity with this name. Unless one is named `""`, that stands for none.
    fn resolve(&self, name: &str) -> Option<Entity>;

    /// The name that was probably meant by one that matches nothing.
    fn suggest(&self, name: &str) -> Option<String>;

    /// Is told of each string in unknown data, any of which may be a reference.
    fn mention(&self, _text: &str) {}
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
}

/// The entity that `name` means, or else a suggestion.
pub(crate) fn look_up(refs: &dyn Resolve, name: &str) -> Result<Entity, Option<String>> {
    let found = refs
        .resolve(name)
        .or_else(|| name.is_empty().then_some(Entity::NONE));
    found.ok_or_else(|| refs.suggest(name))
}

pub(crate) fn unknown_name(name: &str) -> String {
    let mut message = format!("no entity is named `{}`", clip(name));
    if Entity::from_handle_text(name).is_some() {
        message += ": that is a handle, which holds only in the running world that gave it out; \
                    write the entity's name, or its key in this file";
    }
    message
}
