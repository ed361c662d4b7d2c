//! The order of the listeners of components, which an exact save keeps.
//!
//! A restored component subscribes again in `on_attach`. Its listener is then moved to where the saved one was:
//! among those of the other components, and before as many of the program's and the systems' as it had after it.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::bus::{Listener, find};
use super::{Bus, Owner, Subscription, Topic};
use crate::entity::Entity;

/// An entity, a component's type index, and how many listeners that a restore keeps came later.
pub(crate) type ListenerPlace = (Entity, usize, u32);

impl<W> Listener<W> {
    /// The component that owns it or made it.
    fn component(&self) -> Option<(Entity, usize)> {
        [Some(self.owner), self.origin.map(|it| it.maker)]
            .into_iter()
            .find_map(|owner| match owner? {
                Owner::Component(entity, index) => Some((entity, index)),
                _ => None,
            })
    }

    /// Whether another world with the same set-up has it too.
    fn is_set_up(&self) -> bool {
        !matches!(self.topic, Topic::Signal)
            && self.component().is_none()
            && self.origin.is_none_or(|it| it.maker != Owner::Nobody)
    }
}

impl<W> Bus<W> {
    fn in_order(&self) -> Vec<(Subscription, &Listener<W>)> {
        let mut all = Vec::from_iter(
            self.live
                .iter()
                .filter_map(|&it| Some((it, find(&self.listeners, it)?))),
        );
        all.sort_unstable_by_key(|it| it.1.order);
        all
    }

    /// Those of the components' listeners, in order.
    pub(crate) fn places(&self) -> Vec<ListenerPlace> {
        let all = self.in_order();
        let mut later = all.iter().filter(|it| it.1.is_set_up()).count() as u32;
        let places = all.into_iter().filter_map(|(_, listener)| {
            later -= u32::from(listener.is_set_up());
            listener
                .component()
                .map(|(entity, index)| (entity, index, later))
        });
        places.collect()
    }

    /// Gives the components' listeners these places. Any others of theirs come last.
    pub(crate) fn move_to(&mut self, places: impl Iterator<Item = ListenerPlace>) {
        let (mut by_component, mut set_up) = (HashMap::<_, VecDeque<_>>::default(), Vec::new());
        let mut orders = Vec::new();
        for (subscription, listener) in self.in_order() {
            match listener.component() {
                Some(component) => by_component
                    .entry(component)
                    .or_default()
                    .push_back(subscription),
                None => set_up.extend(listener.is_set_up().then_some(listener.serial)),
            }
        }
        let last = self.last_serial + 1;
        for (entity, index, later) in places {
            let next = set_up
                .get(set_up.len().saturating_sub(later as usize))
                .copied()
                .unwrap_or(last);
            orders.extend(
                by_component
                    .get_mut(&(entity, index))
                    .and_then(VecDeque::pop_front)
                    .map(|it| (it, next)),
            );
        }
        let placed = orders.len();
        orders.extend(by_component.into_values().flatten().map(|it| (it, last)));
        orders[placed..].sort_unstable_by_key(|it| it.0.serial);
        if orders.is_sorted_by_key(|it| it.0.serial)
            && orders.iter().all(|it| it.1 == last)
            && set_up.last() < orders.first().map(|it| &it.0.serial).or(Some(&last))
        {
            return;
        }
        for ((subscription, next), nth) in orders.into_iter().zip(0..) {
            self.find_mut(subscription)
                .into_iter()
                .for_each(|it| it.order = (next, nth));
        }
        self.is_reordered = true;
        self.insert_in_order(Vec::new(), self.live.clone());
    }

    /// Adds listeners. Each list is in their order, so all are filled anew, with the `live` ones too.
    pub(super) fn insert_in_order(
        &mut self,
        mut listeners: Vec<(Subscription, Listener<W>)>,
        live: Vec<Subscription>,
    ) {
        listeners.extend(
            live.into_iter()
                .filter_map(|one| Some((one, self.remove(one)?))),
        );
        listeners.sort_unstable_by_key(|(_, listener)| listener.order);
        for (subscription, listener) in listeners {
            self.insert(subscription, listener);
        }
    }
}
