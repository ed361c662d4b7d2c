//! Messages for text that is not what was expected, naming the cause where it can be guessed.

use super::{Kind, Reader};
use crate::json::text::clip;
use crate::json::{MAX_DEPTH, Problem};

impl Reader<'_> {
    /// The next value is of the wrong kind.
    #[cold]
    pub(crate) fn mismatch(&self, expected: &str) -> Problem {
        let mut ahead = self.clone();
        let Ok(kind) = ahead.peek() else {
            return ahead.unexpected(expected);
        };
        let start = ahead.position;
        let span = match kind {
            Kind::Array | Kind::Object => start..start + 1,
            _ => match ahead.skip() {
                Ok(span) => span,
                Err(problem) => return problem,
            },
        };
        let token = &self.text[span.clone()];
        let text = clip(token);
        let unquoted = token.trim_matches('"').trim();
        let mut help = None;
        let found = match kind {
            Kind::Array => "an array".to_owned(),
            Kind::Object => "an object".to_owned(),
            Kind::Null | Kind::Bool => format!("`{text}`"),
            Kind::Number => format!("the number `{text}`"),
            Kind::String if expected.contains("number") && is_number(unquoted) => {
                help = Some(format!("remove the quotes: `{}`", clip(unquoted)));
                format!("a number in quotes, the string {text}")
            }
            Kind::String => {
                if expected.contains("`true`") && matches!(unquoted, "true" | "false") {
                    help = Some(format!("remove the quotes: `{unquoted}`"));
                }
                format!("the string {text}")
            }
        };
        let problem = Problem::error(span, format!("expected {expected}, found {found}"));
        help.into_iter().fold(problem, Problem::with_help)
    }

    /// The syntax is broken at the current position.
    #[cold]
    pub(super) fn unexpected(&self, expected: &str) -> Problem {
        let start = self.position;
        let rest = &self.text[start..];
        let Some(first) = rest.chars().next() else {
            let end = self.text.trim_end().len();
            return if end == 0 {
                Problem::error(0..0, format!("expected {expected}, but the text is empty"))
            } else {
                Problem::error(
                    end..end,
                    format!("expected {expected}, found the end of the text"),
                )
            };
        };
        if rest.starts_with("/*") {
            return Problem::error(start..start + 2, "unclosed comment")
                .with_help("end it with `*/`".to_owned());
        }
        if !expected.starts_with(['`', 't'])
            && !expected.starts_with("a key")
            && let Some(problem) = self.bare_non_finite()
        {
            return problem;
        }
        let word = word_at(rest);
        let token = match word {
            _ if rest.starts_with("```") => "```",
            "" => &rest[..first.len_utf8()],
            word => word,
        };
        let (found, help) = describe(token, first, expected);
        let message = format!("expected {expected}, found {found}");
        let problem = Problem::error(start..start + token.len(), message);
        help.map(str::to_owned)
            .into_iter()
            .fold(problem, Problem::with_help)
    }

    #[cold]
    pub(super) fn malformed_number(&self) -> Problem {
        if let Some(problem) = self.bare_non_finite() {
            return problem;
        }
        let rest = &self.text[self.position..];
        let in_number = |c: char| c.is_ascii_alphanumeric() || "+-._".contains(c);
        let token = &rest[..rest.find(|c| !in_number(c)).unwrap_or(rest.len())];
        let help = "numbers look like `7`, `-0.5` or `1e3`: no leading zero, unit or bare point";
        let span = self.position..self.position + token.len();
        Problem::error(span, format!("`{}` is not a valid number", clip(token)))
            .with_help(help.to_owned())
    }

    /// The problem, if a NaN or an infinity stands here as JavaScript, Python or Rust prints it.
    fn bare_non_finite(&self) -> Option<Problem> {
        let rest = &self.text[self.position..];
        let sign = usize::from(rest.starts_with(['+', '-']));
        let token = &rest[..sign + word_at(&rest[sign..]).len()];
        let quoted = match token[sign..].to_ascii_lowercase().as_str() {
            "nan" => "NaN",
            "inf" | "infinity" if token.starts_with('-') => "-Infinity",
            "inf" | "infinity" => "Infinity",
            _ => return None,
        };
        let message = format!("`{token}` is not a valid number in JSON: write \"{quoted}\"");
        let help = r#"put it in quotes: "NaN", "Infinity" or "-Infinity""#;
        let span = self.position..self.position + token.len();
        Some(Problem::error(span, message).with_help(help.to_owned()))
    }

    #[cold]
    pub(crate) fn too_deep(&self) -> Problem {
        let start = self.offset();
        let span = start..self.text.ceil_char_boundary(start + 1);
        Problem::error(
            span,
            format!("nesting is deeper than the limit of {MAX_DEPTH} levels"),
        )
    }
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok() && text.contains(|c: char| c.is_ascii_digit())
}

fn word_at(text: &str) -> &str {
    &text[..text
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(text.len())]
}

/// What to call a stray token, and how to mend it.
fn describe(token: &str, first: char, expected: &str) -> (String, Option<&'static str>) {
    let quoted = format!("`{}`", clip(token));
    let straight = Some("JSON uses straight double quotes, `\"`");
    let wants_comma = expected.starts_with("`,`");
    match first {
        '`' if token.len() == 3 => (
            "a Markdown code fence".to_owned(),
            Some("remove the lines that start with ```"),
        ),
        '\u{2018}'..='\u{201f}' => (format!("a curly quote, {quoted}"), straight),
        '\'' => (format!("a single quote, {quoted}"), straight),
        '#' => (quoted, Some("a comment starts with `//`")),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => (invisible(first), Some("delete it")),
        _ if first.is_whitespace() || first.is_control() => (invisible(first), Some("delete it")),
        '"' | '{' | '[' | '-' if wants_comma => (quoted, Some("a comma may be missing before it")),
        _ if !first.is_alphanumeric() => (quoted, None),
        _ if wants_comma => (quoted, Some("a comma may be missing before it")),
        _ if expected.starts_with("a key") => (quoted, Some("put the key in double quotes")),
        _ if expected.starts_with(['`', 't']) => (quoted, None),
        _ => {
            let help = match token.to_ascii_lowercase().as_str() {
                "true" | "false" | "null" | "none" | "undefined" => {
                    "JSON has `true`, `false` and `null`, in lower case"
                }
                _ => "text goes in double quotes",
            };
            (quoted, Some(help))
        }
    }
}

fn invisible(c: char) -> String {
    format!("the invisible character U+{:04X}", u32::from(c))
}
