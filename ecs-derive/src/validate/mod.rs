//! The second stage: the rules that involve more than one token.

mod system;

use std::collections::HashSet;

use quote::ToTokens;
use syn::Type;
use syn::spanned::Spanned;

use crate::errors::Errors;
use crate::model::{Body, Derive, Group, GroupKind, Item, Name, Options};
use crate::naming;
use crate::parse::is_resource_key;
pub use system::system;

/// Keys that sit beside a component's fields in a file.
pub const RESERVED: [&str; 2] = ["_enabled", "_value"];

pub fn item(item: &Item, errors: &mut Errors) {
    if let Some(borrowed) = item.generics.lifetimes().next() {
        let message = "this type must own its data; remove the lifetime, and write `String` \
                       for `&str` or `Entity` for a reference to another entity";
        errors.at(borrowed.lifetime.span(), message);
    }
    match item.derive {
        Derive::Component => component(item, errors),
        Derive::Data => data(item, errors),
        Derive::Event => event(item, errors),
        Derive::Resource => resource(item, errors),
    }
    if item.options.has_own_format(item.derive) {
        format(item, errors);
    }
}

pub fn group(group: &Group, errors: &mut Errors) {
    let (allowed, message) = match group.kind {
        GroupKind::Query => (
            1,
            "a query borrows for one lifetime; use the first for every field",
        ),
        GroupKind::Bundle => (0, "a bundle owns its components; remove the lifetime"),
    };
    if let Some(extra) = group.generics.lifetimes().nth(allowed) {
        errors.at(extra.lifetime.span(), message);
    }
}

/// A resource takes `#[component(..)]` too, but not what is about entities.
fn resource(item: &Item, errors: &mut Errors) {
    let keys = item
        .options
        .keys
        .iter()
        .chain(item.fields().flat_map(|field| &field.options.keys));
    for key in keys.filter(|key| !is_resource_key(&key.to_string())) {
        errors.at(
            key.span(),
            format!("`{key}` does not apply to a resource; remove it"),
        );
    }
    if let Some(key) = item
        .options
        .key("state")
        .filter(|_| item.is_generic() || item.options.has("transient"))
    {
        errors.at(key.span(), "a state is saved under its name, so it cannot be generic or `transient`; remove that, or `state`");
    }
    if errors.is_empty() {
        component(item, errors);
    }
}

fn component(item: &Item, errors: &mut Errors) {
    let (options, noun) = (&item.options, item.derive.attribute());
    for name in spellings(&item.name, options) {
        if name.text.is_empty() {
            let message =
                format!("a {noun}'s name cannot be empty; write the name that scenes use");
            errors.at(name.span, message);
        }
    }
    distinct(spellings(&item.name, options), "name", errors);

    if let (Some(derived), Some(_)) = (item.derived_default, item.default_trigger()) {
        let message = "a field's `default = ...` already implements `Default` for this type; \
                       remove this derive";
        errors.at(derived, message);
    }

    for required in options.requires.iter().filter(|it| matches!(it, Type::Path(it) if it.path.is_ident("Self") || it.path.is_ident(&item.ident))) {
errors.at(required.span(), format!("{} cannot require itself; remove it from the list", item.ident));
}
    let not_in_a_file =
        ["serde", "version", "migrate", "migrate_entity"].map(|key| options.key(key));
    let migration = options.key("migrate").or(options.key("migrate_entity"));
    if options.has("transient") {
        if let Some(key) = not_in_a_file.into_iter().flatten().next() {
            let message =
                format!("a `transient` {noun} is never in a file; remove `{key}` or `transient`");
            errors.at(key.span(), message);
        }
    } else if let (Some(key), None | Some(1)) = (migration, options.version) {
        let message = format!("`{key}` never runs at version 1; write `version = 2, {key} = ...`");
        errors.at(key.span(), message);
    } else if options.has("serde") {
        left_to_serde(item, errors);
    }

    map_fields(item, errors);
    replication(item, errors);

    if let Some(key) = options.key("columns") {
        if !item.has_columns() {
            let message = "`columns` keeps an array for each named field of a struct; \
                           give the type such fields, or remove `columns`";
            errors.at(key.span(), message);
        } else if options.has("sparse") {
            let message = "`columns` is for walking a table's slices, and `sparse` keeps a type out \
                           of the tables; remove one of them";
            errors.at(key.span(), message);
        } else if options.has("serde") {
            let message = "`columns` never holds a whole value for `Serialize` to write; \
                           remove `serde`, and put `with = module` on the fields that need it";
            errors.at(key.span(), message);
        }
    }
}

/// A nested type travels whole, so its private field would leave the server.
fn data(item: &Item, errors: &mut Errors) {
    for key in item
        .fields()
        .flat_map(|it| ["private", "precision"].map(|key| it.options.key(key)))
        .flatten()
    {
        errors.at(key.span(), format!("a `Data` type is sent whole, so `{key}` belongs on the component's field that holds it"));
    }
}

fn replication(item: &Item, errors: &mut Errors) {
    let options = &item.options;
    if let Some(key) = options.key("replicate") {
        if options.has("transient") {
            errors.at(key.span(), "a `transient` type has no form in which to travel; remove `replicate` or `transient`");
        } else if matches!(&item.body, Body::Struct(it) if it.saved().count() > 64) {
            errors.at(
                key.span(),
                "a replicated type has at most 64 saved fields; move some into a `Data` type",
            );
        }
    }
    for group in item.field_groups() {
        let is_struct = matches!(item.body, Body::Struct(_)) && !options.has("serde");
        let keys = group.all.iter().flat_map(|it| {
            it.options
                .key("private")
                .into_iter()
                .chain(it.options.key("precision"))
        });
        for key in keys {
            if !options.has("replicate") {
                errors.at(
                    key.span(),
                    format!(
                        "`{key}` is for a replicated type; add `#[{}(replicate)]` to the type",
                        item.derive.attribute()
                    ),
                );
            } else if !is_struct
                || !group.are_named && (key == "private" || group.saved().count() > 1)
            {
                errors.at(
                    key.span(),
                    format!("`{key}` needs a named field of a struct that does not say `serde`"),
                );
            }
        }
    }
}

fn map_fields(item: &Item, errors: &mut Errors) {
    let Body::Struct(fields) = &item.body else {
        for key in item
            .fields()
            .filter_map(|it| it.options.key("radius"))
            .chain(item.options.key("position"))
        {
            errors.at(
                key.span(),
                format!("`{key}` needs a field that every value has; use it in a struct"),
            );
        }
        return;
    };
    for member in item.options.position.iter().flatten() {
        if fields.all.iter().all(|field| field.member != *member) {
            let message = format!(
                "{} has no field `{}`; name its two coordinates, as in `position(x, z)`",
                item.ident,
                member.to_token_stream()
            );
            return errors.at(member.span(), message);
        }
    }
}

/// With `#[component(serde)]`, our keys about the format would be ignored in silence.
fn left_to_serde(item: &Item, errors: &mut Errors) {
    let mut keys: Vec<_> = item.options.key("rename_all").into_iter().collect();
    if let Body::Enum(variants) = &item.body {
        keys.extend(variants.iter().flat_map(|variant| &variant.options.keys));
    }
    let writes_default = item.default_trigger().is_some();
    for field in item.fields() {
        let given = field.options.keys.iter();
        keys.extend(given.filter(|key| {
            !(writes_default && *key == "default"
                || ["radius", "private", "precision"]
                    .iter()
                    .any(|it| *key == it))
        }));
    }
    for key in keys {
        let message = format!(
            "with `#[{}(serde)]`, serde decides the format; move `{key}` into `#[serde(...)]`",
            item.derive.attribute()
        );
        errors.at(key.span(), message);
    }
}

fn event(item: &Item, errors: &mut Errors) {
    let options = &item.options;
    if let Some(key) = options
        .key("to_server")
        .or(options.key("to_clients"))
        .filter(|_| options.has("transient") || item.is_generic())
    {
        errors.at(key.span(), format!("an event travels under its name as JSON, so `{key}` does not go with `transient` or with generics"));
    }
    match (&item.body, options.key("name"), options.key("prefix")) {
        (Body::Enum(_), Some(key), _) => {
            let message = "each variant is an event with a name of its own; \
                           write `prefix = \"...\"` here, or put `name` on a variant";
            errors.at(key.span(), message);
        }
        (Body::Struct(_), Some(_), Some(key)) => {
            errors.at(key.span(), "`name` is the whole name; remove `prefix`");
        }
        _ => {}
    }
    if let (Body::Enum(_), Some(key)) = (&item.body, options.key("rename_all")) {
        let message = "a variant's name is in no payload; put `rename_all` on each variant";
        errors.at(key.span(), message);
    }
    let starred = "`*` is for patterns; write the name without it";
    if let Some(prefix) = options.prefix.as_ref().filter(|one| one.text.contains('*')) {
        return errors.at(prefix.span, starred);
    }
    let names = naming::events(item);
    for name in &names {
        if name.text.is_empty() {
            let message = "an event's name cannot be empty; write one like \"goal.scored\"";
            errors.at(name.span, message);
        } else if name.text.contains('*') {
            errors.at(name.span, starred);
        }
    }
    distinct(&names, "event", errors);
}

/// The fields and variants that are in a file.
fn format(item: &Item, errors: &mut Errors) {
    let mut check = |names: Vec<&Name>, what| {
        for name in &names {
            if item.derive != Derive::Event && RESERVED.contains(&name.text.as_str()) {
                let (text, attribute) = (&name.text, item.derive.attribute());
                let message = format!(
                    "scene files reserve the key \"{text}\"; choose another name, \
                     or write `#[{attribute}(rename = \"...\")]`"
                );
                errors.at(name.span, message);
            }
        }
        distinct(names, what, errors);
    };
    if let (Body::Enum(variants), false) = (&item.body, item.derive == Derive::Event) {
        let saved = variants.iter().filter(|variant| !variant.options.skip);
        let names = saved.flat_map(|variant| spellings(&variant.name, &variant.options));
        check(names.collect(), "variant");
    }
    let (named, unnamed): (Vec<_>, Vec<_>) =
        (item.saved_groups().into_iter()).partition(|group| group.are_named);
    for fields in named {
        let saved = fields.saved();
        let names = saved.flat_map(|field| spellings(&field.name, &field.options));
        check(names.collect(), "field");
    }
    for field in item
        .saved_groups()
        .into_iter()
        .flat_map(|group| group.saved())
    {
        if let (Type::Reference(reference), None) = (&field.ty, &field.options.with) {
            let message = format!(
                "a reference cannot be loaded; write an owned type such as `String`, \
                 or add `#[{}(skip)]`",
                item.derive.attribute()
            );
            errors.at(reference.and_token.span, message);
        }
    }
    for field in unnamed.into_iter().flat_map(|group| &group.all) {
        if let Some(name) = (field.options.rename.iter().chain(&field.options.aliases)).next() {
            let message = "a tuple's fields have no names in a file; \
                           remove this, or write a struct with named fields";
            errors.at(name.span, message);
        }
    }
}

fn spellings<'a>(name: &'a Name, options: &'a Options) -> impl Iterator<Item = &'a Name> {
    [name].into_iter().chain(&options.aliases)
}

fn distinct<'a>(names: impl IntoIterator<Item = &'a Name>, what: &str, errors: &mut Errors) {
    let mut seen = HashSet::new();
    for Name { text, span } in names {
        if !seen.insert(text) {
            let message = format!("the {what} {text:?} is already taken; rename or remove one");
            errors.at(*span, message);
        }
    }
}
