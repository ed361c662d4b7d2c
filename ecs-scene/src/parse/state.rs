//! The key `saveState` of format 3: what the entities and the metadata of a save do not tell.

use std::collections::BTreeMap;

use ecs_core::reflect::{Kind, Problem, Raw, Reader, Writer};

use crate::diagnostic::{clipped, quoted};

/// The members of an object, in their order.
pub(crate) type Members<T> = Vec<(String, T)>;

/// For each value with unknown data, the key that each of its strings stands for, or none.
pub(crate) type References = BTreeMap<String, BTreeMap<String, Option<String>>>;

/// A part of the state, as JSON.
pub(crate) trait Json: Sized {
    fn read(reader: &mut Reader) -> Result<Self, Problem>;
    fn write(&self, writer: &mut Writer);
}

/// Declares objects, each of whose keys is left out while it has its default.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $key:literal $field:ident: $ty:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Default, PartialEq)]
        pub(crate) struct $name {
            $($(#[$field_doc])* pub $field: $ty,)*
        }

        impl Json for $name {
            fn read(reader: &mut Reader) -> Result<Self, Problem> {
                let mut record = Self::default();
                reader.begin_object()?;
                while let Some((key, span)) = reader.next_key()? {
                    match &*key {
                        $($key => record.$field = read_under(&key, reader)?,)*
                        _ => return Err(Problem::error(span, format!("unknown key {}", quoted(&key)))),
                    }
                }
                Ok(record)
            }

            fn write(&self, writer: &mut Writer) {
                writer.begin_object();
                $(if self.$field != <$ty>::default() {
                    writer.key($key);
                    self.$field.write(writer);
                })*
                writer.end_object();
            }
        }
    )*};
}

records! {
    /// A save has it only where the rest of the file would not tell.
    SaveState {
        /// See `SavedSystems`.
        "systems" systems: Members<u32>,
        "switches" switches: Members<bool>,
        "timers" timers: Members<f64>,
        "scenes" scenes: Vec<SceneRecord>,
        /// By its key, the name that an entity had in the save before, if no scene has claimed it since.
        "formerNames" former_names: BTreeMap<String, String>,
        /// The keys that stand for dead entities.
        "dead" dead: Vec<String>,
        /// By the key of the entity.
        "references" references: BTreeMap<String, References>,
        "resourceReferences" resource_references: References,
        /// How many parts have been streamed out, and by name those that have not returned.
        "streamed" streamed: u32,
        "parts" parts: BTreeMap<String, PartRecord>,
        /// Whether the file is a copy of some entities, or else a part.
        "export" is_export: bool,
        "part" part: Option<PartKeys>,
    }

    /// The keys in a save of a part's entities and of those that it refers to, or none for one that has died.
    PartRecord {
        "members" members: Vec<Option<String>>,
        "outside" outside: Vec<Option<String>>,
    }

    /// The keys of the same entities in the part's own file, in the same order.
    PartKeys {
        /// How many parts came before it, which tells two with the same contents apart.
        "number" number: u32,
        "members" members: Vec<String>,
        "outside" outside: Vec<String>,
    }

    /// One loaded scene.
    SceneRecord {
        "name" name: Option<String>,
        "prefix" prefix: String,
        /// A hash of the keys of its entities.
        "id" id: Option<Hash>,
        /// Tells it from other instances of a scene whose names would not.
        "copy" copy: u32,
        "metadata" metadata: SceneMetadata,
        "resources" resources: Vec<String>,
        /// What each resource was before the scene overrode its fields, by name and version.
        "overridden" overridden: BTreeMap<String, Raw>,
        /// The names of its entities, less the prefix.
        "named" named: Vec<String>,
        /// The key in the save of each unnamed entity, by its key in the scene.
        "unnamed" unnamed: BTreeMap<String, String>,
        /// The same for each that has lost the name which the scene gave it.
        "renamed" renamed: BTreeMap<String, String>,
        /// A hash of each prefab that it took from another file.
        "prefabs" prefabs: BTreeMap<String, Hash>,
    }
}

/// Top-level keys, of which `name` is a string.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct SceneMetadata(pub Members<Raw>);

/// It is written as text, since JavaScript would round the number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Hash(pub u64);

fn read_under<T: Json>(key: &str, reader: &mut Reader) -> Result<T, Problem> {
    T::read(reader).map_err(|mut problem| {
        problem.prefix_path(&clipped(key));
        problem
    })
}

/// Implements [`Json`] from the bodies of its two methods.
macro_rules! json {
    ($([$($generics:tt)*] $ty:ty: |$reader:ident| $read:expr, |$this:ident, $writer:ident| $write:expr;)*) => {$(
        impl<$($generics)*> Json for $ty {
            fn read($reader: &mut Reader) -> Result<Self, Problem> {
                $read
            }

            fn write(&self, $writer: &mut Writer) {
                let $this = self;
                $write;
            }
        }
    )*};
}

json! {
    [] bool: |reader| reader.boolean(), |this, writer| writer.boolean(*this);
    [] String: |reader| reader.string().map(String::from), |this, writer| writer.string(this);
    [] Raw: |reader| reader.raw(), |this, writer| writer.raw(this);
    [] u32: |reader| reader.unsigned().map(|it| it.try_into().unwrap_or(u32::MAX)),
        |this, writer| writer.unsigned((*this).into());
    [] f64: |reader| read_seconds(reader), |this, writer| write_seconds(*this, writer);
    [] Hash: |reader| read_hash(reader), |this, writer| writer.string(&format!("{:016x}", this.0));
    [] SceneMetadata: |reader| read_metadata(reader), |this, writer| this.0.write(writer);
    [T: Json] Members<T>: |reader| read_members(reader),
        |this, writer| write_members(this.iter().map(|(key, value)| (key, value)), writer);
    [T: Json] BTreeMap<String, T>: |reader| read_members(reader).map(Self::from_iter),
        |this, writer| write_members(this.iter(), writer);
}

impl<T: Json> Json for Option<T> {
    fn read(reader: &mut Reader) -> Result<Self, Problem> {
        match reader.peek()? {
            Kind::Null => reader.skip().map(|_| None),
            _ => T::read(reader).map(Some),
        }
    }

    fn write(&self, writer: &mut Writer) {
        match self {
            Some(value) => value.write(writer),
            None => writer.raw(&Raw::null()),
        }
    }
}

impl<T: Json> Json for Vec<T> {
    fn read(reader: &mut Reader) -> Result<Self, Problem> {
        let mut items = Self::new();
        reader.begin_array()?;
        while reader.next_element()? {
            items.push(read_under(&format!("[{}]", items.len()), reader)?);
        }
        Ok(items)
    }

    fn write(&self, writer: &mut Writer) {
        writer.begin_array();
        for item in self {
            writer.element();
            item.write(writer);
        }
        writer.end_array();
    }
}

fn read_seconds(reader: &mut Reader) -> Result<f64, Problem> {
    let span = reader.clone().skip()?;
    let seconds = reader
        .raw()?
        .as_str()
        .parse()
        .ok()
        .filter(|it: &f64| (0.0..=f64::from(f32::MAX)).contains(it));
    seconds.ok_or_else(|| Problem::error(span, "expected a number of seconds, of 0 or more"))
}

/// Rust writes the fewest digits that give the same bits again.
fn write_seconds(seconds: f64, writer: &mut Writer) {
    writer.raw(
        &Reader::new(&seconds.to_string())
            .raw()
            .unwrap_or_else(|_| Raw::null()),
    );
}

fn read_hash(reader: &mut Reader) -> Result<Hash, Problem> {
    let span = reader.clone().skip()?;
    let number = u64::from_str_radix(&reader.string()?, 16);
    number
        .map(Hash)
        .map_err(|_| Problem::error(span, "expected up to 16 hexadecimal digits"))
}

fn read_metadata(reader: &mut Reader) -> Result<SceneMetadata, Problem> {
    let (span, members) = (reader.clone().skip()?, read_members::<Raw>(reader)?);
    match members
        .iter()
        .find(|it| it.0 == "name" && !it.1.as_str().starts_with('"'))
    {
        Some(_) => Err(Problem::error(span, "expected a string").with_path("name".to_owned())),
        None => Ok(SceneMetadata(members)),
    }
}

fn read_members<T: Json>(reader: &mut Reader) -> Result<Members<T>, Problem> {
    let (mut members, mut seen) = (Vec::new(), foldhash::HashMap::default());
    reader.begin_object()?;
    while let Some((key, span)) = reader.next_key()? {
        if let Some(first) = seen.insert(key.clone(), span.clone()) {
            return Err(
                Problem::error(span, format!("duplicate key {}", quoted(&key))).with_related(first),
            );
        }
        members.push((key.to_string(), read_under(&key, reader)?));
    }
    Ok(members)
}

fn write_members<'a, T: Json + 'a>(
    members: impl Iterator<Item = (&'a String, &'a T)>,
    writer: &mut Writer,
) {
    writer.begin_object();
    for (key, value) in members {
        writer.key(key);
        value.write(writer);
    }
    writer.end_object();
}
