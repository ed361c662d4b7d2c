//! Why a call on the world was refused.

use std::error::Error;
use std::fmt::{self, Display};

use crate::codec::json::{Problem, WriteError, line_and_column};
use crate::entity::Entity;
use crate::storage::ComponentType;

/// Why a call on the world was refused. The world is as it was.
#[derive(Debug)]
#[non_exhaustive]
pub enum WorldError {
    /// Another entity has the name.
    #[non_exhaustive]
    NameTaken {
        /// The name.
        name: String,
    },

    /// The entity has been destroyed, or never was in this world.
    #[non_exhaustive]
    DeadEntity {
        /// The stale handle.
        entity: Entity,
    },

    /// The entity lacks the component that was to be changed.
    #[non_exhaustive]
    MissingComponent {
        /// The entity.
        entity: Entity,
        /// What it lacks.
        component: ComponentType,
    },

    /// An entity was to become its own parent, or a child of one of its descendants.
    #[non_exhaustive]
    ParentCycle {
        /// The entity that was to move.
        child: Entity,
        /// The parent that was refused.
        parent: Entity,
    },

    /// The world lacks a resource that a parameter asks for.
    #[non_exhaustive]
    MissingResource {
        /// The resource's type.
        resource: String,
    },

    /// No component has the scene name.
    #[non_exhaustive]
    UnknownComponent {
        /// The name as it was given.
        name: String,
        /// The nearest known name.
        suggestion: Option<String>,
    },

    /// No scene has given the world a prefab of the name.
    #[non_exhaustive]
    UnknownPrefab {
        /// The name as it was given.
        name: String,
        /// The nearest known name.
        suggestion: Option<String>,
    },

    /// The prefab refers to an entity that the world lacks, or leaves out a required field.
    #[non_exhaustive]
    Unspawnable {
        /// The prefab's name.
        name: String,
        /// The component, and what it lacks.
        reason: String,
    },

    /// A component can be copied neither by `Clone` nor through JSON.
    #[non_exhaustive]
    Uncopyable {
        /// The component.
        component: ComponentType,
    },

    /// No event has the name.
    #[non_exhaustive]
    UnknownEvent {
        /// The name as it was given.
        name: String,
        /// The nearest known name.
        suggestion: Option<String>,
    },

    /// More than one component or event has the name.
    #[non_exhaustive]
    AmbiguousName {
        /// The name as it was given.
        name: String,
        /// The full path of each type.
        types: Vec<&'static str>,
    },

    /// The component or event is `transient`, so it has no JSON.
    #[non_exhaustive]
    Transient {
        /// Its name.
        name: String,
    },

    /// A snapshot would have to copy types that are not `Clone`.
    #[non_exhaustive]
    NotClone {
        /// The name in Rust of each type.
        types: Vec<&'static str>,
    },

    /// A snapshot was given to a world that did not take it.
    #[non_exhaustive]
    ForeignSnapshot,

    /// JSON could not be read.
    Read(ReadError),

    /// A value could not be written as JSON.
    Write(WriteError),
}

impl Display for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NameTaken { name } => write!(
                f,
                "an entity named {name:?} already exists; choose another name, or spawn it unnamed"
            ),
            Self::DeadEntity { entity } => write!(f, "the entity {entity} is not alive"),
            Self::MissingComponent { entity, component } => {
                write!(f, "the entity {entity} has no {component}; add one first")
            }
            Self::ParentCycle { child, parent } => write!(
                f,
                "{parent} cannot be the parent of {child}, since it is that entity or a descendant of it"
            ),
            Self::MissingResource { resource } => write!(
                f,
                "the world has no resource {resource}; insert one first, or wrap the parameter in `Option`"
            ),
            Self::UnknownComponent { name, suggestion } => write!(
                f,
                "no component is named {name:?}{}",
                Hint(suggestion, LINKER_HINT)
            ),
            Self::UnknownPrefab { name, suggestion } => write!(
                f,
                "no prefab is named {name:?}{}",
                Hint(suggestion, "; load a scene that defines it first")
            ),
            Self::Unspawnable { name, reason } => {
                write!(f, "cannot spawn the prefab {name:?}: {reason}")
            }
            Self::Uncopyable { component } => write!(
                f,
                "{component:?} cannot be copied through JSON, so an entity with one cannot be duplicated; derive `Clone` for it"
            ),
            Self::UnknownEvent { name, suggestion } => {
                write!(f, "no event is named {name:?}{}", Hint(suggestion, ""))
            }
            Self::AmbiguousName { name, types } => write!(
                f,
                "{name:?} could mean {}; tell them apart with `name = \"...\"`",
                types.join(" or ")
            ),
            Self::Transient { name } => write!(f, "{name} is transient, so it has no JSON"),
            Self::NotClone { types } => write!(
                f,
                "a snapshot needs `Clone` for {}; derive it, and on a generic type say `#[component(clone)]` too",
                types.join(", ")
            ),
            Self::ForeignSnapshot => write!(
                f,
                "this snapshot is of another world; to copy a world, save it and restore that"
            ),
            Self::Read(error) => error.fmt(f),
            Self::Write(error) => error.fmt(f),
        }
    }
}

impl Error for WorldError {}

impl From<ReadError> for WorldError {
    fn from(error: ReadError) -> Self {
        Self::Read(error)
    }
}

impl From<WriteError> for WorldError {
    fn from(error: WriteError) -> Self {
        Self::Write(error)
    }
}

const LINKER_HINT: &str =
    "; if it is in a crate that this program never names, add `use that_crate as _;`";

/// A suggestion, or failing that some general advice.
struct Hint<'a>(&'a Option<String>, &'a str);

impl Display for Hint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(suggestion) => write!(f, "; did you mean {suggestion:?}?"),
            None => f.write_str(self.1),
        }
    }
}

/// All that is wrong with the JSON of one component or event.
#[derive(Debug)]
pub struct ReadError {
    problems: Vec<Problem>,
    report: String,
}

impl Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

impl Error for ReadError {}

impl ReadError {
    const SHOWN: usize = 20;

    pub(crate) fn new(text: &str, problems: Vec<Problem>) -> Self {
        let shown = problems.iter().take(Self::SHOWN);
        let mut lines: Vec<String> = shown.map(|problem| describe(text, problem)).collect();
        if problems.len() > Self::SHOWN {
            lines.push(format!("and {} more", problems.len() - Self::SHOWN));
        }
        let report = lines.join("\n");
        Self { problems, report }
    }

    /// Each problem, with its span in the text.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

/// One line: the place, the path, the cause, and a suggestion or advice.
pub(crate) fn describe(text: &str, problem: &Problem) -> String {
    let (line, column) = line_and_column(text, 0, (1, 1), problem.span().start);
    let suggestion = problem.suggestion().map(str::to_owned);
    let help = problem.help().map(|help| format!("; {help}"));
    let (path, message) = (problem.path(), problem.message());
    format!(
        "<text>:{line}:{column}: {path}: {message}{}",
        Hint(&suggestion, help.as_deref().unwrap_or(""))
    )
}
