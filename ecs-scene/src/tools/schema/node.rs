//! A JSON tree that keeps its keys in order and its numbers as text, whatever serde_json's features.

use ecs_core::reflect::{Reader, Writer};

#[derive(Clone, PartialEq)]
pub(super) enum SchemaNode {
    Object(Vec<(String, SchemaNode)>),
    Array(Vec<SchemaNode>),
    Text(String),
    /// Text that is valid JSON.
    Json(String),
}

impl SchemaNode {
    /// An object with no keys: the schema that allows everything.
    pub fn new() -> Self {
        Self::Object(Vec::new())
    }

    pub fn typed(name: &str) -> Self {
        Self::new().with("type", name)
    }

    pub fn json(value: impl ToString) -> Self {
        Self::Json(value.to_string())
    }

    pub fn list(items: impl IntoIterator<Item: Into<SchemaNode>>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }

    /// The schema that allows what any of these allows.
    pub fn any_of(mut choices: Vec<SchemaNode>) -> Self {
        match choices.len() {
            0 => Self::new().with("not", Self::new()),
            1 => choices.remove(0),
            _ => Self::new().with("anyOf", Self::Array(choices)),
        }
    }

    /// The schema that is found at this path of the whole one.
    pub fn reference(path: &str) -> Self {
        // Draft 7 ignores whatever stands beside a `$ref`, such as a description.
        let reference = Self::new().with("$ref", &*format!("#/{path}"));
        Self::new().with("allOf", Self::list([reference]))
    }

    /// Sets a key of an object.
    pub fn with(mut self, key: &str, value: impl Into<SchemaNode>) -> Self {
        if let Self::Object(members) = &mut self {
            members.retain(|(name, _)| name != key);
            members.push((key.to_owned(), value.into()));
        }
        self
    }

    /// Sets the description, unless `doc` is empty.
    pub fn described(self, doc: &str) -> Self {
        if doc.is_empty() {
            self
        } else {
            self.with("description", doc)
        }
    }

    /// Marks another spelling, which VS Code then accepts but does not offer.
    pub fn unlisted(self) -> Self {
        self.with("doNotSuggest", true)
    }

    pub fn write(&self, writer: &mut Writer) {
        match self {
            Self::Object(members) => {
                writer.begin_object();
                for (key, value) in members {
                    writer.key(key);
                    value.write(writer);
                }
                writer.end_object();
            }
            Self::Array(items) => {
                writer.begin_array();
                for item in items {
                    writer.element();
                    item.write(writer);
                }
                writer.end_array();
            }
            Self::Text(text) => writer.string(text),
            Self::Json(json) => {
                writer.raw(
                    &Reader::new(json)
                        .raw()
                        .expect("the JSON writer's output can be read"),
                );
            }
        }
    }
}

impl From<&str> for SchemaNode {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<bool> for SchemaNode {
    fn from(value: bool) -> Self {
        Self::json(value)
    }
}
