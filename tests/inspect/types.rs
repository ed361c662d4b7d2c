//! Types with every kind of value that a form has. None of them is `Clone`.

// Most fields are only read as JSON.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::num::NonZeroU8;

use ecs_scene::prelude::*;

/// Something of everything.
#[derive(Component, Default)]
pub struct HeroComponent {
    /// Hit points left.
    pub health: u8,
    /// Where the dice start.
    pub seed: u64,
    pub speed: f32,
    pub motto: String,
    pub brave: bool,
    pub position: [f32; 3],
    pub stance: Stance,
    pub bag: Vec<Item>,
    pub skills: BTreeMap<String, u8>,
    pub mount: Option<Item>,
    pub rival: Entity,
    pub notes: Value,
    #[component(skip)]
    pub scratch: u32,
}

#[derive(Data, Default)]
pub enum Stance {
    #[default]
    Idle,
    Guard {
        /// How far from the post.
        radius: f32,
    },
}

#[derive(Data, Default)]
pub struct Item {
    pub name: String,
    pub count: u16,
}

/// No blank value is a valid one.
#[derive(Component)]
pub struct BadgeComponent {
    pub rank: NonZeroU8,
    pub id: uuid::Uuid,
}

#[derive(Component, Default)]
pub struct ChaseComponent {
    #[component(on_dead = clear)]
    pub target: Option<Entity>,
    #[component(on_dead = clear)]
    pub seen: Vec<Entity>,
    pub steps: u32,
}

#[derive(Component)]
#[component(sparse)]
pub struct LeashComponent {
    #[component(on_dead = remove)]
    pub holder: Entity,
}

#[derive(Component)]
pub struct SummonedComponent {
    #[component(on_dead = destroy)]
    pub by: Entity,
}

#[derive(Component)]
#[component(transient)]
pub struct SpriteComponent;

/// Its hook keeps it within bounds.
#[derive(Component, Default)]
pub struct DialComponent {
    pub value: u32,
}

impl Lifecycle for DialComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        self.value = self.value.min(10);
        let entity = ctx.owner();
        ctx.add(entity, SpriteComponent);
    }
}

#[derive(Component, Default)]
pub struct PlanComponent {
    pub root: Task,
    pub grudges: BTreeMap<Entity, u8>,
}

#[derive(Data, Default)]
pub struct Task {
    pub name: String,
    pub steps: Vec<Task>,
}

#[derive(Component, Default)]
#[component(position(column, row), columns)]
pub struct CellComponent {
    pub column: i32,
    pub row: i32,
    #[component(radius)]
    pub sight: u8,
}

/// Each update takes the first item away, while `shifts` lasts.
#[derive(Component, Default)]
pub struct QueueComponent {
    pub items: Vec<Item>,
    pub shifts: u32,
    /// The game panics at the next update.
    pub is_fatal: bool,
}

#[derive(Event)]
pub enum QueueEvents {
    Shifted { entity: Entity, name: String },
}

#[derive(Default)]
pub struct QueueSystem;

#[system]
impl System for QueueSystem {
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
        ctx.listen(|_: &mut Self, _: &QueueEvents, _| {});
    }

    fn on_update(&mut self, world: &mut World, _dt: f32) {
        let mut events = Vec::new();
        for (entity, queue) in world.query_mut::<(Entity, &mut QueueComponent)>() {
            assert!(!queue.is_fatal, "the queue is fatal");
            if queue.shifts > 0 && !queue.items.is_empty() {
                queue.shifts -= 1;
                events.push(QueueEvents::Shifted {
                    entity,
                    name: queue.items.remove(0).name,
                });
            }
        }
        events.into_iter().for_each(|it| world.emit(it));
    }
}

/// Counts the updates.
#[derive(Component, Default)]
pub struct ClockComponent {
    pub ticks: u64,
}

#[derive(Default)]
pub struct ClockSystem;

#[system]
impl System for ClockSystem {
    fn on_update(&mut self, world: &mut World, _dt: f32) {
        for clock in world.query_mut::<&mut ClockComponent>() {
            clock.ticks += 1;
        }
    }
}

#[derive(Resource, Default)]
pub struct ScoreResource {
    pub points: u32,
    pub leader: Option<Entity>,
}
