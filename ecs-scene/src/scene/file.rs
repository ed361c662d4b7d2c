//! Reads the bytes of a path, up to a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use ecs_core::format::Problem;

use crate::diagnostic::{SceneError, SceneErrorKind};

pub(super) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, SceneError> {
    let unreadable = |error| SceneError::io("read the file", path, &error);
    let file = File::open(path).map_err(unreadable)?;
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::new();
    if stated <= limit {
        let reserved = bytes.try_reserve_exact(stated as usize);
        reserved.map_err(|error| unreadable(error.into()))?;
        // A pipe states no size, and a file may grow.
        let read = file.take(limit + 1).read_to_end(&mut bytes);
        read.map_err(unreadable)?;
    }
    if stated.max(bytes.len() as u64) > limit {
        return Err(too_large(&path.to_string_lossy(), limit));
    }
    Ok(bytes)
}

pub(super) fn too_large(file: &str, limit: u64) -> SceneError {
    let message = format!("the file is larger than the limit of {limit} bytes");
    let help = "`SceneLoader::max_file_size` sets the limit, up to 4 GiB".to_owned();
    let problem = Problem::error(0..0, message).with_help(help);
    SceneError::unplaced(SceneErrorKind::TooLarge, file, problem)
}
