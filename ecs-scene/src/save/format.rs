//! Which format a save has, and what differs between them.

use ecs_core::reflect::Writer;
use ecs_core::scene_support::{ColumnWriter, Export, scenes};
use ecs_core::{Entity, World, WriteError};
use foldhash::HashMap;

use crate::load::loaded::LoadedScenes;
use crate::parse::{Json, NewKeys, PartRecord, References, SAVE_STATE, SaveState};

pub(super) struct Format {
    pub version: u32,
    state: SaveState,
    /// The place of each child whose siblings are not in the order of the file.
    sibling_indices: HashMap<Entity, u64>,
    /// Whether the JSON has them. A binary save has them apart.
    has_parents: bool,
}

impl Format {
    /// The lowest that holds all of the world, since older programs read only the lower ones.
    pub fn of(world: &World, export: &Export, columns: Option<&ColumnWriter>) -> Self {
        let (systems, all) = (
            export.systems(),
            scenes::<LoadedScenes>(world).unwrap_or_default(),
        );
        let (streamed, parts) = export.parts();
        let keys = |entities: &[Entity]| entities.iter().map(|&it| export.reference(it)).collect();
        let parts = parts.map(|(name, [members, outside])| {
            (
                name.to_owned(),
                PartRecord {
                    members: keys(members),
                    outside: keys(outside),
                },
            )
        });
        let state = SaveState {
            streamed,
            parts: parts.collect(),
            systems: systems.started,
            switches: systems.switches,
            timers: systems.timers,
            scenes: all.records(world, export),
            former_names: all.former_names(world, export),
            dead: export.other_keys().map(str::to_owned).collect(),
            resource_references: references(export, None),
            ..SaveState::default()
        };
        Self::with_state(world, export, columns, state)
    }

    /// Adds what the entities need to the rest of the `state`.
    pub fn with_state(
        world: &World,
        export: &Export,
        columns: Option<&ColumnWriter>,
        mut state: SaveState,
    ) -> Self {
        let (mut has_hierarchy, mut needs_format_3) =
            columns.map_or((false, false), ColumnWriter::has_parents_and_prefabs);
        let (mut versions, mut sibling_indices) = (
            export.versions().chain(export.resources()),
            HashMap::default(),
        );
        needs_format_3 |= versions.any(|(_, version)| version.is_none());
        for &entity in columns.map_or_else(|| export.entities(), ColumnWriter::in_json) {
            has_hierarchy |= export.parent(entity).is_some();
            needs_format_3 =
                needs_format_3 || world.prefab_of(entity).is_some() || world.is_absent(entity);
            if !export.are_in_order(export.children(entity)) {
                sibling_indices.extend(export.children(entity).zip(0..));
            }
        }
        for &entity in export.with_unknown_data() {
            needs_format_3 |= export
                .odd_versions(entity)
                .any(|(_, version)| version.is_none());
            let references = Some(references(export, Some(entity))).filter(|it| !it.is_empty());
            state
                .references
                .extend(references.map(|it| (export.key(entity).to_owned(), it)));
        }
        let version = if needs_format_3 || state != SaveState::default() {
            3
        } else if has_hierarchy || export.resources().next().is_some() {
            2
        } else {
            1
        };
        Self {
            version,
            state,
            sibling_indices,
            has_parents: has_hierarchy && columns.is_none(),
        }
    }

    /// Writes the keys that say which format it is.
    pub fn write_header(&self, writer: &mut Writer) {
        writer.key("formatVersion");
        writer.unsigned(self.version.into());
        if self.version > 1 {
            writer.key("save");
            writer.boolean(true);
        }
    }

    /// Writes the key `saveState`, if it has anything to say.
    pub fn write_state(&self, writer: &mut Writer) {
        if self.state != SaveState::default() {
            writer.key(SAVE_STATE);
            self.state.write(writer);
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
        if self.has_parents
            && let Some(parent) = export.parent(entity)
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
            writer.key(&NewKeys::entity(self.version).escape(key));
            writer.raw(value);
        }
        writer.end_object();
        Ok(())
    }
}

fn references(export: &Export, owner: Option<Entity>) -> References {
    let mut references = References::new();
    for (value, text, key) in export.changed_references(owner) {
        references
            .entry(value.to_owned())
            .or_default()
            .insert(text.to_owned(), key.map(str::to_owned));
    }
    references
}
