//! The tools, as a user meets them: the `arcade` example in a real process, its schema under an
//! independent validator, and a real file under the watcher.

mod support;

mod check;
mod components;
mod demo;
mod real_scenes;
mod resources;
mod run;
mod schema;
mod terminal;
mod watcher;
