//! What the schema asks of format 1 alone, and of the later ones alone.

use super::SchemaNode;
use crate::parse::{ENTITY_KEYS, OLD_ENTITY_KEYS};

const ANY_ENTITY: &str = "properties/entities/additionalProperties";
const WHOLE: &str = "wholeComponents";
const NESTED: &str = "prefabOrChild";

fn definition(name: &str) -> SchemaNode {
    SchemaNode::reference(&format!("definitions/{name}"))
}

fn with_property(key: &str, value: SchemaNode) -> SchemaNode {
    SchemaNode::new().with("properties", SchemaNode::new().with(key, value))
}

fn by_name(doc: &str, member: SchemaNode) -> SchemaNode {
    SchemaNode::typed("object")
        .described(doc)
        .with("additionalProperties", member)
}

fn strings(doc: &str) -> SchemaNode {
    SchemaNode::typed("array")
        .described(doc)
        .with("items", SchemaNode::typed("string"))
}

/// An object with `properties`, and if `strict`, with no others but those of format 1.
fn entity(properties: SchemaNode, strict: bool) -> SchemaNode {
    let old = ENTITY_KEYS[..OLD_ENTITY_KEYS].iter();
    let properties = old.fold(properties, |all, key| all.with(key, true));
    SchemaNode::new()
        .with("properties", properties)
        .with("additionalProperties", !strict)
}

/// The keys of format 2 that entities, prefabs and children all have.
fn inheritance() -> SchemaNode {
    let children = "Children by name. One with the name of an inherited child overrides that.";
    SchemaNode::new()
        .with(
            "prefab",
            SchemaNode::typed("string").described("The prefab that it inherits from."),
        )
        .with("omit", strings("Components that it does not inherit."))
        .with("children", by_name(children, definition(NESTED)))
}

/// Adds the definitions that [`distinguish`] refers to.
pub(super) fn define(
    definitions: SchemaNode,
    whole_components: SchemaNode,
    strict: bool,
) -> SchemaNode {
    let whole = with_property(
        "components",
        SchemaNode::new().with("properties", whole_components),
    );
    let nested = entity(inheritance(), strict).with(
        "allOf",
        SchemaNode::list([SchemaNode::reference(ANY_ENTITY)]),
    );
    definitions.with(WHOLE, whole).with(NESTED, nested)
}

pub(super) fn distinguish(schema: SchemaNode, resources: SchemaNode, strict: bool) -> SchemaNode {
    let has = |key| SchemaNode::list([key]);
    let is_format_2 = with_property(
        "formatVersion",
        SchemaNode::new().with("minimum", SchemaNode::json(2)),
    );
    let old_entity =
        entity(SchemaNode::new(), strict).with("allOf", SchemaNode::list([definition(WHOLE)]));
    let format_1 =
        with_property("entities", by_name("", old_entity)).with("required", has("entities"));

    let parent = SchemaNode::new().with("type", SchemaNode::list(["string", "null"]));
    let sibling_index = SchemaNode::typed("integer").with("minimum", SchemaNode::json(0));
    let keys = inheritance()
        .with(
            "parent",
            parent.described("The name of the entity that it belongs to."),
        )
        .with(
            "siblingIndex",
            sibling_index.described("Its place among its parent's children."),
        );
    let new_entity = entity(keys, strict)
        .with("if", SchemaNode::new().with("required", has("prefab")))
        .with("else", definition(WHOLE));
    let format_2 = SchemaNode::new()
        .with(
            "save",
            SchemaNode::typed("boolean")
                .described("Saves have this. Leave it out of a scene that you write."),
        )
        .with(
            "include",
            strings("Files whose prefabs the scene uses, relative to this one."),
        )
        .with(
            "prefabs",
            by_name("Templates for entities, by name.", definition(NESTED)),
        )
        .with(
            "resources",
            SchemaNode::typed("object")
                .described("Saved resources by name.")
                .with("properties", resources)
                .with("additionalProperties", !strict),
        )
        .with("entities", by_name("", new_entity));
    schema
        .with("if", is_format_2.with("required", has("formatVersion")))
        .with("then", SchemaNode::new().with("properties", format_2))
        .with("else", format_1)
}
