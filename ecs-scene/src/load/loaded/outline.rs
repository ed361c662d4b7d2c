//! What a world keeps of a scene's text once the instance has been dropped.

use std::sync::OnceLock;

use ecs_core::scene_support::StableHash;

use crate::parse::Hash;
use crate::prefab::Expanded;

/// The keys of a scene's entities.
#[derive(Default)]
pub(super) struct Outline {
    /// End to end.
    keys: String,
    /// Where each key ends, and whether it is a name.
    ends: Vec<(usize, bool)>,
    id: OnceLock<Hash>,
}

impl Outline {
    pub fn of(scene: &Expanded) -> Self {
        let mut keys = String::new();
        let ends = scene.index().entities.iter().map(|node| {
            keys.push_str(scene.text_of(node.key));
            (keys.len(), node.named)
        });
        Self {
            ends: ends.collect(),
            keys,
            id: OnceLock::new(),
        }
    }

    /// Each key, and whether it is a name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, bool)> {
        let mut start = 0;
        (self.ends.iter())
            .map(move |&(end, named)| (&self.keys[std::mem::replace(&mut start, end)..end], named))
    }

    pub fn count_named(&self) -> usize {
        self.ends.iter().filter(|it| it.1).count()
    }

    /// Whether its names tell one instance from another.
    pub fn is_told_by_names(&self) -> bool {
        self.count_named() == self.ends.len().max(1)
    }

    /// The same in every process, for scenes with the same keys in any order.
    pub fn id(&self) -> Hash {
        *self.id.get_or_init(|| {
            let hashes = self.iter().map(|(key, named)| {
                let mut hash = StableHash::default();
                hash.bytes(&[named.into()]);
                hash.text(key);
                hash.0 ^ hash.0 >> 29
            });
            Hash(hashes.fold(0, u64::wrapping_add))
        })
    }
}
