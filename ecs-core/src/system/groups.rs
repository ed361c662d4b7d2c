//! Running neighbouring systems at once.
//!
//! No member of a group writes what another borrows, and only the last has `Commands`. So none can
//! tell that the others have yet to finish, and measured times, which vary, decide only the speed.

use std::ops::Range;
use std::time::Duration;

use rayon::iter::{IndexedParallelIterator, IntoParallelRefMutIterator, ParallelIterator};
use smallvec::SmallVec;

use super::update::now;
use super::{Plan, Scheduled};
use crate::dispatch::Pass;
use crate::panic::PendingPanic;
use crate::world::{Stages, World};

/// Bounds the search for clashes, which compares every pair.
const LARGEST_GROUP: usize = 16;

/// Beside systems that take this long on average, reading the clock costs next to nothing.
const WORTH_MEASURING: Duration = Duration::from_micros(5);

/// How many passes of smaller systems go unmeasured in a row.
const UNMEASURED_PASSES: u32 = 127;

struct Member {
    position: usize,
    scheduled: Scheduled,
    panic: PendingPanic,
    time: Duration,
}

type Group = SmallVec<[Member; LARGEST_GROUP]>;

const PLANNED: &str = "a member of a group takes parameters";

impl Member {
    fn plan(&mut self, pass: Pass) -> &mut Plan {
        self.scheduled.plans[pass as usize].as_mut().expect(PLANNED)
    }

    fn conditions(&self) -> impl Iterator<Item = &Plan> {
        self.scheduled.conditions.iter().flat_map(|it| it.plans())
    }

    /// Those of its conditions, and its own.
    fn plans(&self, pass: Pass) -> impl Iterator<Item = &Plan> {
        self.conditions()
            .chain(self.scheduled.plans[pass as usize].as_deref())
    }

    fn run(&mut self, world: &World, pass: Pass, dt: f32) {
        let Scheduled {
            plans,
            system,
            conditions,
        } = &mut self.scheduled;
        let mut source = plans[pass as usize]
            .as_mut()
            .expect(PLANNED)
            .borrow(world, (dt, None));
        let start = now();
        self.panic = PendingPanic::catch(|| {
            if conditions.as_mut().is_none_or(|it| it.hold_in_group(world)) {
                system.call(pass, &mut source);
            }
        });
        self.time = start.map_or(Duration::ZERO, |start| start.elapsed());
    }
}

/// If the first of these systems is heavy, runs it together with some of the next, if that gains
/// time. Returns the position of the last that it ran.
#[inline]
pub(super) fn run_group(
    stages: &mut Stages,
    positions: Range<usize>,
    pass: Pass,
    dt: f32,
) -> Option<usize> {
    let is_heavy = stages.world().schedule().entries[positions.start].is_heavy[pass as usize];
    is_heavy.then(|| run_heavy(stages, positions, pass, dt))?
}

fn run_heavy(stages: &mut Stages, positions: Range<usize>, pass: Pass, dt: f32) -> Option<usize> {
    let world = stages.world();
    let mut group = world.take_group(positions, pass);
    let last = group.last()?.position;
    (group.iter_mut()).for_each(|member| member.plan(pass).sort_sets(world));
    group
        .iter()
        .flat_map(|it| it.plans(pass))
        .for_each(|plan| plan.catch_up(world));
    (group.iter_mut()).for_each(|member| member.plan(pass).take(world, false));
    let members = group.par_iter_mut().with_max_len(1);
    members.for_each(|member| member.run(world, pass, dt));
    (group.iter_mut()).for_each(|member| member.plan(pass).swap(world, false));
    // A stage each, so that one system's panic does not drop the commands of another.
    for mut member in group {
        stages.run(|world| {
            member.plan(pass).submit(world);
            world.panic.keep_first(std::mem::take(&mut member.panic));
            world.schedule().entries[member.position].record_time(pass, member.time);
            world.dismiss(member);
        });
    }
    Some(last)
}

impl World {
    /// Whether to measure the pass that starts now.
    #[inline]
    pub(super) fn is_time_to_measure(&mut self, pass: Pass) -> bool {
        let unmeasured = &mut self.schedule().unmeasured[pass as usize];
        let is_time = *unmeasured == 0;
        *unmeasured = unmeasured.saturating_sub(1);
        is_time
    }

    /// Decides, from the time of a measured pass, when the next is.
    pub(super) fn plan_measuring(&mut self, pass: Pass, time: Duration) {
        let is_cheap = time >= WORTH_MEASURING * self.schedule().entries.len() as u32;
        self.schedule().unmeasured[pass as usize] = if is_cheap { 0 } else { UNMEASURED_PASSES };
    }

    /// Takes the longest run of systems that can run at once and ends in a heavy one. It is empty
    /// unless there are two or more.
    fn take_group(&mut self, positions: Range<usize>, pass: Pass) -> Group {
        let mut group = Group::new();
        for position in positions {
            let is_resting = self.clock.is_resting();
            if !self.schedule().entries[position].is_due(pass, is_resting) {
                continue;
            }
            match self.admit(position, pass, &group) {
                Some(member) => group.push(member),
                None => break,
            }
        }
        let last_heavy = (group.iter())
            .rposition(|member| self.schedule().entries[member.position].is_heavy[pass as usize]);
        let last = last_heavy.filter(|&last| last > 0 && rayon::current_num_threads() > 1);
        for member in group.drain(last.map_or(0, |last| last + 1)..) {
            self.dismiss(member);
        }
        group
    }

    fn admit(&mut self, position: usize, pass: Pass, group: &Group) -> Option<Member> {
        let member = Member {
            position,
            scheduled: self.schedule().entries[position].system.get_mut().take()?,
            panic: PendingPanic::default(),
            time: Duration::ZERO,
        };
        let has_timer = self.schedule().entries[position].timer.is_some();
        let is_free = |plan: &Plan| {
            let mut earlier = group.iter().flat_map(|it| it.plans(pass));
            plan.obstacle(self).is_none() && earlier.all(|it| it.can_run_beside(plan))
        };
        // What it writes is out of the world while its conditions are asked.
        let fits = |plan: &Plan| {
            group.len() < LARGEST_GROUP
                && !has_timer
                && member.plans(pass).all(is_free)
                && member.conditions().all(|it| it.can_run_beside(plan))
        };
        if member.scheduled.plans[pass as usize]
            .as_deref()
            .is_some_and(fits)
        {
            return Some(member);
        }
        self.dismiss(member);
        None
    }

    fn dismiss(&mut self, member: Member) {
        *self.schedule().entries[member.position].system.get_mut() = Some(member.scheduled);
    }
}
