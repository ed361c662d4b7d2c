//! Turns the bytes that editors write into text.

use ecs_core::format::Problem;

use crate::diagnostic::Source;
use crate::{SceneError, SceneErrorKind};

pub(super) fn decode(file: &str, mut bytes: Vec<u8>) -> Result<String, SceneError> {
    // A scene starts with an ASCII character, so its zero bytes tell the encoding without a mark.
    match bytes[..] {
        [0, 0, 0, 0, ..] => {
            let message = "the file starts with zero bytes: it is damaged, or is not text";
            Err(refuse(file, String::new(), 0, message))
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] | [_, 0, 0, 0, ..] | [0, 0, 0, _, ..] => {
            let message = "the file is in UTF-32; save it as UTF-8";
            Err(refuse(file, String::new(), 0, message))
        }
        [0xFF, 0xFE, ..] => utf16(file, &bytes[2..], u16::from_le_bytes),
        [0xFE, 0xFF, ..] => utf16(file, &bytes[2..], u16::from_be_bytes),
        [_, 0, ..] => utf16(file, &bytes, u16::from_le_bytes),
        [0, _, ..] => utf16(file, &bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, ..] => {
            bytes.drain(..3);
            utf8(file, bytes)
        }
        _ => utf8(file, bytes),
    }
}

fn utf8(file: &str, bytes: Vec<u8>) -> Result<String, SceneError> {
    String::from_utf8(bytes).map_err(|error| {
        let (bytes, fault) = (error.as_bytes(), error.utf8_error());
        let at = fault.valid_up_to();
        let message = match fault.error_len() {
            None => "the file ends within a character: it is cut short, or is not UTF-8".to_owned(),
            Some(_) => format!(
                "byte 0x{:02X} is not UTF-8: the file seems to be in a legacy 8-bit encoding, \
                 such as Windows-1252; save it as UTF-8",
                bytes[at]
            ),
        };
        // Only as much as the message's window can show.
        let shown = &bytes[..bytes.len().min(at + 200)];
        let text = String::from_utf8_lossy(shown).into_owned();
        refuse(file, text, at, &message)
    })
}

fn utf16(file: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, SceneError> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    let mut whole = odd.is_empty();
    for decoded in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
        let Ok(c) = decoded else {
            whole = false;
            break;
        };
        text.push(c);
    }
    if whole {
        return Ok(text);
    }
    let at = text.len();
    let message = "the file is in UTF-16, and has only half of a character here";
    Err(refuse(file, text, at, message))
}

fn refuse(file: &str, text: String, at: usize, message: &str) -> SceneError {
    let problems = vec![Problem::error(at..at, message)];
    SceneError::new(SceneErrorKind::Invalid, &Source::new(file, text), problems)
}
