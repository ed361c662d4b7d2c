//! A component type at run time.

use std::any::{Any, TypeId};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::RefUnwindSafe;

use serde::{Serialize, Serializer};
use smallvec::SmallVec;

/// A table of functions that later code defines, and alone can read.
pub type Opaque = &'static (dyn Any + Send + Sync + RefUnwindSafe);

/// What is known of a component type, with links to its store, its hooks and its saved form.
pub struct TypeInfo {
    pub(super) name: &'static str,
    pub(crate) type_name: &'static str,
    pub(super) path: fn() -> &'static str,
    pub(crate) id: TypeId,
    pub(crate) can_clone: bool,
    pub(super) is_sparse: bool,
    pub(super) has_references: bool,
    pub(crate) requires: &'static [Requirement],
    /// Whether a value may have parts that no file holds.
    pub(crate) may_have_skipped: bool,
    pub(super) store: Opaque,
    pub(crate) hooks: Option<Opaque>,
    pub(crate) codec: Opaque,
}

/// A type that another requires.
#[derive(Clone, Copy)]
pub struct Requirement {
    pub(super) component: fn() -> ComponentType,
    /// Pushes its `Default` to a table's column in its store, or to a buffer of the type.
    pub(crate) push_default: fn(&mut dyn Any, usize),
}

/// Types, each with its requirement if it was not given.
pub(crate) type WithRequired = SmallVec<[(ComponentType, Option<Requirement>); 8]>;

/// The `given` types and all that they require, each once, and each after those that it requires.
pub(crate) fn with_required(given: &[ComponentType]) -> WithRequired {
    fn add(
        all: &mut WithRequired,
        given: &[ComponentType],
        one: ComponentType,
        requirement: Option<Requirement>,
    ) {
        if all.iter().all(|it| it.0 != one) {
            for inner in one.info.requires {
                add(all, given, (inner.component)(), Some(*inner));
            }
            all.push((one, requirement.filter(|_| !given.contains(&one))));
        }
    }
    let mut all = WithRequired::new();
    given
        .iter()
        .for_each(|&one| add(&mut all, given, one, None));
    all
}

/// A component type as a value, for editors, scripts and listeners. It displays as its scene name.
///
/// ```standalone_crate
/// # use ecs_core::prelude::*;
/// #[derive(Component)]
/// struct HealthComponent(u32);
///
/// assert_eq!(ComponentType::named("health")?, ComponentType::of::<HealthComponent>());
/// assert_eq!(ComponentType::of::<HealthComponent>().name(), "Health");
/// # Ok::<(), WorldError>(())
/// ```
#[derive(Clone, Copy)]
pub struct ComponentType {
    pub(super) info: &'static TypeInfo,
    pub(super) index: usize,
}

impl ComponentType {
    /// The name in a scene, such as `Health`.
    pub fn name(self) -> &'static str {
        self.info.name
    }

    /// The name in Rust, such as `HealthComponent`.
    pub fn type_name(self) -> &'static str {
        self.info.type_name
    }

    /// The types that it requires, directly or through others, each after those that it requires in turn.
    pub fn required(self) -> Vec<Self> {
        let all = with_required(&[self]).into_iter();
        all.map(|it| it.0).filter(|&it| it != self).collect()
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index
    }

    #[inline]
    pub(crate) fn is_sparse(self) -> bool {
        self.info.is_sparse
    }

    pub(crate) fn path(self) -> &'static str {
        (self.info.path)()
    }

    /// An order that is the same in every process, unlike that of the indices.
    pub(crate) fn cmp_by_name(self, other: Self) -> Ordering {
        let key = |component: Self| (component.name(), component.path(), component.index);
        key(self).cmp(&key(other))
    }

    #[inline]
    pub(crate) fn info(self) -> &'static TypeInfo {
        self.info
    }
}

impl PartialEq for ComponentType {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for ComponentType {}

impl Hash for ComponentType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Debug for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.type_name())
    }
}

impl fmt::Display for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for ComponentType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
