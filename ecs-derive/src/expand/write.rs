//! The serde calls that write a value to `__serializer`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::layout::{self, Form, Shape};
use crate::model::{Body, Derive, Item};
use crate::naming::plain;

/// Writes `this`, which is a `&Self`, or the struct of references of a `columns` component.
pub fn value(item: &Item, this: TokenStream) -> TokenStream {
    let type_name = plain(&item.ident);
    // An event's name is on the bus, so its payload has no tag.
    let tagged = matches!(item.body, Body::Enum(_)) && item.derive != Derive::Event;
    let forms = layout::forms(item);
    let arms = forms.iter().zip(0u32..).map(|(form, index)| {
        let members = form.values.iter().map(|value| &value.field.member);
        let bindings = form.values.iter().map(|value| &value.binding);
        let body = fields(form, &type_name, tagged.then_some(index));
        let path = &form.path;
        if item.has_columns() {
            quote!(__Ref { #(#members: #bindings,)* .. } => { #body })
        } else {
            quote!(#path { #(#members: ref #bindings,)* .. } => { #body })
        }
    });
    let refusals = refusals(item);
    let deref = (!item.has_columns()).then(|| quote!(*));
    quote!(match #deref #this { #(#arms)* #refusals })
}

fn refusals(item: &Item) -> TokenStream {
    let Body::Enum(variants) = &item.body else {
        return TokenStream::new();
    };
    let skipped = variants.iter().filter(|variant| variant.options.skip);
    let arms = skipped.map(|variant| {
        let ident = &variant.ident;
        let message = format!(
            "`{}::{ident}` is skipped, so it cannot be saved",
            item.ident
        );
        let error = quote!(__p::serde::ser::Error::custom(#message));
        quote!(Self::#ident { .. } => ::core::result::Result::Err(#error),)
    });
    arms.collect()
}

fn fields(form: &Form, type_name: &str, tag: Option<u32>) -> TokenStream {
    let name = &form.name;
    let header = match tag {
        Some(index) => quote!(__serializer, #type_name, #index, #name),
        None => quote!(__serializer, #type_name),
    };
    let (method, state) = match (form.shape, tag.is_some()) {
        (Shape::Unit, true) => {
            return quote!(__p::serde::Serializer::serialize_unit_variant(#header));
        }
        (Shape::Newtype, tagged) => {
            let kind = if tagged { "variant" } else { "struct" };
            let method = format_ident!("serialize_newtype_{kind}");
            let value = form.values[0].written();
            return quote!(__p::serde::Serializer::#method(#header, #value));
        }
        (Shape::Tuple, true) => (
            quote!(serialize_tuple_variant),
            quote!(SerializeTupleVariant),
        ),
        (Shape::Tuple, false) => (quote!(serialize_tuple_struct), quote!(SerializeTupleStruct)),
        (Shape::Record, true) => (
            quote!(serialize_struct_variant),
            quote!(SerializeStructVariant),
        ),
        (Shape::Record | Shape::Unit, false) => (quote!(serialize_struct), quote!(SerializeStruct)),
    };
    let calls = form.values.iter().map(|value| {
        let (name, value) = (&value.field.name.text, value.written());
        let key = (form.shape == Shape::Record).then(|| quote!(#name,));
        quote!(__p::serde::ser::#state::serialize_field(&mut __state, #key #value)?;)
    });
    let count = form.values.len();
    quote! {
        let mut __state = __p::serde::Serializer::#method(#header, #count)?;
        #(#calls)*
        __p::serde::ser::#state::end(__state)
    }
}
