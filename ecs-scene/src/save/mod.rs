//! From a world to a scene's text, and from there to a file.

mod atomic;
mod format;
mod os;

use std::path::Path;

pub(crate) use atomic::create_folder;
use ecs_core::reflect::{Problem, Raw, Writer};
use ecs_core::scene_support::{Export, check_resources, write_versions};
use ecs_core::{World, WriteError};
use format::Format;
pub(crate) use os::retry_while_held;

use crate::diagnostic::{SceneError, SceneErrorKind, Source, clipped};
use crate::parse::{DEFAULT_MAX_FILE_SIZE, NewKeys, RESOURCE_VERSION};

pub(crate) fn to_json(world: &World) -> Result<String, SceneError> {
    text(world, Source::TEXT)
}

pub(crate) fn to_file(world: &World, path: &Path) -> Result<(), SceneError> {
    write_file(path, &text(world, &path.to_string_lossy())?)
}

pub(crate) fn write_file(path: &Path, json: &str) -> Result<(), SceneError> {
    atomic::replace(path, json.as_bytes()).map_err(|error| SceneError::io("save", path, &error))
}

fn text(world: &World, file: &str) -> Result<String, SceneError> {
    let mut writer = Writer::new();
    write_scene(world, None, &mut writer, file)?;
    finish(writer, file)
}

/// Writes the world as the next value. `file` is only for messages.
///
/// A `name` takes the place of the world's own, which is then returned.
pub(crate) fn write_scene(
    world: &World,
    name: Option<&str>,
    writer: &mut Writer,
    file: &str,
) -> Result<Option<Raw>, SceneError> {
    check_resources(world).map_err(|error| {
        SceneError::unplaced(
            SceneErrorKind::Unsavable,
            file,
            Problem::error(0..0, error.to_string()).with_path("resources".to_owned()),
        )
    })?;
    let export = Export::new(world);
    let has_resources = export.resources().next().is_some();
    let format = Format::of(world, &export);
    writer.begin_object();
    format.write_header(writer);
    let versions = export
        .resources()
        .filter(|(_, version)| *version != Some(1));
    let versions =
        Vec::from_iter(versions.map(|(name, it)| ([RESOURCE_VERSION, name].concat(), it)));
    let versions = versions.iter().map(|(key, version)| (&**key, *version));
    write_versions(export.versions().chain(versions), writer);
    let mut own_name = None;
    for (key, raw) in export.metadata() {
        writer.key(&NewKeys::top_level(format.version).escape(key));
        if let ("name", Some(name)) = (key, name) {
            own_name = Some(raw);
            writer.string(name);
        } else {
            writer.raw(raw);
        }
    }
    if let (None, Some(name)) = (own_name, name) {
        writer.key("name");
        writer.string(name);
    }
    if has_resources {
        writer.key("resources");
        (export.write_resources(writer)).map_err(|error| unsavable(error, "resources", file))?;
    }
    writer.key("entities");
    writer.begin_object();
    for &entity in export.entities() {
        writer.key(export.key(entity));
        format
            .write_entity(world, &export, entity, writer)
            .map_err(|error| unsavable(error, export.key(entity), file))?;
        check_size(writer.len(), file)?;
    }
    writer.end_object();
    format.write_state(writer);
    writer.end_object();
    Ok(own_name.cloned())
}

fn unsavable(mut error: WriteError, holder: &str, file: &str) -> SceneError {
    error.prefix_path(&clipped(holder));
    let problem = Problem::error(0..0, error.message()).with_path(error.path().to_owned());
    SceneError::unplaced(SceneErrorKind::Unsavable, file, problem)
}

/// The text of a file, which ends with a line end.
pub(crate) fn finish(writer: Writer, file: &str) -> Result<String, SceneError> {
    let mut json = writer.finish();
    if !json.ends_with('\n') {
        json.push('\n');
    }
    check_size(json.len(), file).map(|()| json)
}

/// A save must load with the default options.
fn check_size(length: usize, file: &str) -> Result<(), SceneError> {
    if length as u64 <= DEFAULT_MAX_FILE_SIZE {
        return Ok(());
    }
    let message =
        format!("the save would be larger than the limit of {DEFAULT_MAX_FILE_SIZE} bytes");
    let problem = Problem::error(0..0, message);
    Err(SceneError::unplaced(
        SceneErrorKind::TooLarge,
        file,
        problem,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_may_be_as_large_as_a_default_load_allows_and_no_larger() {
        assert!(check_size(1 << 31, "save.json").is_ok());
        let error = check_size((1 << 31) + 1, "save.json").unwrap_err();
        assert_eq!(error.kind(), SceneErrorKind::TooLarge);
        assert!(error.to_string().contains("2147483648 bytes"));
    }
}
