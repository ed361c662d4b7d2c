//! Adding, removing, renaming and moving entities, prefabs and their children.

use foldhash::HashMap;

use super::references::rebased;
use super::site::{Kind, Site};
use super::text::{New, spliced};
use super::{Owner, Result, SceneEditor, joined, quote};
use crate::diagnostic::quoted;
use crate::load::parents::Parents;

impl SceneEditor {
    /// Adds an empty entity or prefab. With a path such as `Keep/Flag` it is a child of `Keep`, if there is one.
    ///
    /// # Errors
    /// The name is taken.
    pub fn add_entity<'a>(&mut self, owner: impl Into<Owner<'a>>) -> Result {
        let owner = owner.into();
        self.keeping_meanings(self.vacant(owner)?.0, |editor| editor.add(owner, None))
    }

    /// Like [`add_entity`](Self::add_entity), for one that inherits from a prefab.
    ///
    /// # Errors
    /// The name is taken, or the scene would not load. To give a required field, use a [`batch`](Self::batch).
    pub fn add_instance<'a>(&mut self, owner: impl Into<Owner<'a>>, prefab: &str) -> Result {
        let owner = owner.into();
        self.keeping_meanings(self.vacant(owner)?.0, |editor| {
            editor.add(owner, Some(prefab))
        })
    }

    /// The kind and the key of an owner that is yet to be.
    pub(super) fn vacant<'a>(&self, owner: Owner<'a>) -> Result<(Kind, &'a str)> {
        let (kind, key) = match owner {
            Owner::Entity(key) => (Kind::Entity, key),
            Owner::Prefab(key) => (Kind::Prefab, key),
            Owner::Resources => (Kind::Resources, ""),
        };
        if key.is_empty() || key.ends_with('/') {
            Err(self.refusal("an entity or a prefab needs a name"))
        } else if self.find(owner).is_some() || kind == Kind::Prefab && self.resolved(key).is_some()
        {
            let what = if kind == Kind::Prefab {
                "a prefab"
            } else {
                "an entity"
            };
            Err(self.refusal(format!("{what} named {} already exists", quoted(key))))
        } else {
            Ok((kind, key))
        }
    }

    /// A name like `stem` that no entity has: itself, or else with a number after it.
    pub fn free_name(&self, stem: &str) -> String {
        let (stem, context) = (
            stem.rsplit_once(' ')
                .filter(|it| it.1.parse::<u32>().is_ok())
                .map_or(stem, |it| it.0),
            self.context(),
        );
        let keys = foldhash::HashSet::from_iter(
            (0..self.scene.index().entities.len()).map(|nth| self.scene.key(nth)),
        );
        let is_free = |name: &String| {
            !keys.contains(&**name)
                && context
                    .world
                    .find(&[&context.loader.prefix, &**name].concat())
                    .is_none()
        };
        let mut names = [stem.to_owned()]
            .into_iter()
            .chain((2_u64..).map(|nth| format!("{stem} {nth}")));
        names.find(is_free).unwrap_or_default()
    }

    fn add(&mut self, owner: Owner, prefab: Option<&str>) -> Result {
        let (kind, key) = self.vacant(owner)?;
        let parent = key
            .rsplit_once('/')
            .and_then(|(parent, name)| Some((self.find(kind.owner(parent))?, name)));
        let mut members = Vec::from_iter(prefab.map(|it| format!(r#""prefab":{}"#, quote(it))));
        let (file, path) = match (kind, &parent) {
            (Kind::Prefab, Some((parent, name))) => {
                (parent.file, joined(&parent.path, &["children", name]))
            }
            (Kind::Prefab, None) => (0, joined(&[], &["prefabs", key])),
            _ => {
                members.extend(
                    parent
                        .iter()
                        .map(|it| format!(r#""parent":{}"#, quote(&it.0.key))),
                );
                (0, joined(&[], &["entities", key]))
            }
        };
        if kind == Kind::Prefab || !members.is_empty() {
            self.require_format(file, 2)?;
        }
        self.files[file]
            .text
            .put(&path, New::Json(&format!("{{{}}}", members.join(","))));
        Ok(())
    }

    /// The keys of an entity and its descendants, parents first, each with that of its parent unless it is among that
    /// one's `children`.
    pub(super) fn family(&self, key: &str) -> Vec<(String, Option<String>)> {
        let (scene, parents) = (&*self.scene, Parents::new(&self.scene));
        let mut children = HashMap::<usize, Vec<usize>>::default();
        for nth in parents.in_order() {
            parents
                .own(nth)
                .into_iter()
                .for_each(|parent| children.entry(parent).or_default().push(nth));
        }
        let (mut family, mut pending) = (
            Vec::new(),
            Vec::from_iter((0..scene.index().entities.len()).find(|&nth| scene.key(nth) == key)),
        );
        while let Some(nth) = pending.pop() {
            let parent = parents
                .own(nth)
                .filter(|_| scene.holder_of(nth).is_none() && !family.is_empty());
            family.push((
                scene.key(nth).to_owned(),
                parent.map(|it| scene.key(it).to_owned()),
            ));
            pending.extend(children.remove(&nth).into_iter().flatten().rev());
        }
        family
    }

    /// Removes an entity with its descendants, or a prefab. An inherited child is written as `null`.
    ///
    /// # Errors
    /// There is no such thing, or something that stays refers to it.
    pub fn remove_entity<'a>(&mut self, owner: impl Into<Owner<'a>>) -> Result {
        let site = self.entity_site(owner.into())?;
        self.keeping_meanings(site.kind, |editor| {
            let family = if site.kind == Kind::Entity {
                editor.family(&site.key)
            } else {
                Vec::new()
            };
            let text = &mut editor.files[site.file].text;
            for (key, _) in family.iter().filter(|it| it.1.is_some()) {
                text.delete(&joined(&[], &["entities", key]), 1);
            }
            if site.is_inherited {
                text.raise_format(3);
                text.put(&site.path, New::Json("null"));
            } else {
                text.delete(
                    &site.path,
                    site.path.len()
                        - if site.kind == Kind::Entity && !site.is_child() {
                            1
                        } else {
                            2
                        },
                );
            }
            Ok(())
        })
    }

    /// Renames an entity and the descendants that are named by its path, with each reference and `parent` that names
    /// them, in included prefabs too. An unnamed entity gets the name. A prefab or a child of one keeps its old name
    /// as an `alias`, since other levels and saves may use it.
    ///
    /// # Errors
    /// The name is taken, or the entity is an inherited child, which has its name from the prefab.
    pub fn rename<'a>(&mut self, owner: impl Into<Owner<'a>>, name: &str) -> Result {
        let site = self.entity_site(owner.into())?;
        let parent = site.holder();
        let old = &site.key[parent.map_or(0, |it| it.len() + 1)..];
        let own = parent
            .and_then(|it| name.strip_prefix(it)?.strip_prefix('/'))
            .unwrap_or(name);
        let key = parent.map_or(own.to_owned(), |parent| [parent, "/", own].concat());
        self.keeping_meanings(site.kind, |editor| {
            if !site.is_named() && site.kind == Kind::Entity {
                match site.base.as_ref().is_none_or(|it| it.named) {
                    true => editor.files[0].text.delete(&site.at("unnamed"), site.kept),
                    false => editor.files[0]
                        .text
                        .put(&site.at("unnamed"), New::Json("false")),
                }
                editor.refresh()?;
            }
            if own == old {
                return Ok(());
            }
            editor.refuse_inherited(&site, "renamed")?;
            if editor
                .find(site.kind.owner(&key))
                .is_none_or(|it| it.key != site.key)
            {
                editor.vacant(site.kind.owner(&key))?;
            }
            if site.kind == Kind::Prefab {
                editor.files[site.file].text.raise_format(3);
                editor.list(&site, "alias", old);
                editor.unlist(&site, "alias", |it| it == own);
            } else {
                editor.rename_family(&site.key, &key)?;
            }
            let text = &mut editor.files[site.file].text;
            if let Some(group) = text
                .find(&site.path[..site.path.len() - 1])
                .map(|it| it.span().start)
            {
                text.rename(group, old, own);
            }
            editor.note_rename(old, own);
            Ok(())
        })
    }

    /// Gives an entity another key, and with it the descendants that are named by its path.
    pub(super) fn rename_family(&mut self, old: &str, new: &str) -> Result {
        let family = self.family(old).into_iter();
        let keys = family.filter_map(|it| Some((it.0.clone(), rebased(&it.0, old, new)?)));
        self.rename_keys(&keys.collect())
    }

    pub(super) fn refuse_inherited(&self, site: &Site, verb: &str) -> Result {
        match site.is_inherited {
            true => Err(self.refusal(format!(
                "{} is a part of its parent's prefab, and can only be {verb} there",
                quoted(&site.key)
            ))),
            false => Ok(()),
        }
    }

    /// Gives an entity another parent, or none. It keeps its name, and its place among its siblings is that in the file.
    ///
    /// # Errors
    /// The entity is an inherited child, the parent is unknown, or the parents would form a cycle.
    pub fn set_parent(&mut self, entity: &str, parent: Option<&str>) -> Result {
        let site = self.site(entity.into())?;
        let written = site.node.as_ref().and_then(|it| it.parent());
        let old = site
            .holder()
            .or(written.map(|it| self.files[0].scene.text_of(it)));
        if old == parent {
            return Ok(());
        }
        self.refuse_inherited(&site, "moved")?;
        let (path, written) = (
            joined(&[], &["entities", &site.key]),
            self.text_of(&site, &|_| None),
        );
        self.batch(|editor| {
            let text = &mut editor.files[0].text;
            if site.is_child() {
                text.relocate(&site.path, site.path.len() - 2, &path, &written);
                text.delete(&joined(&path, &["alias"]), 2);
            }
            text.raise_format(2);
            text.delete(&joined(&path, &["siblingIndex"]), 2);
            match parent {
                Some(parent) => text.put(&joined(&path, &["parent"]), New::Json(&quote(parent))),
                None => text.delete(&joined(&path, &["parent"]), 2),
            }
            Ok(())
        })
    }

    /// What an entity writes, comments included, with its references renamed.
    pub(super) fn text_of(&self, site: &Site, renaming: super::references::Renaming) -> String {
        let file = &self.files[site.file];
        let written = file.text.find(&site.path).zip(site.node.as_ref());
        written.map_or("{}".to_owned(), |(text, node)| {
            spliced(
                &file.text.text,
                text.span(),
                self.redirect_family(&file.scene, node, renaming),
            )
        })
    }

    /// Copies an entity with its descendants, under the same parent. References among them follow.
    ///
    /// # Errors
    /// The name is taken, or the entity is an inherited child.
    pub fn duplicate(&mut self, entity: &str, name: &str) -> Result {
        let (site, before) = (self.site(entity.into())?, self.clone());
        self.refuse_inherited(&site, "duplicated")?;
        self.vacant(name.into())?;
        let family = self.family(&site.key);
        // A descendant with a name of its own gets one below the copy's.
        let new_key =
            |key: &str| rebased(key, &site.key, name).unwrap_or_else(|| [name, "/", key].concat());
        let keys = HashMap::from_iter(family.iter().map(|it| (&*it.0, new_key(&it.0))));
        self.batch(|editor| {
            let text = &mut editor.files[0].text;
            for (key, _) in family
                .iter()
                .filter(|it| it.1.is_some() || it.0 == site.key)
            {
                let copy = before.text_of(&before.site(key.into())?, &|it| keys.get(it).cloned());
                before.vacant((&keys[&**key]).into())?;
                text.put(
                    &joined(&[], &["entities", &keys[&**key]]),
                    New::Moved(&copy),
                );
            }
            if let Some(parent) = site.holder() {
                text.put(
                    &joined(&[], &["entities", name, "parent"]),
                    New::Json(&quote(parent)),
                );
                text.delete(&joined(&[], &["entities", name, "alias"]), 2);
            }
            if site
                .node
                .as_ref()
                .is_some_and(|it| it.sibling_index().is_some())
            {
                text.delete(&joined(&[], &["entities", name, "siblingIndex"]), 2);
            }
            Ok(())
        })
    }
}
