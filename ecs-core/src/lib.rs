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
//! Start at [`World`]. For writing an editor or another tool, see [`reflect`].
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `net` | `net::Server` and `net::Client`, which keep copies of a world in step |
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
#[cfg(feature = "net")]
pub mod net;
mod panic;
mod query;
pub mod reflect;
mod shareable;
mod snapshot;
mod storage;
mod system;
mod transfer;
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
pub use entity::{Entity, PrefabRef};
pub use json::WriteError;
pub use query::{
    Chunks, Filter, Or, Query, QueryIter, ReadOnlyQuery, View, ViewQuery, With, Without,
};
pub use reflect::registry::{Resource, register, register_resource};
pub use reflect::transient::Transient;
/// The JSON tree that a component's `migrate` function edits.
pub use serde_json::Value;
pub use snapshot::{Difference, DifferenceKind, Snapshot};
pub use storage::{
    AnyComponent, Bundle, Component, ComponentType, Field, FieldMut, Fields, FieldsMut, Indexed,
    Mut, Ref,
};
pub use system::{
    Entities, Index, IntoSystem, On, Referrers, Res, ResMut, System, SystemContext, SystemFn,
    SystemId,
};
pub use transfer::{Prefab, Prefabs, scene_support};
pub use world::{
    Commands, ComponentId, EntityBuilder, EntityMut, EntityRef, HookContext, Lifecycle, ReadError,
    State, World, WorldContext, WorldError,
};

/// All that a program needs: `use ecs_core::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "rayon")]
    #[doc(no_inline)]
    pub use rayon::iter::{IndexedParallelIterator as _, ParallelIterator as _};

    #[doc(no_inline)]
    pub use crate::{
        AnyComponent, AnyEvent, Bundle, Cause, Changes, Commands, Component, ComponentAdded,
        ComponentDisabled, ComponentEnabled, ComponentId, ComponentRemoved, ComponentRemoving,
        ComponentType, Data, Entities, Entity, EntityActivated, EntityBuilder, EntityCreated,
        EntityDeactivated, EntityDestroyed, EntityMut, EntityRef, EntityRemoved, Event, Filter,
        HookContext, Index, Lifecycle, On, Or, ParentChanged, Prefab, PrefabRef, Prefabs, Query,
        Referrers, Res, ResMut, Resource, SceneLoaderEvents, Snapshot, Subscription, System,
        SystemAdded, SystemContext, SystemDisabled, SystemEnabled, SystemFn, SystemId,
        SystemRemoved, TagAdded, TagRemoved, Transient, UpdateEnded, UpdateStarted, Value, View,
        Watch, With, Without, World, WorldContext, WorldError, WorldPaused, WorldResumed, register,
        register_resource, system,
    };
}

/// What the macros expand to. It is no part of the API, and changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    pub use crate::codec::binary::{Damaged, SomeFields};
    pub use crate::codec::data::private::*;
    pub use crate::dispatch::{Pass, Rule, Subject};
    pub use crate::entity::{
        EntityMapper, Leaf, Location, MapEntities, NoWalk, Own, WalkProbe, Walker,
    };
    pub use crate::query::{
        Accesses, Condition, FromItem, QueryStruct, Row, Sealed as SealedQuery, SealedView, Sets,
        StoreSource, ValueLookup,
    };
    pub use crate::reflect::definition::{Bytes, Definition, Json, Migrated, Saved, migrated};
    pub use crate::reflect::definition::{FieldSettings, Replication};
    pub use crate::reflect::events::EventSubmission;
    pub use crate::reflect::geometry::{Geometry, Number};
    pub use crate::reflect::registry::GenericResource;
    pub use crate::reflect::thread_probe::{NotThreadSafe, ThreadProbe};
    pub use crate::reflect::value_info::{Erased, ValueInfo};
    pub use crate::storage::{
        BundleStruct, CloneAll, CloneProbe, ColumnCursor, Columns, FieldVisitor, MapValues,
        NoClone, NoTargets, OnDead, References, Required, Requirement, RowLookup,
        Sealed as SealedBundle, Storage, Tables, TargetProbe, TypeInfo, VecColumns, clear_field,
    };
    pub use crate::system::{
        Attribute, Declared, DefaultProbe, NoDefault, Param, ParamSource, RunCondition, Signature,
        SystemSubmission,
    };
    pub use crate::type_index::IndexCache;
    pub use crate::world::{HookProbe, Hooks, NoHooks, StateInfo};
    pub use crate::{
        __bundle_struct as bundle_struct, __columns as columns, __query_struct as query_struct,
        __view_struct as view_struct,
    };
}
