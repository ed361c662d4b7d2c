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
}

/// The entity that `name` means, or else a suggestion.
pub(crate) fn look_up(refs: &dyn Resolve, name: &str) -> Result<Entity, Option<String>> {
    let found = refs
        .resolve(name)
        .or_else(|| name.is_empty().then_some(Entity::NONE));
    found.ok_or_else(|| refs.suggest(name))
}

pub(crate) fn unknown_name(name: &str) -> String {
    format!("no entity is named `{}`", clip(name))
}
