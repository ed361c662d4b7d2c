//! Text from a file, as a message shows it.

/// A name or a token, made short and safe to print.
pub fn clip(text: &str) -> String {
    clip_to(text, 60)
}

/// At most `limit` characters, with those escaped that a terminal would act on or reorder by.
pub fn clip_to(text: &str, limit: usize) -> String {
    let mut clipped = String::new();
    for (count, c) in text.chars().enumerate() {
        if count == limit {
            return clipped + "...";
        }
        let moves_text = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || moves_text || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}') {
            clipped.extend(c.escape_default());
        } else {
            clipped.push(c);
        }
    }
    clipped
}

/// The line and column of byte `to`, given those of byte `from`. Lines end with LF, CR LF or CR.
pub fn line_and_column(
    text: &str,
    from: usize,
    mut at: (usize, usize),
    to: usize,
) -> (usize, usize) {
    let bytes = text.as_bytes();
    for offset in from..to.min(bytes.len()) {
        match bytes[offset] {
            b'\r' if bytes.get(offset + 1) == Some(&b'\n') => {}
            b'\r' | b'\n' => at = (at.0 + 1, 1),
            0x80..=0xBF => {} // the rest of a character that has been counted
            _ => at.1 += 1,
        }
    }
    at
}

/// 64-bit FNV-1a over texts. `std`'s hashers may change between releases, and files and peers must agree.
#[derive(Clone, Copy)]
pub struct StableHash(pub u64);

impl Default for StableHash {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl StableHash {
    /// Takes in some bytes.
    pub fn bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    /// Takes in a text, and a byte after it that no text has.
    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
        self.bytes(&[0xFF]);
    }
}
