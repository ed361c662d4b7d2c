//! From a world, or some of its entities, to what a file holds.

use ecs_core::reflect::{Problem, Raw, Writer};
use ecs_core::scene_support::{Block, ColumnWriter, Export, check_resources, write_versions};
use ecs_core::{Entity, World, WriteError};

use super::format::Format;
use crate::diagnostic::{SceneError, SceneErrorKind, clipped};
use crate::parse::{DEFAULT_MAX_FILE_SIZE, NewKeys, RESOURCE_VERSION};

/// A file that is being written.
pub(crate) struct Draft<'a> {
    pub writer: Writer,
    /// Present if it is binary.
    blocks: Option<Vec<Block>>,
    /// Only for messages.
    file: &'a str,
}

impl<'a> Draft<'a> {
    pub fn new(file: &'a str, is_binary: bool) -> Self {
        Self {
            writer: Writer::new(),
            blocks: is_binary.then(Vec::new),
            file,
        }
    }

    /// Writes the world as the next value. A `name` takes the place of the world's own, which is then returned.
    pub fn world(&mut self, world: &World, name: Option<&str>) -> Result<Option<Raw>, SceneError> {
        let file = self.file;
        check_resources(world).map_err(|error| {
            let problem = Problem::error(0..0, error.to_string()).with_path("resources".to_owned());
            SceneError::unplaced(SceneErrorKind::Unsavable, file, problem)
        })?;
        let mut export = Export::new(world);
        if self.blocks.is_none() {
            return self.scene(
                world,
                &export,
                &Format::of(world, &export, None),
                export.entities(),
                name,
            );
        }
        // Only JSON keeps track of the path to a value.
        let explain = |error| {
            Self::new(file, false)
                .world(world, None)
                .err()
                .unwrap_or_else(|| unsavable(error, "", file))
        };
        let columns = ColumnWriter::begin(&mut export).map_err(explain)?;
        let own_name = self.scene(
            world,
            &export,
            &Format::of(world, &export, Some(&columns)),
            columns.in_json(),
            name,
        )?;
        self.blocks = Some(columns.finish(&export).map_err(explain)?);
        Ok(own_name)
    }

    /// Writes the object of a scene with these `entities`, and returns as [`world`](Self::world) does.
    pub(super) fn scene(
        &mut self,
        world: &World,
        export: &Export,
        format: &Format,
        entities: &[Entity],
        name: Option<&str>,
    ) -> Result<Option<Raw>, SceneError> {
        let (writer, file) = (&mut self.writer, self.file);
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
        if export.resources().next().is_some() {
            writer.key("resources");
            (export.write_resources(writer))
                .map_err(|error| unsavable(error, "resources", file))?;
        }
        writer.key("entities");
        writer.begin_object();
        for &entity in entities {
            writer.key(export.key(entity));
            format
                .write_entity(world, export, entity, writer)
                .map_err(|error| unsavable(error, export.key(entity), file))?;
            check_size(writer.len(), file)?;
        }
        writer.end_object();
        format.write_state(writer);
        writer.end_object();
        Ok(own_name.cloned())
    }

    /// The JSON, which ends with a line end, and the blocks of a binary save.
    pub fn finish(self) -> Result<(String, Vec<Block>), SceneError> {
        let json = with_line_end(self.writer.finish());
        match &self.blocks {
            Some(blocks) => check_binary_size(&json, blocks, self.file)?,
            None => check_size(json.len(), self.file)?,
        }
        Ok((json, self.blocks.unwrap_or_default()))
    }
}

pub(super) fn check_binary_size(
    json: &str,
    blocks: &[Block],
    file: &str,
) -> Result<(), SceneError> {
    let sizes = blocks.iter().map(|it| it.bytes.len()).chain([json.len()]);
    // What does not compress grows by its framing.
    check_size(
        sizes.fold(0, |sum: usize, size| {
            sum.saturating_add(size + size / 8192 + 64)
        }),
        file,
    )
}

pub(super) fn with_line_end(mut json: String) -> String {
    if !json.ends_with('\n') {
        json.push('\n');
    }
    json
}

fn unsavable(mut error: WriteError, holder: &str, file: &str) -> SceneError {
    error.prefix_path(&clipped(holder));
    let problem = Problem::error(0..0, error.message()).with_path(error.path().to_owned());
    SceneError::unplaced(SceneErrorKind::Unsavable, file, problem)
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
