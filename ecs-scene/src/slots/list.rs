use std::path::Path;
use std::{fs, io};

use ecs_core::format::{Problem, Reader};
use serde_json::Value;

use super::file_name;
use crate::diagnostic::{SceneError, SceneErrorKind};
use crate::load::SceneLoader;
use crate::scene::Scene;

/// What a load menu shows of one slot.
#[derive(Clone, Debug, PartialEq)]
pub struct SlotInfo {
    name: String,
    timestamp: u64,
    metadata: Value,
}

impl SlotInfo {
    /// The name to load or delete it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// When it was saved, in milliseconds since 1970, or 0 if the file does not say.
    pub fn timestamp(&self) -> u64 {
        self.timestamp
    }

    /// The metadata that it was saved with.
    pub fn metadata(&self) -> &Value {
        &self.metadata
    }
}

/// The contents of a folder of slots.
#[derive(Clone, Debug, Default)]
pub struct SlotList {
    slots: Vec<SlotInfo>,
    damaged: Vec<(String, SceneError)>,
}

impl SlotList {
    /// The slots that could be read, the newest first.
    pub fn slots(&self) -> &[SlotInfo] {
        &self.slots
    }

    /// The name and fault of each slot that could not be read, in name order.
    ///
    /// Where the slot's name cannot be told, the file's name stands for it.
    pub fn damaged(&self) -> &[(String, SceneError)] {
        &self.damaged
    }

    pub(super) fn read(folder: &Path, loader: &SceneLoader) -> Result<Self, SceneError> {
        let unreadable = |error| SceneError::io("list the folder", folder, &error);
        let mut list = Self::default();
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(list),
            entries => entries.map_err(unreadable)?,
        };
        for entry in entries {
            let entry = entry.map_err(unreadable)?;
            let file = entry.file_name().to_string_lossy().into_owned();
            if file.starts_with('.') || !file.ends_with(file_name::EXTENSION) {
                continue;
            }
            match read_slot(&entry.path(), &file, loader) {
                Ok(slot) => list.slots.push(slot),
                Err(error) => {
                    let name = file_name::decode(&file).unwrap_or(file);
                    list.damaged.push((name, error));
                }
            }
        }
        list.slots
            .sort_by(|a, b| (b.timestamp, &a.name).cmp(&(a.timestamp, &b.name)));
        list.damaged.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(list)
    }
}

fn read_slot(path: &Path, file: &str, loader: &SceneLoader) -> Result<SlotInfo, SceneError> {
    let refused = |message: &str| {
        let problem = Problem::error(0..0, message);
        SceneError::unplaced(SceneErrorKind::Invalid, &path.to_string_lossy(), problem)
    };
    // Reading a pipe would block the whole list.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Err(refused("this is not a regular file"));
    }
    let scene = loader.read(path)?;
    let problems = &scene.index().problems;
    if problems.iter().any(Problem::is_error) {
        let kind = SceneErrorKind::Invalid;
        return Err(SceneError::new(kind, scene.source(), problems.clone()));
    }
    // The file's name decides, so that a copied or renamed slot loads under the name in the list.
    let name = file_name::decode(file)
        .or_else(|| stored_name(&scene).filter(|name| file_name::encode(name) == file))
        .ok_or_else(|| {
            refused("no slot has this file name; rename it with only a-z, 0-9, \"-\" and \"_\"")
        })?;
    let timestamp = header(&scene, "timestamp").and_then(|mut at| at.unsigned().ok());
    let metadata = header(&scene, "metadata").and_then(|mut at| at.value().ok());
    Ok(SlotInfo {
        name,
        timestamp: timestamp.unwrap_or(0),
        metadata: metadata.unwrap_or_default(),
    })
}

/// The name that a slot's file states.
pub(super) fn stored_name(scene: &Scene) -> Option<String> {
    Some(header(scene, "name")?.string().ok()?.into_owned())
}

fn header<'a>(scene: &'a Scene, key: &str) -> Option<Reader<'a>> {
    let (_, raw) = scene.index().slot.iter().find(|(name, _)| name == key)?;
    Some(Reader::new(raw.as_str()))
}
