//! Calling a function with the parameters that its types ask for.

use super::plan::{Obstacle, Plan, missing};
use super::{Declared, Entities, Index, Param, ParamSource, Referrers, Res, ResMut, Signature};
use crate::query::{View, ViewQuery, for_tuples};
use crate::storage::Indexed;
use crate::world::{Commands, World, WorldError};

/// A function of up to twelve parameters, which `P` lists, that returns `R`.
#[diagnostic::on_unimplemented(
    message = "this is not a function of parameters that can be borrowed from a world",
    note = "give each parameter a type: `View<..>`, `Res<T>`, `ResMut<T>`, `Commands`, `Entities`, `Prefabs`, `Index<C>` or `Referrers<C>`"
)]
pub trait ParamFn<P, R> {
    /// Its [`Signature`].
    fn declare() -> Vec<Declared>;

    /// Fetches the parameters, and calls it.
    fn call(self, source: &mut ParamSource<'_>) -> R;
}

/// A [`ParamFn`] that can be called again and again.
#[diagnostic::on_unimplemented(
    message = "this is not a function of parameters that returns `{R}`",
    note = "give each parameter a type: `View<..>`, `Res<T>` or `Entities`"
)]
pub trait ParamFnMut<P, R>: Send + 'static {
    /// Lists its parameters.
    const SIGNATURE: Signature;

    /// Fetches the parameters, and calls it.
    fn call(&mut self, source: &mut ParamSource<'_>) -> R;
}

/// The parameters that are not for systems alone.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is for systems, so `run` and a condition cannot take it",
    note = "let the closure capture a time that it needs, or pass it to `add_system`"
)]
pub trait RunParam {}

impl<Q: ViewQuery> RunParam for View<'_, Q> {}
impl<T> RunParam for Res<'_, T> {}
impl<T> RunParam for ResMut<'_, T> {}
impl<P: RunParam> RunParam for Option<P> {}
impl RunParam for Commands<'_> {}
impl RunParam for Entities<'_> {}
impl<C: Indexed> RunParam for Index<'_, C> {}
impl<C> RunParam for Referrers<'_, C> {}

macro_rules! param_fn {
    ($($param:ident $value:ident)*) => {
        impl<$($param: RunParam),*> RunParam for ($($param,)*) {}

        // The first bound lets the compiler infer the parameters, and the second borrows them.
        #[allow(unused_mut, unused_variables, clippy::too_many_arguments)]
        impl<Function, R, $($param: Param),*> ParamFn<($($param,)*), R> for Function
        where
            Function: FnOnce($($param),*) -> R + FnOnce($($param::Item<'_>),*) -> R,
        {
            fn declare() -> Vec<Declared> {
                let params: &[fn(usize) -> Declared] = &[$(Declared::unnamed::<$param>),*];
                (1..).zip(params).map(|(position, param)| param(position)).collect()
            }

            #[inline]
            fn call(self, source: &mut ParamSource<'_>) -> R {
                /// Chooses between the two bounds.
                #[inline]
                fn call<R, $($param),*>(f: impl FnOnce($($param),*) -> R, $($value: $param),*) -> R {
                    f($($value),*)
                }
                call(self, $($param::fetch(source)),*)
            }
        }

        // Not by way of `&mut Function`, whose `call_once` would keep the body from being inlined.
        #[allow(unused_variables, clippy::too_many_arguments)]
        impl<Function, R, $($param: Param),*> ParamFnMut<($($param,)*), R> for Function
        where
            Function: FnMut($($param),*) -> R + FnMut($($param::Item<'_>),*) -> R + Send + 'static,
        {
            const SIGNATURE: Signature = <Self as ParamFn<($($param,)*), R>>::declare;

            #[inline]
            fn call(&mut self, source: &mut ParamSource<'_>) -> R {
                #[inline]
                fn call<R, $($param),*>(f: &mut impl FnMut($($param),*) -> R, $($value: $param),*) -> R {
                    (*f)($($value),*)
                }
                call(self, $($param::fetch(source)),*)
            }
        }
    };
}

param_fn!();
for_tuples!(param_fn);

impl World {
    /// Calls a closure with what its parameters ask for, then runs its commands, and returns its
    /// value.
    ///
    /// It takes up to twelve of [`View`], [`Res`], [`ResMut`], [`Commands`], [`Entities`], [`Index`],
    /// [`Referrers`] and [`Prefabs`](crate::Prefabs).
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// use ecs_core::{Commands, Res, View};
    ///
    /// #[derive(Component)]
    /// struct HealthComponent(i32);
    /// struct Poison(i32);
    ///
    /// let mut world = World::new();
    /// world.spawn(HealthComponent(3));
    /// world.insert_resource(Poison(5));
    /// world.run(
    ///     |mut living: View<(Entity, &mut HealthComponent)>, poison: Res<Poison>, mut commands: Commands| {
    ///         for (entity, health) in &mut living {
    ///             health.0 -= poison.0;
    ///             if health.0 <= 0 {
    ///                 commands.remove_entity(entity);
    ///             }
    ///         }
    ///     },
    /// )?;
    /// assert!(world.is_empty());
    /// # Ok::<(), WorldError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a resource is missing. The closure is then not called.
    ///
    /// # Panics
    ///
    /// If one parameter writes what another could borrow too, whatever the world holds.
    #[track_caller]
    pub fn run<F: ParamFn<P, R>, P: RunParam, R>(&mut self, function: F) -> Result<R, WorldError> {
        let plan = self.plan_of(F::declare);
        let mut result = match plan.obstacle(self) {
            Some(Obstacle::Missing { path, .. }) => Some(Err(missing(path))),
            Some(mistake) => mistake.raise("the function given to `run`"),
            None => None,
        };
        let call = |source: &mut ParamSource| result = Some(Ok(function.call(source)));
        self.run_unscheduled(F::declare, plan, 0.0, call);
        result.expect("a panic has gone on by now")
    }

    /// Takes the plan of a function that is not scheduled.
    pub(crate) fn plan_of(&mut self, signature: Signature) -> Box<Plan> {
        let known = self.systems_mut().plans.get_mut(&(signature as usize));
        (known.and_then(Option::take)).unwrap_or_else(|| Box::new(Plan::new(signature, self)))
    }

    /// Runs the function unless it has an obstacle, and keeps the plan for the next time.
    pub(crate) fn run_unscheduled(
        &mut self,
        signature: Signature,
        mut plan: Box<Plan>,
        dt: f32,
        function: impl FnOnce(&mut ParamSource),
    ) {
        if plan.takes_world() {
            self.catching(|world| function(&mut ParamSource::whole(world, dt)));
        } else if plan.is_ready(self) {
            plan.run(self, (dt, None), function);
        }
        self.systems_mut()
            .plans
            .insert(signature as usize, Some(plan));
        self.flush();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entity::Entity;
    use crate::query::{With, Without};
    use crate::storage::{AnyStore, index_of};

    #[derive(ecs_derive::Component)]
    struct Counted(u32);

    #[derive(ecs_derive::Component)]
    struct Odd;

    type Odds<'w, 'a> = View<'w, (&'a mut Counted, With<Odd>)>;
    type Evens<'w, 'a> = View<'w, (&'a Counted, Without<Odd>)>;

    /// The values, of 0 to 5, whose rows `work` marks: alone, and beside a view of the same type.
    fn marked(work: impl Fn(&mut Odds, &[Entity])) -> [Vec<u32>; 2] {
        [false, true].map(|is_shared| {
            let mut world = World::new();
            let all = world.spawn_batch((0..6).map(Counted));
            (all.iter().skip(1).step_by(2)).for_each(|&odd| world.add(odd, Odd).unwrap());
            let reader = world.storage.stored::<Counted>().log().open();
            let ran = match is_shared {
                true => world.run(|mut odds: Odds, _: Evens| work(&mut odds, &all)),
                false => world.run(|mut odds: Odds| work(&mut odds, &all)),
            };
            ran.unwrap();
            let (storage, index) = (&mut world.storage, index_of::<Counted>());
            let log = storage.stores[index].as_mut().unwrap().log();
            let mut marked = Vec::new();
            for (_, entities, rows) in log.read(reader).tables(&storage.tables, index) {
                marked.extend(rows.below(entities.len()).map(|row| entities[row]));
            }
            let value = |entity| world.get::<Counted>(entity).unwrap().0;
            let mut values: Vec<_> = marked.into_iter().map(value).collect();
            values.sort_unstable();
            values
        })
    }

    #[test]
    fn a_view_marks_just_what_it_borrows_mutably() {
        let read = marked(|odds, all| _ = (odds.iter().last(), odds.get(all[1])));
        assert_eq!(read, [[0; 0]; 2]);
        assert_eq!(marked(|odds, all| _ = odds.get_mut(all[3])), [[3]; 2]);
        let two = marked(|odds, all| _ = odds.get_disjoint_mut([all[5], all[1]]));
        assert_eq!(two, [[1, 5]; 2]);
        assert_eq!(marked(|odds, _| _ = odds.iter_mut().last()), [[1, 3, 5]; 2]);
    }
}
