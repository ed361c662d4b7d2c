//! The fields of a derived type, matched against its layout.

use serde::de::value::U64Deserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, MapAccess};
use smallvec::SmallVec;

use super::error::{items, missing_field};
use super::unknown::Unknown;
use super::{DecodeError, Decoder, Mark, Segment, null_means_default};
use crate::codec::layout::{FieldSource, Layout, Style, Variant, find};
use crate::json::{MAX_WRAPPERS, Problem, Step};

/// No key starts at offset 0, since its object's brace comes first.
const UNSEEN: usize = 0;

/// Reads a struct or a variant of any style, field by field.
pub(crate) struct Members<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    body: &'static Variant,
    variant: usize,
    /// How the text still to be read is laid out. `Unit` if there is none.
    style: Style,
    tag: Tag,
    /// Whether a visitor has yet to be told the variant.
    variant_is_due: bool,
    start: Mark,
    /// The offset of each field's key, once met. It is short while `is_in_order`, and empty unless
    /// this is a record.
    keys: SmallVec<[usize; 8]>,
    /// One more than the index of the last field met.
    next: usize,
    /// Whether this is a record whose keys have all been guessed so far.
    is_in_order: bool,
    unknown: Unknown<'de>,
    failed: bool,
    closed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Tag {
    None,
    /// The variant's name alone.
    Bare,
    /// An object with the variant's name as its key.
    Key,
}

impl<'de> Decoder<'de> {
    /// Starts on a derived type. If `variant` is given, the text has no tag.
    #[inline]
    pub(crate) fn members(
        &mut self,
        layout: &'static Layout,
        variant: Option<usize>,
    ) -> Result<Members<'_, 'de>, DecodeError> {
        let start = self.mark();
        let (variant, tag) = match variant {
            None if layout.is_enum => match self.variant(layout.variants, layout.names)? {
                (variant, true) => (variant, Tag::Key),
                (variant, false) => (variant, Tag::Bare),
            },
            _ => (variant.unwrap_or(0), Tag::None),
        };
        let body = &layout.variants[variant];
        let style = match self.open_body(body, tag) {
            Ok(style) => style,
            Err(error) if tag == Tag::None => return Err(error),
            Err(error) => {
                self.recover(start, Some(error), Segment::Name(body.name));
                return Err(DecodeError::LOGGED);
            }
        };
        Ok(Members {
            decoder: self,
            body,
            variant,
            style,
            tag,
            variant_is_due: layout.is_enum,
            start,
            keys: SmallVec::new(),
            next: 0,
            is_in_order: style == Style::Record && body.has_plain_names,
            unknown: Unknown::default(),
            failed: false,
            closed: false,
        })
    }

    #[inline]
    fn open_body(&mut self, body: &Variant, tag: Tag) -> Result<Style, DecodeError> {
        let start = self.mark().start;
        match body.style {
            _ if tag == Tag::Bare => Ok(Style::Unit),
            Style::Unit if self.reader.null() => Ok(Style::Unit),
            Style::Record
                if self.reader.token() == b'n'
                    && self.depth == 0
                    && !body.fields.iter().any(|field| field.required)
                    && self.reader.null() =>
            {
                self.problems.push(null_means_default(start));
                Ok(Style::Unit)
            }
            Style::Unit | Style::Record => self.enter(b'{', "an object").map(|()| Style::Record),
            Style::Tuple => self.enter(b'[', "an array").map(|()| Style::Tuple),
            Style::Newtype if self.wrappers >= MAX_WRAPPERS => Err(self.reader.too_deep().into()),
            Style::Newtype => Ok(Style::Newtype),
        }
    }
}

impl<'de> Members<'_, 'de> {
    #[inline]
    pub(crate) fn variant(&self) -> usize {
        self.variant
    }

    /// Reads to the end of the value, for a caller that had no field to ask for.
    #[inline]
    pub(crate) fn finish(&mut self) -> Result<(), DecodeError> {
        while !self.closed && self.next_field()?.is_some() {
            self.decoder.pass_next();
        }
        Ok(())
    }

    /// The next field of a record whose fields have all come in order so far, if it does too.
    #[inline(always)]
    fn guess_field(&mut self) -> Option<usize> {
        let index = self.next;
        let name = self.body.names.get(index).filter(|_| self.is_in_order)?;
        self.keys.push(self.decoder.reader.guessed_key(name)?);
        self.next += 1;
        Some(index)
    }

    /// Any next field, or the end.
    #[inline(never)]
    fn search_field(&mut self) -> Result<Option<usize>, DecodeError> {
        let is_whole = std::mem::take(&mut self.is_in_order) && self.next == self.body.names.len();
        let index = match self.style {
            _ if self.closed => return Ok(None),
            _ if is_whole && self.decoder.leaves_object() => None,
            Style::Record => self.next_keyed()?,
            Style::Tuple => self.next_in_order()?,
            Style::Newtype => (self.next == 0).then_some(0),
            Style::Unit => None,
        };
        match index {
            Some(index) => self.next = index + 1,
            None if is_whole => self.close()?,
            None => {
                self.check_required();
                self.close()?;
            }
        }
        Ok(index)
    }

    #[inline(never)]
    fn next_keyed(&mut self) -> Result<Option<usize>, DecodeError> {
        let fields = self.body.fields;
        self.keys.resize(fields.len(), UNSEEN);
        if self.body.has_plain_names
            && self.keys.get(self.next) == Some(&UNSEEN)
            && let Some(start) = self.decoder.reader.guessed_key(fields[self.next].name)
        {
            self.keys[self.next] = start;
            return Ok(Some(self.next));
        }
        while let Some(key) = self.decoder.next_key()? {
            let Some(index) = find(fields, &key.0) else {
                self.failed |= !self.unknown.keep(self.decoder, key, self.body.names);
                continue;
            };
            if self.keys[index] == UNSEEN {
                self.keys[index] = key.1.start;
                return Ok(Some(index));
            }
            let first = self.decoder.reader.moved_to(self.keys[index]).skip()?;
            self.decoder.duplicate(key, first);
            self.failed = true;
        }
        Ok(None)
    }

    #[inline(never)]
    fn next_in_order(&mut self) -> Result<Option<usize>, DecodeError> {
        let length = self.body.fields.len();
        if self.next < length {
            return Ok(self.decoder.next_element()?.then_some(self.next));
        }
        let surplus = self.decoder.pass_elements()?;
        if surplus > 0 {
            self.wrong_length(length + surplus);
        }
        Ok(None)
    }

    #[inline(never)]
    fn check_required(&mut self) {
        let absent = |index: usize| {
            self.keys
                .get(index)
                .map_or(index >= self.next, |&key| key == UNSEEN)
        };
        let fields = self.body.fields.iter().enumerate();
        let mut missing = fields.filter(|&(index, field)| field.required && absent(index));
        if let Some(first) = missing.next() {
            let names = [first]
                .into_iter()
                .chain(missing)
                .map(|(_, field)| field.name);
            self.report_missing(names.collect());
        }
    }

    #[inline(always)]
    fn close(&mut self) -> Result<(), DecodeError> {
        self.closed = true;
        self.decoder.unknown = self.unknown.take();
        if self.tag != Tag::None {
            let (first, has_data) = (self.start.problems, self.tag == Tag::Key);
            self.failed |= !self
                .decoder
                .leave_variant(first, self.body.name, has_data)?;
        }
        if self.failed {
            Err(DecodeError::LOGGED)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn report_missing(&mut self, names: Vec<&str>) {
        self.failed = true;
        let start = self.start.start;
        if self.tag == Tag::Bare {
            let span = start..self.decoder.reader.position();
            self.decoder
                .problems
                .push(super::variant::needs_data(span, self.body.name));
        } else if self.style == Style::Tuple {
            self.wrong_length(self.next);
        } else {
            let problems = names
                .into_iter()
                .map(|name| missing_field(start..start + 1, name));
            self.decoder.problems.extend(problems);
        }
    }

    #[cold]
    fn wrong_length(&mut self, found: usize) {
        self.failed = true;
        let message = format!("expected {}, found {found}", items(self.body.fields.len()));
        let span = self.start.start..self.decoder.reader.position();
        self.decoder.problems.push(Problem::error(span, message));
    }

    /// Reads the current field. `None` if it failed, or is a `null` that means its default.
    #[inline]
    fn read<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Option<S::Value> {
        let mark = self.decoder.mark();
        let wrapper = usize::from(self.style == Style::Newtype);
        self.decoder.wrappers += wrapper;
        let result = seed.deserialize(&mut *self.decoder);
        self.decoder.wrappers -= wrapper;
        match result {
            Ok(value) if self.decoder.is_clean(mark) => Some(value),
            Ok(value) => {
                self.recover(mark, None);
                Some(value)
            }
            Err(error) => {
                self.recover(mark, Some(error));
                None
            }
        }
    }

    #[cold]
    fn recover(&mut self, mark: Mark, mut error: Option<DecodeError>) {
        let index = self.next - 1;
        let field = &self.body.fields[index];
        if error.is_some() && !field.required && self.decoder.is_null_at(mark.start) {
            self.decoder.problems.truncate(mark.problems);
            self.decoder.problems.push(null_means_default(mark.start));
            self.decoder.pass(mark);
            error = None;
        }
        self.failed |= error.is_some();
        let (segment, step) = match self.style {
            Style::Record => (
                Segment::Name(field.name),
                Some(Step::Name(field.name.into())),
            ),
            Style::Tuple => (Segment::Index(index), Some(Step::Number(index as u64))),
            Style::Newtype | Style::Unit => (Segment::None, None),
        };
        let unknown = self.decoder.recover(mark, error, segment);
        match step {
            Some(step) => self.unknown.add_child(step, unknown),
            None => self.unknown.inherit(unknown),
        }
    }
}

impl<'de> FieldSource<'de> for Members<'_, 'de> {
    type Error = DecodeError;

    fn next_field(&mut self) -> Result<Option<usize>, DecodeError> {
        match self.guess_field() {
            Some(index) => Ok(Some(index)),
            None => self.search_field(),
        }
    }

    #[inline]
    fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, DecodeError> {
        Ok(self.read(std::marker::PhantomData))
    }
}

/// The same, for a `Data` type that is reached through serde: see `channels::with_layout`.
impl<'de> MapAccess<'de> for Members<'_, 'de> {
    type Error = DecodeError;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, DecodeError> {
        let index = match std::mem::take(&mut self.variant_is_due) {
            true => Some(self.variant),
            false => self.next_field()?,
        };
        index
            .map(|index| seed.deserialize(U64Deserializer::new(index as u64)))
            .transpose()
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, DecodeError> {
        self.read(seed).ok_or(DecodeError::LOGGED)
    }
}
