//! The prefabs of a scene and its includes as a whole: which of a name counts, in what order they
//! can be flattened, and which are refused for a cycle or for their size.

use std::collections::BTreeSet;

use ecs_core::reflect::Problem;
use foldhash::{HashMap, HashSet};

use super::flatten::{File, Flattener};
use super::library::Library;
use super::references::check_references;
use crate::diagnostic::{chain, clipped, quoted};
use crate::load::type_table::TypeTable;
use crate::parse::{EntityNode, Scene, Text, shifted};
use crate::prefab::{Definitions, MAX_BYTES, MAX_ENTITIES, Size, Template};

struct Definition<'a> {
    name: &'a str,
    file: usize,
    node: &'a EntityNode,
    /// Each `prefab` key in it that names another definition, with that one's number.
    uses: Vec<(Text, usize)>,
}

/// Fills the library, and lists its prefabs for the world.
pub(super) fn define<'a>(
    scene: &'a Scene,
    library: &mut Library<'a>,
    problems: &mut Vec<Problem>,
) -> Definitions {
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
                components: TypeTable::of_components(scene, &mut problems),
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
    let bases_of = |scene: &'a Scene| {
        scene
            .index()
            .bases
            .iter()
            .map(move |&key| scene.text_of(key))
    };
    let bases = HashSet::from_iter(files.iter().flat_map(|file| bases_of(file.scene)));
    for nth in bases_first(&definitions, &mut files) {
        let Definition {
            name, file, node, ..
        } = definitions[nth];
        let template = flattener.prefab(&mut files[file], node, library);
        check_references(
            &template,
            flattener.written.drain(..),
            bases.contains(name),
            &mut files[file].problems,
        );
        if flattener.copied > MAX_BYTES {
            let bases = template.lineage.iter().flat_map(|it| it.chain());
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
    let own = HashSet::from_iter(
        scene
            .index()
            .prefabs
            .iter()
            .map(|node| scene.text_of(node.key)),
    );
    let borrowed = BTreeSet::from_iter(
        bases_of(scene).filter(|it| !own.contains(it) && !scene.index().entities.is_empty()),
    );
    Definitions {
        borrowed: borrowed
            .into_iter()
            .filter_map(|name| Some((name.to_owned(), library.find(name)?)))
            .collect(),
        prefabs: definitions
            .iter()
            .map(|it| (it.name.into(), library.own[it.name].clone()))
            .collect(),
        component_names: flattener.component_names.into_iter().collect(),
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
    enum Visit {
        Unseen,
        /// With its place in the chain.
        Open(usize),
        Done,
    }
    let (mut states, mut order) = (vec![Visit::Unseen; definitions.len()], Vec::new());
    for first in 0..definitions.len() {
        let mut open = Vec::new();
        if let Visit::Unseen = states[first] {
            states[first] = Visit::Open(0);
            open.push((first, definitions[first].uses.iter()));
        }
        while let Some((nth, uses)) = open.last_mut() {
            let user = &definitions[*nth];
            let Some(&(key, used)) = uses.next() else {
                states[*nth] = Visit::Done;
                order.push(*nth);
                open.pop();
                continue;
            };
            match states[used] {
                Visit::Unseen => {
                    states[used] = Visit::Open(open.len());
                    open.push((used, definitions[used].uses.iter()));
                }
                Visit::Open(start) => {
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
                Visit::Done => {}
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
        // A name is kept by the expanded scene, by the loaded one, and by the world.
        (size.bytes.saturating_add(size.name_bytes.saturating_mul(3)) > MAX_BYTES)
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
