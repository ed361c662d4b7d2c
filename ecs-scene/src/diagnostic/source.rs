use std::fmt;
use std::sync::{Arc, OnceLock};

use ecs_core::scene_support::line_and_column;

/// Bytes between two checkpoints. A table of line starts would not do: counting the columns of a
/// huge single line, once for each of its warnings, is quadratic.
const STRIDE: usize = 256;

/// A place in a file. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// The name and text of a file, shared by its scene and its diagnostics.
pub(crate) struct Source {
    name: String,
    text: String,
    has_positions: bool,
    /// The line and column of every `STRIDE`th byte.
    checkpoints: OnceLock<Vec<(usize, usize)>>,
}

impl Source {
    /// The name of a scene that is not in a file.
    pub const TEXT: &str = "<text>";

    pub fn new(name: &str, text: String) -> Arc<Self> {
        Self::shared(name, text, true)
    }

    /// A file whose text is not at hand, so that nothing has a position in it.
    pub fn unread(name: &str) -> Arc<Self> {
        Self::decoded(name, String::new())
    }

    /// The JSON of a binary file. Nobody sees it, so nothing has a position in it.
    pub fn decoded(name: &str, text: String) -> Arc<Self> {
        Self::shared(name, text, false)
    }

    fn shared(name: &str, text: String, has_positions: bool) -> Arc<Self> {
        Arc::new(Self {
            name: name.to_owned(),
            text,
            has_positions,
            checkpoints: OnceLock::new(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn position(&self, offset: usize) -> Option<Position> {
        let text = self.has_positions.then_some(self.text())?;
        let checkpoints = self.checkpoints.get_or_init(|| {
            let mut all = vec![(1, 1)];
            for nth in 0..text.len() / STRIDE {
                all.push(line_and_column(
                    text,
                    nth * STRIDE,
                    all[nth],
                    (nth + 1) * STRIDE,
                ));
            }
            all
        });
        let offset = text.floor_char_boundary(offset);
        let nth = offset / STRIDE;
        let (line, column) = line_and_column(text, nth * STRIDE, checkpoints[nth], offset);
        Some(Position { line, column })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_right_on_both_sides_of_every_checkpoint() {
        for end in ["\n", "\r\n", "\r"] {
            let line = format!("aé日🎮b{end}");
            let source = Source::new("", line.repeat(600));
            for nth in 0..600 {
                for (column, (offset, _)) in line.char_indices().take(5).enumerate() {
                    let at = source.position(nth * line.len() + offset).unwrap();
                    assert_eq!((at.line, at.column), (nth + 1, column + 1));
                }
            }
        }
    }
}
