//! Telling whether the prefabs that a level takes from other files are those that a saved game was played with.
//!
//! Spaces, comments and the order of keys do not count, nor do renames with an alias, nor other scenes' patches.

use std::collections::BTreeMap;
use std::sync::Arc;

use ecs_core::reflect::{Kind, Problem, Reader};
use ecs_core::scene_support::StableHash;
use foldhash::HashMap;

use crate::parse::{EntityNode, Hash, Scene};
use crate::prefab::{Borrowed, Part, SourceView};

/// All that the entities of `scene` may build on, outside its own file.
pub(super) fn borrowed(scene: &Scene, view: SourceView) -> Vec<Borrowed> {
    let bases = scene
        .index()
        .bases
        .iter()
        .filter(|_| !scene.index().entities.is_empty());
    let (mut pending, mut last) = (Vec::from_iter(bases.map(|&it| scene.text_of(it))), None);
    let (mut used, mut hasher) = (
        BTreeMap::new(),
        Hasher {
            view,
            children: HashMap::default(),
        },
    );
    while let Some(name) = pending.pop() {
        // Instances come in runs.
        let definition = (last.replace(name) != Some(name)).then(|| view.definition(name));
        let Some(definition) = definition
            .flatten()
            .filter(|it| !used.contains_key(first_name(it)))
        else {
            continue;
        };
        let aliases = definition
            .node()
            .aliases()
            .iter()
            .map(|&it| definition.file.text_of(it));
        let patches = aliases
            .chain([&*definition.name])
            .flat_map(|it| view.own_patches(it));
        let mut parts = Vec::from_iter([definition].into_iter().chain(patches));
        for &part in &parts {
            let (file, index) = (&part.file, part.file.index());
            for (node, nth) in index.family(part.node()).zip(0..) {
                pending.extend(index.prefab_of(node).map(|it| file.text_of(it)));
                let first = node.aliases().first().filter(|_| nth > 0);
                hasher
                    .children
                    .extend(first.map(|&it| (file.text_of(node.key), file.text_of(it))));
            }
        }
        parts.retain(|it| !Arc::ptr_eq(it.file.source(), scene.source()));
        used.insert(first_name(definition), parts);
    }
    let used = used.into_iter().filter(|(_, parts)| !parts.is_empty());
    let all = used.map(|(name, parts)| {
        let mut hash = StableHash::default();
        parts.iter().for_each(|part| hasher.part(part, &mut hash));
        let files = Vec::from_iter(parts.iter().map(|it| it.file.source().name())).join(", ");
        Borrowed {
            name: name.to_owned(),
            digest: Hash(hash.0),
            files,
        }
    });
    all.collect()
}

/// The first alias of a prefab, or else its name.
fn first_name(definition: &Part) -> &str {
    let first = definition.node().aliases().first();
    first.map_or(&definition.name, |&it| definition.file.text_of(it))
}

struct Hasher<'a> {
    view: SourceView<'a>,
    /// The first alias of each child that has one, by its name.
    children: HashMap<&'a str, &'a str>,
}

impl Hasher<'_> {
    fn part(&self, part: &Part, hash: &mut StableHash) {
        let file = &part.file;
        for node in file.index().family(part.node()) {
            let children = file.index().children_of(node);
            hash.bytes(&(children.len() as u64).to_le_bytes());
            for name in children.map(|it| file.text_of(it.key)) {
                hash.text(self.children.get(name).unwrap_or(&name));
            }
            self.node(file, node, hash);
        }
    }

    fn node(&self, file: &Scene, node: &EntityNode, hash: &mut StableHash) {
        let index = file.index();
        hash.bytes(
            &[
                node.named,
                node.states_named,
                node.active,
                node.states_active,
                node.is_removed,
            ]
            .map(u8::from),
        );
        let base = index
            .prefab_of(node)
            .and_then(|it| self.view.definition(file.text_of(it)));
        hash.text(base.map_or("", first_name));
        for list in [index.tags_of(node), node.omit()] {
            hash.bytes(&(list.len() as u64).to_le_bytes());
            list.iter().for_each(|&it| hash.text(file.text_of(it)));
        }
        let components = index.components_of(node).iter();
        let components = components.map(|it| {
            (
                &index.component_names[it.name()],
                &file.source().text()[it.value()],
            )
        });
        let members = components.chain(
            node.unknown_keys()
                .iter()
                .map(|(key, value)| (key, value.as_str())),
        );
        let sum = members.fold(0_u64, |sum, (key, json)| {
            let mut member = StableHash::default();
            member.text(key);
            // A value that nests too deeply is refused here, and by the load.
            _ = Reader::new(json)
                .raw()
                .and_then(|_| self.value(&mut Reader::new(json), &mut member));
            sum.wrapping_add(mixed(&member))
        });
        hash.bytes(&sum.to_le_bytes());
    }

    fn value(&self, reader: &mut Reader, hash: &mut StableHash) -> Result<(), Problem> {
        match reader.peek()? {
            Kind::String => self.text(&reader.string()?, hash),
            Kind::Array => {
                reader.begin_array()?;
                hash.bytes(b"[");
                while reader.next_element()? {
                    self.value(reader, hash)?;
                }
                hash.bytes(b"]");
            }
            Kind::Object => {
                let mut sum = 0_u64;
                reader.begin_object()?;
                while let Some((key, _)) = reader.next_key()? {
                    let mut member = StableHash::default();
                    self.text(&key, &mut member);
                    self.value(reader, &mut member)?;
                    sum = sum.wrapping_add(mixed(&member));
                }
                hash.bytes(&sum.to_le_bytes());
            }
            _ => hash.text(reader.raw()?.as_str()),
        }
        Ok(())
    }

    /// Any text may be the name of a prefab, or a path.
    fn text(&self, text: &str, hash: &mut StableHash) {
        hash.bytes(b"\"");
        let prefab = |name| self.view.definition(name).map(first_name);
        let text = prefab(text).filter(|&it| it != text).unwrap_or(text);
        for step in text.split('/') {
            hash.text(
                self.children
                    .get(step)
                    .copied()
                    .or_else(|| prefab(step))
                    .unwrap_or(step),
            );
        }
    }
}

/// A hash that can be added to others.
fn mixed(hash: &StableHash) -> u64 {
    hash.0 ^ hash.0 >> 29
}
