//! What the tools say of a type beside its fields.

use ecs_core::ComponentType;
use ecs_core::reflect::ValueType;

/// That it is a state, or what it requires.
pub(super) fn note_on(of: ValueType) -> Option<String> {
    match Vec::from_iter(of.required().map(ComponentType::name)) {
        names if names.is_empty() => of.is_state().then(|| "a state".to_owned()),
        names => Some(format!("requires {}", names.join(", "))),
    }
}
