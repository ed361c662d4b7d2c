//! A real file, edited under a `SceneWatcher`.

use std::fs::{self, File};
use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use ecs_scene::SceneWatcher;
use ecs_scene::prelude::*;

use crate::support::{Folder, assert_has, player};

#[derive(Component, Default)]
struct FuelComponent {
    left: u32,
    tank: u32,
}

fn level(tank: u32) -> String {
    player(&format!(r#""Fuel": {{"left": 5, "tank": {tank}}}"#))
}

struct Game {
    world: World,
    instance: SceneInstance,
    watcher: SceneWatcher,
}

impl Game {
    fn open(path: &str) -> Self {
        let mut world = World::new();
        let instance = world.load_scene(path).unwrap();
        let mut game = Self {
            world,
            instance,
            watcher: SceneWatcher::new(path).unwrap(),
        };
        // Past the watcher's first look at the file, only a change can wake it.
        game.assert_no_news();
        game
    }

    fn fuel(&mut self) -> &mut FuelComponent {
        self.world
            .get_mut::<FuelComponent>(self.instance.entities()[0])
            .unwrap()
    }

    fn poll(&mut self) -> Option<Result<(), SceneError>> {
        sleep(Duration::from_millis(10));
        self.watcher.poll(&mut self.world, &mut self.instance)
    }

    /// The limit is there only so that a broken watcher fails rather than hangs.
    #[track_caller]
    fn news(&mut self) -> Result<(), SceneError> {
        (0..6000)
            .find_map(|_| self.poll())
            .expect("the edit was never noticed")
    }

    /// A stalled test may be seen between two steps of one save, so errors on the way are fine.
    #[track_caller]
    fn assert_tank_becomes(&mut self, tank: u32) {
        while self.news().is_err() {}
        assert_eq!(self.fuel().tank, tank);
    }

    #[track_caller]
    fn assert_no_news(&mut self) {
        let news = (0..30).find_map(|_| self.poll());
        assert!(news.is_none(), "{news:?}");
    }
}

#[test]
fn an_edit_in_place_is_applied_once_and_keeps_the_games_state() {
    let folder = Folder::new();
    let mut game = Game::open(&folder.write("level.json", &level(10)));
    game.fuel().left = 2;

    folder.write("level.json", &level(20));
    game.assert_tank_becomes(20);
    assert_eq!(game.fuel().left, 2);
    game.assert_no_news();
}

#[test]
fn saves_by_renaming_are_followed_again_and_again() {
    let folder = Folder::new();
    let path = folder.write("level.json", &level(10));
    let mut game = Game::open(&path);
    for tank in [20, 30] {
        fs::rename(folder.write("level.json.new", &level(tank)), &path).unwrap();
        game.assert_tank_becomes(tank);
    }
    fs::rename(&path, folder.path("level.json~")).unwrap();
    folder.write("level.json", &level(40));
    game.assert_tank_becomes(40);
}

#[test]
fn a_save_in_several_writes_is_applied_whole_however_slow() {
    let folder = Folder::new();
    let path = folder.write("level.json", &level(10));
    let mut game = Game::open(&path);

    let text = level(20);
    let mut file = File::create(&path).unwrap();
    file.write_all(&text.as_bytes()[..30]).unwrap();
    game.news().unwrap_err();
    assert_eq!(game.fuel().tank, 10);
    for piece in text.as_bytes()[30..].chunks(8) {
        file.write_all(piece).unwrap();
    }
    game.assert_tank_becomes(20);
}

#[test]
fn a_broken_edit_changes_nothing_and_undoing_it_is_news() {
    let folder = Folder::new();
    let path = folder.write("level.json", &level(10));
    let mut game = Game::open(&path);
    let before = game.world.to_json().unwrap();

    let broken = player(r#""Fuel": {"left": 1, "tank": -1}"#);
    fs::rename(folder.write("new", &broken), &path).unwrap();
    assert_has(&game.news().unwrap_err().to_string(), "Player.Fuel.tank");
    assert_eq!(game.world.to_json().unwrap(), before);

    folder.write("level.json", &level(10));
    game.assert_tank_becomes(10);
}

#[test]
fn other_files_and_saves_that_change_nothing_are_no_news() {
    let folder = Folder::new();
    let mut game = Game::open(&folder.write("level.json", &level(10)));
    folder.write("other.json", &level(20));
    folder.write("level.json", &level(10));
    game.assert_no_news();
}

#[test]
fn an_edit_between_the_load_and_the_watch_is_not_missed() {
    let folder = Folder::new();
    let path = folder.write("level.json", &level(10));
    let mut world = World::new();
    let instance = world.load_scene(&path).unwrap();
    folder.write("level.json", &level(20));
    let watcher = SceneWatcher::new(&path).unwrap();
    Game {
        world,
        instance,
        watcher,
    }
    .assert_tank_becomes(20);
}

#[test]
fn a_folder_that_goes_is_reported_once_and_followed_when_it_returns() {
    let folder = Folder::new();
    fs::create_dir(folder.path("levels")).unwrap();
    let mut game = Game::open(&folder.write("levels/one.json", &level(10)));

    fs::remove_dir_all(folder.path("levels")).unwrap();
    assert_has(&game.news().unwrap_err().to_string(), "one.json");
    game.assert_no_news();

    fs::create_dir(folder.path("levels")).unwrap();
    folder.write("levels/one.json", &level(20));
    game.assert_tank_becomes(20);
}

#[test]
#[cfg(unix)]
fn an_edit_of_a_links_target_is_applied() {
    let (assets, links) = (Folder::new(), Folder::new());
    let link = links.path("level.json");
    std::os::unix::fs::symlink(assets.write("real.json", &level(10)), &link).unwrap();
    let mut game = Game::open(&link);
    assets.write("real.json", &level(20));
    game.assert_tank_becomes(20);
}

#[test]
fn edits_are_followed_after_a_folder_further_up_is_replaced() {
    let folder = Folder::new();
    for version in ["game", "next"] {
        fs::create_dir_all(folder.path(&format!("{version}/levels"))).unwrap();
    }
    let mut game = Game::open(&folder.write("game/levels/one.json", &level(10)));
    folder.write("next/levels/one.json", &level(20));

    fs::rename(folder.path("game"), folder.path("old")).unwrap();
    fs::rename(folder.path("next"), folder.path("game")).unwrap();
    game.assert_tank_becomes(20);
    folder.write("game/levels/one.json", &level(30));
    game.assert_tank_becomes(30);
}

#[test]
#[cfg(unix)]
fn a_linked_folder_is_followed_when_it_is_pointed_elsewhere() {
    let (first, second, links) = (Folder::new(), Folder::new(), Folder::new());
    first.write("level.json", &level(10));
    second.write("level.json", &level(20));
    std::os::unix::fs::symlink(first.path(""), links.path("current")).unwrap();
    let mut game = Game::open(&links.path("current/level.json"));

    std::os::unix::fs::symlink(second.path(""), links.path("new")).unwrap();
    fs::rename(links.path("new"), links.path("current")).unwrap();
    game.assert_tank_becomes(20);
}

#[test]
#[cfg(unix)]
fn an_edit_that_keeps_the_length_and_the_time_is_applied() {
    let folder = Folder::new();
    let path = folder.write("level.json", &level(10));
    let mut game = Game::open(&path);
    let time = fs::metadata(&path).unwrap().modified().unwrap();
    folder.write("level.json", &level(20));
    File::open(&path).unwrap().set_modified(time).unwrap();
    game.assert_tank_becomes(20);
}

#[test]
fn one_poll_long_after_an_edit_applies_it() {
    let folder = Folder::new();
    let mut game = Game::open(&folder.write("level.json", &level(10)));
    folder.write("level.json", &level(20));
    sleep(Duration::from_millis(300));
    game.poll().unwrap().unwrap();
    assert_eq!(game.fuel().tank, 20);
}

#[test]
fn the_file_is_read_with_the_instances_size_limit_unless_the_watcher_has_one() {
    let folder = Folder::new();
    let path = folder.write("level.json", &level(10));
    let mut game = Game::open(&path);
    game.world.unload(&game.instance);
    let small = SceneLoader::new().max_file_size(200);
    game.instance = small.load(&path, &mut game.world).unwrap();

    let long = level(20) + &" ".repeat(200);
    fs::rename(folder.write("new", &long), &path).unwrap();
    assert_eq!(game.news().unwrap_err().kind(), SceneErrorKind::TooLarge);
    game.watcher = SceneWatcher::new(&path).unwrap().loader(SceneLoader::new());
    game.assert_tank_becomes(20);
}

#[test]
fn a_folder_that_does_not_exist_cannot_be_watched() {
    let error = SceneWatcher::new(Folder::new().path("no/level.json")).unwrap_err();
    assert_eq!(
        error.kind(),
        SceneErrorKind::Io(std::io::ErrorKind::NotFound)
    );
}

#[test]
fn an_included_file_is_followed_from_before_it_exists() {
    let folder = Folder::new();
    let car = |tank: u32| {
        format!(
            r#"{{"formatVersion": 2, "prefabs": {{"Car": {{"components": {{"Fuel": {{"tank": {tank}}}}}}}}}}}"#
        )
    };
    let level = |file: &str| {
        format!(
            r#"{{"formatVersion": 2, "include": ["{file}"], "entities": {{"A": {{"prefab": "Car"}}}}}}"#
        )
    };
    folder.write("cars.json", &car(10));
    let mut game = Game::open(&folder.write("level.json", &level("cars.json")));
    folder.write("cars.json", &car(20));
    game.assert_tank_becomes(20);

    folder.write("level.json", &level("vans.json"));
    while !game
        .news()
        .is_err_and(|error| error.to_string().contains("cannot include"))
    {}
    folder.write("vans.json", &car(30));
    game.assert_tank_becomes(30);
    game.assert_no_news();
}
