//! `components`: the registry, for someone who writes a scene.

use ecs_core::reflect::ValueType;
use ecs_core::schema::{Enum, Field, Shape};

use super::Terminal;
use crate::tools::notes::note_on;

pub(super) fn list(terminal: &mut Terminal) {
    terminal.text(entries().join("\n").trim_end());
}

/// The components, and then the saved resources.
fn entries() -> Vec<String> {
    let mut entries: Vec<String> = ValueType::components()
        .into_iter()
        .map(|it| entry(it, ""))
        .collect();
    if entries.is_empty() {
        entries.push("This program has no components.\n".to_owned());
    }
    let resources = ValueType::resources().into_iter();
    entries.extend(resources.map(|it| entry(it, " (resource)")));
    entries
}

fn entry(component: ValueType, note: &str) -> String {
    let schema = component.schema();
    let mut head = component.name().to_owned() + &also(component.aliases()) + note;
    head.extend(note_on(component).map(|note| format!(" ({note})")));
    if component.version() > 1 {
        head += &format!(" (version {})", component.version());
    }
    if component.is_transient() {
        head += " (transient: never in a file)";
    } else if !matches!(schema.shape(), Shape::Record(_)) {
        head += &format!(": {}", kind(schema.shape()));
        head.extend(schema.default().map(|default| format!(" = {default}")));
    }
    let mut listing = Listing::default();
    listing.item(0, &head, schema.doc());
    listing.parts(1, schema.shape());
    listing.0
}

#[derive(Default)]
struct Listing(String);

impl Listing {
    /// One line with its doc comment in a column beside it.
    fn item(&mut self, depth: usize, head: &str, doc: &str) {
        let mut left = "  ".repeat(depth) + head;
        let mut doc = doc.lines();
        let first = doc.next().unwrap_or_default();
        for line in [first].into_iter().chain(doc) {
            self.0 += format!("{left:42}  {line}").trim_end();
            self.0 += "\n";
            left.clear();
        }
    }

    /// The fields or variants inside a value.
    fn parts(&mut self, depth: usize, shape: &Shape) {
        match shape {
            Shape::Option(inner) | Shape::List(inner) | Shape::Map { value: inner, .. } => {
                self.parts(depth, inner)
            }
            Shape::Record(record) => self.fields(depth, record.fields()),
            Shape::Tuple(fields) => match &fields[..] {
                // An array's type says all, but for what is inside its items.
                [first, ..]
                    if fields
                        .iter()
                        .all(|it| it.shape() == first.shape() && it.doc().is_empty()) =>
                {
                    self.parts(depth, first.shape());
                }
                _ => self.fields(depth, fields),
            },
            Shape::Enum(choice) => self.variants(depth, choice),
            _ => {}
        }
    }

    fn fields(&mut self, depth: usize, fields: &[Field]) {
        for field in fields {
            let mut head = format!(
                "{}{}: {}",
                field.name(),
                also(field.aliases()),
                field.rust_type()
            );
            head.extend(field.default().map(|default| format!(" = {default}")));
            if field.is_required() {
                head += " (required)";
            }
            self.item(depth, &head, field.doc());
            self.parts(depth + 1, field.shape());
        }
    }

    fn variants(&mut self, depth: usize, choice: &Enum) {
        for variant in choice.variants() {
            let mut head = format!("| {}{}", variant.name(), also(variant.aliases()));
            head.extend(variant.data().map(|data| format!(": {}", kind(data))));
            self.item(depth, &head, variant.doc());
            if let Some(data) = variant.data() {
                self.parts(depth + 1, data);
            }
        }
    }
}

fn also(aliases: &[&str]) -> String {
    if aliases.is_empty() {
        String::new()
    } else {
        format!(" (or {})", aliases.join(", "))
    }
}

/// Words for a value that is no field, and so has no Rust type on record.
fn kind(shape: &Shape) -> String {
    match shape {
        Shape::Null => "null".into(),
        Shape::Bool => "boolean".into(),
        Shape::Integer { min, max, .. } => format!("integer from {min} to {max}"),
        Shape::Float => "number".into(),
        Shape::String => "string".into(),
        Shape::Entity => "entity name".into(),
        Shape::Prefab => "prefab name".into(),
        Shape::Option(inner) => format!("optional {}", kind(inner)),
        Shape::List(item) => format!("list of {}", kind(item)),
        Shape::Tuple(fields) => {
            let types: Vec<&str> = fields.iter().map(Field::rust_type).collect();
            format!("[{}]", types.join(", "))
        }
        Shape::Map { key, value, .. } => format!("map from {} to {}", kind(key), kind(value)),
        Shape::Record(_) => "object".into(),
        Shape::Enum(choice) => choice.name().into(),
        Shape::Recursive(name) => (*name).into(),
        _ => "any value".into(),
    }
}

#[cfg(test)]
mod tests {
    /// The weather.
    #[derive(ecs_core::Resource)]
    struct WindResource {
        #[resource(default = 3)]
        knots: u8,
    }

    #[test]
    fn a_saved_resource_is_listed_last_with_its_fields() {
        let last = super::entries().pop().unwrap();
        let words = Vec::from_iter(last.split_whitespace()).join(" ");
        assert_eq!(words, "Wind (resource) The weather. knots: u8 = 3");
    }
}
