//! Which format a save has, and what differs between the two.

use std::borrow::Cow;

use ecs_core::reflect::Writer;
use ecs_core::scene_support::Export;
use ecs_core::{Entity, World, WriteError};
use foldhash::HashMap;

use crate::parse::NewKeys;

pub(super) struct Format {
    is_format_2: bool,
    /// The place of each child whose siblings are not in the order of the file.
    sibling_indices: HashMap<Entity, u64>,
}

impl Format {
    /// Format 1, which older programs read, unless the world holds something that it cannot.
    pub fn of(world: &World, export: &Export, has_resources: bool) -> Self {
        let (mut has_hierarchy, mut sibling_indices) = (false, HashMap::default());
        for &parent in export.entities() {
            has_hierarchy |= world.parent(parent).is_some();
            if !export.are_in_order(world.children(parent)) {
                sibling_indices.extend(world.children(parent).zip(0..));
            }
        }
        let is_format_2 = has_hierarchy || has_resources;
        Self {
            is_format_2,
            sibling_indices,
        }
    }

    /// Writes the keys that say which format it is.
    pub fn write_header(&self, writer: &mut Writer) {
        writer.key("formatVersion");
        writer.unsigned(if self.is_format_2 { 2 } else { 1 });
        if self.is_format_2 {
            writer.key("save");
            writer.boolean(true);
        }
    }

    /// The key under which metadata or an unknown key is saved.
    pub fn escape<'k>(&self, words: NewKeys, key: &'k str) -> Cow<'k, str> {
        if self.is_format_2 {
            words.escape(key)
        } else {
            key.into()
        }
    }

    pub fn write_entity(
        &self,
        world: &World,
        export: &Export,
        entity: Entity,
        writer: &mut Writer,
    ) -> Result<(), WriteError> {
        writer.begin_object();
        if self.is_format_2
            && let Some(parent) = world.parent(entity)
        {
            writer.key("parent");
            writer.string(export.key(parent));
            if let Some(&index) = self.sibling_indices.get(&entity) {
                writer.key("siblingIndex");
                writer.unsigned(index);
            }
        }
        export.write_known_keys(entity, writer)?;
        for (key, value) in world
            .unknown_data(Some(entity))
            .iter()
            .flat_map(|unknown| &unknown.keys)
        {
            writer.key(&self.escape(NewKeys::ENTITY, key));
            writer.raw(value);
        }
        writer.end_object();
        Ok(())
    }
}
