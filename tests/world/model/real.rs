//! Drives a real world.

use std::collections::VecDeque;

use ecs_scene::prelude::*;

use super::kinds::{Sample, with_type};
use super::steps::*;
use crate::support::Log;

#[derive(Event)]
pub struct Poked {
    pub entity: Entity,
}

/// The resource through which callbacks take part.
struct Director {
    script: VecDeque<Vec<Operation>>,
    handles: Vec<Entity>,
    calls: Log<(Call, Option<Entity>)>,
}

/// Performs an operation through the verbs that a world and a context have in common, and gives
/// the entity that it spawns.
macro_rules! perform {
    ($on:ident, $operation:expr, $subject:expr) => {
        match *$operation {
            Operation::Spawn([a, b], value) => {
                Some(with_type!(a, A => with_type!(b, B => $on.spawn((A::new(value), B::new(value))))))
            }
            Operation::Build(ref kinds, value, tag) => {
                let builder = tag.into_iter().fold(EntityBuilder::new(), |builder, tag| builder.tag(tag));
                let builder = kinds.iter().fold(builder, |builder, kind| with_type!(kind, T => builder.add(T::new(value))));
                Some($on.add_entity(builder).unwrap())
            }
            Operation::Change(target, change) => {
                let entity = target.pick($subject, &$on.resource::<Director>().unwrap().handles).unwrap_or_default();
                match change {
                    Change::Add(kind, value) => with_type!(kind, T => _ = $on.add(entity, T::new(value))),
                    Change::Remove(kind) => with_type!(kind, T => _ = $on.remove::<T>(entity)),
                    Change::Write(..) if Some(entity) == $subject => {}
                    Change::Write(kind, value) => with_type!(kind, T => if let Some(found) = $on.get_mut::<T>(entity) {
                        T::write(found, value);
                    }),
                    Change::Enable(kind, on) => with_type!(kind, T => _ = $on.set_enabled::<T>(entity, on)),
                    Change::Tag(tag, true) => _ = $on.tag(entity, tag),
                    Change::Tag(tag, false) => _ = $on.untag(entity, tag),
                    Change::Activate(on) => _ = $on.set_active(entity, on),
                    Change::Destroy => _ = $on.remove_entity(entity),
                    Change::Poke => $on.emit(Poked { entity }),
                }
                None
            }
        }
    };
}

/// What every callback does.
pub fn called(call: Call, subject: Option<Entity>, ctx: &mut WorldContext) {
    let director = ctx.resource_mut::<Director>().unwrap();
    director.calls.push((call, subject));
    for operation in &director.script.pop_front().unwrap_or_default() {
        let spawned = perform!(ctx, operation, subject);
        ctx.resource_mut::<Director>()
            .unwrap()
            .handles
            .extend(spawned);
    }
}

pub fn filter(rule: &Rule) -> Filter {
    let filter = rule
        .tag
        .into_iter()
        .fold(Filter::new(), |filter, tag| filter.tagged(tag));
    let filter = rule.with.iter().fold(
        filter,
        |filter, kind| with_type!(kind, T => filter.with::<T>()),
    );
    rule.without.iter().fold(
        filter,
        |filter, kind| with_type!(kind, T => filter.without::<T>()),
    )
}

fn listen<E: Event>(world: &mut World, label: &'static str) {
    world.on(move |event: &E, ctx| {
        called(
            Call::Event(label),
            event.entity().filter(|&entity| entity != Entity::NONE),
            ctx,
        )
    });
}

fn add_signals(world: &mut World) {
    for (nth, rule) in RULES.iter().enumerate() {
        let signal = |label| {
            move |entity, ctx: &mut WorldContext| {
                assert!(ctx.is_alive(entity));
                called(Call::Signal(label, nth), Some(entity), ctx);
            }
        };
        world.on_enter(filter(rule), signal("enter"));
        world.on_exit(filter(rule), signal("exit"));
        world.on_entity_added(filter(rule), signal("entity added"));
        world.on_entity_removed(filter(rule), signal("entity removed"));
        world.on_component_added(filter(rule), signal("component added"));
        world.on_component_removed(filter(rule), signal("component removed"));
    }
}

pub struct Real {
    pub world: World,
    watches: Vec<Watch>,
    /// What the step's poll, if it had one, reported as added and as removed.
    pub polled: [Vec<Entity>; 2],
    calls: Log<(Call, Option<Entity>)>,
    pub unpaired_hooks: isize,
}

impl Real {
    pub fn new(observers: Observers) -> Self {
        let (mut world, calls) = (World::new(), Log::new());
        world.insert_resource(Director {
            script: VecDeque::new(),
            handles: Vec::new(),
            calls: calls.clone(),
        });
        listen::<Poked>(&mut world, "poked");
        if observers.listeners {
            listen::<EntityCreated>(&mut world, "created");
            listen::<EntityDestroyed>(&mut world, "destroyed");
            listen::<ComponentAdded>(&mut world, "added");
            listen::<ComponentRemoving>(&mut world, "removing");
            listen::<ComponentRemoved>(&mut world, "removed");
            listen::<TagAdded>(&mut world, "tagged");
            listen::<TagRemoved>(&mut world, "untagged");
        }
        if observers.signals {
            add_signals(&mut world);
        }
        let watched = RULES.iter().filter(|_| observers.watches);
        let watches = watched.map(|rule| world.watch(filter(rule))).collect();
        Self {
            world,
            watches,
            polled: Default::default(),
            calls,
            unpaired_hooks: 0,
        }
    }

    fn director(&mut self) -> &mut Director {
        self.world.resource_mut().unwrap()
    }

    pub fn handles(&self) -> &[Entity] {
        &self.world.resource::<Director>().unwrap().handles
    }

    /// Rolls back with callbacks that act as the script says, and forgets the handles made since.
    pub fn roll_back(
        &mut self,
        snapshot: &ecs_scene::Snapshot,
        handles: &[Entity],
        script: &[Vec<Operation>],
    ) {
        self.director().script = script.to_vec().into();
        self.world.rollback(snapshot).unwrap();
        self.director().handles = handles.to_vec();
    }

    pub fn step(&mut self, step: &Step) {
        self.director().script = step.script.clone().into();
        self.polled = Default::default();
        let spawned = self.act(&step.action);
        self.director().handles.extend(spawned);
    }

    fn act(&mut self, action: &Action) -> Vec<Entity> {
        let world = &mut self.world;
        match *action {
            Action::Perform(ref operation) => {
                return Vec::from_iter(perform!(world, operation, None::<Entity>));
            }
            Action::SpawnBatch([a, b], count) => {
                let values = 0..count as i32;
                return with_type!(a, A => with_type!(b, B => world.spawn_batch(values.map(|value| (A::new(value), B::new(value))))));
            }
            Action::Create(name) => {
                return Vec::from_iter(world.create_entity(name).map(|entity| entity.id()));
            }
            Action::Each => world.each::<Entity>(|_, ctx| called(Call::Each, None, ctx)),
            Action::Clear => world.clear(),
            Action::Poll(nth) | Action::Rewatch(nth) => {
                if let Some(watch) = self.watches.get_mut(nth) {
                    if matches!(action, Action::Rewatch(_)) {
                        *watch = world.watch(filter(&RULES[nth]));
                    }
                    let changes = watch.poll(world);
                    self.polled = [changes.added().to_vec(), changes.removed().to_vec()];
                }
            }
        }
        Vec::new()
    }

    pub fn take_calls(&mut self) -> Vec<(Call, Option<Entity>)> {
        let calls = self.calls.take();
        for (call, _) in &calls {
            self.unpaired_hooks += isize::from(matches!(call, Call::Attach(_)))
                - isize::from(matches!(call, Call::Detach(_)));
        }
        calls
    }

    pub fn unpaired_hooks_after_drop(mut self) -> isize {
        self.world = World::new();
        self.take_calls();
        self.unpaired_hooks
    }
}
