//! Which keys an attribute takes in which place, and what to say about any other.

use crate::model::Derive;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Type,
    Variant,
    Field,
}

impl Place {
    fn noun(self) -> &'static str {
        match self {
            Self::Type => "the type",
            Self::Variant => "a variant",
            Self::Field => "a field",
        }
    }
}

/// The keys on a type that mean nothing to `Data`.
pub const COMPONENT_ONLY: [&str; 14] = [
    "requires",
    "position",
    "index",
    "name",
    "alias",
    "serde",
    "transient",
    "columns",
    "sparse",
    "hooks",
    "clone",
    "version",
    "migrate",
    "migrate_entity",
];

/// The keys of `#[component(..)]`, `#[data(..)]`, `#[event(..)]` or `#[resource(..)]`.
pub fn ours(attribute: Derive, place: Place) -> Vec<&'static str> {
    const SHARED: [&str; 3] = ["default", "rename_all", "crate"];
    match (attribute, place) {
        (Derive::Component, Place::Field) => [
            &ours(Derive::Data, place)[..],
            &["on_dead", "radius", "private", "precision"],
        ]
        .concat(),
        (Derive::Resource, Place::Field) => {
            [&ours(Derive::Data, place)[..], &["private", "precision"]].concat()
        }
        (_, Place::Field) => vec!["default", "alias", "rename", "skip", "with"],
        (Derive::Event, Place::Variant) => vec!["name", "rename_all"],
        (_, Place::Variant) => vec!["alias", "rename", "rename_all", "skip"],
        (Derive::Component, Place::Type) => [&COMPONENT_ONLY[..], &["replicate"], &SHARED].concat(),
        (Derive::Data, Place::Type) => SHARED.to_vec(),
        (Derive::Resource, Place::Type) => {
            let own = [
                "state",
                "replicate",
                "name",
                "alias",
                "serde",
                "transient",
                "clone",
                "version",
                "migrate",
            ];
            [&own[..], &SHARED].concat()
        }
        (Derive::Event, Place::Type) => vec![
            "name",
            "prefix",
            "transient",
            "to_server",
            "to_clients",
            "rename_all",
            "crate",
        ],
    }
}

/// Whether a key of `#[component(..)]` means something to a resource.
pub fn is_resource_key(key: &str) -> bool {
    let places = [Place::Type, Place::Field, Place::Variant];
    places
        .into_iter()
        .any(|place| ours(Derive::Resource, place).contains(&key))
}

/// The keys of `#[serde(..)]` that the derives honour.
pub fn serde(derive: Derive, place: Place) -> &'static [&'static str] {
    match place {
        Place::Variant if derive == Derive::Event => &["rename", "rename_all", "alias"],
        Place::Type => &["rename", "rename_all", "default"],
        Place::Variant => &["rename", "rename_all", "alias", "skip"],
        Place::Field => &["rename", "alias", "skip", "default", "with"],
    }
}

/// How a key that takes a value is written.
pub fn example(key: &str) -> &'static str {
    match key {
        "version" => "2",
        "migrate" | "migrate_entity" => "path::to::function",
        "with" => "path::to::module",
        "crate" => "path::to::ecs_core",
        "default" => "100",
        "on_dead" => "clear",
        "precision" => "0.01",
        "rename_all" => "\"snake_case\"",
        _ => "\"...\"",
    }
}

pub fn unknown(key: &str, attribute: Derive, place: Place) -> String {
    let (name, here) = (attribute.attribute(), ours(attribute, place));
    let places = [Place::Type, Place::Field, Place::Variant].into_iter();
    let mut homes = places.filter(|&other| ours(attribute, other).contains(&key));
    let twin = match key {
        "name" => "rename",
        "rename" => "name",
        _ => "",
    };
    if here.contains(&twin) {
        format!("on {}, write `{twin} = \"...\"`", place.noun())
    } else if let Some(home) = homes.next() {
        let (home, place, usage) = (home.noun(), place.noun(), usage(key));
        format!("`{key}` does not apply to {place}; put `#[{name}({usage})]` on {home}")
    } else {
        misspelt(key, name, &here)
    }
}

fn usage(key: &str) -> String {
    match key {
        "serde" | "transient" | "columns" | "sparse" | "hooks" | "clone" | "skip" | "default"
        | "index" | "state" | "position" | "radius" | "replicate" | "private" | "to_server"
        | "to_clients" => key.to_owned(),
        "requires" => "requires(A, B)".to_owned(),
        _ => format!("{key} = {}", example(key)),
    }
}

pub fn misspelt(key: &str, attribute: &str, known: &[&str]) -> String {
    let scored = known.iter().map(|&known| (distance(key, known), known));
    let advice = match scored.min() {
        Some((edits, nearest)) if edits <= 2 => format!("did you mean `{nearest}`?"),
        _ => format!("write one of `{}`", known.join("`, `")),
    };
    format!("`#[{attribute}]` has no key `{key}`; {advice}")
}

pub fn unsupported_serde(what: &str, derive: Derive) -> String {
    let advice = match derive {
        Derive::Component => {
            "derive `Serialize` and `Deserialize`, and add `#[component(serde)]` to the type"
        }
        Derive::Resource => {
            "derive `Serialize` and `Deserialize`, and add `#[resource(serde)]` to the type"
        }
        Derive::Data => {
            "derive `Serialize` and `Deserialize` in place of `Data`, \
             which does for a nested type what `#[component(serde)]` does for a component"
        }
        Derive::Event => {
            "move the fields into a type that derives `Serialize` and `Deserialize`, \
             or add `#[event(transient)]` to the type"
        }
    };
    format!("`#[serde({what})]` is not supported here; {advice}")
}

/// The fewest insertions, deletions and replacements that turn one word into the other.
fn distance(from: &str, to: &str) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for from in from.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, to) in to.bytes().enumerate() {
            let replaced = diagonal + usize::from(from != to);
            diagonal = row[at + 1];
            row[at + 1] = replaced.min(diagonal + 1).min(row[at] + 1);
        }
    }
    row[to.len()]
}
