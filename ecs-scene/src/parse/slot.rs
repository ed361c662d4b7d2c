//! A slot's scene bears the slot's name, and its own is kept beside it.

use ecs_core::reflect::Reader;

use super::Index;

/// The key of a slot that holds the scene's own name, or `null` if it has none.
pub(crate) const SCENE_NAME: &str = "sceneName";

impl Index {
    /// Gives the scene of a slot its own name back. In a slot without that key it has it already.
    pub(super) fn restore_own_name(&mut self) {
        let Some((_, own)) = self.slot.iter().find(|(key, _)| key == SCENE_NAME) else {
            return;
        };
        self.name = Reader::new(own.as_str()).string().ok().map(String::from);
        let place = self.metadata.iter().position(|(key, _)| key == "name");
        self.metadata.retain(|(key, _)| key != "name");
        if self.name.is_some() {
            self.metadata
                .insert(place.unwrap_or(0), ("name".to_owned(), own.clone()));
        }
    }
}
