use std::fmt;
use std::ops::Range;

use serde::de::{Error, Expected, Unexpected};

use super::one_of;
use crate::json::{Problem, clip, clip_to, suggest};

/// Why a value could not be read.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct DecodeError(Cause);

#[derive(Debug, thiserror::Error)]
enum Cause {
    /// The decoder's list of problems already says why.
    #[error("the value holds a mistake")]
    Logged,
    #[error("{}", .0.message())]
    Placed(Problem),
    /// From a visitor, which does not know where it is.
    #[error("{}", .0.message())]
    Unplaced(Problem),
}

impl DecodeError {
    pub(super) const LOGGED: Self = Self(Cause::Logged);

    /// The problem that has yet to be logged, for the value that takes the bytes `span`.
    pub(super) fn into_problem(self, span: Range<usize>) -> Option<Problem> {
        match self.0 {
            Cause::Logged => None,
            Cause::Placed(problem) => Some(problem),
            Cause::Unplaced(mut problem) => {
                problem.set_span(span);
                Some(problem)
            }
        }
    }

    /// Places an error that has no place yet.
    pub(super) fn at(self, span: Range<usize>) -> Self {
        self.into_problem(span).map_or(Self::LOGGED, Self::from)
    }

    /// The field whose absence a visitor complains of. No other unplaced problem has a path.
    pub(super) fn absent_field(&self) -> Option<&str> {
        match &self.0 {
            Cause::Unplaced(problem) => Some(problem.path()).filter(|path| !path.is_empty()),
            _ => None,
        }
    }
}

impl From<Problem> for DecodeError {
    fn from(problem: Problem) -> Self {
        Self(Cause::Placed(problem))
    }
}

impl Error for DecodeError {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Cause::Unplaced(Problem::error(
            0..0,
            clip_to(&message.to_string(), 240),
        )))
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_value(found, expected)
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Unit => "`null`".to_owned(),
            Unexpected::Seq => "an array".to_owned(),
            Unexpected::Map => "an object".to_owned(),
            Unexpected::Str(text) => format!("the string \"{}\"", clip(text)),
            other => other.to_string(),
        };
        Self::custom(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Self::custom(format_args!("expected {expected}, found {}", items(length)))
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self(Cause::Unplaced(unknown_variant(0..0, variant, known)))
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self(Cause::Unplaced(unknown("field", 0..0, field, known)))
    }

    fn missing_field(field: &'static str) -> Self {
        Self(Cause::Unplaced(missing_field(0..0, field)))
    }
}

pub(super) fn items(count: usize) -> String {
    format!("{count} item{}", if count == 1 { "" } else { "s" })
}

const MISSING_FIELD: &str = "missing field `";

/// Whether all that is wrong is that a required field is absent, as it may be from part of a value.
pub fn is_missing_field(problem: &Problem) -> bool {
    problem.message().starts_with(MISSING_FIELD)
}

pub(super) fn missing_field(span: Range<usize>, field: &str) -> Problem {
    Problem::error(
        span,
        format!("{MISSING_FIELD}{field}`, which has no default"),
    )
    .with_path(field.to_owned())
}

pub(super) fn unknown_variant(span: Range<usize>, typed: &str, known: &[&str]) -> Problem {
    unknown("variant", span, typed, known)
}

#[cold]
fn unknown(what: &str, span: Range<usize>, typed: &str, known: &[&str]) -> Problem {
    let expected = one_of(known.iter().copied());
    Problem::error(
        span,
        format!("unknown {what} `{}`: expected {expected}", clip(typed)),
    )
    .with_suggestion(suggest(typed, known.iter().copied()).map(str::to_owned))
}
