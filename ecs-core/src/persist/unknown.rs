//! Data from files that no type claims, which a world keeps for its saves.

use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::prefab::Prefabs;
use super::resource_files::UnknownResources;
use super::scenes::Scenes;
use crate::entity::{Entity, SparseMap};
use crate::json::{Raw, UnknownFields};
use crate::shareable::Shareable;
use crate::storage::ComponentType;
use crate::world::{SideData, World};

#[derive(Clone)]
pub(super) struct UnknownComponent {
    pub(super) name: Box<str>,
    pub(super) data: Raw,
    /// `None` if it came from a hand-written scene.
    pub(super) version: Option<u32>,
}

/// The unknown data of one entity.
#[derive(Clone, Default)]
pub(super) struct UnknownData {
    fields: SmallVec<[(ComponentType, Box<UnknownFields>); 1]>,
    pub(super) components: Vec<UnknownComponent>,
    pub(super) keys: Vec<(Box<str>, Raw)>,
    /// The key that an unnamed entity must keep in saves, since unknown data may refer to it.
    pub(super) pinned_key: Option<Box<str>>,
    /// The serial of the load that it came from, if that had strings in its unknown data; else 0.
    pub(super) serial: u64,
}

impl UnknownData {
    /// Visits every string, any of which may be a reference.
    pub(super) fn for_each_string(&self, visit: &mut dyn FnMut(&str)) {
        for (_, fields) in &self.fields {
            fields.for_each_string(visit);
        }
        let components = self.components.iter().map(|component| &component.data);
        for data in components.chain(self.keys.iter().map(|(_, value)| value)) {
            data.for_each_string(visit);
        }
    }

    pub(super) fn fields_of(&self, component: ComponentType) -> Option<&UnknownFields> {
        let found = self.fields.iter().find(|(other, _)| *other == component);
        found.map(|(_, fields)| &**fields)
    }
}

/// This layer's side data in a world.
#[derive(Default)]
pub(super) struct FileData {
    unknown: Shareable<SparseMap<Option<Box<UnknownData>>>>,
    pub(super) scenes: Scenes,
    pub(super) prefabs: Prefabs,
    pub(super) resources: UnknownResources,
    /// The named entities of the latest restore, sorted.
    pub(super) restored: Arc<[Entity]>,
    /// The first entity to pin each key. It may have died.
    pub(super) pinned: Shareable<HashMap<Box<str>, Entity>>,
}

/// What a snapshot holds of a [`FileData`].
pub(super) struct FileCopy {
    unknown: Arc<SparseMap<Option<Box<UnknownData>>>>,
    scenes: Scenes,
    resources: UnknownResources,
    restored: Arc<[Entity]>,
    pinned: Arc<HashMap<Box<str>, Entity>>,
}

impl FileData {
    fn has_unknown(&self, entity: Entity) -> bool {
        self.unknown.get(entity).is_some_and(Option::is_some)
    }

    pub(super) fn copy(&mut self) -> FileCopy {
        FileCopy {
            unknown: self.unknown.share(),
            scenes: self.scenes.clone(),
            resources: self.resources.clone(),
            restored: Arc::clone(&self.restored),
            pinned: self.pinned.share(),
        }
    }

    pub(super) fn restore(&mut self, copy: &FileCopy) {
        self.unknown.restore(&copy.unknown);
        self.scenes.clone_from(&copy.scenes);
        self.resources.clone_from(&copy.resources);
        self.restored.clone_from(&copy.restored);
        self.pinned.restore(&copy.pinned);
    }
}

impl SideData for FileData {
    fn forget_component(&mut self, entity: Entity, component: ComponentType) {
        if self.has_unknown(entity)
            && let Some(unknown) = self.unknown.entry(entity)
        {
            unknown.fields.retain(|(other, _)| *other != component);
        }
    }

    fn forget_entity(&mut self, entity: Entity) {
        if self.has_unknown(entity) {
            self.unknown.take(entity);
        }
    }

    fn clear(&mut self) {
        self.scenes.clear();
        self.restored = Arc::default();
        self.pinned.clear();
    }
}

impl World {
    #[inline]
    pub(super) fn unknown(&self, entity: Entity) -> Option<&UnknownData> {
        self.side_data::<FileData>()?
            .unknown
            .get(entity)?
            .as_deref()
    }

    pub(super) fn unknown_mut(&mut self, entity: Entity) -> &mut UnknownData {
        let unknown = &mut self.side_data_mut::<FileData>().unknown;
        unknown.entry(entity).get_or_insert_default()
    }

    pub(super) fn unknown_fields(
        &self,
        entity: Entity,
        of: ComponentType,
    ) -> Option<&UnknownFields> {
        self.unknown(entity)?.fields_of(of)
    }

    /// For a component that has none.
    #[inline]
    pub(super) fn add_unknown_fields(
        &mut self,
        entity: Entity,
        component: ComponentType,
        fields: Option<Box<UnknownFields>>,
    ) {
        if let Some(fields) = fields {
            self.unknown_mut(entity).fields.push((component, fields));
        }
    }
}
