//! A world as a list of JSON texts, and the differences between two such lists.

use std::fmt;

use foldhash::HashMap;

use super::export::Export;
use super::references::ByName;
use super::resource_files::ExportResources;
use super::resource_type::ResourceType;
use super::write_entity;
use crate::json::{Names, Reader, WriteError, Writer, clip_to};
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
    let (export, resources, by_name) = (
        Export::new(world),
        ExportResources::new(world),
        ByName(world),
    );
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
    let unknown = resources
        .unknown()
        .map(|(name, (value, _))| (Section::Resource, name, value));
    for (section, label, value) in metadata.chain(unknown) {
        piece(section, label, &|writer| {
            writer.raw(value);
            Ok(())
        });
    }
    for resource in ResourceType::all().into_iter().filter(|it| it.is_in(world)) {
        piece(Section::Resource, resource.name(), &|writer| {
            resource.write(world, names, writer).map(drop)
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

pub(super) fn differences(before: &[(Key, String)], after: &[(Key, String)]) -> Vec<Difference> {
    fn borrowed(list: &[(Key, String)]) -> Vec<(&Key, &str)> {
        list.iter()
            .map(|(key, json)| (key, json.as_str()))
            .collect()
    }
    let mut found = Vec::new();
    pair_up(&borrowed(before), &borrowed(after), |key, before, after| {
        compare(
            &key.label,
            key.section == Section::Entity,
            before,
            after,
            &mut found,
        );
    });
    found
}

/// Calls back with both values of each key: first for those of `before`, then for the new ones.
fn pair_up<K: Eq + std::hash::Hash>(
    before: &[(K, &str)],
    after: &[(K, &str)],
    mut each: impl FnMut(&K, Option<&str>, Option<&str>),
) {
    let mut unpaired: HashMap<&K, &str> = after.iter().map(|(key, json)| (key, *json)).collect();
    for (key, json) in before {
        each(key, Some(json), unpaired.remove(key));
    }
    for (key, json) in after.iter().filter(|(key, _)| unpaired.contains_key(key)) {
        each(key, None, Some(json));
    }
}

fn compare(
    path: &str,
    is_entity: bool,
    before: Option<&str>,
    after: Option<&str>,
    found: &mut Vec<Difference>,
) {
    if before == after {
        return;
    }
    let earlier = found.len();
    // Lists of different lengths are shown whole, since their items may have shifted.
    let is_alike = |a: &str, b: &str, old: &[_], new: &[_]| {
        a[..1] == b[..1] && (a.starts_with('{') || old.len() == new.len())
    };
    if let (Some(a), Some(b)) = (before, after)
        && let (Some(old), Some(new)) = (parts(a), parts(b))
        && is_alike(a, b, &old, &new)
    {
        pair_up(&old, &new, |step, before, after| {
            let step = if is_entity && step == ".components" {
                ""
            } else {
                step
            };
            compare(&format!("{path}{step}"), false, before, after, found);
        });
    }
    if found.len() == earlier {
        found.push(Difference {
            path: path.to_owned(),
            before: before.map(str::to_owned),
            after: after.map(str::to_owned),
        });
    }
}

/// The members of an object or the items of an array, each with its step in a path.
fn parts(json: &str) -> Option<Vec<(String, &str)>> {
    let (mut reader, mut parts) = (Reader::new(json), Vec::new());
    if json.starts_with('{') {
        reader.begin_object().ok()?;
        while let Some((key, _)) = reader.next_key().ok()? {
            parts.push((format!(".{key}"), &json[reader.skip().ok()?]));
        }
    } else {
        reader.begin_array().ok()?;
        while reader.next_element().ok()? {
            parts.push((format!("[{}]", parts.len()), &json[reader.skip().ok()?]));
        }
    }
    Some(parts)
}
