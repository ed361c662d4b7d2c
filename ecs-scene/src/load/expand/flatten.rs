//! Turns one definition or patch into a [`Template`], given those that it uses. This is where its mistakes are
//! found, once. Children may nest to any depth, so the walk keeps its own list.

use std::sync::Arc;

use ecs_core::reflect::{Patched, Problem};
use foldhash::HashSet;

use super::children::{children, not_inherited};
use super::library::Library;
use crate::diagnostic::child_path;
use crate::load::entry::Entry;
use crate::load::migrate_entity;
use crate::load::type_table::TypeTable;
use crate::parse::{EntityNode, Scene};
use crate::prefab::{Draft, Inherited, Layer, Lineage, MAX_BYTES, Part, Resolved, Template};

/// A file that defines prefabs.
pub(super) struct File<'a> {
    pub scene: &'a Scene,
    /// Where its offsets start, if it is the scene's own or one that the scene includes.
    pub offset: Option<usize>,
    pub components: TypeTable<'a>,
    /// With offsets in its own text.
    pub problems: Vec<Problem>,
    /// The warnings for children that overrode an inherited one before this change.
    pub lost_overrides: Vec<Problem>,
}

impl<'a> File<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut problems = Vec::new();
        let components = TypeTable::of_components(scene, &mut problems);
        Self {
            scene,
            offset: None,
            components,
            problems,
            lost_overrides: Vec::new(),
        }
    }
}

#[derive(Default)]
pub(super) struct Flattener {
    patched: Patched,

    /// How many nodes have been flattened, which tells one from the next.
    nodes: usize,
    /// Roughly the bytes that templates have copied from their bases.
    pub copied: u64,
    /// The values that the last part writes or overrides.
    pub written: Vec<(Arc<Inherited>, Arc<Layer>)>,
}

impl Flattener {
    /// Gives a prefab its definition, or lays a patch over it. `old` is the one that the world has.
    pub fn apply<'a>(
        &mut self,
        file: &mut File<'a>,
        part: &'a Part,
        prefab: &mut Resolved,
        old: Option<&Resolved>,
        library: &Library,
    ) {
        let (scene, root, name) = (&part.file, part.node(), &*part.name);
        let patched = part.is_patch.then(|| prefab.template.clone());
        let base = library.base(
            scene,
            (root, name),
            patched.clone(),
            false,
            &mut file.problems,
        );
        let inherited = base.as_ref().and_then(|it| it.lineage.clone());
        let lineage = inherited
            .clone()
            .filter(|_| part.is_patch)
            .unwrap_or_else(|| Lineage::new(&prefab.names, inherited));
        prefab.is_abstract = root.is_abstract().unwrap_or(prefab.is_abstract);

        // Each node that is written, parents first, with the place among its parent's children.
        let mut made: Vec<(Template, (usize, usize))> = Vec::new();
        let mut pending = vec![(
            root,
            name.to_owned(),
            String::new(),
            (base, patched),
            0,
            (0, 0),
        )];
        while let Some((node, label, path, (base, patched), depth, place)) = pending.pop() {
            let mut template = self.derive(
                file,
                (node, &label),
                base.as_deref(),
                (&lineage, depth),
                library,
            );
            if self.copied > MAX_BYTES && !made.is_empty() {
                break;
            }
            if let Some(patched) = patched.filter(|_| !node.omit().is_empty()) {
                let kept = template.component_places();
                let omitted = patched
                    .components
                    .iter()
                    .filter(|it| !kept.contains_key(&Inherited::key(it.known(), &it.name)));
                let omitted = Vec::from_iter(omitted.cloned());
                template.patched_out.extend(omitted);
            }
            let (all, former) =
                children(scene, (node, &label), base.as_deref(), &mut file.problems);
            template.former_children = former;
            for child in all {
                if let Some(written) = child.written {
                    let (label, path) = (
                        child_path(&label, &child.name),
                        child_path(&path, &child.name),
                    );
                    let identity = (part.is_patch.then_some(part.rank.0), path.clone());
                    let warning = || {
                        not_inherited(&child, base.as_deref()).map(|it| it.with_path(label.clone()))
                    };
                    if child.inherited.is_some() {
                        prefab.overrides.insert(identity);
                    } else if old.is_some_and(|it| it.overrides.contains(&identity)) {
                        file.lost_overrides.extend(warning());
                    } else if child.is_removed() {
                        file.problems.extend(warning());
                    }
                    if child.is_removed() {
                        continue;
                    }
                    let inherited = child.inherited.clone();
                    let patched = inherited.clone().filter(|_| part.is_patch);
                    let base = library.base(
                        scene,
                        (written, &label),
                        inherited,
                        true,
                        &mut file.problems,
                    );
                    pending.push((
                        written,
                        label,
                        path,
                        (base, patched),
                        depth + 1,
                        (made.len(), template.children.len()),
                    ));
                }
                template
                    .children
                    .push((child.name, child.inherited.unwrap_or_else(Template::broken)));
            }
            let entries = template.children.len() + template.former_children.len();
            self.copied += (size_of::<(Arc<str>, Arc<Template>)>() * entries) as u64;
            made.push((template, place));
        }
        made[0].0.lineage = Some(lineage);
        while let Some((template, (parent, nth))) = made.pop() {
            match made.get_mut(parent) {
                Some((parent, _)) => parent.children[nth].1 = template.finish(),
                None => prefab.template = template.finish(),
            }
        }
    }

    /// All of a template but its children.
    fn derive<'a>(
        &mut self,
        file: &mut File<'a>,
        (node, label): (&'a EntityNode, &str),
        base: Option<&Template>,
        (prefab, depth): (&Arc<Lineage>, usize),
        library: &Library,
    ) -> Template {
        let (scene, nothing) = (file.scene, Template::empty());
        let base = base.unwrap_or(&nothing);
        let mut template = Template::empty();
        template.lineage.clone_from(&base.lineage);
        template.named = if node.states_named {
            node.named
        } else {
            base.named
        };
        template.active = if node.states_active {
            node.active
        } else {
            base.active
        };
        template.tags.clone_from(&base.tags);
        template.components.clone_from(&base.components);
        template.patched_out.clone_from(&base.patched_out);
        template.unknown_keys = base.unknown_keys_with(node.unknown_keys());
        template.is_broken = base.is_broken;
        let mut tags: HashSet<&str> = base.tags.iter().map(|tag| &**tag).collect();
        let own = scene
            .index()
            .tags_of(node)
            .iter()
            .map(|&tag| scene.text_of(tag));
        template
            .tags
            .extend(own.filter(|tag| tags.insert(tag)).map(Arc::from));
        let keys = base
            .unknown_keys
            .iter()
            .map(|(key, value)| key.len() + value.as_str().len());
        self.copied += (size_of::<Arc<str>>()
            * (base.tags.len() + base.components.len() + base.patched_out.len())
            + keys.sum::<usize>()) as u64;

        let mut entries = Vec::new();
        self.nodes += 1;
        file.components
            .written(self.nodes, (node, label), &mut entries, &mut file.problems);
        migrate_entity::refuse(&mut entries, &mut file.problems);
        let places = base.component_places();
        for entry in entries {
            let layer = Arc::new(Layer {
                source: scene.source().clone(),
                path: entry.path(),
                prefab: prefab.clone(),
                depth,
            });
            let place = places
                .get(&Inherited::key(entry.known, entry.name))
                .copied();
            let old = place.map(|nth| &*base.components[nth]);
            let Some(new) = self
                .component(&entry, old, &layer, library, &mut file.problems)
                .map(Arc::new)
            else {
                template.is_broken = true;
                continue;
            };
            self.written.push((new.clone(), layer));
            match place {
                Some(nth) => template.components[nth] = new,
                None => template.components.push(new),
            }
        }
        template
    }

    fn component(
        &mut self,
        entry: &Entry,
        old: Option<&Inherited>,
        layer: &Arc<Layer>,
        library: &Library,
        problems: &mut Vec<Problem>,
    ) -> Option<Inherited> {
        let draft = match old {
            Some(old) => {
                entry.merge(old, &mut self.patched, problems)?;
                self.copied += old.json.as_str().len() as u64;
                Draft::merged(&self.patched, old, layer)
            }
            None => {
                let (text, span) = entry.current_text(problems)?;
                Draft::whole(text, span, layer.clone())
            }
        };
        // What is wrong in the bases has been reported with them.
        let report = |from: &Arc<Layer>, problem| {
            problems.extend(Arc::ptr_eq(from, layer).then_some(problem))
        };
        let Some(known) = entry.known else {
            return draft.read_unknown(entry.name, entry.version, report);
        };
        Some(draft.read_known(
            known,
            &|name| library.changes.renamed(library.world, name),
            report,
        ))
    }
}
