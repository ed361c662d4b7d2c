//! Places and roads.

use ecs_scene::prelude::*;

/// A place on the map, in tiles from its top left.
#[derive(Component, Data, Clone, Copy, Default)]
#[component(position, replicate)]
pub struct LocationComponent {
    /// Tiles to the right.
    pub x: f32,
    /// Tiles down.
    pub y: f32,
}

impl LocationComponent {
    pub fn distance_squared(self, other: Self) -> f32 {
        let (x, y) = (other.x - self.x, other.y - self.y);
        x * x + y * y
    }

    /// Moves at most `step` tiles, and says whether that reached the goal.
    pub fn approach(&mut self, goal: Self, step: f32) -> bool {
        let distance = self.distance_squared(goal).sqrt();
        if distance <= step.max(0.0) {
            *self = goal;
            return true;
        }
        let share = step / distance;
        self.x += (goal.x - self.x) * share;
        self.y += (goal.y - self.y) * share;
        false
    }
}

/// The way that enemies take.
#[derive(Component, Clone, Default)]
#[component(replicate)]
pub struct RoadComponent {
    /// Its start, its corners and its end.
    pub points: Vec<LocationComponent>,
}

/// Room for one tower, which becomes its child.
#[derive(Component)]
#[component(requires(LocationComponent), replicate)]
pub struct PlotComponent;
