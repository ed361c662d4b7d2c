//! How the value of one field is read, written and traced.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse_quote;
use syn::spanned::Spanned;

use super::layout::forms;
use super::{Target, require, threads, types};
use crate::model::{Derive, Field, Item};

/// A saved field.
pub struct Value<'a> {
    pub field: &'a Field,
    /// The local variable that holds it.
    pub binding: Ident,
    /// The type that stands in for it, if it has a `with`.
    pub adapter: Ident,
    /// Whether it is reached through the [`probe`].
    probed: bool,
    /// The way to its long arrays, if it has any and no `with`.
    route: Option<TokenStream>,
}

impl<'a> Value<'a> {
    pub fn new(item: &Item, field: &'a Field, variant: usize, position: usize) -> Self {
        // Of a generic type, the compiler checks the bounds instead.
        let route = types::array_route(&field.ty)
            .map(|it| it.0)
            .filter(|_| field.options.with.is_none());
        let probed = !item.is_generic()
            && route.is_none()
            && field.options.with.is_none()
            && !types::is_plain(&field.ty);
        Self {
            field,
            probed,
            route,
            binding: format_ident!("__field{position}"),
            adapter: format_ident!("__With{variant}x{position}"),
        }
    }

    /// Whether the field is sure to read what it writes, within `__levels`.
    pub fn is_plain(&self) -> TokenStream {
        let ty = &self.field.ty;
        match self.field.options.with {
            Some(_) => quote!(false),
            None => quote!((__p::Probe::<#ty>::IS_PLAIN)(__levels)),
        }
    }

    /// An `Option` of the value, from `__source`.
    pub fn read(&self) -> TokenStream {
        let (ty, adapter) = (&self.field.ty, &self.adapter);
        if self.field.options.with.is_some() {
            quote!(__S::value::<#adapter<#ty, Self>>(__source)?.map(|__read| __read.0))
        } else if let Some(route) = &self.route {
            quote!(__S::value::<__p::Routed<#ty, #route>>(__source)?.map(|__read| __read.0))
        } else if !self.probed {
            quote!(__S::value::<#ty>(__source)?)
        } else {
            quote!(__Serde::<#ty>::read(__source)?)
        }
    }

    /// A reference to something `Serialize`, when the binding is a reference to the field.
    pub fn written(&self) -> TokenStream {
        let (ty, adapter, binding) = (&self.field.ty, &self.adapter, &self.binding);
        if self.field.options.with.is_some() {
            quote!(&#adapter::<_, Self>(#binding, ::core::marker::PhantomData))
        } else if let Some(route) = &self.route {
            quote!(&__p::Routed::<&#ty, #route>::new(#binding))
        } else if !self.probed {
            quote!(#binding)
        } else {
            quote!(__Serde::<#ty>::written(#binding))
        }
    }

    pub fn trace(&self) -> TokenStream {
        let (ty, adapter) = (&self.field.ty, &self.adapter);
        if self.field.options.with.is_some() {
            quote!(__p::trace::<#adapter<#ty, Self>>)
        } else if let Some(route) = &self.route {
            quote!(__p::trace::<__p::Routed<#ty, #route>>)
        } else if !self.probed {
            quote!(__p::trace::<#ty>)
        } else {
            quote!(__Serde::<#ty>::TRACE)
        }
    }
}

/// The helper types that the expressions of [`Value`] name.
pub fn adapters(target: &Target) -> TokenStream {
    let mut code = TokenStream::new();
    let mut checks = TokenStream::new();
    for value in forms(target.item).iter().flat_map(|form| &form.values) {
        match &value.field.options.with {
            Some(module) => code.extend(adapter(target, value, module)),
            None if value.probed => checks.extend(require_serde(target.item, value.field)),
            None => {}
        }
    }
    let probe = (!checks.is_empty()).then(probe);
    quote!(#code #probe #checks)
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
        serialize(write),
    );
    let deserialize = target.implement_for(
        Some(parse_quote!('__de)),
        quote!(__p::serde::Deserialize<'__de>),
        &quote!(#adapter<#ty, #owner>),
        deserialize(quote! {
            ::core::result::Result::Ok(Self(#read?, ::core::marker::PhantomData))
        }),
    );
    quote! {
        struct #adapter<__V, __Owner>(__V, ::core::marker::PhantomData<__Owner>);
        #serialize
        #deserialize
    }
}

/// A field whose type lacks serde's traits would raise an error at each of its uses, all with advice
/// about serde. Reached through this probe, its uses resolve to stand-ins, and [`require_serde`]
/// raises the one error. (`#[diagnostic]` could word it too, but does not exist without a prelude.)
fn probe() -> TokenStream {
    let read = quote! {
        fn read<'__de, __S: __p::FieldSource<'__de>>(
            __source: &mut __S,
        ) -> ::core::result::Result<::core::option::Option<__T>, __S::Error>
    };
    quote! {
        struct __Serde<__T>(::core::marker::PhantomData<__T>);
        impl<__T: __p::serde::Serialize + __p::serde::de::DeserializeOwned> __Serde<__T> {
            const EXISTS: ::core::primitive::bool = true;
            const TRACE: __p::Trace = __p::trace::<__T>;
            #[inline]
            fn written(__value: &__T) -> &__T { __value }
            #[inline]
            #read { __S::value(__source) }
        }
        trait __NoSerde<__T> {
            const EXISTS: ::core::primitive::bool = false;
            const TRACE: __p::Trace = __p::trace::<()>;
            fn written(_: &__T) -> &() { &() }
            #read { ::core::result::Result::Ok(::core::option::Option::None) }
        }
        impl<__T> __NoSerde<__T> for __Serde<__T> {}
    }
}

fn require_serde(item: &Item, field: &Field) -> TokenStream {
    let (ty, attribute) = (&field.ty, item.derive.attribute());
    let mut message = format!(
        "`{}` cannot be read from JSON and written to it; add `#[derive(Data)]` to the type \
         that lacks it, or `#[{attribute}(skip)]` to this field",
        types::text(ty)
    );
    if item.derive != Derive::Data {
        message += &format!(", or `#[{attribute}(transient)]` to `{}`", item.ident);
    }
    if types::text(ty).contains(';') {
        message += "; an array of more than 32 items needs a `Data` struct around it, unless it is in an `Option`, a `Vec` or a `Box`";
    }
    // An `Rc` has an error of its own, whose cure comes first.
    let is_safe = threads::is_safe(item, &item.ident);
    require(
        quote!(__Serde::<#ty>::EXISTS || !#is_safe),
        field.name.span,
        &message,
    )
}

pub fn serialize(body: TokenStream) -> TokenStream {
    quote! {
        fn serialize<__S: __p::serde::Serializer>(
            &self,
            __serializer: __S,
        ) -> ::core::result::Result<__S::Ok, __S::Error> {
            #body
        }
    }
}

pub fn deserialize(body: TokenStream) -> TokenStream {
    quote! {
        fn deserialize<__D: __p::serde::Deserializer<'__de>>(
            __deserializer: __D,
        ) -> ::core::result::Result<Self, __D::Error> {
            #body
        }
    }
}
