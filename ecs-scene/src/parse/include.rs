//! The files that a scene includes.
//!
//! Each gets a range of offsets past the end of the scene's own text. A problem in any of them is
//! so an ordinary `Problem`, until [`Scene::diagnostics`] gives it back to its file.

use std::panic::AssertUnwindSafe;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use ecs_core::reflect::{Kind, Problem, Reader};
use foldhash::{HashMap, HashSet};

use super::{Scan, Scene, file};
use crate::diagnostic::{Diagnostic, SceneError, Source, chain, quoted};

/// Links, or a function that makes up files, could otherwise go on for ever.
const MAX_FILES: usize = 20_000;
const LONGEST_PATH: usize = 4096;

const WHAT_TO_INCLUDE: &str =
    r#"an included file is a JSON object that says "formatVersion": 2 or later, and is not a save"#;

type ReadText = dyn Fn(&str) -> io::Result<String> + Send + Sync;

/// Where included files come from.
#[derive(Clone, Default)]
pub(crate) enum Files {
    #[default]
    System,
    /// A loader has always been unwind safe, and holds nothing that a panic in here could break.
    Function(Arc<AssertUnwindSafe<Box<ReadText>>>),
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::System => "System",
            Self::Function(_) => "Function",
        })
    }
}

impl Files {
    /// The path to open and show, and one that is the same for all ways to the file.
    fn locate(&self, path: &Path) -> (PathBuf, PathBuf) {
        let tidy = tidied(path);
        let real = matches!(self, Self::System).then(|| path.canonicalize().ok());
        match real.flatten() {
            // Behind a link, `..` is not the folder that the path shows.
            Some(real) if tidy.canonicalize().ok().as_ref() != Some(&real) => (real.clone(), real),
            Some(real) => (tidy, real),
            None => (tidy.clone(), tidy),
        }
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Result<Scene, SceneError>> {
        let Self::Function(read) = self else {
            // Opening a pipe would wait for a writer.
            if !fs::metadata(path)?.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            return Ok(Scene::read_at_most(path, limit, Scan::Checked));
        };
        let name = path
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        let text = (read.0)(&name)?;
        Ok(if text.len() as u64 > limit {
            Err(file::too_large(&name, limit))
        } else {
            Scene::from_bytes(name, text)
        })
    }
}

/// Whether a message may show a part of a broken file. An include can name any file, so that must at least
/// claim a format that can be included.
fn may_be_quoted(text: &str) -> bool {
    let version = text
        .split_once("formatVersion")
        .map_or("", |(_, rest)| rest);
    let version = version.trim_start_matches(|c: char| c.is_whitespace() || "\"'”’:".contains(c));
    let opens_an_object = matches!(Reader::new(text).peek(), Ok(Kind::Object));
    text.trim().is_empty() || opens_an_object && version.starts_with(|c| matches!(c, '2'..='9'))
}

/// `path` without its `.` steps, and without each `..` that undoes a step.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for step in path.components() {
        match (step, tidy.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = tidy.pop(),
            _ => tidy.push(step),
        }
    }
    tidy
}

/// A file that was to be included, whether or not it could be.
pub(super) struct File {
    #[cfg_attr(not(feature = "watch"), expect(dead_code))]
    pub path: PathBuf,
    pub source: Arc<Source>,
    /// What messages may show of it.
    shown: Arc<Source>,
    offset: usize,
}

pub(crate) struct Includes {
    origin: Files,
    /// In the order of their offsets.
    pub(super) files: Vec<File>,
    /// With their offsets, each after those that it includes.
    pub scenes: Vec<(Scene, usize)>,
    pub problems: Vec<Problem>,
    /// Whether every file could be read.
    pub is_whole: bool,
}

/// A file whose includes are being read.
struct Open {
    scene: Scene,
    offset: usize,
    identity: Option<PathBuf>,
    next: usize,
}

impl Includes {
    /// One of the `known` takes the place of the file with its path.
    fn read(root: &Scene, origin: &Files, limit: u64, known: &[Scene]) -> Self {
        let mut all = Self {
            origin: origin.clone(),
            files: Vec::new(),
            scenes: Vec::new(),
            problems: Vec::new(),
            is_whole: true,
        };
        let identity = root.path.as_deref().map(|path| origin.locate(path).1);
        // For each file that has been met, its place among the open ones until it is finished.
        let mut met: HashMap<PathBuf, Option<usize>> =
            identity.iter().map(|it| (it.clone(), Some(0))).collect();
        let mut open = vec![Open {
            scene: root.clone(),
            offset: 0,
            identity,
            next: 0,
        }];
        while let Some(file) = open.last_mut() {
            let (scene, offset, nth) = (file.scene.clone(), file.offset, file.next);
            file.next += 1;
            let Some(&text) = scene.index.includes.get(nth) else {
                met.extend(file.identity.take().map(|identity| (identity, None)));
                open.pop();
                all.scenes.extend((offset > 0).then_some((scene, offset)));
                continue;
            };
            let folder = scene.path.as_deref().and_then(Path::parent);
            let (path, identity) = origin.locate(
                &folder
                    .unwrap_or(Path::new(""))
                    .join(scene.text_of(text).replace('\\', "/")),
            );
            let refusal = |why: String| {
                let message = format!("cannot include {}: {why}", quoted(scene.text_of(text)));
                shifted(
                    Problem::error(text.span(), message).with_path(format!("include[{nth}]")),
                    offset,
                )
            };
            match met.get(&identity) {
                Some(None) => {}
                Some(&Some(first)) => {
                    let cycle = &open[first..];
                    let names = chain(cycle.len() + 1, |nth| {
                        cycle[nth % cycle.len()].scene.file_name()
                    });
                    all.problems
                        .push(refusal(format!("the includes form a cycle: {names}")));
                }
                None if met.len() >= MAX_FILES || path.as_os_str().len() > LONGEST_PATH => {
                    all.is_whole = false;
                    all.problems.push(refusal(format!(
                        "the limits are {MAX_FILES} files and {LONGEST_PATH} bytes for a path"
                    )));
                    break;
                }
                None => {
                    let read = match known.iter().find(|it| it.path.as_deref() == Some(&path)) {
                        Some(scene) => Ok(Ok(scene.clone())),
                        None => origin.read(&path, limit),
                    };
                    let added = all.add(root, path, read, refusal);
                    all.is_whole &= added.is_some();
                    met.insert(identity.clone(), added.as_ref().map(|_| open.len()));
                    let identity = Some(identity);
                    open.extend(added.map(|(scene, offset)| Open {
                        scene,
                        offset,
                        identity,
                        next: 0,
                    }));
                }
            }
        }
        all
    }

    /// Adds one file, and reports what is wrong with the part of it that is used.
    fn add(
        &mut self,
        root: &Scene,
        path: PathBuf,
        read: io::Result<Result<Scene, SceneError>>,
        refusal: impl Fn(String) -> Problem,
    ) -> Option<(Scene, usize)> {
        let last = self.files.last();
        let offset = 1 + last.map_or(root.source.text().len(), |it| {
            it.offset + it.source.text().len()
        });
        let mut shown = None;
        let (source, scene) = match read {
            Err(error) => {
                let help = format!("it was looked for at {}", path.display());
                self.problems
                    .push(refusal(error.to_string()).with_help(help));
                (Source::unread(&path.to_string_lossy()), None)
            }
            Ok(Err(error)) => {
                let (source, problem) = error.diagnostics()[0].parts();
                if may_be_quoted(source.text()) {
                    self.problems.push(shifted(problem.clone(), offset));
                } else {
                    // Only the place is told, in a text of blanks.
                    let before = source.text().get(..problem.span().start).unwrap_or("");
                    let blanks = before.replace(|c| !matches!(c, '\n' | '\r'), " ");
                    let problem = Problem::error(
                        blanks.len()..blanks.len(),
                        "this file cannot be included: it is not a scene",
                    );
                    self.problems.push(shifted(
                        problem.with_help(WHAT_TO_INCLUDE.to_owned()),
                        offset,
                    ));
                    shown = Some(Source::new(source.name(), blanks));
                }
                (source.clone(), None)
            }
            Ok(Ok(scene)) if scene.index.format_version < Some(2) || scene.index.is_save => {
                self.problems.push(
                    refusal("it can have no prefabs".to_owned())
                        .with_help(WHAT_TO_INCLUDE.to_owned()),
                );
                (scene.source, None)
            }
            Ok(Ok(scene)) => {
                let problems = scene.index.problems.iter();
                let used =
                    problems.filter(|it| !scene.index.entities_span.contains(&it.span().start));
                self.problems
                    .extend(used.map(|it| shifted(it.clone(), offset)));
                (scene.source.clone(), Some((scene, offset)))
            }
        };
        self.files.push(File {
            path,
            shown: shown.unwrap_or_else(|| source.clone()),
            source,
            offset,
        });
        scene
    }
}

/// Moves a problem from the start of its own text to `offset`.
pub(crate) fn shifted(problem: Problem, offset: usize) -> Problem {
    relocated(problem, |at| at + offset)
}

fn relocated(mut problem: Problem, to: impl Fn(usize) -> usize) -> Problem {
    problem.set_span(to(problem.span().start)..to(problem.span().end));
    match problem.related() {
        Some(first) => problem.with_related(to(first.start)..to(first.end)),
        None => problem,
    }
}

impl Scene {
    /// The scene with its includes, which are read unless it has them. A function takes the place
    /// of whatever they were read from before.
    pub(crate) fn with_includes(mut self, origin: &Files, limit: u64) -> Self {
        let has_them = self
            .includes
            .as_ref()
            .is_some_and(|has| match (origin, &has.origin) {
                (Files::System, _) => true,
                (Files::Function(wanted), Files::Function(used)) => Arc::ptr_eq(wanted, used),
                (Files::Function(_), Files::System) => false,
            });
        if !has_them && !self.index.includes.is_empty() {
            self.includes = Some(Arc::new(Includes::read(&self, origin, limit, &[])));
        }
        self
    }

    /// The scene with its includes read anew, but for those that are `known`.
    #[cfg(feature = "edit")]
    pub(crate) fn with_known_includes(
        mut self,
        known: &[Scene],
        origin: &Files,
        limit: u64,
    ) -> Self {
        self.includes = Some(Arc::new(Includes::read(&self, origin, limit, known)));
        self
    }

    pub(crate) fn includes(&self) -> Option<&Includes> {
        self.includes.as_deref()
    }

    pub(super) fn included_files(&self) -> &[File] {
        self.includes().map_or(&[], |includes| &includes.files)
    }

    fn file_name(&self) -> String {
        let name = self.path.as_deref().and_then(Path::file_name);
        name.map_or(Source::TEXT.into(), |name| {
            name.to_string_lossy().into_owned()
        })
    }

    /// The included files that could be read, each after those that it includes, and then the scene itself.
    pub(crate) fn with_included(&self) -> impl Iterator<Item = (&Scene, usize)> {
        let included = self.includes().into_iter().flat_map(|it| &it.scenes);
        included
            .map(|(scene, offset)| (scene, *offset))
            .chain([(self, 0)])
    }

    /// A warning for each key that does nothing, though the file is sound.
    #[cfg(feature = "cli")]
    pub(crate) fn unused_keys(&self) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for (file, offset) in self.with_included().filter(|it| !it.0.written.is_save) {
            for (key, span) in &file.written.unused {
                let (message, help) = match *key {
                    "patches" => (
                        r#""patches" is only metadata here"#.to_owned(),
                        super::words::needs_format(3),
                    ),
                    _ if offset == 0 => continue,
                    _ => (
                        format!(
                            r#""{key}" is ignored, since an include brings only prefabs and patches"#
                        ),
                        "load the file as a scene of its own to get them".to_owned(),
                    ),
                };
                let problem = Problem::warning(span.clone(), message).with_path((*key).to_owned());
                found.push(Diagnostic::new(&file.source, problem.with_help(help)));
            }
        }
        found
    }

    /// Where the offsets of a file start, if it is one of the scene's.
    pub(crate) fn offset_of(&self, source: &Arc<Source>) -> Option<usize> {
        let included = self
            .included_files()
            .iter()
            .map(|file| (&file.source, file.offset));
        let mut files = [(&self.source, 0)].into_iter().chain(included);
        Some(files.find(|(other, _)| Arc::ptr_eq(other, source))?.1)
    }

    /// Gives each problem its file, in the order of their places. What several instances of a prefab
    /// have found is listed once.
    pub(crate) fn diagnostics(&self, mut problems: Vec<Problem>) -> Vec<Diagnostic> {
        if !Arc::ptr_eq(&self.index, &self.written) {
            let mut seen = HashSet::default();
            problems.retain(|it| {
                seen.insert((it.span(), it.path().to_owned(), it.message().to_owned()))
            });
        }
        problems.sort_by_key(|problem| problem.span().start);
        let files = self.included_files();
        let diagnostic = |problem: Problem| match files
            [..files.partition_point(|file| file.offset <= problem.span().start)]
            .last()
        {
            Some(file) => Diagnostic::new(
                &file.shown,
                relocated(problem, |at| at.saturating_sub(file.offset)),
            ),
            None => Diagnostic::new(&self.source, problem),
        };
        problems.into_iter().map(diagnostic).collect()
    }
}
