//! Entities outside a world, and the one way in which they enter one.

mod builder;
mod place;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub use builder::EntityBuilder;
use foldhash::HashSet;
pub(crate) use place::Overrides;

use super::UnknownData;
use crate::entity::Entity;
use crate::json::UnknownFields;
use crate::storage::{AnyBuffer, ComponentType, with_required};

/// Entities outside a world: their values in a column for each type, with their names, tags, flags,
/// parents, prefabs and unknown data.
///
/// [`World::copy_entities`] and [`World::take_entity`] make one, and [`World::insert_batch`] puts one
/// in. Scenes, prefabs, duplicates and [`EntityBuilder`] all place their entities as a batch.
///
/// [`World::copy_entities`]: crate::World::copy_entities
/// [`World::take_entity`]: crate::World::take_entity
/// [`World::insert_batch`]: crate::World::insert_batch
#[derive(Default)]
pub struct EntityBatch {
    /// What values and links call each row.
    pub(crate) ids: Vec<Entity>,
    runs: Vec<Run>,
    /// Each run's types in turn, and where the first of those values is in its column.
    types: Vec<ComponentType>,
    positions: Vec<u32>,
    /// By type index, each with its length.
    columns: Vec<Option<(Box<dyn AnyBuffer>, u32)>>,
    /// The names and tags, end to end.
    text: String,
    // Few rows have these, so each entry says which row it is about.
    names: Vec<(usize, Range<usize>)>,
    tags: Vec<(usize, Range<usize>)>,
    pub(crate) origins: Vec<(usize, Arc<str>)>,
    pub(crate) disabled: Vec<(usize, ComponentType)>,
    pub(crate) unknown: Vec<(usize, Arc<UnknownData>)>,
    /// In the order that siblings are to have.
    pub(crate) links: Vec<Link>,
    /// Whether that is known of its values.
    pub(crate) has_no_references: bool,
    pub(crate) left_out: Vec<ComponentType>,
    /// The transient and absent descendants of its entities, which it lacks. A reference to one becomes none.
    pub(crate) omitted: HashSet<Entity>,
    /// The id of the world that they come from, and whether they have died there.
    pub(crate) world: Option<u64>,
    pub(crate) is_taken: bool,
}

/// Rows that are alike. Only a binary save has more than one in a run.
struct Run {
    is_active: bool,
    types: Range<u32>,
    rows: Range<u32>,
}

impl Run {
    #[inline]
    fn cells(&self) -> Range<usize> {
        self.types.start as usize..self.types.end as usize
    }
}

/// A child of the batch, and its parent, which may be outside.
pub(crate) struct Link {
    pub(crate) child: Entity,
    pub(crate) parent: Entity,
    /// For an entity that was taken, the next sibling that it had then, or `NONE` if it was the last.
    pub(crate) before: Option<Entity>,
}

/// What a value's JSON says besides its fields.
#[derive(Clone)]
pub(crate) struct Annotations {
    pub(crate) enabled: bool,
    pub(crate) unknown: Option<Box<UnknownFields>>,
}

impl Annotations {
    pub(crate) const NONE: Self = Self {
        enabled: true,
        unknown: None,
    };
}

impl EntityBatch {
    /// The handle that each entity had, by which the values in the batch refer to it.
    pub fn entities(&self) -> &[Entity] {
        &self.ids
    }

    /// The names of those entities that have one.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.named_rows().map(|(_, name)| name)
    }

    /// Makes each entity unnamed whose name fails the test.
    pub fn retain_names(&mut self, mut keep: impl FnMut(&str) -> bool) {
        self.names
            .retain(|(_, span)| keep(&self.text[span.clone()]));
    }

    /// The types of the values that could not be copied into it, each once.
    pub fn left_out(&self) -> &[ComponentType] {
        &self.left_out
    }

    pub(crate) fn named_rows(&self) -> impl Iterator<Item = (usize, &str)> {
        (self.names.iter()).map(|(row, span)| (*row, &self.text[span.clone()]))
    }

    #[inline]
    fn run_of(&self, row: usize) -> &Run {
        if self.runs.len() == self.ids.len() {
            return &self.runs[row];
        }
        &self.runs[self.runs.partition_point(|it| it.rows.end as usize <= row)]
    }

    #[inline]
    pub(crate) fn types(&self, row: usize) -> &[ComponentType] {
        &self.types[self.run_of(row).cells()]
    }

    /// The column of a row's nth type, and the row's position in it.
    pub(crate) fn cell(&self, row: usize, nth: usize) -> Option<(&dyn AnyBuffer, usize)> {
        let run = self.run_of(row);
        let cell = run.cells().start + nth;
        let (column, _) = self.columns[self.types[cell].index()].as_ref()?;
        Some((
            &**column,
            self.positions[cell] as usize + row - run.rows.start as usize,
        ))
    }

    pub(crate) fn columns_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn AnyBuffer>> {
        self.columns.iter_mut().flatten().map(|(column, _)| column)
    }

    pub(crate) fn reserve(&mut self, rows: usize) {
        self.ids.reserve(rows);
        self.runs.reserve(rows);
    }
}

/// A batch is written a row at a time. These add to the last.
impl EntityBatch {
    #[inline]
    pub(crate) fn push_row(&mut self, id: Entity, is_active: bool) {
        self.push_run([id], is_active);
    }

    /// Adds one or more rows, for which [`add_value`](Self::add_value) pushes a value each.
    #[inline]
    pub(crate) fn push_run(&mut self, ids: impl IntoIterator<Item = Entity>, is_active: bool) {
        let (types, first) = (
            self.types.len() as u32..self.types.len() as u32,
            self.ids.len() as u32,
        );
        self.ids.extend(ids);
        self.runs.push(Run {
            is_active,
            types,
            rows: first..self.ids.len() as u32,
        });
    }

    #[inline]
    pub(crate) fn last_row(&self) -> usize {
        self.ids.len() - 1
    }

    #[inline]
    fn label(&mut self, text: &str) -> (usize, Range<usize>) {
        let start = self.text.len();
        self.text.push_str(text);
        (self.last_row(), start..self.text.len())
    }

    pub(crate) fn add_name(&mut self, name: &str) {
        let name = self.label(name);
        self.names.push(name);
    }

    #[inline]
    pub(crate) fn add_tag(&mut self, tag: &str) {
        self.add_tag_to(self.last_row(), tag);
    }

    #[inline]
    pub(crate) fn add_tag_to(&mut self, row: usize, tag: &str) {
        let (_, span) = self.label(tag);
        self.tags.push((row, span));
    }

    /// Makes the row an instance of the prefab.
    #[inline]
    pub(crate) fn set_origin(&mut self, prefab: Arc<str>) {
        self.origins.push((self.last_row(), prefab));
    }

    pub(crate) fn unknown_mut(&mut self) -> &mut UnknownData {
        let row = self.last_row();
        let last = self.unknown.pop_if(|(other, _)| *other == row);
        let entry = last.unwrap_or_else(|| (row, Arc::default()));
        Arc::make_mut(&mut self.unknown.push_mut(entry).1)
    }

    pub(crate) fn add_link(&mut self, child: Entity, parent: Entity) {
        let before = None;
        self.links.push(Link {
            child,
            parent,
            before,
        });
    }

    /// Gives the row the `Default` of each type that its own require, and that it lacks.
    pub(crate) fn add_required(&mut self) {
        for (component, default) in with_required(self.types(self.last_row())) {
            if let Some(default) = default {
                self.add_value(component, |column| {
                    (default.push_default)(column, 0);
                    Some(Annotations::NONE)
                });
            }
        }
    }

    /// Whether any row has the type.
    #[inline]
    pub(crate) fn has_column(&self, component: ComponentType) -> bool {
        (self.columns.get(component.index())).is_some_and(Option::is_some)
    }

    /// Gives the row a type that it lacks, if `push` adds a value to the column. Returns whether so.
    #[inline]
    pub(crate) fn add_value(
        &mut self,
        component: ComponentType,
        push: impl FnOnce(&mut dyn AnyBuffer) -> Option<Annotations>,
    ) -> bool {
        if component.index() >= self.columns.len() {
            self.columns.resize_with(component.index() + 1, || None);
        }
        let (column, len) = self.columns[component.index()]
            .get_or_insert_with(|| (component.info().new_buffer(), 0));
        let Some(Annotations { enabled, unknown }) = push(&mut **column) else {
            return false;
        };
        self.positions.push(*len);
        let (row, last) = (self.ids.len() - 1, self.runs.len() - 1);
        *len += self.runs[last].rows.len() as u32;
        self.types.push(component);
        self.runs[last].types.end += 1;
        if !enabled {
            self.disabled.push((row, component));
        }
        if unknown.is_some() {
            self.unknown_mut().set_fields(component.info().id, unknown);
        }
        true
    }
}

impl fmt::Debug for EntityBatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("EntityBatch").field("entities", &self.ids)).finish_non_exhaustive()
    }
}
