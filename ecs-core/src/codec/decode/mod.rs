//! Reads one component through serde, and reports all that is wrong with it.
//!
//! A container reads each item between [`Decoder::mark`] and [`Decoder::recover`]. If the item
//! fails, that logs the error, puts the item's name in front of the path of each problem inside
//! it, and skips its text, so that the container carries on. The container fails at its end.

mod codec;
mod component;
mod deserializer;
mod error;
mod key;
mod list;
mod map;
mod members;
mod record;
mod retry;
mod unknown;
mod variant;

use std::borrow::Cow;
use std::ops::Range;

pub use codec::Codec;
pub(super) use codec::Form;
pub(crate) use component::{Decoded, decode};
pub(super) use component::{Slot, Target, read_component};
pub use error::{DecodeError, is_missing_field};

use crate::json::{
    ENABLED_KEY, Key, LONGEST_LOOSE, MAX_DEPTH, MAX_WRAPPERS, Problem, Reader, Resolve,
    UnknownFields, clip,
};
use retry::Retry;

/// The serde `Deserializer` of scene files.
pub struct Decoder<'de> {
    reader: Reader<'de>,
    refs: &'de dyn Resolve,
    problems: Vec<Problem>,
    /// The unknown fields of the value just read, until its container takes them.
    unknown: Option<Box<UnknownFields>>,
    depth: usize,
    wrappers: usize,
    /// Whether the outermost object may hold `_enabled`.
    takes_enabled: bool,
    enabled: bool,
    enabled_key: Option<Range<usize>>,
    /// What is wrong with `_enabled`: apart, since it is no part of the value around it.
    enabled_problems: Vec<Problem>,
    /// The offset of the last value that a visitor ignored.
    ignored: Option<usize>,
    /// See [`Decoded::guessed`].
    guessed: bool,
    /// See [`Decoded::was_buffered`].
    was_buffered: bool,
    retry: Retry,
}

/// The state of a decoder just before a value.
#[derive(Clone, Copy)]
struct Mark {
    start: usize,
    problems: usize,
    depth: usize,
}

/// A value's part of a path.
#[derive(Clone, Copy)]
enum Segment<'a> {
    None,
    Name(&'a str),
    Index(usize),
}

impl<'de> Decoder<'de> {
    #[inline]
    fn mark(&mut self) -> Mark {
        self.reader.token();
        Mark {
            start: self.reader.position(),
            problems: self.problems.len(),
            depth: self.depth,
        }
    }

    /// Whether a value that succeeded was read whole, with nothing to report or keep.
    #[inline]
    fn is_clean(&self, mark: Mark) -> bool {
        self.problems.len() == mark.problems
            && self.depth == mark.depth
            && self.reader.position() != mark.start
    }

    /// Finishes a value that was not clean, and gives its unknown fields.
    #[cold]
    fn recover(
        &mut self,
        mark: Mark,
        error: Option<DecodeError>,
        segment: Segment<'_>,
    ) -> Option<Box<UnknownFields>> {
        let mut unknown = self.unknown.take();
        if let Some(error) = error {
            let span = self.pass(mark);
            self.problems.extend(error.into_problem(span));
        } else if self.depth != mark.depth
            || self.reader.position() == mark.start
            || self.has_errors_since(mark.problems)
        {
            // The type's own `Deserialize` has chosen to do without this value.
            self.problems.truncate(mark.problems);
            self.pass(mark);
            unknown = None;
        }
        self.prefix(mark.problems, segment);
        unknown
    }

    /// Moves to the end of the marked value, and gives its bytes.
    fn pass(&mut self, mark: Mark) -> Range<usize> {
        self.depth = mark.depth;
        self.reader = self.reader.moved_to(mark.start);
        self.reader.skip().unwrap_or_else(|problem| {
            // Nothing can be read after broken syntax. At the end of the text, all loops stop.
            self.reader = self.reader.moved_to(usize::MAX);
            self.problems.push(problem);
            mark.start..mark.start
        })
    }

    fn prefix(&mut self, first: usize, segment: Segment<'_>) {
        if first == self.problems.len() {
            return;
        }
        let prefix = match segment {
            Segment::None => return,
            Segment::Name(name) => clip(name),
            Segment::Index(index) => format!("[{index}]"),
        };
        for problem in &mut self.problems[first..] {
            problem.prefix_path(&prefix);
        }
    }

    fn has_errors_since(&self, first: usize) -> bool {
        self.problems[first..].iter().any(Problem::is_error)
    }

    fn is_null_at(&self, offset: usize) -> bool {
        self.reader.moved_to(offset).null()
    }

    /// Logs a duplicate key and passes its value.
    #[cold]
    fn duplicate(&mut self, (key, span): Key<'_>, first: Range<usize>) {
        let mut problem = Problem::duplicate(&key, span, first.clone()).with_path(clip(&key));
        if first.len() <= LONGEST_LOOSE
            && let Ok(earlier) = self.reader.moved_to(first.start).string()
            && earlier != key
        {
            let (earlier, key) = (clip(&earlier), clip(&key));
            problem = problem.with_help(format!("`{earlier}` and `{key}` are one key: remove one"));
        }
        self.problems.push(problem);
        self.pass_next();
    }

    fn pass_next(&mut self) {
        let mark = self.mark();
        self.pass(mark);
    }

    /// Enters an array or an object, by its opening bracket.
    #[inline]
    fn enter(&mut self, bracket: u8, expected: &str) -> Result<(), DecodeError> {
        if self.reader.token() != bracket {
            return Err(self.reader.mismatch(expected).into());
        }
        if self.depth >= MAX_DEPTH {
            return Err(self.reader.too_deep().into());
        }
        self.depth += 1;
        self.reader.pass_bracket();
        Ok(())
    }

    /// The next key other than the component's `_enabled`. `None` leaves the object.
    #[inline]
    fn next_key(&mut self) -> Result<Option<Key<'de>>, DecodeError> {
        loop {
            let Some(key) = self.reader.next_key()? else {
                self.depth -= 1;
                return Ok(None);
            };
            if key.0 != ENABLED_KEY || self.depth != 1 || !self.takes_enabled {
                return Ok(Some(key));
            }
            self.read_enabled(key);
        }
    }

    /// Leaves the object, if it has no more keys.
    #[inline]
    fn leaves_object(&mut self) -> bool {
        let is_end = self.reader.leaves_object();
        self.depth -= usize::from(is_end);
        is_end
    }

    /// Whether the array has another element. `false` leaves it.
    #[inline]
    fn next_element(&mut self) -> Result<bool, DecodeError> {
        let more = self.reader.next_element()?;
        self.depth -= usize::from(!more);
        Ok(more)
    }

    /// Reads through an `Option` or a newtype. One that holds itself would otherwise never end.
    #[inline]
    fn wrapped<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        if self.wrappers >= MAX_WRAPPERS {
            return Err(self.reader.too_deep().into());
        }
        self.wrappers += 1;
        let result = read(self);
        self.wrappers -= 1;
        result
    }

    #[inline]
    fn string(&mut self, expected: &str) -> Result<Cow<'de, str>, DecodeError> {
        if self.reader.token() != b'"' {
            return Err(self.reader.mismatch(expected).into());
        }
        Ok(self.reader.string()?)
    }
}

#[cold]
fn null_means_default(start: usize) -> Problem {
    Problem::warning(
        start..start + 4,
        "this cannot be `null`, so its default is used",
    )
    .with_help("leave it out, or give it a value".to_owned())
}

/// Up to eight names for a message: `` `a`, `b` or `c` ``.
fn one_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let count = names.len();
    let mut shown: Vec<String> = names.take(8).map(|name| format!("`{name}`")).collect();
    if count > shown.len() {
        shown.push(format!("{} more", count - shown.len()));
    }
    match shown.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

#[inline]
fn split<T>(result: Result<T, DecodeError>) -> (Option<T>, Option<DecodeError>) {
    match result {
        Ok(value) => (Some(value), None),
        Err(error) => (None, Some(error)),
    }
}
