//! What an editor needs in order to find the file of a loaded level again.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use ecs_core::World;
use foldhash::fast::FixedState;

use crate::load::SceneLoader;
use crate::parse::Scene;
use crate::prefab::{Expanded, Purpose};

#[derive(Clone)]
pub(crate) struct LevelFile {
    pub path: Arc<Path>,
    pub loader: SceneLoader,
    /// Of its text and those of its includes.
    pub hash: u64,
    /// The version that an editor has given the world, and that no instance owns.
    pub _edited: Option<Arc<Expanded>>,
}

impl LevelFile {
    pub fn of(scene: &Scene, loader: &SceneLoader) -> Option<Self> {
        Some(Self {
            path: scene.on_disk.clone().filter(|_| scene.is_level())?,
            loader: loader.clone(),
            hash: scene.hash_of_texts(),
            _edited: None,
        })
    }

    pub(super) fn read_again(&self, world: &World, order: u64) -> Option<Expanded> {
        // Opening a pipe would wait for a writer.
        let scene = self
            .path
            .is_file()
            .then(|| self.loader.read(&self.path))?
            .ok()?;
        (scene.hash_of_texts() == self.hash)
            .then(|| self.loader.expand(&scene, world, order, Purpose::Adopt).0)
    }
}

impl Scene {
    /// Whether a person wrote it.
    pub(crate) fn is_level(&self) -> bool {
        let index = self.index();
        !(index.is_save || index.is_foreign_slot)
            && index.slot.is_empty()
            && self.checksum.is_none()
    }

    pub(crate) fn hash_of_texts(&self) -> u64 {
        FixedState::default().hash_one(Vec::from_iter(
            self.with_included().map(|it| it.0.source().text()),
        ))
    }
}
