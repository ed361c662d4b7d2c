//! What `ecs-scene` needs beyond [`format`](super::format) to keep an instance tied to its world.

use super::edit::Normalized;
use super::import::Import;
use super::keys::{Misread, Missing};
use super::record::SceneRecord;
use super::unknown::FileData;
use crate::entity::Entity;
use crate::json::{Problem, Raw, Reader};
use crate::storage::ComponentType;
use crate::world::World;

/// The entity of this name, if it came from the latest restore and not from the game since.
pub fn find_restored(world: &World, name: &str) -> Option<Entity> {
    let restored = &world.side_data::<FileData>()?.restored;
    (world.find(name)).filter(|entity| restored.binary_search(entity).is_ok())
}

/// What an import does to the world's scenes.
pub enum SceneChange {
    /// Adds a scene.
    Load(SceneRecord),
    /// Restores a save, which may hold several.
    RestoreSave(SceneRecord),
    /// Replaces a scene with its edited version.
    Reload {
        /// The record before the edit.
        old: SceneRecord,
        /// The record after it.
        new: SceneRecord,
        /// Whether any of the instance's entities is alive.
        is_found: bool,
    },
}

/// Further methods of an [`Import`].
pub trait ImportInstance {
    /// The world, as yet unchanged.
    fn world(&self) -> &World;

    /// Takes the place of `set_metadata` and `replace_metadata`.
    fn set_scene(&mut self, change: SceneChange);

    /// Keeps references from finding an entity of the world, since the import destroys it.
    fn hide(&mut self, entity: Entity);

    /// `normalize`, for which a name that is [`Missing`] stands for a dead entity.
    fn normalize_with(
        &mut self,
        missing: Missing<'_>,
        component: ComponentType,
        reader: &mut Reader<'_>,
        problems: &mut Vec<Problem>,
    ) -> Option<Normalized>;

    /// Looks for references in data that is kept for saves.
    fn mention(&mut self, data: &Raw);

    /// The strings in unknown data since the last call that a save will not give their meaning.
    fn take_misread(&mut self) -> Vec<Misread>;
}

impl ImportInstance for Import<'_> {
    fn world(&self) -> &World {
        self.world
    }

    fn set_scene(&mut self, change: SceneChange) {
        self.scene = Some(change);
    }

    fn hide(&mut self, entity: Entity) {
        self.keys.hidden.insert(entity);
    }

    fn normalize_with(
        &mut self,
        missing: Missing<'_>,
        component: ComponentType,
        reader: &mut Reader<'_>,
        problems: &mut Vec<Problem>,
    ) -> Option<Normalized> {
        // Strictly first: a type that takes a name or else a text must not see an entity in each.
        let (start, known) = (reader.clone(), problems.len());
        let value = self.normalize(component, reader, problems);
        if value.is_some() || matches!(missing, Missing::None) {
            return value;
        }
        problems.truncate(known);
        *reader = start;
        self.read_normalized(missing, component, reader, problems)
    }

    fn mention(&mut self, data: &Raw) {
        self.resolver().mention_all(data);
    }

    #[inline]
    fn take_misread(&mut self) -> Vec<Misread> {
        std::mem::take(self.keys.misread.get_mut())
    }
}
