//! Parallel walks give the results of serial ones.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Component)]
#[component(columns)]
struct SparkComponent {
    heat: f32,
    age: u16,
}

/// Tables of very different lengths, one of them emptied and one inactive.
fn crowd(size: i32) -> World {
    let mut world = World::new();
    for nth in 0..size {
        let entity = world.spawn((
            health(nth),
            SparkComponent {
                heat: nth as f32,
                age: 0,
            },
        ));
        if nth % 3 == 0 {
            world.add(entity, moving(nth as f32)).unwrap();
        }
        if nth % 1000 == 7 {
            world.add(entity, DeadTag).unwrap();
        }
        world.set_active(entity, nth % 50 != 49);
    }
    let brief = world.spawn((health(0), at(0.0)));
    world.remove_entity(brief);
    world
}

const SIZES: [i32; 4] = [0, 1, 33, 5000];

#[test]
fn a_parallel_query_collects_in_the_serial_order() {
    for world in SIZES.map(crowd) {
        let query = || {
            world
                .query::<(Entity, &HealthComponent, Option<&VelocityComponent>)>()
                .without::<DeadTag>()
        };
        assert_eq!(
            query().par_iter().collect::<Vec<_>>(),
            query().collect::<Vec<_>>()
        );
    }
}

type Burning = (
    &'static mut HealthComponent,
    &'static mut SparkComponent,
    Option<&'static VelocityComponent>,
);

fn burn(health: &mut i32, heat: &mut f32, age: &mut u16, wind: Option<&VelocityComponent>) {
    *health -= *heat as i32 / 2;
    *heat = heat.sqrt() + wind.map_or(0.5, |wind| wind.x);
    *age += 1;
}

#[track_caller]
fn assert_burns_as_a_serial_walk(walk: fn(&mut World)) {
    for size in SIZES {
        let (mut serial, mut parallel) = (crowd(size), crowd(size));
        for (health, spark, wind) in serial.query_mut::<Burning>() {
            burn(&mut health.current, spark.heat, spark.age, wind);
        }
        walk(&mut parallel);
        assert!(
            parallel.to_json().unwrap() == serial.to_json().unwrap(),
            "{size} entities"
        );
    }
}

#[test]
fn a_parallel_query_writes_what_a_serial_one_does() {
    assert_burns_as_a_serial_walk(|world| {
        let rows = world.query_mut::<Burning>().par_iter();
        rows.for_each(|(health, spark, wind)| {
            burn(&mut health.current, spark.heat, spark.age, wind)
        });
    });
}

#[test]
fn parallel_chunks_write_what_a_serial_query_does() {
    assert_burns_as_a_serial_walk(|world| {
        world
            .query_mut::<Burning>()
            .par_chunks()
            .for_each(|(healths, sparks, winds)| {
                for (nth, health) in healths.iter_mut().enumerate() {
                    burn(
                        &mut health.current,
                        &mut sparks.heat[nth],
                        &mut sparks.age[nth],
                        winds.map(|winds| &winds[nth]),
                    );
                }
            });
    });
}

#[test]
fn parallel_chunks_cut_one_long_table_into_several_pieces() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..100_000).map(health));
    let pieces: Vec<&[Entity]> = world.query::<Entity>().par_chunks().collect();
    assert!(pieces.len() > 1);
    assert!(pieces.concat() == entities);
}
