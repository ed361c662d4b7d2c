//! The resources that a scene gives.

use std::collections::BTreeMap;
use std::sync::Arc;

use ecs_core::reflect::{Lookup, Raw, Reader, ValueType};
use ecs_core::scene_support::read_exact;
use ecs_core::{Entity, World};

use crate::parse::Scene;

/// Each known resource of a scene. Where another loaded scene had given it first, this one only overrides
/// fields, and its base is the exact JSON that the resource had then.
#[derive(Clone, Default)]
pub(crate) struct GivenResources(Vec<(ValueType, Option<Arc<str>>)>);

impl GivenResources {
    /// Those of a scene, or of an edit of the one that gave `self`. `is_given` tells those of the others.
    pub fn for_scene(
        &self,
        scene: &Scene,
        world: &World,
        is_given: impl Fn(ValueType) -> bool,
    ) -> Self {
        let index = scene.index();
        let types = index
            .resources
            .iter()
            .filter_map(|node| Lookup::resource(&index.component_names[node.name()]).found());
        let live = |of: ValueType| {
            of.to_json(world, Entity::NONE)
                .ok()
                .flatten()
                .map(Arc::from)
        };
        let with_base = |of| match self.0.iter().find(|it| it.0 == of) {
            Some(before) => before.clone(),
            None => (of, is_given(of).then(|| live(of)).flatten()),
        };
        Self(types.map(with_base).collect())
    }

    pub fn types(&self) -> impl Iterator<Item = ValueType> {
        self.0.iter().map(|it| it.0)
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.types().map(|it| it.name().to_owned()).collect()
    }

    /// The bases that a save can hold, which are those without a reference.
    pub(super) fn bases(&self) -> BTreeMap<String, Raw> {
        let bases = self
            .0
            .iter()
            .filter_map(|(of, base)| Some((*of, base.as_ref()?)));
        let plain = bases.filter(|(_, base)| !base.contains(r"\u0001"));
        plain
            .filter_map(|(of, base)| Some((key_of(of), Reader::new(base).raw().ok()?)))
            .collect()
    }

    /// Takes back those that this program can read.
    pub(super) fn set_bases(&mut self, saved: &BTreeMap<String, Raw>) {
        for (of, base) in &mut self.0 {
            if let Some(saved) = saved
                .get(&key_of(*of))
                .filter(|it| read_exact(*of, it.as_str()).is_some())
            {
                *base = Some(saved.as_str().into());
            }
        }
    }

    pub fn base_of(&self, of: ValueType) -> Option<&Arc<str>> {
        self.0.iter().find(|it| it.0 == of)?.1.as_ref()
    }
}

/// A base is never migrated, so it counts only for its own version.
fn key_of(of: ValueType) -> String {
    format!("{}@{}", of.name(), of.version())
}
