//! From the shape of one component to its schema.

use ecs_core::scene_support::{ENABLED_KEY, VALUE_KEY};
use ecs_core::schema::{Enum, Field, Record, Schema, Shape};

use super::SchemaNode;

pub(super) struct Translator {
    strict: bool,
    /// Whether the current value may be an override, which needs none of its fields.
    is_partial: bool,
    /// The named types around the current one. One that turns out to hold itself gets a number.
    enclosing: Vec<(&'static str, Option<usize>)>,
    /// The schemas of those types, by number.
    definitions: Vec<SchemaNode>,
}

/// Only a component's outermost object may hold `_enabled`.
#[derive(Clone, Copy)]
enum Level {
    Outermost,
    Nested,
}

impl Level {
    /// The properties that an object has here beside its own.
    fn extend(self, properties: SchemaNode) -> SchemaNode {
        let Self::Outermost = self else {
            return properties;
        };
        let enabled = SchemaNode::typed("boolean").described("False loads the component disabled.");
        properties.with(ENABLED_KEY, enabled.with("default", true))
    }
}

impl Translator {
    pub fn new(strict: bool) -> Self {
        Self {
            strict,
            is_partial: false,
            enclosing: Vec::new(),
            definitions: Vec::new(),
        }
    }

    pub fn into_definitions(self) -> SchemaNode {
        let numbered = self.definitions.into_iter().enumerate();
        SchemaNode::Object(
            numbered
                .map(|(number, node)| (format!("recursive{number}"), node))
                .collect(),
        )
    }

    pub fn component(
        &mut self,
        schema: &Schema,
        note: Option<String>,
        is_partial: bool,
    ) -> SchemaNode {
        let doc = note.map_or_else(
            || schema.doc().to_owned(),
            |note| format!("{} ({note})", schema.doc()).trim_start().to_owned(),
        );
        self.is_partial = is_partial;
        let mut forms = vec![self.shape(schema.shape(), Level::Outermost)];
        let is_plain = |record: &Record| {
            !record
                .fields()
                .iter()
                .any(|field| field.name().starts_with('_'))
        };
        // Any other value may have no room for `_enabled`, and can be wrapped.
        if !matches!(schema.shape(), Shape::Record(record) if is_plain(record)) {
            let value = self.shape(schema.shape(), Level::Nested);
            let wrapper = object(
                SchemaNode::new().with(VALUE_KEY, value),
                Level::Outermost,
                !self.strict,
            );
            forms.push(wrapper.with("required", SchemaNode::list([VALUE_KEY])));
            if is_partial || schema.default().is_some() {
                forms.push(object(SchemaNode::new(), Level::Outermost, false));
            }
        }
        with_default(SchemaNode::any_of(forms).described(&doc), schema.default())
    }

    fn shape(&mut self, shape: &Shape, level: Level) -> SchemaNode {
        // An override replaces any other shape whole.
        let is_partial = self.is_partial && matches!(shape, Shape::Record(_) | Shape::Option(_));
        let outer = std::mem::replace(&mut self.is_partial, is_partial);
        let node = self.translate(shape, level);
        self.is_partial = outer;
        node
    }

    fn translate(&mut self, shape: &Shape, level: Level) -> SchemaNode {
        match shape {
            Shape::Null => SchemaNode::typed("null"),
            Shape::Bool => SchemaNode::typed("boolean"),
            Shape::Integer { min, max, .. } => SchemaNode::typed("integer")
                .with("minimum", SchemaNode::json(min))
                .with("maximum", SchemaNode::json(max)),
            Shape::Float => SchemaNode::new()
                .with("type", SchemaNode::list(["number", "string"]))
                .with("pattern", "^(-?Infinity|NaN)$")
                .with("patternErrorMessage", "Expected a number, without quotes."),
            Shape::String => SchemaNode::typed("string"),
            Shape::Prefab => SchemaNode::typed("string").described("The name of a prefab."),
            Shape::Entity => SchemaNode::new()
                .with("type", SchemaNode::list(["string", "null"]))
                .described("The name of an entity."),
            Shape::Option(inner) => {
                SchemaNode::any_of(vec![self.shape(inner, level), SchemaNode::typed("null")])
            }
            Shape::List(item) => {
                SchemaNode::typed("array").with("items", self.shape(item, Level::Nested))
            }
            Shape::Tuple(fields) => self.tuple(fields),
            Shape::Map { key, value, .. } => self.map(key, value, level),
            Shape::Record(record) => self.named(record.name(), |this| this.record(record, level)),
            Shape::Enum(choice) => self.named(choice.name(), |this| this.variants(choice, level)),
            Shape::Recursive(name) => self.recursive(name),
            _ => SchemaNode::new(),
        }
    }

    fn field(&mut self, field: &Field) -> SchemaNode {
        with_default(
            self.shape(field.shape(), Level::Nested)
                .described(field.doc()),
            field.default(),
        )
    }

    fn tuple(&mut self, fields: &[Field]) -> SchemaNode {
        let array = SchemaNode::typed("array").with("maxItems", SchemaNode::json(fields.len()));
        if fields.is_empty() {
            return array;
        }
        let least = fields
            .iter()
            .rposition(Field::is_required)
            .map_or(0, |last| last + 1);
        let uniform = |field: &Field| field.shape() == fields[0].shape() && field.doc().is_empty();
        let items = if fields.iter().all(uniform) {
            self.shape(fields[0].shape(), Level::Nested)
        } else {
            SchemaNode::list(fields.iter().map(|field| self.field(field)))
        };
        array
            .with("minItems", SchemaNode::json(least))
            .with("items", items)
    }

    fn map(&mut self, key: &Shape, value: &Shape, level: Level) -> SchemaNode {
        let value = self.shape(value, Level::Nested);
        let names = match key {
            Shape::Integer { .. } => SchemaNode::new().with("pattern", "^-?[0-9]+$"),
            Shape::Enum(_) => self.shape(key, Level::Nested),
            _ => return object(SchemaNode::new(), level, value),
        };
        let names = match level {
            Level::Outermost => {
                SchemaNode::any_of(vec![names, SchemaNode::new().with("const", ENABLED_KEY)])
            }
            Level::Nested => names,
        };
        object(SchemaNode::new(), level, value).with("propertyNames", names)
    }

    fn record(&mut self, record: &Record, level: Level) -> SchemaNode {
        let (mut properties, mut required) = (SchemaNode::new(), Vec::new());
        for field in record.fields() {
            let node = self.field(field);
            properties = properties.with(field.name(), node.clone());
            for alias in field.aliases() {
                properties = properties.with(alias, node.clone().unlisted());
            }
            if field.is_required() && !self.is_partial {
                let names = [field.name()]
                    .into_iter()
                    .chain(field.aliases().iter().copied());
                let has = |name| SchemaNode::new().with("required", SchemaNode::list([name]));
                required.push(SchemaNode::any_of(names.map(has).collect()));
            }
        }
        let node = object(properties, level, !self.strict).described(record.doc());
        if required.is_empty() {
            node
        } else {
            node.with("allOf", SchemaNode::Array(required))
        }
    }

    fn variants(&mut self, choice: &Enum, level: Level) -> SchemaNode {
        let mut forms = Vec::new();
        for variant in choice.variants() {
            let data = variant.data().map(|data| self.shape(data, Level::Nested));
            for &name in [variant.name()].iter().chain(variant.aliases()) {
                let form = match data.clone() {
                    None => SchemaNode::new().with("const", name),
                    Some(data) => object(
                        SchemaNode::new().with(name, data.described(variant.doc())),
                        level,
                        false,
                    )
                    .with("required", SchemaNode::list([name])),
                };
                let form = form.described(variant.doc());
                forms.push(if name == variant.name() {
                    form
                } else {
                    form.unlisted()
                });
            }
        }
        SchemaNode::any_of(forms).described(choice.doc())
    }

    /// Translates a type that may hold itself. If it does, it gets a definition to refer to.
    fn named(
        &mut self,
        name: &'static str,
        translate: impl FnOnce(&mut Self) -> SchemaNode,
    ) -> SchemaNode {
        self.enclosing.push((name, None));
        let node = translate(self);
        if let Some((_, Some(number))) = self.enclosing.pop() {
            self.definitions[number] = node.clone();
        }
        node
    }

    fn recursive(&mut self, name: &str) -> SchemaNode {
        let Some((_, number)) = self
            .enclosing
            .iter_mut()
            .rfind(|(enclosing, _)| *enclosing == name)
        else {
            return SchemaNode::new();
        };
        let number = *number.get_or_insert_with(|| {
            self.definitions.push(SchemaNode::new());
            self.definitions.len() - 1
        });
        SchemaNode::reference(&format!("definitions/recursive{number}"))
    }
}

fn object(properties: SchemaNode, level: Level, others: impl Into<SchemaNode>) -> SchemaNode {
    SchemaNode::typed("object")
        .with("properties", level.extend(properties))
        .with("additionalProperties", others)
}

fn with_default(node: SchemaNode, default: Option<&str>) -> SchemaNode {
    match default {
        Some(json) => node.with("default", SchemaNode::json(json)),
        None => node,
    }
}
