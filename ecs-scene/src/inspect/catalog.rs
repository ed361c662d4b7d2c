//! The program's components and saved resources, with the shapes from which the page makes forms.

use ecs_core::reflect::ValueType;
use ecs_core::schema::{Field, Shape, Variant};
use ecs_core::{ComponentType, Value};
use serde_json::json;

pub(super) fn catalog() -> Value {
    let program = std::env::current_exe().unwrap_or_default();
    json!({
        "title": program.file_stem().unwrap_or("world".as_ref()).to_string_lossy(),
        "components": Value::from_iter(ValueType::components().into_iter().map(schema)),
        "resources": Value::from_iter(ValueType::resources().into_iter().map(schema)),
    })
}

fn schema(of: ValueType) -> Value {
    let schema = of.schema();
    json!({
        "name": schema.name(),
        "doc": schema.doc(),
        "transient": of.is_transient(),
        "state": of.is_state(),
    "position": of.position_fields(),
        "requires": Value::from_iter(of.required().map(ComponentType::name)),
        "shape": shape(schema.shape()),
        "default": schema.default(),
    })
}

fn shape(of: &Shape) -> Value {
    let fields = |fields: &[Field]| Value::from_iter(fields.iter().map(field));
    match of {
        Shape::Null => json!({ "kind": "null" }),
        Shape::Bool => json!({ "kind": "bool" }),
        Shape::Integer { min, .. } => json!({ "kind": "integer", "min": min.to_string() }),
        Shape::Float => json!({ "kind": "float" }),
        Shape::String => json!({ "kind": "string" }),
        Shape::Entity => json!({ "kind": "entity" }),
        Shape::Prefab => json!({ "kind": "prefab" }),
        Shape::Option(item) => json!({ "kind": "option", "item": shape(item) }),
        Shape::List(item) => json!({ "kind": "list", "item": shape(item) }),
        Shape::Map { key, value, .. } => {
            json!({ "kind": "map", "key": shape(key), "item": shape(value) })
        }
        Shape::Tuple(items) => json!({ "kind": "tuple", "name": "", "fields": fields(items) }),
        Shape::Record(it) => {
            json!({ "kind": "record", "name": it.name(), "fields": fields(it.fields()) })
        }
        Shape::Enum(it) => {
            let variants = Value::from_iter(it.variants().iter().map(variant));
            json!({ "kind": "enum", "name": it.name(), "variants": variants })
        }
        Shape::Recursive(name) => json!({ "kind": "recursive", "name": name }),
        _ => json!({ "kind": "any" }),
    }
}

fn field(field: &Field) -> Value {
    json!({
        "name": field.name(),
        "doc": field.doc(),
        "type": field.rust_type(),
        "required": field.is_required(),
        "shape": shape(field.shape()),
    })
}

fn variant(variant: &Variant) -> Value {
    json!({ "name": variant.name(), "doc": variant.doc(), "data": variant.data().map(shape) })
}
