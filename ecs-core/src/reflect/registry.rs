//! The types that the derives have made known, by name.

use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

use foldhash::HashMap;

use super::ValueType;
use super::transient::Transient;
use super::value_info::ValueInfo;
use crate::json::{letters, suggest};
use crate::query::Filter;
use crate::storage::{AnyComponent, ComponentType};
use crate::world::{World, WorldError};

/// A component or a resource that a derive has made known.
pub struct Submission(pub(super) fn() -> ValueType);

inventory::collect!(Submission);

/// A generic type with `#[derive(Resource)]`: the full name of a type that the derive has declared
/// beside it, and its own name.
pub struct GenericResource(pub fn() -> &'static str, pub &'static str);

inventory::collect!(GenericResource);

impl GenericResource {
    /// Whether this is the full name of one of its instances.
    fn has_instance(&self, path: &str) -> bool {
        let scope = self.0().rsplit_once("::_::").map_or("", |(scope, _)| scope);
        let rest = path
            .strip_prefix(scope)
            .and_then(|rest| rest.strip_prefix("::"));
        rest.and_then(|rest| rest.strip_prefix(self.1))
            .is_some_and(|rest| rest.starts_with('<'))
    }
}

impl World {
    /// Fails if a resource that is meant to be saved would be left out.
    pub(crate) fn check_resources(&self) -> Result<(), WorldError> {
        let instances = inventory::iter::<GenericResource>
            .into_iter()
            .flat_map(|generic| {
                self.resources
                    .types()
                    .filter(|it| generic.has_instance(it.1))
            });
        let unregistered =
            instances.filter(|(id, _)| registries().resources.all.iter().all(|it| it.0.id != *id));
        unregistered
            .map(|(_, path)| path)
            .min()
            .map_or(Ok(()), |path| {
                Err(WorldError::UnregisteredResource { path })
            })
    }
}

/// The components or the resources, whose names are apart.
struct Registry {
    /// What a type's name may end in.
    suffix: &'static str,
    /// In name order, since the linker's order varies.
    all: Vec<ValueType>,
    /// By every name that a type answers to, folded.
    by_spelling: HashMap<String, Vec<ValueType>>,
}

struct Registries {
    components: Registry,
    resources: Registry,
}

static REGISTRIES: LazyLock<RwLock<Registries>> = LazyLock::new(|| {
    let [components, resources] = ["Component", "Resource"].map(|suffix| Registry {
        suffix,
        all: Vec::new(),
        by_spelling: HashMap::default(),
    });
    let mut all = Registries {
        components,
        resources,
    };
    inventory::iter::<Submission>
        .into_iter()
        .for_each(|submission| all.add(submission.0()));
    RwLock::new(all)
});

fn registries() -> RwLockReadGuard<'static, Registries> {
    REGISTRIES.read().unwrap_or_else(PoisonError::into_inner)
}

fn add(value_type: ValueType) {
    (REGISTRIES.write().unwrap_or_else(PoisonError::into_inner)).add(value_type);
}

impl Registries {
    fn add(&mut self, value_type: ValueType) {
        match value_type.component() {
            // The marker leaves its name to the program.
            Some(component) if component.is::<Transient>() => {}
            Some(_) => self.components.add(value_type),
            None if value_type.is_transient() => {}
            None => self.resources.add(value_type),
        }
    }
}

/// Makes a component known to scenes and saves, for the whole process. A second call does nothing.
///
/// The derive does this for you, except for a generic type, and on targets whose linker drops
/// start-up code (WebAssembly without LTO, and static libraries linked from C).
pub fn register<C: AnyComponent>() {
    add(ComponentType::of::<C>().value_type());
}

/// A resource that loads from a scene's `resources` and is saved there. Derive it; never implement
/// it.
///
/// Any other type can be a resource too, and stays out of files.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a saved resource",
    note = "add `#[derive(Resource)]` to `{Self}`"
)]
pub trait Resource: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    const INFO: &'static ValueInfo;
}

/// Makes a resource known to scenes and saves, for the whole process. A second call does nothing.
///
/// The derive does this for you, with the same exceptions as for [`register`]. A generic resource
/// that is not registered fails a save and a snapshot.
pub fn register_resource<R: Resource>() {
    add(ValueType(R::INFO));
}

/// An order that is the same in every process.
fn order(it: &ValueType) -> (&'static str, &'static str, std::any::TypeId) {
    (it.name(), (it.0.path)(), it.0.id)
}

impl Registry {
    /// One form for all spellings of a name: lower case, without separators or the suffix.
    fn fold(&self, name: &str) -> String {
        let mut folded: String = letters(name).collect();
        let stem = folded.len().saturating_sub(self.suffix.len());
        if folded.as_bytes()[stem..].eq_ignore_ascii_case(self.suffix.as_bytes()) {
            folded.truncate(stem);
        }
        folded
    }

    fn named(&self, name: &str) -> Result<ValueType, WorldError> {
        match self.best_fits(name)[..] {
            [only] => Ok(only),
            [] => {
                let known = self.all.iter().map(|value_type| value_type.name());
                let stem = name.strip_suffix(self.suffix).unwrap_or(name);
                Err(WorldError::UnknownComponent {
                    name: name.to_owned(),
                    suggestion: suggest(stem, known).map(str::to_owned),
                })
            }
            ref several => Err(WorldError::AmbiguousName {
                name: name.to_owned(),
                types: several.iter().map(|it| (it.0.path)()).collect(),
            }),
        }
    }

    fn add(&mut self, value_type: ValueType) {
        let Err(position) = self.all.binary_search_by_key(&order(&value_type), order) else {
            return;
        };
        self.all.insert(position, value_type);
        for name in [value_type.name()].iter().chain(value_type.aliases()) {
            let types = self.by_spelling.entry(self.fold(name)).or_default();
            if !types.contains(&value_type) {
                types.push(value_type);
            }
        }
    }

    /// The types that fit a name best: by their names, by their aliases, with the suffix, loosely.
    fn best_fits(&self, name: &str) -> Vec<ValueType> {
        let mut fits = self
            .by_spelling
            .get(&self.fold(name))
            .cloned()
            .unwrap_or_default();
        let stem = name.strip_suffix(self.suffix);
        let distance = |value_type: &ValueType| {
            let exactness = [
                value_type.name() == name,
                value_type.aliases().contains(&name),
                Some(value_type.name()) == stem,
            ];
            exactness.map(|is_exact| !is_exact)
        };
        let best = fits.iter().map(distance).min();
        fits.retain(|value_type| Some(distance(value_type)) == best);
        fits.sort_by_key(order);
        fits
    }
}

/// What a name in a file stands for.
#[derive(Clone, Debug)]
pub enum Lookup {
    /// One type that can be loaded.
    Found(ValueType),
    /// No type, so the data is to be kept as it is. This is the nearest known name.
    Unknown(Option<String>),
    /// Several types, or a transient one. The text says which.
    Refused(String),
}

impl Lookup {
    /// Like [`ComponentType::named`], for a reader to which an unknown name is no error.
    pub fn component(name: &str) -> Self {
        Self::of(registries().components.named(name))
    }

    /// The same for a saved resource, whose name may end in `Resource`.
    pub fn resource(name: &str) -> Self {
        Self::of(registries().resources.named(name))
    }

    /// The type, if one was found.
    #[inline]
    pub fn found(&self) -> Option<ValueType> {
        match self {
            Self::Found(found) => Some(*found),
            _ => None,
        }
    }

    fn of(found: Result<ValueType, WorldError>) -> Self {
        match found.and_then(ValueType::with_json) {
            Ok(found) => Self::Found(found),
            Err(WorldError::UnknownComponent { suggestion, .. }) => Self::Unknown(suggestion),
            Err(error) => Self::Refused(error.to_string()),
        }
    }
}

impl ValueType {
    /// Every registered component type, in name order.
    pub fn components() -> Vec<Self> {
        registries().components.all.clone()
    }

    /// Every registered resource type that is saved, in name order.
    pub fn resources() -> Vec<Self> {
        registries().resources.all.clone()
    }

    /// Why a save with a value of this type would not load as this type again, if so.
    pub(crate) fn obstacle_to_saving(self) -> Option<String> {
        let all = registries();
        let registry = self.component().map_or(&all.resources, |_| &all.components);
        if !registry.all.contains(&self) {
            return Some(format!(
                "{0} is not registered, so a save could not load it again; call \
                 `register::<{0}>()` at start-up, or mark it `#[component(transient)]`",
                (self.0.path)()
            ));
        }
        Some(registry.named(self.name()).err()?.to_string())
    }
}

impl ComponentType {
    /// Every registered type, in name order.
    pub fn all() -> Vec<Self> {
        ValueType::components()
            .into_iter()
            .filter_map(ValueType::component)
            .collect()
    }

    /// The type with this scene name or alias. Another letter case, snake_case and a `Component`
    /// suffix all do, where only one type fits.
    ///
    /// # Errors
    ///
    /// If the name fits no type, or more than one. The error suggests the nearest name.
    pub fn named(name: &str) -> Result<Self, WorldError> {
        let found = registries().components.named(name)?.component();
        Ok(found.expect("that registry holds components"))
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
