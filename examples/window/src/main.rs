//! A small game, seen from above, whose level is a scene file.
//!
//! ```text
//! cargo run --manifest-path examples/window/Cargo.toml [LEVEL]
//! ```
//!
//! Collect the coins and avoid all that is red. Hold Backspace to rewind. Edit
//! `examples/window/level.json` while you play: the level changes, and your place, health and coins stay.

#![forbid(unsafe_code)]

mod draw;
mod game;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ecs_scene::SceneWatcher;
use ecs_scene::prelude::*;
use macroquad::prelude::{
    Conf, KeyCode, get_frame_time, is_key_down, is_key_pressed, next_frame, vec2,
};

const SLOT: &str = "quicksave";

/// Shorter than any screen's frame, so that motion looks smooth with no blending.
const STEP: f32 = 1.0 / 240.0;

/// How many frames can be rewound: a minute, at 60 a second.
const HISTORY: usize = 3600;

fn main() -> ExitCode {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("level.json");
    let path = std::env::args_os()
        .nth(1)
        .map_or_else(default, PathBuf::from);
    match App::open(&path) {
        Ok(app) => {
            let conf = Conf {
                window_title: "Vault".into(),
                window_width: 768,
                window_height: 512,
                sample_count: 4,
                ..Conf::default()
            };
            macroquad::Window::from_config(conf, app.play());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

struct App {
    world: World,
    level: SceneInstance,
    watcher: SceneWatcher,
    slots: SaveSlots,
    /// The world before each frame, back to the latest edit, load or restart.
    history: VecDeque<Snapshot>,
    /// The outcome of the latest save, load or edit.
    news: Result<&'static str, SceneError>,
}

impl App {
    fn open(path: &Path) -> Result<Self, SceneError> {
        let mut world = World::new();
        world.set_fixed_step(STEP);
        let level = world.load_scene(path)?;
        let mut app = Self {
            world,
            level,
            watcher: SceneWatcher::new(path)?,
            slots: SaveSlots::new(path.with_file_name("saves")),
            history: VecDeque::new(),
            news: Ok(""),
        };
        app.level_applied("");
        Ok(app)
    }

    async fn play(mut self) {
        while !is_key_pressed(KeyCode::Escape) {
            match self.watcher.poll(&mut self.world, &mut self.level) {
                Some(Ok(())) => self.level_applied("Level reloaded"),
                Some(Err(error)) => self.tell(Err(error)),
                None => {}
            }
            self.read_keys();
            if is_key_down(KeyCode::Backspace) {
                self.rewind();
            } else {
                self.advance();
            }
            draw::frame(&self.world, &self.news);
            next_frame().await;
        }
    }

    fn advance(&mut self) {
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        let snapshot = self.world.snapshot().expect("every component is `Clone`");
        self.history.push_back(snapshot);
        self.world.update(get_frame_time());
    }

    fn rewind(&mut self) {
        if let Some(snapshot) = self.history.pop_back() {
            self.world.rollback(&snapshot).expect("this world took it");
        }
    }

    fn read_keys(&mut self) {
        use KeyCode::{A, D, Down, F5, F9, Left, R, Right, S, Up, W};

        let held = |arrow, letter| f32::from(is_key_down(arrow) || is_key_down(letter));
        let way = vec2(held(Right, D) - held(Left, A), held(Down, S) - held(Up, W));
        self.world
            .insert_resource(game::Steering(way.normalize_or_zero()));

        if is_key_pressed(F5) {
            let saved = self.slots.save(&mut self.world, SLOT);
            self.tell(saved.map(|()| "Saved"));
        }
        if is_key_pressed(F9) {
            let loaded = self.slots.load(&mut self.world, SLOT);
            if loaded.is_ok() {
                self.history.clear();
            }
            self.tell(loaded.map(|_| "Loaded"));
        }
        if is_key_pressed(R) {
            match self.world.restore_scene(self.level.scene()) {
                Ok(level) => {
                    self.level = level;
                    self.level_applied("Restarted");
                }
                Err(error) => self.tell(Err(error)),
            }
        }
    }

    fn level_applied(&mut self, news: &'static str) {
        // Rewinding past this would bring back a level that is no longer the file's.
        self.history.clear();
        for warning in self.level.warnings() {
            eprintln!("{warning}\n");
        }
        let clean = self.level.warnings().is_empty();
        self.news = Ok(if clean {
            news
        } else {
            "The level has warnings: see the terminal"
        });
    }

    fn tell(&mut self, news: Result<&'static str, SceneError>) {
        if let Err(error) = &news {
            eprintln!("{error}\n");
        }
        self.news = news;
    }
}
