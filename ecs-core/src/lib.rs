//! Entities, derived components, hooks, events, queries and systems, in safe Rust.
//!
//! This is the core of `ecs-scene`, which adds scene files and saves. Depend on it directly if you
//! need neither.
//!
//! ```
//! use ecs_core::prelude::*;
//!
//! #[derive(Component)]
//! struct HealthComponent {
//!     #[component(default = 100)]
//!     current: i32,
//! }
//!
//! #[derive(Event)]
//! enum HealthInputEvents {
//!     Damage { entity: Entity, amount: i32 },
//! }
//!
//! impl Lifecycle for HealthComponent {
//!     fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
//!         ctx.listen_to(ctx.owner(), |this: &mut Self, event: &HealthInputEvents, ctx| {
//!             let HealthInputEvents::Damage { amount, .. } = event;
//!             this.current -= amount;
//!             if this.current <= 0 {
//!                 ctx.remove_entity(ctx.owner());
//!             }
//!         });
//!     }
//! }
//!
//! let mut world = World::new();
//! let orc = world.create_entity("Orc")?.add(HealthComponent::default()).id();
//! world.emit(HealthInputEvents::Damage { entity: orc, amount: 100 });
//! assert!(!world.is_alive(orc));
//! # Ok::<(), WorldError>(())
//! ```
//!
//! Start at [`World`].
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `rayon` | `QueryIter::par_iter` and `QueryIter::par_chunks`; systems that do not clash run at once |
//! | `bytemuck` | `Field::bytes`: a numeric field of a `columns` component as bytes, with no copy |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Lets this crate's own tests use the derives, which name it.
#[cfg(test)]
extern crate self as ecs_core;

mod codec;
mod dispatch;
mod entity;
mod json;
mod panic;
mod persist;
mod query;
mod shareable;
mod storage;
mod system;
mod type_index;
mod world;

pub use codec::schema;
pub use dispatch::{
    AnyEvent, Cause, Changes, ComponentAdded, ComponentDisabled, ComponentEnabled,
    ComponentRemoved, ComponentRemoving, EntityActivated, EntityCreated, EntityDeactivated,
    EntityDestroyed, EntityRemoved, Event, ParentChanged, SceneLoaderEvents, Subscription,
    SystemAdded, SystemDisabled, SystemEnabled, SystemRemoved, TagAdded, TagRemoved, UpdateEnded,
    UpdateStarted, Watch, WorldPaused, WorldResumed,
};
pub use ecs_derive::{Bundle, Component, Data, Event, Query, Resource, system};
pub use entity::Entity;
pub use json::WriteError;
pub use persist::{Difference, Resource, Snapshot, format, register, register_resource};
pub use query::{
    Chunks, Filter, Or, Query, QueryIter, ReadOnlyQuery, View, ViewQuery, With, Without,
};
/// The JSON tree that a component's `migrate` function edits.
pub use serde_json::Value;
pub use storage::{
    AnyComponent, Bundle, Component, ComponentType, Field, FieldMut, Fields, FieldsMut, Mut, Ref,
};
pub use system::{Entities, Res, ResMut, System, SystemContext, SystemFn};
pub use world::{
    Commands, ComponentId, EntityBuilder, EntityMut, EntityRef, HookContext, Lifecycle, ReadError,
    World, WorldContext, WorldError,
};

/// All that a program needs: `use ecs_core::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "rayon")]
    #[doc(no_inline)]
    pub use rayon::iter::{IndexedParallelIterator as _, ParallelIterator as _};

    // The trait alone: at the root, the name is a derive too.
    #[doc(no_inline)]
    pub use crate::storage::Bundle;
    #[doc(no_inline)]
    pub use crate::{
        AnyComponent, AnyEvent, Cause, Changes, Component, ComponentAdded, ComponentDisabled,
        ComponentEnabled, ComponentId, ComponentRemoved, ComponentRemoving, ComponentType, Data,
        Entity, EntityActivated, EntityBuilder, EntityCreated, EntityDeactivated, EntityDestroyed,
        EntityMut, EntityRef, EntityRemoved, Event, Filter, HookContext, Lifecycle,
        SceneLoaderEvents, Subscription, System, SystemAdded, SystemContext, SystemDisabled,
        SystemEnabled, SystemRemoved, TagAdded, TagRemoved, UpdateEnded, UpdateStarted, Value,
        Watch, With, Without, World, WorldContext, WorldError, WorldPaused, WorldResumed, register,
        system,
    };
}

/// What the macros expand to, and what `ecs-scene` shares with this crate. It is no part of the
/// public API, and changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    pub use crate::codec::data::private::*;
    pub use crate::codec::{field_index, is_missing_field};
    pub use crate::dispatch::{Pass, Rule, Subject};
    pub use crate::entity::{MapValues, NoTargets, TargetProbe};
    pub use crate::persist::{
        AnyResource, Blueprint, BlueprintEntity, CloneResource, EntityFields, ExportResources,
        ImportParents, ImportResources, Migrated, Prefab, PrefabValue, ResourceDefinition,
        ResourceType, are_in_creation_order, define_prefab, entity_migration, prefab_named,
        prefab_names, use_component, write_known_keys,
    };
    pub use crate::persist::{
        ComponentSubmission, Definition, EventSubmission, ImportInstance, Json, Misread, Missing,
        NotThreadSafe, Saved, SceneChange, SceneRecord, ThreadProbe, editor, find_restored,
        migrated, stand_in, write_entity, write_versions,
    };
    pub use crate::query::{
        Accesses, Condition, FromItem, Lender, QueryStruct, Row, Sealed as SealedQuery, SealedView,
        Values,
    };
    pub use crate::storage::{
        BundleStruct, CloneProbe, ColumnCursor, Columns, FieldVisitor, NoClone, OnDead, References,
        RowLookup, Sealed as SealedBundle, Storage, Tables, TypeInfo, VecColumns, clear_field,
    };
    pub use crate::system::info::*;
    pub use crate::system::{
        Declared, DefaultProbe, NoDefault, Param, ParamSource, Signature, SystemSubmission,
    };
    pub use crate::type_index::IndexCache;
    pub use crate::world::{HookProbe, Hooks, NoHooks};
    pub use crate::{
        __bundle_struct as bundle_struct, __columns as columns, __query_struct as query_struct,
        __view_struct as view_struct,
    };
}
