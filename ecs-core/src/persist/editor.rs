//! What the inspector needs beyond the public API.
//!
//! Its JSON is exact: a reference is a handle, even to an entity that has a name or is dead, and
//! whether a component is enabled is told apart from its value.

pub use super::remains::{Remains, destroy_keeping_remains, revive};
use super::resource_type::ResourceType;
use super::unknown::FileData;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::Raw;
use crate::storage::ComponentType;
use crate::world::{World, WorldError};

/// What comes before a handle in exact JSON. A quote follows it.
pub const HANDLE_START: &str = r#""\u0001"#;

/// The handle that is displayed as `text`.
pub fn parse_handle(text: &str) -> Option<Entity> {
    Entity::from_handle_text(text)
}

/// Every entity is in a slot below this, and stays in it. So a walk over them can be interrupted.
pub fn slot_count(world: &World) -> usize {
    world.storage().slots.count()
}

/// The live entity in a slot, after a number that sorts it into creation order.
#[inline]
pub fn entity_in(world: &World, slot: usize) -> Option<(u32, Entity)> {
    let slots = &world.storage().slots;
    slots.occupant(slot).map(|it| (slots.order(it), it))
}

/// The next child of a live entity's parent.
pub fn next_sibling(world: &World, entity: Entity) -> Option<Entity> {
    world.next_sibling(entity)
}

/// Puts an entity in front of another, if the two have one parent. There is no event for that.
pub fn move_before(world: &mut World, entity: Entity, sibling: Entity) {
    world.move_before(entity, sibling);
}

/// `None` if the entity lacks the component.
///
/// # Errors
///
/// If the component is transient, or holds a value that JSON cannot.
pub fn component_json(
    world: &World,
    entity: Entity,
    component: ComponentType,
) -> Result<Option<String>, WorldError> {
    if !world.has_type(entity, component) {
        return Ok(None);
    }
    Ok(Some(world.exact_text(entity, component.with_json()?)?))
}

/// Takes a whole value, and assigns the fields in which it differs, as `set_named` does.
///
/// # Errors
///
/// If the JSON is wrong, or the entity lacks the component.
pub fn set_component_json(
    world: &mut World,
    entity: Entity,
    component: ComponentType,
    json: &str,
) -> Result<(), WorldError> {
    let live = component_json(world, entity, component)?;
    let live = live.ok_or(WorldError::MissingComponent { entity, component })?;
    (world.read_component(component, json)?).apply(world, entity, &live, Cause::Added);
    world.flush();
    Ok(())
}

/// Gives a live entity a component.
///
/// # Errors
///
/// If the JSON is wrong.
pub fn add_component_json(
    world: &mut World,
    entity: Entity,
    component: ComponentType,
    json: &str,
    enabled: bool,
) -> Result<(), WorldError> {
    let mut value = world.read_component(component.with_json()?, json)?;
    value.state.enabled &= enabled;
    value.add(world, entity, Cause::Added);
    world.flush();
    Ok(())
}

/// As [`World::remove`].
pub fn remove_component(world: &mut World, entity: Entity, component: ComponentType) {
    world.remove_type_now(entity, component);
    world.flush();
}

/// For a component that the entity has.
pub fn is_enabled(world: &World, entity: Entity, component: ComponentType) -> bool {
    !world.is_disabled(entity, component)
}

/// As [`World::set_enabled`].
pub fn set_enabled(world: &mut World, entity: Entity, component: ComponentType, enabled: bool) {
    world.set_enabled_now(entity, component, enabled);
    world.flush();
}

/// `None` if the world lacks the resource.
///
/// # Errors
///
/// If it holds a value that JSON cannot.
pub fn resource_json(world: &World, resource: ResourceType) -> Result<Option<String>, WorldError> {
    Ok(resource.exact_text(world)?)
}

/// Takes a whole value, and assigns the fields in which it differs.
///
/// # Errors
///
/// If the JSON is wrong.
pub fn set_resource_json(
    world: &mut World,
    resource: ResourceType,
    json: &str,
) -> Result<(), WorldError> {
    let live = resource.exact_text(world)?;
    let value = world.read_component(resource.stand_in(), json)?;
    resource.put(world, value, live.as_deref());
    world.flush();
    Ok(())
}

/// A live entity's components that no type claims.
pub fn unknown_components(world: &World, entity: Entity) -> impl Iterator<Item = (&str, &Raw)> {
    let components = world
        .unknown(entity)
        .into_iter()
        .flat_map(|it| &it.components);
    components.map(|component| (&*component.name, &component.data))
}

/// A live entity's keys that the format does not know.
pub fn unknown_keys(world: &World, entity: Entity) -> impl Iterator<Item = (&str, &Raw)> {
    let keys = world.unknown(entity).into_iter().flat_map(|it| &it.keys);
    keys.map(|(key, value)| (&**key, value))
}

/// The resources that no type claims.
pub fn unknown_resources(world: &World) -> impl Iterator<Item = (&str, &Raw)> {
    let values = world
        .side_data::<FileData>()
        .into_iter()
        .flat_map(|it| &it.resources.values);
    values.map(|(name, (value, _))| (&**name, value))
}
