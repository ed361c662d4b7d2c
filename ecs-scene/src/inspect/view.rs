//! All that the page shows at one moment, but for the entity tree.

use ecs_core::__private::{editor, list_systems};
use ecs_core::format::Raw;
use ecs_core::{Entity, World};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::event_log::LoggedEvent;
use super::id::{Id, Label};
use super::references::handles_in;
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
    parent: Option<Label>,
    tags: Vec<String>,
    parts: Vec<Part>,
}

/// A component, a resource or a piece of unknown data.
#[derive(Serialize)]
struct Part {
    name: String,
    kind: &'static str,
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
        let systems = list_systems(world);
        let log = session.visit(request.page, world);
        let (events, skipped_events) = log.fetch(&request.event_filter);
        let [undo, redo] = session.history.titles();
        let entity = request.entity.and_then(|id| Details::of(world, id.0));
        let known = Target::resources().filter_map(|resource| Part::of(world, resource));
        let unknown = editor::unknown_resources(world).map(Part::unknown("unknown resource"));
        let resources: Vec<Part> = match request.resources {
            true => known.chain(unknown).collect(),
            false => Vec::new(),
        };
        let parts = entity.iter().flat_map(|it| &it.parts).chain(&resources);
        let targets: HashSet<Entity> = parts.filter_map(Part::json).flat_map(handles_in).collect();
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
        let types = world.entity(entity)?.components().iter();
        let known = types.filter_map(|&it| Part::of(world, Target::Component(entity, it)));
        let components = editor::unknown_components(world, entity);
        let keys = editor::unknown_keys(world, entity);
        let parts = known
            .chain(components.map(Part::unknown("unknown component")))
            .chain(keys.map(Part::unknown("unknown key")));
        Some(Self {
            label: Label::of(world, entity),
            active: world.is_active(entity),
            parent: world.parent(entity).map(|parent| Label::of(world, parent)),
            tags: world.tags(entity).map(str::to_owned).collect(),
            parts: parts.collect(),
        })
    }
}

impl Part {
    fn of(world: &World, target: Target) -> Option<Self> {
        let content = match target.try_read(world) {
            Ok(json) => Content::Json(json?),
            Err(refusal) => Content::Problem(refusal.0),
        };
        let (name, kind, enabled) = match target {
            Target::Component(entity, it) => (
                it.name(),
                "component",
                editor::is_enabled(world, entity, it),
            ),
            Target::Resource(it) => (it.name(), "resource", true),
        };
        Some(Self {
            name: name.to_owned(),
            kind,
            enabled,
            content,
        })
    }

    fn unknown(kind: &'static str) -> impl Fn((&str, &Raw)) -> Self {
        move |(name, data)| Self {
            name: name.to_owned(),
            kind,
            enabled: true,
            content: Content::Json(data.as_str().to_owned()),
        }
    }

    fn json(&self) -> Option<&str> {
        match &self.content {
            Content::Json(json) => Some(json),
            Content::Problem(_) => None,
        }
    }
}
