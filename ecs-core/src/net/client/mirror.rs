//! What a client knows of the server's entities, and changes to their values.

use std::sync::Arc;

use foldhash::HashMap;

use super::types::{Span, Type, Unpacked};
use crate::entity::Entity;
use crate::json::Resolve;
use crate::net::json::Numbered;
use crate::net::wire::{Cursor, PieceHead};
use crate::net::{BLOCK, NetError, Result, bad, bits};
use crate::storage::BoxedValue;
use crate::world::World;

/// All of an entity but its values.
#[derive(Default)]
pub(super) struct Head {
    /// The slots of its parent and of the sibling before it.
    pub parent: Option<u32>,
    pub previous: Option<u32>,
    /// In order, each with whether it is enabled.
    pub kinds: Vec<(usize, bool)>,
    /// Those whose flag is set that turns when a value is replaced.
    pub turned: Vec<usize>,
    pub is_active: bool,
    pub name: Option<String>,
    pub tags: Vec<String>,
}

impl Head {
    pub fn has(&self, kind: usize) -> bool {
        self.kinds.binary_search_by_key(&kind, |it| it.0).is_ok()
    }
}

/// One type in one block.
#[derive(Default)]
pub(super) struct Page {
    /// 0 where there is no value.
    ticks: [u32; BLOCK],
    entities: [Entity; BLOCK],
}

#[derive(Default)]
pub(super) struct Mirror {
    pub types: Vec<Type>,
    /// That of the last reliable bytes, or 0 before the first.
    pub tick: u32,
    /// By the server's slot.
    pub entities: HashMap<u32, (Entity, Arc<Head>)>,
    pub slots: HashMap<Entity, u32>,
    /// By type and block: the tick that each value is from.
    pages: HashMap<(usize, u32), Box<Page>>,
    /// Kept for their room.
    unpacked: Unpacked,
    changes: Vec<Change>,
}

/// Fields of a value that the world has.
pub(super) struct Change {
    pub kind: usize,
    pub slot: u32,
    pub entity: Entity,
    pub span: Span,
    /// The whole new value, if it has come through JSON.
    pub value: Option<BoxedValue>,
}

impl Change {
    #[inline(always)]
    pub fn new(
        world: &World,
        (kind, of): (usize, &Type),
        (slot, entity): (u32, Entity),
        (unpacked, span): (&Unpacked, Span),
        names: &dyn Resolve,
    ) -> Result<Self> {
        if world.is_absent(entity) {
            return Err(NetError::StreamedOut);
        }
        let mut value = None;
        if let Some(local) = of.local.as_ref().filter(|it| !it.is_direct)
            && let Some(live) = local.of.to_json(world, entity).map_err(bad)?
        {
            of.build(
                local,
                (unpacked, &span),
                &live,
                names,
                &mut **value.insert((local.of.0.new_buffer)()),
            )?;
        }
        Ok(Self {
            kind,
            slot,
            entity,
            span,
            value,
        })
    }

    #[inline]
    pub fn apply(self, world: &mut World, types: &[Type], unpacked: &Unpacked) {
        match (&types[self.kind].local, self.value) {
            _ if unpacked.indices(&self.span).is_empty() => {}
            (Some(local), _) if local.is_direct => {
                (local.info.read)(world, self.entity, &mut unpacked.fields(&self.span))
            }
            (Some(local), Some(mut value)) => (local.info.take)(
                world,
                self.entity,
                &mut *value,
                unpacked.indices(&self.span),
            ),
            _ => {}
        }
    }
}

impl Mirror {
    /// Whether the server has given a slot a value of this type.
    pub fn has(&self, kind: usize, slot: u32) -> bool {
        self.pages
            .get(&(kind, slot / BLOCK as u32))
            .is_some_and(|it| it.ticks[slot as usize % BLOCK] > 0)
    }

    /// With the tick 0 it has none.
    pub fn note(&mut self, kind: usize, slot: u32, entity: Entity, tick: u32) {
        let (key, nth) = ((kind, slot / BLOCK as u32), slot as usize % BLOCK);
        let page = self.pages.entry(key).or_default();
        (page.ticks[nth], page.entities[nth]) = (tick, entity);
        if tick == 0 && page.ticks == [0; BLOCK] {
            self.pages.remove(&key);
        }
    }

    /// Reads the pieces of an unreliable message, and applies those fields that are newer than the world's. Without
    /// `applies` it only checks them.
    pub fn update(
        &mut self,
        world: &mut World,
        tick: u32,
        mut from: Cursor,
        applies: bool,
    ) -> Result {
        let Self {
            unpacked, changes, ..
        } = self;
        let (entity, names) = (
            |_| Err(bad("an unreliable message has a reference")),
            Numbered(&|_| None, true),
        );
        unpacked.clear();
        changes.clear();
        while !from.0.is_empty() {
            let head = PieceHead::read(&mut from, self.types.len())?;
            let (of, page) = (
                &self.types[head.kind],
                self.pages.get(&(head.kind, head.block)).filter(|_| applies),
            );
            for nth in bits(head.slots.into()) {
                let fields = head.fields.map_or_else(|| from.number(), Ok)?;
                let span = of.unpack(&mut from, fields, false, &entity, unpacked)?;
                if let Some(page) = page.filter(|it| (1..tick).contains(&it.ticks[nth])) {
                    let slot = head.block * BLOCK as u32 + nth as u32;
                    changes.push(Change::new(
                        world,
                        (head.kind, of),
                        (slot, page.entities[nth]),
                        (unpacked, span),
                        &names,
                    )?);
                }
            }
        }
        for run in changes
            .chunk_by(|a, b| (a.kind, a.slot as usize / BLOCK) == (b.kind, b.slot as usize / BLOCK))
        {
            if let Some(page) = self
                .pages
                .get_mut(&(run[0].kind, run[0].slot / BLOCK as u32))
            {
                run.iter()
                    .for_each(|it| page.ticks[it.slot as usize % BLOCK] = tick);
            }
        }
        world.holding_queue(|world| {
            changes
                .drain(..)
                .for_each(|it| it.apply(world, &self.types, unpacked))
        });
        world.flush();
        Ok(())
    }
}
