//! Reads the attributes of one type, variant or field.

use proc_macro2::{Span, TokenTree};
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, Ident, Lit, LitInt, LitStr, Member, Meta, Result, Token, Type, token,
};

use super::keys::{self, Place};
use crate::errors::Errors;
use crate::model::{Case, Derive, Fallback, Name, Options};

/// Reads the doc comment and our own attributes.
pub fn ours(attrs: &[Attribute], derive: Derive, place: Place, errors: &mut Errors) -> Options {
    let mut options = Options {
        doc: doc(attrs),
        ..Options::default()
    };
    // One type may be both a component and data, so each of the two reads the other's attribute.
    let spellings: &[Derive] = match derive {
        Derive::Event => &[Derive::Event],
        Derive::Component => &[Derive::Component, Derive::Data],
        Derive::Data | Derive::Resource => &[Derive::Component, Derive::Data, Derive::Resource],
    };
    for attr in attrs {
        let mut spellings = spellings.iter();
        let Some(&spelling) = spellings.find(|one| attr.path().is_ident(one.attribute())) else {
            continue;
        };
        let known = keys::ours(spelling, place);
        if !matches!(attr.meta, Meta::List(_)) {
            let (name, known) = (spelling.attribute(), known.join("`, `"));
            let message = format!("write `#[{name}(...)]` with any of `{known}`");
            errors.at(attr.path().span(), message);
            continue;
        }
        each_key(attr, errors, |key, meta| {
            if !known.iter().any(|known| key == known) {
                return Err(meta.error(keys::unknown(&key.to_string(), spelling, place)));
            }
            if key != "alias" && options.keys.contains(key) {
                return Err(meta.error(format!("`{key}` is given twice; remove one")));
            }
            // `Data` checks that the type of a component's key is a component.
            if !(derive == Derive::Data && spelling == Derive::Resource) {
                options.keys.push(key.clone());
            }
            read(&mut options, key, meta, place)
        });
    }
    options
}

/// Adds what `#[serde(..)]` says. Where both give a value, our own attribute wins.
pub fn add_serde(
    options: &mut Options,
    attrs: &[Attribute],
    derive: Derive,
    place: Place,
    errors: &mut Errors,
) {
    let mut theirs = Options::default();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("serde")) {
        each_key(attr, errors, |key, meta| {
            if !keys::serde(derive, place).iter().any(|known| key == known) {
                return Err(meta.error(keys::unsupported_serde(&key.to_string(), derive)));
            }
            // Two names, one for each direction: a save would not load again.
            if meta.input.peek(token::Paren) {
                return Err(meta.error(keys::unsupported_serde(&format!("{key}(..)"), derive)));
            }
            if key == "default" && meta.input.peek(Token![=]) {
                theirs.default = Some(Fallback::Call(path(key, meta)?));
                return Ok(());
            }
            read(&mut theirs, key, meta, place)
        });
    }
    options.rename = options.rename.take().or(theirs.rename);
    options.rename_all = options.rename_all.or(theirs.rename_all);
    options.default = options.default.take().or(theirs.default);
    options.with = options.with.take().or(theirs.with);
    options.skip |= theirs.skip;
    for alias in theirs.aliases {
        if !options.aliases.iter().any(|ours| ours.text == alias.text) {
            options.aliases.push(alias);
        }
    }
}

fn each_key(
    attr: &Attribute,
    errors: &mut Errors,
    mut read: impl FnMut(&Ident, &ParseNestedMeta) -> Result<()>,
) {
    let result = attr.parse_nested_meta(|meta| {
        if let Err(error) = read(&key_of(&meta), &meta) {
            errors.push(error);
            // The keys that follow still count: `transient` decides what else is a mistake.
            while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
                meta.input.parse::<TokenTree>()?;
            }
        }
        Ok(())
    });
    if let Err(error) = result {
        errors.push(error);
    }
}

/// The key as one word; of a path, its last.
pub fn key_of(meta: &ParseNestedMeta) -> Ident {
    let last = meta.path.segments.last();
    last.map_or_else(
        || Ident::new("_", Span::call_site()),
        |last| last.ident.clone(),
    )
}

fn read(options: &mut Options, key: &Ident, meta: &ParseNestedMeta, place: Place) -> Result<()> {
    match key.to_string().as_str() {
        "name" => options.name = Some(text(key, meta)?),
        "prefix" => options.prefix = Some(text(key, meta)?),
        "rename" => options.rename = Some(text(key, meta)?),
        "alias" => options.aliases.push(text(key, meta)?),
        "rename_all" => options.rename_all = Some(case(&text(key, meta)?)?),
        "with" => options.with = Some(path(key, meta)?),
        "migrate" => options.migrate = Some(path(key, meta)?),
        "on_dead" => options.on_dead = Some(on_dead(&path(key, meta)?)?),
        "migrate_entity" => options.migrate_entity = Some(path(key, meta)?),
        "crate" => options.root = Some(path(key, meta)?),
        "requires" => options.requires = types(key, meta)?,
        "position" => options.position = Some(coordinates(key, meta)?),
        "precision" => options.precision = Some(precision(key, &value(key, meta)?)?),
        "version" => options.version = Some(version(&value(key, meta)?)?),
        "default" if place == Place::Field && meta.input.peek(Token![=]) => {
            options.default = Some(Fallback::Value(value(key, meta)?));
        }
        flag => {
            if !meta.input.is_empty() && !meta.input.peek(Token![,]) {
                return Err(meta.error(match (flag, place) {
                    ("default", Place::Field) => "write `default = value`".to_owned(),
                    _ => format!("`{flag}` takes no value here; write `{flag}` alone"),
                }));
            }
            options.skip |= flag == "skip";
            if flag == "default" {
                options.default = Some(Fallback::Trait);
            }
        }
    }
    Ok(())
}

fn value<T: Parse>(key: &Ident, meta: &ParseNestedMeta) -> Result<T> {
    let input = meta.value().map_err(|_| expected(key, key.span()))?;
    let span = if input.is_empty() {
        key.span()
    } else {
        input.span()
    };
    input.parse().map_err(|_| expected(key, span))
}

fn expected(key: &Ident, span: Span) -> Error {
    let example = keys::example(&key.to_string());
    Error::new(span, format!("write `{key} = {example}`"))
}

pub fn text(key: &Ident, meta: &ParseNestedMeta) -> Result<Name> {
    Ok(Name::from(&value::<LitStr>(key, meta)?))
}

/// A path, bare or in quotes as serde has it.
pub fn path<T: Parse>(key: &Ident, meta: &ParseNestedMeta) -> Result<T> {
    if meta.input.peek2(LitStr) {
        let quoted: LitStr = value(key, meta)?;
        quoted.parse().map_err(|_| expected(key, quoted.span()))
    } else {
        value(key, meta)
    }
}

fn types(key: &Ident, meta: &ParseNestedMeta) -> Result<Vec<Type>> {
    if !meta.input.peek(token::Paren) {
        return Err(Error::new(key.span(), format!("write `{key}(A, B)`")));
    }
    let list;
    syn::parenthesized!(list in meta.input);
    Ok(list
        .parse_terminated(Type::parse, Token![,])?
        .into_iter()
        .collect())
}

fn coordinates(key: &Ident, meta: &ParseNestedMeta) -> Result<[Member; 2]> {
    if meta.input.is_empty() || meta.input.peek(Token![,]) {
        return Ok(["x", "y"].map(|name| Ident::new(name, key.span()).into()));
    }
    let two_fields = || -> Result<Vec<Member>> {
        let list;
        syn::parenthesized!(list in meta.input);
        Ok(Vec::from_iter(
            list.parse_terminated(Member::parse, Token![,])?,
        ))
    };
    let fields = two_fields().ok().and_then(|it| it.try_into().ok());
    fields.ok_or_else(|| {
        Error::new(
            key.span(),
            "write `position` for the fields `x` and `y`, or name two, as in `position(x, z)`",
        )
    })
}

fn precision(key: &Ident, number: &Lit) -> Result<f64> {
    let parsed = match number {
        Lit::Float(it) => it.base10_parse().ok(),
        Lit::Int(it) => it.base10_parse().ok(),
        _ => None,
    };
    parsed
        .filter(|it: &f64| it.is_normal() && *it > 0.0)
        .ok_or_else(|| expected(key, number.span()))
}

fn version(number: &LitInt) -> Result<u32> {
    match number.base10_parse() {
        Ok(version @ 1..) => Ok(version),
        _ => Err(Error::new(
            number.span(),
            "versions are `u32`s that start at 1; write `version = 2` for the first change",
        )),
    }
}

fn on_dead(action: &Ident) -> Result<Ident> {
    let variant = match action.to_string().as_str() {
        "clear" => "Clear",
        "remove" => "Remove",
        "destroy" => "Destroy",
        _ => {
            return Err(Error::new(
                action.span(),
                "write `clear`, `remove` or `destroy`",
            ));
        }
    };
    Ok(Ident::new(variant, action.span()))
}

fn case(rule: &Name) -> Result<Case> {
    let found = Case::ALL.iter().find(|(name, _)| *name == rule.text);
    found.map(|&(_, case)| case).ok_or_else(|| {
        let known = Case::ALL.map(|(name, _)| name).join("\", \"");
        Error::new(rule.span, format!("write one of \"{known}\""))
    })
}

fn doc(attrs: &[Attribute]) -> String {
    let mut lines = Vec::new();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("doc")) {
        if let Meta::NameValue(pair) = &attr.meta
            && let Expr::Lit(literal) = &pair.value
            && let Lit::Str(text) = &literal.lit
        {
            let text = text.value();
            lines.push(text.strip_prefix(' ').unwrap_or(&text).to_owned());
        }
    }
    lines.join("\n").trim().to_owned()
}
