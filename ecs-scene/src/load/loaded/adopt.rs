//! A scene whose entities are in the world already.

use std::cell::LazyCell;

use ecs_core::scene_support::{exists, is_absent, scenes};
use ecs_core::{Entity, World};
use foldhash::{HashMap, HashSet};

use super::entry::{LoadedScene, Metadata, Presence};
use super::list::LoadedScenes;
use crate::parse::Scene;

impl LoadedScenes {
    /// The live entities that have lost the name which they had in the restored save, and are no scene's so far.
    pub(super) fn unclaimed_names(&self, world: &World) -> Vec<(&str, Entity)> {
        let listed = self
            .by_id
            .values()
            .filter(|it| it.presence == Presence::Listed);
        let claimed =
            LazyCell::new(|| HashSet::from_iter(listed.flat_map(|it| it.members().map(|it| it.2))));
        let all = self
            .former_names
            .iter()
            .map(|(&entity, name)| (&**name, entity));
        all.filter(|&(name, it)| {
            exists(world, it) && world.name(it) != Some(name) && !claimed.contains(&it)
        })
        .collect()
    }

    /// Finds the entity that a scene knows by a name, though it may have another by now.
    pub fn finder<'w>(&self, world: &'w World) -> impl Fn(&str) -> Option<Entity> + use<'w> {
        let former = self.unclaimed_names(world).into_iter();
        let former = HashMap::from_iter(former.map(|(name, it)| (name.to_owned(), it)));
        move |name| former.get(name).copied().or_else(|| world.find(name))
    }

    /// The entry that stands for the entities of `scene` so far, if any.
    pub fn counterpart(&self, scene: &LoadedScene, world: &World) -> Option<&LoadedScene> {
        let (find, id) = (self.finder(world), scene.outline_id());
        let found = HashSet::from_iter(scene.clone().find_again(|_| false, find));
        let candidates = self.by_id.values().filter(|it| {
            let has_any_prefix = it.is_open() && self.unsure == Some(it.id);
            it.presence == Presence::Listed
                && !scene.is_save
                && (it.prefix == scene.prefix || has_any_prefix)
        });
        let rated = candidates.filter_map(|it| {
            let is_namesake = it.listing.name == scene.name;
            let shares_entities = it.members().any(|member| found.contains(&member.2));
            let rating = match it.outline_id() {
                other if is_namesake && other == id => 0,
                _ if is_namesake && shares_entities => 1,
                None if is_namesake => 2,
                Some(_) if is_namesake && it.is_open() && scene.resembles(it) => 2,
                // A restore has left it no entity, so nothing tells against it.
                _ if is_namesake
                    && (it.listing.has_names || it.listing.is_guess)
                    && !it.members().any(|it| exists(world, it.2)) =>
                {
                    2
                }
                _ if shares_entities => 3,
                _ => return None,
            };
            Some(((rating, it.has_instance(), it.listing.rank), it))
        });
        rated.min_by_key(|it| it.0).map(|it| it.1)
    }

    /// Those that are known to be some scene's.
    fn listed_entities(&self) -> HashSet<Entity> {
        let listed = self
            .by_id
            .values()
            .filter(|it| it.presence == Presence::Listed && !it.listing.is_guess);
        listed
            .flat_map(|it| it.members().map(|member| member.2))
            .collect()
    }

    /// Adds a scene whose entities are there already, in the place of its counterpart. Saves stay as they are.
    /// Returns its entry.
    pub fn adopt(&mut self, mut scene: LoadedScene, world: &World) -> LoadedScene {
        let counterpart = self.counterpart(&scene, world).map(|it| it.id);
        let find = self.finder(world);
        if let Some(mut earlier) = counterpart.and_then(|id| self.by_id.remove(&id)) {
            let owned = self.listed_entities();
            let renamed = earlier
                .members()
                .filter(|it| it.1 && exists(world, it.2) && !earlier.has_name(world, it.2, it.0));
            let renamed = HashMap::from_iter(
                renamed.map(|(key, _, it)| ([&earlier.prefix, key].concat(), it)),
            );
            let find = |name: &str| {
                renamed
                    .get(name)
                    .copied()
                    .or_else(|| find(name).filter(|it| !owned.contains(it)))
            };
            scene.take_over(&earlier, find);
            // The save did not say which version it holds, and the caller does.
            scene.listing.id.take_if(|_| earlier.listing.is_guess);
            // Only a name that the restored save has denied the scene stays without an entity.
            scene.find_again(|it| exists(world, it) || is_absent(it), find);
            let own = std::mem::replace(&mut scene.metadata, earlier.metadata.clone());
            scene.former_metadata = earlier.former_metadata.clone();
            scene.set_metadata(own);
            self.unsure = self
                .unsure
                .map(|id| if id == earlier.id { scene.id } else { id });
            if earlier.has_instance() {
                (earlier.presence, earlier.listing.metadata) =
                    (Presence::Unlisted, Metadata::default());
                earlier.listing.resources.clear();
                earlier.is_replaced = true;
                self.insert(earlier);
            }
        } else {
            scene.find_again(|_| false, find);
            scene.list_under(self.saved_name());
        }
        self.prune(world);
        self.insert(scene.clone());
        scene
    }
}

impl LoadedScene {
    /// The prefabs from other files that are no longer those that its `counterpart` was loaded with.
    pub fn changed_prefabs<'a>(&'a self, counterpart: &Self) -> impl Iterator<Item = &'a str> {
        let prefabs = self.listing.prefabs.iter();
        let changed = prefabs.filter(|(name, hash)| {
            counterpart
                .listing
                .prefabs
                .get(*name)
                .is_some_and(|old| old != *hash)
        });
        changed.map(|(name, _)| &**name)
    }

    /// Notes the resources of `text`, of which an earlier scene may have given some too.
    pub fn find_resources(&mut self, text: &Scene, world: &World) {
        let all = scenes::<LoadedScenes>(world).unwrap_or_default();
        let counterpart = all.counterpart(self, world).map(|it| &it.listing);
        let rank = counterpart.map(|it| it.rank);
        let is_earlier =
            |it: &Self| !it.is_save && rank.map_or(!it.is_open(), |rank| it.listing.rank < rank);
        self.resources = self
            .resources
            .for_scene(text, world, |of| all.gives(of, is_earlier));
        counterpart.inspect(|it| self.resources.set_bases(&it.overridden));
        self.listing.resources = self.resources.names();
    }
}
