//! The fields that say `on_dead`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{require, types};
use crate::model::{Body, Field, Fields, Item};

/// The constant that describes them, if there are any, and the checks of their types.
pub fn expand(item: &Item) -> (TokenStream, TokenStream) {
    let groups = item.field_groups().into_iter();
    let fields: Vec<&Field> = groups.flat_map(with_on_dead).collect();
    if fields.is_empty() {
        return Default::default();
    }
    let visit = each_field(item, quote!(ref), |field, binding| {
        let (methods, on_dead) = (methods(field), &field.options.on_dead);
        quote!(__visitor.field(#binding, #methods, __p::OnDead::#on_dead);)
    });
    let clear = each_field(item, quote!(ref mut), |field, binding| {
        let (methods, on_dead) = (methods(field), field.options.on_dead.as_ref());
        let clears = on_dead.is_some_and(|on_dead| on_dead == "Clear");
        let call = clears.then(|| quote!(__p::clear_field(#binding, #methods, __dead);));
        quote!(#call)
    });
    let constant = quote! {
        const REFERENCES: ::core::option::Option<__p::References<Self>> =
            ::core::option::Option::Some({
                use __p::NoTargets as _;
                __p::References { visit: |__this, __visitor| #visit, clear: |__this, __dead| #clear }
            });
    };
    let checks = fields.into_iter().map(|field| require_targets(item, field));
    (constant, checks.collect())
}

fn with_on_dead(fields: &Fields) -> impl Iterator<Item = &Field> {
    (fields.all.iter()).filter(|field| field.options.on_dead.is_some())
}

fn methods(field: &Field) -> TokenStream {
    let ty = &field.ty;
    quote!([__p::TargetProbe::<#ty, ()>::METHODS, __p::TargetProbe::<#ty, __p::MapValues>::METHODS])
}

/// A `match` on `__this` that runs `statement` for each such field, bound with `mode`.
fn each_field(
    item: &Item,
    mode: TokenStream,
    statement: impl Fn(&Field, TokenStream) -> TokenStream,
) -> TokenStream {
    let arm = |(path, fields): (TokenStream, &Fields)| {
        let bindings = (0_usize..).map(|nth| format_ident!("__field{nth}"));
        let parts = with_on_dead(fields).zip(bindings).map(|(field, binding)| {
            let member = &field.member;
            (
                quote!(#member: #mode #binding),
                statement(field, quote!(#binding)),
            )
        });
        let (patterns, statements): (Vec<_>, Vec<_>) = parts.unzip();
        quote!(#path { #(#patterns,)* .. } => { #(#statements)* })
    };
    let arms: TokenStream = match &item.body {
        // `__this` is a struct of references.
        Body::Struct(fields) if item.has_columns() => {
            let statements = with_on_dead(fields).map(|field| {
                let member = &field.member;
                statement(field, quote!(__this.#member))
            });
            return quote!({ #(#statements)* });
        }
        _ => types::patterns(item).into_iter().map(arm).collect(),
    };
    quote!(match *__this { #arms })
}

/// Of a generic type, only a field whose type has no parameter can be checked.
fn require_targets(item: &Item, field: &Field) -> TokenStream {
    let mut parameters = item.generics.type_params().map(|one| &one.ident);
    let mut constants = item.generics.const_params().map(|one| &one.ident);
    let mentions = |name| types::mentions(&field.ty, name);
    if parameters.any(mentions) || constants.any(mentions) {
        return TokenStream::new();
    }
    let methods = methods(field);
    let condition = quote!({
        use __p::NoTargets as _;
        !::core::matches!(#methods, [::core::option::Option::None, ::core::option::Option::None])
    });
    let message = "`on_dead` needs an `Entity`, or an `Option`, array, `Vec`, set or map of them, and does not \
                   look inside a struct; for a list of structs, write `Vec<(Entity, T)>` or a map from \
                   `Entity` to the rest, or make each item a component of its own entity";
    require(condition, field.name.span, message)
}
