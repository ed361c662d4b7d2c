//! Following the former names of prefabs and their children, in what a world holds already.

use std::cell::Cell;
use std::sync::Arc;

use super::PrefabSource;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::{ByHandle, MAX_DEPTH, Problem, Reader, Resolve};
use crate::reflect::ValueType;
use crate::reflect::references::ByName;
use crate::world::World;

/// Reads exact JSON, and notes whether a `PrefabRef` had a former name.
struct Renaming<'w>(ByName<'w>, Cell<bool>);

impl Resolve for Renaming<'_> {
    fn resolve(&self, name: &str, at: usize) -> Option<Entity> {
        ByHandle.resolve(name, at)
    }

    fn prefab(&self, name: &str, at: usize) -> Result<Option<Arc<str>>, Problem> {
        let present = self.0.prefab(name, at)?;
        self.1.set(self.1.get() || present.is_some());
        Ok(present)
    }
}

impl World {
    /// Gives each `PrefabRef` in a component or a saved resource the present name of its prefab.
    pub(in crate::transfer) fn rename_prefab_refs(&mut self) {
        let resources = ValueType::resources()
            .into_iter()
            .map(|of| (of, Entity::NONE));
        let mut values = Vec::from_iter(resources.filter(|it| it.0.shape().may_name_prefab()));
        for table in self
            .storage
            .tables
            .all()
            .iter()
            .filter(|it| !it.entities().is_empty())
        {
            let types = table.types().iter().map(|it| it.value_type());
            for of in types.filter(|it| !it.is_transient() && it.shape().may_name_prefab()) {
                values.extend(table.entities().iter().map(|&entity| (of, entity)));
            }
        }
        for (of, entity) in values {
            if let Ok(Some(json)) = of.to_json(self, entity) {
                let renaming = Renaming(ByName(self), Cell::new(false));
                let value = of.read(&mut Reader::new(&json), &renaming, &mut Vec::new());
                if let Some(value) = value.filter(|_| renaming.1.get()) {
                    value.assign_changes(&json, self, entity, Cause::Loaded);
                }
            }
        }
    }

    /// The prefab of an instance, if a descendant in it has a former name.
    fn renamed_source(&self, instance: Entity) -> Option<&dyn PrefabSource> {
        let source = &*self
            .prefab_table()?
            .get(self.origins.get(instance)?)?
            .source;
        source.has_renamed_children().then_some(source)
    }

    /// Gives the descendants of instances the names that their prefabs have for them, where those are free.
    pub(in crate::transfer) fn rename_children(&mut self, among: Option<&[Entity]>) {
        if self
            .prefab_table()
            .is_none_or(|it| !it.has_renamed_children)
        {
            return;
        }
        for root in among.map_or_else(|| self.entities(), <[_]>::to_vec) {
            let Some((source, name)) = self.renamed_source(root).zip(self.name(root)) else {
                continue;
            };
            let renamed = self.named_by_path(root).filter_map(|(child, path)| {
                Some((child, format!("{name}/{}", source.present_path(path)?)))
            });
            for (child, name) in Vec::from_iter(renamed) {
                if let Err(error) = self.rename(vec![(child, Some(name))]) {
                    log::warn!("{child} keeps its former name: {error}");
                }
            }
        }
    }

    /// The descendant of an instance that had this name before its prefab's children were renamed.
    #[cold]
    pub(in crate::transfer) fn find_by_former_name(&self, name: &str) -> Option<Entity> {
        self.prefab_table().filter(|it| it.has_renamed_children)?;
        name.match_indices('/')
            .take(MAX_DEPTH)
            .find_map(|(end, _)| {
                let source = self.renamed_source(self.find(&name[..end])?)?;
                self.find(&[&name[..=end], &source.present_path(&name[end + 1..])?].concat())
            })
    }
}
