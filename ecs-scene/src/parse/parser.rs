//! The state of the one pass, and the values that the scene and its entities have in common.
//!
//! A method returns `Err` only for broken syntax, which ends the pass. Other mistakes are recorded
//! in the index, and the pass goes on behind the value.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::ops::Range;

use ecs_core::reflect::{Kind, Problem, Raw, Reader};
use foldhash::HashMap;

use super::{Index, Version};
use crate::diagnostic::{clipped, quoted};

pub(super) type Span = Range<usize>;

/// The path of a value, built only if there is something to report.
pub(super) type Path<'p> = &'p dyn Fn() -> String;

/// How the pass finds the end of a component's value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scan {
    /// By checking its syntax.
    Checked,
    /// By a guess where that is easy, for a load that follows at once and reads each value anyway.
    /// If that load succeeds, every guess was right. If not, its error may be wrong.
    Speculative,
}

pub(super) struct Parser<'a, 'r> {
    pub scan: Scan,
    /// The format that the text is read as.
    pub format: u32,
    pub text: &'a str,
    pub reader: &'r mut Reader<'a>,
    pub index: Index,
    component_names: HashMap<Cow<'a, str>, u32>,
}

impl<'a, 'r> Parser<'a, 'r> {
    pub fn new(scan: Scan, text: &'a str, reader: &'r mut Reader<'a>) -> Self {
        Self {
            scan,
            format: 1,
            text,
            reader,
            index: Index::default(),
            component_names: HashMap::default(),
        }
    }

    #[cold]
    pub fn report(&mut self, problem: Problem, path: Path) {
        self.index.problems.push(problem.with_path(path()));
    }

    #[inline]
    pub fn skip(&mut self, path: Path) -> Result<Span, Problem> {
        self.reader.skip().map_err(|it| it.with_path(path()))
    }

    /// Passes a component's value.
    #[inline]
    pub fn skip_component(&mut self, path: Path) -> Result<Span, Problem> {
        let start = self.reader.offset();
        if self.scan == Scan::Speculative
            && let Some(length) = guess_length(&self.text.as_bytes()[start..])
        {
            let end = start + length;
            *self.reader = Reader::at(self.text, end);
            return Ok(start..end);
        }
        self.skip(path)
    }

    #[inline]
    pub fn intern(&mut self, name: Cow<'a, str>) -> u32 {
        if let Some(&nth) = self.component_names.get(&*name) {
            return nth;
        }
        let nth = self.index.component_names.len() as u32;
        self.index.component_names.push(name.to_string());
        self.component_names.insert(name, nth);
        nth
    }

    /// Whether the next value is of the right kind. If not, it is reported and skipped.
    #[inline]
    pub fn expect(&mut self, kind: Kind, what: &str, path: Path) -> Result<bool, Problem> {
        let found = self.reader.peek()?;
        if found != kind {
            let span = self.skip(path)?;
            self.report(mismatch(what, found, span), path);
        }
        Ok(found == kind)
    }

    /// As `expect`, for a key that may be left out: `null` then earns only a warning.
    #[inline]
    pub fn optional(&mut self, kind: Kind, what: &str, path: Path) -> Result<bool, Problem> {
        match self.reader.peek()? {
            found if found == kind => Ok(true),
            Kind::Null => {
                let message = format!("expected {what}, found null; the default is used");
                let span = self.skip(path)?;
                self.report(Problem::warning(span, message), path);
                Ok(false)
            }
            _ => self.expect(kind, what, path),
        }
    }

    pub fn flag(&mut self, default: bool, path: Path) -> Result<bool, Problem> {
        if self.optional(Kind::Bool, "true or false", path)? {
            self.reader.boolean()
        } else {
            Ok(default)
        }
    }

    /// The next value, kept as it is.
    pub fn raw(&mut self, path: Path) -> Result<Option<Raw>, Problem> {
        let span = self.skip(path)?;
        Ok(self.raw_at(span.start, path))
    }

    pub fn raw_at(&mut self, offset: usize, path: Path) -> Option<Raw> {
        let raw = Reader::at(self.text, offset).raw();
        raw.map_err(|mut problem| {
            problem.prefix_path(&path());
            self.index.problems.push(problem);
        })
        .ok()
    }

    /// Whether `key` is new to its object. If not, it is reported and its value is skipped.
    pub fn first_use(
        &mut self,
        seen: &mut HashMap<Cow<'a, str>, Span>,
        (key, span): &(Cow<'a, str>, Span),
        path: Path,
    ) -> Result<bool, Problem> {
        match seen.entry(key.clone()) {
            Entry::Vacant(vacant) => {
                vacant.insert(span.clone());
                Ok(true)
            }
            Entry::Occupied(first) => {
                self.skip_duplicate(key, span.clone(), first.get().clone(), path)?;
                Ok(false)
            }
        }
    }

    pub fn skip_duplicate(
        &mut self,
        key: &str,
        span: Span,
        first: Span,
        path: Path,
    ) -> Result<(), Problem> {
        let problem = Problem::error(span, format!("duplicate key {}", quoted(key)));
        self.report(problem.with_related(first), path);
        self.skip(path).map(drop)
    }

    /// A whole number, and where it stands.
    pub fn unsigned(&mut self, path: Path) -> Result<Option<(u64, Span)>, Problem> {
        let span = self.skip(path)?;
        let number = Reader::at(self.text, span.start).unsigned();
        let number = number.map_err(|problem| self.report(problem, path));
        Ok(number.ok().map(|number| (number, span)))
    }

    /// A version number, and where it stands.
    pub fn version(&mut self, path: Path) -> Result<Option<(u64, Span)>, Problem> {
        let version = self.unsigned(path)?;
        if let Some((0, span)) = version {
            let message = "expected a version of 1 or more, found 0";
            self.report(Problem::error(span, message), path);
            return Ok(None);
        }
        Ok(version)
    }

    /// A `componentVersions` object. The loader finds duplicates, since it knows the spellings.
    pub fn versions(&mut self, path: Path) -> Result<Vec<Version>, Problem> {
        let mut versions = Vec::new();
        if self.optional(Kind::Object, "an object of versions by name", path)? {
            self.reader.begin_object()?;
            while let Some((name, key)) = self.reader.next_key()? {
                let path = || format!("{}.{}", path(), clipped(&name));
                if self.format > 2 && self.reader.peek()? == Kind::Null {
                    self.skip(&path)?;
                    let name = self.intern(name) as usize;
                    versions.push(Version {
                        name,
                        key,
                        number: None,
                    });
                    continue;
                }
                let Some((number, span)) = self.version(&path)? else {
                    continue;
                };
                let Ok(number) = u32::try_from(number) else {
                    let message = format!("expected a version of at most {}", u32::MAX);
                    self.report(Problem::error(span, message), &path);
                    continue;
                };
                let name = self.intern(name) as usize;
                versions.push(Version {
                    name,
                    key,
                    number: Some(number),
                });
            }
        }
        Ok(versions)
    }
}

/// The length of the object at the start of `text`, by its braces alone.
///
/// It is too short if a string holds a closing brace, and reading the value then fails. It must
/// never be too long, so an opening brace counts only at the end of a line, where no string can be.
#[inline]
fn guess_length(text: &[u8]) -> Option<usize> {
    text.strip_prefix(b"{")?;
    let (mut depth, mut at) = (1_usize, 1);
    while depth > 0 {
        at += memchr::memchr3(b'}', b'{', b'/', &text[at..])?;
        match text[at..] {
            [b'}', ..] => depth -= 1,
            [b'{', b'\n' | b'\r', ..] => depth += 1,
            [b'{', b'}', ..] => at += 1,
            [b'{', ..] | [b'/', b'/' | b'*', ..] => return None,
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

pub(super) fn mismatch(expected: &str, found: Kind, span: Span) -> Problem {
    let found = match found {
        Kind::Null => "null",
        Kind::Bool => "a boolean",
        Kind::Number => "a number",
        Kind::String => "a string",
        Kind::Array => "an array",
        Kind::Object => "an object",
    };
    Problem::error(span, format!("expected {expected}, found {found}"))
}
