//! The switches of an entity: its tags, and which components are enabled.

use super::World;
use crate::dispatch::{ComponentDisabled, ComponentEnabled, TagAdded, TagRemoved};
use crate::entity::Entity;
use crate::query::Facet;
use crate::storage::{AnyComponent, ComponentType};

impl World {
    /// Whether the entity is alive and has the tag.
    pub fn has_tag(&self, entity: Entity, tag: &str) -> bool {
        self.is_alive(entity) && self.tags.has(entity, tag)
    }

    /// An entity's tags, in the order in which it got them.
    pub fn tags(&self, entity: Entity) -> impl Iterator<Item = &str> {
        self.tags.of(self.member_or_none(entity))
    }

    /// Whether the entity has the component, and it is enabled.
    pub fn is_enabled<C: AnyComponent>(&self, entity: Entity) -> bool {
        self.has::<C>(entity) && !self.is_disabled(entity, ComponentType::of::<C>())
    }

    #[inline]
    pub(crate) fn is_disabled(&self, entity: Entity, component: ComponentType) -> bool {
        let disabled = self.disabled.get(entity);
        disabled.is_some_and(|types| types.contains(&component))
    }

    /// Sets the flag of a live or reserved entity's component, with no event.
    #[inline]
    pub(crate) fn set_disabled(&mut self, entity: Entity, component: ComponentType, flag: bool) {
        match (self.is_disabled(entity, component), flag) {
            (false, true) => self.disabled.entry(entity).push(component),
            (true, false) => self.disabled.entry(entity).retain(|&one| one != component),
            _ => {}
        }
    }

    pub(crate) fn set_tag_now(&mut self, entity: Entity, tag: &str, present: bool) -> bool {
        if !self.is_alive(entity) || self.tags.has(entity, tag) == present {
            return false;
        }
        if present {
            self.tags.add(entity, tag);
            self.deliver_with(|| TagAdded {
                entity,
                tag: tag.to_owned(),
            });
            self.after_gain(entity, Facet::Tag(tag));
        } else {
            self.before_loss(entity, Facet::Tag(tag));
            self.tags.remove(entity, tag);
            self.deliver_with(|| TagRemoved {
                entity,
                tag: tag.to_owned(),
            });
            self.after_loss(entity, Facet::Tag(tag));
        }
        true
    }

    pub(crate) fn set_enabled_now(
        &mut self,
        entity: Entity,
        component: ComponentType,
        enabled: bool,
    ) -> bool {
        if !self.has_type(entity, component) || self.is_disabled(entity, component) != enabled {
            return false;
        }
        self.set_disabled(entity, component, !enabled);
        self.notify_enabled(entity, component, enabled);
        true
    }

    pub(crate) fn notify_enabled(
        &mut self,
        entity: Entity,
        component: ComponentType,
        enabled: bool,
    ) {
        let name = |state| format!("component.{}.{state}", component.type_name());
        if enabled {
            self.deliver_with(|| ComponentEnabled {
                entity,
                component,
                name: name("enabled"),
            });
        } else {
            self.deliver_with(|| ComponentDisabled {
                entity,
                component,
                name: name("disabled"),
            });
        }
    }
}
