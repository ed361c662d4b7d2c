//! The impl of `Build`, which puts a value together from a source of fields.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::defaults::{self, Whole};
use super::layout::{self, Form};
use super::{Target, option};
use crate::model::{Derive, Field, Item};

pub fn build(target: &Target) -> TokenStream {
    let item = target.item;
    let (forms, whole) = (layout::forms(item), Whole::of(item));
    let layout = layout::describe(item, &forms, &whole);
    let arms = forms.iter().map(|form| {
        let (fill, finish) = (fill(form), finish(item, form, &whole));
        quote!({ #fill #finish })
    });
    let body = by_index(quote!(__variant), arms.collect()).unwrap_or_else(|| {
        let error = quote!(__p::serde::de::Error::custom(
            "this enum has no variant to load"
        ));
        quote!(::core::result::Result::Err(#error))
    });
    let role = role(item);
    let values = forms.iter().flat_map(|form| &form.values);
    let plain = values.map(|value| value.is_plain());
    let mut code = target.implement(
        quote!(__p::Build<__p::#role>),
        quote! {
            const LAYOUT: &'static __p::Layout = #layout;
            #[inline]
            fn fields_are_plain(__levels: ::core::primitive::u8) -> ::core::primitive::bool {
                true #(&& #plain)*
            }
            fn build<'__de, __S: __p::FieldSource<'__de>>(
                __variant: ::core::primitive::usize,
                __source: &mut __S,
            ) -> ::core::result::Result<Self, __S::Error> {
                #body
            }
        },
    );
    if probes_skipped(item, &whole) {
        let fields = forms.iter().flat_map(|form| &form.fields.all);
        let unfilled = fields.filter(|field| field.options.skip && field.options.default.is_none());
        code.extend(unfilled.map(|field| defaults::require_for_skipped(item, field)));
    }
    code
}

/// Whether a skipped field's type may lack `Default`, because the whole type may have it.
fn probes_skipped(item: &Item, whole: &Whole) -> bool {
    matches!(whole, Whole::Probed) && !item.is_generic()
}

/// A `match` on an index that is known to be in range.
fn by_index(index: TokenStream, mut arms: Vec<TokenStream>) -> Option<TokenStream> {
    let last = arms.pop()?;
    if arms.is_empty() {
        return Some(last);
    }
    let indices = 0..arms.len();
    Some(quote!(match #index { #(#indices => #arms,)* _ => #last }))
}

/// Reads each saved field into an `Option`.
fn fill(form: &Form) -> TokenStream {
    let bindings = form.values.iter().map(|value| &value.binding);
    let arms = form.values.iter().map(|value| {
        let (binding, read) = (&value.binding, value.read());
        quote!(#binding = #read)
    });
    // With no saved field the loop still runs: it is what finds the unknown ones.
    let step = by_index(quote!(__index), arms.collect());
    quote! {
        #(let mut #bindings = ::core::option::Option::None;)*
        while let ::core::option::Option::Some(__index) = __S::next_field(__source)? { #step; }
    }
}

fn finish(item: &Item, form: &Form, whole: &Whole) -> TokenStream {
    let mut bindings = form.values.iter().map(|value| &value.binding);
    let fields = form.fields.all.iter();
    let fields = fields.map(|field| (field, (!field.options.skip).then(|| bindings.next())));
    let fields: Vec<_> = fields
        .map(|(field, read)| (field, read.flatten()))
        .collect();

    let values = fields.iter().map(|&(field, read)| {
        let (member, value) = (&field.member, value(item, field, read, whole));
        quote!(#member: #value)
    });
    let path = &form.path;
    let constructed = quote!(::core::result::Result::Ok(#path { #(#values,)* }));
    match whole {
        Whole::Named(function) => overwrite(quote!(#function()), &fields),
        Whole::Probed if !fields.is_empty() => {
            let (overwritten, none) = (overwrite(quote!(__default()), &fields), option(None));
            // With a constant condition, only one of the two branches is compiled to code.
            quote! {
                if const { __p::Probe::<Self>::DEFAULT.is_some() } {
                    let __default = __S::or_fallback(__p::Probe::<Self>::DEFAULT, #none)?;
                    #overwritten
                } else {
                    #constructed
                }
            }
        }
        _ => constructed,
    }
}

/// Assigns to the fields of the type's default, since a type with `Drop` cannot be taken apart.
fn overwrite(default: TokenStream, fields: &[(&Field, Option<&Ident>)]) -> TokenStream {
    let assignments = fields.iter().map(|&(field, read)| {
        let member = &field.member;
        match (defaults::own(field), read) {
            (Some(own), _) => {
                let value = read_or(read, own);
                quote!(__value.#member = #value;)
            }
            (None, Some(read)) => quote! {
                if let ::core::option::Option::Some(__read) = #read { __value.#member = __read; }
            },
            (None, None) => TokenStream::new(),
        }
    });
    quote! {
        let mut __value: Self = #default;
        #(#assignments)*
        ::core::result::Result::Ok(__value)
    }
}

/// The value of a field where there is no whole default to take it from.
fn value(item: &Item, field: &Field, read: Option<&Ident>, whole: &Whole) -> TokenStream {
    let ty = &field.ty;
    match (defaults::own(field), read) {
        (Some(own), _) => read_or(read, own),
        _ if matches!(whole, Whole::Written) => read_or(read, defaults::of_field_type(field)),
        (None, Some(read)) => quote!(__S::or_fallback(#read, __p::Probe::<#ty>::NONE)?),
        (None, None) if probes_skipped(item, whole) => {
            let none = option(None);
            quote!(__S::or_fallback(#none, __p::Probe::<#ty>::DEFAULT)?)
        }
        (None, None) => defaults::of_field_type(field),
    }
}

fn read_or(read: Option<&Ident>, fallback: TokenStream) -> TokenStream {
    match read {
        None => fallback,
        Some(read) => quote! {
            match #read {
                ::core::option::Option::Some(__read) => __read,
                ::core::option::Option::None => #fallback,
            }
        },
    }
}

/// The type in `__p` that tells this derive's `Build` from those of others.
pub fn role(item: &Item) -> TokenStream {
    match item.derive {
        Derive::Component => quote!(AsComponent),
        Derive::Data => quote!(AsData),
        Derive::Event => quote!(AsEvent),
        Derive::Resource => quote!(AsResource),
    }
}
