//! Runs a component's own hooks and listeners. The value is taken out of its column meanwhile, so that
//! they can borrow both it and the world.

use std::any::Any;
use std::marker::PhantomData;

use super::context::Loan;
use super::{ComponentId, HookContext, Lifecycle};
use crate::dispatch::Cause;
use crate::entity::{Entity, Location};
use crate::storage::{AnyComponent, ComponentType, Opaque, TypeInfo, index_of};
use crate::world::World;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Attach,
    Detach,
}

/// A type's table of hooks.
struct HookInfo {
    /// Runs a hook of a component that is in its column.
    run: fn(&mut World, Entity, Phase, Cause),
    /// The [`Hooks`].
    typed: Opaque,
}

impl HookInfo {
    #[inline]
    fn of(info: &TypeInfo) -> Option<&'static Self> {
        (info.hooks? as &dyn Any).downcast_ref()
    }
}

/// The two methods of a type's `Lifecycle`.
pub struct Hooks<C> {
    attach: fn(&mut C, &mut HookContext<C>),
    detach: fn(&mut C, &mut HookContext<C>),
}

impl<C: Lifecycle> Hooks<C> {
    const INFO: Opaque = &HookInfo {
        run: |world, entity, phase, cause| {
            world.with_value_out(entity, |world, value: &mut C, location| {
                world.run_hook_on(value, entity, location, phase, cause);
            });
        },
        typed: &Self {
            attach: C::on_attach,
            detach: C::on_detach,
        },
    };

    /// The table of a type that is known to have hooks.
    pub const fn of() -> Opaque {
        Self::INFO
    }
}

/// Detects `Lifecycle`: the inherent `HOOKS` shadows that of [`NoHooks`] where it applies.
pub struct HookProbe<C>(PhantomData<C>);

impl<C: Lifecycle> HookProbe<C> {
    /// The type's hooks.
    pub const HOOKS: Option<Opaque> = Some(Hooks::<C>::of());
}

/// The fallback of [`HookProbe`].
pub trait NoHooks {
    /// No hooks.
    const HOOKS: Option<Opaque> = None;
}

impl<C> NoHooks for HookProbe<C> {}

impl World {
    /// Runs a hook of a component that is in its column, if the type has hooks.
    #[inline]
    pub(crate) fn run_hook(&mut self, id: ComponentId, phase: Phase, cause: Cause) {
        if let Some(hooks) = HookInfo::of(id.component.info()) {
            (hooks.run)(self, id.entity, phase, cause);
        }
    }

    /// Runs a hook of a component that is out of its column: not pushed yet, or swap-removed.
    #[inline]
    pub(crate) fn run_hook_on<C: AnyComponent>(
        &mut self,
        value: &mut C,
        entity: Entity,
        location: Location,
        phase: Phase,
        cause: Cause,
    ) {
        let typed = HookInfo::of(C::INFO).map(|hooks| hooks.typed as &dyn Any);
        let Some(hooks) = typed.and_then(<dyn Any>::downcast_ref::<Hooks<C>>) else {
            return;
        };
        let (hook, name) = match phase {
            Phase::Attach => (hooks.attach, "on_attach"),
            Phase::Detach => (hooks.detach, "on_detach"),
        };
        let key = (entity, Some(ComponentType::of::<C>()));
        match phase {
            Phase::Attach => self.serials.begin(key),
            Phase::Detach => self.serials.end(key),
        }
        let queued = self.queue.len();
        self.call_with(value, entity, location, cause, hook);
        self.record_cascade_source(queued, || {
            format!("`{}::{name}`", const { C::INFO.type_name })
        });
    }

    /// Runs a listener of a component that is in its column.
    #[inline]
    pub(crate) fn with_component<C: AnyComponent>(
        &mut self,
        entity: Entity,
        cause: Cause,
        listener: impl FnOnce(&mut C, &mut HookContext<C>),
    ) {
        self.with_value_out(entity, |world, value, location| {
            world.call_with(value, entity, location, cause, listener);
        });
    }

    /// `borrower` must not panic, or the column would stay short.
    #[inline]
    pub(crate) fn with_value_out<C: AnyComponent>(
        &mut self,
        entity: Entity,
        borrower: impl FnOnce(&mut Self, &mut C, Location),
    ) {
        let location = self.storage.location(entity, ComponentType::of::<C>());
        let mut value = self.storage.stored::<C>().swap_remove(location);
        borrower(self, &mut value, location);
        self.storage.stored::<C>().put_back(location, value);
    }

    #[inline]
    fn call_with<C: AnyComponent>(
        &mut self,
        value: &mut C,
        entity: Entity,
        location: Location,
        cause: Cause,
        callback: impl FnOnce(&mut C, &mut HookContext<C>),
    ) {
        let loan = Loan {
            owner: entity,
            index: index_of::<C>(),
            location,
            displaced_row: self.storage.tables[location.table()].entities().len() as u32 - 1,
        };
        self.catching(|world| callback(value, &mut HookContext::new(world, loan, entity, cause)));
    }
}
