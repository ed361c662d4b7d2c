//! `#[derive(Resource)]`.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Target, definition, submit};
use crate::naming::plain;

pub fn expand(target: &Target) -> TokenStream {
    let (mut code, ty) = (impls(target, false), &target.ty);
    if target.item.options.has("state") {
        code.extend(submit(quote!(__p::StateInfo::of::<#ty>())));
    }
    if !target.item.is_generic() {
        code.extend(submit(quote!(__p::ThreadProbe::<#ty>::RESOURCE)));
    } else if !target.item.options.has("transient") {
        let name = plain(&target.item.ident);
        code.extend(quote!(
            struct __Beside;
        ));
        code.extend(submit(
            quote!(__p::GenericResource(::core::any::type_name::<__Beside>, #name)),
        ));
    }
    code
}

pub fn impls(target: &Target, is_stub: bool) -> TokenStream {
    let resource = target.implement(
        quote!(__root::Resource),
        quote!(
            const INFO: &'static __p::ValueInfo = __p::Erased::<Self, __p::AsResource>::INFO;
        ),
    );
    let definition = definition::implement(target, is_stub);
    let state = target
        .item
        .options
        .has("state")
        .then(|| target.implement(quote!(__root::State), TokenStream::new()));
    quote!(#resource #definition #state)
}
