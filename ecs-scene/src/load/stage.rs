//! One load in progress: the import, and all that has been found wrong so far.

use std::ops::Range;

use ecs_core::__private::{ImportInstance, Missing, SceneChange, define_prefab, use_component};
use ecs_core::format::{Clash, Import, ImportMode, Problem};
use ecs_core::{Entity, World};
use foldhash::HashMap;

use super::component_table::ComponentTable;
use super::entry::Entry;
use super::{SceneInstance, SceneLoader, misread};
use crate::diagnostic::{Diagnostic, SceneError, SceneErrorKind, clipped, quoted};
use crate::scene::{EntityNode, Scene};

pub(super) struct Stage<'s, 'w> {
    loader: &'s SceneLoader,
    scene: &'s Scene,
    pub import: Import<'w>,
    pub components: ComponentTable<'s>,
    pub problems: Vec<Problem>,
    /// Warnings that are no fault of the file, and that `strict` therefore leaves as warnings.
    pub notes: Vec<Problem>,
    /// One for each entity of the scene so far, and `NONE` for one whose name clashed.
    pub entities: Vec<Entity>,
    /// The components of the entity at hand, kept for its capacity.
    entries: Vec<Entry<'s>>,
    /// Where each key first stands. Made at the first duplicate.
    first_keys: Option<HashMap<&'s str, Range<usize>>>,
}

impl<'s, 'w> Stage<'s, 'w> {
    pub fn new(
        loader: &'s SceneLoader,
        scene: &'s Scene,
        world: &'w mut World,
        mode: ImportMode,
    ) -> Self {
        let index = scene.index();
        let mut import = Import::new(world, mode, &loader.prefix);
        import.reserve(index.entities.len());
        // A save writes "no entity" as null, which leaves the empty name free to be a name.
        if index.is_save {
            import.allow_empty_name();
        }
        let mut problems = index.problems.clone();
        Self {
            loader,
            scene,
            import,
            components: ComponentTable::new(scene, &mut problems),
            problems,
            notes: Vec::new(),
            entities: Vec::with_capacity(index.entities.len()),
            entries: Vec::new(),
            first_keys: None,
        }
    }

    /// Makes the next entity of the scene a new one.
    pub fn declare(&mut self, node: &EntityNode) {
        let declared = self
            .import
            .declare(self.scene.text_of(node.key), node.named);
        let entity = declared.unwrap_or_else(|clash| {
            self.report_clash(node, clash);
            Entity::NONE
        });
        self.entities.push(entity);
    }

    /// Makes the next entity of the scene one that the world has, or had.
    pub fn bind(&mut self, node: &EntityNode, entity: Entity) {
        self.import.bind(self.scene.text_of(node.key), entity);
        self.entities.push(entity);
    }

    #[cold]
    fn report_clash(&mut self, node: &EntityNode, clash: Clash) {
        let (scene, span) = (self.scene, node.key.span());
        let key = scene.text_of(node.key);
        let problem = if let Clash::Duplicate(_) = clash {
            let first_keys = self.first_keys.get_or_insert_with(|| {
                let keys = scene.index().entities.iter().rev().map(|node| node.key);
                keys.map(|key| (scene.text_of(key), key.span())).collect()
            });
            Problem::error(span, format!("duplicate entity {}", quoted(key)))
                .with_related(first_keys[key].clone())
        } else {
            let name = quoted(&format!("{}{key}", self.loader.prefix));
            let help = "to load a scene again, unload it first or use `SceneLoader::prefix`";
            Problem::error(
                span,
                format!("the world already has an entity named {name}"),
            )
            .with_help(help.to_owned())
        };
        self.problems.push(problem.with_path(clipped(key)));
    }

    /// Gives the nth entity, which has been declared, all that the scene says of it.
    pub fn fill(&mut self, nth: usize) {
        let (index, entity) = (self.scene.index(), self.entities[nth]);
        if entity == Entity::NONE {
            return self.check(nth, Missing::None);
        }
        let (node, import) = (&index.entities[nth], &mut self.import);
        for &tag in index.tags_of(node) {
            import.tag(entity, self.scene.text_of(tag));
        }
        if !node.active {
            import.deactivate(entity);
        }
        for (key, value) in node.unknown_keys() {
            import.keep_key(entity, key, value.clone());
            misread::report(import, &mut self.notes, || {
                place_of_key(self.scene, node, key)
            });
        }
        self.components
            .entries(nth, &mut self.entries, &mut self.problems);
        for entry in &self.entries {
            if entry
                .unchanged()
                .is_some_and(|value| value.clone_into(import, entity))
            {
                // Nothing is left to read.
            } else if let Some(known) = entry.known {
                entry.read(&mut self.problems, |reader, problems| {
                    import.component(entity, known, reader, problems);
                    Some(())
                });
            } else if let Some(data) = entry.raw(&mut self.problems) {
                import.keep_component(entity, entry.name(), data, entry.version);
            }
            misread::report(import, &mut self.notes, || entry.place());
        }
    }

    /// Finds the mistakes in the nth entity's components, and stages nothing.
    pub fn check(&mut self, nth: usize, missing: Missing) {
        self.components
            .entries(nth, &mut self.entries, &mut self.problems);
        for entry in &self.entries {
            entry.check(&mut self.import, missing, &mut self.problems);
        }
    }

    /// The warnings, unless there is an error.
    pub fn conclude(&mut self) -> Result<Vec<Diagnostic>, SceneError> {
        let mut problems = std::mem::take(&mut self.problems);
        if self.loader.strict {
            problems = problems.into_iter().map(Problem::into_error).collect();
        }
        problems.append(&mut self.notes);
        if problems.iter().any(Problem::is_error) {
            let kind = if self.components.has_newer {
                SceneErrorKind::Newer
            } else {
                SceneErrorKind::Invalid
            };
            return Err(SceneError::of_all(kind, self.scene.diagnostics(problems)));
        }
        let warnings = self.scene.diagnostics(problems);
        for warning in &warnings {
            log::warn!("{warning:#}");
        }
        Ok(warnings)
    }

    /// Changes the world, unless there is an error.
    pub fn commit(mut self, change: SceneChange) -> Result<SceneInstance, SceneError> {
        let index = self.scene.index();
        for (key, value) in index.metadata.iter().filter(|(key, _)| key != "name") {
            self.import.mention(value);
            misread::report(&mut self.import, &mut self.notes, || (0..0, clipped(key)));
        }
        let warnings = self.conclude()?;
        if let Some(name) = &index.name {
            self.import.set_name(name);
        }
        if let Some(expansion) = &index.expansion {
            for (name, template) in &expansion.prefabs {
                define_prefab(&mut self.import, name.clone(), template.clone());
            }
            for name in &expansion.component_names {
                use_component(&mut self.import, name);
            }
        }
        let (SceneChange::Load(record)
        | SceneChange::RestoreSave(record)
        | SceneChange::Reload { new: record, .. }) = &change;
        let instance = SceneInstance {
            scene: self.scene.clone(),
            loader: self.loader.clone(),
            entities: self.entities,
            record: record.clone(),
            is_restored_save: matches!(change, SceneChange::RestoreSave(_)),
            warnings,
        };
        self.import.set_scene(change);
        self.import.commit();
        Ok(instance)
    }
}

/// The index has no place for an entity's unknown key, so the entity's own stands in.
pub(super) fn place_of_key(scene: &Scene, node: &EntityNode, key: &str) -> (Range<usize>, String) {
    let entity = clipped(scene.text_of(node.key));
    (node.key.span(), format!("{entity}.{}", clipped(key)))
}
