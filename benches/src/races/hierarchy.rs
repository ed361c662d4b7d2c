//! The life of a tree in which each body has four children.

use std::time::Duration;

use bevy_ecs::prelude as bevy;
use ecs_scene::{Entity, World};

use super::{ENTITIES, Lap, Race, timed};
use crate::components::{Health, body};

const CHILDREN: usize = 4;

trait Tree: Default {
    type Id: Copy;

    fn add(&mut self, nth: usize, parent: Option<Self::Id>) -> Self::Id;
    /// Mixes the health of every descendant, depth first.
    fn walk(&mut self, root: Self::Id) -> u64;
    fn destroy(&mut self, root: Self::Id);
    fn bodies(&mut self) -> usize;
}

/// The order counts, so trees of different shapes disagree.
#[inline]
fn mix(mixed: u64, health: &Health) -> u64 {
    mixed.wrapping_mul(31).wrapping_add(health.current as u64)
}

impl Tree for World {
    type Id = Entity;

    #[inline]
    fn add(&mut self, nth: usize, parent: Option<Entity>) -> Entity {
        let child = self.spawn(body(nth));
        if let Some(parent) = parent {
            self.set_parent(child, parent).unwrap();
        }
        child
    }

    fn walk(&mut self, root: Entity) -> u64 {
        let healths = self.fields::<Health>();
        let below = self.descendants(root);
        below.map(|id| &healths[id]).fold(0, mix)
    }

    fn destroy(&mut self, root: Entity) {
        self.remove_entity(root);
    }

    fn bodies(&mut self) -> usize {
        self.query::<&Health>().count()
    }
}

impl Tree for bevy::World {
    type Id = bevy::Entity;

    #[inline]
    fn add(&mut self, nth: usize, parent: Option<bevy::Entity>) -> bevy::Entity {
        match parent {
            Some(parent) => self.spawn((body(nth), bevy::ChildOf(parent))).id(),
            None => self.spawn(body(nth)).id(),
        }
    }

    fn walk(&mut self, root: bevy::Entity) -> u64 {
        let (mut children, mut healths) =
            (self.query::<&bevy::Children>(), self.query::<&Health>());
        let (children, healths) = (children.query(self), healths.query(self));
        let below = children.iter_descendants_depth_first::<bevy::Children>(root);
        below.map(|id| healths.get(id).unwrap()).fold(0, mix)
    }

    fn destroy(&mut self, root: bevy::Entity) {
        self.despawn(root);
    }

    fn bodies(&mut self) -> usize {
        self.query::<&Health>().iter(self).count()
    }
}

fn build<T: Tree>(world: &mut T) -> T::Id {
    let mut ids = Vec::with_capacity(ENTITIES);
    ids.push(world.add(0, None));
    for nth in 1..ENTITIES {
        ids.push(world.add(nth, Some(ids[(nth - 1) / CHILDREN])));
    }
    ids[0]
}

/// Picks a row's time from those of building, walking and destroying.
type Part = fn([Duration; 3]) -> Duration;

fn life<T: Tree>(part: Part) -> Lap {
    let mut world = T::default();
    // It outlives the tree, so that the count shows that only the tree went.
    world.add(0, None);
    let (building, root) = timed(|| build(&mut world));
    let (walking, mixed) = timed(|| world.walk(root));
    let (destroying, ()) = timed(|| world.destroy(root));
    Lap {
        time: part([building, walking, destroying]),
        units: ENTITIES,
        check: mixed ^ world.bodies() as u64,
    }
}

pub(super) fn races() -> [Race; 4] {
    let race = |name, part: Part| {
        Race::new(name, 0.7, move || life::<World>(part))
            .against("bevy_ecs", move || life::<bevy::World>(part))
    };
    [
        race("tree, build, walk and destroy", |all| all.iter().sum()),
        race("tree, only build", |[time, _, _]| time),
        race("tree, only walk", |[_, time, _]| time),
        race("tree, only destroy", |[_, _, time]| time),
    ]
}
