use std::borrow::Cow;

use super::Reader;
use crate::json::Problem;

impl<'a> Reader<'a> {
    /// Reads the string whose opening quote is the next byte.
    #[inline(always)]
    pub(super) fn quoted(&mut self) -> Result<Cow<'a, str>, Problem> {
        let start = self.position;
        self.position += 1;
        if self.pass_plain_text() == b'"' {
            self.position += 1;
            Ok(Cow::Borrowed(&self.text[start + 1..self.position - 1]))
        } else {
            self.unescape(start).map(Cow::Owned)
        }
    }

    /// Checks and passes the string whose opening quote is the next byte.
    #[inline(always)]
    pub(super) fn skip_quoted(&mut self) -> Result<(), Problem> {
        let start = self.position;
        self.position += 1;
        if self.pass_plain_text() == b'"' {
            self.position += 1;
            Ok(())
        } else {
            let mut slow = self.clone();
            let result = slow.unescape(start).map(drop);
            self.position = slow.position;
            result
        }
    }

    /// Moves to the next quote, backslash or control character, and gives it.
    #[inline(always)]
    fn pass_plain_text(&mut self) -> u8 {
        const ONES: u64 = u64::MAX / 255;
        // Sets the top bit of the first byte below `limit`, and of none before it.
        let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
        let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        while let Some(word) = self.word() {
            let found = (below(word, b' ') | equal(word, b'"') | equal(word, b'\\')) & (ONES << 7);
            if found != 0 {
                self.position += found.trailing_zeros() as usize / 8;
                return self.byte();
            }
            self.position += 8;
        }
        while !matches!(self.byte(), b'"' | b'\\' | 0..b' ') {
            self.position += 1;
        }
        self.byte()
    }

    /// Finishes the string that began at `start`, from its first special byte.
    #[cold]
    fn unescape(&mut self, start: usize) -> Result<String, Problem> {
        let mut text = self.text[start + 1..self.position].to_owned();
        loop {
            match self.byte() {
                b'"' => {
                    self.position += 1;
                    return Ok(text);
                }
                b'\\' => text.push(self.escape()?),
                _ => return Err(self.broken_string(start)),
            }
            let run = self.position;
            self.pass_plain_text();
            text.push_str(&self.text[run..self.position]);
        }
    }

    fn escape(&mut self) -> Result<char, Problem> {
        let start = self.position;
        let escaped = match self.rest().get(1) {
            Some(&byte @ (b'"' | b'\\' | b'/')) => char::from(byte),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'u') => return self.unicode_escape(),
            _ => {
                let span = start..self.text.ceil_char_boundary(start + 2);
                return Err(Problem::error(span, "unknown escape in a string")
                    .with_help(r"write `\\` for a backslash".to_owned()));
            }
        };
        self.position += 2;
        Ok(escaped)
    }

    fn unicode_escape(&mut self) -> Result<char, Problem> {
        let start = self.position;
        let Some(first) = self.code_unit() else {
            return Err(
                Problem::error(start..start + 2, r"`\u` needs four hexadecimal digits")
                    .with_help(r"write `\\` for a backslash".to_owned()),
            );
        };
        let second = if (0xD800..0xDC00).contains(&first) {
            self.code_unit()
        } else {
            None
        };
        match char::decode_utf16([first].into_iter().chain(second)).next() {
            Some(Ok(c)) => Ok(c),
            _ => Err(Problem::error(
                start..start + 6,
                "this escape is half of a surrogate pair",
            )),
        }
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.rest().strip_prefix(br"\u")?.first_chunk::<4>()?;
        let unit = digits.iter().try_fold(0, |unit, &digit| {
            Some(unit * 16 + u16::try_from(char::from(digit).to_digit(16)?).ok()?)
        })?;
        self.position += 6;
        Some(unit)
    }

    fn broken_string(&self, start: usize) -> Problem {
        let here = self.position;
        match self.rest().first() {
            None | Some(b'\n' | b'\r') => {
                let help = if self.text[start..here].contains(['\u{201c}', '\u{201d}']) {
                    "a curly quote does not end a string: use a straight one, `\"`"
                } else {
                    r#"end it with `"` on the same line, and write a line break as `\n`"#
                };
                Problem::error(start..here, "unclosed string").with_help(help.to_owned())
            }
            Some(byte) => Problem::error(here..here + 1, "a control character in a string")
                .with_help(format!(r"write it as `\u{byte:04x}`")),
        }
    }
}
