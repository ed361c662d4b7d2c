//! Components that others require, and giving an entity several types in one move.

use smallvec::SmallVec;

use super::{AnyComponent, Buffer, ComponentType, Requirement, STORED, Storage, Store};
use crate::entity::{Entity, Location};
use crate::panic::PendingPanic;

/// A type that `requires` may name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be required, since it is not a component with a `Default`",
    note = "add `#[derive(Component, Default)]` to `{Self}`, so that an entity which lacks it can be given one"
)]
pub trait Required {
    /// Depends on that of each type which it requires, so that a cycle of them is one of constants.
    const DEPTH: usize;
    /// Itself, as a requirement.
    const REQUIREMENT: Requirement;
}

#[diagnostic::do_not_recommend]
impl<C: AnyComponent + Default> Required for C {
    const DEPTH: usize = C::REMOVE_ONE_REQUIRES_IF_THEY_FORM_A_CYCLE;
    const REQUIREMENT: Requirement = Requirement {
        component: ComponentType::of::<C>,
        push_default: |to, table| match to.downcast_mut::<Store<C>>() {
            Some(store) => store.push(table, C::default()),
            None => to
                .downcast_mut::<Buffer<C>>()
                .expect(STORED)
                .push(C::default()),
        },
    };
}

impl Storage {
    /// The type of an entity that requires `component`, if the entity has both, with that requirement.
    #[inline]
    pub(crate) fn requirer(
        &self,
        entity: Entity,
        component: ComponentType,
    ) -> Option<(ComponentType, Requirement)> {
        if self.requirers.is_empty() {
            None
        } else {
            self.find_requirer(entity, component)
        }
    }

    #[inline(never)]
    fn find_requirer(
        &self,
        entity: Entity,
        component: ComponentType,
    ) -> Option<(ComponentType, Requirement)> {
        self.requirers.iter().find_map(|&requirer| {
            let requirement = requirer
                .info()
                .requires
                .iter()
                .find(|it| (it.component)() == component)?;
            self.find(entity, requirer)
                .map(|_| (requirer, *requirement))
        })
    }

    /// The table of another's types and of those that they require.
    #[inline]
    pub(crate) fn complete_table(&mut self, given: u32) -> u32 {
        if self.tables[given as usize].missing.is_empty() {
            given
        } else {
            self.add_missing(given)
        }
    }

    #[inline(never)]
    fn add_missing(&mut self, given: u32) -> u32 {
        let table = &self.tables[given as usize];
        let missing = table.missing.iter().map(|it| (it.component)());
        let types = Types::from_iter(table.types().iter().copied().chain(missing));
        self.table_for(table.is_active(), &types)
    }

    /// Pushes `count` defaults of each type that the table `given` lacks to its complete table. That runs user code.
    #[inline(never)]
    pub(crate) fn push_missing(&mut self, given: u32, complete: u32, count: usize) {
        for nth in 0..self.tables[given as usize].missing.len() {
            let requirement = self.tables[given as usize].missing[nth];
            (0..count).for_each(|_| self.push_default(requirement, complete as usize));
        }
    }

    pub(crate) fn push_default(&mut self, requirement: Requirement, table: usize) {
        (requirement.push_default)(self.ensure_store((requirement.component)()), table);
    }

    /// Finds the table for an entity that is to get the `new` types, and a column of no table in which the
    /// values of `all` can wait. No table may be made until they have left it.
    pub(crate) fn prepare_move(
        &mut self,
        entity: Entity,
        new: &[ComponentType],
        all: &[ComponentType],
    ) -> (u32, usize) {
        let table = &self.tables[self.slots.location(entity).table()];
        let (is_active, mut types) = (table.is_active(), Types::from_slice(table.types()));
        for &component in new {
            if component.is_sparse() {
                self.set_for(component);
            } else {
                types.push(component)
            }
        }
        let to = self.table_for(is_active, &types);
        let waiting = self.tables.all().len();
        all.iter()
            .for_each(|&it| self.ensure_store(it).grow(waiting + 1));
        (to, waiting)
    }

    /// Drops all but the last `keep` of the waiting values of each type.
    pub(crate) fn drop_waiting(
        &mut self,
        all: &[ComponentType],
        waiting: usize,
        keep: usize,
        panic: &mut PendingPanic,
    ) {
        for &component in all {
            let store = self.ensure_store(component);
            for row in (0..store.rows_in(waiting).saturating_sub(keep)).rev() {
                store.drop_row(Location::new(waiting, row), panic);
            }
        }
    }

    /// Moves an entity to the table `to`, and gives it the waiting values, in the place of those that it has.
    pub(crate) fn finish_move(
        &mut self,
        entity: Entity,
        all: &[ComponentType],
        (to, waiting): (u32, usize),
        panic: &mut PendingPanic,
    ) {
        let (from, value) = (self.slots.location(entity), Location::new(waiting, 0));
        let mut new = Types::new();
        for &component in all {
            let Some(old) = self.find(entity, component) else {
                new.push(component);
                continue;
            };
            // The last value of a column fills a gap.
            self.ensure_store(component).move_row(value, old.table());
            self.ensure_store(component).drop_row(old, panic);
        }
        if to != from.table {
            self.move_row(entity, from, to, usize::MAX);
        }
        for component in new {
            let in_set = component
                .is_sparse()
                .then(|| self.add_to_set(entity, component));
            let table = in_set.flatten().map_or(to, |it| it.table);
            self.ensure_store(component).move_row(value, table as usize);
        }
    }
}

/// A few types.
pub(crate) type Types = SmallVec<[ComponentType; 16]>;
