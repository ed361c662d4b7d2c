//! Spells out the children and the instances of a scene, once it has counted them.

mod definitions;
mod flatten;
mod library;
mod references;

use std::sync::Arc;

use ecs_core::World;
use ecs_core::reflect::Problem;
use ecs_core::scene_support::suggest;

use super::SceneLoader;
use crate::diagnostic::{child_path, clipped, quoted};
use crate::parse::{EntityNode, Scene};
use crate::prefab::{Expanded, Expander, Size, Template};
use definitions::{define, excess, too_large};
use library::{Child, Library, children};

/// An entity that the file writes, or a child that one inherits untouched, descendants and all.
struct Item<'a> {
    written: Option<&'a EntityNode>,
    /// The number of its parent's item, and its own name.
    parent: Option<(usize, Arc<str>)>,
    template: Option<Arc<Template>>,
}

/// The items so far, parents first, and what they will come to beyond what the file writes.
struct Count<'a> {
    scene: &'a Scene,
    library: &'a Library<'a>,
    items: Vec<Item<'a>>,
    size: Size,
}

impl SceneLoader {
    /// The scene as it is to be loaded into `world`. In a reload, `before` is its former version.
    pub(crate) fn expand(
        &self,
        scene: &Scene,
        world: &World,
        before: Option<&Expanded>,
    ) -> Expanded {
        let Some(scene) = scene.unexpanded() else {
            return Expanded::plain(scene.clone());
        };
        let scene = &scene.with_includes(&self.files, self.max_file_size);
        let mut problems = scene
            .includes()
            .map_or_else(Vec::new, |it| it.problems.clone());
        let mut library = Library::new(scene, world, before);
        let definitions = define(scene, &mut library, &mut problems);

        let nodes = &scene.index().entities;
        let mut count = Count {
            scene,
            library: &library,
            items: Vec::with_capacity(nodes.len()),
            size: Size::default(),
        };
        if let Err(problem) = nodes
            .iter()
            .try_for_each(|node| count.entity(node, &mut problems))
        {
            problems.push(problem);
            count.items.clear();
            count.size = Size::default();
        }
        build(scene, count.items, count.size).finish(definitions, problems)
    }
}

impl<'a> Count<'a> {
    #[inline]
    fn entity(&mut self, root: &'a EntityNode, problems: &mut Vec<Problem>) -> Result<(), Problem> {
        let (scene, name) = (self.scene, self.scene.text_of(root.key));
        let first = self.items.len();
        let template = self.library.base(scene, (root, name), None, problems);
        self.size.bytes += template.as_ref().map_or(0, |it| it.own_bytes);
        let has_children = scene.index().children_of(root).len() > 0
            || template.as_ref().is_some_and(|it| !it.children.is_empty());
        self.items.push(Item {
            written: Some(root),
            parent: None,
            template,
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
        let open = |items: &[Item], node, label: String, name_length: usize| {
            let nth = items.len() - 1;
            (
                children(scene, node, items[nth].template.as_deref()).into_iter(),
                nth,
                label,
                name_length,
            )
        };
        let mut ancestors = vec![open(&self.items, root, name.to_owned(), name.len())];
        while let Some((siblings, parent, label, name_length)) =
            ancestors.last_mut().filter(|_| excess(self.size).is_none())
        {
            let Some(Child {
                name,
                written,
                inherited,
            }) = siblings.next()
            else {
                ancestors.pop();
                continue;
            };
            let (parent, name_length) = (*parent, *name_length + 1 + name.len());
            let Some(node) = written else {
                self.size.add(
                    inherited.as_ref().map_or_else(Size::default, |it| it.size),
                    name_length,
                );
                self.items.push(Item {
                    written,
                    parent: Some((parent, name)),
                    template: inherited,
                });
                continue;
            };
            let label = child_path(label, &name);
            let template = self
                .library
                .base(scene, (node, &label), inherited, problems);
            if let (None, Some(base)) = (&template, &self.items[parent].template) {
                problems.extend(stray(node, &name, base).map(|it| it.with_path(label.clone())));
            }
            self.size.bytes += template.as_ref().map_or(0, |it| it.own_bytes);
            self.size.name_bytes += name_length as u64;
            // Below an unknown prefab, it may well be an override.
            let is_unsure = self.items[parent]
                .template
                .as_ref()
                .is_some_and(|it| it.is_broken);
            let template = template.or_else(|| is_unsure.then(Template::broken));
            self.items.push(Item {
                written,
                parent: Some((parent, name)),
                template,
            });
            ancestors.push(open(&self.items, node, label, name_length));
        }
    }
}

/// The warning for a child of an instance that overrides nothing.
fn stray(node: &EntityNode, name: &str, base: &Template) -> Option<Problem> {
    let message = format!(
        "the prefab has no child {}, so this is a child of its own",
        quoted(name)
    );
    let help = r#"to add a child to an instance, give the child a "prefab", or list it in "entities" with a "parent""#;
    let inherited = base.children.iter().map(|(name, _)| &**name).take(1000);
    (!base.is_broken).then(|| {
        Problem::warning(node.key.span(), message)
            .with_suggestion(suggest(name, inherited).map(str::to_owned))
            .with_help(help.to_owned())
    })
}

fn build<'s>(scene: &'s Scene, items: Vec<Item>, size: Size) -> Expander<'s> {
    let mut expander = Expander::new(scene, items.len() + size.entities as usize);
    let mut numbers = Vec::with_capacity(items.len());
    for Item {
        written,
        parent,
        template,
    } in items
    {
        let parent = parent
            .as_ref()
            .map(|(item, name)| (numbers[*item], &**name));
        let untouched = template
            .as_ref()
            .filter(|it| written.is_none() && !it.children.is_empty())
            .cloned();
        let number = expander.add(written, parent, template);
        numbers.push(number);
        let mut ancestors =
            Vec::from_iter(untouched.as_ref().map(|it| (number, it.children.iter())));
        while let Some((parent, siblings)) = ancestors.last_mut() {
            let Some((name, child)) = siblings.next() else {
                ancestors.pop();
                continue;
            };
            let number = expander.add(None, Some((*parent, name)), Some(child.clone()));
            ancestors.push((number, child.children.iter()));
        }
    }
    expander
}
