//! What the library costs apart from running time: memory, traffic, dependencies and the wait for a build.

mod build;
mod crates;
mod inspector;
mod memory;
mod traffic;

use std::path::Path;
use std::process::Command;

pub use build::clean_build;
pub use crates::crates;
pub use inspector::inspector;
pub use memory::memory;
pub use traffic::traffic;

use crate::output_of;

fn print_header() {
    println!("| Cost | Measured | At most | Result |\n|---|--:|--:|---|");
}

fn print_cost(name: &str, measured: f64, limit: f64) {
    let shown = (measured * 100.0).round() / 100.0;
    println!(
        "| {name} | {shown} | {limit} | {} |",
        crate::verdict(measured, limit)
    );
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("the benchmark is a folder of the repository")
}

fn cargo(folder: &Path) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(folder);
    command
}
