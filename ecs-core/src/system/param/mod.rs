//! What a closure or a system can ask for by the types of its parameters.
//!
//! Each parameter states a [`Claim`]. From those a plan finds clashes, once. For each run the
//! plan takes what is written out of the world; the rest is read from `&World`, which several
//! threads can share.

mod claim;
mod entities;
mod event;
mod function;
mod indexes;
mod plan;
mod resources;

pub use claim::{Claim, Declared};
pub use entities::Entities;
pub use event::On;
pub(super) use function::ParamFnMut;
pub(crate) use function::RunParam;
pub use indexes::{Index, Referrers};
pub use plan::ParamSource;
pub(super) use plan::{Plan, Plans};
pub use resources::{Res, ResMut};

use crate::query::{View, ViewQuery};
use crate::world::{Commands, World};

/// Lists a function's parameters.
pub type Signature = fn() -> Vec<Declared>;

/// A type that a closure or a system's method can take.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a parameter that a system can take",
    label = "not a parameter",
    note = "write `View<..>` for components, `Res<T>` or `ResMut<T>` for a resource, `Commands`, \
            `Entities`, or `f32` for the time"
)]
pub trait Param {
    /// The same type, borrowing for `'w`.
    type Item<'w>;

    /// What it borrows.
    fn claim() -> Claim;

    /// Parameters must be fetched in the order in which they were declared.
    fn fetch<'w>(source: &mut ParamSource<'w>) -> Self::Item<'w>;
}

impl<Q: ViewQuery> Param for View<'_, Q> {
    type Item<'w> = View<'w, Q>;

    fn claim() -> Claim {
        Claim::view::<Q>()
    }

    #[inline]
    fn fetch<'w>(source: &mut ParamSource<'w>) -> View<'w, Q> {
        View::new(&source.world().storage, source)
    }
}

/// Only `f32` can stand beside it.
impl Param for &mut World {
    type Item<'w> = &'w mut World;

    fn claim() -> Claim {
        Claim::World
    }

    #[inline]
    fn fetch<'w>(source: &mut ParamSource<'w>) -> &'w mut World {
        source.whole.take().expect("the world is borrowed alone")
    }
}

impl Param for f32 {
    type Item<'w> = f32;

    fn claim() -> Claim {
        Claim::Time
    }

    #[inline]
    fn fetch(source: &mut ParamSource<'_>) -> f32 {
        source.dt
    }
}

impl Param for Commands<'_> {
    type Item<'w> = Commands<'w>;

    fn claim() -> Claim {
        Claim::Commands
    }

    #[inline]
    fn fetch<'w>(source: &mut ParamSource<'w>) -> Commands<'w> {
        let buffer = source
            .commands
            .take()
            .expect("a function has one `Commands`");
        Commands::new(source.world(), buffer)
    }
}
