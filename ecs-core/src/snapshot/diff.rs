//! A world as a list of JSON texts, and the differences between two such lists.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use foldhash::{HashMap, HashSet};

use crate::codec::patch::for_each_difference;
use crate::entity::Entity;
use crate::json::{Names, WriteError, Writer, clip_to};
use crate::reflect::references::ByName;
use crate::transfer::{Export, write_entity, write_prefab};
use crate::world::World;

/// One way in which two snapshots differ. It displays as `Orc.Health.current: 30 -> 25`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    kind: DifferenceKind,
    parts: Vec<String>,
    path: String,
    before: Option<String>,
    after: Option<String>,
}

/// What a [`Difference`] is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// An entity as a whole, or its tags, flags, prefab, children or unknown keys. With no parts, the order of the entities.
    Entity,
    /// A component. The parts start with the entity and the component's name.
    Component,
    /// A saved resource.
    Resource,
    /// A top-level key of the loaded scenes. With no parts, the order of those keys.
    Metadata,
}

impl Difference {
    /// What it is in.
    pub fn kind(&self) -> DifferenceKind {
        self.kind
    }

    /// The names, keys and indices of its [`path`](Self::path), each apart: `["Orc", "Health", "current"]`.
    pub fn parts(&self) -> &[String] {
        &self.parts
    }

    /// The way to the value, such as `Orc.Health.current`. Where something else has the same name, that of
    /// a resource starts with `resources.` and that of metadata with `metadata.`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The value in the first snapshot as JSON, if it has one.
    pub fn before(&self) -> Option<&str> {
        self.before.as_deref()
    }

    /// The value in the second snapshot as JSON, if it has one.
    pub fn after(&self) -> Option<&str> {
        self.after.as_deref()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [self.before(), self.after()].map(|json| json.unwrap_or("(none)"));
        f.write_str(&clip_to(
            &format!("{}: {before} -> {after}", self.path),
            usize::MAX,
        ))
    }
}

/// What an unnamed entity is known by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keys {
    Handles,
    Saved,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Section {
    Metadata,
    Resource,
    Entity,
    Children,
}

/// What one text is about.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) section: Section,
    pub(super) label: String,
}

/// Names and handles, for the entities that a save has.
struct InSave<'a>(&'a Export<'a>, ByName<'a>);

impl Names for InSave<'_> {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        self.1.name(entity).filter(|_| self.0.has(entity))
    }

    fn resolves(&self, name: &str) -> bool {
        self.1.resolves(name)
    }

    fn must_be_exact(&self) -> bool {
        true
    }
}

/// Gives all that a save would hold, as compact JSON, a piece at a time.
pub(super) fn describe_world(
    world: &World,
    keys: Keys,
    each: &mut dyn FnMut(Key, Result<String, WriteError>),
) {
    let export = Export::new(world);
    let by_name = InSave(&export, ByName(world));
    let (export_of_save, names): (_, &dyn Names) = match keys {
        Keys::Handles => (None, &by_name),
        Keys::Saved => (Some(&export), &export),
    };
    let mut piece =
        |section, label: &str, write: &dyn Fn(&mut Writer) -> Result<(), WriteError>| {
            let (mut writer, label) = (Writer::compact(), label.to_owned());
            let written = write(&mut writer);
            each(Key { section, label }, written.map(|()| writer.finish()));
        };
    let metadata = export
        .metadata()
        .map(|(key, value)| (Section::Metadata, key, value));
    let unknown = world.unknown.of_resources.values.iter();
    let unknown = unknown.map(|it| (Section::Resource, &*it.name, &it.data));
    for (section, label, value) in metadata.chain(unknown) {
        piece(section, label, &|writer| {
            writer.raw(value);
            Ok(())
        });
    }
    let (streamed, parts) = export.parts();
    if streamed > 0 {
        let keys = |list: &[Entity]| {
            Vec::from_iter(
                list.iter()
                    .map(|&it| names.name(it).filter(|_| export.has(it))),
            )
        };
        let parts = BTreeMap::from_iter(parts.map(|(name, lists)| (name, lists.map(keys))));
        let json = serde_json::to_string(&(streamed, parts)).unwrap_or_default();
        piece(Section::Metadata, "saveState.parts", &|writer| {
            writer.token(&json);
            Ok(())
        });
    }
    for &resource in export.known_resources() {
        piece(Section::Resource, resource.name(), &|writer| {
            resource.write_from(world, None, names, writer)
        });
    }
    for &entity in export.entities() {
        let name = |entity| names.name(entity).unwrap_or_default();
        piece(Section::Entity, &name(entity), &|writer| {
            writer.begin_object();
            write_prefab(world, entity, writer);
            write_entity(world, export_of_save, entity, writer)?;
            writer.end_object();
            Ok(())
        });
        if export.children(entity).next().is_some() {
            piece(Section::Children, &name(entity), &|writer| {
                writer.begin_array();
                for child in export.children(entity) {
                    writer.element();
                    writer.string(&name(child));
                }
                writer.end_array();
                Ok(())
            });
        }
    }
}

/// Those of what `before` has, in its order, and then what is new.
pub(super) fn differences(before: &[(Key, String)], after: &[(Key, String)]) -> Vec<Difference> {
    let mut found = Vec::new();
    let keys = HashSet::from_iter(
        before
            .iter()
            .chain(after)
            .map(|(key, _)| (key.section, &*key.label)),
    );
    let mut add = |key: &Key, steps: &[String], before: Option<&str>, after: Option<&str>| {
        let is_also = |section| keys.contains(&(section, &*key.label));
        let children = || {
            [".children".to_owned()]
                .into_iter()
                .chain(steps.iter().cloned())
                .collect()
        };
        let (kind, prefix, steps): (_, _, Vec<String>) = match (key.section, steps) {
            (Section::Entity, [first, rest @ ..]) if first == ".components" => {
                (DifferenceKind::Component, None, rest.into())
            }
            (Section::Entity, _) => (DifferenceKind::Entity, None, steps.into()),
            (Section::Children, _) => (DifferenceKind::Entity, None, children()),
            (Section::Resource, _) => (
                DifferenceKind::Resource,
                is_also(Section::Entity).then_some("resources."),
                steps.into(),
            ),
            (Section::Metadata, _) => (
                DifferenceKind::Metadata,
                (is_also(Section::Entity) || is_also(Section::Resource)).then_some("metadata."),
                steps.into(),
            ),
        };
        let parts = steps.iter().map(|step| {
            step.strip_prefix('.')
                .unwrap_or_else(|| step.trim_matches(['[', ']']))
        });
        let [before, after] = [before, after].map(|json| json.map(str::to_owned));
        found.push(Difference {
            kind,
            parts: [&*key.label]
                .into_iter()
                .chain(parts)
                .map(str::to_owned)
                .collect(),
            path: [prefix.unwrap_or(""), &key.label, &steps.concat()].concat(),
            before,
            after,
        });
    };
    let mut unpaired: HashMap<&Key, &str> =
        after.iter().map(|(key, json)| (key, &**json)).collect();
    for (key, old) in before {
        match unpaired.remove(key) {
            Some(new) => {
                for_each_difference(old, new, &mut |steps, old, new| add(key, steps, old, new))
            }
            None => add(key, &[], Some(old), None),
        }
    }
    for (key, new) in after.iter().filter(|(key, _)| unpaired.contains_key(key)) {
        add(key, &[], None, Some(new));
    }
    found.extend(reordering(
        before,
        after,
        Section::Metadata,
        DifferenceKind::Metadata,
        "metadata",
    ));
    found.extend(reordering(
        before,
        after,
        Section::Entity,
        DifferenceKind::Entity,
        "entities",
    ));
    found
}

/// The stretch in which those keys of a section that both sides have come in another order.
fn reordering(
    before: &[(Key, String)],
    after: &[(Key, String)],
    section: Section,
    kind: DifferenceKind,
    path: &str,
) -> Option<Difference> {
    let [mut before, mut after] = [before, after].map(|side| {
        Vec::from_iter(
            side.iter()
                .filter(|it| it.0.section == section)
                .map(|it| &*it.0.label),
        )
    });
    let sets = [&before, &after].map(|side| HashSet::from_iter(side.iter().copied()));
    before.retain(|label| sets[1].contains(label));
    after.retain(|label| sets[0].contains(label));
    let pairs = || before.iter().zip(&after);
    let moved = pairs().position(|(a, b)| a != b)?..=pairs().rposition(|(a, b)| a != b)?;
    let [before, after] =
        [before, after].map(|side| serde_json::to_string(&side[moved.clone()]).ok());
    Some(Difference {
        kind,
        parts: Vec::new(),
        path: path.to_owned(),
        before,
        after,
    })
}
