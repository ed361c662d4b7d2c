//! Plain, marker, `columns` and `sparse` components, each with and without hooks, behind one trait.

use ecs_scene::prelude::*;
use ecs_scene::{Mut, Ref};

use super::real::called;
use super::steps::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Plain,
    Marker,
    Columns,
    Sparse,
    HookedPlain,
    HookedMarker,
    HookedColumns,
    HookedSparse,
}

pub const KINDS: [Kind; 8] = [
    Kind::Plain,
    Kind::Marker,
    Kind::Columns,
    Kind::Sparse,
    Kind::HookedPlain,
    Kind::HookedMarker,
    Kind::HookedColumns,
    Kind::HookedSparse,
];

impl Kind {
    pub fn has_hooks(self) -> bool {
        self >= Self::HookedPlain
    }

    /// What reading gives after `value` was stored.
    pub fn holding(self, value: i32) -> i32 {
        if matches!(self, Self::Marker | Self::HookedMarker) {
            0
        } else {
            value
        }
    }
}

pub trait Sample: AnyComponent {
    fn new(value: i32) -> Self;
    fn read(this: Ref<'_, Self>) -> i32;
    fn write(this: Mut<'_, Self>, value: i32);
}

macro_rules! samples {
    ($(#[$storage:meta])? $plain:ident) => {
        #[derive(Component, Clone)]
        $(#[$storage])?
        pub struct $plain(i32);

        impl Sample for $plain {
            fn new(value: i32) -> Self {
                Self(value)
            }

            fn read(this: &Self) -> i32 {
                this.0
            }

            fn write(this: &mut Self, value: i32) {
                this.0 = value;
            }
        }
    };
    ($plain:ident, $marker:ident, $columns:ident, $sparse:ident) => {
        samples!($plain);
        samples!(#[component(sparse)] $sparse);

        #[derive(Component)]
        pub struct $marker;

        impl Sample for $marker {
            fn new(_: i32) -> Self {
                Self
            }

            fn read(_: &Self) -> i32 {
                0
            }

            fn write(_: &mut Self, _: i32) {}
        }

        #[derive(Component, Clone)]
        #[component(columns)]
        pub struct $columns {
            pub number: i32,
            text: String,
        }

        impl Sample for $columns {
            fn new(number: i32) -> Self {
                Self {
                    number,
                    text: number.to_string(),
                }
            }

            fn read(this: Ref<'_, Self>) -> i32 {
                assert_eq!(
                    *this.text,
                    this.number.to_string(),
                    "the fields' arrays are in step"
                );
                *this.number
            }

            fn write(this: Mut<'_, Self>, value: i32) {
                (*this.number, *this.text) = (value, value.to_string());
            }
        }
    };
}

samples!(Plain, Marker, Columns, Sparse);
samples!(HookedPlain, HookedMarker, HookedColumns, HookedSparse);

macro_rules! hooks {
    ($($kind:ident),*) => {$(
        impl Lifecycle for $kind {
            fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
                called(Call::Attach(Kind::$kind), Some(ctx.owner()), ctx);
            }

            fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
                called(Call::Detach(Kind::$kind), Some(ctx.owner()), ctx);
            }
        }
    )*};
}

hooks!(HookedPlain, HookedMarker, HookedColumns, HookedSparse);

/// Evaluates `$body` with `$alias` as the type of a kind.
macro_rules! with_type {
    ($kind:expr, $alias:ident => $body:expr) => {
        with_type!($kind, $alias => $body; Plain Marker Columns Sparse HookedPlain HookedMarker HookedColumns HookedSparse)
    };
    ($kind:expr, $alias:ident => $body:expr; $($name:ident)*) => {
        match $kind {$(
            $crate::model::kinds::Kind::$name => {
                type $alias = $crate::model::kinds::$name;
                $body
            }
        )*}
    };
}
pub(super) use with_type;
