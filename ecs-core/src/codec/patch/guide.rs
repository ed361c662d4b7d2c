//! Following a type's shape down a value.

use crate::codec::layout::field_index;
use crate::codec::layout::shape::{Record, Shape};

/// The shape of one value, if a type claims it, and the shapes around it.
#[derive(Clone, Copy)]
pub(super) struct Guide<'s> {
    shape: Option<&'s Shape>,
    outer: Option<&'s Guide<'s>>,
}

impl<'s> Guide<'s> {
    #[inline]
    pub(super) fn new(shape: Option<&'s Shape>, outer: Option<&'s Self>) -> Self {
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
    pub(super) fn record(self) -> Option<&'s Record> {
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

    pub(super) fn is_enum(self) -> bool {
        matches!(self.shape, Some(Shape::Enum(_)))
    }

    /// Whether an object with one key may be a variant.
    pub(super) fn may_be_enum(self) -> bool {
        !matches!(
            self.shape,
            None | Some(Shape::Record(_) | Shape::Map { .. })
        )
    }

    /// The guide of the member with this key, or of the item with this index.
    pub(super) fn child(&'s self, key: &str, index: usize) -> Self {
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
