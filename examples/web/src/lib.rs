//! The tower defence of `examples/towers` in a browser. `docs/platforms.md` says how to run it.

#![deny(unsafe_code)]

#[expect(unsafe_code, reason = "only `no_mangle` gives an export its name")]
mod exports;
#[path = "../../towers/game/mod.rs"]
pub mod game;
mod picture;

use ecs_scene::prelude::*;

/// How long the game has run.
#[derive(Resource, Clone, Default)]
struct ClockResource {
    ticks: u32,
}

/// A game, and the moments before its towers were built.
pub struct App {
    pub world: World,
    undo: Vec<Snapshot>,
}

impl Default for App {
    fn default() -> Self {
        let mut world = game::new_world();
        world.insert_resource(ClockResource::default());
        let count = |mut clock: ResMut<ClockResource>| clock.ticks = clock.ticks.wrapping_add(1);
        world.add_system(SystemFn::new(count).fixed());
        let undo = Vec::new();
        Self { world, undo }
    }
}

impl App {
    pub fn build(&mut self, plot: &str) -> Result<(), String> {
        let before = self.world.snapshot().map_err(|error| error.to_string())?;
        game::towers::build(&mut self.world, plot, "Twins")?;
        self.undo.push(before);
        Ok(())
    }

    /// Goes back in time, to just before the latest tower was built.
    pub fn undo(&mut self) -> Result<(), String> {
        let before = self.undo.pop().ok_or("There is nothing to undo")?;
        self.world
            .rollback(&before)
            .map_err(|error| error.to_string())
    }

    pub fn restore(&mut self, save: &[u8]) -> Result<(), SceneError> {
        self.world
            .restore_scene(&Scene::from_bytes("save", save)?)?;
        self.undo.clear();
        Ok(())
    }

    /// The tick and the checksum, which are the same on every platform.
    pub fn fingerprint(&self) -> Result<String, WorldError> {
        let clock = self.world.resource::<ClockResource>();
        let ticks = clock.map_or(0, |clock| clock.ticks);
        Ok(format!(
            "Tick {ticks}, checksum {:016x}",
            self.world.checksum()?
        ))
    }

    /// What to draw, as JSON.
    pub fn picture(&self) -> String {
        picture::of(&self.world).to_string()
    }
}
