//! Some entities with their descendants, on their way into a file: as a copy, or as a part that will return.

use std::borrow::Cow;
use std::cell::RefCell;

use foldhash::HashSet;

use super::export::Export;
use crate::entity::Entity;
use crate::json::{ByHandle, Names};
use crate::reflect::transient::{Transient, TransientSearch};
use crate::reflect::value_info::Source;
use crate::world::{AwaitedPart, World, WorldError};

/// The entities that an [`Export`] was asked for, less those that are below another of them.
pub struct Selection {
    roots: Vec<Entity>,
    part: AwaitedPart,
}

/// Notes the entities that a value names in a file.
struct Recorder(RefCell<HashSet<Entity>>);

impl Names for Recorder {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        ByHandle
            .name(entity)
            .inspect(|_| _ = self.0.borrow_mut().insert(entity))
    }
}

impl<'w> Export<'w> {
    /// That of some entities and their descendants. A part that `returns` keeps references to the dead too.
    ///
    /// # Errors
    ///
    /// If one of the `roots` is not alive.
    pub fn select(
        world: &'w World,
        roots: Vec<Entity>,
        returns: bool,
    ) -> Result<(Self, Selection), WorldError> {
        let (roots, mut search, mut members) = (
            world.outermost(roots)?,
            TransientSearch::new(world),
            Vec::new(),
        );
        for &root in &roots {
            search
                .found
                .extend(world.has::<Transient>(root).then_some(root));
            search.add_below(root);
            members.extend([root].into_iter().chain(world.descendants(root)));
        }
        members.retain(|&it| world.is_alive(it) && !search.found.contains(&it));
        world.storage.slots.sort(&mut members);

        let mut export = Self::of(world, members.clone(), search.found);
        let mut targets = Vec::from_iter(references(world, &members));
        targets.retain(|&it| {
            !export.has(it) && !export.transient.contains(&it) && (returns || world.is_member(it))
        });
        // The same game gives the same text, whatever its handles are.
        targets.sort_unstable_by_key(|&it| {
            (
                world.is_member(it).then(|| world.storage.slots.order(it)),
                it,
            )
        });
        export.set_others(targets.clone(), "#outside");
        Ok((
            export,
            Selection {
                roots,
                part: AwaitedPart { members, targets },
            },
        ))
    }
}

/// The entities that a file of these would name.
fn references(world: &World, entities: &[Entity]) -> HashSet<Entity> {
    let recorder = Recorder(RefCell::default());
    for &entity in entities {
        let types = world.storage.types_of(entity);
        for of in types
            .iter()
            .map(|it| it.value_type())
            .filter(|it| it.0.may_refer)
        {
            // Writing the file reports what is wrong with it.
            _ = of.text(Source::World(world, entity), None, &recorder);
        }
        let unknown = world
            .unknown_data(Some(entity))
            .into_iter()
            .flat_map(|it| it.references());
        recorder.0.borrow_mut().extend(unknown);
    }
    recorder.0.into_inner()
}

impl Selection {
    /// Makes its entities absent, until the part with this name returns. The world must not have changed since the export.
    pub fn stream_out(self, world: &mut World, name: &str) {
        world.stream_out_now(name, &self.roots, self.part);
        let was_set = std::mem::replace(&mut world.is_streaming_out, true);
        world.catching(World::flush);
        world.is_streaming_out = was_set;
        world.flush();
    }
}
