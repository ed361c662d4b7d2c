//! A `Deserializer` that has no input, and watches what a type asks for.
//!
//! A probe follows a route of indexes into the type, notes the first request at its end, and fails
//! on purpose. So no value has to be built, except for the items before the one that a route picks
//! in a tuple, and a map's key: those get placeholders.

use std::any::type_name;
use std::fmt;
use std::hash::BuildHasher;
use std::mem::discriminant;

use foldhash::quality::FixedState;
use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::Layout;
use super::channels::{ENTITY_TOKEN, PREFAB_TOKEN, take_layout};
use super::shape::Shape;

type Name = &'static str;
type Traced<T> = Result<T, Stop>;

/// `trace` for some type.
pub type Trace = fn(Tracer<'_>);

/// Runs the `Deserialize` of `T` on a tracer.
pub fn trace<T: DeserializeOwned>(tracer: Tracer<'_>) {
    let _ = T::deserialize(tracer);
}

/// One level of a type.
pub(crate) enum Level {
    Leaf(Shape),
    /// The data of a variant that has none.
    NoData,
    Option,
    Newtype,
    List,
    Map,
    Tuple(usize),
    TupleStruct(usize),
    Struct(Name, &'static [Name]),
    StructVariant(Name, &'static [Name]),
    Enum(Name, &'static [Name]),
    Derived(&'static Layout),
}

pub(crate) struct Found {
    pub(crate) node: Level,
    /// The type that made the request: `T` for a `Box<T>`.
    pub(crate) visited_type: Name,
    /// The type of the field or item that the route ends at.
    pub(crate) declared_type: Name,
    /// For a field of a struct with serde's derive: a number that it shares with its aliases.
    pub(crate) key: Option<u64>,
}

/// What a type asks for at the end of `route`.
pub(crate) fn probe(trace: Trace, route: &[usize]) -> Found {
    let mut found = Found {
        node: Level::Leaf(Shape::Any),
        visited_type: "",
        declared_type: "",
        key: None,
    };
    trace(Tracer(Mode::Probe(route, &mut found)));
    found
}

/// Some value for `seed`, if it accepts the simplest one.
pub(crate) fn placeholder<'de, S: DeserializeSeed<'de>>(seed: S) -> Option<S::Value> {
    seed.deserialize(PLACEHOLDER).ok()
}

const PLACEHOLDER: Tracer<'static> = Tracer(Mode::Placeholder(16));

/// The deserializer of a [`Trace`].
pub struct Tracer<'a>(Mode<'a>);

enum Mode<'a> {
    Probe(&'a [usize], &'a mut Found),
    /// Makes a value, in at most this many more levels.
    Placeholder(usize),
}

/// Ends a trace.
#[derive(Debug, thiserror::Error)]
#[error("the type is being traced, not read")]
pub struct Stop;

impl serde::de::Error for Stop {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

impl<'a> Tracer<'a> {
    /// Notes `node` and stops if the route ends here. Otherwise goes on to the node's parts.
    fn enter(self, node: Level, visited_type: Name) -> Traced<Parts<'a>> {
        let (picked, mode) = match self.0 {
            Mode::Probe([], found) => {
                (found.node, found.visited_type) = (node, visited_type);
                return Err(Stop);
            }
            Mode::Probe([step, rest @ ..], found) => (Some(*step), Mode::Probe(rest, found)),
            Mode::Placeholder(levels) => {
                (None, Mode::Placeholder(levels.checked_sub(1).ok_or(Stop)?))
            }
        };
        Ok(Parts {
            picked,
            mode,
            next: 0,
            length: 0,
            names: &[],
        })
    }

    fn leaf(self, shape: Shape) -> Traced<()> {
        self.enter(Level::Leaf(shape), "").map(drop)
    }

    fn items<'de, V: Visitor<'de>>(
        self,
        node: Level,
        length: usize,
        visitor: V,
    ) -> Traced<V::Value> {
        visitor.visit_seq(Parts {
            length,
            ..self.enter(node, type_name::<V::Value>())?
        })
    }

    fn fields<'de, V: Visitor<'de>>(
        self,
        node: Level,
        names: &'static [Name],
        visitor: V,
    ) -> Traced<V::Value> {
        let parts = Parts {
            names,
            length: names.len(),
            ..self.enter(node, type_name::<V::Value>())?
        };
        if parts.picked.is_some() {
            visitor.visit_map(parts)
        } else {
            visitor.visit_seq(parts)
        }
    }
}

/// The node of a `Data` type, or else `foreign`.
fn derived_or(name: Name, foreign: Level) -> Level {
    take_layout(name).map_or(foreign, Level::Derived)
}

/// The inside of a container.
struct Parts<'a> {
    /// The part that the route leads to. Absent for a placeholder.
    picked: Option<usize>,
    mode: Mode<'a>,
    next: usize,
    length: usize,
    /// The fields or variants.
    names: &'static [Name],
}

impl Parts<'_> {
    fn tracer(&mut self) -> Tracer<'_> {
        Tracer(match &mut self.mode {
            Mode::Probe(route, found) => Mode::Probe(route, found),
            Mode::Placeholder(levels) => Mode::Placeholder(*levels),
        })
    }

    fn part<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Traced<S::Value> {
        if let Mode::Probe([], found) = &mut self.mode {
            found.declared_type = type_name::<S::Value>();
        }
        seed.deserialize(self.tracer())
    }

    fn name(&self) -> Traced<Name> {
        self.names
            .get(self.picked.unwrap_or(0))
            .copied()
            .ok_or(Stop)
    }
}

impl<'de> SeqAccess<'de> for Parts<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Traced<Option<S::Value>> {
        self.next += 1;
        match self.picked {
            Some(picked) if self.next <= picked => seed.deserialize(PLACEHOLDER).map(Some),
            None if self.next > self.length => Ok(None),
            Some(picked) if self.next > picked + 1 => Err(Stop),
            _ => self.part(seed).map(Some),
        }
    }
}

impl<'de> MapAccess<'de> for Parts<'_> {
    type Error = Stop;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Traced<Option<K::Value>> {
        self.next += 1;
        match self.picked {
            None => return Ok(None),
            Some(_) if self.next > 1 => Err(Stop),
            Some(_) if !self.names.is_empty() => {
                let key = seed.deserialize(StrDeserializer::new(self.name()?))?;
                // That derive reads a key as an enum with a variant for each field.
                if let Mode::Probe([], found) = &mut self.mode
                    && type_name::<K::Value>().ends_with("::__Field")
                {
                    found.key = Some(FixedState::default().hash_one(discriminant(&key)));
                }
                Ok(key)
            }
            Some(0) => self.part(seed),
            Some(_) => seed.deserialize(PLACEHOLDER),
        }
        .map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Traced<V::Value> {
        self.part(seed)
    }
}

impl<'de> EnumAccess<'de> for Parts<'_> {
    type Error = Stop;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Traced<(V::Value, Self)> {
        Ok((seed.deserialize(StrDeserializer::new(self.name()?))?, self))
    }
}

impl<'de> VariantAccess<'de> for Parts<'_> {
    type Error = Stop;

    fn unit_variant(mut self) -> Traced<()> {
        self.tracer().enter(Level::NoData, "").map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Traced<S::Value> {
        self.part(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(mut self, length: usize, visitor: V) -> Traced<V::Value> {
        self.tracer().items(Level::Tuple(length), length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        mut self,
        fields: &'static [Name],
        visitor: V,
    ) -> Traced<V::Value> {
        let node = Level::StructVariant(self.name()?, fields);
        self.tracer().fields(node, fields, visitor)
    }
}

macro_rules! leaves {
    ($($method:ident: $shape:expr => $visit:ident($($value:expr)?);)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Traced<V::Value> {
            self.enter(Level::Leaf($shape), type_name::<V::Value>())?;
            visitor.$visit($($value)?)
        }
    )*};
}

macro_rules! integer {
    ($type:ident) => {
        Shape::Integer {
            min: $type::MIN as i128,
            max: $type::MAX as u128,
        }
    };
}

impl<'de> Deserializer<'de> for Tracer<'_> {
    type Error = Stop;

    leaves! {
        deserialize_ignored_any: Shape::Any => visit_unit();
        deserialize_unit: Shape::Null => visit_unit();
        deserialize_bool: Shape::Bool => visit_bool(false);
        deserialize_i8: integer!(i8) => visit_i8(1);
        deserialize_i16: integer!(i16) => visit_i16(1);
        deserialize_i32: integer!(i32) => visit_i32(1);
        deserialize_i64: integer!(i64) => visit_i64(1);
        deserialize_i128: integer!(i128) => visit_i128(1);
        deserialize_u8: integer!(u8) => visit_u8(1);
        deserialize_u16: integer!(u16) => visit_u16(1);
        deserialize_u32: integer!(u32) => visit_u32(1);
        deserialize_u64: integer!(u64) => visit_u64(1);
        deserialize_u128: integer!(u128) => visit_u128(1);
        deserialize_f32: Shape::Float => visit_f32(1.0);
        deserialize_f64: Shape::Float => visit_f64(1.0);
        deserialize_char: Shape::String => visit_char('a');
        deserialize_str: Shape::String => visit_str("");
        deserialize_string: Shape::String => visit_str("");
        deserialize_identifier: Shape::String => visit_str("");
        deserialize_bytes: Shape::Any => visit_bytes(&[]);
        deserialize_byte_buf: Shape::Any => visit_bytes(&[]);
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Traced<V::Value> {
        let is_tagged = type_name::<V>().contains("TaggedContentVisitor");
        self.leaf(if is_tagged { Shape::Tagged } else { Shape::Any })?;
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Traced<V::Value> {
        let mut parts = self.enter(Level::Option, "")?;
        if parts.picked.is_some() {
            visitor.visit_some(parts.tracer())
        } else {
            visitor.visit_none()
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: Name, visitor: V) -> Traced<V::Value> {
        self.enter(Level::Struct(name, &[]), type_name::<V::Value>())?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: Name,
        visitor: V,
    ) -> Traced<V::Value> {
        if name == ENTITY_TOKEN {
            self.leaf(Shape::Entity)?;
            return visitor.visit_u64(0);
        } else if name == PREFAB_TOKEN {
            self.leaf(Shape::Prefab)?;
            return visitor.visit_str("");
        }
        let mut parts = self.enter(derived_or(name, Level::Newtype), type_name::<V::Value>())?;
        visitor.visit_newtype_struct(parts.tracer())
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Traced<V::Value> {
        self.items(Level::List, 0, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Traced<V::Value> {
        self.items(Level::Tuple(length), length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: Name,
        length: usize,
        visitor: V,
    ) -> Traced<V::Value> {
        self.items(
            derived_or(name, Level::TupleStruct(length)),
            length,
            visitor,
        )
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Traced<V::Value> {
        visitor.visit_map(self.enter(Level::Map, type_name::<V::Value>())?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        fields: &'static [Name],
        visitor: V,
    ) -> Traced<V::Value> {
        self.fields(
            derived_or(name, Level::Struct(name, fields)),
            fields,
            visitor,
        )
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Name,
        names: &'static [Name],
        visitor: V,
    ) -> Traced<V::Value> {
        let node = derived_or(name, Level::Enum(name, names));
        visitor.visit_enum(Parts {
            names,
            ..self.enter(node, type_name::<V::Value>())?
        })
    }
}
