//! What a component type is to storage: its traits, and its description at run time.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::panic::RefUnwindSafe;

use serde::{Serialize, Serializer};

use super::{AnyStore, Columns, References, Store, VecColumns};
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
    note = "add `#[derive(Component)]` to `{Self}`"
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

    /// Exchanges the fields that no file holds, if there are any.
    #[doc(hidden)]
    const SWAP_SKIPPED: Option<fn(&mut Self, &mut Self)> = None;

    /// Present if a field says `on_dead`.
    #[doc(hidden)]
    const REFERENCES: Option<References<Self>> = None;

    #[doc(hidden)]
    #[inline]
    fn index_cache() -> Option<&'static IndexCache> {
        None
    }
}

/// A component that is stored whole, so that the world lends it as `&T` and `&mut T`.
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

/// Detects `Clone`: the inherent `CLONE` shadows that of [`NoClone`] where it applies.
pub struct CloneProbe<T>(PhantomData<T>);

impl<T: Clone> CloneProbe<T> {
    /// The type's `clone`.
    pub const CLONE: Option<fn(&T) -> T> = Some(T::clone);
}

/// The fallback of [`CloneProbe`].
pub trait NoClone<T> {
    /// The type is not `Clone`.
    const CLONE: Option<fn(&T) -> T> = None;
}

impl<T> NoClone<T> for CloneProbe<T> {}

/// A table of functions that a later layer defines, and alone can read.
pub type Opaque = &'static (dyn Any + Send + Sync + RefUnwindSafe);

/// How to store a component type, with links to its hooks and its codec.
pub struct TypeInfo {
    name: &'static str,
    pub(crate) type_name: &'static str,
    path: fn() -> &'static str,
    pub(crate) can_clone: bool,
    is_sparse: bool,
    pub(super) has_references: bool,
    pub(crate) new_store: fn() -> Box<dyn AnyStore>,
    pub(crate) hooks: Option<Opaque>,
    pub(crate) codec: Opaque,
}

impl TypeInfo {
    /// Describes `C`, which is `name` in a scene and `type_name` in Rust.
    pub const fn of<C: AnyComponent>(
        name: &'static str,
        type_name: &'static str,
        hooks: Option<Opaque>,
        codec: Opaque,
    ) -> Self {
        Self {
            name,
            type_name,
            path: std::any::type_name::<C>,
            new_store: Store::<C>::boxed,
            can_clone: C::CLONE.is_some(),
            is_sparse: C::SPARSE,
            has_references: C::REFERENCES.is_some(),
            hooks,
            codec,
        }
    }
}

/// A component type as a value, for editors, scripts and listeners. It displays as its scene name.
///
/// ```standalone_crate
/// # use ecs_core::prelude::*;
/// #[derive(Component)]
/// struct HealthComponent(u32);
///
/// assert_eq!(ComponentType::named("health")?, ComponentType::of::<HealthComponent>());
/// assert_eq!(ComponentType::of::<HealthComponent>().name(), "Health");
/// # Ok::<(), WorldError>(())
/// ```
#[derive(Clone, Copy)]
pub struct ComponentType {
    info: &'static TypeInfo,
    index: usize,
}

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

    /// The name in a scene, such as `Health`.
    pub fn name(self) -> &'static str {
        self.info.name
    }

    /// The name in Rust, such as `HealthComponent`.
    pub fn type_name(self) -> &'static str {
        self.info.type_name
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index
    }

    #[inline]
    pub(crate) fn is_sparse(self) -> bool {
        self.info.is_sparse
    }

    pub(crate) fn path(self) -> &'static str {
        (self.info.path)()
    }

    /// An order that is the same in every process, unlike that of the indices.
    pub(crate) fn cmp_by_name(self, other: Self) -> Ordering {
        let key = |component: Self| (component.name(), component.path(), component.index);
        key(self).cmp(&key(other))
    }

    #[inline]
    pub(crate) fn info(self) -> &'static TypeInfo {
        self.info
    }
}

impl PartialEq for ComponentType {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for ComponentType {}

impl Hash for ComponentType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Debug for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.type_name())
    }
}

impl fmt::Display for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for ComponentType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
