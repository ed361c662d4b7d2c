//! A component framework whose worlds load from JSON scenes and save back to them.
//!
//! ```
//! use ecs_scene::prelude::*;
//!
//! #[derive(Component)]
//! struct HealthComponent {
//!     #[component(default = 100)]
//!     current: i32,
//! }
//!
//! let scene = Scene::parse(r#"{ "entities": { "Player": { "components": { "Health": {} } } } }"#)?;
//! let mut world = World::new();
//! world.instantiate(&scene)?;
//!
//! let player = world.find("Player").unwrap();
//! world.get_mut::<HealthComponent>(player).unwrap().current -= 30;
//! assert!(world.to_json()?.contains(r#""current": 70"#));
//! # Ok::<(), SceneError>(())
//! ```
//!
//! This crate re-exports all of `ecs-core` and adds files to it:
//!
//! - [`SceneExt`] gives the [`World`] its verbs: load, unload, reload, save, restore and stream.
//! - [`Scene`] is a file that has been read, and [`SceneLoader`] holds the options of a load.
//! - [`SceneError`] and [`Diagnostic`] say what is wrong with a file, and where.
//! - [`SaveSlots`] keeps named saves in a folder.
//! - [`reflect`] has what an editor or another tool needs.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `watch` | `SceneWatcher`, which reloads a scene when its file is saved |
//! | `cli` | `cli()` and `Cli`: commands that check and run scenes with your components |
//! | `edit` | `SceneEditor`, which changes scene files and keeps their comments and layout |
//! | `inspect` | `Inspector`, a web page that shows a running world and edits its level; not on WebAssembly |
//! | `net`, `rayon`, `bytemuck` | the features of `ecs-core` with these names |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod diagnostic;
#[cfg(feature = "edit")]
mod edit;
#[cfg(all(feature = "inspect", not(target_family = "wasm")))]
mod inspect;
mod load;
mod parse;
mod prefab;
mod reload;
mod save;
mod slots;
mod tools;
mod world;

pub use diagnostic::{Diagnostic, Position, SceneError, SceneErrorKind};
#[cfg(feature = "net")]
pub use ecs_core::net;
#[doc(hidden)]
pub use ecs_core::{__columns, __private};
pub use ecs_core::{
    AnyComponent, AnyEvent, Cause, Changes, Chunks, Commands, ComponentAdded, ComponentDisabled,
    ComponentEnabled, ComponentId, ComponentRemoved, ComponentRemoving, ComponentType, Difference,
    DifferenceKind, Entities, Entity, EntityActivated, EntityBuilder, EntityCreated,
    EntityDeactivated, EntityDestroyed, EntityMut, EntityRef, EntityRemoved, Field, FieldMut,
    Fields, FieldsMut, Filter, HookContext, Index, Indexed, IntoSystem, Lifecycle, Mut, On, Or,
    ParentChanged, Prefab, PrefabRef, Prefabs, QueryIter, ReadError, ReadOnlyQuery, Ref, Referrers,
    Res, ResMut, SceneLoaderEvents, Snapshot, State, Subscription, System, SystemAdded,
    SystemContext, SystemDisabled, SystemEnabled, SystemFn, SystemId, SystemRemoved, TagAdded,
    TagRemoved, Transient, UpdateEnded, UpdateStarted, Value, View, ViewQuery, Watch, With,
    Without, World, WorldContext, WorldError, WorldPaused, WorldResumed, WriteError, reflect,
    register, register_resource, schema,
};
pub use ecs_derive::{
    SceneBundle as Bundle, SceneComponent as Component, SceneData as Data, SceneEvent as Event,
    SceneQuery as Query, SceneResource as Resource, scene_system as system,
};
#[cfg(feature = "edit")]
pub use edit::{Origin, Owner, SceneEditor};
#[cfg(all(feature = "inspect", not(target_family = "wasm")))]
pub use inspect::Inspector;
pub use load::{SceneInstance, SceneLoader};
pub use parse::Scene;
pub use save::PendingSave;
pub use slots::{AutosaveSystem, SaveLoadEvents, SaveSlots, SlotInfo, SlotList};
#[cfg(feature = "cli")]
pub use tools::cli::{Cli, cli};
pub use tools::schema::SceneSchema;
#[cfg(feature = "watch")]
pub use tools::watcher::SceneWatcher;
pub use traits::*;
pub use world::SceneExt;

/// These names bring the derives of `ecs-core` too. Behind a glob, ours take their place.
mod traits {
    pub use ecs_core::{Bundle, Component, Event, Query, Resource};
}

/// The one import of a program: `use ecs_scene::prelude::*;`.
pub mod prelude {
    pub use ecs_core::prelude::*;
    pub use ecs_derive::{
        SceneBundle as Bundle, SceneComponent as Component, SceneData as Data, SceneEvent as Event,
        SceneQuery as Query, SceneResource as Resource, scene_system as system,
    };

    #[cfg(feature = "edit")]
    pub use crate::SceneEditor;
    pub use crate::{
        Diagnostic, SaveLoadEvents, SaveSlots, Scene, SceneError, SceneErrorKind, SceneExt,
        SceneInstance, SceneLoader,
    };
}
