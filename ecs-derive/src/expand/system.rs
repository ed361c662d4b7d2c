//! `#[system]`: the impl, its methods that take parameters, and its entry in the registry.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, ImplItem, ImplItemFn, Pat, Path};

use super::{scoped, submit};
use crate::model::{Rule, System};
use crate::naming::plain;

pub fn system(system: &System, root: &Path) -> TokenStream {
    let mut item = system.item.clone();
    let private = quote!(#root::__private);
    let hidden = [rules(system, &private), dispatch(system, &private)];
    item.items.extend(hidden.map(ImplItem::Verbatim));
    let (methods, submission) = (methods(system), submission(system, root));
    quote!(#item #methods #submission)
}

fn submission(system: &System, root: &Path) -> Option<TokenStream> {
    let (ty, name) = (&system.item.self_ty, &system.name.as_ref()?.text);
    let submission = if system.is_default_needed {
        submit(quote!(__p::SystemSubmission::of::<#ty>(#name)))
    } else {
        let add = quote!(__p::DefaultProbe::<#ty>::ADD);
        let submission = submit(quote!(__p::SystemSubmission::new::<#ty>(#name, #add)));
        quote!(use __p::NoDefault as _; #submission)
    };
    (system.item.generics.params.is_empty()).then(|| scoped(root, submission))
}

fn rules(system: &System, private: &TokenStream) -> TokenStream {
    if system.rules.is_empty() {
        return TokenStream::new();
    }
    let rule = |Rule { key, other }: &Rule| quote!(#private::Rule::#key::<#other>());
    let rules = system.rules.iter().map(rule);
    quote! {
        fn __rules(&self) -> ::std::vec::Vec<#private::Rule> {
            ::std::vec![#(#rules),*]
        }
    }
}

/// The methods as they were written, in an impl of their own, where any signature is allowed.
fn methods(system: &System) -> Option<TokenStream> {
    let (parameters, _, bounds) = system.item.generics.split_for_impl();
    let (ty, attributes) = (&system.item.self_ty, &system.item.attrs);
    let is_lint_level = |attribute: &&Attribute| {
        let levels = ["allow", "warn", "deny", "forbid"];
        levels.iter().any(|level| attribute.path().is_ident(level))
    };
    let attributes = attributes.iter().filter(is_lint_level);
    let methods = system.methods.iter().cloned().map(|mut method| {
        method.sig.ident = format_ident!("__{}", method.sig.ident);
        method
    });
    (!system.methods.is_empty()).then(|| {
        quote! {
            #[allow(clippy::too_many_arguments, clippy::type_complexity)]
            #(#attributes)*
            impl #parameters #ty #bounds { #(#methods)* }
        }
    })
}

fn dispatch(system: &System, private: &TokenStream) -> TokenStream {
    if system.methods.is_empty() {
        return TokenStream::new();
    }
    let arms = system.methods.iter().map(|method| arms(method, private));
    let (signatures, calls): (Vec<_>, Vec<_>) = arms.unzip();
    quote! {
        fn __signature(&self, __pass: #private::Pass) -> ::core::option::Option<#private::Signature> {
            match __pass {
                #(#signatures)*
                _ => ::core::option::Option::None,
            }
        }

        #[inline]
        fn __call(&mut self, __pass: #private::Pass, __lent: &mut #private::Lent<'_>) {
            match __pass {
                #(#calls)*
                _ => {}
            }
        }
    }
}

/// A method's arm in `__signature`, and in `__call`.
fn arms(method: &ImplItemFn, private: &TokenStream) -> (TokenStream, TokenStream) {
    let params = method.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(param) => Some(param),
        FnArg::Receiver(_) => None,
    });
    let (mut declared, mut fetched) = (Vec::new(), Vec::new());
    for (position, param) in (1_usize..).zip(params) {
        let name = match &*param.pat {
            Pat::Ident(pattern) => plain(&pattern.ident),
            _ => String::new(),
        };
        let (ty, cfg) = (&param.ty, conditions(&param.attrs));
        // One path for both, so that a type that is no parameter gets one error.
        let param = quote_spanned!(ty.span()=> <#ty as #private::Param>);
        declared.push(quote!(#cfg #private::Declared::new(#position, #name, #param::claim())));
        fetched.push(quote!(#cfg #param::fetch(__lent)));
    }
    let pass = if method.sig.ident == "on_update" {
        quote!(Update)
    } else {
        quote!(Fixed)
    };
    let (cfg, name) = (
        conditions(&method.attrs),
        format_ident!("__{}", method.sig.ident),
    );
    let arm = quote!(#cfg #private::Pass::#pass =>);
    (
        quote!(#arm ::core::option::Option::Some(|| ::std::vec![#(#declared),*]),),
        quote!(#arm Self::#name(self, #(#fetched),*),),
    )
}

fn conditions(attributes: &[Attribute]) -> TokenStream {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    quote!(#(#conditions)*)
}
