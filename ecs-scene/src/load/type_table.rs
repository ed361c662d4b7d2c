//! What the names of a scene's components or resources stand for, and at which version each was
//! written.

use ecs_core::reflect::{Lookup, Problem, ValueType};
use ecs_core::scene_support::migrations;
use foldhash::{HashMap, HashSet};

use super::entry::Entry;
use crate::diagnostic::{clipped, quoted};
use crate::parse::{ComponentNode, EntityNode, RESOURCE_VERSION, Scene, Version};

const UNLINKED: &str =
    "if another crate defines it, make sure that it is linked: `use that_crate as _;`";

/// The scene's own `componentVersions`, where an entity's number would stand.
const WHOLE_SCENE: usize = usize::MAX;

/// What is known of one type, under all of its spellings.
#[derive(Clone, Default)]
struct TypeUse<'s> {
    /// The entity that had it last, and where.
    used: Option<(usize, &'s ComponentNode)>,
    /// The `componentVersions` that named it last, and its entry there.
    stated: Option<(usize, &'s Version)>,
    version: Option<u32>,
    /// Whether a migration from a version that the file does not state has been looked into.
    is_judged: bool,
}

/// Each name is looked up once for the whole scene, and every check costs the same per entity.
pub(crate) struct TypeTable<'s> {
    scene: &'s Scene,
    /// For each spelling, its meaning and its index in `states`.
    spellings: Vec<(Lookup, usize)>,
    states: Vec<TypeUse<'s>>,
    /// What messages call a value.
    kind: &'static str,
    /// Whether any of the types has a `migrate_entity`.
    pub migrates_entities: bool,
    /// Whether a value was written by a newer version of the program.
    pub has_newer: bool,
}

impl<'s> TypeTable<'s> {
    pub fn of_components(scene: &'s Scene, problems: &mut Vec<Problem>) -> Self {
        let lookup = |name: &'s str| (Lookup::component(name), name);
        Self::new(
            scene,
            "component",
            lookup,
            scene.index().versions.iter(),
            problems,
        )
    }

    pub fn of_resources(scene: &'s Scene, problems: &mut Vec<Problem>) -> Self {
        let lookup = |name: &'s str| {
            let name = name.strip_prefix(RESOURCE_VERSION).unwrap_or(name);
            (Lookup::resource(name), name)
        };
        let (index, mut seen) = (scene.index(), HashSet::default());
        // The same spelling twice has been reported with the versions of components.
        let versions = index.versions.iter().filter(|version| {
            index.component_names[version.name].starts_with(RESOURCE_VERSION)
                && seen.insert(version.name)
        });
        Self::new(scene, "resource", lookup, versions, problems)
    }

    fn new(
        scene: &'s Scene,
        kind: &'static str,
        lookup: impl Fn(&'s str) -> (Lookup, &'s str),
        versions: impl Iterator<Item = &'s Version>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let index = scene.index();
        let mut first_spelling = HashMap::default();
        let spellings = index.component_names.iter().enumerate().map(|(nth, name)| {
            let (lookup, name) = lookup(name);
            let first = *first_spelling
                .entry(lookup.found().ok_or(name))
                .or_insert(nth);
            (lookup, first)
        });
        // A save leaves version 1 unsaid.
        let state = TypeUse {
            version: index.is_save.then_some(1),
            ..TypeUse::default()
        };
        let mut table = Self {
            scene,
            spellings: spellings.collect(),
            states: vec![state; index.component_names.len()],
            kind,
            migrates_entities: false,
            has_newer: false,
        };
        let mut types = table
            .spellings
            .iter()
            .filter_map(|(lookup, _)| lookup.found());
        table.migrates_entities = types.any(|known| migrations(known).1.is_some());
        for version in versions {
            table.state_version((WHOLE_SCENE, ""), version, problems);
            table.states[table.spellings[version.name].1].version = version.number;
        }
        table
    }

    /// Fills `entries` with those components that an entity or a prefab writes and that can be read,
    /// and reports on the others. Each has its own `nth`.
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
        for version in entity.versions() {
            self.state_version((nth, label), version, problems);
        }
        self.list(
            nth,
            (self.scene.index().components_of(entity), label),
            entries,
            problems,
        );
    }

    /// The same for any list of values.
    #[inline]
    pub fn list<'e>(
        &mut self,
        nth: usize,
        (nodes, label): (&'s [ComponentNode], &'e str),
        entries: &mut Vec<Entry<'e>>,
        problems: &mut Vec<Problem>,
    ) where
        's: 'e,
    {
        let scene = self.scene;
        entries.clear();
        for node in nodes {
            let (lookup, state) = &self.spellings[node.name()];
            let state = &mut self.states[*state];
            let own_version = state.stated.filter(|(owner, _)| *owner == nth);
            let version = own_version.map_or(state.version, |(_, own)| own.number);
            let entry = Entry::written(scene, label, node, lookup.found(), version);
            if let Some((_, first)) = state.used.filter(|(owner, _)| *owner == nth) {
                let message = format!("duplicate {} {}", self.kind, quoted(entry.name));
                let problem = Problem::error(node.key(), message).with_related(first.key());
                problems.push(problem.with_path(entry.path()));
                continue;
            }
            state.used = Some((nth, node));
            match lookup {
                // That has been reported where the version is stated.
                Lookup::Found(known) if entry.version > Some(known.version()) => {}
                Lookup::Found(known) => {
                    if scene.index().lacks_saved_keys
                        && state.stated.is_none()
                        && !std::mem::replace(&mut state.is_judged, true)
                    {
                        problems.extend(doubtful_migration(*known, &entry));
                    }
                    entries.push(entry);
                }
                Lookup::Refused(why) => {
                    problems.push(Problem::error(node.key(), why.as_str()).with_path(entry.path()));
                }
                lookup => {
                    problems.push(unknown(self.kind, &entry, lookup));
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
        if let Some(problem) = lookup.found().and_then(|known| newer(known, version)) {
            self.has_newer = true;
            problems.push(problem.with_path(path()));
        }
        if let Some(known) = lookup
            .found()
            .filter(|&it| version.number.is_none() && has_migration(it))
        {
            let message = format!(
                "this is taken as version {} of {known}, with no migration: it comes from \
                 a hand-written file, through a program that lacked the type",
                known.version()
            );
            let help = "if that file was written for an earlier version, put its number in the place of `null`";
            problems.push(
                Problem::warning(version.key.clone(), message)
                    .with_path(path())
                    .with_help(help.to_owned()),
            );
        }
    }
}

fn has_migration(known: ValueType) -> bool {
    known.version() > 1 && !matches!(migrations(known), (None, None))
}

/// The warning for a migration in a file that says that it is a save, and that a person seems to have written.
fn doubtful_migration(known: ValueType, entry: &Entry) -> Option<Problem> {
    (entry.scene.index().format_version == Some(1) && has_migration(known)).then(|| {
        let message = format!(
            "{known} is migrated from version 1, since \"formatVersion\": 1 marks a save; \
             but this file lacks \"tags\" or \"components\" where a save has them"
        );
        let help = format!(
            "in a level, remove \"formatVersion\" or write 2; to keep the migration, \
             write \"componentVersions\": {{ \"{known}\": 1 }}"
        );
        let (span, path) = entry.place();
        Problem::warning(span, message)
            .with_path(path)
            .with_help(help)
    })
}

/// The error for a version that this program cannot read, if it is one.
fn newer(known: ValueType, version: &Version) -> Option<Problem> {
    version
        .number
        .filter(|&it| it > known.version())
        .map(|number| {
            let message = format!(
                "the file has version {} of {}, but this program reads only up to version {}",
                number,
                known.name(),
                known.version()
            );
            let help = "open it with a newer version of the program".to_owned();
            Problem::error(version.key.clone(), message).with_help(help)
        })
}

#[cold]
pub(super) fn unknown(what: &str, entry: &Entry, lookup: &Lookup) -> Problem {
    let message = format!("unknown {what} {}", quoted(entry.name()));
    let (span, path) = entry.place();
    let warning = Problem::warning(span, message).with_path(path);
    match lookup {
        Lookup::Unknown(suggestion) if suggestion.is_some() => {
            warning.with_suggestion(suggestion.clone())
        }
        _ => warning.with_help(UNLINKED.to_owned()),
    }
}
