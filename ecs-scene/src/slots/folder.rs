//! Which file holds a slot.

use std::io;
use std::path::PathBuf;

use ecs_core::reflect::{Problem, Reader};

use super::file_name::{self, BINARY, JSON};
use crate::diagnostic::{SceneError, SceneErrorKind, quoted};
use crate::load::SceneLoader;
use crate::parse::{Scene, pending};

#[derive(Clone, Debug)]
pub(super) struct Folder {
    pub path: PathBuf,
    pub loader: SceneLoader,
    pub is_binary: bool,
}

impl Folder {
    /// That of new saves comes first. Without binary slots, a `.sav` file may be anybody's.
    pub fn extensions(&self) -> &'static [&'static str] {
        if self.is_binary {
            &[BINARY, JSON]
        } else {
            &[JSON]
        }
    }

    /// The files that a slot may have, in that order.
    pub fn files(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.extensions()
            .iter()
            .map(move |it| self.path.join(file_name::encode(name, it)))
    }

    /// The one that a save writes.
    pub fn file(&self, name: &str) -> PathBuf {
        self.path
            .join(file_name::encode(name, self.extensions()[0]))
    }

    /// The one to read. A slot has both after a crash, or if a program without binary slots has saved it since.
    pub fn latest(&self, name: &str) -> PathBuf {
        let own = self.file(name);
        pending::wait_for(&own);
        let time = |path| self.loader.read(path).ok().map(|it| timestamp_of(&it));
        let other = self.files(name).nth(1).filter(|it| it.exists());
        let is_later = |other: &PathBuf| {
            !own.exists() || time(own.clone()).is_some_and(|own| time(other.clone()) > Some(own))
        };
        other.filter(is_later).unwrap_or(own)
    }

    /// Fails if another long name with the same hash has taken the slot's file.
    pub fn check_owner(&self, name: &str) -> Result<(), SceneError> {
        for path in self
            .files(name)
            .filter(|_| file_name::is_shortened(&file_name::encode(name, JSON)))
        {
            if let Ok(scene) = self.loader.read(&path)
                && let Some(owner) = stored_name(&scene)
                && owner != name
            {
                let message = format!("this file belongs to the slot {}", quoted(&owner));
                return Err(SceneError::unplaced(
                    SceneErrorKind::Io(io::ErrorKind::AlreadyExists),
                    &path.to_string_lossy(),
                    Problem::error(0..0, message).with_help("choose another name".to_owned()),
                ));
            }
        }
        Ok(())
    }
}

/// The name that a slot's file states.
pub(super) fn stored_name(scene: &Scene) -> Option<String> {
    Some(header(scene, "name")?.string().ok()?.into_owned())
}

pub(super) fn timestamp_of(scene: &Scene) -> u64 {
    header(scene, "timestamp")
        .and_then(|mut at| at.unsigned().ok())
        .unwrap_or(0)
}

pub(super) fn header<'a>(scene: &'a Scene, key: &str) -> Option<Reader<'a>> {
    let (_, raw) = scene.index().slot.iter().find(|(name, _)| name == key)?;
    Some(Reader::new(raw.as_str()))
}
