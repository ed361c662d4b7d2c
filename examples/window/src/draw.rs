//! Draws the world. It only reads.

use ecs_scene::prelude::*;
use macroquad::prelude::*;

use crate::game::{
    CoinComponent, FIELD, Form, HealthComponent, PlayerComponent, PositionComponent,
    ShapeComponent, bounds,
};

/// The height in pixels of the bars above and below the field.
const BAR: f32 = 32.0;
const TEXT: f32 = 16.0;

pub fn frame(world: &World, news: &Result<&str, SceneError>) {
    clear_background(Color::from_hex(0x0d0f14));
    field(world);
    status(world);

    let baseline = screen_height() - 11.0;
    match news {
        Ok(news) => {
            draw_text(
                "Arrows move  Backspace rewind  F5 save  F9 load  R restart",
                10.0,
                baseline,
                TEXT,
                GRAY,
            );
            draw_text(news, 440.0, baseline, TEXT, GREEN);
        }
        Err(error) => {
            let first = error
                .diagnostics()
                .iter()
                .find(|problem| problem.is_error());
            if let Some(problem) = first {
                let place = problem.position().map(|at| format!("line {}: ", at.line));
                let line = place.unwrap_or_default() + problem.message();
                draw_text(&line, 10.0, baseline, TEXT, PINK);
            }
        }
    }
}

fn field(world: &World) {
    let scale = (screen_width() / FIELD.x).min((screen_height() - 2.0 * BAR) / FIELD.y);
    draw_rectangle(
        0.0,
        BAR,
        FIELD.x * scale,
        FIELD.y * scale,
        Color::from_hex(0x1c212c),
    );

    let shapes = world.query::<(
        &PositionComponent,
        &ShapeComponent,
        Option<&HealthComponent>,
    )>();
    let mut shapes: Vec<_> = shapes.collect();
    // The living are drawn last, on top.
    shapes.sort_by_key(|(_, _, health)| health.is_some());
    for (position, shape, health) in shapes {
        let area = bounds(position, shape);
        let corner = area.point() * scale + vec2(0.0, BAR);
        let size = area.size() * scale;
        let [red, green, blue] = shape.color;
        let hurt = health.is_some_and(|health| health.recovering > 0.0);
        let color = Color::new(red, green, blue, if hurt { 0.5 } else { 1.0 });
        match shape.form {
            Form::Box => draw_rectangle(corner.x, corner.y, size.x, size.y, color),
            Form::Disc => {
                let centre = corner + size / 2.0;
                draw_ellipse(centre.x, centre.y, size.x / 2.0, size.y / 2.0, 0.0, color);
            }
        }
    }
}

fn status(world: &World) {
    let Some((player, health)) = world.query::<(&PlayerComponent, &HealthComponent)>().next()
    else {
        draw_text(
            "You died. Backspace rewinds, R restarts, F9 loads.",
            10.0,
            21.0,
            TEXT,
            PINK,
        );
        return;
    };
    let coins = match world.query::<&CoinComponent>().count() {
        0 => format!("Coins {}. You win!", player.coins),
        left => format!("Coins {}, {left} to go", player.coins),
    };
    draw_text(&coins, 10.0, 21.0, TEXT, GOLD);
    for nth in 0..health.max {
        let color = if nth < health.left() { RED } else { DARKGRAY };
        draw_circle(190.0 + 20.0 * f32::from(nth), BAR / 2.0, 7.0, color);
    }
}
