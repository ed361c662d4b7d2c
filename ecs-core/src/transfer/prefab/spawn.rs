//! The verbs that spawn a prefab.

use super::Prefab;
use super::blueprint::Handles;
use crate::entity::Entity;
use crate::storage::{Bundle, ComponentType};
use crate::world::{Commands, HookContext, World, WorldContext, WorldError, queued_verbs};

impl Prefab {
    /// Finds what the prefab refers to outside itself, and checks that it has all that it needs.
    #[inline]
    fn prepare(&self, world: &World, replaced: &[ComponentType]) -> Result<Handles, WorldError> {
        // A callback may have queued the entity, and then this spawn.
        let find = |name: &str| {
            world
                .names
                .find(name)
                .or_else(|| world.find_by_former_name(name))
        };
        let find = |name: &str| {
            let own = Some(self.source.prefix()).filter(|it| !it.is_empty());
            own.and_then(|prefix| find(&[prefix, name].concat()))
                .or_else(|| find(name))
        };
        let prepared = self.plan().handles(find, replaced);
        prepared.map_err(|reason| self.refusal(reason))
    }
}

impl World {
    /// Creates an instance of a prefab that a scene has loaded, and returns its root. The root and
    /// its descendants are unnamed, and all are in place before the first hook runs. A
    /// [`PrefabRef`](crate::PrefabRef) serves as the name.
    ///
    /// # Errors
    ///
    /// If no prefab has the name, if it is abstract, if it refers to an entity that the world lacks, or if it
    /// leaves a required field to its instances.
    pub fn spawn_prefab(&mut self, name: impl AsRef<str>) -> Result<Entity, WorldError> {
        self.spawn_prefab_with(name, ())
    }

    /// Like [`spawn_prefab`](Self::spawn_prefab), with components for the root. Each replaces the
    /// prefab's own of its type, or is added, before any hook runs.
    ///
    /// # Errors
    ///
    /// As `spawn_prefab`, except for the components that are replaced.
    pub fn spawn_prefab_with<B: Bundle>(
        &mut self,
        name: impl AsRef<str>,
        components: B,
    ) -> Result<Entity, WorldError> {
        let prefab = self.shared_prefab(name.as_ref())?.clone();
        let mut given = if B::LEN > 0 {
            std::mem::take(&mut self.listed)
        } else {
            Vec::new()
        };
        B::list(&mut given);
        let root = prefab.prepare(self, &given).and_then(|mut handles| {
            for handle in &mut handles[..prefab.plan().len()] {
                *handle = self.storage.slots.reserve();
            }
            let spawned = prefab.plan().spawn(self, &handles, components, &given);
            spawned
                .map(|()| handles[0])
                .map_err(|reason| prefab.refusal(reason))
        });
        if B::LEN > 0 {
            given.clear();
            self.listed = given;
        }
        self.flush();
        root
    }
}

queued_verbs! {
    /// Queues [`World::spawn_prefab`], and returns the root's handle at once.
    ///
    /// # Errors
    ///
    /// As that method, judged by the world as it is just now.
    pub fn spawn_prefab(&mut self, name: impl AsRef<str>) -> Result<Entity, WorldError> {
        self.spawn_prefab_with(name, ())
    }

    /// Queues [`World::spawn_prefab_with`], and returns the root's handle at once.
    ///
    /// # Errors
    ///
    /// As that method, judged by the world as it is just now.
    pub fn spawn_prefab_with<B: Bundle>(
        &mut self,
        name: impl AsRef<str>,
        components: B,
    ) -> Result<Entity, WorldError> {
        let mut given = Vec::new();
        B::list(&mut given);
        let (prefab, handles) = self.reserve(|reservations, world| {
            let prefab = world.shared_prefab(name.as_ref())?.clone();
            let mut handles = prefab.prepare(world, &given)?;
            handles[..prefab.plan().len()].fill_with(|| reservations.handle(world));
            Ok::<_, WorldError>((prefab, handles))
        })?;
        let root = handles[0];
        self.queue(move |world| {
            if let Err(reason) = prefab.plan().spawn(world, &handles, components, &given) {
                log::error!("{}", prefab.refusal(reason));
            }
        });
        Ok(root)
    }
}
