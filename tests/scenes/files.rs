//! What a save does to the file system.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::PathBuf;

use ecs_scene::prelude::*;
use tempfile::TempDir;

use crate::support::*;

fn setup() -> (TempDir, PathBuf, World) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.json");
    fs::write(&path, "old").unwrap();
    (folder, path, load(&player(r#""Health": {}"#)).0)
}

#[test]
fn a_save_replaces_the_file_and_leaves_nothing_else() {
    let (folder, path, world) = setup();
    world.save(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), world.to_json().unwrap());
    assert_eq!(files_in(folder.path()), ["save.json"]);
}

#[test]
fn a_file_name_may_be_as_long_as_the_file_system_allows() {
    let (folder, _, world) = setup();
    let path = folder.path().join("x".repeat(255));
    world.save(&path).unwrap();
    assert_eq!(World::new().restore(&path).unwrap().entities().len(), 1);
}

#[derive(Component, Default)]
struct GridComponent {
    cells: HashMap<(u8, u8), u8>,
}

#[test]
fn a_value_that_cannot_be_saved_is_named_and_the_old_file_stays() {
    let (_folder, path, mut world) = setup();
    let cells = HashMap::from([((1, 2), 3)]);
    world
        .create_entity("Map")
        .unwrap()
        .add(GridComponent { cells });
    let error = world.save(&path).unwrap_err();
    assert_eq!(error.kind(), SceneErrorKind::Unsavable);
    assert_eq!(only(&error).path(), "Map.Grid.cells");
    assert_says(&error, "save.json");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
}

#[test]
fn a_missing_folder_or_a_folder_as_the_file_is_an_error() {
    let (folder, _, world) = setup();
    for path in [
        folder.path().join("none/save.json"),
        folder.path().to_owned(),
    ] {
        assert_says(&world.save(&path).unwrap_err(), path.to_str().unwrap());
    }
    assert_eq!(files_in(folder.path()), ["save.json"]);
}

#[test]
fn a_save_deletes_abandoned_temporary_files_but_not_those_being_written() {
    let (folder, path, world) = setup();
    let [abandoned, in_use] = [".ecs-save-0-0.tmp", ".ecs-save-0-1.tmp"];
    for temp in [abandoned, in_use] {
        fs::write(folder.path().join(temp), "{").unwrap();
    }
    let writer = File::open(folder.path().join(in_use)).unwrap();
    writer.lock().unwrap();
    world.save(&path).unwrap();
    assert_eq!(files_in(folder.path()), [in_use, "save.json"]);
}

#[test]
fn saves_from_several_threads_to_one_file_all_succeed() {
    let (folder, path, world) = setup();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..10 {
                    world.save(&path).unwrap();
                    Scene::read(&path).unwrap();
                }
            });
        }
    });
    assert_eq!(files_in(folder.path()), ["save.json"]);
}

#[test]
fn a_save_over_a_read_only_file_fails_and_leaves_it() {
    let (folder, path, world) = setup();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let error = world.save(&path).unwrap_err();
    assert_eq!(
        error.kind(),
        SceneErrorKind::Io(std::io::ErrorKind::PermissionDenied)
    );
    assert_says(&error, "read-only");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(files_in(folder.path()), ["save.json"]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::Command;

    use super::*;

    fn mode(path: &PathBuf) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn a_save_keeps_the_permissions_and_a_new_file_gets_the_usual_ones() {
        let (folder, path, world) = setup();
        let new = folder.path().join("new.json");
        world.save(&new).unwrap();
        assert_eq!(mode(&new), mode(&path));
        for kept in [0o600, 0o644, 0o666, 0o640] {
            fs::set_permissions(&path, fs::Permissions::from_mode(kept)).unwrap();
            world.save(&path).unwrap();
            assert_eq!(mode(&path), kept);
        }
    }

    #[test]
    fn a_save_goes_through_links_to_their_target_even_if_that_is_missing() {
        let (folder, path, world) = setup();
        fs::create_dir(folder.path().join("links")).unwrap();
        let [first, second] = ["links/first", "second"].map(|it| folder.path().join(it));
        symlink("../second", &first).unwrap();
        symlink("save.json", &second).unwrap();
        for _ in ["present", "missing"] {
            world.save(&first).unwrap();
            assert!(first.is_symlink() && second.is_symlink());
            assert_eq!(fs::read_to_string(&path).unwrap(), world.to_json().unwrap());
            fs::remove_file(&path).unwrap();
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_save_keeps_the_acl_or_the_lack_of_one() {
        use rustix::fs::{XattrFlags, getxattr, setxattr};

        const ACCESS: &str = "system.posix_acl_access";
        // The owner and user 1234 may read and write; the group and others may not.
        let mut acl = 2_u32.to_le_bytes().to_vec();
        for (tag, rights, id) in [
            (1, 6, !0),
            (2, 6, 1234),
            (4, 0, !0),
            (16, 6, !0),
            (32, 0, !0),
        ] {
            acl.extend([tag, 0, rights, 0]);
            acl.extend(u32::to_le_bytes(id));
        }
        let (folder, path, world) = setup();
        let acl_after_save = || {
            world.save(&path).unwrap();
            let mut found = [0; 100];
            getxattr(&path, ACCESS, &mut found).map(|length| found[..length].to_vec())
        };
        let flags = XattrFlags::empty();
        setxattr(folder.path(), "system.posix_acl_default", &acl, flags).unwrap();
        assert_eq!(acl_after_save(), Err(rustix::io::Errno::NODATA));

        rustix::fs::removexattr(folder.path(), "system.posix_acl_default").unwrap();
        setxattr(&path, ACCESS, &acl, flags).unwrap();
        assert_eq!(acl_after_save(), Ok(acl));
    }

    #[test]
    fn a_device_is_refused_unread() {
        let error = Scene::read("/dev/zero").unwrap_err();
        assert_says(&error, "/dev/zero");
        assert_says(&error, "this is a device");
    }

    #[test]
    fn a_loop_of_links_is_an_error() {
        let (folder, _, world) = setup();
        let link = folder.path().join("loop");
        symlink("loop", &link).unwrap();
        assert_says(&world.save(&link).unwrap_err(), "symbolic links");
    }

    #[test]
    fn a_pipe_is_written_to_and_not_replaced() {
        let (folder, _, world) = setup();
        let pipe = folder.path().join("pipe");
        assert!(
            Command::new("mkfifo")
                .arg(&pipe)
                .status()
                .unwrap()
                .success()
        );
        let reader = std::thread::spawn({
            let pipe = pipe.clone();
            || fs::read_to_string(pipe).unwrap()
        });
        world.save(&pipe).unwrap();
        assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), world.to_json().unwrap());
    }
}
