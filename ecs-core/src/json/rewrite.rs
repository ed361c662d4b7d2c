//! Text to text: copying a value in another layout, taking it apart, and merging edits.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::problem::Problem;
use super::reader::{Kind, Reader};
use super::writer::Writer;

/// A JSON value that is known to be valid, kept as it was typed but for spaces and comments.
///
/// Big integers, the spelling of numbers and the order of keys all survive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raw(Box<str>);

impl Raw {
    /// The JSON string that holds `text`.
    pub fn string(text: &str) -> Self {
        let mut writer = Writer::compact();
        writer.string(text);
        Self(writer.finish().into())
    }

    /// The value as compact JSON.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Visits every string in the value, keys included.
    pub(crate) fn for_each_string(&self, visit: &mut dyn FnMut(&str)) {
        let mut offset = 0;
        while let Some(distance) = self.0[offset..].find('"') {
            let mut reader = Reader::at(&self.0, offset + distance);
            let Ok(text) = reader.string() else { return };
            visit(&text);
            offset = reader.offset();
        }
    }
}

impl Reader<'_> {
    /// Reads the next value without interpreting it.
    ///
    /// # Errors
    /// Fails as [`skip`](Self::skip) does, and on a duplicate key.
    pub fn raw(&mut self) -> Result<Raw, Problem> {
        self.raw_at_depth(0)
    }

    /// [`raw`](Self::raw), for a value that already has `depth` brackets around it.
    pub(crate) fn raw_at_depth(&mut self, depth: usize) -> Result<Raw, Problem> {
        let mut writer = Writer::compact();
        writer.copy(self, depth, true)?;
        Ok(Raw(writer.finish().into()))
    }
}

impl Writer {
    /// Writes a value that was read earlier, laid out like the rest.
    pub fn raw(&mut self, raw: &Raw) {
        let copied = self.copy(&mut Reader::new(&raw.0), 0, false);
        copied.expect("a `Raw` has been checked");
    }

    /// Writes the next value of `reader`, with scalars and keys as they were typed. See
    /// [`Reader::items`] for the other parameters.
    pub(crate) fn copy(
        &mut self,
        reader: &mut Reader<'_>,
        depth: usize,
        refuses_duplicates: bool,
    ) -> Result<(), Problem> {
        let kind = reader.peek()?;
        match kind {
            Kind::Array => self.begin_array(),
            Kind::Object => self.begin_object(),
            _ => return reader.skip().map(|span| self.token(reader.slice(span))),
        }
        reader.items(depth, refuses_duplicates, |reader, key| {
            self.element();
            if let Some((_, span)) = key {
                self.token(reader.slice(span));
                self.colon();
            }
            self.copy(reader, depth + 1, refuses_duplicates)
        })?;
        match kind {
            Kind::Array => self.end_array(),
            _ => self.end_object(),
        }
        Ok(())
    }
}

/// One member of an object, or with an empty key, one element of an array.
pub(crate) struct Member<'a> {
    pub(crate) key: Cow<'a, str>,
    /// From the key to the end of the value.
    pub(crate) span: Range<usize>,
    pub(crate) value: &'a str,
}

/// `None` unless the text starts with an array or an object.
pub(crate) fn children(text: &str) -> Option<Vec<Member<'_>>> {
    let mut children = Vec::new();
    let read = Reader::new(text).items(0, false, |reader, key| {
        let value = reader.skip()?;
        let (key, at) = key.unwrap_or(("".into(), value.clone()));
        let (span, value) = (at.start..value.end, &text[value]);
        children.push(Member { key, span, value });
        Ok(())
    });
    read.ok().map(|()| children)
}

/// `None` unless the text starts with an object.
pub(crate) fn members(text: &str) -> Option<Vec<Member<'_>>> {
    (Reader::new(text).token() == b'{').then(|| children(text))?
}

fn by_key<'m>(members: &'m [Member]) -> HashMap<&'m str, &'m str> {
    let pairs = members.iter().map(|member| (&*member.key, member.value));
    pairs.collect()
}

/// `live` with the changes from `before` to `after`. All three are texts of the same writer.
/// Objects merge key by key, and anything else changes whole.
pub(crate) fn merge(before: &str, after: &str, live: &str) -> String {
    if before == after {
        return live.to_owned();
    }
    let [Some(before), Some(after_members), Some(live_members)] =
        [before, after, live].map(members)
    else {
        return after.to_owned();
    };
    let [before, after, live] = [&before, &after_members, &live_members].map(|all| by_key(all));
    let added = after_members.iter().filter(|member| {
        !live.contains_key(&*member.key) && before.get(&*member.key) != Some(&member.value)
    });
    let mut writer = Writer::compact();
    writer.begin_object();
    for Member { key, value, .. } in live_members.iter().chain(added) {
        let value = match (before.get(&**key), after.get(&**key)) {
            (Some(before), Some(after)) => &merge(before, after, value),
            (Some(_), None) => continue,
            (None, after) => *after.unwrap_or(value),
        };
        writer.key(key);
        writer.token(value);
    }
    writer.end_object();
    writer.finish()
}
