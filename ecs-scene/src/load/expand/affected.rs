//! Which prefabs a contribution changes, and in what order they can be flattened.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ecs_core::reflect::Problem;
use foldhash::{HashMap, HashSet};

use super::library::Library;
use crate::diagnostic::chain;
use crate::parse::Text;
use crate::prefab::{Part, Resolved, SourceView};

/// A prefab that is to be resolved anew.
pub(super) struct Affected<'a> {
    /// Its own, and then its former ones in order.
    pub names: Vec<Arc<str>>,
    pub definition: &'a Part,
    /// What the world has under one of the names.
    pub old: Option<&'a Resolved>,
    /// The definition and its patches. If all that is new is patches that come last, only those, to go over `old`.
    pub parts: Vec<&'a Part>,
}

impl<'a> Affected<'a> {
    /// Each `prefab` key in its parts.
    pub fn uses(&self) -> impl Iterator<Item = (&'a Part, Text)> {
        self.parts.iter().flat_map(|&part| {
            let index = part.file.index();
            index
                .family(part.node())
                .filter_map(move |node| Some((part, index.prefab_of(node)?)))
        })
    }
}

/// Whether a name that the world has will mean another prefab, or none. Any prefab may have used it.
pub(super) fn moves_a_name(view: SourceView, world: &Library) -> bool {
    view.own_names().any(|name| {
        let present = view.definition(name).map(|it| &it.name);
        world
            .find(name)
            .is_some_and(|old| present != old.names.first())
    })
}

/// The prefabs with the contribution's names or with `all`, and those that build on them, in the order of their definitions.
pub(super) fn affected<'a>(
    view: SourceView<'a>,
    world: &'a Library,
    all: bool,
) -> Vec<Affected<'a>> {
    let (mut found, mut renewed) = (BTreeMap::new(), HashSet::default());
    let has_patched = !view.sources.patched_by(view.own.order).is_empty();
    let names: Vec<_> = if all {
        view.names().collect()
    } else {
        view.own_names().collect()
    };
    let is_renewed = |name: &str| {
        all || has_patched || view.own.names.contains_key(name) || view.own.withdrawn.contains(name)
    };
    let mut pending = Vec::from_iter(names.into_iter().map(|name| (name, is_renewed(name))));
    while let Some((name, is_renewed)) = pending.pop() {
        let Some(definition) = view.definition(name) else {
            continue;
        };
        let (_, names) = found
            .entry((definition.rank, &definition.name))
            .or_insert_with(|| {
                pending.extend(
                    view.sources
                        .users(&definition.name)
                        .map(|user| (user, true)),
                );
                (definition, BTreeSet::new())
            });
        names.insert(name);
        renewed.extend(is_renewed.then_some(&definition.name));
    }
    let prefabs = found.into_values().map(|(definition, mut former)| {
        let name = &definition.name;
        let old = [name]
            .into_iter()
            .chain(former.iter().copied())
            .find_map(|it| world.find(it));
        former.extend(old.iter().filter(|_| !all).flat_map(|it| &it.names));
        former.remove(name);
        let names = Vec::from_iter([name].into_iter().chain(former).cloned());
        let comes_last = |name: &Arc<str>| {
            view.other_patches(name)
                .next_back()
                .is_none_or(|it| it.rank.0 < view.own.order)
        };
        let mut parts = Vec::from_iter(names.iter().flat_map(|it| view.own_patches(it)));
        if renewed.contains(name) || old.is_none() || !names.iter().all(comes_last) {
            parts.extend(
                names
                    .iter()
                    .flat_map(|it| view.other_patches(it))
                    .chain([definition]),
            );
        }
        parts.sort_by_key(|it| (it.is_patch, it.rank));
        Affected {
            names,
            definition,
            old,
            parts,
        }
    });
    prefabs.collect()
}

/// Orders the prefabs so that each follows those that it uses, and reports where none can.
pub(super) fn bases_first<'a>(
    prefabs: &[Affected<'a>],
    mut report: impl FnMut(&'a Part, Problem),
) -> Vec<usize> {
    #[derive(Clone, Copy)]
    enum Visit {
        Unseen,
        /// With its place in the chain.
        Open(usize),
        Done,
    }
    let names = prefabs
        .iter()
        .zip(0..)
        .flat_map(|(it, nth)| it.names.iter().map(move |name| (&**name, nth)));
    let numbers: HashMap<&str, usize> = names.collect();
    let (mut states, mut order) = (vec![Visit::Unseen; prefabs.len()], Vec::new());
    for first in 0..prefabs.len() {
        let mut open = Vec::new();
        if let Visit::Unseen = states[first] {
            states[first] = Visit::Open(0);
            open.push((first, prefabs[first].uses()));
        }
        while let Some((nth, uses)) = open.last_mut() {
            let Some((part, key)) = uses.next() else {
                states[*nth] = Visit::Done;
                order.push(*nth);
                open.pop();
                continue;
            };
            match numbers
                .get(part.file.text_of(key))
                .map(|&used| (used, states[used]))
            {
                Some((used, Visit::Unseen)) => {
                    states[used] = Visit::Open(open.len());
                    open.push((used, prefabs[used].uses()));
                }
                Some((_, Visit::Open(start))) => {
                    let cycle = &open[start..];
                    let names = chain(cycle.len() + 1, |nth| {
                        prefabs[cycle[nth % cycle.len()].0].names[0].to_string()
                    });
                    let problem =
                        Problem::error(key.span(), format!("the prefabs form a cycle: {names}"));
                    report(part, problem);
                }
                Some((_, Visit::Done)) | None => {}
            }
        }
    }
    order
}
