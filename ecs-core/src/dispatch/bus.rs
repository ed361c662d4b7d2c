use std::sync::Weak;

use foldhash::HashMap;
use smallvec::SmallVec;
use wildmatch::WildMatchPattern;

use super::lifecycle::{BUILT_IN_CHANNELS, STRUCTURAL_CHANNELS};
use super::listener_copy::{History, Origin, Pin};
use super::subscribers::Subscribers;
use sync_wrapper::SyncWrapper;

use super::{AnyEvent, SystemKey};
use crate::entity::Entity;
use crate::panic::PendingPanic;

/// Names one listener or signal, for [`World::off`](crate::World::off). Dropping it ends nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Subscription {
    /// Rises with each subscription and is never reused.
    pub(super) serial: u64,
    pub(super) slot: u32,
}

pub(crate) type Callback<W> = Box<dyn FnMut(&dyn AnyEvent, &mut W) + Send>;

/// The subscriptions that hear one event, in order.
pub(crate) type Recipients = Vec<Subscription>;

/// What a listener hears.
pub(crate) enum Topic {
    /// Every event of one type.
    Channel(usize),
    /// The events of one type that are about one entity.
    About(usize, Entity),
    Name(Box<str>),
    Pattern(Box<WildMatchPattern<'*', '\0'>>),
    /// No event: the world calls it when an entity enters or leaves a filter.
    Signal,
}

impl Topic {
    pub(crate) fn named(pattern: &str) -> Self {
        if pattern.contains('*') {
            Self::Pattern(Box::new(WildMatchPattern::new(pattern)))
        } else {
            Self::Name(pattern.into())
        }
    }

    fn is_by_name(&self) -> bool {
        matches!(self, Self::Name(_) | Self::Pattern(_))
    }

    fn is_structural(&self) -> bool {
        match self {
            Self::Channel(channel) | Self::About(channel, _) => *channel < STRUCTURAL_CHANNELS,
            _ => true,
        }
    }
}

/// What ends a subscription, besides `off`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Nobody,
    FirstEvent,
    /// An entity, and a component's type index.
    Component(Entity, usize),
    System(SystemKey),
}

pub(super) struct Listener<W> {
    pub(super) serial: u64,
    /// Its place among the others. That follows from the serial, unless an exact restore has moved it.
    pub(super) order: (u64, u32),
    pub(super) topic: Topic,
    pub(super) owner: Owner,
    /// Taken out while it runs.
    callback: SyncWrapper<Option<Callback<W>>>,
    /// Present if it is part of the game's state, which snapshots hold.
    pub(super) origin: Option<Origin>,
    /// Lives while a snapshot holds it.
    pub(super) pin: Weak<Pin>,
    /// Where it is in the bus's `live`.
    place: u32,
}

/// Whether a listener can be called just now.
pub(crate) enum Call<W> {
    Ready(Callback<W>),
    /// Its system is running.
    Later,
    Ended,
}

#[derive(Default)]
struct Channel {
    all: Subscribers,
    about: HashMap<Entity, Subscribers>,
}

/// Knows who listens to what. The world does the calling.
pub(crate) struct Bus<W> {
    pub(super) listeners: Vec<Option<Listener<W>>>,
    /// Those that have not ended, in no order. Snapshots may keep the slots of any number of others.
    pub(super) live: Vec<Subscription>,
    pub(super) history: History<W>,
    pub(super) free_slots: Vec<u32>,
    pub(super) last_serial: u64,
    /// Whether any listener has been moved.
    pub(super) is_reordered: bool,
    channels: Vec<Channel>,
    names: HashMap<Box<str>, Subscribers>,
    patterns: Subscribers,
    owned: HashMap<Owner, Subscribers>,
    by_name: usize,
    about_entities: usize,
    structural: usize,
}

pub(super) fn find<W>(
    listeners: &[Option<Listener<W>>],
    subscription: Subscription,
) -> Option<&Listener<W>> {
    let listener = listeners.get(subscription.slot as usize)?.as_ref()?;
    (listener.serial == subscription.serial).then_some(listener)
}

/// Ends one entry of the list under `key`, and drops the list with its last one.
fn end_in<K: Eq + std::hash::Hash>(
    lists: &mut HashMap<K, Subscribers>,
    key: &K,
    is_live: impl Fn(Subscription) -> bool,
) {
    if lists.get_mut(key).is_some_and(|list| list.end_one(is_live)) {
        lists.remove(key);
    }
}

impl<W> Bus<W> {
    pub(crate) fn new() -> Self {
        Self {
            listeners: Vec::new(),
            live: Vec::new(),
            history: History::new(),
            free_slots: Vec::new(),
            last_serial: 0,
            is_reordered: false,
            channels: Vec::new(),
            names: HashMap::default(),
            patterns: Subscribers::default(),
            owned: HashMap::default(),
            by_name: 0,
            about_entities: 0,
            structural: 0,
        }
    }

    /// Whether anybody may hear of entities, components or tags coming and going.
    #[inline]
    pub(crate) fn has_structural_listeners(&self) -> bool {
        self.structural > 0
    }

    #[inline]
    pub(crate) fn has_listeners(&self, channel: usize) -> bool {
        let is_used = |channel: &Channel| !channel.all.is_empty() || !channel.about.is_empty();
        self.by_name > 0 || self.channels.get(channel).is_some_and(is_used)
    }

    #[inline]
    pub(crate) fn has_entity_listeners(&self) -> bool {
        self.about_entities > 0
    }

    pub(crate) fn has_listener_named(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub(crate) fn subscribe(
        &mut self,
        topic: Topic,
        owner: Owner,
        callback: Callback<W>,
    ) -> Subscription {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.listeners.push(None);
            self.listeners.len() as u32 - 1
        });
        self.last_serial += 1;
        let serial = self.last_serial;
        let subscription = Subscription { serial, slot };
        let listener = Listener {
            serial,
            order: (serial, u32::MAX),
            topic,
            owner,
            callback: SyncWrapper::new(Some(callback)),
            origin: None,
            pin: Weak::new(),
            place: 0,
        };
        // The world keeps a signal's filter, which a rollback could not bring back.
        let is_signal = matches!(listener.topic, Topic::Signal);
        self.insert(subscription, listener);
        match self.history.starting.filter(|_| !is_signal) {
            Some(system) => self.add_to_state(subscription, Owner::System(system)),
            None => subscription,
        }
    }

    /// Adds a listener that is newer than all the others.
    pub(super) fn insert(&mut self, subscription: Subscription, mut listener: Listener<W>) {
        listener.place = self.live.len() as u32;
        self.live.push(subscription);
        let (topic, owner) = (&listener.topic, listener.owner);
        match topic {
            Topic::Channel(channel) => self.channel(*channel).all.push(subscription),
            Topic::About(channel, entity) => {
                self.about_entities += 1;
                let about = &mut self.channel(*channel).about;
                about.entry(*entity).or_default().push(subscription);
            }
            Topic::Name(name) => self
                .names
                .entry(name.clone())
                .or_default()
                .push(subscription),
            Topic::Pattern(_) => self.patterns.push(subscription),
            Topic::Signal => {}
        }
        if let Owner::Component(..) | Owner::System(_) = owner {
            self.owned.entry(owner).or_default().push(subscription);
        }
        self.by_name += usize::from(topic.is_by_name());
        self.structural += usize::from(topic.is_structural());
        self.listeners[subscription.slot as usize] = Some(listener);
    }

    fn channel(&mut self, channel: usize) -> &mut Channel {
        if channel >= self.channels.len() {
            let len = (channel + 1).max(BUILT_IN_CHANNELS as usize);
            self.channels.resize_with(len, Channel::default);
        }
        &mut self.channels[channel]
    }

    /// Returns whether the subscription was live. Dropping its callback may add to `panic`.
    pub(crate) fn unsubscribe(
        &mut self,
        subscription: Subscription,
        panic: &mut PendingPanic,
    ) -> bool {
        let Some(listener) = self.remove(subscription) else {
            return false;
        };
        panic.dispose(self.retire(subscription, listener));
        true
    }

    /// Takes a listener off the lists. Its slot stays taken.
    pub(super) fn remove(&mut self, subscription: Subscription) -> Option<Listener<W>> {
        let slot = self.listeners.get_mut(subscription.slot as usize)?;
        let listener = slot.take_if(|listener| listener.serial == subscription.serial)?;
        self.live.swap_remove(listener.place as usize);
        if let Some(moved) = self
            .live
            .get(listener.place as usize)
            .copied()
            .and_then(|it| self.find_mut(it))
        {
            moved.place = listener.place;
        }
        let (topic, owner) = (&listener.topic, listener.owner);
        self.by_name -= usize::from(topic.is_by_name());
        self.structural -= usize::from(topic.is_structural());
        let is_live = |other| find(&self.listeners, other).is_some();
        match topic {
            Topic::Channel(channel) => _ = self.channels[*channel].all.end_one(is_live),
            Topic::About(channel, entity) => {
                self.about_entities -= 1;
                end_in(&mut self.channels[*channel].about, entity, is_live);
            }
            Topic::Name(name) => end_in(&mut self.names, name, is_live),
            Topic::Pattern(_) => _ = self.patterns.end_one(is_live),
            Topic::Signal => {}
        }
        end_in(&mut self.owned, &owner, is_live);
        Some(listener)
    }

    pub(crate) fn has_listeners_of(&self, owner: Owner) -> bool {
        self.owned.get(&owner).is_some_and(|it| !it.is_empty())
    }

    #[inline]
    pub(crate) fn unsubscribe_owner(&mut self, owner: Owner, panic: &mut PendingPanic) {
        if !self.owned.is_empty()
            && let Some(list) = self.owned.remove(&owner)
        {
            self.unsubscribe_all(list.entries(), panic);
        }
    }

    /// Ends the subscriptions to events about an entity that has gone.
    pub(crate) fn unsubscribe_about(&mut self, entity: Entity, panic: &mut PendingPanic) {
        let mut ended = SmallVec::<[Subscription; 4]>::new();
        for channel in &mut self.channels {
            if !channel.about.is_empty()
                && let Some(list) = channel.about.remove(&entity)
            {
                ended.extend_from_slice(list.entries());
            }
        }
        self.unsubscribe_all(&ended, panic);
    }

    /// Ends the listeners about any of these entities that a component of one of them has made.
    pub(crate) fn unsubscribe_among(
        &mut self,
        entities: &foldhash::HashSet<Entity>,
        panic: &mut PendingPanic,
    ) {
        let channels = self.channels.iter().filter(|it| !it.about.is_empty());
        let lists =
            channels.flat_map(|channel| entities.iter().filter_map(|it| channel.about.get(it)));
        let mut ended = Vec::from_iter(lists.flat_map(|it| it.entries()).copied());
        ended.retain(|it| {
            let origin = self.listeners[it.slot as usize]
                .as_ref()
                .and_then(|it| it.origin);
            origin.is_some_and(
                |it| matches!(it.maker, Owner::Component(maker, _) if entities.contains(&maker)),
            )
        });
        ended.sort_unstable_by_key(|it| it.slot);
        self.unsubscribe_all(&ended, panic);
    }

    fn unsubscribe_all(&mut self, subscriptions: &[Subscription], panic: &mut PendingPanic) {
        for &subscription in subscriptions {
            self.unsubscribe(subscription, panic);
        }
    }

    /// The channel's listener, in the common case that it has one and nobody else can hear.
    #[inline]
    pub(crate) fn sole_listener(&self, channel: usize) -> Option<Subscription> {
        let channel = self.channels.get(channel)?;
        match channel.all.entries() {
            &[only] if self.by_name == 0 && channel.about.is_empty() => Some(only),
            _ => None,
        }
    }

    /// Lists who hears the event, in the order in which they subscribed. Some may have ended.
    #[inline]
    pub(crate) fn list(&self, channel: usize, event: &dyn AnyEvent, recipients: &mut Recipients) {
        let mut in_order = 0;
        if let Some(channel) = self.channels.get(channel) {
            recipients.extend(channel.all.entries().iter().copied());
            in_order = recipients.len();
            if !channel.about.is_empty()
                && let Some(list) = event.entity().and_then(|entity| channel.about.get(&entity))
            {
                recipients.extend_from_slice(list.entries());
            }
        }
        if self.by_name > 0 {
            self.list_by_name(event.name(), recipients);
        }
        if recipients.len() > in_order {
            match self.is_reordered {
                true => recipients
                    .sort_unstable_by_key(|&it| find(&self.listeners, it).map(|it| it.order)),
                false => recipients.sort_unstable_by_key(|subscription| subscription.serial),
            }
        }
    }

    fn list_by_name(&self, name: &str, recipients: &mut Recipients) {
        recipients.extend_from_slice(self.names.get(name).map_or(&[], Subscribers::entries));
        recipients.extend(self.patterns.entries().iter().filter(|&&subscription| {
            let topic = find(&self.listeners, subscription).map(|listener| &listener.topic);
            matches!(topic, Some(Topic::Pattern(pattern)) if pattern.matches(name))
        }));
    }

    #[cfg(feature = "net")]
    pub(crate) fn owner(&self, subscription: Subscription) -> Option<Owner> {
        find(&self.listeners, subscription).map(|it| it.owner)
    }

    pub(crate) fn is_live(&self, subscription: Subscription) -> bool {
        find(&self.listeners, subscription).is_some()
    }

    #[inline]
    pub(super) fn find_mut(&mut self, subscription: Subscription) -> Option<&mut Listener<W>> {
        let listener = self
            .listeners
            .get_mut(subscription.slot as usize)?
            .as_mut()?;
        (listener.serial == subscription.serial).then_some(listener)
    }

    /// Takes a callback out in order to call it. A `once` listener ends here.
    #[inline]
    pub(crate) fn take_callback(
        &mut self,
        subscription: Subscription,
        is_busy: impl FnOnce(SystemKey) -> bool,
    ) -> Call<W> {
        let Some(listener) = self.find_mut(subscription) else {
            return Call::Ended;
        };
        if let Owner::System(system) = listener.owner
            && is_busy(system)
        {
            return Call::Later;
        }
        let callback = listener.callback.get_mut().take();
        if matches!(listener.owner, Owner::FirstEvent)
            && let Some(listener) = self.remove(subscription)
        {
            self.retire(subscription, listener);
        }
        callback.map_or(Call::Ended, Call::Ready)
    }

    /// Puts a callback back, unless its subscription has ended meanwhile.
    #[inline]
    pub(crate) fn return_callback(
        &mut self,
        subscription: Subscription,
        callback: Callback<W>,
        panic: &mut PendingPanic,
    ) {
        match self.find_mut(subscription) {
            Some(listener) => *listener.callback.get_mut() = Some(callback),
            None => match self.history.ended.get_mut(&subscription) {
                Some(listener) => *listener.callback.get_mut() = Some(callback),
                None => panic.dispose(callback),
            },
        }
    }
}
