//! Tracing a place in a merged text back to the text that it was copied from.

use ecs_core::format::Problem;

pub(super) type Span = std::ops::Range<usize>;

/// A run of a merged text that begins at `start`, and is `span` of another text.
pub(crate) struct Piece<T> {
    pub start: usize,
    pub span: Span,
    pub from: T,
}

/// Where a span of a merged text comes from. It ends with the piece in which it starts.
pub(super) fn piece_at<T>(pieces: &[Piece<T>], span: Span) -> (&T, Span) {
    let piece = &pieces[pieces
        .partition_point(|it| it.start <= span.start)
        .saturating_sub(1)];
    let at =
        |offset: usize| (piece.span.start + offset.saturating_sub(piece.start)).min(piece.span.end);
    (&piece.from, at(span.start)..at(span.end))
}

pub(super) fn moved<T>(pieces: &[Piece<T>], mut problem: Problem) -> (&T, Problem) {
    let (from, span) = piece_at(pieces, problem.span());
    problem.set_span(span);
    if let Some(first) = problem.related() {
        problem = problem.with_related(piece_at(pieces, first).1);
    }
    (from, problem)
}
