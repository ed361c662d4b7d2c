//! One load in progress: the import, and all that has been found wrong so far.

use std::ops::Range;
use std::rc::Rc;

use ecs_core::reflect::{DynamicValue, Problem, ValueType};
use ecs_core::scene_support::{Clash, Import, ImportMode};
use ecs_core::{Cause, Entity, World};
use foldhash::HashMap;

use super::entry::Entry;
use super::inherit::Inheritance;
use super::type_table::TypeTable;
use super::unknown::{UnknownEdits, report_ambiguous};
use super::{SceneLoader, migrate_entity};
use crate::diagnostic::{Diagnostic, SceneError, SceneErrorKind, clipped, quoted};
use crate::parse::{EntityNode, Scene};
use crate::prefab::Expanded;

/// Says whether a name that matches no entity may be that of one which has died.
pub(crate) type MayBeDead<'a> = Option<&'a dyn Fn(&str) -> bool>;

pub(crate) struct Stage<'s, 'w> {
    loader: &'s SceneLoader,
    scene: &'s Expanded,
    pub import: Import<'w>,
    components: TypeTable<'s>,
    inheritance: Rc<Inheritance<'s>>,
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
        scene: &'s Expanded,
        world: &'w mut World,
        mode: ImportMode,
    ) -> Self {
        let index = scene.index();
        let import = Import::new(
            world,
            mode,
            &loader.prefix,
            index.entities.len(),
            index.is_save,
        );
        let mut problems = index.problems.clone();
        Self {
            loader,
            scene,
            import,
            components: TypeTable::of_components(scene, &mut problems),
            inheritance: Rc::new(Inheritance::new(scene)),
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
        let problem = if let Clash::Duplicate = clash {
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

    /// Those components of the nth entity that can be read. The others are reported, so call it once
    /// for an entity.
    #[inline]
    pub fn entries(&mut self, nth: usize) -> Vec<Entry<'s>> {
        let (mut entries, first) = (std::mem::take(&mut self.entries), self.problems.len());
        let (node, problems) = (&self.scene.index().entities[nth], &mut self.problems);
        (self.components).written(nth, (node, self.scene.key(nth)), &mut entries, problems);
        if let Some(template) = self.scene.template_of(nth) {
            if self.components.migrates_entities {
                migrate_entity::refuse(&mut entries, problems);
            }
            self.inheritance.add(nth, template, &mut entries);
        } else if self.components.migrates_entities {
            migrate_entity::apply(&mut entries, problems, first);
        }
        entries
    }

    /// The same for the resources.
    pub fn resource_entries(&mut self) -> Vec<Entry<'s>> {
        let (nodes, mut entries) = (&self.scene.index().resources, Vec::new());
        if !nodes.is_empty() {
            let mut table = TypeTable::of_resources(self.scene, &mut self.problems);
            table.list(0, (nodes, "resources"), &mut entries, &mut self.problems);
            self.components.has_newer |= table.has_newer;
        }
        entries
    }

    /// Gives the nth entity, which has been declared, all that the scene says of it.
    pub fn fill(&mut self, nth: usize) {
        let (index, entity) = (self.scene.index(), self.entities[nth]);
        if entity == Entity::NONE {
            let entries = self.entries(nth);
            return self.check(entries, None);
        }
        let (node, import) = (&index.entities[nth], &mut self.import);
        import.begin(entity, node.active);
        for &tag in index.tags_of(node) {
            import.tag(self.scene.text_of(tag));
        }
        for (key, value) in node.unknown_keys() {
            import.keep_key(key, value.clone());
            report_ambiguous(import, &mut self.notes, || {
                place_of_key(self.scene, node, key)
            });
        }
        let entries = self.entries(nth);
        let import = &mut self.import;
        for entry in &entries {
            if entry
                .unchanged()
                .is_some_and(|value| import.clone_component(value))
            {
                // Nothing is left to read.
            } else if let Some(known) = entry.known {
                entry.read(&mut self.problems, |text, problems| {
                    import.component(known, text, problems);
                    Some(())
                });
            } else if let Some(unknown) = entry.unknown(&mut self.problems) {
                import.keep_component(unknown);
            }
            report_ambiguous(import, &mut self.notes, || entry.place());
        }
        self.entries = entries;
    }

    /// Gives the world each of the scene's resources, in the place of its own.
    pub fn fill_resources(&mut self) {
        let mut edits = UnknownEdits::default();
        for entry in self.resource_entries() {
            if let Some(known) = entry.known {
                if let Some(value) = self.read(&entry, known, None) {
                    (self.import).before_systems(|world| {
                        _ = value.insert(world, Entity::NONE, Cause::Loaded)
                    });
                }
            } else if let Some(unknown) = entry.unknown(&mut self.problems) {
                self.import.mention(&unknown.data);
                edits.values.push((unknown.name.clone(), Some(unknown)));
            }
            report_ambiguous(&mut self.import, &mut self.notes, || entry.place());
        }
        self.import.before_systems(|world| edits.apply(world, None));
    }

    /// Reads a value, and gives it to nothing.
    pub fn read(
        &mut self,
        entry: &Entry,
        of: ValueType,
        may_be_dead: MayBeDead,
    ) -> Option<DynamicValue> {
        let known = self.problems.len();
        let read = |may_be_dead, problems: &mut Vec<Problem>| {
            entry.read(problems, |text, problems| {
                self.import.read(of, text, may_be_dead, problems)
            })
        };
        // Strictly first: a type that takes a name or else a text must not see an entity in each.
        match (read(&|_| false, &mut self.problems), may_be_dead) {
            (None, Some(may_be_dead)) => {
                self.problems.truncate(known);
                read(may_be_dead, &mut self.problems)
            }
            (value, _) => value,
        }
    }

    /// Finds the mistakes in these values, and stages nothing.
    pub fn check(&mut self, entries: Vec<Entry>, may_be_dead: MayBeDead) {
        for entry in entries {
            match entry.known {
                Some(known) => drop(self.read(&entry, known, may_be_dead)),
                None => drop(entry.unknown(&mut self.problems)),
            }
        }
        self.import.take_ambiguous();
    }

    /// Looks for references in the metadata, and then [concludes](Self::conclude).
    pub fn finish(&mut self) -> Result<Vec<Diagnostic>, SceneError> {
        for (key, value) in self
            .scene
            .index()
            .metadata
            .iter()
            .filter(|(key, _)| key != "name")
        {
            self.import.mention(value);
            report_ambiguous(&mut self.import, &mut self.notes, || (0..0, clipped(key)));
        }
        self.conclude()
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

    /// Changes the world. See [`Import::commit`] for `load`.
    pub fn commit(mut self, load: Option<u64>) {
        for (name, template) in &self.scene.definitions.prefabs {
            self.import.define_prefab(name.clone(), template.clone());
        }
        for name in &self.scene.definitions.component_names {
            self.import.use_component(name);
        }
        self.import.commit(self.scene.index().name.clone(), load);
    }
}

/// The index has no place for an entity's unknown key, so the entity's own stands in.
pub(crate) fn place_of_key(scene: &Scene, node: &EntityNode, key: &str) -> (Range<usize>, String) {
    let entity = clipped(scene.text_of(node.key));
    (node.key.span(), format!("{entity}.{}", clipped(key)))
}
