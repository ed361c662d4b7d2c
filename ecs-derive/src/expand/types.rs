//! What can be told about a type from its tokens.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, PathArguments, Type};

use crate::model::{Body, Fields, Item};

const SCALARS: [&str; 18] = [
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize", "String", "Entity",
];

/// The derived type with its arguments.
pub fn own(item: &Item) -> TokenStream {
    let (ident, arguments) = (&item.ident, item.generics.split_for_impl().1);
    quote!(#ident #arguments)
}

/// The struct or each of its variants: its path in a pattern, and its fields.
pub fn patterns(item: &Item) -> Vec<(TokenStream, &Fields)> {
    match &item.body {
        Body::Struct(fields) => vec![(quote!(Self), fields)],
        Body::Enum(variants) => (variants.iter())
            .map(|variant| {
                let ident = &variant.ident;
                (quote!(Self::#ident), &variant.fields)
            })
            .collect(),
    }
}

/// Whether the type is a scalar, or arrays, `Vec`s and `Option`s of one. Such a type is sure
/// to have serde's traits.
pub fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => is_plain(&array.elem),
        Type::Group(group) => is_plain(&group.elem),
        Type::Path(path) if path.qself.is_none() && path.path.segments.len() == 1 => {
            let segment = &path.path.segments[0];
            match &segment.arguments {
                PathArguments::None => SCALARS.iter().any(|name| segment.ident == name),
                PathArguments::AngleBracketed(list) => {
                    (segment.ident == "Vec" || segment.ident == "Option")
                        && matches!(list.args.first(), Some(GenericArgument::Type(ty)) if is_plain(ty))
                }
                _ => false,
            }
        }
        _ => false,
    }
}

/// The `Route` to the arrays in a type that may be too long for serde, if it has any, and the type inside the last.
pub fn array_route(ty: &Type) -> Option<(TokenStream, &Type)> {
    let inner = match ty {
        Type::Group(group) => return array_route(&group.elem),
        Type::Array(array) => &*array.elem,
        Type::Path(path) => {
            let last = path
                .path
                .segments
                .last()
                .filter(|it| ["Vec", "Option", "Box"].iter().any(|name| it.ident == name))?;
            let PathArguments::AngleBracketed(list) = &last.arguments else {
                return None;
            };
            let Some(GenericArgument::Type(inner)) = list.args.first() else {
                return None;
            };
            inner
        }
        _ => return None,
    };
    let is_long = matches!(ty, Type::Array(array) if !is_short(array));
    let (route, item) = array_route(inner).or_else(|| is_long.then(|| (quote!(()), inner)))?;
    Some((quote!((#route,)), item))
}

fn is_short(array: &syn::TypeArray) -> bool {
    array
        .len
        .to_token_stream()
        .to_string()
        .parse()
        .is_ok_and(|len: usize| len <= 32)
}

/// The type inside any arrays.
pub fn array_item(ty: &Type) -> &Type {
    match ty {
        Type::Array(array) => array_item(&array.elem),
        other => other,
    }
}

pub fn is_phantom(ty: &Type) -> bool {
    let is_it = |last: &syn::PathSegment| last.ident == "PhantomData";
    matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(is_it))
}

/// Whether `Entity` stands inside the type, as something that a value of it may hold. What a function or
/// a trait object is given does not count.
pub fn wraps_entity(ty: &Type) -> bool {
    let is_or_wraps = |ty: &Type| {
        matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|it| it.ident == "Entity"))
            || wraps_entity(ty)
    };
    match ty {
        Type::Array(array) => is_or_wraps(&array.elem),
        Type::Slice(slice) => is_or_wraps(&slice.elem),
        Type::Tuple(tuple) => tuple.elems.iter().any(is_or_wraps),
        Type::Group(group) => wraps_entity(&group.elem),
        Type::Paren(paren) => wraps_entity(&paren.elem),
        Type::Path(path) if !is_phantom(ty) => {
            path.path
                .segments
                .iter()
                .any(|segment| match &segment.arguments {
                    PathArguments::AngleBracketed(list) => list
                        .args
                        .iter()
                        .any(|it| matches!(it, GenericArgument::Type(ty) if is_or_wraps(ty))),
                    _ => false,
                })
        }
        _ => false,
    }
}

pub fn mentions(ty: &Type, name: &Ident) -> bool {
    fn search(tokens: TokenStream, name: &Ident) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(ident) => ident == *name,
            TokenTree::Group(group) => search(group.stream(), name),
            _ => false,
        })
    }
    search(ty.to_token_stream(), name)
}

/// The type as a person would write it: `HashMap<String, [f32; 3]>`.
pub fn text(ty: &Type) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut text = String::new();
    for piece in ty.to_token_stream().to_string().split_whitespace() {
        if text.ends_with([',', ';']) || text.ends_with(is_word) && piece.starts_with(is_word) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text
}
