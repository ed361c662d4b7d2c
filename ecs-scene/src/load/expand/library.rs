//! The prefabs that a scene can use: its own, those of its includes, and the world's.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

use ecs_core::World;
use ecs_core::reflect::{Lookup, Problem, ValueType};
use ecs_core::scene_support::{prefab_named, suggest};
use foldhash::{HashMap, HashSet};

use crate::diagnostic::{clipped, quoted};
use crate::parse::{EntityNode, Scene};
use crate::prefab::{Expanded, Template};

/// Each suggestion looks at every name.
const SUGGESTIONS: usize = 100;

pub(super) struct Library<'a> {
    /// Those of the scene and its includes. Each is broken until it has been flattened.
    pub own: HashMap<&'a str, Arc<Template>>,
    world: &'a World,
    /// What the version before an edit defined: the world's copy must not hide its removal.
    outdated: HashSet<*const Template>,
    /// If an include could not be read, any name may be one of its prefabs.
    is_whole: bool,
    suggestions_made: Cell<usize>,
}

/// A child of an entity or a prefab: written, inherited, or both.
pub(super) struct Child<'a> {
    pub name: Arc<str>,
    pub written: Option<&'a EntityNode>,
    pub inherited: Option<Arc<Template>>,
}

impl<'a> Library<'a> {
    pub fn new(scene: &Scene, world: &'a World, before: Option<&Expanded>) -> Self {
        let outdated = before.iter().flat_map(|before| &before.definitions.prefabs);
        Self {
            own: HashMap::default(),
            world,
            outdated: outdated
                .map(|(_, template)| Arc::as_ptr(template))
                .collect(),
            is_whole: scene.includes().is_none_or(|includes| includes.is_whole),
            suggestions_made: Cell::new(0),
        }
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<Arc<Template>> {
        self.own.get(name).cloned().or_else(|| {
            let loaded: Arc<dyn Any + Send + Sync> = prefab_named(self.world, name)?.clone();
            let loaded = loaded.downcast().ok()?;
            (!self.outdated.contains(&Arc::as_ptr(&loaded))).then_some(loaded)
        })
    }

    /// What a node of `file` builds on: its `prefab`, or else what it inherits as a child, without
    /// the components that it omits.
    #[inline]
    pub fn base(
        &self,
        file: &Scene,
        (node, label): (&EntityNode, &str),
        inherited: Option<Arc<Template>>,
        problems: &mut Vec<Problem>,
    ) -> Option<Arc<Template>> {
        let base = file.index().prefab_of(node).map(|key| {
            self.find(file.text_of(key)).unwrap_or_else(|| {
                let problem = self.unknown(file.text_of(key), key.span());
                problems
                    .extend(problem.map(|it| it.with_path(format!("{}.prefab", clipped(label)))));
                Template::broken()
            })
        });
        match base.or(inherited) {
            base if node.omit().is_empty() => base,
            base => Some(omit(file, (node, label), base.as_deref(), problems))
                .filter(|_| base.is_some()),
        }
    }

    #[cold]
    fn unknown(&self, name: &str, span: std::ops::Range<usize>) -> Option<Problem> {
        let problem = Problem::error(span, format!("unknown prefab {}", quoted(name)));
        let may_suggest = self
            .suggestions_made
            .replace(self.suggestions_made.get() + 1)
            < SUGGESTIONS;
        let suggestion = may_suggest.then(|| {
            let known = self.own.keys().copied().chain(self.world.prefab_names());
            suggest(name, known.filter(|&other| other != name))
        });
        self.is_whole.then(|| match suggestion.flatten() {
            Some(meant) => problem.with_suggestion(Some(meant.to_owned())),
            None => problem
                .with_help(r#"define it in "prefabs", or "include" the file that does"#.to_owned()),
        })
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
        } else if !base.is_broken && !base.components.iter().any(|it| it.is(known, name)) {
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

/// The children of a node of `file`: those of its base in their order, then those that it adds.
pub(super) fn children<'a>(
    file: &'a Scene,
    node: &'a EntityNode,
    base: Option<&Template>,
) -> Vec<Child<'a>> {
    let inherited = base.map_or(&[][..], |base| &base.children);
    let mut all: Vec<Child> = (inherited.iter())
        .map(|(name, child)| Child {
            name: name.clone(),
            written: None,
            inherited: Some(child.clone()),
        })
        .collect();
    let mut places = None;
    for written in file.index().children_of(node) {
        let places = places.get_or_insert_with(|| -> HashMap<&str, usize> {
            inherited.iter().map(|(name, _)| &**name).zip(0..).collect()
        });
        let (name, written) = (file.text_of(written.key), Some(written));
        match places.get(name) {
            Some(&nth) => all[nth].written = written,
            None => all.push(Child {
                name: name.into(),
                written,
                inherited: None,
            }),
        }
    }
    all
}
