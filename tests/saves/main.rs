//! Binary saves, background saves, and parts of a world.

mod background;
mod container;
mod damage;
mod exact;
mod export;
mod model;
mod shapes;
mod slots;
mod streaming;
mod support;
