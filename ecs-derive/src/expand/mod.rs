//! The third stage: from a valid model to code.
//!
//! All of it sits in one `const _`, where `__p` is the `__private` module of the user's one
//! dependency. Paths are absolute and local names start with `__`, so that nothing the user has in
//! scope matters.

mod bounds;
mod component;
mod data;
mod defaults;
mod definition;
mod entities;
mod event;
mod group;
mod layout;
mod read;
mod references;
mod replication;
mod resource;
mod stub;
mod swap;
mod system;
mod threads;
mod types;
mod values;
mod write;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Generics, Path};

use crate::model::{Derive, Item};
pub use group::group;
pub use stub::stub;
pub use system::system;

pub fn item(item: &Item, root: &Path) -> TokenStream {
    let target = Target::new(item, bounds::of(item));
    let code = match item.derive {
        Derive::Component => component::expand(&target),
        Derive::Data => data::expand(&target),
        Derive::Event => event::expand(&target),
        Derive::Resource => resource::expand(&target),
    };
    let build = item.options.has_own_format(item.derive).then(|| {
        let (adapters, build) = (values::adapters(&target), read::build(&target));
        quote!(#adapters #build)
    });
    let thread_safety = threads::require_safe(item);
    let walks = entities::require_walks(item);
    scoped(root, quote!(#code #build #thread_safety #walks))
}

fn submit(submission: TokenStream) -> TokenStream {
    quote!(__p::inventory::submit!(#submission);)
}

fn scoped(root: &Path, code: TokenStream) -> TokenStream {
    quote! {
        const _: () = {
            use #root as __root;
            use #root::__private::{self as __p, NoClone as _, NoHooks as _, NoWalk as _, NotThreadSafe as _, ProbeFallback as _};
            #code
        };
    }
}

/// The type that impls are written for.
struct Target<'a> {
    item: &'a Item,
    /// The type with its arguments.
    ty: TokenStream,
    /// Its parameters, with the bounds that the impls need.
    generics: Generics,
}

impl<'a> Target<'a> {
    fn new(item: &'a Item, generics: Generics) -> Self {
        let ty = types::own(item);
        Self { item, ty, generics }
    }

    fn implement(&self, name: TokenStream, body: TokenStream) -> TokenStream {
        self.implement_for(None, name, &self.ty, body)
    }

    /// An impl that has the target's parameters, and perhaps one lifetime more.
    fn implement_for(
        &self,
        lifetime: Option<syn::GenericParam>,
        name: TokenStream,
        ty: &TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let mut generics = self.generics.clone();
        generics.params.extend(lifetime);
        let (parameters, _, bounds) = generics.split_for_impl();
        quote! {
            #[automatically_derived]
            impl #parameters #name for #ty #bounds { #body }
        }
    }

    /// The method that gives a type its own copy of its index. A static would be shared by all
    /// instances of a generic type, which so goes without.
    fn index_cache(&self) -> Option<TokenStream> {
        (!self.item.is_generic()).then(|| {
            quote! {
                #[inline]
                fn index_cache() -> ::core::option::Option<&'static __p::IndexCache> {
                    static __CACHE: __p::IndexCache = __p::IndexCache::unset();
                    ::core::option::Option::Some(&__CACHE)
                }
            }
        })
    }
}

/// A compile error at `span` unless a constant holds, for what only the compiler knows.
fn require(condition: TokenStream, span: Span, message: &str) -> TokenStream {
    let message = message.replace('{', "{{").replace('}', "}}");
    let span = Span::call_site().located_at(span);
    quote_spanned!(span=> const _: () = ::core::assert!(#condition, #message);)
}

fn option(value: Option<TokenStream>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
