//! The fields of a component that an editor draws on a map.

use crate::entity::Entity;
use crate::world::World;

/// What `#[component(position)]` and `#[component(radius)]` say of a type.
pub struct Geometry {
    /// The names of the two coordinates in a file.
    pub position: Option<[&'static str; 2]>,
    /// How many fields say `radius`.
    pub radii: usize,
    /// Reads one of the coordinates, or after them one of the radii.
    pub number: fn(&World, Entity, usize) -> Option<f64>,
}

/// The type of a coordinate or a radius.
#[diagnostic::on_unimplemented(
    message = "a `position` or a `radius` is an integer or a float, and `{Self}` is neither"
)]
pub trait Number: Copy {
    /// The nearest `f64`.
    fn to_f64(self) -> f64;
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Number for $ty {
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

numbers!(f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
