//! One component of a prefab: read once, and cloned for each instance where its type allows.
//!
//! Each instance's references have other targets. The value that is kept holds a placeholder for
//! each, which a clone exchanges. If one is out of reach, as in a nested type, the text is read again.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::import::Import;
use super::values::{ComponentState, Destination, Values};
use crate::codec::is_missing_field;
use crate::entity::Entity;
use crate::json::{Kind, Problem, Reader, Resolve};
use crate::storage::ComponentType;
use crate::world::World;

/// Starts the name of the nth reference.
const MARK: char = '\u{1}';

/// A value that has just been read holds no live handle, so any but that of `Entity::NONE` will do.
const PLACEHOLDER_GENERATION: u32 = u32::MAX;

/// A component's value in a prefab.
pub struct PrefabValue {
    pub(super) component: ComponentType,
    /// With each reference's name exchanged for its number.
    text: String,
    /// The value with its placeholders, if it can be cloned.
    original: Option<(Box<dyn Values>, ComponentState)>,
    references: usize,
    /// The message about a required field that the prefab leaves to its instances.
    pub(super) lacks: Option<String>,
}

fn placeholder(nth: usize) -> Entity {
    Entity::from_bits(u64::from(PLACEHOLDER_GENERATION) << 32 | nth as u64)
}

/// The number of a placeholder.
fn placeholder_number(entity: Entity) -> Option<usize> {
    (entity.to_bits() >> 32 == u64::from(PLACEHOLDER_GENERATION))
        .then_some(entity.to_bits() as u32 as usize)
}

/// Takes every name for an entity of its own, and notes it.
#[derive(Default)]
struct Recorder(RefCell<HashMap<String, Entity>>);

impl Resolve for Recorder {
    fn resolve(&self, name: &str) -> Option<Entity> {
        let mut names = self.0.borrow_mut();
        let next = placeholder(names.len());
        (!name.is_empty()).then(|| *names.entry(name.to_owned()).or_insert(next))
    }

    fn suggest(&self, _name: &str) -> Option<String> {
        None
    }
}

struct ByNumber<'a>(&'a dyn Fn(usize) -> Entity);

impl Resolve for ByNumber<'_> {
    fn resolve(&self, name: &str) -> Option<Entity> {
        number(name).map(self.0)
    }

    fn suggest(&self, _name: &str) -> Option<String> {
        None
    }
}

fn number(name: &str) -> Option<usize> {
    name.strip_prefix(MARK)?.parse().ok()
}

fn decode(
    component: ComponentType,
    text: &str,
    references: &dyn Resolve,
    problems: &mut Vec<Problem>,
) -> Option<(Box<dyn Values>, ComponentState)> {
    let mut values = (component.codec().new_values)();
    let state = values.decode(&mut Reader::new(text), references, problems)?;
    Some((values, state))
}

/// `text` with the nth of the strings at `spans` exchanged for its number.
fn numbered(text: &str, spans: &[Range<usize>]) -> String {
    let (mut result, mut end) = (String::new(), 0);
    for (nth, span) in spans.iter().enumerate() {
        result += &text[end..span.start];
        result += &format!(r#""\u0001{nth}""#);
        end = span.end;
    }
    result + &text[end..]
}

/// Lists the strings of the next value, keys too, that are among `names`.
fn strings(
    reader: &mut Reader,
    names: &HashMap<String, Entity>,
    found: &mut Vec<Range<usize>>,
) -> Result<(), Problem> {
    match reader.peek()? {
        Kind::Array | Kind::Object => reader.items(0, false, |reader, key| {
            let key = key.filter(|(key, _)| names.contains_key(&**key));
            found.extend(key.map(|(_, span)| span));
            strings(reader, names, found)
        }),
        Kind::String if names.contains_key(&*reader.clone().string()?) => {
            reader.skip().map(|span| found.push(span))
        }
        _ => reader.skip().map(drop),
    }
}

/// Where the references are, given the names that the type asked for.
fn find_references(
    component: ComponentType,
    text: &str,
    names: &HashMap<String, Entity>,
) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    _ = strings(&mut Reader::new(text), names, &mut spans);
    if spans.len() == names.len() {
        return spans;
    }
    // A name comes twice, and may be a label in one place. Only the type can tell.
    let asked_for = |spans: &[Range<usize>]| -> HashSet<usize> {
        let recorder = Recorder::default();
        decode(
            component,
            &numbered(text, spans),
            &recorder,
            &mut Vec::new(),
        );
        recorder
            .0
            .take()
            .keys()
            .filter_map(|name| number(name))
            .collect()
    };
    // Exchanging a variant's name hides what is inside it, hence the second look.
    let together = asked_for(&spans);
    let spans = spans.into_iter().enumerate();
    spans
        .filter(|(nth, span)| {
            together.contains(nth) || asked_for(std::slice::from_ref(span)).contains(&0)
        })
        .map(|(_, span)| span)
        .collect()
}

impl PrefabValue {
    /// Reads `text`, whose syntax has been checked, and gives the place of each reference in it.
    ///
    /// What the names mean, and whether a missing field is a mistake, depends on the instance, so
    /// `problems` gains nothing about either.
    pub fn read(
        component: ComponentType,
        text: &str,
        problems: &mut Vec<Problem>,
    ) -> (Self, Vec<Range<usize>>) {
        let (recorder, mut found) = (Recorder::default(), Vec::new());
        let mut original = decode(component, text, &recorder, &mut found);
        let (mut missing, found): (Vec<_>, Vec<_>) = found.into_iter().partition(is_missing_field);
        problems.extend(found);
        let lacks = missing.first_mut().map(|problem| {
            problem.prefix_path(component.name());
            problem.to_string()
        });

        let names = recorder.0.take();
        let spans = if names.is_empty() {
            Vec::new()
        } else {
            find_references(component, text, &names)
        };
        let text = numbered(text, &spans);
        if !spans.is_empty() {
            original = decode(component, &text, &ByNumber(&placeholder), &mut Vec::new());
            original = original.and_then(|(mut value, state)| {
                let mut within_reach = HashSet::default();
                value
                    .visit_entities(&mut |entity| within_reach.extend(placeholder_number(*entity)));
                // Unknown fields inside a list are tied to its items, references included.
                (within_reach.len() == spans.len() && state.unknown.is_none())
                    .then_some((value, state))
            });
        }
        let value = Self {
            component,
            text,
            original: original.filter(|(value, _)| value.is_clone()),
            references: spans.len(),
            lacks,
        };
        (value, spans)
    }

    /// Pushes the value of a reserved entity to its column.
    #[inline]
    pub(super) fn push(
        &self,
        world: &mut World,
        table: u32,
        entity: Entity,
        target: &dyn Fn(usize) -> Entity,
    ) -> Result<(), String> {
        let Some((original, state)) = &self.original else {
            return self.push_read(world, table, entity, target);
        };
        let exchange =
            |entity: &mut Entity| *entity = placeholder_number(*entity).map_or(*entity, target);
        let exchange = (self.references > 0).then_some(&exchange as &dyn Fn(&mut Entity));
        world.push_unplaced(|storage| {
            original.clone_to(Destination::Column(storage, table), exchange)
        });
        if !state.enabled || state.unknown.is_some() {
            state.clone().apply(world, entity, self.component);
        }
        Ok(())
    }

    fn push_read(
        &self,
        world: &mut World,
        table: u32,
        entity: Entity,
        target: &dyn Fn(usize) -> Entity,
    ) -> Result<(), String> {
        let mut problems = Vec::new();
        let Some((mut value, state)) =
            decode(self.component, &self.text, &ByNumber(target), &mut problems)
        else {
            let errors = problems.iter().filter(|problem| problem.is_error());
            let errors: Vec<&str> = errors.map(Problem::message).collect();
            return Err(format!("{}: {}", self.component, errors.join("; ")));
        };
        world.push_unplaced(|storage| value.store_next(storage, table as usize, 1));
        state.apply(world, entity, self.component);
        Ok(())
    }

    /// Gives a declared entity a clone. Returns `false` if the value has to be read instead.
    #[inline]
    pub fn clone_into(&self, import: &mut Import<'_>, entity: Entity) -> bool {
        let Some((original, state)) = self.original.as_ref().filter(|_| self.references == 0)
        else {
            return false;
        };
        import.add_value(entity, self.component, |values, resolver| {
            if let Some(unknown) = &state.unknown {
                unknown.for_each_string(&mut |text| resolver.mention(text));
            }
            original.clone_to(Destination::Buffer(values), None);
            Some(state.clone())
        });
        true
    }
}
