//! `run`: loads a file, updates the world, and saves it.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use ecs_core::{AnyEvent, World};

use super::args::Run;
use super::inspector::Inspector;
use super::{Cli, Terminal};
use crate::diagnostic::{SceneError, counted};
use crate::load::SceneInstance;
use crate::parse::Scene;
use crate::tools::watcher::SceneWatcher;
use crate::world::SceneExt;

pub(super) const TICK: f32 = 1.0 / 60.0;
const DEFAULT_TICKS: u64 = 60;

pub(super) fn run(cli: &Cli, args: &Run, terminal: &mut Terminal) {
    if (args.watch || args.inspect) && args.save.is_some() && args.ticks.is_none() {
        let flag = if args.watch { "--watch" } else { "--inspect" };
        let message = format!(
            "--save writes when the run ends, and with {flag} it never does; add --ticks N"
        );
        return terminal.refuse(2, message);
    }
    let inspector = match args.inspect.then(Inspector::start).transpose() {
        Ok(inspector) => inspector,
        Err(why) => return terminal.refuse(1, format!("cannot start the inspector: {why}")),
    };
    if args.save.as_deref() == Some(Path::new("-")) {
        if args.binary {
            return terminal.refuse(2, "--binary needs a file to save to");
        }
        terminal.reserve_stdout();
    }
    let mut world = World::new();
    let events = args.trace.then(|| trace(&mut world));
    let mut runner = Runner {
        cli,
        args,
        terminal,
        world,
        events,
        inspector,
        tick: 0,
    };
    if let Err(error) = runner.play().and_then(|()| runner.conclude()) {
        runner.print_events();
        runner.terminal.problems(error.diagnostics());
        runner.terminal.fail();
    }
}

/// Each event from now on, as its name and its payload.
fn trace(world: &mut World) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    world.on_named("*", move |event: &dyn AnyEvent, ctx| {
        let line = match event.to_json(ctx) {
            Ok(payload) if payload != "{}" => format!("{} {payload}", event.name()),
            _ => event.name().to_owned(),
        };
        // The events of dropping the world have no reader.
        let _ = sender.send(line);
    });
    receiver
}

struct Runner<'a> {
    cli: &'a Cli,
    args: &'a Run,
    terminal: &'a mut Terminal,
    world: World,
    events: Option<Receiver<String>>,
    inspector: Option<Inspector>,
    tick: u64,
}

impl Runner<'_> {
    fn play(&mut self) -> Result<(), SceneError> {
        let Run {
            file,
            watch,
            save,
            ticks,
            ..
        } = self.args;
        let mut instance = self.cli.load(&Scene::read(file)?, false, &mut self.world)?;
        let mut watcher = watch.then(|| SceneWatcher::new(file)).transpose()?;
        self.print_events();
        self.terminal.problems_briefly(instance.warnings());
        if *watch {
            self.summarize(&format!("Watching {}", file.display()));
        }

        if let Some(inspector) = &self.inspector {
            self.terminal
                .text(&format!("Inspect it at {}", inspector.url()));
        }

        let is_real_time = *watch || self.inspector.is_some();
        let ticks = ticks.unwrap_or(if is_real_time {
            u64::MAX
        } else {
            DEFAULT_TICKS
        });
        // When nobody reads the output any more, only a save is a reason to go on.
        while self.tick < ticks && (save.is_some() || !self.terminal.is_closed()) {
            let start = Instant::now();
            if let Some(inspector) = &mut self.inspector {
                inspector.poll(&mut self.world);
            }
            self.tick += 1;
            self.world.update(TICK);
            self.print_events();
            if let Some(watcher) = &mut watcher {
                self.apply_edit(watcher, &mut instance);
            }
            if is_real_time {
                thread::sleep(Duration::from_secs_f32(TICK).saturating_sub(start.elapsed()));
            }
        }
        Ok(())
    }

    fn apply_edit(&mut self, watcher: &mut SceneWatcher, instance: &mut SceneInstance) {
        let Some(result) = watcher.poll(&mut self.world, instance) else {
            return;
        };
        self.print_events();
        match result {
            Ok(()) => {
                self.terminal.problems_briefly(instance.warnings());
                self.summarize(&format!("Reloaded {}", self.args.file.display()));
            }
            Err(error) => {
                self.terminal.problems(error.diagnostics());
                self.terminal.text("The edit was not applied.");
            }
        }
    }

    fn conclude(&mut self) -> Result<(), SceneError> {
        let file = self.args.file.display();
        let ticks = counted(self.tick as usize, "tick", "ticks");
        match self.args.save.as_deref() {
            Some(out) if out == Path::new("-") => self.terminal.json(&self.world.to_json()?),
            Some(out) => {
                if self.args.binary {
                    self.world.save_binary(out)?
                } else {
                    self.world.save(out)?
                }
                self.summarize(&format!(
                    "Ran {file} for {ticks} and saved {}",
                    out.display()
                ));
            }
            None => self.summarize(&format!("Ran {file} for {ticks}")),
        }
        Ok(())
    }

    fn summarize(&mut self, what: &str) {
        let entities = counted(self.world.len(), "entity", "entities");
        self.terminal.text(&format!("{what}: {entities}"));
        let report = self.cli.report.as_ref().map(|report| report(&self.world));
        if let Some(report) = report.filter(|report| !report.is_empty()) {
            self.terminal.text(report.trim_end());
        }
    }

    fn print_events(&mut self) {
        for event in self.events.iter().flat_map(Receiver::try_iter) {
            self.terminal.text(&format!("{:>5} {event}", self.tick));
        }
    }
}
