//! The inspector of `run --inspect` and `edit`, or in a program built without one, the way to get it.

cfg_select! {
    all(feature = "inspect", not(target_family = "wasm")) => {
        pub(super) use crate::inspect::Inspector;
        pub(super) use super::edit::edit;
    }
    _ => {
        pub(super) enum Inspector {}

        pub(super) fn edit(_cli: &super::Cli, _file: &std::path::Path, terminal: &mut super::Terminal) {
            let Err(why) = Inspector::start();
            terminal.refuse(1, format!("cannot start the inspector: {why}"));
        }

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
