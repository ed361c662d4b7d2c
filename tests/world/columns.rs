//! Components that keep each field in an array of its own.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Component, Default, Clone, Debug, PartialEq)]
#[component(columns)]
struct WidthsComponent {
    a: f32,
    b: f64,
    c: i32,
    d: u32,
    e: i16,
    f: u16,
    g: i8,
    h: u8,
}

#[derive(Component, Debug, PartialEq)]
#[component(columns)]
struct ParticleComponent {
    x: f32,
    #[component(default = 9)]
    life: u8,
    label: String,
}

fn particle(nth: u8) -> ParticleComponent {
    ParticleComponent {
        x: nth.into(),
        life: nth,
        label: nth.to_string(),
    }
}

#[test]
fn all_eight_widths_hold_their_extremes_through_a_save() {
    macro_rules! extreme {
        ($end:ident) => {
            WidthsComponent {
                a: f32::$end,
                b: f64::$end,
                c: i32::$end,
                d: u32::$end,
                e: i16::$end,
                f: u16::$end,
                g: i8::$end,
                h: u8::$end,
            }
        };
    }

    let extremes = [extreme!(MIN), extreme!(MAX)];
    let mut world = World::new();
    world.spawn_batch(extremes.clone());
    let mut copy = World::new();
    copy.instantiate(&Scene::parse(world.to_json().unwrap()).unwrap())
        .unwrap();
    for mut world in [world, copy] {
        let stored = world
            .entities()
            .into_iter()
            .map(|entity| world.remove::<WidthsComponent>(entity).unwrap());
        assert_eq!(stored.collect::<Vec<_>>(), extremes);
    }
}

#[test]
fn get_queries_and_each_give_a_reference_to_each_field() {
    let mut world = World::new();
    world.spawn(particle(0));
    let entity = world.spawn((particle(1), moving(10.0)));
    *world.get_mut::<ParticleComponent>(entity).unwrap().life += 1;
    for (particle, velocity) in world.query_mut::<(&mut ParticleComponent, &VelocityComponent)>() {
        *particle.x += velocity.x;
    }
    world.each::<&mut ParticleComponent>(|particle, _| particle.label.push('!'));
    let found = world.get::<ParticleComponent>(entity).unwrap();
    assert_eq!(
        (*found.x, *found.life, found.label.as_str()),
        (11.0, 2, "1!")
    );
}

#[test]
fn a_field_is_indexed_by_entity_across_tables() {
    let mut world = World::new();
    let entities = [
        world.spawn(particle(1)),
        world.spawn((particle(2), DeadTag)),
        world.spawn(particle(3)),
    ];
    let mut particles = world.fields_mut::<ParticleComponent>();
    particles.x[entities[1]] = 100.0;
    particles.x[entities[2]] += f32::from(particles.life[entities[0]]);
    let particles = world.fields::<ParticleComponent>();
    assert_eq!(
        entities.map(|entity| particles.x[entity]),
        [1.0, 100.0, 4.0]
    );
}

#[test]
fn indexing_an_entity_without_the_component_panics_with_both_names() {
    let mut world = World::new();
    let rock = world.create_entity("Rock").unwrap().id();
    for _before_and_after_any_is_stored in 0..2 {
        assert_eq!(world.fields::<ParticleComponent>().x.get(rock), None);
        assert_mentions(
            panic_message(|| world.fields::<ParticleComponent>().x[rock]),
            &["Rock", "Particle"],
        );
        assert_mentions(
            panic_message(|| world.fields_mut::<ParticleComponent>().x[rock] = 1.0),
            &["Rock", "Particle"],
        );
        world.spawn(particle(1));
    }
}

#[test]
fn a_stale_handle_indexes_no_field() {
    let mut world = World::new();
    let stale = world.spawn(particle(1));
    world.remove_entity(stale);
    world.spawn(particle(2));
    assert_eq!(
        world.fields_mut::<ParticleComponent>().x.get_mut(stale),
        None
    );
    assert_mentions(
        panic_message(|| world.fields::<ParticleComponent>().x[stale]),
        &["dead"],
    );
}

#[test]
fn chunks_are_the_storage_of_each_table_that_has_entities() {
    let mut world = World::new();
    let mut entities = world.spawn_batch((1..=3).map(|nth| (particle(nth), moving(10.0))));
    entities.push(world.spawn((particle(4), moving(20.0), DeadTag)));
    let brief = world.spawn((particle(5), moving(0.0), at(0.0)));
    world.remove_entity(brief);

    let (mut owners, mut addresses) = (Vec::new(), Vec::new());
    for (entities, particles, velocities) in world
        .query_mut::<(Entity, &mut ParticleComponent, &VelocityComponent)>()
        .chunks()
    {
        let (xs, velocities): (&mut [f32], &[VelocityComponent]) = (particles.x, velocities);
        xs.iter_mut()
            .zip(velocities)
            .for_each(|(x, velocity)| *x += velocity.x);
        owners.push(entities.to_vec());
        addresses.extend(xs.iter().map(std::ptr::from_ref));
    }
    assert_eq!(owners, [&entities[..3], &entities[3..]]);
    let stored: Vec<&f32> = entities
        .iter()
        .map(|&entity| world.get::<ParticleComponent>(entity).unwrap().x)
        .collect();
    assert_eq!(stored, [&11.0, &12.0, &13.0, &24.0]);
    assert_eq!(
        stored
            .into_iter()
            .map(std::ptr::from_ref)
            .collect::<Vec<_>>(),
        addresses
    );
}

#[cfg(feature = "bytemuck")]
#[test]
fn a_numeric_field_is_readable_as_bytes_with_no_copy() {
    let mut world = World::new();
    world.spawn_batch([1, 2].map(particle));
    world.spawn((particle(3), DeadTag));
    let resting = world.spawn(particle(4));
    world.set_active(resting, false);

    let bytes: Vec<&[u8]> = world.fields::<ParticleComponent>().x.bytes().collect();
    assert_eq!(
        bytes.concat(),
        [1.0, 2.0, 3.0].map(f32::to_ne_bytes).concat()
    );
    let storage = world
        .query::<&ParticleComponent>()
        .chunks()
        .map(|chunk| chunk.x.as_ptr().addr());
    assert!(storage.eq(bytes.iter().map(|bytes| bytes.as_ptr().addr())));
}

#[test]
fn a_columns_component_has_defaults_and_json() {
    let mut world = World::new();
    let entity = world.spawn(());
    world
        .add_named(entity, "Particle", r#"{"x": 0.5}"#)
        .unwrap();
    world
        .set_named(entity, "Particle", r#"{"label": "spark"}"#)
        .unwrap();
    let text = world
        .component_to_json::<ParticleComponent>(entity)
        .unwrap()
        .unwrap();
    assert_eq!(
        json(&text),
        json(r#"{"x": 0.5, "life": 9, "label": "spark"}"#)
    );
}

#[test]
fn a_columns_component_has_hooks_and_listeners_that_change_it() {
    #[derive(Component, Debug, PartialEq)]
    #[component(columns)]
    struct FuseComponent {
        length: u32,
        lit: bool,
    }

    impl Lifecycle for FuseComponent {
        fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
            self.lit = true;
            ctx.listen(|this: &mut Self, ping: &Ping, _| this.length -= ping.0);
        }

        fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
            note(ctx, format!("detach {}", self.length));
        }
    }

    let (mut world, log) = logged_world();
    let fuses = world.spawn_batch([10, 20, 30].map(|length| FuseComponent { length, lit: false }));
    trace(&mut world, "entity.component.removed");
    world.emit(Ping(3));
    assert_eq!(
        world.remove::<FuseComponent>(fuses[0]),
        Some(FuseComponent {
            length: 7,
            lit: true
        })
    );
    assert_eq!(log.take(), ["detach 7", "entity.component.removed"]);
    let lengths = world.fields::<FuseComponent>().length;
    assert_eq!([lengths[fuses[1]], lengths[fuses[2]]], [17, 27]);
}

#[test]
fn a_schema_gives_the_name_and_each_field_s_type_and_default() {
    let describe = |name| {
        let schema = ComponentType::named(name).unwrap().schema();
        let field = |field: &ecs_scene::schema::Field| {
            format!(
                "{}: {} = {}",
                field.name(),
                field.rust_type(),
                field.default().unwrap()
            )
        };
        format!(
            "{} {}",
            schema.name(),
            schema
                .fields()
                .iter()
                .map(field)
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    assert_eq!(
        describe("particle"),
        r#"Particle x: f32 = 0.0, life: u8 = 9, label: String = """#
    );
    assert_eq!(
        describe("health"),
        "Health current: i32 = 100, max: i32 = 100"
    );
    assert_eq!(describe("DeadTag"), "DeadTag ");
}
