//! Moving what an entity writes into a prefab.

use ecs_core::reflect::{Lookup, Node, Operation};
use ecs_core::scene_support::{ENABLED_KEY, strings_in};

use super::fields::{Fields, is_same};
use super::guide::{Reached, wrapped};
use super::references::rebased;
use super::text::{New, Text, spliced};
use super::value::{Value, path_of};
use super::{Origin, Owner, Result, SceneEditor, joined, quote};
use crate::diagnostic::quoted;

impl Value<'_> {
    /// Whether its prefab writes an object there, with which an override is merged.
    fn inherits_object(&self, path: &[String]) -> bool {
        let base = self.base.as_deref().and_then(|it| Node::parse(it).ok());
        base.and_then(|it| self.guide().get(it, path))
            .is_some_and(Node::is_object)
    }

    /// The paths, from `keys` down, of the parts of an override that go to the prefab one by one. A struct that the
    /// prefab does not write goes whole, since what it leaves out has its own type's defaults.
    fn moving_parts(&self, own: Node, keys: &[String]) -> Vec<Vec<String>> {
        let reached = self.guide().follow(own, keys);
        let mut units = reached.guide.units(reached.node, keys.to_vec());
        for unit in &mut units {
            let whole =
                (keys.len().max(1)..unit.len()).find(|&it| !self.inherits_object(&unit[..it]));
            unit.truncate(whole.unwrap_or(unit.len()));
        }
        units.dedup();
        units
    }
}

impl SceneEditor {
    /// Moves an override to the prefab that the entity is an instance of, in that prefab's file. For a child, that is
    /// the prefab which gives its parent the child. A path into a list, a map or an enum moves all of that.
    ///
    /// # Errors
    /// There is no such override, the prefab is in none of the level's files, or the entity's value would change.
    pub fn apply_to_prefab<'a>(&mut self, owner: impl Into<Owner<'a>>, path: &str) -> Result {
        let (owner, before) = (owner.into(), self.clone());
        let (value, keys) = before.locate(owner, path)?;
        let (site, guide) = (&value.site, value.guide());
        let Some(((prefab, root), target)) = site.instance.as_ref().zip(site.counterpart()) else {
            return Err(self.refusal(format!("{} is no instance of a prefab", quoted(&site.key))));
        };
        let Some(own) = value.own.filter(|_| value.is_written(&keys)) else {
            return Err(self.refusal(format!(
                "{} does not override {}",
                quoted(&site.key),
                quoted(path)
            )));
        };
        let renaming = |name: &str| {
            rebased(name, &site.key[..*root], prefab)
                .filter(|_| before.find(site.kind.owner(name)).is_some())
        };
        let splices = value
            .of
            .map(|of| before.redirect(of, own, &renaming))
            .unwrap_or_default();
        let moved = spliced(&before.files[site.file].text.text, own.span(), splices);
        let moved = Node::parse(&moved).map_err(|it| self.error(it))?;
        let keys = &keys[..guide.unit(own, &keys)];
        let (target, reached) = (Owner::Prefab(&target), guide.follow(moved, keys));
        let path_of = |keys: &[String]| path_of(&value.name, keys);
        let flag = moved
            .get(ENABLED_KEY)
            .filter(|_| keys.is_empty() || keys == [ENABLED_KEY]);
        let mut bare = Text::new(moved.text());
        bare.delete(&joined(&[], &[ENABLED_KEY]), 0);
        let bare = bare.node(0);
        // An object with only the flag gives no value, whatever the type.
        let has_value = flag.is_none() || keys.is_empty() && !bare.children().is_empty();
        let units = if has_value {
            value.moving_parts(bare, keys)
        } else {
            Vec::new()
        };
        self.batch(|editor| {
            let mut comments = 0;
            if keys.is_empty() && !editor.value(&editor.site(target)?, &value.name).is_given() {
                editor.add_component(target, &value.name, moved.text())?;
                comments += editor.keep_comments(target, &path_of(keys), reached.node)?;
            } else {
                for unit in &units {
                    let Reached {
                        node: part, guide, ..
                    } = guide.follow(bare, unit);
                    if !(guide.merges(part) && value.inherits_object(unit)) {
                        let set = Operation::Set(part.text());
                        editor.batch(|it| it.write(target, &path_of(unit), set, Fields::Any))?;
                        comments += editor.keep_comments(target, &path_of(unit), part)?;
                    }
                }
                if let Some(flag) = flag {
                    editor.set_enabled(target, &value.name, flag.text() != "false")?;
                }
            }
            if comments == comment_marks(reached.node) || !reached.guide.merges(reached.node) {
                editor.revert(owner, &path_of(keys))?;
            } else {
                // The object stays for the comments between its fields.
                units
                    .iter()
                    .try_for_each(|it| editor.revert(owner, &path_of(it)))?;
                if flag.is_some() {
                    let path = joined(&site.value_at(&value.name), &[ENABLED_KEY]);
                    editor.files[site.file].text.delete(&path, site.kept);
                    editor.refresh()?;
                }
            }
            let new = editor.locate(owner, path)?.0;
            if is_same(&new.json(), &value.json()) && new.is_enabled() == value.is_enabled() {
                return Ok(());
            }
            let place = match editor.origin(owner, &path_of(keys)) {
                Some(Origin::Prefab { file, line, .. }) => {
                    format!(": it would come from {file}:{line}")
                }
                _ => String::new(),
            };
            Err(editor.refusal(format!(
                "{} would have another value in the prefab {}{place}",
                quoted(path),
                quoted(prefab)
            )))
        })
    }

    /// Writes a value that has just been set again as `given` has it, if that has comments. Returns their marks.
    fn keep_comments(&mut self, owner: Owner, path: &str, given: Node) -> Result<usize> {
        let ((value, keys), marks) = (self.locate(owner, path)?, comment_marks(given));
        let Some(written) = value
            .own
            .and_then(|it| value.guide().get(it, &keys))
            .filter(|_| marks > 0)
        else {
            return Ok(0);
        };
        let flag = written
            .get(ENABLED_KEY)
            .filter(|_| keys.is_empty() && !value.guide().merges(written));
        let text = match flag.map(Node::text) {
            _ if written.is_same(given) => given.text().to_owned(),
            Some(flag) => wrapped(flag, given),
            None => return Ok(0),
        };
        let (file, at) = (value.site.file, written.span().start);
        self.files[file].text.replace(at, New::Moved(&text));
        self.refresh().map(|()| marks)
    }

    /// Makes a prefab of an entity and its descendants, in the level's own file, and makes the entity an instance of it.
    /// Descendants get names such as `Keep/Flag`. The entity's position stays its own.
    ///
    /// # Errors
    /// The name is taken, the entity is an inherited child, or a reference would reach another entity.
    pub fn make_prefab(&mut self, entity: &str, name: &str) -> Result {
        let key = self.site(entity.into())?.key;
        self.refuse_inherited(&self.site(entity.into())?, "made a prefab")?;
        self.vacant(Owner::Prefab(name))?;
        self.batch(|editor| {
            editor.require_format(0, 2)?;
            while let Some((child, Some(parent))) =
                editor.family(&key).into_iter().find(|it| it.1.is_some())
            {
                editor.nest(&child, &parent)?;
            }
            let (site, before) = (editor.site(entity.into())?, editor.clone());
            for (member, _) in before.family(&key) {
                let site = before.site((&member).into())?;
                before
                    .value_names(&site)
                    .iter()
                    .try_for_each(|it| before.refuse_outdated(&before.value(&site, it)))?;
            }
            let written = before.text_of(&site, &|it| {
                rebased(it, &key, name).filter(|_| before.find(it.into()).is_some())
            });
            let (path, text) = (joined(&[], &["prefabs", name]), &mut editor.files[0].text);
            text.put(&path, New::Moved(&written));
            text.put(&site.path, New::Json("{}"));
            text.put(&site.at("prefab"), New::Json(&quote(name)));
            for own in ["parent", "siblingIndex", "unnamed", "alias"] {
                if let Some(value) = before.files[0]
                    .text
                    .find(&site.at(own))
                    .filter(|_| own != "alias" || site.is_child() && text.format() > 2)
                {
                    text.delete(&joined(&path, &[own]), 2);
                    text.put(&site.at(own), New::Json(value.text()));
                }
            }
            for component in before.value_names(&site) {
                let fields = Lookup::component(&component)
                    .found()
                    .and_then(|it| it.position_fields());
                for path in fields
                    .into_iter()
                    .flatten()
                    .map(|it| path_of(&component, &[it.to_owned()]))
                {
                    editor.refresh()?;
                    before.get(entity, &path).map_or(Ok(()), |json| {
                        editor.set(entity, &path, json.strip_suffix(".0").unwrap_or(&json))
                    })?;
                }
            }
            editor.refresh()?;
            for (member, _) in before.family(&key) {
                let (old, new) = (
                    before.site((&member).into())?,
                    editor.site((&member).into())?,
                );
                let differs = |it: &String| {
                    !is_same(
                        &before.value(&old, it).json(),
                        &editor.value(&new, it).json(),
                    )
                };
                if let Some(component) = before.value_names(&old).into_iter().find(differs) {
                    return Err(editor.refusal(format!(
                        "in the prefab, a name in {member}.{component} would mean another entity"
                    )));
                }
            }
            Ok(())
        })
    }

    /// Moves an entity that has a `parent` into that one's `children`.
    fn nest(&mut self, child: &str, parent: &str) -> Result {
        let name = child.rsplit('/').next().unwrap_or(child);
        let key = [parent, "/", name].concat();
        if key != child {
            self.vacant((&key).into())?;
            self.rename_family(child, &key)?;
            self.refresh()?;
        }
        let (site, path) = (
            self.site((&key).into())?,
            joined(&self.site(parent.into())?.path, &["children", name]),
        );
        let (written, text) = (self.text_of(&site, &|_| None), &mut self.files[0].text);
        text.relocate(&site.path, 1, &path, &written);
        for key in ["parent", "siblingIndex"] {
            text.delete(&joined(&path, &[key]), path.len());
        }
        self.refresh()
    }
}

/// The slashes outside a value's strings, which only comments have.
fn comment_marks(node: Node) -> usize {
    let (count, text) = (|text: &str| text.matches('/').count(), node.text());
    let strings = strings_in(text, 0)
        .into_iter()
        .filter_map(|it| Node::at(text, it.0));
    count(text) - strings.map(|it| count(it.text())).sum::<usize>()
}
