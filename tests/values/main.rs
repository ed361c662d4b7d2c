//! Component values on their way between a scene and the world.

mod disabled;
mod exact;
mod fields;
mod foreign;
mod mistakes;
mod numbers;
mod references;
mod schemas;
mod support;
mod text;
mod unknown;
mod unsavable;
