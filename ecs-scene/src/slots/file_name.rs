//! A slot's name as a file name that is its own on every file system.
//!
//! Only lower-case ASCII is used, since file systems fold case and normalise accents. A capital
//! becomes `+` and its small letter, and any other byte becomes `%` and two hex digits.

pub(super) const JSON: &str = ".json";
pub(super) const BINARY: &str = ".sav";

/// Longer stems are cut, and end with `~` and a hash of the name.
const LONGEST_STEM: usize = 120;
const HASH_DIGITS: usize = 32;

/// The stem of the empty name.
const EMPTY: &str = "%";

pub(super) fn encode(name: &str, extension: &str) -> String {
    let mut stem = String::new();
    for (nth, byte) in name.bytes().enumerate() {
        match byte {
            _ if nth == 0 && is_device(name) => stem += &format!("%{byte:02x}"),
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => stem.push(char::from(byte)),
            b'A'..=b'Z' => stem.extend(['+', char::from(byte.to_ascii_lowercase())]),
            _ => stem += &format!("%{byte:02x}"),
        }
    }
    if stem.is_empty() {
        stem += EMPTY;
    } else if stem.len() > LONGEST_STEM {
        stem.truncate(LONGEST_STEM - HASH_DIGITS - 1);
        stem += &format!("~{:0HASH_DIGITS$x}", hash(name));
    }
    stem + extension
}

/// The name whose file this is, unless it was shortened or `encode` never gives it.
pub(super) fn decode(file: &str) -> Option<String> {
    let stem = file.strip_suffix(extension_of(file))?;
    let mut rest = if stem == EMPTY { "" } else { stem }.bytes();
    let mut name = Vec::new();
    while let Some(byte) = rest.next() {
        name.push(match byte {
            b'+' => rest.next()?.to_ascii_uppercase(),
            b'%' => {
                let digits = [rest.next()?, rest.next()?];
                u8::from_str_radix(str::from_utf8(&digits).ok()?, 16).ok()?
            }
            _ => byte,
        });
    }
    String::from_utf8(name)
        .ok()
        .filter(|name| encode(name, extension_of(file)) == file)
}

pub(super) fn extension_of(file: &str) -> &'static str {
    if file.ends_with(BINARY) { BINARY } else { JSON }
}

pub(super) fn is_shortened(file: &str) -> bool {
    file.contains('~')
}

/// Windows keeps these names for devices, whatever the extension.
fn is_device(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// 128-bit FNV-1a. Files on disk are named by it, so it can never change, as std's hashers may.
fn hash(name: &str) -> u128 {
    const BASIS: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    name.bytes().fold(BASIS, |hash, byte| {
        (hash ^ u128::from(byte)).wrapping_mul(PRIME)
    })
}
