use std::cell::Cell;
use std::rc::Rc;

use ecs_core::prelude::*;

#[derive(Component)]
struct Saved {
    children: Vec<Saved>,
    shared: Rc<u8>,
}

#[derive(Component, Default)]
#[component(transient)]
struct Transient(Cell<u8>);

#[derive(Component)]
#[component(columns)]
struct Columns {
    #[component(skip)]
    shared: Option<Rc<u8>>,
}

#[derive(Event)]
enum Events {
    Shared(Rc<u8>),
}

// These are sound.
#[derive(Event)]
struct OnlySend(Cell<u8>);

#[derive(Component)]
#[component(transient)]
struct VouchedFor(*const u8);

unsafe impl Send for VouchedFor {}
unsafe impl Sync for VouchedFor {}

fn main() {}
