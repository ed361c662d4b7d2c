//! `#[derive(Query)]` and `#[derive(Bundle)]`: a struct that stands for the tuple of its fields.

use proc_macro2::{Group as Delimited, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Fields, GenericArgument, GenericParam, Generics, Path, PathArguments, Type, parse_quote,
};

use super::scoped;
use crate::model::{Group, GroupKind};
use crate::naming::last_segment;

/// The longest tuple that is a query or a bundle.
const LONGEST: usize = 12;

/// With `is_valid` false, the impls are those of an empty struct, and never run.
pub fn group(group: &Group, root: &Path, is_valid: bool) -> TokenStream {
    let fields = if is_valid {
        &group.fields
    } else {
        &Fields::Unit
    };
    let code = match group.kind {
        GroupKind::Bundle => bundle(group, fields),
        GroupKind::Query => query(group, fields, is_valid),
    };
    scoped(root, code)
}

fn bundle(group: &Group, fields: &Fields) -> TokenStream {
    let mut generics = group.generics.clone();
    let (name, arguments) = (&group.ident, group.generics.split_for_impl().1);
    let own = quote!(#name #arguments);
    let bounds = &mut generics.make_where_clause().predicates;
    if !group.generics.params.is_empty() {
        bounds.push(parse_quote!(#own: ::core::marker::Send + 'static));
        for ty in fields.iter().map(|field| &field.ty) {
            bounds.push(parse_quote!(#ty: __root::Bundle));
        }
    }
    let (params, bounds) = (&group.generics.split_for_impl().0, &generics.where_clause);
    let parts = tuple(fields.iter().map(|field| field.ty.to_token_stream()));
    let values = tuple(fields.members().map(|member| quote!(self.#member)));
    quote! {
        impl #params __p::BundleStruct for #own #bounds {
            type Parts = #parts;

            #[inline]
            fn into_parts(self) -> Self::Parts { #values }
        }

        __p::bundle_struct!([#params] #own [#bounds]);
    }
}

fn query(group: &Group, fields: &Fields, is_valid: bool) -> TokenStream {
    let mut may_write = false;
    let terms: Vec<_> = (fields.iter())
        .map(|field| term(&field.ty, &mut may_write))
        .collect();
    let all_terms = tuple(terms.iter().cloned());
    let name = group.ident.to_token_stream();
    let own = query_impls(&name, &group.generics, fields, &all_terms, is_valid);
    let (twin, read_only) = if may_write {
        let name = quote!(__ReadOnly);
        let terms_read = quote!(<#all_terms as __root::ViewQuery>::ReadOnly);
        let impls = query_impls(&name, &group.generics, fields, &terms_read, true);
        let twin = read_only_twin(group, &terms);
        (Some(quote!(#twin #impls)), name)
    } else {
        (None, name.clone())
    };
    let fixed = with_lifetime(&name, &group.generics, quote!('static));
    let read_only = with_lifetime(&read_only, &group.generics, quote!('static));
    let generics = owned_bounds(&group.generics);
    let (params, arguments, bounds) = generics.split_for_impl();
    quote! {
        #own
        #twin
        __p::view_struct!([#params] #name #arguments [#bounds] #all_terms, #fixed, #read_only);
    }
}

/// The impls of a struct with `'static` for its lifetime, whose items are made from those of `terms`.
fn query_impls(
    name: &TokenStream,
    generics: &Generics,
    fields: &Fields,
    terms: &TokenStream,
    is_valid: bool,
) -> TokenStream {
    let fixed = with_lifetime(name, generics, quote!('static));
    let item = with_lifetime(name, generics, quote!('__w));
    let mut generics = owned_bounds(generics);
    let is_kept = |param: &GenericParam| !matches!(param, GenericParam::Lifetime(_));
    generics.params = generics.params.into_iter().filter(is_kept).collect();
    let (params, _, clause) = generics.split_for_impl();
    let bounds = clause.iter().flat_map(|clause| &clause.predicates);

    let values: Vec<_> = (0..fields.len())
        .map(|nth| format_ident!("__{nth}"))
        .collect();
    let pattern = tuple(values.iter().map(ToTokens::to_token_stream));
    let members = (fields.members().zip(fields).zip(&values)).map(|((member, field), value)| {
        let convert = quote_spanned!(field.ty.span()=> FromItem::from_item(#value));
        quote!(#member: __p::#convert)
    });
    let assembled = if is_valid {
        quote!(#name { #(#members),* })
    } else {
        quote!(::core::unreachable!())
    };
    quote! {
        impl #params __p::QueryStruct for #fixed #clause {
            type Terms = #terms;
            type Assembled<'__w> = #item;

            #[inline]
            fn assemble<'__w>(
                #pattern: <Self::Terms as __root::Query>::Item<'__w>,
            ) -> Self::Assembled<'__w> {
                #assembled
            }
        }

        __p::query_struct!([#params] #fixed [#(#bounds,)*]);
    }
}

/// The struct that `View::iter` gives: the same fields, with `&T` for `&mut T`.
fn read_only_twin(group: &Group, terms: &[TokenStream]) -> TokenStream {
    let (vis, generics) = (&group.vis, owned_bounds(&group.generics));
    let own = generics.lifetimes().next().map(|param| &param.lifetime);
    let lifetime = own.map_or(quote!('static), ToTokens::to_token_stream);
    let fields = group.fields.iter().zip(terms).map(|(field, term)| {
        let (vis, name, colon) = (&field.vis, &field.ident, field.colon_token);
        let read_only = quote!(<#term as __root::ViewQuery>::ReadOnly);
        quote!(#vis #name #colon <#read_only as __root::Query>::Item<#lifetime>)
    });
    let bounds = &generics.where_clause;
    let body = match group.fields {
        Fields::Named(_) => quote!(#bounds { #(#fields),* }),
        _ => quote!((#(#fields),*) #bounds;),
    };
    quote! {
        #[allow(dead_code, missing_docs, non_snake_case, private_interfaces)]
        #vis struct __ReadOnly #generics #body
    }
}

/// A query is `'static`, so its type parameters are.
fn owned_bounds(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    for param in generics.type_params_mut() {
        param.bounds.push(parse_quote!('static));
    }
    generics
}

fn with_lifetime(name: &TokenStream, generics: &Generics, lifetime: TokenStream) -> TokenStream {
    let arguments = generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(_) => lifetime.clone(),
        GenericParam::Type(param) => param.ident.to_token_stream(),
        GenericParam::Const(param) => param.ident.to_token_stream(),
    });
    quote!(#name<#(#arguments),*>)
}

/// The `'static` term whose item has a field's type.
fn term(ty: &Type, may_write: &mut bool) -> TokenStream {
    let reference = |is_mut: bool, target: &Type| {
        let mutability = is_mut.then(|| quote!(mut));
        quote_spanned!(ty.span()=> &'static #mutability #target)
    };
    match (ty, wrapped(ty)) {
        (Type::Group(group), _) => term(&group.elem, may_write),
        (Type::Tuple(tuple), _) => {
            let terms: Vec<_> = tuple.elems.iter().map(|ty| term(ty, may_write)).collect();
            quote!((#(#terms,)*))
        }
        (Type::Reference(it), _) => {
            *may_write |= it.mutability.is_some();
            reference(it.mutability.is_some(), &it.elem)
        }
        (_, Some((name, inner))) if name == "Ref" || name == "Mut" => {
            *may_write |= name == "Mut";
            reference(name == "Mut", inner)
        }
        (_, Some((name, inner))) if name == "Option" => {
            let inner = term(inner, may_write);
            quote!(::core::option::Option<#inner>)
        }
        // With a lifetime it is another derived struct, whose fields are not known here.
        _ => made_static(ty.to_token_stream(), may_write),
    }
}

/// The name and last argument of a type such as `Option<T>`.
fn wrapped(ty: &Type) -> Option<(String, &Type)> {
    let last = last_segment(ty)?;
    let PathArguments::AngleBracketed(list) = &last.arguments else {
        return None;
    };
    match list.args.last()? {
        GenericArgument::Type(inner) => Some((last.ident.to_string(), inner)),
        _ => None,
    }
}

fn made_static(tokens: TokenStream, has_lifetime: &mut bool) -> TokenStream {
    let mut is_lifetime = false;
    let replace = |token| {
        let follows_quote = is_lifetime;
        is_lifetime = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        *has_lifetime |= is_lifetime;
        match token {
            TokenTree::Ident(name) if follows_quote => {
                syn::Ident::new("static", name.span()).into()
            }
            TokenTree::Group(group) => {
                Delimited::new(group.delimiter(), made_static(group.stream(), has_lifetime)).into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}

/// A tuple type, value or pattern, whose last place holds what does not fit.
fn tuple(parts: impl Iterator<Item = TokenStream>) -> TokenStream {
    let mut parts: Vec<_> = parts.collect();
    if parts.len() > LONGEST {
        let rest = tuple(parts.split_off(LONGEST - 1).into_iter());
        parts.push(rest);
    }
    quote!((#(#parts,)*))
}
