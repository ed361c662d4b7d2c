//! The one path by which entities and components come.

use super::callbacks::Phase;
use super::{ComponentId, World};
use crate::dispatch::{
    Cause, ComponentAdded, ComponentRemoved, EntityCreated, SceneLoaderEvents, TagAdded,
};
use crate::entity::Entity;
use crate::query::Facet;
use crate::storage::{
    AnyComponent, Bundle, BundleTable, ComponentType, Storage, Types, with_required,
};

impl World {
    /// Brings reserved entities to life in a table whose values have been pushed. Returns whether
    /// a hook, a listener or a watch may want [`notify_spawn`](Self::notify_spawn).
    #[inline(always)]
    pub(crate) fn place(&mut self, table: u32, entities: &[Entity]) -> bool {
        self.storage.place(table, entities);
        self.storage.tables[table as usize].has_hooks || self.is_observed()
    }

    #[inline]
    pub(crate) fn spawn_now<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        if self.place_bundle(entity, bundle) {
            self.notify_bundles(&[entity], B::list);
        }
    }

    /// Like `spawn_now` for an entity that is reserved just before.
    #[inline]
    pub(super) fn spawn_new<B: Bundle>(&mut self, bundle: B) -> Entity {
        let table = self.storage.table_for_bundle::<B>();
        bundle.store(&mut self.storage, table.id as usize);
        if table.is_plain && !self.is_observed() {
            self.storage.place_new(table.id)
        } else {
            self.spawn_stored(table, B::LEN, B::list)
        }
    }

    fn spawn_stored(
        &mut self,
        table: BundleTable,
        values: usize,
        list: fn(&mut Vec<ComponentType>),
    ) -> Entity {
        let entity = self.storage.slots.reserve();
        if self.place_stored_bundle(table, entity, values) {
            self.notify_bundles(&[entity], list);
        }
        entity
    }

    #[inline]
    pub(crate) fn place_bundle<B: Bundle>(&mut self, entity: Entity, bundle: B) -> bool {
        let table = self.storage.table_for_bundle::<B>();
        bundle.store(&mut self.storage, table.id as usize);
        self.place_stored_bundle(table, entity, B::LEN)
    }

    fn place_stored_bundle(&mut self, table: BundleTable, entity: Entity, values: usize) -> bool {
        let mut is_whole = table.id == table.given;
        if !is_whole {
            self.catching(|world| {
                world.storage.push_missing(table.given, table.id, 1);
                is_whole = true;
            });
        }
        if !is_whole {
            self.storage.drop_unplaced(table.id, 0, &mut self.panic);
            self.cancel_reservations(&[entity]);
            return false;
        }
        if self.storage.tables[table.given as usize].types().len() < values {
            // Of a type that comes twice, the last stays.
            self.storage.drop_unplaced(table.id, 1, &mut self.panic);
        }
        self.place(table.id, &[entity])
    }

    pub(crate) fn notify_bundles(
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
            // One whose required component could not be made is not.
            if self.is_alive(entity) {
                self.notify_spawn(entity, &types, Cause::Added, false);
            }
        }
        types.clear();
        self.listed = types;
    }

    /// Runs the hooks and events of an entity whose name, tags and values are all in place.
    pub(crate) fn notify_spawn(
        &mut self,
        entity: Entity,
        types: &[ComponentType],
        cause: Cause,
        is_from_file: bool,
    ) {
        if cause != Cause::RolledBack {
            self.serials.begin((entity, None));
        }
        self.deliver(EntityCreated { entity, cause });
        if self.has_listeners::<TagAdded>() {
            let tags: Vec<String> = self.tags.of(entity).map(str::to_owned).collect();
            for tag in tags {
                self.deliver(TagAdded { entity, tag });
            }
        }
        self.notify_parent(entity, None);
        let mut all = Types::new();
        if types.iter().any(|it| !it.info().requires.is_empty()) {
            all.extend(with_required(types).into_iter().map(|it| it.0));
        }
        for &component in if all.is_empty() { types } else { &all } {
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
    pub(crate) fn attach(&mut self, entity: Entity, component: ComponentType, cause: Cause) {
        self.run_hook(ComponentId { entity, component }, Phase::Attach, cause);
        self.deliver(ComponentAdded { entity, component });
    }

    /// The error is the entity, if it is dead. It fits a register, as a `WorldError` would not.
    #[inline]
    pub(crate) fn add_now<C: AnyComponent>(
        &mut self,
        entity: Entity,
        mut value: C,
        enabled: bool,
        cause: Cause,
    ) -> Result<(), Entity> {
        if const { !C::REQUIRES.is_empty() } {
            return self.add_bundle_now(entity, value, enabled, cause);
        }
        let Some(from) = self.storage.slots.locate(entity) else {
            return Err(entity);
        };
        let component = ComponentType::of::<C>();
        let Some(location) = self.storage.add_type(entity, from, component) else {
            self.replace_now(entity, enabled, cause, &mut |old| {
                std::mem::swap(old, &mut value)
            });
            self.panic.dispose(value);
            return Ok(());
        };
        if !enabled {
            self.set_disabled(entity, component, true);
        }
        if const { C::INFO.hooks.is_some() } {
            // To a hook, a value that is not pushed yet looks just like one that is taken out.
            self.run_hook_on(&mut value, entity, location, Phase::Attach, cause);
        }
        self.storage.stored::<C>().push(location.table(), value);
        if self.is_observed() {
            self.notify_added(entity, component);
        }
        Ok(())
    }

    /// Like `add_now`.
    pub(crate) fn add_bundle_now<B: Bundle>(
        &mut self,
        entity: Entity,
        bundle: B,
        enabled: bool,
        cause: Cause,
    ) -> Result<(), Entity> {
        if !self.is_alive(entity) {
            return Err(entity);
        }
        let (mut given, mut bundle) = (std::mem::take(&mut self.listed), Some(bundle));
        B::list(&mut given);
        self.add_types(entity, &given, enabled, cause, &mut |storage, table| {
            bundle
                .take()
                .into_iter()
                .for_each(|bundle| bundle.store(storage, table));
        });
        given.clear();
        self.listed = given;
        self.panic.dispose(bundle);
        Ok(())
    }

    /// Gives a live entity some types, and those that they require. `push` pushes the given values to a
    /// table's columns. If that or a `Default` panics, the entity stays as it is.
    pub(super) fn add_types(
        &mut self,
        entity: Entity,
        given: &[ComponentType],
        enabled: bool,
        cause: Cause,
        push: &mut dyn FnMut(&mut Storage, usize),
    ) {
        let mut coming = with_required(given);
        coming
            .retain(|(component, default)| default.is_none() || !self.has_type(entity, *component));
        let all = Types::from_iter(coming.iter().map(|it| it.0));
        let (replaced, new): (Types, Types) = all
            .iter()
            .copied()
            .partition(|&it| self.has_type(entity, it));
        let ((to, waiting), mut is_pushed) = (self.storage.prepare_move(entity, &new, &all), false);
        self.catching(|world| {
            let defaults = coming.iter().filter_map(|it| it.1);
            defaults.for_each(|it| world.storage.push_default(it, waiting));
            push(&mut world.storage, waiting);
            is_pushed = true;
        });
        self.storage
            .drop_waiting(&all, waiting, usize::from(is_pushed), &mut self.panic);
        if !is_pushed {
            return;
        }

        replaced
            .iter()
            .for_each(|&it| self.detach_for_replacement(entity, it));
        self.storage
            .finish_move(entity, &all, (to, waiting), &mut self.panic);
        given
            .iter()
            .for_each(|&it| self.set_disabled(entity, it, !enabled));
        all.iter().for_each(|&it| self.attach(entity, it, cause));
        self.after_gain(entity, Facet::Components(&new));
    }

    fn notify_added(&mut self, entity: Entity, component: ComponentType) {
        self.deliver(ComponentAdded { entity, component });
        self.after_gain(entity, Facet::Components(&[component]));
    }

    /// Detaches a component that a live entity has, lets `change` have the value, and attaches it
    /// again. The row stays where it is, so filters see no change.
    pub(crate) fn replace_now<C: AnyComponent>(
        &mut self,
        entity: Entity,
        enabled: bool,
        cause: Cause,
        change: &mut dyn FnMut(&mut C),
    ) {
        let component = ComponentType::of::<C>();
        self.detach_for_replacement(entity, component);
        self.with_value_out(entity, |world, old, _| world.catching(|_| change(old)));
        self.set_disabled(entity, component, !enabled);
        self.attach(entity, component, cause);
    }

    pub(crate) fn detach_for_replacement(&mut self, entity: Entity, component: ComponentType) {
        if self.is_detached(entity, Some(component)) {
            return;
        }
        self.cancel_removal(entity, component);
        self.detach(entity, component, Cause::Replaced);
        self.forget_component(entity, component);
        self.replacing = Some((entity, component.index()));
        self.deliver(ComponentRemoved { entity, component });
        self.replacing = None;
    }
}
