//! Arrays of any length. serde's own impls end at 32 items.
//!
//! The derive reads from a field's type the way to its arrays, and writes that as a [`Route`].

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, Error, IgnoredAny, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A longer array is a list to serde, so that its schema does not describe each item.
const LONGEST_TUPLE: usize = 32;

/// Reads and writes a `T`: `()` with its own impls, and `(R,)` as a container whose items go by `R`.
#[allow(missing_docs)]
pub trait Route<T> {
    fn write<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error>;
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error>;
}

/// A value, or a reference to one, that goes by the route `R`.
pub struct Routed<T, R>(pub T, PhantomData<R>);

impl<T, R> Routed<T, R> {
    /// Wraps it.
    pub fn new(value: T) -> Self {
        Self(value, PhantomData)
    }
}

impl<T, R: Route<T>> Serialize for Routed<&T, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        R::write(self.0, serializer)
    }
}

impl<'de, T, R: Route<T>> Deserialize<'de> for Routed<T, R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        R::read(deserializer).map(Self::new)
    }
}

macro_rules! routes {
    ($([$($generics:tt)*] $route:ty, $ty:ty: |$value:ident, $serializer:ident| $write:expr, |$deserializer:ident| $read:expr;)*) => {$(
        impl<$($generics)*> Route<$ty> for $route {
            fn write<S: Serializer>($value: &$ty, $serializer: S) -> Result<S::Ok, S::Error> {
                $write
            }

            fn read<'de, D: Deserializer<'de>>($deserializer: D) -> Result<$ty, D::Error> {
                $read
            }
        }
    )*};
}

routes! {
    [T: Serialize + DeserializeOwned] (), T: |value, to| value.serialize(to), |from| T::deserialize(from);
    [T, R: Route<T>] (R,), Box<T>: |value, to| R::write(value, to), |from| R::read(from).map(Box::new);
    [T, R: Route<T>] (R,), Option<T>: |value, to| value.as_ref().map(Routed::<_, R>::new).serialize(to),
        |from| Ok(Option::<Routed<T, R>>::deserialize(from)?.map(|it| it.0));
    [T, R: Route<T>] (R,), Vec<T>: |value, to| to.collect_seq(value.iter().map(Routed::<_, R>::new)),
        |from| Ok(Vec::<Routed<T, R>>::deserialize(from)?.into_iter().map(|it| it.0).collect());
    [T, R: Route<T>, const N: usize] (R,), [T; N]: |value, to| write_array::<T, R, S>(value, to),
        |from| Items::<T, R, N>(PhantomData).read(from);
}

fn write_array<T, R: Route<T>, S: Serializer>(
    array: &[T],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut items = array.iter().map(Routed::<_, R>::new);
    if array.len() > LONGEST_TUPLE {
        return serializer.collect_seq(items);
    }
    let mut tuple = serializer.serialize_tuple(array.len())?;
    items.try_for_each(|item| tuple.serialize_element(&item))?;
    tuple.end()
}

struct Items<T, R, const N: usize>(PhantomData<(T, R)>);

impl<T, R: Route<T>, const N: usize> Items<T, R, N> {
    fn read<'de, D: Deserializer<'de>>(self, deserializer: D) -> Result<[T; N], D::Error> {
        if N > LONGEST_TUPLE {
            deserializer.deserialize_seq(self)
        } else {
            deserializer.deserialize_tuple(N, self)
        }
    }
}

impl<'de, T, R: Route<T>, const N: usize> Visitor<'de> for Items<T, R, N> {
    type Value = [T; N];

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an array of length {N}")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<[T; N], A::Error> {
        let mut items = Vec::with_capacity(N);
        while items.len() < N
            && let Some(item) = seq.next_element::<Routed<T, R>>()?
        {
            items.push(item.0);
        }
        let mut count = items.len();
        while count >= N && N > LONGEST_TUPLE && seq.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        items
            .try_into()
            .ok()
            .filter(|_| count == N)
            .ok_or_else(|| Error::invalid_length(count, &self))
    }
}
