use super::MatchedTables;
use crate::entity::{Entity, Tags};
use crate::storage::{AnyComponent, ComponentType, Storage, Tables};

/// A set of entities, described by their components and tags. Inactive entities are in none.
///
/// ```
/// # use ecs_core::prelude::*;
/// #[derive(Component)]
/// struct DeadTag;
///
/// let mut world = World::new();
/// let orc = world.create_entity("Orc")?.tag("enemy").id();
/// let threats = Filter::new().tagged("enemy").without::<DeadTag>();
/// assert_eq!(world.matching(&threats), [orc]);
/// # Ok::<(), ecs_core::WorldError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Filter {
    /// Each type, and whether an entity must have it or lack it.
    components: Vec<(ComponentType, bool)>,
    tags: Vec<(Box<str>, bool)>,
}

/// One thing about an entity that a filter may care for, and that a change flips.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Facet<'a> {
    Existence,
    Activity,
    Component(ComponentType),
    Tag(&'a str),
}

impl Filter {
    /// Matches every active entity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Requires the component `T`.
    pub fn with<T: AnyComponent>(self) -> Self {
        self.by_type(ComponentType::of::<T>(), true)
    }

    /// Excludes the component `T`.
    pub fn without<T: AnyComponent>(self) -> Self {
        self.by_type(ComponentType::of::<T>(), false)
    }

    pub(crate) fn by_type(mut self, component: ComponentType, wanted: bool) -> Self {
        self.components.push((component, wanted));
        self
    }

    /// Requires a tag.
    pub fn tagged(mut self, tag: impl AsRef<str>) -> Self {
        self.tags.push((tag.as_ref().into(), true));
        self
    }

    /// Excludes a tag.
    pub fn not_tagged(mut self, tag: impl AsRef<str>) -> Self {
        self.tags.push((tag.as_ref().into(), false));
        self
    }

    /// Whether a live entity matches, or would if the facet were the other way round.
    pub(crate) fn matches(
        &self,
        entity: Entity,
        storage: &Storage,
        tags: &Tags,
        flipped: Option<Facet>,
    ) -> bool {
        flipped != Some(Facet::Existence)
            && self.matches_table(
                &storage.tables,
                storage.slots.location(entity).table(),
                flipped,
            )
            && self.matches_tags(entity, tags, flipped)
    }

    fn matches_table(&self, tables: &Tables, id: usize, flipped: Option<Facet>) -> bool {
        let fits = |&(component, wanted): &(ComponentType, bool)| {
            tables.has(id, component.index()) ^ (flipped == Some(Facet::Component(component)))
                == wanted
        };
        tables[id].is_active() ^ (flipped == Some(Facet::Activity))
            && self.components.iter().all(fits)
    }

    fn matches_tags(&self, entity: Entity, tags: &Tags, flipped: Option<Facet>) -> bool {
        self.tags.iter().all(|(tag, wanted)| {
            tags.has(entity, tag) ^ (flipped == Some(Facet::Tag(tag))) == *wanted
        })
    }

    /// The matches, in creation order.
    pub(crate) fn select(&self, storage: &Storage, tags: &Tags) -> Vec<Entity> {
        let required = self.tags.iter().filter(|(_, wanted)| *wanted);
        let rarest = required
            .map(|(tag, _)| tags.members(tag))
            .min_by_key(|members| members.len());
        let fits = |id| self.matches_table(&storage.tables, id, None);
        let mut found = Vec::new();
        if let Some(members) = rarest {
            let located = |entity| storage.slots.locate(entity);
            let fitting = |&entity: &Entity| located(entity).is_some_and(|at| fits(at.table()));
            found.extend(members.filter(fitting));
        } else {
            let mut occupied = MatchedTables::default();
            while let Some(id) = occupied.next::<()>(&storage.tables) {
                if fits(id) {
                    found.extend_from_slice(storage.tables[id].entities());
                }
            }
        }
        found.retain(|&entity| self.matches_tags(entity, tags, None));
        storage.slots.sort(&mut found);
        found
    }
}
