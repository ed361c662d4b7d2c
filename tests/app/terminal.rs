//! What all commands share: help, colour, pipes and exit statuses.

use std::process::Output;
use std::{fs, io};

use crate::support::{Folder, LEVEL, arcade, assert_has, command, json, player};

#[test]
fn help_lists_the_commands_and_their_flags() {
    let help = arcade(&["--help"]).ok();
    for part in ["Usage: arcade", "check", "components", "schema", "run"] {
        assert_has(&help, part);
    }
    let help = arcade(&["run", "--help"]).ok();
    for part in ["--ticks <N>", "--save <OUT>", "--trace", "--watch"] {
        assert_has(&help, part);
    }
}

#[test]
fn wrong_arguments_exit_with_2_and_are_named() {
    for (args, named) in [
        (&["chekc"][..], "chekc"),
        (&["check"], "<FILE>"),
        (&["run", LEVEL, "--ticks", "many"], "many"),
    ] {
        let outcome = arcade(args);
        assert_eq!((outcome.code, outcome.out.as_str()), (Some(2), ""));
        assert_has(&outcome.err, named);
    }
}

#[test]
fn a_pipe_gets_no_colour_unless_it_is_forced() {
    let folder = Folder::new();
    let file = folder.write("bad.json", &player(r#""Health": {"hp": true}"#));
    assert!(!arcade(&["check", &file]).err.contains('\x1b'));

    let forced = command()
        .args(["check", &file])
        .env("CLICOLOR_FORCE", "1")
        .output()
        .unwrap();
    assert!(forced.stderr.contains(&0x1b));
}

#[test]
fn control_characters_in_a_name_are_printed_escaped() {
    let folder = Folder::new();
    let scene = r#"{"entities": {"\u001b[2J\u009b": {"components": {"Health": {}}}}}"#;
    let out = arcade(&["run", &folder.write("odd.json", scene), "--trace"]).ok();
    assert_has(&out, r"\u{1b}[2J\u{9b} has 10 of 10 hp");
    assert!(!out.contains(['\x1b', '\u{9b}']));
}

fn with_closed_stdout(args: &[&str]) -> Output {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    command().args(args).stdout(writer).output().unwrap()
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    for args in [
        &["--help"][..],
        &["check", LEVEL],
        &["components"],
        &["schema"],
        &["run", LEVEL, "--save", "-"],
        &["run", LEVEL, "--trace", "--watch"],
    ] {
        let output = with_closed_stdout(args);
        let err = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), &*err), (Some(0), ""), "{args:?}");
    }
}

#[test]
fn a_closed_pipe_loses_neither_a_save_nor_a_failure() {
    let folder = Folder::new();
    let out = folder.path("out.json");
    with_closed_stdout(&["run", LEVEL, "--trace", "--save", &out]);
    let expected = arcade(&["run", LEVEL, "--save", "-"]).ok();
    assert_eq!(json(&fs::read_to_string(out).unwrap()), json(&expected));

    let output = with_closed_stdout(&["check", LEVEL, &folder.path("missing.json")]);
    assert_eq!(output.status.code(), Some(1));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_behind_standard_output_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = command()
        .args(["run", LEVEL, "--save", "-"])
        .stdout(full)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        "cannot write to standard output",
    );
}
