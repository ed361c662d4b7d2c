//! The bounds that the impls of a generic type need.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, Type, WherePredicate, parse_quote};

use super::types::{self, mentions};
use crate::model::{Body, Derive, Fallback, Field, Item};

/// The bounds for reading and writing too.
pub fn of(item: &Item) -> Generics {
    let mut generics = to_be_held(item);
    if !item.is_generic() {
        return generics;
    }
    let ty = types::own(item);
    let serde = quote!(__p::serde::Serialize + __p::serde::de::DeserializeOwned);
    let bounds = &mut generics.make_where_clause().predicates;
    let says_default = matches!(item.options.default, Some(Fallback::Trait));
    let writes_default = item.default_trigger().is_some();
    if says_default {
        bounds.push(parse_quote!(#ty: ::core::default::Default));
    }
    if item.options.has_own_format(item.derive) {
        let whole = item.options.default.is_some() && matches!(item.body, Body::Struct(_));
        for field in fields(item) {
            let options = &field.options;
            if !options.skip && options.with.is_none() {
                bounds.extend(on_field(
                    item,
                    types::array_route(&field.ty).map_or(&field.ty, |it| it.1),
                    &serde,
                ));
            }
            let needs_default = match options.default {
                Some(Fallback::Trait) => true,
                Some(_) => false,
                None => writes_default || options.skip && !whole,
            };
            if needs_default {
                bounds.extend(on_field(
                    item,
                    types::array_item(&field.ty),
                    &quote!(::core::default::Default),
                ));
            }
        }
    } else if item.options.has("serde") {
        bounds.push(parse_quote!(#ty: #serde));
    }
    generics
}

/// The bounds without which a world cannot hold the type at all.
pub fn to_be_held(item: &Item) -> Generics {
    let mut generics = item.generics.clone();
    let ty = types::own(item);
    // Under a binder, a bound that cannot hold is no error in itself. `threads` raises the one.
    let binder = (!item.is_generic()).then(|| quote!(for<'__any>));
    let shared = quote!(::core::marker::Send + ::core::marker::Sync + 'static);
    let bounds = &mut generics.make_where_clause().predicates;
    match item.derive {
        Derive::Component | Derive::Resource => bounds.push(parse_quote!(#binder #ty: #shared)),
        Derive::Event => bounds.push(parse_quote!(#binder #ty: ::core::marker::Send + 'static)),
        Derive::Data => {}
    }
    if matches!(item.derive, Derive::Component | Derive::Resource) && item.options.has("clone") {
        bounds.push(parse_quote!(#binder #ty: ::core::clone::Clone));
    }
    if item.is_generic() && item.derive == Derive::Component {
        if item.options.has("index") {
            bounds.push(
                parse_quote!(#ty: ::core::clone::Clone + ::core::cmp::Eq + ::core::hash::Hash),
            );
        }
        bounds.extend(
            item.options
                .requires
                .iter()
                .flat_map(|it| on_field(item, it, &quote!(__p::Required))),
        );
    }
    if item.has_columns() && !item.is_generic() {
        let types = fields(item).map(|field| &field.ty);
        bounds.extend(types.map(|ty| -> WherePredicate { parse_quote!(#binder (#ty): #shared) }));
    } else if item.has_columns() {
        bounds.extend(fields(item).flat_map(|field| on_field(item, &field.ty, &shared)));
    }
    generics
}

/// The bounds of the `Default` that the derive writes.
pub fn for_default(item: &Item) -> Generics {
    let mut generics = item.generics.clone();
    for field in fields(item) {
        if matches!(field.options.default, None | Some(Fallback::Trait)) {
            let bounds = on_field(
                item,
                types::array_item(&field.ty),
                &quote!(::core::default::Default),
            );
            generics.make_where_clause().predicates.extend(bounds);
        }
    }
    generics
}

fn fields(item: &Item) -> impl Iterator<Item = &Field> {
    item.saved_groups().into_iter().flat_map(|group| &group.all)
}

/// The bound goes on the field's type, so that `Handle<T>` asks nothing of a `T` that is a mere
/// marker. For a recursive field that would be circular, so there it goes on the parameters.
fn on_field(item: &Item, ty: &Type, bound: &TokenStream) -> Vec<WherePredicate> {
    let types = item
        .generics
        .type_params()
        .map(|parameter| &parameter.ident);
    let mut types = types.filter(|name| mentions(ty, name)).peekable();
    let mut consts = item.generics.const_params();
    if mentions(ty, &item.ident) {
        types.map(|name| parse_quote!(#name: #bound)).collect()
    } else if types.peek().is_some() || consts.any(|one| mentions(ty, &one.ident)) {
        vec![parse_quote!(#ty: #bound)]
    } else {
        Vec::new()
    }
}
