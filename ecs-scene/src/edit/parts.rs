//! Edits of what an entity or a prefab has: components, tags and flags. And the same for the resources.

use ecs_core::reflect::{Node, ValueType};
use ecs_core::scene_support::{ENABLED_KEY, VALUE_KEY};

use super::fields::is_same;
use super::guide::wrapped;
use super::site::Site;
use super::text::New;
use super::{Owner, Result, SceneEditor, joined};
use crate::diagnostic::quoted;

impl SceneEditor {
    /// Adds a component, or with [`Owner::Resources`] a resource. This program need not know the type.
    ///
    /// # Errors
    /// There is no such owner, it has the component, or the scene would not load.
    pub fn add_component<'a>(
        &mut self,
        owner: impl Into<Owner<'a>>,
        name: &str,
        json: &str,
    ) -> Result {
        let owner = owner.into();
        self.batch(|editor| {
            if owner == Owner::Resources {
                editor.require_format(0, 2)?;
            }
            Node::parse(json).map_err(|it| editor.error(it.with_path(name.to_owned())))?;
            let site = editor.site(owner)?;
            let value = editor.value(&site, name);
            if value.is_given() {
                return Err(editor.refusal(format!("{} is there already", quoted(name))));
            }
            editor.refuse_outdated(&value)?;
            // Fields that are not written follow their defaults, if those change.
            let is_default = value.of.is_some()
                && value
                    .exact("{}")
                    .zip(value.exact(json))
                    .is_some_and(|(a, b)| is_same(&a.0, &b.0) && b.1);
            let (path, text) = (
                site.value_at(&value.name),
                &mut editor.files[site.file].text,
            );
            text.holders.remove(&path);
            text.put(&path, New::Json(if is_default { "{}" } else { json }));
            Ok(())
        })
    }

    /// Removes a component or a resource. An inherited one is listed in `omit`.
    ///
    /// # Errors
    /// The owner does not have it, or another of its components requires it.
    pub fn remove_component<'a>(&mut self, owner: impl Into<Owner<'a>>, name: &str) -> Result {
        let owner = owner.into();
        self.batch(|editor| {
            let site = editor.site(owner)?;
            let value = editor.value(&site, name);
            let requires =
                |by: &ValueType| by.required().any(|it| Some(it.value_type()) == value.of);
            let others = editor.value_names(&site);
            if let Some(by) = others
                .iter()
                .filter_map(|it| site.kind.lookup(it).found())
                .find(requires)
            {
                return Err(editor.refusal(format!(
                    "{} cannot be removed, since {by} requires it",
                    quoted(name)
                )));
            } else if !value.is_given() {
                return Err(editor.refusal(format!("there is no {} to remove", quoted(name))));
            }
            let name = value.name.clone();
            if value.is_inherited() {
                editor.list(&site, "omit", &name);
            }
            editor.files[site.file]
                .text
                .delete(&site.value_at(&name), site.kept);
            Ok(())
        })
    }

    /// Writes a component's `_enabled`, or takes it away where it would be inherited.
    ///
    /// # Errors
    /// The owner does not have the component.
    pub fn set_enabled<'a>(
        &mut self,
        owner: impl Into<Owner<'a>>,
        name: &str,
        enabled: bool,
    ) -> Result {
        let (owner, before) = (owner.into(), self.clone());
        self.batch(|editor| {
            let site = before.entity_site(owner)?;
            let (value, text) = (before.value(&site, name), &mut editor.files[site.file].text);
            let (path, flag) = (site.value_at(&value.name), enabled.to_string());
            let flag_in = |json: Option<&str>| {
                Some(Node::parse(json?).ok()?.get(ENABLED_KEY)?.text() != "false")
            };
            let (key, inherited) = (
                joined(&path, &[ENABLED_KEY]),
                flag_in(value.base.as_deref()).unwrap_or(true),
            );
            let guide = value.guide();
            let has_no_room =
                |it: &Node| !it.is_object() || !guide.merges(*it) && it.children().is_empty();
            match value.own {
                _ if !value.exists() => {
                    return Err(before.refusal(format!("there is no {} to switch", quoted(name))));
                }
                own if flag_in(own.map(Node::text)).unwrap_or(inherited) == enabled => {}
                Some(own)
                    if enabled == inherited
                        && let Some(inner) = own.get(VALUE_KEY).filter(has_no_room) =>
                {
                    text.replace(own.span().start, New::Moved(inner.text()));
                }
                // A comment would keep the object, which without the flag is a value.
                Some(own)
                    if value.is_inherited()
                        && guide.is_flag_alone(own)
                        && !text.holds_only_one(&path, own) =>
                {
                    text.put(&key, New::Json(&flag))
                }
                _ if enabled == inherited => text.delete(
                    &key,
                    if value.is_inherited() {
                        site.kept
                    } else {
                        path.len()
                    },
                ),
                Some(own) if has_no_room(&own) => {
                    text.replace(own.span().start, New::Moved(&wrapped(&flag, own)));
                }
                _ => text.put(&key, New::Json(&flag)),
            }
            Ok(())
        })
    }

    pub(crate) fn tags(&self, site: &Site) -> Vec<String> {
        let file = &self.files[site.file].scene;
        let mut tags = Vec::from_iter(
            site.base
                .iter()
                .flat_map(|it| &it.tags)
                .map(|it| it.to_string()),
        );
        for tag in site
            .node
            .iter()
            .flat_map(|it| file.index().tags_of(it))
            .map(|&it| file.text_of(it).to_owned())
        {
            tags.extend((!tags.contains(&tag)).then_some(tag));
        }
        tags
    }

    /// Adds a tag, unless the owner has it.
    ///
    /// # Errors
    /// There is no such owner.
    pub fn tag<'a>(&mut self, owner: impl Into<Owner<'a>>, tag: &str) -> Result {
        let site = self.entity_site(owner.into())?;
        self.batch(|editor| {
            if !editor.tags(&site).iter().any(|it| it == tag) {
                editor.list(&site, "tags", tag);
            }
            Ok(())
        })
    }

    /// Removes a tag, if the owner has it.
    ///
    /// # Errors
    /// There is no such owner, or it inherits the tag: tags only add up.
    pub fn untag<'a>(&mut self, owner: impl Into<Owner<'a>>, tag: &str) -> Result {
        let site = self.entity_site(owner.into())?;
        if site
            .base
            .iter()
            .flat_map(|it| &it.tags)
            .any(|it| **it == *tag)
        {
            let prefab = quoted(&site.counterpart().unwrap_or_default());
            return Err(self.refusal(format!(
                "the tag {} comes from the prefab {prefab}, and can only be removed there",
                quoted(tag)
            )));
        }
        self.batch(|editor| {
            editor.unlist(&site, "tags", |it| it == tag);
            Ok(())
        })
    }

    /// Writes `active`, or takes it away where it would be inherited.
    ///
    /// # Errors
    /// There is no such owner.
    pub fn set_active<'a>(&mut self, owner: impl Into<Owner<'a>>, active: bool) -> Result {
        let site = self.entity_site(owner.into())?;
        self.batch(|editor| {
            let text = &mut editor.files[site.file].text;
            if site.is_active() == active {
                // It stays as it is written.
            } else if site.base.as_ref().is_none_or(|it| it.active) == active {
                text.delete(&site.at("active"), site.kept);
            } else {
                text.put(&site.at("active"), New::Json(&active.to_string()));
            }
            Ok(())
        })
    }
}
