//! Prefabs as data tables.

use std::sync::Arc;

use super::Prefab;
use super::table::PrefabTable;
use crate::entity::Entity;
use crate::system::{Claim, Param, ParamSource, RunParam};
use crate::world::{World, WorldContext, WorldError};

impl World {
    /// The prefab that has or had this name, to read its components without spawning it.
    ///
    /// # Errors
    ///
    /// If there is none, or it is abstract.
    pub fn prefab(&self, name: impl AsRef<str>) -> Result<&Prefab, WorldError> {
        Ok(self.shared_prefab(name.as_ref())?)
    }

    /// The prefabs that can be spawned by name alone, in name order: not an abstract one, nor one that leaves
    /// a required field to its instances.
    pub fn prefabs(&self) -> impl ExactSizeIterator<Item = &Prefab> + DoubleEndedIterator {
        let mut all = self.all_prefabs();
        all.retain(|it| it.is_spawnable());
        all.into_iter()
    }

    /// The names of all prefabs, sorted, also of those that [`prefabs`](Self::prefabs) leaves out.
    pub fn prefab_names(&self) -> Vec<&str> {
        self.all_prefabs().into_iter().map(Prefab::name).collect()
    }

    fn all_prefabs(&self) -> Vec<&Prefab> {
        let mut all = Vec::from_iter(self.prefab_table().into_iter().flat_map(PrefabTable::all));
        all.sort_unstable_by_key(|it| it.name());
        all
    }

    /// The name of the prefab that a live entity is an instance of. A child has one only if it has a
    /// `prefab` of its own. Saves and duplicates keep it, whether or not the world has that prefab.
    pub fn prefab_of(&self, entity: Entity) -> Option<&str> {
        self.origin(entity).map(|name| &**name)
    }

    #[inline]
    pub(crate) fn origin(&self, entity: Entity) -> Option<&Arc<str>> {
        let written = self.origins.get(entity).filter(|_| self.is_alive(entity))?;
        let prefab = self.prefab_table().and_then(|all| all.get(written));
        Some(prefab.map_or(written, |it| &it.name))
    }
}

/// A parameter that reads the world's prefabs. It clashes with nothing.
#[derive(Clone, Copy, Debug)]
pub struct Prefabs<'w>(&'w World);

/// Writes the methods that read prefabs. `$world` is a `&$w World`.
macro_rules! prefab_verbs {
    (($($this:tt)*), $w:lifetime, $world:expr) => {
        /// See [`World::prefab`].
        ///
        /// # Errors
        ///
        /// As that method.
        pub fn prefab($($this)*, name: impl AsRef<str>) -> Result<&$w Prefab, WorldError> {
            $world.prefab(name)
        }

        /// See [`World::prefabs`].
        pub fn prefabs($($this)*) -> impl ExactSizeIterator<Item = &$w Prefab> + DoubleEndedIterator {
            $world.prefabs()
        }

        /// See [`World::prefab_of`].
        pub fn prefab_of($($this)*, entity: Entity) -> Option<&$w str> {
            $world.prefab_of(entity)
        }
    };
}

impl<'w> Prefabs<'w> {
    prefab_verbs!((self), 'w, self.0);
}

impl WorldContext<'_> {
    prefab_verbs!((&self), '_, self.world);
}

impl RunParam for Prefabs<'_> {}

impl Param for Prefabs<'_> {
    type Item<'w> = Prefabs<'w>;

    fn claim() -> Claim {
        Claim::Nothing
    }

    fn fetch<'w>(source: &mut ParamSource<'w>) -> Prefabs<'w> {
        Prefabs(source.world())
    }
}
