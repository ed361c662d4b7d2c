//! Damage and death. What hurts and what is hurt know each other only through events.

use ecs_scene::prelude::*;

use crate::movement::{distance, enabled, place};

/// Hit points. An entity that runs out of them is destroyed.
#[derive(Component)]
pub struct HealthComponent {
    /// Hit points left.
    #[component(default = 10.0)]
    pub hp: f32,
    /// The most that healing can reach. Left out, it is the first `hp`.
    max_hp: Option<f32>,
    /// How long after a hit further hits are ignored.
    invuln_seconds: f32,
    /// What is left of that time.
    invuln_left: f32,
}

impl HealthComponent {
    pub fn max_hp(&self) -> f32 {
        self.max_hp.unwrap_or(self.hp)
    }
}

impl Lifecycle for HealthComponent {
    fn on_attach(&mut self, _: &mut HookContext<Self>) {
        self.max_hp = Some(self.max_hp());
    }
}

/// What health hears: `health.damage` and `health.heal`.
#[derive(Event)]
pub enum HealthInputEvents {
    Damage { entity: Entity, amount: f32 },
    Heal { entity: Entity, amount: f32 },
}

/// What health says: `health.damaged`, `health.healed` and `health.died`.
#[derive(Event)]
pub enum HealthEvents {
    Damaged {
        entity: Entity,
        amount: f32,
        hp: f32,
    },
    Healed {
        entity: Entity,
        amount: f32,
        hp: f32,
    },
    Died {
        entity: Entity,
    },
}

#[derive(Default)]
struct HealthSystem;

#[system]
impl System for HealthSystem {
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
        ctx.listen(
            |_: &mut Self, event: &HealthInputEvents, ctx| match *event {
                HealthInputEvents::Damage { entity, amount } => damage(ctx, entity, amount),
                HealthInputEvents::Heal { entity, amount } => heal(ctx, entity, amount),
            },
        );
    }

    fn on_update(&mut self, world: &mut World, dt: f32) {
        for health in world.query_mut::<&mut HealthComponent>() {
            health.invuln_left = (health.invuln_left - dt).max(0.0);
        }
    }
}

fn damage(ctx: &mut WorldContext, entity: Entity, amount: f32) {
    if ctx.is_enabled::<HealthComponent>(entity)
        && let Some(health) = ctx.get_mut::<HealthComponent>(entity)
        && health.invuln_left <= 0.0
    {
        let hp = (health.hp - amount).max(0.0);
        health.hp = hp;
        health.invuln_left = health.invuln_seconds;
        // These are queued and run in order, so those who hear of the death can still read the dead.
        ctx.emit(HealthEvents::Damaged { entity, amount, hp });
        if hp == 0.0 {
            ctx.emit(HealthEvents::Died { entity });
            ctx.remove_entity(entity);
        }
    }
}

fn heal(ctx: &mut WorldContext, entity: Entity, amount: f32) {
    if ctx.is_enabled::<HealthComponent>(entity)
        && let Some(health) = ctx.get_mut::<HealthComponent>(entity)
    {
        let hp = (health.hp + amount).min(health.max_hp());
        let amount = hp - health.hp;
        health.hp = hp;
        ctx.emit(HealthEvents::Healed { entity, amount, hp });
    }
}

/// Acts on whatever has health and comes near.
#[derive(Component)]
struct TouchComponent {
    /// Hit points taken on each update.
    damage: f32,
    /// Hit points given. What heals is used up by it.
    heal: f32,
    /// How near is near.
    #[component(default = 1.0)]
    reach: f32,
}

#[derive(Default)]
struct TouchSystem;

#[system]
impl System for TouchSystem {
    fn on_update(&mut self, world: &mut World, _dt: f32) {
        for source in enabled::<TouchComponent>(world) {
            for entity in enabled::<HealthComponent>(world) {
                touch(world, source, entity);
            }
        }
    }
}

fn touch(world: &mut World, source: Entity, entity: Entity) {
    if source != entity
        && let Some(&TouchComponent {
            damage,
            heal,
            reach,
        }) = world.get::<TouchComponent>(source)
        && let (Some(here), Some(there)) = (place(world, source), place(world, entity))
        && distance(here, there) <= reach
    {
        if damage > 0.0 {
            world.emit(HealthInputEvents::Damage {
                entity,
                amount: damage,
            });
        }
        if heal > 0.0 {
            world.emit(HealthInputEvents::Heal {
                entity,
                amount: heal,
            });
            world.remove_entity(source);
        }
    }
}
