//! What the component names of a scene stand for, and at which version each was written.

use std::rc::Rc;

use ecs_core::__private::entity_migration;
use ecs_core::ComponentType;
use ecs_core::format::{Lookup, Problem};
use foldhash::HashMap;

use super::entry::Entry;
use super::inherit::Inheritance;
use super::migrate_entity;
use crate::diagnostic::{clipped, quoted};
use crate::scene::{ComponentNode, EntityNode, Scene, Version};

const UNLINKED: &str =
    "if another crate defines it, make sure that it is linked: `use that_crate as _;`";

/// The scene's own `componentVersions`, where an entity's number would stand.
const WHOLE_SCENE: usize = usize::MAX;

/// What is known of one component, under all of its spellings.
#[derive(Clone, Default)]
struct State<'s> {
    /// The entity that had it last, and where.
    used: Option<(usize, &'s ComponentNode)>,
    /// The `componentVersions` that named it last, and its entry there.
    stated: Option<(usize, &'s Version)>,
    version: Option<u32>,
}

/// Each name is looked up once for the whole scene, and every check costs the same per entity.
pub(super) struct ComponentTable<'s> {
    scene: &'s Scene,
    /// For each spelling, its meaning and its index in `states`.
    spellings: Vec<(Lookup, usize)>,
    states: Vec<State<'s>>,
    inheritance: Rc<Inheritance<'s>>,
    /// Whether any of the types has a `migrate_entity`.
    migrates_entities: bool,
    /// Whether a component was written by a newer version of the program.
    pub has_newer: bool,
}

impl<'s> ComponentTable<'s> {
    pub fn new(scene: &'s Scene, problems: &mut Vec<Problem>) -> Self {
        let index = scene.index();
        let mut first_spelling = HashMap::default();
        let spellings = index.component_names.iter().enumerate();
        let spellings = spellings.map(|(nth, name)| match ComponentType::lookup(name) {
            found @ Lookup::Found(known) => (found, *first_spelling.entry(known).or_insert(nth)),
            other => (other, nth),
        });
        // A save leaves version 1 unsaid.
        let state = State {
            version: index.is_save.then_some(1),
            ..State::default()
        };
        let mut table = Self {
            scene,
            spellings: spellings.collect(),
            states: vec![state; index.component_names.len()],
            inheritance: Rc::new(Inheritance::new(scene)),
            migrates_entities: false,
            has_newer: false,
        };
        let mut types = table
            .spellings
            .iter()
            .filter_map(|(lookup, _)| known(lookup));
        table.migrates_entities = types.any(|known| entity_migration(known).is_some());
        for version in &index.versions {
            table.state_version((WHOLE_SCENE, ""), version, problems);
            table.states[table.spellings[version.name].1].version = Some(version.number);
        }
        table
    }

    /// Fills `entries` with those components of the nth entity that can be read, and reports on
    /// the others. Call it once for an entity.
    pub fn entries(
        &mut self,
        nth: usize,
        entries: &mut Vec<Entry<'s>>,
        problems: &mut Vec<Problem>,
    ) {
        let (scene, entity) = (self.scene, &self.scene.index().entities[nth]);
        let first = problems.len();
        self.written(nth, (entity, scene.text_of(entity.key)), entries, problems);
        if let Some(template) = scene.index().template_of(nth) {
            if self.migrates_entities {
                migrate_entity::refuse(entries, problems);
            }
            self.inheritance.add(nth, template, entries);
        } else if self.migrates_entities {
            migrate_entity::apply(entries, problems, first);
        }
    }

    /// The same for what the file itself says of an entity or a prefab. Each has its own `nth`.
    #[inline]
    pub fn written<'e>(
        &mut self,
        nth: usize,
        (entity, label): (&'s EntityNode, &'e str),
        entries: &mut Vec<Entry<'e>>,
        problems: &mut Vec<Problem>,
    ) where
        's: 'e,
    {
        let (scene, index) = (self.scene, self.scene.index());
        for version in entity.versions() {
            self.state_version((nth, label), version, problems);
        }
        entries.clear();
        for node in index.components_of(entity) {
            let (lookup, state) = &self.spellings[node.name()];
            let state = &mut self.states[*state];
            let own_version = state.stated.filter(|(owner, _)| *owner == nth);
            let version = own_version.map_or(state.version, |(_, own)| Some(own.number));
            let entry = Entry::written(scene, label, node, known(lookup), version);
            if let Some((_, first)) = state.used.filter(|(owner, _)| *owner == nth) {
                let message = format!("duplicate component {}", quoted(entry.name));
                let problem = Problem::error(node.key(), message).with_related(first.key());
                problems.push(problem.with_path(entry.path()));
                continue;
            }
            state.used = Some((nth, node));
            match lookup {
                // That has been reported where the version is stated.
                Lookup::Found(known) if entry.version > Some(known.version()) => {}
                Lookup::Found(_) => entries.push(entry),
                Lookup::Refused(why) => {
                    problems.push(Problem::error(node.key(), why.as_str()).with_path(entry.path()));
                }
                lookup => {
                    problems.push(unknown("component", &entry, lookup));
                    entries.push(entry);
                }
            }
        }
    }

    fn state_version(
        &mut self,
        (owner, label): (usize, &str),
        version: &'s Version,
        problems: &mut Vec<Problem>,
    ) {
        let scene = self.scene;
        let name = &scene.index().component_names[version.name];
        let path = || match owner {
            WHOLE_SCENE => format!("componentVersions.{}", clipped(name)),
            _ => format!("{}.componentVersions.{}", clipped(label), clipped(name)),
        };
        let (lookup, state) = &self.spellings[version.name];
        let stated = &mut self.states[*state].stated;
        if let Some((_, first)) = stated.filter(|(earlier, _)| *earlier == owner) {
            let problem = Problem::error(
                version.key.clone(),
                format!("duplicate key {}", quoted(name)),
            );
            problems.push(problem.with_related(first.key.clone()).with_path(path()));
            return;
        }
        *stated = Some((owner, version));
        if let Some(problem) = known(lookup).and_then(|known| newer(known, version)) {
            self.has_newer = true;
            problems.push(problem.with_path(path()));
        }
    }
}

/// The error for a version that this program cannot read, if it is one.
pub(super) fn newer(known: ComponentType, version: &Version) -> Option<Problem> {
    (version.number > known.version()).then(|| {
        let message = format!(
            "the file has version {} of {}, but this program reads only up to version {}",
            version.number,
            known.name(),
            known.version()
        );
        let help = "open it with a newer version of the program".to_owned();
        Problem::error(version.key.clone(), message).with_help(help)
    })
}

fn known(lookup: &Lookup) -> Option<ComponentType> {
    match lookup {
        Lookup::Found(known) => Some(*known),
        _ => None,
    }
}

#[cold]
pub(super) fn unknown(what: &str, entry: &Entry, lookup: &Lookup) -> Problem {
    let message = format!("unknown {what} {}", quoted(entry.name()));
    let (span, path) = entry.place();
    let warning = Problem::warning(span, message).with_path(path);
    match lookup {
        Lookup::Unknown { suggestion, .. } if suggestion.is_some() => {
            warning.with_suggestion(suggestion.clone())
        }
        _ => warning.with_help(UNLINKED.to_owned()),
    }
}
