//! A component type's table of what files need: its saved form, its version and its codec.

use std::any::Any;
use std::fmt::Display;

use serde_json::Value;

use super::resource::ResourceInfo;
use super::values::{Values, encode_stored, new_values, schema_of};
use crate::codec::Encoder;
use crate::codec::data::{Codec, SwapFn};
use crate::codec::schema::Schema;
use crate::entity::Entity;
use crate::json::{Names, UnknownFields, WriteError, Writer};
use crate::storage::{AnyComponent, ComponentType, Opaque, Ref};
use crate::world::World;

/// Gets the version that a value was saved at.
pub type Migrate = fn(u32, &mut Value) -> Result<(), String>;

/// See [`Saved::ENTITY_FIELDS`].
pub type EntityFields<C> = fn(&mut C, &mut dyn FnMut(&mut dyn Any));

/// The part of `#[derive(Component)]` that is about files.
pub trait Saved: AnyComponent {
    /// What the derive knows.
    const DEFINITION: Definition<Self>;

    /// Present if the type stands in for a resource.
    const RESOURCE: Option<&'static ResourceInfo> = None;

    /// Shows a visitor each field whose type is written with `Entity`, for copies to exchange.
    const ENTITY_FIELDS: Option<EntityFields<Self>> = None;

    /// The same with the type erased, for the type's [`TypeInfo`](crate::storage::TypeInfo).
    const CODEC: Opaque = &CodecInfo {
        aliases: Self::DEFINITION.aliases,
        version: Self::DEFINITION.version,
        migrate: Self::DEFINITION.migrate,
        migrate_entity: Self::DEFINITION.migrate_entity,
        resource: Self::RESOURCE,
        is_transient: Self::DEFINITION.json.is_none(),
        encode: encode_stored::<Self>,
        schema: schema_of::<Self>,
        new_values: new_values::<Self>,
    };
}

type Encode =
    fn(&World, Entity, Annotations<'_>, &dyn Names, &mut Writer) -> Result<(), WriteError>;

/// Whether a component is enabled, and its unknown fields: what is written besides its value.
pub(super) type Annotations<'a> = (bool, Option<&'a UnknownFields>);

pub(super) struct CodecInfo {
    aliases: &'static [&'static str],
    version: u32,
    migrate: Option<Migrate>,
    migrate_entity: Option<Migrate>,
    pub(super) resource: Option<&'static ResourceInfo>,
    is_transient: bool,
    encode: Encode,
    schema: fn() -> Schema,
    pub(super) new_values: fn() -> Box<dyn Values>,
}

impl ComponentType {
    #[inline]
    pub(super) fn codec(self) -> &'static CodecInfo {
        let codec = (self.info().codec as &dyn Any).downcast_ref();
        codec.expect("the derive links a type to its codec")
    }

    /// The former scene names that still load.
    pub fn aliases(self) -> &'static [&'static str] {
        self.codec().aliases
    }

    /// The version of its saved form: 1 unless the type says otherwise.
    pub fn version(self) -> u32 {
        self.codec().version
    }

    /// Whether it stays out of every file.
    pub fn is_transient(self) -> bool {
        self.codec().is_transient
    }

    /// Its fields, with their types, defaults and doc comments.
    pub fn schema(self) -> Schema {
        (self.codec().schema)()
    }

    /// Brings a value that was saved at version `from` up to date.
    ///
    /// # Errors
    ///
    /// With the message of the type's `migrate` function, if that fails.
    pub fn migrate(self, from: u32, value: &mut Value) -> Result<(), String> {
        match self.codec().migrate {
            Some(migrate) if from < self.version() => migrate(from, value),
            _ => Ok(()),
        }
    }

    /// Writes the component of a live entity that has it.
    pub(super) fn encode(
        self,
        world: &World,
        entity: Entity,
        annotations: Annotations<'_>,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError> {
        let mut written = (self.codec().encode)(world, entity, annotations, names, writer);
        if let Err(error) = &mut written {
            error.prefix_path(self.name());
        }
        written
    }
}

/// The saved form of a component type.
pub struct Definition<C: AnyComponent> {
    /// Former names in a scene.
    pub aliases: &'static [&'static str],
    /// The doc comment.
    pub doc: &'static str,
    /// The version of the saved form.
    pub version: u32,
    /// Brings an older saved form up to date.
    pub migrate: Option<Migrate>,
    /// Does so with all the components of the entity.
    pub migrate_entity: Option<Migrate>,
    /// Absent if the type is transient.
    pub json: Option<Json<C>>,
}

/// How a component goes to and from JSON.
pub struct Json<C: AnyComponent> {
    /// Reads a value.
    pub codec: Codec<C>,
    /// Writes a stored value.
    pub write: fn(Ref<'_, C>, &mut Encoder) -> Result<(), WriteError>,
    /// Lets an edit change some fields and leave the others exactly as they are.
    pub swap_fields: SwapFn<C>,
}

/// Lets a migration fail with any error that can be displayed.
pub fn migrated<E: Display>(result: Result<(), E>) -> Result<(), String> {
    result.map_err(|error| error.to_string())
}

/// What a `migrate_entity` function may return.
#[diagnostic::on_unimplemented(message = "a migration returns `()` or `Result<(), impl Display>`")]
pub trait Migrated {
    /// With the error as its text.
    fn into_result(self) -> Result<(), String>;
}

impl Migrated for () {
    fn into_result(self) -> Result<(), String> {
        Ok(())
    }
}

impl<E: Display> Migrated for Result<(), E> {
    fn into_result(self) -> Result<(), String> {
        migrated(self)
    }
}

/// A type's `migrate_entity` function.
pub fn entity_migration(component: ComponentType) -> Option<Migrate> {
    component.codec().migrate_entity
}
