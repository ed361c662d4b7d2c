//! Makes text from a file safe and short enough for a message.

pub(crate) use ecs_core::__private::clip as clipped;
use ecs_core::__private::clip_to;

pub(super) fn printable(text: &str) -> String {
    clip_to(text, usize::MAX)
}

/// A name within a sentence.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", clipped(name))
}

pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
