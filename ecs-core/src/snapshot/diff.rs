//! A world as a list of JSON texts, and the differences between two such lists.

use std::fmt;

use foldhash::HashMap;

use crate::codec::patch::for_each_difference;
use crate::json::{Names, WriteError, Writer, clip_to};
use crate::reflect::references::ByName;
use crate::transfer::{Export, write_entity};
use crate::world::World;

/// One way in which two snapshots differ. It displays as `Orc.Health.current: 30 -> 25`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    path: String,
    before: Option<String>,
    after: Option<String>,
}

impl Difference {
    /// The way to the value, such as `Orc.Health.current`.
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

/// Gives all that a save would hold, as compact JSON, a piece at a time.
pub(super) fn describe_world(
    world: &World,
    keys: Keys,
    each: &mut dyn FnMut(Key, Result<String, WriteError>),
) {
    let (export, by_name) = (Export::new(world), ByName(world));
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
    for &resource in export.known_resources() {
        piece(Section::Resource, resource.name(), &|writer| {
            resource.write_from(world, None, names, writer)
        });
    }
    for &entity in export.entities() {
        let name = |entity| names.name(entity).unwrap_or_default();
        piece(Section::Entity, &name(entity), &|writer| {
            write_entity(world, export_of_save, entity, writer)
        });
        if world.children(entity).next().is_some() {
            piece(
                Section::Children,
                &format!("{}.children", name(entity)),
                &|writer| {
                    writer.begin_array();
                    for child in world.children(entity) {
                        writer.element();
                        writer.string(&name(child));
                    }
                    writer.end_array();
                    Ok(())
                },
            );
        }
    }
}

/// Those of what `before` has, in its order, and then what is new.
pub(super) fn differences(before: &[(Key, String)], after: &[(Key, String)]) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut add = |key: &Key, steps: &[String], before: Option<&str>, after: Option<&str>| {
        let steps = match steps {
            [first, rest @ ..] if key.section == Section::Entity && first == ".components" => rest,
            steps => steps,
        };
        let [before, after] = [before, after].map(|json| json.map(str::to_owned));
        found.push(Difference {
            path: key.label.clone() + &steps.concat(),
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
    found
}
