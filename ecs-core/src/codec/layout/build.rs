use serde::de::{DeserializeOwned, Error};

use super::Layout;

/// Marks the [`Build`] that `#[derive(Component)]` writes.
pub enum AsComponent {}

/// Marks the [`Build`] that `#[derive(Data)]` writes.
pub enum AsData {}

/// Marks the [`Build`] that `#[derive(Resource)]` writes.
pub enum AsResource {}

/// Marks the [`Build`] that `#[derive(Event)]` writes.
pub enum AsEvent {}

/// A type that can be put together from its saved fields. `Role` lets one type have several derives.
pub trait Build<Role>: Sized {
    /// The saved form.
    const LAYOUT: &'static Layout;

    /// [`Plain::is_plain`](super::Plain::is_plain), of all the saved fields.
    fn fields_are_plain(levels: u8) -> bool;

    /// Makes the variant with this index in the layout.
    ///
    /// # Errors
    /// Passes on the errors of `source`.
    fn build<'de, S: FieldSource<'de>>(variant: usize, source: &mut S) -> Result<Self, S::Error>;
}

/// The fields of one value, in the order in which the input has them.
pub trait FieldSource<'de> {
    /// The error of the format being read.
    type Error: Error;

    /// The index in the layout of the next field, whose [`value`](Self::value) must be read next.
    ///
    /// # Errors
    /// Fails, at the latest in place of the final `None`, if any field was wrong or missing.
    fn next_field(&mut self) -> Result<Option<usize>, Self::Error>;

    /// The value of that field, or `None` to carry on as if the field were absent.
    ///
    /// # Errors
    /// Fails if the value is wrong and the format cannot carry on after it.
    fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Self::Error>;

    /// The value that was read, or else the fallback.
    ///
    /// # Errors
    /// Fails if there is neither, which `next_field` rules out for all but skipped fields.
    #[inline]
    fn or_fallback<T>(read: Option<T>, fallback: Option<fn() -> T>) -> Result<T, Self::Error> {
        match (read, fallback) {
            (Some(value), _) => Ok(value),
            (None, Some(fallback)) => Ok(fallback()),
            (None, None) => Err(Error::custom(
                "a field that is not saved has no value: implement `Default` for this type",
            )),
        }
    }
}
