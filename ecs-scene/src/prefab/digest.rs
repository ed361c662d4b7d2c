//! Telling whether a prefab is the one that a saved game was played with.

use std::collections::BTreeSet;

use ecs_core::reflect::Reader;
use ecs_core::scene_support::StableHash;
use foldhash::HashSet;

use super::Template;

impl Template {
    /// A hash of all that an instance gets. Spaces and comments do not count.
    pub fn digest(&self) -> u64 {
        let mut pending = vec![(self, false)];
        while let Some((template, has_children_done)) = pending.pop() {
            if has_children_done {
                template.digest.get_or_init(|| template.own_digest());
            } else if template.digest.get().is_none() {
                pending.push((template, true));
                pending.extend(template.children.iter().map(|(_, child)| (&**child, false)));
            }
        }
        *self.digest.get_or_init(|| self.own_digest())
    }

    fn own_digest(&self) -> u64 {
        let mut hash = StableHash::default();
        hash.bytes(&[self.named.into(), self.active.into()]);
        self.tags.iter().for_each(|tag| hash.text(tag));
        for component in &self.components {
            hash.text(&component.name);
            Reader::new(component.json.as_str())
                .raw()
                .iter()
                .for_each(|raw| hash.text(raw.as_str()));
        }
        for (key, value) in &self.unknown_keys {
            hash.text(key);
            hash.text(value.as_str());
        }
        for (name, child) in &self.children {
            hash.text(name);
            hash.bytes(&child.digest.get().copied().unwrap_or(0).to_le_bytes());
        }
        hash.0
    }

    /// The files that define it, its bases, and the prefabs of its descendants.
    pub fn files(&self) -> BTreeSet<&str> {
        let (mut files, mut pending) = (BTreeSet::new(), vec![self]);
        let (mut templates, mut lineages) = (HashSet::default(), HashSet::default());
        while let Some(template) = pending.pop() {
            let chain = template.lineage.iter().flat_map(|it| it.chain());
            files.extend(
                chain
                    .take_while(|&it| lineages.insert(std::ptr::from_ref(it)))
                    .map(|it| &*it.file),
            );
            let children = template.children.iter().map(|(_, child)| &**child);
            pending.extend(children.filter(|&it| templates.insert(std::ptr::from_ref(it))));
        }
        files
    }
}
