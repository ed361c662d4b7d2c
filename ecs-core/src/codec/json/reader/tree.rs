//! Reading a whole value at once.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use super::{Key, Kind, Reader, keeps_number_text};
use crate::codec::json::{MAX_DEPTH, Problem, Raw};

/// The keys that an object has had so far.
#[derive(Default)]
struct Keys<'a>(foldhash::HashMap<Cow<'a, str>, Range<usize>>);

impl<'a> Keys<'a> {
    fn admit(&mut self, (key, span): &Key<'a>) -> Result<(), Problem> {
        match self.0.insert(key.clone(), span.clone()) {
            Some(first) => Err(Problem::duplicate(key, span.clone(), first)),
            None => Ok(()),
        }
    }
}

impl Reader<'_> {
    /// Passes the next value, and gives the bytes that it takes.
    ///
    /// # Errors
    /// Fails on broken syntax, and on nesting past [`MAX_DEPTH`].
    pub fn skip(&mut self) -> Result<Range<usize>, Problem> {
        // A local copy stays in registers, as long as only clones of it go to the cold paths.
        let mut reader = self.clone();
        reader.token();
        let start = reader.position;
        let result = reader.skip_value();
        *self = reader;
        result.map(|()| start..self.position)
    }

    #[inline(always)]
    fn skip_value(&mut self) -> Result<(), Problem> {
        const _: () = assert!(MAX_DEPTH < u128::BITS as usize);
        // A bit for each open bracket, set for an object, below a leading one.
        let mut open = 1_u128;
        loop {
            match self.byte() {
                b'"' => self.skip_quoted()?,
                b'-' | b'0'..=b'9' => _ = self.scan_number()?,
                b'{' | b'[' if open >> MAX_DEPTH != 0 => return Err(self.clone().too_deep()),
                bracket @ (b'{' | b'[') => {
                    open = open << 1 | u128::from(bracket == b'{');
                    self.position += 1;
                    self.opened = true;
                }
                _ if self.eat_word("true") || self.eat_word("false") || self.null() => {}
                _ => return Err(self.clone().unexpected("a value")),
            }
            loop {
                if open == 1 {
                    return Ok(());
                } else if open & 1 == 0 {
                    if self.next_element()? {
                        break;
                    }
                } else if self.next_item(b'}', "`,` or `}`")? {
                    self.key_start()?;
                    self.skip_quoted()?;
                    self.colon()?;
                    break;
                }
                open >>= 1;
            }
        }
    }

    /// Reads the next value without interpreting it.
    ///
    /// # Errors
    /// Fails as [`skip`](Self::skip) does, and on a duplicate key.
    pub fn raw(&mut self) -> Result<Raw, Problem> {
        self.raw_at_depth(0)
    }

    /// [`raw`](Self::raw), for a value that already has `depth` brackets around it.
    pub(in crate::codec::json) fn raw_at_depth(&mut self, depth: usize) -> Result<Raw, Problem> {
        let mut text = String::new();
        self.copy(depth, &mut text)?;
        Ok(Raw(text.into()))
    }

    fn copy(&mut self, depth: usize, out: &mut String) -> Result<(), Problem> {
        let close = match self.peek_at_depth(depth)? {
            Kind::Array => {
                self.begin_array()?;
                out.push('[');
                while self.next_element()? {
                    self.copy(depth + 1, out)?;
                    out.push(',');
                }
                ']'
            }
            Kind::Object => {
                self.begin_object()?;
                out.push('{');
                let mut keys = Keys::default();
                while let Some(key) = self.next_key()? {
                    keys.admit(&key)?;
                    out.push_str(&self.text[key.1]);
                    out.push(':');
                    self.copy(depth + 1, out)?;
                    out.push(',');
                }
                '}'
            }
            _ => {
                let span = self.skip()?;
                out.push_str(&self.text[span]);
                return Ok(());
            }
        };
        if out.ends_with(',') {
            out.pop();
        }
        out.push(close);
        Ok(())
    }

    /// Reads the next value as a tree. Floats are correctly rounded.
    ///
    /// # Errors
    /// Fails as [`raw`](Self::raw) does, and on a number too large for an `f64`.
    pub fn value(&mut self) -> Result<Value, Problem> {
        self.value_at_depth(0)
    }

    fn value_at_depth(&mut self, depth: usize) -> Result<Value, Problem> {
        Ok(match self.peek_at_depth(depth)? {
            Kind::Null => self.skip().map(|_| Value::Null)?,
            Kind::Bool => self.boolean()?.into(),
            Kind::String => self.string()?.into(),
            Kind::Number => {
                let number = self.scan_number()?;
                if let Some(value) = number.plain::<u64>() {
                    value.into()
                } else if let Some(value) = number.plain::<i64>() {
                    value.into()
                } else if keeps_number_text()
                    && let Some(value) = number.plain()
                {
                    Value::Number(value)
                } else {
                    number.f64()?.into()
                }
            }
            Kind::Array => {
                self.begin_array()?;
                let mut items = Vec::new();
                while self.next_element()? {
                    items.push(self.value_at_depth(depth + 1)?);
                }
                Value::Array(items)
            }
            Kind::Object => {
                self.begin_object()?;
                let (mut keys, mut entries) = (Keys::default(), serde_json::Map::new());
                while let Some(key) = self.next_key()? {
                    keys.admit(&key)?;
                    entries.insert(key.0.into_owned(), self.value_at_depth(depth + 1)?);
                }
                Value::Object(entries)
            }
        })
    }

    fn peek_at_depth(&mut self, depth: usize) -> Result<Kind, Problem> {
        match self.peek()? {
            Kind::Array | Kind::Object if depth >= MAX_DEPTH => Err(self.too_deep()),
            kind => Ok(kind),
        }
    }
}
