//! Entities that stay out of saves and copies.

use std::cell::OnceCell;

use ecs_derive::Component;
use foldhash::HashSet;

use crate::entity::Entity;
use crate::storage::ComponentType;
use crate::world::World;

/// Keeps an entity and its descendants out of saves, checksums and duplicates. Snapshots hold them.
///
/// It suits what a hook makes again each time, such as a health bar. A descendant that a scene loaded is
/// still saved, under its nearest saved ancestor. A saved reference to a transient entity is none.
///
/// ```
/// # use ecs_core::prelude::*;
/// let mut world = World::new();
/// let (orc, bar) = (world.spawn(()), world.spawn(Transient));
/// world.set_parent(bar, orc)?;
/// let twin = world.duplicate(orc)?;
/// assert_eq!(world.children(twin).count(), 0);
/// # Ok::<(), WorldError>(())
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(transient, crate = crate)]
pub struct Transient;

/// Finds the entities that the marker keeps out.
pub(crate) struct TransientSearch<'w> {
    world: &'w World,
    /// The entities of the loaded scenes, once one is asked for.
    loaded: OnceCell<HashSet<Entity>>,
    pub(crate) found: HashSet<Entity>,
}

impl<'w> TransientSearch<'w> {
    pub(crate) fn new(world: &'w World) -> Self {
        Self {
            world,
            loaded: OnceCell::new(),
            found: HashSet::default(),
        }
    }

    /// All those of a world.
    pub(crate) fn all(world: &'w World) -> HashSet<Entity> {
        let (mut search, marker) = (Self::new(world), ComponentType::of::<Transient>());
        let tables = world
            .storage
            .tables
            .all()
            .iter()
            .filter(|table| table.types().contains(&marker));
        let mut marked = Vec::from_iter(tables.flat_map(|table| table.entities()).copied());
        // Parents are mostly older, and then no tree is walked twice.
        world.storage.slots.sort(&mut marked);
        for entity in marked {
            if search.found.insert(entity) {
                search.add_below(entity);
            }
        }
        search.found
    }

    /// Those among the descendants of `root`, which itself counts as saved unless it has been found.
    pub(crate) fn add_below(&mut self, root: Entity) {
        for entity in self.world.descendants(root) {
            let is_below = self
                .world
                .parent(entity)
                .is_some_and(|it| self.found.contains(&it));
            if self.world.has::<Transient>(entity) || is_below && !self.is_loaded(entity) {
                self.found.insert(entity);
            }
        }
    }

    fn is_loaded(&self, entity: Entity) -> bool {
        let loaded = self.loaded.get_or_init(|| {
            let (mut loaded, scenes) = (HashSet::default(), self.world.scene_state().clone());
            scenes.inspect(|it| {
                it.for_each_entity(self.world, &mut |entity| _ = loaded.insert(entity))
            });
            loaded
        });
        loaded.contains(&entity)
    }
}
