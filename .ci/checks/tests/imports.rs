//! Imports run one way: no sibling modules import each other, directly or round a circle.
//!
//! Only the files of one folder may, up to three on a circle. What a folder's `mod.rs` defines
//! itself, such as `World`, is common to all its files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const CORE_LAYERS: &[&str] = &[
    "shareable",
    "entity",
    "json",
    "codec",
    "storage",
    "query",
    "dispatch",
    "world",
    "system",
    "reflect",
    "transfer",
    "snapshot",
    "net",
];

const SCENE_LAYERS: &[&str] = &[
    "diagnostic",
    "parse",
    "prefab",
    "load",
    "reload",
    "save",
    "world",
    "slots",
    "edit",
    "inspect",
    "tools",
];

const MOST_FILES_ON_A_CIRCLE: usize = 3;

type Segments = Vec<String>;

/// A path as it is written in a module, and the name that it gets there if it is in a `use`.
struct Mention {
    module: Segments,
    path: Segments,
    binds: Option<String>,
}

#[derive(Default)]
struct Crate {
    files: BTreeSet<Segments>,
    folders: BTreeSet<Segments>,
    mentions: Vec<Mention>,
}

impl Crate {
    fn read(&mut self, folder: &Path, parent: &[String]) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let mut module = parent.to_vec();
            let stem = path.file_stem().unwrap().to_str().unwrap();
            module.extend((stem != "mod" && stem != "lib").then(|| stem.to_owned()));
            if path.is_dir() {
                self.read(&path, &module);
                self.folders.insert(module);
            } else if path.extension().is_some_and(|it| it == "rs") {
                self.scan(fs::read_to_string(&path).unwrap().parse().unwrap(), &module);
                self.files.insert(module);
            }
        }
    }

    /// Finds every path. As tokens, comments are gone and doc comments are strings.
    fn scan(&mut self, tokens: TokenStream, module: &[String]) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut rest = &tokens[..];
        while let [first, tail @ ..] = rest {
            rest = match (first, tail) {
                (TokenTree::Ident(word), [name, TokenTree::Group(body), tail @ ..])
                    if word == "mod" =>
                {
                    self.scan(body.stream(), &[module, &[name.to_string()]].concat());
                    tail
                }
                (TokenTree::Ident(word), [next, ..]) if word == "use" && !is(next, "$") => {
                    self.path(tail, module, &[], true)
                }
                (TokenTree::Ident(_), _) if after_colons(tail).is_some() => {
                    self.path(rest, module, &[], false)
                }
                // `$crate::..` is imported where the macro is called.
                (TokenTree::Punct(it), [_, ..]) if it.as_char() == '$' && is(&tail[0], "crate") => {
                    &tail[1..]
                }
                (TokenTree::Group(group), _) => {
                    self.scan(group.stream(), module);
                    tail
                }
                _ => tail,
            };
        }
    }

    /// Records the path or `use` tree that starts `tokens`, and gives the tokens after it.
    fn path<'t>(
        &mut self,
        tokens: &'t [TokenTree],
        module: &[String],
        prefix: &[String],
        is_use: bool,
    ) -> &'t [TokenTree] {
        let [first, tail @ ..] = tokens else {
            return tokens;
        };
        let mut path = prefix.to_vec();
        if let TokenTree::Group(group) = first
            && group.delimiter() == Delimiter::Brace
        {
            let inner: Vec<_> = group.stream().into_iter().collect();
            for tree in inner.split(|token| is(token, ",")) {
                self.path(tree, module, &path, is_use);
            }
            return tail;
        }
        path.extend((!is(first, "self")).then(|| first.to_string()));
        if let Some(tail) = after_colons(tail) {
            return self.path(tail, module, &path, is_use);
        }
        let binds = match tail {
            [word, name, ..] if is(word, "as") => Some(name.to_string()),
            _ => path.last().cloned(),
        };
        let (module, binds) = (module.to_vec(), binds.filter(|_| is_use));
        self.mentions.push(Mention {
            module,
            path,
            binds,
        });
        tail
    }

    /// The modules that a path leads to, through re-exports. `followed` ends a loop of them.
    fn resolve(&self, from: &[String], path: &[String], followed: &[usize]) -> Vec<Segments> {
        let [name, tail @ ..] = path else {
            return vec![from.to_vec()];
        };
        let child = [from, &path[..1]].concat();
        match name.as_str() {
            "crate" => return self.resolve(&[], tail, followed),
            "super" => return self.resolve(&from[..from.len() - 1], tail, followed),
            _ if self.files.contains(&child) => return self.resolve(&child, tail, followed),
            _ => {}
        }
        let mut found = vec![from.to_vec()];
        for (nth, it) in self.mentions.iter().enumerate() {
            let bound = it.binds.as_ref();
            if bound.is_some_and(|bound| bound == name || bound == "*" || name == "*")
                && it.module == from
                && !from.is_empty()
                && !followed.contains(&nth)
            {
                let path = [&it.path, tail].concat();
                found.extend(self.resolve(from, &path, &[followed, &[nth]].concat()));
            }
        }
        found
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [TokenTree::Punct(a), b, tail @ ..]
            if a.as_char() == ':' && a.spacing() == proc_macro2::Spacing::Joint && is(b, ":") =>
        {
            Some(tail)
        }
        _ => None,
    }
}

/// One line for each import that points back, in a crate whose top modules stack as `layers`.
fn faults(src: &Path, layers: &[&str]) -> BTreeSet<String> {
    let mut code = Crate::default();
    code.read(src, &[]);
    let mut faults = BTreeSet::new();
    // From a module to a sibling, with the imports that make that so.
    let mut edges: BTreeMap<(Segments, Segments), Vec<String>> = BTreeMap::new();
    for pair in layers.windows(2) {
        let [lower, upper] = [0, 1].map(|nth| vec![pair[nth].to_owned()]);
        assert!(code.files.contains(&lower) && code.files.contains(&upper));
        edges.entry((upper, lower)).or_default();
    }
    // The crate root exports everything, and nothing may import from it.
    let below_root = |it: &&Mention| {
        it.module
            .get(..1)
            .is_some_and(|top| code.files.contains(top))
    };
    for Mention { module, path, .. } in code.mentions.iter().filter(below_root) {
        let import = format!("{} imports {}", module.join("::"), path.join("::"));
        for target in code.resolve(module, path, &[]) {
            if target.is_empty() {
                faults.insert(format!("{import}: name the module that defines it"));
            } else if let Some(fork) = module.iter().zip(&target).position(|(a, b)| a != b) {
                let siblings = (module[..=fork].to_vec(), target[..=fork].to_vec());
                edges.entry(siblings).or_default().push(import.clone());
            }
        }
    }
    let reaches = |start: &Segments, goal: &Segments| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(next) = open.pop() {
            let targets = edges.keys().filter(|(from, _)| from == next);
            open.extend(targets.map(|(_, to)| to).filter(|to| seen.insert(*to)));
        }
        seen.contains(goal)
    };
    let rank = |module: &Segments| layers.iter().position(|layer| *module == [*layer]);
    for ((from, to), imports) in &edges {
        let is_strict = |module: &Segments| code.folders.contains(module) || module.len() == 1;
        let points_down = rank(to).is_some() && rank(to) < rank(from);
        if (is_strict(from) || is_strict(to)) && !points_down && reaches(to, from) {
            let why = format!("{} depends on {}", to.join("::"), from.join("::"));
            faults.extend(imports.iter().map(|import| format!("{import}, but {why}")));
        }
    }
    for file in code.files.iter().filter(|file| file.len() > 1) {
        let siblings = code.files.iter().filter(|other| other.len() == file.len());
        let circle = siblings.filter(|other| reaches(file, other) && reaches(other, file));
        let circle = Vec::from_iter(circle.map(|other| other.join("::")));
        if circle.len() > MOST_FILES_ON_A_CIRCLE {
            faults.insert(format!("these are on one circle: {}", circle.join(", ")));
        }
    }
    faults
}

#[track_caller]
fn assert_one_way(name: &str, layers: &[&str]) {
    let src = Path::new("../..").join(name).join("src");
    let faults = Vec::from_iter(faults(&src, layers));
    assert!(faults.is_empty(), "in {name}:\n{}", faults.join("\n"));
}

#[test]
fn each_layer_of_ecs_core_imports_only_from_those_below() {
    assert_one_way("ecs-core", CORE_LAYERS);
}

#[test]
fn the_imports_of_ecs_scene_and_ecs_derive_run_one_way() {
    assert_one_way("ecs-scene", SCENE_LAYERS);
    assert_one_way("ecs-derive", &[]);
}

/// The faults of a sound crate, once `code` is added to its `file`.
fn planted(file: &str, code: &str) -> BTreeSet<String> {
    let src = tempfile::tempdir().unwrap();
    for (name, sound) in [
        ("lib.rs", "pub use high::High;"),
        ("leaf.rs", ""),
        ("low/mod.rs", "pub use b::B; pub use c::*;"),
        ("low/a/mod.rs", ""),
        ("low/b/mod.rs", "use super::c::C;"),
        ("low/c/mod.rs", "use super::a::A;"),
        ("high/mod.rs", "use crate::leaf::Leaf;"),
        ("high/x.rs", "use super::y::Y;"),
        ("high/y.rs", "use super::z::Z;"),
        ("high/z.rs", "use super::x::X;"),
        ("high/w.rs", "use super::x::X;"),
    ] {
        let path = src.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, [sound, if name == file { code } else { "" }].concat()).unwrap();
    }
    faults(src.path(), &["low", "high"])
}

#[test]
fn an_import_that_points_back_is_found_however_it_is_written() {
    for (file, code) in [
        ("low/mod.rs", "use crate::high::High;"),
        ("low/mod.rs", "use crate::High;"),
        ("low/mod.rs", "use super::high;"),
        (
            "low/mod.rs",
            "use crate::{leaf, high::{self, x::{X as Z}}};",
        ),
        ("low/mod.rs", "fn f(_: Vec<crate::high::High>) {}"),
        ("low/mod.rs", "fn f() { m!(crate::high::g::<u8>()) }"),
        ("low/mod.rs", "mod inner { use super::super::high::*; }"),
        ("leaf.rs", "use crate::high::High;"),
        ("low/a/mod.rs", "use super::b::B;"),
        ("low/a/mod.rs", "use super::B;"),
        ("low/a/mod.rs", "use crate::low::C;"),
        ("low/a/mod.rs", "use crate::low; fn f(_: low::b::B) {}"),
    ] {
        assert!(!planted(file, code).is_empty(), "{file}: {code}");
    }
}

#[test]
fn a_circle_of_four_files_is_found() {
    let circle = "these are on one circle: high::w, high::x, high::y, high::z".to_owned();
    assert_eq!(planted("high/z.rs", "use super::w::W;"), [circle].into());
}

#[test]
fn comments_strings_and_imports_that_point_down_are_no_fault() {
    let text = "/// [crate::high]\nconst A: &str = \"crate::high\"; // crate::high";
    assert_eq!(planted("low/mod.rs", text), [].into());
    assert_eq!(planted("high/x.rs", "use crate::low::B;"), [].into());
}

/// The modules of `ecs-scene` that import from `module` of `ecs-core`.
fn importers_of(module: &str) -> BTreeSet<String> {
    let mut code = Crate::default();
    code.read(Path::new("../../ecs-scene/src"), &[]);
    let mentions = code.mentions.iter();
    let found = mentions.filter(|it| it.path.iter().any(|segment| segment == module));
    found.map(|it| it.module.join("::")).collect()
}

#[test]
fn the_inspector_and_the_command_line_use_only_the_public_api() {
    let importers = importers_of("scene_support");
    assert!(importers.contains("load"));
    let is_tool = |it: &&String| it.starts_with("inspect") || it.starts_with("tools::cli");
    assert_eq!(importers.iter().find(is_tool), None);
    // The crate root passes it on to macro expansions.
    assert_eq!(importers_of("__private"), [String::new()].into());
}
