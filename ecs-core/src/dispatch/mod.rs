//! Who listens to what, what each watch has yet to report, the queue of work, and the order of
//! systems. These are lists: the world does the calling, and is `W` to them.

mod bus;
mod event;
mod lifecycle;
mod queue;
mod schedule;
mod subscribers;
mod watches;

pub use bus::Subscription;
pub(crate) use bus::{Bus, Call, Owner, Recipients, Topic};
pub(crate) use event::channel_of;
pub use event::{AnyEvent, Event, Subject};
pub use lifecycle::*;
pub(crate) use queue::Queue;
pub(crate) use schedule::{Schedule, SystemId};
pub(crate) use watches::Watches;
pub use watches::{Changes, Watch};
