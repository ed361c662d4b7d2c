//! Impls that accompany an error, so that the uses of a type raise no more. They never run.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

use super::{Target, bounds, component, data, event, option, resource, scoped};
use crate::model::{Derive, Item};

pub fn stub(item: &Item, root: &Path) -> TokenStream {
    let target = Target::new(item, bounds::to_be_held(item));
    let never = quote!(::core::unreachable!());
    let code = match item.derive {
        Derive::Component => component::impls(&target, option(None), true),
        Derive::Resource => resource::impls(&target, true),
        Derive::Data => data::impls(&target, never.clone(), never),
        Derive::Event => {
            let accessors = event::accessors(never.clone(), never);
            event::impls(&target, accessors, TokenStream::new())
        }
    };
    scoped(root, code)
}
