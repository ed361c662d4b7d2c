use std::sync::Arc;

use crate::World;
use crate::codec::json::Raw;

/// The top-level keys of a scene, which the world keeps for its saves. Cloning is cheap.
///
/// A world holds those of every loaded scene. Where two have one key, the earlier scene's is saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata(Arc<[(String, Raw)]>);

/// One scene's metadata, and how many of its instances are loaded.
pub(crate) struct Layer {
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

    fn position_in(&self, world: &World) -> Option<usize> {
        world
            .metadata
            .iter()
            .position(|layer| layer.metadata == *self)
    }

    /// Adds it in the place of `old`, or else last.
    pub(super) fn add_to(self, world: &mut World, old: Option<&Self>) {
        let place = old.and_then(|old| old.position_in(world));
        match self.position_in(world) {
            Some(position) => world.metadata[position].uses += 1,
            None => {
                let place = place.unwrap_or(world.metadata.len());
                world.metadata.insert(
                    place,
                    Layer {
                        metadata: self,
                        uses: 1,
                    },
                );
            }
        }
        if let Some(old) = old {
            old.withdraw_from(world);
        }
    }

    pub(super) fn withdraw_from(&self, world: &mut World) {
        if let Some(position) = self.position_in(world) {
            world.metadata[position].uses -= 1;
            world.metadata.retain(|layer| layer.uses > 0);
        }
    }
}
