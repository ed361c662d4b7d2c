//! The code that gives `__old` the saved fields of `__new` that `__change` says have changed.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::layout::{self, Form, Shape};
use super::types;
use crate::model::{Body, Item};

pub fn fields(item: &Item) -> TokenStream {
    let is_enum = matches!(item.body, Body::Enum(_));
    let forms = layout::forms(item);
    let arms = forms.iter().filter(|form| !form.fields.all.is_empty());
    let arms = arms.map(|form| arm(form, is_enum));
    quote! {
        match (__old, __new) {
            #(#arms)*
            (__old, __new) => ::core::mem::swap(__old, __new),
        }
    }
}

fn arm(form: &Form, is_enum: bool) -> TokenStream {
    let (path, name) = (&form.path, &form.name);
    let members: Vec<_> = form
        .values
        .iter()
        .map(|value| &value.field.member)
        .collect();
    let bindings =
        |side| Vec::from_iter((0..members.len()).map(|nth| format_ident!("__{side}{nth}")));
    let (old, new) = (bindings("old"), bindings("new"));
    let swaps = form.values.iter().enumerate().map(|(nth, value)| {
        let (field, old, new) = (value.field, &old[nth], &new[nth]);
        let (ty, name) = (&field.ty, &field.name.text);
        let change = match form.shape {
            Shape::Record => quote!(__parts.named(#name)),
            Shape::Tuple => quote!(__parts.nth(#nth)),
            Shape::Newtype | Shape::Unit => quote!(__change),
        };
        if field.options.with.is_some() || types::is_plain(ty) {
            quote!(#change.apply(#old, #new, __p::swap_whole);)
        } else {
            quote!(#change.apply(#old, #new, __p::Probe::<#ty>::SWAP_FIELDS);)
        }
    });
    let content = is_enum.then(|| quote!(let __change = __change.variant(#name);));
    let has_parts = matches!(form.shape, Shape::Record | Shape::Tuple);
    let parts = has_parts.then(|| quote!(let __parts = __change.parts();));
    quote! {
        (#path { #(#members: #old,)* .. }, #path { #(#members: #new,)* .. }) => {
            #content #parts #(#swaps)*
        }
    }
}

/// The constant that gives `__b` what no file holds of `__a`, if the type may have any of that.
pub fn skipped(item: &Item) -> Option<TokenStream> {
    let mut all = item.fields();
    let may_have_some = all.any(|it| it.options.skip || !types::is_plain(&it.ty));
    let swaps = match &item.body {
        _ if item.options.has("transient") => quote!(::core::mem::swap(__a, __b)),
        _ if may_have_some && !item.options.has("serde") => quote! {
            if let ::core::option::Option::Some(__json) = const { <Self as __p::Saved<__p::AsComponent>>::DEFINITION.json } {
                (__json.swap_fields)(__a, __b, ::core::default::Default::default());
                ::core::mem::swap(__a, __b);
            }
        },
        Body::Struct(fields) if fields.saved().count() < fields.all.len() => {
            let members = fields.all.iter().filter(|field| field.options.skip);
            let members = members.map(|field| &field.member);
            quote!(#(::core::mem::swap(&mut __a.#members, &mut __b.#members);)*)
        }
        _ => return None,
    };
    Some(quote! {
        const SWAP_SKIPPED: ::core::option::Option<fn(&mut Self, &mut Self)> =
            ::core::option::Option::Some(|__a, __b| { #swaps });
    })
}
