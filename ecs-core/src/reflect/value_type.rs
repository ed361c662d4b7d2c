//! A component type or a saved resource type as a value, and its values in a world.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use super::value_info::{Action, Beside, Source, ValueInfo, shape_of};
use crate::codec::binary::Encoding;
use crate::codec::data::Mapped;
use crate::codec::schema::{Schema, Shape};
use crate::entity::{Entity, EntityMapper};
use crate::json::{ByHandle, Names, Reader, UnknownFields, WriteError, Writer};
use crate::storage::ComponentType;
use crate::world::{StateInfo, World, WorldError};

/// A type with `#[derive(Component)]` or `#[derive(Resource)]`. It displays as its scene name.
///
/// The methods that reach a value in a world take its entity, which a resource ignores.
#[derive(Clone, Copy)]
pub struct ValueType(pub(crate) &'static ValueInfo);

impl ValueType {
    /// The name in a scene.
    #[inline]
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The name in Rust.
    pub fn type_name(self) -> &'static str {
        self.0.type_name
    }

    /// The former scene names that still load.
    pub fn aliases(self) -> &'static [&'static str] {
        self.0.aliases
    }

    /// The version of its saved form: 1 unless the type says otherwise.
    #[inline]
    pub fn version(self) -> u32 {
        self.0.version
    }

    /// Whether it stays out of every file.
    #[inline]
    pub fn is_transient(self) -> bool {
        self.0.is_transient
    }

    /// Whether it is a resource that says `state`. Writing one acts as [`World::set_state`] does, unless the
    /// cause is `Restored`.
    pub fn is_state(self) -> bool {
        self.0.component.is_none() && StateInfo::submitted(self.0.id).is_some()
    }

    /// `None` for a resource.
    #[inline]
    pub fn component(self) -> Option<ComponentType> {
        self.0.component.map(|component| component())
    }

    /// What [`ComponentType::required`] gives for a component. A resource requires nothing.
    pub fn required(self) -> impl Iterator<Item = ComponentType> {
        self.component()
            .into_iter()
            .flat_map(ComponentType::required)
    }

    /// Its fields, with their types, defaults and doc comments.
    pub fn schema(self) -> Schema {
        (self.0.schema)()
    }

    /// The shape in its [`schema`](Self::schema), which is worked out once for the process.
    pub fn shape(self) -> Arc<Shape> {
        shape_of(self.identity(), self.0.schema)
    }

    /// How its values are written as bytes, unless they are stored as their JSON. It is worked out once for the process.
    pub(crate) fn encoding(self) -> Option<Arc<Encoding>> {
        type Encodings = HashMap<ValueType, Option<Arc<Encoding>>>;
        static ENCODINGS: LazyLock<Mutex<Encodings>> = LazyLock::new(Mutex::default);
        let mut known = ENCODINGS.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(self)
            .or_insert_with(|| (self.0.encoding)().map(Arc::new))
            .clone()
    }

    /// The two fields that `#[component(position)]` stands for, as a file names them.
    pub fn position_fields(self) -> Option<[&'static str; 2]> {
        self.0.geometry?.position
    }

    /// Their values, if the entity has the component.
    pub fn position(self, world: &World, entity: Entity) -> Option<[f64; 2]> {
        let number = self.0.geometry.filter(|it| it.position.is_some())?.number;
        Some([number(world, entity, 0)?, number(world, entity, 1)?])
    }

    /// The values of the fields that say `radius`, if the entity has the component.
    pub fn radii(self, world: &World, entity: Entity) -> impl Iterator<Item = f64> {
        self.0.geometry.into_iter().flat_map(move |it| {
            let first = it.position.map_or(0, |it| it.len());
            (first..first + it.radii).map_while(move |nth| (it.number)(world, entity, nth))
        })
    }

    /// Whether the world has the value.
    pub fn is_in(self, world: &World, entity: Entity) -> bool {
        match self.component() {
            Some(component) => world.has_type(entity, component),
            None => world.resources.get(&self.0.id).is_some(),
        }
    }

    /// The value as [exact JSON](super), if the world has it.
    ///
    /// # Errors
    ///
    /// If the type is transient, or the value holds something that JSON cannot.
    pub fn to_json(self, world: &World, entity: Entity) -> Result<Option<String>, WorldError> {
        if !self.is_in(world, entity) {
            return Ok(None);
        }
        let unknown = world.unknown_fields(self.owner(entity), self.0.id);
        let source = Source::World(world, entity);
        Ok(Some(self.with_json()?.text(source, unknown, &ByHandle)?))
    }

    /// Removes the value, as [`World::remove`] or [`World::remove_resource`] does. Returns whether the
    /// world had it.
    ///
    /// # Errors
    ///
    /// If it is a state, or another component of the entity requires it.
    pub fn remove(self, world: &mut World, entity: Entity) -> Result<bool, WorldError> {
        let had = match self.component() {
            Some(component) => {
                world.check_removal(entity, component)?;
                world.remove_type_now(entity, component)
            }
            None => {
                world
                    .resources
                    .state(self.0.id)
                    .map_or(Ok(()), |it| Err(it.refusal()))?;
                world
                    .resources
                    .remove_by(&self.0.id, world.author)
                    .is_some()
            }
        };
        world.flush();
        Ok(had)
    }

    /// Whether the world has the value, and it is not a disabled component.
    pub fn is_enabled(self, world: &World, entity: Entity) -> bool {
        self.is_in(world, entity)
            && !self
                .component()
                .is_some_and(|it| world.is_disabled(entity, it))
    }

    /// [`World::set_enabled`], for a component.
    pub fn set_enabled(self, world: &mut World, entity: Entity, enabled: bool) -> bool {
        let changed = self
            .component()
            .is_some_and(|it| world.set_enabled_now(entity, it, enabled));
        world.flush();
        changed
    }

    /// Shows `visit` each entity that the value refers to. Nothing changes: the world is mutable only
    /// because a `columns` component has to be put together.
    pub fn for_each_entity(self, world: &mut World, entity: Entity, mut visit: impl FnMut(Entity)) {
        if self.is_in(world, entity) {
            (self.0.act)(world, entity, Action::VisitEntities(&mut visit));
        }
    }

    /// Redirects the value's references. If one changes, hooks and events run as for a replacement.
    ///
    /// # Errors
    ///
    /// If a foreign serde type in it cannot be written as JSON with its new targets. That part stays as
    /// it was.
    pub fn map_entities(
        self,
        world: &mut World,
        entity: Entity,
        map: impl Fn(Entity) -> Entity,
    ) -> Result<(), WorldError> {
        let (mapper, mut changes) = (&mut EntityMapper::new(&map), false);
        self.for_each_entity(world, entity, |target| changes |= map(target) != target);
        if changes {
            let (owner, id) = (self.owner(entity), self.0.id);
            let unknown = (world.unknown_fields(owner, id))
                .and_then(|it| self.mapped_unknown(Source::World(world, entity), it, &map));
            (self.0.act)(world, entity, Action::MapEntities(mapper));
            world.set_unknown_fields(owner, id, unknown);
            world.flush();
        }
        match mapper.has_failed {
            true => Err(WorldError::Unmappable { name: self.name() }),
            false => Ok(()),
        }
    }

    /// Whose unknown data has the value's unknown fields.
    #[inline]
    pub(crate) fn owner(self, entity: Entity) -> Option<Entity> {
        self.0.component.map(|_| entity)
    }

    pub(crate) fn with_json(self) -> Result<Self, WorldError> {
        let name = || self.name().to_owned();
        (!self.is_transient())
            .then_some(self)
            .ok_or_else(|| WorldError::Transient { name: name() })
    }

    /// Paths in errors start with the type's name.
    #[inline]
    fn write(
        self,
        source: Source,
        beside: Beside,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError> {
        (self.0.encode)(source, beside, names, writer).map_err(|mut error| {
            error.prefix_path(self.name());
            error
        })
    }

    /// Writes a component of a live entity, or without one a resource, that the world has.
    #[inline]
    pub(crate) fn write_from(
        self,
        world: &World,
        owner: Option<Entity>,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError> {
        let entity = owner.unwrap_or(Entity::NONE);
        let disabled = world.disabled.get(entity).filter(|types| !types.is_empty());
        let enabled =
            !disabled.is_some_and(|types| self.component().is_some_and(|it| types.contains(&it)));
        let beside = (enabled, world.unknown_fields(owner, self.0.id));
        self.write(Source::World(world, entity), beside, names, writer)
    }

    pub(crate) fn text(
        self,
        source: Source,
        unknown: Option<&UnknownFields>,
        names: &dyn Names,
    ) -> Result<String, WriteError> {
        let mut writer = Writer::compact();
        self.write(source, (true, unknown), names, &mut writer)?;
        Ok(writer.finish())
    }

    /// A value's unknown fields as they will be once it is mapped. Those inside a list or under a
    /// map's key are tied to the entities there.
    pub(crate) fn mapped_unknown(
        self,
        source: Source,
        unknown: &UnknownFields,
        map: &dyn Fn(Entity) -> Entity,
    ) -> Option<Box<UnknownFields>> {
        let read = self
            .text(source, Some(unknown), &Mapped(map))
            .ok()
            .and_then(|text| {
                let buffer = &mut *(self.0.new_buffer)();
                (self.0.decode)(buffer, &mut Reader::new(&text), &ByHandle, &mut Vec::new())
            });
        let mut mapped =
            read.map_or_else(|| Some(Box::new(unknown.clone())), |read| read.unknown)?;
        mapped.references.clone_from(&unknown.references);
        Some(mapped)
    }

    /// Removes a resource, and then gives it its `Default` if it has one and `gets_default`.
    pub(crate) fn reset_resource(self, world: &mut World, gets_default: bool) {
        world.set_unknown_fields(None, self.0.id, None);
        let old = world.resources.remove(&self.0.id);
        world.panic.dispose(old);
        match self
            .0
            .default
            .filter(|_| gets_default)
            .and_then(|default| default())
        {
            Some(default) => _ = world.resources.insert(self.0.id, default),
            None => world.resources.set_author(&self.0.id, None),
        }
    }

    #[inline]
    fn identity(self) -> (TypeId, bool) {
        (self.0.id, self.0.component.is_some())
    }
}

impl PartialEq for ValueType {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for ValueType {}

impl Hash for ValueType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.type_name())
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl ComponentType {
    /// The same type as tools see it, with its aliases, its version and its values as JSON.
    #[inline]
    pub fn value_type(self) -> ValueType {
        let info = (self.info().codec as &dyn Any).downcast_ref();
        ValueType(info.expect("the derive links a type to its saved form"))
    }

    /// Its fields, with their types, defaults and doc comments.
    pub fn schema(self) -> Schema {
        self.value_type().schema()
    }
}
