//! Reading a whole value at once.

use std::ops::Range;

use serde_json::Value;

use super::number::{Number, keeps_number_text};
use super::{Key, Kind, Reader};
use crate::json::{MAX_DEPTH, Problem};

impl<'a> Reader<'a> {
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
                    self.pass_bracket();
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

    /// Calls `visit` at each item of the next array or object, which has `depth` brackets around
    /// it. `visit` must read the item.
    pub(crate) fn items(
        &mut self,
        depth: usize,
        refuses_duplicates: bool,
        mut visit: impl FnMut(&mut Self, Option<Key<'a>>) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        if depth >= MAX_DEPTH {
            return Err(self.too_deep());
        }
        if self.token() == b'[' {
            self.begin_array()?;
            while self.next_element()? {
                visit(self, None)?;
            }
            return Ok(());
        }
        self.begin_object()?;
        let mut seen = refuses_duplicates.then(foldhash::HashMap::default);
        while let Some((key, span)) = self.next_key()? {
            if let Some(first) = seen
                .as_mut()
                .and_then(|seen| seen.insert(key.clone(), span.clone()))
            {
                return Err(Problem::duplicate(&key, span, first));
            }
            visit(self, Some((key, span)))?;
        }
        Ok(())
    }

    /// Reads the next value as a tree. Floats are correctly rounded.
    ///
    /// # Errors
    /// Fails as [`raw`](Self::raw) does, and on a number too large for an `f64`.
    pub fn value(&mut self) -> Result<Value, Problem> {
        self.tree(0, &mut |number| match number.plain() {
            Some(value) if keeps_number_text() => Ok(Value::Number(value)),
            _ => number.f64().map(Value::from),
        })
    }

    /// [`value`](Self::value), where `other` converts each number that is no 64-bit integer.
    pub(crate) fn tree(
        &mut self,
        depth: usize,
        other: &mut dyn FnMut(Number<'a>) -> Result<Value, Problem>,
    ) -> Result<Value, Problem> {
        let mut tree = match self.peek()? {
            Kind::Null => return self.skip().map(|_| Value::Null),
            Kind::Bool => return self.boolean().map(Value::from),
            Kind::String => return self.string().map(Value::from),
            Kind::Number => {
                let number = self.scan_number()?;
                let unsigned = number.plain::<u64>().map(Value::from);
                let integer = unsigned.or_else(|| number.plain::<i64>().map(Value::from));
                return integer.map_or_else(|| other(number), Ok);
            }
            Kind::Array => Value::Array(Vec::new()),
            Kind::Object => Value::Object(serde_json::Map::new()),
        };
        self.items(depth, true, |reader, key| {
            let item = reader.tree(depth + 1, other)?;
            match (&mut tree, key) {
                (Value::Array(items), _) => items.push(item),
                (object, key) => object[&*key.unwrap_or_default().0] = item,
            }
            Ok(())
        })?;
        Ok(tree)
    }
}
