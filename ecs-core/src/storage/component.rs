//! What a component type is to storage: its traits, and its description at run time.

use std::marker::PhantomData;

use super::{CloneAll, Columns, ComponentType, References, Requirement, TypeInfo, VecColumns};
use crate::entity::EntityMapper;
use crate::type_index::{IndexCache, Numbering};

static INDICES: Numbering = Numbering::starting_at(0);

#[inline]
pub(crate) fn index_of<C: AnyComponent>() -> usize {
    INDICES.index_of::<C>(C::index_cache())
}

/// Any type that can sit on an entity, however it is stored. Derive it; never implement it.
///
/// Generic code that wants `&T` from [`World::get`](crate::World::get) asks for [`Component`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]` to `{Self}`; for a tuple of components, call `add_bundle` in place of `add`"
)]
pub trait AnyComponent: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    type Columns: Columns<Self>;

    #[doc(hidden)]
    const INFO: &'static TypeInfo;

    /// Whether the type says `#[component(sparse)]`.
    #[doc(hidden)]
    const SPARSE: bool = false;

    /// Present if the type is `Clone`, or a marker.
    #[doc(hidden)]
    const CLONE: Option<fn(&Self) -> Self> = None;

    /// Present if the type is known to be `Clone`.
    #[doc(hidden)]
    const CLONE_ALL: Option<CloneAll<Self>> = None;

    /// Present if a field can hold an entity.
    #[doc(hidden)]
    const MAP_ENTITIES: Option<fn(&mut Self, &mut EntityMapper)> = None;

    /// Gives the second value the fields of the first that no file holds, if there may be any.
    #[doc(hidden)]
    const SWAP_SKIPPED: Option<fn(&mut Self, &mut Self)> = None;

    /// Present if a field says `on_dead`.
    #[doc(hidden)]
    const REFERENCES: Option<References<Self>> = None;

    /// What `requires` names.
    #[doc(hidden)]
    const REQUIRES: &'static [Requirement] = &[];

    /// The compiler finds a cycle as it works this out, and shows the name.
    #[doc(hidden)]
    const REMOVE_ONE_REQUIRES_IF_THEY_FORM_A_CYCLE: usize = 0;

    #[doc(hidden)]
    #[inline]
    fn index_cache() -> Option<&'static IndexCache> {
        None
    }
}

/// A component that is stored whole, so that it is borrowed as `&T` and `&mut T`.
///
/// `#[derive(Component)]` implements it, unless the type says `#[component(columns)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component that is stored whole",
    note = "add `#[derive(Component)]`; to accept `#[component(columns)]` too, ask for `AnyComponent`"
)]
pub trait Component: AnyComponent<Columns = VecColumns<Self>> {}

/// `&T`, or for a `columns` component a struct with a reference to each field.
pub type Ref<'a, T> = <<T as AnyComponent>::Columns as Columns<T>>::Ref<'a>;

/// `&mut T`, or for a `columns` component a struct with a mutable reference to each field.
pub type Mut<'a, T> = <<T as AnyComponent>::Columns as Columns<T>>::Mut<'a>;

/// A [`Field`](crate::Field), or for a `columns` component a struct with one for each field.
pub type Fields<'a, T> = <<T as AnyComponent>::Columns as Columns<T>>::Fields<'a>;

/// A [`FieldMut`](crate::FieldMut), or for a `columns` component a struct with one for each field.
pub type FieldsMut<'a, T> = <<T as AnyComponent>::Columns as Columns<T>>::FieldsMut<'a>;

/// Detects `Clone`: the inherent constants shadow those of [`NoClone`] where they apply.
pub struct CloneProbe<T>(PhantomData<T>);

impl<T: Clone> CloneProbe<T> {
    /// The type's `clone`.
    pub const CLONE: Option<fn(&T) -> T> = Some(T::clone);

    /// The `to_vec` of its slices.
    pub const CLONE_ALL: Option<CloneAll<T>> = Some(<[T]>::to_vec);
}

/// The fallback of [`CloneProbe`].
pub trait NoClone<T> {
    /// The type is not `Clone`.
    const CLONE: Option<fn(&T) -> T> = None;

    /// Nor are its slices.
    const CLONE_ALL: Option<CloneAll<T>> = None;
}

impl<T> NoClone<T> for CloneProbe<T> {}

impl ComponentType {
    /// The type `C`.
    #[inline]
    pub fn of<C: AnyComponent>() -> Self {
        Self {
            info: C::INFO,
            index: index_of::<C>(),
        }
    }

    /// Whether this is the type `C`.
    #[inline]
    pub fn is<C: AnyComponent>(self) -> bool {
        self.index == index_of::<C>()
    }
}

#[inline]
pub(super) fn clone<C: AnyComponent>(value: &C) -> C {
    (const { C::CLONE }).expect("only a type that can be cloned gets here")(value)
}

pub(super) fn clone_all<C: AnyComponent>(values: &[C]) -> Vec<C> {
    if const { C::CLONE_ALL.is_some() } {
        C::CLONE_ALL.expect("it is there")(values)
    } else {
        values.iter().map(clone).collect()
    }
}
