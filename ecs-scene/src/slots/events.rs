use ecs_core::Event;

/// What [`SaveSlots`](crate::SaveSlots) emits, under the names `saveload.*`.
#[derive(Event, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveLoadEvents {
    /// A save begins. What a listener changes now is part of it.
    #[non_exhaustive]
    Saving {
        /// The slot's name.
        slot: String,
    },
    /// A save is safely on disk.
    #[non_exhaustive]
    Saved {
        /// The slot's name.
        slot: String,
    },
    /// A load begins. The old entities are still there.
    #[non_exhaustive]
    Loading {
        /// The slot's name.
        slot: String,
    },
    /// The slot's entities have replaced the old ones.
    #[non_exhaustive]
    Loaded {
        /// The slot's name.
        slot: String,
    },
    /// A save, load or delete has failed, and changed nothing.
    #[non_exhaustive]
    Error {
        /// The slot's name.
        slot: String,
        /// What went wrong.
        message: String,
    },
    /// A save has made a slot that did not exist. `Saved` follows.
    #[non_exhaustive]
    SlotCreated {
        /// The slot's name.
        slot: String,
    },
    /// A slot has been deleted.
    #[non_exhaustive]
    SlotDeleted {
        /// The slot's name.
        slot: String,
    },
    /// The save that has just finished was an autosave.
    #[non_exhaustive]
    Autosave {
        /// The slot's name.
        slot: String,
    },
}
