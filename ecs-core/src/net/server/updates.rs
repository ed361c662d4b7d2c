//! Changed fields, which are sent in each tick until the client has acknowledged them.
//!
//! For each type and block, a client has all changes up to some tick, and gets those after it. Clients with the same
//! tick and the same entities there get the same bytes, which are made once.

use std::collections::VecDeque;
use std::ops::Range;

use smallvec::SmallVec;

use super::column::MAX_PIECE;
use super::shadow::Shadow;
use crate::net::wire::{Cursor, put};
use crate::net::{BLOCK, MAX_UNRELIABLE, Result, bad, bits, kind};

/// The acknowledgement of an older tick is ignored, and its fields are still being sent.
const REMEMBERED_TICKS: usize = 256;

/// The pieces of one block for the clients that have a tick and some slots.
struct Made {
    made_in: u32,
    key: (u32, u32),
    pieces: Range<usize>,
}

/// The pieces that have been made in this tick.
#[derive(Default)]
pub(super) struct Pieces {
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
    /// By column and block.
    made: Vec<Vec<SmallVec<[Made; 1]>>>,
}

impl Pieces {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }

    fn of(
        &mut self,
        shadow: &Shadow,
        (kind, block): (usize, usize),
        key: (u32, u32),
    ) -> Range<usize> {
        self.made.resize_with(shadow.columns.len(), Vec::new);
        let (all, column) = (&mut self.made[kind], &shadow.columns[kind]);
        all.resize_with(column.changed.len(), SmallVec::new);
        if all[block]
            .first()
            .is_some_and(|it| it.made_in != shadow.tick)
        {
            all[block].clear();
        }
        if let Some(made) = all[block].iter().find(|it| it.key == key) {
            return made.pieces.clone();
        }
        let (mut values, mut count) = ([(0, 0); BLOCK], 0);
        for slot in bits(key.1.into()).map(|it| block * BLOCK + it) {
            values[count] = (slot as u32, column.since(slot, key.0));
            count += usize::from(values[count].1 != 0);
        }
        let (first, mut start) = (self.spans.len(), self.bytes.len());
        let ends = &mut |end| self.spans.push(std::mem::replace(&mut start, end)..end);
        column.write_pieces(
            kind,
            &values[..count],
            MAX_PIECE,
            &|_| 0,
            &mut self.bytes,
            ends,
        );
        all[block].push(Made {
            made_in: shadow.tick,
            key,
            pieces: first..self.spans.len(),
        });
        first..self.spans.len()
    }
}

/// The unreliable messages of one tick.
#[derive(Default)]
struct Sent {
    tick: u32,
    is_acknowledged: Vec<bool>,
    has_news: bool,
    /// Each column and block, with the messages that its pieces are in.
    blocks: Vec<(u32, u32, Range<u32>)>,
}

#[derive(Default)]
pub(super) struct Updates {
    /// By column and block. One that is missing is the tick of the join.
    has: Vec<Vec<u32>>,
    pub joined: u32,
    in_flight: VecDeque<Sent>,
    message: Vec<u8>,
}

impl Updates {
    /// Takes a list of ticks, each with a run of its messages.
    pub fn acknowledge(&mut self, list: Cursor, latest: u32) -> Result {
        let (mut rest, mut runs) = (list, Vec::new());
        while !rest.0.is_empty() {
            let (tick, first, count) = (rest.u32()?, rest.u32()? as usize, rest.u32()? as usize);
            let sent = self
                .in_flight
                .binary_search_by_key(&tick, |it| it.tick)
                .ok();
            if tick > latest
                || sent.is_some_and(|it| {
                    first.saturating_add(count) > self.in_flight[it].is_acknowledged.len()
                })
            {
                return Err(bad("it acknowledges what has not been sent"));
            }
            runs.extend(sent.map(|it| (it, first..first + count)));
        }
        for (nth, run) in runs {
            self.in_flight[nth].is_acknowledged[run].fill(true);
            self.in_flight[nth].has_news = true;
        }
        Ok(())
    }

    /// The client can use them once it has the reliable bytes of the tick `needed`.
    pub fn send(
        &mut self,
        shadow: &Shadow,
        masks: &[u32],
        needed: u32,
        pieces: &mut Pieces,
        deliver: &mut dyn FnMut(&[u8]),
    ) {
        let mut sent = Sent::default();
        for old in self.in_flight.iter_mut().filter(|it| it.has_news) {
            old.has_news = false;
            old.blocks.retain(|(kind, block, messages)| {
                let is_whole = messages.clone().all(|it| old.is_acknowledged[it as usize]);
                let has = &mut self.has[*kind as usize][*block as usize];
                if is_whole {
                    *has = old.tick.max(*has);
                }
                !is_whole
            });
            if old.blocks.is_empty() {
                std::mem::swap(&mut sent.blocks, &mut old.blocks);
            }
        }
        self.in_flight.retain(|it| !it.blocks.is_empty());

        self.has.resize_with(shadow.columns.len(), Vec::new);
        for (kind, (column, has)) in shadow.columns.iter().zip(&mut self.has).enumerate() {
            has.resize(column.changed.len(), self.joined);
            let due = column
                .changed
                .iter()
                .zip(&*has)
                .enumerate()
                .filter(|(_, (changed, has))| changed > has);
            sent.blocks
                .extend(due.map(|it| (kind as u32, it.0 as u32, 0..0)));
        }
        // A transport that is short of room drops the last, which so must not always be the same.
        let turn =
            (u64::from(shadow.tick.wrapping_mul(0x9E37_79B9)) * sent.blocks.len() as u64) >> 32;
        sent.blocks.rotate_left(turn as usize);
        let mut finish = |message: &mut Vec<u8>| {
            message.extend((message.len() as u16).to_le_bytes());
            deliver(message);
        };
        let (message, mut count) = (&mut self.message, 0);
        message.clear();
        sent.blocks.retain_mut(|(kind, block, messages)| {
            let (kind, block) = (*kind as usize, *block as usize);
            let (column, has) = (&shadow.columns[kind], &mut self.has[kind][block]);
            let slots = column.present(block)
                & if column.schema.is_resource {
                    1
                } else {
                    masks.get(block).copied().unwrap_or(0)
                };
            let own = pieces.of(shadow, (kind, block), (*has, slots));
            for (nth, span) in pieces.spans[own.clone()].iter().enumerate() {
                if message.is_empty() || message.len() + span.len() + 2 > MAX_UNRELIABLE {
                    if !message.is_empty() {
                        finish(message);
                    }
                    message.clear();
                    message.push(kind::FIELDS);
                    [shadow.tick, shadow.tick - needed, count]
                        .into_iter()
                        .for_each(|it| put(message, it.into()));
                    count += 1;
                }
                message.extend_from_slice(&pieces.bytes[span.clone()]);
                *messages = if nth == 0 { count - 1 } else { messages.start }..count;
            }
            if own.is_empty() {
                *has = shadow.tick;
            }
            !own.is_empty()
        });
        if count > 0 {
            finish(message);
            (sent.tick, sent.is_acknowledged) = (shadow.tick, vec![false; count as usize]);
            if self.in_flight.len() == REMEMBERED_TICKS {
                self.in_flight.pop_front();
            }
            self.in_flight.push_back(sent);
        }
    }
}
