//! Binding a scene to entities that are in a world already.

use ecs_core::__private::Missing;
use ecs_core::World;
use ecs_core::format::{ImportMode, Problem};

use super::parents::Parents;
use super::stage::Stage;
use super::{SceneInstance, SceneLoader, resources};
use crate::diagnostic::SceneError;
use crate::scene::Scene;

pub(super) fn adopt(
    loader: &SceneLoader,
    scene: &Scene,
    world: &World,
) -> Result<SceneInstance, SceneError> {
    let scene = &loader.expand(scene, world, None);
    // A reload compares values with these. One that cannot be read would reset its component.
    let mut scratch = World::new();
    let mut stage = Stage::new(loader, scene, &mut scratch, ImportMode::Load);
    let nodes = &scene.index().entities;
    nodes.iter().for_each(|node| stage.declare(node));
    (0..nodes.len()).for_each(|nth| stage.check(nth, Missing::Any));
    resources::check(&mut stage, scene, Missing::Any);
    Parents::new(scene).refuse_cycles(&mut stage.problems);

    let mut names = super::instance::names(loader, scene).peekable();
    if names.peek().is_some() && names.all(|name| world.find(&name).is_none()) {
        let help = "adopt a scene after the restore, with the prefix that it was loaded with";
        let note = Problem::warning(0..0, "the world has none of this scene's entities");
        stage.notes.push(note.with_help(help.to_owned()));
    }
    let warnings = stage.conclude()?;
    Ok(SceneInstance {
        warnings,
        ..SceneInstance::adopt(loader, scene, world)
    })
}
