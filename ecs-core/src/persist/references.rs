//! How entities appear in JSON that is not a file.

use std::borrow::Cow;

use crate::entity::Entity;
use crate::json::{Names, Resolve, suggest};
use crate::world::World;

/// Starts a handle in JSON that never leaves this crate, so that no name is taken for one.
const PRIVATE: char = '\u{1}';

/// Beyond this many names, a suggestion would cost more than it helps.
pub(super) const NAMES_TO_SUGGEST_FROM: usize = 20_000;

/// For editors and scripts: an entity is its name, or a handle such as `#12v0` if it has none.
pub(super) struct ByName<'w>(pub(super) &'w World);

impl Names for ByName<'_> {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        self.0.storage().slots.locate_loosely(entity)?;
        // An empty name would be read as no entity.
        let name = self.0.names().get(entity).filter(|name| !name.is_empty());
        Some(name.map_or_else(|| entity.handle_text().into(), Cow::from))
    }

    fn resolves(&self, name: &str) -> bool {
        self.resolve(name).is_some()
    }

    fn must_be_exact(&self) -> bool {
        true
    }
}

impl Resolve for ByName<'_> {
    fn resolve(&self, name: &str) -> Option<Entity> {
        if name.is_empty() {
            return None;
        }
        let exists = |entity: &Entity| self.0.storage().slots.locate_loosely(*entity).is_some();
        (self.0.names().find(name))
            .or_else(|| Entity::from_handle_text(name).filter(exists))
            .or_else(|| Entity::from_handle_text(name.strip_prefix(PRIVATE)?))
    }

    fn suggest(&self, name: &str) -> Option<String> {
        let entities = self.0.names().published().entities();
        let names = entities.filter_map(|entity| self.0.names().get(entity));
        nearest(name, names)
    }
}

/// The known name most like `name`, whatever the order in which they come.
pub(super) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut known: Vec<&str> = known.take(NAMES_TO_SUGGEST_FROM + 1).collect();
    if known.len() > NAMES_TO_SUGGEST_FROM {
        return None;
    }
    known.sort_unstable();
    suggest(name, known).map(str::to_owned)
}

/// For values that are compared, merged and read back by [`ByName`]: exact, dead targets too.
pub(super) struct ByHandle;

impl Names for ByHandle {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        (entity != Entity::NONE).then(|| format!("{PRIVATE}{}", entity.handle_text()).into())
    }
}
