//! Makes text from a file safe and short enough for a message.

pub(crate) use ecs_core::scene_support::clip as clipped;
use ecs_core::scene_support::clip_to;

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

/// What messages call a child. Only the end of a long path is kept, so depth costs nothing.
pub(crate) fn child_path(parent: &str, child: &str) -> String {
    const LONGEST: usize = 56;
    let path = format!("{parent}/{child}");
    match path.len().checked_sub(LONGEST) {
        None | Some(0) => path,
        Some(excess) => format!("...{}", &path[path.ceil_char_boundary(excess)..]),
    }
}

/// `A -> B -> A`, without the middle of a long chain. `name` gives the nth link.
pub(crate) fn chain(length: usize, name: impl Fn(usize) -> String) -> String {
    const ENDS: usize = 6;
    let link = |nth| clipped(&name(nth));
    let mut links: Vec<String> = (0..length.min(ENDS)).map(link).collect();
    if length > 2 * ENDS {
        links.push(format!("({} more)", length - 2 * ENDS));
    }
    links.extend((length.saturating_sub(ENDS).max(ENDS)..length).map(link));
    links.join(" -> ")
}
