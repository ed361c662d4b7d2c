//! Runs the lanes in turn, checks that they agree, and works out the ratios.

mod chart;
mod process;
mod results;

use std::fs;
use std::path::Path;

pub use chart::chart;
pub(super) use process::input;
pub use process::print_lap;
use process::run_lap;
use results::{Comparison, Results, Row, print_header};

use super::{Lane, Race, all};
use crate::{Outcome, quantile, verdict};

pub fn run(filter: &str, rounds: usize, only_ours: bool, output: Option<&Path>) -> Outcome {
    let (chosen, others): (Vec<_>, Vec<_>) = all()
        .into_iter()
        .partition(|race| race.name.contains(filter));
    if chosen.is_empty() {
        let names: Vec<_> = others.into_iter().map(|race| race.name).collect();
        return Err(format!(
            "no row's name contains {filter:?}; the rows are:\n{}",
            names.join("\n")
        )
        .into());
    }
    let inputs = tempfile::tempdir()?;
    let mut results = Results {
        rounds,
        rows: Vec::new(),
    };
    print_header(rounds);
    for mut race in chosen {
        if only_ours {
            race.lanes.truncate(1);
        }
        let row = summarize(&race, &measure(&race, rounds, inputs.path())?);
        row.print();
        results.rows.push(row);
        // After every row, so that a wrong path shows early and a run that is cut short is kept.
        if let Some(path) = output {
            fs::write(path, serde_json::to_string_pretty(&results)?)
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        }
    }
    Ok(())
}

/// For each lane, the nanoseconds for a unit of work in each round.
fn measure(race: &Race, rounds: usize, inputs: &Path) -> Outcome<Vec<Vec<f64>>> {
    let mut expected = None;
    let mut times = vec![Vec::new(); race.lanes.len()];
    let mut order: Vec<_> = (0..race.lanes.len()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    // Round 0 writes the inputs, and does not count.
    for round in 0..=rounds {
        for &nth in &order {
            let lap = run_lap(&race.name, nth, inputs)?;
            let expected = *expected.get_or_insert(lap.check);
            if lap.check != expected {
                let (race, lane, check) = (&race.name, race.lanes[nth].name, lap.check);
                return Err(
                    format!("{race}: the result of {lane} is {check}, ours is {expected}").into(),
                );
            }
            if round > 0 {
                times[nth].push(lap.time.as_secs_f64() * 1e9 / lap.units as f64);
            }
        }
        // No lane always follows the same neighbour.
        random.shuffle(&mut order);
    }
    Ok(times)
}

fn summarize(race: &Race, times: &[Vec<f64>]) -> Row {
    let ours = &times[0];
    let compare = |(lane, theirs): (&Lane, &Vec<f64>)| {
        let ratios: Vec<_> = ours
            .iter()
            .zip(theirs)
            .map(|(ours, theirs)| ours / theirs)
            .collect();
        let [low, ratio, high] = [0.25, 0.5, 0.75].map(|fraction| quantile(&ratios, fraction));
        let target = lane.is_rival.then_some(race.target);
        let judge = |target| {
            if race.within_noise && low <= target && target < ratio {
                "met, in noise"
            } else {
                verdict(ratio, target)
            }
        };
        Comparison {
            contender: lane.name.into(),
            nanoseconds: quantile(theirs, 0.5),
            ratio,
            spread: [low, high],
            target,
            verdict: target.map(judge).map(String::from),
        }
    };
    Row {
        work: race.name.clone(),
        nanoseconds: quantile(ours, 0.5),
        others: race.lanes.iter().zip(times).skip(1).map(compare).collect(),
    }
}
