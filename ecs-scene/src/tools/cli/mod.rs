//! The command line that a game gives itself. Only its own binary knows its component types.

mod args;
mod check;
mod components;
#[cfg(all(feature = "inspect", not(target_family = "wasm")))]
mod edit;
mod inspector;
mod run;
mod terminal;

use std::fmt;
use std::path::Path;
use std::process::ExitCode;

use args::Command;
use clap::Parser;
use ecs_core::World;
use terminal::Terminal;

use crate::diagnostic::SceneError;
use crate::load::{SceneInstance, SceneLoader};
use crate::parse::Scene;
use crate::tools::schema::SceneSchema;

/// Runs the commands `check`, `components`, `schema`, `run`, `edit` and `convert` on this program's components.
///
/// The status is 0 for success, 1 for a file that is refused or cannot be written, and 2 for wrong
/// arguments. [`Cli`] does the same with options.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     ecs_scene::cli()
/// }
/// ```
#[must_use = "return it from `main`"]
pub fn cli() -> ExitCode {
    Cli::new().run()
}

/// [`cli()`] for a game that must prepare its world, or has something to say about it.
///
/// ```no_run
/// struct Gravity(f32);
///
/// fn main() -> std::process::ExitCode {
///     ecs_scene::Cli::new()
///         .setup(|world| {
///             world.insert_resource(Gravity(9.8));
///         })
///         .report(|world| format!("The boss lives: {}", world.find("Boss").is_some()))
///         .run()
/// }
/// ```
#[derive(Default)]
pub struct Cli {
    setup: Option<Setup>,
    report: Option<Report>,
}

type Setup = Box<dyn Fn(&mut World)>;
type Report = Box<dyn Fn(&World) -> String>;

impl Cli {
    /// The plain command line.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `setup` on each new world before a file is loaded into it, to add resources, listeners
    /// or systems.
    #[must_use]
    pub fn setup(mut self, setup: impl Fn(&mut World) + 'static) -> Self {
        self.setup = Some(Box::new(setup));
        self
    }

    /// Makes `run` print this text about the world when it ends, and after each reload.
    #[must_use]
    pub fn report(mut self, report: impl Fn(&World) -> String + 'static) -> Self {
        self.report = Some(Box::new(report));
        self
    }

    /// Does what the process's arguments ask.
    #[must_use = "return it from `main`"]
    pub fn run(self) -> ExitCode {
        let command = match Command::try_parse() {
            Ok(command) => command,
            Err(error) => {
                // Nobody is left to tell if the help cannot be printed.
                let _ = error.print();
                return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
            }
        };
        let mut terminal = Terminal::default();
        match command {
            Command::Check(args) => check::check(&self, &args, &mut terminal),
            Command::Components => components::list(&mut terminal),
            Command::Schema { strict } => {
                terminal.json(&SceneSchema::new().strict(strict).to_json())
            }
            Command::Run(args) => run::run(&self, &args, &mut terminal),
            Command::Edit { file } => inspector::edit(&self, &file, &mut terminal),
            Command::Convert { file, out } => convert(&file, out.as_deref(), &mut terminal),
        }
        terminal.finish()
    }

    fn load(
        &self,
        scene: &Scene,
        strict: bool,
        world: &mut World,
    ) -> Result<SceneInstance, SceneError> {
        if let Some(setup) = &self.setup {
            setup(world);
        }

        let loader = SceneLoader::new().strict(strict);
        if scene.index().state.part.is_some() {
            // No world is waiting for it here.
            loader.prefix("part/").instantiate(scene, world)
        } else if scene.index().is_save {
            // A save already holds what `setup` and the hooks spawned, so it must be restored.
            loader.restore_scene(scene, world)
        } else {
            loader.instantiate(scene, world)
        }
    }
}

fn convert(file: &Path, out: Option<&Path>, terminal: &mut Terminal) {
    let converted =
        Scene::read(file).and_then(|scene| match out.filter(|&it| it != Path::new("-")) {
            Some(out) => scene.save(out),
            None => scene.to_json().map(|json| terminal.json(&json)),
        });
    if let Err(error) = converted {
        terminal.problems(error.diagnostics());
        terminal.fail();
    }
}

impl fmt::Debug for Cli {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cli").finish_non_exhaustive()
    }
}
