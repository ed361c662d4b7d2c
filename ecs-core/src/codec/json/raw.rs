use super::{Reader, Writer};

/// A JSON value that is known to be valid, kept as it was typed but for spaces and comments.
///
/// Big integers, the spelling of numbers and the order of keys all survive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raw(pub(super) Box<str>);

impl Raw {
    /// The JSON string that holds `text`.
    pub fn string(text: &str) -> Self {
        let mut writer = Writer::compact();
        writer.string(text);
        Self(writer.finish().into())
    }

    /// The value as compact JSON.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// How many arrays and objects nest in the value.
    pub(super) fn depth(&self) -> usize {
        let (mut depth, mut deepest, mut offset) = (0, 0, 0);
        while let Some(byte) = self.0.as_bytes().get(offset) {
            offset += 1;
            match byte {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth -= 1,
                b'"' => {
                    offset = Reader::at(&self.0, offset - 1)
                        .skip()
                        .map_or(offset, |span| span.end)
                }
                _ => {}
            }
            deepest = deepest.max(depth);
        }
        deepest
    }

    /// Visits every string in the value, keys included.
    pub(crate) fn for_each_string(&self, visit: &mut dyn FnMut(&str)) {
        let mut offset = 0;
        while let Some(distance) = self.0[offset..].find('"') {
            let mut reader = Reader::at(&self.0, offset + distance);
            let Ok(text) = reader.string() else { return };
            visit(&text);
            offset = reader.offset();
        }
    }
}
