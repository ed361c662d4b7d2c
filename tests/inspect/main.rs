//! The inspector, as its page sees it over HTTP. `tests/browser` tests the page itself.

mod edits;
mod levels;
mod server;
mod support;
mod types;
mod undo;
mod views;
