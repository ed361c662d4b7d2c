//! One load in progress: the import, and all that has been found wrong so far.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use ecs_core::reflect::{DynamicValue, Problem, UnknownValue, ValueType};
use ecs_core::scene_support::{
    Clash, Import, ImportMode, ValueText, absent_entity, dead_entity, without_absent,
};
use ecs_core::{Entity, World};
use foldhash::HashMap;

use super::entry::Entry;
use super::expand::Content;
use super::inherit::Inheritance;
use super::loaded::GivenResources;
use super::type_table::TypeTable;
use super::unknown::{UnknownEdits, report_ambiguous};
use super::{SceneLoader, migrate_entity};
use crate::diagnostic::{Diagnostic, SceneError, SceneErrorKind, clipped, quoted};
use crate::parse::{EntityNode, Scene};
use crate::prefab::Expanded;

/// Each instance of a prefab repeats its mistakes. Past this many problems, no further one is read.
const MOST_REPEATED_PROBLEMS: usize = 10_000;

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
    /// What the scene breaks in the prefabs of others. `strict` leaves these warnings too.
    elsewhere: Vec<Diagnostic>,
    /// The name of each prefab that has an instance so far.
    prefab_names: HashMap<&'s str, Arc<str>>,
    /// One for each entity of the scene so far, and `NONE` for one whose name clashed.
    pub entities: Vec<Entity>,
    /// The scene's resources, each with the value that its fields override, if any.
    pub resources: GivenResources,
    /// How many of the problems are known to be warnings.
    warnings_seen: usize,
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
        let mut import = Import::new(
            world,
            mode,
            &loader.prefix,
            index.entities.len(),
            index.is_save,
        );
        import.systems.started.clone_from(&index.state.systems);
        import.systems.switches.clone_from(&index.state.switches);
        import.systems.timers.clone_from(&index.state.timers);
        import.starts_systems = loader.starts_systems;
        for (nth, key) in (0..).zip(&index.state.dead) {
            import.bind(key, dead_entity(nth));
        }
        if !scene.former_keys.0.is_empty() {
            let former = scene.former_keys.clone();
            import.allow_former_keys(Arc::new(move |key| former.present(key)));
        }
        let mut problems = index.problems.clone();
        Self {
            loader,
            scene,
            import,
            components: TypeTable::of_components(scene, &mut problems),
            inheritance: Rc::new(Inheritance::new(scene)),
            problems,
            notes: Vec::new(),
            elsewhere: Vec::new(),
            prefab_names: HashMap::default(),
            entities: Vec::with_capacity(index.entities.len()),
            entries: Vec::new(),
            first_keys: None,
            resources: GivenResources::default(),
            warnings_seen: 0,
        }
    }

    /// Checks each `PrefabRef` against the prefabs that the world is to have, unless the scene is a save.
    pub fn check_against(&mut self, content: &mut Content) {
        let index = self.scene.index();
        let is_checked = !index.is_save
            && !index.is_foreign_slot
            && self.scene.includes().is_none_or(|it| it.is_whole);
        self.import
            .see_prefabs(std::mem::take(&mut content.seen), is_checked);
        self.elsewhere = std::mem::take(&mut content.elsewhere);
    }

    /// Makes all the entities of the scene new ones, with its resources.
    pub fn add_all(&mut self) {
        let nodes = &self.scene.index().entities;
        // All names come first, so that a reference can point forward.
        nodes.iter().for_each(|node| self.declare(node));
        (0..nodes.len()).for_each(|nth| self.fill(nth));
        self.fill_resources();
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
            self.inheritance
                .entities
                .get_or_init(|| self.entities.clone());
            self.inheritance.add(nth, template, &mut entries);
            self.notes.truncate(MOST_REPEATED_PROBLEMS);
            if self.problems.len() > MOST_REPEATED_PROBLEMS && self.has_error() {
                entries.clear();
            }
        } else if self.components.migrates_entities {
            migrate_entity::apply(&mut entries, problems, first);
        }
        entries
    }

    fn has_error(&mut self) -> bool {
        let unseen = self.problems.iter().skip(self.warnings_seen);
        self.warnings_seen += unseen.take_while(|it| !it.is_error()).count();
        self.warnings_seen < self.problems.len()
    }

    /// The resources that can be read. The others are reported.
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
        if node.is_absent() {
            let is_bare = index.components_of(node).is_empty()
                && node.tags.is_empty()
                && node.unknown_keys().is_empty();
            if !(index.is_save && is_bare) || index.is_selection() {
                let problem = Problem::error(
                    node.key.span(),
                    "only a save has absent entities, and their data is in their parts",
                );
                self.problems
                    .push(problem.with_path(clipped(self.scene.key(nth))));
            }
            return import.leave_absent();
        }
        if let Some(prefab) = self.scene.prefab_of(nth) {
            import.instance_of(
                self.prefab_names
                    .entry(prefab)
                    .or_insert_with(|| prefab.into())
                    .clone(),
            );
        }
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
        for entry in &entries {
            if entry
                .unchanged()
                .is_some_and(|value| self.import.clone_component(value))
            {
                // Nothing is left to read.
            } else if let Some(known) = entry.known {
                self.add_component(entry, known);
            } else if let Some(unknown) = self.read_unknown(entry) {
                self.import.keep_component(unknown);
            }
            report_ambiguous(&mut self.import, &mut self.notes, || entry.place());
        }
        self.entries = entries;
    }

    #[inline]
    fn add_component(&mut self, entry: &Entry, of: ValueType) {
        let first = self.problems.len();
        if self.saved_references(entry).is_none() {
            entry.read(&mut self.problems, |text, problems| {
                self.import.component(of, text, problems);
                Some(())
            });
            let index = self.scene.index();
            if !(index.is_foreign_slot || index.is_selection())
                || !self.problems[first..].iter().any(Problem::is_error)
            {
                return;
            }
        }
        // A target has died, and babylonjsmarket goes on writing its name. Or it is in another world.
        let strict = self.problems.split_off(first);
        let may_be_dead: MayBeDead = if strict.is_empty() {
            None
        } else {
            Some(&|_| true)
        };
        if let Some(value) = self.read(entry, of, may_be_dead).and_then(without_absent) {
            self.import.add(value);
            self.problems
                .extend(strict.iter().filter(|it| it.is_error()).map(|error| {
                    let message = format!("{}; the reference is taken as none", error.message());
                    Problem::warning(error.span(), message).with_path(error.path().to_owned())
                }));
        } else if !self.problems[first..].iter().any(Problem::is_error) {
            let (span, path) = entry.place();
            self.problems.push(
                Problem::error(
                    span,
                    "this refers to an entity that is gone, and cannot do without it",
                )
                .with_path(path),
            );
        }
    }

    /// Gives the world each of the scene's resources.
    pub fn fill_resources(&mut self) {
        let mut edits = UnknownEdits::default();
        for entry in self.resource_entries() {
            if let Some(known) = entry.known {
                let has_gone = self.saved_references(&entry).is_some();
                let value = self.read(&entry, known, None);
                if let Some(value) = if has_gone {
                    value.and_then(without_absent)
                } else {
                    value
                } {
                    self.import
                        .set_resource(value, self.resources.base_of(known).is_some());
                }
            } else if let Some(unknown) = self.read_unknown(&entry) {
                edits.values.push((unknown.name.clone(), Some(unknown)));
            }
            report_ambiguous(&mut self.import, &mut self.notes, || entry.place());
        }
        self.import.before_systems(|world| edits.apply(world, None));
    }

    /// What a save says that the strings in a value mean.
    #[inline]
    fn saved_references(&self, entry: &Entry) -> Option<&'s BTreeMap<String, Option<String>>> {
        let index = self.scene.index();
        if index
            .resources
            .as_ptr_range()
            .contains(&std::ptr::from_ref(entry.node?))
        {
            return index.state.resource_references.get(entry.name);
        }
        index.state.references.get(entry.entity)?.get(entry.name)
    }

    /// Gives `decode` the text of a value, in which those strings have that meaning.
    fn decode<T>(
        &mut self,
        entry: &Entry,
        decode: impl FnOnce(&Import, &mut ValueText, &mut Vec<Problem>) -> Option<T>,
    ) -> Option<T> {
        let (saved, import) = (self.saved_references(entry), &self.import);
        entry.read(&mut self.problems, |text, problems| {
            let Some(saved) = saved else {
                return decode(import, text, problems);
            };
            let rename = |name: &str, _| {
                saved.get(name).map(|key| match key {
                    Some(key) => import.resolve(key).ok(),
                    None => Some(absent_entity(name)),
                })
            };
            decode(
                import,
                &mut ValueText {
                    reader: text.reader.clone(),
                    rename: Some(&rename),
                },
                problems,
            )
        })
    }

    /// Reads a value, and gives it to nothing.
    pub fn read(
        &mut self,
        entry: &Entry,
        of: ValueType,
        may_be_dead: MayBeDead,
    ) -> Option<DynamicValue> {
        let (known, base) = (self.problems.len(), self.resources.base_of(of).cloned());
        let read = |stage: &mut Self, may_be_dead| {
            stage.decode(entry, |import, text, problems| match &base {
                Some(base) => import.read_over(base, of, text, may_be_dead, problems),
                None => import.read(of, text, may_be_dead, problems),
            })
        };
        // Strictly first: a type that takes a name or else a text must not see an entity in each.
        match (read(self, &|_| false), may_be_dead) {
            (None, Some(may_be_dead)) => {
                self.problems.truncate(known);
                read(self, may_be_dead)
            }
            (value, _) => value,
        }
    }

    /// The same for a value that no type claims.
    pub fn read_unknown(&mut self, entry: &Entry) -> Option<UnknownValue> {
        self.decode(entry, |import, text, problems| {
            import.read_unknown(entry.name(), entry.version, text, problems)
        })
    }

    /// Finds the mistakes in these values, and stages nothing.
    pub fn check(&mut self, entries: Vec<Entry>, may_be_dead: MayBeDead) {
        for entry in entries {
            match entry.known {
                Some(known) => drop(self.read(&entry, known, may_be_dead)),
                None => drop(self.read_unknown(&entry)),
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
        let mut all = self.scene.diagnostics(problems);
        all.append(&mut self.elsewhere);
        if all.iter().any(Diagnostic::is_error) {
            let kind = if self.components.has_newer {
                SceneErrorKind::Newer
            } else {
                SceneErrorKind::Invalid
            };
            return Err(SceneError::of_all(kind, all));
        }
        for warning in &all {
            log::warn!("{warning:#}");
        }
        Ok(all)
    }

    /// Changes the world. `scene` is the stage's own. See [`Import::commit`] for `load`.
    pub fn commit(mut self, scene: &Arc<Expanded>, mut content: Content, load: Option<u64>) {
        self.import.define_prefabs(
            std::mem::take(&mut content.changes),
            &content.component_names,
        );
        let scene = Arc::downgrade(scene);
        self.import
            .before_systems(move |world| content.keep_sources(world, &scene));
        self.import.commit(self.scene.index().name.clone(), load);
    }
}

/// The index has no place for an entity's unknown key, so the entity's own stands in.
pub(crate) fn place_of_key(scene: &Scene, node: &EntityNode, key: &str) -> (Range<usize>, String) {
    let entity = clipped(scene.text_of(node.key));
    (node.key.span(), format!("{entity}.{}", clipped(key)))
}
