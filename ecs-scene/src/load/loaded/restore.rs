//! The scenes that a save tells of, and which of a world's instances they are.

use std::cmp::Reverse;
use std::sync::Arc;

use ecs_core::Entity;

use foldhash::{HashMap, HashSet};

use super::entry::{Listing, LoadedScene, Member, Metadata, Presence, is_likely, next_id};
use super::list::LoadedScenes;
use crate::parse::SceneRecord;
use crate::prefab::Expanded;

/// A file that is being loaded, and if it is a save, the scenes in it.
pub(crate) struct SavedScenes {
    file: LoadedScene,
    scenes: Vec<LoadedScene>,
    /// Whether the file has a record of each.
    is_listed: bool,
    /// Whether the file's name is that of a slot, and says nothing of its scene.
    has_any_name: bool,
    /// How many of its entities are named.
    names: usize,
    /// See `SaveState::former_names`.
    former_names: HashMap<Box<str>, Entity>,
}

impl SavedScenes {
    /// `in_columns` gives the entity of a key, if the file is binary.
    pub fn new(
        mut file: LoadedScene,
        text: &Expanded,
        in_columns: impl Fn(&str) -> Option<Entity>,
    ) -> Self {
        let (index, mut scenes) = (text.index(), Vec::new());
        let is_listed = file.is_save && !index.state.scenes.is_empty();
        let mut former_names = HashMap::default();
        if file.is_save {
            let keys = (0..file.entities.len()).take_while(|_| {
                text.columns().is_none() && (is_listed || !index.state.former_names.is_empty())
            });
            let by_key = HashMap::from_iter(keys.map(|nth| (text.key(nth), file.entities[nth])));
            let by_key = |key: &str| {
                by_key
                    .get(key)
                    .copied()
                    .or_else(|| text.columns().and_then(|_| in_columns(key)))
            };
            let former = index.state.former_names.iter();
            former_names.extend(former.filter_map(|(key, name)| {
                Some(([&*file.prefix, name].concat().into(), by_key(key)?))
            }));
            // The top level has the last word, since a person may have edited it.
            let mut unowned =
                HashMap::from_iter(index.metadata.iter().map(|(key, value)| (key, Some(value))));
            for record in &index.state.scenes {
                let metadata = record.metadata.0.iter().filter_map(|(key, hidden)| {
                    Some((
                        key.clone(),
                        unowned.get_mut(key)?.take().unwrap_or(hidden).clone(),
                    ))
                });
                let mut scene = open_scene(&file, record, metadata.collect(), &by_key);
                scene.listing.has_names = true;
                scenes.push(scene);
            }
            let rest = Metadata::from_iter(
                index
                    .metadata
                    .iter()
                    .filter(|it| unowned[&it.0].is_some())
                    .cloned(),
            );
            if !rest.is_empty() || is_listed {
                let resources = std::mem::take(&mut file.listing.resources);
                let record = SceneRecord {
                    name: index.name.clone(),
                    resources: if is_listed { Vec::new() } else { resources },
                    ..SceneRecord::default()
                };
                scenes
                    .extend((!rest.is_empty()).then(|| open_scene(&file, &record, rest, &by_key)));
            }
        }
        Self {
            file,
            scenes,
            is_listed,
            former_names,
            has_any_name: index.is_foreign_slot,
            names: text.name_count(),
        }
    }

    pub fn add_to(self, all: &mut LoadedScenes) {
        all.add(self.file);
        self.scenes.into_iter().for_each(|scene| all.insert(scene));
    }

    /// The scenes once the file has replaced all that the world had `before`. `find` gives the file's entities.
    pub fn restored(
        mut self,
        before: &LoadedScenes,
        text: &Expanded,
        find: impl Fn(&str) -> Option<Entity>,
    ) -> LoadedScenes {
        let (mut instances, mut after) = (instances(before), LoadedScenes::default());
        let former = std::mem::take(&mut self.former_names);
        // The save may know the children of an instance by their aliases.
        let mut by_alias = HashMap::default();
        for (scene, prefix, _) in before.with_former_keys() {
            for (nth, key) in
                (0..self.file.entities.len()).filter_map(|nth| Some((nth, text.name_of(nth)?)))
            {
                let name = [&self.file.prefix, key].concat();
                let present = name
                    .strip_prefix(&*prefix)
                    .and_then(|key| scene.former_keys.present(key));
                by_alias.extend(
                    present.map(|key| ([&*prefix, &key].concat(), self.file.entities[nth])),
                );
            }
        }
        let find = |name: &str| {
            former
                .get(name)
                .copied()
                .or_else(|| find(name))
                .or_else(|| by_alias.get(name).copied())
        };
        after
            .former_names
            .extend(former.iter().map(|(name, &it)| (it, name.clone())));
        if self.file.is_save {
            after.restored = self.file.entities.clone();
            if !after.restored.is_sorted() {
                Arc::make_mut(&mut after.restored).sort_unstable();
            }
        }
        if self.is_listed {
            self.match_records(&mut instances, &find);
        } else {
            after.unsure = self.match_names(&mut instances, &find);
        }
        // A save stands for a whole game, whatever its scenes.
        for save in instances
            .iter_mut()
            .filter(|it| it.is_save && !it.is_selection && it.name == self.file.name)
        {
            save.find_again(|_| false, find);
            (save.presence, save.listing.resources) = (Presence::Unlisted, Vec::new());
        }
        instances.into_iter().for_each(|scene| after.insert(scene));
        self.add_to(&mut after);
        after
    }

    /// An instance is the scene with its name, its prefix and its copy number: at best one with the keys of
    /// one of its versions, or else one that resembles it.
    fn match_records(
        &mut self,
        instances: &mut [LoadedScene],
        find: &impl Fn(&str) -> Option<Entity>,
    ) {
        let mut open = HashMap::<_, Vec<LoadedScene>>::default();
        for scene in self.scenes.drain(..) {
            open.entry((
                scene.listing.name.clone(),
                scene.prefix.clone(),
                scene.listing.copy,
            ))
            .or_default()
            .push(scene);
        }
        for is_exact in [true, false] {
            for instance in instances
                .iter_mut()
                .filter(|it| it.presence == Presence::Cleared && !it.is_save)
            {
                let found = instance.signatures().into_iter().find_map(|signature| {
                    let scenes = open.get_mut(&(
                        signature.name,
                        instance.prefix.clone(),
                        instance.listing.copy,
                    ))?;
                    let fits = |scene: &LoadedScene| {
                        if is_exact {
                            scene.listing.id == Some(signature.id)
                        } else {
                            instance.resembles(scene)
                        }
                    };
                    Some(scenes.remove(scenes.iter().position(fits)?))
                });
                found
                    .iter()
                    .for_each(|scene| instance.take_over(scene, find));
            }
        }
        self.scenes.extend(open.into_values().flatten());
    }

    /// With no records, an instance that has the file's name gets the entities of its names, unless one that
    /// fits better has any of them or is another version of it.
    /// The best one also gets the metadata. Returns the entry that has that.
    fn match_names(
        &mut self,
        instances: &mut [LoadedScene],
        find: &impl Fn(&str) -> Option<Entity>,
    ) -> Option<u64> {
        let file = &mut self.file;
        let fits = |instance: &LoadedScene| {
            let mut signatures = instance.signatures().into_iter();
            !instance.is_save
                && (self.has_any_name
                    || signatures.any(|it| {
                        it.name == file.name && !(it.has_metadata && file.metadata.is_empty())
                    }))
        };
        let candidates = instances.iter_mut().filter(|it| fits(it)).map(|instance| {
            let mut joined = instance.clone();
            (joined.find_again(|_| false, find), joined, instance)
        });
        let mut candidates = Vec::from_iter(candidates);
        candidates.sort_by_key(|(found, it, _)| (it.is_replaced, Reverse(found.len())));

        let (mut taken, mut unsure) = (HashSet::default(), self.scenes.first().map(|it| it.id));
        let mut versions = HashSet::default();
        for (found, mut joined, instance) in candidates {
            let names = joined.outline.as_ref().map_or(0, |it| it.count_named());
            let has_names = names > 0;
            let is_told = !has_names
                || is_likely(found.len(), names, self.names)
                    && (!found.is_empty() || file.name.is_some() && !self.has_any_name);
            let signatures = joined.signatures().into_iter().filter(|_| has_names);
            let own = Vec::from_iter(signatures.map(|it| (joined.prefix.clone(), it.name, it.id)));
            if !is_told
                || found.iter().any(|it| taken.contains(it))
                || own.iter().any(|it| versions.contains(it))
            {
                continue;
            }
            versions.extend(own);
            taken.extend(found);
            if !file.is_save {
                // The level has been loaded anew, and that load is the one that saves tell of.
                if joined.prefix == file.prefix {
                    joined.take_over(file, find);
                }
                (joined.presence, joined.listing.metadata) =
                    (Presence::Unlisted, Metadata::default());
            } else if let Some(scene) = self.scenes.pop_if(|_| !joined.metadata.is_empty()) {
                joined.take_over(&scene, find);
                joined.listing.resources = joined.resources.names();
                unsure = Some(joined.id);
            } else {
                joined.list_under(file.name.clone());
                (joined.presence, joined.listing.load, joined.listing.rank) =
                    (Presence::Listed, file.id, next_id());
                file.listing.resources.clear();
            }
            (joined.listing.is_guess, joined.is_replaced) = (true, false);
            *instance = joined;
        }
        if file.is_save { unsure } else { Some(file.id) }
    }
}

/// A scene of the save `file` that no instance has joined.
fn open_scene(
    file: &LoadedScene,
    record: &SceneRecord,
    metadata: Metadata,
    by_key: &impl Fn(&str) -> Option<Entity>,
) -> LoadedScene {
    let id = next_id();
    let member = |key: &String, named, saved: &str| {
        Some(Member {
            key: key.clone(),
            named,
            entity: by_key(saved)?,
        })
    };
    let unnamed = record
        .unnamed
        .iter()
        .filter_map(|(key, saved)| member(key, false, saved));
    let renamed = record
        .renamed
        .iter()
        .filter_map(|(key, saved)| member(key, true, saved));
    let named = record
        .named
        .iter()
        .filter_map(|key| member(key, true, &[&*record.prefix, key].concat()));
    LoadedScene {
        id,
        prefix: [&*file.prefix, &record.prefix].concat().into(),
        listed_members: unnamed.chain(renamed).chain(named).collect(),
        listing: Listing {
            name: record.name.clone(),
            id: record.id,
            copy: record.copy,
            has_names: false,
            is_guess: false,
            metadata,
            resources: record.resources.clone(),
            overridden: record.overridden.clone(),
            prefabs: record.prefabs.clone(),
            rank: id,
            load: file.id,
        },
        ..LoadedScene::default()
    }
}

/// The instances that a world has, cleared, and those that it had last first. Of those that nothing tells
/// apart only the first stays, so that rounds of restores do not pile them up.
fn instances(all: &LoadedScenes) -> Vec<LoadedScene> {
    let mut kept = Vec::from_iter(all.by_id.values().filter(|it| it.has_instance()).cloned());
    kept.sort_by_key(|it| (it.presence, Reverse(it.id)));
    let mut seen = HashSet::default();
    kept.retain(|it| {
        let id = it.outline.as_ref().map(|it| it.id());
        seen.insert(
            (!it.is_restored_save)
                .then(|| (it.name.clone(), it.prefix.clone(), id, it.listing.copy)),
        )
    });
    kept.iter_mut().for_each(LoadedScene::clear);
    kept
}
