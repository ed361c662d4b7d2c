//! The walk over the entities in a value's fields, skipped ones too.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{GenericArgument, GenericParam, PathArguments, Type};

use super::layout::forms;
use super::types::{self, mentions};
use crate::model::{Derive, Field, Item};

/// The containers that a route can pass through, with how many of their parameters are contents.
/// A type of the user's under one of these names has no such route, and takes the next candidate.
const CONTAINERS: [(&str, usize); 15] = [
    ("Option", 1),
    ("Box", 1),
    ("Vec", 1),
    ("VecDeque", 1),
    ("LinkedList", 1),
    ("BinaryHeap", 1),
    ("Reverse", 1),
    ("OnceLock", 1),
    ("HashSet", 1),
    ("BTreeSet", 1),
    ("Mutex", 1),
    ("RwLock", 1),
    ("HashMap", 2),
    ("BTreeMap", 2),
    ("Result", 2),
];

/// An `Option` of the type's `Walker`: its own `MapEntities` if it has that, and else the derived one.
pub fn walker(item: &Item) -> TokenStream {
    // Of a generic type, only an instance can be asked whether it has the trait.
    let checks = walk_conditions(item)
        .into_iter()
        .filter(|_| item.is_generic())
        .map(|(condition, _)| quote!(::core::assert!(#condition, #UNWALKABLE);));
    let derived = match bodies(item) {
        _ if item.options.has("serde") => quote!(__p::WalkProbe::<Self, __p::ThroughJson>::WALKER),
        Some((each, map)) => super::option(Some(quote! {
            __p::Walker { each: |__this, __visit| #each, map: |__this, __mapper| #map }
        })),
        None => super::option(None),
    };
    quote! {
        match __p::WalkProbe::<Self, __p::Own>::WALKER {
            ::core::option::Option::None => { #(#checks)* #derived }
            __own => __own,
        }
    }
}

const UNWALKABLE: &str = "a copy of this field would keep the entities of the original, since nothing can walk its type; \
                          wrap that in a type of your own, and implement `MapEntities` for it";

/// A compile error for each unsaved field that spells `Entity` where the walk cannot reach.
pub fn require_walks(item: &Item) -> TokenStream {
    let own = types::own(item);
    let checks = walk_conditions(item)
        .into_iter()
        .filter(|_| !item.is_generic())
        .map(|(condition, field)| {
            let condition = match item.derive {
                Derive::Data => condition,
                _ => quote!(__p::WalkProbe::<#own, __p::Own>::EXISTS || #condition),
            };
            super::require(condition, field.name.span, UNWALKABLE)
        });
    checks.collect()
}

/// For each such field, a constant that says whether the walk reaches all of them.
fn walk_conditions(item: &Item) -> Vec<(TokenStream, &Field)> {
    let is_transient = item.options.has("transient");
    let unsaved = item.fields().filter(|it| {
        (it.options.skip || is_transient) && matches!(item.derive, Derive::Component | Derive::Data)
    });
    let condition = |field: &Field| {
        let (ty, mut leaves, mut pending) = (&field.ty, Vec::new(), vec![&field.ty]);
        while let Some(ty) = pending.pop() {
            match contents(ty) {
                Some(contents) => pending.extend(contents),
                None => leaves.extend(types::wraps_entity(ty).then_some(ty)),
            }
        }
        let exists = |ty| quote!(__p::WalkProbe::<#ty, __p::Own>::EXISTS);
        let (whole, leaves) = (exists(ty), Vec::from_iter(leaves.into_iter().map(exists)));
        let route = (contents(ty).is_some() && types::wraps_entity(ty) && !types::is_plain(ty))
            .then(|| {
                let route = route(item, ty, false);
                quote!(__p::WalkProbe::<#ty, #route>::EXISTS)
            });
        let parts = Vec::from_iter(leaves.into_iter().chain(route));
        (!parts.is_empty()).then(|| quote!((#whole || #(#parts)&&*)))
    };
    unsaved
        .filter_map(|field| Some((condition(field)?, field)))
        .collect()
}

/// The methods of `MapEntities`.
pub fn methods(item: &Item) -> TokenStream {
    let (each, map) = bodies(item).unwrap_or_default();
    quote! {
        #[inline]
        fn for_each_entity(&self, __visit: &mut dyn ::core::ops::FnMut(__root::Entity)) {
            let __this = self;
            #each
        }
        #[inline]
        fn map_entities(&mut self, __mapper: &mut __p::EntityMapper) {
            let __this = self;
            #map
        }
    }
}

/// What each half of the walk does with `__this`, unless no field can hold an entity.
fn bodies(item: &Item) -> Option<(TokenStream, TokenStream)> {
    let (mut each, mut map) = (TokenStream::new(), TokenStream::new());
    for (path, fields) in types::patterns(item) {
        let fields: Vec<_> = fields
            .all
            .iter()
            .filter(|it| may_hold_entities(item, it))
            .collect();
        if fields.is_empty() {
            continue;
        }
        let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
        let walkers: Vec<_> = fields
            .iter()
            .map(|field| field_walker(item, field))
            .collect();
        if item.is_packed {
            // Its fields cannot be borrowed, so they are copied out and back.
            return Some((
                quote!({ #((#walkers.each)(&{ __this.#members }, __visit);)* }),
                quote!({ #(
                    let mut __field = __this.#members;
                    (#walkers.map)(&mut __field, __mapper);
                    __this.#members = __field;
                )* }),
            ));
        }
        let bindings = Vec::from_iter((0..fields.len()).map(|nth| format_ident!("__field{nth}")));
        let pattern = quote!(#path { #(#members: #bindings,)* .. });
        each.extend(quote!(#pattern => { #((#walkers.each)(#bindings, __visit);)* }));
        map.extend(quote!(#pattern => { #((#walkers.map)(#bindings, __mapper);)* }));
    }
    let whole = |arms| quote!(match __this { #arms #[allow(unreachable_patterns)] _ => {} });
    (!each.is_empty()).then(|| (whole(each), whole(map)))
}

fn may_hold_entities(item: &Item, field: &Field) -> bool {
    let spells_entity = mentions(&field.ty, &format_ident!("Entity"));
    if item.is_packed {
        return spells_entity;
    }
    let is_empty = types::is_phantom(&field.ty) || types::is_plain(&field.ty) && !spells_entity;
    !is_empty || field.options.with.is_some()
}

/// A constant `Walker` of the field's type.
fn field_walker(item: &Item, field: &Field) -> TokenStream {
    let (ty, forms) = (&field.ty, forms(item));
    let mut values = forms.iter().flat_map(|form| &form.values);
    let saved = values.find(|value| std::ptr::eq(value.field, field));
    let saved = saved.filter(|_| item.options.has_own_format(item.derive));
    if let Some(adapter) = saved
        .filter(|_| field.options.with.is_some())
        .map(|it| &it.adapter)
    {
        let written = quote!(&#adapter::<_, Self>(&*__value, ::core::marker::PhantomData));
        return quote!(const { __p::Walker::<#ty> {
            each: |__value, __visit| __p::for_each_written(#written, __visit),
            map: |__value, __mapper| {
                let __read = __p::read_mapped::<#adapter<#ty, Self>>(#written, __mapper);
                if let ::core::option::Option::Some(__read) = __read {
                    *__value = __read.0;
                }
            },
        } });
    }
    let routes = [
        Some(quote!(__p::Own)),
        contents(ty).map(|_| route(item, ty, saved.is_some())),
        saved.map(|_| quote!(__p::ThroughJson)),
    ];
    let routes = routes.into_iter().flatten();
    quote!(const { __p::Walker::first([#(__p::WalkProbe::<#ty, #routes>::WALKER),*]) })
}

/// The way through a type as it is spelt.
fn route(item: &Item, ty: &Type, is_saved: bool) -> TokenStream {
    if let Some(contents) = contents(ty) {
        let routes = contents.into_iter().map(|ty| route(item, ty, is_saved));
        return quote!((#(#routes,)*));
    }
    // A constant in a type cannot depend on a generic parameter.
    if item
        .generics
        .params
        .iter()
        .any(|it| mentions(ty, name_of(it)))
    {
        return quote!(__p::Leaf<false, #is_saved>);
    }
    quote!(__p::Leaf<{ __p::WalkProbe::<#ty, __p::Own>::EXISTS }, #is_saved>)
}

fn name_of(parameter: &GenericParam) -> &Ident {
    match parameter {
        GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
        GenericParam::Type(parameter) => &parameter.ident,
        GenericParam::Const(parameter) => &parameter.ident,
    }
}

/// The types that a container holds, if the type is spelt as one.
fn contents(ty: &Type) -> Option<Vec<&Type>> {
    match ty {
        Type::Array(array) => Some(vec![&array.elem]),
        Type::Slice(slice) => Some(vec![&slice.elem]),
        Type::Tuple(tuple) if !tuple.elems.is_empty() => Some(tuple.elems.iter().collect()),
        Type::Group(group) => contents(&group.elem),
        Type::Paren(paren) => contents(&paren.elem),
        Type::Path(path) if path.qself.is_none() => {
            let last = path.path.segments.last()?;
            let &(_, count) = CONTAINERS.iter().find(|(name, _)| last.ident == name)?;
            let PathArguments::AngleBracketed(arguments) = &last.arguments else {
                return None;
            };
            let types = arguments
                .args
                .iter()
                .take(count)
                .map(|argument| match argument {
                    GenericArgument::Type(ty) => Some(ty),
                    _ => None,
                });
            types.collect()
        }
        _ => None,
    }
}
