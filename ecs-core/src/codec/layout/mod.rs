//! What a type tells us of itself: a [`Layout`] if it has one of our derives, and otherwise what
//! its serde impls ask for.

mod build;
pub(super) mod channels;
mod plain;
pub(super) mod shape;
pub(super) mod trace;

pub use build::{AsComponent, AsData, AsEvent, AsResource, Build, FieldSource};
pub use plain::Plain;
use trace::Trace;

use crate::json::same_loosely;

/// The saved form of a derived type.
pub struct Layout {
    /// The name in Rust.
    pub name: &'static str,
    /// The doc comment.
    pub doc: &'static str,
    /// Whether the variant is named in the file.
    pub is_enum: bool,
    /// The names of `variants`, as serde wants them.
    pub names: &'static [&'static str],
    /// An enum's variants, or the one form of a struct.
    pub variants: &'static [Variant],
}

/// A variant of an enum, or the body of a struct.
pub struct Variant {
    /// The name in a file.
    pub name: &'static str,
    /// Other accepted names.
    pub aliases: &'static [&'static str],
    /// The doc comment.
    pub doc: &'static str,
    /// How the fields are laid out.
    pub style: Style,
    /// The names of `fields`, as serde wants them.
    pub names: &'static [&'static str],
    /// Whether no name of a field starts with `_`, as our own keys do, or needs an escape in JSON.
    pub has_plain_names: bool,
    /// The saved fields.
    pub fields: &'static [Field],
}

/// How fields are laid out in JSON.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Style {
    /// No fields: the variant's name alone.
    Unit,
    /// One field, with nothing around it.
    Newtype,
    /// An array.
    Tuple,
    /// An object.
    Record,
}

/// A saved field.
pub struct Field {
    /// The name in a file.
    pub name: &'static str,
    /// Other accepted names.
    pub aliases: &'static [&'static str],
    /// The doc comment.
    pub doc: &'static str,
    /// The type, as written in the source.
    pub rust_type: &'static str,
    /// Whether there is no value to fall back on.
    pub required: bool,
    /// Finds the shape of the type.
    pub trace: Trace,
}

/// Something that a file refers to by name.
pub(crate) trait Named {
    fn name(&self) -> &str;

    fn aliases(&self) -> &'static [&'static str] {
        &[]
    }
}

impl Named for &'static str {
    fn name(&self) -> &str {
        self
    }
}

impl Named for Field {
    fn name(&self) -> &str {
        self.name
    }

    fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }
}

impl Named for Variant {
    fn name(&self) -> &str {
        self.name
    }

    fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }
}

impl Named for shape::Field {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }
}

/// The field that a key means to the decoder. It is the same for all spellings and aliases.
pub(crate) fn field_index(record: &shape::Record, key: &str) -> Option<usize> {
    let nth = find(&record.fields, key)?;
    Some(record.fields[nth].alias_of.unwrap_or(nth))
}

impl Named for shape::Variant {
    fn name(&self) -> &str {
        self.name
    }

    fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }
}

/// Finds what `typed` means: a name, else an alias, else the only one that fits loosely.
pub(crate) fn find<N: Named>(items: &[N], typed: &str) -> Option<usize> {
    let exact = items.iter().position(|item| item.name() == typed);
    exact
        .or_else(|| {
            items
                .iter()
                .position(|item| item.aliases().contains(&typed))
        })
        .or_else(|| {
            let mut fitting = items.iter().enumerate().filter(|(_, item)| {
                same_loosely(item.name(), typed)
                    || item.aliases().iter().any(|name| same_loosely(name, typed))
            });
            let (index, _) = fitting.next()?;
            fitting.next().is_none().then_some(index)
        })
}
