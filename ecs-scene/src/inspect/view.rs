//! All that the page shows at one moment, but for the entity tree.

use ecs_core::reflect::{Raw, systems};
use ecs_core::{Entity, World};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::event_log::LoggedEvent;
use super::id::{Id, Label};
use super::session::Session;
use super::target::Target;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ViewRequest {
    page: String,
    entity: Option<Id>,
    resources: bool,
    event_filter: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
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
}

/// A component, a resource or a piece of unknown data.
#[derive(Serialize)]
struct Part {
    name: String,
    kind: String,
    enabled: bool,
    #[serde(flatten)]
    content: Content,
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
    micros: Option<f64>,
}

impl View {
    pub fn of(world: &mut World, session: &mut Session, request: ViewRequest) -> Self {
        let systems = systems(world);
        let log = session.visit(request.page, world);
        let (events, skipped_events) = log.fetch(&request.event_filter);
        let [undo, redo] = session.history.titles();
        let entity = request.entity.and_then(|id| Details::of(world, id.0));
        let (mut resources, mut shown) = (Vec::new(), Vec::new());
        if request.resources {
            shown = Target::resources();
            resources = Part::list(world, &shown, None, "resource");
        }
        shown.extend(
            request
                .entity
                .iter()
                .flat_map(|id| Target::components(world, id.0)),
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
            micros: system.time.map(|time| time.as_secs_f64() * 1e6),
        });
        Self {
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
    fn of(world: &World, entity: Entity) -> Option<Self> {
        world.entity(entity)?;
        Some(Self {
            label: Label::of(world, entity),
            active: world.is_active(entity),
            prefab: world.prefab_of(entity).map(str::to_owned),
            parent: world.parent(entity).map(|parent| Label::of(world, parent)),
            tags: world.tags(entity).map(str::to_owned).collect(),
            parts: Part::list(
                world,
                &Target::components(world, entity),
                Some(entity),
                "component",
            ),
        })
    }
}

impl Part {
    /// Those of the `known` that the world has, and then the unknown data of their `owner`.
    fn list(world: &World, known: &[Target], owner: Option<Entity>, kind: &str) -> Vec<Self> {
        let known = known.iter().filter_map(|target| {
            let content = match target.try_read(world) {
                Ok(json) => Content::Json(json?),
                Err(refusal) => Content::Problem(refusal.0),
            };
            let (name, enabled) = (target.of.to_string(), target.is_enabled(world));
            Some(Self {
                name,
                kind: kind.to_owned(),
                enabled,
                content,
            })
        });
        let unknown = |kind: &str, name: &str, data: &Raw| Self {
            name: name.to_owned(),
            kind: format!("unknown {kind}"),
            enabled: true,
            content: Content::Json(data.as_str().to_owned()),
        };
        let mut parts = Vec::from_iter(known);
        if let Some(data) = world.unknown_data(owner) {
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
