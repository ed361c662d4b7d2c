//! Changes to a JSON text that leave all else as it is written. Removing what was inserted gives the same bytes back.
//!
//! A value is named by its offset, which edits inside it and after it do not move.

use std::ops::Range;

use ecs_core::reflect::Node;
use foldhash::{HashMap, HashSet};

use super::style::{Style, has_line_end, indent_at};

/// A value to write.
#[derive(Clone, Copy)]
pub(super) enum New<'a> {
    /// It takes the file's layout.
    Json(&'a str),
    /// It keeps its own, and its comments.
    Moved(&'a str),
}

/// Bytes of a text, and what takes their place.
pub(super) type Splice = (Range<usize>, String);

#[derive(Clone)]
pub(super) struct Text {
    pub text: String,
    style: Style,
    /// How each object that was empty was written, by its path.
    were_empty: HashMap<Vec<String>, String>,
    /// The values that were written only to hold one field, and that go when it does.
    pub holders: HashSet<Vec<String>>,
}

/// The comments and commas from an offset up to the next value, key or bracket.
fn trivia(text: &str, mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start();
        let length = match rest.as_bytes() {
            [b',', ..] => 1,
            [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/")? + 4,
            _ => return None,
        };
        at = text.len() - rest.len() + length;
        Some(at - length..at)
    })
}

fn comma_after(text: &str, at: usize) -> Option<Range<usize>> {
    trivia(text, at).find(|it| it.len() == 1)
}

/// The end of the trivia that belongs to what ends at an offset, and whether the line has to end there.
fn end_of_line(text: &str, at: usize) -> (usize, bool) {
    let mut end = (comma_after(text, at).map_or(at, |it| it.end), false);
    for token in trivia(text, end.0) {
        if has_line_end(&text[end.0..token.start]) {
            break;
        }
        end = (token.end, text[token].starts_with("//"));
    }
    end
}

fn is_blank(container: Node) -> bool {
    let text = container.text();
    (container.is_object() || container.is_array()) && text[1..text.len() - 1].trim().is_empty()
}

/// `json` inside an object for each of the keys.
pub(super) fn nested(keys: &[String], json: &str) -> String {
    keys.iter().rfold(json.to_owned(), |json, key| {
        format!("{{{}:{json}}}", super::quote(key))
    })
}

/// A part of a text with the splices made.
pub(super) fn spliced(text: &str, part: Range<usize>, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|it| it.0.start);
    let (mut result, mut at) = (String::new(), part.start);
    for (span, new) in splices {
        result.extend([&text[at..span.start], &new]);
        at = span.end;
    }
    result + &text[at..part.end]
}

impl Text {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            style: Style::of(text),
            were_empty: HashMap::default(),
            holders: HashSet::default(),
        }
    }

    /// The value at an offset. One that an edit has nested too deeply counts as `null`, and fails the check.
    pub fn node(&self, at: usize) -> Node<'_> {
        Node::at(&self.text, at).unwrap_or_else(|| Node::parse("null").expect("it is a value"))
    }

    pub fn find(&self, path: &[String]) -> Option<Node<'_>> {
        Node::at(&self.text, 0)?.follow(path)
    }

    fn render(&self, new: New, indent: &str, used: Option<usize>) -> String {
        match (new, used) {
            (New::Moved(text), _) => self.style.moved(text, indent),
            (New::Json(json), used) => {
                Node::parse(json).map_or(json.to_owned(), |node| match used {
                    Some(used) => self.style.fitted(node, indent, used),
                    None => self.style.flat(node),
                })
            }
        }
    }

    pub fn replace(&mut self, at: usize, new: New) {
        let Some(old) = Node::at(&self.text, at) else {
            return;
        };
        let may_spread = self.style.is_spread || has_line_end(old.text());
        let new = self.render(new, indent_at(&self.text, at).0, may_spread.then_some(0));
        self.text.replace_range(old.span(), &new);
    }

    /// Makes a value the nth member of an object, or without a key of an array.
    pub fn insert(&mut self, at: usize, nth: usize, key: Option<&str>, new: New) {
        let Some(container) = Node::at(&self.text, at) else {
            return;
        };
        let (text, style, spans, whole) =
            (&self.text, &self.style, container.spans(), container.span());
        let (key, outer) = (style.key(key), indent_at(text, whole.start).0);
        let neighbour = spans.get(nth.min(spans.len()).saturating_sub(1));
        let previous = neighbour.filter(|_| nth > 0).map(|it| it[1].end);
        let (mut place, ends_line) = end_of_line(text, previous.unwrap_or(whole.start + 1));
        let own_indent = neighbour
            .map(|it| indent_at(text, it[0].start))
            .filter(|it| it.1);
        let has_own_line = match neighbour {
            Some(_) => own_indent.is_some() || ends_line,
            None => {
                has_line_end(container.text())
                    || style.spreads(outer)
                        && (container.is_object() || style.is_spread)
                        && is_blank(container)
            }
        };
        let indent = own_indent.map_or_else(|| [outer, &style.unit].concat(), |it| it.0.to_owned());
        let line = if has_own_line {
            &indent
        } else {
            indent_at(text, place).0
        };
        let member = [
            key.clone(),
            self.render(new, line, has_own_line.then_some(key.len())),
        ]
        .concat();
        let lead = if has_own_line {
            [style.line_end, &indent].concat()
        } else {
            style.space.to_owned()
        };
        let splices = match (neighbour, previous) {
            (None, _) if is_blank(container) => {
                let inside = match (has_own_line, container.is_object()) {
                    (true, _) => [&lead, &member, style.line_end, outer].concat(),
                    (false, true) => [&lead, &member, style.space].concat(),
                    (false, false) => member,
                };
                vec![(whole.start + 1..whole.end - 1, inside)]
            }
            (None, _) => {
                place = trivia(text, whole.start + 1)
                    .last()
                    .map_or(place, |it| it.end);
                vec![(place..place, lead + &member)]
            }
            (Some(first), None) if !has_own_line => {
                vec![(first[0].start..first[0].start, member + "," + &lead)]
            }
            (_, Some(end)) if comma_after(text, end).is_none() => {
                vec![(end..end, ",".to_owned()), (place..place, lead + &member)]
            }
            _ => vec![(place..place, lead + &member + ",")],
        };
        splices
            .into_iter()
            .rev()
            .for_each(|(span, new)| self.text.replace_range(span, &new));
    }

    /// Removes the nth member. The comments around it stay.
    pub fn remove(&mut self, at: usize, nth: usize) {
        let (spans, start) = (self.node(at).spans(), self.node(at).span().start);
        let Some([key, value]) = spans.get(nth) else {
            return;
        };
        let previous = nth.checked_sub(1).map_or(start + 1, |it| spans[it][1].end);
        let own_comma = comma_after(&self.text, value.end);
        own_comma
            .iter()
            .for_each(|it| self.text.replace_range(it.clone(), ""));

        let text = &self.text;
        let before = trivia(text, previous).last().unwrap_or(previous..previous);
        let gap = text[before.end..key.start].trim_end_matches([' ', '\t']);
        let line_end = ["\r\n", "\n", "\r"]
            .into_iter()
            .find_map(|it| gap.strip_suffix(it));
        let rest = text[value.end..].trim_start_matches([' ', '\t']);
        let takes_space_before = rest.starts_with(['\n', '\r'])
            || rest.starts_with(['}', ']']) && !text[before.clone()].starts_with("//")
            || line_end.is_none() && nth > 0;
        let going = match takes_space_before {
            true => before.end + line_end.map_or(0, str::len)..value.end,
            false => key.start..text.len() - rest.len(),
        };
        self.text.replace_range(going, "");
        if let Some(comma) = comma_after(&self.text, previous).filter(|_| own_comma.is_none()) {
            self.text.replace_range(comma, "");
        }
        if is_blank(self.node(at)) {
            self.text
                .replace_range(start + 1..self.node(at).span().end - 1, "");
        }
    }

    /// Notes how the object at the end of a path is written, before it gets its first member.
    pub fn remember_empty(&mut self, path: &[String], at: usize) {
        let node = self.node(at);
        if is_blank(node) || node.text() == "null" {
            self.were_empty
                .insert(path.to_vec(), node.text().to_owned());
        }
    }

    /// Whether the object at a path would have neither a comment nor a reason to stay without its one member.
    pub fn holds_only_one(&self, path: &[String], node: Node) -> bool {
        let [[key, value]] = &node.spans()[..] else {
            return false;
        };
        let around = [node.span().start + 1..key.start, value.end..node.span().end];
        !self.were_empty.contains_key(path)
            && around.into_iter().all(|it| !self.text[it].contains('/'))
    }

    /// Gives a key of the format a value, and makes the objects on the way to it.
    pub fn put(&mut self, path: &[String], new: New) {
        let (mut node, mut depth) = (self.node(0), 0);
        while let Some(inner) = path.get(depth).and_then(|key| node.get(key)) {
            (node, depth) = (inner, depth + 1);
        }
        let (at, is_object) = (node.span().start, node.is_object());
        let Some(key) = path.get(depth) else {
            return self.replace(at, new);
        };
        // The long values come last. The keys between them are names.
        let rank = |key: &str| {
            [
                "formatVersion",
                "",
                "prefabs",
                "resources",
                "entities",
                "components",
                "children",
            ]
            .iter()
            .position(|it| *it == key)
            .unwrap_or(1)
        };
        let keys = node.children();
        let nth = keys
            .iter()
            .position(|it| depth % 2 == 0 && rank(&it.0) > rank(key))
            .unwrap_or(keys.len());
        self.remember_empty(&path[..depth], at);
        if !is_object {
            self.replace(at, New::Json("{}"));
        }
        match new {
            New::Json(json) => self.insert(
                at,
                nth,
                Some(key),
                New::Json(&nested(&path[depth + 1..], json)),
            ),
            New::Moved(_) if depth + 1 < path.len() => {
                self.insert(at, nth, Some(key), New::Json("{}"));
                if self.node(at).get(key).is_some() {
                    self.put(path, new);
                }
            }
            New::Moved(_) => self.insert(at, nth, Some(key), new),
        }
    }

    /// Removes the member at the end of a path, if there is one. The objects that are left empty go too, unless
    /// they are within the first `kept` keys.
    pub fn delete(&mut self, mut path: &[String], kept: usize) {
        while let Some((key, above)) = path.split_last()
            && let Some(parent) = self.find(above)
            && let Some(value) = parent.get(key)
        {
            if above.len() > kept && self.holds_only_one(above, parent) {
                path = above;
                continue;
            }
            let at = parent.span().start;
            self.remove(
                at,
                parent
                    .spans()
                    .partition_point(|it| it[1].start < value.span().start),
            );
            if let Some(original) = self
                .were_empty
                .get(above)
                .filter(|_| is_blank(self.node(at)))
            {
                self.text.replace_range(self.node(at).span(), original);
            }
            return;
        }
    }

    /// Deletes a member as [`delete`](Self::delete) does, and puts `value` elsewhere with the comments that stood
    /// between its key and its value.
    pub fn relocate(&mut self, from: &[String], kept: usize, to: &[String], value: &str) {
        let comments = self.after_key(from).map(|it| self.text[it].to_owned());
        self.delete(from, kept);
        self.put(to, New::Moved(value));
        if let Some((comments, gap)) = comments
            .filter(|it| it.contains('/'))
            .zip(self.after_key(to))
        {
            self.text.replace_range(gap, &comments);
        }
    }

    /// The colon of the member at the end of a path, with the space and the comments around it.
    fn after_key(&self, path: &[String]) -> Option<Range<usize>> {
        let (start, parent) = (
            self.find(path)?.span().start,
            self.find(path.split_last()?.1)?,
        );
        let [key, _] = parent.spans().into_iter().find(|it| it[1].start == start)?;
        Some(key.end..start)
    }

    /// Gives a member of an object another key.
    pub fn rename(&mut self, at: usize, old: &str, new: &str) {
        let node = self.node(at);
        if let Some(nth) = node.children().iter().position(|it| it.0 == old) {
            self.text
                .replace_range(node.spans()[nth][0].clone(), &super::quote(new));
        }
    }
}
