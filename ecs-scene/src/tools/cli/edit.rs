//! `edit`: a level in the inspector. Play and Stop each load the edited level into a new world.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use ecs_core::World;
use ecs_core::reflect::{set_system_enabled, systems};

use super::run::TICK;
use super::{Cli, Terminal};
use crate::diagnostic::SceneError;
use crate::inspect::Inspector;
use crate::load::{SceneInstance, SceneLoader};
use crate::parse::Scene;
use crate::save::{create_folder, write_file};

const EMPTY_LEVEL: &str = "{\n  \"formatVersion\": 2,\n  \"entities\": {}\n}\n";

pub(super) fn edit(cli: &Cli, file: &Path, terminal: &mut Terminal) {
    let opened = read(file).and_then(|level| Ok((start(cli, &level, false)?, level)));
    let ((mut world, instance), level) = match opened {
        Ok((_, level)) if !level.is_level() => {
            return terminal.refuse(
                1,
                format!(
                    "{} is a save, and only a level can be edited",
                    file.display()
                ),
            );
        }
        Ok(opened) => opened,
        Err(error) => {
            terminal.problems(error.diagnostics());
            return terminal.fail();
        }
    };
    let mut inspector = match Inspector::start() {
        Ok(inspector) => inspector,
        Err(why) => return terminal.refuse(1, format!("cannot start the inspector: {why}")),
    };
    terminal.problems_briefly(instance.warnings());
    terminal.text(&format!("Edit {} at {}", file.display(), inspector.url()));
    // The instance keeps the text that the world was loaded from.
    let (mut plays, mut _instance) = (false, instance);
    loop {
        let began = Instant::now();
        inspector.set_playing(plays);
        // A panic of the game has been printed, and must not take the unsaved changes with it.
        let frame = catch_unwind(AssertUnwindSafe(|| {
            inspector.poll(&mut world);
            if plays {
                world.update(TICK);
            }
        }));
        if let Some(wanted) = inspector.take_request().or(frame.is_err().then_some(false)) {
            let edited = inspector.edited(&level).unwrap_or_else(|| level.clone());
            _ = catch_unwind(AssertUnwindSafe(|| match start(cli, &edited, wanted) {
                Ok(started) => (plays, (world, _instance)) = (wanted, started),
                Err(error) => terminal.problems(error.diagnostics()),
            }));
        }
        thread::sleep(Duration::from_secs_f32(TICK).saturating_sub(began.elapsed()));
    }
}

/// A missing or empty file becomes an empty level.
fn read(file: &Path) -> Result<Scene, SceneError> {
    if file.metadata().map_or_else(
        |it| it.kind() == std::io::ErrorKind::NotFound,
        |it| it.is_file() && it.len() == 0,
    ) {
        let folder = crate::parse::folder_of(file);
        create_folder(folder)
            .map_err(|error| SceneError::io("create the folder", folder, &error))?;
        write_file(file, EMPTY_LEVEL.as_bytes())?;
    }
    Scene::read(file)
}

fn start(cli: &Cli, level: &Scene, plays: bool) -> Result<(World, SceneInstance), SceneError> {
    let mut world = World::new();
    cli.setup.iter().for_each(|setup| setup(&mut world));
    // Those that listen, or wait for a state, would run without an update.
    for system in systems(&mut world).into_iter().filter(|_| !plays) {
        set_system_enabled(&mut world, system.id, false);
    }
    let instance = SceneLoader::new()
        .start_systems(plays)
        .instantiate(level, &mut world)?;
    Ok((world, instance))
}
