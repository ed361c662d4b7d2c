//! One loaded scene.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use ecs_core::reflect::{Raw, Reader};
use ecs_core::scene_support::absent_entity;
use ecs_core::{Entity, World};
use foldhash::{HashMap, HashSet};

#[cfg(feature = "edit")]
use super::file::LevelFile;
use super::outline::Outline;
use super::resources::GivenResources;
use crate::load::SceneLoader;
use crate::parse::Hash;
use crate::prefab::Expanded;

/// Top-level keys and their values, in the order of a file.
pub(super) type Metadata = Arc<[(String, Raw)]>;

pub(super) fn by_key(metadata: &Metadata) -> HashMap<&str, &Raw> {
    metadata
        .iter()
        .map(|(key, value)| (&**key, value))
        .collect()
}

/// Higher than any before it in the process.
pub(crate) fn next_id() -> u64 {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Presence {
    /// Saves tell of it.
    #[default]
    Listed,
    /// Other entries stand for its entities in saves: it is a save, or a second instance of one load.
    Unlisted,
    /// The world has been cleared. A restore may bring its entities back.
    Cleared,
}

/// What saves say of a scene, beside its entities.
#[derive(Clone, Default)]
pub(super) struct Listing {
    pub name: Option<String>,
    /// The id that the restored file gave it, or a reload since.
    pub id: Option<Hash>,
    pub copy: u32,
    /// Whether that file listed the names of its entities. Any other name is not the scene's.
    pub has_names: bool,
    /// Whether that file listed no scenes, so that only names have given this one its entities.
    pub is_guess: bool,
    pub metadata: Metadata,
    pub resources: Vec<String>,
    /// See `SceneRecord`.
    pub overridden: BTreeMap<String, Raw>,
    pub prefabs: BTreeMap<String, Hash>,
    /// Of two scenes with one key, a save has the value of the lower rank.
    pub rank: u64,
    /// The id of the load or the restore that brought its entities.
    pub load: u64,
}

/// How a save may know one version of a scene.
#[derive(Clone, PartialEq)]
pub(super) struct Signature {
    pub name: Option<String>,
    pub id: Hash,
    pub has_metadata: bool,
}

/// An entity that a save lists for a scene.
#[derive(Clone)]
pub(super) struct Member {
    pub key: String,
    pub named: bool,
    pub entity: Entity,
}

/// One instance of a scene, or a scene that only a save has told of.
#[derive(Clone, Default)]
pub(crate) struct LoadedScene {
    /// No other has it in the whole process, and a later one's is higher.
    pub id: u64,
    /// The place of its prefabs and patches among those of other scenes. 0 if no instance has joined it.
    pub order: u64,
    /// The latest version. The instance owns it, so that dropping the instance frees the text.
    pub scene: Weak<Expanded>,
    /// One for each entity of `scene`. Some may be dead.
    pub entities: Arc<[Entity]>,
    pub resources: GivenResources,
    /// Present if the latest version is a level that was read from a file.
    #[cfg(feature = "edit")]
    pub file: Option<LevelFile>,
    /// Whether it holds a game and not a level.
    pub is_restored_save: bool,
    pub(super) is_save: bool,
    /// Whether it is an export or a part, of which the world needs no entry once its instance has gone.
    pub(super) is_selection: bool,
    pub(super) presence: Presence,
    /// Whether an adopted instance has taken its place.
    pub(super) is_replaced: bool,
    pub(super) prefix: Arc<str>,
    /// Absent for a save, and for a scene that no instance has joined.
    pub(super) outline: Option<Arc<Outline>>,
    /// Those that the outline lacks.
    pub(super) listed_members: Arc<[Member]>,
    pub(super) listing: Listing,
    /// What `scene` says, and what earlier versions said instead, which an older save may hold.
    pub(super) metadata: Metadata,
    pub(super) former_metadata: Metadata,
    pub(super) former_signatures: Vec<Signature>,
    pub(super) name: Option<String>,
}

impl LoadedScene {
    pub fn new(
        scene: &Arc<Expanded>,
        loader: &SceneLoader,
        entities: Arc<[Entity]>,
        resources: GivenResources,
    ) -> Self {
        let (id, index) = (next_id(), scene.index());
        let (metadata, is_save) = (
            Metadata::from(&index.metadata[..]),
            index.is_save || index.is_foreign_slot,
        );
        let borrowed = scene.borrowed.iter();
        let listing = Listing {
            name: index.name.clone(),
            metadata: if is_save {
                Metadata::default()
            } else {
                metadata.clone()
            },
            resources: resources.names(),
            overridden: resources.bases(),
            prefabs: borrowed.map(|it| (it.name.clone(), it.digest)).collect(),
            rank: id,
            load: id,
            ..Listing::default()
        };
        Self {
            id,
            scene: Arc::downgrade(scene),
            entities,
            resources,
            is_save,
            is_selection: index.is_selection(),
            presence: if is_save {
                Presence::Unlisted
            } else {
                Presence::Listed
            },
            prefix: loader.prefix.as_str().into(),
            #[cfg(feature = "edit")]
            file: LevelFile::of(scene, loader),
            outline: (!is_save).then(|| Arc::new(Outline::of(scene))),
            listing,
            metadata,
            name: index.name.clone(),
            ..Self::default()
        }
    }

    /// One whose entities are yet to be found.
    pub fn without_entities(scene: &Arc<Expanded>, loader: &SceneLoader) -> Self {
        let key = |nth| {
            if scene.columns().is_some() {
                scene.name_of(nth).unwrap_or_default()
            } else {
                scene.key(nth)
            }
        };
        let absent = (0..scene.entity_count()).map(|nth| absent_entity(key(nth)));
        Self::new(scene, loader, absent.collect(), GivenResources::default())
    }

    /// The latest version. If its instance has been dropped, it is read again, unless a file has changed since.
    #[cfg(feature = "edit")]
    pub fn version(&self, world: &World) -> Option<Arc<Expanded>> {
        self.scene.upgrade().or_else(|| {
            let scene = self.file.as_ref()?.read_again(world, self.order)?;
            (Outline::of(&scene).id() == self.outline.as_ref()?.id()).then(|| Arc::new(scene))
        })
    }

    /// Whether a save has told of it, and no instance has joined it.
    pub(super) fn is_open(&self) -> bool {
        self.outline.is_none() && !self.is_save
    }

    pub fn is_cleared(&self) -> bool {
        self.presence == Presence::Cleared
    }

    pub(super) fn has_instance(&self) -> bool {
        self.scene.strong_count() > 0
    }

    /// The key of each entity, whether that is a name, and the entity.
    pub(super) fn members(&self) -> impl Iterator<Item = (&str, bool, Entity)> {
        let own = self
            .outline
            .iter()
            .flat_map(|it| it.iter())
            .zip(&*self.entities);
        let listed = self
            .listed_members
            .iter()
            .map(|it| (&*it.key, it.named, it.entity));
        own.map(|((key, named), &entity)| (key, named, entity))
            .chain(listed)
    }

    /// Whether an entity still has the name that this key gave it.
    pub(super) fn has_name(&self, world: &World, entity: Entity, key: &str) -> bool {
        world
            .name(entity)
            .and_then(|it| it.strip_prefix(&*self.prefix))
            == Some(key)
    }

    /// The id of its keys, where that is known.
    pub(super) fn outline_id(&self) -> Option<Hash> {
        self.listing
            .id
            .or_else(|| Some(self.outline.as_ref()?.id()))
    }

    /// That of its latest version, and then the others.
    pub(super) fn signatures(&self) -> Vec<Signature> {
        let id = self.outline.as_ref().map_or(Hash(0), |it| it.id());
        let latest = Signature {
            name: self.name.clone(),
            id,
            has_metadata: !self.metadata.is_empty(),
        };
        [latest]
            .into_iter()
            .chain(self.former_signatures.iter().rev().cloned())
            .collect()
    }

    pub(super) fn remember(&mut self, signature: Signature) {
        if !self.former_signatures.contains(&signature) {
            self.former_signatures.push(signature);
        }
    }

    /// Makes it a scene that saves hold without any metadata of its own, under the name of their first.
    pub(super) fn list_under(&mut self, name: Option<String>) {
        let Signature { id, .. } = self.signatures()[0];
        self.remember(Signature {
            name: name.clone(),
            id,
            has_metadata: false,
        });
        (self.listing.name, self.listing.metadata) = (name, Metadata::default());
        self.listing.prefabs.clear();
    }

    /// Gives each named entity that is not alive the one that `find` has under its name. Returns those.
    pub fn find_again(
        &mut self,
        is_alive: impl Fn(Entity) -> bool,
        find: impl Fn(&str) -> Option<Entity>,
    ) -> Vec<Entity> {
        let (Some(scene), mut found) = (self.scene.upgrade(), Vec::new()) else {
            return Vec::new();
        };
        for (nth, entity) in Arc::make_mut(&mut self.entities).iter_mut().enumerate() {
            if let Some(key) = scene.name_of(nth)
                && !is_alive(*entity)
                && let Some(new) = find(&[&self.prefix, key].concat())
            {
                found.push(new);
                *entity = new;
            }
        }
        found
    }

    /// The members of `other`, under the keys that they have in this version.
    fn members_of<'a>(
        &self,
        other: &'a Self,
    ) -> impl Iterator<Item = (Cow<'a, str>, bool, Entity)> + use<'a> {
        let scene = self.scene.upgrade();
        other.members().map(move |(key, named, entity)| {
            let present = scene.as_ref().and_then(|it| it.former_keys.present(key));
            (present.map_or(key.into(), Cow::from), named, entity)
        })
    }

    /// Whether it may be another version of `other`, whose entities a save has listed.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        let own = HashSet::from_iter(self.members().map(|it| (it.0, it.1)));
        let shared = self
            .members_of(other)
            .filter(|it| own.contains(&(&*it.0, it.1)));
        is_likely(shared.count(), own.len(), other.members().count())
    }

    /// Takes the place of `other` in saves, with its entities. Unless a save has listed the named ones, they
    /// are those that `find` has.
    pub(super) fn take_over(&mut self, other: &Self, find: impl Fn(&str) -> Option<Entity>) {
        let has_names = other.listing.has_names;
        let known = self.members_of(other).filter(|it| has_names || !it.1);
        let mut listed = BTreeMap::from_iter(
            known.map(|(key, named, entity)| ((key.into_owned(), named), entity)),
        );
        let entities = self
            .members()
            .take(self.entities.len())
            .map(|(key, named, old)| {
                let unlisted = || match named {
                    true if has_names => Some(absent_entity(key)),
                    true => find(&[&self.prefix, key].concat()),
                    false => None,
                };
                listed
                    .remove(&(key.to_owned(), named))
                    .or_else(unlisted)
                    .unwrap_or(old)
            });
        let entities = entities.collect();
        let rest = listed
            .into_iter()
            .map(|((key, named), entity)| Member { key, named, entity });
        (self.listed_members, self.entities) = (rest.collect(), entities);
        if self.name != other.listing.name {
            self.list_under(other.listing.name.clone());
        }
        self.listing = Listing {
            id: other.outline_id(),
            ..other.listing.clone()
        };
        self.presence = Presence::Listed;
    }

    /// Each key and value that any of its versions has had.
    pub(super) fn all_metadata(&self) -> HashSet<(&str, &str)> {
        let entries = self.metadata.iter().chain(&*self.former_metadata);
        entries
            .map(|(key, value)| (&**key, value.as_str()))
            .collect()
    }

    pub(super) fn set_metadata(&mut self, metadata: Metadata) {
        let mut seen: HashSet<_> = metadata.iter().map(|it| (&it.0, it.1.as_str())).collect();
        let former = self.metadata.iter().chain(&*self.former_metadata);
        self.former_metadata = former
            .filter(|it| seen.insert((&it.0, it.1.as_str())))
            .cloned()
            .collect();
        self.metadata = metadata;
    }

    /// Changes or withdraws each of the values that saves get.
    pub(super) fn edit_listed_metadata(
        &mut self,
        mut change: impl FnMut(&str, &Raw) -> Option<Raw>,
    ) {
        let name = |metadata: &Metadata| by_key(metadata).get("name").copied().cloned();
        let (before, listing) = (name(&self.listing.metadata), &mut self.listing);
        let entries = listing
            .metadata
            .iter()
            .filter_map(|(key, value)| Some((key.clone(), change(key, value)?)));
        listing.metadata = entries.collect();
        if name(&listing.metadata) != before {
            listing.name = name_in(&listing.metadata);
        }
    }

    pub(super) fn clear(&mut self) {
        (self.presence, self.listed_members) = (Presence::Cleared, Arc::default());
        (self.listing.metadata, self.listing.id) = (Metadata::default(), None);
        self.listing.has_names = false;
    }
}

/// Whether a save holds a scene, if `shared` of the scene's `own` entities are among the `saved` ones. Two
/// levels may have one name, and a player each.
pub(super) fn is_likely(shared: usize, own: usize, saved: usize) -> bool {
    2 * shared > own || shared == saved
}

pub(super) fn name_in(metadata: &[(String, Raw)]) -> Option<String> {
    let (_, name) = metadata.iter().find(|it| it.0 == "name")?;
    Reader::new(name.as_str()).string().ok().map(String::from)
}
