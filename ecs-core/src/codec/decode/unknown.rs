use std::borrow::Cow;
use std::ops::Range;

use super::Decoder;
use crate::json::{Key, Problem, Step, UnknownFields, clip, same_loosely, suggest};

/// What one container collects for its [`UnknownFields`]. It allocates only if there is something.
#[derive(Default)]
pub(super) struct Unknown<'de>(Option<Box<Collected<'de>>>);

#[derive(Default)]
struct Collected<'de> {
    unknown: UnknownFields,
    keys: foldhash::HashMap<Cow<'de, str>, Range<usize>>,
}

impl<'de> Unknown<'de> {
    /// Takes in the unknown fields of a value inside this one.
    pub(super) fn add_child(&mut self, step: Step<'_>, child: Option<Box<UnknownFields>>) {
        if let Some(child) = child {
            self.0
                .get_or_insert_default()
                .unknown
                .add_child(step, *child);
        }
    }

    /// Takes the unknown fields of a newtype's content as its own.
    pub(super) fn inherit(&mut self, content: Option<Box<UnknownFields>>) {
        if let Some(content) = content {
            self.0.get_or_insert_default().unknown = *content;
        }
    }

    /// Keeps the value after `key`, with a warning. `false` if that logged an error instead.
    #[cold]
    pub(super) fn keep(
        &mut self,
        decoder: &mut Decoder<'de>,
        key: Key<'de>,
        known: &[&str],
    ) -> bool {
        let collected = self.0.get_or_insert_default();
        if let Some(first) = collected.keys.get(&key.0) {
            decoder.duplicate(key, first.clone());
            return false;
        }
        let (name, span) = key;
        collected.keys.insert(name.clone(), span.clone());
        decoder.problems.push(warning(&name, span, known));
        let mark = decoder.mark();
        match decoder.reader.raw_at_depth(decoder.depth) {
            Ok(raw) => collected.unknown.fields.push((name.into(), raw)),
            Err(problem) => {
                decoder.recover(mark, Some(problem.into()), super::Segment::Name(&name));
                return false;
            }
        }
        true
    }

    #[inline]
    pub(super) fn take(&mut self) -> Option<Box<UnknownFields>> {
        self.0.take().map(|collected| Box::new(collected.unknown))
    }
}

fn warning(name: &str, span: Range<usize>, known: &[&str]) -> Problem {
    let shown = clip(name);
    let problem = Problem::warning(span, format!("unknown field `{shown}`")).with_path(shown);
    let fitting: Vec<&str> = known
        .iter()
        .copied()
        .filter(|k| same_loosely(k, name))
        .collect();
    if fitting.len() > 1 {
        return problem.with_help(format!(
            "it could be {}",
            super::one_of(fitting.into_iter())
        ));
    }
    match suggest(name, known.iter().copied().filter(|&other| other != name)) {
        Some(meant) => problem.with_suggestion(Some(meant.to_owned())),
        None if known.is_empty() => problem,
        None => problem.with_help(format!("expected {}", super::one_of(known.iter().copied()))),
    }
}
