use crate::dispatch::SystemKey;
use crate::world::World;

/// Names one system of one world. Made by [`World::add_system`].
///
/// Once the system has been removed or replaced, and in another world, its methods do nothing and return `false`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SystemId {
    pub(super) world: u64,
    pub(super) key: SystemKey,
}

impl SystemId {
    /// Enables or disables the system. Returns whether anything changed.
    pub fn set_enabled(self, world: &mut World, enabled: bool) -> bool {
        self.world == world.id && world.set_enabled_by_id(self.key, enabled, world.author)
    }

    /// Whether the world has the system, and it is enabled.
    pub fn is_enabled(self, world: &World) -> bool {
        let entry = world.systems().and_then(|all| all.schedule.get(self.key));
        self.world == world.id && entry.is_some_and(|it| it.enabled.value)
    }

    /// Removes the system, as [`World::remove_system`] does. Returns whether the world had it.
    pub fn remove(self, world: &mut World) -> bool {
        let is_there =
            self.world == world.id && world.schedule().get(self.key).is_some_and(|it| !it.leaving);
        if is_there {
            world.shut_down_system(self.key);
        }
        is_there
    }
}
