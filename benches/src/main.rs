//! The benchmark. Each subcommand prints Markdown tables.
//!
//! ```text
//! cargo run --release --manifest-path benches/Cargo.toml                   # races, memory and traffic
//! cargo run --release --manifest-path benches/Cargo.toml -- race spawn     # some rows
//! cargo run --release --manifest-path benches/Cargo.toml -- race --output run.json
//! cargo run --release --manifest-path benches/Cargo.toml -- chart run.json docs/images/benchmark.svg
//! cargo run --release --manifest-path benches/Cargo.toml -- scaling
//! cargo run --release --manifest-path benches/Cargo.toml -- growth
//! cargo run --release --manifest-path benches/Cargo.toml -- inspector
//! cargo run --release --manifest-path benches/Cargo.toml -- traffic
//! cargo run --release --manifest-path benches/Cargo.toml -- clean-build
//! cargo run --release --manifest-path benches/Cargo.toml -- crates
//! ```
//!
//! All timed work of a race runs under the function `timed`, so a profiler can leave the set-up
//! out:
//!
//! ```text
//! valgrind --tool=callgrind --trace-children=yes --toggle-collect='*timed*' \
//!     ecs-benches race get --ours --rounds 1
//! ```

#![deny(unsafe_code)]

mod components;
mod contenders;
mod costs;
mod heap;
mod races;
mod scaling;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process;

use clap::{Parser, Subcommand};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const ROUNDS: NonZeroUsize = NonZeroUsize::new(15).unwrap();

/// Measures ecs-scene beside its peers. With no command: every race, then the memory and the traffic.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Time the same work here and in hecs, sky_ecs, bevy_ecs, shipyard, bevy_replicon and a plain Vec
    Race {
        /// Only the rows whose name contains this
        #[arg(default_value = "")]
        filter: String,
        /// How many times each contender runs
        #[arg(long, default_value_t = ROUNDS)]
        rounds: NonZeroUsize,
        /// Leave the peers out, for a profiler
        #[arg(long)]
        ours: bool,
        /// Also write the results to this file, as JSON
        #[arg(long)]
        output: Option<PathBuf>,
    },
    /// Draw the results that `race --output` wrote, as an SVG file
    Chart { results: PathBuf, picture: PathBuf },
    /// Count the bytes of an entity and the allocations of an update
    Memory,
    /// Count the bytes that replication sends, here and in bevy_replicon
    Traffic,
    /// Time `Inspector::poll`, with no page open and with a busy one
    Inspector,
    /// Count the crates that ecs-scene brings with its default features
    Crates,
    /// Time a clean debug build of 100 components, here and on bevy_ecs with reflection
    CleanBuild {
        /// How many times each program is built
        #[arg(long, default_value = "3")]
        rounds: NonZeroUsize,
    },
    /// Show what ten times the scene costs in time and memory
    Scaling {
        /// Only the scenes whose name contains this
        #[arg(default_value = "")]
        filter: String,
        /// The most entities in a scene
        #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(100..))]
        largest: u32,
    },
    /// Show what ten times as many scenes, signals, snapshots, prefabs and the like cost
    Growth {
        /// Only the shapes whose name contains this
        #[arg(default_value = "")]
        filter: String,
    },
    /// One lane of one round of `race`, in a process of its own
    #[command(hide = true)]
    Lap {
        race: String,
        lane: usize,
        inputs: PathBuf,
    },
    /// One round of `growth`, in a process of its own
    #[command(hide = true)]
    Shape { name: String, count: usize },
    /// One round of `scaling`, in a process of its own
    #[command(hide = true)]
    Life {
        file: PathBuf,
        scene: String,
        entities: usize,
    },
}

fn verdict(measured: f64, limit: f64) -> &'static str {
    if measured <= limit { "met" } else { "MISSED" }
}

/// The value at a fraction of the way through the sorted samples.
fn quantile(samples: &[f64], fraction: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * fraction).round() as usize]
}

/// Runs a command that must succeed, and returns what it printed.
fn output_of(command: &mut process::Command) -> Outcome<String> {
    let output = command
        .output()
        .map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "{command:?} failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn run(command: Option<Command>) -> Outcome {
    match command {
        None => {
            races::run("", ROUNDS.get(), false, None)?;
            println!();
            costs::memory();
            println!();
            costs::traffic();
            Ok(())
        }
        Some(Command::Race {
            filter,
            rounds,
            ours,
            output,
        }) => races::run(&filter, rounds.get(), ours, output.as_deref()),
        Some(Command::Chart { results, picture }) => races::chart(&results, &picture),
        Some(Command::Lap { race, lane, inputs }) => races::print_lap(&race, lane, inputs),
        Some(Command::Memory) => {
            costs::memory();
            Ok(())
        }
        Some(Command::Traffic) => {
            costs::traffic();
            Ok(())
        }
        Some(Command::Inspector) => costs::inspector(),
        Some(Command::Crates) => costs::crates(),
        Some(Command::CleanBuild { rounds }) => costs::clean_build(rounds.get()),
        Some(Command::Scaling { filter, largest }) => scaling::run(&filter, largest as usize),
        Some(Command::Growth { filter }) => scaling::run_growth(&filter),
        Some(Command::Shape { name, count }) => scaling::print_shape(&name, count),
        Some(Command::Life {
            file,
            scene,
            entities,
        }) => scaling::print_life(&file, &scene, entities),
    }
}

fn main() {
    if let Err(error) = run(Arguments::parse().command) {
        eprintln!("error: {error}");
        process::exit(1);
    }
}
