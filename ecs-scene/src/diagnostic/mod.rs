//! What is wrong with a file, and where.
//!
//! The reader and the loader record a `Problem` with byte offsets and nothing more. Lines, columns
//! and the window of source text are worked out only when somebody asks for them.

mod error;
mod render;
mod source;
mod text;

use std::fmt;
use std::sync::Arc;

use ecs_core::reflect::Problem;
pub use error::{SceneError, SceneErrorKind};
pub use source::Position;
pub(crate) use source::Source;
pub(crate) use text::{chain, child_path, clipped, counted, quoted};

/// One error or warning.
///
/// `{}` shows it with a window of the source line, and `{:#}` shows it on one line.
#[derive(Clone, thiserror::Error)]
pub struct Diagnostic {
    file: Arc<Source>,
    problem: Problem,
}

impl Diagnostic {
    pub(crate) fn new(source: &Arc<Source>, problem: Problem) -> Self {
        let file = Arc::clone(source);
        Self { file, problem }
    }

    pub(crate) fn parts(&self) -> (&Arc<Source>, &Problem) {
        (&self.file, &self.problem)
    }

    /// True for an error, false for a warning.
    pub fn is_error(&self) -> bool {
        self.problem.is_error()
    }

    /// The file's path as it was given, or `<text>` for a string.
    pub fn file(&self) -> &str {
        self.file.name()
    }

    /// The place in the file. A problem with the file as a whole, or in a binary one, has none.
    pub fn position(&self) -> Option<Position> {
        self.file.position(self.problem.span().start)
    }

    /// For a duplicate key, the place of the first one.
    pub fn related(&self) -> Option<Position> {
        self.file.position(self.problem.related()?.start)
    }

    /// The way to the value, such as `Player.Health.max`. Empty for the file as a whole.
    pub fn path(&self) -> &str {
        self.problem.path()
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        self.problem.message()
    }

    /// The name that was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        self.problem.suggestion()
    }

    /// Advice on how to mend it.
    pub fn help(&self) -> Option<&str> {
        self.problem.help()
    }

    /// The same text as `{}`, with the colours of a terminal.
    pub fn colored(&self) -> impl fmt::Display {
        render::full(self, true)
    }
}

/// The order of a report that is cut short: no number of warnings may hide what stopped the load.
pub(crate) fn errors_first(all: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    let errors = all.iter().filter(|each| each.is_error());
    errors.chain(all.iter().filter(|each| !each.is_error()))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            f.write_str(&render::brief(self))
        } else {
            f.write_str(&render::full(self, false))
        }
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")
    }
}
