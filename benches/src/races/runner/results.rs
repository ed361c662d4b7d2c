//! What a run found, as it is printed, written to a file and drawn.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Results {
    pub rounds: usize,
    pub rows: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Row {
    pub work: String,
    pub nanoseconds: f64,
    pub others: Vec<Comparison>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Comparison {
    pub contender: String,
    pub nanoseconds: f64,
    /// The median of our time over theirs in each round.
    pub ratio: f64,
    /// The bounds of the middle half of those ratios.
    pub spread: [f64; 2],
    pub target: Option<f64>,
    pub verdict: Option<String>,
}

pub(super) fn print_header(rounds: usize) {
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
}

impl Row {
    pub fn print(&self) {
        print_line([&self.work, "ours", &shown(self.nanoseconds), "", "", "", ""]);
        for other in &self.others {
            print_line([
                "",
                &other.contender,
                &shown(other.nanoseconds),
                &shown(other.ratio),
                &other.spread.map(shown).join("-"),
                &other.target.map(shown).unwrap_or_default(),
                other.verdict.as_deref().unwrap_or_default(),
            ]);
        }
    }
}

/// Two decimals would show the smallest ratios as zero.
fn shown(figure: f64) -> String {
    let decimals = if figure < 0.01 { 4 } else { 2 };
    format!("{figure:.decimals$}")
}

fn print_line([work, lane, time, ratio, spread, target, result]: [&str; 7]) {
    println!(
        "| {work:<34} | {lane:<19} | {time:>8} | {ratio:>13} | {spread:>11} | {target:>6} | {result:<13} |"
    );
}
