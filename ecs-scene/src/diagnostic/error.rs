use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use ecs_core::reflect::Problem;

use super::{Diagnostic, Source, counted, errors_first, render};

/// How many diagnostics the text of an error shows before it only counts them.
const SHOWN: usize = 20;

/// The broad cause of a [`SceneError`], for a program that reacts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SceneErrorKind {
    /// The file system refused, for this reason.
    Io(io::ErrorKind),
    /// The file is past the size limit.
    TooLarge,
    /// The file has mistakes, or is not a scene.
    Invalid,
    /// The file, or a component in it, was saved by a newer version of the program.
    Newer,
    /// The world holds a value that could not be loaded again.
    Unsavable,
    /// The file has changed on disk since an editor read it.
    Changed,
}

/// Why a scene could not be read, loaded or saved: every problem that was found.
///
/// Its text shows the first twenty and counts the rest. `Debug` gives the same text, so that it is
/// readable when `main` returns the error.
#[derive(Clone, thiserror::Error)]
pub struct SceneError {
    kind: SceneErrorKind,
    diagnostics: Vec<Diagnostic>,
}

impl SceneError {
    pub(crate) fn new(kind: SceneErrorKind, source: &Arc<Source>, problem: Problem) -> Self {
        Self::of_all(kind, vec![Diagnostic::new(source, problem)])
    }

    pub(crate) fn of_all(kind: SceneErrorKind, diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind, diagnostics }
    }

    /// A problem that has no place in the text of `file`. Its span is ignored.
    pub(crate) fn unplaced(kind: SceneErrorKind, file: &str, problem: Problem) -> Self {
        Self::new(kind, &Source::unread(file), problem)
    }

    pub(crate) fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        Self::unplaced(
            SceneErrorKind::Io(error.kind()),
            &path.to_string_lossy(),
            Problem::error(0..0, format!("cannot {action}: {error}")),
        )
    }

    /// The broad cause.
    pub fn kind(&self) -> SceneErrorKind {
        self.kind
    }

    /// All errors and warnings, in file order. At least one is an error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The same text as `{}`, with the colours of a terminal.
    pub fn colored(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.write(f, true))
    }

    /// One line for each diagnostic if the formatter says `#`.
    fn write(&self, f: &mut fmt::Formatter<'_>, color: bool) -> fmt::Result {
        let gap = if f.alternate() { "\n" } else { "\n\n" };
        for (nth, each) in errors_first(&self.diagnostics).take(SHOWN).enumerate() {
            if nth > 0 {
                f.write_str(gap)?;
            }
            if f.alternate() {
                f.write_str(&render::brief(each))?;
            } else {
                f.write_str(&render::full(each, color))?;
            }
        }
        let total = self.diagnostics.len();
        if total > SHOWN {
            let errors = self
                .diagnostics
                .iter()
                .filter(|each| each.is_error())
                .count();
            write!(
                f,
                "{gap}... and {} more ({} and {} in all)",
                total - SHOWN,
                counted(errors, "error", "errors"),
                counted(total - errors, "warning", "warnings"),
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, false)
    }
}

impl fmt::Debug for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
