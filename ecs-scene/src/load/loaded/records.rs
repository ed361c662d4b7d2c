//! What a save says of the loaded scenes.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use ecs_core::World;
use ecs_core::scene_support::Export;

use super::entry::{LoadedScene, Presence, is_likely};
use super::list::LoadedScenes;
use crate::parse::{SceneMetadata, SceneRecord};

impl LoadedScenes {
    /// A record for each scene, or none if the rest of the save tells all. It does when one scene has all
    /// the metadata, the save has every scene's name, and the names of the entities say whose they are.
    pub fn records(&self, world: &World, export: &Export) -> Vec<SceneRecord> {
        let (spent, name) = (self.spent(world), self.saved_name());
        let names = LazyCell::new(|| {
            export
                .entities()
                .iter()
                .filter(|&&it| world.name(it).is_some())
                .count()
        });
        let (mut listed, mut is_needed) = (Vec::new(), false);
        for scene in self
            .by_rank()
            .into_iter()
            .filter(|it| it.presence == Presence::Listed && !spent.contains(&it.id))
        {
            let mut record = record_of(scene, world, export);
            let named = saved_names(scene, world, export).count();
            let has_others = !(record.unnamed.is_empty() && record.renamed.is_empty());
            // Only the version that was saved could tell that its record has become needless.
            let is_unchecked = scene.is_open()
                || scene.listing.has_names
                    && scene.listing.id != scene.outline.as_ref().map(|it| it.id());
            let has_entities = is_unchecked || named > 0 || has_others;
            if has_entities {
                record.prefabs.clone_from(&scene.listing.prefabs);
            }
            let says_more = has_others
                || !(record.prefabs.is_empty() && record.overridden.is_empty())
                || has_lost_a_name(scene, world, export);
            let own = scene.outline.as_ref().map_or(0, |it| it.count_named());
            // The scene that gives the save its name must be found again even with no entity, or it would later claim the game's.
            is_needed |= (has_entities || name.is_some() && record.name == name)
                && own > 0
                && !is_likely(named, own, *names);
            // A restored list stays while it leaves a name out, since only an instance could tell that it need not.
            is_needed |= says_more
                || has_entities
                    && (record.name != name || scene.listing.has_names && named < *names);
            if says_more
                || has_entities
                || !(record.metadata.0.is_empty() && record.resources.is_empty())
            {
                listed.push((scene, record));
            }
        }
        if !is_needed
            && listed
                .iter()
                .filter(|(_, it)| !it.metadata.0.is_empty())
                .count()
                < 2
        {
            return Vec::new();
        }
        // Most saves have no records, so the names are copied only now.
        let with_names = |(scene, mut record): (&LoadedScene, SceneRecord)| {
            record
                .named
                .extend(saved_names(scene, world, export).map(str::to_owned));
            record.named.sort_unstable();
            record
        };
        listed.into_iter().map(with_names).collect()
    }

    /// See `SaveState::former_names`.
    pub fn former_names(&self, world: &World, export: &Export) -> BTreeMap<String, String> {
        let saved = self
            .unclaimed_names(world)
            .into_iter()
            .filter(|it| export.has(it.1));
        saved
            .map(|(name, it)| (export.key(it).to_owned(), name.to_owned()))
            .collect()
    }
}

/// The names of the scene's entities that the save has under those.
fn saved_names<'a>(
    scene: &'a LoadedScene,
    world: &'a World,
    export: &'a Export,
) -> impl Iterator<Item = &'a str> {
    let saved = scene
        .members()
        .filter(|it| it.1 && export.has(it.2) && scene.has_name(world, it.2, it.0));
    saved.map(|(key, ..)| key)
}

/// A record without its named entities and its prefabs.
fn record_of(scene: &LoadedScene, world: &World, export: &Export) -> SceneRecord {
    let listing = &scene.listing;
    let mut record = SceneRecord {
        name: listing.name.clone(),
        prefix: scene.prefix.to_string(),
        copy: listing.copy,
        // A restored record stays as it was, also one with no id.
        id: if listing.has_names {
            listing.id
        } else {
            scene.outline_id()
        },
        metadata: SceneMetadata(listing.metadata.to_vec()),
        overridden: listing.overridden.clone(),
        resources: listing.resources.clone(),
        ..SceneRecord::default()
    };
    for (key, named, entity) in scene.members().filter(|it| export.has(it.2)) {
        let keys = match named {
            true if scene.has_name(world, entity, key) => continue,
            true => &mut record.renamed,
            false => &mut record.unnamed,
        };
        keys.insert(key.to_owned(), export.key(entity).to_owned());
    }
    record
}

/// Whether another entity has the name of one of the scene's that is gone.
fn has_lost_a_name(scene: &LoadedScene, world: &World, export: &Export) -> bool {
    let mut gone = scene.members().filter(|it| it.1 && !export.has(it.2));
    gone.any(|(key, ..)| {
        world
            .find(&[&scene.prefix, key].concat())
            .is_some_and(|it| export.has(it))
    })
}
