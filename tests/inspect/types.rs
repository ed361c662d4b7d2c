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
