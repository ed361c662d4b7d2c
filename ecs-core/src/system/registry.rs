use std::any::TypeId;

use super::System;
use crate::World;
use crate::codec::json::type_head;

/// A system that `#[system]` has made known to scenes.
pub struct SystemSubmission {
    scene_name: &'static str,
    pub(crate) id: fn() -> TypeId,
    path: fn() -> &'static str,
    pub(crate) add: fn(&mut World),
}

inventory::collect!(SystemSubmission);

impl SystemSubmission {
    /// Describes `S`, which starts with a scene that uses the component `scene_name`.
    pub const fn of<S: System + Default>(scene_name: &'static str) -> Self {
        Self {
            scene_name,
            id: TypeId::of::<S>,
            path: std::any::type_name::<S>,
            add: |world| world.add_system(S::default()),
        }
    }

    pub(crate) fn type_name(&self) -> &'static str {
        type_head((self.path)())
    }
}

/// The systems whose component names pass the test, in name order: the linker's order varies.
pub(crate) fn systems_named(is_used: impl Fn(&str) -> bool) -> Vec<&'static SystemSubmission> {
    let all = inventory::iter::<SystemSubmission>.into_iter();
    let mut used: Vec<_> = all.filter(|system| is_used(system.scene_name)).collect();
    used.sort_by_key(|system| (system.scene_name, system.type_name(), (system.path)()));
    used
}
