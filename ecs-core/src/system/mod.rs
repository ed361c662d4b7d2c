//! Systems, their parameters, and the update that runs them.

mod context;
mod definition;
mod function;
#[cfg(feature = "rayon")]
mod groups;
pub mod info;
mod list;
mod param;
mod saved;
mod started;
mod update;

use std::any::Any;

pub use context::SystemContext;
use definition::AnySystem;
pub use definition::{DefaultProbe, NoDefault, System, SystemSubmission};
pub use function::SystemFn;
pub use param::{Declared, Entities, Param, ParamSource, Res, ResMut, Signature};
use param::{Plan, Plans};
pub use saved::SavedSystems;
use started::SceneSystems;
pub(crate) use started::SystemsCopy;

use crate::dispatch::{Schedule, SystemId};
use crate::world::{AnySystems, Stages, World};

/// A system in a world.
struct Scheduled {
    /// By pass: the plan of the method, unless it takes the whole world.
    plans: [Option<Box<Plan>>; 2],
    system: Box<dyn AnySystem>,
}

struct Systems {
    schedule: Schedule<Scheduled>,
    plans: Plans,
    of_scenes: SceneSystems,
}

impl AnySystems for Systems {
    fn is_busy(&mut self, system: SystemId) -> bool {
        self.schedule.is_busy(system)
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
