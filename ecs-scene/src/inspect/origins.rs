//! Where the files write what the page shows.

use std::iter::successors;

use ecs_core::reflect::Node;
use ecs_core::{Entity, World};
use serde::Serialize;

use super::id::Subject;
use super::refusal::Result;
use super::target::Target;
use crate::edit::inspection::{Site, Value, with_names};
use crate::edit::level::Levels;
use crate::edit::{Origin, Owner};

/// The longest value of a file that is shown beside the game's, in bytes.
const LONGEST: usize = 60;

/// An entity, a prefab or a resource, as a level has it.
pub(super) struct Source {
    pub level: usize,
    pub site: Site,
    pub entity: Option<Entity>,
    is_prefab: bool,
    /// Whether the game has made it from a prefab.
    pub is_spawned: bool,
}

#[derive(Serialize)]
pub(super) struct Place {
    prefab: Option<String>,
    file: String,
    line: usize,
}

/// One part of a value that an override replaces whole.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FieldOrigin {
    path: Vec<String>,
    /// Absent for a default.
    place: Option<Place>,
    /// Whether the entity, the prefab or the level writes it itself.
    is_own: bool,
    /// What the files say, if the game has another value.
    written: Option<String>,
}

impl Place {
    pub fn of(origin: Origin) -> Option<Self> {
        match origin {
            Origin::Default => None,
            Origin::Prefab { name, file, line } => Some(Self {
                prefab: Some(name),
                file,
                line,
            }),
            Origin::Entity { file, line } => Some(Self {
                prefab: None,
                file,
                line,
            }),
        }
    }
}

impl Source {
    /// With no subject, that of the resource with this name.
    pub fn of(
        world: &World,
        levels: &Levels,
        subject: Option<&Subject>,
        name: &str,
    ) -> Option<Self> {
        let (entity, is_prefab) = (
            subject.and_then(Subject::entity),
            matches!(subject, Some(Subject::Prefab(_))),
        );
        let (level, owner) = match subject {
            None => (
                levels
                    .latest(|it| it.value(&Site::default(), name).is_given())
                    .or(levels.main())?,
                Owner::Resources,
            ),
            Some(Subject::Prefab(key)) => (
                levels.latest(|it| it.find(Owner::Prefab(key)).is_some())?,
                Owner::Prefab(key),
            ),
            Some(&Subject::Entity(entity)) => match levels.find(entity) {
                Some((level, key)) => (level, Owner::Entity(key)),
                None => return Self::spawned(world, levels, entity),
            },
        };
        Some(Self {
            level,
            site: levels.all[level].editor.find(owner)?,
            entity,
            is_prefab,
            is_spawned: false,
        })
    }

    /// A part of a spawned prefab has no name that would tell which part it is.
    fn spawned(world: &World, levels: &Levels, entity: Entity) -> Option<Self> {
        let mut above = successors(world.parent(entity), |&it| world.parent(it));
        let prefab = world.prefab_of(entity).filter(|_| {
            !above.any(|it| world.prefab_of(it).is_some() && levels.find(it).is_none())
        })?;
        let level = levels.latest(|it| it.find(Owner::Prefab(prefab)).is_some())?;
        Some(Self {
            level,
            site: levels.all[level].editor.spawned(prefab)?,
            entity: Some(entity),
            is_prefab: false,
            is_spawned: true,
        })
    }

    pub fn owner(&self) -> Owner<'_> {
        match self.entity {
            Some(_) => Owner::Entity(&self.site.key),
            None if self.is_prefab => Owner::Prefab(&self.site.key),
            None => Owner::Resources,
        }
    }

    /// Whether it is in the world.
    pub fn is_live(&self) -> bool {
        !self.is_prefab
    }

    pub fn value<'l>(&self, levels: &'l Levels, name: &str) -> Value<'l> {
        levels.all[self.level].editor.value(&self.site, name)
    }

    /// The game's value, with the level's name for each entity that has one there.
    pub fn live(&self, world: &World, levels: &Levels, target: Target) -> Result<String> {
        let name = |entity| {
            let own = (Some(entity) == self.entity).then(|| self.site.key.clone());
            own.or_else(|| levels.all[self.level].name_for(world, entity))
                .or_else(|| Some(format!("\u{1}{entity}")))
        };
        Ok(with_names(&target.read(world)?, name).unwrap_or_default())
    }

    /// The origins of a value's parts. `live` is what the game has.
    pub fn fields(&self, levels: &Levels, name: &str, live: Option<&str>) -> Vec<FieldOrigin> {
        let value = self.value(levels, name);
        if levels.all[self.level]
            .editor
            .refuse_outdated(&value)
            .is_err()
        {
            return Vec::new();
        }
        let (json, exists) = (value.json(), value.exists() || self.entity.is_none());
        let Some((written, live)) = Node::parse(&json)
            .ok()
            .zip(Node::parse(live.unwrap_or(&json)).ok())
        else {
            return Vec::new();
        };
        let [written, live] = [written, live].map(|it| it.get("_value").unwrap_or(it));
        // An option that is set on one side only is one part.
        let mut paths = value.units(live);
        for path in &mut paths {
            let is_whole = |&length: &usize| {
                exists
                    && written
                        .follow(&path[..length])
                        .is_some_and(|it| !it.is_object())
            };
            path.truncate((1..path.len()).find(is_whole).unwrap_or(path.len()));
        }
        paths.dedup();
        let describe = |path: Vec<String>| {
            let (written, live) = (written.follow(&path).filter(|_| exists), live.follow(&path));
            let is_changed = !written.zip(live).is_some_and(|(a, b)| a.is_same(b));
            let text = written.map_or("nothing", |it| {
                if it.text().len() <= LONGEST {
                    it.text()
                } else {
                    "another value"
                }
            });
            FieldOrigin {
                place: Place::of(value.origin(&path)),
                is_own: value.is_written(&path),
                written: is_changed.then(|| text.to_owned()),
                path,
            }
        };
        paths
            .into_iter()
            .filter(|it| !it.is_empty() || live.text() != "{}")
            .map(describe)
            .collect()
    }
}
