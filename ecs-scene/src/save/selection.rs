//! Some entities with their descendants as a scene: a copy for any world, or a part that will return to this one.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ecs_core::reflect::Problem;
use ecs_core::scene_support::{Export, Selection, parts_streamed};
use ecs_core::{Entity, World};
use twox_hash::XxHash3_128;

use super::format::Format;
use super::text::Draft;
use crate::diagnostic::{SceneError, SceneErrorKind, Source};
use crate::load::SceneLoader;
use crate::parse::{PartKeys, SaveState, Scene};

/// Holds the place of a part's name while its checksum is taken.
const BLANK_NAME: &str = "00000000000000000000000000000000";

pub(crate) fn export(world: &World, roots: Vec<Entity>) -> Result<Scene, SceneError> {
    Scene::parse(text(world, roots, false)?.0)
}

pub(crate) fn stream_out(world: &mut World, roots: Vec<Entity>) -> Result<Scene, SceneError> {
    let (json, selection) = text(world, roots, true)?;
    let name = format!("{:032x}", XxHash3_128::oneshot(json.as_bytes()));
    let key = |name| format!(r#""name": "{name}""#);
    let part = Scene::parse(json.replacen(&key(BLANK_NAME), &key(&name), 1))?;
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| selection.stream_out(world, &name))) {
        // The caller will not get the part, which has the only copy.
        _ = catch_unwind(AssertUnwindSafe(|| {
            SceneLoader::new().instantiate(&part, world)
        }));
        resume_unwind(panic);
    }
    Ok(part)
}

fn text(
    world: &World,
    roots: Vec<Entity>,
    returns: bool,
) -> Result<(String, Selection), SceneError> {
    let (export, selection) = Export::select(world, roots, returns).map_err(|error| {
        SceneError::unplaced(
            SceneErrorKind::Unsavable,
            Source::TEXT,
            Problem::error(0..0, error.to_string()),
        )
    })?;
    let part = returns.then(|| PartKeys {
        number: parts_streamed(world),
        members: export
            .entities()
            .iter()
            .map(|&it| export.key(it).to_owned())
            .collect(),
        outside: export.other_keys().map(str::to_owned).collect(),
    });
    let state = SaveState {
        is_export: !returns,
        part,
        ..SaveState::default()
    };
    let (format, mut draft) = (
        Format::with_state(world, &export, None, state),
        Draft::new(Source::TEXT, false),
    );
    draft.scene(
        world,
        &export,
        &format,
        export.entities(),
        returns.then_some(BLANK_NAME),
    )?;
    Ok((draft.finish()?.0, selection))
}
