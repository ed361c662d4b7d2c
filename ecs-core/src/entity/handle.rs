use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;

/// A handle to an entity: 8 bytes, `Copy`, and never confused with a later entity in the same slot.
///
/// In a scene or a save, a field of this type is the name of its target.
///
/// ```
/// # use ecs_core::prelude::*;
/// let mut world = World::new();
/// let old = world.spawn(());
/// world.remove_entity(old);
/// let new = world.spawn(());
/// assert!(world.is_alive(new) && !world.is_alive(old));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entity {
    pub(super) index: u32,
    /// Always odd: a slot's generation is even while no entity owns it.
    pub(super) generation: NonZeroU32,
}

impl Entity {
    /// The handle that is never alive, and the default.
    pub const NONE: Self = Self::new(u32::MAX, 1);

    #[inline]
    pub(crate) const fn new(index: u32, generation: u32) -> Self {
        let generation = match NonZeroU32::new(generation | 1) {
            Some(odd) => odd,
            None => NonZeroU32::MIN,
        };
        Self { index, generation }
    }

    /// The handle as one number, for scripts and foreign code. It means nothing to another world.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        ((self.generation.get() as u64) << 32) | self.index as u64
    }

    /// The handle that [`to_bits`](Self::to_bits) turned into `bits`.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        let generation = (bits >> 32) as u32;
        if generation % 2 == 1 {
            Self::new(bits as u32, generation)
        } else {
            Self::NONE
        }
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub(crate) fn generation(self) -> u32 {
        self.generation.get()
    }

    /// How JSON outside a save refers to an entity without a name.
    pub(crate) fn handle_text(self) -> String {
        format!("#{}v{}", self.index, self.generation.get() / 2)
    }

    /// The handle that is displayed as `text`, such as `#12v0`.
    pub fn from_handle_text(text: &str) -> Option<Self> {
        let (index, reuses) = text.strip_prefix('#')?.split_once('v')?;
        let generation = reuses.parse::<u32>().ok()?.checked_mul(2)?;
        Some(Self::new(index.parse().ok()?, generation))
    }
}

impl Default for Entity {
    fn default() -> Self {
        Self::NONE
    }
}

impl Hash for Entity {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.to_bits());
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::NONE {
            f.write_str("Entity::NONE")
        } else {
            f.write_str(&self.handle_text())
        }
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
