//! Puts a whole shape together from layouts, and from one probe for each part of a foreign type.

use super::{Enum, Field, Record, Shape, Variant};
use crate::codec::decode::Form;
use crate::codec::layout::trace::{Level, Trace, probe};
use crate::codec::layout::{self, Layout, Style};
use crate::json::MAX_DEPTH;

pub(super) fn shape_of(form: Form) -> Shape {
    let mut walk = Walk {
        enclosing: Vec::new(),
    };
    match form {
        Form::Derived(layout, type_name) => {
            walk.node(Level::Derived(layout), type_name(), |_| {}, &[])
        }
        Form::Payload(layout, nth) => walk.body(&layout.variants[nth], "").unwrap_or(Shape::Null),
        Form::Serde(trace) => walk.shape(trace, &[]),
    }
}

struct Walk {
    /// The full names of the types around the current one.
    enclosing: Vec<&'static str>,
}

impl Walk {
    fn shape(&mut self, trace: Trace, route: &[usize]) -> Shape {
        let found = probe(trace, route);
        self.node(found.node, found.visited_type, trace, route)
    }

    fn node(
        &mut self,
        node: Level,
        type_name: &'static str,
        trace: Trace,
        route: &[usize],
    ) -> Shape {
        // Only a named type can hold itself, and a variant's data has its enum's type.
        let named = matches!(
            node,
            Level::Derived(_) | Level::Struct(..) | Level::Enum(..)
        ) || matches!(node, Level::Newtype | Level::TupleStruct(_));
        if self.enclosing.len() > MAX_DEPTH || (named && self.enclosing.contains(&type_name)) {
            return match node {
                Level::Struct(name, _) | Level::Enum(name, _) => Shape::Recursive(name),
                Level::Derived(layout)
                    if layout.is_enum || layout.variants[0].style == Style::Record =>
                {
                    Shape::Recursive(layout.name)
                }
                _ => Shape::Any,
            };
        }
        self.enclosing.push(if named { type_name } else { "" });
        let shape = self.expand(node, trace, route);
        self.enclosing.pop();
        shape
    }

    fn expand(&mut self, node: Level, trace: Trace, route: &[usize]) -> Shape {
        let mut part = |step| Box::new(self.shape(trace, &[route, &[step]].concat()));
        match node {
            Level::Leaf(shape) => shape,
            Level::NoData => Shape::Null,
            Level::Newtype => *part(0),
            Level::Option => Shape::Option(part(0)),
            Level::List => Shape::List(part(0)),
            Level::Map => Shape::Map {
                key: part(0),
                value: part(1),
            },
            Level::Tuple(length) | Level::TupleStruct(length) => Shape::Tuple(
                (0..length)
                    .map(|index| self.field(trace, route, index, None))
                    .collect(),
            ),
            Level::Struct(name, fields) | Level::StructVariant(name, fields) => {
                let keys: Vec<_> = (0..fields.len())
                    .map(|index| probe(trace, &[route, &[index]].concat()).key)
                    .collect();
                let fields = fields.iter().enumerate().map(|(index, name)| Field {
                    alias_of: keys[..index]
                        .iter()
                        .position(|key| key.is_some() && *key == keys[index]),
                    ..self.field(trace, route, index, Some(name))
                });
                Shape::Record(Record {
                    name,
                    doc: "",
                    fields: fields.collect(),
                })
            }
            Level::Enum(name, variants) => {
                let variants = variants.iter().enumerate().map(|(index, name)| {
                    let route = [route, &[index]].concat();
                    let found = probe(trace, &route);
                    let data = (!matches!(found.node, Level::NoData))
                        .then(|| self.node(found.node, found.visited_type, trace, &route));
                    Variant {
                        name,
                        aliases: &[],
                        doc: "",
                        data,
                    }
                });
                Shape::Enum(Enum {
                    name,
                    doc: "",
                    variants: variants.collect(),
                })
            }
            Level::Derived(layout) => self.derived(layout),
        }
    }

    fn field(
        &mut self,
        trace: Trace,
        route: &[usize],
        index: usize,
        name: Option<&'static str>,
    ) -> Field {
        let route = [route, &[index]].concat();
        let found = probe(trace, &route);
        Field {
            name: name.map_or_else(|| index.to_string().into(), Into::into),
            aliases: &[],
            doc: "",
            rust_type: without_paths(found.declared_type).into(),
            required: name.is_none(),
            shape: self.node(found.node, found.visited_type, trace, &route),
            default: None,
            alias_of: None,
        }
    }

    fn derived(&mut self, layout: &'static Layout) -> Shape {
        if !layout.is_enum {
            return self
                .body(&layout.variants[0], layout.doc)
                .unwrap_or(Shape::Null);
        }
        let variants = layout.variants.iter().map(|variant| Variant {
            name: variant.name,
            aliases: variant.aliases,
            doc: variant.doc,
            data: self.body(variant, variant.doc),
        });
        Shape::Enum(Enum {
            name: layout.name,
            doc: layout.doc,
            variants: variants.collect(),
        })
    }

    fn body(&mut self, body: &'static layout::Variant, doc: &'static str) -> Option<Shape> {
        let mut fields = body.fields.iter().map(|field| Field {
            name: field.name.into(),
            aliases: field.aliases,
            doc: field.doc,
            rust_type: field.rust_type.into(),
            required: field.required,
            shape: self.shape(field.trace, &[]),
            default: None,
            alias_of: None,
        });
        match body.style {
            Style::Unit => None,
            Style::Newtype => fields.next().map(|field| field.shape),
            Style::Tuple => Some(Shape::Tuple(fields.collect())),
            Style::Record => Some(Shape::Record(Record {
                name: body.name,
                doc,
                fields: fields.collect(),
            })),
        }
    }
}

/// `Vec<String>` for `alloc::vec::Vec<alloc::string::String>`.
fn without_paths(type_name: &str) -> String {
    let mut short = String::new();
    for piece in type_name.split("::") {
        short.truncate(
            short
                .trim_end_matches(|c: char| c.is_alphanumeric() || c == '_')
                .len(),
        );
        short.push_str(piece);
    }
    short
}
