//! All the loaded scenes, and what a load, a reload and an unload do to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use ecs_core::reflect::{Raw, ValueType};
use ecs_core::scene_support::{SceneState, exists};
use ecs_core::{Entity, World};
use foldhash::{HashMap, HashSet};

use super::entry::{LoadedScene, Metadata, Presence, by_key, name_in, next_id};
use crate::parse::Hash;
use crate::prefab::{Expanded, Sources};

/// What instances have in common that only their copy numbers tell apart.
type Kind = (Option<String>, Arc<str>, Option<Hash>);

/// The text, the prefix and the entities of a scene.
type Instance = (Arc<Expanded>, Arc<str>, Arc<[Entity]>);

fn kind_of(scene: &LoadedScene) -> Kind {
    (
        scene.listing.name.clone(),
        scene.prefix.clone(),
        scene.outline_id(),
    )
}

fn has_copy_number(scene: &LoadedScene) -> bool {
    !scene.is_save
        && scene
            .outline
            .as_ref()
            .is_none_or(|it| !it.is_told_by_names())
}

#[derive(Clone, Default)]
pub(crate) struct LoadedScenes {
    /// They outlast the scenes that gave them.
    pub sources: Arc<Sources>,
    pub(super) by_id: BTreeMap<u64, LoadedScene>,
    /// The entry with all the metadata of a restored file that lists no scenes. Older releases saved several
    /// scenes in that way, so a value of it may be another instance's.
    pub(super) unsure: Option<u64>,
    /// The entities of the restored save, which are sorted.
    pub(super) restored: Arc<[Entity]>,
    /// The name that one of those had there, if it has lost it. Its scene may be adopted later.
    pub(super) former_names: BTreeMap<Entity, Box<str>>,
    next_copy: HashMap<Kind, u32>,
    count_after_pruning: usize,
}

impl LoadedScenes {
    pub fn get(&self, id: u64) -> Option<&LoadedScene> {
        self.by_id.get(&id)
    }

    pub fn get_mut(&mut self, id: u64) -> Option<&mut LoadedScene> {
        self.by_id.get_mut(&id)
    }

    /// Those that are levels from files, in the order loaded.
    #[cfg(feature = "edit")]
    pub fn levels(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&LoadedScene, &super::file::LevelFile)> {
        let loaded = self.by_id.values().filter(|it| !it.is_cleared());
        loaded.filter_map(|it| Some((it, it.file.as_ref()?)))
    }

    pub(super) fn by_rank(&self) -> Vec<&LoadedScene> {
        let mut scenes = Vec::from_iter(
            self.by_id
                .values()
                .filter(|it| it.presence != Presence::Cleared),
        );
        scenes.sort_by_key(|scene| scene.listing.rank);
        scenes
    }

    /// Each instance in which a child has a former name.
    pub fn with_former_keys(&self) -> Vec<Instance> {
        let all = self
            .by_id
            .values()
            .filter_map(|it| Some((it.scene.upgrade()?, it.prefix.clone(), it.entities.clone())));
        all.filter(|it| !it.0.former_keys.0.is_empty()).collect()
    }

    /// The name that a save has.
    pub(super) fn saved_name(&self) -> Option<String> {
        self.by_rank()
            .into_iter()
            .find_map(|it| name_in(&it.listing.metadata))
    }

    /// Whether a scene that passes the test, and is still loaded, has given the resource.
    pub fn gives(&self, resource: ValueType, among: impl Fn(&LoadedScene) -> bool) -> bool {
        let mut loaded = self
            .by_id
            .values()
            .filter(|it| it.presence != Presence::Cleared && among(it));
        loaded.any(|it| {
            it.listing
                .resources
                .iter()
                .any(|name| name == resource.name())
        })
    }

    /// Adds a scene that has just been loaded.
    pub fn add(&mut self, mut scene: LoadedScene) {
        if has_copy_number(&scene) {
            scene.listing.copy = self.next_copy.get(&kind_of(&scene)).copied().unwrap_or(0);
        }
        self.insert(scene);
    }

    /// Adds one that has its copy number.
    pub(super) fn insert(&mut self, scene: LoadedScene) {
        if has_copy_number(&scene) && scene.presence == Presence::Listed {
            let next = self.next_copy.entry(kind_of(&scene)).or_default();
            *next = scene.listing.copy.saturating_add(1).max(*next);
        }
        self.by_id.insert(scene.id, scene);
    }

    /// The scenes that nothing can show any more: the instance has been dropped, the entities have died, and
    /// earlier scenes that stay for good have the keys of the metadata and the resources.
    pub(super) fn spent(&self, world: &World) -> HashSet<u64> {
        let (mut permanent, mut spent) = (HashSet::default(), HashSet::default());
        for scene in self
            .by_rank()
            .into_iter()
            .filter(|it| !it.has_instance() && !it.is_open())
        {
            let known = permanent.len();
            permanent.extend(scene.listing.metadata.iter().map(|(key, _)| (key, false)));
            permanent.extend(scene.listing.resources.iter().map(|name| (name, true)));
            let mut entities = scene
                .entities
                .iter()
                .chain(scene.listed_members.iter().map(|it| &it.entity));
            if permanent.len() == known
                && (scene.is_selection || !entities.any(|&it| exists(world, it)))
            {
                spent.insert(scene.id);
            }
        }
        spent
    }

    /// Forgets those now and then, since a game may load a scene for each bullet.
    pub fn prune(&mut self, world: &World) {
        if self.by_id.len() > 2 * self.count_after_pruning + 16 {
            let spent = self.spent(world);
            self.retain(|it| {
                !spent.contains(&it.id) && (it.presence != Presence::Cleared || it.has_instance())
            });
            self.count_after_pruning = self.by_id.len();
        }
    }

    /// Keeps some scenes, and frees the copy numbers that those do not need.
    fn retain(&mut self, is_kept: impl Fn(&LoadedScene) -> bool) {
        self.next_copy.clear();
        let all = std::mem::take(&mut self.by_id).into_values();
        all.filter(is_kept).for_each(|it| self.insert(it));
    }

    /// Gives a scene the version and the entities of `edited`. Only the metadata that the edit has
    /// changed changes in saves.
    pub fn reload(&mut self, id: u64, edited: LoadedScene) {
        let Some(mut scene) = self.by_id.remove(&id) else {
            return;
        };
        let (before, after) = (by_key(&scene.metadata), by_key(&edited.metadata));
        let mut elsewhere = HashSet::default();
        self.edit_others(&scene, |key, value| {
            elsewhere.insert(key.to_owned());
            match after.get(key) {
                new if new == before.get(key) => Some(value.clone()),
                new => new.copied().cloned(),
            }
        });
        let saved = by_key(&scene.listing.metadata);
        let own = edited.metadata.iter().filter_map(|(key, value)| {
            let is_edited = before.get(&**key) != Some(&value)
                && (saved.contains_key(&**key) || !elsewhere.contains(key));
            Some((
                key.clone(),
                if is_edited { value } else { saved.get(&**key)? }.clone(),
            ))
        });
        let others = scene
            .listing
            .metadata
            .iter()
            .filter(|it| !before.contains_key(&*it.0) && !after.contains_key(&*it.0));
        let saved: Metadata = own.chain(others.cloned()).collect();
        if scene.name != edited.name {
            scene.listing.name = name_in(&saved);
        }

        scene.remember(scene.signatures().swap_remove(0));
        scene.set_metadata(edited.metadata.clone());
        let kept = HashSet::from_iter(edited.members().map(|it| it.0));
        let listed_members = scene
            .listed_members
            .iter()
            .filter(|it| !kept.contains(&*it.key));
        scene.listed_members = listed_members.cloned().collect();
        (scene.listing.metadata, scene.listing.is_guess) = (saved, false);
        scene.listing.id = scene
            .listing
            .has_names
            .then(|| edited.outline_id())
            .flatten();
        (scene.listing.prefabs, scene.listing.resources) =
            (edited.listing.prefabs, edited.listing.resources);
        scene.listing.overridden = edited.listing.overridden;
        (scene.scene, scene.entities, scene.resources) =
            (edited.scene, edited.entities, edited.resources);
        if scene.presence == Presence::Cleared || scene.is_save != edited.is_save {
            scene.presence = edited.presence;
        }
        (scene.outline, scene.name, scene.is_save) = (edited.outline, edited.name, edited.is_save);
        scene.is_restored_save &= edited.is_restored_save;
        #[cfg(feature = "edit")]
        {
            scene.file = edited.file;
        }
        self.insert(scene);
    }

    /// Forgets a scene and its metadata, and returns its entities.
    pub fn unload(&mut self, id: u64) -> Option<Arc<[Entity]>> {
        let scene = self.by_id.remove(&id)?;
        self.edit_others(&scene, |_, _| None);
        if scene.is_save {
            self.by_id
                .retain(|_, part| part.listing.load != id || part.has_instance());
            self.by_id
                .values_mut()
                .filter(|part| part.listing.load == id)
                .for_each(LoadedScene::clear);
        } else if !scene.former_signatures.is_empty() {
            // It holds a copy number for each version that it has had.
            self.retain(|_| true);
        } else if has_copy_number(&scene)
            && self.next_copy.get(&kind_of(&scene)) == Some(&scene.listing.copy.saturating_add(1))
        {
            match scene.listing.copy {
                0 => self.next_copy.remove(&kind_of(&scene)),
                copy => self.next_copy.insert(kind_of(&scene), copy),
            };
        }
        if self.unsure == Some(id) {
            let own = HashSet::from_iter(scene.all_metadata().into_iter().map(|it| it.0));
            let mut rest = LoadedScene {
                id: next_id(),
                listing: scene.listing.clone(),
                ..LoadedScene::default()
            };
            rest.edit_listed_metadata(|key, value| (!own.contains(key)).then(|| value.clone()));
            (rest.listing.id, rest.listing.resources) = (None, Vec::new());
            self.unsure = (!rest.listing.metadata.is_empty()).then_some(rest.id);
            self.by_id.extend(self.unsure.map(|id| (id, rest)));
        }
        Some(scene.entities)
    }

    /// Changes or withdraws the values of `scene` that other entries hold for it: the scenes of a save, or
    /// the [`unsure`](Self::unsure) one.
    fn edit_others(
        &mut self,
        scene: &LoadedScene,
        mut change: impl FnMut(&str, &Raw) -> Option<Raw>,
    ) {
        let own = scene.all_metadata();
        let mut holders =
            Vec::from_iter(self.unsure.filter(|_| scene.presence != Presence::Cleared));
        if scene.is_save {
            holders.extend(
                self.by_id
                    .values()
                    .filter(|it| it.listing.load == scene.id && Some(it.id) != self.unsure)
                    .map(|it| it.id),
            );
        }
        for id in holders {
            let Some(holder) = self.by_id.get_mut(&id) else {
                continue;
            };
            let claimed = if holder.has_instance() && !scene.is_save {
                holder.metadata.clone()
            } else {
                Metadata::default()
            };
            let claimed = by_key(&claimed);
            holder.edit_listed_metadata(|key, value| {
                if own.contains(&(key, value.as_str())) && !claimed.contains_key(key) {
                    change(key, value)
                } else {
                    Some(value.clone())
                }
            });
            if holder.is_open() && holder.listing.metadata.is_empty() && self.unsure == Some(id) {
                self.by_id.remove(&id);
            }
        }
    }
}

impl SceneState for LoadedScenes {
    fn metadata(&self) -> Vec<(u64, &str, &Raw)> {
        let listings = self.by_rank().into_iter().map(|it| &it.listing);
        listings
            .flat_map(|it| {
                it.metadata
                    .iter()
                    .map(|(key, value)| (it.load, &**key, value))
            })
            .collect()
    }

    fn for_each_entity(&self, world: &World, visit: &mut dyn FnMut(Entity)) {
        for scene in self.by_id.values().filter(|it| !it.is_selection) {
            // A save lists only the unnamed entities of its scenes.
            let own = scene.entities.iter().filter(|&it| {
                !scene.is_save || world.name(*it).is_some() || self.former_names.contains_key(it)
            });
            own.chain(scene.listed_members.iter().map(|it| &it.entity))
                .for_each(|&it| visit(it));
        }
    }

    /// The instances stay, since a restore may bring their entities back.
    fn cleared(&self) -> Arc<dyn SceneState> {
        let mut cleared = Self {
            sources: self.sources.clone(),
            ..Self::default()
        };
        for scene in self.by_id.values().filter(|it| it.has_instance()) {
            cleared
                .by_id
                .entry(scene.id)
                .or_insert(scene.clone())
                .clear();
        }
        Arc::new(cleared)
    }

    fn renewed(&self, renew: &dyn Fn(Entity) -> Option<Entity>) -> Arc<dyn SceneState> {
        let mut renewed = self.clone();
        for scene in renewed.by_id.values_mut() {
            if scene.entities.iter().any(|&entity| renew(entity).is_some()) {
                scene.entities = scene
                    .entities
                    .iter()
                    .map(|&it| renew(it).unwrap_or(it))
                    .collect();
            }
            for member in Arc::make_mut(&mut scene.listed_members) {
                member.entity = renew(member.entity).unwrap_or(member.entity);
            }
        }
        let former = self.former_names.iter();
        renewed.former_names = former
            .map(|(&it, name)| (renew(it).unwrap_or(it), name.clone()))
            .collect();
        Arc::new(renewed)
    }

    fn renamed(mut self: Arc<Self>, entity: Entity, name: &str) -> Arc<dyn SceneState> {
        if self.restored.binary_search(&entity).is_ok() {
            let names = &mut Arc::make_mut(&mut self).former_names;
            names.entry(entity).or_insert_with(|| name.into());
        }
        self
    }
}
