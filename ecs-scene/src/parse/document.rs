//! The top level of a file: a scene, or a save slot that holds one.

use ecs_core::reflect::{Kind, Problem, Raw, Reader};
use ecs_core::scene_support::suggest;
use foldhash::HashMap;

use super::entities::Role;
use super::parser::{Parser, Path, Scan, Span, mismatch};
use super::state::{Json, SaveState};
use super::words::{NewKeys, SAVE_STATE};
use super::{FORMAT_VERSION, Index, refusal};
use crate::diagnostic::{SceneErrorKind, clipped, quoted};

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
        Kind::Object => Parser::new(scan, text, &mut reader)
            .document(true)
            .or_else(|failure| with_late_version(text, scan, &mut reader).ok_or(failure))?,
        _ => reader.skip().map(|_| None)?,
    };
    reader.end()?;
    index.ok_or_else(|| refusal::explain(text).into())
}

/// Reads a file whose `children` nest too deeply for format 1, before it says that it is a later one.
fn with_late_version<'a>(
    text: &'a str,
    scan: Scan,
    reader: &mut Reader<'a>,
) -> Option<Option<Index>> {
    text.contains(r#""children""#).then_some(())?;
    *reader = Reader::new(text);
    let index = Parser::new(scan, text, reader).in_format(2).ok()??;
    (index.format_version > Some(1)).then_some(Some(index))
}

impl Parser<'_, '_> {
    fn in_format(mut self, format: u32) -> Result<Option<Index>, ReadFailure> {
        self.format = format;
        self.document(false)
    }

    /// Reads an object. In format 1, it is no scene if it has no `entities`, of its own or in
    /// `sceneData`.
    fn document(mut self, may_be_slot: bool) -> Result<Option<Index>, ReadFailure> {
        let mut seen = HashMap::default();
        let mut has_entities = false;
        // The scene of a slot, its offset in the text, and its place among the other keys.
        let mut inner = None;

        let start = self.reader.clone();
        let mut misspelt = Vec::new();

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
                    let start = self.reader.offset();
                    self.index.entities = self.entities(Role::Entity)?;
                    self.index.entities_span = start..self.reader.offset();
                    if !self.index.entities.is_empty() {
                        self.index.unused.push(("entities", entry.1.clone()));
                    }
                }
                "entities" => {
                    let span = self.skip(&path)?;
                    let problem = mismatch("an object of entities by name", kind, span);
                    let help = r#"write "entities": { "Player": { "components": { .. } } }"#;
                    return Err(problem.with_path(path()).with_help(help.to_owned()).into());
                }
                "formatVersion" => {
                    self.format_version()?;
                    if let Some(format) = self.index.format_version.filter(|&it| it > self.format) {
                        // The keys so far may have meant something else.
                        *self.reader = start;
                        return Parser::new(self.scan, self.text, self.reader).in_format(format);
                    }
                }
                key if NewKeys::top_level(self.format).contains(key) => {
                    self.new_key(key, &path)?;
                    if key == "resources" && !self.index.resources.is_empty() {
                        self.index.unused.push(("resources", entry.1.clone()));
                    }
                }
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
                    if self.format > 1 {
                        misspelt.extend(misspelling(key, entry.1.clone(), kind, self.format));
                    }
                    if key == "patches" && kind == Kind::Object {
                        self.index.unused.push(("patches", entry.1.clone()));
                    }
                    let key = NewKeys::top_level(self.format).unescape(key);
                    let kept = self.raw(&path)?.map(|raw| (key.to_owned(), raw));
                    self.index.metadata.extend(kept);
                }
            }
        }

        if !self.index.is_save {
            self.index.problems.append(&mut misspelt);
        } else {
            refuse_includes(&mut self.index);
        }

        match inner {
            Some((Some(mut scene), ..)) if !has_entities => {
                refuse_includes(&mut scene);
                scene.slot = self.index.metadata;
                scene.restore_own_name();
                scene.is_foreign_slot = scene.format_version.is_none();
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
        Ok((has_entities || self.format > 1).then_some(self.index))
    }

    fn new_key(&mut self, key: &str, path: Path) -> Result<(), Problem> {
        match key {
            "save" => self.index.is_save = self.flag(false, path)?,
            "resources" => self.resources(path)?,
            SAVE_STATE => match SaveState::read(&mut Reader::at(self.text, self.skip(path)?.start))
            {
                Ok(state) => self.index.state = state.into(),
                Err(mut problem) => {
                    problem.prefix_path(SAVE_STATE);
                    self.index.problems.push(problem);
                }
            },
            "include" => self.strings(path, |parser, file| parser.index.includes.push(file))?,
            _ if self.optional(Kind::Object, "an object of prefabs by name", path)? => {
                // An overridden value is never read, so a wrong guess at its end would stand.
                let scan = std::mem::replace(&mut self.scan, Scan::Checked);
                match key {
                    "patches" => self.index.patches = self.entities(Role::Patch)?,
                    _ => self.index.prefabs = self.entities(Role::Prefab)?,
                }
                self.scan = scan;
            }
            _ => {}
        }
        Ok(())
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
            self.index.is_save |= number == 1;
        }
        Ok(())
    }
}

/// Saves come from players, and must not make a program open other files.
fn refuse_includes(save: &mut Index) {
    for file in std::mem::take(&mut save.includes) {
        let problem = Problem::error(file.span(), "a save cannot include other files");
        save.problems.push(problem.with_path("include".to_owned()));
    }
}

/// Format 2 requires no key, so a misspelt one would pass for metadata in silence.
fn misspelling(key: &str, span: Span, kind: Kind, format: u32) -> Option<Problem> {
    let known: &[&str] = match kind {
        Kind::Object if format > 2 => &["entities", "prefabs", "resources", "patches"],
        Kind::Object => &["entities", "prefabs", "resources"],
        Kind::Array | Kind::String => &["include"],
        _ => &[],
    };
    let meant = suggest(key, known.iter().copied())?;
    (key.len().abs_diff(meant.len()) <= 2 && !key.starts_with('_')).then(|| {
        Problem::warning(
            span,
            format!("unknown key {}, kept as metadata", quoted(key)),
        )
        .with_path(clipped(key))
        .with_suggestion(Some(meant.to_owned()))
    })
}
