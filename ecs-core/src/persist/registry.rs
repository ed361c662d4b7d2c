use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

use foldhash::HashMap;

use super::resource::ResourceSubmission;
use crate::json::{letters, suggest};
use crate::query::Filter;
use crate::storage::{AnyComponent, ComponentType};
use crate::world::WorldError;

/// A component that the derive has made known.
pub struct ComponentSubmission(pub fn() -> ComponentType);

inventory::collect!(ComponentSubmission);

struct Registry {
    /// What a type's name may end in.
    suffix: &'static str,
    /// In name order, since the linker's order varies.
    all: Vec<ComponentType>,
    /// By every name that a type answers to, folded.
    by_spelling: HashMap<String, Vec<ComponentType>>,
}

static REGISTRY: LazyLock<RwLock<Registry>> = LazyLock::new(|| {
    let submitted = inventory::iter::<ComponentSubmission>.into_iter();
    Registry::of("Component", submitted.map(|submission| submission.0()))
});

/// The stand-ins of the saved resources, whose names are apart from those of components.
static RESOURCES: LazyLock<RwLock<Registry>> = LazyLock::new(|| {
    let submitted = inventory::iter::<ResourceSubmission>.into_iter();
    Registry::of(
        "Resource",
        submitted.filter_map(|submission| submission.0()),
    )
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

pub(super) fn add_resource(stand_in: ComponentType) {
    (RESOURCES.write().unwrap_or_else(PoisonError::into_inner)).add(stand_in);
}

pub(super) fn all_resources() -> Vec<ComponentType> {
    (RESOURCES.read().unwrap_or_else(PoisonError::into_inner).all).clone()
}

pub(super) fn look_up_resource(name: &str) -> Lookup {
    Lookup::of((RESOURCES.read().unwrap_or_else(PoisonError::into_inner)).named(name))
}

impl Registry {
    fn of(suffix: &'static str, types: impl Iterator<Item = ComponentType>) -> RwLock<Self> {
        let mut registry = Self {
            suffix,
            all: Vec::new(),
            by_spelling: HashMap::default(),
        };
        types.for_each(|component| registry.add(component));
        RwLock::new(registry)
    }

    /// One form for all spellings of a name: lower case, without separators or the suffix.
    fn fold(&self, name: &str) -> String {
        let mut folded: String = letters(name).collect();
        let stem = folded.len().saturating_sub(self.suffix.len());
        if folded.as_bytes()[stem..].eq_ignore_ascii_case(self.suffix.as_bytes()) {
            folded.truncate(stem);
        }
        folded
    }

    fn named(&self, name: &str) -> Result<ComponentType, WorldError> {
        let path = |it: &ComponentType| it.codec().resource.map_or(it.path(), |info| (info.path)());
        match self.best_fits(name)[..] {
            [only] => Ok(only),
            [] => {
                let known = self.all.iter().map(|component| component.name());
                let stem = name.strip_suffix(self.suffix).unwrap_or(name);
                Err(WorldError::UnknownComponent {
                    name: name.to_owned(),
                    suggestion: suggest(stem, known).map(str::to_owned),
                })
            }
            ref several => Err(WorldError::AmbiguousName {
                name: name.to_owned(),
                types: several.iter().map(path).collect(),
            }),
        }
    }

    fn add(&mut self, component: ComponentType) {
        let Err(position) = self
            .all
            .binary_search_by(|other| other.cmp_by_name(component))
        else {
            return;
        };
        self.all.insert(position, component);
        for name in [component.name()].iter().chain(component.aliases()) {
            let types = self.by_spelling.entry(self.fold(name)).or_default();
            if !types.contains(&component) {
                types.push(component);
            }
        }
    }

    /// The types that fit a name best: by their names, by their aliases, with the suffix, loosely.
    fn best_fits(&self, name: &str) -> Vec<ComponentType> {
        let mut fits = self
            .by_spelling
            .get(&self.fold(name))
            .cloned()
            .unwrap_or_default();
        let stem = name.strip_suffix(self.suffix);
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

impl Lookup {
    fn of(found: Result<ComponentType, WorldError>) -> Self {
        match found {
            Ok(component) => Self::Found(component),
            Err(WorldError::UnknownComponent { suggestion, .. }) => Self::Unknown { suggestion },
            Err(error) => Self::Refused(error.to_string()),
        }
    }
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
        registry().named(name)
    }

    /// Like [`named`](Self::named), for a loader, to which an unknown name is no error.
    pub fn lookup(name: &str) -> Lookup {
        Lookup::of(Self::named(name).and_then(Self::with_json))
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
