//! What the derives say of a component or a resource.

use std::any::TypeId;
use std::fmt::Display;
use std::ops::Range;

use serde_json::Value;

use super::geometry::Geometry;
use crate::codec::Encoder;
use crate::codec::binary::{ByteReader, ByteWriter, Damaged, SomeFields};
use crate::codec::data::{AsComponent, AsResource, Codec, SwapFn};
use crate::dispatch::Cause;
use crate::entity::{Entity, Walker};
use crate::json::WriteError;
use crate::storage::{AnyComponent, Columns, ComponentType, Mut, Ref, STORED};
use crate::world::{BoxedResource, StateInfo, World};

/// Brings a value up to date, given the version that it was saved at.
pub type Migrate = fn(u32, &mut Value) -> Result<(), String>;

/// A type with `#[derive(Component)]` or `#[derive(Resource)]`. `R` lets one type have both.
pub trait Saved<R: Role<Self>>: Sized + Send + Sync + 'static {
    /// What the derive knows.
    const DEFINITION: Definition<Self, R>;
}

/// What the derive knows of a type.
#[allow(missing_docs)]
pub struct Definition<T: 'static, R: Role<T>> {
    pub name: &'static str,
    pub type_name: &'static str,
    pub aliases: &'static [&'static str],
    pub doc: &'static str,
    pub version: u32,
    pub migrate: Option<Migrate>,
    pub migrate_entity: Option<Migrate>,
    pub clone: Option<fn(&T) -> T>,
    /// Absent if no field can hold an entity.
    pub entities: Option<Walker<T>>,
    /// Absent if the type is transient.
    pub json: Option<Json<T, R>>,
    /// Absent unless it says `position` or `radius`.
    pub geometry: Option<&'static Geometry>,
    /// Absent unless it says `replicate`.
    pub replication: Option<Replication<T, R>>,
}

/// How a replicated type is built and changed. Unless it `is_record`, it has one field, which is all of it.
#[allow(missing_docs)]
pub struct Replication<T: 'static, R: Role<T>> {
    pub is_record: bool,
    /// For each saved field of a struct.
    pub fields: &'static [FieldSettings],
    pub build: fn(&mut SomeFields) -> Result<T, Damaged>,
    /// Without a value, the fields are only read.
    pub read: fn(Option<R::Mut<'_>>, &mut SomeFields) -> Result<(), Damaged>,
    /// Moves the nth field from the second value to the first.
    pub take: fn(R::Mut<'_>, &mut T, usize),
    /// These write the `Default` of a private field's type.
    pub fallback_json: fn(usize, &mut Encoder) -> Option<()>,
    pub fallback_bytes: fn(usize, &mut ByteWriter) -> Option<()>,
}

/// What a field's attributes say about its replication.
pub struct FieldSettings {
    /// Whether it stays on the server.
    pub is_private: bool,
    /// 0 if its numbers are exact.
    pub precision: f64,
}

/// How a type goes to and from JSON.
pub struct Json<T: 'static, R: Role<T>> {
    /// Reads a value.
    pub codec: Codec<T>,
    /// Writes a value.
    pub write: fn(R::Ref<'_>, &mut Encoder) -> Result<(), WriteError>,
    /// Lets an edit change some fields and leave the others exactly as they are.
    pub swap_fields: SwapFn<T>,
    /// Absent if the type says `serde`.
    pub bytes: Option<Bytes<T, R>>,
}

/// How a type goes to and from bytes, which only one with an `Encoding` does.
pub struct Bytes<T: 'static, R: Role<T>> {
    /// Reads a value.
    pub read: fn(&mut ByteReader) -> Result<T, Damaged>,
    /// Writes a value.
    pub write: fn(R::Ref<'_>, &mut ByteWriter) -> Result<(), WriteError>,
}

/// Where a world keeps a `T`: all that differs between a component and a resource. A resource ignores
/// the entity. But for `get`, the caller has made sure that the entity lives, or the value is there.
#[allow(missing_docs)]
pub trait Role<T: 'static>: 'static {
    type Ref<'a>;
    type Mut<'a>;

    const COMPONENT: Option<fn() -> ComponentType>;

    fn borrow(value: &T) -> Self::Ref<'_>;
    fn get(world: &World, entity: Entity) -> Option<Self::Ref<'_>>;
    /// The values in some rows of a table. A resource has one, whatever the rows.
    fn rows(world: &World, table: usize, rows: Range<usize>)
    -> impl Iterator<Item = Self::Ref<'_>>;
    /// Looks at the whole value, which a `columns` component must put together.
    fn read(world: &mut World, entity: Entity, read: &mut dyn FnMut(&T));
    fn insert(world: &mut World, entity: Entity, value: T, enabled: bool, cause: Cause);
    /// Changes the value in its place. A component's hooks run as for a replacement.
    fn update(world: &mut World, entity: Entity, cause: Cause, change: &mut dyn FnMut(&mut T));
    /// Changes it as a game's own code does, with no hook, if it is there.
    fn modify(world: &mut World, entity: Entity, change: impl FnMut(Self::Mut<'_>));
}

impl<C: AnyComponent> Role<C> for AsComponent {
    type Ref<'a> = Ref<'a, C>;
    type Mut<'a> = Mut<'a, C>;

    const COMPONENT: Option<fn() -> ComponentType> = Some(ComponentType::of::<C>);

    #[inline]
    fn borrow(value: &C) -> Ref<'_, C> {
        C::Columns::borrow(value)
    }

    #[inline]
    fn get(world: &World, entity: Entity) -> Option<Ref<'_, C>> {
        world.get::<C>(entity)
    }

    #[inline]
    fn rows(world: &World, table: usize, rows: Range<usize>) -> impl Iterator<Item = Ref<'_, C>> {
        let mut slice = world
            .storage
            .store::<C>()
            .expect(STORED)
            .columns()
            .slice(table, rows.end);
        C::Columns::split_off(&mut slice, rows.start);
        C::Columns::rows(slice)
    }

    fn read(world: &mut World, entity: Entity, read: &mut dyn FnMut(&C)) {
        let location = world.storage.location(entity, ComponentType::of::<C>());
        world.storage.stored::<C>().with_value(location, read);
    }

    fn insert(world: &mut World, entity: Entity, value: C, enabled: bool, cause: Cause) {
        _ = world.add_now(entity, value, enabled, cause);
    }

    fn update(world: &mut World, entity: Entity, cause: Cause, change: &mut dyn FnMut(&mut C)) {
        let enabled = !world.is_disabled(entity, ComponentType::of::<C>());
        world.replace_now(entity, enabled, cause, change);
    }

    #[inline]
    fn modify(world: &mut World, entity: Entity, change: impl FnMut(Mut<'_, C>)) {
        world.get_mut::<C>(entity).map(change);
    }
}

impl<T: Send + Sync + 'static> Role<T> for AsResource {
    type Ref<'a> = &'a T;
    type Mut<'a> = &'a mut T;

    const COMPONENT: Option<fn() -> ComponentType> = None;

    fn borrow(value: &T) -> &T {
        value
    }

    fn get(world: &World, _: Entity) -> Option<&T> {
        world.resource()
    }

    fn rows(world: &World, _: usize, _: Range<usize>) -> impl Iterator<Item = &T> {
        world.resource().into_iter()
    }

    fn read(world: &mut World, _: Entity, read: &mut dyn FnMut(&T)) {
        world.resource().map(read);
    }

    fn modify(world: &mut World, entity: Entity, mut change: impl FnMut(&mut T)) {
        <Self as Role<T>>::update(world, entity, Cause::Added, &mut change);
    }

    fn insert(world: &mut World, _: Entity, value: T, _: bool, cause: Cause) {
        if let Some(state) = world.resources.state(TypeId::of::<T>()) {
            return put_state(world, state, Box::new(value), cause);
        }
        let old = world.insert_resource(value);
        world.panic.dispose(old);
    }

    fn update(world: &mut World, _: Entity, cause: Cause, change: &mut dyn FnMut(&mut T)) {
        world.catching(|world| match world.resources.state(TypeId::of::<T>()) {
            None => _ = world.resource_mut().map(change),
            Some(state) => {
                if let Some(mut copy) = world.resource::<T>().and_then(|it| (state.clone)(it)) {
                    copy.downcast_mut().map(change);
                    put_state(world, state, copy, cause);
                }
            }
        });
    }
}

/// As `set_state`, but for a restore, which runs no system.
fn put_state(world: &mut World, info: StateInfo, state: BoxedResource, cause: Cause) {
    if cause == Cause::Restored {
        let old = world.resources.put_state(info, state, world.author);
        world.panic.dispose(old);
    } else {
        world.request_state(info, state);
    }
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
