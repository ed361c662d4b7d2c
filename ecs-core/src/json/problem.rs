use std::fmt;
use std::ops::Range;

use super::text::clip;

/// A mistake in JSON text, or a warning about it, placed by byte offsets.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Problem(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    is_error: bool,
    span: Range<usize>,
    related: Option<Range<usize>>,
    path: String,
    message: String,
    suggestion: Option<String>,
    help: Option<String>,
}

impl Problem {
    /// A problem that stops a load.
    #[cold]
    pub fn error(span: Range<usize>, message: impl Into<String>) -> Self {
        Self::warning(span, message).into_error()
    }

    /// A problem that a load survives.
    #[cold]
    pub fn warning(span: Range<usize>, message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            is_error: false,
            span,
            related: None,
            path: String::new(),
            message: message.into(),
            suggestion: None,
            help: None,
        }))
    }

    /// Sets the path of the value, such as `Player.Health.max`.
    #[must_use]
    pub fn with_path(mut self, path: String) -> Self {
        self.0.path = path;
        self
    }

    /// Sets the name that was probably meant.
    #[must_use]
    pub fn with_suggestion(mut self, suggestion: Option<String>) -> Self {
        self.0.suggestion = suggestion;
        self
    }

    /// Sets the place where a duplicate first appeared.
    #[must_use]
    pub fn with_related(mut self, span: Range<usize>) -> Self {
        self.0.related = Some(span);
        self
    }

    /// Sets advice on how to mend it.
    #[must_use]
    pub fn with_help(mut self, help: String) -> Self {
        self.0.help = Some(help);
        self
    }

    /// The same problem as an error.
    #[must_use]
    pub fn into_error(mut self) -> Self {
        self.0.is_error = true;
        self
    }

    /// Whether this is an error and not a warning.
    pub fn is_error(&self) -> bool {
        self.0.is_error
    }

    /// The bytes at fault.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }

    /// Where a duplicate first appeared.
    pub fn related(&self) -> Option<Range<usize>> {
        self.0.related.clone()
    }

    /// The path of the value, empty for the outermost one.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name that was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        self.0.suggestion.as_deref()
    }

    /// Advice on how to mend it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Puts the path of an enclosing value in front of this one's.
    pub fn prefix_path(&mut self, prefix: &str) {
        let path = &mut self.0.path;
        if !(prefix.is_empty() || path.is_empty() || path.starts_with('[')) {
            path.insert(0, '.');
        }
        path.insert_str(0, prefix);
    }

    /// Moves the problem to other bytes.
    pub fn set_span(&mut self, span: Range<usize>) {
        self.0.span = span;
    }

    #[cold]
    pub(crate) fn duplicate(key: &str, span: Range<usize>, first: Range<usize>) -> Self {
        Self::error(span, format!("duplicate key `{}`", clip(key)))
            .with_related(first)
            .with_help("remove one of the two".to_owned())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path().is_empty() {
            write!(f, "{}: ", self.path())?;
        }
        f.write_str(self.message())?;
        match self.suggestion() {
            Some(name) => write!(f, " (did you mean `{}`?)", clip(name)),
            None => Ok(()),
        }
    }
}
