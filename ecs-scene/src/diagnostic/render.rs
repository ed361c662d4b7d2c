//! Turns a diagnostic into text. All that came from a file passes through `printable` here.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Diagnostic;
use super::text::{printable, quoted};

/// Characters of a line that are shown before the marked text, of it, and after it.
const BEFORE: usize = 60;
const MARKED: usize = 40;
const AFTER: usize = 30;

/// Bytes of a message or a path that are shown. A migration's error can be of any length.
const SENTENCE: usize = 600;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// `level.json:4:9: error: Player.Health.max: expected ..`
pub(super) fn brief(diagnostic: &Diagnostic) -> String {
    let mut line = printable(diagnostic.file());
    if let Some(position) = diagnostic.position() {
        line += &format!(":{position}");
    }
    line += if diagnostic.is_error() {
        ": error: "
    } else {
        ": warning: "
    };
    line += &title(diagnostic);
    if let Some(first) = diagnostic.related() {
        line += &format!(" (the first is at {first})");
    }
    if let Some(suggestion) = diagnostic.suggestion() {
        line += &format!("; did you mean {}?", quoted(suggestion));
    }
    line
}

pub(super) fn full(diagnostic: &Diagnostic, color: bool) -> String {
    let level = if diagnostic.is_error() {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let mut main = Group::with_title(level.primary_title(title(diagnostic)));
    main = with_place(main, diagnostic, diagnostic.problem.span());
    if let Some(suggestion) = diagnostic.suggestion() {
        main = main.element(Level::HELP.message(format!("did you mean {}?", quoted(suggestion))));
    }
    if let Some(help) = diagnostic.help() {
        main = main.element(Level::HELP.message(sentence(help)));
    }
    let mut text = render(main, color);
    if let Some(first) = diagnostic
        .problem
        .related()
        .filter(|_| diagnostic.related().is_some())
    {
        let note = Group::with_title(Level::NOTE.secondary_title("the first one is here"));
        text.push('\n');
        text += &render(with_place(note, diagnostic, first), color);
    }
    text
}

fn render(group: Group, color: bool) -> String {
    let renderer = if color {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    // Windows are clipped already, so the renderer must not clip them again.
    let text = renderer.term_width(4096).render(&[group]);
    // After the title, the origin and a bar, it opens the snippet with a second, empty origin.
    let lines = text.split('\n').enumerate();
    let lines = lines.filter(|&(nth, line)| nth != 3 || !line.contains(":::"));
    lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n")
}

fn title(diagnostic: &Diagnostic) -> String {
    match diagnostic.path() {
        "" => sentence(diagnostic.message()),
        path => format!("{}: {}", sentence(path), sentence(diagnostic.message())),
    }
}

fn sentence(text: &str) -> String {
    let end = text.floor_char_boundary(SENTENCE);
    printable(&text[..end]) + if end < text.len() { "..." } else { "" }
}

fn with_place<'a>(group: Group<'a>, diagnostic: &Diagnostic, span: Range<usize>) -> Group<'a> {
    let origin = Origin::path(printable(diagnostic.file()));
    let Some(at) = diagnostic.file.position(span.start) else {
        return group.element(origin);
    };
    // The origin is given apart from the snippet, whose own columns would be those of the window.
    let (line, marked) = window(diagnostic.file.text(), span);
    let snippet = Snippet::source(line)
        .line_start(at.line)
        .annotation(AnnotationKind::Primary.span(marked));
    group
        .element(origin.line(at.line).char_column(at.column))
        .element(snippet)
}

/// A bounded piece of the line on which `span` starts, and where the span lies in that piece.
fn window(text: &str, span: Range<usize>) -> (String, Range<usize>) {
    let start = text.floor_char_boundary(span.start);
    let end = text.floor_char_boundary(span.end).max(start);
    let before = text[..start].chars().rev().take(BEFORE);
    let from = start - length_on_line(before);
    let end = start + length_on_line(text[start..end].chars().take(MARKED));
    let to = end + length_on_line(text[end..].chars().take(AFTER));

    let mut line = String::new();
    if from > 0 && !text[..from].ends_with(LINE_ENDS) {
        line += "...";
    }
    let mut push = |piece: &str| {
        line += &printable(&piece.replace('\t', "    "));
        line.len()
    };
    let marked = push(&text[from..start])..push(&text[start..end]);
    push(&text[end..to]);
    if to < text.len() && !text[to..].starts_with(LINE_ENDS) {
        line += "...";
    }
    (line, marked)
}

fn length_on_line(chars: impl Iterator<Item = char>) -> usize {
    let on_line = chars.take_while(|c| !LINE_ENDS.contains(c));
    on_line.map(char::len_utf8).sum()
}
