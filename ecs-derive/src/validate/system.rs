//! The rules of `#[system]`.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{ImplItemFn, ReceiverKind, ReturnType, Type};

use crate::errors::Errors;
use crate::model::{System, params};
use crate::naming::last_segment;

pub fn system(system: &System, errors: &mut Errors) {
    let own = &system.item.self_ty;
    if system.is_default_needed {
        if let Some(parameter) = system.item.generics.params.first() {
            let message = "a scene cannot choose a system's parameters; implement `System` for one \
                           concrete type, or remove `#[system]` and call `world.add_system`";
            errors.at(parameter.span(), message);
        }
        match &system.name {
            Some(name) if name.text.is_empty() => {
                let message = "write the scene name of the component that starts this system";
                errors.at(name.span, message);
            }
            Some(_) => {}
            None => {
                let message =
                    "this type has no name for a scene to use; write `#[system(name = \"...\")]`";
                errors.at(own.span(), message);
            }
        }
    }
    let text = |ty: &Type| ty.to_token_stream().to_string();
    let name = last_segment(own).map_or("the system".to_owned(), |last| last.ident.to_string());
    for rule in &system.rules {
        if [text(own), "Self".to_owned()].contains(&text(&rule.other)) {
            let message = format!("{name} cannot run {} itself; name another system", rule.key);
            errors.at(rule.other.span(), message);
        }
    }
    for one in &system.methods {
        method(one, &name, errors);
    }
}

fn method(method: &ImplItemFn, system: &str, errors: &mut Errors) {
    let signature = &method.sig;
    let (name, span) = (&signature.ident, signature.ident.span());
    let place = format!("`{name}` of {system}");
    if name != "on_update" && name != "on_fixed_update" {
        let message = format!(
            "{place} cannot take these parameters, which are for `on_update` and \
             `on_fixed_update`; call `run` on the world inside it"
        );
        return errors.at(span, message);
    }
    let receiver = signature.receiver().map(|receiver| &receiver.kind);
    if !matches!(
        receiver,
        Some(ReceiverKind::Reference(_, _, Some(_)) | ReceiverKind::Typed(..))
    ) {
        errors.at(span, format!("{place} must take `&mut self` first"));
    }
    if let Some(parameter) = signature.generics.params.first() {
        let message = format!("{place} cannot be generic; remove this, and leave lifetimes out");
        errors.at(parameter.span(), message);
    }
    if signature.asyncness.is_some() || matches!(signature.output, ReturnType::Type(..)) {
        let message = format!(
            "nothing receives a result or a future from {place}; handle it inside, or emit an event"
        );
        errors.at(span, message);
    }
    for param in params(method) {
        if last_segment(&param.ty).is_some_and(|last| last.ident == "On") {
            let message = format!(
                "{place} runs on each update, so it cannot take `On`; pass a function that takes it to `add_system`"
            );
            errors.at(param.ty.span(), message);
        }
        if let Type::Reference(reference) = &*param.ty {
            let is_world = last_segment(&reference.elem).is_some_and(|last| last.ident == "World");
            let fix = if is_world {
                "take `&mut World` and `dt` alone, and call `world.run` inside"
            } else {
                "write `Res<T>` or `ResMut<T>` for a resource, and `View<&T>` for components"
            };
            let name = match &*param.pat {
                syn::Pat::Ident(pattern) => format!("`{}`", pattern.ident),
                _ => "this".to_owned(),
            };
            let message = format!("in {place}, {name} cannot be a reference; {fix}");
            errors.at(param.ty.span(), message);
        }
    }
}
