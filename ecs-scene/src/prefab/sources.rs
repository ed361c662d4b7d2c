//! The definitions and patches that scenes have given a world, as written and in the order loaded.
//!
//! A change to one is carried to the prefabs that build on it by resolving those again from here.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use ecs_core::reflect::MAX_DEPTH;
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::Expanded;
use crate::parse::{EntityNode, Scene};

/// One member of the `prefabs` or the `patches` of a file.
#[derive(Clone)]
pub(crate) struct Part {
    pub name: Arc<str>,
    pub file: Scene,
    pub is_patch: bool,
    pub nth: usize,
    /// The order of the scene that brought it, and then its own among that scene's.
    pub rank: (u64, usize),
    pub prefix: Arc<str>,
    /// Whether anything in that scene builds on the prefab.
    pub is_used: bool,
}

impl Part {
    pub fn node(&self) -> &EntityNode {
        let index = self.file.index();
        &(if self.is_patch {
            &index.patches
        } else {
            &index.prefabs
        })[self.nth]
    }
}

/// What a scene says that a name means.
#[derive(Clone)]
pub(crate) enum Meaning {
    Prefab(Part),
    Alias(Arc<str>),
}

#[derive(Clone)]
struct Claim {
    order: u64,
    meaning: Meaning,
    /// While its instance lives, a reload may withdraw it.
    scene: Weak<Expanded>,
}

/// A hash of a file's text, and of the prefix that it is loaded with.
pub(crate) type FileId = u64;

pub(crate) fn file_id(file: &Scene, prefix: &str) -> FileId {
    FixedState::default().hash_one((file.source().text(), prefix))
}

/// What one version of a scene gives, includes and all. It takes the place of that scene's earlier patches.
#[derive(Default)]
pub(crate) struct Contribution {
    /// The scene's place among those loaded, which a reload keeps.
    pub order: u64,
    pub names: HashMap<Arc<str>, Meaning>,
    /// The names that the version before gave a meaning, and this one does not.
    pub withdrawn: HashSet<Arc<str>>,
    pub patches: HashMap<Arc<str>, Vec<Part>>,
    /// Those of its names that come from a file which another scene has given the world. Only its own entities see them.
    pub shared: HashSet<Arc<str>>,
    /// Its files, its own last, unless it gives nothing. And its own file in the version before.
    pub files: Vec<FileId>,
    pub former_file: Option<FileId>,
}

#[derive(Clone, Default)]
pub(crate) struct Sources {
    /// In order. The last counts.
    claims: HashMap<Arc<str>, Vec<Claim>>,
    /// In order, by the name that they were written with.
    patches: HashMap<Arc<str>, Vec<Part>>,
    /// The names that each scene has patched, by its order.
    patched: HashMap<u64, Vec<Arc<str>>>,
    /// The prefabs that build on each, or once did.
    users: HashMap<Arc<str>, BTreeSet<Arc<str>>>,
    /// By its own file, the order and all the files of each scene that has not been unloaded.
    loaded: HashMap<FileId, (u64, Vec<FileId>)>,
}

impl Sources {
    pub fn patched_by(&self, order: u64) -> &[Arc<str>] {
        self.patched.get(&order).map_or(&[], Vec::as_slice)
    }

    /// The files of the loaded scene whose own file this is, unless that scene has this order.
    pub fn files_of_other(&self, file: FileId, order: u64) -> &[FileId] {
        self.loaded
            .get(&file)
            .filter(|it| it.0 != order)
            .map_or(&[], |it| &it.1)
    }

    /// The prefab whose alias a name is, by a scene that was loaded before the one with this order.
    pub fn earlier_alias(&self, name: &str, order: u64) -> Option<&str> {
        match &self
            .claims
            .get(name)?
            .iter()
            .rfind(|it| it.order < order)?
            .meaning
        {
            Meaning::Alias(prefab) => Some(prefab),
            Meaning::Prefab(_) => None,
        }
    }

    pub fn users(&self, name: &str) -> impl Iterator<Item = &Arc<str>> {
        self.users.get(name).into_iter().flatten()
    }

    /// `uses` has pairs of a prefab and one that builds on it.
    pub fn apply(
        &mut self,
        own: Contribution,
        uses: Vec<(Arc<str>, Arc<str>)>,
        scene: &Weak<Expanded>,
    ) {
        let order = own.order;
        if let Some(former) = own
            .former_file
            .filter(|&it| self.files_of_other(it, order).is_empty())
        {
            self.loaded.remove(&former);
        }
        if let Some(&file) = own.files.last() {
            self.loaded.insert(file, (order, own.files));
        }
        for name in own.withdrawn.into_iter().chain(own.shared.iter().cloned()) {
            retain(&mut self.claims, name, |it| it.order != order);
        }
        for (name, meaning) in own
            .names
            .into_iter()
            .filter(|it| !own.shared.contains(&it.0))
        {
            let claims = self.claims.entry(name).or_default();
            // A game may load a scene for each bullet. What a lasting claim hides will never count again.
            if claims
                .last()
                .is_some_and(|it| it.order < order && it.scene.strong_count() == 0)
            {
                claims.drain(..claims.len() - 1);
            }
            let claim = Claim {
                order,
                meaning,
                scene: scene.clone(),
            };
            match claims.binary_search_by_key(&order, |it| it.order) {
                Ok(nth) => claims[nth] = claim,
                Err(nth) => claims.insert(nth, claim),
            }
        }
        for name in self.patched.remove(&order).into_iter().flatten() {
            retain(&mut self.patches, name, |it| it.rank.0 != order);
        }
        for (name, parts) in own.patches {
            self.patched.entry(order).or_default().push(name.clone());
            let all = self.patches.entry(name).or_default();
            let place = all.partition_point(|it| it.rank.0 < order);
            all.splice(place..place, parts);
        }
        for (base, user) in uses {
            self.users.entry(base).or_default().insert(user);
        }
    }
}

fn retain<T>(lists: &mut HashMap<Arc<str>, Vec<T>>, name: Arc<str>, keep: impl Fn(&T) -> bool) {
    if let Some(list) = lists.get_mut(&name) {
        list.retain(keep);
        if list.is_empty() {
            lists.remove(&name);
        }
    }
}

/// The sources as they will be once a contribution has been applied.
#[derive(Clone, Copy)]
pub(crate) struct SourceView<'a> {
    pub sources: &'a Sources,
    pub own: &'a Contribution,
    /// Whether its own definitions count even where a later scene has the name, as they do for its entities.
    pub is_on_top: bool,
}

impl<'a> SourceView<'a> {
    /// Whether another scene has the last word on one of the contribution's names.
    pub fn is_shadowed(self) -> bool {
        let mut latest = self
            .own
            .names
            .keys()
            .filter_map(|it| self.sources.claims.get(it)?.last());
        !self.own.shared.is_empty() || latest.any(|it| it.order > self.own.order)
    }

    fn meaning(self, name: &str) -> Option<&'a Meaning> {
        let mut claims = self.sources.claims.get(name).into_iter().flatten().rev();
        let is_shared = self.own.shared.contains(name);
        let other = claims.find(|it| {
            it.order != self.own.order || !(is_shared || self.own.withdrawn.contains(name))
        });
        match self.own.names.get(name) {
            Some(own)
                if self.is_on_top
                    || other.is_none_or(|it| !is_shared && it.order <= self.own.order) =>
            {
                Some(own)
            }
            _ => Some(&other?.meaning),
        }
    }

    /// That of the prefab which has or had the name.
    pub fn definition(self, name: &str) -> Option<&'a Part> {
        let mut meaning = self.meaning(name)?;
        for _ in 0..MAX_DEPTH {
            match meaning {
                Meaning::Prefab(part) => return Some(part),
                Meaning::Alias(name) => meaning = self.meaning(name)?,
            }
        }
        None
    }

    /// Every name that is defined or patched, some more than once.
    pub fn names(self) -> impl Iterator<Item = &'a Arc<str>> {
        self.sources
            .claims
            .keys()
            .chain(self.sources.patches.keys())
            .chain(self.own_names())
    }

    /// Those that the contribution defines, withdraws or patches, or patched before.
    pub fn own_names(self) -> impl Iterator<Item = &'a Arc<str>> {
        let defined = self.own.names.keys().chain(&self.own.withdrawn);
        defined
            .chain(self.own.patches.keys())
            .chain(self.sources.patched_by(self.own.order))
    }

    /// Those that other scenes have written with this name, in order.
    pub fn other_patches(self, name: &str) -> impl DoubleEndedIterator<Item = &'a Part> + use<'a> {
        let all = self.sources.patches.get(name).into_iter().flatten();
        all.filter(move |it| it.rank.0 != self.own.order)
    }

    pub fn own_patches(self, name: &str) -> &'a [Part] {
        self.own.patches.get(name).map_or(&[], Vec::as_slice)
    }
}
