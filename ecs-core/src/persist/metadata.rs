use std::sync::Arc;

use super::unknown::FileData;
use crate::codec::json::Raw;
use crate::world::World;

/// The top-level keys of a scene, which the world keeps for its saves. Cloning is cheap.
///
/// A world holds those of every loaded scene. Where two have one key, the earlier scene's is saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata(Arc<[(String, Raw)]>);

/// One scene's metadata, and how many of its instances are loaded.
pub(super) struct Layer {
    pub(super) metadata: Metadata,
    uses: usize,
}

impl Metadata {
    /// Takes keys and values in the order of the file.
    pub fn new(entries: Vec<(String, Raw)>) -> Self {
        Self(entries.into())
    }

    /// The keys and values, in the order of the file.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Raw)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    fn position_in(&self, layers: &[Layer]) -> Option<usize> {
        layers.iter().position(|layer| layer.metadata == *self)
    }

    /// Adds it in the place of `old`, or else last.
    pub(super) fn add_to(self, world: &mut World, old: Option<&Self>) {
        let layers = &mut world.side_data_mut::<FileData>().metadata;
        let place = old.and_then(|old| old.position_in(layers));
        match self.position_in(layers) {
            Some(position) => layers[position].uses += 1,
            None => {
                let (metadata, uses) = (self, 1);
                layers.insert(place.unwrap_or(layers.len()), Layer { metadata, uses });
            }
        }
        if let Some(old) = old {
            old.remove_from(world);
        }
    }

    pub(super) fn remove_from(&self, world: &mut World) {
        let layers = &mut world.side_data_mut::<FileData>().metadata;
        if let Some(position) = self.position_in(layers) {
            layers[position].uses -= 1;
            layers.retain(|layer| layer.uses > 0);
        }
    }
}
