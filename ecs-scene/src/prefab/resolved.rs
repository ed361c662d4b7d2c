//! A prefab as a world holds it.

use std::sync::Arc;

use ecs_core::scene_support::{Blueprint, PrefabSource};
use foldhash::HashSet;

use super::Template;

/// A prefab's latest definition, with its bases and its patches applied.
#[derive(Clone)]
pub(crate) struct Resolved {
    /// Its own, and then its former ones in order.
    pub names: Vec<Arc<str>>,
    pub template: Arc<Template>,
    pub is_abstract: bool,
    /// Whether it has a mistake. A world has such a prefab only after an unload, which cannot be refused.
    pub is_faulty: bool,
    pub prefix: Arc<str>,
    /// The paths of the children that it overrides, for a patch with the order of its scene. A later change can so
    /// tell which have lost their base.
    pub overrides: HashSet<(Option<u64>, String)>,
}

impl PrefabSource for Resolved {
    fn blueprint(&self) -> Blueprint {
        self.template.blueprint()
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    fn lacks(&self) -> Option<&str> {
        let value = self
            .template
            .incomplete
            .as_ref()
            .filter(|_| !self.template.is_broken)?;
        value.value()?.lacks()
    }

    fn is_faulty(&self) -> bool {
        self.is_faulty
    }

    fn has_renamed_children(&self) -> bool {
        self.template.renames != 0
    }

    fn present_path(&self, path: &str) -> Option<String> {
        let (mut parent, mut steps) = (Some(&*self.template), Vec::new());
        for step in path.split('/') {
            let child = parent.and_then(|it| it.child(step));
            steps.push(child.map_or(step, |it| it.0));
            parent = child.map(|it| it.1);
        }
        Some(steps.join("/")).filter(|it| it != path)
    }
}
