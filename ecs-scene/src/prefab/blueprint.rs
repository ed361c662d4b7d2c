//! A template as the flat list of entities that a spawn makes.

use std::sync::Arc;

use ecs_core::reflect::{UnknownData, UnknownValue};
use ecs_core::scene_support::{Blueprint, BlueprintEntity};
use foldhash::HashMap;

use super::{Form, Reference, Template};
use crate::diagnostic::quoted;

/// Every entity of an instance with its parent, parents first.
struct Tree<'t> {
    nodes: Vec<(&'t Template, Option<usize>)>,
    children: HashMap<(usize, &'t str), usize>,
}

/// Why a name means no entity of the instance.
#[derive(Clone, Copy, PartialEq)]
enum Missing {
    /// It means a child that is left out.
    Removed,
    /// It can only mean a child, and there is none.
    Child,
    Outside,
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

    /// The entity of the instance that the nth one refers to.
    fn target(&self, nth: usize, reference: &Reference) -> Result<usize, Missing> {
        let unknown = if reference.is_own {
            Missing::Child
        } else {
            Missing::Outside
        };
        let root = (0..reference.depth).try_fold(nth, |nth, _| self.nodes[nth].1);
        let mut steps = reference.path.iter().flat_map(|path| path.split('/'));
        steps.try_fold(root.ok_or(unknown)?, |parent, name| {
            let name = self.nodes[parent]
                .0
                .former_children
                .present(name)
                .ok_or(Missing::Removed)?;
            self.children.get(&(parent, name)).copied().ok_or(unknown)
        })
    }
}

impl Template {
    fn unknown_data(&self) -> Option<Arc<UnknownData>> {
        let mut unknown = UnknownData::default();
        for inherited in &self.components {
            if let Form::Unknown { data, version } = &inherited.form {
                let (name, data, version) =
                    (inherited.name.as_str().into(), data.clone(), *version);
                unknown.values.push(UnknownValue {
                    name,
                    data,
                    version,
                    references: Vec::new(),
                });
            }
        }
        let keys = self.unknown_keys.iter();
        unknown
            .keys
            .extend(keys.map(|(key, value)| (key.as_str().into(), value.clone())));
        (unknown.values.len() + unknown.keys.len() > 0).then(|| unknown.into())
    }

    /// A value that refers to a child which is left out, and the reference.
    pub fn reference_to_removed_child(&self) -> Option<(&str, &str)> {
        let tree = Tree::of(self);
        tree.nodes
            .iter()
            .enumerate()
            .find_map(|(nth, (template, _))| {
                template.components.iter().find_map(|value| {
                    let mut references = value.references.iter();
                    let found =
                        references.find(|it| tree.target(nth, it) == Err(Missing::Removed))?;
                    Some((&*value.name, &*found.name))
                })
            })
    }

    pub fn blueprint(&self) -> Blueprint {
        let tree = Tree::of(self);
        let (mut blueprint, mut outside) = (Blueprint::default(), HashMap::default());
        blueprint.refusal = self
            .is_broken
            .then(|| "it has had a mistake since a patch was unloaded".to_owned());
        // The entities of one template share its unknown data.
        let (mut unknown, mut mentions) = (HashMap::default(), HashMap::default());
        for (nth, &(template, parent)) in tree.nodes.iter().enumerate() {
            let mut entity = BlueprintEntity {
                parent,
                prefab: template.lineage.as_ref().map(|it| it.name.clone()),
                is_active: template.active,
                tags: template.tags.clone(),
                values: Vec::new(),
                mentions: Vec::new(),
                unknown: unknown
                    .entry(std::ptr::from_ref(template))
                    .or_insert_with(|| template.unknown_data())
                    .clone(),
            };
            for inherited in &template.components {
                for mention in &*mentions
                    .entry(Arc::as_ptr(inherited))
                    .or_insert_with(|| inherited.mentions())
                {
                    let target = tree.target(nth, mention).ok();
                    entity.mentions.extend(
                        target.map(|it| (inherited.name.clone(), mention.name.clone(), it)),
                    );
                }
                let targets = inherited.references.iter().map(|reference| {
                    tree.target(nth, reference).unwrap_or_else(|missing| {
                        if missing != Missing::Outside {
                            blueprint.refusal.get_or_insert_with(|| {
                                format!(
                                    "{}: it has no child {}",
                                    inherited.name,
                                    quoted(&reference.name)
                                )
                            });
                        }
                        *outside.entry(&reference.name).or_insert_with(|| {
                            blueprint.outside.push(reference.name.clone());
                            tree.nodes.len() + blueprint.outside.len() - 1
                        })
                    })
                });
                if let Form::Known { value, .. } = &inherited.form {
                    entity.values.push((value.0.clone(), targets.collect()));
                }
            }
            blueprint.entities.push(entity);
        }
        blueprint
    }
}
