//! The tools, as a user meets them: the examples in real processes, a schema under an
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
mod towers;
mod watcher;
