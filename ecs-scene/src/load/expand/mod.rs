//! Resolves the prefabs of a scene, and spells out its children and instances once it has counted them.

mod affected;
mod children;
mod content;
mod definitions;
mod digest;
mod flatten;
mod library;
mod limits;
mod references;
mod resolve;

use std::collections::BTreeSet;
use std::sync::Arc;

use ecs_core::World;
use ecs_core::reflect::Problem;
use foldhash::HashSet;

use super::SceneLoader;
use crate::diagnostic::{child_path, clipped};
use crate::parse::{EntityNode, Scene};
use crate::prefab::{
    Contribution, Expanded, Expander, FormerChildren, Meaning, Purpose, Size, SourceView, Template,
};
use children::{children, not_inherited};
pub(crate) use content::{Content, sources, unload_patches};
use library::Library;
use limits::{excess, too_large};
use resolve::resolve;

/// An entity that the file writes, or a child that one inherits untouched, descendants and all.
struct Item<'a> {
    written: Option<&'a EntityNode>,
    /// The number of its parent's item, and its own name.
    parent: Option<(usize, Arc<str>)>,
    template: Option<Arc<Template>>,
    former_children: FormerChildren,
}

/// The items so far, parents first, and what they will come to beyond what the file writes.
struct Count<'a> {
    scene: &'a Scene,
    library: &'a Library<'a>,
    items: Vec<Item<'a>>,
    size: Size,
    /// See `Expanded::replacements`.
    replacements: HashSet<String>,
    before: Option<&'a Expanded>,
}

impl SceneLoader {
    /// The scene as it is to be loaded into `world`, where it has this place in the `order` of loaded scenes.
    pub(crate) fn expand(
        &self,
        scene: &Scene,
        world: &World,
        order: u64,
        purpose: Purpose,
    ) -> (Expanded, Content) {
        let scene = &scene
            .unexpanded()
            .with_includes(&self.files, self.max_file_size);
        let (before, sources) = (
            if let Purpose::Reload(it) = purpose {
                Some(it)
            } else {
                None
            },
            sources(world),
        );
        let written = before.map(|it| it.unexpanded());
        if !scene.index().expands()
            && written.as_ref().is_none_or(|it| !it.index().expands())
            && sources.patched_by(order).is_empty()
        {
            return (Expanded::plain(scene.clone()), Content::default());
        }
        let mut problems = scene
            .includes()
            .map_or_else(Vec::new, |it| it.problems.clone());
        let checks = !matches!(purpose, Purpose::Adopt);
        let own = definitions::contribution(
            scene,
            written.as_ref(),
            &sources,
            !checks,
            (order, &self.prefix),
            &mut problems,
        );
        let view = SourceView {
            sources: &sources,
            own: &own,
            is_on_top: true,
        };

        let mut seen = resolve(view, Some(scene), world, checks);
        problems.append(&mut seen.problems);
        let in_order = SourceView {
            is_on_top: false,
            ..view
        };
        let mut shadowed = view
            .is_shadowed()
            .then(|| resolve(in_order, Some(scene), world, checks));
        problems.extend(shadowed.iter_mut().flat_map(|it| it.problems.drain(..)));

        let nodes = &scene.index().entities;
        let mut count = Count {
            scene,
            library: &seen.library,
            items: Vec::with_capacity(nodes.len()),
            size: Size::default(),
            replacements: HashSet::default(),
            before,
        };
        if let Err(problem) = nodes
            .iter()
            .try_for_each(|node| count.entity(node, &mut problems))
        {
            problems.push(problem);
            count.items.clear();
            count.size = Size::default();
        }
        let mut expanded = build(scene, count.items, count.size).finish(problems);
        (expanded.replacements, expanded.borrowed) =
            (count.replacements, digest::borrowed(scene, view));

        let (seen, given) = (seen.library.changes.clone(), shadowed.unwrap_or(seen));
        let content = Content {
            seen,
            changes: given.library.changes,
            component_names: component_names(&own),
            elsewhere: given.elsewhere,
            uses: given.uses,
            own,
        };
        (expanded, content)
    }
}

fn component_names(own: &Contribution) -> Vec<String> {
    let definitions = own.names.values().filter_map(|it| match it {
        Meaning::Prefab(part) => Some(part),
        Meaning::Alias(_) => None,
    });
    let names = definitions
        .chain(own.patches.values().flatten())
        .flat_map(|part| {
            let index = part.file.index();
            let components = index
                .family(part.node())
                .flat_map(|it| index.components_of(it));
            components.map(|it| &index.component_names[it.name()])
        });
    BTreeSet::from_iter(names).into_iter().cloned().collect()
}

impl<'a> Count<'a> {
    #[inline]
    fn entity(&mut self, root: &'a EntityNode, problems: &mut Vec<Problem>) -> Result<(), Problem> {
        let (scene, name) = (self.scene, self.scene.text_of(root.key));
        let first = self.items.len();
        let template = self.library.base(scene, (root, name), None, true, problems);
        self.size.bytes += template.as_ref().map_or(0, |it| it.own_bytes);
        let has_children = scene.index().children_of(root).len() > 0
            || template
                .as_ref()
                .is_some_and(|it| it.children.len() + it.former_children.len() > 0);
        self.items.push(Item {
            written: Some(root),
            parent: None,
            template,
            former_children: FormerChildren::default(),
        });
        if has_children {
            self.descendants(root, problems);
        }
        let Some(excess) = excess(self.size) else {
            return Ok(());
        };
        let templates = self.items[first..]
            .iter()
            .filter_map(|item| item.template.clone());
        let largest = templates
            .max_by_key(|it| (it.size.entities, it.size.bytes))
            .unwrap_or_else(Template::broken);
        Err(
            too_large(root, "with this entity, the scene", &excess, &largest)
                .with_path(clipped(name)),
        )
    }

    /// Those of the last item. It stops once a limit is passed.
    fn descendants(&mut self, root: &'a EntityNode, problems: &mut Vec<Problem>) {
        let (scene, name) = (self.scene, self.scene.text_of(root.key));
        let open =
            |items: &mut [Item], node, label: String, name_length: usize, problems: &mut _| {
                let nth = items.len() - 1;
                let (all, former) = children(
                    scene,
                    (node, &label),
                    items[nth].template.as_deref(),
                    problems,
                );
                items[nth].former_children = former;
                (all.into_iter(), nth, label, name_length)
            };
        let mut ancestors = vec![open(
            &mut self.items,
            root,
            name.to_owned(),
            name.len(),
            problems,
        )];
        while let Some((siblings, parent, label, name_length)) =
            ancestors.last_mut().filter(|_| excess(self.size).is_none())
        {
            let Some(child) = siblings.next() else {
                ancestors.pop();
                continue;
            };
            let (parent, name_length) = (*parent, *name_length + 1 + child.name.len());
            let mut item = Item {
                written: child.written,
                parent: Some((parent, child.name.clone())),
                template: child.inherited.clone(),
                former_children: child
                    .inherited
                    .as_ref()
                    .map(|it| it.former_children.clone())
                    .unwrap_or_default(),
            };
            let Some(node) = child.written else {
                self.size.add(
                    child.inherited.map_or_else(Size::default, |it| it.size),
                    name_length,
                );
                self.items.push(item);
                continue;
            };
            let (label, base) = (
                child_path(label, &child.name),
                self.items[parent].template.as_deref(),
            );
            let has_prefab = node.prefab.is_some();
            if child.inherited.is_some() {
                self.replacements.extend(has_prefab.then(|| label.clone()));
            } else if child.is_removed()
                || self
                    .before
                    .is_some_and(|it| it.replacements.contains(&label))
            {
                problems.extend(not_inherited(&child, base).map(|it| it.with_path(label.clone())));
            } else if base.is_some() && !has_prefab {
                let help = r#"to add a child to an instance, give the child a "prefab", or list it in "entities" with a "parent"; a renamed child needs an "alias""#;
                problems.extend(
                    not_inherited(&child, base)
                        .map(|it| it.with_path(label.clone()).with_help(help.to_owned())),
                );
            }
            if child.is_removed() {
                continue;
            }
            let template =
                self.library
                    .base(scene, (node, &label), child.inherited, true, problems);
            self.size.bytes += template.as_ref().map_or(0, |it| it.own_bytes);
            self.size.name_bytes += name_length as u64;
            // Below an unknown prefab, it may well be an override.
            item.template =
                template.or_else(|| base.is_some_and(|it| it.is_broken).then(Template::broken));
            self.items.push(item);
            ancestors.push(open(&mut self.items, node, label, name_length, problems));
        }
    }
}

fn build<'s>(scene: &'s Scene, items: Vec<Item>, size: Size) -> Expander<'s> {
    let mut expander = Expander::new(scene, items.len() + size.entities as usize);
    let mut numbers = Vec::with_capacity(items.len());
    for Item {
        written,
        parent,
        template,
        former_children,
    } in items
    {
        let parent = parent
            .as_ref()
            .map(|(item, name)| (numbers[*item], &**name));
        let untouched = template
            .as_ref()
            .filter(|it| written.is_none() && !it.children.is_empty())
            .cloned();
        let number = expander.add(written, parent, template, &former_children);
        numbers.push(number);
        let mut ancestors =
            Vec::from_iter(untouched.as_ref().map(|it| (number, it.children.iter())));
        while let Some((parent, siblings)) = ancestors.last_mut() {
            let Some((name, child)) = siblings.next() else {
                ancestors.pop();
                continue;
            };
            let number = expander.add(
                None,
                Some((*parent, name)),
                Some(child.clone()),
                &child.former_children,
            );
            ancestors.push((number, child.children.iter()));
        }
    }
    expander
}
