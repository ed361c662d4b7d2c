//! Lets a derive report a field that is not `Send` or `Sync` once, in its own words.
//!
//! The derived impls hold only where the type is thread-safe, so they raise no error themselves.
//! What must name them outside of an impl goes through this probe.

use std::marker::PhantomData;

use super::{ComponentSubmission, EventSubmission, Resource, ResourceSubmission};
use crate::dispatch::{Event, WorldPaused};
use crate::storage::{AnyComponent, ComponentType};

/// Where an inherent const does not apply to `T`, the name resolves to that of [`NotThreadSafe`].
pub struct ThreadProbe<T>(PhantomData<T>);

impl<T: Send> ThreadProbe<T> {
    /// Whether `T` is `Send`.
    pub const SEND: bool = true;
}

impl<T: Send + Sync> ThreadProbe<T> {
    /// Whether `T` is both.
    pub const SEND_AND_SYNC: bool = true;
}

impl<T: AnyComponent> ThreadProbe<T> {
    /// Registers `T`.
    pub const COMPONENT: ComponentSubmission = ComponentSubmission(ComponentType::of::<T>);
}

impl<T: Event> ThreadProbe<T> {
    /// Registers `T`.
    pub const EVENT: EventSubmission = EventSubmission::of::<T>();
}

impl<T: Resource> ThreadProbe<T> {
    /// Registers `T`.
    pub const RESOURCE: ResourceSubmission = ResourceSubmission::of::<T>();
}

/// The negative answers. A program that gets one does not compile, so the submissions never run.
#[allow(missing_docs)]
pub trait NotThreadSafe {
    const SEND: bool = false;
    const SEND_AND_SYNC: bool = false;
    const COMPONENT: ComponentSubmission = ComponentSubmission(|| unreachable!());
    const EVENT: EventSubmission = EventSubmission::of::<WorldPaused>();
    const RESOURCE: ResourceSubmission = ResourceSubmission(|| None);
}

impl<T> NotThreadSafe for ThreadProbe<T> {}
