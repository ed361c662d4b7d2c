//! Snapshots, rollback, checksums and differences.

mod copy;
mod diff;
mod rollback;

use std::fmt;
use std::sync::Arc;

use copy::WorldCopy;
pub use diff::Difference;
use diff::{Keys, Section, describe_world, differences};

use crate::entity::Entity;
use crate::json::Raw;
use crate::reflect::ValueType;
use crate::storage::ComponentType;
use crate::system::SceneSystem;
use crate::world::{BoxedResource, World, WorldError};

/// A world at one moment, to [roll back](World::rollback) to. Made by [`World::snapshot`].
///
/// It holds entities, components, names, tags, flags, the hierarchy, unknown data, saved resources,
/// the loaded scenes and the fixed step's remainder; not the fields of systems, nor other resources.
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
    scene_systems: Vec<SceneSystem>,
    resources: Resources,
}

/// The saved resources that a world has.
struct Resources(Vec<(ValueType, BoxedResource)>);

impl Resources {
    fn cloned<'a>(values: impl Iterator<Item = (ValueType, &'a BoxedResource)>) -> Self {
        let clone = |(it, value): (ValueType, &BoxedResource)| Some((it, it.0.clone?(&**value)?));
        Self(values.filter_map(clone).collect())
    }

    fn duplicate(&self) -> Self {
        Self::cloned(self.0.iter().map(|(it, value)| (*it, value)))
    }

    /// Replaces all the world's saved resources.
    fn put(self, world: &mut World) {
        let all = ValueType::resources().into_iter();
        let old: Vec<_> = all.map(|it| world.resources.remove(&it.0.id)).collect();
        for (resource, value) in self.0 {
            world.resources.insert(resource.0.id, value);
        }
        for value in old {
            world.catching(|_| drop(value));
        }
    }
}

impl Snapshot {
    /// How a save of `later` would differ from one of this snapshot, field by field.
    ///
    /// An unnamed entity is known by its handle. Between snapshots of two worlds, it is known by its
    /// key in a save.
    pub fn diff(&self, later: &Self) -> Vec<Difference> {
        let keys = if self.0.world.world == later.0.world.world {
            Keys::Handles
        } else {
            Keys::Saved
        };
        let [before, after] = [self, later].map(|Self(parts)| {
            parts.world.inspect(|world| {
                parts.resources.duplicate().put(world);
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
    pub fn snapshot(&mut self) -> Result<Snapshot, WorldError> {
        let components = self.storage.uncloneable_types();
        let mut resources = ValueType::resources();
        resources.retain(|resource| resource.is_in(self, Entity::NONE));
        let mut types: Vec<_> = components
            .into_iter()
            .map(ComponentType::type_name)
            .collect();
        let uncloneable = resources.iter().filter(|it| it.0.clone.is_none());
        types.extend(uncloneable.map(|it| it.type_name()));
        if !types.is_empty() {
            return Err(WorldError::NotClone { types });
        }
        Ok(Snapshot(Arc::new(Parts {
            resources: Resources::cloned(
                resources
                    .iter()
                    .filter_map(|it| Some((*it, self.resources.get(&it.0.id)?))),
            ),
            world: self.copy_state(),
            scene_systems: self.scene_systems(),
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
        let mut resources = Some(parts.resources.duplicate());
        self.in_stages(|stages| {
            // Before the rest, which undoes what these systems do as they start or stop.
            let returning = stages.keep_scene_systems(&parts.scene_systems);
            if !returning.is_empty() {
                // As in a load, a system starts with the scene's resources and before its entities.
                stages.run(|world| parts.resources.duplicate().put(world));
                stages.world().bus.expect_returning(&parts.world.listeners);
            }
            for (id, submission) in returning {
                stages.start_scene_system(submission, Some(id));
            }
            stages.run(|world| {
                world.roll_back(&parts.world, &mut |world| {
                    resources
                        .take()
                        .unwrap_or_else(|| parts.resources.duplicate())
                        .put(world);
                });
            });
        });
        Ok(())
    }

    /// A number that is equal, in any process and on any platform, for worlds that would save the
    /// same. It takes about as long as a save.
    ///
    /// # Errors
    ///
    /// Names the path of a value that could not be saved.
    pub fn checksum(&self) -> Result<u64, WorldError> {
        // 64-bit FNV-1a: `std`'s hashers may change between releases, and peers must agree.
        let (mut hash, mut failure) = (0xcbf2_9ce4_8422_2325_u64, None);
        describe_world(self, Keys::Saved, &mut |key, json| match json {
            Ok(json) => {
                for byte in key.label.bytes().chain([0xFF]).chain(json.bytes()) {
                    hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
                }
            }
            Err(mut error) => {
                if key.section == Section::Entity {
                    error.prefix_path(&key.label);
                }
                failure.get_or_insert(error);
            }
        });
        failure.map_or(Ok(hash), |error| Err(error.into()))
    }
}
