//! The storage of a `#[component(columns)]` type: one [`VecColumns`](super::VecColumns) for each field.

/// Defines `__Columns` and its views for a struct with named fields. Call it inside `const _`.
///
/// ```text
/// columns! {
///     pub ParticleComponent                // the struct's visibility and name
///     [T: Copy,] [T,] [T: Send,]           // parameters, arguments, `where`: each ends in a comma
///     { pub x: f32, life: T, }             // every field, skipped ones too; no `Self` in types
/// }
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __columns {
    (
        $vis:vis $name:ident [$($params:tt)*] [$($args:tt)*] [$($bounds:tt)*]
        { $($field_vis:vis $field:ident : $ty:ty,)+ }
    ) => {
        $crate::__columns! { @views [$vis] [$($params)*] [$($bounds)*]
            __Columns [] { $($field: $crate::__private::VecColumns<$ty>,)+ }
            __Ref ['__a,] { $($field_vis $field: &'__a $ty,)+ }
            __Mut ['__a,] { $($field_vis $field: &'__a mut $ty,)+ }
            __Slice ['__a,] { $($field_vis $field: &'__a [$ty],)+ }
            __SliceMut ['__a,] { $($field_vis $field: &'__a mut [$ty],)+ }
            __Rows ['__a,] { $($field: ::core::slice::Iter<'__a, $ty>,)+ }
            __RowsMut ['__a,] { $($field: ::core::slice::IterMut<'__a, $ty>,)+ }
            __Cursor ['__a,] { $($field: $crate::__private::ColumnCursor<'__a, $ty>,)+ }
            __Fields ['__a,] { $($field_vis $field: $crate::Field<'__a, $ty>,)+ }
            __FieldsMut ['__a,] { $($field_vis $field: $crate::FieldMut<'__a, $ty>,)+ }
        }

        impl<'__a, $($params)*> ::core::iter::Iterator for __Rows<'__a, $($args)*>
        where $($bounds)*
        {
            type Item = __Ref<'__a, $($args)*>;

            #[inline]
            fn next(&mut self) -> ::core::option::Option<Self::Item> {
                ::core::option::Option::Some(__Ref {
                    $($field: ::core::iter::Iterator::next(&mut self.$field)?,)+
                })
            }

            #[inline]
            fn size_hint(&self) -> (usize, ::core::option::Option<usize>) {
                [$(::core::iter::Iterator::size_hint(&self.$field),)+][0]
            }
        }

        impl<'__a, $($params)*> ::core::iter::Iterator for __RowsMut<'__a, $($args)*>
        where $($bounds)*
        {
            type Item = __Mut<'__a, $($args)*>;

            #[inline]
            fn next(&mut self) -> ::core::option::Option<Self::Item> {
                ::core::option::Option::Some(__Mut {
                    $($field: ::core::iter::Iterator::next(&mut self.$field)?,)+
                })
            }

            #[inline]
            fn size_hint(&self) -> (usize, ::core::option::Option<usize>) {
                [$(::core::iter::Iterator::size_hint(&self.$field),)+][0]
            }
        }

        impl<$($params)*> $crate::__private::Columns<$name<$($args)*>> for __Columns<$($args)*>
        where $($bounds)*
        {
            type Ref<'__a> = __Ref<'__a, $($args)*>;
            type Mut<'__a> = __Mut<'__a, $($args)*>;
            type Slice<'__a> = __Slice<'__a, $($args)*>;
            type SliceMut<'__a> = __SliceMut<'__a, $($args)*>;
            type Rows<'__a> = __Rows<'__a, $($args)*>;
            type RowsMut<'__a> = __RowsMut<'__a, $($args)*>;
            type Cursor<'__a> = __Cursor<'__a, $($args)*>;
            type Fields<'__a> = __Fields<'__a, $($args)*>;
            type FieldsMut<'__a> = __FieldsMut<'__a, $($args)*>;

            fn new() -> Self {
                Self { $($field: $crate::__private::VecColumns::new(),)+ }
            }

            fn grow(&mut self, tables: usize) {
                $(self.$field.grow(tables);)+
            }

            fn reserve(&mut self, table: usize, more: usize) {
                $(self.$field.reserve(table, more);)+
            }

            #[inline]
            fn rows_in(&self, table: usize) -> usize {
                [$(self.$field.rows_in(table),)+][0]
            }

            #[inline]
            fn push(&mut self, table: usize, value: $name<$($args)*>) {
                $(self.$field.push(table, value.$field);)+
            }

            #[inline]
            fn swap_remove(&mut self, table: usize, row: usize) -> $name<$($args)*> {
                $name { $($field: self.$field.swap_remove(table, row),)+ }
            }

            #[inline]
            fn swap_with_last(&mut self, table: usize, row: usize) {
                $(self.$field.swap_with_last(table, row);)+
            }

            fn swap_column(&mut self, other: &mut Self, table: usize) {
                $(self.$field.swap_column(&mut other.$field, table);)+
            }

            #[inline]
            fn borrow(value: &$name<$($args)*>) -> Self::Ref<'_> {
                __Ref { $($field: &value.$field,)+ }
            }

            #[inline]
            fn get(&self, table: usize, row: usize) -> ::core::option::Option<Self::Ref<'_>> {
                ::core::option::Option::Some(__Ref { $($field: self.$field.get(table, row)?,)+ })
            }

            #[inline]
            fn get_mut(&mut self, table: usize, row: usize) -> ::core::option::Option<Self::Mut<'_>> {
                ::core::option::Option::Some(__Mut { $($field: self.$field.get_mut(table, row)?,)+ })
            }

            #[inline]
            fn slice(&self, table: usize, len: usize) -> Self::Slice<'_> {
                __Slice { $($field: self.$field.slice(table, len),)+ }
            }

            #[inline]
            fn cursor(&mut self) -> Self::Cursor<'_> {
                __Cursor { $($field: self.$field.cursor(),)+ }
            }

            #[inline]
            fn slice_mut<'__a>(
                cursor: &mut Self::Cursor<'__a>,
                table: usize,
                len: usize,
            ) -> Self::SliceMut<'__a> {
                __SliceMut { $($field: cursor.$field.advance(table, len),)+ }
            }

            #[inline]
            fn rows<'__a>(slice: Self::Slice<'__a>) -> Self::Rows<'__a> {
                __Rows { $($field: slice.$field.iter(),)+ }
            }

            #[inline]
            fn rows_mut<'__a>(slice: Self::SliceMut<'__a>) -> Self::RowsMut<'__a> {
                __RowsMut { $($field: slice.$field.iter_mut(),)+ }
            }

            #[inline]
            fn split_off<'__a>(slice: &mut Self::Slice<'__a>, len: usize) -> Self::Slice<'__a> {
                __Slice { $($field: $crate::__private::VecColumns::<$ty>::split_off(&mut slice.$field, len),)+ }
            }

            #[inline]
            fn split_off_mut<'__a>(slice: &mut Self::SliceMut<'__a>, len: usize) -> Self::SliceMut<'__a> {
                __SliceMut {
                    $($field: $crate::__private::VecColumns::<$ty>::split_off_mut(&mut slice.$field, len),)+
                }
            }

            #[inline]
            fn fields<'__a>(
                columns: ::core::option::Option<&'__a Self>,
                lookup: $crate::__private::RowLookup<'__a>,
            ) -> Self::Fields<'__a> {
                __Fields { $($field: lookup.field(columns.map(|columns| &columns.$field)),)+ }
            }

            #[inline]
            fn fields_mut<'__a>(
                &'__a mut self,
                lookup: $crate::__private::RowLookup<'__a>,
            ) -> Self::FieldsMut<'__a> {
                __FieldsMut { $($field: lookup.field_mut(&mut self.$field),)+ }
            }
        }

        #[allow(unused_imports)]
        use $crate::__private::Columns as _;
    };

    (@views $vis:tt $params:tt $bounds:tt $($view:ident $lifetime:tt $fields:tt)+) => {
        $($crate::__columns! { @view $vis $view $lifetime $params $bounds $fields })+
    };

    (@view [$($vis:tt)*] $view:ident [$($lifetime:tt)*] [$($params:tt)*] [$($bounds:tt)*] $fields:tt) => {
        #[allow(dead_code, missing_docs, non_snake_case, private_interfaces)]
        $($vis)* struct $view<$($lifetime)* $($params)*> where $($bounds)* $fields
    };
}
