//! Values that are kept as text, and copied into another layout.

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

    /// JSON's `null`.
    pub fn null() -> Self {
        Self("null".into())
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

    /// Writes a key as it was typed, quotes included.
    pub(crate) fn typed_key(&mut self, key: &str) {
        self.element();
        self.token(key);
        self.colon();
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
            match key {
                Some((_, span)) => self.typed_key(reader.slice(span)),
                None => self.element(),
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
