//! The members of an object, as a merge sees them: which field each is, and how it combines.

use std::borrow::Cow;

use ecs_core::__private::{VALUE_KEY, field_index};
use ecs_core::format::{Problem, Reader};
use ecs_core::schema::{Record, Schema, Shape};

use super::piece::Span;

#[derive(Clone)]
pub(super) struct Member {
    /// Its index in the record, if it is a known field.
    pub field: Option<usize>,
    pub key: Span,
    pub value: Span,
    pub is_merged: bool,
}

/// An inherited value.
#[derive(Clone, Copy)]
pub(crate) struct Base<'a> {
    pub(super) text: &'a str,
    /// Those of its outermost object, which most overrides need and none changes.
    pub(super) members: &'a [Member],
    pub(super) schema: Option<&'a Schema>,
}

/// How two objects combine.
#[derive(Clone, Copy)]
pub(super) enum Rule<'a> {
    Fields(&'a Record),
    /// Data of no known type, which merges by its exact keys.
    Keys,
    Replace,
}

/// The records around the current one, for a type that holds itself.
pub(super) struct Enclosing<'a>(pub &'a Record, pub Option<&'a Enclosing<'a>>);

impl<'a> Rule<'a> {
    pub fn of(shape: Option<&'a Shape>, enclosing: Option<&'a Enclosing<'a>>) -> Self {
        match shape {
            None => Self::Keys,
            Some(Shape::Record(record)) => Self::Fields(record),
            Some(Shape::Option(inner)) => Self::of(Some(inner), enclosing),
            Some(Shape::Recursive(name)) => std::iter::successors(enclosing, |it| it.1)
                .find(|it| it.0.name() == *name)
                .map_or(Self::Replace, |it| Self::Fields(it.0)),
            Some(_) => Self::Replace,
        }
    }

    pub fn outermost(schema: Option<&'a Schema>) -> Self {
        Self::of(schema.map(Schema::shape), None)
    }

    /// Lists the members of the value at `start`, if it is an object.
    #[inline]
    pub fn list(self, text: &str, start: usize, members: &mut Vec<Member>) -> Result<(), Problem> {
        if !is_object(text, start) {
            return Ok(());
        }
        let mut reader = Reader::at(text, start);
        reader.begin_object()?;
        while let Some((name, key)) = reader.next_key()? {
            let field = match self {
                Self::Fields(record) => field_index(record, &name),
                Self::Keys | Self::Replace => None,
            };
            members.push(Member {
                field,
                key,
                value: reader.skip()?,
                is_merged: false,
            });
        }
        Ok(())
    }
}

pub(super) fn is_object(text: &str, start: usize) -> bool {
    text.as_bytes().get(start) == Some(&b'{')
}

pub(super) fn key_of<'t>(text: &'t str, member: &Member) -> Cow<'t, str> {
    Reader::at(text, member.key.start)
        .string()
        .unwrap_or_default()
}

/// One of the keys that stand beside a component's own fields.
#[inline]
pub(super) fn reserved(text: &str, members: &[Member], key: &str) -> Option<Member> {
    let mut unknown = members.iter().filter(|member| member.field.is_none());
    unknown.find(|member| key_of(text, member) == key).cloned()
}

impl Base<'_> {
    pub(super) fn members_of(text: &str, schema: Option<&Schema>) -> Vec<Member> {
        let mut members = Vec::new();
        _ = Rule::outermost(schema).list(text, 0, &mut members);
        members
    }
}

/// For the usual override, a few known fields with no object, comment or escape among them: a bit
/// for each member of the base that it replaces. Its quotes alone then show its keys, which spares
/// a pass over its syntax. The decoder checks that.
#[inline]
pub(super) fn flat_override(text: &str, record: &Record, base: Base) -> Option<u64> {
    let inside = text.strip_prefix('{')?.strip_suffix('}')?;
    let is_plain = is_object(base.text, 0)
        && base.members.len() <= 64
        && reserved(base.text, base.members, VALUE_KEY).is_none();
    if !is_plain || memchr::memchr3(b'{', b'/', b'\\', inside.as_bytes()).is_some() {
        return None;
    }
    let (mut quotes, mut overridden) = (memchr::memchr_iter(b'"', inside.as_bytes()), 0);
    while let Some(start) = quotes.next() {
        let end = quotes.next()?;
        if inside[end + 1..].trim_ascii_start().starts_with(':') {
            let field = Some(field_index(record, &inside[start + 1..end])?);
            let replaced = base.members.iter().position(|old| old.field == field);
            overridden |= replaced.map_or(0, |nth| 1 << nth);
        }
    }
    Some(overridden)
}
