//! Reads `#[system(..)]` and the impl under it.

use proc_macro2::{Span, TokenStream};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::{Error, ImplItem, ImplItemFn, ItemImpl, Result, Token, Type, bracketed, token};

use super::{keys, options};
use crate::errors::Errors;
use crate::model::{Name, Rule, System, params};
use crate::naming::{last_segment, plain, without_suffix};

const KEYS: [&str; 6] = ["name", "crate", "before", "after", "when", "run_if"];

/// `None` if the item is not an impl of a trait.
pub fn system(arguments: TokenStream, item: TokenStream, errors: &mut Errors) -> Option<System> {
    // The trait may be imported under any name, so the compiler checks which one it is.
    let item = syn::parse2::<ItemImpl>(item).ok();
    let Some(mut item) = item.filter(|item| item.trait_.is_some()) else {
        let message = "put `#[system]` on `impl System for YourSystem { .. }`";
        errors.at(Span::call_site(), message);
        return None;
    };

    let (mut name, mut root, mut rules) = (None, None, Vec::new());
    let mut conditions = Vec::new();
    let parser = syn::meta::parser(|meta| {
        let key = options::key_of(&meta);
        let twice = match key.to_string().as_str() {
            "name" => name.replace(options::text(&key, &meta)?).is_some(),
            "crate" => root.replace(options::path(&key, &meta)?).is_some(),
            "before" | "after" => {
                let message = format!("write `{key} = OtherSystem`, or `{key} = [A, B]`");
                let others = systems(&meta).map_err(|_| Error::new(key.span(), message))?;
                let key = &key;
                rules.extend(others.into_iter().map(|other| Rule {
                    key: key.clone(),
                    other,
                }));
                false
            }
            "when" | "run_if" => {
                let message = "write `when = Phase::Playing`, or `run_if = path::to::function`";
                let value = meta.value().and_then(|it| it.parse());
                conditions.push((
                    key.clone(),
                    value.map_err(|_| Error::new(key.span(), message))?,
                ));
                false
            }
            key => return Err(meta.error(keys::misspelt(key, "system", &KEYS))),
        };
        if twice {
            return Err(meta.error(format!("`{key}` is given twice; remove one")));
        }
        Ok(())
    });
    if let Err(error) = parser.parse2(arguments) {
        errors.push(error);
    }

    let mut methods = Vec::new();
    for member in std::mem::take(&mut item.items) {
        match member {
            ImplItem::Fn(method) if takes_params(&method) => methods.push(method),
            other => item.items.push(other),
        }
    }
    let is_default_needed =
        name.is_some() || methods.is_empty() && rules.is_empty() && conditions.is_empty();
    Some(System {
        name: name.or_else(|| name_of(&item.self_ty)),
        is_default_needed,
        item,
        methods,
        rules,
        conditions,
        root,
    })
}

fn systems(meta: &ParseNestedMeta) -> Result<Vec<Type>> {
    let value = meta.value()?;
    if !value.peek(token::Bracket) {
        return Ok(vec![value.parse()?]);
    }
    let list;
    bracketed!(list in value);
    let list = list.parse_terminated(Type::parse, Token![,])?;
    Ok(list.into_iter().collect())
}

/// Whether a method is meant to take parameters, and not what the trait gives it.
fn takes_params(method: &ImplItemFn) -> bool {
    let types = params(method).map(|param| &*param.ty);
    let is_ours = |ty| {
        let names = [
            "View",
            "Res",
            "ResMut",
            "Option",
            "Commands",
            "Entities",
            "Index",
            "Prefabs",
            "Referrers",
            "On",
        ];
        last_segment(ty).is_some_and(|last| names.iter().any(|name| last.ident == name))
    };
    let name = &method.sig.ident;
    if name == "on_update" || name == "on_fixed_update" {
        types.clone().any(is_ours) || types.clone().all(|ty| last_segment(ty).is_some())
    } else {
        types.clone().any(is_ours)
    }
}

fn name_of(ty: &Type) -> Option<Name> {
    let ident = &last_segment(ty)?.ident;
    Some(Name {
        text: without_suffix(&plain(ident), &["System"]).to_owned(),
        span: ident.span(),
    })
}
