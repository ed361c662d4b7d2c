//! Edits inside one component or resource.
//!
//! What is left out of a file may come from a prefab, a field's default or a type's. So an edit is first tried on a
//! copy of the value, and the smallest change that gives the right result is the one that is made.

use ecs_core::reflect::{Node, Operation, Problem};
use ecs_core::scene_support::{VALUE_KEY, suggest};
use ecs_core::schema::Shape;

use super::guide::Reached;
use super::site::{Kind, Site};
use super::text::{New, Text};
use super::value::{Value, path_of};
use super::{Owner, Result, SceneEditor, joined};
use crate::diagnostic::quoted;

pub(crate) fn is_same(a: &str, b: &str) -> bool {
    Node::parse(a)
        .ok()
        .zip(Node::parse(b).ok())
        .is_some_and(|(a, b)| a.is_same(b))
}

/// Which fields a path may name, beside those that the value has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fields {
    /// Those of its type, so that a misspelt one is refused.
    Known,
    /// The value has been moved from elsewhere, and has just the unknown fields that it should.
    Any,
}

impl Value<'_> {
    /// A text of this value after an operation.
    fn tried(&self, json: &str, path: &[String], operation: Operation) -> Option<String> {
        let mut text = Text::new(json);
        self.guide()
            .write(&mut text, 0, path, operation)
            .map(|()| text.text)
    }

    /// The JSON that an operation sets, with the unknown fields that it would otherwise overwrite or hide.
    fn completed(&self, path: &[String], operation: Operation) -> Option<String> {
        let Operation::Set(json) = operation else {
            return None;
        };
        let (merged, guide) = (self.merged(self.own.map(Node::text)), self.guide());
        let merged = Node::parse(&merged).ok()?;
        let is_merged = guide.unit(merged, path) == path.len();
        let mut json = json.to_owned();
        for (old, is_merged) in self
            .own
            .map(|it| (it, false))
            .into_iter()
            .chain([(merged, is_merged)])
        {
            let Reached { keys, node, guide } = guide.follow(old, path);
            if keys.len() == path.len() {
                json = guide.with_unknown(node, Node::parse(&json).ok()?, is_merged);
            }
        }
        Some(json)
    }

    /// The list or the enum at which a path ends too soon, for a message.
    fn obstacle(&self, path: &[String]) -> Option<String> {
        let json = self.json();
        let Reached { keys, node, guide } = self.guide().follow(Node::parse(&json).ok()?, path);
        let (place, children) = (quoted(&path_of(&self.name, &keys)), node.children());
        if node.is_array() {
            return Some(format!(": the length of {place} is {}", children.len()));
        }
        let variant = node
            .string()
            .or_else(|| Some(children.first()?.0.clone()))?;
        matches!(guide.shape, Some(Shape::Enum(_)))
            .then(|| format!(": {place} is {}", quoted(&variant)))
    }

    fn own_text(&self) -> &str {
        self.own.map_or("{}", Node::text)
    }

    /// The path of a part of what the owner writes, from the top of the file.
    fn file_path(&self, path: &[String]) -> Vec<String> {
        let (mut full, own) = (self.site.value_at(&self.name), self.own);
        full.extend(
            own.and_then(|it| it.get(VALUE_KEY))
                .filter(|_| !path.is_empty())
                .map(|_| VALUE_KEY.to_owned()),
        );
        let found = own
            .map(|it| self.guide().follow(it, path).keys)
            .unwrap_or_default();
        full.extend(found.iter().chain(&path[found.len()..]).cloned());
        full
    }
}

impl SceneEditor {
    /// Gives a component, a resource or a part of one a value: in its place, or as a new override. An owner that lacks
    /// the component gets it. Fields that this program does not know stay, unless the value names them.
    ///
    /// # Errors
    /// There is no such owner or path, or the scene would not load.
    pub fn set<'a>(&mut self, owner: impl Into<Owner<'a>>, path: &str, json: &str) -> Result {
        self.change(owner, path, Operation::Set(json))
    }

    /// Like [`set`](Self::set), and also inserts or removes an item of a list or an entry of a map.
    ///
    /// # Errors
    /// As `set`.
    pub fn change<'a>(
        &mut self,
        owner: impl Into<Owner<'a>>,
        path: &str,
        operation: Operation,
    ) -> Result {
        let owner = owner.into();
        self.batch(|editor| editor.write(owner, path, operation, Fields::Known))
    }

    /// Takes an override away, so that the value is the prefab's or the default again.
    ///
    /// # Errors
    /// As [`set`](Self::set). It is no error if there is no override.
    pub fn revert<'a>(&mut self, owner: impl Into<Owner<'a>>, path: &str) -> Result {
        let owner = owner.into();
        self.batch(|editor| editor.take_back(owner, path))
    }

    /// The value to edit, and the path in it as a save spells it.
    fn editable(
        &self,
        owner: Owner,
        text: &str,
        fields: Fields,
    ) -> Result<(Value<'_>, Vec<String>)> {
        let (value, mut path) = self.locate(owner, text)?;
        let unknown = |what: &str, name: &str, meant: Option<&str>| {
            let problem = Problem::error(0..0, format!("there is no {what} {}", quoted(name)))
                .with_path(text.to_owned());
            Err(self.error(problem.with_suggestion(meant.map(str::to_owned))))
        };
        if value.of.is_none() && !value.is_given() {
            let (what, all) = value.site.kind.types();
            return unknown(
                what,
                &value.name,
                suggest(&value.name, all.iter().map(|it| it.name())),
            );
        }
        self.refuse_outdated(&value)?;
        let (json, mut guide) = (value.json(), value.guide());
        for nth in 0..path.len() {
            if let Some(Shape::Record(record)) = guide.shape {
                match record.field(&path[nth]) {
                    Some(field) => path[nth] = field.name().to_owned(),
                    None if fields == Fields::Any
                        || Node::parse(&json)
                            .is_ok_and(|it| value.guide().get(it, &path[..=nth]).is_some()) => {}
                    None => {
                        return unknown(
                            "field",
                            &path[nth],
                            suggest(&path[nth], record.fields().iter().map(|it| it.name())),
                        );
                    }
                }
            }
            guide = guide.child(&path[nth]);
        }
        drop(guide);
        Ok((value, path))
    }

    /// What is written there goes through a migration, which a new field must not.
    pub(crate) fn refuse_outdated(&self, value: &Value) -> Result {
        let (index, site) = (self.files[value.site.file].scene.index(), &value.site);
        let versions = site
            .node
            .iter()
            .flat_map(|it| it.versions())
            .chain(&index.versions);
        let version = versions.into_iter().find(|it| {
            let name = &index.component_names[it.name];
            let name = if site.kind == Kind::Resources {
                name.strip_prefix(crate::parse::RESOURCE_VERSION)
            } else {
                Some(&**name)
            };
            name.is_some_and(|it| site.kind.lookup(it).found() == value.of)
        });
        match value.of.zip(version.and_then(|it| it.number)).filter(|(of, old)| *old < of.version()) {
            Some((of, old)) => Err(self.refusal(format!(
                r#"the file has {of} in version {old}; bring it to version {}, and take it out of "componentVersions""#, of.version()
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn write(
        &mut self,
        owner: Owner,
        text: &str,
        operation: Operation,
        fields: Fields,
    ) -> Result {
        if let Operation::Set(json) | Operation::Insert(json) = operation {
            Node::parse(json).map_err(|it| self.error(it.with_path(text.to_owned())))?;
        }
        if owner == Owner::Resources {
            self.require_format(0, 2)?;
        }
        let before = self.clone();
        let (value, path) = before.editable(owner, text, fields)?;
        let completed = match fields {
            Fields::Known => value.completed(&path, operation),
            Fields::Any => None,
        };
        let operation = completed.as_deref().map_or(operation, Operation::Set);
        let nowhere = || {
            before.refusal(format!(
                "{} leads to no part that can be changed in this way{}",
                quoted(text),
                value.obstacle(&path).unwrap_or_default()
            ))
        };
        let whole = value
            .tried(&value.json(), &path, operation)
            .ok_or_else(nowhere)?;
        let (expected, whole) = (
            value.exact(&whole),
            Node::parse(&whole).map_err(|_| nowhere())?,
        );

        let (guide, unit) = (value.guide(), value.guide().unit(whole, &path));
        let is_in_place = unit == path.len() && matches!(operation, Operation::Set(_))
            || value.is_written(&path) && unit < path.len();
        let wider = (0..path.len().min(unit + 1)).rev().filter_map(|length| {
            let part = if length == 0 {
                whole
            } else {
                guide.get(whole, &path[..length])?
            };
            Some((&path[..length], Operation::Set(part.text())))
        });
        let all = is_in_place
            .then_some((&path[..], operation))
            .into_iter()
            .chain(wider);
        let all =
            Vec::from_iter(all.filter_map(|(path, it)| {
                Some((path, it, value.tried(value.own_text(), path, it)?))
            }));
        let is_right = |own: &str| {
            expected
                .as_ref()
                .is_some_and(|it| is_same(&it.0, &value.json_with(Some(own))))
        };
        let (part, operation, own) = all
            .iter()
            .find(|it| is_right(&it.2))
            .or(all.first())
            .ok_or_else(nowhere)?;

        let text = &mut self.files[value.site.file].text;
        if part.len() < path.len() && !value.is_written(part) {
            text.holders.insert(value.file_path(part));
        }
        match value.own {
            Some(old) => {
                let reached = guide.follow(old, &part[..part.len().saturating_sub(1)]);
                if reached.node.is_object() {
                    text.remember_empty(&value.file_path(&reached.keys), reached.node.span().start);
                }
                guide.write(text, old.span().start, part, *operation);
            }
            None => {
                text.holders.insert(value.file_path(&[]));
                text.put(&value.file_path(&[]), New::Json(own));
            }
        }
        Ok(())
    }

    fn take_back(&mut self, owner: Owner, text: &str) -> Result {
        let before = self.clone();
        let (value, path) = before.editable(owner, text, Fields::Known)?;
        let (guide, file) = (value.guide(), &before.files[value.site.file].text);
        if path.is_empty() {
            self.files[value.site.file]
                .text
                .delete(&value.file_path(&[]), value.site.kept);
            self.unlist(&value.site, "omit", |it| value.is_named(it));
            return Ok(());
        }
        let Some(own) = value.own.filter(|_| value.is_written(&path)) else {
            return Ok(());
        };
        let base = value.json_with(None);
        let base = Node::parse(&base).ok().and_then(|it| guide.get(it, &path));
        let expected =
            base.and_then(|it| value.tried(&value.json(), &path, Operation::Set(it.text())));
        let is_right = |length: usize| {
            let rest = match length {
                0 => None,
                _ => Some(value.tried(own.text(), &path[..length], Operation::Remove)?),
            };
            Some(is_same(
                expected.as_ref()?,
                &value.json_with(rest.as_deref()),
            ))
        };
        let is_holder = |length: usize| file.holders.contains(&value.file_path(&path[..length]));
        let may_go = |length: usize| {
            (length > 0 || value.is_inherited() || is_holder(0)) && is_right(length) == Some(true)
        };
        let unit = guide.unit(own, &path);
        let found = (1..unit)
            .filter(|&it| is_holder(it))
            .chain((0..=unit).rev())
            .find(|&it| may_go(it));
        let parent = |length: usize| guide.follow(own, &path[..length - 1]);
        let mut length = match (found, base) {
            (Some(length), _) => length,
            (None, Some(base)) => {
                return self.write(owner, text, Operation::Set(base.text()), Fields::Known);
            }
            (None, None) if parent(path.len()).guide.merges(parent(path.len()).node) => path.len(),
            (None, None) => {
                return Err(self.refusal(format!("{} has no value to go back to", quoted(text))));
            }
        };
        let is_alone = |length: usize| {
            file.holds_only_one(&value.file_path(&path[..length - 1]), parent(length).node)
        };
        while length > 0
            && is_alone(length)
            && (may_go(length - 1)
                || expected.is_none()
                    && length <= unit
                    && (length > 1 || value.is_inherited() || is_holder(0)))
        {
            length -= 1;
        }
        let (going, text) = (
            value.file_path(&path[..length]),
            &mut self.files[value.site.file].text,
        );
        text.holders.remove(&going);
        text.delete(
            &going,
            if length == 0 {
                value.site.kept
            } else {
                going.len()
            },
        );
        Ok(())
    }

    pub(super) fn require_format(&mut self, file: usize, format: u32) -> Result {
        if self.files[file].scene.index().format_version < Some(format) {
            self.files[file].text.raise_format(format);
        }
        self.refresh()
    }

    /// Adds a name to `tags`, `omit` or `alias`.
    pub(super) fn list(&mut self, site: &Site, key: &str, name: &str) {
        let (text, name) = (&mut self.files[site.file].text, super::quote(name));
        match text
            .find(&site.at(key))
            .filter(|it| it.is_array())
            .map(|it| it.span().start)
        {
            Some(at) => {
                text.remember_empty(&site.at(key), at);
                text.insert(at, usize::MAX, None, New::Json(&name));
            }
            None => text.put(&site.at(key), New::Json(&format!("[{name}]"))),
        }
    }

    pub(super) fn unlist(&mut self, site: &Site, key: &str, is_it: impl Fn(&str) -> bool) {
        let text = &mut self.files[site.file].text;
        let items = text
            .find(&site.at(key))
            .map(Node::children)
            .unwrap_or_default();
        let going = Vec::from_iter(
            (0..items.len()).filter(|&nth| items[nth].1.string().is_some_and(|it| is_it(&it))),
        );
        for nth in going.into_iter().rev() {
            text.delete(&joined(&site.at(key), &[&nth.to_string()]), site.kept);
        }
    }
}
