//! The top level of a file: a scene, or a save slot that holds one.

use ecs_core::format::{Kind, Problem, Raw, Reader};
use foldhash::HashMap;

use super::parser::{Parser, Scan, mismatch};
use super::{FORMAT_VERSION, Index, refusal};
use crate::diagnostic::{SceneErrorKind, clipped};

/// Why a text is not a scene that can be read.
pub(super) struct ReadFailure(pub SceneErrorKind, pub Problem);

impl From<Problem> for ReadFailure {
    fn from(problem: Problem) -> Self {
        Self(SceneErrorKind::Invalid, problem)
    }
}

pub(super) fn read(text: &str, scan: Scan) -> Result<Index, ReadFailure> {
    if text.trim_start().is_empty() {
        let problem = Problem::error(0..0, "the file is empty");
        return Err(problem.with_help(refusal::SMALLEST.to_owned()).into());
    }
    let mut reader = Reader::new(text);
    let index = match reader.peek()? {
        Kind::Object => Parser::new(scan, text, &mut reader).document(true)?,
        _ => reader.skip().map(|_| None)?,
    };
    reader.end()?;
    index.ok_or_else(|| refusal::explain(text).into())
}

impl Parser<'_, '_> {
    /// Reads an object. It is no scene if it has no `entities`, of its own or in `sceneData`.
    fn document(mut self, may_be_slot: bool) -> Result<Option<Index>, ReadFailure> {
        let mut seen = HashMap::default();
        let mut has_entities = false;
        // The scene of a slot, its offset in the text, and its place among the other keys.
        let mut inner = None;

        self.reader.begin_object()?;
        while let Some(entry) = self.reader.next_key()? {
            let path = || clipped(&entry.0);
            if !self.first_use(&mut seen, &entry, &path)? {
                continue;
            }
            let kind = self.reader.peek()?;
            match &*entry.0 {
                "entities" if kind == Kind::Object => {
                    has_entities = true;
                    self.entities()?;
                }
                "entities" => {
                    let span = self.skip(&path)?;
                    let problem = mismatch("an object of entities by name", kind, span);
                    let help = r#"write "entities": { "Player": { "components": { .. } } }"#;
                    return Err(problem.with_path(path()).with_help(help.to_owned()).into());
                }
                "formatVersion" => self.format_version()?,
                "componentVersions" => self.index.versions = self.versions(&path)?,
                "name" => {
                    if self.optional(Kind::String, "a string", &path)? {
                        let name = self.reader.string()?.into_owned();
                        self.index.metadata.push((path(), Raw::string(&name)));
                        self.index.name = Some(name);
                    }
                }
                "sceneData"
                    if may_be_slot
                        && kind == Kind::Object
                        && !has_entities
                        && self.index.format_version.is_none() =>
                {
                    let offset = self.reader.offset();
                    let scene = Parser::new(self.scan, self.text, self.reader).document(false)?;
                    inner = Some((scene, offset, self.index.metadata.len()));
                }
                key => {
                    let kept = self.raw(&path)?.map(|raw| (key.to_owned(), raw));
                    self.index.metadata.extend(kept);
                }
            }
        }

        match inner {
            Some((Some(mut scene), ..)) if !has_entities => {
                scene.slot = self.index.metadata;
                scene.restore_own_name();
                scene.problems.append(&mut self.index.problems);
                return Ok(Some(scene));
            }
            // Not a slot after all, but a scene whose metadata happens to have that key.
            Some((_, offset, nth)) if has_entities => {
                let key = || "sceneData".to_owned();
                if let Some(raw) = self.raw_at(offset, &key) {
                    self.index.metadata.insert(nth, (key(), raw));
                }
            }
            _ => {}
        }
        Ok(has_entities.then_some(self.index))
    }

    /// Stops at a newer format at once, since nothing else in such a file can be judged.
    fn format_version(&mut self) -> Result<(), ReadFailure> {
        let path = || "formatVersion".to_owned();
        if let Some((number, span)) = self.version(&path)? {
            if number > u64::from(FORMAT_VERSION) {
                let message = format!(
                    "the file has format version {number}, but this program reads only up to \
                     version {FORMAT_VERSION}"
                );
                let problem = Problem::error(span, message)
                    .with_path(path())
                    .with_help("open it with a newer version of the program".to_owned());
                return Err(ReadFailure(SceneErrorKind::Newer, problem));
            }
            self.index.format_version = Some(number as u32);
        }
        Ok(())
    }
}
