//! The replicated types of a program, and how the first message tells of them.

use super::form::Form;
use super::wire::{Cursor, put, put_text};
use super::{Result, bad};
use crate::codec::binary::Encoding;
use crate::codec::schema::Shape;
use crate::reflect::ValueType;
use crate::reflect::replication::ReplicationInfo;

/// It changes with the form of any message.
const PROTOCOL: u64 = 1;

const MAX_TYPES: usize = 1 << 12;

/// A component or a resource as it travels.
pub(super) struct TypeSchema {
    pub name: String,
    pub is_resource: bool,
    pub version: u32,
    /// If not, its one field is all of it.
    pub is_record: bool,
    pub fields: Vec<FieldSchema>,
}

pub(super) struct FieldSchema {
    pub name: String,
    /// What [`sort_of`] says.
    pub sort: String,
    /// Absent if it travels as its JSON.
    pub encoding: Option<Encoding>,
    pub form: Form,
    pub precision: f64,
    /// Such a field is not in the message.
    pub is_private: bool,
    /// Whether it may hold an entity.
    pub refers: bool,
}

/// Enough of a shape to tell at once that two fields will never fit each other.
fn sort_of(shape: &Shape) -> &'static str {
    match shape {
        Shape::Bool => "a boolean",
        Shape::Integer { .. } => "an integer",
        Shape::Float => "a float",
        Shape::String | Shape::Prefab => "a string",
        Shape::Entity => "an entity",
        Shape::Option(inner) => sort_of(inner),
        Shape::List(_) | Shape::Tuple(_) => "a list",
        Shape::Map { .. } | Shape::Record(_) => "an object",
        Shape::Enum(_) => "an enum",
        _ => "",
    }
}

fn may_refer(shape: &Shape) -> bool {
    match shape {
        Shape::Entity | Shape::Any | Shape::Tagged => true,
        Shape::Option(inner) | Shape::List(inner) => may_refer(inner),
        Shape::Map { key, value, .. } => may_refer(key) || may_refer(value),
        Shape::Tuple(fields) => fields.iter().any(|it| may_refer(it.shape())),
        Shape::Record(record) => record.fields().iter().any(|it| may_refer(it.shape())),
        Shape::Enum(choice) => choice
            .variants()
            .iter()
            .filter_map(|it| it.data())
            .any(may_refer),
        _ => false,
    }
}

pub(super) fn replication(of: ValueType) -> Option<&'static ReplicationInfo> {
    of.0.replication.as_ref()
}

impl FieldSchema {
    fn new(name: &str, sort: &str, encoding: Option<Encoding>, precision: f64) -> Self {
        let form = encoding.as_ref().map_or(Form::Text, Form::of);
        let refers = form.has(|it| matches!(it, Form::Entity));
        Self {
            name: name.to_owned(),
            sort: sort.to_owned(),
            encoding,
            form,
            precision,
            is_private: false,
            refers,
        }
    }

    pub fn fits(&self, local: &Self) -> bool {
        let sorts = [&*self.sort, &local.sort];
        sorts[0] == sorts[1] || sorts.contains(&"") || sorts == ["an integer", "a float"]
    }
}

impl TypeSchema {
    /// With all its saved fields. `None` unless it says `replicate`.
    pub fn of(of: ValueType) -> Option<Self> {
        let (info, shape) = (replication(of)?, of.shape());
        let copy = |encoding: &Encoding| Encoding::parse(&encoding.to_text());
        let (whole, mut fields) = (of.encoding(), Vec::new());
        let parts = match &*shape {
            Shape::Record(record) if info.is_record => record
                .fields()
                .iter()
                .map(|it| (it.name(), it.shape()))
                .collect(),
            _ => vec![("", &*shape)],
        };
        for (nth, (name, shape)) in parts.into_iter().enumerate() {
            let encoding = whole.as_deref().and_then(|it| match it {
                Encoding::Struct(all) if info.is_record => copy(&all[nth].1),
                _ => copy(it),
            });
            let settings = info.fields.get(nth);
            let mut field = FieldSchema::new(
                name,
                sort_of(shape),
                encoding,
                settings.map_or(0.0, |it| it.precision),
            );
            field.is_private = settings.is_some_and(|it| it.is_private);
            field.refers |= field.encoding.is_none() && of.0.may_refer && may_refer(shape);
            fields.push(field);
        }
        Some(Self {
            name: of.name().to_owned(),
            is_resource: of.component().is_none(),
            version: of.version(),
            is_record: info.is_record,
            fields,
        })
    }

    /// A bit for each field.
    pub fn all_fields(&self) -> u64 {
        (0..self.fields.len()).fold(0, |mask, nth| mask | 1 << nth)
    }

    pub fn write_all<'a>(all: impl ExactSizeIterator<Item = &'a Self>, out: &mut Vec<u8>) {
        put(out, PROTOCOL);
        put(out, all.len() as u64);
        for one in all {
            put_text(out, &one.name);
            [
                one.is_resource.into(),
                one.version.into(),
                one.is_record.into(),
                one.fields.len() as u64,
            ]
            .into_iter()
            .for_each(|it| put(out, it));
            for field in &one.fields {
                let encoding = field
                    .encoding
                    .as_ref()
                    .map(Encoding::to_text)
                    .unwrap_or_default();
                [&field.name, &field.sort, &encoding]
                    .into_iter()
                    .for_each(|it| put_text(out, it));
                put(out, field.precision.to_bits());
            }
        }
    }

    pub fn read_all(from: &mut Cursor) -> Result<Vec<Self>> {
        let protocol = from.number()?;
        if protocol != PROTOCOL {
            return Err(bad(format_args!(
                "the server speaks version {protocol} of the protocol, and this program {PROTOCOL}"
            )));
        }
        let field = |from: &mut Cursor| {
            let (name, sort, text, precision) = (
                from.text()?,
                from.text()?,
                from.text()?,
                f64::from_bits(from.number()?),
            );
            let encoding = (!text.is_empty()).then(|| {
                Encoding::parse(text).ok_or_else(|| bad("a field has an unknown encoding"))
            });
            Ok(FieldSchema::new(
                name,
                sort,
                encoding.transpose()?,
                if precision > 0.0 { precision } else { 0.0 },
            ))
        };
        let count = from.below(MAX_TYPES)?;
        let one = |_| {
            let (name, is_resource, version, is_record) = (
                from.text()?.to_owned(),
                from.flag()?,
                from.u32()?,
                from.flag()?,
            );
            let fields: Vec<_> = (0..from.below(65)?)
                .map(|_| field(from))
                .collect::<Result<_>>()?;
            if !is_record && fields.len() != 1 {
                return Err(bad("a type that is no struct has several fields"));
            }
            Ok(Self {
                name,
                is_resource,
                version,
                is_record,
                fields,
            })
        };
        (0..count).map(one).collect()
    }
}
