//! What must hold for a system to run.

use std::any::TypeId;

use super::param::{ParamFnMut, RunParam};
use super::{ParamSource, Plan, Res, Signature};
use crate::world::{State, World};

/// One `run_if` or `when`.
pub struct RunCondition {
    signature: Signature,
    test: Box<dyn FnMut(&mut ParamSource) -> bool + Send>,
    /// Of several that are about one type of state, one must hold.
    state: Option<TypeId>,
}

impl RunCondition {
    /// That the function returns true.
    pub fn run_if<F: ParamFnMut<P, bool>, P: RunParam>(mut test: F) -> Self {
        Self {
            signature: F::SIGNATURE,
            test: Box::new(move |source| test.call(source)),
            state: None,
        }
    }

    /// That the world is in the state.
    pub fn when<S: State>(wanted: S) -> Self {
        let test = move |state: Option<Res<S>>| state.as_deref() == Some(&wanted);
        Self {
            state: Some(TypeId::of::<S>()),
            ..Self::run_if(test)
        }
    }
}

/// All the conditions of one system in one world.
pub(super) struct Conditions {
    /// Each list must have one that holds.
    all: Vec<Vec<(Plan, RunCondition)>>,
    /// What messages call them.
    label: String,
    /// Whether they have been found to hold, and the system has yet to run.
    pub(super) have_held: bool,
}

impl Conditions {
    /// `None` if there are none.
    #[track_caller]
    pub(super) fn new(
        given: Vec<RunCondition>,
        system: &str,
        world: &mut World,
    ) -> Option<Box<Self>> {
        let (mut all, label) = (
            Vec::<Vec<(Plan, RunCondition)>>::new(),
            format!("a condition of {system}"),
        );
        for condition in given {
            let plan = Plan::new(condition.signature, world);
            if let Some(writer) = plan.writer() {
                panic!(
                    "in {label}, {writer} could change the world; a condition only reads, so take `Res` or a view of `&T`"
                );
            }
            match all
                .iter_mut()
                .find(|any| condition.state.is_some() && any[0].1.state == condition.state)
            {
                Some(any) => any.push((plan, condition)),
                None => all.push(vec![(plan, condition)]),
            }
        }
        (!all.is_empty()).then(|| {
            Box::new(Self {
                all,
                label,
                have_held: false,
            })
        })
    }

    /// Whether they hold. A panic counts as no, and waits for the next flush.
    #[inline]
    pub(super) fn hold(&mut self, world: &mut World) -> bool {
        let mut hold = false;
        world.catching(|world| {
            let mut holds = |(plan, condition): &mut (Plan, RunCondition)| {
                plan.require_ready(world, || self.label.clone());
                plan.catch_up(world);
                (condition.test)(&mut plan.borrow(world, (0.0, None)))
            };
            hold = self
                .all
                .iter_mut()
                .all(|any| any.iter_mut().any(&mut holds));
        });
        hold
    }

    /// The same beside other systems. The plans are ready, and have caught up.
    #[cfg(feature = "rayon")]
    pub(super) fn hold_in_group(&mut self, world: &World) -> bool {
        let holds = |(plan, condition): &mut (Plan, RunCondition)| {
            (condition.test)(&mut plan.borrow(world, (0.0, None)))
        };
        self.all.iter_mut().all(|any| any.iter_mut().any(holds))
    }

    #[cfg(feature = "rayon")]
    pub(super) fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.all.iter().flatten().map(|it| &it.0)
    }
}
