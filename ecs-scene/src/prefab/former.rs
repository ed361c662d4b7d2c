//! The names that children had, and no longer have.

use std::sync::Arc;

use ecs_core::reflect::MAX_DEPTH;
use ecs_core::scene_support::StableHash;
use foldhash::HashMap;

type Names = HashMap<Arc<str>, Option<Arc<str>>>;

/// For one parent: each alias with the name of its child, and with `None` each name of a child that is left out.
#[derive(Clone, Default)]
pub(crate) struct FormerChildren(Option<Arc<Names>>);

impl FormerChildren {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |it| it.len())
    }

    /// The name that stands for this one, which is mostly the same. `None` if the child is left out.
    #[inline]
    pub fn present<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        let former = self.0.as_ref().and_then(|it| it.get(name));
        former.map_or(Some(name), Option::as_deref)
    }

    pub fn edit(&mut self) -> &mut Names {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    /// A hash of the aliases, or 0 if there are none.
    pub fn hash(&self) -> u64 {
        let aliases = self
            .0
            .iter()
            .flat_map(|it| it.iter())
            .filter_map(|(alias, name)| {
                let mut hash = StableHash::default();
                hash.text(alias);
                hash.text(name.as_ref()?);
                Some(hash.0)
            });
        aliases.fold(0, u64::wrapping_add)
    }
}

/// Those of the entities of a scene, by key.
#[derive(Default)]
pub(crate) struct FormerKeys(pub HashMap<Box<str>, FormerChildren>);

impl FormerKeys {
    /// The key that has replaced this one, if a child in it has been renamed.
    pub fn present(&self, key: &str) -> Option<String> {
        // Each step hashes all those before it.
        if self.0.is_empty() || key.matches('/').count() > MAX_DEPTH {
            return None;
        }
        let mut steps = key.split('/');
        let mut present = steps.next()?.to_owned();
        for step in steps {
            let step = self
                .0
                .get(&*present)
                .and_then(|it| it.present(step))
                .unwrap_or(step);
            present.extend(["/", step]);
        }
        (present != key).then_some(present)
    }
}
