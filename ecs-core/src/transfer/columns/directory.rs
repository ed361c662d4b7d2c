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
    pub(crate) fn of_numbers(numbers: impl Iterator<Item = u32>) -> Self {
        Self {
            width: 4,
            bytes: numbers.flat_map(u32::to_le_bytes).collect(),
        }
    }

    pub(crate) fn numbers(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.bytes
            .as_chunks()
            .0
            .iter()
            .map(|&it| u32::from_le_bytes(it))
    }

    /// The numbers that [`Differences`] has written.
    pub(crate) fn sums(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        let mut sum = 0_u32;
        self.numbers().map(move |difference| {
            sum = sum.wrapping_add(difference);
            sum
        })
    }
}

/// Writes each number as its difference from the one before, so that a run compresses to nothing.
pub(crate) struct Differences {
    pub(crate) block: Block,
    last: u32,
}

impl Differences {
    pub(crate) fn with_capacity(numbers: usize) -> Self {
        Self {
            block: Block {
                width: 4,
                bytes: Vec::with_capacity(4 * numbers),
            },
            last: 0,
        }
    }

    #[inline]
    pub(crate) fn extend(&mut self, numbers: impl Iterator<Item = u32>) {
        let differences = numbers.map(|it| it.wrapping_sub(std::mem::replace(&mut self.last, it)));
        self.block
            .bytes
            .extend(differences.flat_map(u32::to_le_bytes));
    }
}

/// The blocks that come between the JSON and the columns: the [`Directory`], the generation of each slot, the free
/// slots, the rows of the groups, their places in creation order, and the rows of the tables.
pub(crate) const FIXED_BLOCKS: usize = 6;

/// The encoding of a type whose values are stored as their JSON.
pub(crate) const JSON: &str = "\"json\"";

#[derive(Data, Default)]
#[data(crate = crate)]
pub(crate) struct Directory {
    pub(crate) types: Vec<StoredType>,
    pub(crate) groups: Vec<Group>,
    /// Whether each table is active, and its types, oldest first.
    pub(crate) tables: Vec<(bool, Vec<u32>)>,
    pub(crate) names: Vec<(u32, String)>,
    /// Each child with its parent, siblings in order.
    pub(crate) links: Vec<(u32, u32)>,
    /// The tags and the names of prefabs, to which the next two refer.
    pub(crate) words: Vec<String>,
    pub(crate) tags: Vec<(u32, u32)>,
    pub(crate) prefabs: Vec<(u32, u32)>,
    pub(crate) disabled: Vec<(u32, u32)>,
    /// See `TakenKeys`.
    pub(crate) pinned: Vec<(u32, String)>,
    pub(crate) skipped: Vec<u32>,
    /// The dead entities that have a key, and those that JSON names by their handles.
    pub(crate) dead: Vec<(Entity, String)>,
    pub(crate) marked: Vec<Entity>,
    /// See `ListenerPlace`, but for the type.
    pub(crate) listeners: Vec<(Entity, u32, u32)>,
    /// See `SavedSystems`.
    pub(crate) idle: Vec<String>,
    pub(crate) closures: Vec<(String, bool)>,
    pub(crate) remainders: [f64; 2],
    /// What the game has set otherwise than the program.
    pub(crate) paused: Option<bool>,
    pub(crate) time_scale: Option<f32>,
}

#[derive(Data)]
#[data(crate = crate)]
pub(crate) struct StoredType {
    pub(crate) name: String,
    pub(crate) is_resource: bool,
    pub(crate) version: u32,
    /// Empty if the file has no value of it.
    pub(crate) encoding: String,
}

/// Entities that have the same types and the same flag.
#[derive(Data)]
#[data(crate = crate)]
pub(crate) struct Group {
    pub(crate) rows: u32,
    /// Whether they are the entities of the JSON, which then has all but their names and parents.
    pub(crate) is_json: bool,
    pub(crate) is_active: bool,
    /// Each type in name order, with the length of their values in its column.
    pub(crate) columns: Vec<(u32, u32)>,
}
