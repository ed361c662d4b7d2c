//! Runs the lanes in turn, checks that they agree, and prints the ratios.

use super::{Race, all};
use crate::{Outcome, quantile, verdict};

pub fn run(filter: &str, rounds: usize, only_ours: bool) -> Outcome {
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
    println!("Medians of {rounds} rounds; the spread is the middle half of the rounds' ratios.\n");
    print_line([
        "Work",
        "Contender",
        "ns each",
        "Ours / theirs",
        "Spread",
        "Target",
        "Result",
    ]);
    println!("|---|---|--:|--:|--:|--:|---|");
    for mut race in chosen {
        if only_ours {
            race.lanes.truncate(1);
        }
        report(&race, &measure(&race, rounds)?);
    }
    Ok(())
}

/// For each lane, the nanoseconds for a unit of work in each round.
fn measure(race: &Race, rounds: usize) -> Outcome<Vec<Vec<f64>>> {
    let expected = (race.lanes[0].lap)().check;
    let mut times = vec![Vec::new(); race.lanes.len()];
    let mut order: Vec<_> = (0..race.lanes.len()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..rounds {
        // No lane always inherits the heap and the caches of the same neighbour.
        random.shuffle(&mut order);
        for &nth in &order {
            let lane = &race.lanes[nth];
            let lap = (lane.lap)();
            if lap.check != expected {
                let (race, lane, check) = (&race.name, lane.name, lap.check);
                return Err(
                    format!("{race}: the result of {lane} is {check}, ours is {expected}").into(),
                );
            }
            times[nth].push(lap.time.as_secs_f64() * 1e9 / lap.units as f64);
        }
    }
    Ok(times)
}

fn report(race: &Race, times: &[Vec<f64>]) {
    let median = |samples| format!("{:.2}", quantile(samples, 0.5));
    let ours = &times[0];
    print_line([&race.name, "ours", &median(ours), "", "", "", ""]);
    for (lane, theirs) in race.lanes.iter().zip(times).skip(1) {
        let ratios: Vec<_> = ours
            .iter()
            .zip(theirs)
            .map(|(ours, theirs)| ours / theirs)
            .collect();
        let [low, ratio, high] = [0.25, 0.5, 0.75].map(|fraction| quantile(&ratios, fraction));
        let (target, result) = if !lane.is_rival {
            (String::new(), "")
        } else if race.within_noise && low <= race.target && race.target < ratio {
            (format!("{:.2}", race.target), "met, in noise")
        } else {
            (format!("{:.2}", race.target), verdict(ratio, race.target))
        };
        let spread = format!("{low:.2}-{high:.2}");
        print_line([
            "",
            lane.name,
            &median(theirs),
            &format!("{ratio:.2}"),
            &spread,
            &target,
            result,
        ]);
    }
}

fn print_line([work, lane, time, ratio, spread, target, result]: [&str; 7]) {
    println!(
        "| {work:<34} | {lane:<18} | {time:>8} | {ratio:>13} | {spread:>11} | {target:>6} | {result:<13} |"
    );
}
