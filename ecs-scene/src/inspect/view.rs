//! All that the page shows at one moment, but for the entity tree.

use ecs_core::reflect::{Lookup, Raw, Reader, step_count, systems};
use ecs_core::{Entity, World};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::event_log::LoggedEvent;
use super::id::{Label, Subject};
use super::origins::{FieldOrigin, Place, Source};
use super::session::{Mode, Session};
use super::target::Target;
use crate::edit::Owner;
use crate::edit::level::Levels;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ViewRequest {
    page: String,
    entity: Option<Subject>,
    resources: bool,
    event_filter: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    world: u64,
    mode: Mode,
    /// Whether a level can be edited, and a number that changes when the files do.
    has_level: bool,
    revision: u64,
    steps: u64,
    entities: usize,
    paused: bool,
    time_scale: String,
    undo: Option<String>,
    redo: Option<String>,
    entity: Option<Details>,
    resources: Vec<Part>,
    /// The entities to which those values refer.
    targets: Vec<Label>,
    systems: Vec<SystemRow>,
    events: Vec<LoggedEvent>,
    skipped_events: u64,
    /// Whether nobody listened before these events.
    is_new_log: bool,
}

#[derive(Serialize)]
struct Details {
    #[serde(flatten)]
    label: Label,
    active: bool,
    prefab: Option<String>,
    parent: Option<Label>,
    tags: Vec<String>,
    parts: Vec<Part>,
    /// Absent if no level has it or its prefab.
    source: Option<Written>,
    /// Of a prefab.
    children: Vec<Label>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    is_spawned: bool,
    is_inherited: bool,
    /// Absent for a child that only its parent's prefab writes.
    place: Option<Place>,
    /// What it overrides, if that can be edited.
    counterpart: Option<Label>,
}

/// A component, a resource or a piece of unknown data.
#[derive(Serialize)]
struct Part {
    name: String,
    kind: String,
    enabled: bool,
    #[serde(flatten)]
    content: Content,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    origins: Vec<FieldOrigin>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Content {
    /// As text, since the page's own numbers are too small for a `u64`.
    Json(String),
    Problem(String),
}

#[derive(Serialize)]
struct SystemRow {
    id: u64,
    name: String,
    enabled: bool,
    listens: bool,
    micros: Option<f64>,
}

impl View {
    pub fn of(world: &mut World, session: &mut Session, request: ViewRequest) -> Self {
        let systems = systems(world);
        let log = session.visit(request.page, world);
        let (events, skipped_events, is_new_log) = log.fetch(&request.event_filter);
        let [undo, redo] = session.history.titles();
        let levels = &session.levels;
        let entity = request
            .entity
            .as_ref()
            .and_then(|it| Details::of(world, levels, it));
        let (mut resources, mut shown) = (Vec::new(), Vec::new());
        if request.resources {
            shown = Target::resources();
            resources = Part::list(world, levels, &shown, None, "resource");
        }
        shown.extend(
            request
                .entity
                .iter()
                .filter_map(Subject::entity)
                .flat_map(|it| Target::components(world, it)),
        );
        let mut targets = HashSet::default();
        for target in shown {
            (target.of).for_each_entity(world, target.entity, |it| _ = targets.insert(it));
        }
        targets.remove(&Entity::NONE);
        let systems = systems.into_iter().map(|system| SystemRow {
            id: system.id,
            name: system.name,
            enabled: system.enabled,
            listens: system.keeps_listening,
            micros: system.time.map(|time| time.as_secs_f64() * 1e6),
        });
        Self {
            world: session.world(),
            mode: session.mode,
            has_level: levels.main().is_some(),
            revision: levels.revision,
            steps: step_count(world),
            is_new_log,
            entities: world.len(),
            paused: world.is_paused(),
            time_scale: world.time_scale().to_string(),
            undo,
            redo,
            entity,
            resources,
            targets: targets.iter().map(|&it| Label::of(world, it)).collect(),
            systems: systems.collect(),
            events,
            skipped_events,
        }
    }
}

impl Details {
    fn of(world: &World, levels: &Levels, subject: &Subject) -> Option<Self> {
        let source = Source::of(world, levels, Some(subject), "");
        let written = source.as_ref().map(|it| {
            let editor = &levels.all[it.level].editor;
            let counterpart = it
                .site
                .counterpart()
                .filter(|it| editor.find(Owner::Prefab(it)).is_some());
            Written {
                is_spawned: it.is_spawned,
                is_inherited: it.site.is_inherited,
                place: editor.place(&it.site).and_then(Place::of),
                counterpart: counterpart.as_deref().map(Label::of_prefab),
            }
        });
        let Some(entity) = subject.entity() else {
            return Some(Self::of_prefab(levels, &source?, written));
        };
        world.entity(entity)?;
        Some(Self {
            label: Label::of(world, entity),
            active: world.is_active(entity),
            prefab: world.prefab_of(entity).map(str::to_owned),
            parent: world.parent(entity).map(|parent| Label::of(world, parent)),
            tags: world.tags(entity).map(str::to_owned).collect(),
            parts: Part::list(
                world,
                levels,
                &Target::components(world, entity),
                Some((entity, source.as_ref())),
                "component",
            ),
            source: written,
            children: Vec::new(),
        })
    }

    fn of_prefab(levels: &Levels, source: &Source, written: Option<Written>) -> Self {
        let (editor, site) = (&levels.all[source.level].editor, &source.site);
        let part = |name: String| {
            let (value, is_known) = (
                source.value(levels, &name),
                Lookup::component(&name).found().is_some(),
            );
            Part {
                kind: if is_known {
                    "component"
                } else {
                    "unknown component"
                }
                .to_owned(),
                enabled: value.is_enabled(),
                content: Content::Json(
                    Reader::new(&value.json())
                        .raw()
                        .ok()
                        .map_or("{}".to_owned(), |it| it.as_str().to_owned()),
                ),
                origins: source.fields(levels, &name, None),
                name,
            }
        };
        Self {
            label: Label::of_prefab(&site.key),
            active: site.is_active(),
            prefab: site.counterpart(),
            parent: site.holder().map(Label::of_prefab),
            tags: editor.tags(site),
            parts: editor.value_names(site).into_iter().map(part).collect(),
            source: written,
            children: editor
                .children(site)
                .iter()
                .map(|it| Label::of_prefab(it))
                .collect(),
        }
    }
}

impl Part {
    /// Those of the `known` that the world has, and then the unknown data of their `owner`.
    fn list(
        world: &World,
        levels: &Levels,
        known: &[Target],
        owner: Option<(Entity, Option<&Source>)>,
        kind: &str,
    ) -> Vec<Self> {
        let known = known.iter().filter_map(|target| {
            let content = match target.try_read(world) {
                Ok(json) => Content::Json(json?),
                Err(refusal) => Content::Problem(refusal.0),
            };
            let (name, enabled) = (target.of.to_string(), target.is_enabled(world));
            let of_resource = owner
                .is_none()
                .then(|| Source::of(world, levels, None, &name))
                .flatten();
            let source = owner.and_then(|it| it.1).or(of_resource.as_ref());
            let origins = source.and_then(|it| {
                Some(it.fields(levels, &name, Some(&it.live(world, levels, *target).ok()?)))
            });
            Some(Self {
                name,
                kind: kind.to_owned(),
                enabled,
                content,
                origins: origins.unwrap_or_default(),
            })
        });
        let unknown = |kind: &str, name: &str, data: &Raw| Self {
            name: name.to_owned(),
            kind: format!("unknown {kind}"),
            enabled: true,
            content: Content::Json(data.as_str().to_owned()),
            origins: Vec::new(),
        };
        let mut parts = Vec::from_iter(known);
        if let Some(data) = world.unknown_data(owner.map(|it| it.0)) {
            parts.extend(
                data.values
                    .iter()
                    .map(|it| unknown(kind, &it.name, &it.data)),
            );
            parts.extend(
                data.keys
                    .iter()
                    .map(|(key, value)| unknown("key", key, value)),
            );
        }
        parts
    }
}
