//! The one path by which entities and components come.

use std::any::TypeId;

use super::{Note, Phase, World};
use crate::component::{Bundle, index_of};
use crate::event::{ComponentAdded, ComponentRemoved, EntityCreated, SceneLoaderEvents, TagAdded};
use crate::query::Facet;
use crate::storage::Columns;
use crate::{AnyComponent, Cause, ComponentType, Entity};

impl World {
    #[inline]
    pub(crate) fn spawn_now<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        if self.place_bundle(entity, bundle) {
            self.announce_bundles(&[entity], B::list);
        }
    }

    /// Returns whether anybody may want to hear of it.
    #[inline]
    pub(super) fn place_bundle<B: Bundle>(&mut self, entity: Entity, bundle: B) -> bool {
        let id = self.storage.table_for_bundle(TypeId::of::<B>(), B::list);
        let location = self.storage.place(entity, id);
        let table = &self.storage.tables[id as usize];
        let is_heard = table.has_hooks || self.is_observed();
        if table.types().len() == B::LEN {
            bundle.store(&mut self.storage, id as usize);
        } else {
            bundle.store_or_replace(&mut self.storage, location);
        }
        is_heard
    }

    pub(super) fn announce_bundles(
        &mut self,
        entities: &[Entity],
        list: fn(&mut Vec<ComponentType>),
    ) {
        let mut types = std::mem::take(&mut self.listed);
        list(&mut types);
        for position in (1..types.len()).rev() {
            if types[..position].contains(&types[position]) {
                types.remove(position);
            }
        }
        for &entity in entities {
            self.announce_entity(entity, &types, Cause::Added);
        }
        types.clear();
        self.listed = types;
    }

    /// Runs the hooks and events of an entity whose name, tags and values are all in place.
    pub(crate) fn announce_entity(
        &mut self,
        entity: Entity,
        types: &[ComponentType],
        cause: Cause,
    ) {
        let is_from_file = cause != Cause::Added;
        self.deliver(EntityCreated { entity });
        if self.may_hear::<TagAdded>() {
            let mut nth = 0;
            while let Some(tag) = self.tags.nth(entity, nth) {
                self.deliver(TagAdded {
                    entity,
                    tag: tag.to_string(),
                });
                nth += 1;
            }
        }
        for &component in types {
            self.attach(entity, component, cause);
            if is_from_file {
                self.deliver(SceneLoaderEvents::ComponentLoaded { entity, component });
            }
        }
        self.after_gain(entity, Facet::Existence);
        if is_from_file {
            self.deliver(SceneLoaderEvents::EntityCreated { entity });
        }
    }

    #[inline]
    fn attach(&mut self, entity: Entity, component: ComponentType, cause: Cause) {
        component.run_hook(self, entity, Phase::Attach, cause);
        self.deliver(ComponentAdded { entity, component });
    }

    /// Returns whether the entity is alive.
    #[inline]
    pub(crate) fn add_now<C: AnyComponent>(
        &mut self,
        entity: Entity,
        mut value: C,
        note: Note,
        cause: Cause,
    ) -> bool {
        let Some(from) = self.storage.slots.locate(entity) else {
            return false;
        };
        if self.storage.tables[from.table()].has(index_of::<C>()) {
            self.replace_now(entity, note, cause, &mut |old: &mut C| {
                std::mem::swap(old, &mut value)
            });
            self.guarded(|_| drop(value));
            return true;
        }
        let to = self.storage.table_toggling::<C>(from.table);
        let location = self.storage.move_row(entity, from, to, usize::MAX);
        if !note.is_blank() {
            self.add_note(entity, ComponentType::of::<C>(), note);
        }
        if const { C::DEFINITION.hooks.is_some() } {
            // To a hook, a value that is not pushed yet looks just like one that is lent.
            self.run_hook_on(&mut value, entity, location, Phase::Attach, cause);
        }
        self.storage.stored::<C>().push(to as usize, value);
        if self.is_observed() {
            self.after_addition(entity, ComponentType::of::<C>());
        }
        true
    }

    fn after_addition(&mut self, entity: Entity, component: ComponentType) {
        self.deliver(ComponentAdded { entity, component });
        self.after_gain(entity, Facet::Component(component));
    }

    /// Detaches a component that a live entity has, lets `change` make it new, and attaches it.
    pub(crate) fn replace_now<C: AnyComponent>(
        &mut self,
        entity: Entity,
        note: Note,
        cause: Cause,
        change: &mut dyn FnMut(&mut C),
    ) {
        let component = ComponentType::of::<C>();
        self.vacate(entity, component);
        self.with_value_out(entity, |_, value, _| change(value));
        self.add_note(entity, component, note);
        self.attach(entity, component, cause);
    }

    /// The first half of a replacement. The row stays where it is, so filters see no change.
    fn vacate(&mut self, entity: Entity, component: ComponentType) {
        self.detach(entity, component, Cause::Replaced);
        self.take_note(entity, component);
        self.vacant = Some((entity, component.index()));
        self.deliver(ComponentRemoved { entity, component });
        self.vacant = None;
    }
}
