//! The unknown fields that the decoder cannot see, or cannot place.
//!
//! serde reads a flattened, internally tagged or untagged value from a buffer of its own, and a set puts
//! its items in another order. So the text that was read is compared with what the value writes. A key that
//! only the first has is unknown, if the value stays the same when that key holds nonsense.

mod pairs;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::encode::{Encoder, text_by_bits};
use super::layout::field_index;
use super::layout::shape::Shape;
use super::patch::Guide;
use crate::entity::Entity;
use crate::json::{
    ENABLED_KEY, Node, Problem, Reader, Resolve, Step, UnknownFields, VALUE_KEY, WriteError, clip,
    same_loosely,
};

/// A value that no known field takes without changing.
const NONSENSE: &str = r#"[{"\u0000":0}]"#;

/// How often one value is read again, which keeps the time linear.
const MOST_TRIALS: usize = 256;

type Rereader<'a> = &'a dyn Fn(Reader, &dyn Resolve) -> Option<String>;

/// A value that has just been read.
pub(crate) struct Reading<'a> {
    pub(crate) given: Node<'a>,
    pub(crate) was_buffered: bool,
    pub(crate) write: &'a dyn Fn(&mut Encoder) -> Result<(), WriteError>,
    pub(crate) shape: &'a dyn Fn() -> Arc<Shape>,
    /// Reads another value of the type, and gives what that writes.
    pub(crate) reread: Rereader<'a>,
    pub(crate) refs: &'a dyn Resolve,
}

impl Reading<'_> {
    /// Adds the unseen ones to its `unknown` fields, and ties all to the items and variants that it has now.
    /// A value that cannot be written fails its save, which is the time to say so.
    pub(crate) fn complete(
        &self,
        unknown: &mut Option<Box<UnknownFields>>,
        problems: &mut Vec<Problem>,
    ) {
        let has_set = unknown
            .as_ref()
            .is_some_and(|it| it.any(|it| it.is_unordered));
        if (has_set || self.was_buffered)
            && let Some(written) = text_by_bits(self.write, None)
            && (has_set || !keys(self.given.text()).eq(keys(&written)))
        {
            self.compare(&written, unknown, problems);
        }
        if let Some(unknown) = unknown
            && unknown.any(|it| it.items.is_some() || it.variant.is_some())
        {
            text_by_bits(self.write, Some(unknown));
        }
    }

    #[cold]
    fn compare(
        &self,
        written: &str,
        unknown: &mut Option<Box<UnknownFields>>,
        problems: &mut Vec<Problem>,
    ) {
        let Self {
            given,
            shape,
            reread,
            refs,
            ..
        } = *self;
        let recorder = Recorder(Some(refs), RefCell::default(), RefCell::default());
        let same = reread(Reader::at(given.source, given.start), &recorder).map(sorted_bytes);
        let recorder = Recorder(None, recorder.1, recorder.2);
        let (entities, shape) = (recorder.1.borrow(), shape());
        let names = entities
            .iter()
            .map(|(name, entity)| (entity.to_bits().to_string(), &**name));
        let mut walk = Walk {
            entities: &entities,
            names: names.collect(),
            path: Vec::new(),
            suspects: Vec::new(),
        };
        let guide = Guide::new(Some(&shape), None);
        walk.value(
            [given, Node::new(written)].map(unwrapped),
            guide,
            unknown.as_deref_mut(),
        );

        let is_ignored = |suspects: &[&Suspect]| {
            let (mut text, mut at) = (String::new(), given.start);
            for suspect in suspects {
                text.extend([&given.source[at..suspect.value.start], NONSENSE]);
                at = suspect.value.end;
            }
            text.push_str(&given.source[at..given.end]);
            same.is_some() && reread(Reader::new(&text), &recorder).map(sorted_bytes) == same
        };
        walk.suspects.sort_by_key(|suspect| suspect.value.start);
        walk.suspects
            .dedup_by(|inner, outer| inner.value.start < outer.value.end);
        let mut ignored = Vec::from_iter(&walk.suspects);
        if !ignored.is_empty() && !is_ignored(&ignored) {
            let mut by_key = BTreeMap::<&str, Vec<&Suspect>>::new();
            ignored
                .drain(..)
                .for_each(|suspect| by_key.entry(&suspect.key).or_default().push(suspect));
            ignored.extend(
                by_key
                    .into_values()
                    .take(MOST_TRIALS)
                    .filter(|it| is_ignored(it))
                    .flatten(),
            );
            ignored.sort_by_key(|suspect| suspect.value.start);
        }
        for suspect in ignored {
            suspect.keep(unknown.get_or_insert_default(), refs, problems);
        }
    }
}

/// The keys of a text, at any depth. A comment may add some.
fn keys(text: &str) -> impl Iterator<Item = &str> {
    let colons = memchr::memchr_iter(b':', text.as_bytes());
    colons.filter_map(|at| {
        text[..at]
            .trim_ascii_end()
            .strip_suffix('"')?
            .rsplit('"')
            .next()
    })
}

/// What two texts of one value have in common, though serde may hide that a map has no order.
fn sorted_bytes(text: String) -> Vec<u8> {
    let mut bytes = text.into_bytes();
    bytes.sort_unstable();
    bytes
}

fn unwrapped(component: Node) -> Node {
    let mut members = component.children().into_iter();
    members
        .find(|it| it.0 == VALUE_KEY)
        .map_or(component, |it| it.1)
}

/// Notes what a resolver answers of entities and of prefabs. Without one it gives those answers again, at any offset.
struct Recorder<'a>(
    Option<&'a dyn Resolve>,
    RefCell<HashMap<String, Entity>>,
    RefCell<HashMap<String, Arc<str>>>,
);

impl Resolve for Recorder<'_> {
    fn resolve(&self, name: &str, at: usize) -> Option<Entity> {
        let Some(refs) = self.0 else {
            return self.1.borrow().get(name).copied();
        };
        refs.resolve(name, at)
            .inspect(|&entity| _ = self.1.borrow_mut().insert(name.to_owned(), entity))
    }

    fn prefab(&self, name: &str, at: usize) -> Result<Option<Arc<str>>, Problem> {
        let Some(refs) = self.0 else {
            return Ok(self.2.borrow().get(name).cloned());
        };
        let present = refs.prefab(name, at)?;
        self.2
            .borrow_mut()
            .extend(present.clone().map(|it| (name.to_owned(), it)));
        Ok(present)
    }
}

/// What the unknown fields inside a value depend on.
#[derive(Clone, Copy)]
enum Holder {
    /// Nothing: it is a struct or a tuple.
    Fixed,
    List,
    MaybeEnum,
}

/// A member of the file's text that the value does not write.
struct Suspect<'t> {
    /// The way to its object.
    path: Vec<(Holder, Step<'static>)>,
    key: String,
    key_span: Range<usize>,
    value: Node<'t>,
}

impl Suspect<'_> {
    fn keep(
        &self,
        mut unknown: &mut UnknownFields,
        refs: &dyn Resolve,
        problems: &mut Vec<Problem>,
    ) {
        let raw = Reader::at(self.value.source, self.value.start).raw();
        let Ok(raw) = raw else { return };
        let mut warning = Problem::warning(
            self.key_span.clone(),
            format!("unknown field `{}`", clip(&self.key)),
        )
        .with_path(clip(&self.key));
        for (_, step) in self.path.iter().rev() {
            warning.prefix_path(&match step {
                Step::Name(name) => clip(name),
                Step::Number(nth) => format!("[{nth}]"),
            });
        }
        problems.push(warning);
        for (holder, step) in &self.path {
            match holder {
                Holder::Fixed => {}
                Holder::List => unknown.items = Some(OnceLock::new()),
                Holder::MaybeEnum => unknown.variant = Some(OnceLock::new()),
            }
            unknown = unknown.child_or_new(step);
        }
        refs.mention(&self.key);
        raw.for_each_string(&mut |text| refs.mention(text));
        unknown.variant = Some(OnceLock::new());
        unknown.fields.push((self.key.as_str().into(), raw));
    }
}

/// Follows the given text and the written one side by side.
struct Walk<'a, 't> {
    entities: &'a HashMap<String, Entity>,
    /// The name of each of those by its written form.
    names: HashMap<String, &'a str>,
    path: Vec<(Holder, Step<'static>)>,
    suspects: Vec<Suspect<'t>>,
}

impl<'t> Walk<'_, 't> {
    fn value(
        &mut self,
        [given, written]: [Node<'t>; 2],
        guide: Guide,
        unknown: Option<&mut UnknownFields>,
    ) {
        if given.is_object() && written.is_object() {
            self.object([given, written], guide, unknown);
        } else if given.is_array() && written.is_array() && given.text().contains('{') {
            self.array([given, written], guide, unknown);
        }
    }

    fn inside(
        &mut self,
        step: (Holder, Step<'static>),
        nodes: [Node<'t>; 2],
        guide: Guide,
        outer: Option<&mut UnknownFields>,
    ) {
        let unknown = outer.and_then(|outer| outer.child_mut(&step.1));
        self.path.push(step);
        self.value(nodes, guide, unknown);
        self.path.pop();
    }

    fn array(
        &mut self,
        arrays: [Node<'t>; 2],
        guide: Guide,
        mut unknown: Option<&mut UnknownFields>,
    ) {
        let [given, written] =
            arrays.map(|it| Vec::from_iter(it.children().into_iter().map(|it| it.1)));
        let places = match unknown.as_deref_mut() {
            Some(list) if !list.is_unordered => {
                (0..given.len().min(written.len())).map(Some).collect()
            }
            unknown => {
                let places = pairs::pair(&given, &written, &self.names);
                unknown.into_iter().for_each(|set| set.renumber(&places));
                places
            }
        };
        let holder = if guide.is_tuple() {
            Holder::Fixed
        } else {
            Holder::List
        };
        for (item, place) in given.into_iter().zip(places) {
            if let Some(place) = place {
                let step = (holder, Step::Number(place as u64));
                self.inside(
                    step,
                    [item, written[place]],
                    guide.child("", place),
                    unknown.as_deref_mut(),
                );
            }
        }
    }

    fn object(
        &mut self,
        [given, written]: [Node<'t>; 2],
        guide: Guide,
        mut unknown: Option<&mut UnknownFields>,
    ) {
        let written = written.children();
        let by_key = HashMap::from_iter(written.iter().map(|(key, value)| (&**key, *value)));
        let kept = HashSet::<Box<str>>::from_iter(
            unknown
                .iter()
                .flat_map(|it| &it.fields)
                .map(|it| it.0.clone()),
        );
        let holder = guide.record().map_or(Holder::MaybeEnum, |_| Holder::Fixed);
        for member in &given.members().unwrap_or_default() {
            let (key, value) = (given.key(member), given.value(member));
            if kept.contains(&*key) || key == ENABLED_KEY && self.path.is_empty() {
                continue;
            }
            let entity = self.entities.get(&*key).map(|it| it.to_bits());
            if let Some((bits, &other)) =
                entity.and_then(|it| Some((it, by_key.get(&*it.to_string())?)))
            {
                self.inside(
                    (holder, Step::Number(bits)),
                    [value, other],
                    guide.child("", 0),
                    unknown.as_deref_mut(),
                );
                continue;
            }
            let mut own_keys = written.iter().map(|it| &*it.0).take(MOST_TRIALS);
            let saved_key = match guide.record() {
                Some(record) => field_index(record, &key).map(|nth| record.fields()[nth].name()),
                None if by_key.contains_key(&*key) => Some(&*key),
                None if guide.is_enum() => own_keys.next(),
                None => {
                    let (path, key_span) = (self.path.clone(), member.key.clone());
                    self.suspects.push(Suspect {
                        path,
                        key: key.to_string(),
                        key_span,
                        value,
                    });
                    own_keys.find(|own| same_loosely(own, &key))
                }
            };
            if let Some((saved_key, &other)) =
                saved_key.and_then(|key| Some((key, by_key.get(key)?)))
            {
                let step = (holder, Step::Name(saved_key.to_owned().into()));
                self.inside(
                    step,
                    [value, other],
                    guide.child(saved_key, 0),
                    unknown.as_deref_mut(),
                );
            }
        }
    }
}
