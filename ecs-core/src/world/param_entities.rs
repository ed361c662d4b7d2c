use super::{Claim, Lent, Param, World};
use crate::entity::Entity;
use crate::storage::AnyComponent;

/// A parameter that reads all about entities except their values: names, tags, states and the
/// hierarchy. It clashes with nothing.
#[derive(Clone, Copy, Debug)]
pub struct Entities<'w>(&'w World);

impl<'w> Entities<'w> {
    /// See [`World::is_alive`].
    pub fn is_alive(self, entity: Entity) -> bool {
        self.0.is_alive(entity)
    }

    /// See [`World::is_active`].
    pub fn is_active(self, entity: Entity) -> bool {
        self.0.is_active(entity)
    }

    /// See [`World::has`].
    pub fn has<C: AnyComponent>(self, entity: Entity) -> bool {
        self.0.has::<C>(entity)
    }

    /// See [`World::is_enabled`].
    pub fn is_enabled<C: AnyComponent>(self, entity: Entity) -> bool {
        self.0.is_enabled::<C>(entity)
    }

    /// See [`World::find`].
    pub fn find(self, name: &str) -> Option<Entity> {
        self.0.find(name)
    }

    /// See [`World::name`].
    pub fn name(self, entity: Entity) -> Option<&'w str> {
        self.0.name(entity)
    }

    /// See [`World::has_tag`].
    pub fn has_tag(self, entity: Entity, tag: &str) -> bool {
        self.0.has_tag(entity, tag)
    }

    /// See [`World::tags`].
    pub fn tags(self, entity: Entity) -> impl Iterator<Item = &'w str> {
        self.0.tags(entity)
    }

    /// See [`World::parent`].
    pub fn parent(self, entity: Entity) -> Option<Entity> {
        self.0.parent(entity)
    }

    /// See [`World::children`].
    pub fn children(self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.0.children(entity)
    }

    /// See [`World::descendants`].
    pub fn descendants(self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.0.descendants(entity)
    }
}

impl Param for Entities<'_> {
    type Item<'w> = Entities<'w>;

    fn claim() -> Claim {
        Claim::Nothing
    }

    #[inline]
    fn fetch<'w>(lent: &mut Lent<'w>) -> Entities<'w> {
        Entities(lent.world())
    }
}
