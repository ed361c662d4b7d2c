//! The hierarchy in an import.

use super::import::Import;
use crate::entity::Entity;
use crate::json::look_up;

/// Further methods of an [`Import`].
pub trait ImportParents {
    /// The entity that a reference to `name` would mean, or else a suggestion.
    fn resolve(&self, name: &str) -> Result<Entity, Option<String>>;

    /// Makes a declared entity the last child of `parent`. The caller has ruled out cycles.
    fn link(&mut self, child: Entity, parent: Entity);

    /// Each child and parent that [`link`](Self::link) was given.
    fn links(&self) -> &[(Entity, Entity)];

    /// Moves an entity that the world has. The caller has ruled out cycles.
    fn set_parent(&mut self, child: Entity, parent: Option<Entity>);
}

impl ImportParents for Import<'_> {
    fn resolve(&self, name: &str) -> Result<Entity, Option<String>> {
        look_up(&self.resolver(), name)
    }

    fn link(&mut self, child: Entity, parent: Entity) {
        self.links.push((child, parent));
    }

    fn links(&self) -> &[(Entity, Entity)] {
        &self.links
    }

    fn set_parent(&mut self, child: Entity, parent: Option<Entity>) {
        self.later(child, move |world| {
            match parent.filter(|&parent| world.is_alive(parent)) {
                Some(parent) => _ = world.set_parent_now(child, parent),
                None => _ = world.remove_parent_now(child),
            }
        });
    }
}
