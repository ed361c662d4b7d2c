//! Lays an override over an inherited value, text on text, guided by the component's shape.
//!
//! The result is made of pieces of the two texts, and is read as any other value. So an override has
//! every spelling and every check that a whole value has, and each problem can be traced back.

use std::ops::Range;

use ecs_core::__private::{ENABLED_KEY, VALUE_KEY};
use ecs_core::format::Problem;
use ecs_core::schema::Shape;
use foldhash::HashMap;

use super::members::{Base, Enclosing, Member, Rule, flat_override, is_object, key_of, reserved};
use super::piece::{Piece, Span, moved};

/// A span of the base that is to be written otherwise: a reference, for one instance.
pub(crate) type Rename = (Span, String);

/// The buffers of a merge, and the outcome of the last one.
#[derive(Default)]
pub(crate) struct Merger {
    text: String,
    /// Whether each is from the base.
    pieces: Vec<Piece<bool>>,
    /// Those of the override's open objects, innermost last.
    members: Vec<Member>,
}

impl Merger {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn pieces(&self) -> &[Piece<bool>] {
        &self.pieces
    }

    /// Moves a problem in the merged text to where it is in the base (`true`) or in the override.
    pub fn place(&self, problem: Problem) -> (bool, Problem) {
        let (&is_base, problem) = moved(&self.pieces, problem);
        (is_base, problem)
    }

    /// Merges the override, if there is one: the value that starts at an offset of a text, and ends
    /// with it. `renames` are in the order of the base.
    ///
    /// # Errors
    /// The syntax of the override is broken.
    pub fn merge(
        &mut self,
        base: Base,
        renames: &[Rename],
        over: Option<(&str, usize)>,
    ) -> Result<(), Problem> {
        self.text.clear();
        self.pieces.clear();
        self.members.clear();
        let mut merge = Merge {
            out: self,
            base: base.text,
            renames,
            over: over.map_or("", |it| it.0),
        };
        match over {
            Some((text, start)) => merge.component(base, start..text.len()),
            None => {
                merge.copy_base(0..base.text.len());
                Ok(())
            }
        }
    }
}

struct Merge<'a> {
    out: &'a mut Merger,
    base: &'a str,
    renames: &'a [Rename],
    over: &'a str,
}

impl Merge<'_> {
    #[inline]
    fn push(&mut self, text: &str, span: Span, is_base: bool) {
        let start = self.out.text.len();
        self.out.pieces.push(Piece {
            start,
            span,
            from: is_base,
        });
        self.out.text.push_str(text);
    }

    #[inline]
    fn copy_over(&mut self, span: Span) {
        self.push(&self.over[span.clone()], span, false);
    }

    #[inline]
    fn copy_base(&mut self, Range { mut start, end }: Span) {
        let first = self.renames.partition_point(|(span, _)| span.start < start);
        for (span, name) in self.renames[first..]
            .iter()
            .take_while(|(span, _)| span.end <= end)
        {
            self.push(&self.base[start..span.start], start..span.start, true);
            self.push(name, span.clone(), true);
            start = span.end;
        }
        self.push(&self.base[start..end], start..end, true);
    }

    /// The outermost value, where `_enabled` is inherited even if the rest is replaced.
    fn component(&mut self, base: Base, value: Span) -> Result<(), Problem> {
        let rule = Rule::outermost(base.schema);
        if let Rule::Fields(record) = rule
            && let Some(overridden) = flat_override(&self.over[value.clone()], record, base)
        {
            self.append_rest(base, value, overridden);
            return Ok(());
        }
        rule.list(self.over, value.start, &mut self.out.members)?;
        let (given, base_is_object) = (&self.out.members, is_object(self.base, 0));
        let enabled = reserved(self.over, given, ENABLED_KEY);
        let only_enabled = enabled.clone().filter(|_| given.len() == 1);
        let is_wrapped = reserved(self.over, given, VALUE_KEY).is_some();
        let merges = !matches!(rule, Rule::Replace)
            && is_object(self.over, value.start)
            && is_wrapped == reserved(self.base, base.members, VALUE_KEY).is_some();
        if base_is_object && (merges || only_enabled.is_some()) {
            return self.object(rule, None, base.members, 0, value.start);
        }

        let inherited =
            reserved(self.base, base.members, ENABLED_KEY).filter(|_| enabled.is_none());
        let wrapper = format!(r#","{VALUE_KEY}":"#);
        if let Some(enabled) = only_enabled {
            self.copy_over(value.start..enabled.value.end);
            self.out.text.push_str(&wrapper);
            self.copy_base(0..self.base.len());
            self.out.text.push('}');
        } else if let Some(enabled) = inherited {
            self.push("{", value.start..value.start + 1, false);
            self.copy_base(enabled.key.start..enabled.value.end);
            if is_object(self.over, value.start) {
                // The reader allows a trailing comma, so the object may be empty.
                self.out.text.push(',');
                self.copy_over(value.start + 1..value.end);
            } else {
                self.out.text.push_str(&wrapper);
                self.copy_over(value);
                self.out.text.push('}');
            }
        } else {
            self.copy_over(value);
        }
        Ok(())
    }

    /// The override as it is, followed by the members of the base whose bits are not set.
    #[inline]
    fn append_rest(&mut self, base: Base, value: Span, overridden: u64) {
        self.copy_over(value.start..value.end - 1);
        for (_, old) in (0..)
            .zip(base.members)
            .filter(|(nth, _)| overridden >> nth & 1 == 0)
        {
            if !self.out.text.trim_ascii_end().ends_with([',', '{']) {
                self.out.text.push(',');
            }
            self.copy_base(old.key.start..old.value.end);
        }
        self.out.text.push('}');
    }

    fn value(
        &mut self,
        shape: Option<&Shape>,
        enclosing: Option<&Enclosing>,
        base: Span,
        over: Span,
    ) -> Result<(), Problem> {
        let are_objects = is_object(self.over, over.start) && is_object(self.base, base.start);
        let rule = if are_objects {
            Rule::of(shape, enclosing)
        } else {
            Rule::Replace
        };
        if matches!(rule, Rule::Replace) {
            self.copy_over(over);
            return Ok(());
        }
        let (mut inherited, first) = (Vec::new(), self.out.members.len());
        rule.list(self.base, base.start, &mut inherited)?;
        rule.list(self.over, over.start, &mut self.out.members)?;
        self.object(rule, enclosing, &inherited, first, over.start)
    }

    /// Merges the override's members from the `first` on, and takes them off the list.
    fn object(
        &mut self,
        rule: Rule,
        enclosing: Option<&Enclosing>,
        inherited: &[Member],
        first: usize,
        brace: usize,
    ) -> Result<(), Problem> {
        let given = first..self.out.members.len();
        let record = match rule {
            Rule::Fields(record) => Some(Enclosing(record, enclosing)),
            Rule::Keys | Rule::Replace => None,
        };
        let mut by_key = None;
        self.copy_over(brace..brace + 1);
        for old in inherited {
            let members = &mut self.out.members;
            let matched = match old.field {
                Some(_) => given.clone().find(|&nth| members[nth].field == old.field),
                None => by_key
                    .get_or_insert_with(|| -> HashMap<_, _> {
                        given
                            .clone()
                            .rev()
                            .map(|nth| (key_of(self.over, &members[nth]), nth))
                            .collect()
                    })
                    .get(&key_of(self.base, old))
                    .copied(),
            };
            if let Some(nth) = matched.filter(|&nth| !members[nth].is_merged) {
                members[nth].is_merged = true;
                let Member {
                    key, value, field, ..
                } = members[nth].clone();
                self.copy_over(key.start..value.start);
                let shape = record
                    .as_ref()
                    .zip(field)
                    .map(|(it, nth)| it.0.fields()[nth].shape());
                self.value(shape, record.as_ref(), old.value.clone(), value)?;
            } else if matched.is_none() {
                self.copy_base(old.key.start..old.value.end);
            } else {
                // The base has the key twice, which has been reported there.
                continue;
            }
            self.out.text.push(',');
        }
        for nth in given {
            let new = &self.out.members[nth];
            if !new.is_merged {
                self.copy_over(new.key.start..new.value.end);
                self.out.text.push(',');
            }
        }
        self.out.members.truncate(first);
        if self.out.text.ends_with(',') {
            self.out.text.pop();
        }
        self.out.text.push('}');
        Ok(())
    }
}
