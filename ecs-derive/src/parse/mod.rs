//! The first stage: from tokens to the [model](crate::model).
//!
//! Parsing goes on after a mistake and always gives a model, from which a stub can be made.

mod group;
mod keys;
mod options;
mod system;

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parse;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput};

use crate::errors::Errors;
use crate::model::{Body, Case, Derive, Field, Fields, Item, Name, Options, Variant};
use crate::naming::{self, plain};
pub use group::group;
use keys::Place;
pub use keys::{COMPONENT_ONLY, is_resource_key};
pub use system::system;

pub fn item(input: DeriveInput, derive: Derive, errors: &mut Errors) -> Item {
    let mut options = options::ours(&input.attrs, derive, Place::Type, errors);
    let (ident, arguments) = (&input.ident, input.generics.split_for_impl().1);
    let turbofish = arguments.as_turbofish();
    let mut parser = Parser {
        derive,
        reads_serde: options.has_own_format(derive),
        self_type: quote!(#ident #turbofish),
        errors,
    };
    parser.add_serde(&mut options, &input.attrs, Place::Type);

    let body = match &input.data {
        Data::Struct(data) => Body::Struct(parser.fields(&data.fields, options.rename_all)),
        Data::Enum(data) => {
            let variants = data.variants.iter();
            let variants = variants.map(|variant| parser.variant(variant, options.rename_all));
            Body::Enum(variants.collect())
        }
        Data::Union(data) => {
            let message = "a union does not know which field it holds; write a struct or an enum";
            parser.errors.at(data.union_token.span, message);
            Body::Enum(Vec::new())
        }
    };
    let mut generics = parser.without_self(&input.generics);
    generics.where_clause = parser.without_self(&input.generics.where_clause);
    let mut reprs = input
        .attrs
        .iter()
        .filter(|attr| attr.path().is_ident("repr"));
    let is_packed = reprs.any(|attr| attr.to_token_stream().to_string().contains("packed"));
    let type_name = plain(ident);
    let suffix = if derive == Derive::Resource {
        "Resource"
    } else {
        "Component"
    };
    let stem = naming::without_suffix(&type_name, &[suffix]).to_owned();
    let name = options.name.clone();
    Item {
        derive,
        name: name.unwrap_or_else(|| renamed(&options, stem, ident.span())),
        derived_default: derived_default(&input.attrs),
        ident: input.ident,
        vis: input.vis,
        generics,
        is_packed,
        options,
        body,
    }
}

fn derived_default(attrs: &[syn::Attribute]) -> Option<proc_macro2::Span> {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("derive"));
    let parser = syn::punctuated::Punctuated::<syn::Path, syn::Token![,]>::parse_terminated;
    let mut derives = lists
        .filter_map(|list| list.parse_args_with(parser).ok())
        .flatten();
    Some(
        derives.find(|path| path.is_ident("Default"))?.segments[0]
            .ident
            .span(),
    )
}

struct Parser<'a> {
    derive: Derive,
    /// False where `#[serde(..)]` is for serde's own derives alone.
    reads_serde: bool,
    self_type: TokenStream,
    errors: &'a mut Errors,
}

impl Parser<'_> {
    fn options(&mut self, attrs: &[syn::Attribute], place: Place) -> Options {
        let mut options = options::ours(attrs, self.derive, place, self.errors);
        self.add_serde(&mut options, attrs, place);
        options
    }

    fn add_serde(&mut self, options: &mut Options, attrs: &[syn::Attribute], place: Place) {
        if self.reads_serde {
            options::add_serde(options, attrs, self.derive, place, self.errors);
        }
    }

    fn variant(&mut self, variant: &syn::Variant, case: Option<Case>) -> Variant {
        let options = self.options(&variant.attrs, Place::Variant);
        let name = naming::variant(&plain(&variant.ident), case);
        Variant {
            ident: variant.ident.clone(),
            name: renamed(&options, name, variant.ident.span()),
            fields: self.fields(&variant.fields, options.rename_all),
            options,
        }
    }

    fn fields(&mut self, fields: &syn::Fields, case: Option<Case>) -> Fields {
        let all = fields.iter().zip(fields.members()).enumerate();
        let all = all.map(|(position, (field, member))| {
            let options = self.options(&field.attrs, Place::Field);
            let (name, span) = match &field.ident {
                Some(ident) => (naming::field(&plain(ident), case), ident.span()),
                None => (position.to_string(), field.ty.span()),
            };
            Field {
                member,
                vis: field.vis.clone(),
                ty: self.without_self(&field.ty),
                name: renamed(&options, name, span),
                options,
            }
        });
        Fields {
            are_named: matches!(fields, syn::Fields::Named(_)),
            all: all.collect(),
        }
    }

    fn without_self<T: Parse + ToTokens + Clone>(&self, syntax: &T) -> T {
        let tokens = replace_self(syntax.to_token_stream(), &self.self_type);
        syn::parse2(tokens).unwrap_or_else(|_| syntax.clone())
    }
}

fn renamed(options: &Options, text: String, span: Span) -> Name {
    options.rename.clone().unwrap_or(Name { text, span })
}

fn replace_self(tokens: TokenStream, with: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => with.clone(),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), with));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        other => other.into_token_stream(),
    };
    tokens.into_iter().map(replace).collect()
}
