//! The inspector of `run --inspect`, or in a program built without one, the way to get it.

cfg_select! {
    all(feature = "inspect", not(target_family = "wasm")) => {
        pub(super) use crate::inspect::Inspector;
    }
    _ => {
        pub(super) enum Inspector {}

        impl Inspector {
            pub fn start() -> Result<Self, &'static str> {
                Err("this program was built without it; turn on the feature `inspect` of ecs-scene")
            }

            pub fn url(&self) -> &str {
                match *self {}
            }

            pub fn poll(&mut self, _world: &mut ecs_core::World) {}
        }
    }
}
