use std::any::Any;
use std::fmt;

use super::{Annotations, EntityBatch};
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::storage::{AnyComponent, Buffer, ComponentType};
use crate::world::World;

/// An entity that is in no world yet. Its hooks and events wait for [`World::add_entity`].
///
/// ```
/// # use ecs_core::prelude::*;
/// #[derive(Component)]
/// struct ShieldComponent(u32);
///
/// let hero = EntityBuilder::named("Hero").add(ShieldComponent(3)).tag("player");
/// let mut world = World::new();
/// let hero = world.add_entity(hero)?;
/// assert_eq!(world.find("Hero"), Some(hero));
/// # Ok::<(), WorldError>(())
/// ```
#[must_use = "pass it to `add_entity`"]
pub struct EntityBuilder(Box<EntityBatch>);

impl Default for EntityBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl EntityBuilder {
    /// An unnamed entity.
    pub fn new() -> Self {
        let mut batch = Box::<EntityBatch>::default();
        batch.push_row(Entity::NONE, true);
        Self(batch)
    }

    /// An entity with a name, which must be free when it is added.
    pub fn named(name: impl AsRef<str>) -> Self {
        let mut builder = Self::new();
        builder.0.add_name(name.as_ref());
        builder
    }

    /// Adds a component. A second one of a type replaces the first.
    #[doc(alias = "insert")]
    #[expect(
        clippy::should_implement_trait,
        reason = "the verb of `World` and `EntityMut`"
    )]
    pub fn add<C: AnyComponent>(mut self, component: C) -> Self {
        let of = ComponentType::of::<C>();
        if let Some(Some((column, _))) = self.0.columns.get_mut(of.index()) {
            *column = of.info().new_buffer();
            typed(&mut **column).push(component);
        } else {
            self.0.add_value(of, |column| {
                typed(column).push(component);
                Some(Annotations::NONE)
            });
        }
        self
    }

    /// Adds a tag.
    pub fn tag(mut self, tag: impl AsRef<str>) -> Self {
        self.0.add_tag(tag.as_ref());
        self
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.0.names().next()
    }

    /// Places it as `entity`, which is reserved and has the name.
    pub(crate) fn build(self, world: &mut World, entity: Entity) {
        world.move_in(*self.0, &[entity], &|entity| entity, Cause::Added);
    }
}

fn typed<C: AnyComponent>(column: &mut dyn Any) -> &mut Buffer<C> {
    column
        .downcast_mut()
        .expect("a type's column holds that type")
}

impl fmt::Debug for EntityBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tags = self
            .0
            .tags
            .iter()
            .map(|(_, span)| &self.0.text[span.clone()]);
        f.debug_struct("EntityBuilder")
            .field("name", &self.name())
            .field("tags", &Vec::from_iter(tags))
            .field("components", &self.0.types)
            .finish()
    }
}
