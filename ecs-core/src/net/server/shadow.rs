//! All that is replicated, as of the last tick. It is the same for every client.
//!
//! The write log tells which values to compare. The entities are walked only in a tick in which any may have changed.

use std::sync::atomic::{AtomicU32, Ordering};

use foldhash::{HashMap, HashSet};

use super::column::Column;
use crate::entity::Entity;
use crate::json::WriteError;
use crate::net::NetError;
use crate::net::schema::replication;
use crate::net::wire::{put, put_text};
use crate::reflect::ValueType;
use crate::reflect::transient::TransientSearch;
use crate::storage::{ComponentType, ReaderId};
use crate::world::World;

/// One slot of the world.
#[derive(Clone, Default)]
pub(super) struct Node {
    /// `NONE` if it holds no replicated entity.
    pub entity: Entity,
    era: u64,
    /// The ticks in which it came, in which its head last changed, and in which it was last met.
    pub birth: u32,
    pub version: u32,
    met: u32,
    table: usize,
    /// Whether it had a name or a parent when it was last described.
    is_linked: bool,
    pub kinds: Vec<usize>,
    /// Those with hooks, each with the serial of its value, and a flag that turns with every replacement.
    hooked: Vec<(ComponentType, Option<u32>, bool)>,
    /// Its types, flags, name and tags, as a message has them.
    pub head: Vec<u8>,
}

pub(super) struct Shadow {
    pub tick: u32,
    observer: u32,
    pub columns: Vec<Column>,
    /// The column of each component, by its type's index.
    kinds: Vec<Option<usize>>,
    /// With their columns.
    pub readers: Vec<(usize, ComponentType, ReaderId)>,
    pub tags: Vec<String>,
    pub nodes: Vec<Node>,
    /// The replicated children of each replicated entity that has any, in order.
    pub families: Vec<(u32, Vec<u32>)>,
    /// The columns and slots of the values that refer to each entity.
    pub referrers: HashMap<Entity, HashSet<(usize, u32)>>,
    /// Whether the entities are all to be looked at again.
    pub is_stale: bool,
    /// What this tick has changed beside values: entities, and which resources there are.
    pub is_restructured: bool,
    pub has_other_resources: bool,
    /// The entities that the game has destroyed in this tick.
    pub destroyed: HashSet<Entity>,
    /// The first thing that could not be sent since the program last heard of one.
    pub error: Option<NetError>,
}

impl Shadow {
    pub fn new(world: &mut World) -> Self {
        static OBSERVERS: AtomicU32 = AtomicU32::new(1);
        world.serials.start();
        let types = ValueType::components()
            .into_iter()
            .chain(ValueType::resources());
        let (columns, mut kinds, mut readers) = (
            Vec::from_iter(types.filter_map(Column::new)),
            Vec::new(),
            Vec::new(),
        );
        for (nth, component) in columns
            .iter()
            .enumerate()
            .filter_map(|(nth, it)| Some((nth, it.of.component()?)))
        {
            kinds.resize(kinds.len().max(component.index() + 1), None);
            kinds[component.index()] = Some(nth);
            readers.push((
                nth,
                component,
                world.storage.ensure_store(component).log().open(),
            ));
        }
        Self {
            tick: 0,
            observer: OBSERVERS.fetch_add(1, Ordering::Relaxed),
            columns,
            kinds,
            readers,
            tags: Vec::new(),
            nodes: Vec::new(),
            families: Vec::new(),
            referrers: HashMap::default(),
            is_stale: true,
            is_restructured: false,
            has_other_resources: false,
            destroyed: HashSet::default(),
            error: None,
        }
    }

    fn kind(&self, component: ComponentType) -> Option<usize> {
        *self.kinds.get(component.index())?
    }

    /// The slot of a replicated entity.
    pub fn slot(&self, entity: Entity) -> Option<usize> {
        slot(&self.nodes, entity)
    }

    fn report(&mut self, world: &World, kind: usize, entity: Entity, error: WriteError) {
        let owner = world
            .name(entity)
            .map(|it| format!(" of {it:?}"))
            .unwrap_or_default();
        self.error.get_or_insert(NetError::Unsendable(format!(
            "{}{owner}: {error}",
            self.columns[kind].of
        )));
    }

    /// Whether a handle still means the entity that it did in the last tick.
    pub fn is_same(&self, world: &World, entity: Entity) -> bool {
        self.slot(entity)
            .is_some_and(|it| self.nodes[it].era == world.timeline.era_of(entity))
    }

    /// Goes on to the next tick. `has_jumped` tells of a rollback or a restore since the last.
    pub fn advance(&mut self, world: &mut World, has_jumped: bool) {
        self.destroyed.clear();
        self.tick = self
            .tick
            .checked_add(1)
            .expect("a server runs for fewer than 2^32 ticks");
        self.columns.iter_mut().for_each(|it| it.urgent.clear());
        let (observer, is_stale) = (self.observer, std::mem::take(&mut self.is_stale));
        let has_other_heads = is_stale
            | has_jumped
            | world.tags.has_changed_for(observer) & !self.tags.is_empty()
            | world.disabled.has_changed_for(observer)
            | world
                .storage
                .tables
                .have_sets_changed_for(observer, |it| self.kind(it).is_some());
        let has_other_links =
            world.names.has_changed_for(observer) | world.hierarchy.has_changed_for(observer);
        self.is_restructured = has_other_heads
            | world.serials.numbers.has_changed_for(observer)
            | has_other_links
            | world.storage.slots.has_changed_for(observer);
        if self.is_restructured {
            self.scan(world, has_other_heads, has_other_links);
        }
        if has_jumped {
            self.destroyed.clear();
        }
        (0..self.readers.len()).for_each(|nth| self.read_log(world, self.readers[nth]));
        self.read_resources(world);
        for (kind, column) in self.columns.iter_mut().enumerate() {
            for (slot, old) in column.retargeted.drain(..) {
                for target in old {
                    if self
                        .referrers
                        .get_mut(&target)
                        .is_some_and(|it| it.remove(&(kind, slot)) && it.is_empty())
                    {
                        self.referrers.remove(&target);
                    }
                }
                for &target in column.targets.get(&slot).into_iter().flatten() {
                    self.referrers
                        .entry(target)
                        .or_default()
                        .insert((kind, slot));
                }
            }
        }
    }

    fn scan(&mut self, world: &World, has_other_heads: bool, has_other_links: bool) {
        let (transient, mut head, mut parents) =
            (TransientSearch::all(world), Vec::new(), Vec::new());
        self.nodes.resize(
            self.nodes.len().max(world.storage.slots.count()),
            Node::default(),
        );
        for table in world.storage.tables.all() {
            let is_missed = |it: &&ComponentType| {
                self.kind(**it).is_none() && replication(it.value_type()).is_some()
            };
            if let Some(missed) = table
                .types()
                .iter()
                .find(is_missed)
                .filter(|_| !table.entities().is_empty())
            {
                let name = missed.value_type().type_name();
                self.error.get_or_insert(NetError::Unsendable(format!(
                    "{name}: register it before `Server::new`, under a name of its own"
                )));
            }
            if !table.types().iter().any(|&it| self.kind(it).is_some()) {
                continue;
            }
            for &entity in table
                .entities()
                .iter()
                .filter(|it| transient.is_empty() || !transient.contains(it))
            {
                let (slot, Some(location)) = (entity.index(), world.storage.slots.locate(entity))
                else {
                    continue;
                };
                if self.nodes[slot].met == self.tick {
                    continue;
                }
                if !self.is_same(world, entity) {
                    self.vacate(world, slot);
                    self.nodes[slot] = Node {
                        entity,
                        era: world.timeline.era_of(entity),
                        birth: self.tick,
                        table: usize::MAX,
                        ..Node::default()
                    };
                }
                let node = &mut self.nodes[slot];
                node.met = self.tick;
                if std::mem::replace(&mut node.table, location.table()) != location.table()
                    || has_other_heads
|| node.hooked.iter().any(|it| it.1 != serial(world, entity, it.0))
// Its parent may have begun or ceased to travel.
|| node.is_linked && !world.is_active_in_hierarchy(entity) || has_other_links && (node.is_linked || is_linked(world, entity))
                {
                    self.describe(world, entity, &mut head);
                }
                parents.extend(world.children(entity).next().map(|_| entity));
            }
        }
        for slot in 0..self.nodes.len() {
            if self.nodes[slot].met != self.tick && self.nodes[slot].entity != Entity::NONE {
                self.vacate(world, slot);
            }
        }
        let family = |parent: Entity| {
            (
                parent.index() as u32,
                world
                    .children(parent)
                    .filter_map(|it| Some(self.slot(it)? as u32))
                    .collect(),
            )
        };
        self.families = parents.into_iter().map(family).collect();
    }

    fn vacate(&mut self, world: &World, slot: usize) {
        let entity = self.nodes[slot].entity;
        self.destroyed
            .extend((!world.is_member(entity)).then_some(entity));
        std::mem::take(&mut self.nodes[slot])
            .kinds
            .into_iter()
            .for_each(|it| self.columns[it].remove(slot));
    }

    /// Brings an entity's head and its set of values up to date.
    fn describe(&mut self, world: &World, entity: Entity, head: &mut Vec<u8>) {
        let mut hooked = Vec::new();
        let (slot, mut kinds) = (entity.index(), smallvec::SmallVec::<[usize; 8]>::new());
        for &component in world
            .entity(entity)
            .map(|it| it.components())
            .unwrap_or_default()
            .iter()
        {
            let Some(kind) = self.kind(component) else {
                continue;
            };
            if component.info().hooks.is_some() {
                let (now, old) = (
                    serial(world, entity, component),
                    self.nodes[slot].hooked.iter().find(|it| it.0 == component),
                );
                let is_replaced = old.is_some_and(|it| it.1 != now);
                hooked.push((component, now, old.is_some_and(|it| it.2 != is_replaced)));
                if is_replaced {
                    self.columns[kind].remove(slot);
                }
            }
            match if self.columns[kind].has(slot) {
                Ok(())
            } else {
                self.columns[kind].add(world, entity, slot)
            } {
                Ok(()) => kinds.push(kind),
                Err(error) => {
                    self.report(world, kind, entity, error);
                    self.is_stale = true;
                }
            }
        }
        kinds.sort_unstable();
        head.clear();
        put(head, kinds.len() as u64);
        for &kind in &kinds {
            let of = self.columns[kind].of;
            let is_turned = hooked.iter().any(|it| it.2 && Some(it.0) == of.component());
            put(
                head,
                (kind as u64) << 2
                    | u64::from(is_turned) << 1
                    | u64::from(of.is_enabled(world, entity)),
            );
        }
        let travels = |it| {
            world
                .entity(it)
                .is_some_and(|it| it.components().iter().any(|&it| self.kind(it).is_some()))
        };
        // Without its parent, a client could not tell that it is inactive through that.
        let is_active = world.is_active_in_hierarchy(entity)
            || world.is_active(entity) && world.parent(entity).is_some_and(travels);
        let (name, tags) = (world.name(entity), || {
            self.tags.iter().filter(|it| world.has_tag(entity, it))
        });
        put(
            head,
            (tags().count() as u64) << 2 | u64::from(name.is_some()) << 1 | u64::from(is_active),
        );
        name.into_iter()
            .chain(tags().map(|it| &**it))
            .for_each(|it| put_text(head, it));
        let node = &mut self.nodes[slot];
        (node.is_linked, node.hooked) = (is_linked(world, entity), hooked);
        if node.head != *head {
            node.kinds
                .iter()
                .filter(|it| !kinds.contains(it))
                .for_each(|&it| self.columns[it].remove(slot));
            (node.head, node.kinds, node.version) = (head.clone(), kinds.to_vec(), self.tick);
        }
    }

    fn read_log(
        &mut self,
        world: &mut World,
        (kind, component, reader): (usize, ComponentType, ReaderId),
    ) {
        let mut marks = std::mem::take(world.storage.ensure_store(component).log().read(reader));
        for (table, entities, rows) in marks.tables(&world.storage.tables, component.index()) {
            let (whole, some) = (
                rows.some().is_none().then_some(0..entities.len()),
                rows.some().unwrap_or_default().iter(),
            );
            let some = some
                .map(|&it| it as usize)
                .filter(|&it| it < entities.len())
                .map(|it| it..it + 1);
            for rows in whole.into_iter().chain(some).filter(|it| !it.is_empty()) {
                let nodes = &self.nodes;
                let taken = self.columns[kind].take_in(
                    world,
                    (table, rows.start),
                    &entities[rows.clone()],
                    |it| slot(nodes, it),
                    Some(self.tick),
                );
                taken.unwrap_or_else(|error| {
                    self.report(
                        world,
                        kind,
                        if rows.len() == 1 {
                            entities[rows.start]
                        } else {
                            Entity::NONE
                        },
                        error,
                    )
                });
            }
        }
        // Its room is used again.
        marks.clear();
        *world.storage.ensure_store(component).log().read(reader) = marks;
    }

    /// No log tells when one is written, so each is compared.
    fn read_resources(&mut self, world: &World) {
        self.has_other_resources = false;
        for kind in 0..self.columns.len() {
            let column = &mut self.columns[kind];
            let had = column.has(0);
            let taken = match (
                column
                    .schema
                    .is_resource
                    .then(|| column.of.is_in(world, Entity::NONE)),
                had,
            ) {
                (None, _) => continue,
                (Some(true), true) => {
                    column.take_in(world, (0, 0), &[Entity::NONE], |_| Some(0), Some(self.tick))
                }
                (Some(true), false) => column.add(world, Entity::NONE, 0),
                (Some(false), _) => {
                    column.remove(0);
                    Ok(())
                }
            };
            self.has_other_resources |= had != column.has(0);
            taken.unwrap_or_else(|error| self.report(world, kind, Entity::NONE, error));
        }
    }
}

#[inline]
fn slot(nodes: &[Node], entity: Entity) -> Option<usize> {
    (nodes.get(entity.index())?.entity == entity).then(|| entity.index())
}

fn is_linked(world: &World, entity: Entity) -> bool {
    world.name(entity).is_some() || world.parent(entity).is_some()
}

fn serial(world: &World, entity: Entity, component: ComponentType) -> Option<u32> {
    world.serials.get((entity, Some(component)))
}
