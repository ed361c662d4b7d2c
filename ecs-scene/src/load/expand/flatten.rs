//! Turns one prefab into a [`Template`], given those that it uses. This is where its mistakes are
//! found, once. Children may nest to any depth, so the walk keeps its own list.

use std::sync::Arc;

use ecs_core::reflect::{Patched, Problem};
use foldhash::HashSet;

use super::library::{Library, children};
use crate::diagnostic::child_path;
use crate::load::entry::Entry;
use crate::load::migrate_entity;
use crate::load::type_table::TypeTable;
use crate::parse::{EntityNode, Scene};
use crate::prefab::{Draft, Inherited, Layer, Lineage, MAX_BYTES, Size, Template};

/// A file that defines prefabs.
pub(super) struct File<'a> {
    pub scene: &'a Scene,
    pub offset: usize,
    pub components: TypeTable<'a>,
    /// With offsets in its own text.
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub(super) struct Flattener {
    patched: Patched,
    pub component_names: HashSet<String>,
    /// How many nodes have been flattened, which tells one from the next.
    nodes: usize,
    /// Roughly the bytes that templates have copied from their bases.
    pub copied: u64,
    /// The values that the last prefab writes or overrides.
    pub written: Vec<(Arc<Inherited>, Arc<Layer>)>,
}

impl Flattener {
    pub fn prefab<'a>(
        &mut self,
        file: &mut File<'a>,
        root: &'a EntityNode,
        library: &Library,
    ) -> Arc<Template> {
        let (scene, name) = (file.scene, file.scene.text_of(root.key));
        let base = library.base(scene, (root, name), None, &mut file.problems);
        let lineage = Lineage::new(
            name,
            scene.source().name(),
            base.as_ref().and_then(|it| it.lineage.clone()),
        );
        // Each node that is written, parents first, with the place among its parent's children.
        let mut made: Vec<(Template, (usize, usize))> = Vec::new();
        let mut pending = vec![(root, name.to_owned(), base, 0, (0, 0))];
        while let Some((node, label, base, depth, place)) = pending.pop() {
            let mut template =
                self.derive(file, (node, &label), base.as_deref(), (&lineage, depth));
            if self.copied > MAX_BYTES && !made.is_empty() {
                break;
            }
            for (nth, child) in children(scene, node, base.as_deref())
                .into_iter()
                .enumerate()
            {
                if let Some(written) = child.written {
                    let label = child_path(&label, &child.name);
                    let base = library.base(
                        scene,
                        (written, &label),
                        child.inherited.clone(),
                        &mut file.problems,
                    );
                    pending.push((written, label, base, depth + 1, (made.len(), nth)));
                }
                template
                    .children
                    .push((child.name, child.inherited.unwrap_or_else(Template::broken)));
            }
            self.copied +=
                (size_of::<(Arc<str>, Arc<Template>)>() * template.children.len()) as u64;
            made.push((template, place));
        }
        made[0].0.lineage = Some(lineage);
        while let Some((template, (parent, nth))) = made.pop() {
            match made.get_mut(parent) {
                Some((parent, _)) => parent.children[nth].1 = template.finish(),
                None => return template.finish(),
            }
        }
        unreachable!("the root is the last to be finished")
    }

    /// All of a template but its children.
    fn derive<'a>(
        &mut self,
        file: &mut File<'a>,
        (node, label): (&'a EntityNode, &str),
        base: Option<&Template>,
        (prefab, depth): (&Arc<Lineage>, usize),
    ) -> Template {
        let (scene, nothing) = (file.scene, Template::empty());
        let base = base.unwrap_or(&nothing);
        let mut template = Template {
            lineage: base.lineage.clone(),
            named: if node.states_named {
                node.named
            } else {
                base.named
            },
            active: if node.states_active {
                node.active
            } else {
                base.active
            },
            tags: base.tags.clone(),
            components: base.components.clone(),
            unknown_keys: base.unknown_keys_with(node.unknown_keys()),
            children: Vec::new(),
            own_bytes: 0,
            size: Size::default(),
            is_broken: base.is_broken,
            digest: Default::default(),
        };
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
        self.copied += (size_of::<Arc<str>>() * (base.tags.len() + base.components.len())
            + keys.sum::<usize>()) as u64;

        let mut entries = Vec::new();
        self.nodes += 1;
        file.components
            .written(self.nodes, (node, label), &mut entries, &mut file.problems);
        migrate_entity::refuse(&mut entries, &mut file.problems);
        let places = base.component_places();
        for entry in entries {
            self.component_names.insert(entry.name.to_owned());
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
                .component(&entry, old, &layer, &mut file.problems)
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
        Some(draft.read_known(known, report))
    }
}
