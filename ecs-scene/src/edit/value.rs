//! One component or resource as the files give it.

use std::cell::RefCell;
use std::sync::Arc;

use ecs_core::reflect::{Lookup, Node, Patch, Problem, Reader, Tree, ValueType};
use ecs_core::scene_support::{
    ENABLED_KEY, Import, ImportMode, ValueText, absent_entity, strings_in,
};
use ecs_core::schema::Shape;
use ecs_core::{Entity, reflect};
use foldhash::HashMap;

use super::guide::Guide;
use super::site::{Kind, Site};
use super::text::spliced;
use super::{Origin, Owner, Result, SceneEditor, quote};
use crate::diagnostic::{Source, quoted};
use crate::prefab::Inherited;

pub(crate) struct Value<'e> {
    editor: &'e SceneEditor,
    pub(super) site: Site,
    /// As the owner spells it, or else as a save does.
    pub(super) name: String,
    pub(super) of: Option<ValueType>,
    shape: Option<Arc<Shape>>,
    /// What the owner writes.
    pub(super) own: Option<Node<'e>>,
    inherited: Option<Arc<Inherited>>,
    /// What that overrides, with the names that the owner would use.
    pub(super) base: Option<String>,
}

/// Exact JSON with each handle replaced by a name. `None` if one has none.
pub(crate) fn with_names(json: &str, name: impl Fn(Entity) -> Option<String>) -> Option<String> {
    let mut splices = Vec::new();
    for (at, text) in strings_in(json, 0) {
        if let Some(entity) = text
            .strip_prefix('\u{1}')
            .and_then(Entity::from_handle_text)
        {
            splices.push((Node::at(json, at)?.span(), quote(&name(entity)?)));
        }
    }
    Some(spliced(json, 0..json.len(), splices))
}

/// Splits `Road.points[2].x` or `Skills["a.b"]`.
fn split(mut path: &str) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    while !path.is_empty() {
        let (key, rest) = match path.strip_prefix('[') {
            Some(rest) if rest.starts_with('"') => {
                let key = Node::at(rest, 0)?;
                (
                    key.string()?.into_owned(),
                    rest[key.span().end..].strip_prefix(']')?,
                )
            }
            Some(rest) => rest
                .split_once(']')
                .map(|(key, rest)| (key.to_owned(), rest))?,
            None => {
                let (key, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
                (Some(key).filter(|it| !it.is_empty())?.to_owned(), rest)
            }
        };
        keys.push(key);
        path = rest
            .strip_prefix('.')
            .filter(|it| !it.is_empty())
            .unwrap_or(rest);
    }
    // The object around a component that has no room for `_enabled` is no part of it.
    if keys
        .get(1)
        .is_some_and(|it| it == ecs_core::scene_support::VALUE_KEY)
    {
        keys.remove(1);
    }
    (1..=reflect::MAX_DEPTH)
        .contains(&keys.len())
        .then_some(keys)
}

/// The text of a path, whatever its keys hold.
pub(crate) fn path_of(name: &str, keys: &[String]) -> String {
    let step = |key: &str| match key.is_empty() || key.contains(['.', '[']) {
        true => format!("[{}]", quote(key)),
        false => format!(".{key}"),
    };
    let path = String::from_iter(
        [name]
            .into_iter()
            .chain(keys.iter().map(|it| &**it))
            .map(step),
    );
    path.strip_prefix('.').unwrap_or(&path).to_owned()
}

pub(super) fn line_of(source: &Source, offset: usize) -> (String, usize) {
    (
        source.name().to_owned(),
        source.position(offset).map_or(1, |it| it.line),
    )
}

impl SceneEditor {
    /// The JSON that the files give a component, a resource or a part of one, with defaults filled in. `None` if
    /// there is no such thing, or the file has it in an older version.
    pub fn get<'a>(&self, owner: impl Into<Owner<'a>>, path: &str) -> Option<String> {
        let (value, path) = self
            .locate(owner.into(), path)
            .ok()
            .filter(|it| it.0.exists() && self.refuse_outdated(&it.0).is_ok())?;
        let json = value.json();
        Some(
            value
                .guide()
                .get(Node::parse(&json).ok()?, &path)?
                .text()
                .to_owned(),
        )
    }

    /// Where that is written. `None` if there is no such thing.
    pub fn origin<'a>(&self, owner: impl Into<Owner<'a>>, path: &str) -> Option<Origin> {
        let owner = owner.into();
        self.get(owner, path)?;
        self.locate(owner, path)
            .ok()
            .map(|(value, path)| value.origin(&path))
    }

    /// The value that a path starts with, and the rest of the path.
    pub(super) fn locate(&self, owner: Owner, path: &str) -> Result<(Value<'_>, Vec<String>)> {
        let wrong = || {
            self.refusal(format!(
                "{} is no path; write one such as Road.points[2].x",
                quoted(path)
            ))
        };
        let mut keys = split(path).ok_or_else(wrong)?;
        Ok((self.value(&self.site(owner)?, &keys.remove(0)), keys))
    }

    /// The names of the values that the owner inherits or writes, in order.
    pub(crate) fn value_names(&self, site: &Site) -> Vec<String> {
        let inherited = site
            .base
            .iter()
            .flat_map(|it| &it.components)
            .map(|it| &*it.name);
        let mut names = Vec::new();
        for name in inherited.chain(self.written(site).map(|it| it.0)) {
            let value = self.value(site, name);
            let name = value.of.map_or(name, |it| it.name()).to_owned();
            if value.is_given() && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// The name and the offset of each value that the owner writes.
    pub(super) fn written(&self, site: &Site) -> impl Iterator<Item = (&str, usize)> + use<'_> {
        let index = self.files[site.file].scene.index();
        let nodes = match &site.node {
            Some(node) => index.components_of(node),
            None if site.kind == Kind::Resources => &index.resources,
            None => &[],
        };
        nodes
            .iter()
            .map(|it| (&*index.component_names[it.name()], it.value().start))
    }

    pub(crate) fn value(&self, site: &Site, name: &str) -> Value<'_> {
        let file = &self.files[site.file].scene;
        let of = site.kind.lookup(name).found();
        let is_it = |other: &str| {
            Inherited::key(site.kind.lookup(other).found(), other) == Inherited::key(of, name)
        };
        let own = self.written(site).find(|it| is_it(it.0));
        let is_omitted = site
            .node
            .iter()
            .flat_map(|it| it.omit())
            .any(|&it| is_it(file.text_of(it)));
        let inherited = site
            .base
            .iter()
            .flat_map(|it| &it.components)
            .find(|it| it.is(of, name) && !is_omitted);
        let of_other_scene = || {
            let context = self.context();
            let name = |entity| context.world.name(entity).map(str::to_owned);
            with_names(context.resources.base_of(of?)?, name)
        };
        Value {
            editor: self,
            site: site.clone(),
            name: own
                .map(|it| it.0)
                .or(of.map(ValueType::name))
                .unwrap_or(name)
                .to_owned(),
            of,
            shape: of.map(ValueType::shape),
            own: own.and_then(|it| Node::at(file.source().text(), it.1)),
            base: inherited
                .map(|it| self.inherited_text(site, it))
                .or_else(of_other_scene),
            inherited: inherited.cloned(),
        }
    }

    /// Inside a prefab, names start at its root. An instance has to spell out its own key.
    fn inherited_text(&self, site: &Site, value: &Inherited) -> String {
        let json = value.json.as_str();
        let key_of = |name: &str, at: usize| {
            let reference = value.reference(name, at);
            let root = (0..reference.depth)
                .try_fold(&*site.key, |key, _| Some(key.rsplit_once('/')?.0))?;
            let key = reference
                .path
                .as_ref()
                .map_or(root.to_owned(), |path| [root, "/", path].concat());
            Some(self.find(site.kind.owner(&key))?.key)
        };
        let found = value
            .known()
            .filter(|_| !value.references.is_empty())
            .zip(Node::parse(json).ok());
        let references = found
            .map(|(of, node)| self.references_in(of, node))
            .unwrap_or_default()
            .into_iter();
        let splices = references
            .filter_map(|(span, name)| Some((span.clone(), quote(&key_of(&name, span.start)?))));
        spliced(json, 0..json.len(), splices.collect())
    }

    /// Reads a value in which any name is an entity's. Gives its exact JSON and enabled flag, and those names.
    pub(super) fn decode(
        &self,
        of: ValueType,
        json: &str,
    ) -> (Option<(String, bool)>, HashMap<Entity, String>) {
        let names = RefCell::new(HashMap::default());
        let rename = |name: &str, _| {
            let entity = (!name.is_empty()).then(|| absent_entity(name))?;
            names.borrow_mut().insert(entity, name.to_owned());
            Some(Some(entity))
        };
        let mut context = self.context();
        let mut import = Import::new(&mut context.world, ImportMode::Load, "", 0, false);
        import.see_prefabs(self.prefabs.clone(), false);
        let text = &mut ValueText {
            reader: Reader::new(json),
            rename: Some(&rename),
        };
        let (value, names) = (
            import.read(of, text, &|_| false, &mut Vec::new()),
            names.take(),
        );
        let exact = value.and_then(|it| {
            Some((
                with_names(&it.to_json().ok()?, |it| names.get(&it).cloned())?,
                it.is_enabled(),
            ))
        });
        (exact, names)
    }
}

impl Kind {
    /// What messages call its values, and their types.
    pub(super) fn types(self) -> (&'static str, Vec<ValueType>) {
        if self == Self::Resources {
            ("resource", ValueType::resources())
        } else {
            ("component", ValueType::components())
        }
    }

    pub(super) fn lookup(self, name: &str) -> Lookup {
        if self == Self::Resources {
            Lookup::resource(name)
        } else {
            Lookup::component(name)
        }
    }
}

impl Value<'_> {
    pub(super) fn guide(&self) -> Guide<'_> {
        Guide::new(self.shape.as_deref())
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        Inherited::key(self.site.kind.lookup(name).found(), name)
            == Inherited::key(self.of, &self.name)
    }

    /// Whether the owner writes or inherits it.
    pub fn is_given(&self) -> bool {
        self.own.is_some() || self.inherited.is_some()
    }

    pub(super) fn is_inherited(&self) -> bool {
        self.inherited.is_some()
    }

    /// The same, or another of its components requires it.
    pub fn exists(&self) -> bool {
        let requires = |name: &String| {
            let of = self.site.kind.lookup(name).found();
            of.into_iter()
                .flat_map(ValueType::required)
                .any(|it| Some(it.value_type()) == self.of)
        };
        self.is_given() || self.editor.value_names(&self.site).iter().any(requires)
    }

    /// The exact JSON of a whole value, and its enabled flag.
    pub(super) fn exact(&self, json: &str) -> Option<(String, bool)> {
        match self.of {
            Some(of) => self.editor.decode(of, json).0,
            None => Some((json.to_owned(), true)),
        }
    }

    /// What it inherits, with an override applied.
    pub(super) fn merged(&self, own: Option<&str>) -> String {
        let merge = |base, own| {
            Some(
                Patch::overriding(own, self.shape.as_deref())
                    .ok()?
                    .apply(&Tree::parse(base).ok()?)
                    .ok()?
                    .as_str()
                    .to_owned(),
            )
        };
        let merged = self
            .base
            .as_deref()
            .zip(own)
            .and_then(|(base, own)| merge(base, own));
        merged.unwrap_or_else(|| own.or(self.base.as_deref()).unwrap_or("{}").to_owned())
    }

    /// What a load would make of an override. A prefab's value that lacks a required field stays as it is written.
    pub(super) fn json_with(&self, own: Option<&str>) -> String {
        let merged = self.merged(own);
        self.exact(&merged).map_or(merged, |it| it.0)
    }

    pub fn json(&self) -> String {
        self.json_with(self.own.map(Node::text))
    }

    pub fn is_enabled(&self) -> bool {
        let merged = self.merged(self.own.map(Node::text));
        let flag = Node::parse(&merged).ok().and_then(|it| it.get(ENABLED_KEY));
        flag.is_none_or(|it| it.text() != "false")
    }

    pub fn origin(&self, path: &[String]) -> Origin {
        if let Some(reached) = self.own.map(|own| self.guide().follow(own, path)) {
            if reached.keys.len() == path.len() {
                let (file, line) = line_of(
                    self.editor.files[self.site.file].scene.source(),
                    reached.node.span().start,
                );
                return match self.site.kind {
                    Kind::Prefab => Origin::Prefab {
                        name: self.site.path[1].clone(),
                        file,
                        line,
                    },
                    _ => Origin::Entity { file, line },
                };
            } else if !reached.guide.merges(reached.node)
                || self.guide().unit(self.own.unwrap_or(reached.node), path) < reached.keys.len()
            {
                return Origin::Default;
            }
        }
        let in_prefab = self.inherited.as_ref().and_then(|value| {
            let node = self
                .guide()
                .get(Node::parse(value.json.as_str()).ok()?, path)?;
            let (layer, problem) = value.place(Problem::warning(node.span(), ""));
            let (file, line) = line_of(&layer.source, problem.span().start);
            Some(Origin::Prefab {
                name: layer.prefab.name.to_string(),
                file,
                line,
            })
        });
        in_prefab.unwrap_or(Origin::Default)
    }

    /// Whether the owner writes anything at this path, or the list or the enum that it is in.
    pub fn is_written(&self, path: &[String]) -> bool {
        self.own.is_some_and(|own| {
            self.guide()
                .get(own, &path[..self.guide().unit(own, path)])
                .is_some()
        })
    }
}
