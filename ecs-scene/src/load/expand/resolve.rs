//! Resolves the prefabs that a contribution affects, in whichever file they are written.

use std::collections::BTreeSet;
use std::sync::Arc;

use ecs_core::World;
use ecs_core::reflect::Problem;
use ecs_core::scene_support::PrefabSource;
use foldhash::{HashMap, HashSet};

use super::affected::{Affected, affected, bases_first, moves_a_name};
use super::flatten::{File, Flattener};
use super::library::Library;
use super::limits::{excess, too_large};
use super::references::{check_prefab_refs, check_references, check_removed_children};
use crate::diagnostic::{Diagnostic, Source, chain, clipped};
use crate::parse::{Scene, shifted};
use crate::prefab::{MAX_BYTES, Part, Resolved, Size, SourceView, Template};

pub(super) struct Resolution<'w> {
    pub library: Library<'w>,
    /// Each prefab with one that builds on it.
    pub uses: Vec<(Arc<str>, Arc<str>)>,
    /// In the scene's own files.
    pub problems: Vec<Problem>,
    /// In those of other scenes.
    pub elsewhere: Vec<Diagnostic>,
}

/// Each file that is met, the scene's own first.
#[derive(Default)]
struct Files<'a> {
    list: Vec<File<'a>>,
    numbers: HashMap<*const Source, usize>,
}

impl<'a> Files<'a> {
    fn get(&mut self, scene: &'a Scene) -> &mut File<'a> {
        let nth = *self
            .numbers
            .entry(Arc::as_ptr(scene.source()))
            .or_insert(self.list.len());
        if nth == self.list.len() {
            self.list.push(File::new(scene));
        }
        &mut self.list[nth]
    }

    fn report(&mut self, part: &'a Part, problem: Problem) {
        self.get(&part.file)
            .problems
            .push(problem.with_path(clipped(&part.name)));
    }
}

/// `scene` is the one that contributes, unless it is being unloaded. With `checks`, a `PrefabRef` must be sound.
pub(super) fn resolve<'w>(
    view: SourceView,
    scene: Option<&Scene>,
    world: &'w World,
    checks: bool,
) -> Resolution<'w> {
    let old = Library::new(world, true);
    let all = moves_a_name(view, &old);
    let resolution = resolve_some(view, scene, &old, all, checks);
    // Any prefab may hold a `PrefabRef` to one that can no longer be spawned.
    let is_spawnable = |it: &Resolved| !it.is_abstract && it.lacks().is_none();
    let is_lost = |name: &Arc<str>| {
        old.find(name).is_some_and(is_spawnable)
            && !resolution.library.find(name).is_some_and(is_spawnable)
    };
    if !all && resolution.library.changes.names().any(is_lost) {
        return resolve_some(view, scene, &old, true, checks);
    }
    resolution
}

fn resolve_some<'w>(
    view: SourceView,
    scene: Option<&Scene>,
    old: &Library<'w>,
    all: bool,
    checks: bool,
) -> Resolution<'w> {
    let is_whole = scene.and_then(Scene::includes).is_none_or(|it| it.is_whole);
    let (mut library, mut files) = (Library::new(old.world, is_whole), Files::default());
    for (file, offset) in scene.iter().flat_map(|it| it.with_included()) {
        files.get(file).offset = Some(offset);
    }
    let prefabs = affected(view, old, all);
    let broken = Template::broken();
    for prefab in &prefabs {
        library.insert(unresolved(prefab, &broken));
    }
    let names: BTreeSet<_> = if all {
        view.names().collect()
    } else {
        view.own_names().collect()
    };
    let unknown = Vec::from_iter(names.into_iter().filter(|it| view.definition(it).is_none()));
    unknown
        .iter()
        .for_each(|&name| library.changes.remove(name.clone()));
    for name in unknown {
        for patch in view.other_patches(name).chain(view.own_patches(name)) {
            let problem = library.unknown(name, patch.node().key.span());
            let path = || format!("patches.{}", clipped(name));
            files
                .get(&patch.file)
                .problems
                .extend(problem.map(|it| it.with_path(path())));
        }
    }

    let order = bases_first(&prefabs, |part, problem| files.report(part, problem));
    let (mut flattener, mut referring) = (Flattener::default(), Vec::new());
    for prefab in order.into_iter().map(|nth| &prefabs[nth]) {
        let mut resolved = match prefab.old.filter(|_| prefab.parts[0].is_patch) {
            Some(old) => old.clone(),
            None => unresolved(prefab, &broken),
        };
        for &part in &prefab.parts {
            let file = files.get(&part.file);
            let known = file.problems.len();
            flattener.apply(file, part, &mut resolved, prefab.old, &library);
            let is_base = resolved.is_abstract || prefab.definition.is_used || part.is_used;
            check_references(
                &resolved.template,
                &flattener.written,
                is_base,
                &mut file.problems,
            );
            file.problems.extend(
                check_removed_children(&resolved.template, part).filter(|_| !resolved.is_abstract),
            );
            resolved.is_faulty |= file.problems[known..].iter().any(Problem::is_error);
            if file.offset.is_none() && prefab.old.is_some_and(|it| it.is_faulty) {
                // This change is not to blame.
                file.problems.truncate(known);
            }
            let written = flattener
                .written
                .drain(..)
                .filter(|_| checks && !part.file.index().is_save);
            referring.extend(written.map(|(value, layer)| (part, value, layer)));
            if flattener.copied > MAX_BYTES {
                files.report(part, too_much_inherited(part, &resolved.template));
                break;
            }
        }
        if flattener.copied > MAX_BYTES {
            break;
        }
        library.changes.has_renames |= has_new_names(&resolved, prefab.old);
        library.insert(resolved);
    }
    refuse_oversized(&prefabs, &mut files, &mut library);
    for (part, value, layer) in referring {
        check_prefab_refs(
            &value,
            &layer,
            &library,
            &mut files.get(&part.file).problems,
        );
    }

    let uses = prefabs.iter().flat_map(|user| {
        let bases = user
            .uses()
            .filter_map(|(part, key)| view.definition(part.file.text_of(key)));
        bases.map(|base| (base.name.clone(), user.names[0].clone()))
    });
    let mut resolution = Resolution {
        uses: uses.collect(),
        library,
        problems: Vec::new(),
        elsewhere: Vec::new(),
    };
    for mut file in files.list {
        // Another scene's warnings were given at its own load.
        file.problems
            .retain(|it| it.is_error() || file.offset.is_some());
        let problems = file.problems.into_iter().chain(file.lost_overrides);
        match file.offset {
            Some(offset) => resolution
                .problems
                .extend(problems.map(|it| shifted(it, offset))),
            None => resolution.elsewhere.extend(
                problems.map(|it| Diagnostic::new(file.scene.source(), caused_by(it, scene))),
            ),
        }
    }
    resolution
}

/// Names the scene that has brought about a problem in another one.
fn caused_by(problem: Problem, scene: Option<&Scene>) -> Problem {
    let Some(scene) = scene else { return problem };
    let cause = format!(
        "this follows from the prefabs or patches of {}",
        scene.source().name()
    );
    let help = problem
        .help()
        .map_or(cause.clone(), |help| format!("{cause}; {help}"));
    problem.with_help(help)
}

/// What stands in for a prefab until it has been flattened, or if it cannot be.
fn unresolved(prefab: &Affected, broken: &Arc<Template>) -> Resolved {
    Resolved {
        names: prefab.names.clone(),
        template: broken.clone(),
        is_abstract: false,
        is_faulty: false,
        prefix: prefab.definition.prefix.clone(),
        overrides: HashSet::default(),
    }
}

/// Whether it or a child has a former name that the world has yet to follow.
fn has_new_names(prefab: &Resolved, old: Option<&Resolved>) -> bool {
    prefab.names.len() > 1 && old.is_none_or(|it| it.names != prefab.names)
        || prefab.template.renames != 0
            && old.is_none_or(|it| it.template.renames != prefab.template.renames)
}

fn too_much_inherited(part: &Part, template: &Template) -> Problem {
    let names = Vec::from_iter(
        template
            .lineage
            .iter()
            .flat_map(|it| it.chain())
            .map(|it| &*it.name),
    );
    let names = chain(names.len(), |nth| names[nth].to_owned());
    Problem::error(
        part.node().key.span(),
        format!("the prefabs inherit more than the limit of {MAX_BYTES} bytes: {names}"),
    )
}

/// Reports the outermost prefabs that are past a limit. Those inside them follow from that.
fn refuse_oversized<'a>(prefabs: &[Affected<'a>], files: &mut Files<'a>, library: &mut Library) {
    let oversized = Vec::from_iter(prefabs.iter().filter_map(|prefab| {
        let template = &library.find(&prefab.names[0])?.template;
        Some((
            prefab,
            excess(Size {
                name_bytes: 0,
                ..template.size
            })?,
            template.clone(),
        ))
    }));
    let uses = oversized.iter().flat_map(|it| it.0.uses());
    let inner = HashSet::from_iter(uses.map(|(part, key)| part.file.text_of(key)));
    for (prefab, excess, template) in oversized {
        library.insert(unresolved(prefab, &Template::broken()));
        if let Some(&part) = prefab
            .parts
            .last()
            .filter(|_| !inner.contains(&*prefab.names[0]))
        {
            files.report(
                part,
                too_large(part.node(), "this prefab", &excess, &template),
            );
        }
    }
}
