//! All that passes between a value and our codec outside serde's traits, and why serde forces it.
//!
//! | Channel | Reason |
//! |---|---|
//! | [`with_layout`], a thread-local | A `Data` type inside a `Vec` is read through `Deserializer`, which has no room for aliases or required fields. |
//! | [`BufferedNames`], a thread-local | Tagged, untagged and flattened types are read from serde's own buffer, where an `Entity` or a `PrefabRef` meets its name out of the decoder's sight. |
//! | [`UnnamedEntities`], a thread-local | An `Entity` cannot tell whose serializer it is given, and its bits in a save would load as a stranger. |
//! | [`MAX_READINGS`] of one value | A foreign `Deserialize` stops at its first mistake, and cannot be asked for a field's default. Nor can a thread-local borrow the resolver, so buffered names are looked up between readings. |
//! | Reserved struct names | A name is all that a type can tell a format. Two of the four are serde_json's. |
//! | Tests of `type_name` | serde has no call for a set, a hash map, an optional entity or the tag of an enum, and does not say whose visitor asks for "any" value. |
//!
//! Each thread-local is set by a guard, so a panic in a type's own code leaves nothing behind.

use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Layout;
use crate::entity::{Entity, PrefabRef};
use crate::json::{Problem, Resolve, clip, look_up, type_head, unknown_name};

/// How often one value may be read. The bound keeps the time linear.
pub(crate) const MAX_READINGS: usize = 64;

/// The newtype name under which an [`Entity`] passes its bits.
pub(crate) const ENTITY_TOKEN: &str = "$ecs_core::Entity";

/// The newtype name under which a [`PrefabRef`] passes its name.
pub(crate) const PREFAB_TOKEN: &str = "$ecs_core::PrefabRef";

/// The struct name under which serde_json passes a number's text, with `arbitrary_precision`.
pub(crate) const NUMBER_TOKEN: &str = "$serde_json::private::Number";

/// The struct name under which serde_json passes a `RawValue`.
pub(crate) const RAW_VALUE_TOKEN: &str = "$serde_json::private::RawValue";

/// Whether `T` is one of serde_json's, which has no NaN, and may want a number as its text.
pub(crate) fn is_from_serde_json<T>() -> bool {
    type_name::<T>().starts_with("serde_json::")
}

/// Whether a field of this type is the tag of an enum. serde passes that as a `str`, which no field is.
#[inline]
pub(crate) fn is_tag<T: ?Sized>() -> bool {
    type_name::<T>() == "str"
}

/// Whether `T` takes `""` for `None`.
#[inline]
pub(crate) fn is_optional_entity<T>() -> bool {
    type_name::<T>() == type_name::<Option<Entity>>()
}

/// All that tells an empty `Vec<u8>` from an empty `Vec<String>`.
#[inline]
pub(crate) fn collection_name<T>() -> &'static str {
    type_name::<T>()
}

/// The collections that serde passes like any other list or map, but that we treat differently.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Collection {
    /// A map or a set of `std` or `hashbrown`, whose order means nothing.
    Hash,
    /// A map or a set.
    BTree,
    IndexSet,
    BinaryHeap,
    Array,
    Other,
}

impl Collection {
    #[inline]
    pub(crate) fn of<T>() -> Self {
        match type_name::<T>() {
            // The commonest, in a test that the compiler can answer.
            name if name.starts_with("&alloc::vec::") || name.starts_with("alloc::vec::") => {
                Self::Other
            }
            name if name.starts_with('[') => Self::Array,
            name => Self::named(name.trim_start_matches('&')),
        }
    }

    /// The crate counts too, since anybody may call an ordered type `HashMap`.
    pub(crate) fn named(name: &str) -> Self {
        match (name.split(':').next(), type_head(name)) {
            (Some("std" | "hashbrown"), "HashMap" | "HashSet") => Self::Hash,
            (_, "Iter") if name.starts_with("std::collections::hash::map::") => Self::Hash,
            (Some("alloc"), "BTreeMap" | "BTreeSet") => Self::BTree,
            (Some("alloc"), "BinaryHeap") => Self::BinaryHeap,
            (Some("indexmap"), "IndexSet") => Self::IndexSet,
            (Some("ecs_core"), "StoredHash") => Self::Hash,
            (Some("ecs_core"), "StoredTree") => Self::BTree,
            _ => Self::Other,
        }
    }

    /// Whether the items are saved in the order of their text. A tree is sorted already, but for
    /// entities: their order as handles changes with a restore, and that of their names does not.
    pub(crate) fn is_sorted_on_save(self, by_entities: bool) -> bool {
        self == Self::Hash || (self == Self::BTree && by_entities)
    }
}

/// Names by offset. An answer is absent until the decoder has looked it up.
type Questions<T> = BTreeMap<(usize, String), Option<Result<T, String>>>;

/// The names met in serde's buffer.
#[derive(Default)]
struct Answers {
    entities: Questions<Entity>,
    prefabs: Questions<Option<Arc<str>>>,
}

thread_local! {
    /// Present while a component that may be buffered is read.
    static BUFFERED: RefCell<Option<Answers>> = const { RefCell::new(None) };
    /// An offset inside the value that serde has buffered last.
    static BUFFERED_AT: Cell<usize> = const { Cell::new(0) };
    static LAYOUT: Cell<Option<&'static Layout>> = const { Cell::new(None) };
    static UNNAMED: Cell<usize> = const { Cell::new(0) };
}

/// Lets our deserializers [take](take_layout) the layout of the `Data` type that `read` reads.
///
/// The decoder then answers with `visit_map` whatever the style: each key is the index of a field,
/// after a first key that is an enum's variant. Any other deserializer never notices.
#[inline]
pub(crate) fn with_layout<T>(layout: &'static Layout, read: impl FnOnce() -> T) -> T {
    struct Restore(Option<&'static Layout>);
    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            LAYOUT.set(self.0);
        }
    }
    let _restore = Restore(LAYOUT.replace(Some(layout)));
    read()
}

/// The layout of the type which passed `name`, if that is a `Data` type.
#[inline]
pub(crate) fn take_layout(name: &'static str) -> Option<&'static Layout> {
    LAYOUT
        .get()
        .filter(|layout| std::ptr::eq(layout.name, name))?;
    LAYOUT.take()
}

/// Tells a visitor whether its layout was taken. If not, no later deserializer can take it.
#[inline]
pub(crate) fn layout_was_taken() -> bool {
    LAYOUT.take().is_none()
}

/// While this lives, entities read from serde's buffer are names.
pub(crate) struct BufferedNames {
    outer: Option<Answers>,
}

impl BufferedNames {
    pub(crate) fn begin() -> Self {
        Self {
            outer: BUFFERED.replace(Some(Answers::default())),
        }
    }

    /// Notes that the decoder is giving the value at `offset` to a visitor that may buffer it.
    #[inline]
    pub(crate) fn note_offset(offset: usize) {
        BUFFERED_AT.set(offset);
    }

    /// Looks up the names met since the last call, and tells whether there were any.
    pub(crate) fn answer(&self, refs: &dyn Resolve) -> bool {
        let entity = |name: &str, at| {
            look_up(refs, name, at).map_err(|meant| hinted(&unknown_name(name), meant.as_deref()))
        };
        let prefab = |name: &str, at| {
            refs.prefab(name, at)
                .map_err(|it: Problem| hinted(it.message(), it.suggestion()))
        };
        BUFFERED.with_borrow_mut(|answers| {
            answers.as_mut().is_some_and(|it| {
                answer(&mut it.entities, entity) | answer(&mut it.prefabs, prefab)
            })
        })
    }
}

fn answer<T>(
    questions: &mut Questions<T>,
    look_up: impl Fn(&str, usize) -> Result<T, String>,
) -> bool {
    let open = questions.iter_mut().filter(|(_, answer)| answer.is_none());
    open.map(|((at, name), answer)| *answer = Some(look_up(name, *at)))
        .count()
        > 0
}

fn hinted(message: &str, meant: Option<&str>) -> String {
    let hint = meant.map(|meant| format!(" (did you mean `{}`?)", clip(meant)));
    [message, &hint.unwrap_or_default()].concat()
}

/// The answer for a name in serde's buffer. Until there is one it is the default, so that one reading meets
/// all the names. The result of that reading is thrown away.
fn ask<T: Clone + Default, E: Error>(
    name: &str,
    kind: fn(&mut Answers) -> &mut Questions<T>,
) -> Result<T, E> {
    let answer = BUFFERED.with_borrow_mut(|answers| {
        let question = (BUFFERED_AT.get(), name.to_owned());
        kind(answers.as_mut()?).entry(question).or_default().clone()
    });
    Ok(answer.transpose().map_err(E::custom)?.unwrap_or_default())
}

impl Drop for BufferedNames {
    fn drop(&mut self) {
        BUFFERED.set(self.outer.take());
    }
}

/// Counts the entities that have been serialized since it began, and not reached our encoder.
pub(crate) struct UnnamedEntities {
    outer: usize,
}

impl UnnamedEntities {
    #[inline]
    pub(crate) fn begin() -> Self {
        let outer = UNNAMED.replace(0);
        Self { outer }
    }

    #[inline]
    pub(crate) fn any(&self) -> bool {
        UNNAMED.get() != 0
    }

    /// Notes that an entity has reached our encoder.
    #[inline]
    pub(crate) fn name_one() {
        UNNAMED.set(UNNAMED.get().wrapping_sub(1));
    }
}

impl Drop for UnnamedEntities {
    #[inline]
    fn drop(&mut self) {
        UNNAMED.set(self.outer);
    }
}

/// In a scene or a save this is the entity's name; in any other format, [`Entity::to_bits`].
impl Serialize for Entity {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        UNNAMED.set(UNNAMED.get().wrapping_add(1));
        serializer.serialize_newtype_struct(ENTITY_TOKEN, &self.to_bits())
    }
}

impl<'de> Deserialize<'de> for Entity {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_newtype_struct(ENTITY_TOKEN, Bits)
    }
}

struct Bits;

impl<'de> Visitor<'de> for Bits {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity")
    }

    #[inline]
    fn visit_u64<E>(self, bits: u64) -> Result<Entity, E> {
        Ok(Entity::from_bits(bits))
    }

    fn visit_i64<E: Error>(self, bits: i64) -> Result<Entity, E> {
        let refused = |_| E::invalid_value(Unexpected::Signed(bits), &self);
        u64::try_from(bits).map(Entity::from_bits).map_err(refused)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<Entity, D::Error> {
        if BUFFERED.with_borrow(Option::is_some) {
            input.deserialize_any(BufferedName)
        } else {
            input.deserialize_u64(self)
        }
    }
}

struct BufferedName;

impl Visitor<'_> for BufferedName {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of an entity")
    }

    fn visit_unit<E>(self) -> Result<Entity, E> {
        Ok(Entity::NONE)
    }

    fn visit_none<E>(self) -> Result<Entity, E> {
        Ok(Entity::NONE)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Entity, E> {
        ask(name, |answers| &mut answers.entities)
    }
}

impl Serialize for PrefabRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(PREFAB_TOKEN, self.name())
    }
}

impl<'de> Deserialize<'de> for PrefabRef {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_newtype_struct(PREFAB_TOKEN, PrefabName)
    }
}

struct PrefabName;

impl<'de> Visitor<'de> for PrefabName {
    type Value = PrefabRef;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a prefab")
    }

    /// Our decoder has checked it.
    fn visit_str<E>(self, name: &str) -> Result<PrefabRef, E> {
        Ok(PrefabRef::new(name))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<PrefabRef, D::Error> {
        let written = input.deserialize_str(self)?;
        let present = ask(&written, |answers| &mut answers.prefabs)?;
        Ok(present.map_or(written, PrefabRef::new))
    }
}
