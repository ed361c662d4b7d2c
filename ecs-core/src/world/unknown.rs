//! Data from files that no type claims, which a world keeps for its saves.

use std::any::TypeId;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::World;
use crate::entity::{Entity, SparseMap};
use crate::json::{Raw, UnknownFields, UnknownReferences};
use crate::shareable::{Rows, Shareable};

/// A component or a resource that no type claims.
#[derive(Clone, Debug, PartialEq)]
pub struct UnknownValue {
    /// Its name in the file.
    pub name: Box<str>,
    /// Its JSON.
    pub data: Raw,
    /// `None` if it came from a hand-written scene.
    pub version: Option<u32>,
    /// The strings in it that named an entity when it was read, sorted.
    pub references: UnknownReferences,
}

/// What files said about one entity, or about the resources, that no type claims.
#[derive(Clone, Debug, Default)]
pub struct UnknownData {
    /// The components or resources.
    pub values: Vec<UnknownValue>,
    /// An entity's keys that the format does not know.
    pub keys: Vec<(Box<str>, Raw)>,
    /// The unknown fields of known types.
    pub(crate) fields: SmallVec<[(TypeId, Box<UnknownFields>); 1]>,
    /// The key that an unnamed entity must keep in saves, since unknown data may refer to it.
    pub(crate) pinned_key: Option<Box<str>>,
    /// The number of the load that it came from, if that had strings in its unknown data; else 0.
    pub(crate) load: u64,
}

impl UnknownData {
    /// Visits every string, any of which may be a reference.
    pub(crate) fn for_each_string(&self, visit: &mut dyn FnMut(&str)) {
        for (_, fields) in &self.fields {
            fields.for_each_string(visit);
        }
        let values = self.values.iter().map(|value| &value.data);
        for data in values.chain(self.keys.iter().map(|(_, value)| value)) {
            data.for_each_string(visit);
        }
    }

    /// The entities that its strings named when it was read.
    pub(crate) fn references(&self) -> impl Iterator<Item = Entity> {
        let values = self.values.iter().flat_map(|it| &it.references);
        values
            .chain(self.fields.iter().flat_map(|it| &it.1.references))
            .map(|it| it.1)
    }

    /// Whether it has nothing for a file.
    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty() && self.keys.is_empty() && self.fields.is_empty()
    }

    fn references_mut(&mut self) -> impl Iterator<Item = &mut UnknownReferences> {
        let values = self.values.iter_mut().map(|it| &mut it.references);
        values.chain(self.fields.iter_mut().map(|it| &mut it.1.references))
    }

    /// Those of the unknown fields of a known type, or else of the unknown value with this name.
    pub(crate) fn references_of(
        &mut self,
        name: &str,
        known: Option<TypeId>,
    ) -> Option<&mut UnknownReferences> {
        match known {
            Some(id) => Some(&mut self.fields.iter_mut().find(|it| it.0 == id)?.1.references),
            None => Some(
                &mut self
                    .values
                    .iter_mut()
                    .find(|it| *it.name == *name)?
                    .references,
            ),
        }
    }

    /// It stays shared if none of them changes.
    pub(crate) fn map_references(this: &mut Arc<Self>, map: &dyn Fn(Entity) -> Entity) {
        if this.references().any(|it| map(it) != it) {
            Arc::make_mut(this)
                .references_mut()
                .flatten()
                .for_each(|it| it.1 = map(it.1));
        }
    }

    pub(crate) fn fields_of(&self, id: TypeId) -> Option<&UnknownFields> {
        let found = self.fields.iter().find(|(other, _)| *other == id);
        found.map(|(_, fields)| &**fields)
    }

    pub(crate) fn set_fields(&mut self, id: TypeId, fields: Option<Box<UnknownFields>>) {
        self.fields.retain(|(other, _)| *other != id);
        self.fields.extend(fields.map(|fields| (id, fields)));
    }
}

/// All of a world's unknown data.
#[derive(Clone, Default)]
pub(crate) struct Unknown {
    /// Shared with snapshots and prefabs until it changes.
    pub(crate) of_entities: SparseMap<Option<Arc<UnknownData>>>,
    pub(crate) of_resources: UnknownData,
    /// The first entity to pin each key. It may have died.
    pub(crate) pinned: HashMap<Box<str>, Entity>,
}

impl Rows for Unknown {
    type Row = Option<Arc<UnknownData>>;

    fn row_count(&self) -> usize {
        self.of_entities.row_count()
    }

    fn row(&self, index: usize) -> Self::Row {
        self.of_entities.row(index)
    }

    fn set_row(&mut self, index: usize, row: Self::Row) {
        self.of_entities.set_row(index, row);
    }

    fn truncate(&mut self, len: usize) {
        self.of_entities.truncate(len);
    }
}

impl Shareable<Unknown> {
    pub(super) fn entry(&mut self, entity: Entity) -> &mut Option<Arc<UnknownData>> {
        self.for_row(entity.index()).of_entities.entry(entity)
    }
}

impl World {
    /// The unknown data of a live entity, or with `None` that of the resources.
    #[inline]
    pub fn unknown_data(&self, owner: Option<Entity>) -> Option<&UnknownData> {
        let Some(entity) = owner else {
            return Some(&self.unknown.of_resources);
        };
        let data = self.unknown.of_entities.get(entity)?.as_deref();
        data.filter(|_| self.is_alive(entity))
    }

    /// The entity must be alive.
    pub(crate) fn unknown_data_mut(&mut self, owner: Option<Entity>) -> &mut UnknownData {
        match owner {
            Some(it) => Arc::make_mut(self.unknown.entry(it).get_or_insert_default()),
            None => &mut self.unknown.of_resources,
        }
    }

    #[inline]
    pub(crate) fn unknown_fields(
        &self,
        owner: Option<Entity>,
        id: TypeId,
    ) -> Option<&UnknownFields> {
        self.unknown_data(owner)?.fields_of(id)
    }

    #[inline]
    pub(crate) fn set_unknown_fields(
        &mut self,
        owner: Option<Entity>,
        id: TypeId,
        fields: Option<Box<UnknownFields>>,
    ) {
        // Snapshots share what has not been touched.
        if fields.is_some() || self.unknown_fields(owner, id).is_some() {
            self.unknown_data_mut(owner).set_fields(id, fields);
        }
    }
}
