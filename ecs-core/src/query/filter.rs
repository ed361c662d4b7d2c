use crate::entity::{Entity, Tags};
use crate::storage::{Storage, Table};
use crate::{AnyComponent, ComponentType, WorldError};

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

    /// Matches the entities that have all these components, given by scene name.
    ///
    /// # Errors
    ///
    /// If a name fits no component, or more than one. The error suggests the nearest name.
    pub fn named(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, WorldError> {
        let required = |name: &str| Ok((ComponentType::named(name)?, true));
        let components = names.into_iter().map(|name| required(name.as_ref()));
        Ok(Self {
            components: components.collect::<Result<_, WorldError>>()?,
            tags: Vec::new(),
        })
    }

    /// Requires the component `T`.
    pub fn with<T: AnyComponent>(mut self) -> Self {
        self.components.push((ComponentType::of::<T>(), true));
        self
    }

    /// Excludes the component `T`.
    pub fn without<T: AnyComponent>(mut self) -> Self {
        self.components.push((ComponentType::of::<T>(), false));
        self
    }

    /// Excludes a component, given by scene name.
    ///
    /// # Errors
    ///
    /// As for [`named`](Self::named).
    pub fn without_named(mut self, name: &str) -> Result<Self, WorldError> {
        self.components.push((ComponentType::named(name)?, false));
        Ok(self)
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
    pub(crate) fn admits(
        &self,
        entity: Entity,
        table: &Table,
        tags: &Tags,
        flipped: Option<Facet>,
    ) -> bool {
        flipped != Some(Facet::Existence)
            && self.admits_table(table, flipped)
            && self.admits_tags(entity, tags, flipped)
    }

    fn admits_table(&self, table: &Table, flipped: Option<Facet>) -> bool {
        let fits = |&(component, wanted): &(ComponentType, bool)| {
            table.has(component.index()) ^ (flipped == Some(Facet::Component(component))) == wanted
        };
        table.is_active() ^ (flipped == Some(Facet::Activity)) && self.components.iter().all(fits)
    }

    fn admits_tags(&self, entity: Entity, tags: &Tags, flipped: Option<Facet>) -> bool {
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
        let mut found = Vec::new();
        if let Some(members) = rarest {
            let fits = |table| self.admits_table(table, None);
            found.extend(
                members
                    .iter()
                    .filter(|&&entity| storage.table_of(entity).is_some_and(fits)),
            );
        } else {
            for table in &storage.tables {
                if !table.entities.is_empty() && self.admits_table(table, None) {
                    found.extend_from_slice(&table.entities);
                }
            }
        }
        found.retain(|&entity| self.admits_tags(entity, tags, None));
        storage.slots.sort(&mut found);
        found
    }
}
