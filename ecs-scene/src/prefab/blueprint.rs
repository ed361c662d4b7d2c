//! A template as the flat list of entities that a spawn makes.

use ecs_core::__private::{Blueprint, BlueprintEntity, Prefab};
use foldhash::HashMap;

use super::inherited::Reference;
use super::{Form, Template};

/// Every entity of an instance with its parent, parents first.
struct Tree<'t> {
    nodes: Vec<(&'t Template, Option<usize>)>,
    children: HashMap<(usize, &'t str), usize>,
}

impl<'t> Tree<'t> {
    fn of(root: &'t Template) -> Self {
        let (mut nodes, mut children) = (Vec::new(), HashMap::default());
        let mut pending = vec![(root, None, "")];
        while let Some((template, parent, name)) = pending.pop() {
            let nth = nodes.len();
            nodes.push((template, parent));
            children.extend(parent.map(|parent| ((parent, name), nth)));
            let own = template.children.iter().rev();
            pending.extend(own.map(|(name, child)| (&**child, Some(nth), &**name)));
        }
        Self { nodes, children }
    }

    /// The entity of the instance that the nth one refers to, if it is one of them.
    fn target(&self, nth: usize, reference: &Reference) -> Option<usize> {
        let root = (0..reference.depth).try_fold(nth, |nth, _| self.nodes[nth].1)?;
        let mut steps = reference.path.iter().flat_map(|path| path.split('/'));
        steps.try_fold(root, |parent, name| {
            self.children.get(&(parent, name)).copied()
        })
    }
}

impl Prefab for Template {
    fn blueprint(&self) -> Blueprint {
        let tree = Tree::of(self);
        let (mut blueprint, mut outside) = (Blueprint::default(), HashMap::default());
        for (nth, &(template, parent)) in tree.nodes.iter().enumerate() {
            let mut entity = BlueprintEntity {
                parent,
                is_active: template.active,
                tags: template.tags.clone(),
                values: Vec::new(),
                unknown_components: Vec::new(),
                unknown_keys: template.unknown_keys.clone(),
            };
            for inherited in &template.components {
                let targets = inherited.references.iter().map(|reference| {
                    tree.target(nth, reference).unwrap_or_else(|| {
                        *outside.entry(&reference.name).or_insert_with(|| {
                            blueprint.outside.push(reference.name.clone());
                            tree.nodes.len() + blueprint.outside.len() - 1
                        })
                    })
                });
                match &inherited.form {
                    Form::Known { value, .. } => {
                        entity.values.push((value.0.clone(), targets.collect()))
                    }
                    Form::Unknown { data, version } => {
                        entity.unknown_components.push((
                            inherited.name.clone(),
                            data.clone(),
                            *version,
                        ));
                    }
                }
            }
            blueprint.entities.push(entity);
        }
        blueprint
    }
}
