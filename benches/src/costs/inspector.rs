use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use ecs_scene::Inspector;
use ecs_scene::prelude::*;
use serde_json::json;

use super::{print_cost, print_header};
use crate::components::body;
use crate::{Outcome, quantile};

const ENTITIES: usize = 100_000;

#[derive(Component)]
#[component(position)]
struct MapSpot {
    x: f32,
    y: f32,
}

pub fn inspector() -> Outcome {
    let mut world = World::new();
    let army = world.create_entity("Army")?.id();
    for nth in 1..ENTITIES {
        let (position, velocity, health) = body(nth);
        let mut orc = world.create_entity(format!("Orc {nth}"))?;
        let orc = orc
            .add(MapSpot {
                x: nth as f32,
                y: 0.0,
            })
            .add(position)
            .add(velocity)
            .add(health)
            .tag("enemy")
            .id();
        if nth % 2 == 0 {
            world.set_parent(orc, army)?;
        }
    }
    let mut inspector = Inspector::start()?;
    print_header();

    const POLLS: u32 = 1_000_000;
    let start = Instant::now();
    (0..POLLS).for_each(|_| inspector.poll(&mut world));
    let idle = start.elapsed().as_secs_f64() * 1e9 / f64::from(POLLS);
    print_cost("`Inspector::poll` with no page open, in ns", idle, 1000.0);

    let url = inspector.url().to_owned();
    let orc = world.find("Orc 1").ok_or("the orc is missing")?;
    let page = thread::spawn(move || browse(&url, army, orc));
    let mut frames = Vec::new();
    while !page.is_finished() {
        let start = Instant::now();
        inspector.poll(&mut world);
        frames.push(start.elapsed().as_secs_f64() * 1e6);
        world.update(1.0 / 60.0);
        thread::sleep(Duration::from_millis(1));
    }
    page.join().map_err(|_| "the page failed")?;
    print_cost(
        "`Inspector::poll` with a page that searches, scrolls and maps 100,000 entities, in µs (99th percentile)",
        quantile(&frames, 0.99),
        1000.0,
    );
    let [median, longest] = [0.5, 1.0].map(|fraction| quantile(&frames, fraction));
    println!(
        "\nOf {} polls, the median took {median:.0} µs and the longest {longest:.0} µs.",
        frames.len()
    );
    Ok(())
}

/// Asks what the page does, with none of its pauses.
fn browse(url: &str, army: Entity, orc: Entity) {
    let searches = [
        ("", ENTITIES),
        ("orc 9999", 19),
        ("tag:enemy has:health", ENTITIES - 1),
        ("dragon", 0),
    ];
    for (search, total) in searches.into_iter().cycle().take(40) {
        thread::scope(|scope| {
            let list = json!({ "list": { "viewer": "tree", "search": search, "expanded": [army.to_string()] } });
            let list =
                scope.spawn(move || assert_eq!(call(url, &list)["total"], total, "{search}"));
            while !list.is_finished() {
                call(
                    url,
                    &json!({ "rows": { "viewer": "tree", "first": 70_000, "count": 80 } }),
                );
                let map = json!({ "from": [0, -1e6], "to": [1e6, 1e6], "cells": [300, 250] });
                assert_eq!(call(url, &json!({ "map": map }))["count"], ENTITIES - 1);
                let view = json!({ "page": "page", "entity": orc.to_string(), "resources": false, "eventFilter": "" });
                assert_eq!(
                    call(url, &json!({ "view": view }))["entity"]["name"],
                    "Orc 1"
                );
            }
        });
    }
}

fn call(url: &str, request: &Value) -> Value {
    let (host, token) = url["http://".len()..].split_once('/').unwrap();
    let body = request.to_string();
    let head = format!(
        "POST /{token}api HTTP/1.0\r\nHost: {host}\r\nContent-Length: {}",
        body.len()
    );
    let mut stream = TcpStream::connect(host).unwrap();
    stream
        .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
        .unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
}
