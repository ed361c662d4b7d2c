//! Reads a struct that derives `Query` or `Bundle`.

use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields};

use super::{keys, options};
use crate::errors::Errors;
use crate::model::{Group, GroupKind};

/// Anything but a struct is reported, and read as one without fields.
pub fn group(input: DeriveInput, kind: GroupKind, errors: &mut Errors) -> Group {
    let (attribute, mut root) = (kind.attribute(), None);
    let is_ours = |it: &&syn::Attribute| it.path().is_ident(attribute);
    for ours in input.attrs.iter().filter(is_ours) {
        let parsed = ours.parse_nested_meta(|meta| {
            let key = options::key_of(&meta);
            if key != "crate" {
                return Err(meta.error(keys::misspelt(&key.to_string(), attribute, &["crate"])));
            }
            root = Some(options::path(&key, &meta)?);
            Ok(())
        });
        parsed.unwrap_or_else(|error| errors.push(error));
    }
    let fields = match input.data {
        Data::Struct(data) => data.fields,
        _ => {
            let message = format!("a {attribute} has all of its fields at once; write a struct");
            errors.at(input.ident.span(), message);
            Fields::Unit
        }
    };
    for misplaced in fields.iter().flat_map(|field| &field.attrs).filter(is_ours) {
        let message = format!("`#[{attribute}]` does not apply to a field; remove it");
        errors.at(misplaced.path().span(), message);
    }
    Group {
        kind,
        vis: input.vis,
        ident: input.ident,
        generics: input.generics,
        fields,
        root,
    }
}
