//! Where the value of a missing or skipped field comes from.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, Type};

use super::{bounds, option, require, types};
use crate::model::{Body, Fallback, Field, Item};

/// What the whole type offers to a field that has no `default` of its own.
pub enum Whole {
    /// Nothing: it is an enum.
    Nothing,
    /// The `Default` that the derive writes, which gives each field that of its type.
    Written,
    /// A function that the type's attributes name.
    Named(TokenStream),
    /// Its `Default`, if the compiler finds one.
    Probed,
}

impl Whole {
    pub fn of(item: &Item) -> Self {
        match (&item.body, named(item), item.default_trigger()) {
            (Body::Enum(_), ..) => Self::Nothing,
            (_, Some(function), _) => Self::Named(function),
            (_, None, Some(_)) => Self::Written,
            (_, None, None) => Self::Probed,
        }
    }
}

fn named(item: &Item) -> Option<TokenStream> {
    match item.options.default.as_ref()? {
        Fallback::Call(path) => Some(quote!(#path)),
        _ => {
            let ty = types::own(item);
            Some(quote!(<#ty as ::core::default::Default>::default))
        }
    }
}

/// An `Option<fn() -> Self>`.
pub fn of_type(item: &Item) -> TokenStream {
    match named(item) {
        Some(function) => option(Some(function)),
        None => quote!(__p::Probe::<Self>::DEFAULT),
    }
}

/// The value that the field's own attribute gives.
pub fn own(field: &Field) -> Option<TokenStream> {
    let value = match field.options.default.as_ref()? {
        Fallback::Trait => return Some(of_field_type(field)),
        Fallback::Call(path) => quote_spanned!(path.span()=> #path()),
        Fallback::Value(text) if is_text(text) => {
            quote_spanned!(text.span()=> ::core::convert::From::from(#text))
        }
        Fallback::Value(value) => quote!(#value),
    };
    // The value is used twice. Typed here, a wrong one gives the same error at both uses, which
    // the compiler prints once.
    let ty = &field.ty;
    Some(quote!({ let __own: #ty = #value; __own }))
}

pub fn of_field_type(field: &Field) -> TokenStream {
    fn default_of(ty: &Type) -> TokenStream {
        match ty {
            Type::Array(array) if types::array_route(ty).is_some() => {
                let item = default_of(&array.elem);
                quote!(::core::array::from_fn(|_| #item))
            }
            _ => quote!(<#ty as ::core::default::Default>::default()),
        }
    }
    default_of(&field.ty)
}

fn is_text(value: &Expr) -> bool {
    match value {
        Expr::Group(group) => is_text(&group.expr),
        _ => matches!(
            value,
            Expr::Lit(ExprLit {
                lit: Lit::Str(_),
                ..
            })
        ),
    }
}

/// The `Default` of a component with a `default =`.
pub fn implement(item: &Item) -> Option<TokenStream> {
    let (trigger, Body::Struct(fields)) = (item.default_trigger()?, &item.body) else {
        return None;
    };
    if item.derived_default.is_some() {
        return None;
    }
    let values = fields.all.iter().map(|field| {
        let (member, value) = (&field.member, own(field));
        let value = value.unwrap_or_else(|| of_field_type(field));
        quote!(#member: #value)
    });
    let (ty, generics) = (types::own(item), bounds::for_default(item));
    let (parameters, _, bounds) = generics.split_for_impl();
    let body = quote!(fn default() -> Self { Self { #(#values,)* } });
    // A clash with the user's own `Default` is the compiler's to report. It points at the attribute,
    // and names the macro that wrote the later impl, so that name says what to do. The import
    // delays the expansion until the user's derives are done.
    let span = proc_macro2::Span::call_site().located_at(trigger.span());
    let ty = ty.into_iter().map(|mut token| {
        token.set_span(token.span().located_at(span));
        token
    });
    Some(quote_spanned! {span=>
        macro_rules! __remove_your_Default_since_a_default_attribute_implements_it {
            ($($rest:tt)*) => { #[automatically_derived] impl $($rest)* };
        }
        use __remove_your_Default_since_a_default_attribute_implements_it
            as remove_your_Default_since_a_default_attribute_implements_it;
        remove_your_Default_since_a_default_attribute_implements_it! {
            #parameters ::core::default::Default for #(#ty)* #bounds { #body }
        }
    })
}

/// Refuses a skipped field that nothing could fill: its saves would not load.
pub fn require_for_skipped(item: &Item, field: &Field) -> TokenStream {
    let (whole, ty, attribute) = (types::own(item), &field.ty, item.derive.attribute());
    let message = format!(
        "a skipped field needs a value on load; write `#[{attribute}(skip, default = ...)]`, \
         or implement `Default` for the field's type or for `{}`",
        item.ident
    );
    let has = |ty| quote!(__p::Probe::<#ty>::DEFAULT.is_some());
    let (whole, part) = (has(whole), has(quote!(#ty)));
    require(quote!(#whole || #part), field.name.span, &message)
}
