//! The children of an entity or a prefab: those that it inherits, and what it writes about them.

use std::sync::Arc;

use ecs_core::reflect::Problem;
use ecs_core::scene_support::suggest;
use foldhash::{HashMap, HashSet};

use crate::diagnostic::{child_path, quoted};
use crate::parse::{EntityNode, Scene};
use crate::prefab::{FormerChildren, Template};

/// One that is written, inherited, or both.
pub(super) struct Child<'a> {
    /// The present one, whichever the file has used.
    pub name: Arc<str>,
    pub written: Option<&'a EntityNode>,
    pub inherited: Option<Arc<Template>>,
}

impl Child<'_> {
    /// Whether it is written as `null`.
    pub fn is_removed(&self) -> bool {
        self.written.is_some_and(|it| it.is_removed)
    }
}

/// The children of a node of `file`, with their former names: those of its base in their order, then those
/// that it adds.
pub(super) fn children<'a>(
    file: &'a Scene,
    (node, label): (&'a EntityNode, &str),
    base: Option<&Template>,
    problems: &mut Vec<Problem>,
) -> (Vec<Child<'a>>, FormerChildren) {
    let inherited = base.map_or(&[][..], |base| &base.children).iter();
    let mut all = Vec::from_iter(inherited.map(|(name, child)| Child {
        name: name.clone(),
        written: None,
        inherited: Some(child.clone()),
    }));
    let mut former = base
        .map(|it| it.former_children.clone())
        .unwrap_or_default();
    if file.index().children_of(node).len() == 0 {
        return (all, former);
    }
    let mut places: HashMap<Arc<str>, usize> =
        all.iter().map(|it| it.name.clone()).zip(0..).collect();
    for written in file.index().children_of(node) {
        let key = file.text_of(written.key);
        let present = former.present(key);
        match present.and_then(|name| places.get(name)) {
            Some(&nth) => {
                if let Some(first) = all[nth].written.replace(written) {
                    let message = format!(
                        "duplicate child: {} is the same as {}",
                        quoted(key),
                        quoted(file.text_of(first.key))
                    );
                    let problem =
                        Problem::error(written.key.span(), message).with_related(first.key.span());
                    problems.push(problem.with_path(child_path(label, key)));
                }
            }
            // Two patches may leave out one child.
            None if written.is_removed && present.is_none() => {}
            None => {
                if present.is_none() {
                    former.edit().remove(key);
                }
                places.insert(key.into(), all.len());
                all.push(Child {
                    name: key.into(),
                    written: Some(written),
                    inherited: None,
                });
            }
        }
    }
    for child in &all {
        for &text in child.written.map_or(&[][..], EntityNode::aliases) {
            let alias = file.text_of(text);
            let owner = former.present(alias).filter(|&it| places.contains_key(it));
            let why = match owner {
                Some(owner) if *owner == *child.name => continue,
                Some(owner) => format!("it means the child {} already", quoted(owner)),
                None if alias.contains('/') => r#"a child's name cannot hold a "/""#.to_owned(),
                None => {
                    former.edit().insert(alias.into(), Some(child.name.clone()));
                    continue;
                }
            };
            let problem = Problem::error(
                text.span(),
                format!("{} cannot be an alias: {why}", quoted(alias)),
            );
            problems.push(problem.with_path(child_path(label, &child.name) + ".alias"));
        }
    }
    let removed = all
        .iter()
        .filter(|it| it.is_removed() && it.inherited.is_some());
    let removed = HashSet::from_iter(removed.map(|it| it.name.clone()));
    if !removed.is_empty() {
        let names = former.edit();
        names
            .values_mut()
            .for_each(|name| _ = name.take_if(|it| removed.contains(it)));
        names.extend(removed.into_iter().map(|name| (name, None)));
    }
    (all, former)
}

/// The warning for a written child that overrides or leaves out nothing.
pub(super) fn not_inherited(child: &Child, base: Option<&Template>) -> Option<Problem> {
    let name = quoted(&child.name);
    let (message, help) = if child.is_removed() {
        (
            format!("no child {name} is inherited here"),
            "`null` leaves out a child of the prefab".to_owned(),
        )
    } else {
        (
            format!("the prefab has no child {name}, so this is a child of its own"),
            format!(r#"if that child has been renamed, give it "alias": [{name}]"#),
        )
    };
    let inherited = base
        .iter()
        .flat_map(|it| &it.children)
        .map(|(name, _)| &**name)
        .take(1000);
    let warning = Problem::warning(child.written?.key.span(), message);
    base.is_none_or(|it| !it.is_broken).then(|| {
        warning
            .with_suggestion(suggest(&child.name, inherited).map(str::to_owned))
            .with_help(help)
    })
}
