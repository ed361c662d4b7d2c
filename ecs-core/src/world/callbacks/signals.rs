//! Telling signals and watches that an entity has entered or left a filter.

use super::WorldContext;
use crate::dispatch::{AnyEvent, Owner, Subscription, Topic};
use crate::entity::{Entity, Tags};
use crate::query::{Facet, Filter};
use crate::storage::Storage;
use crate::world::World;

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Any,
    /// The entity joins or leaves the world.
    Whole,
    /// A live entity changes.
    Part,
}

pub(crate) struct Signal {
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
        // Only when the list is about to grow, so that subscribing stays linear.
        if self.signals.len() == self.signals.capacity() {
            self.drop_ended_signals();
            self.signals.reserve(self.signals.len());
        }
        let subscription = self
            .bus
            .subscribe(Topic::Signal, Owner::Nobody, Box::new(callback));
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

    #[inline]
    pub(crate) fn before_loss(&mut self, entity: Entity, facet: Facet) {
        self.check_filters(entity, facet, Moment::BeforeLoss);
    }

    #[inline]
    pub(crate) fn after_loss(&mut self, entity: Entity, facet: Facet) {
        self.check_filters(entity, facet, Moment::AfterLoss);
    }

    #[inline]
    pub(crate) fn after_gain(&mut self, entity: Entity, facet: Facet) {
        self.check_filters(entity, facet, Moment::AfterGain);
    }

    #[inline]
    fn check_filters(&mut self, entity: Entity, facet: Facet, moment: Moment) {
        if !self.signals.is_empty() || !self.watches.is_empty() {
            self.notify_filters(
                entity,
                facet == Facet::Existence,
                &|filter, storage, tags| {
                    let matches = |flipped| filter.matches(entity, storage, tags, flipped);
                    moment.crossing(matches(None), matches(Some(facet)))
                },
            );
        }
    }

    /// `crossing` says whether a live entity enters a filter, leaves it, or neither. `is_whole`, that
    /// it is joining or leaving the world.
    pub(crate) fn notify_filters(
        &mut self,
        entity: Entity,
        is_whole: bool,
        crossing: &dyn Fn(&Filter, &Storage, &Tags) -> Option<bool>,
    ) {
        // It has left every filter, whatever becomes of its ancestors.
        if self.is_detached(entity, None) {
            return;
        }
        self.drop_ended_signals();
        let crossing = |filter: &Filter| crossing(filter, &self.storage, &self.tags);
        let order = self.storage.slots.order(entity);
        if !self.watches.is_empty() {
            self.watches
                .record(entity, order, self.serials.of_entity(entity), crossing);
        }

        let reason = if is_whole {
            Reason::Whole
        } else {
            Reason::Part
        };
        let fires = |signal: &&Signal| {
            [Reason::Any, reason].contains(&signal.reason)
                && crossing(&signal.filter) == Some(signal.entering)
        };
        let mut fired = std::mem::take(&mut self.recipients);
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
        self.recipients = fired;
        self.record_cascade_source(queued, || "a signal on a filter".to_owned());
    }
}
