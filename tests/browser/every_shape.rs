//! A game for the browser tests, with the kinds of value that `towers` has no use for.

#[path = "../inspect/types.rs"]
mod types;

fn main() -> std::process::ExitCode {
    ecs_scene::cli()
}
