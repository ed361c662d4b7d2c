use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::context::Loan;
use super::{ComponentId, WorldContext};
use crate::dispatch::{Cause, Event, Owner, Subscription};
use crate::entity::Entity;
use crate::storage::{AnyComponent, ComponentType, Mut, index_of};
use crate::world::World;

/// What the hooks of the component `C` get: a [`WorldContext`], and who and why they are.
pub struct HookContext<'w, C> {
    context: WorldContext<'w>,
    owner: Entity,
    cause: Cause,
    component: PhantomData<fn() -> C>,
}

impl<'w, C: AnyComponent> HookContext<'w, C> {
    #[inline]
    pub(crate) fn new(world: &'w mut World, loan: Loan, owner: Entity, cause: Cause) -> Self {
        Self {
            context: WorldContext {
                loan: Some(loan),
                ..WorldContext::new(world)
            },
            owner,
            cause,
            component: PhantomData,
        }
    }

    /// The entity that the component sits on.
    #[inline]
    pub fn owner(&self) -> Entity {
        self.owner
    }

    /// The component's unique id: its entity and its type.
    pub fn id(&self) -> ComponentId {
        ComponentId {
            entity: self.owner,
            component: ComponentType::of::<C>(),
        }
    }

    /// Why the hook runs. In a listener, why the hook ran that made the subscription.
    #[inline]
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// Listens to every event of a type, with the component as `this`, until it is detached.
    pub fn listen<E: Event>(
        &mut self,
        listener: impl FnMut(&mut C, &E, &mut HookContext<C>) + Send + 'static,
    ) -> Subscription {
        self.subscribe(None, listener)
    }

    /// Like [`listen`](Self::listen), for the events about one entity only. Events about others
    /// cost this listener nothing.
    pub fn listen_to<E: Event>(
        &mut self,
        entity: Entity,
        listener: impl FnMut(&mut C, &E, &mut HookContext<C>) + Send + 'static,
    ) -> Subscription {
        self.subscribe(Some(entity), listener)
    }

    fn subscribe<E: Event>(
        &mut self,
        about: Option<Entity>,
        mut listener: impl FnMut(&mut C, &E, &mut HookContext<C>) + Send + 'static,
    ) -> Subscription {
        let (entity, cause) = (self.owner, self.cause);
        let owner = Owner::Component(entity, index_of::<C>());
        let subscription = self
            .context
            .world
            .subscribe(about, owner, move |event, world| {
                world.with_component(entity, cause, |this, ctx| listener(this, event, ctx));
            });
        self.context.subscribed(subscription)
    }

    // These three are repeated for the reason that `queued_verbs` gives.

    /// See [`WorldContext::get_mut`].
    #[inline]
    pub fn get_mut<T: AnyComponent>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        self.context.get_mut::<T>(entity)
    }

    /// See [`WorldContext::on_entity`].
    pub fn on_entity<E: Event>(
        &mut self,
        entity: Entity,
        listener: impl FnMut(&E, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        self.context.on_entity(entity, listener)
    }

    /// See [`WorldContext::insert_resource`].
    pub fn insert_resource<T: Send + Sync + 'static>(&mut self, resource: T) -> Option<T> {
        self.context.insert_resource(resource)
    }
}

impl<'w, C> Deref for HookContext<'w, C> {
    type Target = WorldContext<'w>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.context
    }
}

impl<C> DerefMut for HookContext<'_, C> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.context
    }
}
