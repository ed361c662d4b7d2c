//! What the derive says of a component's `on_dead` fields.

use super::{AnyComponent, Mut, Ref};
use crate::entity::{Entity, TargetMethods};

/// What becomes of a reference whose target dies. Of two, the later variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OnDead {
    /// The field lets go of the target.
    Clear,
    /// The component is removed.
    Remove,
    /// The component's owner is destroyed.
    Destroy,
}

/// The `on_dead` fields of a component type.
pub struct References<C: AnyComponent> {
    /// Shows each of them to the visitor.
    pub visit: fn(Ref<'_, C>, &mut FieldVisitor),
    /// Calls [`clear_field`] for each that says `clear`.
    pub clear: fn(Mut<'_, C>, Entity),
}

type Methods<T> = [Option<TargetMethods<T>>; 2];

/// A question about a component's `on_dead` fields.
pub enum FieldVisitor<'a> {
    /// Which entities do they refer to?
    List(&'a mut dyn FnMut(Entity)),
    /// What follows from the death of this entity?
    Find(Entity, &'a mut Option<OnDead>),
}

impl FieldVisitor<'_> {
    /// Takes one field into the answer.
    #[inline(always)]
    pub fn field<T>(&mut self, field: &T, [first, second]: Methods<T>, on_dead: OnDead) {
        // No loop, so that the methods are constants and can be inlined.
        self.ask(field, first, on_dead);
        self.ask(field, second, on_dead);
    }

    #[inline(always)]
    fn ask<T>(&mut self, field: &T, methods: Option<TargetMethods<T>>, on_dead: OnDead) {
        if let Some(methods) = methods {
            match self {
                Self::List(list) => (methods.list)(field, *list),
                Self::Find(dead, found) if (methods.holds)(field, *dead) => {
                    **found = (**found).max(Some(on_dead));
                }
                Self::Find(..) => {}
            }
        }
    }
}

/// Makes a field let go of a dead entity.
pub fn clear_field<T>(field: &mut T, methods: Methods<T>, dead: Entity) {
    for methods in methods.into_iter().flatten() {
        (methods.clear)(field, dead);
    }
}
