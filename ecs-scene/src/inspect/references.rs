//! References between entities, which must outlast a destroy and its undo.
//!
//! A handle that has died stays dead, so an entity comes back with a new one. What held the old one
//! is then given the new.

use std::iter::successors;
use std::mem::take;

use ecs_core::__private::editor;
use ecs_core::schema::Shape;
use ecs_core::{ComponentType, Entity, World};
use foldhash::{HashMap, HashSet};

use super::SLICE;
use super::target::Target;

/// Writing a value as JSON takes about as long as looking at this many entities.
const COST_OF_A_VALUE: usize = 8;

/// Each entity that a value refers to.
pub(super) fn handles_in(json: &str) -> impl Iterator<Item = Entity> {
    json.split(editor::HANDLE_START).skip(1).filter_map(|rest| {
        let (handle, _) = rest.split_once('"')?;
        editor::parse_handle(handle)
    })
}

/// For each entity that was destroyed and brought back, the handle that it then got.
#[derive(Default)]
pub(super) struct Successors(HashMap<Entity, Entity>);

impl Successors {
    pub fn record(&mut self, old: impl Iterator<Item = Entity>, new: &[Entity]) {
        self.0.extend(old.zip(new.iter().copied()));
        // After a rollback a handle can be issued again, which must not close a circle.
        new.iter().for_each(|entity| _ = self.0.remove(entity));
    }

    /// A handle that a rollback has brought back to life stands for itself.
    pub fn latest(&self, world: &World, entity: Entity) -> Entity {
        let next = |old: &Entity| self.0.get(old).copied().filter(|_| !world.is_alive(*old));
        successors(Some(entity), next).last().unwrap_or(entity)
    }

    /// `json` with the latest handle of each entity.
    pub fn update(&self, world: &World, json: &str) -> String {
        let parts = json.split_inclusive(editor::HANDLE_START).enumerate();
        let update = |(nth, part): (usize, &str)| {
            let (handle, rest) = part.split_once('"').filter(|_| nth > 0)?;
            Some(format!(
                "{}\"{rest}",
                self.latest(world, editor::parse_handle(handle)?)
            ))
        };
        parts
            .map(|part| update(part).unwrap_or_else(|| part.1.to_owned()))
            .collect()
    }
}

/// A search, a slice in each poll, for the values that refer to any of some entities.
pub(super) struct ReferrerScan {
    subjects: HashSet<Entity>,
    /// Whether each type met so far has room for a reference.
    may_refer: HashMap<ComponentType, bool>,
    next_slot: usize,
    found: Vec<Target>,
}

impl ReferrerScan {
    pub fn new(subjects: HashSet<Entity>) -> Self {
        Self {
            subjects,
            may_refer: HashMap::default(),
            next_slot: 0,
            found: Vec::new(),
        }
    }

    /// Does one slice.
    pub fn advance(&mut self, world: &World) -> Option<Vec<Target>> {
        if self.subjects.is_empty() {
            return Some(Vec::new());
        }
        let mut cost = 0;
        while self.next_slot < editor::slot_count(world) {
            if cost >= 2 * SLICE {
                return None;
            }
            cost += 1;
            if let Some((_, entity)) = editor::entity_in(world, self.next_slot) {
                for &component in world.entity(entity).map_or(&[][..], |it| it.components()) {
                    let may_refer = || may_refer(component.schema().shape());
                    if *self.may_refer.entry(component).or_insert_with(may_refer) {
                        cost += COST_OF_A_VALUE;
                        self.examine(world, Target::Component(entity, component));
                    }
                }
            }
            self.next_slot += 1;
        }
        Target::resources().for_each(|resource| self.examine(world, resource));
        Some(take(&mut self.found))
    }

    fn examine(&mut self, world: &World, target: Target) {
        if let Ok(Some(json)) = target.try_read(world)
            && handles_in(&json).any(|entity| self.subjects.contains(&entity))
        {
            self.found.push(target);
        }
    }
}

fn may_refer(shape: &Shape) -> bool {
    match shape {
        Shape::Null | Shape::Bool | Shape::Integer { .. } | Shape::Float | Shape::String => false,
        Shape::Recursive(_) => false,
        Shape::Option(item) | Shape::List(item) => may_refer(item),
        Shape::Map { key, value, .. } => may_refer(key) || may_refer(value),
        Shape::Tuple(fields) => fields.iter().any(|field| may_refer(field.shape())),
        Shape::Record(record) => record.fields().iter().any(|field| may_refer(field.shape())),
        Shape::Enum(choice) => choice
            .variants()
            .iter()
            .filter_map(|it| it.data())
            .any(may_refer),
        _ => true,
    }
}
