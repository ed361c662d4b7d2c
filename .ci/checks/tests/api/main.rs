//! A program written against the released API still compiles.
//!
//! `released.txt` lists that API, one fact a line, and each fact must still hold. A change that is
//! compatible but rewords a line, such as a looser bound, edits that line. At a release, replace
//! the file with the listing that a run leaves in `target/api/current.txt`.

mod listing;
mod signature;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

/// A new name here could clash with a user's other glob import, or bind us to more internals.
const CLOSED_MODULES: [&str; 3] = [
    "ecs_core::prelude::",
    "ecs_scene::prelude::",
    "ecs_core::format::",
];

const RELEASED: &str = include_str!("released.txt");

/// The listing of the workspace, or of the checkout that `API_OF` names.
fn current() -> String {
    let root = env::var_os("API_OF").map_or("../..".into(), PathBuf::from);
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("api");
    let rustdoc = Command::new(env!("CARGO"))
        .args("doc --quiet --locked --no-deps --all-features -p ecs-core -p ecs-scene".split(' '))
        // rustdoc's JSON is unstable. The variable makes cargo rebuild, hence a target of its own.
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTDOCFLAGS", "-Zunstable-options --output-format json")
        .env("CARGO_TARGET_DIR", &target)
        .current_dir(&root)
        .status();
    assert!(rustdoc.unwrap().success());
    let mut lines = BTreeSet::new();
    for name in ["ecs_core", "ecs_scene"] {
        let json = fs::read(target.join(format!("doc/{name}.json"))).unwrap();
        listing::add(&serde_json::from_slice(&json).unwrap(), &mut lines);
    }
    let metadata = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(root)
        .output();
    let metadata: Value = serde_json::from_slice(&metadata.unwrap().stdout).unwrap();
    for package in signature::list(&metadata["packages"]) {
        for feature in package["features"].as_object().unwrap().keys() {
            if package["publish"].is_null() {
                lines.insert(format!(
                    "{} feature {feature}",
                    signature::text(&package["name"])
                ));
            }
        }
    }
    let listing = Vec::from_iter(lines).join("\n") + "\n";
    fs::write(target.join("current.txt"), &listing).unwrap();
    listing
}

fn breaks(released: &str, current: &str) -> Vec<String> {
    let [old, new] = [released, current].map(|it| BTreeSet::from_iter(it.lines()));
    let is_closed = |line: &&&str| CLOSED_MODULES.iter().any(|it| line.starts_with(it));
    let not_exported = |line: &&&str| {
        let name = line
            .strip_prefix("ecs_core::")
            .filter(|it| !it.contains("::"));
        name.is_some_and(|name| !new.contains(&*format!("ecs_scene::{name}")))
    };
    let gone = old.difference(&new).map(|it| format!("gone: {it}"));
    let added = new.difference(&old).filter(is_closed);
    let missing = new.iter().filter(not_exported);
    gone.chain(added.map(|it| format!("new in a closed module: {it}")))
        .chain(missing.map(|it| format!("not re-exported by ecs-scene: {it}")))
        .collect()
}

#[test]
fn the_released_api_still_holds() {
    let breaks = breaks(RELEASED, &current());
    assert!(breaks.is_empty(), "\n{}", breaks.join("\n"));
}

#[test]
fn a_lost_fact_a_new_prelude_name_and_a_missing_re_export_are_breaks() {
    let added = |lines: &str| breaks(RELEASED, &format!("{RELEASED}{lines}")).len();
    assert_eq!(added("ecs_core::New struct\necs_scene::New struct"), 0);
    assert_eq!(added("ecs_core::New struct"), 1);
    assert_eq!(added("ecs_scene::prelude::New struct"), 1);
    assert_eq!(added("ecs_core::format::New struct"), 1);
    let unsendable = RELEASED.replace("World: impl Send for World\n", "");
    assert_eq!(breaks(RELEASED, &unsendable).len(), 1);
}
