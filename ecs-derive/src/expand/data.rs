//! `#[derive(Data)]`: serde's two traits.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse_quote;

use super::values::{deserialize, serialize};
use super::{Target, entities, swap, write};
use crate::parse::COMPONENT_ONLY;

pub fn expand(target: &Target) -> TokenStream {
    let write = write::value(target.item, quote!(self));
    let read = quote!(__p::deserialize::<Self, __D>(__deserializer));
    let swap = swap::fields(target.item);
    let swap = target.implement(
        quote!(__p::SwapFields),
        quote!(fn swap_fields(__old: &mut Self, __new: &mut Self, __change: __p::TextChange<'_>) { #swap }),
    );
    let (impls, check) = (impls(target, write, read), require_component(target));
    let plain = target.implement(
        quote!(__p::Plain),
        quote! {
            #[inline]
            fn is_plain(__levels: ::core::primitive::u8) -> ::core::primitive::bool {
                __levels > 0 && <Self as __p::Build<__p::AsData>>::fields_are_plain(__levels - 1)
            }
        },
    );
    let walk = target.implement(quote!(__p::MapEntities), entities::methods(target.item));
    quote!(#impls #plain #swap #walk #check)
}

pub fn impls(target: &Target, write: TokenStream, read: TokenStream) -> TokenStream {
    let serialize = target.implement(quote!(__p::serde::Serialize), serialize(write));
    let deserialize = target.implement_for(
        Some(parse_quote!('__de)),
        quote!(__p::serde::Deserialize<'__de>),
        &target.ty,
        deserialize(read),
    );
    quote!(#serialize #deserialize)
}

/// A derive cannot see its siblings, so the compiler is asked whether a key that only a component
/// has is on a component. Of a generic type that cannot be asked without its arguments.
fn require_component(target: &Target) -> Option<TokenStream> {
    let item = target.item;
    let on_type = COMPONENT_ONLY.iter().find_map(|key| item.options.key(key));
    let key = on_type.or_else(|| {
        item.fields()
            .find_map(|field| field.options.key("on_dead").or(field.options.key("radius")))
    })?;
    let mut ident = item.ident.clone();
    ident.set_span(ident.span().located_at(key.span()));
    let check = quote_spanned!(key.span()=> <#ident as __root::AnyComponent>::index_cache);
    (!item.is_generic()).then(|| quote!(let _ = #check;))
}
