use std::borrow::Cow;

/// The JSON that a type takes. A newtype has the shape of its content.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Anything, or a form that the type does not reveal, such as an untagged enum's.
    Any,
    /// An internally tagged serde enum: an object whose first key gives the variant, and hides the rest.
    Tagged,
    /// Only `null`.
    Null,
    /// `true` or `false`.
    Bool,
    /// A whole number.
    #[non_exhaustive]
    Integer {
        /// The least value.
        min: i128,
        /// The greatest value.
        max: u128,
    },
    /// A number, `"Infinity"`, `"-Infinity"` or `"NaN"`.
    Float,
    /// Text.
    String,
    /// The name of an entity, or `""` or `null` for none.
    Entity,
    /// The name of a prefab, or `""` for none.
    Prefab,
    /// `null`, or this.
    Option(Box<Shape>),
    /// An array of any length.
    List(Box<Shape>),
    /// An array of these items, named `0`, `1` and so on.
    Tuple(Vec<Field>),
    /// An object whose keys are data.
    #[non_exhaustive]
    Map {
        /// What the keys stand for. In JSON each is a string.
        key: Box<Shape>,
        /// The values.
        value: Box<Shape>,
    },
    /// An object with named fields.
    Record(Record),
    /// One of several variants: `"name"`, or `{"name": data}`.
    Enum(Enum),
    /// The enclosing [`Record`] or [`Enum`] of this name, inside itself.
    Recursive(&'static str),
}

impl Shape {
    /// Whether a value may hold a `PrefabRef`.
    pub(crate) fn may_name_prefab(&self) -> bool {
        let any = |fields: &[Field]| fields.iter().any(|it| it.shape.may_name_prefab());
        match self {
            Self::Any | Self::Tagged | Self::Prefab => true,
            Self::Option(inner) | Self::List(inner) => inner.may_name_prefab(),
            Self::Map { key, value } => key.may_name_prefab() || value.may_name_prefab(),
            Self::Tuple(fields) | Self::Record(Record { fields, .. }) => any(fields),
            Self::Enum(choice) => choice
                .variants
                .iter()
                .flat_map(|it| &it.data)
                .any(Self::may_name_prefab),
            _ => false,
        }
    }
}

/// A struct, or a variant with named fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) fields: Vec<Field>,
}

impl Record {
    /// The name of the struct in Rust, or of the variant in a file.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The doc comment, or nothing.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The saved fields, in order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The field that a key of a file means, under any spelling that loads.
    pub fn field(&self, key: &str) -> Option<&Field> {
        Some(&self.fields[super::field_index(self, key)?])
    }
}

/// A field of a struct, a variant or a tuple.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub(crate) name: Cow<'static, str>,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) doc: &'static str,
    pub(crate) rust_type: Cow<'static, str>,
    pub(crate) required: bool,
    pub(crate) shape: Shape,
    pub(crate) default: Option<String>,
    /// serde lists each alias as a field. This is the index of the first name of the same one.
    pub(crate) alias_of: Option<usize>,
}

impl Field {
    /// The name in a file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Other names that load.
    pub fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// The doc comment, or nothing.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The type in Rust, for people to read.
    pub fn rust_type(&self) -> &str {
        &self.rust_type
    }

    /// Whether a file must give it.
    pub fn is_required(&self) -> bool {
        self.required
    }

    /// The JSON that it takes.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Its value in the component's `Default`, as compact JSON. Fields of nested types have none.
    pub fn default(&self) -> Option<&str> {
        self.default.as_deref()
    }
}

/// An enum.
#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) variants: Vec<Variant>,
}

impl Enum {
    /// The name in Rust.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The doc comment, or nothing.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The variants, in order.
    pub fn variants(&self) -> &[Variant] {
        &self.variants
    }

    /// The variant that a name in a file means, under any spelling that loads.
    pub fn variant(&self, name: &str) -> Option<&Variant> {
        Some(&self.variants[super::find(&self.variants, name)?])
    }
}

/// A variant of an [`Enum`].
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) doc: &'static str,
    pub(crate) data: Option<Shape>,
}

impl Variant {
    /// The name in a file.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Other names that load.
    pub fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// The doc comment, or nothing.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The shape of its data. Without any, the variant is written as its name alone.
    pub fn data(&self) -> Option<&Shape> {
        self.data.as_ref()
    }
}
