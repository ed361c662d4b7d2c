//! One error for a field that is not thread-safe, where each impl would raise two.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::types;
use crate::model::{Derive, Item};

/// A constant that says whether `ty` has the auto traits that `item` needs.
pub fn is_safe(item: &Item, ty: &impl ToTokens) -> TokenStream {
    match item.derive {
        Derive::Component | Derive::Resource => quote!(__p::ThreadProbe::<#ty>::SEND_AND_SYNC),
        Derive::Event => quote!(__p::ThreadProbe::<#ty>::SEND),
        Derive::Data => quote!(true),
    }
}

/// Fails at the first field to blame. Of a generic type, the compiler checks the bounds instead.
pub fn require_safe(item: &Item) -> Option<TokenStream> {
    let (traits, what) = match item.derive {
        _ if item.is_generic() => return None,
        Derive::Data => return None,
        Derive::Component => ("`Send + Sync`", "a component"),
        Derive::Resource => ("`Send + Sync`", "a resource"),
        Derive::Event => ("`Send`", "an event"),
    };
    // The user may vouch for the whole type, unless its fields are stored apart.
    let whole = (!item.has_columns()).then(|| is_safe(item, &item.ident));
    let mut fields: Vec<_> = item.fields().collect();
    // A field that holds the type itself is unsafe whenever another one is.
    fields.sort_by_key(|field| types::mentions(&field.ty, &item.ident));
    let checks = fields.iter().map(|field| {
        let message = format!(
            "`{}` is not {traits}, which every field of {what} must be, since a world can move to \
             another thread; write `Arc` for `Rc`, `Mutex` for `RefCell` or `Cell`, and \
             `dyn Trait + Send + Sync` for `dyn Trait`",
            types::text(&field.ty)
        );
        let (whole, part) = (whole.iter(), is_safe(item, &field.ty));
        let span = Span::call_site().located_at(field.name.span);
        quote_spanned!(span=> ::core::assert!(#(#whole ||)* #part, "{}", #message);)
    });
    Some(quote!(const _: () = { #(#checks)* };))
}
