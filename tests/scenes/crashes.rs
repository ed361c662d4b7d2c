//! Saves that are killed or refused half way. Each test runs itself again as the saving process.

#![cfg(unix)]

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io, thread};

use ecs_scene::prelude::*;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::*;

/// Tells a test that it is the child, and where to save.
const TARGET: &str = "ECS_TEST_SAVE_TO";

const TEXT_BYTES: usize = 2 << 20;

fn target() -> Option<PathBuf> {
    env::var_os(TARGET).map(PathBuf::from)
}

/// Makes `command`, which starts this program, run only the calling test and save to `path`.
fn as_child<'c>(command: &'c mut Command, path: &Path) -> &'c mut Command {
    let test = thread::current().name().unwrap().to_owned();
    command.args(["--exact", &test]).env(TARGET, path)
}

fn large_world() -> World {
    let mut world = World::new();
    let text = "x".repeat(TEXT_BYTES);
    world
        .create_entity("Diary")
        .unwrap()
        .add(NoteComponent { text });
    world
}

fn sizes_in(folder: &Path) -> Vec<(String, Option<u64>)> {
    let size = |name: &str| Some(fs::metadata(folder.join(name)).ok()?.len());
    let names = files_in(folder).into_iter();
    names.map(|name| (name.clone(), size(&name))).collect()
}

/// Kills a process that saves in a loop, 100 times. Says after which kill the file did not load.
fn first_loss(save: fn(&World, &Path)) -> Option<usize> {
    let world = large_world();
    if let Some(path) = target() {
        // It ends by itself if the test has died and its folder is gone.
        for _ in 0..10_000 {
            save(&world, &path);
        }
        std::process::exit(1);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.json");
    world.save(&path).unwrap();
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for kill in 0..100 {
        let at_rest = sizes_in(folder.path());
        let mut command = Command::new(env::current_exe().unwrap());
        let mut child = as_child(&mut command, &path)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        // Making the text takes far longer than writing it, so wait for the disk to be touched.
        while sizes_in(folder.path()) == at_rest {
            assert_eq!(child.try_wait().unwrap(), None, "the child has stopped");
        }
        let longest = 1 << (random.next_u32() % 16);
        thread::sleep(Duration::from_micros(random.next_u64() % longest));
        child.kill().unwrap();
        child.wait().unwrap();

        let mut restored = World::new();
        if restored.restore(&path).is_err() {
            return Some(kill);
        }
        assert_eq!(
            get::<NoteComponent>(&restored, "Diary").text.len(),
            TEXT_BYTES
        );
    }
    world.save(&path).unwrap();
    let mut left = sizes_in(folder.path());
    left.retain(|(_, size)| *size != Some(0));
    assert_eq!(left.len(), 1, "killed saves still take space: {left:?}");
    None
}

#[test]
fn a_save_survives_a_hundred_kills() {
    assert_eq!(first_loss(|world, path| world.save(path).unwrap()), None);
}

#[test]
fn a_background_save_survives_a_hundred_kills() {
    let loss = first_loss(|world, path| world.save_in_background(path).unwrap().wait().unwrap());
    assert_eq!(loss, None);
}

#[test]
fn a_plain_write_does_not_survive_the_same_kills() {
    let loss = first_loss(|world, path| fs::write(path, world.to_json().unwrap()).unwrap());
    assert!(loss.is_some());
}

/// Runs the child that `prepare` gives for the folder, whose save must fail with `kind`.
fn assert_old_file_stays(kind: io::ErrorKind, prepare: fn(&Path) -> Command) {
    if let Some(path) = target() {
        let error = large_world().save(path).unwrap_err();
        assert_eq!(error.kind(), SceneErrorKind::Io(kind));
        return assert_says(&error, "save.json");
    }
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("saves");
    let path = folder.join("save.json");
    fs::create_dir(&folder).unwrap();
    fs::write(&path, "old").unwrap();
    let output = as_child(&mut prepare(&folder), &path).output().unwrap();
    set_mode(&folder, 0o755);
    assert_says(&String::from_utf8_lossy(&output.stdout), "ok. 1 passed");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(files_in(&folder), ["save.json"]);
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// A limit on file size fails a write half way as a full disk does, and needs no privilege.
#[test]
fn running_out_of_space_is_an_error_and_leaves_the_old_file() {
    assert_old_file_stays(io::ErrorKind::FileTooLarge, |_| {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"trap '' XFSZ; ulimit -f 64; exec "$0" "$@""#]);
        shell.arg(env::current_exe().unwrap());
        shell
    });
}

#[test]
fn an_unwritable_folder_is_an_error_and_leaves_the_old_file() {
    assert_old_file_stays(io::ErrorKind::PermissionDenied, |folder| {
        set_mode(&folder.join("save.json"), 0o666);
        set_mode(folder, 0o555);
        unprivileged(folder)
    });
}

#[test]
fn a_file_that_only_others_may_write_is_an_error_and_stays() {
    assert_old_file_stays(io::ErrorKind::PermissionDenied, |folder| {
        set_mode(&folder.join("save.json"), 0o464);
        set_mode(folder, 0o777);
        unprivileged(folder)
    });
}

/// This program, run by a user whom permissions bind.
fn unprivileged(folder: &Path) -> Command {
    const NOBODY: u32 = 65534;
    let program = env::current_exe().unwrap();
    if fs::metadata(folder).unwrap().uid() != 0 {
        return Command::new(program);
    }
    // Root may write anywhere. Another user needs a copy of the program that it can reach.
    let copy = folder.with_file_name("program");
    let copied = Command::new("cp").arg(program).arg(&copy).status();
    assert!(copied.unwrap().success());
    set_mode(&copy, 0o755);
    set_mode(folder.parent().unwrap(), 0o755);
    let mut command = Command::new(copy);
    command.uid(NOBODY).gid(NOBODY);
    command
}
