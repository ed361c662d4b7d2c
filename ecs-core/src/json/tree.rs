//! JSON as a tree whose every node knows its place in the text.
//!
//! The text is the tree's only storage. A level is listed when somebody looks into it, so a large
//! value that is passed on whole costs nothing, and no number loses a digit.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::problem::Problem;
use super::reader::Reader;

/// One value in a JSON text, with its place there.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(crate) source: &'t str,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

/// A member of an object, or an item of an array, whose key is empty.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// With its quotes.
    pub(crate) key: Range<usize>,
    pub(crate) value: Range<usize>,
    has_escapes: bool,
}

pub(crate) type Members = SmallVec<[Member; 6]>;

impl<'t> Node<'t> {
    /// A text that is one value, with no space around it.
    #[inline]
    pub(crate) fn new(source: &'t str) -> Self {
        let (start, end) = (0, source.len());
        Self { source, start, end }
    }

    /// The one value of a text, which may have comments and trailing commas.
    ///
    /// # Errors
    ///
    /// If the text is not one value.
    pub fn parse(source: &'t str) -> Result<Self, Problem> {
        let mut reader = Reader::new(source);
        let span = reader.skip()?;
        reader.end().map(|()| Self::new(source).part(span))
    }

    /// The value that starts at an offset of a text, if a sound one does.
    pub fn at(source: &'t str, offset: usize) -> Option<Self> {
        source.get(offset..)?;
        Some(Self::new(source).part(Reader::at(source, offset).skip().ok()?))
    }

    /// Its bytes in the whole text.
    pub fn span(self) -> Range<usize> {
        self.start..self.end
    }

    /// Its value, if it is a string.
    pub fn string(self) -> Option<Cow<'t, str>> {
        Reader::at(self.source, self.start).string().ok()
    }

    /// The member with this key, or the item with this index.
    pub fn get(self, key: &str) -> Option<Self> {
        let members = self.members().ok()?;
        let member = match self.is_array() {
            true => members.get(key.parse::<usize>().ok()?),
            false => members.iter().find(|it| self.has_key(it, key)),
        };
        Some(self.value(member?))
    }

    /// The value at the end of a path of keys and indices.
    pub fn follow(self, path: &[impl AsRef<str>]) -> Option<Self> {
        path.iter()
            .try_fold(self, |node, key| node.get(key.as_ref()))
    }

    /// The bytes of each key with its quotes, and of its value. An item of an array has an empty key.
    pub fn spans(self) -> Vec<[Range<usize>; 2]> {
        let members = self.members().unwrap_or_default().into_iter();
        members.map(|it| [it.key, it.value]).collect()
    }

    /// Whether two values differ only in spaces, comments, the order of keys and the spelling of numbers and strings.
    pub fn is_same(self, other: Node) -> bool {
        if self.text() == other.text() {
            return true;
        }
        let (mut ours, mut theirs) = (self.children(), other.children());
        if self.is_object() && other.is_object() {
            ours.sort_by(|a, b| a.0.cmp(&b.0));
            theirs.sort_by(|a, b| a.0.cmp(&b.0));
        } else if !(self.is_array() && other.is_array()) {
            // Past 2^53, one float stands for several integers.
            let number = |it: Node| {
                it.text()
                    .parse::<f64>()
                    .ok()
                    .filter(|it| it.abs() < 9e15)
                    .map(f64::to_bits)
            };
            return number(self).is_some_and(|it| number(other) == Some(it))
                || self.string().is_some_and(|it| other.string() == Some(it));
        }
        ours.len() == theirs.len()
            && ours
                .iter()
                .zip(&theirs)
                .all(|(a, b)| a.0 == b.0 && a.1.is_same(b.1))
    }

    /// Another span of the same text.
    #[inline]
    pub(crate) fn part(self, Range { start, end }: Range<usize>) -> Self {
        Self { start, end, ..self }
    }

    /// As it is written.
    #[inline]
    pub fn text(self) -> &'t str {
        &self.source[self.start..self.end]
    }

    /// Whether it is an object.
    #[inline]
    pub fn is_object(self) -> bool {
        self.source.as_bytes().get(self.start) == Some(&b'{')
    }

    /// Whether it is an array.
    #[inline]
    pub fn is_array(self) -> bool {
        self.source.as_bytes().get(self.start) == Some(&b'[')
    }

    /// Empty unless it is an object or an array.
    #[inline]
    pub(crate) fn members(self) -> Result<Members, Problem> {
        let (mut reader, mut members) = (Reader::at(self.source, self.start), Members::new());
        if self.is_object() || self.is_array() {
            reader.items(0, false, |reader, key| {
                let value = reader.skip()?;
                let has_escapes = !matches!(key, Some((Cow::Borrowed(_), _)));
                let key = key.map_or(value.start..value.start, |(_, span)| span);
                members.push(Member {
                    key,
                    value,
                    has_escapes,
                });
                Ok(())
            })?;
        }
        Ok(members)
    }

    #[inline]
    pub(crate) fn key(self, member: &Member) -> Cow<'t, str> {
        let Range { start, end } = member.key;
        match member.has_escapes {
            false => self.source[start + 1..end - 1].into(),
            true if start == end => "".into(),
            true => Reader::at(self.source, start).string().unwrap_or_default(),
        }
    }

    #[inline]
    pub(crate) fn has_key(self, member: &Member, key: &str) -> bool {
        match member.has_escapes {
            false => {
                self.source.as_bytes()[member.key.start + 1..member.key.end - 1] == *key.as_bytes()
            }
            true => self.key(member) == key,
        }
    }

    #[inline]
    pub(crate) fn value(self, member: &Member) -> Self {
        self.part(member.value.clone())
    }

    /// The keys and values of an object, or the items of an array under empty keys.
    pub fn children(self) -> Vec<(Cow<'t, str>, Self)> {
        let members = self.members().unwrap_or_default();
        let child = |member| (self.key(member), self.value(member));
        members.iter().map(child).collect()
    }
}

impl<'t> Reader<'t> {
    /// The value that a later state of this reader has just passed.
    pub(crate) fn node_up_to(mut self, later: &Reader) -> Node<'t> {
        self.token();
        let (start, end) = (self.position(), later.position());
        Node::new(self.slice(0..end)).part(start..end)
    }
}

/// The text of one JSON value, for a [`Patch`](crate::reflect::Patch) to change.
#[derive(Clone, Debug)]
pub struct Tree {
    text: String,
    /// The outermost level, which every patch needs.
    pub(crate) members: Box<[Member]>,
}

impl Tree {
    /// Checks a text's syntax. Spaces and comments around the value are dropped.
    ///
    /// # Errors
    ///
    /// If `json` is not one value.
    pub fn parse(json: &str) -> Result<Self, Problem> {
        Ok(unchecked_tree(Node::parse(json)?.text().to_owned()))
    }

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// Takes a value with no space around it. One whose syntax is broken has no members.
pub fn unchecked_tree(text: String) -> Tree {
    let members = Node::new(&text).members().unwrap_or_default();
    Tree {
        text,
        members: members.into_boxed_slice(),
    }
}

/// Each string in the value at `offset`, keys included, with its own offset. A broken value has none.
pub fn strings_in(text: &str, offset: usize) -> Vec<(usize, Cow<'_, str>)> {
    let (mut strings, mut pending) = (Vec::new(), vec![Node::new(text).part(offset..text.len())]);
    while let Some(node) = pending.pop() {
        if text.as_bytes().get(node.start) == Some(&b'"') {
            strings.extend(
                Reader::at(text, node.start)
                    .string()
                    .map(|it| (node.start, it)),
            );
        }
        for member in &node.members().unwrap_or_default() {
            strings.extend(
                node.is_object()
                    .then(|| (member.key.start, node.key(member))),
            );
            pending.push(node.value(member));
        }
    }
    strings
}
