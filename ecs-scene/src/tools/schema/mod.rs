//! A JSON Schema of a whole scene, made from the registry.

mod formats;
mod node;
mod shapes;

use std::collections::BTreeSet;

use ecs_core::reflect::{Lookup, ValueType, Writer};
use formats::{by_name, strings};
use node::SchemaNode;
use shapes::Translator;

use crate::parse::FORMAT_VERSION;
use crate::tools::notes::note_on;

/// Describes the scenes that this program loads, for editors and validators.
///
/// The schema holds every registered component with its fields, nested types, variants, integer
/// ranges, defaults and doc comments. It is in draft 7, which editors support in full.
///
/// ```
/// use ecs_scene::SceneSchema;
/// use ecs_scene::prelude::*;
///
/// /// A light to carry.
/// #[derive(Component)]
/// struct LanternComponent {
///     oil: u8,
/// }
///
/// let schema = SceneSchema::new().to_json();
/// assert!(schema.contains(r#""description": "A light to carry.""#));
/// assert!(schema.contains(r#""maximum": 255"#));
/// ```
#[derive(Clone, Debug, Default)]
pub struct SceneSchema {
    strict: bool,
}

impl SceneSchema {
    /// A schema that allows unknown components, fields and keys, as the loader does.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forbids unknown components, fields and keys of entities. Metadata stays free.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// The schema's text. The same components always give the same bytes.
    pub fn to_json(&self) -> String {
        let mut translator = Translator::new(self.strict);
        let (partial, whole) = components(&mut translator);
        let resources = resources(&mut translator);
        let doc = "The entities by name, in the order of their creation.";
        let entities = by_name(doc, self.entity(partial));
        let format_version = SchemaNode::typed("integer")
            .described("2 allows prefabs and hierarchy, and 3 patches and aliases too. 1 marks a save; leave it out of a scene that you write.")
            .with("minimum", SchemaNode::json(1))
            .with("maximum", SchemaNode::json(FORMAT_VERSION));
        let properties = SchemaNode::new()
            .with(
                "$schema",
                SchemaNode::typed("string").described("Where this schema is."),
            )
            .with(
                "name",
                SchemaNode::typed("string").described("The scene's name; else the file's stem."),
            )
            .with("formatVersion", format_version)
            .with("componentVersions", versions())
            .with("entities", entities);
        let schema = SchemaNode::new()
            .with("$schema", "http://json-schema.org/draft-07/schema#")
            .with("title", "Scene")
            // Without these two, VS Code underlines what the loader accepts.
            .with("allowComments", true)
            .with("allowTrailingCommas", true)
            .with("type", "object")
            .with("properties", properties);
        let definitions = formats::define(translator.into_definitions(), whole, self.strict);
        let schema =
            formats::distinguish(schema, resources, self.strict).with("definitions", definitions);

        let mut writer = Writer::new();
        schema.write(&mut writer);
        writer.finish()
    }

    /// What holds for an entity or a prefab in either format.
    fn entity(&self, components: SchemaNode) -> SchemaNode {
        let components = SchemaNode::typed("object")
            .described("The entity's components by name.")
            .with("properties", components)
            .with("additionalProperties", !self.strict);
        let tags = strings("Words that filters can select the entity by.");
        let flag = |doc, default: bool| {
            SchemaNode::typed("boolean")
                .described(doc)
                .with("default", default)
        };
        let properties = SchemaNode::new()
            .with("components", components)
            .with("tags", tags)
            .with(
                "active",
                flag(
                    "An inactive entity and its descendants match no query.",
                    true,
                ),
            )
            .with(
                "unnamed",
                flag(
                    "Makes the key serve references within this file only.",
                    false,
                ),
            )
            .with("componentVersions", versions().unlisted());
        SchemaNode::typed("object").with("properties", properties)
    }
}

/// Each component as an override may have it, and again those of which a whole value needs more.
fn components(translator: &mut Translator) -> (SchemaNode, SchemaNode) {
    let keys = spellings(ValueType::components(), "Component");
    let mut entry =
        |key: &str, is_partial| member(translator, key, Lookup::component(key), is_partial);
    let (mut partials, mut wholes) = (Vec::new(), Vec::new());
    for key in keys {
        if let Some((partial, whole)) = entry(&key, true).zip(entry(&key, false)) {
            wholes.extend((whole != partial).then(|| (key.clone(), whole)));
            partials.push((key, partial));
        }
    }
    (SchemaNode::Object(partials), SchemaNode::Object(wholes))
}

fn resources(translator: &mut Translator) -> SchemaNode {
    let types = ValueType::resources();
    let members = spellings(types, "Resource").into_iter().filter_map(|key| {
        let node = member(translator, &key, Lookup::resource(&key), false)?;
        Some((key, node))
    });
    SchemaNode::Object(members.collect())
}

fn spellings(types: impl IntoIterator<Item = ValueType>, suffix: &str) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    for each in types {
        keys.extend([each.name().to_owned(), [each.name(), suffix].concat()]);
        keys.extend(each.aliases().iter().map(|&alias| alias.to_owned()));
    }
    keys
}

/// The loader's own look-up settles what a key means when types compete for it.
fn member(
    translator: &mut Translator,
    key: &str,
    lookup: Lookup,
    is_partial: bool,
) -> Option<SchemaNode> {
    match lookup {
        Lookup::Found(found) => {
            let node = translator.component(&found.schema(), note_on(found), is_partial);
            Some(if found.name() == key {
                node
            } else {
                node.unlisted()
            })
        }
        Lookup::Refused(reason) => {
            Some(SchemaNode::any_of(Vec::new()).described(&reason).unlisted())
        }
        _ => None,
    }
}

fn versions() -> SchemaNode {
    let doc = "The version at which each component was saved, if above 1. In format 3, null means a hand-written value.";
    let version = SchemaNode::new().with("type", SchemaNode::list(["integer", "null"]));
    by_name(doc, version.with("minimum", SchemaNode::json(1)))
}
