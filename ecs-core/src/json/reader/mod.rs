//! A pull parser for JSON as people type it.

mod number;
mod string;
mod syntax;
mod whole;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use number::{Number, keeps_number_text, non_finite};

use super::problem::Problem;

/// By byte: whether it is a space or a control character, or may start a comment.
static MAY_BE_BLANK: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte <= b' ' {
        table[byte as usize] = true;
        byte += 1;
    }
    table[b'/' as usize] = true;
    table
};

/// The six kinds of JSON value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool,
    /// A number.
    Number,
    /// Text in double quotes.
    String,
    /// A list in square brackets.
    Array,
    /// Keys and values in braces.
    Object,
}

/// A key of an object, and the bytes that it takes with its quotes.
pub(crate) type Key<'a> = (Cow<'a, str>, Range<usize>);

/// Reads JSON text a token at a time, allowing comments and trailing commas.
///
/// After an error, the position is somewhere in the value at fault. To carry on, clone the reader
/// before a value, and [`skip`](Self::skip) it with the clone.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    text: &'a str,
    position: usize,
    /// Whether the last token opened an array or an object, so that no comma is due.
    opened: bool,
}

impl<'a> Reader<'a> {
    /// Reads from the start of `text`.
    pub fn new(text: &'a str) -> Self {
        Self::at(text, 0)
    }

    /// Reads the value at byte `offset` of `text`.
    #[inline]
    pub fn at(text: &'a str, offset: usize) -> Self {
        Self {
            text,
            position: text.floor_char_boundary(offset),
            opened: false,
        }
    }

    /// The byte offset of the next token.
    #[inline]
    pub fn offset(&self) -> usize {
        let mut ahead = self.clone();
        ahead.token();
        ahead.position
    }

    /// The kind of the next value.
    ///
    /// # Errors
    /// Fails if no value starts here.
    #[inline]
    pub fn peek(&mut self) -> Result<Kind, Problem> {
        match self.token() {
            b'"' => Ok(Kind::String),
            b'-' | b'0'..=b'9' => Ok(Kind::Number),
            b'{' => Ok(Kind::Object),
            b'[' => Ok(Kind::Array),
            b'n' if self.at_word("null") => Ok(Kind::Null),
            b't' if self.at_word("true") => Ok(Kind::Bool),
            b'f' if self.at_word("false") => Ok(Kind::Bool),
            _ => Err(self.clone().unexpected("a value")),
        }
    }

    /// Enters an object.
    ///
    /// # Errors
    /// Fails if the next value is something else.
    #[inline]
    pub fn begin_object(&mut self) -> Result<(), Problem> {
        self.open(b'{', "an object")
    }

    /// The next key and its bytes, after which its value must be read. `None` leaves the object.
    ///
    /// # Errors
    /// Fails on broken syntax.
    #[inline]
    pub fn next_key(&mut self) -> Result<Option<Key<'a>>, Problem> {
        if !self.next_item(b'}', "`,` or `}`")? {
            return Ok(None);
        }
        let start = self.key_start()?;
        let key = self.quoted()?;
        let span = start..self.position;
        self.colon()?;
        Ok(Some((key, span)))
    }

    /// Enters an array.
    ///
    /// # Errors
    /// Fails if the next value is something else.
    #[inline]
    pub fn begin_array(&mut self) -> Result<(), Problem> {
        self.open(b'[', "an array")
    }

    /// Whether another element follows, which must then be read. `false` leaves the array.
    ///
    /// # Errors
    /// Fails on broken syntax.
    #[inline(always)]
    pub fn next_element(&mut self) -> Result<bool, Problem> {
        self.next_item(b']', "`,` or `]`")
    }

    /// Reads a string.
    ///
    /// # Errors
    /// Fails if the next value is something else, or is broken.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'a, str>, Problem> {
        if self.token() == b'"' {
            self.quoted()
        } else {
            Err(self.mismatch("a string"))
        }
    }

    /// Reads `true` or `false`.
    ///
    /// # Errors
    /// Fails if the next value is something else.
    #[inline]
    pub fn boolean(&mut self) -> Result<bool, Problem> {
        if self.eat_word("true") {
            Ok(true)
        } else if self.eat_word("false") {
            Ok(false)
        } else {
            Err(self.mismatch("`true` or `false`"))
        }
    }

    /// Checks that only spaces and comments are left.
    ///
    /// # Errors
    /// Fails if anything else is.
    pub fn end(&mut self) -> Result<(), Problem> {
        self.token();
        if self.position == self.text.len() {
            Ok(())
        } else {
            Err(self.clone().unexpected("the end of the text"))
        }
    }

    /// Consumes the next key if it is exactly `name`, which needs no escapes, and gives its offset.
    ///
    /// Keys mostly come in the order in which they were saved, and a guess is quicker to confirm
    /// than a key is to read.
    #[inline(always)]
    pub(crate) fn guessed_key(&mut self, name: &str) -> Option<usize> {
        let mut ahead = self.clone();
        if !ahead.opened {
            (ahead.byte() == b',').then(|| ahead.position += 1)?;
        }
        ahead.token_after_space();
        let (start, end) = (ahead.position, ahead.position + name.len() + 3);
        let [b'"', text @ .., b'"', b':'] = self.text.as_bytes().get(start..end)? else {
            return None;
        };
        (text == name.as_bytes()).then(|| {
            (self.position, self.opened) = (end, false);
            self.position += usize::from(self.byte() == b' ');
            start
        })
    }

    /// Leaves an object, if its closing brace is next.
    #[inline(always)]
    pub(crate) fn leaves_object(&mut self) -> bool {
        let is_end = self.token() == b'}';
        if is_end {
            (self.position, self.opened) = (self.position + 1, false);
        }
        is_end
    }

    /// Consumes a `null`, if that is next.
    #[inline]
    pub(crate) fn null(&mut self) -> bool {
        self.eat_word("null")
    }

    /// The offset just after what has been consumed.
    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// The bytes `span` of the text.
    pub(crate) fn slice(&self, span: Range<usize>) -> &'a str {
        &self.text[span]
    }

    /// A reader of the same text, at another value.
    #[inline]
    pub(crate) fn moved_to(&self, offset: usize) -> Self {
        Self::at(self.text, offset)
    }

    /// Moves to the next token and gives its first byte: 0 at the end, `/` at an unclosed comment.
    #[inline(always)]
    pub(crate) fn token(&mut self) -> u8 {
        const SPACES: u128 = u128::from_le_bytes([b' '; 16]);
        let mut byte = self.byte();
        if !MAY_BE_BLANK[usize::from(byte)] {
            return byte;
        }
        // Indentation is most of a pretty file, so it is measured without a loop.
        if byte == b'\n'
            && let Some([_, line @ ..]) = self.rest().first_chunk::<17>()
        {
            self.position +=
                1 + (u128::from_le_bytes(*line) ^ SPACES).trailing_zeros() as usize / 8;
            byte = self.byte();
        }
        if MAY_BE_BLANK[usize::from(byte)] {
            self.position = after_blanks(self.text, self.position);
            byte = self.byte();
        }
        byte
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.text
            .as_bytes()
            .get(self.position..)
            .unwrap_or_default()
    }

    #[inline(always)]
    fn byte(&self) -> u8 {
        self.text
            .as_bytes()
            .get(self.position)
            .copied()
            .unwrap_or(0)
    }

    /// The next eight bytes, the first one lowest.
    #[inline(always)]
    fn word(&self) -> Option<u64> {
        self.rest().first_chunk().copied().map(u64::from_le_bytes)
    }

    #[inline(always)]
    fn at_word(&self, word: &str) -> bool {
        let after = self.rest().strip_prefix(word.as_bytes());
        after.is_some_and(|after| !after.first().is_some_and(u8::is_ascii_alphanumeric))
    }

    #[inline(always)]
    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.token() == word.as_bytes()[0] && self.at_word(word);
        if found {
            self.position += word.len();
        }
        found
    }

    #[inline]
    fn open(&mut self, bracket: u8, expected: &str) -> Result<(), Problem> {
        if self.token() != bracket {
            return Err(self.mismatch(expected));
        }
        self.pass_bracket();
        Ok(())
    }

    /// Enters the array or object whose opening bracket is the next byte.
    #[inline(always)]
    pub(crate) fn pass_bracket(&mut self) {
        self.position += 1;
        self.opened = true;
    }

    /// Passes the comma before an item, or else the closing bracket.
    #[inline(always)]
    fn next_item(&mut self, close: u8, expected: &str) -> Result<bool, Problem> {
        let mut byte = self.token();
        if !std::mem::take(&mut self.opened) && byte != close {
            if byte != b',' {
                return Err(self.clone().unexpected(expected));
            }
            self.position += 1;
            byte = self.token_after_space();
        }
        if byte == close {
            self.position += 1;
        }
        Ok(byte != close)
    }

    #[inline(always)]
    fn key_start(&mut self) -> Result<usize, Problem> {
        if self.byte() == b'"' {
            Ok(self.position)
        } else {
            Err(self.clone().unexpected("a key in double quotes"))
        }
    }

    #[inline(always)]
    fn colon(&mut self) -> Result<(), Problem> {
        if self.token() != b':' {
            return Err(self.clone().unexpected("`:` after the key"));
        }
        self.position += 1;
        self.token_after_space();
        Ok(())
    }

    /// [`token`](Self::token), for places where a single space is likely.
    #[inline(always)]
    fn token_after_space(&mut self) -> u8 {
        if self.byte() == b' ' {
            self.position += 1;
        }
        self.token()
    }
}

/// The offset after any spaces and closed comments.
#[inline(never)]
fn after_blanks(text: &str, mut offset: usize) -> usize {
    loop {
        offset += match text.as_bytes().get(offset..) {
            Some([b' ', b' ', b' ', b' ', ..]) => 4,
            Some([b' ' | b'\n' | b'\r' | b'\t', ..]) => 1,
            Some([b'/', b'/', rest @ ..]) => {
                2 + text[offset + 2..].find(['\n', '\r']).unwrap_or(rest.len())
            }
            Some([b'/', b'*', ..]) => match text[offset + 2..].find("*/") {
                Some(length) => length + 4,
                None => return offset,
            },
            _ => return offset,
        };
    }
}
