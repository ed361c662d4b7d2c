//! Reads `#[system(..)]` and the impl under it.

use proc_macro2::{Span, TokenStream};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Error, ItemImpl, Result, Type};

use super::{keys, options};
use crate::model::{Name, System};
use crate::naming::{plain, without_suffix};

pub fn system(arguments: TokenStream, item: TokenStream) -> Result<System> {
    let (mut name, mut root) = (None, None);
    let parser = syn::meta::parser(|meta| {
        let key = options::key_of(&meta);
        let twice = match key.to_string().as_str() {
            "name" => name.replace(options::text(&key, &meta)?).is_some(),
            "crate" => root.replace(options::path(&key, &meta)?).is_some(),
            key => return Err(meta.error(keys::misspelt(key, "system", &["name", "crate"]))),
        };
        if twice {
            return Err(meta.error(format!("`{key}` is given twice; remove one")));
        }
        Ok(())
    });
    parser.parse2(arguments)?;

    let misplaced = || {
        let message = "put `#[system]` on `impl System for YourSystem { .. }`";
        Error::new(Span::call_site(), message)
    };
    let item: ItemImpl = syn::parse2(item).map_err(|_| misplaced())?;
    // The trait may be imported under any name, so the compiler checks which one it is.
    item.trait_.as_ref().ok_or_else(misplaced)?;
    Ok(System {
        name: name.map_or_else(|| name_of(&item.self_ty), Ok)?,
        ty: *item.self_ty,
        generics: item.generics,
        root,
    })
}

fn name_of(ty: &Type) -> Result<Name> {
    let last = match ty {
        Type::Group(group) => return name_of(&group.elem),
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    };
    let message = "this type has no name for a scene to use; write `#[system(name = \"...\")]`";
    let ident = &last.ok_or_else(|| Error::new(ty.span(), message))?.ident;
    Ok(Name {
        text: without_suffix(&plain(ident), &["System"]).to_owned(),
        span: ident.span(),
    })
}
