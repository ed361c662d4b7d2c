//! The `entities` object. This is the hot loop of reading: a clean entity allocates nothing.

use std::ops::Range;

use ecs_core::format::{Kind, Problem, Raw, suggest};
use foldhash::HashMap;

use super::index::narrow;
use super::parser::{Parser, Path, Span, mismatch};
use super::{ComponentNode, EntityNode};
use crate::diagnostic::{clipped, quoted};

const KEYS: [&str; 5] = [
    "components",
    "tags",
    "active",
    "unnamed",
    "componentVersions",
];

impl Parser<'_, '_> {
    pub(super) fn entities(&mut self) -> Result<(), Problem> {
        self.reader.begin_object()?;
        while let Some((name, span)) = self.reader.next_key()? {
            let mut node = EntityNode {
                key: self.index.text(&name, span),
                named: true,
                active: true,
                tags: 0..0,
                components: 0..0,
                uncommon: None,
            };
            // A broken entity still gets its node, so that references to it earn no second error.
            if self.expect(Kind::Object, "an entity, which is an object", &|| {
                clipped(&name)
            })? {
                self.entity(&name, &mut node)?;
            }
            self.index.entities.push(node);
        }
        Ok(())
    }

    fn entity(&mut self, name: &str, node: &mut EntityNode) -> Result<(), Problem> {
        let mut known: [Option<Span>; KEYS.len()] = Default::default();
        let mut unknown = None;
        self.reader.begin_object()?;
        while let Some(entry) = self.reader.next_key()? {
            let (key, span) = (&*entry.0, entry.1.clone());
            let path = || format!("{}.{}", clipped(name), clipped(key));
            let Some(nth) = KEYS.iter().position(|&known| known == key) else {
                if self.first_use(unknown.get_or_insert_with(HashMap::default), &entry, &path)? {
                    let kept = self.unknown_key(key, span, &path)?;
                    let keys = &mut node.uncommon.get_or_insert_default().unknown_keys;
                    keys.extend(kept.map(|raw| (key.to_owned(), raw)));
                }
                continue;
            };
            if let Some(first) = known[nth].clone() {
                self.skip_duplicate(key, span, first, &path)?;
                continue;
            }
            known[nth] = Some(span);
            match key {
                "components" => node.components = self.components(name, &path)?,
                "tags" => node.tags = self.tags(&path)?,
                "active" => node.active = self.flag(true, &path)?,
                "unnamed" => node.named = !self.flag(false, &path)?,
                _ => node.uncommon.get_or_insert_default().versions = self.versions(&path)?,
            }
        }
        Ok(())
    }

    fn components(&mut self, entity: &str, path: Path) -> Result<Range<u32>, Problem> {
        const EXPECTED: &str = "an object of components by name";
        let first = self.index.components.len();
        if self.reader.peek()? == Kind::Array {
            let help = r#"write "components": { "Position": { .. }, "Health": { .. } }"#;
            let problem = mismatch(EXPECTED, Kind::Array, self.skip(path)?);
            self.report(problem.with_help(help.to_owned()), path);
        } else if self.optional(Kind::Object, EXPECTED, path)? {
            self.reader.begin_object()?;
            while let Some((name, key)) = self.reader.next_key()? {
                let value =
                    self.skip_component(&|| format!("{}.{}", clipped(entity), clipped(&name)))?;
                let node = ComponentNode {
                    name: self.intern(name),
                    key: narrow(key),
                    value: narrow(value),
                };
                self.index.components.push(node);
            }
        }
        Ok(narrow(first..self.index.components.len()))
    }

    fn tags(&mut self, path: Path) -> Result<Range<u32>, Problem> {
        let first = self.index.tags.len();
        if self.optional(Kind::Array, "an array of strings", path)? {
            self.reader.begin_array()?;
            let mut nth = 0;
            while self.reader.next_element()? {
                if self.expect(Kind::String, "a string", &|| format!("{}[{nth}]", path()))? {
                    let start = self.reader.offset();
                    let tag = self.reader.string()?;
                    let tag = self.index.text(&tag, string_span(self.text, start));
                    self.index.tags.push(tag);
                }
                nth += 1;
            }
        }
        Ok(narrow(first..self.index.tags.len()))
    }

    fn unknown_key(&mut self, key: &str, span: Span, path: Path) -> Result<Option<Raw>, Problem> {
        let mut warning = Problem::warning(span, format!("unknown key {}", quoted(key)));
        if let Some(known) = suggest(key, KEYS) {
            warning = warning.with_suggestion(Some(known.to_owned()));
        } else if key.starts_with(char::is_uppercase) && self.reader.peek()? == Kind::Object {
            warning = warning.with_help(r#"a component goes inside "components""#.to_owned());
        }
        self.report(warning, path);
        self.raw(path)
    }
}

/// The span of the valid string that opens at `start`.
fn string_span(text: &str, start: usize) -> Span {
    let bytes = text.as_bytes();
    let mut at = start + 1;
    while bytes[at] != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    start..at + 1
}
