//! What a component looks like in a scene, for editors and other tools.
//!
//! ```
//! use ecs_core::prelude::*;
//! use ecs_core::schema::Shape;
//!
//! #[derive(Component)]
//! struct HealthComponent {
//!     /// Hit points when unhurt.
//!     #[component(default = 100)]
//!     max_hp: u8,
//! }
//!
//! let schema = ComponentType::of::<HealthComponent>().schema();
//! let field = &schema.fields()[0];
//! assert_eq!((schema.name(), field.name()), ("Health", "maxHp"));
//! assert!(matches!(field.shape(), Shape::Integer { min: 0, max: 255, .. }));
//! assert_eq!(field.default(), Some("100"));
//! ```
//!
//! Shapes are found by watching what a type's `Deserialize` asks for, so any serde type has one.
//! Only our derives add doc comments and tell aliases and required fields apart: in other types,
//! each accepted name is a field, and none is marked as required.

mod describe;

use std::borrow::Cow;

use super::decode::Form;
use super::encode::{Encoder, compact_text};
pub use super::layout::shape::{Enum, Field, Record, Shape, Variant};
use crate::entity::Entity;
use crate::json::{Names, Node, WriteError};

type WriteDefault<'a> = &'a dyn Fn(&mut Encoder<'_>) -> Result<(), WriteError>;

/// The saved form of one component type.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    name: &'static str,
    doc: &'static str,
    shape: Shape,
    default: Option<String>,
}

impl Schema {
    /// Describes a component. `form` is absent if it is transient.
    pub(crate) fn new(
        name: &'static str,
        doc: &'static str,
        form: Option<Form>,
        write_default: Option<WriteDefault<'_>>,
    ) -> Self {
        let default = write_default.and_then(|write| compact_text(write, None, &NoNames));
        let mut shape = form.map_or(Shape::Any, describe::shape_of);
        if let Some(default) = &default {
            set_field_defaults(default, &mut shape);
        }
        Self {
            name,
            doc,
            shape,
            default,
        }
    }

    /// The component's name in a scene.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The type's doc comment, or nothing.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The JSON that the component takes. A transient one has no saved form, and is [`Shape::Any`].
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The saved fields of a struct or a tuple struct, in order. Other shapes have none.
    pub fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Record(record) => record.fields(),
            Shape::Tuple(fields) => fields,
            _ => &[],
        }
    }

    /// The type's `Default` as compact JSON, if it has one that can be written.
    pub fn default(&self) -> Option<&str> {
        self.default.as_deref()
    }
}

/// A default belongs to no world, so its entities are none.
struct NoNames;

impl Names for NoNames {
    fn name(&self, _entity: Entity) -> Option<Cow<'_, str>> {
        None
    }
}

/// Gives each field its part of the component's default.
fn set_field_defaults(default: &str, shape: &mut Shape) {
    for (nth, (key, part)) in Node::new(default).children().into_iter().enumerate() {
        let field = match shape {
            Shape::Record(record) => record.fields.iter_mut().find(|field| field.name == key),
            Shape::Tuple(fields) if default.starts_with('[') => fields.get_mut(nth),
            _ => None,
        };
        if let Some(field) = field {
            field.default = Some(part.text().to_owned());
        }
    }
}
