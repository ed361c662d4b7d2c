//! Lending a component to its own hooks and listeners, which so have both the value and the world.

use super::World;
use crate::component::index_of;
use crate::context::Loan;
use crate::entity::Location;
use crate::storage::Columns;
use crate::{AnyComponent, Cause, Entity, HookContext};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Attach,
    Detach,
}

impl World {
    /// Runs a hook of a component that is in its column.
    pub(crate) fn run_hook<C: AnyComponent>(&mut self, entity: Entity, phase: Phase, cause: Cause) {
        self.with_value_out(entity, |world, value: &mut C, location| {
            world.run_hook_on(value, entity, location, phase, cause);
        });
    }

    /// Runs a hook of a component that is out of its column: not pushed yet, or swap-removed.
    #[inline]
    pub(super) fn run_hook_on<C: AnyComponent>(
        &mut self,
        value: &mut C,
        entity: Entity,
        location: Location,
        phase: Phase,
        cause: Cause,
    ) {
        let Some(hooks) = (const { C::DEFINITION.hooks }) else {
            return;
        };
        let (hook, name) = match phase {
            Phase::Attach => (hooks.attach, "on_attach"),
            Phase::Detach => (hooks.detach, "on_detach"),
        };
        let queued = self.queue.len();
        self.call_with(value, entity, location, cause, hook);
        self.note_suspect(queued, || {
            format!("`{}::{name}`", const { C::DEFINITION.type_name })
        });
    }

    /// Runs a listener of a component that is in its column.
    #[inline]
    pub(crate) fn lend<C: AnyComponent>(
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
    pub(super) fn with_value_out<C: AnyComponent>(
        &mut self,
        entity: Entity,
        borrower: impl FnOnce(&mut Self, &mut C, Location),
    ) {
        let location = self.storage.slots.location(entity);
        let (table, row) = (location.table(), location.row());
        let mut value = self.storage.stored::<C>().swap_remove(table, row);
        borrower(self, &mut value, location);
        self.storage.stored::<C>().put_back(table, row, value);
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
            index: index_of::<C>(),
            location,
            displaced_row: self.storage.tables[location.table()].entities.len() as u32 - 1,
        };
        self.guarded(|world| callback(value, &mut HookContext::new(world, loan, entity, cause)));
    }
}
