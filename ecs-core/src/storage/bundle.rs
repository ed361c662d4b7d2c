use std::any::Any;

use super::{AnyComponent, ComponentType, STORED, Storage, Store, index_of};

pub use sealed::Sealed;

mod sealed {
    /// Keeps `Bundle` to this crate and its derive.
    pub trait Sealed {}
}

/// What an entity is spawned with: one component, a tuple of up to twelve bundles, or a struct of
/// bundles with `#[derive(Bundle)]`.
///
/// If a type comes twice, the later value replaces the earlier one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a tuple of components",
    note = "add `#[derive(Component)]` to each type that sits on an entity"
)]
pub trait Bundle: sealed::Sealed + Send + 'static {
    #[doc(hidden)]
    const LEN: usize;

    /// The store of every type, out of the storage for the length of a batch.
    #[doc(hidden)]
    type Stores;

    #[doc(hidden)]
    fn list(types: &mut Vec<ComponentType>);

    #[doc(hidden)]
    fn store(self, storage: &mut Storage, table: usize);

    /// For a bundle that has each type once. It makes room for `more` values.
    #[doc(hidden)]
    fn take_stores(storage: &mut Storage, table: usize, more: usize) -> Self::Stores;

    #[doc(hidden)]
    fn push(self, stores: &mut Self::Stores, table: usize);

    #[doc(hidden)]
    fn return_stores(stores: Self::Stores, storage: &mut Storage);
}

impl<C: AnyComponent> sealed::Sealed for C {}

impl<C: AnyComponent> Bundle for C {
    const LEN: usize = 1;

    type Stores = Box<Store<C>>;

    fn list(types: &mut Vec<ComponentType>) {
        types.push(ComponentType::of::<C>());
    }

    #[inline]
    fn store(self, storage: &mut Storage, table: usize) {
        storage.stored::<C>().push(table, self);
    }

    fn take_stores(storage: &mut Storage, table: usize, more: usize) -> Self::Stores {
        storage.stored::<C>().reserve(table, more);
        let store: Box<dyn Any> = storage.stores[index_of::<C>()].take().expect(STORED);
        store.downcast().expect(STORED)
    }

    #[inline]
    fn push(self, store: &mut Self::Stores, table: usize) {
        Store::push(store, table, self);
    }

    fn return_stores(store: Self::Stores, storage: &mut Storage) {
        storage.stores[index_of::<C>()] = Some(store);
    }
}

macro_rules! tuple_bundle {
    ($($part:ident $index:tt)*) => {
        impl<$($part: Bundle),*> sealed::Sealed for ($($part,)*) {}

        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: Bundle),*> Bundle for ($($part,)*) {
            const LEN: usize = 0 $(+ $part::LEN)*;

            type Stores = ($($part::Stores,)*);

            fn list(types: &mut Vec<ComponentType>) {
                $($part::list(types);)*
            }

            #[inline]
            fn store(self, storage: &mut Storage, table: usize) {
                $(self.$index.store(storage, table);)*
            }

            fn take_stores(storage: &mut Storage, table: usize, more: usize) -> Self::Stores {
                ($($part::take_stores(storage, table, more),)*)
            }

            #[inline]
            fn push(self, stores: &mut Self::Stores, table: usize) {
                $(self.$index.push(&mut stores.$index, table);)*
            }

            fn return_stores(stores: Self::Stores, storage: &mut Storage) {
                $($part::return_stores(stores.$index, storage);)*
            }
        }
    };
}

/// Calls `tuple_bundle!` for every prefix of the list.
macro_rules! tuple_bundles {
    ([$($done:tt)*]) => {
        tuple_bundle!($($done)*);
    };
    ([$($done:tt)*] $part:ident $index:tt $($rest:tt)*) => {
        tuple_bundle!($($done)*);
        tuple_bundles!([$($done)* $part $index] $($rest)*);
    };
}

tuple_bundles!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

/// The part of a derived bundle that depends on its fields.
#[allow(missing_docs)]
pub trait BundleStruct {
    type Parts: Bundle;

    fn into_parts(self) -> Self::Parts;
}

/// Implements `Bundle` for a [`BundleStruct`]. A blanket impl would overlap that of components.
#[doc(hidden)]
#[macro_export]
macro_rules! __bundle_struct {
    ([$($params:tt)*] $own:ty [$($bounds:tt)*]) => {
        $crate::__bundle_struct! {
            @with <$own as $crate::__private::BundleStruct>::Parts, [$($params)*] $own [$($bounds)*]
        }
    };
    (@with $parts:ty, [$($params:tt)*] $own:ty [$($bounds:tt)*]) => {
        impl $($params)* $crate::__private::SealedBundle for $own $($bounds)* {}

        impl $($params)* $crate::Bundle for $own $($bounds)* {
            const LEN: usize = <$parts as $crate::Bundle>::LEN;

            type Stores = <$parts as $crate::Bundle>::Stores;

            fn list(__types: &mut ::std::vec::Vec<$crate::ComponentType>) {
                <$parts as $crate::Bundle>::list(__types);
            }

            #[inline]
            fn store(self, __storage: &mut $crate::__private::Storage, __table: usize) {
                $crate::Bundle::store($crate::__private::BundleStruct::into_parts(self), __storage, __table);
            }

            fn take_stores(
                __storage: &mut $crate::__private::Storage,
                __table: usize,
                __more: usize,
            ) -> Self::Stores {
                <$parts as $crate::Bundle>::take_stores(__storage, __table, __more)
            }

            #[inline]
            fn push(self, __stores: &mut Self::Stores, __table: usize) {
                $crate::Bundle::push($crate::__private::BundleStruct::into_parts(self), __stores, __table);
            }

            fn return_stores(__stores: Self::Stores, __storage: &mut $crate::__private::Storage) {
                <$parts as $crate::Bundle>::return_stores(__stores, __storage);
            }
        }
    };
}
