//! `#[system]`: the impl, its methods that take parameters, and its entry in the registry.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, FnArg, GenericArgument, ImplItem, ImplItemFn, Pat, PatType, Path, PathArguments,
    Type, parse_quote,
};

use super::{scoped, submit};
use crate::model::{Rule, System, params};
use crate::naming::plain;

pub fn system(system: &System, root: &Path) -> TokenStream {
    let mut item = system.item.clone();
    let private = quote!(#root::__private);
    let mut methods = system.methods.clone();
    if item.generics.params.is_empty() {
        let inputs = methods.iter_mut().flat_map(|method| &mut method.sig.inputs);
        inputs.for_each(|input| resolve_query(input, root));
    }
    item.items
        .push(ImplItem::Verbatim(attribute(system, &methods, &private)));

    let (ty, (parameters, _, bounds)) = (&item.self_ty, item.generics.split_for_impl());
    let twins = methods.iter().map(|method| fetching(method, &private));
    let lints = item
        .attrs
        .iter()
        .filter(|it| ["cfg", "allow"].iter().any(|name| it.path().is_ident(name)));
    let twins = (!methods.is_empty())
        .then(|| quote!(#(#lints)* impl #parameters #ty #bounds { #(#twins)* }));
    let submission = submission(system, root);
    quote!(#item #twins #submission)
}

fn attribute(system: &System, methods: &[ImplItemFn], private: &TokenStream) -> TokenStream {
    let rules = system
        .rules
        .iter()
        .map(|Rule { key, other }| quote!(#private::Rule::#key::<#other>()));
    let conditions = system
        .conditions
        .iter()
        .map(|(key, value)| quote!(#private::RunCondition::#key(#value)));
    let (idle, methods) = (
        idle(system),
        methods.iter().map(|method| assign_method(method, private)),
    );
    quote! {
            const ATTRIBUTE: #private::Attribute<Self> = {
                let mut __all = #private::Attribute::<Self>::NONE;
                __all.idle = #idle;
                __all.rules = || ::std::vec![#(#rules),*];
                __all.conditions = || ::std::vec![#(#conditions),*];
                #(#methods)*
                __all
            };
    }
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
    quote!([#fixed, #update])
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

/// Puts a method in its place in the `Attribute`.
fn assign_method(method: &ImplItemFn, private: &TokenStream) -> TokenStream {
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
    let (pass, twin) = (
        usize::from(method.sig.ident != "on_fixed_update"),
        format_ident!("__{}", method.sig.ident),
    );
    let (cfg, declared) = (
        conditions(&method.attrs),
        (1..).zip(params(method)).map(declare),
    );
    quote!(#cfg { __all.methods[#pass] = ::core::option::Option::Some((|| ::std::vec![#(#declared),*], Self::#twin)); })
}

/// A type appears only like this. If it is no parameter, its errors are alike, and one is shown.
fn call(ty: &Type, private: &TokenStream, function: TokenStream) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as #private::Param>::#function)
}

fn conditions(attributes: &[Attribute]) -> TokenStream {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    quote!(#(#conditions)*)
}
