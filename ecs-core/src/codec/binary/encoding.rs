//! How the bytes of a type are laid out, and the text that says so in a file.

use crate::codec::decode::Form;
use crate::codec::layout::channels::Collection;
use crate::codec::layout::shape::Shape;
use crate::codec::layout::trace::{Level, Trace, probe};
use crate::codec::layout::{Layout, Style, Variant};
use crate::json::{Kind, Reader, Writer};

/// The name and the width of each scalar. Text has no fixed width.
const SCALARS: [(&str, usize); 17] = [
    ("bool", 1),
    ("char", 4),
    ("f32", 4),
    ("f64", 8),
    ("entity", 8),
    ("string", 0),
    ("prefab", 0),
    ("u8", 1),
    ("u16", 2),
    ("u32", 4),
    ("u64", 8),
    ("u128", 16),
    ("i8", 1),
    ("i16", 2),
    ("i32", 4),
    ("i64", 8),
    ("i128", 16),
];

/// The keys of lists and of maps: in their own order, in none, and sorted.
const LISTS: [(&str, Collection); 3] = [
    ("list", Collection::Other),
    ("hashSet", Collection::Hash),
    ("treeSet", Collection::BTree),
];
const MAPS: [(&str, Collection); 2] = [
    ("hashMap", Collection::Hash),
    ("treeMap", Collection::BTree),
];

/// It keeps the JSON of any value within the limit on nesting.
const MAX_LEVELS: usize = 48;

/// A newtype has that of its content.
#[derive(PartialEq)]
pub(crate) enum Encoding {
    /// One of [`SCALARS`].
    Scalar(&'static str, usize),
    Option(Box<Self>),
    List(Collection, Box<Self>),
    Map(Collection, Box<[Self; 2]>),
    Tuple(Vec<Self>),
    Struct(Vec<(String, Self)>),
    Enum(Vec<(String, Option<Self>)>),
}

impl Encoding {
    /// That of a plain type, unless it has values that JSON would refuse. The JSON encoder is left to find those.
    pub(crate) fn of(form: Form) -> Option<Self> {
        let Form::Derived(layout, _) = form else {
            return None;
        };
        Self::derived(layout).filter(|it| it.is_sound(0))
    }

    fn derived(layout: &Layout) -> Option<Self> {
        if !layout.is_enum {
            return Self::body(&layout.variants[0]);
        }
        let variants = layout.variants.iter().map(|variant| {
            let data = if variant.style == Style::Unit {
                None
            } else {
                Some(Self::body(variant)?)
            };
            Some((variant.name.to_owned(), data))
        });
        variants.collect::<Option<_>>().map(Self::Enum)
    }

    fn body(body: &Variant) -> Option<Self> {
        let fields = body
            .fields
            .iter()
            .map(|it| Some((it.name.to_owned(), Self::traced(it.trace, &[])?)));
        let mut fields: Vec<_> = fields.collect::<Option<_>>()?;
        Some(match body.style {
            Style::Newtype => fields.pop()?.1,
            Style::Tuple => Self::Tuple(fields.into_iter().map(|it| it.1).collect()),
            Style::Unit | Style::Record => Self::Struct(fields),
        })
    }

    fn traced(trace: Trace, route: &[usize]) -> Option<Self> {
        let (found, part) = (probe(trace, route), |step| {
            Self::traced(trace, &[route, &[step]].concat())
        });
        let collection = Collection::named(found.visited_type);
        match found.node {
            Level::Leaf(Shape::Entity) => Self::scalar("entity"),
            Level::Leaf(Shape::Prefab) => Self::scalar("prefab"),
            Level::Leaf(_) => Self::scalar(match found.visited_type {
                "usize" => "u64",
                "isize" => "i64",
                name if name == std::any::type_name::<String>() => "string",
                name => name,
            }),
            Level::Option => Some(Self::Option(part(0)?.into())),
            Level::List => Some(Self::List(collection, part(0)?.into())),
            Level::Map => Some(Self::Map(collection, [part(0)?, part(1)?].into())),
            Level::Tuple(length) => (0..length)
                .map(part)
                .collect::<Option<_>>()
                .map(Self::Tuple),
            Level::Derived(layout) => Self::derived(layout),
            _ => None,
        }
    }

    fn scalar(name: &str) -> Option<Self> {
        let &(name, width) = SCALARS.iter().find(|it| it.0 == name)?;
        Some(Self::Scalar(name, width))
    }

    /// Whether each value has JSON that comes back, and each item of a list takes a byte.
    fn is_sound(&self, level: usize) -> bool {
        let is_sound = |part: &Self| part.is_sound(level + 1);
        level < MAX_LEVELS
            && match self {
                Self::Scalar(..) => true,
                Self::Option(inner) => !matches!(**inner, Self::Option(_)) && is_sound(inner),
                Self::List(collection, item) => {
                    LISTS.iter().any(|it| it.1 == *collection)
                        && item.width() != Some(0)
                        && is_sound(item)
                }
                Self::Map(collection, entry) => {
                    let is_key = match &entry[0] {
                        Self::Enum(variants) => variants.iter().all(|it| it.1.is_none()),
                        key => matches!(key, Self::Scalar(name, _) if !name.starts_with('f')),
                    };
                    MAPS.iter().any(|it| it.1 == *collection) && is_key && is_sound(&entry[1])
                }
                Self::Tuple(items) => items.iter().all(is_sound),
                Self::Struct(fields) => fields.iter().all(|it| is_sound(&it.1)),
                Self::Enum(variants) => variants.iter().flat_map(|it| &it.1).all(is_sound),
            }
    }

    /// How many bytes a value takes, if all take the same.
    pub(crate) fn width(&self) -> Option<usize> {
        match self {
            Self::Scalar(_, width) => Some(*width).filter(|&it| it > 0),
            Self::Tuple(items) => items.iter().map(Self::width).sum(),
            Self::Struct(fields) => fields.iter().map(|it| it.1.width()).sum(),
            Self::Enum(variants)
                if variants.len() <= 128 && variants.iter().all(|it| it.1.is_none()) =>
            {
                Some(1)
            }
            _ => None,
        }
    }

    /// Such as `{"struct":{"x":"f32","tags":{"list":"string"}}}`.
    pub(crate) fn to_text(&self) -> String {
        let mut writer = Writer::compact();
        self.write(&mut writer);
        writer.finish()
    }

    fn write(&self, writer: &mut Writer) {
        let key = |keys: &[(&'static str, Collection)], of| {
            keys.iter().find(|it| it.1 == of).map_or("", |it| it.0)
        };
        let key = match self {
            Self::Scalar(name, _) => return writer.string(name),
            Self::Option(_) => "option",
            Self::List(collection, _) => key(&LISTS, *collection),
            Self::Map(collection, _) => key(&MAPS, *collection),
            Self::Tuple(_) => "tuple",
            Self::Struct(_) => "struct",
            Self::Enum(_) => "enum",
        };
        writer.begin_object();
        writer.key(key);
        match self {
            Self::Scalar(..) => {}
            Self::Option(inner) | Self::List(_, inner) => inner.write(writer),
            Self::Map(_, entry) => write_items(&entry[..], writer),
            Self::Tuple(items) => write_items(items, writer),
            Self::Struct(fields) => {
                write_members(fields.iter().map(|it| (&it.0, Some(&it.1))), writer)
            }
            Self::Enum(variants) => {
                write_members(variants.iter().map(|it| (&it.0, it.1.as_ref())), writer)
            }
        }
        writer.end_object();
    }

    /// Reads what [`to_text`](Self::to_text) has written.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        // This refuses broken syntax, duplicate keys and deep nesting.
        let checked = Reader::new(text).raw().ok()?;
        Self::read(&mut Reader::new(checked.as_str())).filter(|it| it.is_sound(0))
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        if reader.peek().ok()? == Kind::String {
            return Self::scalar(&reader.string().ok()?);
        }
        reader.begin_object().ok()?;
        let (key, _) = reader.next_key().ok()??;
        let find = |keys: &[(&str, Collection)]| Some(keys.iter().find(|it| it.0 == key)?.1);
        let encoding = match &*key {
            "option" => Self::Option(Self::read(reader)?.into()),
            "tuple" => Self::Tuple(read_items(reader)?),
            "struct" => Self::Struct(
                read_members(reader)?
                    .into_iter()
                    .map(|(name, it)| Some((name, it?)))
                    .collect::<Option<_>>()?,
            ),
            "enum" => Self::Enum(read_members(reader)?),
            _ => match find(&LISTS) {
                Some(list) => Self::List(list, Self::read(reader)?.into()),
                None => Self::Map(find(&MAPS)?, read_items(reader)?.try_into().ok()?),
            },
        };
        reader.next_key().ok()?.is_none().then_some(encoding)
    }
}

fn write_items(items: &[Encoding], writer: &mut Writer) {
    writer.begin_array();
    for item in items {
        writer.element();
        item.write(writer);
    }
    writer.end_array();
}

fn write_members<'a>(
    members: impl Iterator<Item = (&'a String, Option<&'a Encoding>)>,
    writer: &mut Writer,
) {
    writer.begin_object();
    for (name, member) in members {
        writer.key(name);
        match member {
            Some(member) => member.write(writer),
            None => writer.token("null"),
        }
    }
    writer.end_object();
}

fn read_items(reader: &mut Reader) -> Option<Vec<Encoding>> {
    let mut items = Vec::new();
    reader.begin_array().ok()?;
    while reader.next_element().ok()? {
        items.push(Encoding::read(reader)?);
    }
    Some(items)
}

fn read_members(reader: &mut Reader) -> Option<Vec<(String, Option<Encoding>)>> {
    let mut members = Vec::new();
    reader.begin_object().ok()?;
    while let Some((name, _)) = reader.next_key().ok()? {
        let member = if reader.null() {
            None
        } else {
            Some(Encoding::read(reader)?)
        };
        members.push((name.into_owned(), member));
    }
    Some(members)
}
