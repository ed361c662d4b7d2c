//! What a component type is: its traits, its hooks, its run-time description and its name.
//!
//! For `struct HealthComponent { current: i32, #[component(skip)] flash: f32 }` the derive writes
//! this, where `p` is `__private`:
//!
//! ```text
//! impl AnyComponent for HealthComponent {
//!     type Columns = p::Lane<Self>;
//!     const DEFINITION: p::Definition<Self> = p::Definition {
//!         name: "Health",
//!         type_name: "HealthComponent",
//!         aliases: &[],
//!         doc: "",
//!         version: 1,
//!         migrate: None,                       // Some(|from, value| p::migrated(path(from, value)))
//!         hooks: p::HookProbe::<Self>::HOOKS,  // with p::NoHooks in scope; Some(p::Hooks::of())
//!         json: Some(p::Json {                 // None if transient
//!             codec: ..,
//!             write: |this, encoder| ..,       // `this` is a Ref<'_, Self>
//!             swap_fields: |a, b, picked| {    // p::swap_whole unless the fields are named
//!                 if picked("current") { swap(&mut a.current, &mut b.current) }
//!             },
//!         }),
//!     };
//!     #[inline]
//!     fn index_cache() -> Option<&'static p::IndexCache> {   // left out of generic types
//!         static CACHE: p::IndexCache = p::IndexCache::unset();
//!         Some(&CACHE)
//!     }
//! }
//! impl Component for HealthComponent {}
//! p::inventory::submit!(p::ComponentSubmission(ComponentType::of::<HealthComponent>));
//! ```
//!
//! With `#[component(columns)]` there is no `impl Component`. In its place comes a call of
//! `p::columns!`, which defines `__Columns`, the type to use for `Columns`.

mod bundle;
mod definition;
mod hooks;
mod info;
mod registry;
mod values;

pub use bundle::Bundle;
pub use definition::{Definition, Json, migrated, swap_whole};
pub use hooks::{Cause, ComponentId, HookProbe, Hooks, Lifecycle, NoHooks};
pub use info::ComponentType;
pub(crate) use info::index_of;
pub use registry::{ComponentSubmission, Lookup, register};
pub(crate) use values::{Queued, Values, decode};

use crate::storage::{Columns, Lane};
use crate::type_index::IndexCache;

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
    const DEFINITION: Definition<Self>;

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
pub trait Component: AnyComponent<Columns = Lane<Self>> {}

/// `&T`, or for a `columns` component a struct with a reference to each field.
pub type Ref<'a, T> = <<T as AnyComponent>::Columns as Columns<T>>::Ref<'a>;

/// `&mut T`, or for a `columns` component a struct with a mutable reference to each field.
pub type Mut<'a, T> = <<T as AnyComponent>::Columns as Columns<T>>::Mut<'a>;

/// A [`Field`](crate::Field), or for a `columns` component a struct with one for each field.
pub type Fields<'a, T> = <<T as AnyComponent>::Columns as Columns<T>>::Fields<'a>;

/// A [`FieldMut`](crate::FieldMut), or for a `columns` component a struct with one for each field.
pub type FieldsMut<'a, T> = <<T as AnyComponent>::Columns as Columns<T>>::FieldsMut<'a>;
