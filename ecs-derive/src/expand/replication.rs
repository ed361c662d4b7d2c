//! What a type that says `replicate` needs in order to be built and changed field by field.

use proc_macro2::TokenStream;
use quote::quote;

use super::layout::{self, Shape};
use super::{option, read};
use crate::model::{Body, Item};

pub fn describe(item: &Item) -> TokenStream {
    if !item.options.has("replicate") {
        return option(None);
    }
    let (role, is_derived) = (read::role(item), item.options.has_own_format(item.derive));
    let forms = if is_derived && matches!(item.body, Body::Struct(_)) {
        layout::forms(item)
    } else {
        Vec::new()
    };
    let values = forms.first().map_or(&[][..], |it| &it.values);
    let (ok, none) = (quote!(::core::result::Result::Ok), option(None));
    let settings = values.iter().map(|value| {
        let (is_private, precision) = (
            value.field.options.has("private"),
            value.field.options.precision.unwrap_or(0.0),
        );
        quote!(__p::FieldSettings { is_private: #is_private, precision: #precision })
    });
    let fallbacks = values
        .iter()
        .enumerate()
        .filter(|it| it.1.field.options.has("private"))
        .map(|(nth, value)| {
            let (binding, ty, written) = (&value.binding, &value.field.ty, value.written());
            quote!(#nth => {
                let #binding = &(__p::Probe::<#ty>::DEFAULT?)();
                __p::serde::Serialize::serialize(#written, __serializer).ok()
            })
        });
    let fallback = quote!(|__nth, __serializer| match __nth { #(#fallbacks)* _ => #none });
    let is_record = forms.first().is_some_and(|it| it.shape == Shape::Record);
    let (build, read, take) = if is_record {
        let deref = item.has_columns().then(|| quote!(*));
        let (indices, members) = (
            Vec::from_iter(0..values.len()),
            Vec::from_iter(values.iter().map(|it| &it.field.member)),
        );
        let reads = values.iter().map(|it| it.read());
        let read = quote! {
            use __p::FieldSource as _;
            type __S<'__a> = __p::SomeFields<'__a>;
            while let ::core::option::Option::Some(__nth) = __S::next_field(__source)? {
                match __nth {
                    #(#indices => if let (::core::option::Option::Some(__value), ::core::option::Option::Some(__this)) = (#reads, &mut __this) {
                        #deref __this.#members = __value;
                    })*
                    _ => {}
                }
            }
            #ok(())
        };
        let take = quote!(match __nth { #(#indices => ::core::mem::swap(&mut #deref __this.#members, &mut __new.#members),)* _ => {} });
        (
            quote!(<Self as __p::Build<__p::#role>>::build(0, __source)),
            read,
            take,
        )
    } else {
        let build = match is_derived {
            true => quote!(__p::read_built::<Self, __p::#role>(&mut __source.reader)),
            false => quote!(::core::result::Result::<Self, _>::Err(__p::Damaged)),
        };
        let read = quote!(#build.map(|__value| if let ::core::option::Option::Some(__this) = __this { *__this = __value }));
        (build, read, quote!(::core::mem::swap(__this, __new)))
    };
    option(Some(quote! {
        __p::Replication {
            is_record: #is_record,
            fields: &[#(#settings),*],
            build: |__source| #build,
            read: |mut __this, __source| { #read },
            take: |__this, __new, __nth| #take,
            fallback_json: #fallback,
            fallback_bytes: #fallback,
        }
    }))
}
