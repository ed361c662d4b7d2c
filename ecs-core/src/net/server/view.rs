//! The entities that a client has, and the reliable bytes of one tick. Clients that see everything share one view.

use super::shadow::Shadow;
use super::visibility::Outgoing;
use crate::entity::Entity;
use crate::net::BLOCK;
use crate::net::json::numbered;
use crate::net::packing::pack;
use crate::net::schema::TypeSchema;
use crate::net::wire::{put, put_text};

#[derive(Clone, Copy, Default)]
struct Shown {
    /// `NONE` if the client has nothing in this slot.
    entity: Entity,
    birth: u32,
    version: u32,
    /// The tick in which the client got it.
    since: u32,
    /// Its parent and the sibling before it, each as its slot plus one, or 0.
    links: [u32; 2],
}

#[derive(Clone, Default)]
pub(super) struct View {
    shown: Vec<Shown>,
    /// By block, the slots that the client has.
    pub masks: Vec<u32>,
    has_begun: bool,
}

#[derive(Default)]
struct Difference {
    gone: Vec<(u32, Entity)>,
    /// The slots whose heads are to be sent.
    heads: Vec<u32>,
    /// Columns, slots and fields.
    values: Vec<(usize, u32, u64)>,
}

impl View {
    /// The entity that a client meant by a slot, if it had all up to this tick.
    pub fn entity(&self, slot: u64, tick: u32) -> Option<Entity> {
        let shown = self.shown.get(usize::try_from(slot).ok()?)?;
        (shown.entity != Entity::NONE && shown.since <= tick).then_some(shown.entity)
    }

    fn number(&self, entity: Entity) -> u64 {
        let is_shown = entity != Entity::NONE
            && self
                .shown
                .get(entity.index())
                .is_some_and(|it| it.entity == entity);
        if is_shown {
            entity.index() as u64 + 1
        } else {
            0
        }
    }

    /// Brings it to the shadow's tick, and returns what the client must be told, if anything. `sees` is present
    /// if the entities or their visibility may have changed.
    pub fn advance(
        &mut self,
        shadow: &Shadow,
        sees: Option<&dyn Fn(usize) -> bool>,
        events: &mut dyn Iterator<Item = &Outgoing>,
    ) -> Vec<u8> {
        let (mut difference, is_first) = (
            Difference::default(),
            !std::mem::replace(&mut self.has_begun, true),
        );
        if let Some(sees) = sees {
            self.restructure(shadow, sees, &mut difference);
        }
        for (kind, column) in shadow.columns.iter().enumerate() {
            let is_shown = |slot: u32| {
                column.schema.is_resource
                    || self
                        .shown
                        .get(slot as usize)
                        .is_some_and(|it| it.entity != Entity::NONE)
            };
            let first = (is_first && column.schema.is_resource && column.has(0))
                .then(|| (0, column.schema.all_fields()));
            let urgent = column
                .urgent
                .iter()
                .copied()
                .chain(first)
                .filter(|it| is_shown(it.0));
            difference
                .values
                .extend(urgent.map(|(slot, fields)| (kind, slot, fields)));
        }
        // An entity that has just died is still there for an event: its number is odd.
        let number = |entity: Entity| match difference
            .gone
            .binary_search(&(entity.index() as u32, entity))
        {
            Ok(_) if shadow.slot(entity).is_none() => 2 * entity.index() as u64 + 2,
            _ => (2 * self.number(entity)).saturating_sub(1),
        };
        let events = events.filter(|it| it.entities.iter().all(|&it| number(it) > 0));
        let events =
            Vec::from_iter(events.map(|it| (&*it.name, numbered(&it.json, &it.entities, &number))));
        let has_resources = is_first || shadow.has_other_resources;
        let mut out = Vec::new();
        if has_resources
            || difference.gone.len()
                + difference.heads.len()
                + difference.values.len()
                + events.len()
                > 0
        {
            put(&mut out, shadow.tick.into());
            out.push(u8::from(is_first) | u8::from(has_resources) << 1);
            if is_first {
                TypeSchema::write_all(shadow.columns.iter().map(|it| &it.schema), &mut out);
            }
            if has_resources {
                out.extend(
                    shadow
                        .columns
                        .iter()
                        .filter(|it| it.schema.is_resource)
                        .map(|it| u8::from(it.has(0))),
                );
            }
            self.write(shadow, difference, &mut out);
            put(&mut out, events.len() as u64);
            events
                .iter()
                .flat_map(|it| [it.0, &it.1])
                .for_each(|it| put_text(&mut out, it));
        }
        out
    }

    fn restructure(
        &mut self,
        shadow: &Shadow,
        sees: &dyn Fn(usize) -> bool,
        difference: &mut Difference,
    ) {
        let mut links = vec![
            [0; 2];
            if shadow.families.is_empty() {
                0
            } else {
                shadow.nodes.len()
            }
        ];
        for (parent, children) in shadow.families.iter().filter(|it| sees(it.0 as usize)) {
            let mut previous = 0;
            for &child in children.iter().filter(|&&it| sees(it as usize)) {
                links[child as usize] = [parent + 1, std::mem::replace(&mut previous, child + 1)];
            }
        }
        self.shown.resize(shadow.nodes.len(), Shown::default());
        self.masks.resize(shadow.nodes.len().div_ceil(BLOCK), 0);
        let mut toggled = Vec::new();
        for (slot, (shown, node)) in (0_u32..).zip(self.shown.iter_mut().zip(&shadow.nodes)) {
            let is_visible = node.entity != Entity::NONE && sees(slot as usize);
            let (mask, bit) = (
                &mut self.masks[slot as usize / BLOCK],
                1 << (slot as usize % BLOCK),
            );
            if shown.entity != Entity::NONE && (!is_visible || shown.birth != node.birth) {
                difference.gone.push((slot, shown.entity));
                toggled.push(std::mem::take(shown).entity);
                *mask &= !bit;
            }
            if !is_visible {
                continue;
            }
            let links = links.get(slot as usize).copied().unwrap_or_default();
            if shown.entity == Entity::NONE {
                *shown = Shown {
                    entity: node.entity,
                    birth: node.birth,
                    since: shadow.tick,
                    ..Shown::default()
                };
                *mask |= bit;
                toggled.push(node.entity);
                difference.values.extend(
                    node.kinds
                        .iter()
                        .map(|&it| (it, slot, shadow.columns[it].schema.all_fields())),
                );
            }
            if (shown.version, shown.links) != (node.version, links) {
                (shown.version, shown.links) = (node.version, links);
                difference.heads.push(slot);
            }
        }
        // A slot that another entity has taken keeps its number, and its children must still be told.
        let is_renewed =
            |number: u32| number > 0 && self.shown[number as usize - 1].since == shadow.tick;
        let orphans = shadow
            .families
            .iter()
            .filter(|it| is_renewed(it.0 + 1))
            .flat_map(|it| &it.1);
        difference
            .heads
            .extend(orphans.filter(|&&it| self.shown[it as usize].entity != Entity::NONE));
        for &(kind, slot) in toggled
            .iter()
            .filter(|_| !shadow.referrers.is_empty())
            .filter_map(|it| shadow.referrers.get(it))
            .flatten()
        {
            let column = &shadow.columns[kind];
            if column.schema.is_resource || self.shown[slot as usize].entity != Entity::NONE {
                difference.values.push((
                    kind,
                    slot,
                    column.referring | column.since(slot as usize, 0),
                ));
            }
        }
    }

    fn write(
        &self,
        shadow: &Shadow,
        Difference {
            gone,
            mut heads,
            mut values,
        }: Difference,
        out: &mut Vec<u8>,
    ) {
        let mut next = 0;
        put(out, gone.len() as u64);
        for (slot, entity) in gone {
            let gap = slot - std::mem::replace(&mut next, slot + 1);
            put(
                out,
                u64::from(gap) << 1 | u64::from(shadow.destroyed.contains(&entity)),
            );
        }

        heads.sort_unstable();
        heads.dedup();
        let head = |slot: u32| {
            (
                self.shown[slot as usize].links,
                &shadow.nodes[slot as usize].head,
            )
        };
        let (runs, mut next) = (
            Vec::from_iter(heads.chunk_by(|&a, &b| a + 1 == b && head(a) == head(b))),
            0,
        );
        put(out, runs.len() as u64);
        for run in runs {
            let (([parent, previous], head), count) = (head(run[0]), run.len() as u32);
            let gap = run[0] - std::mem::replace(&mut next, run[0] + count);
            [gap, count, parent]
                .into_iter()
                .chain((parent > 0).then_some(previous))
                .for_each(|it| put(out, it.into()));
            out.extend_from_slice(head);
        }

        values.sort_by_key(|it| (it.0, it.1));
        values.dedup_by(|later, first| {
            ((later.0, later.1) == (first.0, first.1))
                .then(|| first.2 |= later.2)
                .is_some()
        });
        let blocks = Vec::from_iter(
            values.chunk_by(|a, b| (a.0, a.1 as usize / BLOCK) == (b.0, b.1 as usize / BLOCK)),
        );
        put(out, blocks.len() as u64);
        let mut piece = Vec::new();
        for block in blocks {
            let values = Vec::from_iter(block.iter().map(|it| (it.1, it.2)));
            let column = &shadow.columns[block[0].0];
            piece.clear();
            column.write_pieces(
                block[0].0,
                &values,
                usize::MAX,
                &|it| self.number(it),
                &mut piece,
                &mut |_| {},
            );
            pack(&piece, &column.schema, out);
        }
    }
}
