//! One file's life: loaded, its problems displayed, saved and dropped.

use std::fmt::Display;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};

use super::scenes::{Kind, Reported};
use crate::heap::Meter;

#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    pub name: String,
    pub seconds: f64,
    /// The most held during the step, what earlier steps left included.
    pub peak_bytes: f64,
}

struct Steps {
    meter: Meter,
    done: Vec<Step>,
}

impl Steps {
    fn run<T>(&mut self, name: &str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        let seconds = start.elapsed().as_secs_f64();
        self.done.push(Step {
            name: name.to_owned(),
            seconds,
            peak_bytes: self.meter.take_peak() as f64,
        });
        result
    }

    fn display(&mut self, problems: &[impl Display]) {
        self.run("display", || {
            problems
                .iter()
                .for_each(|problem| drop(black_box(problem.to_string())))
        });
    }
}

/// Takes one file through its life, and checks at each step that the work was done.
pub(super) fn live_through(file: &Path, kind: &Kind, entities: usize) -> Vec<Step> {
    let mut steps = Steps {
        meter: Meter::start(),
        done: Vec::new(),
    };
    let mut world = World::new();
    match steps.run("load", || world.load_scene(file)) {
        Ok(instance) => {
            assert_ne!(kind.reported, Reported::Error, "the scene must be refused");
            assert_eq!(world.len(), entities);
            if kind.reported == Reported::Warning {
                assert_eq!(instance.warnings().len(), entities);
                steps.display(instance.warnings());
            }
            // Into memory: the wait for a disk to sync would flatter the ratios.
            let json = steps.run("save", || world.to_json().unwrap());
            assert!(json.contains(&format!("\"E{}\"", entities - 1)));
            drop(json);
            steps.meter.take_peak();
            steps.run("drop", || drop((world, instance)));
        }
        Err(error) => {
            assert_eq!(kind.reported, Reported::Error, "{error}");
            assert_eq!(error.diagnostics().len(), entities);
            steps.display(error.diagnostics());
            steps.run("drop", || drop(error));
        }
    }
    let whole = Step {
        name: "all".to_owned(),
        seconds: steps.done.iter().map(|step| step.seconds).sum(),
        peak_bytes: steps
            .done
            .iter()
            .map(|step| step.peak_bytes)
            .fold(0.0, f64::max),
    };
    steps.done.push(whole);
    steps.done
}
