//! A type's [`Definition`](super::definition::Definition) with the type erased. Each constant
//! condition here keeps the compiler from building code that a type cannot use.

use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use super::definition::{Json, Migrate, Role, Saved};
use super::geometry::Geometry;
use crate::codec::binary::{ByteReader, ByteWriter, Damaged, Encoding};
use crate::codec::data::TextChange;
use crate::codec::schema::{Schema, Shape};
use crate::codec::{self, Encoder, Reading, Verifier};
use crate::dispatch::Cause;
use crate::entity::{Entity, EntityMapper};
use crate::json::{Names, Problem, Reader, Resolve, UnknownFields, WriteError, Writer};
use crate::storage::{BoxedValue, Buffer, ComponentType};
use crate::world::{Annotations, World};

/// Where the value to write is.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    World(&'a World, Entity),
    /// The nth of a [`Buffer`].
    Buffer(&'a dyn Any, usize),
}

/// What to do with a value in a world. The first two take the one value of a [`Buffer`].
pub(super) enum Action<'a, 'm> {
    Insert(&'a mut dyn Any, bool, Cause),
    /// Takes over the fields that have changed.
    Assign(&'a mut dyn Any, TextChange<'a>, Cause),
    VisitEntities(&'a mut dyn FnMut(Entity)),
    MapEntities(&'a mut EntityMapper<'m>),
}

/// Whether a value is enabled, and its unknown fields.
pub(super) type Beside<'a> = (bool, Option<&'a UnknownFields>);

type Decode = fn(&mut dyn Any, &mut Reader, &dyn Resolve, &mut Vec<Problem>) -> Option<Annotations>;
type Encode = fn(Source, Beside, &dyn Names, &mut Writer) -> Result<(), WriteError>;

/// What a [`ValueType`](super::ValueType) points to.
pub struct ValueInfo {
    pub(super) name: &'static str,
    pub(super) type_name: &'static str,
    pub(crate) path: fn() -> &'static str,
    pub(crate) id: TypeId,
    pub(crate) size: usize,
    pub(super) aliases: &'static [&'static str],
    pub(super) version: u32,
    pub(crate) migrate: Option<Migrate>,
    pub(crate) migrate_entity: Option<Migrate>,
    pub(super) is_transient: bool,
    /// Whether its JSON can name an entity.
    pub(crate) may_refer: bool,
    pub(super) component: Option<fn() -> ComponentType>,
    pub(super) schema: fn() -> Schema,
    pub(super) geometry: Option<&'static Geometry>,
    #[cfg(feature = "net")]
    pub(crate) replication: Option<super::replication::ReplicationInfo>,
    pub(crate) new_buffer: fn() -> BoxedValue,
    /// Adds a value to a [`Buffer`]. `None` if it has added an error to the problems.
    pub(crate) decode: Decode,
    pub(super) encode: Encode,
    /// Absent if the type is stored as its JSON. The next two serve only if it is not.
    pub(super) encoding: fn() -> Option<Encoding>,
    /// Writes the values in some rows of a table, or a resource.
    pub(crate) write_rows:
        fn(&World, usize, Range<usize>, &mut ByteWriter) -> Result<(), WriteError>,
    /// Adds this many values to a [`Buffer`].
    pub(crate) read_rows: fn(&mut dyn Any, &mut ByteReader, usize) -> Result<(), Damaged>,
    pub(super) act: fn(&mut World, Entity, Action),
    /// These two are for resources, which a world holds boxed.
    pub(crate) clone: Option<fn(&dyn Any) -> Option<BoxedValue>>,
    pub(crate) default: Option<fn() -> Option<BoxedValue>>,
}

/// Gives the [`ValueInfo`] of `T` in the role `R`.
pub struct Erased<T, R>(PhantomData<(T, R)>);

const OWN_TYPE: &str = "a type's functions are given values of that type";

impl<T: Saved<R>, R: Role<T>> Erased<T, R> {
    /// The table.
    pub const INFO: &'static ValueInfo = &ValueInfo {
        name: T::DEFINITION.name,
        type_name: T::DEFINITION.type_name,
        path: type_name::<T>,
        id: TypeId::of::<T>(),
        size: size_of::<T>(),
        aliases: T::DEFINITION.aliases,
        version: T::DEFINITION.version,
        migrate: T::DEFINITION.migrate,
        migrate_entity: T::DEFINITION.migrate_entity,
        is_transient: T::DEFINITION.json.is_none(),
        may_refer: T::DEFINITION.json.is_some() && T::DEFINITION.entities.is_some(),
        component: R::COMPONENT,
        schema: Self::schema,
        geometry: T::DEFINITION.geometry,
        #[cfg(feature = "net")]
        replication: super::replication::ReplicationInfo::of::<T, R>(),
        new_buffer: || Box::new(Buffer::<T>::new()),
        decode: Self::decode,
        encode: Self::encode,
        encoding: Self::encoding,
        write_rows: Self::write_rows,
        read_rows: Self::read_rows,
        act: Self::act,
        clone: match (R::COMPONENT, T::DEFINITION.clone) {
            (None, Some(_)) => {
                Some(|value| Some(Box::new(T::DEFINITION.clone?(value.downcast_ref()?))))
            }
            _ => None,
        },
        default: match R::COMPONENT {
            None => Some(|| Some(Box::new(T::DEFINITION.json?.codec.default?()))),
            Some(_) => None,
        },
    };

    fn buffer(buffer: &mut dyn Any) -> &mut Buffer<T> {
        buffer.downcast_mut().expect(OWN_TYPE)
    }

    fn decode(
        buffer: &mut dyn Any,
        reader: &mut Reader,
        references: &dyn Resolve,
        problems: &mut Vec<Problem>,
    ) -> Option<Annotations> {
        let Some(json) = (const { T::DEFINITION.json }) else {
            let span = reader.skip().unwrap_or_default();
            problems.push(Problem::error(
                span,
                is_transient(const { T::DEFINITION.name }),
            ));
            return None;
        };
        let start = reader.clone();
        let mut decoded = codec::decode(&json.codec, reader, references, problems)?;
        if decoded.was_buffered || decoded.unknown.is_some() {
            let write = |encoder: &mut Encoder| (json.write)(R::borrow(&decoded.value), encoder);
            let reread = |mut reader: Reader, references: &dyn Resolve| {
                let copy = codec::decode(&json.codec, &mut reader, references, &mut Vec::new())?;
                codec::text_by_bits(
                    &|encoder| (json.write)(R::borrow(&copy.value), encoder),
                    None,
                )
            };
            let shape = || shape_of((TypeId::of::<T>(), R::COMPONENT.is_some()), Self::schema);
            let value = Reading {
                given: start.node_up_to(reader),
                was_buffered: decoded.was_buffered,
                write: &write,
                shape: &shape,
                reread: &reread,
                refs: references,
            };
            value.complete(&mut decoded.unknown, problems);
        }
        let (enabled, unknown) = (decoded.enabled, decoded.unknown);
        Self::buffer(buffer).push(decoded.value);
        Some(Annotations { enabled, unknown })
    }

    fn encode(
        source: Source,
        (enabled, unknown): Beside,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError> {
        let Some(json) = (const { T::DEFINITION.json }) else {
            return Err(WriteError::new(is_transient(const { T::DEFINITION.name })));
        };
        let write = |encoder: &mut Encoder| {
            let value = match source {
                Source::World(world, entity) => R::get(world, entity),
                Source::Buffer(buffer, nth) => buffer
                    .downcast_ref::<Buffer<T>>()
                    .map(|it| R::borrow(it.get(nth))),
            };
            (json.write)(value.expect("the value is there"), encoder)
        };
        let verifier = Verifier {
            codec: &json.codec,
            write: &|copy, encoder| (json.write)(R::borrow(copy), encoder),
        };
        codec::encode(&write, Some(&verifier), enabled, unknown, names, writer)
    }

    fn encoding() -> Option<Encoding> {
        let codec = (const { T::DEFINITION.json })?.codec;
        (codec.is_plain)().then(|| Encoding::of(codec.form))?
    }

    fn write_rows(
        world: &World,
        table: usize,
        rows: Range<usize>,
        writer: &mut ByteWriter,
    ) -> Result<(), WriteError> {
        let Some(Json {
            bytes: Some(bytes), ..
        }) = (const { T::DEFINITION.json })
        else {
            return Ok(());
        };
        for value in R::rows(world, table, rows) {
            (bytes.write)(value, writer)?;
        }
        Ok(())
    }

    fn read_rows(
        buffer: &mut dyn Any,
        reader: &mut ByteReader,
        count: usize,
    ) -> Result<(), Damaged> {
        let Some(Json {
            bytes: Some(bytes), ..
        }) = (const { T::DEFINITION.json })
        else {
            return Err(Damaged);
        };
        let buffer = Self::buffer(buffer);
        // A large type may have few bytes, and a damaged count must not take memory.
        buffer.reserve(count.min((64 << 20) / size_of::<T>().max(1)));
        for _ in 0..count {
            buffer.push((bytes.read)(reader)?);
        }
        Ok(())
    }

    fn act(world: &mut World, entity: Entity, action: Action) {
        if const { T::DEFINITION.entities.is_some() }
            && let Some(walker) = const { T::DEFINITION.entities }
        {
            match action {
                Action::VisitEntities(visit) => {
                    return R::read(world, entity, &mut |value| (walker.each)(value, visit));
                }
                Action::MapEntities(mapper) => {
                    return R::update(world, entity, Cause::Added, &mut |it| {
                        (walker.map)(it, mapper)
                    });
                }
                Action::Insert(..) | Action::Assign(..) => {}
            }
        }
        match (action, const { T::DEFINITION.json }) {
            (Action::Insert(buffer, enabled, cause), _) => {
                R::insert(world, entity, Self::buffer(buffer).take(), enabled, cause);
            }
            (Action::Assign(buffer, change, cause), Some(json)) => {
                let mut new = Self::buffer(buffer).take();
                R::update(world, entity, cause, &mut |old| {
                    (json.swap_fields)(old, &mut new, change)
                });
                world.panic.dispose(new);
            }
            _ => {}
        }
    }

    fn schema() -> Schema {
        let (name, doc) = const { (T::DEFINITION.name, T::DEFINITION.doc) };
        let Some(Json { codec, write, .. }) = (const { T::DEFINITION.json }) else {
            return Schema::new(name, doc, None, None);
        };
        let Some(default) = codec.default else {
            return Schema::new(name, doc, Some(codec.form), None);
        };
        let value = default();
        let write = |encoder: &mut Encoder| write(R::borrow(&value), encoder);
        Schema::new(name, doc, Some(codec.form), Some(&write))
    }
}

fn is_transient(name: &str) -> String {
    format!("{name} is transient, so it has no JSON")
}

/// The shape in a type's schema, which is worked out once for the process.
pub(super) fn shape_of(identity: (TypeId, bool), schema: fn() -> Schema) -> Arc<Shape> {
    type Shapes = HashMap<(TypeId, bool), Arc<Shape>>;
    static SHAPES: LazyLock<Mutex<Shapes>> = LazyLock::new(Mutex::default);
    let shapes = || SHAPES.lock().unwrap_or_else(PoisonError::into_inner);
    let known = shapes().get(&identity).cloned();
    known.unwrap_or_else(|| {
        let shape = Arc::new(schema().shape().clone());
        shapes().entry(identity).or_insert(shape).clone()
    })
}
