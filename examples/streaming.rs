//! A map whose regions are in the world only while the player is near. He walks east, the game is saved and
//! started again, and he walks back to find all as he left it.
//!
//! Each part's file has the part's name, which is a checksum. So no file that a save waits for is ever overwritten.
//!
//! Output:
//!
//! ```text
//! region 0: finds 3 coins; 2 regions are here, and the chest of home is here
//! region 1: finds 3 coins; 3 regions are here, and the chest of home is here
//! region 2: finds 3 coins; 3 regions are here, and the chest of home is away
//! region 3: finds 3 coins; 3 regions are here, and the chest of home is away
//! saved with 3 parts, and started again
//! region 2: finds 0 coins; 3 regions are here, and the chest of home is away
//! region 1: finds 0 coins; 3 regions are here, and the chest of home is here
//! region 0: finds 0 coins; 2 regions are here, and the chest of home is here
//! he has 12 coins
//! ```

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use ecs_scene::prelude::*;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const REGIONS: u32 = 6;

#[derive(Component)]
struct ChestComponent {
    coins: u32,
}

#[derive(Component)]
struct PlayerComponent {
    coins: u32,
    home: Entity,
}

/// The part of each region that is away.
#[derive(Resource, Default)]
struct MapResource {
    away: BTreeMap<u32, String>,
}

fn find(world: &World, name: &str) -> Outcome<Entity> {
    Ok(world.find(name).ok_or(format!("there is no {name}"))?)
}

fn new_game() -> Outcome<World> {
    let mut world = World::new();
    world.insert_resource(MapResource::default());
    for nth in 0..REGIONS {
        let region = world.create_entity(format!("Region{nth}"))?.id();
        let chest = world
            .create_entity(format!("Chest{nth}"))?
            .add(ChestComponent { coins: 3 })
            .id();
        world.set_parent(chest, region)?;
    }
    let home = find(&world, "Chest0")?;
    world
        .create_entity("Player")?
        .add(PlayerComponent { coins: 0, home });
    Ok(world)
}

fn away(world: &mut World) -> Outcome<&mut BTreeMap<u32, String>> {
    Ok(&mut world
        .resource_mut::<MapResource>()
        .ok_or("there is no map")?
        .away)
}

fn stream_around(world: &mut World, here: u32, folder: &Path) -> Outcome {
    for nth in 0..REGIONS {
        let (region, is_near) = (
            find(world, &format!("Region{nth}"))?,
            nth.abs_diff(here) <= 1,
        );
        if is_near && let Some(name) = away(world)?.remove(&nth) {
            world.load_scene(folder.join(name))?;
        } else if !is_near && world.is_alive(region) {
            let part = world.stream_out([region])?;
            let name = part.name().unwrap_or_default();
            if let Err(error) = part.save_binary(folder.join(name)) {
                // The part has the only copy.
                world.instantiate(&part)?;
                return Err(error.into());
            }
            away(world)?.insert(nth, name.to_owned());
        }
    }
    Ok(())
}

fn walk_to(world: &mut World, here: u32, folder: &Path) -> Outcome {
    stream_around(world, here, folder)?;
    let (chest, player) = (
        find(world, &format!("Chest{here}"))?,
        find(world, "Player")?,
    );
    let found = world
        .get_mut::<ChestComponent>(chest)
        .map_or(0, |it| std::mem::take(&mut it.coins));
    let player = world
        .get_mut::<PlayerComponent>(player)
        .ok_or("there is no player")?;
    player.coins += found;
    let home = player.home;
    let (regions, home) = (
        world.query::<&ChestComponent>().count(),
        if world.is_absent(home) {
            "away"
        } else {
            "here"
        },
    );
    println!(
        "region {here}: finds {found} coins; {regions} regions are here, and the chest of home is {home}"
    );
    Ok(())
}

fn main() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (save, parts) = (folder.path().join("game.sav"), folder.path().join("parts"));
    fs::create_dir(&parts)?;

    let mut world = new_game()?;
    (0..4).try_for_each(|here| walk_to(&mut world, here, &parts))?;
    world.save_in_background(&save)?.wait()?;
    // The only save is on disk, so what it does not wait for can go.
    let awaited = world.awaited_parts();
    for file in fs::read_dir(&parts)? {
        let file = file?;
        if !awaited.iter().any(|name| file.file_name() == **name) {
            fs::remove_file(file.path())?;
        }
    }
    println!(
        "saved with {} parts, and started again",
        fs::read_dir(&parts)?.count()
    );

    let mut world = World::new();
    world.restore(&save)?;
    (0..3)
        .rev()
        .try_for_each(|here| walk_to(&mut world, here, &parts))?;
    let coins: u32 = world.query::<&PlayerComponent>().map(|it| it.coins).sum();
    println!("he has {coins} coins");
    Ok(())
}
