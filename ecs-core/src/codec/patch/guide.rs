//! Following a type's shape down a value.

use crate::codec::layout::field_index;
use crate::codec::layout::shape::{Field, Record, Shape};
use crate::json::Node;

/// The shape of one value, if a type claims it, and the shapes around it.
#[derive(Clone, Copy)]
pub(crate) struct Guide<'s> {
    shape: Option<&'s Shape>,
    outer: Option<&'s Guide<'s>>,
}

impl<'s> Guide<'s> {
    #[inline]
    pub(crate) fn new(shape: Option<&'s Shape>, outer: Option<&'s Self>) -> Self {
        match shape {
            Some(Shape::Option(inner)) => Self::new(Some(inner), outer),
            Some(Shape::Recursive(name)) => {
                let mut around = std::iter::successors(outer, |it| it.outer);
                let found = around.find(|it| match it.shape {
                    Some(Shape::Record(record)) => record.name() == *name,
                    Some(Shape::Enum(choice)) => choice.name() == *name,
                    _ => false,
                });
                found.map_or(Self { shape, outer }, |it| *it)
            }
            _ => Self { shape, outer },
        }
    }

    #[inline]
    pub(crate) fn record(self) -> Option<&'s Record> {
        match self.shape {
            Some(Shape::Record(record)) => Some(record),
            _ => None,
        }
    }

    /// Whether an override gives only some of its members: a struct, or data of no known type.
    #[inline]
    pub(super) fn is_merged(self) -> bool {
        matches!(self.shape, None | Some(Shape::Record(_)))
    }

    pub(crate) fn is_tuple(self) -> bool {
        matches!(self.shape, Some(Shape::Tuple(_)))
    }

    pub(crate) fn is_enum(self) -> bool {
        matches!(self.shape, Some(Shape::Enum(_)))
    }

    /// Whether two objects are two variants of an enum, which do not mix. If the type hides its shape,
    /// `guesses` takes any object with one key for a variant.
    pub(super) fn are_other_variants(self, a: Node, b: Node, guesses: bool) -> bool {
        let is_tagged = match self.shape {
            Some(Shape::Tagged) => true,
            // serde gives an adjacently tagged enum as a struct whose tag has the same name.
            Some(Shape::Record(record)) => matches!(
                record.fields().first().map(Field::shape),
                Some(Shape::Enum(tag)) if tag.name() == record.name()
            ),
            _ => false,
        };
        let is_hidden = !matches!(
            self.shape,
            None | Some(Shape::Record(_) | Shape::Map { .. })
        );
        if !(is_tagged || self.is_enum() || guesses && is_hidden) {
            return false;
        }
        match (&a.children()[..], &b.children()[..]) {
            ([a, ..], [b, ..]) if is_tagged => a.1.text() != b.1.text(),
            ([a], [b]) => a.0 != b.0,
            _ => false,
        }
    }

    /// The guide of the member with this key, or of the item with this index.
    pub(crate) fn child(&'s self, key: &str, index: usize) -> Self {
        let shape = self.shape.and_then(|shape| match shape {
            Shape::Record(record) => Some(record.fields()[field_index(record, key)?].shape()),
            Shape::Enum(choice) => choice.variants().iter().find(|it| it.name() == key)?.data(),
            Shape::Tuple(fields) => Some(fields.get(index)?.shape()),
            Shape::Map { value, .. } | Shape::List(value) => Some(value),
            _ => Some(&Shape::Any),
        });
        Self::new(shape, Some(self))
    }
}
