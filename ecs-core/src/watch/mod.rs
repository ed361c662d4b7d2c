//! Watches: what has entered and left a filter since somebody last looked.

mod ledger;

use std::sync::Arc;

pub(crate) use ledger::Watches;

use crate::{Entity, World};

/// Follows the entities that match a filter, at its own pace. Made by [`World::watch`].
///
/// The values of a destroyed entity that it had reported stay readable through [`World::last`],
/// until the poll after the one that reports the removal. A dropped watch lets go of them at the
/// world's next poll or update.
///
/// ```
/// # use ecs_core::prelude::*;
/// #[derive(Component)]
/// struct BountyComponent(u32);
///
/// let mut world = World::new();
/// let mut outlaws = world.watch(Filter::new().with::<BountyComponent>());
/// let outlaw = world.spawn(BountyComponent(50));
/// assert_eq!(outlaws.poll(&mut world).added(), [outlaw]);
///
/// world.remove_entity(outlaw);
/// assert_eq!(outlaws.poll(&mut world).removed(), [outlaw]);
/// assert_eq!(world.last::<BountyComponent>(outlaw).unwrap().0, 50);
/// ```
#[derive(Debug)]
#[must_use = "a watch ends when it is dropped"]
pub struct Watch {
    /// The world holds the weak end, and so can tell when the watch is gone.
    pub(crate) token: Arc<()>,
}

impl Watch {
    /// The net changes since the last poll. The first poll reports every match as added.
    ///
    /// # Panics
    ///
    /// If another world made the watch.
    #[track_caller]
    pub fn poll(&mut self, world: &mut World) -> Changes {
        world.poll_watch(self)
    }
}

/// What a [`Watch`] saw between two polls. Both lists are in creation order.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    added: Vec<Entity>,
    removed: Vec<Entity>,
}

impl Changes {
    /// The entities that match now, and did not at the last poll.
    pub fn added(&self) -> &[Entity] {
        &self.added
    }

    /// The entities that matched at the last poll, and have since been changed or destroyed.
    pub fn removed(&self) -> &[Entity] {
        &self.removed
    }
}
