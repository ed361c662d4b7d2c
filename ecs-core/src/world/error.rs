//! Why a call on the world was refused.

use std::fmt::{self, Display};

use thiserror::Error;

use crate::entity::Entity;
use crate::json::{Problem, WriteError, line_and_column};
use crate::storage::ComponentType;

/// Why a call on the world was refused. The world is as it was.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum WorldError {
    /// Another entity has the name.
    #[error("an entity named {name:?} already exists; choose another name, or spawn it unnamed")]
    #[non_exhaustive]
    NameTaken {
        /// The name.
        name: String,
    },

    /// The entity has been destroyed, or never was in this world.
    #[error("the entity {entity} is not alive")]
    #[non_exhaustive]
    DeadEntity {
        /// The stale handle.
        entity: Entity,
    },

    /// An entity that was to be taken has a descendant whose data is in a part.
    #[error("the descendant {entity} is streamed out; instantiate its part first")]
    #[non_exhaustive]
    AbsentDescendant {
        /// That descendant.
        entity: Entity,
    },

    /// The entity lacks the component that was to be changed.
    #[error("the entity {entity} has no {component}; add one first")]
    #[non_exhaustive]
    MissingComponent {
        /// The entity.
        entity: Entity,
        /// What it lacks.
        component: ComponentType,
    },

    /// A component was to be removed that another one of its entity requires.
    #[error(
        "{component:?} cannot be removed from {entity}, since its {by:?} requires it; remove that first"
    )]
    #[non_exhaustive]
    Required {
        /// The entity.
        entity: Entity,
        /// What was to be removed.
        component: ComponentType,
        /// What requires it.
        by: ComponentType,
    },

    /// A state was to be changed or removed as any other resource.
    #[error("{state} is a state, so it cannot be written or removed directly; call `set_state`")]
    #[non_exhaustive]
    StateWritten {
        /// Its type.
        state: String,
    },

    /// An entity was to become its own parent, or a child of one of its descendants.
    #[error(
        "{parent} cannot be the parent of {child}, since it is that entity or a descendant of it"
    )]
    #[non_exhaustive]
    ParentCycle {
        /// The entity that was to move.
        child: Entity,
        /// The parent that was refused.
        parent: Entity,
    },

    /// The world lacks a resource that a parameter asks for.
    #[error(
        "the world has no resource {resource}; insert one first, or wrap the parameter in `Option`"
    )]
    #[non_exhaustive]
    MissingResource {
        /// The resource's type.
        resource: String,
    },

    /// No component has the scene name.
    #[error("no component is named {name:?}{}", Hint(suggestion, LINKER_HINT))]
    #[non_exhaustive]
    UnknownComponent {
        /// The name as it was given.
        name: String,
        /// The nearest known name.
        suggestion: Option<String>,
    },

    /// No scene has given the world a prefab of the name.
    #[error(
        "no prefab is named {name:?}{}",
        Hint(suggestion, "; load a scene that defines it first")
    )]
    #[non_exhaustive]
    UnknownPrefab {
        /// The name as it was given.
        name: String,
        /// The nearest known name.
        suggestion: Option<String>,
    },

    /// The prefab refers to an entity that the world lacks, or leaves out a required field.
    #[error("cannot use the prefab {name:?}: {reason}")]
    #[non_exhaustive]
    Unspawnable {
        /// The prefab's name.
        name: String,
        /// The component, and what it lacks.
        reason: String,
    },

    /// A component can be copied neither by `Clone` nor through JSON.
    #[error(
        "{component:?} cannot be copied through JSON, so an entity with one cannot be copied; derive `Clone` for it"
    )]
    #[non_exhaustive]
    Uncopyable {
        /// The component.
        component: ComponentType,
    },

    /// A value has references that only its JSON reaches, and with new targets it has no JSON.
    #[error(
        "the references in {name} cannot be redirected, since a serde type in it could not be written as JSON \
         and read back; derive `Data` or implement `MapEntities` for that type"
    )]
    #[non_exhaustive]
    Unmappable {
        /// The name of the component or the resource.
        name: &'static str,
    },

    /// No event has the name.
    #[error("no event is named {name:?}{}", Hint(suggestion, ""))]
    #[non_exhaustive]
    UnknownEvent {
        /// The name as it was given.
        name: String,
        /// The nearest known name.
        suggestion: Option<String>,
    },

    /// More than one component or event has the name.
    #[error("{name:?} could mean {}; tell them apart with `name = \"...\"`", types.join(" or "))]
    #[non_exhaustive]
    AmbiguousName {
        /// The name as it was given.
        name: String,
        /// The full path of each type.
        types: Vec<&'static str>,
    },

    /// The component or event is `transient`, so it has no JSON.
    #[error("{name} is transient, so it has no JSON")]
    #[non_exhaustive]
    Transient {
        /// Its name.
        name: String,
    },

    /// A snapshot would have to copy types that are not `Clone`.
    #[error(
        "a snapshot needs `Clone` for {}; derive it, and on a generic type say `#[component(clone)]` too",
        types.join(", ")
    )]
    #[non_exhaustive]
    NotClone {
        /// The name in Rust of each type.
        types: Vec<&'static str>,
    },

    /// The world has a generic saved resource that nobody has registered.
    #[error(
        "{path} is not registered, so saves and snapshots cannot hold it; call `register_resource::<{path}>()` at start-up"
    )]
    #[non_exhaustive]
    UnregisteredResource {
        /// The full name of its type.
        path: &'static str,
    },
    /// A snapshot was given to a world that did not take it.
    #[error("this snapshot is of another world; to copy a world, save it and restore that")]
    #[non_exhaustive]
    ForeignSnapshot,

    /// JSON could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),

    /// A value could not be written as JSON.
    #[error(transparent)]
    Write(#[from] WriteError),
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
#[derive(Debug, Error)]
#[error("{report}")]
pub struct ReadError {
    problems: Vec<Problem>,
    report: String,
}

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
