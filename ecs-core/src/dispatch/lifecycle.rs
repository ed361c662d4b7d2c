//! The events that the world itself emits. Their order is stated on [`World`](crate::World).

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{AnyEvent, Event};
use crate::codec::Encoder;
use crate::entity::Entity;
use crate::json::WriteError;
use crate::storage::ComponentType;
use crate::type_index::IndexCache;

/// Why a hook runs, or why an entity comes or goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Cause {
    /// Attached by code.
    Added,
    /// Attached by loading a scene, or by reloading an edited one.
    Loaded,
    /// Attached by restoring a save, loading a part or an export, `duplicate`, or a server's message. What an earlier
    /// `on_attach` spawned comes too, unless it is `Transient`.
    Restored,
    /// Detached from an entity that lives on.
    Removed,
    /// Detached to make way for another value of its type.
    Replaced,
    /// Detached because its entity is being destroyed.
    Destroyed,
    /// Detached because its scene is being unloaded or no longer has the entity, because that is being streamed out,
    /// or because a client no longer sees it.
    Unloaded,
    /// Detached by `clear`, by a restore or by dropping the world.
    Cleared,
    /// Attached or detached by a rollback. What the hook queues is dropped.
    RolledBack,
}

/// In an event's payload it is the variant's name in camelCase.
impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut name = format!("{self:?}");
        name[..1].make_ascii_lowercase();
        serializer.serialize_str(&name)
    }
}

/// Channels below this carry events about entities, components and tags.
pub(super) const STRUCTURAL_CHANNELS: usize = Channel::SystemAdded as usize;

pub(super) const BUILT_IN_CHANNELS: u32 = Channel::End as u32;

macro_rules! write_fields {
    ($encoder:ident $(, $field:ident)*) => {{
        #[allow(unused_mut)]
        let mut payload = $encoder.serialize_struct("", <[&str]>::len(&[$(stringify!($field)),*]))?;
        $(payload.serialize_field(stringify!($field), $field)?;)*
        payload.end()
    }};
}

macro_rules! subject {
    (entity $value:ident $($rest:ident)*) => {
        Some(*$value)
    };
    ($($rest:ident)*) => {
        None
    };
}

macro_rules! fixed_channel {
    ($event:ident, $names:expr) => {
        impl Event for $event {
            const NAMES: &'static [&'static str] = $names;

            #[inline]
            fn index_cache() -> Option<&'static IndexCache> {
                static CACHE: IndexCache = IndexCache::fixed(Channel::$event as u32);
                Some(&CACHE)
            }
        }
    };
}

/// An event says either `= "its.name"`, or `in name` if its name holds a type's name.
macro_rules! lifecycle_events {
    ($(
        $(#[$doc:meta])*
        $event:ident $(= $name:literal)? $(in $name_field:ident)? {
            $($(#[$field_doc:meta])* $field:ident: $ty:ty,)*
        }
    )*) => {
        enum Channel {
            $($event,)*
            SceneLoaderEvents,
            End,
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq)]
            #[non_exhaustive]
            pub struct $event {
                $($(#[$field_doc])* pub $field: $ty,)*
                $(pub(crate) $name_field: String,)?
            }

            $(impl $event {
                /// The event's name on the bus.
                pub const NAME: &'static str = $name;
            })?

            impl AnyEvent for $event {
                fn name(&self) -> &str {
                    $($name)? $(&self.$name_field)?
                }

                #[allow(unused_variables)]
                fn entity(&self) -> Option<Entity> {
                    let Self { $($field,)* .. } = self;
                    subject!($($field $field)*)
                }

                fn write_payload(&self, encoder: &mut Encoder) -> Option<Result<(), WriteError>> {
                    let Self { $($field,)* .. } = self;
                    let write = |encoder: &mut Encoder| write_fields!(encoder $(, $field)*);
                    Some(write(encoder))
                }
            }

            fixed_channel!($event, &[$($name)?]);
        )*
    };
}

lifecycle_events! {
    /// `world.entity.created`: an entity has joined the world. Its tags and components follow.
    EntityCreated = "world.entity.created" {
        /// The new entity.
        entity: Entity,
        /// `Added` by code, `Loaded` from a scene, `Restored` from a save, or `RolledBack`.
        cause: Cause,
    }
    /// `entity.destroyed`: an entity's hooks have run. Its name, tags and values are still readable.
    EntityDestroyed = "entity.destroyed" {
        /// The dying entity.
        entity: Entity,
        /// `Destroyed` by code, `Unloaded` with its scene, `Cleared`, as by a restore, or `RolledBack`.
        cause: Cause,
    }
    /// `world.entity.removed`: an entity is gone.
    EntityRemoved = "world.entity.removed" {
        /// The dead entity.
        entity: Entity,
        /// As for [`EntityDestroyed`].
        cause: Cause,
    }
    /// `entity.activated`: an entity matches queries again.
    EntityActivated = "entity.activated" {
        /// The entity.
        entity: Entity,
    }
    /// `entity.deactivated`: an entity matches no query or filter any more.
    EntityDeactivated = "entity.deactivated" {
        /// The entity.
        entity: Entity,
    }
    /// `entity.component.added`: a component is stored, and its `on_attach` has run.
    ComponentAdded = "entity.component.added" {
        /// The component's owner.
        entity: Entity,
        /// The component's type.
        component: ComponentType,
    }
    /// `entity.component.removing`: a component is about to go, and is still readable.
    ComponentRemoving = "entity.component.removing" {
        /// The component's owner.
        entity: Entity,
        /// The component's type.
        component: ComponentType,
    }
    /// `entity.component.removed`: a component's `on_detach` has run.
    ComponentRemoved = "entity.component.removed" {
        /// The former owner.
        entity: Entity,
        /// The component's type.
        component: ComponentType,
    }
    /// `component.<TypeName>.enabled`, such as `component.HealthComponent.enabled`.
    ComponentEnabled in name {
        /// The component's owner.
        entity: Entity,
        /// The component's type.
        component: ComponentType,
    }
    /// `component.<TypeName>.disabled`. A disabled component still matches queries.
    ComponentDisabled in name {
        /// The component's owner.
        entity: Entity,
        /// The component's type.
        component: ComponentType,
    }
    /// `entity.tag.added`: an entity has a tag that it did not have.
    TagAdded = "entity.tag.added" {
        /// The entity.
        entity: Entity,
        /// The tag.
        tag: String,
    }
    /// `entity.tag.removed`: an entity has lost a tag.
    TagRemoved = "entity.tag.removed" {
        /// The entity.
        entity: Entity,
        /// The tag.
        tag: String,
    }
    /// `entity.parent.changed`: an entity has another parent, or none. Dying is no such change.
    ParentChanged = "entity.parent.changed" {
        /// The child.
        entity: Entity,
        /// Its parent now.
        parent: Option<Entity>,
        /// Its parent before.
        previous: Option<Entity>,
    }
    /// `world.system.added`: a system's `on_initialize` has run.
    SystemAdded = "world.system.added" {
        /// The system's type name.
        system: &'static str,
    }
    /// `world.system.removed`: a system's `on_shutdown` has run.
    SystemRemoved = "world.system.removed" {
        /// The system's type name.
        system: &'static str,
    }
    /// `system.<TypeName>.enabled`, such as `system.HealthSystem.enabled`.
    SystemEnabled in name {
        /// The system's type name.
        system: &'static str,
    }
    /// `system.<TypeName>.disabled`.
    SystemDisabled in name {
        /// The system's type name.
        system: &'static str,
    }
    /// `world.update.start`: the systems are about to run.
    UpdateStarted = "world.update.start" {
        /// The step in seconds, multiplied by the time scale.
        dt: f32,
    }
    /// `world.update.end`: the systems have run.
    UpdateEnded = "world.update.end" {
        /// The step in seconds, multiplied by the time scale.
        dt: f32,
    }
    /// `world.paused`: pauseable systems rest.
    WorldPaused = "world.paused" {}
    /// `world.resumed`: all systems run again.
    WorldResumed = "world.resumed" {}
}

/// The steps of loading a scene or restoring a save.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SceneLoaderEvents {
    /// `sceneloader.loaded`: the whole scene has been read and checked. Nothing has changed yet.
    #[non_exhaustive]
    Loaded {
        /// The scene's name, if it has one.
        name: Option<String>,
    },
    /// `sceneloader.error`: a scene was refused, and the world is as it was.
    #[non_exhaustive]
    Error {
        /// What is wrong with it.
        message: String,
    },
    /// `sceneloader.system.created`: the scene has started a system.
    #[non_exhaustive]
    SystemCreated {
        /// The system's type name.
        system: &'static str,
    },
    /// `sceneloader.component.loaded`: follows a component's `entity.component.added`.
    #[non_exhaustive]
    ComponentLoaded {
        /// The component's owner.
        entity: Entity,
        /// The component's type.
        component: ComponentType,
    },
    /// `sceneloader.entity.created`: follows an entity's last component.
    #[non_exhaustive]
    EntityCreated {
        /// The new entity.
        entity: Entity,
    },
}

impl SceneLoaderEvents {
    /// The name of [`Loaded`](Self::Loaded).
    pub const LOADED: &'static str = "sceneloader.loaded";
    /// The name of [`Error`](Self::Error).
    pub const ERROR: &'static str = "sceneloader.error";
    /// The name of [`SystemCreated`](Self::SystemCreated).
    pub const SYSTEM_CREATED: &'static str = "sceneloader.system.created";
    /// The name of [`ComponentLoaded`](Self::ComponentLoaded).
    pub const COMPONENT_LOADED: &'static str = "sceneloader.component.loaded";
    /// The name of [`EntityCreated`](Self::EntityCreated).
    pub const ENTITY_CREATED: &'static str = "sceneloader.entity.created";
}

impl AnyEvent for SceneLoaderEvents {
    fn name(&self) -> &str {
        match self {
            Self::Loaded { .. } => Self::LOADED,
            Self::Error { .. } => Self::ERROR,
            Self::SystemCreated { .. } => Self::SYSTEM_CREATED,
            Self::ComponentLoaded { .. } => Self::COMPONENT_LOADED,
            Self::EntityCreated { .. } => Self::ENTITY_CREATED,
        }
    }

    fn entity(&self) -> Option<Entity> {
        match self {
            Self::ComponentLoaded { entity, .. } | Self::EntityCreated { entity } => Some(*entity),
            _ => None,
        }
    }

    fn write_payload(&self, encoder: &mut Encoder) -> Option<Result<(), WriteError>> {
        let write = |encoder: &mut Encoder| match self {
            Self::Loaded { name } => write_fields!(encoder, name),
            Self::Error { message } => write_fields!(encoder, message),
            Self::SystemCreated { system } => write_fields!(encoder, system),
            Self::ComponentLoaded { entity, component } => {
                write_fields!(encoder, entity, component)
            }
            Self::EntityCreated { entity } => write_fields!(encoder, entity),
        };
        Some(write(encoder))
    }
}

fixed_channel!(SceneLoaderEvents, &[]);
