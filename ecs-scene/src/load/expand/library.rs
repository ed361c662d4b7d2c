//! The prefabs that a scene can use: the world's, with the changes that the scene brings.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use ecs_core::World;
use ecs_core::reflect::{Lookup, Problem, ValueType};
use ecs_core::scene_support::{PrefabChanges, suggest, unknown_prefab};

use crate::diagnostic::{clipped, quoted};
use crate::parse::{EntityNode, Scene};
use crate::prefab::{Resolved, Template};

/// Each suggestion looks at every name.
const SUGGESTIONS: usize = 100;

pub(super) struct Library<'w> {
    /// Each is broken until it has been flattened.
    pub changes: PrefabChanges,
    pub world: &'w World,
    /// If an include could not be read, any name may be one of its prefabs.
    pub is_whole: bool,
    suggestions_made: Cell<usize>,
}

impl<'w> Library<'w> {
    pub fn new(world: &'w World, is_whole: bool) -> Self {
        Self {
            changes: PrefabChanges::default(),
            world,
            is_whole,
            suggestions_made: Cell::new(0),
        }
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<&Resolved> {
        self.changes.source(self.world, name)
    }

    pub fn insert(&mut self, prefab: Resolved) {
        let prefab = Arc::new(prefab);
        self.changes
            .insert(&prefab.names, prefab.is_abstract, prefab.clone());
    }

    /// What a node of `file` builds on: its `prefab`, or else what it inherits as a child, without
    /// the components that it omits. All but the root of a prefab are instances.
    #[inline]
    pub fn base(
        &self,
        file: &Scene,
        (node, label): (&EntityNode, &str),
        inherited: Option<Arc<Template>>,
        is_instance: bool,
        problems: &mut Vec<Problem>,
    ) -> Option<Arc<Template>> {
        let base = file.index().prefab_of(node).map(|key| {
            let name = file.text_of(key);
            let problem = match self.find(name) {
                Some(found) if !(is_instance && found.is_abstract) => {
                    return found.template.clone();
                }
                Some(_) => {
                    let message = format!(
                        "the prefab {} is abstract, so it has no instances",
                        quoted(name)
                    );
                    Some(
                        Problem::error(key.span(), message)
                            .with_help("use a prefab that inherits from it".to_owned()),
                    )
                }
                None => self.unknown(name, key.span()),
            };
            problems.extend(problem.map(|it| it.with_path(format!("{}.prefab", clipped(label)))));
            Template::broken()
        });
        match base.or(inherited) {
            base if node.omit().is_empty() => base,
            base => Some(omit(file, (node, label), base.as_deref(), problems))
                .filter(|_| base.is_some()),
        }
    }

    pub fn may_suggest(&self) -> bool {
        self.suggestions_made
            .replace(self.suggestions_made.get() + 1)
            < SUGGESTIONS
    }

    #[cold]
    pub fn unknown(&self, name: &str, span: Range<usize>) -> Option<Problem> {
        let meant = self
            .may_suggest()
            .then(|| self.changes.suggest(self.world, name));
        let mut problem = unknown_prefab(name, meant.flatten());
        problem.set_span(span);
        self.is_whole.then_some(problem)
    }
}

fn omit(
    file: &Scene,
    (node, label): (&EntityNode, &str),
    base: Option<&Template>,
    problems: &mut Vec<Problem>,
) -> Arc<Template> {
    let nothing = Template::empty();
    let base = base.unwrap_or(&nothing);
    let mut rest = base.clone();
    for name in node.omit().iter().map(|&text| file.text_of(text)) {
        let known = Lookup::component(name).found();
        rest.components.retain(|it| !it.is(known, name));
    }
    let names = file
        .index()
        .components_of(node)
        .iter()
        .map(|it| &file.index().component_names[it.name()]);
    let written = Vec::from_iter(names.filter_map(|name| Lookup::component(name).found()));
    let requirer = |omitted: ValueType| {
        let mut all = rest
            .components
            .iter()
            .filter_map(|it| it.known())
            .chain(written.iter().copied());
        let requires = |it: &ValueType| {
            it.component()
                .zip(omitted.component())
                .is_some_and(|(by, it)| by.required().contains(&it))
        };
        all.find(requires).filter(|_| !written.contains(&omitted))
    };
    for (nth, &text) in node.omit().iter().enumerate() {
        let name = file.text_of(text);
        let known = Lookup::component(name).found();
        if let Some(by) = known.and_then(requirer) {
            let message = format!("{} cannot be omitted, since {by} requires it", quoted(name));
            let help =
                format!("omit {by} too, or write the component here to start it from its defaults");
            let path = format!("{}.omit[{nth}]", clipped(label));
            problems.push(
                Problem::error(text.span(), message)
                    .with_path(path)
                    .with_help(help),
            );
        } else if !base.is_broken
            && !base
                .components
                .iter()
                .chain(&base.patched_out)
                .any(|it| it.is(known, name))
        {
            let inherited = base.components.iter().map(|it| it.name.as_str());
            let warning = Problem::warning(
                text.span(),
                format!("no component {} is inherited here", quoted(name)),
            )
            .with_path(format!("{}.omit[{nth}]", clipped(label)))
            .with_suggestion(suggest(name, inherited).map(str::to_owned));
            problems.push(warning);
        }
    }
    rest.finish()
}
