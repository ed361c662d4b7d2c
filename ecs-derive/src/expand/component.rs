//! `#[derive(Component)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::GenericParam;

use super::types::{is_phantom, is_plain, mentions};
use super::{Target, bounds, defaults, layout, option, require, submit, swap, write};
use crate::model::{Body, Item};
use crate::naming::plain;

pub fn expand(target: &Target) -> TokenStream {
    let (item, ty) = (target.item, &target.ty);
    let (migrate, migrate_entity) = (migrate(item), migrate_entity(item));
    let hooks = match item.options.key("hooks") {
        Some(key) => option(Some(quote_spanned!(key.span()=> __p::Hooks::<Self>::of()))),
        None if item.is_generic() => option(None),
        None => quote!(__p::HookProbe::<Self>::HOOKS),
    };
    let json = option((!item.options.has("transient")).then(|| {
        let fields = json(item);
        quote!(__p::Json { #fields })
    }));
    let mut code = impls(
        target,
        hooks,
        quote!(migrate: #migrate, migrate_entity: #migrate_entity, json: #json),
    );
    if !item.is_generic() {
        let submission = quote!(__p::ThreadProbe::<#ty>::COMPONENT);
        code.extend(submit(submission));
        code.extend(refuse_destructor(target));
    }
    code
}

pub fn migrate(item: &Item) -> TokenStream {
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

/// Storing a value in columns would run its destructor. The compiler itself refuses to move a field
/// out of such a type, but not to copy one.
fn refuse_destructor(target: &Target) -> Option<TokenStream> {
    let (item, ty) = (target.item, &target.ty);
    let fields = item.field_groups().into_iter().flat_map(|group| &group.all);
    let types = fields.map(|field| &field.ty);
    let needs_drop = quote!(::core::mem::needs_drop);
    let condition = quote!(!#needs_drop::<#ty>() #(|| #needs_drop::<#types>())*);
    let message = "`columns` stores a value in pieces, so its type cannot implement `Drop`; \
                   use `Lifecycle::on_detach`, or remove `columns`";
    Some(require(
        condition,
        item.options.key("columns")?.span(),
        message,
    ))
}

/// The traits of a component. `saved` is the fields of its definition that hold code.
pub fn impls(target: &Target, hooks: TokenStream, saved: TokenStream) -> TokenStream {
    let item = target.item;
    let (columns_type, storage) = if item.has_columns() {
        let arguments = item.generics.split_for_impl().1;
        (quote!(__Columns #arguments), columns(item))
    } else {
        let narrowed = target.implement(quote!(__root::Component), TokenStream::new());
        (quote!(__p::VecColumns<Self>), narrowed)
    };
    let (name, type_name) = (&item.name.text, plain(&item.ident));
    let (aliases, doc) = (layout::aliases(&item.options), &item.options.doc);
    let version = item.options.version.unwrap_or(1);
    let (index_cache, clone) = (target.index_cache(), clone(item));
    let (references, checks) = super::references::expand(item);
    let swap_skipped = swap::skipped(item);
    let sparse = (item.options.has("sparse")).then(|| {
        quote!(
            const SPARSE: ::core::primitive::bool = true;
        )
    });
    let base = target.implement(
        quote!(__root::AnyComponent),
        quote! {
            type Columns = #columns_type;
            const INFO: &'static __p::TypeInfo =
                &__p::TypeInfo::of::<Self>(#name, #type_name, #hooks, <Self as __p::Saved>::CODEC);
            const CLONE: ::core::option::Option<fn(&Self) -> Self> = #clone;
            #sparse
            #swap_skipped
            #references
            #index_cache
        },
    );
    let entity_fields = entity_fields(item);
    let saved = target.implement(
        quote!(__p::Saved),
        quote! {
            const DEFINITION: __p::Definition<Self> =
                __p::Definition { aliases: #aliases, doc: #doc, version: #version, #saved };
            #entity_fields
        },
    );
    let default = defaults::implement(item);
    quote!(#base #checks #saved #storage #default)
}

/// Lets a clone have its references exchanged without a pass through JSON.
fn entity_fields(item: &Item) -> Option<TokenStream> {
    let Body::Struct(fields) = &item.body else {
        return None;
    };
    let entity = format_ident!("Entity");
    let fields = fields
        .all
        .iter()
        .filter(|field| is_plain(&field.ty) && mentions(&field.ty, &entity));
    let members: Vec<_> = fields.map(|field| &field.member).collect();
    (!members.is_empty() && !item.is_packed).then(|| {
        quote! {
            const ENTITY_FIELDS: ::core::option::Option<__p::EntityFields<Self>> =
                ::core::option::Option::Some(|__this, __visit| { #(__visit(&mut __this.#members);)* });
        }
    })
}

/// A marker has nothing to copy, so it needs no `Clone`.
pub fn clone(item: &Item) -> TokenStream {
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

/// The fields `codec`, `write` and `swap_fields` of a definition.
pub fn json(item: &Item) -> TokenStream {
    let default = defaults::of_type(item);
    let (codec, write) = if item.options.has("serde") {
        let ty = super::types::own(item);
        let write = quote!(<#ty as __p::serde::Serialize>::serialize(__this, __serializer));
        (quote!(__p::Codec::<#ty>::serde(#default)), write)
    } else {
        let write = write::value(item, quote!(__this));
        let role = super::read::role(item);
        (quote!(__p::Codec::derived::<__p::#role>(#default)), write)
    };
    let swap_fields = swap_fields(item);
    quote! {
        codec: #codec,
        write: |__this, __serializer| #write,
        swap_fields: #swap_fields,
    }
}

fn swap_fields(item: &Item) -> TokenStream {
    if item.options.has("serde") {
        return quote!(__p::Probe::<Self>::SWAP_FIELDS);
    }
    let swap = swap::fields(item);
    quote!(|__old, __new, __change| #swap)
}

fn columns(item: &Item) -> TokenStream {
    let mut generics = bounds::to_be_held(item);
    let mut arguments = Vec::new();
    for parameter in &mut generics.params {
        arguments.push(match parameter {
            GenericParam::Lifetime(parameter) => {
                let name = &parameter.lifetime;
                quote!(#name)
            }
            GenericParam::Type(syn::TypeParam { ident, default, .. }) => {
                *default = None;
                quote!(#ident)
            }
            GenericParam::Const(syn::ConstParam { ident, default, .. }) => {
                *default = None;
                quote!(#ident)
            }
        });
    }
    let parameters = generics.params.iter();
    let bounds = generics.where_clause.iter();
    let bounds = bounds.flat_map(|clause| &clause.predicates);
    let fields = item.field_groups().into_iter().flat_map(|group| &group.all);
    let fields = fields.map(|field| {
        let (vis, member, ty) = (&field.vis, &field.member, &field.ty);
        quote!(#vis #member: #ty,)
    });
    let (vis, ident) = (&item.vis, &item.ident);
    quote! {
        __p::columns! {
            #vis #ident [#(#parameters,)*] [#(#arguments,)*] [#(#bounds,)*] { #(#fields)* }
        }
    }
}
