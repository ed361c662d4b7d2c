//! Telling signals and watches that an entity has entered or left a filter.

use super::World;
use crate::event::{Audience, Owner};
use crate::query::Facet;
use crate::storage::Columns;
use crate::{
    AnyComponent, AnyEvent, Changes, Entity, Filter, Ref, Subscription, Watch, WorldContext,
};

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Any,
    /// The entity joins or leaves the world.
    Whole,
    /// A live entity changes.
    Part,
}

pub(super) struct Signal {
    subscription: Subscription,
    filter: Filter,
    entering: bool,
    reason: Reason,
}

/// Carries a signal's entity to its callback, which the bus holds like any other.
struct Crossed(Entity);

impl AnyEvent for Crossed {
    fn name(&self) -> &str {
        ""
    }

    fn entity(&self) -> Option<Entity> {
        Some(self.0)
    }
}

/// When filters are looked at, relative to the change.
#[derive(Clone, Copy)]
enum Moment {
    BeforeLoss,
    AfterLoss,
    AfterGain,
}

impl Moment {
    /// Whether the entity enters, leaves, or does neither at this moment. An entity leaves before
    /// a loss, while what it loses is still readable.
    fn crossing(self, matches_now: bool, matches_flipped: bool) -> Option<bool> {
        match (self, matches_now, matches_flipped) {
            (Self::AfterGain | Self::AfterLoss, true, false) => Some(true),
            (Self::BeforeLoss, true, false) | (Self::AfterGain, false, true) => Some(false),
            _ => None,
        }
    }
}

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident($entering:literal, $reason:ident);)*) => {$(
        $(#[$doc])*
        pub fn $name(
            &mut self,
            filter: Filter,
            callback: impl FnMut(Entity, &mut WorldContext) + Send + 'static,
        ) -> Subscription {
            self.add_signal(filter, $entering, Reason::$reason, callback)
        }
    )*};
}

impl World {
    signals! {
        /// Calls back when an entity starts to match, for any cause.
        on_enter(true, Any);
        /// Calls back when an entity stops matching, for any cause, while it is still readable.
        on_exit(false, Any);
        /// Calls back when an entity joins the world and matches as it arrives: by `spawn`,
        /// `add_entity` or a scene.
        on_entity_added(true, Whole);
        /// Calls back when a matching entity is destroyed, while it is still readable.
        on_entity_removed(false, Whole);
        /// Calls back when a change to a live entity makes it match. Losing an excluded component
        /// is such a change, and so are tagging and activating.
        on_component_added(true, Part);
        /// Calls back when a change to a live entity stops it matching, while it is still readable.
        on_component_removed(false, Part);
    }

    fn add_signal(
        &mut self,
        filter: Filter,
        entering: bool,
        reason: Reason,
        mut callback: impl FnMut(Entity, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        let callback = move |crossed: &dyn AnyEvent, world: &mut World| {
            callback(
                crossed.entity().unwrap_or_default(),
                &mut WorldContext::new(world),
            );
        };
        self.drop_ended_signals();
        let subscription = self
            .bus
            .subscribe(Audience::Signal, Owner::Nobody, Box::new(callback));
        self.signals.push(Signal {
            subscription,
            filter,
            entering,
            reason,
        });
        subscription
    }

    fn drop_ended_signals(&mut self) {
        self.signals
            .retain(|signal| self.bus.is_live(signal.subscription));
    }

    /// Starts to follow the entities that match a filter. See [`Watch`].
    pub fn watch(&mut self, filter: Filter) -> Watch {
        let matches = self.matching(&filter);
        self.watches.open(filter, matches)
    }

    /// Like [`get`](Self::get), but also gives the final value of a destroyed entity that a
    /// [`Watch`] still holds.
    pub fn last<C: AnyComponent>(&self, entity: Entity) -> Option<Ref<'_, C>> {
        let location = self.locate_last(entity)?;
        self.storage
            .columns::<C>()?
            .get(location.table(), location.row())
    }

    pub(crate) fn locate_last(&self, entity: Entity) -> Option<crate::entity::Location> {
        let grave = || {
            self.watches
                .is_kept(entity)
                .then(|| self.storage.slots.location(entity))
        };
        self.storage.slots.locate(entity).or_else(grave)
    }

    #[track_caller]
    pub(crate) fn poll_watch(&mut self, watch: &Watch) -> Changes {
        let mut released = Vec::new();
        let changes = self.watches.poll(watch, &self.storage.slots, &mut released);
        let changes =
            changes.expect("this watch belongs to another world; poll the world that made it");
        self.free_graves(released);
        self.settle();
        changes
    }

    /// Frees the dead entities that only dropped watches held, and the unneeded among `released`.
    pub(super) fn free_graves(&mut self, mut released: Vec<Entity>) {
        self.watches.sweep(&mut released);
        // The order decides which slots come next, and so must not depend on a hash.
        self.storage.slots.sort(&mut released);
        for entity in released {
            self.storage.discard(entity, &mut self.panic);
        }
    }

    #[inline]
    pub(super) fn before_loss(&mut self, entity: Entity, facet: Facet) {
        self.notice(entity, facet, Moment::BeforeLoss);
    }

    #[inline]
    pub(super) fn after_loss(&mut self, entity: Entity, facet: Facet) {
        self.notice(entity, facet, Moment::AfterLoss);
    }

    #[inline]
    pub(super) fn after_gain(&mut self, entity: Entity, facet: Facet) {
        self.notice(entity, facet, Moment::AfterGain);
    }

    #[inline]
    fn notice(&mut self, entity: Entity, facet: Facet, moment: Moment) {
        if !self.signals.is_empty() || !self.watches.is_empty() {
            self.notify(entity, facet, moment);
        }
    }

    fn notify(&mut self, entity: Entity, facet: Facet, moment: Moment) {
        self.drop_ended_signals();
        let table = &self.storage.tables[self.storage.slots.location(entity).table()];
        let crossing = |filter: &Filter| {
            let admits = |flipped| filter.admits(entity, table, &self.tags, flipped);
            moment.crossing(admits(None), admits(Some(facet)))
        };
        self.watches.record(entity, crossing);

        let reason = if facet == Facet::Existence {
            Reason::Whole
        } else {
            Reason::Part
        };
        let fires = |signal: &&Signal| {
            [Reason::Any, reason].contains(&signal.reason)
                && crossing(&signal.filter) == Some(signal.entering)
        };
        let mut fired = std::mem::take(&mut self.heard);
        fired.extend(
            self.signals
                .iter()
                .filter(fires)
                .map(|signal| signal.subscription),
        );
        let queued = self.queue.len();
        for subscription in fired.drain(..) {
            self.call(subscription, &Crossed(entity));
        }
        self.heard = fired;
        self.note_suspect(queued, || "a signal on a filter".to_owned());
    }
}
