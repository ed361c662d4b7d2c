//! `net::Server` and `net::Client`.

mod events;
mod guards;
mod model;
mod support;
mod values;
