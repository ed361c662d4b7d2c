//! What the schema asks of each format alone.

use ecs_core::scene_support::{ABSENT, INSTANCE_OF};

use super::SchemaNode;
use crate::parse::entity_keys;

const ANY_ENTITY: &str = "properties/entities/additionalProperties";
const WHOLE: &str = "wholeComponents";
const NESTED: &str = "prefabOrChild";
const CHILD: &str = "childInFormat3";

fn definition(name: &str) -> SchemaNode {
    SchemaNode::reference(&format!("definitions/{name}"))
}

fn with_property(key: &str, value: SchemaNode) -> SchemaNode {
    SchemaNode::new().with("properties", SchemaNode::new().with(key, value))
}

pub(super) fn by_name(doc: &str, member: SchemaNode) -> SchemaNode {
    SchemaNode::typed("object")
        .described(doc)
        .with("additionalProperties", member)
}

pub(super) fn strings(doc: &str) -> SchemaNode {
    SchemaNode::typed("array")
        .described(doc)
        .with("items", SchemaNode::typed("string"))
}

/// An object with `properties`, and if `strict`, with no others but those of format 1.
fn entity(properties: SchemaNode, strict: bool) -> SchemaNode {
    let old = entity_keys(1).iter();
    let properties = old.fold(properties, |all, key| all.with(key, true));
    SchemaNode::new()
        .with("properties", properties)
        .with("additionalProperties", !strict)
}

/// The keys that entities, prefabs, patches and children all have.
fn overrides(format: u32) -> SchemaNode {
    let children = "Children by name. One with the name of an inherited child overrides that.";
    let child = match format {
        2 => definition(NESTED),
        _ => SchemaNode::new()
            .with(
                "if",
                SchemaNode::typed("null").described("Leaves out the inherited child."),
            )
            .with("else", definition(CHILD)),
    };
    SchemaNode::new()
        .with("omit", strings("Components that it does not inherit."))
        .with("children", by_name(children, child))
}

/// Those, and the key that a patch lacks.
fn inheritance(format: u32) -> SchemaNode {
    overrides(format).with(
        "prefab",
        SchemaNode::typed("string").described("The prefab that it inherits from."),
    )
}

fn with_alias(keys: SchemaNode) -> SchemaNode {
    keys.with("alias", strings("Its former names, oldest first."))
}

fn with_abstract(keys: SchemaNode) -> SchemaNode {
    keys.with(
        "abstract",
        SchemaNode::typed("boolean")
            .described("Other prefabs can inherit from it, but it has no instances."),
    )
}

/// An object whose components may be partial.
fn partial(keys: SchemaNode, strict: bool) -> SchemaNode {
    entity(keys, strict).with(
        "allOf",
        SchemaNode::list([SchemaNode::reference(ANY_ENTITY)]),
    )
}

fn since(format: u32) -> SchemaNode {
    with_property(
        "formatVersion",
        SchemaNode::new().with("minimum", SchemaNode::json(format)),
    )
    .with("required", SchemaNode::list(["formatVersion"]))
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
    definitions
        .with(WHOLE, whole)
        .with(NESTED, partial(inheritance(2), strict))
        .with(CHILD, partial(with_alias(inheritance(3)), strict))
}

/// The top-level keys in which formats 2 and 3 differ.
fn collections(format: u32, strict: bool) -> SchemaNode {
    let parent = SchemaNode::new().with("type", SchemaNode::list(["string", "null"]));
    let sibling_index = SchemaNode::typed("integer").with("minimum", SchemaNode::json(0));
    let mut keys = inheritance(format)
        .with(
            "parent",
            parent.described("The name of the entity that it belongs to."),
        )
        .with(
            "siblingIndex",
            sibling_index.described("Its place among its parent's children."),
        );
    let (mut properties, mut prefab) = (SchemaNode::new(), definition(NESTED));
    if format > 2 {
        keys = keys.with(
            INSTANCE_OF,
            SchemaNode::typed("string")
                .described("In a save, the prefab that it was made from.")
                .unlisted(),
        );
        keys = keys.with(
            ABSENT,
            SchemaNode::typed("boolean")
                .described("In a save, it has been streamed out.")
                .unlisted(),
        );
        prefab = partial(with_abstract(with_alias(inheritance(format))), strict);
        let patch = partial(with_abstract(overrides(format)), strict);
        properties = properties.with(
            "patches",
            by_name(
                "Changes to prefabs, by their names. Derived prefabs follow.",
                patch,
            ),
        );
    }
    let member = entity(keys, strict)
        .with(
            "if",
            SchemaNode::new().with("required", SchemaNode::list(["prefab"])),
        )
        .with("else", definition(WHOLE));
    let properties = properties
        .with(
            "prefabs",
            by_name("Templates for entities, by name.", prefab),
        )
        .with("entities", by_name("", member));
    SchemaNode::new().with("properties", properties)
}

pub(super) fn distinguish(schema: SchemaNode, resources: SchemaNode, strict: bool) -> SchemaNode {
    let has = |key| SchemaNode::list([key]);
    let old_entity =
        entity(SchemaNode::new(), strict).with("allOf", SchemaNode::list([definition(WHOLE)]));
    let format_1 =
        with_property("entities", by_name("", old_entity)).with("required", has("entities"));

    let format_2 = SchemaNode::new()
        .with(
            "save",
            SchemaNode::typed("boolean")
                .described("Saves have this. Leave it out of a scene that you write."),
        )
        .with(
            "include",
            strings("Files whose prefabs and patches the scene uses, relative to this one."),
        )
        .with(
            "resources",
            SchemaNode::typed("object")
                .described("Saved resources by name.")
                .with("properties", resources)
                .with("additionalProperties", !strict),
        );
    let later = SchemaNode::new()
        .with("properties", format_2)
        .with("if", since(3))
        .with("then", collections(3, strict))
        .with("else", collections(2, strict));
    schema
        .with("if", since(2))
        .with("then", later)
        .with("else", format_1)
}
