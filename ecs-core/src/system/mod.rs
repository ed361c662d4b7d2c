//! Systems, their parameters, and the update that runs them.

mod chain;
mod condition;
mod context;
mod definition;
mod function;
#[cfg(feature = "rayon")]
mod groups;
mod id;
pub mod info;
mod list;
mod param;
mod saved;
mod started;
mod update;

use std::any::{Any, TypeId};

use condition::Conditions;
pub use condition::RunCondition;
pub use context::SystemContext;
use definition::AnySystem;
pub use definition::{Attribute, DefaultProbe, NoDefault, System, SystemSubmission};
pub use function::SystemFn;
pub use id::SystemId;
pub use list::IntoSystem;
pub(crate) use param::RunParam;
pub use param::{
    Claim, Declared, Entities, Index, On, Param, ParamSource, Referrers, Res, ResMut, Signature,
};
use param::{Plan, Plans};
pub use saved::SavedSystems;
use started::SceneSystems;
pub(crate) use started::SystemsCopy;

use crate::dispatch::{Pass, Schedule, SystemKey};
use crate::world::{AnySystems, Stages, World};

/// A system in a world.
struct Scheduled {
    /// By pass: the plan of the method, unless it takes the whole world.
    plans: [Option<Box<Plan>>; 2],
    system: Box<dyn AnySystem>,
    conditions: Option<Box<Conditions>>,
}

impl Scheduled {
    fn of_whole_world(system: impl AnySystem) -> Self {
        Self {
            plans: [None, None],
            system: Box::new(system),
            conditions: None,
        }
    }

    /// Whether its conditions hold. They are asked once for each run.
    #[inline]
    fn may_run(&mut self, world: &mut World) -> bool {
        self.conditions
            .as_mut()
            .is_none_or(|it| std::mem::take(&mut it.have_held) || it.hold(world))
    }

    /// Its commands wait for the next flush. `label` gives what a message calls it.
    #[inline(always)]
    fn run(
        &mut self,
        world: &mut World,
        pass: Pass,
        dt: f32,
        label: impl FnOnce(&World) -> String,
    ) {
        match &mut self.plans[pass as usize] {
            None => self.system.call(pass, &mut ParamSource::whole(world, dt)),
            Some(plan) => {
                plan.require_ready(world, || label(world));
                plan.run(world, (dt, None), |source| self.system.call(pass, source));
            }
        }
    }
}

struct Systems {
    schedule: Schedule<Scheduled>,
    plans: Plans,
    of_scenes: SceneSystems,
}

impl AnySystems for Systems {
    fn is_busy(&mut self, system: SystemKey) -> bool {
        self.schedule.is_busy(system)
    }

    fn transition(&self) -> fn(&mut Stages, TypeId, bool) {
        |stages, state, is_enter| stages.run_transition_systems(state, is_enter)
    }

    fn shutdown(&self) -> fn(&mut Stages) {
        |stages| {
            for system in stages.world().schedule().ids().into_iter().rev() {
                stages.run(|world| world.shut_down_system(system));
            }
        }
    }
}

impl World {
    #[inline]
    fn systems_mut(&mut self) -> &mut Systems {
        #[cold]
        fn none() -> Box<dyn AnySystems> {
            let all = definition::systems_named(|_| true).into_iter();
            let with_rules = all.filter(|it| !(it.rules)().is_empty());
            Box::new(Systems {
                schedule: Schedule::new(with_rules.map(|it| ((it.id)(), it.rules)).collect()),
                plans: Plans::default(),
                of_scenes: SceneSystems::default(),
            })
        }
        let systems = self.systems.get_or_insert_with(none);
        let systems = (&mut **systems as &mut dyn Any).downcast_mut();
        systems.expect("one type holds a world's systems")
    }

    #[inline]
    fn schedule(&mut self) -> &mut Schedule<Scheduled> {
        &mut self.systems_mut().schedule
    }

    fn systems(&self) -> Option<&Systems> {
        (self.systems.as_deref()? as &dyn Any).downcast_ref()
    }
}
