//! Where an entity, a prefab or the resources are written, or would be.

use std::sync::Arc;

use ecs_core::reflect::Problem;
use ecs_core::scene_support::suggest;

use super::{Owner, Result, SceneEditor, joined};
use crate::diagnostic::quoted;
use crate::parse::{EntityNode, Scene};
use crate::prefab::{Resolved, Template};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    Entity,
    Prefab,
    #[default]
    Resources,
}

#[derive(Clone, Default)]
pub(crate) struct Site {
    pub(super) kind: Kind,
    /// With the present name of each child.
    pub key: String,
    pub(super) file: usize,
    /// The keys that lead to its object.
    pub(super) path: Vec<String>,
    /// How many of those must stay, even if their objects are empty.
    pub(super) kept: usize,
    /// Absent for a child that the file does not mention.
    pub(super) node: Option<EntityNode>,
    /// What it inherits, with the components that it omits.
    pub(super) base: Option<Arc<Template>>,
    /// The prefab that gives it that, and the length of the key of the instance's root.
    pub(super) instance: Option<(String, usize)>,
    /// Whether its parent's prefab has such a child.
    pub is_inherited: bool,
}

impl Kind {
    pub fn owner(self, key: &str) -> Owner<'_> {
        match self {
            Self::Entity => Owner::Entity(key),
            Self::Prefab => Owner::Prefab(key),
            Self::Resources => Owner::Resources,
        }
    }
}

impl Site {
    pub(super) fn is_child(&self) -> bool {
        self.path.len() > 2
    }

    /// The key of the entity or the prefab among whose `children` it is.
    pub fn holder(&self) -> Option<&str> {
        self.key
            .rsplit_once('/')
            .filter(|_| self.is_child())
            .map(|it| it.0)
    }

    pub fn is_active(&self) -> bool {
        let own = self
            .node
            .as_ref()
            .filter(|it| it.states_active)
            .map(|it| it.active);
        own.or(self.base.as_ref().map(|it| it.active))
            .unwrap_or(true)
    }

    pub(super) fn is_named(&self) -> bool {
        let own = self
            .node
            .as_ref()
            .filter(|it| it.states_named)
            .map(|it| it.named);
        own.or(self.base.as_ref().map(|it| it.named))
            .unwrap_or(true)
    }

    /// The path of one of its own keys.
    pub(super) fn at(&self, key: &str) -> Vec<String> {
        joined(&self.path, &[key])
    }

    /// The path of a component or a resource.
    pub(super) fn value_at(&self, name: &str) -> Vec<String> {
        joined(
            &self.path,
            &[
                if self.kind == Kind::Resources {
                    "resources"
                } else {
                    "components"
                },
                name,
            ],
        )
    }

    /// The key of what it overrides in a prefab, such as `Cannon/Gun`.
    pub fn counterpart(&self) -> Option<String> {
        self.instance
            .as_ref()
            .map(|(prefab, root)| [prefab, &self.key[*root..]].concat())
    }
}

impl SceneEditor {
    pub(super) fn resolved(&self, name: &str) -> Option<Resolved> {
        self.prefabs
            .source::<Resolved>(&self.context().world, name)
            .cloned()
    }

    /// The names of the prefabs that the level and its includes define, in order.
    pub fn prefab_names(&self) -> Vec<&str> {
        let files = self.files.iter().map(|it| &it.scene);
        let names =
            files.flat_map(|file| file.index().prefabs.iter().map(|it| file.text_of(it.key)));
        std::collections::BTreeSet::from_iter(names)
            .into_iter()
            .collect()
    }

    pub(crate) fn site(&self, owner: Owner) -> Result<Site> {
        self.find(owner).ok_or_else(|| {
            let (message, meant) = match owner {
                Owner::Prefab(key) => (
                    format!("the level and its includes have no prefab {}", quoted(key)),
                    suggest(key, self.prefab_names()),
                ),
                Owner::Entity(key) => {
                    let keys = (0..self.scene.index().entities.len().min(20_000))
                        .map(|nth| self.scene.key(nth));
                    (
                        format!("the level has no entity {}", quoted(key)),
                        suggest(key, keys),
                    )
                }
                Owner::Resources => (String::new(), None),
            };
            self.error(Problem::error(0..0, message).with_suggestion(meant.map(str::to_owned)))
        })
    }

    /// The same for an edit that resources have no use for.
    pub(super) fn entity_site(&self, owner: Owner) -> Result<Site> {
        match owner {
            Owner::Resources => {
                Err(self.refusal("this edit needs an entity or a prefab, and not the resources"))
            }
            _ => self.site(owner),
        }
    }

    pub(crate) fn find(&self, owner: Owner) -> Option<Site> {
        let (kind, key) = match owner {
            Owner::Entity(key) => (Kind::Entity, key),
            Owner::Prefab(key) => (Kind::Prefab, key),
            Owner::Resources => return Some(Site::default()),
        };
        // A key at the top may have a `/` of its own.
        let mut ends = [key.len()]
            .into_iter()
            .chain(key.rmatch_indices('/').map(|it| it.0));
        ends.find_map(|end| {
            key[end..]
                .split('/')
                .skip(1)
                .try_fold(self.root(kind, &key[..end])?, |site, name| {
                    self.child(site, name)
                })
        })
    }

    fn root(&self, kind: Kind, key: &str) -> Option<Site> {
        let is_it = |file: &Scene, node: &EntityNode| {
            file.text_of(node.key) == key
                || node.aliases().iter().any(|&it| file.text_of(it) == key)
        };
        // Of two prefabs with one name, the later counts.
        let includes = (1..self.files.len()).rev().filter(|_| kind == Kind::Prefab);
        [0].into_iter().chain(includes).find_map(|nth| {
            let (file, index) = (&self.files[nth].scene, self.files[nth].scene.index());
            let (group, nodes) = if kind == Kind::Prefab {
                ("prefabs", &index.prefabs)
            } else {
                ("entities", &index.entities)
            };
            let node = nodes.iter().find(|it| is_it(file, it))?;
            let key = file.text_of(node.key);
            let site = Site {
                kind,
                key: key.to_owned(),
                file: nth,
                path: joined(&[], &[group, key]),
                kept: 2,
                node: Some(node.clone()),
                ..Site::default()
            };
            Some(self.with_own_prefab(site))
        })
    }

    fn with_own_prefab(&self, mut site: Site) -> Site {
        let file = &self.files[site.file].scene;
        if let Some(name) = site.node.as_ref().and_then(|it| file.index().prefab_of(it)) {
            let prefab = self.resolved(file.text_of(name));
            site.instance = prefab
                .as_ref()
                .map(|it| (it.names[0].to_string(), site.key.len()));
            site.base = prefab.map(|it| it.template);
        }
        site
    }

    fn child(&self, parent: Site, name: &str) -> Option<Site> {
        let (file, base) = (&self.files[parent.file].scene, parent.base.as_deref());
        let present = |name| base.and_then(|it| it.child(name)).map_or(name, |it| it.0);
        let written = parent
            .node
            .iter()
            .flat_map(|it| file.index().children_of(it));
        let node = written.into_iter().find(|it| {
            it.aliases()
                .iter()
                .chain([&it.key])
                .any(|&it| present(file.text_of(it)) == present(name))
        });
        let spelt = node.map_or(present(name), |it| file.text_of(it.key));
        let inherited = base
            .and_then(|it| it.children.iter().find(|it| *it.0 == *present(spelt)))
            .map(|it| it.1.clone());
        if node.map_or(inherited.is_none(), |it| it.is_removed) {
            return None;
        }
        let (path, is_inherited) = (
            joined(&parent.path, &["children", spelt]),
            inherited.is_some(),
        );
        Some(self.with_own_prefab(Site {
            key: [&parent.key, "/", present(spelt)].concat(),
            kept: if is_inherited {
                parent.kept
            } else {
                path.len()
            },
            path,
            node: node.cloned(),
            base: inherited,
            instance: parent.instance.clone().filter(|_| is_inherited),
            is_inherited,
            ..parent
        }))
    }
}
