//! Why the game did not do what the page asked.

use ecs_core::WorldError;
use ecs_core::reflect::Problem;

use crate::diagnostic::{SceneError, SceneErrorKind};

/// The text that the page shows.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Refusal(pub String);

pub(super) type Result<T, E = Refusal> = std::result::Result<T, E>;

impl From<WorldError> for Refusal {
    fn from(error: WorldError) -> Self {
        let WorldError::Read(error) = error else {
            return Self(error.to_string());
        };
        let errors = error.problems().iter().filter(|problem| problem.is_error());
        let lines: Vec<String> = errors.take(10).map(describe).collect();
        Self(lines.join("\n"))
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(describe(&problem))
    }
}

impl From<SceneError> for Refusal {
    fn from(error: SceneError) -> Self {
        // An editor's own refusal is about no place, and a value's path says more than the line of a text that is not kept.
        let errors = error
            .diagnostics()
            .iter()
            .filter(|it| it.is_error())
            .take(10);
        let lines = errors.map(|it| match error.kind() {
            SceneErrorKind::Invalid => describe(it.parts().1),
            _ => format!("{it:#}"),
        });
        Self(Vec::from_iter(lines).join("\n"))
    }
}

/// The loader's message, without a line and a column in text that nobody sees.
fn describe(problem: &Problem) -> String {
    let place = match problem.path() {
        "" => String::new(),
        path => format!("{path}: "),
    };
    let hint = match (problem.suggestion(), problem.help()) {
        (Some(suggestion), _) => format!("; did you mean {suggestion:?}?"),
        (None, Some(help)) => format!("; {help}"),
        (None, None) => String::new(),
    };
    format!("{place}{}{hint}", problem.message())
}
