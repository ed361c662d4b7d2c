//! Changing the names of entities.

use foldhash::HashSet;

use super::{World, WorldError};
use crate::entity::Entity;

impl World {
    pub(crate) fn set_name_now(
        &mut self,
        entity: Entity,
        name: Option<&str>,
    ) -> Result<(), WorldError> {
        if !self.is_member(entity) {
            return Err(WorldError::DeadEntity { entity });
        }
        if self.name(entity) == name {
            return Ok(());
        }
        let mut changes = vec![(entity, name.map(str::to_owned))];
        let below = self.named_by_path(entity);
        changes.extend(below.map(|(it, path)| (it, name.map(|name| format!("{name}/{path}")))));
        self.rename(changes)
    }

    /// Each descendant whose name starts with that of `root` and a `/`, with the rest of its name.
    pub(crate) fn named_by_path(&self, root: Entity) -> impl Iterator<Item = (Entity, &str)> {
        self.name(root).into_iter().flat_map(move |name| {
            let path = move |it| self.name(it)?.strip_prefix(name)?.strip_prefix('/');
            self.descendants(root)
                .filter_map(move |it| Some((it, path(it)?)))
        })
    }

    /// Gives live entities names that differ from each other, all at once or not at all.
    pub(crate) fn rename(
        &mut self,
        changes: Vec<(Entity, Option<String>)>,
    ) -> Result<(), WorldError> {
        let renamed = HashSet::from_iter(changes.iter().map(|it| it.0));
        // An entity whose removal is queued may have promised its name to another.
        let is_taken = |name: &&String| {
            let owners = [self.names.find(name), self.names.successor(name)];
            owners
                .into_iter()
                .flatten()
                .any(|it| !renamed.contains(&it))
        };
        if let Some(name) = changes.iter().flat_map(|it| &it.1).find(is_taken) {
            return Err(WorldError::NameTaken { name: name.clone() });
        }
        for &(entity, _) in &changes {
            if let Some(name) = self.names.get(entity) {
                let mut scenes = self.scene_state();
                *scenes = scenes.take().map(|it| it.renamed(entity, name));
            }
            self.names.forget(entity);
        }
        for (entity, name) in changes {
            if let Some(name) = name {
                self.names.claim(entity, &name).expect("the name is free");
            }
        }
        Ok(())
    }
}
