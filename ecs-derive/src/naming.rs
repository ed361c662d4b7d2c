//! From Rust names to the names in a file and on the event bus.

use syn::ext::IdentExt;
use syn::{Ident, PathSegment, Type};

use crate::model::{Body, Case, Item, Name};

impl Case {
    pub const ALL: [(&str, Self); 8] = [
        ("lowercase", Self::Lower),
        ("UPPERCASE", Self::Upper),
        ("PascalCase", Self::Pascal),
        ("camelCase", Self::Camel),
        ("snake_case", Self::Snake),
        ("SCREAMING_SNAKE_CASE", Self::ScreamingSnake),
        ("kebab-case", Self::Kebab),
        ("SCREAMING-KEBAB-CASE", Self::ScreamingKebab),
    ];

    /// Rewrites a name from both of its spellings.
    fn apply(self, typed: &str, snake: &str, pascal: &str) -> String {
        match self {
            Self::Lower => typed.to_ascii_lowercase(),
            Self::Upper => typed.to_ascii_uppercase(),
            Self::Pascal => pascal.to_owned(),
            Self::Camel => change_first(pascal, str::to_lowercase),
            Self::Snake => snake.to_owned(),
            Self::ScreamingSnake => snake.to_ascii_uppercase(),
            Self::Kebab => snake.replace('_', "-"),
            Self::ScreamingKebab => snake.to_ascii_uppercase().replace('_', "-"),
        }
    }
}

/// An identifier without its `r#`.
pub fn plain(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// `View<Q>` of `ecs_core::View<Q>`.
pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ty {
        Type::Group(group) => last_segment(&group.elem),
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

/// `cast_shadow` is `castShadow`. Leading underscores stay, so that `_x` and `x` differ.
pub fn field(name: &str, case: Option<Case>) -> String {
    let pascal = |name: &str| -> String { name.split('_').map(capitalized).collect() };
    if let Some(case) = case {
        return case.apply(name, name, &pascal(name));
    }
    let underscores = name.len() - name.trim_start_matches('_').len();
    let first_word = name[underscores..].find('_');
    let (head, tail) = name.split_at(first_word.map_or(name.len(), |end| underscores + end));
    format!("{head}{}", pascal(tail))
}

/// `PointLight` is `pointLight`, and `HTTPError` is `httpError`.
pub fn variant(name: &str, case: Option<Case>) -> String {
    let Some(case) = case else {
        let words = words(name);
        let rest: String = words.iter().skip(1).map(|word| capitalized(word)).collect();
        return words.first().map_or(name, |first| first).to_lowercase() + &rest;
    };
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    case.apply(name, &snake, name)
}

/// Drops the first of the suffixes that fits and leaves something over.
pub fn without_suffix<'a>(name: &'a str, suffixes: &[&str]) -> &'a str {
    let mut stems = suffixes.iter().filter_map(|end| name.strip_suffix(end));
    stems.find(|stem| !stem.is_empty()).unwrap_or(name)
}

/// The name of the constant that holds the name of an event: `COLOR_SET`.
pub fn constant(variant: &Ident) -> String {
    let name = words(&plain(variant)).join("_").to_uppercase();
    if name.starts_with(char::is_alphabetic) {
        name
    } else {
        format!("_{name}_")
    }
}

/// The name on the bus of a struct, or of each variant of an enum.
pub fn events(item: &Item) -> Vec<Name> {
    let type_name = plain(&item.ident);
    let prefix = item.options.prefix.as_ref().map(|name| name.text.clone());
    let dotted = |prefix: &str, name: &str, ident: &Ident| {
        let words = words(name).join(".").to_lowercase();
        let dot = if prefix.is_empty() { "" } else { "." };
        Name {
            text: format!("{prefix}{dot}{words}"),
            span: ident.span(),
        }
    };
    match &item.body {
        Body::Struct(_) => {
            let stem = without_suffix(&type_name, &["Event"]);
            let derived = dotted(&prefix.unwrap_or_default(), stem, &item.ident);
            vec![item.options.name.clone().unwrap_or(derived)]
        }
        Body::Enum(variants) => {
            let stem = without_suffix(&type_name, &["InputEvents", "Events", "Event"]);
            let prefix = prefix.unwrap_or_else(|| stem.to_lowercase());
            let names = variants.iter().map(|variant| {
                let derived = dotted(&prefix, &plain(&variant.ident), &variant.ident);
                variant.options.name.clone().unwrap_or(derived)
            });
            names.collect()
        }
    }
}

/// Splits at underscores and capitals. A run of capitals is one word, and digits stay with what
/// is before them.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split('_').filter(|part| !part.is_empty()) {
        let letters: Vec<(usize, char)> = part.char_indices().collect();
        let mut start = 0;
        for (nth, &(at, letter)) in letters.iter().enumerate().skip(1) {
            let after_capital = letters[nth - 1].1.is_uppercase();
            let before_small = letters
                .get(nth + 1)
                .is_some_and(|next| next.1.is_lowercase());
            if letter.is_uppercase() && (!after_capital || before_small) {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words
}

fn capitalized(word: &str) -> String {
    change_first(word, str::to_uppercase)
}

fn change_first(word: &str, change: fn(&str) -> String) -> String {
    let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
    change(first) + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_become_camel_case() {
        let names = [
            "x",
            "cast_shadow",
            "layer_2_mask",
            "_x_y",
            "type_",
            "größe_über",
        ];
        let expected = ["x", "castShadow", "layer2Mask", "_xY", "type", "größeÜber"];
        assert_eq!(names.map(|name| field(name, None)), expected);
    }

    #[test]
    fn variants_become_camel_case_by_their_words() {
        let names = ["Box", "PointLight", "HTTPError", "RGB", "Point3D", "Écran"];
        let expected = ["box", "pointLight", "httpError", "rgb", "point3D", "écran"];
        assert_eq!(names.map(|name| variant(name, None)), expected);
    }

    #[test]
    fn a_name_that_is_only_a_suffix_stays() {
        assert_eq!(without_suffix("Component", &["Component"]), "Component");
        let suffixes = ["InputEvents", "Events"];
        assert_eq!(without_suffix("InputEvents", &suffixes), "Input");
    }
}
