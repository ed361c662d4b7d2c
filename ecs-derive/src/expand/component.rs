//! `#[derive(Component)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::GenericParam;

use super::{Target, bounds, definition, option, require, submit, swap};
use crate::model::Item;
use crate::naming::plain;

pub fn expand(target: &Target) -> TokenStream {
    let (item, ty) = (target.item, &target.ty);
    let hooks = match item.options.key("hooks") {
        Some(key) => option(Some(quote_spanned!(key.span()=> __p::Hooks::<Self>::of()))),
        None if item.is_generic() => option(None),
        None => quote!(__p::HookProbe::<Self>::HOOKS),
    };
    let mut code = impls(target, hooks, false);
    if !item.is_generic() && !item.options.requires.is_empty() {
        code.extend(quote!(const _: ::core::primitive::usize = <#ty as __root::AnyComponent>::REMOVE_ONE_REQUIRES_IF_THEY_FORM_A_CYCLE;));
    }
    if !item.is_generic() {
        let submission = quote!(__p::ThreadProbe::<#ty>::COMPONENT);
        code.extend(submit(submission));
        code.extend(refuse_destructor(target));
    }
    code
}

/// Storing a value in columns would run its destructor. The compiler itself refuses to move a field
/// out of such a type, but not to copy one.
fn refuse_destructor(target: &Target) -> Option<TokenStream> {
    let (item, ty) = (target.item, &target.ty);
    let types = item.fields().map(|field| &field.ty);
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

pub fn impls(target: &Target, hooks: TokenStream, is_stub: bool) -> TokenStream {
    let item = target.item;
    let (columns_type, storage) = if item.has_columns() {
        let arguments = item.generics.split_for_impl().1;
        (quote!(__Columns #arguments), columns(item))
    } else {
        let narrowed = target.implement(quote!(__root::Component), TokenStream::new());
        (quote!(__p::VecColumns<Self>), narrowed)
    };
    let (name, type_name) = (&item.name.text, plain(&item.ident));
    let (index_cache, definition) = (target.index_cache(), definition::implement(target, is_stub));
    let saved = quote!(<Self as __p::Saved<__p::AsComponent>>::DEFINITION);
    let (references, checks) = super::references::expand(item);
    let (swap_skipped, requires) = (swap::skipped(item), requires(item).filter(|_| !is_stub));
    let indexed = item
        .options
        .has("index")
        .then(|| target.implement(quote!(__root::Indexed), TokenStream::new()));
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
                &__p::TypeInfo::of::<Self>(#name, #type_name, #hooks, __p::Erased::<Self, __p::AsComponent>::INFO);
            const CLONE: ::core::option::Option<fn(&Self) -> Self> = #saved.clone;
            const CLONE_ALL: ::core::option::Option<__p::CloneAll<Self>> = __p::CloneProbe::<Self>::CLONE_ALL;
            const MAP_ENTITIES: ::core::option::Option<fn(&mut Self, &mut __p::EntityMapper)> =
                __p::Walker::map_of(#saved.entities);
            #sparse
            #swap_skipped
            #requires
            #references
            #index_cache
        },
    );
    quote!(#base #checks #definition #storage #indexed)
}

fn requires(item: &Item) -> Option<TokenStream> {
    let types = &item.options.requires;
    // A type appears only like this. If it cannot be required, its errors are alike, and one is shown.
    (!types.is_empty()).then(|| {
        quote! {
            const REQUIRES: &'static [__p::Requirement] = &[#(<#types as __p::Required>::REQUIREMENT),*];
            const REMOVE_ONE_REQUIRES_IF_THEY_FORM_A_CYCLE: ::core::primitive::usize =
                0 #(| <#types as __p::Required>::DEPTH)*;
        }
    })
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
    let fields = item.fields().map(|field| {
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
