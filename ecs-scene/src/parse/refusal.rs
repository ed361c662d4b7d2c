//! Explains valid JSON that has no `entities` where they belong.

use ecs_core::reflect::{Kind, MAX_DEPTH, Problem, Reader};
use ecs_core::scene_support::suggest;

use super::parser::{Span, mismatch};
use super::words::needs_format;
use crate::diagnostic::quoted;

pub(super) const SMALLEST: &str = r#"the smallest scene is { "entities": {} }"#;

pub(super) fn explain(text: &str) -> Problem {
    find_cause(text).unwrap_or_else(|problem| problem)
}

fn find_cause(text: &str) -> Result<Problem, Problem> {
    let mut reader = Reader::new(text);
    let kind = reader.peek()?;
    let start = reader.offset();
    let opening = start..start + 1;
    if kind != Kind::Object {
        let problem = if holds_entities(&mut reader, 0)? {
            Problem::error(opening, "the scene is wrapped in an array")
        } else {
            mismatch("a scene, which is an object", kind, opening)
        };
        return Ok(problem.with_help(SMALLEST.to_owned()));
    }

    let (mut misspelt, mut too_new): (Option<Span>, Option<(Span, u32)>) = (None, None);
    reader.begin_object()?;
    while let Some((key, span)) = reader.next_key()? {
        if holds_entities(&mut reader, 0)? {
            let message = format!(
                "the scene is wrapped in another object, under the key {}",
                quoted(&key)
            );
            let help = r#"remove the wrapper, so that "entities" is a top-level key"#;
            return Ok(Problem::error(span, message).with_help(help.to_owned()));
        }
        if key == "patches" {
            too_new = Some((span, 3));
        } else if matches!(&*key, "prefabs" | "include") {
            too_new.get_or_insert((span, 2));
        } else if misspelt.is_none() && suggest(&key, ["entities"]).is_some() {
            misspelt = Some(span);
        }
    }
    let message = r#"this is not a scene: it has no "entities""#;
    Ok(match (misspelt, too_new) {
        (Some(span), _) => {
            Problem::error(span, message).with_suggestion(Some("entities".to_owned()))
        }
        (None, Some((span, format))) => {
            Problem::error(span, message).with_help(needs_format(format))
        }
        (None, None) => Problem::error(opening, message).with_help(SMALLEST.to_owned()),
    })
}

/// Whether the next value has a key `entities` at any depth. If not, it has been read to its end.
fn holds_entities(reader: &mut Reader, depth: usize) -> Result<bool, Problem> {
    match reader.peek()? {
        Kind::Object if depth < MAX_DEPTH => {
            reader.begin_object()?;
            while let Some((key, _)) = reader.next_key()? {
                if key == "entities" || holds_entities(reader, depth + 1)? {
                    return Ok(true);
                }
            }
        }
        Kind::Array if depth < MAX_DEPTH => {
            reader.begin_array()?;
            while reader.next_element()? {
                if holds_entities(reader, depth + 1)? {
                    return Ok(true);
                }
            }
        }
        _ => _ = reader.skip()?,
    }
    Ok(false)
}
