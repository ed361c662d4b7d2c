use super::{Claim, Param, ParamSource};
use crate::entity::Entity;
use crate::storage::AnyComponent;
use crate::world::{World, reading_verbs};

/// A parameter that reads all about entities except their values: names, tags, states and the
/// hierarchy. It clashes with nothing.
#[derive(Clone, Copy, Debug)]
pub struct Entities<'w>(&'w World);

impl<'w> Entities<'w> {
    reading_verbs!((self), 'w, self.0);

    /// See [`World::has`].
    pub fn has<C: AnyComponent>(self, entity: Entity) -> bool {
        self.0.has::<C>(entity)
    }

    /// See [`World::is_enabled`].
    pub fn is_enabled<C: AnyComponent>(self, entity: Entity) -> bool {
        self.0.is_enabled::<C>(entity)
    }
}

impl Param for Entities<'_> {
    type Item<'w> = Entities<'w>;

    fn claim() -> Claim {
        Claim::Nothing
    }

    #[inline]
    fn fetch<'w>(source: &mut ParamSource<'w>) -> Entities<'w> {
        Entities(source.world())
    }
}
