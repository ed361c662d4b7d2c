//! The `entities`, `prefabs` and `patches` objects. This is the hot loop of reading: a clean entity allocates
//! nothing. `children` may nest to any depth, so the objects that are open are kept in a list.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Range;

use ecs_core::reflect::{Kind, Problem, Raw};
use ecs_core::scene_support::{ABSENT, INSTANCE_OF, suggest};
use foldhash::HashMap;

use super::index::narrow;
use super::parser::{Parser, Path, Span, mismatch};
use super::words::{ENTITY_KEYS, NewKeys, entity_keys, needs_format};
use super::{ComponentNode, EntityNode, Text};
use crate::diagnostic::{child_path, clipped, quoted};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Entity,
    Prefab,
    Patch,
    Child,
}

/// The object of an entity, while it is read.
struct Open<'a> {
    /// What messages call it.
    label: Cow<'a, str>,
    role: Role,
    node: EntityNode,
    /// Where each of the `ENTITY_KEYS` starts, or 0 until it is met.
    known: [u32; ENTITY_KEYS.len()],
    unknown: Option<HashMap<Cow<'a, str>, Span>>,
}

impl<'a> Parser<'a, '_> {
    /// Reads an object of entities, prefabs or patches.
    pub(super) fn entities(&mut self, role: Role) -> Result<Vec<EntityNode>, Problem> {
        let mut nodes = Vec::new();
        self.reader.begin_object()?;
        while let Some((name, span)) = self.reader.next_key()? {
            let mut entity = Open::new(self.index.text(&name, span), name, role);
            // A broken entity still gets its node, so that references to it earn no second error.
            if self.enter(&entity)? && self.keys(&mut entity)? {
                entity = self.descendants(entity)?;
            }
            // The first two keys are `components` and `tags`.
            self.index.lacks_saved_keys |= entity.known[0] == 0 || entity.known[1] == 0;
            nodes.push(entity.node);
        }
        Ok(nodes)
    }

    #[inline]
    fn enter(&mut self, entity: &Open) -> Result<bool, Problem> {
        let expected = match entity.role {
            Role::Prefab => "a prefab, which is an object",
            Role::Patch => "a patch, which is an object",
            Role::Child if self.format < 3 && self.reader.peek()? == Kind::Null => {
                r#"an entity, which is an object (to leave out an inherited child, say "formatVersion": 3)"#
            }
            Role::Entity | Role::Child => "an entity, which is an object",
        };
        let is_object = self.expect(Kind::Object, expected, &|| clipped(&entity.label))?;
        if is_object {
            self.reader.begin_object()?;
        }
        Ok(is_object)
    }

    /// Reads the rest of an entity whose `children` have just been entered.
    fn descendants(&mut self, mut parent: Open<'a>) -> Result<Open<'a>, Problem> {
        let (mut names, mut ancestors) = (HashMap::default(), Vec::new());
        loop {
            let Some(entry) = self.reader.next_key()? else {
                // Only one `children` key counts, so this reads to the end of the entity.
                self.keys(&mut parent)?;
                let Some(outer) = ancestors.pop() else {
                    return Ok(parent);
                };
                let child = parent.node;
                (parent, names) = outer;
                self.add_child(&mut parent.node, child);
                continue;
            };
            let label = child_path(&parent.label, &entry.0);
            if !self.first_use(&mut names, &entry, &|| label.clone())? {
                continue;
            }
            let (name, span) = entry;
            if name.contains('/') {
                let problem = Problem::error(span.clone(), r#"a child's name cannot hold a "/""#);
                let help = r#"a grandchild goes in the "children" of its own parent"#.to_owned();
                self.report(problem.with_help(help), &|| label.clone());
            }
            let mut child = Open::new(self.index.text(&name, span), label.into(), Role::Child);
            child.node.is_removed = self.format > 2 && self.reader.peek()? == Kind::Null;
            if child.node.is_removed {
                self.skip(&|| clipped(&child.label))?;
                self.add_child(&mut parent.node, child.node);
            } else if self.enter(&child)? && self.keys(&mut child)? {
                ancestors.push((parent, std::mem::take(&mut names)));
                parent = child;
            } else {
                self.add_child(&mut parent.node, child.node);
            }
        }
    }

    fn add_child(&mut self, parent: &mut EntityNode, child: EntityNode) {
        let nth = self.index.children.len() as u32;
        parent.uncommon.get_or_insert_default().children.push(nth);
        self.index.children.push(child);
    }

    /// Reads on to the end of an entity, or into its `children`, which it reports as `true`.
    #[inline]
    fn keys(&mut self, entity: &mut Open<'a>) -> Result<bool, Problem> {
        let (name, node) = (&*entity.label, &mut entity.node);
        let words = entity_keys(self.format).len();
        while let Some(entry) = self.reader.next_key()? {
            let (key, span) = (&*entry.0, entry.1.clone());
            let path = || format!("{}.{}", clipped(name), clipped(key));
            let nth = ENTITY_KEYS.iter().position(|&known| known == key);
            let Some(nth) = nth.filter(|&nth| nth < words) else {
                if self.first_use(entity.unknown.get_or_insert_default(), &entry, &path)? {
                    let kept = self.unknown_key(key, span, &path)?;
                    let key = NewKeys::entity(self.format).unescape(key);
                    let keys = &mut node.uncommon.get_or_insert_default().unknown_keys;
                    keys.extend(kept.map(|raw| (key.to_owned(), raw)));
                }
                continue;
            };
            if entity.known[nth] != 0 {
                let first = string_span(self.text, entity.known[nth] as usize);
                self.skip_duplicate(key, span, first, &path)?;
                continue;
            }
            entity.known[nth] = span.start as u32;
            match key {
                "components" => node.components = self.components(name, &path)?,
                "tags" => {
                    let first = self.index.tags.len();
                    self.strings(&path, |parser, tag| parser.index.tags.push(tag))?;
                    node.tags = narrow(first..self.index.tags.len());
                }
                INSTANCE_OF if entity.role == Role::Entity => {
                    if let Some(prefab) = self.name("the name of a prefab", &path)? {
                        self.index.origins.push(prefab);
                        node.instance_of = NonZeroU32::new(self.index.origins.len() as u32);
                    }
                }
                "prefab" if entity.role != Role::Patch => {
                    if let Some(base) = self.name("the name of a prefab", &path)? {
                        self.index.bases.push(base);
                        node.prefab = NonZeroU32::new(self.index.bases.len() as u32);
                    }
                }
                "active" => (node.active, node.states_active) = (self.flag(true, &path)?, true),
                "unnamed" => (node.named, node.states_named) = (!self.flag(false, &path)?, true),
                "children" => {
                    if self.optional(Kind::Object, "an object of children by name", &path)? {
                        return self.reader.begin_object().map(|()| true);
                    }
                }
                _ => self.uncommon_key(key, span, entity.role, node, &path)?,
            }
        }
        Ok(false)
    }

    #[cold]
    fn misplaced(&mut self, key: &str, span: Span, path: Path) -> Result<(), Problem> {
        let (owner, help) = match key {
            "prefab" => (
                "a prefab, an entity or a child",
                "a patch overrides the prefab of its own name",
            ),
            "abstract" => (
                "a prefab or a patch",
                "nothing inherits from an entity or a child",
            ),
            "alias" => (
                "a prefab or a child",
                "it lists former names, beside the present one",
            ),
            INSTANCE_OF => (
                r#"a member of "entities""#,
                r#"to inherit from a prefab, write "prefab""#,
            ),
            ABSENT => (
                "an entity of a save",
                "it marks one that has been streamed out",
            ),
            _ => (
                r#"a member of "entities""#,
                r#"here, "children" say what belongs to what"#,
            ),
        };
        let problem = Problem::error(span, format!("only {owner} can have {}", quoted(key)));
        self.report(problem.with_help(help.to_owned()), path);
        self.skip(path).map(drop)
    }

    fn uncommon_key(
        &mut self,
        key: &str,
        span: Span,
        role: Role,
        node: &mut EntityNode,
        path: Path,
    ) -> Result<(), Problem> {
        let uncommon = node.uncommon.get_or_insert_default();
        match key {
            "componentVersions" => uncommon.versions = self.versions(path)?,
            "omit" => {
                self.index.has_omit = true;
                self.strings(path, |_, name| uncommon.omit.push(name))?;
            }
            "abstract" if matches!(role, Role::Prefab | Role::Patch) => {
                uncommon.is_abstract = Some(self.flag(false, path)?)
            }
            "alias" if matches!(role, Role::Prefab | Role::Child) => {
                self.strings(path, |_, name| uncommon.aliases.push(name))?
            }
            _ if role != Role::Entity || matches!(key, "abstract" | "alias") => {
                self.misplaced(key, span, path)?
            }
            ABSENT => uncommon.is_absent = self.flag(false, path)?,
            // As in a reference, it means no entity.
            "parent" if self.reader.peek()? == Kind::Null => _ = self.skip(path)?,
            "parent" => {
                self.index.has_parents = true;
                uncommon.parent = self.name("the name of an entity", path)?;
            }
            _ => uncommon.sibling_index = self.unsigned(path)?.map(|(number, _)| number),
        }
        Ok(())
    }

    fn components(&mut self, entity: &str, path: Path) -> Result<Range<u32>, Problem> {
        const EXPECTED: &str = "an object of components by name";
        let first = self.index.components.len();
        if self.reader.peek()? == Kind::Array {
            let help = r#"write "components": { "Position": { .. }, "Health": { .. } }"#;
            let problem = mismatch(EXPECTED, Kind::Array, self.skip(path)?);
            self.report(problem.with_help(help.to_owned()), path);
        } else if self.optional(Kind::Object, EXPECTED, path)? {
            self.reader.begin_object()?;
            while let Some((name, key)) = self.reader.next_key()? {
                let value =
                    self.skip_component(&|| format!("{}.{}", clipped(entity), clipped(&name)))?;
                let node = self.component_node(name, key, value);
                self.index.components.push(node);
            }
        }
        Ok(narrow(first..self.index.components.len()))
    }

    pub(super) fn resources(&mut self, path: Path) -> Result<(), Problem> {
        if self.optional(Kind::Object, "an object of resources by name", path)? {
            self.reader.begin_object()?;
            while let Some((name, key)) = self.reader.next_key()? {
                let value = self.skip(&|| format!("{}.{}", path(), clipped(&name)))?;
                let node = self.component_node(name, key, value);
                self.index.resources.push(node);
            }
        }
        Ok(())
    }

    #[inline]
    fn component_node(&mut self, name: Cow<'a, str>, key: Span, value: Span) -> ComponentNode {
        ComponentNode {
            name: self.intern(name),
            key: narrow(key),
            value: narrow(value),
        }
    }

    #[inline]
    pub(super) fn strings(
        &mut self,
        path: Path,
        mut add: impl FnMut(&mut Self, Text),
    ) -> Result<(), Problem> {
        if self.optional(Kind::Array, "an array of strings", path)? {
            self.reader.begin_array()?;
            let mut nth = 0;
            while self.reader.next_element()? {
                if self.expect(Kind::String, "a string", &|| format!("{}[{nth}]", path()))? {
                    let text = self.string()?;
                    add(self, text);
                }
                nth += 1;
            }
        }
        Ok(())
    }

    fn name(&mut self, what: &str, path: Path) -> Result<Option<Text>, Problem> {
        let is_string = self.optional(Kind::String, what, path)?;
        is_string.then(|| self.string()).transpose()
    }

    #[inline]
    fn string(&mut self) -> Result<Text, Problem> {
        let start = self.reader.offset();
        let value = self.reader.string()?;
        let span = match value {
            Cow::Borrowed(plain) => start..start + plain.len() + 2,
            Cow::Owned(_) => string_span(self.text, start),
        };
        Ok(self.index.text(&value, span))
    }

    fn unknown_key(&mut self, key: &str, span: Span, path: Path) -> Result<Option<Raw>, Problem> {
        let mut warning = Problem::warning(span, format!("unknown key {}", quoted(key)));
        if let Some(format) = [2, 3]
            .into_iter()
            .find(|&it| entity_keys(it).contains(&key))
        {
            warning = warning.with_help(needs_format(format));
        } else if NewKeys::entity(self.format).unescape(key) != key {
            // It was escaped on purpose, so it is no misspelling.
        } else if let Some(known) = suggest(key, entity_keys(self.format).iter().copied()) {
            warning = warning.with_suggestion(Some(known.to_owned()));
        } else if key.starts_with(char::is_uppercase) && self.reader.peek()? == Kind::Object {
            warning = warning.with_help(r#"a component goes inside "components""#.to_owned());
        }
        self.report(warning, path);
        self.raw(path)
    }
}

impl<'a> Open<'a> {
    #[inline]
    fn new(key: Text, label: Cow<'a, str>, role: Role) -> Self {
        Self {
            label,
            role,
            node: EntityNode::new(key),
            known: [0; ENTITY_KEYS.len()],
            unknown: None,
        }
    }
}

/// The span of the valid string that opens at `start`.
fn string_span(text: &str, start: usize) -> Span {
    let bytes = text.as_bytes();
    let mut at = start + 1;
    while bytes[at] != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    start..at + 1
}
