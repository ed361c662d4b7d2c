//! The macros of `ecs-core` and `ecs-scene`. Depend on one of those, and import its prelude.
//!
//! ```
//! use ecs_core::prelude::*;
//!
//! #[derive(Component)]
//! struct DeadTag;
//!
//! let mut world = World::new();
//! let entity = world.spawn(DeadTag);
//! assert!(world.has::<DeadTag>(entity));
//! ```
//!
//! Each macro runs in three stages: `parse` reads the input into a model, `validate` checks it and
//! `expand` writes the code. After a mistake it writes stub impls beside the error, so that the
//! uses of the type raise no further ones.
//!
//! Each macro comes twice, since it cannot ask through which crate it was imported: the plain name
//! writes paths into `ecs_core`, and the one with `Scene` in it writes paths into `ecs_scene`.

#![forbid(unsafe_code)]

mod errors;
mod expand;
mod model;
mod naming;
mod parse;
mod validate;

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Path, parse_macro_input, parse_quote};

use errors::Errors;
use model::{Derive, GroupKind};

fn derive(input: TokenStream, derive: Derive, root: Path) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let item = parse::item(input, derive, &mut errors);
    if errors.is_empty() {
        validate::item(&item, &mut errors);
    }
    let root = item.options.root.as_ref().unwrap_or(&root);
    let code = if errors.is_empty() {
        expand::item(&item, root)
    } else {
        expand::stub(&item, root)
    };
    let errors = errors.into_tokens();
    quote!(#errors #code).into()
}

fn derive_group(input: TokenStream, kind: GroupKind, root: Path) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let group = parse::group(input, kind, &mut errors);
    validate::group(&group, &mut errors);
    let code = expand::group(
        &group,
        group.root.as_ref().unwrap_or(&root),
        errors.is_empty(),
    );
    let errors = errors.into_tokens();
    quote!(#errors #code).into()
}

fn register_system(arguments: TokenStream, item: TokenStream, root: Path) -> TokenStream {
    let mut errors = Errors::default();
    let code = match parse::system(arguments.into(), item.clone().into(), &mut errors) {
        None => item.into(),
        Some(system) => {
            validate::system(&system, &mut errors);
            if errors.is_empty() {
                expand::system(&system, system.root.as_ref().unwrap_or(&root))
            } else {
                system.item.into_token_stream()
            }
        }
    };
    let errors = errors.into_tokens();
    quote!(#code #errors).into()
}

macro_rules! entry_points {
    (
        $root:path:
        $Component:ident $component:ident, $Data:ident $data:ident, $Event:ident $event:ident,
        $Resource:ident $resource:ident,
        $Query:ident $query:ident, $Bundle:ident $bundle:ident, $system:ident
    ) => {
        #[doc = include_str!("docs/component.md")]
        #[proc_macro_derive($Component, attributes(component, serde))]
        pub fn $component(input: TokenStream) -> TokenStream {
            derive(input, Derive::Component, parse_quote!($root))
        }

        #[doc = include_str!("docs/data.md")]
        #[proc_macro_derive($Data, attributes(component, data, serde))]
        pub fn $data(input: TokenStream) -> TokenStream {
            derive(input, Derive::Data, parse_quote!($root))
        }

        #[doc = include_str!("docs/resource.md")]
        #[proc_macro_derive($Resource, attributes(component, resource, serde))]
        pub fn $resource(input: TokenStream) -> TokenStream {
            derive(input, Derive::Resource, parse_quote!($root))
        }

        #[doc = include_str!("docs/event.md")]
        #[proc_macro_derive($Event, attributes(event, serde))]
        pub fn $event(input: TokenStream) -> TokenStream {
            derive(input, Derive::Event, parse_quote!($root))
        }

        #[doc = include_str!("docs/query.md")]
        #[proc_macro_derive($Query, attributes(query))]
        pub fn $query(input: TokenStream) -> TokenStream {
            derive_group(input, GroupKind::Query, parse_quote!($root))
        }

        #[doc = include_str!("docs/bundle.md")]
        #[proc_macro_derive($Bundle, attributes(bundle))]
        pub fn $bundle(input: TokenStream) -> TokenStream {
            derive_group(input, GroupKind::Bundle, parse_quote!($root))
        }

        #[doc = include_str!("docs/system.md")]
        #[proc_macro_attribute]
        pub fn $system(arguments: TokenStream, item: TokenStream) -> TokenStream {
            register_system(arguments, item, parse_quote!($root))
        }
    };
}

entry_points!(::ecs_core: Component component, Data data, Event event, Resource resource, Query query, Bundle bundle, system);
entry_points!(
    ::ecs_scene:
    SceneComponent scene_component, SceneData scene_data, SceneEvent scene_event,
    SceneResource scene_resource,
    SceneQuery scene_query, SceneBundle scene_bundle, scene_system
);

/// The array of the keys that sit beside a component's fields in a file, for `ecs-core`.
#[doc(hidden)]
#[proc_macro]
pub fn __reserved_keys(_: TokenStream) -> TokenStream {
    let keys = validate::RESERVED;
    quote::quote!([#(#keys),*]).into()
}
