use std::fmt::Write as _;

/// A comma, a line break, and as much indentation as is ever copied at once.
const BREAK: &str = ",\n                                                                ";

/// Writes JSON text, indented by two spaces, with arrays of scalars on one line.
///
/// Call [`key`](Self::key) before each value of an object and [`element`](Self::element) before
/// each of an array. Calls out of order give broken JSON.
#[derive(Debug, Default)]
pub struct Writer {
    text: String,
    place: Place,
    compact: bool,
}

/// A container inside an array puts that array on several lines, so no stack of these is needed.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    depth: usize,
    /// Whether the open container has no item yet.
    empty: bool,
    /// Whether the open container is an array that is still on one line.
    inline: bool,
}

/// A point to which a [`Writer`] can go back.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    pub(crate) length: usize,
    place: Place,
}

impl Writer {
    /// A writer with no text yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A writer that leaves out all spaces and line breaks.
    pub(crate) fn compact() -> Self {
        Self {
            compact: true,
            ..Self::default()
        }
    }

    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes);
    }

    /// Opens an object.
    #[inline]
    pub fn begin_object(&mut self) {
        self.open('{', false);
    }

    /// Writes a key, whose value must follow.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn key(&mut self, key: &str) {
        self.element();
        self.string(key);
        self.colon();
    }

    /// Closes an object.
    #[inline]
    pub fn end_object(&mut self) {
        self.close('}');
    }

    /// Opens an array.
    #[inline]
    pub fn begin_array(&mut self) {
        self.open('[', true);
    }

    /// Starts an element, whose value must follow.
    #[inline]
    pub fn element(&mut self) {
        let comma = !std::mem::take(&mut self.place.empty);
        if !(self.place.inline || self.compact) {
            self.line_break(comma);
        } else if comma && self.compact {
            self.text.push(',');
        } else if comma {
            self.text.push_str(", ");
        }
    }

    /// Closes an array.
    #[inline]
    pub fn end_array(&mut self) {
        self.close(']');
    }

    /// Writes a string.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn string(&mut self, text: &str) {
        self.text.push('"');
        // No early exit, so that the scan has no branch.
        if text
            .bytes()
            .fold(false, |found, byte| found | needs_escape(byte))
        {
            self.escaped(text);
        } else {
            self.text.push_str(text);
        }
        self.text.push('"');
    }

    /// Writes `true` or `false`.
    #[inline]
    pub fn boolean(&mut self, value: bool) {
        self.token(if value { "true" } else { "false" });
    }

    /// Writes a whole number.
    #[inline]
    pub fn unsigned(&mut self, value: u64) {
        self.token(itoa::Buffer::new().format(value));
    }

    /// How many bytes have been written.
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Whether nothing has been written.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The text.
    pub fn finish(self) -> String {
        self.text
    }

    /// Writes a scalar that is already JSON.
    #[inline]
    pub(crate) fn token(&mut self, token: &str) {
        self.text.push_str(token);
    }

    /// Writes again a value that this writer produced at the same depth.
    pub(crate) fn again(&mut self, value: &str) {
        if value.starts_with(['{', '[']) {
            self.leave_line();
        }
        self.token(value);
    }

    #[inline]
    pub(crate) fn bookmark(&self) -> Bookmark {
        Bookmark {
            length: self.text.len(),
            place: self.place,
        }
    }

    /// The text from byte `start`, which may begin with indentation.
    pub(crate) fn since(&self, start: usize) -> &str {
        &self.text[start..]
    }

    /// Takes back all that was written after `bookmark`.
    pub(crate) fn rewind(&mut self, bookmark: Bookmark) {
        self.place = bookmark.place;
        self.text.truncate(bookmark.length);
    }

    /// Breaks the line now if this is an array on one line, as a container inside it would.
    #[inline]
    fn leave_line(&mut self) {
        if std::mem::take(&mut self.place.inline) && !self.compact {
            if self.text.ends_with(' ') {
                self.text.pop();
            }
            self.line_break(false);
        }
    }

    #[inline]
    fn open(&mut self, bracket: char, inline: bool) {
        self.leave_line();
        self.text.push(bracket);
        self.place = Place {
            depth: self.place.depth + 1,
            empty: true,
            inline,
        };
    }

    #[inline]
    fn close(&mut self, bracket: char) {
        let closed = self.place;
        self.place = Place {
            depth: closed.depth.saturating_sub(1),
            empty: false,
            inline: false,
        };
        if !(closed.empty || closed.inline || self.compact) {
            self.line_break(false);
        }
        self.text.push(bracket);
    }

    #[inline]
    pub(super) fn colon(&mut self) {
        if self.compact {
            self.text.push(':');
        } else {
            self.text.push_str(": ");
        }
    }

    #[inline]
    fn line_break(&mut self, comma: bool) {
        let end = 2 + 2 * self.place.depth;
        if end <= 32 {
            // Copying a constant length and cutting it back is quicker than a call to `memcpy`.
            let length = self.text.len() + end - usize::from(!comma);
            self.text
                .push_str(if comma { &BREAK[..32] } else { &BREAK[1..33] });
            self.text.truncate(length);
        } else {
            self.long_line_break(comma, end);
        }
    }

    fn long_line_break(&mut self, comma: bool, end: usize) {
        self.text
            .push_str(&BREAK[usize::from(!comma)..end.min(BREAK.len())]);
        self.text
            .extend(std::iter::repeat_n(' ', end.saturating_sub(BREAK.len())));
    }

    #[cold]
    fn escaped(&mut self, text: &str) {
        for c in text.chars() {
            match c {
                '"' => self.text.push_str("\\\""),
                '\\' => self.text.push_str(r"\\"),
                '\n' => self.text.push_str(r"\n"),
                '\r' => self.text.push_str(r"\r"),
                '\t' => self.text.push_str(r"\t"),
                '\0'..' ' => {
                    // Writing to a `String` cannot fail.
                    let _ = write!(self.text, r"\u{:04x}", u32::from(c));
                }
                _ => self.text.push(c),
            }
        }
    }
}

#[inline]
fn needs_escape(byte: u8) -> bool {
    (byte < b' ') | (byte == b'"') | (byte == b'\\')
}
