use foldhash::HashMap;
use smallvec::SmallVec;
use wildmatch::WildMatchPattern;

use super::AnyEvent;
use super::lifecycle::{BUILT_IN_CHANNELS, STRUCTURAL_CHANNELS};
use super::roster::Roster;
use crate::exclusive::Exclusive;
use crate::system::SystemId;
use crate::{Entity, World};

/// Names one listener or signal, for [`World::off`]. Dropping it ends nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Subscription {
    /// Rises with each subscription and is never reused.
    serial: u64,
    slot: u32,
}

pub(crate) type Callback = Box<dyn FnMut(&dyn AnyEvent, &mut World) + Send>;

/// The subscriptions that hear one event, in order.
pub(crate) type Heard = Vec<Subscription>;

/// What a listener hears.
pub(crate) enum Audience {
    /// Every event of one type.
    Channel(usize),
    /// The events of one type that are about one entity.
    About(usize, Entity),
    Name(Box<str>),
    Pattern(Box<WildMatchPattern<'*', '\0'>>),
    /// No event: the world calls it when an entity enters or leaves a filter.
    Signal,
}

impl Audience {
    pub(crate) fn named(pattern: &str) -> Self {
        if pattern.contains('*') {
            Self::Pattern(Box::new(WildMatchPattern::new(pattern)))
        } else {
            Self::Name(pattern.into())
        }
    }

    fn hears_by_name(&self) -> bool {
        matches!(self, Self::Name(_) | Self::Pattern(_))
    }

    fn hears_structure(&self) -> bool {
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
    System(SystemId),
}

struct Listener {
    serial: u64,
    audience: Audience,
    owner: Owner,
    /// Taken out while it runs.
    callback: Exclusive<Option<Callback>>,
}

/// Whether a listener can be called just now.
pub(crate) enum Call {
    Ready(Callback),
    /// Its system is running.
    Later,
    Ended,
}

#[derive(Default)]
struct Channel {
    all: Roster,
    about: HashMap<Entity, Roster>,
}

/// Knows who listens to what. The world does the calling.
#[derive(Default)]
pub(crate) struct Bus {
    listeners: Vec<Option<Listener>>,
    free_slots: Vec<u32>,
    last_serial: u64,
    channels: Vec<Channel>,
    names: HashMap<Box<str>, Roster>,
    patterns: Roster,
    owned: HashMap<Owner, Roster>,
    by_name: usize,
    about_entities: usize,
    structural: usize,
}

fn find(listeners: &[Option<Listener>], subscription: Subscription) -> Option<&Listener> {
    let listener = listeners.get(subscription.slot as usize)?.as_ref()?;
    (listener.serial == subscription.serial).then_some(listener)
}

/// Ends one entry of the roster under `key`, and drops the roster with its last one.
fn end_in<K: Eq + std::hash::Hash>(
    rosters: &mut HashMap<K, Roster>,
    key: &K,
    is_live: impl Fn(Subscription) -> bool,
) {
    if rosters
        .get_mut(key)
        .is_some_and(|roster| roster.end_one(is_live))
    {
        rosters.remove(key);
    }
}

impl Bus {
    /// Whether anybody may hear of entities, components or tags coming and going.
    #[inline]
    pub(crate) fn hears_structure(&self) -> bool {
        self.structural > 0
    }

    #[inline]
    pub(crate) fn may_hear(&self, channel: usize) -> bool {
        let heard = |channel: &Channel| !channel.all.is_empty() || !channel.about.is_empty();
        self.by_name > 0 || self.channels.get(channel).is_some_and(heard)
    }

    #[inline]
    pub(crate) fn follows_entities(&self) -> bool {
        self.about_entities > 0
    }

    pub(crate) fn awaits_exactly(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub(crate) fn subscribe(
        &mut self,
        audience: Audience,
        owner: Owner,
        callback: Callback,
    ) -> Subscription {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.listeners.push(None);
            self.listeners.len() as u32 - 1
        });
        self.last_serial += 1;
        let serial = self.last_serial;
        let subscription = Subscription { serial, slot };
        match &audience {
            Audience::Channel(channel) => self.channel(*channel).all.push(subscription),
            Audience::About(channel, entity) => {
                self.about_entities += 1;
                let about = &mut self.channel(*channel).about;
                about.entry(*entity).or_default().push(subscription);
            }
            Audience::Name(name) => self
                .names
                .entry(name.clone())
                .or_default()
                .push(subscription),
            Audience::Pattern(_) => self.patterns.push(subscription),
            Audience::Signal => {}
        }
        if let Owner::Component(..) | Owner::System(_) = owner {
            self.owned.entry(owner).or_default().push(subscription);
        }
        self.by_name += usize::from(audience.hears_by_name());
        self.structural += usize::from(audience.hears_structure());
        self.listeners[slot as usize] = Some(Listener {
            serial,
            audience,
            owner,
            callback: Exclusive::new(Some(callback)),
        });
        subscription
    }

    fn channel(&mut self, channel: usize) -> &mut Channel {
        if channel >= self.channels.len() {
            let len = (channel + 1).max(BUILT_IN_CHANNELS as usize);
            self.channels.resize_with(len, Channel::default);
        }
        &mut self.channels[channel]
    }

    /// Returns whether the subscription was live.
    pub(crate) fn unsubscribe(&mut self, subscription: Subscription) -> bool {
        let slot = self.listeners.get_mut(subscription.slot as usize);
        let is_it = |listener: &mut Listener| listener.serial == subscription.serial;
        let Some(listener) = slot.and_then(|slot| slot.take_if(is_it)) else {
            return false;
        };
        let (audience, owner) = (&listener.audience, listener.owner);
        self.by_name -= usize::from(audience.hears_by_name());
        self.structural -= usize::from(audience.hears_structure());
        let is_live = |other| find(&self.listeners, other).is_some();
        match audience {
            Audience::Channel(channel) => _ = self.channels[*channel].all.end_one(is_live),
            Audience::About(channel, entity) => {
                self.about_entities -= 1;
                end_in(&mut self.channels[*channel].about, entity, is_live);
            }
            Audience::Name(name) => end_in(&mut self.names, name, is_live),
            Audience::Pattern(_) => _ = self.patterns.end_one(is_live),
            Audience::Signal => {}
        }
        end_in(&mut self.owned, &owner, is_live);
        self.free_slots.push(subscription.slot);
        true
    }

    #[inline]
    pub(crate) fn unsubscribe_owner(&mut self, owner: Owner) {
        if !self.owned.is_empty()
            && let Some(roster) = self.owned.remove(&owner)
        {
            self.unsubscribe_all(roster.entries());
        }
    }

    /// Ends the subscriptions to events about an entity that has gone.
    pub(crate) fn unsubscribe_about(&mut self, entity: Entity) {
        let mut ended = SmallVec::<[Subscription; 4]>::new();
        for channel in &mut self.channels {
            if !channel.about.is_empty()
                && let Some(roster) = channel.about.remove(&entity)
            {
                ended.extend_from_slice(roster.entries());
            }
        }
        self.unsubscribe_all(&ended);
    }

    fn unsubscribe_all(&mut self, subscriptions: &[Subscription]) {
        for &subscription in subscriptions {
            self.unsubscribe(subscription);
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
    pub(crate) fn list(&self, channel: usize, event: &dyn AnyEvent, heard: &mut Heard) {
        let mut in_order = 0;
        if let Some(channel) = self.channels.get(channel) {
            heard.extend(channel.all.entries().iter().copied());
            in_order = heard.len();
            if !channel.about.is_empty()
                && let Some(roster) = event.entity().and_then(|entity| channel.about.get(&entity))
            {
                heard.extend_from_slice(roster.entries());
            }
        }
        if self.by_name > 0 {
            self.list_by_name(event.name(), heard);
        }
        if heard.len() > in_order {
            heard.sort_unstable_by_key(|subscription| subscription.serial);
        }
    }

    fn list_by_name(&self, name: &str, heard: &mut Heard) {
        heard.extend_from_slice(self.names.get(name).map_or(&[], Roster::entries));
        heard.extend(self.patterns.entries().iter().filter(|&&subscription| {
            let audience = find(&self.listeners, subscription).map(|listener| &listener.audience);
            matches!(audience, Some(Audience::Pattern(pattern)) if pattern.matches(name))
        }));
    }

    pub(crate) fn is_live(&self, subscription: Subscription) -> bool {
        find(&self.listeners, subscription).is_some()
    }

    #[inline]
    fn find_mut(&mut self, subscription: Subscription) -> Option<&mut Listener> {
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
        is_busy: impl FnOnce(SystemId) -> bool,
    ) -> Call {
        let Some(listener) = self.find_mut(subscription) else {
            return Call::Ended;
        };
        if let Owner::System(system) = listener.owner
            && is_busy(system)
        {
            return Call::Later;
        }
        let callback = listener.callback.get().take();
        if matches!(listener.owner, Owner::FirstEvent) {
            self.unsubscribe(subscription);
        }
        callback.map_or(Call::Ended, Call::Ready)
    }

    /// Puts a callback back, unless its subscription has ended meanwhile.
    #[inline]
    pub(crate) fn return_callback(&mut self, subscription: Subscription, callback: Callback) {
        if let Some(listener) = self.find_mut(subscription) {
            *listener.callback.get() = Some(callback);
        }
    }
}
