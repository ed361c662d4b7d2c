//! `net::Server` and `net::Client`.

mod events;
mod guards;
mod model;
mod order;
mod support;
mod values;
