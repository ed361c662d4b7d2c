//! Following a type's shape through a value as somebody has written it, and changing that value.

use ecs_core::reflect::{Node, Operation};
use ecs_core::scene_support::{ENABLED_KEY, VALUE_KEY};
use ecs_core::schema::Shape;

use super::text::{New, Text, nested};

/// The shape of one value, if a type claims it, and the shapes around it.
#[derive(Clone, Default)]
pub(super) struct Guide<'s> {
    pub shape: Option<&'s Shape>,
    around: Vec<&'s Shape>,
}

/// How far a path leads into a value.
pub(super) struct Reached<'s, 't> {
    /// The keys that were found, as the value spells them.
    pub keys: Vec<String>,
    pub node: Node<'t>,
    pub guide: Guide<'s>,
}

/// A component without the object that holds it beside `_enabled`.
pub(super) fn unwrapped(node: Node) -> Node {
    node.get(VALUE_KEY).unwrap_or(node)
}

/// That object.
pub(super) fn wrapped(flag: &str, value: Node) -> String {
    format!(
        r#"{{ "{ENABLED_KEY}": {flag}, "{VALUE_KEY}": {} }}"#,
        value.text()
    )
}

impl<'s> Guide<'s> {
    pub fn new(shape: Option<&'s Shape>) -> Self {
        Self::default().enter(shape)
    }

    fn enter(&self, shape: Option<&'s Shape>) -> Self {
        let is_named = |name: &str, shape: &Shape| match shape {
            Shape::Record(it) => it.name() == name,
            Shape::Enum(it) => it.name() == name,
            _ => false,
        };
        let shape = match shape {
            Some(Shape::Option(inner)) => return self.enter(Some(inner)),
            Some(Shape::Recursive(name)) => self
                .around
                .iter()
                .copied()
                .rfind(|it| is_named(name, it))
                .or(shape),
            _ => shape,
        };
        Self {
            shape,
            around: self.around.iter().copied().chain(shape).collect(),
        }
    }

    pub fn child(&self, key: &str) -> Self {
        self.enter(self.shape.and_then(|shape| match shape {
            Shape::Record(record) => Some(record.field(key)?.shape()),
            Shape::Enum(choice) => choice.variant(key)?.data(),
            Shape::Tuple(fields) => Some(fields.get(key.parse::<usize>().ok()?)?.shape()),
            Shape::Map { value, .. } | Shape::List(value) => Some(value),
            _ => Some(&Shape::Any),
        }))
    }

    /// Whether an override gives only some of the value's members.
    pub fn merges(&self, node: Node) -> bool {
        node.is_object() && matches!(self.shape, None | Some(Shape::Record(_)))
    }

    /// The spelling that a save has.
    pub fn spelt<'k>(&self, key: &'k str) -> &'k str
    where
        's: 'k,
    {
        match self.shape {
            Some(Shape::Record(record)) => record.field(key).map_or(key, |it| it.name()),
            Some(Shape::Enum(choice)) => choice.variant(key).map_or(key, |it| it.name()),
            _ => key,
        }
    }

    pub fn are_other_variants(&self, a: Node, b: Node) -> bool {
        let variant = |node: Node| {
            node.children()
                .into_iter()
                .find(|it| it.0 != ENABLED_KEY)
                .map(|it| self.spelt(&it.0).to_owned())
        };
        matches!(self.shape, Some(Shape::Enum(_))) && variant(a) != variant(b)
    }

    /// The number, the key and the value of the member that a key or an index means.
    pub fn find<'t>(&self, node: Node<'t>, key: &str) -> Option<(usize, String, Node<'t>)> {
        let children = node.children();
        let (nth, key) = match node.is_array() {
            true => (key.parse().ok()?, key),
            false => children
                .iter()
                .map(|it| &*it.0)
                .enumerate()
                .find(|it| self.spelt(it.1) == self.spelt(key))?,
        };
        Some((nth, key.to_owned(), children.get(nth)?.1))
    }

    pub fn follow<'t>(&self, node: Node<'t>, path: &[String]) -> Reached<'s, 't> {
        let mut reached = Reached {
            keys: Vec::new(),
            node: unwrapped(node),
            guide: self.clone(),
        };
        for key in path {
            let Some((_, key, node)) = reached.guide.find(reached.node, key) else {
                break;
            };
            (reached.node, reached.guide) = (node, reached.guide.child(&key));
            reached.keys.push(key);
        }
        reached
    }

    pub fn get<'t>(&self, node: Node<'t>, path: &[String]) -> Option<Node<'t>> {
        let reached = self.follow(node, path);
        (reached.keys.len() == path.len()).then_some(reached.node)
    }

    /// How many keys of a path lead to the first value that an override replaces whole.
    pub fn unit(&self, node: Node, path: &[String]) -> usize {
        let is_whole = |&length: &usize| {
            let reached = self.follow(node, &path[..length]);
            !reached.guide.merges(reached.node)
        };
        (0..path.len()).find(is_whole).unwrap_or(path.len())
    }

    /// The paths of the values that an override replaces whole, from `path` down.
    pub fn units(&self, node: Node, path: Vec<String>) -> Vec<Vec<String>> {
        let children = node.children();
        if !self.merges(node) || children.is_empty() {
            return vec![path];
        }
        let below = |(key, value): &(std::borrow::Cow<str>, Node)| {
            self.child(key)
                .units(*value, [&path[..], &[key.to_string()]].concat())
        };
        children.iter().flat_map(below).collect()
    }

    /// Changes the component at an offset. `None` if the path leads nowhere.
    pub fn write(
        &self,
        text: &mut Text,
        at: usize,
        path: &[String],
        operation: Operation,
    ) -> Option<()> {
        self.operate(text, at, path, operation)?;
        // An empty map has to be spelt out, or it would be the inherited one.
        if self.is_flag_alone(text.node(at)) {
            text.insert(at, 1, Some(VALUE_KEY), New::Json("{}"));
        }
        Some(())
    }

    /// Whether a component that is no struct is written as an object with only `_enabled`, and so gives no value.
    pub fn is_flag_alone(&self, node: Node) -> bool {
        !self.merges(node) && node.get(ENABLED_KEY).is_some() && node.children().len() == 1
    }

    fn operate(
        &self,
        text: &mut Text,
        at: usize,
        path: &[String],
        operation: Operation,
    ) -> Option<()> {
        let root = text.node(at);
        let Some((key, above)) = path.split_last() else {
            let Operation::Set(json) = operation else {
                return None;
            };
            let (new, is_wrapped) = (Node::parse(json).ok()?, root.get(VALUE_KEY).is_some());
            match root.get(ENABLED_KEY) {
                _ if is_wrapped => self.assign(text, unwrapped(root).span().start, unwrapped(new)),
                Some(flag) if !new.is_object() => {
                    text.replace(at, New::Json(&wrapped(flag.text(), new)));
                }
                _ => self.assign(text, at, new),
            }
            return Some(());
        };
        let Reached { keys, node, guide } = self.follow(root, above);
        let (at, is_there) = (node.span().start, keys.len() == above.len());
        let found = guide
            .find(node, key)
            .filter(|_| is_there)
            .map(|it| (it.0, it.2.span().start));
        match (operation, found) {
            (Operation::Set(json), Some((_, value))) => {
                guide
                    .child(key)
                    .assign(text, value, Node::parse(json).ok()?)
            }
            (Operation::Remove, Some((nth, _))) => text.remove(at, nth),
            (Operation::Insert(json), _) if is_there && node.is_array() => {
                text.insert(at, key.parse().ok()?, None, New::Json(json))
            }
            (Operation::Set(json) | Operation::Insert(json), None) if node.is_object() => {
                let (key, rest) = path[keys.len()..].split_first()?;
                let nth = guide.place(node, key);
                text.insert(
                    at,
                    nth,
                    Some(guide.spelt(key)),
                    New::Json(&nested(rest, json)),
                );
            }
            _ => return None,
        }
        Some(())
    }

    /// Where a new member goes: a field among its neighbours in the type, and anything else last.
    fn place(&self, node: Node, key: &str) -> usize {
        let rank = |key: &str| match self.shape {
            Some(Shape::Record(record)) => record
                .fields()
                .iter()
                .position(|it| it.name() == self.spelt(key)),
            _ => None,
        };
        let keys = node.children();
        rank(key)
            .and_then(|own| keys.iter().position(|it| rank(&it.0) > Some(own)))
            .unwrap_or(keys.len())
    }

    /// Makes the value at an offset equal to `new`, and changes only the parts that differ.
    pub fn assign(&self, text: &mut Text, at: usize, new: Node) {
        let old = text.node(at);
        let (olds, news) = (old.children(), new.children());
        // For each old member, its offset and what becomes of it. Then the new ones, and their place.
        let mut pairs: Vec<(usize, String, Option<Node>)> = Vec::new();
        let (added, place);
        if old.is_same(new) {
            return;
        } else if old.is_object() && new.is_object() {
            let wanted = foldhash::HashMap::from_iter(
                news.iter().map(|(key, value)| (self.spelt(key), *value)),
            );
            let had = foldhash::HashSet::from_iter(olds.iter().map(|it| self.spelt(&it.0)));
            pairs.extend(olds.iter().map(|(key, value)| {
                (
                    value.span().start,
                    key.to_string(),
                    wanted.get(self.spelt(key)).copied(),
                )
            }));
            (added, place) = (
                Vec::from_iter(news.iter().filter(|it| !had.contains(self.spelt(&it.0)))),
                olds.len(),
            );
        } else if old.is_array() && new.is_array() {
            let same_end = olds
                .iter()
                .rev()
                .zip(news.iter().rev())
                .take_while(|(a, b)| a.1.is_same(b.1))
                .count();
            let (olds, news) = (
                &olds[..olds.len() - same_end],
                &news[..news.len() - same_end],
            );
            pairs.extend(olds.iter().enumerate().map(|(nth, it)| {
                (
                    it.1.span().start,
                    nth.to_string(),
                    news.get(nth).map(|it| it.1),
                )
            }));
            (added, place) = (news.iter().skip(olds.len()).collect(), olds.len());
        } else {
            return text.replace(at, New::Json(new.text()));
        }
        for (nth, (key, value)) in (place..).zip(added) {
            text.insert(
                at,
                nth,
                new.is_object().then_some(key),
                New::Json(value.text()),
            );
        }
        for (nth, (offset, key, value)) in pairs.into_iter().enumerate().rev() {
            match value {
                Some(value) => self.child(&key).assign(text, offset, value),
                None if key == ENABLED_KEY => {}
                None => text.remove(at, nth),
            }
        }
    }
}
