use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

use foldhash::HashMap;

use crate::codec::json::{letters, suggest};
use crate::query::Filter;
use crate::storage::{AnyComponent, ComponentType};
use crate::world::WorldError;

/// A component that the derive has made known.
pub struct ComponentSubmission(pub fn() -> ComponentType);

inventory::collect!(ComponentSubmission);

#[derive(Default)]
struct Registry {
    /// In name order, since the linker's order varies.
    all: Vec<ComponentType>,
    /// By every name that a type answers to, folded.
    by_spelling: HashMap<String, Vec<ComponentType>>,
}

static REGISTRY: LazyLock<RwLock<Registry>> = LazyLock::new(|| {
    let mut registry = Registry::default();
    for submission in inventory::iter::<ComponentSubmission> {
        registry.add(submission.0());
    }
    RwLock::new(registry)
});

fn registry() -> RwLockReadGuard<'static, Registry> {
    REGISTRY.read().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a component known to scenes and saves, for the whole process. A second call does nothing.
///
/// The derive does this for you, except for a generic type, and on targets whose linker drops
/// start-up code (WebAssembly without LTO, and static libraries linked from C).
pub fn register<C: AnyComponent>() {
    let mut registry = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    registry.add(ComponentType::of::<C>());
}

/// One form for all spellings of a name: lower case, without separators or the suffix.
fn fold(name: &str) -> String {
    let mut folded: String = letters(name).collect();
    if let Some(stem) = folded.strip_suffix("component") {
        folded.truncate(stem.len());
    }
    folded
}

impl Registry {
    fn add(&mut self, component: ComponentType) {
        let Err(position) = self
            .all
            .binary_search_by(|other| other.cmp_by_name(component))
        else {
            return;
        };
        self.all.insert(position, component);
        for name in [component.name()].iter().chain(component.aliases()) {
            let types = self.by_spelling.entry(fold(name)).or_default();
            if !types.contains(&component) {
                types.push(component);
            }
        }
    }

    /// The types that fit a name best: by their names, by their aliases, with the suffix, loosely.
    fn best_fits(&self, name: &str) -> Vec<ComponentType> {
        let mut fits = self
            .by_spelling
            .get(&fold(name))
            .cloned()
            .unwrap_or_default();
        let stem = name.strip_suffix("Component");
        let distance = |component: &ComponentType| {
            let exactness = [
                component.name() == name,
                component.aliases().contains(&name),
                Some(component.name()) == stem,
            ];
            exactness.map(|is_exact| !is_exact)
        };
        let best = fits.iter().map(distance).min();
        fits.retain(|component| Some(distance(component)) == best);
        fits.sort_by(|a, b| a.cmp_by_name(*b));
        fits
    }
}

/// What a component's name in a file stands for. See [`ComponentType::lookup`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Lookup {
    /// One type that can be loaded.
    Found(ComponentType),
    /// No type: the data is to be kept as it is.
    #[non_exhaustive]
    Unknown {
        /// The nearest known name.
        suggestion: Option<String>,
    },
    /// Several types, or a transient one. The text says which.
    Refused(String),
}

impl ComponentType {
    /// Every registered type, in name order.
    pub fn all() -> Vec<Self> {
        registry().all.clone()
    }

    /// The type with this scene name or alias. Another letter case, snake_case and a `Component`
    /// suffix all do, where only one type fits.
    ///
    /// # Errors
    ///
    /// If the name fits no type, or more than one. The error suggests the nearest name.
    pub fn named(name: &str) -> Result<Self, WorldError> {
        let registry = registry();
        match registry.best_fits(name)[..] {
            [only] => Ok(only),
            [] => {
                let known = registry.all.iter().map(|component| component.name());
                let stem = name.strip_suffix("Component").unwrap_or(name);
                Err(WorldError::UnknownComponent {
                    name: name.to_owned(),
                    suggestion: suggest(stem, known).map(str::to_owned),
                })
            }
            ref several => Err(WorldError::AmbiguousName {
                name: name.to_owned(),
                types: several.iter().map(|component| component.path()).collect(),
            }),
        }
    }

    /// Like [`named`](Self::named), for a loader, to which an unknown name is no error.
    pub fn lookup(name: &str) -> Lookup {
        match Self::named(name).and_then(Self::with_json) {
            Ok(component) => Lookup::Found(component),
            Err(WorldError::UnknownComponent { suggestion, .. }) => Lookup::Unknown { suggestion },
            Err(error) => Lookup::Refused(error.to_string()),
        }
    }

    pub(super) fn with_json(self) -> Result<Self, WorldError> {
        if self.is_transient() {
            let name = self.name().to_owned();
            return Err(WorldError::Transient { name });
        }
        Ok(self)
    }

    /// Why a save with this component would not load as this type again, if so.
    pub(super) fn obstacle_to_saving(self) -> Option<String> {
        if !registry().all.contains(&self) {
            return Some(format!(
                "{0} is not registered, so a save could not load it again; call \
                 `register::<{0}>()` at start-up, or mark it `#[component(transient)]`",
                self.path()
            ));
        }
        Self::named(self.name())
            .err()
            .map(|error| error.to_string())
    }
}

impl Filter {
    /// Matches the entities that have all these components, given by scene name.
    ///
    /// # Errors
    ///
    /// If a name fits no component, or more than one. The error suggests the nearest name.
    pub fn named(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, WorldError> {
        let require =
            |filter: Self, name: &str| Ok(filter.by_type(ComponentType::named(name)?, true));
        let mut names = names.into_iter();
        names.try_fold(Self::new(), |filter, name| require(filter, name.as_ref()))
    }

    /// Excludes a component, given by scene name.
    ///
    /// # Errors
    ///
    /// As for [`named`](Self::named).
    pub fn without_named(self, name: &str) -> Result<Self, WorldError> {
        Ok(self.by_type(ComponentType::named(name)?, false))
    }
}
