use std::fmt;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::chain::{Chain, Function, Functions};
use super::condition::{Conditions, RunCondition};
use super::param::{ParamFnMut, RunParam};
use super::{Plan, Scheduled, System, SystemId};
use crate::dispatch::{Author, Other, Pass, Rule, Settings, Timer, Transition};
use crate::world::{State, World};

/// A function or a chain of functions as a system, with when it runs and in what order.
///
/// A world can have any number of them.
///
/// ```
/// # use ecs_core::prelude::*;
/// struct Seconds(f32);
///
/// fn count(mut seconds: ResMut<Seconds>, dt: f32) {
///     seconds.0 += dt;
/// }
///
/// let mut world = World::new();
/// world.insert_resource(Seconds(0.0));
/// world.add_system(SystemFn::new(count).run_if(|seconds: Res<Seconds>| seconds.0 < 1.0));
/// (0..9).for_each(|_| world.update(0.5));
/// assert_eq!(world.resource::<Seconds>().unwrap().0, 1.0);
/// ```
#[must_use = "pass it to `add_system`"]
pub struct SystemFn {
    functions: Vec<Function>,
    name: Option<&'static str>,
    place: &'static Location<'static>,
    pass: Pass,
    priority: i32,
    pauseable: bool,
    rules: Vec<Rule>,
    /// Those that it is to run before, or else after.
    others: Vec<(SystemId, bool)>,
    conditions: Vec<RunCondition>,
    interval: Option<f32>,
    transitions: Vec<Transition>,
}

impl SystemFn {
    /// A function takes the parameters of [`run`](crate::World::run) or else `&mut World`, and `f32`
    /// for `dt`. With [`On`](crate::On) it runs for each event.
    ///
    /// A tuple of functions is a chain: one system, in which they run in that order, each after the
    /// commands of the one before.
    #[track_caller]
    pub fn new<F: Functions<M>, M>(functions: F) -> Self {
        let mut all = Vec::new();
        functions.list(&mut all);
        Self {
            functions: all,
            name: None,
            place: Location::caller(),
            pass: Pass::Update,
            priority: 0,
            pauseable: true,
            rules: Vec::new(),
            others: Vec::new(),
            conditions: Vec::new(),
            interval: None,
            transitions: Vec::new(),
        }
    }

    /// Gives it the name by which messages, tools and saves know it, in place of its function's.
    pub fn named(mut self, name: &'static str) -> Self {
        self.name = Some(name);
        self
    }

    /// Runs it on the fixed step, like [`System::on_fixed_update`], and not once an update.
    pub fn fixed(mut self) -> Self {
        self.pass = Pass::Fixed;
        self
    }

    /// Runs it before `S`, if the world has that.
    pub fn before<S: System>(mut self) -> Self {
        self.rules.push(Rule::before::<S>());
        self
    }

    /// Runs it after `S`, if the world has that.
    pub fn after<S: System>(mut self) -> Self {
        self.rules.push(Rule::after::<S>());
        self
    }

    /// Runs it before another system, for as long as the world has that.
    pub fn before_id(mut self, other: SystemId) -> Self {
        self.others.push((other, true));
        self
    }

    /// Runs it after another system, for as long as the world has that.
    pub fn after_id(mut self, other: SystemId) -> Self {
        self.others.push((other, false));
        self
    }

    /// Sets its [`System::priority`].
    pub fn with_priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    /// Lets it run while the world is paused.
    pub fn unpauseable(mut self) -> Self {
        self.pauseable = false;
        self
    }

    /// Runs it only if a function of read-only parameters returns true, when its turn has come.
    ///
    /// Several conditions must all hold. They are asked in the order given, until one fails.
    pub fn run_if<F: ParamFnMut<P, bool>, P: RunParam>(mut self, condition: F) -> Self {
        self.conditions.push(RunCondition::run_if(condition));
        self
    }

    /// Runs it only in a state. Given several values of one type, it runs in each.
    pub fn when<S: State>(mut self, state: S) -> Self {
        self.conditions.push(RunCondition::when(state));
        self
    }

    /// Runs it each time that it has been due for this many seconds, and gives it those as its `dt`.
    ///
    /// Time counts only while it is enabled and its conditions hold. If one update or step completes
    /// several intervals, it runs once with their sum. Saves and snapshots hold the timer.
    ///
    /// # Panics
    ///
    /// Unless the time is finite and above zero.
    #[track_caller]
    pub fn every(mut self, seconds: f32) -> Self {
        assert!(
            seconds.is_finite() && seconds > 0.0,
            "a system cannot run every {seconds} seconds; give a time above zero"
        );
        self.interval = Some(seconds);
        self
    }

    /// Runs it when [`World::set_state`] enters a state, with a `dt` of 0, and in no update.
    pub fn on_enter<S: State>(self, state: S) -> Self {
        self.on_transition(state, true)
    }

    /// The same for when the state is left. The world is still in it.
    pub fn on_exit<S: State>(self, state: S) -> Self {
        self.on_transition(state, false)
    }

    fn on_transition<S: State>(mut self, state: S, is_enter: bool) -> Self {
        self.transitions.push(Transition {
            is_enter,
            is_about: Box::new(move |other| other.downcast_ref() == Some(&state)),
        });
        self
    }

    fn label(&self) -> String {
        let labels = || Vec::from_iter(self.functions.iter().map(|it| it.label(self.place)));
        self.name
            .map_or_else(|| labels().join(" + "), str::to_owned)
    }

    fn path(&self) -> Option<String> {
        let paths: Option<Vec<_>> = self.functions.iter().map(|it| it.path).collect();
        self.name
            .map(str::to_owned)
            .or_else(|| Some(paths?.join(" + ")))
    }

    /// Why these options do not go together, and how to mend that.
    fn mistake(&self, is_listener: bool, world: &World) -> Option<&'static str> {
        let has_time = self.pass == Pass::Fixed || self.interval.is_some();
        let has_order = self.priority != 0 || self.rules.len() + self.others.len() > 0;
        Some(if is_listener && self.functions.len() > 1 {
            "a chain cannot have a function that takes `On`; add that one by itself"
        } else if is_listener && (has_time || has_order || !self.transitions.is_empty()) {
            "it takes `On`, so it runs for each event, in the order of adding; keep only `when`, `run_if` and `named`"
        } else if has_time && !self.transitions.is_empty() {
            "it runs at a change of state, and in no update; remove `fixed` and `every`, or write `when`"
        } else if self.interval.is_some() && self.path().is_none() {
            "a save keeps the timer of `every` under the system's name, and a closure has none; add `.named(\"...\")`"
        } else if self.others.iter().any(|it| it.0.world != world.id) {
            "its order is given by the `SystemId` of another world; use one that this world has returned"
        } else {
            return None;
        })
    }

    #[track_caller]
    pub(super) fn add(mut self, world: &mut World) -> SystemId {
        let (label, pass, place) = (self.label(), self.pass, self.place);
        let mut plans = Vec::from_iter(
            self.functions
                .iter()
                .map(|it| Plan::new(it.signature, world)),
        );
        let channel = plans.iter().find_map(Plan::channel);
        if let Some(mistake) = self.mistake(channel.is_some(), world) {
            panic!("cannot add {label}: {mistake}");
        }
        let is_called = channel.is_some() || !self.transitions.is_empty();
        let others = self.others.iter().map(|&(id, is_before)| Rule {
            other: Other::Key(id.key),
            is_before,
        });
        self.rules.extend(others);
        let mut settings = Settings {
            type_id: None,
            name: self.name.unwrap_or(self.functions[0].name),
            path: self.path(),
            label,
            is_programs: world.author == Author::Program,
            priority: self.priority,
            pauseable: self.pauseable,
            rules: self.rules,
            transitions: self.transitions,
            shared_switch: None,
        };
        let conditions = Conditions::new(
            self.conditions,
            self.interval.is_some(),
            &settings.label,
            world,
        );
        let scheduled = if self.functions.len() > 1 {
            let members = self
                .functions
                .into_iter()
                .zip(plans)
                .map(|(function, plan)| {
                    let label = function.label(place);
                    (function.schedule(plan, pass), label)
                });
            Scheduled {
                conditions,
                ..Scheduled::of_whole_world(Chain(members.collect()))
            }
        } else {
            let (function, plan) = (self.functions.remove(0), plans.remove(0));
            match channel {
                Some(channel) => {
                    let switch = settings
                        .shared_switch
                        .insert(Arc::new(AtomicBool::new(true)))
                        .clone();
                    function.listen(
                        (plan, channel),
                        conditions,
                        (settings.label.clone(), switch),
                        world,
                    )
                }
                None => Scheduled {
                    conditions,
                    ..function.schedule(plan, pass)
                },
            }
        };
        let idle = [Pass::Fixed, Pass::Update].map(|it| is_called || it != pass);
        let timer = self.interval.map(|interval| Timer {
            interval,
            elapsed: 0.0,
        });
        world.insert_system(scheduled, settings, idle, timer)
    }
}

impl fmt::Debug for SystemFn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SystemFn").field(&self.label()).finish()
    }
}
