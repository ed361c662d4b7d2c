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
    /// How many alternatives follow it.
    others: usize,
}

impl RunCondition {
    /// That the function returns true.
    pub fn run_if<F: ParamFnMut<P, bool>, P: RunParam>(mut test: F) -> Self {
        Self {
            signature: F::SIGNATURE,
            test: Box::new(move |source| test.call(source)),
            state: None,
            others: 0,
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
    /// Those about one type of state stand together.
    all: Vec<(Plan, RunCondition)>,
    /// What messages call them.
    label: String,
    /// Whether they have been found to hold, and the system has yet to run.
    pub(super) have_held: bool,
}

impl Conditions {
    /// `None` if there are none, and the system has no timer either. One test so passes over both.
    #[track_caller]
    pub(super) fn new(
        given: Vec<RunCondition>,
        has_timer: bool,
        system: &str,
        world: &mut World,
    ) -> Option<Box<Self>> {
        let (mut all, label) = (
            Vec::<(Plan, RunCondition)>::new(),
            format!("a condition of {system}"),
        );
        for condition in given {
            let plan = Plan::new(condition.signature, world);
            if let Some(writer) = plan.writer() {
                panic!(
                    "in {label}, {writer} could change the world; a condition only reads, so take `Res` or a view of `&T`"
                );
            }
            let mut place = all.len();
            for (nth, (_, other)) in all
                .iter_mut()
                .enumerate()
                .filter(|it| it.1.1.state.is_some() && it.1.1.state == condition.state)
            {
                (other.others, place) = (other.others + 1, nth + 1);
            }
            all.insert(place, (plan, condition));
        }
        (has_timer || !all.is_empty()).then(|| {
            Box::new(Self {
                all,
                label,
                have_held: false,
            })
        })
    }

    /// Whether they hold. A panic counts as no, and waits for the next flush.
    #[inline(always)]
    pub(super) fn hold(&mut self, world: &mut World) -> bool {
        all_hold(&mut self.all, |plan, condition| {
            if !plan.is_ready(world) {
                refuse(plan, &self.label, world);
                return false;
            }
            plan.catch_up(world);
            let mut holds = false;
            world.catching(|world| holds = (condition.test)(&mut plan.borrow(world, (0.0, None))));
            holds
        })
    }

    /// The same beside other systems. The plans are ready, and have caught up.
    #[cfg(feature = "rayon")]
    pub(super) fn hold_in_group(&mut self, world: &World) -> bool {
        all_hold(&mut self.all, |plan, condition| {
            (condition.test)(&mut plan.borrow(world, (0.0, None)))
        })
    }

    #[cfg(feature = "rayon")]
    pub(super) fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.all.iter().map(|it| &it.0)
    }
}

#[cold]
fn refuse(plan: &mut Plan, label: &str, world: &mut World) {
    world.catching(|world| plan.require_ready(world, || label.to_owned()));
}

#[inline(always)]
fn all_hold(
    all: &mut [(Plan, RunCondition)],
    mut holds: impl FnMut(&mut Plan, &mut RunCondition) -> bool,
) -> bool {
    let mut next = 0;
    while let Some((plan, condition)) = all.get_mut(next) {
        match holds(plan, condition) {
            true => next += 1 + condition.others,
            false if condition.others > 0 => next += 1,
            false => return false,
        }
    }
    true
}
