//! A scene from a binary file. Its text is the file's JSON, which lacks all that is in the columns.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use ecs_core::scene_support::{ColumnPlan, ConversionError, SavedColumns};

use super::container::{damaged, unpack};
use super::{Scan, Scene, file};
use crate::diagnostic::{SceneError, Source};

impl Scene {
    pub(super) fn from_binary(path: &Path, bytes: &[u8], limit: u64) -> Result<Self, SceneError> {
        let file = &*path.to_string_lossy();
        let (checksum, mut blocks) = unpack(file, bytes, limit)?;
        let json = String::from_utf8(blocks.remove(0).bytes)
            .map_err(|_| damaged(file, "its JSON is not UTF-8"))?;
        let mut scene = Self::from_source(Source::decoded(file, json), Some(path), Scan::Checked)?;
        scene.checksum = Some(checksum);
        if !blocks.is_empty() {
            let index = scene.index();
            if !index.is_save
                || index.is_selection()
                || index.expands()
                || index.entities_span.is_empty()
            {
                return Err(damaged(file, "its JSON is not that of a save"));
            }
            scene.columns = Some(Arc::new(
                SavedColumns::new(blocks).map_err(|cause| damaged(file, cause))?,
            ));
        }
        Ok(scene)
    }

    /// Present if it is a binary save of a whole world.
    pub(crate) fn columns(&self) -> Option<&Arc<SavedColumns>> {
        self.columns.as_ref()
    }

    /// The same scene with all of it in its text, which has at most `limit` bytes.
    pub(crate) fn in_text(&self, limit: u64) -> Result<Cow<'_, Self>, SceneError> {
        match &self.columns {
            Some(columns) => Ok(Cow::Owned(self.converted(columns, None, limit)?.0)),
            None => Ok(Cow::Borrowed(self)),
        }
    }

    /// What a `plan` leaves to JSON, and the slot of each entity in that.
    pub(crate) fn converted(
        &self,
        columns: &SavedColumns,
        plan: Option<&ColumnPlan>,
        limit: u64,
    ) -> Result<(Self, Vec<u32>), SceneError> {
        let (json, slots) = self.columns_to_json(columns, plan, limit)?;
        let file = self.source.name();
        let mut scene = Self::from_source(
            Source::decoded(file, json),
            self.path.as_deref(),
            Scan::Checked,
        )?;
        scene.checksum = self.checksum;
        let is_whole = scene.index.entities.len() == slots.len() && scene.index.is_save;
        is_whole
            .then_some((scene, slots))
            .ok_or_else(|| damaged(file, "its JSON does not fit its columns"))
    }

    pub(crate) fn columns_to_json(
        &self,
        columns: &SavedColumns,
        plan: Option<&ColumnPlan>,
        limit: u64,
    ) -> Result<(String, Vec<u32>), SceneError> {
        columns
            .to_json(self.source.text(), plan, limit)
            .map_err(|error| match error {
                ConversionError::TooLarge => file::too_large(self.source.name(), limit),
                ConversionError::Damaged(cause) => damaged(self.source.name(), &cause),
            })
    }

    /// How many entities it has, in its text or not.
    pub(crate) fn entity_count(&self) -> usize {
        self.columns
            .as_ref()
            .map_or(self.index.entities.len(), |it| it.entity_count())
    }

    /// How many of them are named.
    pub(crate) fn name_count(&self) -> usize {
        let in_text = || self.index.entities.iter().filter(|it| it.named).count();
        self.columns
            .as_ref()
            .map_or_else(in_text, |it| it.name_count())
    }

    /// The name of the nth, if it has one.
    pub(crate) fn name_of(&self, nth: usize) -> Option<&str> {
        match &self.columns {
            Some(columns) => columns.name(nth),
            None => Some(&self.index.entities[nth])
                .filter(|it| it.named)
                .map(|it| self.text_of(it.key)),
        }
    }
}
