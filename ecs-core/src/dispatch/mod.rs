//! Who listens to what, what each watch has yet to report, the queue of work, and the order of
//! systems. These are lists: the world does the calling, and is `W` to them.

mod bus;
mod clock;
mod event;
mod lifecycle;
mod listener_copy;
mod listener_order;
mod order;
mod queue;
mod schedule;
mod setting;
mod subscribers;
mod watches;

pub use bus::Subscription;
pub(crate) use bus::{Bus, Call, Callback, Owner, Recipients, Topic};
pub(crate) use clock::{Clock, Timer};
pub(crate) use event::channel_of;
pub use event::{AnyEvent, Event, Subject};
pub use lifecycle::*;
pub(crate) use listener_copy::ListenerCopy;
pub(crate) use order::{Other, SystemKey};
pub use order::{Rule, Rules};
pub(crate) use queue::Queue;
pub use schedule::Pass;
pub(crate) use schedule::{Entry, Schedule, Settings, Transition, Turn};
pub(crate) use setting::{Author, Setting};
pub(crate) use watches::Watches;
pub use watches::{Changes, Watch};
