//! How a file is laid out, and new JSON in that layout.

use ecs_core::reflect::Node;

/// A new value that would end past this column is spread over lines.
const WIDTH: usize = 110;

/// How many entities and prefabs are looked at.
const SAMPLE: usize = 20;

#[derive(Clone)]
pub(super) struct Style {
    pub line_end: &'static str,
    /// One level of indentation.
    pub unit: String,
    /// What follows a colon or a comma.
    pub space: &'static str,
    has_lines: bool,
    /// Whether every member has a line of its own.
    pub is_spread: bool,
}

pub(super) fn has_line_end(text: &str) -> bool {
    text.contains(['\n', '\r'])
}

/// The spaces at the start of the line that holds an offset, and whether the offset is right after them.
pub(super) fn indent_at(text: &str, at: usize) -> (&str, bool) {
    let line = &text[text[..at].rfind(['\n', '\r']).map_or(0, |it| it + 1)..at];
    let rest = line.trim_start_matches([' ', '\t']);
    (&line[..line.len() - rest.len()], rest.is_empty())
}

fn is_spread(node: Node) -> bool {
    let children = node.children();
    !node.is_object()
        || children.is_empty()
        || has_line_end(node.text()) && children.iter().all(|it| is_spread(it.1))
}

impl Style {
    pub fn of(text: &str) -> Self {
        let root = Node::at(text, 0);
        let spans = root.map(Node::spans).unwrap_or_default();
        let unit = spans
            .iter()
            .map(|it| indent_at(text, it[0].start))
            .find(|it| it.1);
        let sections = ["prefabs", "entities"]
            .into_iter()
            .filter_map(|key| root?.get(key));
        let entities = sections
            .flat_map(|it| it.children().into_iter().take(SAMPLE))
            .map(|it| it.1);
        let entities = Vec::from_iter(entities.filter(|it| !it.spans().is_empty()));
        let is_tight = spans
            .first()
            .is_some_and(|[key, value]| key.end + 1 == value.start);
        let rest = text.find(['\n', '\r']).map_or("", |at| &text[at..]);
        Self {
            line_end: ["\r\n", "\r"]
                .into_iter()
                .find(|it| rest.starts_with(it))
                .unwrap_or("\n"),
            unit: unit.map_or("  ", |it| it.0).to_owned(),
            space: if is_tight { "" } else { " " },
            has_lines: root.is_some_and(|it| has_line_end(it.text())),
            is_spread: !entities.is_empty() && entities.into_iter().all(is_spread),
        }
    }

    /// Whether an object on a line with this indentation gets a line for each member, however short.
    pub fn spreads(&self, indent: &str) -> bool {
        self.has_lines && (self.is_spread || indent.len() <= self.unit.len())
    }

    /// A value on one line.
    pub fn flat(&self, node: Node) -> String {
        let pad = if node.is_object() { self.space } else { "" };
        self.container(node, [pad, self.space, pad], |_, value| self.flat(value))
    }

    /// A value that starts `used` columns after the `indent` of its line.
    pub fn fitted(&self, node: Node, indent: &str, used: usize) -> String {
        let flat = self.flat(node);
        let fits = indent.len() + used + flat.len() <= WIDTH;
        if !self.has_lines || fits && !self.is_spread && !(node.is_object() && self.spreads(indent))
        {
            return flat;
        }
        let inner = [indent, &self.unit].concat();
        let [first, last] = [&inner, indent].map(|it| [self.line_end, it].concat());
        self.container(node, [&first, &first, &last], |key, value| {
            self.fitted(value, &inner, key)
        })
    }

    /// `write` gets the length of what precedes a value.
    fn container(
        &self,
        node: Node,
        [first, between, last]: [&str; 3],
        write: impl Fn(usize, Node) -> String,
    ) -> String {
        let text = node.text();
        if !(node.is_object() || node.is_array()) {
            return text.to_owned();
        }
        let members = node.children().into_iter().map(|(key, value)| {
            let key = self.key(node.is_object().then_some(&key));
            [key.clone(), write(key.len(), value)].concat()
        });
        let members = Vec::from_iter(members).join(&[",", between].concat());
        let [first, last] = if members.is_empty() {
            [""; 2]
        } else {
            [first, last]
        };
        [&text[..1], first, &members, last, &text[text.len() - 1..]].concat()
    }

    /// A key with its colon.
    pub fn key(&self, key: Option<&str>) -> String {
        key.map_or(String::new(), |key| {
            [&super::quote(key), ":", self.space].concat()
        })
    }

    /// A value from another place of a file, with its comments, on a line with this indentation.
    pub fn moved(&self, text: &str, indent: &str) -> String {
        let (old, text) = (indent_at(text, text.len()).0, text.replace("\r\n", "\n"));
        let lines =
            text.split(['\n', '\r'])
                .enumerate()
                .map(|(nth, line)| match line.strip_prefix(old) {
                    Some(rest) if nth > 0 && !rest.is_empty() => [indent, rest].concat(),
                    _ => line.to_owned(),
                });
        Vec::from_iter(lines).join(self.line_end)
    }
}
