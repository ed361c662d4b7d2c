//! The same program of 100 components, generated for each library and built from nothing.

use std::fs;
use std::path::Path;
use std::time::Instant;

use super::{cargo, output_of, print_cost, print_header, repository};
use crate::{Outcome, quantile};

const COMPONENTS: usize = 100;

/// The parts of a program. In the last two, `NTH` stands for a component's number.
struct Program {
    dependencies: String,
    imports: &'static str,
    set_up: &'static str,
    derives: &'static str,
    statements: &'static str,
}

fn ours() -> Program {
    Program {
        dependencies: format!(
            "ecs-scene = {{ path = {:?} }}",
            repository().join("ecs-scene")
        ),
        imports: "use ecs_scene::prelude::*;",
        set_up: "",
        derives: "#[derive(Component, Default)]",
        statements: "
    world.spawn(PartNTH { count: NTH, ..Default::default() });
    total += world.query::<&PartNTH>().map(|part| part.count).sum::<u32>();",
    }
}

fn bevy() -> Program {
    Program {
        dependencies: "bevy_ecs = \"0.20\"\nbevy_reflect = \"0.20\"".into(),
        imports: "use bevy_ecs::prelude::*;\nuse bevy_reflect::prelude::*;",
        set_up: "world.init_resource::<AppTypeRegistry>();",
        derives: "#[derive(Component, Reflect, Default)]\n#[reflect(Component, Default)]",
        statements: "
    world.resource::<AppTypeRegistry>().write().register::<PartNTH>();
    world.spawn(PartNTH { count: NTH, ..Default::default() });
    total += world.query::<&PartNTH>().iter(&world).map(|part| part.count).sum::<u32>();",
    }
}

impl Program {
    fn write(&self, folder: &Path) -> Outcome {
        let Self {
            dependencies,
            imports,
            set_up,
            derives,
            statements,
        } = self;
        let for_each = |text: &str| -> String {
            (0..COMPONENTS)
                .map(|nth| text.replace("NTH", &nth.to_string()))
                .collect()
        };
        let types = for_each(&format!(
            "{derives}\nstruct PartNTH {{ x: f32, y: f32, count: u32, label: String }}\n"
        ));
        let statements = for_each(statements);
        let source = format!(
            "{imports}\n{types}
fn main() {{
    let mut world = World::new();
    let mut total = 0;
    {set_up}{statements}
    println!(\"{{total}}\");
}}\n"
        );
        // Cargo builds a path dependency incrementally, unlike the git or registry one of a user.
        let manifest = format!(
            "[package]\nname = \"parts\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependencies}
[profile.dev.package.\"*\"]\nincremental = false\n"
        );
        fs::create_dir(folder.join("src"))?;
        fs::write(folder.join("src/main.rs"), source)?;
        Ok(fs::write(folder.join("Cargo.toml"), manifest)?)
    }

    /// Downloads are not timed, and no compiler cache takes part.
    fn seconds_to_build(&self) -> Outcome<f64> {
        let folder = tempfile::tempdir()?;
        self.write(folder.path())?;
        output_of(cargo(folder.path()).arg("fetch"))?;
        let run = |verb| {
            let arguments = [verb, "--offline", "--target-dir", "target"];
            output_of(
                cargo(folder.path())
                    .env("RUSTC_WRAPPER", "")
                    .args(arguments),
            )
        };
        let start = Instant::now();
        run("build")?;
        let seconds = start.elapsed().as_secs_f64();
        let (printed, expected) = (run("run")?, (0..COMPONENTS).sum::<usize>());
        if printed.trim() != expected.to_string() {
            return Err(format!("the program printed {printed:?}, not {expected}").into());
        }
        Ok(seconds)
    }
}

pub fn clean_build(rounds: usize) -> Outcome {
    let mut ratios = Vec::new();
    for round in 1..=rounds {
        let (ours, theirs) = (ours().seconds_to_build()?, bevy().seconds_to_build()?);
        println!("Round {round}: ours {ours:.1} s, bevy_ecs {theirs:.1} s\n");
        ratios.push(ours / theirs);
    }
    print_header();
    print_cost(
        "Clean debug build of 100 components, ours / bevy_ecs with reflection",
        quantile(&ratios, 0.5),
        0.75,
    );
    Ok(())
}
