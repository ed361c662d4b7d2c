//! From bytes to a [`Scene`]: the text, and an index of where its parts lie.
//!
//! Reading knows no component types. It checks the syntax in one pass and leaves each component's
//! value in the text, for the loader to decode straight into its type.

mod document;
mod encoding;
mod entities;
mod index;
mod parser;
mod refusal;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use document::Refusal;
use ecs_core::format::{Problem, Raw, Reader};
pub(crate) use index::{ComponentNode, EntityNode, Index, Text, Version};
pub(crate) use parser::Scan;

use crate::diagnostic::Source;
use crate::{SceneError, SceneErrorKind};

/// The newest `formatVersion` that can be read, and the one that saves have.
pub(crate) const FORMAT_VERSION: u32 = 1;

pub(crate) const DEFAULT_MAX_FILE_SIZE: u64 = 2 << 30;

/// The index holds offsets as `u32`.
pub(crate) const HIGHEST_MAX_FILE_SIZE: u64 = u32::MAX as u64;

/// A scene, save or save slot that has been read. It can be instantiated any number of times.
///
/// Reading fails only if the text is not a scene at all. Other mistakes are reported by the load,
/// all together. Cloning is cheap.
#[derive(Clone)]
pub struct Scene {
    source: Arc<Source>,
    index: Arc<Index>,
}

impl Scene {
    /// Reads a file of up to 2 GiB, in UTF-8 or UTF-16.
    ///
    /// # Errors
    /// The file cannot be read, is too large, or fails as in [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::read_at_most(path.as_ref(), DEFAULT_MAX_FILE_SIZE, Scan::Checked)
    }

    /// Reads a scene from a string. Messages call it `<text>`.
    ///
    /// # Errors
    /// The text is not JSON, nests past the limit, has no `entities`, or has a newer format.
    pub fn parse(text: impl AsRef<str>) -> Result<Self, SceneError> {
        let text = text.as_ref();
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self::from_source(
            Source::new(Source::TEXT, text.to_owned()),
            None,
            Scan::Checked,
        )
    }

    /// Reads the contents of a file that came some other way, such as from an archive.
    ///
    /// `path` is not opened. It names the file in messages, and its stem names a nameless scene.
    ///
    /// # Errors
    /// The bytes are neither UTF-8 nor UTF-16, or fail as in [`parse`](Self::parse).
    pub fn from_bytes(
        path: impl AsRef<Path>,
        bytes: impl Into<Vec<u8>>,
    ) -> Result<Self, SceneError> {
        Self::from_file(path.as_ref(), bytes.into(), Scan::Checked)
    }

    /// The scene's `name`. A hand-written file without one is named by its stem.
    pub fn name(&self) -> Option<&str> {
        self.index.name.as_deref()
    }

    /// The value of a top-level key that the format does not use, such as `clearColor`.
    pub fn metadata(&self, key: &str) -> Option<serde_json::Value> {
        let (_, raw) = self.index.metadata.iter().find(|(name, _)| name == key)?;
        Reader::new(raw.as_str()).value().ok()
    }

    pub(crate) fn read_at_most(path: &Path, limit: u64, scan: Scan) -> Result<Self, SceneError> {
        let unreadable = |error| SceneError::io("read the file", path, &error);
        let file = File::open(path).map_err(unreadable)?;
        let stated = file.metadata().map_or(0, |metadata| metadata.len());
        let mut bytes = Vec::new();
        if stated <= limit {
            let reserved = bytes.try_reserve_exact(stated as usize);
            reserved.map_err(|error| unreadable(error.into()))?;
            // A pipe states no size, and a file may grow.
            let read = file.take(limit + 1).read_to_end(&mut bytes);
            read.map_err(unreadable)?;
        }
        if stated.max(bytes.len() as u64) > limit {
            return Err(too_large(&path.to_string_lossy(), limit));
        }
        Self::from_file(path, bytes, scan)
    }

    /// For a hasty scene from `path`, the checked one, unless the two are the same.
    pub(crate) fn corrected(&self, path: &Path) -> Result<Option<Self>, SceneError> {
        let checked = Self::from_source(Arc::clone(&self.source), Some(path), Scan::Checked)?;
        Ok((checked.index.components != self.index.components).then_some(checked))
    }

    fn from_file(path: &Path, bytes: Vec<u8>, scan: Scan) -> Result<Self, SceneError> {
        let file = path.to_string_lossy();
        let source = Source::new(&file, encoding::decode(&file, bytes)?);
        Self::from_source(source, Some(path), scan)
    }

    fn from_source(
        source: Arc<Source>,
        path: Option<&Path>,
        scan: Scan,
    ) -> Result<Self, SceneError> {
        let text = source.text();
        if text.len() as u64 > HIGHEST_MAX_FILE_SIZE {
            return Err(too_large(source.name(), HIGHEST_MAX_FILE_SIZE));
        }
        let mut index = match document::read(text, scan) {
            Err(_) if scan == Scan::Hasty => document::read(text, Scan::Checked),
            read => read,
        }
        .map_err(|Refusal(kind, problem)| SceneError::new(kind, &source, vec![problem]))?;
        let stem = path
            .and_then(Path::file_stem)
            .map(|stem| stem.to_string_lossy());
        // A save is left nameless, or restoring and saving it under another path would change it.
        if let (None, None, Some(stem)) = (&index.name, index.format_version, stem.as_deref()) {
            index.name = Some(stem.to_owned());
            let name = ("name".to_owned(), Raw::string(stem));
            index.metadata.insert(0, name);
        }
        let index = Arc::new(index);
        Ok(Self { source, index })
    }

    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub(crate) fn index(&self) -> &Index {
        &self.index
    }

    pub(crate) fn text_of(&self, text: Text) -> &str {
        self.index.text_of(text, self.source.text())
    }
}

fn too_large(file: &str, limit: u64) -> SceneError {
    let message = format!("the file is larger than the limit of {limit} bytes");
    let help = "`SceneLoader::max_file_size` sets the limit, up to 4 GiB".to_owned();
    let problem = Problem::error(0..0, message).with_help(help);
    SceneError::unplaced(SceneErrorKind::TooLarge, file, problem)
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("file", &self.source.name())
            .field("name", &self.name())
            .field("entities", &self.index.entities.len())
            .finish_non_exhaustive()
    }
}
