//! Properties of the public types that programs rely on.

use ecs_core::prelude::*;

#[test]
fn an_entity_takes_eight_bytes_even_in_an_option() {
    assert_eq!(size_of::<Entity>(), 8);
    assert_eq!(size_of::<Option<Entity>>(), 8);
}
