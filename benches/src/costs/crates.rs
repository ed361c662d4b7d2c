use std::collections::BTreeSet;

use super::{cargo, output_of, print_cost, print_header, repository};
use crate::Outcome;

/// Counts what a user compiles: ecs-scene itself, macros and build dependencies included.
pub fn crates() -> Outcome {
    let arguments = [
        "tree",
        "--package",
        "ecs-scene",
        "--edges",
        "normal,build",
        "--prefix",
        "none",
    ];
    let tree = output_of(cargo(repository()).args(arguments))?;
    let crates: BTreeSet<_> = tree
        .lines()
        .filter_map(|line| line.split(" (").next())
        .collect();
    print_header();
    print_cost(
        "Crates that `ecs-scene` brings, itself included",
        crates.len() as f64,
        39.0,
    );
    println!("\n{}", Vec::from_iter(crates).join(", "));
    Ok(())
}
