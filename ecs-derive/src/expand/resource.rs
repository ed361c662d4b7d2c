//! `#[derive(Resource)]`.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Target, component, defaults, layout, option, submit};
use crate::naming::plain;

pub fn expand(target: &Target) -> TokenStream {
    let (item, ty) = (target.item, &target.ty);
    if item.options.has("transient") {
        return impls(target, option(None));
    }
    let (name, type_name) = (&item.name.text, plain(&item.ident));
    let (aliases, doc) = (layout::aliases(&item.options), &item.options.doc);
    let version = item.options.version.unwrap_or(1);
    let (migrate, clone, json) = (
        component::migrate(item),
        component::clone(item),
        component::json(item),
    );
    let definition = quote! {
        __p::ResourceDefinition {
            name: #name, type_name: #type_name, aliases: #aliases, doc: #doc, version: #version,
            migrate: #migrate, clone: #clone, #json
        }
    };
    let mut code = impls(target, option(Some(definition)));
    if !item.is_generic() {
        code.extend(submit(quote!(__p::ThreadProbe::<#ty>::RESOURCE)));
    }
    code
}

pub fn impls(target: &Target, definition: TokenStream) -> TokenStream {
    let resource = target.implement(
        quote!(__root::Resource),
        quote!(const RESOURCE: ::core::option::Option<__p::ResourceDefinition<Self>> = #definition;),
    );
    let default = defaults::implement(target.item);
    quote!(#resource #default)
}
