//! Runs the examples, and finds the scenes to give them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, io};

use serde_json::Value;
use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const LEVEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/arcade/level.json");

static ARCADE: LazyLock<PathBuf> = LazyLock::new(|| build("arcade"));

/// Cargo tells a test where binaries are, but not examples, and `--test app` does not build them.
fn build(example: &str) -> PathBuf {
    let build = Command::new(env!("CARGO"))
        .args([
            "build",
            "--example",
            example,
            "--message-format=json-render-diagnostics",
        ])
        .current_dir(ROOT)
        .output()
        .unwrap();
    assert!(
        build.status.success(),
        "{}",
        String::from_utf8_lossy(&build.stderr)
    );
    String::from_utf8(build.stdout)
        .unwrap()
        .lines()
        .map(json)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .expect("cargo names the example's executable")
}

/// The example, with no colour settings inherited.
pub fn command() -> Command {
    let mut command = Command::new(&*ARCADE);
    command
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR")
        .env_remove("CLICOLOR_FORCE");
    command
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    /// Standard output, of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self.out
    }
}

pub fn arcade(args: &[&str]) -> Outcome {
    outcome(command().args(args))
}

/// Runs another example.
pub fn example(name: &str, args: &[&str]) -> Outcome {
    outcome(Command::new(build(name)).args(args))
}

fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    Outcome {
        code: output.status.code(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The save of a file that is loaded and not played.
#[track_caller]
pub fn resave(file: &str) -> String {
    arcade(&["run", file, "--ticks", "0", "--save", "-"]).ok()
}

#[track_caller]
pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// A scene of one entity, `Player`, with these components.
pub fn player(components: &str) -> String {
    format!("{{\"entities\": {{\"Player\": {{\"components\": {{\n{components}\n}}}}}}}}")
}

/// A temporary folder.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        let path = self.path(name);
        fs::write(&path, text).unwrap();
        path
    }
}

/// The folder of scenes written for babylonjsmarket, which is not part of this repository.
pub fn real_scene_folder() -> Option<PathBuf> {
    let folder = Path::new(ROOT).join("../shared/scenes");
    if folder.is_dir() {
        return Some(folder);
    }
    let in_ci = std::env::var("CI").is_ok_and(|value| value == "true");
    assert!(!in_ci, "CI=true, but there is no ../shared/scenes");
    // The harness swallows `eprintln!` from a test that passes, and this must be seen.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let notice = format!("{test}: skipped, as there is no ../shared/scenes\n");
    io::stderr().write_all(notice.as_bytes()).unwrap();
    None
}

/// The paths of those scenes that must load. Empty if the folder is absent.
pub fn real_scenes() -> Vec<String> {
    let Some(folder) = real_scene_folder() else {
        return Vec::new();
    };
    let mut paths: Vec<String> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path().to_str().unwrap().to_owned())
        .filter(|path| path.ends_with(".json") && !path.ends_with("refused-wrapped.json"))
        .collect();
    paths.sort();
    assert!(!paths.is_empty(), "../shared/scenes holds no scene");
    paths
}
