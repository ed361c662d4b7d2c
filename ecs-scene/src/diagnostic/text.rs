//! Makes text from a file safe and short enough for a message.

/// How many characters of a name a message shows.
const NAME_LENGTH: usize = 60;

/// Whether a terminal would act on the character, or reorder the line for it.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub(super) fn push_printable(out: &mut String, text: &str) {
    for c in text.chars() {
        if is_unprintable(c) {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
}

pub(super) fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    push_printable(&mut out, text);
    out
}

/// A name as a part of a path.
pub(crate) fn clipped(name: &str) -> String {
    match name.char_indices().nth(NAME_LENGTH) {
        Some((end, _)) => printable(&name[..end]) + "...",
        None => printable(name),
    }
}

/// A name within a sentence.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", clipped(name))
}

pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
