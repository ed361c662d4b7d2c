//! One lap in a process of its own.
//!
//! Within one process, a lap would reuse the pages that the last one freed, and never pay the
//! system for its memory as a program does.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use crate::races::{Lap, all};
use crate::{Outcome, output_of};

static INPUTS: OnceLock<PathBuf> = OnceLock::new();

/// A file that the laps of a run share. It is written in the round that does not count, so the
/// work of making it leaves nothing in the heap of those that do.
pub(in crate::races) fn input<T: AsRef<[u8]>>(name: &str, contents: impl FnOnce() -> T) -> PathBuf {
    let path = INPUTS.get().expect("only a lap has inputs").join(name);
    if !path.exists() {
        fs::write(&path, contents()).unwrap();
    }
    path
}

pub(super) fn run_lap(race: &str, lane: usize, inputs: &Path) -> Outcome<Lap> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["lap", race, &lane.to_string()]).arg(inputs);
    Ok(serde_json::from_str(&output_of(&mut command)?)?)
}

/// The other end of `run_lap`.
pub fn print_lap(race: &str, lane: usize, inputs: PathBuf) -> Outcome {
    INPUTS.get_or_init(|| inputs);
    let races = all();
    let found = races.iter().find(|each| each.name == race);
    let found = found.and_then(|race| race.lanes.get(lane));
    let found = found.ok_or_else(|| format!("no row {race:?} has a lane {lane}"))?;
    println!("{}", serde_json::to_string(&(found.lap)())?);
    Ok(())
}
