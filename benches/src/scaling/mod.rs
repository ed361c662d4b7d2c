//! What ten times the scene costs: about ten times the time and the memory, and never twenty.

mod scenes;

use std::fmt::Display;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use ecs_scene::prelude::*;

use self::scenes::{KINDS, Kind, Reported};
use crate::heap::Meter;
use crate::{Outcome, verdict};

const LIMIT: f64 = 20.0;
const ROUNDS: usize = 3;

struct Step {
    name: &'static str,
    seconds: f64,
    /// The most held during the step, what earlier steps left included.
    peak_bytes: f64,
}

struct Steps {
    meter: Meter,
    done: Vec<Step>,
}

impl Steps {
    fn run<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        let seconds = start.elapsed().as_secs_f64();
        self.done.push(Step {
            name,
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
fn live_through(file: &Path, kind: &Kind, entities: usize) -> Vec<Step> {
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
    steps.done
}

/// The quickest of a few rounds, for each step.
fn measure(kind: &Kind, entities: usize) -> Outcome<Vec<Step>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, kind.text(entities))?;
    let mut best = live_through(file.path(), kind, entities);
    for _ in 1..ROUNDS {
        for (best, again) in best
            .iter_mut()
            .zip(live_through(file.path(), kind, entities))
        {
            best.seconds = best.seconds.min(again.seconds);
        }
    }
    Ok(best)
}

pub fn run(filter: &str, largest: usize) -> Outcome {
    let chosen: Vec<_> = KINDS
        .iter()
        .filter(|kind| kind.name.contains(filter))
        .collect();
    if chosen.is_empty() {
        let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
        return Err(format!(
            "no scene's name contains {filter:?}; the scenes are:\n{}",
            names.join("\n")
        )
        .into());
    }
    let sizes = [largest / 100, largest / 10, largest];
    println!(
        "Scenes of {sizes:?} entities. Growth is from each size to the next; the limit is {LIMIT}.\n"
    );
    println!(
        "| Scene | Step | ms, largest | Growth in time | Peak MB, largest | Growth in memory | Result |"
    );
    println!("|---|---|--:|--:|--:|--:|---|");
    for kind in chosen {
        let [small, medium, large] = sizes.map(|entities| measure(kind, entities));
        for ((small, medium), large) in small?.iter().zip(&medium?).zip(&large?) {
            let growth = |of: fn(&Step) -> f64| [of(medium) / of(small), of(large) / of(medium)];
            let (time, memory) = (growth(|step| step.seconds), growth(|step| step.peak_bytes));
            let worst = time.into_iter().chain(memory).fold(0.0, f64::max);
            println!(
                "| {:<26} | {:<7} | {:>8.1} | {:>5.1}, {:>5.1} | {:>7.1} | {:>5.1}, {:>5.1} | {:<6} |",
                kind.name,
                large.name,
                large.seconds * 1e3,
                time[0],
                time[1],
                large.peak_bytes / 1e6,
                memory[0],
                memory[1],
                verdict(worst, LIMIT),
            );
        }
    }
    Ok(())
}
