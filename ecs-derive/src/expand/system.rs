//! `#[system]`: the impl, its methods that take parameters, and its entry in the registry.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, FnArg, GenericArgument, ImplItem, ImplItemFn, Pat, PatType, Path, PathArguments,
    Type, parse_quote,
};

use super::{scoped, submit};
use crate::model::{Rule, System};
use crate::naming::plain;

pub fn system(system: &System, root: &Path) -> TokenStream {
    let mut item = system.item.clone();
    let private = quote!(#root::__private);
    let mut methods = system.methods.clone();
    if item.generics.params.is_empty() {
        let inputs = methods.iter_mut().flat_map(|method| &mut method.sig.inputs);
        inputs.for_each(|input| resolve_query(input, root));
    }
    item.items.push(ImplItem::Verbatim(rules(system, &private)));
    item.items.push(ImplItem::Verbatim(idle(system)));
    item.items
        .push(ImplItem::Verbatim(signatures(&methods, &private)));
    let methods = methods.iter().map(|method| fetching(method, &private));
    item.items.extend(methods.map(ImplItem::Fn));
    let submission = submission(system, root);
    quote!(#item #submission)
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

/// Which of the two update methods the impl lacks. A macro among its items may write either.
fn idle(system: &System) -> TokenStream {
    let lacks = |name: &str| {
        system.methods.iter().all(|method| method.sig.ident != name)
            && system
                .item
                .items
                .iter()
                .all(|item| matches!(item, ImplItem::Fn(method) if method.sig.ident != name))
    };
    let [fixed, update] = ["on_fixed_update", "on_update"].map(lacks);
    quote!(const __IDLE: [::core::primitive::bool; 2] = [#fixed, #update];)
}

fn rules(system: &System, private: &TokenStream) -> TokenStream {
    if system.rules.is_empty() {
        return TokenStream::new();
    }
    let rule = |Rule { key, other }: &Rule| quote!(#private::Rule::#key::<#other>());
    let rules = system.rules.iter().map(rule);
    quote! {
        fn __type_rules() -> ::std::vec::Vec<#private::Rule> {
            ::std::vec![#(#rules),*]
        }
    }
}

/// Turns `View<Q>` into a view of `Q`'s `'static` twin. If `Q` is no query, that type is unknown to
/// the compiler, which then says nothing about its uses.
fn resolve_query(input: &mut FnArg, root: &Path) {
    if let FnArg::Typed(param) = input
        && let Type::Path(ty) = &mut *param.ty
        && let Some(last) = ty.path.segments.last_mut()
        && last.ident == "View"
        && let PathArguments::AngleBracketed(list) = &mut last.arguments
        && let Some(GenericArgument::Type(query)) = list.args.last_mut()
    {
        *query = parse_quote!(<#query as #root::ViewQuery>::Query);
    }
}

/// The hidden twin of a method, whose body first fetches the parameters.
fn fetching(method: &ImplItemFn, private: &TokenStream) -> ImplItemFn {
    let source = Ident::new("__source", Span::mixed_site());
    let fetch = |PatType { attrs, pat, ty, .. }: &PatType| {
        let value = call(ty, private, quote_spanned!(ty.span()=> fetch(#source)));
        parse_quote!(#(#attrs)* let #pat = #value;)
    };
    let (mut twin, receiver) = (method.clone(), method.sig.receiver());
    twin.sig.ident = format_ident!("__{}", method.sig.ident);
    twin.sig.inputs = parse_quote!(#receiver, #source: &mut #private::ParamSource<'_>);
    twin.block.stmts.splice(..0, params(method).map(fetch));
    twin
}

fn signatures(methods: &[ImplItemFn], private: &TokenStream) -> TokenStream {
    let declare = |(position, param): (usize, &PatType)| {
        let name = match &*param.pat {
            Pat::Ident(pattern) => plain(&pattern.ident),
            _ => String::new(),
        };
        let claim = call(
            &param.ty,
            private,
            quote_spanned!(param.ty.span()=> claim()),
        );
        let cfg = conditions(&param.attrs);
        quote!(#cfg #private::Declared::new(#position, #name, #claim))
    };
    let arms = methods.iter().map(|method| {
        let is_fixed = method.sig.ident == "on_fixed_update";
        let pass = if is_fixed { quote!(Fixed) } else { quote!(Update) };
        let (cfg, declared) = (conditions(&method.attrs), (1..).zip(params(method)).map(declare));
        quote!(#cfg #private::Pass::#pass => ::core::option::Option::Some(|| ::std::vec![#(#declared),*]),)
    });
    if methods.is_empty() {
        return TokenStream::new();
    }
    quote! {
        fn __signature(&self, __pass: #private::Pass) -> ::core::option::Option<#private::Signature> {
            match __pass {
                #(#arms)*
                _ => ::core::option::Option::None,
            }
        }
    }
}

fn params(method: &ImplItemFn) -> impl Iterator<Item = &PatType> {
    method.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(param) => Some(param),
        FnArg::Receiver(_) => None,
    })
}

/// A type appears only like this. If it is no parameter, its errors are alike, and one is shown.
fn call(ty: &Type, private: &TokenStream, function: TokenStream) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as #private::Param>::#function)
}

fn conditions(attributes: &[Attribute]) -> TokenStream {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    quote!(#(#conditions)*)
}
