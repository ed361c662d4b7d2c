use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::definition::Migrate;
use super::values::{Queued, Values, encode_stored, schema_of};
use super::{AnyComponent, Cause};
use crate::codec::json::{Names, WriteError, Writer};
use crate::codec::schema::Schema;
use crate::entity::{Entity, Location};
use crate::storage::{Store, new_store};
use crate::type_index::Numbering;
use crate::world::{Note, Phase, World};

static INDICES: Numbering = Numbering::starting_at(0);

#[inline]
pub(crate) fn index_of<C: AnyComponent>() -> usize {
    INDICES.index_of::<C>(C::index_cache())
}

type Encode =
    fn(&dyn Store, Location, Option<&Note>, &dyn Names, &mut Writer) -> Result<(), WriteError>;

/// A [`Definition`](super::Definition) with its type erased.
struct Erased {
    name: &'static str,
    type_name: &'static str,
    path: fn() -> &'static str,
    aliases: &'static [&'static str],
    version: u32,
    migrate: Option<Migrate>,
    run_hook: Option<fn(&mut World, Entity, Phase, Cause)>,
    is_transient: bool,
    encode: Encode,
    schema: fn() -> Schema,
    new_store: fn() -> Box<dyn Store>,
    new_values: fn() -> Box<dyn Values>,
    remove: fn(&mut World, Entity) -> bool,
}

struct Erase<C>(PhantomData<C>);

impl<C: AnyComponent> Erase<C> {
    const ERASED: &'static Erased = &Erased {
        name: C::DEFINITION.name,
        type_name: C::DEFINITION.type_name,
        path: std::any::type_name::<C>,
        aliases: C::DEFINITION.aliases,
        version: C::DEFINITION.version,
        migrate: C::DEFINITION.migrate,
        run_hook: match C::DEFINITION.hooks {
            Some(_) => Some(World::run_hook::<C>),
            None => None,
        },
        is_transient: C::DEFINITION.json.is_none(),
        encode: encode_stored::<C>,
        schema: schema_of::<C>,
        new_store: new_store::<C>,
        new_values: Queued::<C>::boxed,
        remove: |world, entity| world.remove_now::<C>(entity).is_some(),
    };
}

/// A component type as a value, for editors, scripts and listeners. It displays as its scene name.
///
/// ```standalone_crate
/// # use ecs_core::prelude::*;
/// #[derive(Component)]
/// struct HealthComponent(u32);
///
/// assert_eq!(ComponentType::named("health")?, ComponentType::of::<HealthComponent>());
/// assert_eq!(ComponentType::of::<HealthComponent>().name(), "Health");
/// # Ok::<(), WorldError>(())
/// ```
#[derive(Clone, Copy)]
pub struct ComponentType {
    erased: &'static Erased,
    index: usize,
}

impl ComponentType {
    /// The type `C`.
    #[inline]
    pub fn of<C: AnyComponent>() -> Self {
        Self {
            erased: Erase::<C>::ERASED,
            index: index_of::<C>(),
        }
    }

    /// Whether this is the type `C`.
    #[inline]
    pub fn is<C: AnyComponent>(self) -> bool {
        self.index == index_of::<C>()
    }

    /// The name in a scene, such as `Health`.
    pub fn name(self) -> &'static str {
        self.erased.name
    }

    /// The name in Rust, such as `HealthComponent`.
    pub fn type_name(self) -> &'static str {
        self.erased.type_name
    }

    /// The former scene names that still load.
    pub fn aliases(self) -> &'static [&'static str] {
        self.erased.aliases
    }

    /// The version of its saved form: 1 unless the type says otherwise.
    pub fn version(self) -> u32 {
        self.erased.version
    }

    /// Whether it stays out of every file.
    pub fn is_transient(self) -> bool {
        self.erased.is_transient
    }

    /// Its fields, with their types, defaults and doc comments.
    pub fn schema(self) -> Schema {
        (self.erased.schema)()
    }

    /// Brings a value that was saved at version `from` up to date.
    ///
    /// # Errors
    ///
    /// With the message of the type's `migrate` function, if that fails.
    pub fn migrate(self, from: u32, value: &mut Value) -> Result<(), String> {
        match self.erased.migrate {
            Some(migrate) if from < self.version() => migrate(from, value),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index
    }

    pub(crate) fn path(self) -> &'static str {
        (self.erased.path)()
    }

    /// An order that is the same in every process, unlike that of the indices.
    pub(crate) fn cmp_by_name(self, other: Self) -> Ordering {
        let key = |component: Self| (component.name(), component.path(), component.index);
        key(self).cmp(&key(other))
    }

    #[inline]
    pub(crate) fn has_hooks(self) -> bool {
        self.erased.run_hook.is_some()
    }

    #[inline]
    pub(crate) fn run_hook(self, world: &mut World, entity: Entity, phase: Phase, cause: Cause) {
        if let Some(run) = self.erased.run_hook {
            run(world, entity, phase, cause);
        }
    }

    /// Writes the component of a live entity that has it.
    pub(crate) fn encode(
        self,
        world: &World,
        entity: Entity,
        note: Option<&Note>,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError> {
        let location = world.storage.slots.location(entity);
        let written =
            (self.erased.encode)(world.storage.store(self), location, note, names, writer);
        written.map_err(|mut error| {
            error.prefix_path(self.name());
            error
        })
    }

    pub(crate) fn new_store(self) -> Box<dyn Store> {
        (self.erased.new_store)()
    }

    pub(crate) fn new_values(self) -> Box<dyn Values> {
        (self.erased.new_values)()
    }

    pub(crate) fn remove_now(self, world: &mut World, entity: Entity) -> bool {
        (self.erased.remove)(world, entity)
    }
}

impl PartialEq for ComponentType {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for ComponentType {}

impl Hash for ComponentType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Debug for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.type_name())
    }
}

impl fmt::Display for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for ComponentType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
