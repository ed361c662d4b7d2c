//! What ten times the scene costs: about ten times the time and the memory, and never twenty.

mod content;
mod growth;
mod history;
mod life;
mod scenes;
mod shape;

use std::path::Path;
use std::process::Command;

use self::life::{Step, live_through};
use self::scenes::{KINDS, Kind};
use self::shape::Shape;
use crate::{Outcome, output_of, verdict};

const LIMIT: f64 = 20.0;
const ROUNDS: usize = 3;

/// The child's half of `measure`.
pub fn print_life(file: &Path, scene: &str, entities: usize) -> Outcome {
    let kind = KINDS.iter().find(|kind| kind.name == scene);
    let kind = kind.ok_or_else(|| format!("no scene is named {scene:?}"))?;
    println!(
        "{}",
        serde_json::to_string(&live_through(file, kind, entities))?
    );
    Ok(())
}

/// The quickest of a few rounds, for each step.
///
/// Each round is a process of its own. Otherwise small scenes would reuse the allocator's pages,
/// and only large ones would pay the system for theirs.
fn measure(kind: &Kind, entities: usize) -> Outcome<Vec<Step>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, kind.text(entities))?;
    let mut child = Command::new(std::env::current_exe()?);
    child
        .arg("life")
        .arg(file.path())
        .args([kind.name, &entities.to_string()]);
    let mut round = || -> Outcome<Vec<Step>> { Ok(serde_json::from_str(&output_of(&mut child)?)?) };
    let mut best = round()?;
    for _ in 1..ROUNDS {
        for (best, again) in best.iter_mut().zip(round()?) {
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

fn shapes() -> impl Iterator<Item = &'static Shape> {
    growth::SHAPES
        .iter()
        .chain(history::SHAPES)
        .chain(content::SHAPES)
}

/// The child's half of `run_growth`.
pub fn print_shape(name: &str, count: usize) -> Outcome {
    let shape = shapes().find(|shape| shape.name == name);
    let shape = shape.ok_or_else(|| format!("no shape is named {name:?}"))?;
    println!("{}", (shape.run)(count).as_secs_f64());
    Ok(())
}

/// The quickest of a few rounds at three counts, each round in a process of its own.
pub fn run_growth(filter: &str) -> Outcome {
    println!("| Shape | Largest count | ms, largest | Growth in time | Limit | Result |");
    println!("|---|--:|--:|--:|--:|---|");
    for shape in shapes().filter(|shape| shape.name.contains(filter)) {
        let mut seconds = [f64::INFINITY; 3];
        let counts = [shape.count / 10, shape.count, shape.count * 10];
        for (best, count) in seconds.iter_mut().zip(counts) {
            let mut child = Command::new(std::env::current_exe()?);
            child.args(["shape", shape.name, &count.to_string()]);
            for _ in 0..2 * ROUNDS {
                *best = best.min(output_of(&mut child)?.trim().parse()?);
            }
        }
        let growth = [seconds[1] / seconds[0], seconds[2] / seconds[1]];
        println!(
            "| {:<48} | {:>7} | {:>8.1} | {:>5.1}, {:>5.1} | {:>4} | {:<6} |",
            shape.name,
            counts[2],
            seconds[2] * 1e3,
            growth[0],
            growth[1],
            shape.limit,
            verdict(growth[0].max(growth[1]), shape.limit),
        );
    }
    Ok(())
}
