use std::fmt;

use super::World;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::storage::{AnyBuffer, AnyComponent, Buffer, ComponentType};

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
#[derive(Default)]
#[must_use = "pass it to `add_entity`"]
pub struct EntityBuilder {
    name: Option<String>,
    tags: Vec<String>,
    types: Vec<ComponentType>,
    values: Vec<Box<dyn AnyBuffer>>,
}

impl EntityBuilder {
    /// An unnamed entity.
    pub fn new() -> Self {
        Self::default()
    }

    /// An entity with a name, which must be free when it is added.
    pub fn named(name: impl AsRef<str>) -> Self {
        Self {
            name: Some(name.as_ref().to_owned()),
            ..Self::default()
        }
    }

    /// Adds a component. A second one of a type replaces the first.
    #[doc(alias = "insert")]
    #[expect(
        clippy::should_implement_trait,
        reason = "the verb of `World` and `EntityMut`"
    )]
    pub fn add<C: AnyComponent>(mut self, component: C) -> Self {
        let value = Box::new(Buffer::new(vec![component]));
        let component = ComponentType::of::<C>();
        if let Some(position) = self.types.iter().position(|&other| other == component) {
            self.values[position] = value;
        } else {
            self.types.push(component);
            self.values.push(value);
        }
        self
    }

    /// Adds a tag.
    pub fn tag(mut self, tag: impl AsRef<str>) -> Self {
        self.tags.push(tag.as_ref().to_owned());
        self
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Places it as `entity`, which is reserved and has the name.
    pub(crate) fn build(self, world: &mut World, entity: Entity) {
        let table = world.storage.table_for(true, &self.types);
        for mut value in self.values {
            value.store_next(&mut world.storage, table as usize, 1);
        }
        world.place(table, &[entity]);
        for tag in &self.tags {
            world.tags.add(entity, tag);
        }
        world.notify_spawn(entity, &self.types, Cause::Added);
    }
}

impl fmt::Debug for EntityBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EntityBuilder")
            .field("name", &self.name)
            .field("tags", &self.tags)
            .field("components", &self.types)
            .finish()
    }
}
