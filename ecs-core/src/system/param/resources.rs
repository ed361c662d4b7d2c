use std::ops::{Deref, DerefMut};

use super::{Claim, Param, ParamSource};

const PRESENT: &str = "a function does not run without its resources";

/// A parameter that reads a resource. `Option<Res<T>>` is for one that may be missing.
#[derive(Debug)]
pub struct Res<'w, T>(&'w T);

/// A parameter that reads and writes a resource. `Option<ResMut<T>>` is for one that may be missing.
#[derive(Debug)]
pub struct ResMut<'w, T>(&'w mut T);

impl<T> Deref for Res<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> Deref for ResMut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> DerefMut for ResMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

macro_rules! resource_param {
    ($param:ident, writes: $writes:literal, |$resource:ident, $source:pat_param| $value:expr) => {
        impl<T: 'static> Param for Option<$param<'_, T>> {
            type Item<'w> = Option<$param<'w, T>>;

            fn claim() -> Claim {
                Claim::resource::<T>($writes, true)
            }

            #[inline]
            fn fetch<'w>(source: &mut ParamSource<'w>) -> Self::Item<'w> {
                let ($resource, $source) = (source.resources.next()?, &*source);
                $value.map($param)
            }
        }

        impl<T: 'static> Param for $param<'_, T> {
            type Item<'w> = $param<'w, T>;

            fn claim() -> Claim {
                Claim::resource::<T>($writes, false)
            }

            #[inline]
            fn fetch<'w>(source: &mut ParamSource<'w>) -> Self::Item<'w> {
                Option::<Self>::fetch(source).expect(PRESENT)
            }
        }
    };
}

resource_param!(Res, writes: false, |resource, source| {
    source.world().resources.slots[resource.slot].value.as_ref()?.downcast_ref()
});
resource_param!(ResMut, writes: true, |resource, _| resource.value.as_mut()?.downcast_mut());
