//! One component of a prefab: read once, and cloned for each instance if its type allows.
//!
//! Each instance's references have other targets. The value that is kept holds a placeholder for
//! each, which a clone has mapped.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::codec::is_missing_field;
use crate::entity::{Entity, EntityMapper};
use crate::json::{ByHandle, Node, Problem, Reader, Resolve, UnknownFields};
use crate::reflect::ValueType;
use crate::reflect::value_info::Source;
use crate::storage::{AnyBuffer, ComponentType};
use crate::world::{Annotations, EntityBatch};

/// No handle that a world gives out before it has reused a slot two billion times has this.
const PLACEHOLDER_GENERATION: u64 = u32::MAX as u64;

#[inline]
pub(super) fn placeholder(nth: usize) -> Entity {
    Entity::from_bits(PLACEHOLDER_GENERATION << 32 | nth as u64)
}

/// The nth of `targets` for the nth placeholder, and any other entity as it is.
#[inline]
pub(super) fn target_of(entity: Entity, targets: &[Entity]) -> Entity {
    let is_placeholder = entity.to_bits() >> 32 == PLACEHOLDER_GENERATION;
    let target = targets.get(entity.index()).filter(|_| is_placeholder);
    target.copied().unwrap_or(entity)
}

/// The number of each reference, by its offset and its name.
type References = HashMap<(usize, String), usize>;

/// The name that has replaced a prefab's former one.
type Renamed<'a> = &'a dyn Fn(&str) -> Option<Arc<str>>;

/// The names of prefabs by offset, each with the one that has replaced it, if any.
type PrefabNames = BTreeMap<(usize, String), Option<Arc<str>>>;

/// Takes every name for a reference of its own, and notes it.
struct Recorder<'a> {
    references: RefCell<References>,
    mentions: RefCell<HashSet<Box<str>>>,
    prefabs: RefCell<PrefabNames>,
    renamed: Renamed<'a>,
}

impl Resolve for Recorder<'_> {
    fn resolve(&self, name: &str, at: usize) -> Option<Entity> {
        let mut references = self.references.borrow_mut();
        let next = references.len();
        (!name.is_empty())
            .then(|| placeholder(*references.entry((at, name.to_owned())).or_insert(next)))
    }

    fn mention(&self, text: &str) {
        self.mentions.borrow_mut().insert(text.into());
    }

    fn prefab(&self, name: &str, at: usize) -> Result<Option<Arc<str>>, Problem> {
        let present = (self.renamed)(name);
        self.prefabs
            .borrow_mut()
            .insert((at, name.to_owned()), present.clone());
        Ok(present)
    }
}

struct Targets<'a>(&'a PrefabValue, &'a [Entity]);

impl Resolve for Targets<'_> {
    fn resolve(&self, name: &str, at: usize) -> Option<Entity> {
        Some(self.1[*self.0.references.get(&(at, name.to_owned()))?])
    }

    fn prefab(&self, name: &str, at: usize) -> Result<Option<Arc<str>>, Problem> {
        Ok(self
            .0
            .prefabs
            .get(&(at, name.to_owned()))
            .cloned()
            .flatten())
    }
}

/// Judges the name of a prefab. The flag says whether a suggestion is wanted.
type Check<'a> = &'a dyn Fn(&str, bool) -> Result<Option<Arc<str>>, Problem>;

struct Checker<'a>(Check<'a>);

impl Resolve for Checker<'_> {
    fn resolve(&self, _name: &str, at: usize) -> Option<Entity> {
        Some(placeholder(at))
    }

    fn prefab(&self, name: &str, _at: usize) -> Result<Option<Arc<str>>, Problem> {
        (self.0)(name, false).or_else(|_| (self.0)(name, true))
    }
}

/// A component's value in a prefab.
pub struct PrefabValue {
    pub(crate) value_type: ValueType,
    pub(super) component: ComponentType,
    references: References,
    prefabs: PrefabNames,
    /// The strings in its unknown fields.
    mentions: HashSet<Box<str>>,
    has_unknown_fields: bool,
    weight: usize,
    form: Form,
    pub(super) lacks: Option<String>,
}

enum Form {
    Cloned(Box<dyn AnyBuffer>, Annotations),
    /// It is read again for each instance.
    Text(String),
}

impl PrefabValue {
    /// Reads a component from `text`, whose syntax has been checked, and gives the offset and name of
    /// each of its references.
    ///
    /// What the names mean, and whether a missing field is a mistake, depends on the instance, so
    /// `problems` gains nothing about either.
    pub fn read(
        of: ValueType,
        text: &str,
        renamed: Renamed,
        problems: &mut Vec<Problem>,
    ) -> (Self, Vec<(usize, String)>) {
        let component = of.component().expect("a prefab has components");
        let recorder = Recorder {
            references: RefCell::default(),
            mentions: RefCell::default(),
            prefabs: RefCell::default(),
            renamed,
        };
        let mut found = Vec::new();
        let mut buffer = component.info().new_buffer();
        let read = (of.0.decode)(&mut *buffer, &mut Reader::new(text), &recorder, &mut found);
        let (mut missing, found): (Vec<_>, Vec<_>) = found.into_iter().partition(is_missing_field);
        problems.extend(found);
        let lacks = missing.first_mut().map(|problem| {
            problem.prefix_path(of.name());
            problem.to_string()
        });

        let references = recorder.references.take();
        let unknown = read.as_ref().and_then(|it| it.unknown.as_deref());
        let has_unknown_fields = unknown.is_some();
        // With its defaults, since `{}` may stand for much.
        let whole = read
            .as_ref()
            .and_then(|_| of.text(Source::Buffer(&*buffer, 0), None, &ByHandle).ok());
        let weight = of.0.size
            + heap_size(whole.as_deref().unwrap_or(text))
            + unknown.map_or(0, UnknownFields::size);
        // Unknown fields inside a list are tied to its items, references included.
        let read = read.filter(|read| {
            component.info().can_clone
                && (references.is_empty()
                    || read.unknown.is_none() && reaches(&mut *buffer, references.len()))
        });
        let form = read.map_or_else(
            || Form::Text(text.to_owned()),
            |read| Form::Cloned(buffer, read),
        );
        let mut names = vec![Default::default(); references.len()];
        for (reference, &nth) in &references {
            names[nth] = reference.clone();
        }
        let value = Self {
            value_type: of,
            component,
            references,
            mentions: recorder.mentions.take(),
            prefabs: recorder.prefabs.take(),
            has_unknown_fields,
            weight,
            form,
            lacks,
        };
        (value, names)
    }

    /// Whether a clone of it is right for any instance.
    #[inline]
    pub(crate) fn is_self_contained(&self) -> bool {
        self.references.is_empty() && self.is_cloned() && !self.has_unknown_fields()
    }

    /// The errors that `check` finds in the names of prefabs, placed in `text`, which it was read from.
    pub fn check_prefabs(&self, text: &str, check: Check) -> Vec<Problem> {
        let mut problems = Vec::new();
        // Only a reading knows the path of a name.
        if self
            .prefabs
            .keys()
            .any(|(_, name)| check(name, false).is_err())
        {
            self.value_type
                .read(&mut Reader::new(text), &Checker(check), &mut problems);
            problems.retain(|it| it.is_error() && !is_missing_field(it));
        }
        problems
    }

    /// The message about a required field that it leaves to its instances.
    pub fn lacks(&self) -> Option<&str> {
        self.lacks.as_deref()
    }

    /// Whether its unknown fields hold this string.
    pub fn mentions(&self, text: &str) -> bool {
        self.mentions.contains(text)
    }

    /// About how many bytes a copy of it takes, beyond those of its text.
    pub fn weight(&self) -> usize {
        self.weight
    }

    #[inline]
    pub(crate) fn is_cloned(&self) -> bool {
        matches!(self.form, Form::Cloned(..))
    }

    /// Whether it has any.
    #[inline]
    pub fn has_unknown_fields(&self) -> bool {
        self.has_unknown_fields
    }

    /// Gives it to the last row of a batch, with one of `targets` for each reference.
    #[inline]
    pub(crate) fn add_to(&self, batch: &mut EntityBatch, targets: &[Entity]) -> Result<(), String> {
        let (mut problems, map) = (Vec::new(), |entity| target_of(entity, targets));
        let mut mapper = EntityMapper::new(&map);
        let is_added = batch.add_value(self.component, |column| match &self.form {
            Form::Cloned(value, annotations) => {
                mapper.is_identity = targets.is_empty();
                value.clone_to_buffer(column, &mut mapper);
                Some(annotations.clone())
            }
            Form::Text(text) => {
                let references = Targets(self, targets);
                let reader = &mut Reader::new(text);
                (self.value_type.0.decode)(column, reader, &references, &mut problems)
            }
        });
        if is_added && !mapper.has_failed {
            return Ok(());
        }
        let errors = problems.iter().filter(|problem| problem.is_error());
        let errors: Vec<&str> = errors.map(Problem::message).collect();
        Err(format!("{}: {}", self.component, errors.join("; ")))
    }
}

/// Whether mapping a clone of a value finds all its references. A type's own serde code may keep an
/// entity in another form, or fail to write it.
fn reaches(value: &mut dyn AnyBuffer, references: usize) -> bool {
    let found = RefCell::new(HashSet::default());
    let swap = |entity: Entity| {
        let is_placeholder = entity == placeholder(entity.index());
        found.borrow_mut().extend(is_placeholder.then_some(entity));
        if is_placeholder {
            placeholder(entity.index() + references)
        } else {
            entity
        }
    };
    let mut mapper = EntityMapper::new(&swap);
    let mut copy = value.component().info().new_buffer();
    value.clone_to_buffer(&mut *copy, &mut mapper);
    !mapper.has_failed && found.borrow().len() == references
}

/// A guess at what a value with this JSON keeps on the heap: its strings, and the parts of its fields.
fn heap_size(json: &str) -> usize {
    let (mut size, mut pending) = (0, vec![(Node::new(json), 0)]);
    while let Some((node, depth)) = pending.pop() {
        let is_text = node.text().starts_with('"');
        size += if is_text { 32 + node.text().len() } else { 0 } + if depth > 1 { 16 } else { 0 };
        // The items of a list count even if that is the whole value.
        let depth = depth + if node.is_array() { 2 } else { 1 };
        pending.extend(node.children().into_iter().map(|(_, child)| (child, depth)));
    }
    size
}
