//! The keys that the formats give a meaning, and how later ones hold other data under those names.

use std::borrow::Cow;

/// The keys of an entity. Format 1 has the first [`OLD_ENTITY_KEYS`].
pub(crate) const ENTITY_KEYS: [&str; 10] = [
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
];
pub(crate) const OLD_ENTITY_KEYS: usize = 5;

pub(crate) const SAVE_STATE: &str = "saveState";

pub(super) const NEEDS_FORMAT_2: &str =
    r#"this key works in a file that says "formatVersion": 2 at its top level"#;

/// The keys that a later format has taken at one level of a file, and that format 1 leaves to its users.
///
/// Data under such a key gains a `_` in front, and so does data under a key that looks escaped.
#[derive(Clone, Copy)]
pub(crate) struct NewKeys(&'static [&'static str]);

impl NewKeys {
    pub const ENTITY: Self = Self(ENTITY_KEYS.split_at(OLD_ENTITY_KEYS).1);

    /// Those of the top level in format 2 or later.
    pub fn top_level(format: u32) -> Self {
        const KEYS: [&str; 5] = ["include", "prefabs", "resources", "save", SAVE_STATE];
        Self(&KEYS[..if format > 2 { 5 } else { 4 }])
    }

    pub(super) fn contains(self, key: &str) -> bool {
        self.0.contains(&key)
    }

    pub fn escape(self, key: &str) -> Cow<'_, str> {
        if self.contains(key.trim_start_matches('_')) {
            format!("_{key}").into()
        } else {
            key.into()
        }
    }

    pub(super) fn unescape(self, key: &str) -> &str {
        match key.strip_prefix('_') {
            Some(rest) if self.contains(rest.trim_start_matches('_')) => rest,
            _ => key,
        }
    }
}
