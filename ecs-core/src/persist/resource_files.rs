//! Saved resources on their way from a file and to one.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::edit::Normalized;
use super::export::{Export, refusal};
use super::import::Import;
use super::patch::Decoded;
use super::registry::Lookup;
use super::resource_type::ResourceType;
use super::unknown::FileData;
use crate::json::{Problem, Raw, Reader, UnknownFields, WriteError, Writer};
use crate::storage::ComponentType;
use crate::world::World;

/// What files said in `resources` that no type claims.
#[derive(Clone, Default)]
pub(super) struct UnknownResources {
    pub(super) fields: HashMap<ResourceType, UnknownFields>,
    /// Each with the version that its file gave it.
    pub(super) values: BTreeMap<Box<str>, (Raw, Option<u32>)>,
}

impl UnknownResources {
    pub(super) fn for_each_string(&self, visit: &mut dyn FnMut(&str)) {
        self.fields
            .values()
            .for_each(|it| it.for_each_string(visit));
        self.values
            .values()
            .for_each(|it| it.0.for_each_string(visit));
    }
}

/// The methods of an [`Import`] for resources, which they take as their
/// [stand-ins](ResourceType::stand_in). A restore first resets every saved resource. Each change
/// waits for the commit, and comes before systems start and hooks run.
pub trait ImportResources {
    /// Reads a value that replaces the world's.
    fn resource(
        &mut self,
        resource: ComponentType,
        reader: &mut Reader<'_>,
        problems: &mut Vec<Problem>,
    );

    /// As [`Import::edit`].
    fn edit_resource(
        &mut self,
        resource: ComponentType,
        before: Option<&Normalized>,
        after: &Normalized,
    );

    /// If the world has the resource, gives it its `Default`, or else removes it.
    fn reset_resource(&mut self, resource: ComponentType);

    /// Keeps, changes or drops a resource that no type claims, with its version.
    fn set_kept_resource(&mut self, name: &str, data: Option<(Raw, Option<u32>)>);
}

impl ImportResources for Import<'_> {
    fn resource(
        &mut self,
        resource: ComponentType,
        reader: &mut Reader<'_>,
        problems: &mut Vec<Problem>,
    ) {
        if let Some(value) = Decoded::read(resource, reader, &self.resolver(), problems) {
            let put = move |world: &mut World| ResourceType(resource).put(world, value, None);
            self.resource_edits.push(Box::new(put));
        }
    }

    fn edit_resource(
        &mut self,
        resource: ComponentType,
        before: Option<&Normalized>,
        after: &Normalized,
    ) {
        let (before, after) = (before.cloned(), after.clone());
        self.resource_edits.push(Box::new(move |world| {
            let live = ResourceType(resource).exact_text(world).ok().flatten();
            let live = live.filter(|_| before.is_some());
            let value = match before.as_ref().zip(live.as_deref()) {
                Some((before, live)) => after.merged(before, live, resource, world),
                None => after.whole(resource, world),
            };
            if let Some(value) = value {
                ResourceType(resource).put(world, value, live.as_deref());
            }
        }));
    }

    fn reset_resource(&mut self, resource: ComponentType) {
        (self.resource_edits).push(Box::new(move |world| reset(world, ResourceType(resource))));
    }

    fn set_kept_resource(&mut self, name: &str, data: Option<(Raw, Option<u32>)>) {
        data.iter()
            .for_each(|data| self.resolver().mention_all(&data.0));
        let name = Box::<str>::from(name);
        self.resource_edits.push(Box::new(move |world| {
            let values = &mut world.side_data_mut::<FileData>().resources.values;
            match data {
                Some(data) => values.insert(name, data),
                None => values.remove(&name),
            };
        }));
    }
}

fn reset(world: &mut World, resource: ResourceType) {
    (world.side_data_mut::<FileData>().resources.fields).remove(&resource);
    if let Some(old) = resource.take(world) {
        world.catching(|_| drop(old));
        if let Some(default) = (resource.info().default)() {
            resource.insert(world, default);
        }
    }
}

/// Leaves nothing of the game before a restore.
pub(super) fn reset_all(world: &mut World) {
    world.side_data_mut::<FileData>().resources.values.clear();
    for resource in ResourceType::all() {
        world.catching(|world| reset(world, resource));
    }
}

/// The resources that a save of a world holds: known ones in name order, then unknown ones.
pub struct ExportResources<'w> {
    world: &'w World,
    known: Vec<ResourceType>,
}

impl<'w> ExportResources<'w> {
    /// Lists those that the world has.
    pub fn new(world: &'w World) -> Self {
        let mut known = ResourceType::all();
        known.retain(|resource| resource.is_in(world));
        Self { world, known }
    }

    pub(super) fn unknown(
        &self,
    ) -> impl Iterator<Item = (&'w str, &'w (Raw, Option<u32>))> + use<'w> {
        let data = self.world.side_data::<FileData>().into_iter();
        data.flat_map(|data| &data.resources.values)
            .map(|(name, data)| (&**name, data))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.unknown().next().is_none()
    }

    /// Those whose version is not 1.
    pub fn versions(&self) -> impl Iterator<Item = (&'w str, u32)> {
        let known = self.known.iter().map(|it| (it.name(), it.0.version()));
        let unknown = self
            .unknown()
            .filter_map(|(name, data)| Some((name, data.1?)));
        known.chain(unknown).filter(|&(_, version)| version != 1)
    }

    /// Writes them as one object.
    ///
    /// # Errors
    ///
    /// If one could not be loaded again. The error's path starts with its name.
    pub fn write(&self, export: &Export<'_>, writer: &mut Writer) -> Result<(), WriteError> {
        writer.begin_object();
        for resource in &self.known {
            if let Lookup::Refused(why) = ResourceType::lookup(resource.name()) {
                return Err(refusal(resource.name(), &why));
            }
            writer.key(resource.name());
            resource.write(self.world, export, writer)?;
        }
        for (name, (data, _)) in self.unknown() {
            if self.known.iter().any(|resource| resource.name() == name) {
                let why = "the world has this resource, and data for it that was loaded before its \
                           type was registered; call `register_resource` before loading";
                return Err(refusal(name, why));
            }
            writer.key(name);
            writer.raw(data);
        }
        writer.end_object();
        Ok(())
    }
}
