//! How the value of one field is read, written and traced.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse_quote;
use syn::spanned::Spanned;

use super::layout::forms;
use super::{Target, types};
use crate::model::{Derive, Field, Item};

/// A saved field.
pub struct Value<'a> {
    pub field: &'a Field,
    /// The local variable that holds it.
    pub binding: Ident,
    /// The type that stands in for it, if it has a `with`.
    adapter: Ident,
}

impl<'a> Value<'a> {
    pub fn new(field: &'a Field, variant: usize, position: usize) -> Self {
        Self {
            field,
            binding: format_ident!("__field{position}"),
            adapter: format_ident!("__With{variant}x{position}"),
        }
    }

    pub fn is_plain(&self) -> bool {
        self.field.options.with.is_none() && types::is_plain(&self.field.ty)
    }

    /// An `Option` of the value, from `__source`.
    pub fn read(&self) -> TokenStream {
        let (ty, adapter) = (&self.field.ty, &self.adapter);
        if self.field.options.with.is_some() {
            quote!(__S::value::<#adapter<#ty, Self>>(__source)?.map(|__read| __read.0))
        } else if self.is_plain() {
            quote!(__S::value::<#ty>(__source)?)
        } else {
            quote!(<#ty as __Saved>::read(__source)?)
        }
    }

    /// A reference to something `Serialize`, when the binding is a reference to the field.
    pub fn written(&self) -> TokenStream {
        let (ty, adapter, binding) = (&self.field.ty, &self.adapter, &self.binding);
        if self.field.options.with.is_some() {
            quote!(&#adapter::<_, Self>(#binding, ::core::marker::PhantomData))
        } else if self.is_plain() {
            quote!(#binding)
        } else {
            quote!(<#ty as __Saved>::written(#binding))
        }
    }

    pub fn trace(&self) -> TokenStream {
        let (ty, adapter) = (&self.field.ty, &self.adapter);
        if self.field.options.with.is_some() {
            quote!(__p::trace::<#adapter<#ty, Self>>)
        } else if self.is_plain() {
            quote!(__p::trace::<#ty>)
        } else {
            quote!(<#ty as __Saved>::FIELD.trace)
        }
    }
}

/// The helper types that the expressions of [`Value`] name.
pub fn adapters(target: &Target) -> TokenStream {
    let mut code = TokenStream::new();
    let mut any_foreign = false;
    for value in forms(target.item).iter().flat_map(|form| &form.values) {
        match &value.field.options.with {
            Some(module) => code.extend(adapter(target, value, module)),
            None => any_foreign |= !value.is_plain(),
        }
    }
    code.extend(any_foreign.then(|| saved(target.item)));
    code
}

fn adapter(target: &Target, value: &Value, module: &syn::Path) -> TokenStream {
    let (adapter, ty, owner) = (&value.adapter, &value.field.ty, &target.ty);
    let (serializer, deserializer) = (quote!(self.0, __serializer), quote!(__deserializer));
    let write = quote_spanned!(module.span()=> #module::serialize(#serializer));
    let read = quote_spanned!(module.span()=> #module::deserialize(#deserializer));
    let serialize = target.implement_for(
        Some(parse_quote!('__a)),
        quote!(__p::serde::Serialize),
        &quote!(#adapter<&'__a #ty, #owner>),
        super::data::serialize(write),
    );
    let deserialize = target.implement_for(
        Some(parse_quote!('__de)),
        quote!(__p::serde::Deserialize<'__de>),
        &quote!(#adapter<#ty, #owner>),
        super::data::deserialize(quote! {
            ::core::result::Result::Ok(Self(#read?, ::core::marker::PhantomData))
        }),
    );
    quote! {
        struct #adapter<__V, __Owner>(__V, ::core::marker::PhantomData<__Owner>);
        #serialize
        #deserialize
    }
}

/// A field whose type lacks serde's traits would raise an error at each of its uses, all with
/// advice about serde. Reached through this one trait, it raises one, with ours.
fn saved(item: &Item) -> TokenStream {
    let attribute = item.derive.attribute();
    let mut note = format!(
        "add `#[derive(Data)]` to the type that is nested here, \
         or `#[{attribute}(skip)]` to the field"
    );
    if item.derive != Derive::Data {
        note += &format!(", or `#[{attribute}(transient)]` to `{}`", item.ident);
    }
    let read = quote! {
        fn read<__S: __p::FieldSource>(
            __source: &mut __S,
        ) -> ::core::result::Result<::core::option::Option<Self>, __S::Error>
    };
    quote! {
        #[diagnostic::on_unimplemented(message = "`{Self}` cannot be read from JSON and written to it", label = "this field is saved", note = #note)]
        trait __Saved: ::core::marker::Sized {
            type Written: __p::serde::Serialize;
            const FIELD: __p::Field;
            fn written(&self) -> &Self::Written;
            #read;
        }
        #[diagnostic::do_not_recommend]
        impl<__T: __p::serde::Serialize + __p::serde::de::DeserializeOwned> __Saved for __T {
            type Written = Self;
            const FIELD: __p::Field = __p::Field {
                name: "", aliases: &[], doc: "", rust_type: "", required: true,
                trace: __p::trace::<Self>,
            };
            #[inline]
            fn written(&self) -> &Self { self }
            #[inline]
            #read { __S::value(__source) }
        }
    }
}
