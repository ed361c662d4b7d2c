//! Writing a scene that has been read or exported. None of this needs the program's types.

use std::path::Path;

use super::text::{check_binary_size, with_line_end};
use super::write_file;
use crate::diagnostic::SceneError;
use crate::parse::{HIGHEST_MAX_FILE_SIZE, Scene, pack};

impl Scene {
    /// Its text. For a binary save, that is the JSON save of the same world.
    ///
    /// # Errors
    /// A value in a binary save is damaged, or the text would take more than 4 GiB.
    pub fn to_json(&self) -> Result<String, SceneError> {
        match self.columns() {
            Some(columns) => Ok(with_line_end(
                self.columns_to_json(columns, None, HIGHEST_MAX_FILE_SIZE)?
                    .0,
            )),
            None => Ok(self.source().text().to_owned()),
        }
    }

    /// The scene as a binary file. A text is only compressed, and loads as it did.
    ///
    /// # Errors
    /// It is past the size that a load allows by default.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SceneError> {
        let (json, blocks) = (
            self.source().text(),
            self.columns().map_or(&[][..], |it| it.blocks()),
        );
        check_binary_size(json, blocks, self.source().name()).map(|()| pack(json, blocks))
    }

    /// Writes [`to_json`](Self::to_json) to a file. A crash leaves the old file or the new one.
    ///
    /// # Errors
    /// Those of `to_json`, and those of the file system. The old file is then still in place.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        write_file(path.as_ref(), self.to_json()?.as_bytes())
    }

    /// Writes [`to_bytes`](Self::to_bytes) to a file, as safely.
    ///
    /// # Errors
    /// As [`save`](Self::save).
    pub fn save_binary(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        write_file(path.as_ref(), &self.to_bytes()?)
    }
}
