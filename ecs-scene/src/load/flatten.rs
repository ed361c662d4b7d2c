//! Turns each prefab of a scene and its includes into a [`Template`], bases first.
//!
//! This is where a prefab's mistakes are found, once. Chains and nesting may be of any depth, so
//! every walk keeps its own list.

use std::sync::Arc;

use ecs_core::ComponentType;
use ecs_core::format::Problem;
use ecs_core::schema::Schema;
use foldhash::{HashMap, HashSet};

use super::component_table::ComponentTable;
use super::entry::Entry;
use super::library::{Library, children};
use crate::diagnostic::{chain, child_path, clipped, quoted};
use crate::prefab::{
    Draft, Inherited, Layer, Lineage, MAX_BYTES, MAX_ENTITIES, Merger, Size, Template,
};
use crate::scene::{EntityNode, Expansion, Scene, Text, shifted};

/// A file that defines prefabs.
struct File<'a> {
    scene: &'a Scene,
    offset: usize,
    components: ComponentTable<'a>,
    /// With offsets in its own text.
    problems: Vec<Problem>,
}

struct Definition<'a> {
    name: &'a str,
    file: usize,
    node: &'a EntityNode,
    /// Each `prefab` key in it that names another definition, with that one's number.
    uses: Vec<(Text, usize)>,
}

#[derive(Default)]
struct Flattener {
    merger: Merger,
    schemas: HashMap<ComponentType, Arc<Schema>>,
    component_names: HashSet<String>,
    /// How many nodes have been flattened, which tells one from the next.
    nodes: usize,
    /// Roughly the bytes that templates have copied from their bases.
    copied: u64,
}

/// Fills the library, and lists its prefabs for the world.
pub(super) fn flatten<'a>(
    scene: &'a Scene,
    library: &mut Library<'a>,
    problems: &mut Vec<Problem>,
) -> Expansion {
    let included = scene
        .includes()
        .iter()
        .flat_map(|it| &it.scenes)
        .map(|(scene, offset)| (scene, *offset))
        .collect::<Vec<_>>();
    let mut files: Vec<File> = (included.into_iter().chain([(scene, 0)]))
        .map(|(scene, offset)| {
            let mut problems = Vec::new();
            File {
                scene,
                offset,
                components: ComponentTable::new(scene, &mut problems),
                problems,
            }
        })
        .collect();
    let definitions = definitions(&mut files);
    let broken = Template::broken();
    library.own = definitions
        .iter()
        .map(|it| (it.name, broken.clone()))
        .collect();

    let mut flattener = Flattener::default();
    for nth in bases_first(&definitions, &mut files) {
        let Definition {
            name, file, node, ..
        } = definitions[nth];
        let template = flattener.prefab(&mut files[file], node, library);
        if flattener.copied > MAX_BYTES {
            let bases = std::iter::successors(template.lineage.as_deref(), |it| it.base.as_deref());
            let names: Vec<&str> = bases.map(|it| &*it.name).collect();
            let message = format!(
                "the prefabs inherit more than the limit of {MAX_BYTES} bytes: {}",
                chain(names.len(), |nth| names[nth].to_owned())
            );
            files[file]
                .problems
                .push(Problem::error(node.key.span(), message).with_path(clipped(name)));
            break;
        }
        library.own.insert(name, template);
    }
    refuse_oversized(&definitions, &mut files, library);

    for file in files {
        problems.extend(file.problems.into_iter().map(|it| shifted(it, file.offset)));
    }
    Expansion {
        prefabs: definitions
            .iter()
            .map(|it| (it.name.into(), library.own[it.name].clone()))
            .collect(),
        component_names: flattener.component_names.into_iter().collect(),
        links: Vec::new(),
    }
}

/// Of two files with a prefab of one name, the later counts.
fn definitions<'a>(files: &mut [File<'a>]) -> Vec<Definition<'a>> {
    let (mut all, mut numbers) = (Vec::<Definition>::new(), HashMap::default());
    for (
        file,
        File {
            scene, problems, ..
        },
    ) in files.iter_mut().enumerate()
    {
        for node in &scene.index().prefabs {
            let name = scene.text_of(node.key);
            let definition = Definition {
                name,
                file,
                node,
                uses: Vec::new(),
            };
            let nth = *numbers.entry(name).or_insert(all.len());
            match all.get_mut(nth) {
                None => all.push(definition),
                Some(earlier) if earlier.file != file => *earlier = definition,
                Some(first) => {
                    let problem = Problem::error(
                        node.key.span(),
                        format!("duplicate prefab {}", quoted(name)),
                    );
                    problems.push(
                        problem
                            .with_related(first.node.key.span())
                            .with_path(clipped(name)),
                    );
                }
            }
        }
    }
    for definition in &mut all {
        let (scene, mut pending) = (files[definition.file].scene, vec![definition.node]);
        while let Some(node) = pending.pop() {
            let key = scene.index().prefab_of(node);
            definition
                .uses
                .extend(key.and_then(|key| Some((key, *numbers.get(scene.text_of(key))?))));
            pending.extend(scene.index().children_of(node));
        }
    }
    all
}

/// Orders the definitions so that each follows those that it uses, and reports where none can.
fn bases_first(definitions: &[Definition], files: &mut [File]) -> Vec<usize> {
    #[derive(Clone, Copy)]
    enum State {
        Unseen,
        /// With its place in the chain.
        Open(usize),
        Done,
    }
    let (mut states, mut order) = (vec![State::Unseen; definitions.len()], Vec::new());
    for first in 0..definitions.len() {
        let mut open = Vec::new();
        if let State::Unseen = states[first] {
            states[first] = State::Open(0);
            open.push((first, definitions[first].uses.iter()));
        }
        while let Some((nth, uses)) = open.last_mut() {
            let user = &definitions[*nth];
            let Some(&(key, used)) = uses.next() else {
                states[*nth] = State::Done;
                order.push(*nth);
                open.pop();
                continue;
            };
            match states[used] {
                State::Unseen => {
                    states[used] = State::Open(open.len());
                    open.push((used, definitions[used].uses.iter()));
                }
                State::Open(start) => {
                    let cycle = &open[start..];
                    let names = chain(cycle.len() + 1, |nth| {
                        definitions[cycle[nth % cycle.len()].0].name.to_owned()
                    });
                    let problem =
                        Problem::error(key.span(), format!("the prefabs form a cycle: {names}"));
                    files[user.file]
                        .problems
                        .push(problem.with_path(clipped(user.name)));
                }
                State::Done => {}
            }
        }
    }
    order
}

/// Reports the outermost prefabs that are past a limit. Those inside them follow from that.
fn refuse_oversized<'a>(
    definitions: &[Definition<'a>],
    files: &mut [File],
    library: &mut Library<'a>,
) {
    let size = |it: &Definition| Size {
        name_bytes: 0,
        ..library.own[it.name].size
    };
    let oversized: Vec<_> = definitions
        .iter()
        .enumerate()
        .filter_map(|(nth, it)| Some((nth, it, excess(size(it))?)))
        .collect();
    let uses = oversized
        .iter()
        .flat_map(|(_, definition, _)| &definition.uses);
    let inner: HashSet<usize> = uses.map(|&(_, used)| used).collect();
    for (nth, definition, excess) in oversized {
        let template = library.own.insert(definition.name, Template::broken());
        if let Some(template) = template.filter(|_| !inner.contains(&nth)) {
            let problem = too_large(definition.node, "this prefab", &excess, &template);
            files[definition.file]
                .problems
                .push(problem.with_path(clipped(definition.name)));
        }
    }
}

/// The limit that a size is past, in words.
#[inline]
pub(super) fn excess(size: Size) -> Option<String> {
    if size.entities > MAX_ENTITIES {
        Some(format!("{MAX_ENTITIES} entities"))
    } else {
        (size.bytes.saturating_add(size.name_bytes) > MAX_BYTES)
            .then(|| format!("{MAX_BYTES} bytes"))
    }
}

pub(super) fn too_large(
    node: &EntityNode,
    what: &str,
    excess: &str,
    template: &Template,
) -> Problem {
    let mut message = format!("{what} expands past the limit of {excess}");
    let names = template.heaviest_chain();
    if !names.is_empty() {
        message += &format!(
            ", through {}",
            chain(names.len(), |nth| names[nth].to_owned())
        );
    }
    Problem::error(node.key.span(), message)
}

impl Flattener {
    fn prefab<'a>(
        &mut self,
        file: &mut File<'a>,
        root: &'a EntityNode,
        library: &Library,
    ) -> Arc<Template> {
        let (scene, name) = (file.scene, file.scene.text_of(root.key));
        let base = library.base(scene, (root, name), None, &mut file.problems);
        let lineage = Arc::new(Lineage {
            name: name.into(),
            base: base.as_ref().and_then(|it| it.lineage.clone()),
        });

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
            match (
                self.component(&entry, old, &layer, &mut file.problems),
                place,
            ) {
                (Some(new), Some(nth)) => template.components[nth] = Arc::new(new),
                (Some(new), None) => template.components.push(Arc::new(new)),
                (None, _) => template.is_broken = true,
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
                entry.merge(&mut self.merger, old, &[], problems)?;
                self.copied += old.text.len() as u64;
                Draft::merged(&self.merger, old, layer)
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
        let schema = self
            .schemas
            .entry(known)
            .or_insert_with(|| Arc::new(known.schema()));
        Some(draft.read_known(known, schema.clone(), report))
    }
}
