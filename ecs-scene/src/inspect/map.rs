//! The world from above. A few entities are sent one by one, and more as the cells of a grid that hold any.

use std::mem::take;

use ecs_core::reflect::{Node, ValueType, entity_in_slot, slot_count};
use ecs_core::schema::Shape;
use ecs_core::{Entity, World};
use serde::{Deserialize, Serialize};

use super::SLICE;
use super::id::{Id, Label};
use super::refusal::{Refusal, Result};

/// With more in view, the answer is a grid.
const MAX_MARKS: usize = 500;

/// The most lines, the most points in one, and the most descendants whose circles an entity shows.
const MAX_PARTS: usize = 200;

const MAX_CELLS: usize = 1024;

type Point = [f64; 2];

#[derive(Deserialize)]
pub(super) struct MapRequest {
    /// Two corners of what is in view.
    from: Point,
    to: Point,
    cells: [usize; 2],
    selected: Option<Id>,
}

#[derive(Default, Serialize)]
pub(super) struct Map {
    /// Two corners of all that is drawn, in view or not.
    extent: Option<[Point; 2]>,
    count: usize,
    marks: Vec<Mark>,
    lines: Vec<Line>,
    /// For each cell that holds an entity, how many cells it is after the one before.
    gaps: Vec<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mark {
    #[serde(flatten)]
    label: Label,
    at: Point,
    component: &'static str,
    /// Entities of one kind have one colour.
    kind: String,
    active: bool,
    radii: Vec<f64>,
    /// Whether it is the selected entity, or is where that one is.
    is_selected: bool,
}

/// A field that is a list of positions.
#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    label: Label,
    component: &'static str,
    field: String,
    /// The position component that its points are.
    of: &'static str,
    json: String,
}

#[derive(Default)]
pub(super) struct MapScan {
    positions: Vec<ValueType>,
    /// A type, its field, and the type of that one's points.
    lists: Vec<(ValueType, String, ValueType)>,
    next_slot: usize,
    in_view: Vec<Entity>,
    occupied: Vec<bool>,
    map: Map,
}

fn position_types() -> Vec<ValueType> {
    ValueType::components()
        .into_iter()
        .filter(|it| it.position_fields().is_some())
        .collect()
}

/// The component that puts an entity at a place, with its two fields as JSON. It is one that the entity `has`, or else
/// the first that says `position`.
pub(super) fn coordinates(
    has: impl Fn(ValueType) -> bool,
    place: Point,
) -> Result<(ValueType, Vec<(String, String)>)> {
    let of = position_types()
        .into_iter()
        .filter(|it| !it.is_transient())
        .min_by_key(|&it| !has(it));
    let of = of.ok_or_else(|| Refusal("no saved component says `position`".into()))?;
    let field = |(name, number): (&str, f64)| {
        let is_whole = matches!(&*of.shape(), Shape::Record(it) if it.field(name).is_some_and(|it| matches!(it.shape(), Shape::Integer { .. })));
        (
            name.to_owned(),
            (if is_whole { number.round() } else { number } + 0.0).to_string(),
        )
    };
    Ok((
        of,
        of.position_fields()
            .into_iter()
            .flatten()
            .zip(place)
            .map(field)
            .collect(),
    ))
}

impl MapScan {
    pub fn new() -> Self {
        let (positions, mut lists) = (position_types(), Vec::new());
        for of in ValueType::components() {
            let Shape::Record(record) = &*of.shape() else {
                continue;
            };
            for field in record.fields() {
                if let Shape::List(item) = field.shape()
                    && let Shape::Record(item) = &**item
                {
                    lists.extend(
                        positions
                            .iter()
                            .find(|it| it.type_name() == item.name())
                            .map(|&it| (of, field.name().to_owned(), it)),
                    );
                }
            }
        }
        Self {
            positions,
            lists,
            ..Self::default()
        }
    }

    fn position(&self, world: &World, entity: Entity) -> Option<(ValueType, Point)> {
        let found = self
            .positions
            .iter()
            .find_map(|&of| Some((of, of.position(world, entity)?)));
        found.filter(|it| it.1.iter().all(|it| it.is_finite()))
    }

    fn extend(&mut self, at: Point) {
        let [from, to] = self.map.extent.get_or_insert([at, at]);
        (*from, *to) = (
            [from[0].min(at[0]), from[1].min(at[1])],
            [to[0].max(at[0]), to[1].max(at[1])],
        );
    }

    /// Does one slice.
    pub fn advance(&mut self, world: &World, request: &MapRequest) -> Option<Map> {
        let cells = request.cells.map(|it| it.clamp(1, MAX_CELLS));
        self.occupied.resize(cells[0] * cells[1], false);
        let end = slot_count(world).min(self.next_slot + 2 * SLICE);
        for (_, entity) in (self.next_slot..end).filter_map(|slot| entity_in_slot(world, slot)) {
            self.add_lines(world, entity);
            let Some((_, at)) = self.position(world, entity) else {
                continue;
            };
            self.extend(at);
            self.map.count += 1;
            let share = [0, 1].map(|axis| {
                (at[axis] - request.from[axis]) / (request.to[axis] - request.from[axis])
            });
            if share.iter().all(|it| (0.0..1.0).contains(it)) {
                let [column, row] = [0, 1]
                    .map(|axis| ((share[axis] * cells[axis] as f64) as usize).min(cells[axis] - 1));
                self.occupied[row * cells[0] + column] = true;
                self.in_view
                    .extend((self.in_view.len() <= MAX_MARKS).then_some(entity));
            }
        }
        self.next_slot = end;
        (end == slot_count(world)).then(|| self.finish(world, request.selected.map(|it| it.0)))
    }

    fn add_lines(&mut self, world: &World, entity: Entity) {
        for nth in 0..self.lists.len() {
            if self.map.lines.len() < MAX_PARTS
                && let Ok(Some(json)) = self.lists[nth].0.to_json(world, entity)
                && let (component, field, of) = self.lists[nth].clone()
                && let Some(list) = Node::parse(&json)
                    .ok()
                    .and_then(|it| it.get(&field))
                    .filter(|it| it.spans().len() <= MAX_PARTS)
            {
                for (_, point) in list.children() {
                    let number = |key: &str| point.get(key)?.text().parse::<f64>().ok();
                    of.position_fields()
                        .and_then(|[x, y]| Some([number(x)?, number(y)?]))
                        .into_iter()
                        .for_each(|at| self.extend(at));
                }
                self.map.lines.push(Line {
                    label: Label::of(world, entity),
                    component: component.name(),
                    field,
                    of: of.name(),
                    json: list.text().to_owned(),
                });
            }
        }
    }

    fn finish(&mut self, world: &World, selected: Option<Entity>) -> Map {
        let (selected, mut map) = (
            selected.and_then(|it| self.placed_at(world, it)),
            take(&mut self.map),
        );
        if self.in_view.len() > MAX_MARKS {
            self.in_view.clear();
            let mut last = 0;
            let cells = self.occupied.iter().enumerate().filter(|it| *it.1);
            map.gaps = cells
                .map(|(nth, _)| nth - std::mem::replace(&mut last, nth))
                .collect();
        }
        self.in_view.retain(|&it| Some(it) != selected);
        let marks = self
            .in_view
            .iter()
            .copied()
            .chain(selected)
            .filter_map(|entity| {
                let (of, at) = self.position(world, entity)?;
                let components = |entity| {
                    world
                        .entity(entity)
                        .map(|it| it.components())
                        .unwrap_or_default()
                };
                // A part with no position of its own is where its nearest placed ancestor is.
                let parts = world
                    .descendants(entity)
                    .take(MAX_PARTS)
                    .filter(|&it| self.placed_at(world, it) == Some(entity));
                let radii = [entity].into_iter().chain(parts).flat_map(|part| {
                    Vec::from_iter(
                        components(part)
                            .iter()
                            .flat_map(|it| it.value_type().radii(world, part)),
                    )
                });
                let kind = world.prefab_of(entity).map_or_else(
                    || String::from_iter(components(entity).iter().map(|it| it.name())),
                    str::to_owned,
                );
                Some(Mark {
                    label: Label::of(world, entity),
                    at,
                    component: of.name(),
                    kind,
                    active: world.is_active_in_hierarchy(entity),
                    radii: radii.filter(|it| it.is_finite() && *it > 0.0).collect(),
                    is_selected: Some(entity) == selected,
                })
            });
        map.marks = marks.collect();
        map
    }

    fn placed_at(&self, world: &World, entity: Entity) -> Option<Entity> {
        let line = std::iter::successors(Some(entity), |&it| world.parent(it));
        line.take(MAX_PARTS)
            .find(|&it| self.position(world, it).is_some())
    }
}
