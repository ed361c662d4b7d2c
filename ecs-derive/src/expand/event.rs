//! `#[derive(Event)]`.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Member;

use super::{Target, option, submit, types, write};
use crate::model::{Body, Fields, Item};
use crate::naming::{self, plain};

pub fn expand(target: &Target) -> TokenStream {
    let (item, ty) = (target.item, &target.ty);
    let patterns = types::patterns(item);
    let paths = patterns.iter().map(|(path, _)| path);
    let names = naming::events(item).into_iter().map(|name| name.text);
    let name = quote!(match *self { #(#paths { .. } => #names,)* });
    let subjects = patterns.iter().map(|(path, fields)| subject(path, fields));
    let entity = quote!(match *self { #(#subjects,)* });

    let (mut any_event, mut event) = (accessors(name, entity), TokenStream::new());
    if !item.options.has("transient") {
        let write = write::value(item, quote!(self));
        any_event.extend(quote! {
            fn write_payload(
                &self,
                __serializer: &mut __p::Encoder,
            ) -> ::core::option::Option<::core::result::Result<(), __p::WriteError>> {
                let __write = move |__serializer: &mut __p::Encoder| #write;
                ::core::option::Option::Some(__write(__serializer))
            }
        });
        event.extend(quote! {
            fn payload_codec(
                __nth: ::core::primitive::usize,
            ) -> ::core::option::Option<__p::Codec<Self>> {
                ::core::option::Option::Some(__p::Codec::payload(__nth))
            }
        });
    }
    let (to_server, to_clients) = (
        item.options.has("to_server"),
        item.options.has("to_clients"),
    );
    if to_server || to_clients {
        event.extend(quote! {
        const TO_SERVER: ::core::primitive::bool = #to_server;
        const TO_CLIENTS: ::core::primitive::bool = #to_clients;
        });
    }
    let mut code = impls(target, any_event, event);
    if !item.is_generic() {
        code.extend(submit(quote!(__p::ThreadProbe::<#ty>::EVENT)));
    }
    code
}

/// The two methods that `AnyEvent` requires, from their bodies.
pub fn accessors(name: TokenStream, entity: TokenStream) -> TokenStream {
    quote! {
        #[inline]
        fn name(&self) -> &::core::primitive::str { #name }
        #[inline]
        fn entity(&self) -> ::core::option::Option<__root::Entity> { #entity }
    }
}

pub fn impls(target: &Target, any_event: TokenStream, event: TokenStream) -> TokenStream {
    let names = naming::events(target.item).into_iter();
    let names: Vec<_> = names.map(|name| name.text).collect();
    let index_cache = target.index_cache();
    let any_event = target.implement(quote!(__root::AnyEvent), any_event);
    let event = target.implement(
        quote!(__root::Event),
        quote! {
            const NAMES: &'static [&'static ::core::primitive::str] = &[#(#names),*];
            #event
            #index_cache
        },
    );
    let constants = constants(target.item, &names);
    quote!(#any_event #event #constants)
}

fn subject(path: &TokenStream, fields: &Fields) -> TokenStream {
    let is_subject =
        |member: &Member| matches!(member, Member::Named(name) if plain(name) == "entity");
    match fields.all.iter().find(|field| is_subject(&field.member)) {
        Some(field) => {
            let (member, ty) = (&field.member, &field.ty);
            quote!(#path { #member: ref __entity, .. } => <#ty as __p::Subject>::subject(__entity))
        }
        None => {
            let none = option(None);
            quote!(#path { .. } => #none)
        }
    }
}

fn constants(item: &Item, names: &[String]) -> TokenStream {
    let mut taken = HashSet::new();
    let idents = match &item.body {
        Body::Struct(_) => vec!["NAME".to_owned()],
        Body::Enum(variants) => {
            // A variant such as `UI` would hide its constant, and so gets none.
            let idents = variants.iter().map(|variant| &variant.ident);
            taken.extend(idents.clone().map(plain));
            idents.map(naming::constant).collect()
        }
    };
    let free = idents.into_iter().zip(names);
    let free = free.filter(|(ident, _)| taken.insert(ident.clone()));
    let constants = free.map(|(ident, name)| {
        let ident = Ident::new(&ident, Span::call_site());
        let doc = format!("The name on the bus: `{name}`.");
        quote!(#[doc = #doc] pub const #ident: &'static ::core::primitive::str = #name;)
    });
    let (ty, (parameters, _, bounds)) = (types::own(item), item.generics.split_for_impl());
    quote!(impl #parameters #ty #bounds { #(#constants)* })
}
