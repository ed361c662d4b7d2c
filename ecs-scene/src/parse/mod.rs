//! From bytes to a [`Scene`]: the text, and an index of where its parts lie.
//!
//! Reading knows no component types. It checks the syntax in one pass and leaves each component's
//! value in the text, for the loader to decode straight into its type.

mod binary;
mod container;
mod document;
mod encoding;
mod entities;
mod file;
mod include;
mod index;
mod parser;
pub(crate) mod pending;

mod refusal;
mod slot;
mod state;
mod words;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub(crate) use container::{damaged, pack};
use document::ReadFailure;
use ecs_core::reflect::{Raw, Reader};
use ecs_core::scene_support::SavedColumns;
#[cfg(feature = "edit")]
pub(crate) use encoding::encode_like;
pub(crate) use file::{folder_of, follow_links};
use include::Includes;
pub(crate) use include::{Files, shifted};
pub(crate) use index::{ComponentNode, EntityNode, Index, Text, Version, narrow};
pub(crate) use parser::Scan;
pub(crate) use slot::SCENE_NAME;
pub(crate) use state::{
    Hash, Json, PartKeys, PartRecord, References, SaveState, SceneMetadata, SceneRecord,
};
pub(crate) use words::{NewKeys, SAVE_STATE, entity_keys};

use crate::diagnostic::{SceneError, Source};

/// The newest `formatVersion` that can be read.
pub(crate) const FORMAT_VERSION: u32 = 3;

/// Starts the key of a resource in `componentVersions`, since a component may have its name.
pub(crate) const RESOURCE_VERSION: &str = "resources.";

pub(crate) const DEFAULT_MAX_FILE_SIZE: u64 = 2 << 30;

/// The index holds offsets as `u32`.
pub(crate) const HIGHEST_MAX_FILE_SIZE: u64 = u32::MAX as u64;

/// A scene, save, save slot or part of a world. It can be instantiated any number of times.
///
/// Reading fails only if the text is not a scene at all. Other mistakes are reported by the load,
/// all together. Cloning is cheap.
#[derive(Clone)]
pub struct Scene {
    source: Arc<Source>,
    index: Arc<Index>,
    /// The same as `index`, unless that has been expanded.
    written: Arc<Index>,
    includes: Option<Arc<Includes>>,
    /// The path that it was read under, unless it came from a string.
    path: Option<Arc<Path>>,
    /// The absolute path of the file that the text was read from.
    #[cfg(feature = "edit")]
    pub(crate) on_disk: Option<Arc<Path>>,
    /// That of the binary file which it came from.
    pub(crate) checksum: Option<u64>,
    columns: Option<Arc<SavedColumns>>,
}

impl Scene {
    /// Reads a file of up to 2 GiB, binary or in UTF-8 or UTF-16, and the files that it includes.
    ///
    /// # Errors
    /// The file cannot be read, is too large, or fails as in [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let scene = Self::read_at_most(path.as_ref(), DEFAULT_MAX_FILE_SIZE, Scan::Checked)?;
        Ok(scene.with_includes(&Files::System, DEFAULT_MAX_FILE_SIZE))
    }

    /// Reads a scene from a string. Messages call it `<text>`, and each load reads its includes,
    /// relative to the working folder.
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
    /// Each load reads the includes, relative to it.
    ///
    /// # Errors
    /// The bytes are a damaged binary file, are neither UTF-8 nor UTF-16, or fail as in [`parse`](Self::parse).
    pub fn from_bytes(
        path: impl AsRef<Path>,
        bytes: impl Into<Vec<u8>>,
    ) -> Result<Self, SceneError> {
        Self::from_file(
            path.as_ref(),
            bytes.into(),
            DEFAULT_MAX_FILE_SIZE,
            Scan::Checked,
        )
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
        let scene = Self::from_file(path, file::read(path, limit)?, limit, scan)?;
        #[cfg(feature = "edit")]
        let scene = Self {
            on_disk: std::path::absolute(path).ok().map(Arc::from),
            ..scene
        };
        Ok(scene)
    }

    /// Another text of the same file.
    #[cfg(feature = "edit")]
    pub(crate) fn with_text(&self, text: String) -> Result<Self, SceneError> {
        self.with_source(Source::new(self.source.name(), text))
    }

    /// The path that it was read under, unless the working folder has changed since.
    #[cfg(feature = "edit")]
    pub(crate) fn path_to_read_again(&self) -> Option<&Path> {
        let is_the_same =
            |path: &&Path| std::path::absolute(path).ok().as_deref() == self.on_disk.as_deref();
        self.path
            .as_deref()
            .filter(is_the_same)
            .or(self.on_disk.as_deref())
    }

    fn with_source(&self, source: Arc<Source>) -> Result<Self, SceneError> {
        let scene = Self::from_source(source, self.path.as_deref(), Scan::Checked)?;
        #[cfg(feature = "edit")]
        let scene = Self {
            on_disk: self.on_disk.clone(),
            ..scene
        };
        Ok(scene)
    }

    /// For a speculative scan, the checked one, unless the two are the same.
    pub(crate) fn rescanned(&self) -> Result<Option<Self>, SceneError> {
        let checked = self.with_source(Arc::clone(&self.source))?;
        Ok((checked.index.components != self.index.components).then_some(checked))
    }

    fn from_file(path: &Path, bytes: Vec<u8>, limit: u64, scan: Scan) -> Result<Self, SceneError> {
        if container::is_binary(&bytes) {
            return Self::from_binary(path, &bytes, limit);
        }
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
            return Err(file::too_large(source.name(), HIGHEST_MAX_FILE_SIZE));
        }
        let mut index = match document::read(text, scan) {
            Err(_) if scan == Scan::Speculative => document::read(text, Scan::Checked),
            read => read,
        }
        .map_err(|ReadFailure(kind, problem)| SceneError::new(kind, &source, problem))?;
        let stem = path
            .and_then(Path::file_stem)
            .map(|stem| stem.to_string_lossy());
        // A save is left nameless, or restoring and saving it under another path would change it.
        if let (None, false, Some(stem)) = (&index.name, index.is_save, stem.as_deref()) {
            index.name = Some(stem.to_owned());
            let name = ("name".to_owned(), Raw::string(stem));
            index.metadata.insert(0, name);
        }
        if index.state.part.is_some() {
            // It is a checksum, and not a name for the world that the part joins.
            index.metadata.retain(|it| it.0 != "name");
        }
        let index = Arc::new(index);
        let path = path.map(Arc::from);
        Ok(Self {
            source,
            written: Arc::clone(&index),
            index,
            includes: None,
            path,
            #[cfg(feature = "edit")]
            on_disk: None,
            checksum: None,
            columns: None,
        })
    }

    /// The scene as its file has it.
    pub(crate) fn unexpanded(&self) -> Self {
        Self {
            index: Arc::clone(&self.written),
            ..self.clone()
        }
    }

    /// The same, without the texts of its includes.
    pub(crate) fn alone(&self) -> Self {
        Self {
            includes: None,
            ..self.unexpanded()
        }
    }

    /// The same scene with its instances and children spelt out in `index`.
    pub(crate) fn with_index(&self, index: Index) -> Self {
        let index = Arc::new(index);
        Self {
            index,
            ..self.clone()
        }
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

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("file", &self.source.name())
            .field("name", &self.name())
            .field("entities", &self.entity_count())
            .finish_non_exhaustive()
    }
}
