//! One entity, or the resources, as the JSON of a file.

use super::export::{Export, unknown_values};
use crate::entity::Entity;
use crate::json::{Names, Raw, WriteError, Writer};
use crate::reflect::ValueType;
use crate::reflect::references::ByName;
use crate::world::{EntityRef, World, WorldError};

/// The key under which a save has the name of an entity's prefab.
pub const INSTANCE_OF: &str = "instanceOf";

/// The key that marks an absent entity in a save.
pub const ABSENT: &str = "absent";

impl Export<'_> {
    /// Writes the resources as one object.
    ///
    /// # Errors
    ///
    /// If one could not be loaded again. The error's path starts with its name.
    pub fn write_resources(&self, writer: &mut Writer) -> Result<(), WriteError> {
        let known = self.resources.iter().copied();
        write_values(self.world, None, known, Some(self), writer)
    }

    /// Writes the members of an entity's object, but for its parent and its unknown keys.
    ///
    /// # Errors
    ///
    /// If a component could not be loaded again. The error's path starts with its name.
    pub fn write_known_keys(&self, entity: Entity, writer: &mut Writer) -> Result<(), WriteError> {
        write_prefab(self.world, entity, writer);
        write_known_keys(self.world, Some(self), entity, writer)
    }
}

/// Writes the member that names an entity's prefab, if it has one.
pub(crate) fn write_prefab(world: &World, entity: Entity, writer: &mut Writer) {
    if let Some(prefab) = world.prefab_of(entity) {
        writer.key(INSTANCE_OF);
        writer.string(prefab);
    }
}

/// Writes the members of the object that a scene holds under an entity's name. `export` is that of the save,
/// if this is part of one.
pub(crate) fn write_entity(
    world: &World,
    export: Option<&Export>,
    entity: Entity,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    write_known_keys(world, export, entity, writer)?;
    for (key, value) in world
        .unknown_data(Some(entity))
        .iter()
        .flat_map(|data| &data.keys)
    {
        writer.key(key);
        writer.raw(value);
    }
    Ok(())
}

fn write_known_keys(
    world: &World,
    export: Option<&Export>,
    entity: Entity,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let write_active = |writer: &mut Writer| {
        if !world.own_flag(entity) {
            writer.key("active");
            writer.boolean(false);
        }
    };
    if let Some(export) = export {
        if !export.is_named(entity) {
            writer.key("unnamed");
            writer.boolean(true);
        }
        write_active(writer);
    }
    if world.is_absent(entity) {
        writer.key(ABSENT);
        writer.boolean(true);
        return Ok(());
    }
    writer.key("tags");
    writer.begin_array();
    for tag in world.tags(entity) {
        writer.element();
        writer.string(tag);
    }
    writer.end_array();
    match export {
        Some(export) => write_versions(export.odd_versions(entity), writer),
        None => write_active(writer),
    }
    writer.key("components");
    let types = world.storage.types_of(entity);
    let types = types
        .iter()
        .map(|it| it.value_type())
        .filter(|it| !it.is_transient());

    write_values(world, Some(entity), types, export, writer)
}

impl EntityRef<'_> {
    /// Its tags and components, as the object that a scene holds under its name.
    ///
    /// # Errors
    ///
    /// If a component holds a value that JSON cannot.
    pub fn to_json(&self) -> Result<String, WorldError> {
        let mut writer = Writer::new();
        writer.begin_object();
        write_entity(self.world(), None, self.id(), &mut writer)?;
        writer.end_object();
        Ok(writer.finish())
    }
}

/// Writes the key `componentVersions`, unless there are none.
pub fn write_versions<'a>(
    versions: impl IntoIterator<Item = (&'a str, Option<u32>)>,
    writer: &mut Writer,
) {
    let mut versions = versions.into_iter().peekable();
    if versions.peek().is_some() {
        writer.key("componentVersions");
        writer.begin_object();
        for (name, version) in versions {
            writer.key(name);
            match version {
                Some(version) => writer.unsigned(version.into()),
                None => writer.raw(&Raw::null()),
            }
        }
        writer.end_object();
    }
}

fn refusal(name: &str, why: &str) -> WriteError {
    let mut error = WriteError::new(why.to_owned());
    error.prefix_path(name);
    error
}

/// Writes an entity's components, or the resources, as one object: the `known`, then the others.
#[inline]
fn write_values(
    world: &World,
    owner: Option<Entity>,
    known: impl Iterator<Item = ValueType> + Clone,
    export: Option<&Export>,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let (obstacles, names): (&[_], &dyn Names) = match export {
        Some(export) => (&export.obstacles, export),
        None => (&[], &ByName(world)),
    };
    writer.begin_object();
    for of in known.clone() {
        if let Some((_, why)) = obstacles.iter().find(|(other, _)| *other == of) {
            return Err(refusal(of.name(), why));
        }
        writer.key(of.name());
        match export.is_some_and(|it| owner.is_none() && it.resources_in_columns.contains(&of)) {
            true => writer.raw(&Raw::null()),
            false => of.write_from(world, owner, names, writer)?,
        }
    }
    for unknown in unknown_values(world, owner) {
        if known.clone().any(|of| of.name() == &*unknown.name) {
            let (what, register) = match owner {
                Some(_) => ("the entity has this component", "register"),
                None => ("the world has this resource", "register_resource"),
            };
            let why = format!(
                "{what}, and data for it that was loaded before its type was registered; call \
                 `{register}` before loading"
            );
            return Err(refusal(&unknown.name, &why));
        }
        writer.key(&unknown.name);
        writer.raw(&unknown.data);
    }
    writer.end_object();
    Ok(())
}
