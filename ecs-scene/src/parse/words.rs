//! The keys that the formats give a meaning, and how later ones hold other data under those names.

use std::borrow::Cow;

use ecs_core::scene_support::{ABSENT, INSTANCE_OF};

/// The keys of an entity, those of earlier formats first.
pub(super) const ENTITY_KEYS: [&str; 14] = [
    "components",
    "tags",
    "active",
    "unnamed",
    "componentVersions",
    "prefab",
    "omit",
    "children",
    "parent",
    "siblingIndex",
    "abstract",
    "alias",
    INSTANCE_OF,
    ABSENT,
];

/// Those that a format has.
pub(crate) fn entity_keys(format: u32) -> &'static [&'static str] {
    match format {
        ..=1 => &ENTITY_KEYS[..5],
        2 => &ENTITY_KEYS[..10],
        _ => &ENTITY_KEYS,
    }
}

pub(crate) const SAVE_STATE: &str = "saveState";

pub(crate) fn needs_format(format: u32) -> String {
    format!(r#"this key works in a file that says "formatVersion": {format} at its top level"#)
}

/// The keys that a later format has taken at one level of a file, and that format 1 leaves to its users.
///
/// Data under such a key gains a `_` in front, and so does data under a key that looks escaped.
#[derive(Clone, Copy)]
pub(crate) struct NewKeys(&'static [&'static str]);

impl NewKeys {
    /// Those that a format has added to an entity.
    pub fn entity(format: u32) -> Self {
        Self(&entity_keys(format)[entity_keys(1).len()..])
    }

    /// Those that it has added to the top level.
    pub fn top_level(format: u32) -> Self {
        const KEYS: [&str; 6] = [
            "include",
            "prefabs",
            "resources",
            "save",
            "patches",
            SAVE_STATE,
        ];
        Self(match format {
            ..=1 => &[],
            2 => &KEYS[..4],
            _ => &KEYS,
        })
    }

    pub fn contains(self, key: &str) -> bool {
        self.0.contains(&key)
    }

    pub fn escape(self, key: &str) -> Cow<'_, str> {
        if self.contains(key.trim_start_matches('_')) {
            format!("_{key}").into()
        } else {
            key.into()
        }
    }

    pub fn unescape(self, key: &str) -> &str {
        match key.strip_prefix('_') {
            Some(rest) if self.contains(rest.trim_start_matches('_')) => rest,
            _ => key,
        }
    }
}
