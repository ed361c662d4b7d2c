//! Saved resources by name and as JSON, for tools and snapshots.

use super::patch::Decoded;
use super::references::{ByHandle, ByName};
use super::registry::{Lookup, all_resources, look_up_resource};
use super::resource::{AnyResource, CloneResource, ResourceInfo};
use super::unknown::FileData;
use crate::codec::data::Change;
use crate::codec::schema::Schema;
use crate::json::{Names, WriteError, Writer};
use crate::storage::ComponentType;
use crate::world::{World, WorldError};

/// A type with `#[derive(Resource)]`, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResourceType(pub(super) ComponentType);

impl ResourceType {
    /// Every registered type, in name order.
    pub fn all() -> Vec<Self> {
        all_resources().into_iter().map(Self).collect()
    }

    /// What a name in a file stands for, spelt as freely as a component's. A type that is found
    /// comes as its [`stand_in`](Self::stand_in).
    pub fn lookup(name: &str) -> Lookup {
        look_up_resource(name)
    }

    /// A component type with the resource's name, aliases, version, migration and schema. It must
    /// never be given to an entity.
    pub fn stand_in(self) -> ComponentType {
        self.0
    }

    /// The name in a scene.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The name in Rust.
    pub fn type_name(self) -> &'static str {
        self.0.type_name()
    }

    /// Its fields, with their types, defaults and doc comments.
    pub fn schema(self) -> Schema {
        self.0.schema()
    }

    /// Whether the world has it.
    pub fn is_in(self, world: &World) -> bool {
        self.get(world).is_some()
    }

    /// The world's value.
    pub fn get(self, world: &World) -> Option<&AnyResource> {
        (self.info().get)(world)
    }

    /// Takes the value out of the world.
    pub fn take(self, world: &mut World) -> Option<Box<AnyResource>> {
        (self.info().take)(world)
    }

    /// Gives the world a value, and returns the one that it replaces.
    ///
    /// # Panics
    ///
    /// If the value is of another type.
    pub fn insert(self, world: &mut World, value: Box<AnyResource>) -> Option<Box<AnyResource>> {
        (self.info().insert)(world, value)
    }

    /// Copies a value of this type. `None` if it is not `Clone`.
    pub fn clone_fn(self) -> Option<CloneResource> {
        self.info().clone
    }

    /// The world's value as JSON, as [`World::get_named`] gives a component's.
    ///
    /// # Errors
    ///
    /// If it holds a value that JSON cannot.
    pub fn get_json(self, world: &World) -> Result<Option<String>, WorldError> {
        let mut writer = Writer::new();
        let is_there = self.write(world, &ByName(world), &mut writer)?;
        Ok(is_there.then(|| writer.finish()))
    }

    /// Assigns the fields that the JSON gives, as [`World::set_named`] does. A world that lacks the
    /// resource gets it, with defaults for the other fields.
    ///
    /// # Errors
    ///
    /// If the JSON is wrong.
    pub fn set_json(self, world: &mut World, json: &str) -> Result<(), WorldError> {
        let live = self.exact_text(world)?;
        let value = match &live {
            Some(live) => world.read_patch(self.0, json, live)?,
            None => world.read_component(self.0, json)?,
        };
        self.put(world, value, live.as_deref());
        Ok(())
    }

    pub(super) fn info(self) -> &'static ResourceInfo {
        self.0
            .codec()
            .resource
            .expect("it stands in for a resource")
    }

    /// Returns whether the world has the resource.
    pub(super) fn write(
        self,
        world: &World,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<bool, WriteError> {
        let Some(value) = self.get(world) else {
            return Ok(false);
        };
        let data = world.side_data::<FileData>();
        let unknown = data.and_then(|data| data.resources.fields.get(&self));
        let mut written = (self.info().encode)(value, (true, unknown), names, writer);
        if let Err(error) = &mut written {
            error.prefix_path(self.name());
        }
        written.map(|()| true)
    }

    /// See [`Decoded::text`].
    pub(super) fn exact_text(self, world: &World) -> Result<Option<String>, WriteError> {
        let mut writer = Writer::compact();
        let is_there = self.write(world, &ByHandle, &mut writer)?;
        Ok(is_there.then(|| writer.finish()))
    }

    /// Gives the world `value`, or given the exact text of its own, the fields that differ.
    pub(super) fn put(self, world: &mut World, mut value: Decoded, live: Option<&str>) {
        let text = live.and_then(|_| value.text().ok());
        let fields = &mut world.side_data_mut::<FileData>().resources.fields;
        match value.state.unknown.take() {
            Some(unknown) => fields.insert(self, *unknown),
            None => fields.remove(&self),
        };
        if live.is_none() || live != text.as_deref() {
            let change = live.map(|live| Change::new(live, text.as_deref()));
            (self.info().put)(world, value, change);
        }
    }
}
