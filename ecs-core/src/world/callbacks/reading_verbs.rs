//! The reading methods that a callback's context and the parameter `Entities` share.

/// Writes the methods that read all about an entity but its values. `$world` is a `&$w World`.
macro_rules! reading_verbs {
    ($receiver:tt, $w:lifetime, $world:expr) => {
        reading_verbs!($receiver $world; is_alive(entity: Entity) -> bool);
        reading_verbs!($receiver $world; is_absent(entity: Entity) -> bool);

reading_verbs!($receiver $world; is_active(entity: Entity) -> bool);
        reading_verbs!($receiver $world; is_active_in_hierarchy(entity: Entity) -> bool);
        reading_verbs!($receiver $world; find(name: &str) -> Option<Entity>);
        reading_verbs!($receiver $world; name(entity: Entity) -> Option<&$w str>);
        reading_verbs!($receiver $world; has_tag(entity: Entity, tag: &str) -> bool);
        reading_verbs!($receiver $world; tags(entity: Entity) -> impl Iterator<Item = &$w str>);
        reading_verbs!($receiver $world; parent(entity: Entity) -> Option<Entity>);
        reading_verbs!($receiver $world; children(entity: Entity) -> impl Iterator<Item = Entity>);
        reading_verbs!($receiver $world; descendants(entity: Entity) -> impl Iterator<Item = Entity>);
    };
    (($($this:tt)*) $world:expr; $name:ident($($arg:ident: $ty:ty),*) -> $output:ty) => {
        #[doc = concat!("See [`World::", stringify!($name), "`].")]
        #[inline]
        pub fn $name($($this)*, $($arg: $ty),*) -> $output {
            $world.$name($($arg),*)
        }
    };
}
pub(crate) use reading_verbs;
