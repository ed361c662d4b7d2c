//! The same acts in each library, written the fastest ordinary way that its documentation shows.

mod bevy;
mod hecs;
mod ours;
mod plain;
mod shipyard;
mod sky;

pub use self::bevy::Bevy;
pub use self::hecs::Hecs;
pub use self::ours::Ours;
pub use self::plain::Plain;
pub use self::shipyard::Shipyard;
pub use self::sky::Sky;

/// A world of bodies that can be filled and walked.
pub trait Contender: Default {
    type Id: Copy;

    fn spawn(&mut self, nth: usize) -> Self::Id;
    fn spawn_batch(&mut self, count: usize);
    fn mark(&mut self, id: Self::Id, bits: usize);
    fn advance_with_for(&mut self);
    fn advance_with_for_each(&mut self);
    /// The sum of the current health of these entities.
    fn get_each(&mut self, ids: &[Self::Id]) -> u64;
    /// The sum of every body's digest.
    fn digest(&mut self) -> u64;
}

/// A contender whose entities can change shape and die.
pub trait Restructure: Contender {
    fn add_shields(&mut self, ids: &[Self::Id]);
    /// Returns how many there were.
    fn remove_shields(&mut self, ids: &[Self::Id]) -> usize;
    fn destroy(&mut self, id: Self::Id) -> bool;
}
