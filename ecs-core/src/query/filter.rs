use super::tracking::new_tracker;
use super::{MatchedTables, Tracker};
use crate::entity::{Entity, Tags};
use crate::storage::{AnyComponent, Bundle, ComponentType, Storage, Tables};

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
    /// Of each list, an entity must have a type.
    alternatives: Vec<Vec<ComponentType>>,
    tags: Vec<(Box<str>, bool)>,
    tracked: Vec<(ComponentType, NewTracker)>,
}

type NewTracker = fn(&mut Storage) -> Box<dyn Tracker>;

/// One thing about an entity that a filter may care for, and that a change flips.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Facet<'a> {
    Existence,
    Activity,
    Components(&'a [ComponentType]),
    Tag(&'a str),
}

fn flips(flipped: Option<Facet>, component: ComponentType) -> bool {
    matches!(flipped, Some(Facet::Components(all)) if all.contains(&component))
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

    /// Requires the component `T`, and makes a [`Watch`](crate::Watch) report the entities whose
    /// `T` has really changed, with the value before. To anything else it is [`with`](Self::with).
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Component, Clone, PartialEq)]
    /// struct GoldComponent(u32);
    ///
    /// let mut world = World::new();
    /// let chest = world.spawn(GoldComponent(5));
    /// let mut watch = world.watch(Filter::new().tracking::<GoldComponent>());
    /// watch.poll(&mut world);
    ///
    /// world.get_mut::<GoldComponent>(chest).unwrap().0 = 8;
    /// let changes = watch.poll(&mut world);
    /// assert_eq!(changes.changed(), [chest]);
    /// assert_eq!(changes.previous::<GoldComponent>(chest).unwrap().0, 5);
    /// ```
    pub fn tracking<T: AnyComponent + Clone + PartialEq>(mut self) -> Self {
        if !self.tracked.iter().any(|(other, _)| other.is::<T>()) {
            self.tracked
                .push((ComponentType::of::<T>(), new_tracker::<T>));
        }
        self.with::<T>()
    }

    pub(crate) fn open_trackers(&self, storage: &mut Storage) -> Vec<Box<dyn Tracker>> {
        self.tracked.iter().map(|(_, new)| new(storage)).collect()
    }

    /// Requires at least one of the components in a tuple, such as `(Sword, Bow)`.
    pub fn any_of<B: Bundle>(mut self) -> Self {
        B::list(self.alternatives.push_mut(Vec::new()));
        self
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
            && self.matches_sets(entity, storage, flipped)
            && self.matches_tags(entity, tags, flipped)
    }

    /// Whether an entity would match that had these.
    pub(crate) fn would_match(
        &self,
        is_active: bool,
        types: &[ComponentType],
        tags: &[String],
    ) -> bool {
        let has_type = |(component, wanted): &(_, bool)| types.contains(component) == *wanted;
        let has_tag =
            |(tag, wanted): &(Box<str>, bool)| tags.iter().any(|it| **it == **tag) == *wanted;
        let has_one = |any: &Vec<_>| any.iter().any(|it| types.contains(it));
        is_active
            && self.components.iter().all(has_type)
            && self.alternatives.iter().all(has_one)
            && self.tags.iter().all(has_tag)
    }

    fn matches_table(&self, tables: &Tables, id: usize, flipped: Option<Facet>) -> bool {
        let fits = |&(component, wanted): &(ComponentType, bool)| {
            component.is_sparse()
                || tables.has(id, component.index()) ^ flips(flipped, component) == wanted
        };
        let may_have =
            |&it: &ComponentType| it.is_sparse() || tables.has(id, it.index()) ^ flips(flipped, it);
        tables[id].is_active() ^ (flipped == Some(Facet::Activity))
            && self.alternatives.iter().all(|any| any.iter().any(may_have))
            && self.components.iter().all(fits)
    }

    /// The terms about sparse types, which an entity's table does not settle.
    fn matches_sets(&self, entity: Entity, storage: &Storage, flipped: Option<Facet>) -> bool {
        let has = |&it: &ComponentType| storage.find(entity, it).is_some() ^ flips(flipped, it);
        let mut sparse = self.components.iter().filter(|(one, _)| one.is_sparse());
        let mut unsettled = self
            .alternatives
            .iter()
            .filter(|any| any.iter().any(|it| it.is_sparse()));
        sparse.all(|(component, wanted)| has(component) == *wanted)
            && unsettled.all(|any| any.iter().any(has))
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
        } else if let Some((component, _)) =
            (self.components.iter()).find(|(one, wanted)| *wanted && one.is_sparse())
        {
            let set = storage.tables.set_of(component.index());
            let members = set.map_or(&[][..], |id| storage.tables[id as usize].entities());
            found.extend(
                members
                    .iter()
                    .filter(|&&it| fits(storage.slots.location(it).table())),
            );
        } else {
            let mut occupied = MatchedTables::default();
            while let Some(id) = occupied.next::<()>(&storage.tables) {
                if fits(id) {
                    found.extend_from_slice(storage.tables[id].entities());
                }
            }
        }
        found.retain(|&entity| {
            self.matches_sets(entity, storage, None) && self.matches_tags(entity, tags, None)
        });
        storage.slots.sort(&mut found);
        found
    }
}
