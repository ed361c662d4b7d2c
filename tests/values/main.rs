//! Component values on their way between a scene and the world.

mod ambiguous;
mod disabled;
mod exact;
mod fields;
mod foreign;
mod mistakes;
mod numbers;
mod oracle;
mod order;
mod panics;
mod references;
mod schemas;
mod support;
mod text;
mod unknown;
mod unsavable;
