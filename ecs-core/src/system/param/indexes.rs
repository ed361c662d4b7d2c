use std::fmt;
use std::marker::PhantomData;

use super::{Claim, Param, ParamSource};
use crate::entity::Entity;
use crate::storage::{AnyComponent, ComponentType, Indexed, Storage};

/// A parameter that finds entities by the value of a component that says `#[component(index)]`.
///
/// Beside a view that writes `C`, it shows the values as they were when the function began.
pub struct Index<'w, C: Indexed>(&'w Storage, PhantomData<fn() -> C>);

impl<C: Indexed> Index<'_, C> {
    /// The entities that have this value, inactive ones too, in creation order.
    pub fn get(
        &self,
        value: &C,
    ) -> impl ExactSizeIterator<Item = Entity> + DoubleEndedIterator + use<C> {
        self.0.indexed(value, None).into_iter()
    }
}

impl<C: Indexed> Param for Index<'_, C> {
    type Item<'w> = Index<'w, C>;

    fn claim() -> Claim {
        Claim::Index(ComponentType::of::<C>(), Storage::catch_up_values::<C>)
    }

    fn fetch<'w>(source: &mut ParamSource<'w>) -> Index<'w, C> {
        Index(&source.world().storage, PhantomData)
    }
}

/// A parameter that finds the entities whose `C` refers to another in a field that says `on_dead`.
///
/// Beside a view that writes `C`, it shows the references as they were when the function began.
pub struct Referrers<'w, C>(&'w Storage, PhantomData<fn() -> C>);

impl<C: AnyComponent> Referrers<'_, C> {
    /// Those that refer to `target`, inactive ones too, in creation order.
    pub fn get(
        &self,
        target: Entity,
    ) -> impl ExactSizeIterator<Item = Entity> + DoubleEndedIterator + use<C> {
        self.0
            .referrers(ComponentType::of::<C>(), target, None)
            .into_iter()
    }
}

impl<C: AnyComponent> Param for Referrers<'_, C> {
    type Item<'w> = Referrers<'w, C>;

    fn claim() -> Claim {
        const {
            assert!(
                C::REFERENCES.is_some(),
                "`Referrers` follows the fields that say `on_dead`; add that to the component's reference"
            )
        };
        Claim::Index(ComponentType::of::<C>(), |storage| {
            storage.catch_up_references(ComponentType::of::<C>())
        })
    }

    fn fetch<'w>(source: &mut ParamSource<'w>) -> Referrers<'w, C> {
        Referrers(&source.world().storage, PhantomData)
    }
}

impl<C: Indexed> fmt::Debug for Index<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").finish_non_exhaustive()
    }
}

impl<C> fmt::Debug for Referrers<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Referrers").finish_non_exhaustive()
    }
}
