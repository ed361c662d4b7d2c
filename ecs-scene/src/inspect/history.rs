//! Undo and redo, and the making of an edit over as many polls as it needs.

use std::collections::VecDeque;

use ecs_core::World;

use super::command::{Command, Executor, Outcome};
use super::references::{ReferrerScan, Successors};
use super::refusal::{Refusal, Result};
use crate::edit::level::Levels;

/// How many edits can be undone.
const LENGTH: usize = 200;

pub(super) struct Step {
    /// What the edit was, such as "Destroy Orc".
    pub title: String,
    pub command: Command,
}

/// Where a step comes from.
pub(super) enum StepOrigin {
    New(Option<Step>),
    Undo,
    Redo,
}

#[derive(Default)]
pub(super) struct History {
    undo: VecDeque<Step>,
    redo: VecDeque<Step>,
    successors: Successors,
}

impl History {
    /// The titles of the next undo and the next redo.
    pub fn titles(&self) -> [Option<String>; 2] {
        [&self.undo, &self.redo].map(|steps| Some(steps.back()?.title.clone()))
    }

    /// Keeps what is about the files, which a reload can carry to any world.
    pub fn forget_world(&mut self) {
        for steps in [&mut self.undo, &mut self.redo] {
            steps.retain_mut(|step| match &mut step.command {
                Command::Files(_, inner) => {
                    *inner = None;
                    true
                }
                _ => false,
            });
        }
        self.successors = Successors::default();
    }

    /// Notes an edit that has been made, by the step that reverses it.
    fn record(&mut self, reverse: Step) {
        if self.undo.len() == LENGTH {
            self.undo.pop_front();
        }
        self.undo.push_back(reverse);
        self.redo.clear();
    }

    /// Does one slice of the search for referrers that the step needs, and with the last takes the
    /// step. Nothing changes before that. An undo or a redo that fails is dropped, or it would
    /// block those behind it.
    pub fn advance(
        &mut self,
        world: &mut World,
        levels: &mut Levels,
        source: &mut StepOrigin,
        scan: &mut Option<ReferrerScan>,
    ) -> Option<Result<Outcome>> {
        let next = match source {
            StepOrigin::New(step) => step.as_ref(),
            StepOrigin::Undo => self.undo.back(),
            StepOrigin::Redo => self.redo.back(),
        };
        let Some(next) = next else {
            return Some(Ok(Outcome::default()));
        };
        let start = || ReferrerScan::new(next.command.subjects(world, &self.successors));
        let referrers = scan.get_or_insert_with(start).advance(world)?;

        let Step { title, command } = match source {
            StepOrigin::New(step) => step.take(),
            StepOrigin::Undo => self.undo.pop_back(),
            StepOrigin::Redo => self.redo.pop_back(),
        }?;
        let mut executor = Executor {
            world,
            successors: &mut self.successors,
            levels,
            outcome: Outcome::default(),
            changed: Vec::new(),
        };
        let (reverse, mut outcome) = (executor.execute(command, &referrers), executor.outcome);
        if !matches!(source, StepOrigin::New(_)) {
            let done = format!(
                "{}: {title}.",
                if matches!(source, StepOrigin::Undo) {
                    "Undone"
                } else {
                    "Redone"
                }
            );
            outcome.summary = Some([vec![done], executor.changed].concat().join(" "));
        }
        match (reverse, source) {
            (Ok(None), _) => {}
            (Ok(Some(command)), StepOrigin::New(_)) => self.record(Step { title, command }),
            (Ok(Some(command)), StepOrigin::Undo) => self.redo.push_back(Step { title, command }),
            (Ok(Some(command)), StepOrigin::Redo) => self.undo.push_back(Step { title, command }),
            (Err(refusal), StepOrigin::New(_)) => return Some(Err(refusal)),
            (Err(Refusal(why)), _) => {
                return Some(Err(Refusal(format!("Skipped \"{title}\": {why}"))));
            }
        }
        Some(Ok(outcome))
    }
}
