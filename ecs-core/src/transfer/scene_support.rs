//! What `ecs-scene` needs beside the public API in order to load and save files. A game or a tool
//! needs none of it, and it changes with `ecs-scene`.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;

pub use super::columns::{Block, ColumnPlan, ColumnWriter, ConversionError, SavedColumns};
pub use super::entity_json::{ABSENT, INSTANCE_OF, write_versions};
pub use super::export::Export;
pub use super::import::{
    Import, ImportMode, ValueText, references_of, set_references, without_absent,
};
pub use super::keys::{
    AmbiguousReference, Clash, PresentKey, Rename, absent_entity, dead_entity, is_absent,
};
pub use super::prefab::{Blueprint, BlueprintEntity, PrefabChanges, PrefabSource, PrefabValue};
pub use super::selection::Selection;
pub use crate::codec::is_missing_field;
pub use crate::codec::patch::{apply_override, piece_at, placed};
use crate::dispatch::{Cause, SceneLoaderEvents};
use crate::entity::Entity;
use crate::json::{ByHandle, Reader};
pub use crate::json::{
    ENABLED_KEY, StableHash, UnknownReferences, VALUE_KEY, clip, clip_to, line_and_column,
    migrate_components, migrate_text, strings_in, suggest, unchecked_tree,
};
pub use crate::reflect::definition::Migrate;
pub use crate::reflect::references::unknown_prefab;

use crate::reflect::{DynamicValue, ValueType};
pub use crate::system::SavedSystems;
pub use crate::world::{AwaitedPart, SceneState};
use crate::world::{IfRequired, UnknownData, World, WorldError};

/// Tells a world from every other of the process.
pub fn world_id(world: &World) -> u64 {
    world.id
}

/// The scenes that a world has loaded, if it ever has.
pub fn scenes<T: SceneState>(world: &World) -> Option<Arc<T>> {
    let state: Arc<dyn Any + Send + Sync> = world.scene_state().clone()?;
    state.downcast().ok()
}

/// Changes them. Snapshots keep what they hold.
pub fn change_scenes<T: SceneState + Clone + Default, R>(
    world: &World,
    change: impl FnOnce(&mut T) -> R,
) -> R {
    let mut slot = world.scene_state();
    let state = slot
        .take()
        .and_then(|it| (it as Arc<dyn Any + Send + Sync>).downcast().ok());
    let mut state: Arc<T> = state.unwrap_or_default();
    let result = change(Arc::make_mut(&mut state));
    *slot = Some(state);
    result
}

/// Gives a world the prefabs of another, in the place of its own.
pub fn share_prefabs(from: &World, to: &mut World) {
    to.prefabs.clone_from(&from.prefabs);
}

/// Destroys those of a scene's entities that are still alive.
pub fn unload(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        world.destroy_now(entity, Cause::Unloaded);
    }
    world.flush();
}

/// Emits [`SceneLoaderEvents::Error`] for a file that was refused.
pub fn report_refusal(world: &mut World, error: &dyn Display) {
    world.deliver_with(|| SceneLoaderEvents::Error {
        message: error.to_string(),
    });
    world.flush();
}

/// A type's `migrate` and `migrate_entity` functions.
pub fn migrations(value_type: ValueType) -> (Option<Migrate>, Option<Migrate>) {
    (value_type.0.migrate, value_type.0.migrate_entity)
}

/// Reads exact JSON, with no warning.
pub fn read_exact(value_type: ValueType, json: &str) -> Option<DynamicValue> {
    value_type.read(&mut Reader::new(json), &ByHandle, &mut Vec::new())
}

/// Takes away a value that an edit has deleted. A resource and a required component go back to their
/// `Default`. A resource without one is removed, unless it is a state.
pub fn take_away(world: &mut World, of: ValueType, entity: Entity) {
    match (of.component(), of.is_in(world, entity)) {
        (Some(component), _) => {
            world.remove_type_when_free(entity, component, IfRequired::Reset);
            // If it has to wait, this makes the flush look at it.
            world.queue.push(|_| {});
        }
        (None, is_there) => match world.resources.state(of.0.id) {
            Some(state) => {
                of.0.default
                    .filter(|_| is_there)
                    .and_then(|it| it())
                    .into_iter()
                    .for_each(|it| world.request_state(state, it))
            }
            None => of.reset_resource(world, is_there),
        },
    }
    world.flush();
}

/// Whether the entity has a component that requires this value.
pub fn is_required(world: &World, of: ValueType, entity: Entity) -> bool {
    of.component()
        .is_some_and(|it| world.check_removal(entity, it).is_err())
}

/// The unknown data of an entity if it is alive, or with `None` that of the resources, to change.
pub fn unknown_data_mut(world: &mut World, owner: Option<Entity>) -> Option<&mut UnknownData> {
    let is_there = owner.is_none_or(|entity| world.is_alive(entity));
    is_there.then(|| world.unknown_data_mut(owner))
}

/// Gives the value that the world has the fields in which `value` differs from the exact JSON `before`.
pub fn assign_changes(value: DynamicValue, before: &str, world: &mut World, entity: Entity) {
    value.assign_changes(before, world, entity, Cause::Loaded);
}

/// Whether a save would hold every resource that is meant to be saved.
///
/// # Errors
///
/// Names a generic one that is not registered.
pub fn check_resources(world: &World) -> Result<(), WorldError> {
    world.check_resources()
}

/// Makes a live entity the last child of another, or of none. The caller has ruled out a cycle, which
/// would take a walk for each move.
pub fn reparent(world: &mut World, child: Entity, parent: Option<Entity>) {
    let parent = parent.filter(|&it| world.is_member(it));
    if world.is_member(child) && world.parent(child) != parent {
        world.relink(child, parent, None);
    }
}

/// Makes a live entity an instance of a prefab, or of none.
pub fn set_prefab(world: &mut World, entity: Entity, prefab: Option<&Arc<str>>) {
    match prefab {
        _ if !world.is_alive(entity) => {}
        Some(prefab) => world.origins.set(entity, prefab),
        None => world.origins.remove(entity),
    }
}

/// The part with this name, if it has been streamed out of the world and has not returned.
pub fn awaited_part(world: &World, name: &str) -> Option<Arc<AwaitedPart>> {
    world.absent.parts.get(name).cloned()
}

/// How many parts have been streamed out of the world.
pub fn parts_streamed(world: &World) -> u32 {
    world.absent.streamed
}

/// Whether an entity is alive, or will be when its part returns.
pub fn exists(world: &World, entity: Entity) -> bool {
    world.is_member(entity)
}
