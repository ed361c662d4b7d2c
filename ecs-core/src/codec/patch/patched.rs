//! The result of a patch: a text made of pieces of others, so that a problem in it can be traced
//! back to where it was written.

use std::ops::Range;

use crate::json::{Node, Problem};

/// A run of a text that begins at `start`, and is `span` of another text.
#[derive(Clone, Debug)]
pub struct Piece<T> {
    /// Its offset in the joined text.
    pub start: usize,
    /// Its place in the text that it was copied from.
    pub span: Range<usize>,
    /// Which text that is.
    pub from: T,
}

/// Where a span of a joined text comes from. It ends with the piece in which it starts.
pub fn piece_at<T>(pieces: &[Piece<T>], span: Range<usize>) -> (&T, Range<usize>) {
    let later = pieces.partition_point(|it| it.start <= span.start);
    let piece = &pieces[later.saturating_sub(1)];
    let at =
        |offset: usize| (piece.span.start + offset.saturating_sub(piece.start)).min(piece.span.end);
    (&piece.from, at(span.start)..at(span.end))
}

/// Moves a problem in a joined text to the text that its piece comes from.
pub fn placed<T>(pieces: &[Piece<T>], mut problem: Problem) -> (&T, Problem) {
    let (from, span) = piece_at(pieces, problem.span());
    problem.set_span(span);
    if let Some(first) = problem.related() {
        problem = problem.with_related(piece_at(pieces, first).1);
    }
    (from, problem)
}

/// A value that a [`Patch`](super::Patch) has changed.
#[derive(Clone, Debug, Default)]
pub struct Patched {
    text: String,
    pieces: Vec<Piece<bool>>,
}

impl Patched {
    /// The JSON.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Its pieces, each of which is `from` the old value if `true`, and else from the patch.
    #[inline]
    pub fn pieces(&self) -> &[Piece<bool>] {
        &self.pieces
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.pieces.clear();
    }

    #[inline]
    fn copy(&mut self, node: Node, from: bool) {
        let (start, span) = (self.text.len(), node.start..node.end);
        self.pieces.push(Piece { start, span, from });
        self.text.push_str(node.text());
    }

    #[inline]
    pub(super) fn old(&mut self, node: Node) {
        self.copy(node, true);
    }

    #[inline]
    pub(super) fn given(&mut self, node: Node) {
        self.copy(node, false);
    }

    /// A problem in it is placed at the piece before.
    #[inline]
    pub(super) fn punctuation(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Ends an array or an object, each of whose members has been given a comma.
    #[inline]
    pub(super) fn close(&mut self, bracket: char) {
        if self.text.ends_with(',') {
            self.text.pop();
        }
        self.text.push(bracket);
    }
}
