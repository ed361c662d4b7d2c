use std::path::{Path, PathBuf};
use std::{fs, io};

use ecs_core::reflect::Problem;
use serde_json::Value;

use super::file_name;
use super::folder::{Folder, header, stored_name, timestamp_of};
use crate::diagnostic::{SceneError, SceneErrorKind};
use crate::load::SceneLoader;
use crate::parse::pending;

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
    /// Where the slot's name cannot be told, the file's name stands for it. Either way,
    /// [`SaveSlots::delete`](super::SaveSlots::delete) takes the name given here.
    pub fn damaged(&self) -> &[(String, SceneError)] {
        &self.damaged
    }

    pub(super) fn read(folder: &Folder) -> Result<Self, SceneError> {
        pending::wait_for_all();
        let files = files(folder)
            .map_err(|error| SceneError::io("list the folder", &folder.path, &error))?;
        let mut list = Self::default();
        for (path, file) in files {
            match read_slot(&path, &file, &folder.loader) {
                Ok(slot) if folder.latest(&slot.name) != path => {}
                Ok(slot) => list.slots.push(slot),
                Err(_)
                    if file_name::decode(&file)
                        .is_some_and(|name| folder.latest(&name) != path) => {}
                Err(error) => list.damaged.push((damaged_name(folder, &file), error)),
            }
        }
        list.slots
            .sort_by(|a, b| (b.timestamp, &a.name).cmp(&(a.timestamp, &b.name)));
        list.damaged.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(list)
    }
}

/// The path and name of each file that may be a slot.
fn files(folder: &Folder) -> io::Result<Vec<(PathBuf, String)>> {
    let entries = match fs::read_dir(&folder.path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry?;
        let file = entry.file_name().to_string_lossy().into_owned();
        if !file.starts_with('.') && folder.extensions().iter().any(|it| file.ends_with(it)) {
            files.push((entry.path(), file));
        }
    }
    Ok(files)
}

fn damaged_name(folder: &Folder, file: &str) -> String {
    file_name::decode(file).unwrap_or_else(|| {
        let mut name = file.to_owned();
        // A slot may have that very name, and deleting this file must not delete the slot.
        while folder.files(&name).any(|it| it.exists()) {
            name.push('~');
        }
        name
    })
}

/// The file that is listed as damaged under `name`.
pub(super) fn damaged_file(folder: &Folder, name: &str) -> Option<PathBuf> {
    let (path, _) = files(folder).ok()?.into_iter().find(|(path, file)| {
        damaged_name(folder, file) == name && read_slot(path, file, &folder.loader).is_err()
    })?;
    Some(path)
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
        return Err(SceneError::of_all(
            kind,
            scene.diagnostics(problems.clone()),
        ));
    }
    // The file's name decides, so that a copied or renamed slot loads under the name in the list.
    let name = file_name::decode(file)
        .or_else(|| {
            stored_name(&scene)
                .filter(|name| file_name::encode(name, file_name::extension_of(file)) == file)
        })
        .ok_or_else(|| {
            refused("no slot has this file name; rename it with only a-z, 0-9, \"-\" and \"_\"")
        })?;

    let metadata = header(&scene, "metadata").and_then(|mut at| at.value().ok());
    Ok(SlotInfo {
        name,
        timestamp: timestamp_of(&scene),
        metadata: metadata.unwrap_or_default(),
    })
}
