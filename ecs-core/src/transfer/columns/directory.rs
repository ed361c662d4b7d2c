//! What the blocks of a binary save hold. An entity is known by the index of its slot.

use ecs_derive::Data;

use crate::entity::Entity;

/// A part of a binary save, before it is compressed.
pub struct Block {
    /// How many bytes each of its items takes, or 1 if that varies.
    pub width: usize,
    /// Its contents.
    pub bytes: Vec<u8>,
}

impl Block {
    pub(super) fn of_numbers(numbers: impl Iterator<Item = u32>) -> Self {
        Self {
            width: 4,
            bytes: numbers.flat_map(u32::to_le_bytes).collect(),
        }
    }

    pub(super) fn numbers(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.bytes
            .as_chunks()
            .0
            .iter()
            .map(|&it| u32::from_le_bytes(it))
    }

    /// The numbers that [`Differences`] has written.
    pub(super) fn sums(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        let mut sum = 0_u32;
        self.numbers().map(move |difference| {
            sum = sum.wrapping_add(difference);
            sum
        })
    }
}

/// Writes each number as its difference from the one before, so that a run compresses to nothing.
pub(super) struct Differences {
    pub(super) block: Block,
    last: u32,
}

impl Differences {
    pub(super) fn with_capacity(numbers: usize) -> Self {
        Self {
            block: Block {
                width: 4,
                bytes: Vec::with_capacity(4 * numbers),
            },
            last: 0,
        }
    }

    #[inline]
    pub(super) fn extend(&mut self, numbers: impl Iterator<Item = u32>) {
        let differences = numbers.map(|it| it.wrapping_sub(std::mem::replace(&mut self.last, it)));
        self.block
            .bytes
            .extend(differences.flat_map(u32::to_le_bytes));
    }
}

/// The blocks that come between the JSON and the columns: the [`Directory`], the generation of each slot, the free
/// slots, the rows of the groups, their places in creation order, and the rows of the tables.
pub(super) const FIXED_BLOCKS: usize = 6;

/// The encoding of a type whose values are stored as their JSON.
pub(super) const JSON: &str = "\"json\"";

#[derive(Data, Default)]
#[data(crate = crate)]
pub(super) struct Directory {
    pub(super) types: Vec<StoredType>,
    pub(super) groups: Vec<Group>,
    /// Whether each table is active, and its types, oldest first.
    pub(super) tables: Vec<(bool, Vec<u32>)>,
    pub(super) names: Vec<(u32, String)>,
    /// Each child with its parent, siblings in order.
    pub(super) links: Vec<(u32, u32)>,
    /// The tags and the names of prefabs, to which the next two refer.
    pub(super) words: Vec<String>,
    pub(super) tags: Vec<(u32, u32)>,
    pub(super) prefabs: Vec<(u32, u32)>,
    pub(super) disabled: Vec<(u32, u32)>,
    /// See `TakenKeys`.
    pub(super) pinned: Vec<(u32, String)>,
    pub(super) skipped: Vec<u32>,
    /// The dead entities that have a key, and those that JSON names by their handles.
    pub(super) dead: Vec<(Entity, String)>,
    pub(super) marked: Vec<Entity>,
    /// See `ListenerPlace`, but for the type.
    pub(super) listeners: Vec<(Entity, u32, u32)>,
    /// See `SavedSystems`.
    pub(super) idle: Vec<String>,
    pub(super) closures: Vec<(String, bool)>,
    pub(super) remainders: [f64; 2],
    /// What the game has set otherwise than the program.
    pub(super) paused: Option<bool>,
    pub(super) time_scale: Option<f32>,
}

#[derive(Data)]
#[data(crate = crate)]
pub(super) struct StoredType {
    pub(super) name: String,
    pub(super) is_resource: bool,
    pub(super) version: u32,
    /// Empty if the file has no value of it.
    pub(super) encoding: String,
}

/// Entities that have the same types and the same flag.
#[derive(Data)]
#[data(crate = crate)]
pub(super) struct Group {
    pub(super) rows: u32,
    /// Whether they are the entities of the JSON, which then has all but their names and parents.
    pub(super) is_json: bool,
    pub(super) is_active: bool,
    /// Each type in name order, with the length of their values in its column.
    pub(super) columns: Vec<(u32, u32)>,
}
