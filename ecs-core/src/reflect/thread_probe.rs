//! Lets a derive report a field that is not `Send` or `Sync` once, in its own words.
//!
//! The derived impls hold only where the type is thread-safe, so they raise no error themselves.
//! What must name them outside of an impl goes through this probe.

use std::marker::PhantomData;

use super::ValueType;
use super::events::EventSubmission;
use super::registry::{Resource, Submission};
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
    pub const COMPONENT: Submission = Submission(|| ComponentType::of::<T>().value_type());
}

impl<T: Event> ThreadProbe<T> {
    /// Registers `T`.
    pub const EVENT: EventSubmission = EventSubmission::of::<T>();
}

impl<T: Resource> ThreadProbe<T> {
    /// Registers `T`.
    pub const RESOURCE: Submission = Submission(|| ValueType(T::INFO));
}

/// The negative answers. A program that gets one does not compile, so the submissions never run.
#[allow(missing_docs)]
pub trait NotThreadSafe {
    const SEND: bool = false;
    const SEND_AND_SYNC: bool = false;
    const COMPONENT: Submission = Submission(|| unreachable!());
    const EVENT: EventSubmission = EventSubmission::of::<WorldPaused>();
    const RESOURCE: Submission = Self::COMPONENT;
}

impl<T> NotThreadSafe for ThreadProbe<T> {}
