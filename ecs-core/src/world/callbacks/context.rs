//! What user code is handed while the world is busy.

use super::{Reservations, reading_verbs};
use crate::dispatch::{AnyEvent, Author, Event, Owner, Subscription};
use crate::entity::{Entity, Location};
use crate::query::{Access, Filter, Query, ReadOnlyQuery, ValueLookup};
use crate::storage::{AnyComponent, AnyStore, Gap, Mut, Ref, index_of};
use crate::world::World;

/// The world as hooks, listeners, signals and [`World::each`] see it.
///
/// Reading and writing values happens at once. Whatever changes structure or emits is queued, and
/// runs, in order, before the call on the [`World`] that set it off returns. So callbacks never
/// nest, and nothing is half-changed while one runs. Queued changes to an entity that has died
/// meanwhile are dropped. An entity that the context has spawned is not alive yet.
pub struct WorldContext<'w> {
    pub(crate) world: &'w mut World,
    /// What `each` has taken out of the world, with the stores that may still be read.
    pub(crate) held: &'w [(Access, Option<&'w dyn AnyStore>)],
    pub(crate) loan: Option<Loan>,
}

/// The value that a hook has as `self`. It was taken with `swap_remove`, so the last value of its
/// column sits in its row meanwhile.
#[derive(Clone, Copy)]
pub(crate) struct Loan {
    pub(crate) owner: Entity,
    pub(crate) index: usize,
    pub(crate) location: Location,
    pub(crate) displaced_row: u32,
}

impl<'w> WorldContext<'w> {
    #[inline]
    pub(crate) fn new(world: &'w mut World) -> Self {
        Self::holding(world, &[])
    }

    #[inline]
    pub(crate) fn holding(
        world: &'w mut World,
        held: &'w [(Access, Option<&'w dyn AnyStore>)],
    ) -> Self {
        Self {
            world,
            held,
            loan: None,
        }
    }

    pub(crate) fn world(&self) -> &World {
        self.world
    }

    /// A callback is the game, whoever set it off.
    pub(crate) fn author(&self) -> Author {
        match self.world.author {
            Author::Program => Author::Game,
            author => author,
        }
    }

    #[inline]
    pub(crate) fn queue(&mut self, job: impl FnOnce(&mut World) + Send + 'static) {
        self.world.queue.push(job);
    }

    #[inline]
    pub(crate) fn reserve<T>(&mut self, ask: impl FnOnce(&mut Reservations, &World) -> T) -> T {
        let mut reservations = std::mem::take(&mut self.world.reservations);
        let answer = ask(&mut reservations, self.world);
        reservations.apply(self.world);
        self.world.reservations = reservations;
        answer
    }

    /// Where an entity's value of one type is just now.
    #[inline]
    fn locate<C: AnyComponent>(&self, entity: Entity) -> Option<Location> {
        let (location, index) = (self.world.storage.locate::<C>(entity)?, index_of::<C>());
        if self.world.replacing == Some((entity, index)) {
            return None;
        }
        match self.loan {
            Some(loan) if loan.index == index && loan.location.table == location.table => {
                if location == loan.location {
                    None
                } else if location.row == loan.displaced_row {
                    Some(loan.location)
                } else {
                    Some(location)
                }
            }
            _ => Some(location),
        }
    }

    /// The row that a hook has left empty in the store of `C`, which is about to be borrowed mutably.
    #[track_caller]
    pub(crate) fn gap_in<C: AnyComponent>(&self) -> Gap {
        if let Some((access, _)) = self.held(index_of::<C>()) {
            held_by_query(*access);
        }
        let loan = self.loan.filter(|loan| loan.index == index_of::<C>());
        loan.map(|loan| (loan.location, loan.displaced_row))
    }

    /// What `each` has of the type with this index.
    #[inline]
    fn held(&self, index: usize) -> Option<&(Access, Option<&'w dyn AnyStore>)> {
        (self.held.iter()).find(|held| held.0.component.index() == index)
    }

    /// An entity's component. In a hook, the hook's own value is `self`, and this gives `None` for
    /// it.
    ///
    /// # Panics
    ///
    /// Inside [`World::each`], if the query holds `C` mutably.
    #[inline]
    #[track_caller]
    pub fn get<C: AnyComponent>(&self, entity: Entity) -> Option<Ref<'_, C>> {
        let store = match self.held(index_of::<C>()) {
            Some((access, _)) if access.writes => held_by_query(*access),
            Some((_, store)) => (*store)?.typed::<C>()?,
            None => self.world.storage.store::<C>()?,
        };
        store.get(self.locate::<C>(entity)?)
    }

    /// See [`World::last`].
    ///
    /// # Panics
    ///
    /// Inside [`World::each`], if the query holds `C` mutably.
    #[track_caller]
    pub fn last<C: AnyComponent>(&self, entity: Entity) -> Option<Ref<'_, C>> {
        let live = self.get::<C>(entity);
        self.world.tombstone::<C>(entity).or(live)
    }

    /// An entity's component, to change at once.
    ///
    /// # Panics
    ///
    /// Inside [`World::each`], if the query holds `C`.
    #[inline]
    #[track_caller]
    pub fn get_mut<C: AnyComponent>(&mut self, entity: Entity) -> Option<Mut<'_, C>> {
        if let Some((access, _)) = self.held(index_of::<C>()) {
            held_by_query(*access);
        }
        let location = self.locate::<C>(entity)?;
        self.world.storage.store_mut::<C>()?.get_mut(location)
    }

    /// Whether the entity is alive and has the component.
    #[inline]
    pub fn has<C: AnyComponent>(&self, entity: Entity) -> bool {
        self.world.has::<C>(entity) && self.world.replacing != Some((entity, index_of::<C>()))
    }

    /// Walks the active entities that match `Q`, to read them. It looks each value up, so it is
    /// slower than [`World::query`], and it passes over a hook's own value.
    ///
    /// # Panics
    ///
    /// Inside [`World::each`], if that query holds one of the types mutably.
    pub fn query<Q: ReadOnlyQuery>(&self) -> impl Iterator<Item = Q::Item<'_>> + use<'_, 'w, Q> {
        self.world
            .entities_of::<Q>()
            .filter_map(|entity| Q::read(self, entity))
    }

    /// See [`World::matching`].
    pub fn matching(&self, filter: &Filter) -> Vec<Entity> {
        self.world.matching(filter)
    }

    reading_verbs!((&self), '_, self.world);

    /// See [`World::is_enabled`].
    pub fn is_enabled<C: AnyComponent>(&self, entity: Entity) -> bool {
        self.has::<C>(entity) && self.world.is_enabled::<C>(entity)
    }

    /// See [`World::is_paused`].
    pub fn is_paused(&self) -> bool {
        self.world.is_paused()
    }

    /// See [`World::resource`].
    pub fn resource<T: 'static>(&self) -> Option<&T> {
        self.world.resource()
    }

    /// See [`World::resource_mut`].
    #[track_caller]
    pub fn resource_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.world.resource_mut()
    }

    /// See [`World::insert_resource`]. It acts at once.
    #[track_caller]
    pub fn insert_resource<T: Send + Sync + 'static>(&mut self, resource: T) -> Option<T> {
        let author = self.author();
        self.world.resources.put(resource, author)
    }

    /// See [`World::remove_resource`]. It acts at once.
    #[track_caller]
    pub fn remove_resource<T: 'static>(&mut self) -> Option<T> {
        let author = self.author();
        self.world.resources.take(author)
    }

    /// Makes a listener that a callback has subscribed part of what snapshots hold.
    pub(crate) fn subscribed(&mut self, subscription: Subscription) -> Subscription {
        let maker = self
            .loan
            .map(|loan| Owner::Component(loan.owner, loan.index));
        self.world
            .bus
            .add_to_state(subscription, maker.unwrap_or(Owner::Nobody))
    }

    /// See [`World::on`]. The listener starts with the next event.
    pub fn on<E: Event>(
        &mut self,
        listener: impl FnMut(&E, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        let subscription = self.world.on(listener);
        self.subscribed(subscription)
    }

    /// See [`World::once`].
    pub fn once<E: Event>(
        &mut self,
        listener: impl FnOnce(&E, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        let subscription = self.world.once(listener);
        self.subscribed(subscription)
    }

    /// See [`World::on_entity`].
    pub fn on_entity<E: Event>(
        &mut self,
        entity: Entity,
        listener: impl FnMut(&E, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        let subscription = self.world.on_entity(entity, listener);
        self.subscribed(subscription)
    }

    /// See [`World::on_named`].
    pub fn on_named(
        &mut self,
        pattern: &str,
        listener: impl FnMut(&dyn AnyEvent, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        let subscription = self.world.on_named(pattern, listener);
        self.subscribed(subscription)
    }

    /// See [`World::off`]. It acts at once, even for the event that is being delivered.
    pub fn off(&mut self, subscription: Subscription) -> bool {
        (self.world.bus).unsubscribe(subscription, &mut self.world.panic)
    }
}

impl ValueLookup for WorldContext<'_> {
    fn matches<Q: Query>(&self, entity: Entity) -> bool {
        let storage = &self.world.storage;
        Q::matches_entity(
            &storage.tables,
            storage.slots.location(entity).table(),
            entity,
        )
    }

    fn value<C: AnyComponent>(&self, entity: Entity) -> Option<Ref<'_, C>> {
        self.get::<C>(entity)
    }
}

#[cold]
#[track_caller]
fn held_by_query(access: Access) -> ! {
    let how = if access.writes {
        "mutably"
    } else {
        "for reading"
    };
    panic!(
        "the query of `each` holds {} {how}, so the context cannot borrow it; loop over \
         `world.matching(&filter)` instead, which leaves the whole world free",
        access.component.type_name()
    )
}
