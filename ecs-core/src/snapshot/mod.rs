//! Snapshots, rollback, checksums and differences.

mod changes;
mod checksum;
mod copy;
mod diff;
mod resources;
mod rollback;

use std::fmt;
use std::sync::Arc;

use copy::WorldCopy;
pub use diff::{Difference, DifferenceKind};
use diff::{Keys, Section, describe_world, differences};
use resources::ResourcesCopy;

use crate::dispatch::Author;
use crate::entity::Entity;
use crate::json::Raw;
use crate::reflect::ValueType;
use crate::storage::ComponentType;
use crate::system::SystemsCopy;
use crate::world::{World, WorldError};

/// A world at one moment, to [roll back](World::rollback) to. Made by [`World::snapshot`].
///
/// It holds entities, components, names, tags, flags, the hierarchy, unknown data, saved resources,
/// the loaded scenes and the game's time; not the fields of systems, nor other resources.
/// Snapshots share what was not borrowed mutably between them, and cloning one is cheap.
///
/// ```standalone_crate
/// # use ecs_core::prelude::*;
/// #[derive(Component, Clone)]
/// struct HealthComponent {
///     current: i32,
/// }
///
/// let mut world = World::new();
/// let orc = world.create_entity("Orc")?.add(HealthComponent { current: 30 }).id();
/// let before = world.snapshot()?;
/// world.get_mut::<HealthComponent>(orc).unwrap().current -= 5;
/// let after = world.snapshot()?;
/// assert_eq!(before.diff(&after)[0].to_string(), "Orc.Health.current: 30 -> 25");
///
/// world.rollback(&before)?;
/// assert_eq!(world.get::<HealthComponent>(orc).unwrap().current, 30);
/// # Ok::<(), WorldError>(())
/// ```
#[derive(Clone)]
pub struct Snapshot(Arc<Parts>);

struct Parts {
    world: WorldCopy,
    systems: SystemsCopy,
    resources: ResourcesCopy,
}

impl Snapshot {
    /// How a save of `later` would differ from one of this snapshot, field by field.
    ///
    /// An unnamed entity is known by its handle. Between snapshots of two worlds, it is known by its
    /// key in a save. The list is empty only if the two have the same [checksum](World::checksum).
    pub fn diff(&self, later: &Self) -> Vec<Difference> {
        let by_handles =
            (self.0.world.world == later.0.world.world).then(|| self.diff_by(later, Keys::Handles));
        by_handles
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| self.diff_by(later, Keys::Saved))
    }

    fn diff_by(&self, later: &Self, keys: Keys) -> Vec<Difference> {
        let [before, after] = [self, later].map(|Self(parts)| {
            parts.world.inspect(|world| {
                parts.resources.put(world, &mut Vec::new());
                let mut lines = Vec::new();
                describe_world(world, keys, &mut |key, json| {
                    // A value that cannot be saved still differs from one that can.
                    let json = json.unwrap_or_else(|error| {
                        Raw::string(&error.to_string()).as_str().to_owned()
                    });
                    lines.push((key, json));
                });
                lines
            })
        });
        differences(&before, &after)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}

impl World {
    /// Copies the world's state. See [`Snapshot`].
    ///
    /// # Errors
    ///
    /// Names each component in use and each saved resource that is not `Clone`. Markers need not be.
    /// Also fails for a generic saved resource that is not registered.
    pub fn snapshot(&mut self) -> Result<Snapshot, WorldError> {
        let components = self.storage.uncloneable_types();
        self.check_resources()?;
        let resources = ValueType::resources();
        let mut types: Vec<_> = components
            .into_iter()
            .map(ComponentType::type_name)
            .collect();
        let uncloneable = resources
            .iter()
            .filter(|it| it.0.clone.is_none() && it.is_in(self, Entity::NONE));
        types.extend(uncloneable.map(|it| it.type_name()));
        if !types.is_empty() {
            return Err(WorldError::NotClone { types });
        }
        Ok(Snapshot(Arc::new(Parts {
            resources: ResourcesCopy::of(self, resources),
            world: self.copy_state(),
            systems: self.copy_systems(),
        })))
    }

    /// Puts the world back, or forward, to a snapshot. The same calls then give the same results,
    /// so a handle that was made since may be given out again.
    ///
    /// Hooks and events run only for what goes or comes, with [`Cause::RolledBack`]. What they queue
    /// is dropped, and what they write to the snapshot's values is undone, except for the skipped
    /// fields of a component that has just been attached.
    ///
    /// [`Cause::RolledBack`]: crate::Cause::RolledBack
    ///
    /// # Errors
    ///
    /// If another world took the snapshot.
    pub fn rollback(&mut self, Snapshot(parts): &Snapshot) -> Result<(), WorldError> {
        if parts.world.world != self.id {
            return Err(WorldError::ForeignSnapshot);
        }
        // Cloned first, so that a panic of `Clone` finds nothing changed.
        let mut resources = parts.resources.clones_for(self);
        self.as_the_game(|stages| {
            let were_held = std::mem::replace(&mut stages.world().states.are_held, true);
            // Before the rest, which undoes what these systems do as they start or stop.
            stages.roll_back_scene_systems(&parts.systems, |stages| {
                // As in a load, a system starts with the scene's resources and before its entities.
                stages.run(|world| parts.resources.put(world, &mut resources));
                stages.world().bus.expect_returning(&parts.world.listeners);
            });
            stages.run(|world| world.roll_back_settings(parts));
            stages.run(|world| {
                world.roll_back(&parts.world, &mut |world| {
                    parts.resources.put(world, &mut resources);
                });
            });

            stages.world().states.cancel(|_| true);
            stages.world().states.are_held = were_held;
            let clock = &mut stages.world().clock;
            clock.time_scale.value = clock.time_scale.rolled_back(&parts.world.clock.time_scale);
        });
        Ok(())
    }

    /// Puts back the pause, the switches and the timers. The rest of the rollback undoes what their listeners do.
    fn roll_back_settings(&mut self, parts: &Parts) {
        self.holding_queue(|world| {
            world.roll_back_switches_and_timers(&parts.systems);
            world.set_paused_now(
                world.clock.paused.rolled_back(&parts.world.clock.paused),
                Author::Game,
            );
        });
        self.drop_queue();
    }

    /// A number that is equal, in any process and on any platform, for worlds whose JSON saves would be
    /// the same. It writes JSON only for types with serde's own derives.
    ///
    /// # Errors
    ///
    /// Names the path of a value that could not be saved.
    pub fn checksum(&self) -> Result<u64, WorldError> {
        self.check_resources()?;
        checksum::checksum(self).map_err(|unplaced| {
            let mut failure = None;
            describe_world(self, Keys::Saved, &mut |key, json| {
                if let Err(mut error) = json {
                    if key.section == Section::Entity {
                        error.prefix_path(&key.label);
                    }
                    failure.get_or_insert(error);
                }
            });
            failure.unwrap_or(unplaced).into()
        })
    }
}
