//! Running neighbouring systems at once.
//!
//! No member of a group writes what another borrows, and only the last has `Commands`. So none can
//! tell that the others have yet to finish, and measured times, which vary, decide only the speed.

use std::ops::Range;
use std::time::Duration;

use rayon::iter::{IndexedParallelIterator, IntoParallelRefMutIterator, ParallelIterator};
use smallvec::SmallVec;

use super::World;
use super::flush::Stages;
use super::param_plan::Plan;
use super::systems::Scheduled;
use super::update::now;
use crate::dispatch::Pass;
use crate::panic::PendingPanic;

/// A system that takes this long repays the waking of a thread.
const HEAVY: Duration = Duration::from_micros(50);

/// Bounds the search for clashes, which compares every pair.
const LARGEST_GROUP: usize = 16;

/// Beside systems that take this long on average, reading the clock costs next to nothing.
const WORTH_MEASURING: Duration = Duration::from_micros(5);

/// How many passes of smaller systems go unmeasured in a row.
const UNMEASURED_PASSES: u32 = 127;

struct Member {
    position: usize,
    scheduled: Box<Scheduled>,
    panic: PendingPanic,
    time: Duration,
}

type Group = SmallVec<[Member; LARGEST_GROUP]>;

const PLANNED: &str = "a member of a group takes parameters";

impl Member {
    fn plan(&mut self, pass: Pass) -> &mut Plan {
        self.scheduled.plans[pass as usize].as_mut().expect(PLANNED)
    }

    fn run(&mut self, world: &World, pass: Pass, dt: f32) {
        let Scheduled { plans, system } = &mut *self.scheduled;
        let mut lent = plans[pass as usize]
            .as_mut()
            .expect(PLANNED)
            .lend(world, dt);
        let start = now();
        self.panic = PendingPanic::catch(|| system.call(pass, &mut lent));
        self.time = start.map_or(Duration::ZERO, |start| start.elapsed());
    }
}

/// Runs the first of these systems together with some of the next, if that gains time. Returns the
/// position of the last that it ran.
#[inline]
pub(super) fn run_group(
    stages: &mut Stages,
    positions: Range<usize>,
    pass: Pass,
    dt: f32,
) -> Option<usize> {
    let is_heavy = stages.world().is_heavy(positions.start, pass);
    is_heavy.then(|| run_heavy(stages, positions, pass, dt))?
}

#[inline(never)]
fn run_heavy(stages: &mut Stages, positions: Range<usize>, pass: Pass, dt: f32) -> Option<usize> {
    let world = stages.world();
    let mut group = world.take_group(positions, pass);
    let last = group.last()?.position;
    (group.iter_mut()).for_each(|member| member.plan(pass).take(world, false));
    let members = group.par_iter_mut().with_max_len(1);
    members.for_each(|member| member.run(world, pass, dt));
    (group.iter_mut()).for_each(|member| member.plan(pass).swap(world, false));
    // A stage each, so that one system's panic does not drop the commands of another.
    for mut member in group {
        stages.run(|world| {
            member.plan(pass).submit(world);
            world.panic.keep_first(std::mem::take(&mut member.panic));
            world.record_time(member.position, pass, member.time);
            world.dismiss(member);
        });
    }
    Some(last)
}

impl World {
    /// Whether to measure the pass that starts now.
    #[inline]
    pub(super) fn is_time_to_measure(&mut self, pass: Pass) -> bool {
        let (entries, unmeasured) = (&self.schedule.entries, &mut self.schedule.unmeasured);
        let unmeasured = &mut unmeasured[pass as usize];
        // The pass before this one was measured, so the costs are fresh.
        if *unmeasured == UNMEASURED_PASSES {
            let total: Duration = entries.iter().map(|entry| entry.cost[pass as usize]).sum();
            if total >= WORTH_MEASURING * entries.len() as u32 {
                return true;
            }
        }
        *unmeasured = unmeasured.checked_sub(1).unwrap_or(UNMEASURED_PASSES);
        *unmeasured == UNMEASURED_PASSES
    }

    #[inline]
    fn is_heavy(&self, position: usize, pass: Pass) -> bool {
        self.schedule.entries[position].cost[pass as usize] >= HEAVY
    }

    /// Takes the longest run of systems that can run at once and ends in a heavy one. It is empty
    /// unless there are two or more.
    fn take_group(&mut self, positions: Range<usize>, pass: Pass) -> Group {
        let mut group = Group::new();
        for position in positions {
            if !self.schedule.is_due(position, pass) {
                continue;
            }
            match self.admit(position, pass, &mut group) {
                Some(member) => group.push(member),
                None => break,
            }
        }
        let last_heavy = (group.iter()).rposition(|member| self.is_heavy(member.position, pass));
        let last = last_heavy.filter(|&last| last > 0 && rayon::current_num_threads() > 1);
        for member in group.drain(last.map_or(0, |last| last + 1)..) {
            self.dismiss(member);
        }
        group
    }

    fn admit(&mut self, position: usize, pass: Pass, group: &mut Group) -> Option<Member> {
        let member = Member {
            position,
            scheduled: self.schedule.entries[position].system.get_mut().take()?,
            panic: PendingPanic::default(),
            time: Duration::ZERO,
        };
        let fits = |plan: &Plan| {
            group.len() < LARGEST_GROUP
                && plan.obstacle(self).is_none()
                && (group.iter_mut()).all(|earlier| earlier.plan(pass).can_run_beside(plan))
        };
        if member.scheduled.plans[pass as usize]
            .as_ref()
            .is_some_and(fits)
        {
            return Some(member);
        }
        self.dismiss(member);
        None
    }

    fn dismiss(&mut self, member: Member) {
        *self.schedule.entries[member.position].system.get_mut() = Some(member.scheduled);
    }
}
