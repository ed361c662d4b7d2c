//! The saved form of a type, and the constant that describes it at run time.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::defaults::Whole;
use super::types;
use super::values::Value;
use crate::model::{Body, Fields, Item, Options};
use crate::naming::plain;

/// How fields are laid out in a file.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Shape {
    Unit,
    Newtype,
    Tuple,
    Record,
}

/// A struct, or a variant that is not skipped.
pub struct Form<'a> {
    /// `Self` or `Self::Variant`.
    pub path: TokenStream,
    pub name: String,
    pub shape: Shape,
    pub fields: &'a Fields,
    pub values: Vec<Value<'a>>,
    variant: Option<&'a Options>,
}

pub fn forms(item: &Item) -> Vec<Form<'_>> {
    match &item.body {
        Body::Struct(fields) => vec![Form::new(
            item,
            0,
            quote!(Self),
            plain(&item.ident),
            fields,
            None,
        )],
        Body::Enum(variants) => {
            let saved = variants.iter().filter(|variant| !variant.options.skip);
            let forms = saved.enumerate().map(|(index, variant)| {
                let (ident, name) = (&variant.ident, variant.name.text.clone());
                let options = Some(&variant.options);
                Form::new(
                    item,
                    index,
                    quote!(Self::#ident),
                    name,
                    &variant.fields,
                    options,
                )
            });
            forms.collect()
        }
    }
}

impl<'a> Form<'a> {
    fn new(
        item: &Item,
        index: usize,
        path: TokenStream,
        name: String,
        fields: &'a Fields,
        variant: Option<&'a Options>,
    ) -> Self {
        let values = fields.saved().enumerate();
        let values = values.map(|(position, field)| Value::new(item, field, index, position));
        let values: Vec<_> = values.collect();
        let shape = match values.len() {
            _ if fields.are_named => Shape::Record,
            0 if variant.is_some() => Shape::Unit,
            0 => Shape::Record,
            1 => Shape::Newtype,
            _ => Shape::Tuple,
        };
        Self {
            path,
            name,
            shape,
            fields,
            values,
            variant,
        }
    }

    fn describe(&self, whole: &Whole) -> TokenStream {
        let names = self.values.iter().enumerate();
        let names = names.map(|(position, value)| match self.shape {
            Shape::Record => value.field.name.text.clone(),
            _ => position.to_string(),
        });
        let names: Vec<_> = names.collect();
        let fields = self.values.iter().zip(&names);
        let fields = fields.map(|(value, name)| describe_field(value, name, whole));
        let (name, style) = (&self.name, format!("{:?}", self.shape));
        let style = Ident::new(&style, Span::call_site());
        let aliases = self.variant.map_or_else(|| quote!(&[]), aliases);
        let doc = self.variant.map_or("", |options| &options.doc);
        let needs_escape = |c: char| matches!(c, '"' | '\\' | '\0'..' ');
        let is_plain = |name: &String| !name.starts_with('_') && !name.contains(needs_escape);
        let has_plain_names = names.iter().all(is_plain);
        quote! {
            __p::Variant {
                name: #name, aliases: #aliases, doc: #doc, style: __p::Style::#style,
                names: &[#(#names),*], has_plain_names: #has_plain_names, fields: &[#(#fields),*],
            }
        }
    }
}

pub fn describe(item: &Item, forms: &[Form], whole: &Whole) -> TokenStream {
    let (name, doc) = (plain(&item.ident), &item.options.doc);
    let is_enum = matches!(item.body, Body::Enum(_));
    let names = forms.iter().map(|form| &form.name);
    let variants = forms.iter().map(|form| form.describe(whole));
    quote! {
        &__p::Layout {
            name: #name, doc: #doc, is_enum: #is_enum,
            names: &[#(#names),*], variants: &[#(#variants),*],
        }
    }
}

fn describe_field(value: &Value, name: &str, whole: &Whole) -> TokenStream {
    let (ty, options) = (&value.field.ty, &value.field.options);
    let no_option = quote!(__p::Probe::<#ty>::NONE.is_none());
    let required = match whole {
        _ if options.default.is_some() => quote!(false),
        Whole::Written | Whole::Named(_) => quote!(false),
        Whole::Probed => quote!(__p::Probe::<Self>::DEFAULT.is_none() && #no_option),
        Whole::Nothing => no_option,
    };
    let (aliases, doc) = (aliases(options), &options.doc);
    let (rust_type, trace) = (types::text(ty), value.trace());
    quote! {
        __p::Field {
            name: #name, aliases: #aliases, doc: #doc, rust_type: #rust_type,
            required: #required, trace: #trace,
        }
    }
}

pub fn aliases(options: &Options) -> TokenStream {
    let aliases = options.aliases.iter().map(|alias| &alias.text);
    quote!(&[#(#aliases),*])
}
