//! The rules of the tower defence, which `examples/net`, `examples/web` and the benchmark share.
//!
//! All state is in components and saved resources, and moves on the fixed step. The arithmetic is
//! `+`, `-`, `*`, `/` and `sqrt`, which give the same bits on every platform, and no outcome depends
//! on the order in which a query meets the enemies.
//!
//! What a client needs to draw the game says `replicate`. The waves to come stay on the server.

pub mod enemies;
pub mod map;
pub mod towers;

use std::io::ErrorKind;

use ecs_scene::prelude::*;

use enemies::{EnemyComponent, WaveComponent};

/// Seconds in one step of the game.
pub const STEP: f32 = 1.0 / 60.0;

/// What the player is doing. A save that does not say is of a game in play.
#[derive(Resource, Clone, Copy, Default, Debug, PartialEq)]
#[resource(state, replicate)]
pub enum Phase {
    /// Nothing moves yet.
    Menu,
    /// The waves come.
    #[default]
    Playing,
    /// The lives or the enemies have run out.
    Over,
}

/// How the game stands.
#[derive(Resource, Clone, Default, Debug, PartialEq)]
#[resource(replicate)]
pub struct ScoreResource {
    /// The bounties of all kills.
    pub points: u32,
    /// What is left of them to build with.
    pub gold: u32,
    /// Each enemy that gets through takes one. The game is lost at 0.
    pub lives: u32,
    /// How many enemies have set out.
    pub spawned: u32,
}

/// Gives a world the systems, the resources, and the prefabs that are spawned during play, which a
/// save does not hold. The game waits in its menu.
pub fn set_up(world: &mut World) {
    world.set_fixed_step(STEP);
    let steps = [
        SystemFn::new(enemies::send_waves),
        SystemFn::new(enemies::march),
        SystemFn::new(towers::fire_guns),
        SystemFn::new(towers::move_shots),
    ];
    for system in steps {
        world.add_system(system.fixed().when(Phase::Playing));
    }
    world.add_system(
        SystemFn::new(judge)
            .fixed()
            .when(Phase::Playing)
            .when(Phase::Over),
    );
    world.add_system(SystemFn::new(towers::clear_shots).on_enter(Phase::Over));
    world.add_system(enemies::take_hits);
    world.add_system(enemies::keep_score);
    world.set_state(Phase::Menu);
    world.insert_resource(ScoreResource::default());
    world.insert_resource(towers::ShopResource::default());
    world.insert_resource(towers::WeatherResource::default());
    load(world, include_str!("../prefabs/enemies.json"));
    load(world, include_str!("../prefabs/towers.json"));
}

/// It runs after the end too, since an edit of the level may bring more waves.
fn judge(
    score: Res<ScoreResource>,
    waves: View<&WaveComponent>,
    enemies: View<&EnemyComponent>,
    mut commands: Commands,
) {
    let is_won = waves.iter().all(|wave| wave.count == 0) && enemies.iter().next().is_none();
    commands.set_state(if is_won || score.lives == 0 {
        Phase::Over
    } else {
        Phase::Playing
    });
}

/// The level behind the menu.
pub fn menu() -> World {
    let mut world = World::new();
    set_up(&mut world);
    load(&mut world, include_str!("../level.json"));
    world
}

/// The level at its start.
pub fn new_world() -> World {
    let mut world = menu();
    world.set_state(Phase::Playing);
    world
}

/// The files are built in, so that this works in a browser too.
fn load(world: &mut World, text: &str) {
    let loader = SceneLoader::new().strict(true).includes(|path| match path {
        "prefabs/enemies.json" => Ok(include_str!("../prefabs/enemies.json").into()),
        "prefabs/towers.json" => Ok(include_str!("../prefabs/towers.json").into()),
        "prefabs/waves.json" => Ok(include_str!("../prefabs/waves.json").into()),
        _ => Err(ErrorKind::NotFound.into()),
    });
    if let Err(error) = Scene::parse(text).and_then(|scene| loader.instantiate(&scene, world)) {
        panic!("a built-in file is wrong: {error}");
    }
}

pub fn score(world: &World) -> &ScoreResource {
    world.resource().expect("`set_up` inserts the score")
}

/// Whether the game has been won or lost.
pub fn is_over(world: &World) -> bool {
    world.resource() == Some(&Phase::Over)
}

/// The state of play in one line.
pub fn describe(world: &World) -> String {
    let ScoreResource {
        points,
        gold,
        lives,
        ..
    } = score(world);
    let enemies = world.query::<&EnemyComponent>().count();
    format!("{points} points, {gold} gold, {lives} lives, {enemies} on the road")
}
