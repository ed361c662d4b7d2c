//! How entities appear in JSON that is not a file.

use std::borrow::Cow;
use std::sync::Arc;

use crate::entity::Entity;
use crate::json::{ByHandle, Names, Problem, Resolve, clip, suggest};
use crate::world::World;

/// Beyond this many names, a suggestion would cost more than it helps.
pub(crate) const NAMES_TO_SUGGEST_FROM: usize = 20_000;

/// For editors and scripts: an entity is its name, or a handle such as `#12v0` if it has none.
pub(crate) struct ByName<'w>(pub(crate) &'w World);

impl Names for ByName<'_> {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        self.0.storage.slots.locate_loosely(entity)?;
        // An empty name would be read as no entity, and a name may look like another entity's handle.
        let means_it = |text: &str| self.resolve(text, 0) == Some(entity);
        let name = self
            .0
            .names
            .get(entity)
            .filter(|name| means_it(name))
            .map(Cow::from);
        name.or_else(|| {
            Some(entity.handle_text())
                .filter(|it| means_it(it))
                .map(Cow::from)
        })
        .or_else(|| ByHandle.name(entity))
    }

    fn resolves(&self, name: &str) -> bool {
        self.resolve(name, 0).is_some()
    }

    fn must_be_exact(&self) -> bool {
        true
    }
}

impl Resolve for ByName<'_> {
    fn resolve(&self, name: &str, at: usize) -> Option<Entity> {
        if name.is_empty() {
            return None;
        }
        let exists = |entity: &Entity| self.0.exists(*entity);
        (ByHandle.resolve(name, at))
            .or_else(|| self.0.names.find(name))
            .or_else(|| Entity::from_handle_text(name).filter(exists))
    }

    fn suggest(&self, name: &str) -> Option<String> {
        let entities = self.0.names.published().entities();
        let names = entities.filter_map(|entity| self.0.names.get(entity));
        nearest(name, names)
    }

    fn prefab(&self, name: &str, _at: usize) -> Result<Option<Arc<str>>, Problem> {
        Ok(self.0.prefabs.as_ref().and_then(|all| all.renamed(name)))
    }
}

/// [`ByName`], with a check of the prefabs in the text that a caller has given. What the world holds already
/// may be from a save, and is not checked.
pub(super) struct Given<'w>(pub(super) ByName<'w>, pub(super) &'w dyn Fn(usize) -> bool);

impl Resolve for Given<'_> {
    fn resolve(&self, name: &str, at: usize) -> Option<Entity> {
        self.0.resolve(name, at)
    }

    fn suggest(&self, name: &str) -> Option<String> {
        self.0.suggest(name)
    }

    fn prefab(&self, name: &str, at: usize) -> Result<Option<Arc<str>>, Problem> {
        match &self.0.0.prefabs {
            _ if name.is_empty() || !self.1(at) => self.0.prefab(name, at),
            Some(all) => all.check(name),
            None => Err(unknown_prefab(name, None)),
        }
    }
}

/// The error for a name that is no prefab's. It has no place yet.
pub fn unknown_prefab(name: &str, meant: Option<String>) -> Problem {
    let problem = Problem::error(0..0, format!("unknown prefab \"{}\"", clip(name)));
    match meant {
        Some(_) => problem.with_suggestion(meant),
        None => problem
            .with_help(r#"define it in "prefabs", or "include" the file that does"#.to_owned()),
    }
}

/// The known name most like `name`, whatever the order in which they come.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut known: Vec<&str> = known.take(NAMES_TO_SUGGEST_FROM + 1).collect();
    if known.len() > NAMES_TO_SUGGEST_FROM {
        return None;
    }
    known.sort_unstable();
    suggest(name, known).map(str::to_owned)
}
