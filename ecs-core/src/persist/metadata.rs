use std::sync::Arc;

use foldhash::HashMap;

use crate::json::Raw;

/// The top-level keys of a scene, which the world keeps for its saves. Cloning is cheap.
///
/// A world holds those of every loaded scene. Where two have one key, the earlier scene's is saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata(Arc<[(String, Raw)]>);

impl Metadata {
    /// Takes keys and values in the order of the file.
    pub fn new(entries: Vec<(String, Raw)>) -> Self {
        Self(entries.into())
    }

    /// The keys and values, in the order of the file.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Raw)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The metadata of the save that was restored last.
#[derive(Clone)]
pub(super) struct Restored {
    pub(super) serial: u64,
    pub(super) metadata: Metadata,
    /// `None` for a value that a scene has taken with it.
    pub(super) values: HashMap<Box<str>, Option<Raw>>,
    pub(super) is_intact: bool,
}

impl Restored {
    pub(super) fn new(serial: u64, metadata: Metadata) -> Self {
        let values = metadata.iter();
        let values = values.map(|(key, value)| (key.into(), Some(value.clone())));
        Self {
            serial,
            values: values.collect(),
            metadata,
            is_intact: true,
        }
    }

    pub(super) fn value(&self, key: &str) -> Option<&Raw> {
        self.values.get(key)?.as_ref()
    }

    /// Another value under one of these keys is another scene's, and stays.
    pub(super) fn withdraw<'a>(&mut self, entries: impl Iterator<Item = (&'a str, &'a Raw)>) {
        self.is_intact = false;
        for (key, value) in entries {
            if let Some(held) = self.values.get_mut(key) {
                held.take_if(|held| held == value);
            }
        }
    }
}
