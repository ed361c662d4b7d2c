//! The lines of the entity tree, or of a search.
//!
//! The game's thread gathers handles, a slice in each poll. The server's sorts them and keeps the
//! list, of which a page then asks for the rows in view. The world changes meanwhile, so a row may
//! turn out to be dead.

use std::iter::successors;
use std::mem::take;

use ecs_core::reflect::{entity_in_slot, slot_count};
use ecs_core::{Entity, World};
use foldhash::HashMap;
use serde::Serialize;

use super::SLICE;
use super::id::{Id, Label};
use super::search::Search;

/// What a [`Scan`] has gathered.
#[derive(Default)]
pub(super) struct Found {
    /// The matches, or with no search the entities that have no parent, each with its age.
    top: Vec<(u32, Entity)>,
    /// Of the expanded entities.
    children: HashMap<Entity, Vec<Entity>>,
    /// Those that were expanded to reveal an entity.
    pub ancestors: Vec<Entity>,
}

pub(super) struct Scan {
    search: Search,
    reveal: Option<Entity>,
    /// The expanded entities whose children have yet to be listed.
    parents: Vec<Entity>,
    next_slot: usize,
    found: Found,
}

impl Scan {
    pub fn new(search: &str, expanded: Vec<Entity>, reveal: Option<Entity>) -> Self {
        let search = Search::new(search);
        let is_tree = search.words() == 0;
        Self {
            search,
            reveal: reveal.filter(|_| is_tree),
            parents: if is_tree { expanded } else { Vec::new() },
            next_slot: 0,
            found: Found::default(),
        }
    }

    /// Does one slice.
    pub fn advance(&mut self, world: &World) -> Option<Found> {
        if let Some(entity) = self.reveal.take() {
            let ancestors = successors(world.parent(entity), |&below| world.parent(below));
            self.found.ancestors = ancestors.take(SLICE).collect();
            self.parents.extend(&self.found.ancestors);
        }
        let is_done = self.gather_top(world) && self.gather_children(world);
        is_done.then(|| take(&mut self.found))
    }

    fn gather_top(&mut self, world: &World) -> bool {
        if self.next_slot == 0 {
            self.found.top.reserve(world.len());
        }
        let (slots, words) = (slot_count(world), self.search.words());
        let end = slots.min(self.next_slot + 2 * SLICE / (1 + words));
        let mut is_top = |entity| match words {
            0 => world.parent(entity).is_none(),
            _ => self.search.matches(world, entity),
        };
        let entities = (self.next_slot..end).filter_map(|slot| entity_in_slot(world, slot));
        (self.found.top).extend(entities.filter(|&(_, entity)| is_top(entity)));
        self.next_slot = end;
        end == slots
    }

    fn gather_children(&mut self, world: &World) -> bool {
        for _ in 0..SLICE {
            let Some(&parent) = self.parents.last() else {
                return true;
            };
            let children = self.found.children.entry(parent).or_default();
            // The child at which the last slice ended may have left since.
            let last = children.last().copied();
            if last.is_some_and(|last| world.parent(last) != Some(parent)) {
                children.pop();
                continue;
            }
            match last.map_or_else(
                || world.children(parent).next(),
                |it| world.next_sibling(it),
            ) {
                Some(child) => children.push(child),
                None => _ = self.parents.pop(),
            }
        }
        false
    }
}

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub entity: Entity,
    depth: u32,
}

impl Found {
    /// Those at the top in creation order, each followed by what is expanded below it.
    pub fn into_lines(mut self) -> Vec<Line> {
        self.top.sort_unstable();
        let top = self.top.iter().rev();
        let mut pending: Vec<Line> = top.map(|&(_, entity)| Line { entity, depth: 0 }).collect();
        let mut lines = Vec::with_capacity(pending.len());
        while let Some(line) = pending.pop() {
            lines.push(line);
            let children = self.children.remove(&line.entity).unwrap_or_default();
            let depth = line.depth + 1;
            pending.extend(children.iter().rev().map(|&entity| Line { entity, depth }));
        }
        lines
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row {
    #[serde(flatten)]
    label: Label,
    depth: u32,
    parent: Option<Id>,
    /// How much of its name is the path of that parent, in UTF-16 units.
    inherited: usize,
    has_children: bool,
    active: bool,
    /// Its first tags and components.
    summary: String,
}

impl Row {
    pub fn of(world: &World, Line { entity, depth }: Line) -> Self {
        let types = world
            .entity(entity)
            .map(|it| it.components())
            .unwrap_or_default();
        let names = types.iter().map(|component| component.name());
        let words: Vec<&str> = world
            .tags(entity)
            .take(2)
            .chain(names.take(4).map(|it| it as &str))
            .collect();
        let path = world.parent(entity).and_then(|it| world.name(it));
        let path = path.filter(|&it| {
            world
                .name(entity)
                .and_then(|name| name.strip_prefix(it))
                .is_some_and(|it| it.len() > 1 && it.starts_with('/'))
        });
        Self {
            label: Label::of(world, entity),
            depth,
            parent: world.parent(entity).map(Id),
            inherited: path.map_or(0, |it| it.encode_utf16().count() + 1),
            has_children: world.children(entity).next().is_some(),
            active: world.is_active_in_hierarchy(entity),
            summary: words.join(", "),
        }
    }
}

/// Where an entity is in a list.
pub(super) fn position(lines: &[Line], Id(entity): Id) -> Option<usize> {
    lines.iter().position(|line| line.entity == entity)
}
