//! What `#[derive(Component)]` and `#[derive(Resource)]` both say of a type.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::types::is_phantom;
use super::{Target, defaults, entities, layout, option, read, replication, swap, write};
use crate::model::{Body, Derive, Field, Item};
use crate::naming::plain;

/// The impl of `Saved`, and of `Default` if the derive writes that. A stub has no code in it.
pub fn implement(target: &Target, is_stub: bool) -> TokenStream {
    let (item, role) = (target.item, read::role(target.item));
    let (name, type_name) = (&item.name.text, plain(&item.ident));
    let (aliases, doc) = (layout::aliases(&item.options), &item.options.doc);
    let (version, clone) = (item.options.version.unwrap_or(1), clone(item));
    let code = |write: fn(&Item) -> TokenStream| if is_stub { option(None) } else { write(item) };
    let [
        migrate,
        migrate_entity,
        entities,
        json,
        geometry,
        replication,
    ] = [
        migrate,
        migrate_entity,
        entities::walker,
        json,
        geometry,
        replication::describe,
    ]
    .map(code);
    let saved = target.implement(
        quote!(__p::Saved<__p::#role>),
        quote! {
            const DEFINITION: __p::Definition<Self, __p::#role> = __p::Definition {
                name: #name, type_name: #type_name, aliases: #aliases, doc: #doc, version: #version,
                migrate: #migrate, migrate_entity: #migrate_entity, clone: #clone,
                entities: #entities, json: #json, geometry: #geometry, replication: #replication,
            };
        },
    );
    let default = defaults::implement(item);
    quote!(#saved #default)
}

fn migrate(item: &Item) -> TokenStream {
    option(item.options.migrate.as_ref().map(|path| {
        // Given this type, a function with another signature is one error that shows the right one.
        let signature = quote! {
            fn(::core::primitive::u32, &mut __root::Value) -> ::core::result::Result<(), _>
        };
        quote!(|__from, __value| {
            let __migrate: #signature = #path;
            __p::migrated(__migrate(__from, __value))
        })
    }))
}

fn migrate_entity(item: &Item) -> TokenStream {
    option(item.options.migrate_entity.as_ref().map(|path| {
        quote!(|__from, __value| {
            let __migrate: fn(::core::primitive::u32, &mut __root::Value) -> _ = #path;
            __p::Migrated::into_result(__migrate(__from, __value))
        })
    }))
}

fn geometry(item: &Item) -> TokenStream {
    let (Derive::Component, Body::Struct(fields)) = (item.derive, &item.body) else {
        return option(None);
    };
    let members = item.options.position.iter().flatten();
    let position = Vec::from_iter(
        members.filter_map(|member| fields.all.iter().find(|it| it.member == *member)),
    );
    let radii = Vec::from_iter(fields.all.iter().filter(|it| it.options.has("radius")));
    let numbers = position
        .iter()
        .chain(&radii)
        .map(|Field { member, ty, .. }| {
            // The block copies the field, which a packed struct needs.
            let deref = item.has_columns().then(|| quote!(*));
            let number = quote_spanned!(ty.span()=> <#ty as __p::Number>::to_f64);
            quote!(#number({ #deref __this.#member }))
        });
    let names = position.iter().map(|it| &it.name.text);
    let (names, count) = (
        option((!position.is_empty()).then(|| quote!([#(#names),*]))),
        radii.len(),
    );
    option((position.len() + count > 0).then(|| {
        quote! {
        &__p::Geometry {
            position: #names,
            radii: #count,
            number: |__world, __entity, __nth| {
                let __this = __world.get::<Self>(__entity)?;
                [#(#numbers),*].get(__nth).copied()
            },
        }
        }
    }))
}

/// A marker has nothing to copy, so it needs no `Clone`.
fn clone(item: &Item) -> TokenStream {
    match &item.body {
        Body::Struct(fields) if fields.all.iter().all(|field| is_phantom(&field.ty)) => {
            let members = fields.all.iter().map(|field| &field.member);
            option(Some(
                quote!(|_| Self { #(#members: ::core::default::Default::default(),)* }),
            ))
        }
        _ if item.options.has("clone") => {
            option(Some(quote!(<Self as ::core::clone::Clone>::clone)))
        }
        _ => quote!(__p::CloneProbe::<Self>::CLONE),
    }
}

fn json(item: &Item) -> TokenStream {
    if item.options.has("transient") {
        return option(None);
    }
    let default = defaults::of_type(item);
    let (codec, write, bytes) = if item.options.has("serde") {
        let ty = super::types::own(item);
        let write = quote!(<#ty as __p::serde::Serialize>::serialize(__this, __serializer));
        (quote!(__p::Codec::<#ty>::serde(#default)), write, None)
    } else {
        let write = write::value(item, quote!(__this));
        let role = read::role(item);
        let bytes = quote! {
         __p::Bytes { read: __p::read_built::<Self, __p::#role>, write: |__this, __serializer| #write }
        };
        (
            quote!(__p::Codec::derived::<__p::#role>(#default)),
            write,
            Some(bytes),
        )
    };
    let (swap_fields, bytes) = (swap_fields(item), option(bytes));
    option(Some(quote! {
        __p::Json { codec: #codec, write: |__this, __serializer| #write, swap_fields: #swap_fields, bytes: #bytes }
    }))
}

fn swap_fields(item: &Item) -> TokenStream {
    if item.options.has("serde") {
        return quote!(__p::Probe::<Self>::SWAP_FIELDS);
    }
    let swap = swap::fields(item);
    quote!(|__old, __new, __change| #swap)
}
