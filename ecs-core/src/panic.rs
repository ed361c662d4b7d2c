//! Panics of user code, which wait until the operation that they interrupted is complete.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use sync_wrapper::SyncWrapper;

/// The first panic that has been caught, if any.
#[derive(Default)]
pub struct PendingPanic(Option<SyncWrapper<Box<dyn Any + Send>>>);

impl PendingPanic {
    #[inline]
    pub(crate) fn catch(code: impl FnOnce()) -> Self {
        Self(
            catch_unwind(AssertUnwindSafe(code))
                .err()
                .map(SyncWrapper::new),
        )
    }

    #[inline]
    pub(crate) fn is_some(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub(crate) fn keep_first(&mut self, later: Self) {
        if later.is_some() && !self.is_some() {
            *self = later;
        }
    }

    /// Drops a value whose destructor is user code.
    #[inline]
    pub(crate) fn dispose<T>(&mut self, value: T) {
        if const { std::mem::needs_drop::<T>() } {
            self.keep_first(Self::catch(|| drop(value)));
        }
    }

    #[inline]
    pub(crate) fn resume(&mut self) {
        if let Some(payload) = self.0.take() {
            resume_unwind(payload.into_inner());
        }
    }
}
