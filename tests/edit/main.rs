//! `SceneEditor`: edits of files that keep what people have written in them.

mod files;
mod model;
mod structure;
mod support;
mod values;
