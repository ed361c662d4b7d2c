//! Names as people type them.

/// Longer names get no suggestion, since comparing two costs the product of their lengths.
const LONGEST: usize = 64;

/// Longer names must be typed exactly, which bounds the work that one key can cause.
pub(crate) const LONGEST_LOOSE: usize = 256;

/// A name without its letter case and separators.
pub(crate) fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|c| !matches!(c, '_' | '-'))
        .flat_map(char::to_lowercase)
}

/// Whether two names differ only in letter case, `_` and `-`.
pub(crate) fn same_loosely(a: &str, b: &str) -> bool {
    a == b || (a.len().max(b.len()) <= LONGEST_LOOSE && letters(a).eq(letters(b)))
}

/// The known name that `typed` is most likely a misspelling of, if any is close.
///
/// Of equally close names, the first in alphabetical order wins.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.is_empty() || typed.len() > LONGEST {
        return None;
    }
    let typed: String = letters(typed).collect();
    let length = typed.chars().count();
    let mut folded = String::new();
    let scored = known
        .into_iter()
        .filter(|name| name.len() <= LONGEST)
        .filter_map(|name| {
            folded.clear();
            folded.extend(letters(name));
            let other = folded.chars().count();
            let (shorter, longer) = (length.min(other), length.max(other));
            let allowed = (longer / 3).max(usize::from(longer > 1));
            let edits =
                (longer - shorter <= allowed).then(|| strsim::osa_distance(&typed, &folded));
            match edits {
                Some(edits) if edits <= allowed => Some((edits, name)),
                // An abbreviation, or a name with a word too many, ranks below any misspelling.
                _ if shorter >= 3 && (folded.starts_with(&typed) || typed.starts_with(&folded)) => {
                    Some((LONGEST + longer - shorter, name))
                }
                _ => None,
            }
        });
    scored.min().map(|(_, name)| name)
}

/// The last word of a type's path, without parameters: `HashSet` for `&std::..::HashSet<u8>`.
pub(crate) fn type_head(type_name: &str) -> &str {
    let path = type_name.split('<').next().unwrap_or(type_name);
    path.rsplit(':').next().unwrap_or(path)
}

/// A type's name as a program would write it: `View<&Health>` for `a::View<'_, &b::Health>`.
pub(crate) fn short_name(path: &str) -> String {
    let path = path.replace("'_, ", "").replace("<'_>", "");
    let words = path.split_inclusive(['<', '>', '(', ')', '[', '&', ' ', ',']);
    words.filter_map(|word| word.rsplit("::").next()).collect()
}
