//! Saved resources: the trait, and its table of functions.
//!
//! To the codec, the registry and the loader, a resource is a component of the type [`StandIn`],
//! which no entity ever has. So it is read, compared, migrated and described by their code.

use std::any::{Any, type_name};

use super::definition::{Annotations, Definition, Json, Migrate, Saved};
use super::patch::Decoded;
use super::registry::add_resource;
use crate::codec::data::{Change, Codec, SwapFn};
use crate::codec::{self, Encoder, Verifier};
use crate::json::{Names, WriteError, Writer};
use crate::storage::{AnyComponent, ComponentType, TypeInfo, VecColumns};
use crate::world::World;

/// A resource that loads from a scene's `resources` and is saved there. Derive it; never implement
/// it.
///
/// Any other type can be a resource too, and stays out of files.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a saved resource",
    note = "add `#[derive(Resource)]` to `{Self}`"
)]
pub trait Resource: Sized + Send + Sync + 'static {
    /// `None` if it is transient.
    #[doc(hidden)]
    const RESOURCE: Option<ResourceDefinition<Self>>;
}

/// Makes a resource known to scenes and saves, for the whole process. A second call does nothing.
///
/// The derive does this for you, with the same exceptions as for [`register`](crate::register). A
/// resource that is not registered is not saved.
pub fn register_resource<R: Resource>() {
    stand_in::<R>().into_iter().for_each(add_resource);
}

/// A resource that the derive has made known.
pub struct ResourceSubmission(pub(super) fn() -> Option<ComponentType>);

inventory::collect!(ResourceSubmission);

impl ResourceSubmission {
    pub(super) const fn of<R: Resource>() -> Self {
        Self(stand_in::<R>)
    }
}

fn stand_in<R: Resource>() -> Option<ComponentType> {
    (const { R::RESOURCE.is_some() }).then(ComponentType::of::<StandIn<R>>)
}

/// What the derive knows of a resource.
#[allow(missing_docs)]
pub struct ResourceDefinition<R> {
    pub name: &'static str,
    pub type_name: &'static str,
    pub aliases: &'static [&'static str],
    pub doc: &'static str,
    pub version: u32,
    pub migrate: Option<Migrate>,
    pub clone: Option<fn(&R) -> R>,
    pub codec: Codec<R>,
    pub write: fn(&R, &mut Encoder) -> Result<(), WriteError>,
    pub swap_fields: SwapFn<R>,
}

fn definition<R: Resource>() -> ResourceDefinition<R> {
    R::RESOURCE.expect("a transient resource is never registered")
}

struct StandIn<R>(R);

impl<R: Resource> AnyComponent for StandIn<R> {
    type Columns = VecColumns<Self>;

    const INFO: &'static TypeInfo = &match R::RESOURCE {
        Some(it) => TypeInfo::of::<Self>(it.name, it.type_name, None, Self::CODEC),
        None => TypeInfo::of::<Self>("", "", None, Self::CODEC),
    };
}

impl<R: Resource> Saved for StandIn<R> {
    const DEFINITION: Definition<Self> = match R::RESOURCE {
        None => Definition {
            aliases: &[],
            doc: "",
            version: 1,
            migrate: None,
            migrate_entity: None,
            json: None,
        },
        Some(it) => Definition {
            aliases: it.aliases,
            doc: it.doc,
            version: it.version,
            migrate: it.migrate,
            migrate_entity: None,
            json: Some(Json {
                codec: Codec {
                    read: |decoder, variant| {
                        (definition::<R>().codec.read)(decoder, variant).map(Self)
                    },
                    default: match it.codec.default {
                        Some(_) => Some(|| Self(default().expect("it has a default"))),
                        None => None,
                    },
                    form: it.codec.form,
                    is_plain: it.codec.is_plain,
                },
                write: |this, encoder| (definition::<R>().write)(&this.0, encoder),
                swap_fields: |old, new, change| {
                    (definition::<R>().swap_fields)(&mut old.0, &mut new.0, change)
                },
            }),
        },
    };

    const RESOURCE: Option<&'static ResourceInfo> = Some(&ResourceInfo {
        path: type_name::<R>,
        get: |world| Some(world.resource::<R>()?),
        take: |world| Some(Box::new(world.remove_resource::<R>()?)),
        insert: |world, value| Some(Box::new(world.insert_resource(*unboxed::<R>(value))?)),
        default: || Some(Box::new(default::<R>()?)),
        clone: match R::RESOURCE {
            Some(ResourceDefinition { clone: Some(_), .. }) => Some(clone::<R>),
            _ => None,
        },
        put: put::<R>,
        encode: encode::<R>,
    });
}

/// A resource's value, of any type.
pub type AnyResource = dyn Any + Send + Sync;

/// Copies a value of one resource type.
pub type CloneResource = fn(&AnyResource) -> Box<AnyResource>;

type Encode = fn(&AnyResource, Annotations<'_>, &dyn Names, &mut Writer) -> Result<(), WriteError>;

/// What a resource needs besides the functions of its [`StandIn`].
pub struct ResourceInfo {
    pub(super) path: fn() -> &'static str,
    pub(super) get: fn(&World) -> Option<&AnyResource>,
    pub(super) take: fn(&mut World) -> Option<Box<AnyResource>>,
    pub(super) insert: fn(&mut World, Box<AnyResource>) -> Option<Box<AnyResource>>,
    pub(super) default: fn() -> Option<Box<AnyResource>>,
    pub(super) clone: Option<CloneResource>,
    pub(super) put: fn(&mut World, Decoded, Option<Change<'_>>),
    pub(super) encode: Encode,
}

const WRONG_TYPE: &str = "the value is of this resource type";

fn unboxed<R: Resource>(value: Box<AnyResource>) -> Box<R> {
    value.downcast().expect(WRONG_TYPE)
}

fn default<R: Resource>() -> Option<R> {
    definition::<R>().codec.default.map(|default| default())
}

fn clone<R: Resource>(value: &AnyResource) -> Box<AnyResource> {
    let clone = definition::<R>().clone.expect("it is `Clone`");
    Box::new(clone(value.downcast_ref().expect(WRONG_TYPE)))
}

/// Gives the world the value, or if it has the resource, just the fields that `change`.
fn put<R: Resource>(world: &mut World, value: Decoded, change: Option<Change<'_>>) {
    let StandIn::<R>(mut new) = value.into_value().expect(WRONG_TYPE);
    match change.zip(world.resource_mut::<R>()) {
        Some((change, old)) => (definition::<R>().swap_fields)(old, &mut new, change),
        None => drop(world.insert_resource(new)),
    }
}

fn encode<R: Resource>(
    value: &AnyResource,
    (enabled, unknown): Annotations<'_>,
    names: &dyn Names,
    writer: &mut Writer,
) -> Result<(), WriteError> {
    let ResourceDefinition { codec, write, .. } = definition::<R>();
    let value = value.downcast_ref().expect(WRONG_TYPE);
    let verifier = Verifier {
        codec: &codec,
        write: &write,
    };
    let write = |encoder: &mut Encoder| write(value, encoder);
    codec::encode(&write, Some(&verifier), enabled, unknown, names, writer)
}
