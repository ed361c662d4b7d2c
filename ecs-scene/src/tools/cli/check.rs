//! `check`: loads each file into a world of its own, and reports what the load found.

use std::path::Path;

use ecs_core::World;
use ecs_core::reflect::Writer;

use super::args::Check;
use super::{Cli, Terminal};
use crate::diagnostic::{Diagnostic, Position, counted};
use crate::parse::Scene;

pub(super) fn check(cli: &Cli, args: &Check, terminal: &mut Terminal) {
    let mut json = Writer::new();
    json.begin_array();
    for file in &args.files {
        let scene = Scene::read(file);
        let unused = scene.as_ref().map(Scene::unused_keys).unwrap_or_default();
        let loaded = scene.and_then(|scene| cli.load(&scene, args.strict, &mut World::new()));
        let problems = match &loaded {
            Ok(instance) => instance.warnings(),
            Err(error) => {
                terminal.fail();
                error.diagnostics()
            }
        };
        let problems = &[problems, &unused].concat();
        if args.json {
            for problem in problems {
                json.element();
                write_problem(&mut json, problem);
            }
        } else {
            terminal.problems(problems);
            terminal.text(&verdict(file, problems));
        }
    }
    if args.json {
        json.end_array();
        terminal.json(&json.finish());
    }
}

fn verdict(file: &Path, problems: &[Diagnostic]) -> String {
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    let mut verdict = match errors {
        0 => format!("{}: ok", file.display()),
        _ => format!("{}: {}", file.display(), counted(errors, "error", "errors")),
    };
    if problems.len() > errors {
        verdict += &format!(
            ", {}",
            counted(problems.len() - errors, "warning", "warnings")
        );
    }
    verdict
}

fn write_problem(json: &mut Writer, problem: &Diagnostic) {
    json.begin_object();
    json.key("file");
    json.string(problem.file());
    if let Some(position) = problem.position() {
        write_position(json, position);
    }
    let severity = if problem.is_error() {
        "error"
    } else {
        "warning"
    };
    for (key, text) in [
        ("severity", Some(severity)),
        ("path", Some(problem.path())),
        ("message", Some(problem.message())),
        ("suggestion", problem.suggestion()),
        ("help", problem.help()),
    ] {
        if let Some(text) = text {
            json.key(key);
            json.string(text);
        }
    }
    if let Some(position) = problem.related() {
        json.key("related");
        json.begin_object();
        write_position(json, position);
        json.end_object();
    }
    json.end_object();
}

fn write_position(json: &mut Writer, position: Position) {
    json.key("line");
    json.unsigned(position.line as u64);
    json.key("column");
    json.unsigned(position.column as u64);
}
