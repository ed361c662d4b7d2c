//! Reading the reliable bytes of one tick. All that can fail is done here, and nothing changes yet.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::mirror::{Change, Head, Mirror};
use super::types::{Span, Type, Unpacked};
use crate::entity::Entity;
use crate::net::json::Numbered;
use crate::net::packing::unpack;
use crate::net::schema::TypeSchema;
use crate::net::wire::{Cursor, PieceHead};
use crate::net::{BLOCK, NetError, Result, bad, bits, tamed};
use crate::reflect::DynamicValue;
use crate::reflect::events::{BoxedEvent, RemoteEvent};
use crate::world::{Annotations, EntityBatch, World};

/// The most entities that one tick may bring or change.
const MAX_HEADS: usize = 1 << 22;

/// An entity that comes, or whose head changes.
pub(super) struct Entry {
    pub slot: u32,
    pub entity: Entity,
    pub head: Arc<Head>,
    pub old: Option<Arc<Head>>,
}

impl Entry {
    /// Whether its value of one of its types is a new one.
    pub fn gains(&self, kind: usize) -> bool {
        let is_turned = |head: &Head| head.turned.binary_search(&kind).is_ok();
        self.old
            .as_ref()
            .is_none_or(|old| !old.has(kind) || is_turned(old) != is_turned(&self.head))
    }
}

#[derive(Default)]
pub(super) struct Tick {
    pub number: u32,
    /// Present in the first.
    pub types: Option<Vec<Type>>,
    pub lost_resources: Vec<usize>,
    pub gone: Vec<u32>,
    /// For each of those, whether it was destroyed and has not just gone out of sight.
    pub is_destroyed: Vec<bool>,
    /// By slot.
    pub entries: Vec<Entry>,
    /// The old ones among those that have another parent, ancestors first.
    pub moved: Vec<usize>,
    /// The new ones, in the same order.
    pub batch: EntityBatch,
    /// Every value in the message: its type, its slot and its entity.
    pub values: Vec<(usize, u32, Entity)>,
    /// Those that an old entity or the resources gain.
    pub added: Vec<(Entity, DynamicValue)>,
    pub changes: Vec<Change>,
    pub unpacked: Unpacked,
    pub events: Vec<(&'static RemoteEvent, BoxedEvent)>,
}

impl Head {
    fn read(from: &mut Cursor, types: &[Type]) -> Result<Self> {
        let parent = from.u32()?.checked_sub(1);
        let previous = parent
            .map(|_| from.u32())
            .transpose()?
            .and_then(|it| it.checked_sub(1));
        let numbers: Vec<_> = (0..from.length()?)
            .map(|_| from.below(4 * types.len()))
            .collect::<Result<_>>()?;
        let kinds = Vec::from_iter(numbers.iter().map(|it| (it >> 2, it & 1 == 1)));
        if !kinds.is_sorted_by(|a, b| a.0 < b.0)
            || kinds.iter().any(|it| types[it.0].theirs.is_resource)
        {
            return Err(bad("an entity has a type twice, or has a resource"));
        }
        let flags = from.number()?;
        let name = (flags & 2 != 0)
            .then(|| from.text().map(str::to_owned))
            .transpose()?;
        let tags = (0..flags >> 2)
            .map(|_| from.text().map(str::to_owned))
            .collect::<Result<_>>()?;
        Ok(Self {
            parent,
            previous,
            kinds,
            turned: numbers
                .iter()
                .filter(|&it| it & 2 != 0)
                .map(|it| it >> 2)
                .collect(),
            is_active: flags & 1 != 0,
            name,
            tags,
        })
    }
}

/// The entities as they will be after the tick.
struct After<'a> {
    mirror: &'a Mirror,
    gone: &'a [u32],
    entries: &'a [Entry],
}

impl After<'_> {
    fn entry(&self, slot: u32) -> Option<usize> {
        // In a join they mostly follow one another.
        let guess = slot.wrapping_sub(self.entries.first()?.slot) as usize;
        self.entries
            .get(guess)
            .filter(|it| it.slot == slot)
            .map(|_| guess)
            .or_else(|| self.entries.binary_search_by_key(&slot, |it| it.slot).ok())
    }

    fn get(&self, slot: u32) -> Result<(Entity, &Head)> {
        let old = || {
            self.mirror
                .entities
                .get(&slot)
                .filter(|_| self.gone.binary_search(&slot).is_err())
                .map(|it| (it.0, &*it.1))
        };
        let found = self
            .entry(slot)
            .map(|it| (self.entries[it].entity, &*self.entries[it].head))
            .or_else(old);
        found.ok_or_else(|| bad("it is about an entity that the client has not been given"))
    }

    /// The entries that get another parent, ancestors first.
    fn moved(&self) -> Result<Vec<usize>> {
        let (mut depths, mut moved) = (HashMap::<u32, usize>::default(), Vec::new());
        for (nth, entry) in self
            .entries
            .iter()
            .enumerate()
            .filter(|it| it.1.old.is_some() || it.1.head.parent.is_some())
        {
            let (mut line, mut seen, mut next) = (Vec::new(), HashSet::default(), Some(entry.slot));
            while let Some(slot) = next.filter(|it| !depths.contains_key(it)) {
                if !seen.insert(slot) {
                    return Err(bad("its parents form a cycle"));
                }
                line.push(slot);
                next = self.get(slot)?.1.parent;
            }
            let above = next.map_or(0, |it| depths[&it]);
            depths.extend(line.into_iter().rev().zip(above + 1..));
            let is_new = |slot: u32| {
                self.entry(slot)
                    .is_some_and(|it| self.entries[it].old.is_none())
            };
            if entry.old.as_ref().is_some_and(|old| {
                old.parent != entry.head.parent || old.parent.is_some_and(is_new)
            }) {
                moved.push(nth);
            }
        }
        moved.sort_by_key(|&it| depths[&self.entries[it].slot]);
        Ok(moved)
    }
}

impl Tick {
    pub fn read(mirror: &Mirror, world: &World, mut from: Cursor) -> Result<Self> {
        let mut tick = Self {
            number: from.u32()?,
            ..Self::default()
        };
        let flags = from.below(4)?;
        if tick.number <= mirror.tick || (flags & 1 == 1) != (mirror.tick == 0) {
            return Err(bad("it is out of order; a reliable channel must keep it"));
        }
        let first: Option<Vec<_>> = (flags & 1 == 1)
            .then(|| {
                TypeSchema::read_all(&mut from)?
                    .into_iter()
                    .map(Type::new)
                    .collect()
            })
            .transpose()?;
        let (types, mut seen) = (
            first.as_deref().unwrap_or(&mirror.types),
            HashSet::default(),
        );
        if let Some(twice) = first
            .iter()
            .flatten()
            .filter_map(|it| it.local.as_ref())
            .find(|it| !seen.insert(it.of))
        {
            return Err(NetError::Mismatch {
                name: twice.of.name().to_owned(),
                why: "two of the server's types have its names".to_owned(),
            });
        }
        let mut resources = Vec::new();
        for kind in (0..types.len()).filter(|&it| types[it].theirs.is_resource) {
            let (had, has) = (
                mirror.has(kind, 0),
                if flags & 2 != 0 {
                    from.flag()?
                } else {
                    mirror.has(kind, 0)
                },
            );
            tick.lost_resources.extend((had && !has).then_some(kind));
            resources.extend(has.then_some(kind));
        }
        tick.read_entities(mirror, world, types, &mut from)?;
        let (gone, entries) = (
            std::mem::take(&mut tick.gone),
            std::mem::take(&mut tick.entries),
        );
        let after = After {
            mirror,
            gone: &gone,
            entries: &entries,
        };
        tick.moved = after.moved()?;
        tick.read_values(&after, world, types, &resources, &mut from)?;
        for _ in 0..from.length()? {
            let (name, json) = (from.text()?, from.text()?);
            let mut all = RemoteEvent::all().filter(|it| it.to_clients);
            let Some((event, nth)) =
                all.find_map(|it| Some((it, it.names.iter().position(|it| *it == name)?)))
            else {
                continue;
            };
            let find = |number: u64| match (u32::try_from(number / 2).ok()?, number % 2) {
                (slot, 0) => after.get(slot).ok().map(|it| it.0),
                (slot, _) => mirror.entities.get(&slot).map(|it| it.0),
            };
            let read = (event.read)(nth, json, &Numbered(&find, false));
            tick.events.push((
                event,
                read.map_err(|it| NetError::Mismatch {
                    name: tamed(name),
                    why: tamed(&it.to_string()),
                })?,
            ));
        }
        from.end().map(|()| Self {
            types: first,
            gone,
            entries,
            ..tick
        })
    }

    fn read_entities(
        &mut self,
        mirror: &Mirror,
        world: &World,
        types: &[Type],
        from: &mut Cursor,
    ) -> Result {
        let step = |slot: u32, by: u32| {
            slot.checked_add(by)
                .filter(|&it| it < u32::MAX - BLOCK as u32)
                .ok_or_else(|| bad("a slot is out of range"))
        };
        let mut next = 0;
        for _ in 0..from.length()? {
            let number = from.number()?;
            let slot = step(next, (number >> 1).try_into().unwrap_or(u32::MAX))?;
            self.is_destroyed.push(number & 1 == 1);
            mirror
                .entities
                .get(&slot)
                .ok_or_else(|| bad("it removes an entity that the client has not been given"))?;
            self.gone.push(slot);
            next = slot + 1;
        }
        let (mut next, mut new, mut cost) = (0, 0, 0_usize);
        // Each value of a new entity takes a bit, and a run that is about old ones is no larger than the mirror.
        let budget = (8 * from.0.len() + mirror.entities.len())
            .saturating_mul(64)
            .max(1 << 16);
        for _ in 0..from.length()? {
            let (first, count, head) = (
                step(next, from.u32()?)?,
                from.u32()?,
                Arc::new(Head::read(from, types)?),
            );
            next = step(first, count)?;
            cost = cost.saturating_add((count as usize).saturating_mul(
                16 + head.kinds.len() + head.tags.iter().map(|it| 4 + it.len() / 16).sum::<usize>(),
            ));
            if self.entries.len() + count as usize > MAX_HEADS
                || cost > budget
                || count > 1 && head.name.is_some()
            {
                return Err(bad("it has too many entities"));
            }
            for slot in first..next {
                let old = mirror
                    .entities
                    .get(&slot)
                    .filter(|_| self.gone.binary_search(&slot).is_err());
                let entity = old.map_or_else(|| world.storage.slots.upcoming(new), |it| it.0);
                if world.is_absent(entity) {
                    return Err(NetError::StreamedOut);
                }
                new += usize::from(old.is_none());
                self.entries.push(Entry {
                    slot,
                    entity,
                    head: head.clone(),
                    old: old.map(|it| it.1.clone()),
                });
            }
        }
        Ok(())
    }

    fn read_values(
        &mut self,
        after: &After,
        world: &World,
        types: &[Type],
        resources: &[usize],
        from: &mut Cursor,
    ) -> Result {
        let (entity, find) = (
            |slot| after.get(slot).map(|it| it.0),
            |slot: u64| after.get(slot.try_into().ok()?).ok().map(|it| it.0),
        );
        let names = Numbered(&find, true);
        // By type, those of the new entities in the order of their slots.
        let (mut fresh, mut added) = (vec![Vec::<Span>::new(); types.len()], 0);
        for _ in 0..from.length()? {
            let head = PieceHead::read(from, types.len())?;
            let (kind, of) = (head.kind, &types[head.kind]);
            let unpacked = unpack(&head, &of.theirs, from)?;
            let mut rows = unpacked.as_deref().map_or(*from, Cursor);
            for slot in bits(head.slots.into()).map(|it| head.block * BLOCK as u32 + it as u32) {
                let entry = after
                    .entry(slot)
                    .map(|it| &after.entries[it])
                    .filter(|_| !of.theirs.is_resource);
                let (owner, is_wanted) = match of.theirs.is_resource {
                    true => (Entity::NONE, slot == 0 && resources.contains(&kind)),
                    false => after.get(slot).map(|it| (it.0, it.1.has(kind)))?,
                };
                let is_fresh = entry.is_some_and(|it| it.old.is_none());
                let (fields, is_new) = (
                    head.fields.map_or_else(|| rows.number(), Ok)?,
                    entry.map_or_else(|| !after.mirror.has(kind, slot), |it| it.gains(kind)),
                );
                if !is_wanted
                    || is_new && fields != of.theirs.all_fields()
                    || self
                        .values
                        .last()
                        .is_some_and(|it| (it.0, it.1) >= (kind, slot))
                {
                    return Err(bad("a value is out of place, or is not whole"));
                }
                let span = of.unpack(&mut rows, fields, is_new, &entity, &mut self.unpacked)?;
                self.values.push((kind, slot, owner));
                added += usize::from(is_new);
                match &of.local {
                    _ if is_fresh => fresh[kind].push(span),
                    Some(local) if is_new => {
                        let (mut buffer, enabled) = (
                            (local.of.0.new_buffer)(),
                            entry.is_none_or(|it| it.head.kinds.contains(&(kind, true))),
                        );
                        of.build(local, (&self.unpacked, &span), "{}", &names, &mut *buffer)?;
                        self.added.push((
                            owner,
                            DynamicValue {
                                value_type: local.of,
                                buffer,
                                annotations: Annotations {
                                    enabled,
                                    unknown: None,
                                },
                            },
                        ));
                    }
                    _ => self.changes.push(Change::new(
                        world,
                        (kind, of),
                        (slot, owner),
                        (&self.unpacked, span),
                        &names,
                    )?),
                }
            }
            if unpacked.is_none() {
                from.take(from.0.len() - rows.0.len())?;
            }
        }
        let gained = |it: &Entry| it.head.kinds.iter().filter(|kind| it.gains(kind.0)).count();
        if added
            != after.entries.iter().map(gained).sum::<usize>()
                + resources
                    .iter()
                    .filter(|&&it| !after.mirror.has(it, 0))
                    .count()
        {
            return Err(bad("a value is missing"));
        }
        let mut fresh = Vec::from_iter(fresh.iter().map(|it| it.iter()));
        for Entry { entity, head, .. } in after.entries.iter().filter(|it| it.old.is_none()) {
            self.batch.push_row(*entity, head.is_active);
            head.tags.iter().for_each(|it| self.batch.add_tag(it));
            if let Some(parent) = head.parent {
                self.batch.add_link(*entity, after.get(parent)?.0);
            }
            for &(kind, enabled) in &head.kinds {
                let (of, span, mut built) = (
                    &types[kind],
                    fresh[kind]
                        .next()
                        .ok_or_else(|| bad("a value is missing"))?,
                    Ok(()),
                );
                if let Some((local, component)) = of
                    .local
                    .as_ref()
                    .and_then(|it| Some((it, it.of.component()?)))
                {
                    self.batch.add_value(component, |column| {
                        built = of.build(local, (&self.unpacked, span), "{}", &names, column);
                        built.is_ok().then_some(Annotations {
                            enabled,
                            unknown: None,
                        })
                    });
                }
                built?;
            }
            self.batch.add_required();
        }
        Ok(())
    }
}
