//! Functions as systems: one alone, several in a row, or one that listens.

use std::any::type_name;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::condition::Conditions;
use super::param::ParamFnMut;
use super::{AnySystem, Param, ParamSource, Plan, Scheduled, Signature};
use crate::dispatch::{Author, Callback, Owner, Pass, Subscription, Topic};
use crate::json::{short_name, type_head};
use crate::query::for_tuples;
use crate::world::World;

/// A function whose types have been erased.
pub struct Function {
    pub(super) signature: Signature,
    body: Box<dyn AnySystem>,
    /// What events call it.
    pub(super) name: &'static str,
    /// Absent for a closure and a pointer, whose types do not tell one from another.
    pub(super) path: Option<&'static str>,
}

struct Body<F>(F);

impl<F: FnMut(&mut ParamSource) + Send + 'static> AnySystem for Body<F> {
    fn call(&mut self, _: Pass, source: &mut ParamSource<'_>) {
        (self.0)(source);
    }
}

/// A function of parameters, or a tuple of such. `M` tells the impls apart.
#[diagnostic::on_unimplemented(
    message = "this is not a function that can run as a system",
    note = "it returns nothing, and each parameter has a type: `View<..>`, `Res<T>`, `ResMut<T>`, \
            `Commands`, `Entities`, `Prefabs`, `Index<C>`, `Referrers<C>` or `On<E>`, or else `&mut World`; \
            and `f32` for the time"
)]
pub trait Functions<M> {
    /// Adds them to a list.
    fn list(self, all: &mut Vec<Function>);
}

#[diagnostic::do_not_recommend]
impl<F: ParamFnMut<P, ()>, P> Functions<[P; 1]> for F {
    fn list(mut self, all: &mut Vec<Function>) {
        let path = type_name::<F>();
        all.push(Function {
            signature: F::SIGNATURE,
            body: Box::new(Body(move |source: &mut ParamSource| self.call(source))),
            name: type_head(path),
            path: Some(path).filter(|it| size_of::<F>() == 0 && !it.contains("{{closure}}")),
        });
    }
}

macro_rules! tuple_functions {
    ($($function:ident $marker:ident)*) => {
        #[diagnostic::do_not_recommend]
        #[allow(non_camel_case_types)]
        impl<$($function: Functions<$marker>, $marker),*> Functions<($($marker,)*)> for ($($function,)*) {
            fn list(self, all: &mut Vec<Function>) {
                let ($($marker,)*) = self;
                $($marker.list(all);)*
            }
        }
    };
}

for_tuples!(tuple_functions);

impl Function {
    /// What messages call it, if it was handed over at `place`.
    pub(super) fn label(&self, place: &Location) -> String {
        self.path
            .map_or_else(|| format!("the closure at {place}"), short_name)
    }

    pub(super) fn schedule(self, plan: Plan, pass: Pass) -> Scheduled {
        let mut plans = [None, None];
        plans[pass as usize] = (!plan.takes_world()).then(|| Box::new(plan));
        Scheduled {
            plans,
            system: self.body,
            conditions: None,
        }
    }

    /// Subscribes it to a channel. What is returned only ends the subscription.
    pub(super) fn listen(
        mut self,
        (mut plan, channel): (Plan, usize),
        mut conditions: Option<Box<Conditions>>,
        (label, switch): (String, Arc<AtomicBool>),
        world: &mut World,
    ) -> Scheduled {
        // Most are simple, and get a listener with no other code in it.
        let listener: Callback<World> = if plan.is_simple() && conditions.is_none() {
            Box::new(move |event, world| {
                if switch.load(Ordering::Relaxed) {
                    plan.require_ready(world, || label.clone());
                    plan.run_simple(world, (0.0, Some(event)), |source| {
                        self.body.call(Pass::Update, source)
                    });
                }
            })
        } else {
            Box::new(move |event, world| {
                if switch.load(Ordering::Relaxed)
                    && conditions.as_mut().is_none_or(|it| it.hold(world))
                {
                    plan.require_ready(world, || label.clone());
                    let author = std::mem::replace(&mut world.author, Author::Game);
                    plan.run(world, (0.0, Some(event)), |source| {
                        self.body.call(Pass::Update, source)
                    });
                    world.author = author;
                }
            })
        };
        // It lasts as long as its system, which no rollback removes.
        let starting = world.bus.set_starting(None);
        let subscription = world
            .bus
            .subscribe(Topic::Channel(channel), Owner::Nobody, listener);
        world.bus.set_starting(starting);
        Scheduled::of_whole_world(Listening(subscription))
    }
}

struct Listening(Subscription);

impl AnySystem for Listening {
    fn call(&mut self, _: Pass, _: &mut ParamSource<'_>) {}

    fn shut_down(&mut self, world: &mut World) {
        world.off(self.0);
    }
}

/// Functions that run in a row, each with its label. Each sees the commands of those before it.
pub(super) struct Chain(pub(super) Vec<(Scheduled, String)>);

impl AnySystem for Chain {
    fn call(&mut self, pass: Pass, source: &mut ParamSource<'_>) {
        let dt = source.dt;
        <&mut World>::fetch(source).in_stages(|stages| {
            for (function, label) in &mut self.0 {
                stages.run(|world| function.run(world, pass, dt, |_| label.clone()));
            }
        });
    }
}
