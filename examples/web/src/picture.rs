//! What the page draws. `Picture` in `page/main.js` describes it.

use ecs_scene::prelude::*;
use serde_json::json;

use crate::game;
use crate::game::enemies::HitPointsComponent;
use crate::game::map::{LocationComponent, RoadComponent};
use crate::game::towers::ShotComponent;

pub fn of(world: &World) -> Value {
    let roads: Vec<Vec<_>> = (world.query::<&RoadComponent>())
        .map(|road| road.points.iter().map(|at| [at.x, at.y]).collect())
        .collect();
    let things = world.query::<(Entity, &LocationComponent, Option<&HitPointsComponent>)>();
    let things = things.map(|(entity, at, health)| {
        let mut kinds = ["boss", "enemy", "tower", "plot"].into_iter();
        let shot = world.has::<ShotComponent>(entity).then_some("shot");
        json!({
            "kind": shot.or_else(|| kinds.find(|tag| world.has_tag(entity, tag))),
            "name": world.name(entity),
            "x": at.x,
            "y": at.y,
            "health": health.map(|it| f64::from(it.current) / f64::from(it.max)),
        })
    });
    json!({
        "roads": roads,
        "things": things.collect::<Vec<_>>(),
        "score": game::describe(world),
        "isOver": game::is_over(world),
    })
}
