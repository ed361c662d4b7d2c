//! The index of a scene in which each child and each instance of a prefab is spelt out.
//!
//! Names, tags, flags and unknown keys are settled here, so that the loader treats every entity
//! alike. Only components are left to be inherited as they are read.

use std::ops::{Deref, Range};
use std::sync::Arc;

use ecs_core::reflect::Problem;
use foldhash::{HashMap, HashSet};

use super::{FormerChildren, FormerKeys, Template};
use crate::parse::{EntityNode, Hash, Index, Scene, narrow};

/// A scene as it is loaded into one world.
#[derive(Clone)]
pub(crate) struct Expanded {
    scene: Scene,
    /// One for each entity, unless the scene has no prefab and no `children`.
    links: Vec<Link>,
    pub former_keys: Arc<FormerKeys>,
    /// The prefabs from other files that its own builds on, if it has entities.
    pub borrowed: Vec<Borrowed>,
    /// The paths of the children that replace an inherited one with an instance of another prefab.
    pub replacements: HashSet<String>,
}

/// A prefab as other files than a scene's own write it.
#[derive(Clone)]
pub(crate) struct Borrowed {
    /// The first that it had.
    pub name: String,
    pub digest: Hash,
    pub files: String,
}

impl Expanded {
    /// A scene that has nothing to spell out.
    pub fn plain(scene: Scene) -> Self {
        Self {
            scene,
            links: Vec::new(),
            former_keys: Arc::default(),
            borrowed: Vec::new(),
            replacements: HashSet::default(),
        }
    }

    /// What the nth entity inherits.
    #[inline]
    pub fn template_of(&self, nth: usize) -> Option<&Template> {
        self.links.get(nth)?.template.as_deref()
    }

    /// The name of the prefab that the nth entity is an instance of.
    #[inline]
    pub fn prefab_of(&self, nth: usize) -> Option<&str> {
        let saved = || Some(self.text_of(self.index().instance_of(&self.index().entities[nth])?));
        self.template_of(nth)
            .and_then(|it| Some(&*it.lineage.as_ref()?.name))
            .or_else(saved)
    }

    /// The last part of the key of the nth entity, if it is a child.
    pub fn own_name(&self, nth: usize) -> Option<&str> {
        Some(&self.key(nth)[self.key(self.holder_of(nth)?).len() + 1..])
    }

    /// The entity among whose `children` the nth is.
    pub fn holder_of(&self, nth: usize) -> Option<usize> {
        Some(self.links.get(nth)?.parent? as usize)
    }

    pub fn has_children(&self) -> bool {
        self.links.iter().any(|link| link.parent.is_some())
    }

    /// The key of the nth entity.
    #[inline]
    pub fn key(&self, nth: usize) -> &str {
        self.text_of(self.index().entities[nth].key)
    }
}

impl Deref for Expanded {
    type Target = Scene;

    #[inline]
    fn deref(&self) -> &Scene {
        &self.scene
    }
}

#[derive(Clone)]
struct Link {
    /// What the entity inherits.
    template: Option<Arc<Template>>,
    /// The entity among whose `children` it is.
    parent: Option<u32>,
}

pub(crate) struct Expander<'s> {
    scene: &'s Scene,
    index: Index,
    links: Vec<Link>,
    former_keys: FormerKeys,
    /// Where the tags of each template are in the index. The links keep the templates alive.
    tags: HashMap<*const Template, Range<u32>>,
}

impl<'s> Expander<'s> {
    pub fn new(scene: &'s Scene, entities: usize) -> Self {
        let index = scene.index().without_entities(entities);
        Self {
            scene,
            index,
            links: Vec::with_capacity(entities),
            former_keys: FormerKeys::default(),
            tags: HashMap::default(),
        }
    }

    /// Adds an entity of which the file says `written`, and returns its number. A child comes with
    /// the number of its parent, and its own name.
    #[inline]
    pub fn add(
        &mut self,
        written: Option<&EntityNode>,
        parent: Option<(u32, &str)>,
        template: Option<Arc<Template>>,
        former: &FormerChildren,
    ) -> u32 {
        let mut node = match (written, parent) {
            (Some(written), _) => written.clone(),
            // Messages about it point at the nearest entity that the file does mention.
            (None, parent) => {
                EntityNode::new(self.index.entities[parent.map_or(0, |it| it.0 as usize)].key)
            }
        };
        node.prefab = None;
        if let Some(template) = &template {
            self.inherit(&mut node, template);
        }
        if let Some((parent, name)) = parent {
            let parent = &self.index.entities[parent as usize];
            node.named &= parent.named;
            let name = [
                self.index.text_of(parent.key, self.scene.source().text()),
                "/",
                name,
            ]
            .concat();
            node.key = self.index.made_up(name, node.key);
        }
        if former.len() > 0 {
            let key = self.index.text_of(node.key, self.scene.source().text());
            self.former_keys.0.insert(key.into(), former.clone());
        }
        self.index.entities.push(node);
        self.links.push(Link {
            template,
            parent: parent.map(|(parent, _)| parent),
        });
        self.links.len() as u32 - 1
    }

    #[inline]
    fn inherit(&mut self, node: &mut EntityNode, template: &Arc<Template>) {
        if !node.states_named {
            node.named = template.named;
        }
        if !node.states_active {
            node.active = template.active;
        }
        if !template.tags.is_empty() {
            node.tags = self.tags(node, template);
        }
        if !template.unknown_keys.is_empty() {
            let keys = &mut node.uncommon.get_or_insert_default().unknown_keys;
            *keys = template.unknown_keys_with(keys);
        }
    }

    fn tags(&mut self, node: &EntityNode, template: &Arc<Template>) -> Range<u32> {
        let index = &mut self.index;
        let inherited = self.tags.entry(Arc::as_ptr(template)).or_insert_with(|| {
            let first = index.tags.len();
            for tag in &template.tags {
                let tag = index.made_up(tag.to_string(), node.key);
                index.tags.push(tag);
            }
            narrow(first..index.tags.len())
        });
        if node.tags.is_empty() {
            return inherited.clone();
        }
        let first = index.tags.len();
        for range in [&*inherited, &node.tags] {
            index
                .tags
                .extend_from_within(range.start as usize..range.end as usize);
        }
        narrow(first..index.tags.len())
    }

    pub fn finish(mut self, mut problems: Vec<Problem>) -> Expanded {
        self.index.problems.append(&mut problems);
        Expanded {
            links: self.links,
            former_keys: self.former_keys.into(),
            ..Expanded::plain(self.scene.with_index(self.index))
        }
    }
}

/// Why a scene is expanded.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Load,
    /// With the former version.
    Reload(&'a Expanded),
    /// It is only compared with, so a `PrefabRef` may have any name.
    Adopt,
}
