//! User code that runs while the world is busy: hooks, listeners and signals, what they are handed,
//! and the queue of what they ask for.

mod commands;
mod context;
mod delivery;
mod events;
mod flush;
mod hook_context;
mod hooks;
mod lifecycle;
mod reading_verbs;
mod reservations;
mod signals;
mod verbs;
mod watch;

pub(crate) use commands::CommandBuffer;
pub use commands::Commands;
pub use context::WorldContext;
pub(crate) use flush::{DEFAULT_CASCADE_LIMIT, Stages};
pub use hook_context::HookContext;
pub(crate) use hooks::Phase;
pub use hooks::{HookProbe, Hooks, NoHooks};
pub use lifecycle::{ComponentId, Lifecycle};
pub(crate) use reading_verbs::reading_verbs;
pub(crate) use reservations::Reservations;
pub(crate) use signals::Signal;
pub(crate) use verbs::queued_verbs;
