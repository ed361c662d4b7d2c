//! The values of one type as the clients are to have them, and when each field last changed.

use std::ops::Range;

use foldhash::HashMap;

use crate::codec::binary::ByteWriter;
use crate::entity::Entity;
use crate::json::{Node, WriteError};
use crate::net::form::Form;
use crate::net::json::{Listed, numbered, rounded};
use crate::net::schema::TypeSchema;
use crate::net::wire::{Cursor, PieceHead, put, put_text};
use crate::net::{BLOCK, MAX_UNRELIABLE, bits};
use crate::reflect::ValueType;
use crate::reflect::value_info::Source;
use crate::world::World;

/// The room for a piece in an unreliable message.
pub(super) const MAX_PIECE: usize = MAX_UNRELIABLE - 18;

#[derive(Default)]
struct Block {
    present: u32,
    /// By slot and field: when it last changed, or 0 if it has since been sent reliably.
    ticks: Vec<u32>,
    /// By slot: the fields that have one width, in their saved form.
    fixed: Vec<u8>,
    /// By slot and field: the others.
    variable: Vec<Vec<u8>>,
}

/// A saved field, which may be private.
struct Part {
    name: String,
    form: Form,
    width: Option<usize>,
    precision: f64,
    /// Its index among those that travel, and its offset in a slot's fixed bytes.
    public: Option<(usize, usize)>,
}

pub(super) struct Column {
    pub of: ValueType,
    /// Without its private fields.
    pub schema: TypeSchema,
    parts: Vec<Part>,
    is_binary: bool,
    /// For each field that travels, its place in a slot's fixed bytes, if it has one.
    places: Vec<Option<Range<usize>>>,
    stride: usize,
    /// The fields that may hold an entity. They always travel reliably, or a client's `on_dead` could act on an old target.
    pub referring: u64,
    /// Whether a change may be too large for an unreliable message.
    may_be_large: bool,
    blocks: Vec<Block>,
    /// By block, the latest of its ticks.
    pub changed: Vec<u32>,
    /// The sorted targets of each slot's value.
    pub targets: HashMap<u32, Vec<Entity>>,
    /// The slots and fields that must go reliably in this tick.
    pub urgent: Vec<(u32, u64)>,
    /// The slots whose targets have changed in this tick, with the former ones.
    pub retargeted: Vec<(u32, Vec<Entity>)>,
    buffer: Vec<u8>,
}

impl Column {
    pub fn new(of: ValueType) -> Option<Self> {
        let (mut schema, mut parts, mut places, mut stride) =
            (TypeSchema::of(of)?, Vec::new(), Vec::new(), 0);
        for field in &schema.fields {
            let (width, public) = (
                field.encoding.as_ref().and_then(|it| it.width()),
                (!field.is_private).then_some((places.len(), stride)),
            );
            if public.is_some() {
                places.push(width.map(|it| stride..stride + it));
                stride += width.unwrap_or(0);
            }
            let form = field.encoding.as_ref().map_or(Form::Text, Form::of);
            parts.push(Part {
                name: field.name.clone(),
                form,
                width,
                precision: field.precision,
                public,
            });
        }
        schema.fields.retain(|it| !it.is_private);
        Some(Self {
            referring: (0..)
                .zip(&schema.fields)
                .fold(0, |mask, (nth, it)| mask | u64::from(it.refers) << nth),
            may_be_large: places.contains(&None) || !Self::fits(stride),
            is_binary: of.encoding().is_some(),
            of,
            schema,
            parts,
            places,
            stride,
            blocks: Vec::new(),
            changed: Vec::new(),
            targets: HashMap::default(),
            urgent: Vec::new(),
            retargeted: Vec::new(),
            buffer: Vec::new(),
        })
    }

    /// A saved value of 4 bytes may take 9 in a message.
    fn fits(saved: usize) -> bool {
        saved * 9 / 4 + 16 + PieceHead::LONGEST <= MAX_PIECE
    }

    pub fn has(&self, slot: usize) -> bool {
        self.blocks
            .get(slot / BLOCK)
            .is_some_and(|it| it.present >> (slot % BLOCK) & 1 == 1)
    }

    pub fn remove(&mut self, slot: usize) {
        if self.has(slot) {
            let block = &mut self.blocks[slot / BLOCK];
            block.present &= !(1 << (slot % BLOCK));
            if block.present == 0 {
                *block = Block::default();
            }
            self.retargeted.extend(
                self.targets
                    .remove(&(slot as u32))
                    .map(|old| (slot as u32, old)),
            );
        }
    }

    /// Takes in the value of an entity or a resource that had none.
    pub fn add(&mut self, world: &World, entity: Entity, slot: usize) -> Result<(), WriteError> {
        let (nth, fields) = (slot / BLOCK, self.places.len());
        if nth >= self.blocks.len() {
            self.blocks.resize_with(nth + 1, Block::default);
            self.changed.resize(nth + 1, 0);
        }
        if self.blocks[nth].present == 0 {
            let variable = vec![
                Vec::new();
                if self.places.contains(&None) {
                    BLOCK * fields
                } else {
                    0
                }
            ];
            self.blocks[nth] = Block {
                present: 0,
                ticks: vec![0; BLOCK * fields],
                fixed: vec![0; BLOCK * self.stride],
                variable,
            };
        }
        let location = self
            .of
            .component()
            .map(|it| world.storage.location(entity, it));
        let (table, row) = location.map_or((0, 0), |it| (it.table(), it.row()));
        self.take_in(world, (table, row), &[entity], |_| Some(slot), None)?;
        self.blocks[nth].present |= 1 << (slot % BLOCK);
        self.settle(slot, self.schema.all_fields());
        Ok(())
    }

    /// Compares the values of some rows that follow one another. `slot` gives none for an entity that is not replicated.
    /// Without a `tick`, they are new.
    pub fn take_in(
        &mut self,
        world: &World,
        (table, first): (usize, usize),
        entities: &[Entity],
        slot: impl Fn(Entity) -> Option<usize> + Copy,
        tick: Option<u32>,
    ) -> Result<(), WriteError> {
        let (mut buffer, mut result) = (std::mem::take(&mut self.buffer), Ok(()));
        buffer.clear();
        if self.is_binary {
            let mut writer = ByteWriter::new(&|it| (it != Entity::NONE).then_some(it), true);
            writer.bytes = buffer;
            result =
                (self.of.0.write_rows)(world, table, first..first + entities.len(), &mut writer);
            buffer = writer.bytes;
        }
        if result.is_err() && entities.len() > 1 {
            // One value that has no form must not hold back the others.
            let each = (first..)
                .zip(entities)
                .map(|(row, &it)| self.take_in(world, (table, row), &[it], slot, tick));
            return Vec::from_iter(each).into_iter().collect();
        }
        result.clone()?;
        let (mut at, mut targets) = (0, Vec::new());
        for &entity in entities {
            let slot = slot(entity).filter(|&it| tick.is_none() || self.has(it));
            if !self.is_binary {
                at = 0;
                let Some(_) = slot else { continue };
                if let Err(error) = self.write_json(world, entity, &mut buffer, &mut targets) {
                    result = Err(error);
                    continue;
                }
            }
            let changed = self.compare(&mut buffer, &mut at, slot, tick.unwrap_or(0), &mut targets);
            if let Some(slot) = slot.filter(|_| changed != 0 || tick.is_none()) {
                if self.referring != 0 {
                    self.note_targets(slot, &mut targets);
                }
                if tick.is_some()
                    && (changed & self.referring != 0
                        || self.may_be_large && self.is_too_large(slot))
                {
                    self.settle(slot, 0);
                }
            }
            targets.clear();
        }
        self.buffer = buffer;
        result
    }

    /// Writes each field as a text, which is its JSON.
    fn write_json(
        &self,
        world: &World,
        entity: Entity,
        out: &mut Vec<u8>,
        targets: &mut Vec<Entity>,
    ) -> Result<(), WriteError> {
        let names = Listed::default();
        let json = self.of.text(Source::World(world, entity), None, &names)?;
        let members = Node::new(&json).children();
        out.clear();
        for part in &self.parts {
            let member = || {
                members
                    .iter()
                    .find(|it| it.0 == part.name)
                    .map_or("null", |it| it.1.text())
            };
            let text = if self.schema.is_record {
                member()
            } else {
                &json
            };
            if part.precision > 0.0 {
                put_text(out, &rounded(text, part.precision))
            } else {
                put_text(out, text)
            }
        }
        *targets = names.0.take();
        Ok(())
    }

    /// Passes one value, keeps what differs from the slot's, and returns those fields.
    #[inline]
    fn compare(
        &mut self,
        bytes: &mut [u8],
        at: &mut usize,
        slot: Option<usize>,
        tick: u32,
        targets: &mut Vec<Entity>,
    ) -> u64 {
        let (mut changed, fields, refers) = (0, self.places.len(), self.referring != 0);
        let mut own = slot.map(|slot| (&mut self.blocks[slot / BLOCK], slot % BLOCK));
        for part in &self.parts {
            let start = *at;
            *at = match (part.width, &part.form) {
                (Some(width), _) if part.precision == 0.0 && !refers => start + width,
                (_, form @ Form::F32) => {
                    if part.precision > 0.0 {
                        form.round(&mut bytes[start..], part.precision)
                    }
                    start + 4
                }
                (_, form) => form.walk(bytes, start, &mut |form, bytes| match form {
                    Form::Entity if part.public.is_some() => targets.extend(
                        bytes
                            .first_chunk()
                            .map(|it| Entity::from_bits(u64::from_le_bytes(*it))),
                    ),
                    _ if part.precision > 0.0 => form.round(bytes, part.precision),
                    _ => {}
                }),
            };
            let (Some((nth, offset)), Some((block, slot)), new) =
                (part.public, &mut own, &bytes[start..*at])
            else {
                continue;
            };
            let differs = match part.width {
                // The usual width, for which the compiler needs no call.
                Some(4) => replace(
                    &mut block.fixed[*slot * self.stride + offset..][..4],
                    &new[..4],
                ),
                Some(width) => replace(
                    &mut block.fixed[*slot * self.stride + offset..][..width],
                    new,
                ),
                None => {
                    let old = &mut block.variable[*slot * fields + nth];
                    (old != new).then(|| new.clone_into(old)).is_some()
                }
            };
            if differs {
                block.ticks[*slot * fields + nth] = tick;
                changed |= 1 << nth;
            }
        }
        if let Some(slot) = slot.filter(|_| changed != 0 && tick != 0) {
            self.changed[slot / BLOCK] = tick;
        }
        changed
    }

    fn note_targets(&mut self, slot: usize, targets: &mut Vec<Entity>) {
        targets.retain(|&it| it != Entity::NONE);
        targets.sort_unstable();
        targets.dedup();
        if self.targets.get(&(slot as u32)).map_or(&[][..], |it| it) != *targets {
            let old = self.targets.insert(slot as u32, targets.clone());
            self.retargeted.push((slot as u32, old.unwrap_or_default()));
        }
    }

    fn is_too_large(&self, slot: usize) -> bool {
        let fields = self.since(slot, 0);
        let saved: usize = bits(fields).map(|nth| self.field(slot, nth).len()).sum();
        let packed = || {
            let mut out = Vec::new();
            self.write_value(slot, fields, &|_| 0, &mut out);
            out.len()
        };
        !Self::fits(saved) && packed() + 16 + PieceHead::LONGEST > MAX_PIECE
    }

    /// Sends some fields reliably, with all that a client may not have yet.
    fn settle(&mut self, slot: usize, fields: u64) {
        self.urgent
            .push((slot as u32, fields | self.since(slot, 0)));
        let count = self.places.len();
        self.blocks[slot / BLOCK].ticks[slot % BLOCK * count..][..count].fill(0);
    }

    /// The fields that have changed after a tick.
    #[inline]
    pub fn since(&self, slot: usize, tick: u32) -> u64 {
        let count = self.places.len();
        let ticks = &self.blocks[slot / BLOCK].ticks[slot % BLOCK * count..][..count];
        ticks
            .iter()
            .rfold(0, |mask, &it| mask << 1 | u64::from(it > tick))
    }

    /// The slots of a block that have a value.
    pub fn present(&self, block: usize) -> u32 {
        self.blocks[block].present
    }

    #[inline]
    fn field(&self, slot: usize, nth: usize) -> &[u8] {
        let (block, slot) = (&self.blocks[slot / BLOCK], slot % BLOCK);
        match &self.places[nth] {
            Some(place) => &block.fixed[slot * self.stride..][place.clone()],
            None => &block.variable[slot * self.places.len() + nth],
        }
    }

    #[inline]
    fn write_value(
        &self,
        slot: usize,
        fields: u64,
        number: &dyn Fn(Entity) -> u64,
        out: &mut Vec<u8>,
    ) {
        for nth in bits(fields) {
            let (field, mut saved) = (&self.schema.fields[nth], Cursor(self.field(slot, nth)));
            if self.is_binary {
                field
                    .form
                    .pack(&mut saved, field.precision, number, out)
                    .expect("the writer has made these bytes");
            } else if let Some((targets, json)) = self
                .targets
                .get(&(slot as u32))
                .zip(saved.clone().text().ok())
            {
                put_text(out, &numbered(json, targets, number));
            } else {
                out.extend_from_slice(saved.0);
            }
        }
    }

    /// Writes some fields of some slots of one block, in rising order, as pieces of at most `limit` bytes. Tells where each ends.
    pub fn write_pieces(
        &self,
        kind: usize,
        values: &[(u32, u64)],
        limit: usize,
        number: &dyn Fn(Entity) -> u64,
        out: &mut Vec<u8>,
        ends: &mut impl FnMut(usize),
    ) {
        let Some(&(first, fields)) = values.first() else {
            return;
        };
        let (start, fields) = (
            out.len(),
            values.iter().all(|it| it.1 == fields).then_some(fields),
        );
        let slots = values
            .iter()
            .fold(0, |slots, it| slots | 1 << (it.0 as usize % BLOCK));
        PieceHead {
            kind,
            block: first / BLOCK as u32,
            slots,
            fields,
        }
        .write(out);
        for &(slot, own) in values {
            if fields.is_none() {
                put(out, own);
            }
            self.write_value(slot as usize, own, number, out);
        }
        if out.len() - start <= limit || values.len() == 1 {
            return ends(out.len());
        }
        out.truncate(start);
        let halves = values.split_at(values.len() / 2);
        for half in [halves.0, halves.1] {
            self.write_pieces(kind, half, limit, number, out, ends);
        }
    }
}

/// Returns whether they differed.
#[inline(always)]
fn replace(old: &mut [u8], new: &[u8]) -> bool {
    let differs = old != new;
    old.copy_from_slice(new);
    differs
}
