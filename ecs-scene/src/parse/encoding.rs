//! Turns the bytes that editors write into text.

use ecs_core::reflect::Problem;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::diagnostic::{SceneError, SceneErrorKind, Source};

/// A scene starts with an ASCII character, which tells UTF-16 that has no byte-order mark.
fn unmarked(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// A text in the encoding of `old`, with its byte-order mark. `None` unless `old` holds the text `expected`.
#[cfg(feature = "edit")]
pub(crate) fn encode_like(old: &[u8], expected: &str, text: &str) -> Option<Vec<u8>> {
    let (encoding, mark) = Encoding::for_bom(old).unwrap_or((unmarked(old), 0));
    let (mut bytes, units) = (old[..mark].to_vec(), text.encode_utf16());
    // `encoding_rs` reads UTF-16, but does not write it.
    if encoding == UTF_16LE {
        bytes.extend(units.flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(units.flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.as_bytes());
    }
    (encoding.decode_without_bom_handling_and_without_replacement(&old[mark..])? == expected)
        .then_some(bytes)
}

pub(super) fn decode(file: &str, bytes: Vec<u8>) -> Result<String, SceneError> {
    let (text, encoding, malformed) = unmarked(&bytes).decode(&bytes);
    let fault = || {
        // This stops at the first bad bytes, and has the room that their replacement took.
        let mut valid = String::with_capacity(text.len() + 16);
        _ = (encoding.new_decoder_with_bom_removal())
            .decode_to_string_without_replacement(&bytes, &mut valid, true);
        valid.len()
    };
    let (at, message) = if encoding != UTF_8 && text.chars().take(2).any(|c| c == '\0') {
        (0, "the file is in UTF-32, or is damaged; save it as UTF-8")
    } else if !malformed {
        // Plain UTF-8 keeps its buffer, since a file may take gigabytes.
        return Ok(if text.as_ptr() == bytes.as_ptr() {
            String::from_utf8(bytes).expect("the decoder found it valid")
        } else {
            text.into_owned()
        });
    } else if encoding != UTF_8 {
        let message = "the file is in UTF-16, and has only half of a character here";
        (fault(), message)
    } else {
        let message = "this is not UTF-8: the file is cut short, or is in a legacy 8-bit \
                       encoding, such as Windows-1252; save it as UTF-8";
        (fault(), message)
    };
    let source = Source::new(file, text.into_owned());
    let problem = Problem::error(at..at, message);
    Err(SceneError::new(SceneErrorKind::Invalid, &source, problem))
}
