//! `#[derive(Query)]` and `#[derive(Bundle)]`.

use ecs_scene::prelude::*;
use ecs_scene::{Mut, Ref};

#[derive(Component, Debug, PartialEq)]
struct Mass(u32);

#[derive(Component, Debug, PartialEq)]
struct Charge(i32);

#[derive(Component)]
struct Pinned;

#[derive(Component)]
#[component(columns)]
struct Glow {
    lumen: u32,
}

#[derive(Bundle)]
struct Ion {
    mass: Mass,
    charge: Charge,
}

#[derive(Bundle)]
struct Both<B>(Ion, B);

fn ion(mass: u32) -> Ion {
    let (mass, charge) = (Mass(mass), Charge(-1));
    Ion { mass, charge }
}

#[derive(Query)]
struct Particle<'a> {
    entity: Entity,
    mass: &'a mut Mass,
    charge: Option<&'a Charge>,
    _free: Without<Pinned>,
}

#[derive(Query)]
struct Reading<'a, C: Component>(&'a C, Or<(With<Pinned>, With<Glow>)>);

impl<'a, C: Component> Reading<'a, C> {
    fn value(&self) -> &'a C {
        self.0
    }
}

#[test]
fn a_bundle_spawns_as_the_tuple_of_its_fields() {
    let mut world = World::new();
    let one = world.spawn((Both(ion(1), Pinned), Mass(2)));
    assert_eq!(world.get::<Mass>(one), Some(&Mass(2)));
    assert!(world.has::<Charge>(one) && world.has::<Pinned>(one));
    let many = world.spawn_batch((5..8).map(ion));
    assert_eq!(world.get::<Mass>(many[2]), Some(&Mass(7)));
}

#[test]
fn a_struct_is_a_query_wherever_a_tuple_is() {
    let mut world = World::new();
    let free = world.spawn(ion(1));
    world.spawn((ion(10), Pinned));
    for particle in world.query_mut::<Particle>() {
        assert_eq!(
            (particle.entity, particle.charge),
            (free, Some(&Charge(-1)))
        );
        particle.mass.0 += 1;
    }
    world.each::<Particle>(|particle, _| particle.mass.0 += 1);
    assert_eq!(world.query_one_mut::<Particle>(free).unwrap().mass.0, 3);
    let read: Vec<_> = world
        .query::<Reading<Mass>>()
        .map(|it| it.value())
        .collect();
    assert_eq!(read, [&Mass(10)]);
    world.each::<&Pinned>(|_, ctx| assert_eq!(ctx.query::<Reading<Mass>>().count(), 1));
}

#[test]
fn a_struct_in_a_view_keeps_its_field_names_and_its_filters() {
    let mut world = World::new();
    let [a, b] = [1, 2].map(|mass| world.spawn(ion(mass)));
    let pinned = world.spawn((ion(10), Pinned));
    let total = |mut free: View<Particle>, fixed: View<(Reading<Mass>, With<Pinned>)>| {
        let [first, second] = free.get_disjoint_mut([a, b]).unwrap();
        std::mem::swap(first.mass, second.mass);
        free.get_mut(a).unwrap().mass.0 += fixed.get(pinned).unwrap().0.value().0;
        assert_eq!(free.get(b).unwrap().mass, &Mass(1));
        free.iter().map(|particle| particle.mass.0).sum::<u32>()
    };
    assert_eq!(world.run(total).unwrap(), 13);
}

#[test]
fn a_field_may_be_another_struct_or_a_columns_component() {
    #[derive(Query)]
    struct Lamp<'a> {
        particle: Particle<'a>,
        glow: Mut<'a, Glow>,
    }

    #[derive(Query)]
    struct Seen<'a>(Option<Ref<'a, Glow>>, Reading<'a, Mass>);

    let mut world = World::new();
    world.spawn((ion(4), Glow { lumen: 0 }));
    let light = |mut lamps: View<Lamp>| {
        for lamp in &mut lamps {
            *lamp.glow.lumen = lamp.particle.mass.0;
        }
    };
    world.run(light).unwrap();
    let Seen(glow, mass) = world.query::<Seen>().next().unwrap();
    assert_eq!((*glow.unwrap().lumen, mass.value()), (4, &Mass(4)));
}

#[test]
fn a_struct_may_have_more_fields_than_a_tuple() {
    #[derive(Component, Default)]
    struct Nth<const N: u8>(u8);

    macro_rules! wide {
        ($($nth:literal)*) => {
            #[derive(Bundle, Default)]
            struct Wide($(Nth<$nth>),*);

            #[derive(Query)]
            #[allow(dead_code)]
            struct All<'a>($(&'a mut Nth<$nth>),*);
        };
    }
    wide!(0 1 2 3 4 5 6 7 8 9 10 11 12 13);

    let mut world = World::new();
    let wide = world.spawn(Wide::default());
    world.query_mut::<All>().for_each(|all| all.13.0 = 5);
    assert_eq!(world.get::<Nth<13>>(wide).unwrap().0, 5);
}
