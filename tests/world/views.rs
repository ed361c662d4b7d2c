//! `run`, views, resources as parameters, and what is said when parameters clash.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Component)]
struct TowerTag;

#[derive(Component)]
#[component(columns)]
struct FlameComponent {
    heat: i32,
    age: u8,
}

struct Score(i32);
struct Wind(f32);

fn x_of(world: &World, entity: Entity) -> f32 {
    world.get::<PositionComponent>(entity).unwrap().x
}

#[test]
fn a_closure_borrows_views_and_resources_at_once_and_returns_its_value() {
    let mut world = World::new();
    let ball = world.spawn((at(1.0), moving(2.0)));
    world.insert_resource(Wind(0.5));
    world.insert_resource(Score(0));
    let result = world.run(
        |mut bodies: View<(&mut PositionComponent, &VelocityComponent)>,
         speeds: View<&VelocityComponent>,
         wind: Res<Wind>,
         mut score: ResMut<Score>| {
            for (position, velocity) in &mut bodies {
                position.x += velocity.x + wind.0;
                score.0 += 1;
            }
            speeds.iter().count()
        },
    );
    assert_eq!(result.unwrap(), 1);
    assert_eq!(x_of(&world, ball), 3.5);
    assert_eq!(world.resource::<Score>().unwrap().0, 1);
}

#[test]
fn a_named_function_runs_and_a_closure_may_consume_or_borrow_its_captures() {
    fn count(all: View<Entity>) -> usize {
        all.iter().len()
    }

    let mut world = World::new();
    world.spawn(());
    let (text, mut seen) = (String::from("moved"), 0);
    assert_eq!(world.run(count).unwrap(), 1);
    assert_eq!(world.run(move || text).unwrap(), "moved");
    world.run(|all: View<Entity>| seen = count(all)).unwrap();
    assert_eq!(seen, 1);
}

#[test]
fn views_that_filters_part_write_one_type_at_once() {
    let mut world = World::new();
    let tower = world.spawn((at(1.0), TowerTag));
    let orc = world.spawn(at(10.0));
    let corpse = world.spawn((at(100.0), DeadTag));
    let sleeper = world.spawn((at(5.0), TowerTag));
    world.set_active(sleeper, false);
    for _ in 0..2 {
        let aim = |mut towers: View<(&mut PositionComponent, With<TowerTag>)>,
                   others: View<(&PositionComponent, Without<TowerTag>, Without<DeadTag>)>,
                   mut dead: View<(&mut PositionComponent, Without<TowerTag>, With<DeadTag>)>| {
            for (position, ()) in towers.iter_mut() {
                position.x += others.iter().map(|(other, ..)| other.x).sum::<f32>();
                dead.get_mut(corpse).unwrap().0.x += 1.0;
            }
            towers.get_mut(sleeper).unwrap().0.x += 1.0;
            assert!(towers.get(orc).is_none() && others.get(tower).is_none());
        };
        world.run(aim).unwrap();
    }
    let places = [tower, orc, corpse, sleeper].map(|entity| x_of(&world, entity));
    assert_eq!(places, [21.0, 10.0, 102.0, 7.0]);
}

#[test]
fn unparted_views_panic_in_an_empty_world_and_name_the_filter() {
    let mut world = World::new();
    let clash = |_: View<(&mut PositionComponent, With<TowerTag>)>, _: View<&PositionComponent>| {};
    for _ in 0..2 {
        assert_eq!(
            panic_message(|| world.run(clash)),
            "in the function given to `run`, parameter 1 (`View<(&mut PositionComponent, \
             With<TowerTag>)>`) and parameter 2 (`View<&PositionComponent>`) could borrow the same \
             entity's PositionComponent, and one of them writes it; add `Without<TowerTag>` to \
             parameter 2 (`View<&PositionComponent>`), or take one view and call `get_disjoint_mut`"
        );
    }
}

#[test]
fn each_kind_of_clash_states_its_fix() {
    let mut world = World::new();
    let alike = |_: View<&mut PositionComponent>, _: View<Option<&PositionComponent>>| {};
    assert_mentions(panic_message(|| world.run(alike)), &["`Without<T>`"]);
    let lacking = |_: View<&DeadTag>, _: View<(&mut DeadTag, Without<TowerTag>)>| {};
    assert_mentions(
        panic_message(|| world.run(lacking)),
        &["add `With<TowerTag>` to parameter 1"],
    );
    let twice = |_: View<(&mut DeadTag, &DeadTag)>| {};
    assert_mentions(panic_message(|| world.run(twice)), &["name it once"]);
    let resources = |_: Res<Score>, _: Option<ResMut<Score>>| {};
    assert_mentions(
        panic_message(|| world.run(resources)),
        &["parameter 1", "parameter 2", "one `ResMut<Score>`"],
    );
}

#[test]
fn or_matches_either_and_parts_views_only_if_every_alternative_does() {
    type Either = Or<(With<TowerTag>, (With<DeadTag>, Without<HealthComponent>))>;
    let mut world = World::new();
    let tower = world.spawn((at(0.0), TowerTag));
    let corpse = world.spawn((at(0.0), DeadTag));
    world.spawn((at(0.0), DeadTag, health(1)));
    world.spawn(at(0.0));
    let found = world.query::<(Entity, Either)>().map(|(entity, ())| entity);
    assert_eq!(sorted(found), [tower, corpse]);

    let parted =
        |either: View<(&mut PositionComponent, Either)>,
         neither: View<(&PositionComponent, Without<TowerTag>, Without<DeadTag>)>| {
            (
                either.iter().len(),
                neither.iter().len(),
                either.contains(corpse),
            )
        };
    assert_eq!(world.run(parted).unwrap(), (2, 1, true));
    let half = |_: View<(&mut PositionComponent, Either)>,
                _: View<(&PositionComponent, Without<TowerTag>)>| {};
    assert_mentions(panic_message(|| world.run(half)), &["PositionComponent"]);
}

#[test]
fn get_finds_only_live_entities_that_match() {
    let mut world = World::new();
    let [plain, mover, dead] = [0.0, 1.0, 2.0].map(|x| world.spawn(at(x)));
    world.add(mover, moving(7.0)).unwrap();
    let bare = world.spawn(());
    world.remove_entity(dead);
    world.spawn(at(3.0));
    type Body<'a> = (
        Entity,
        &'a mut PositionComponent,
        Option<&'a VelocityComponent>,
    );
    let look = |mut view: View<Body>, unknown: View<&mut HealthComponent>| {
        assert_eq!(view.get(plain), Some((plain, &at(0.0), None)));
        assert_eq!(view.get_mut(mover).unwrap().2, Some(&moving(7.0)));
        for absent in [bare, dead, Entity::NONE] {
            assert!(view.get(absent).is_none() && !view.contains(absent));
            assert!(view.get_mut(absent).is_none());
        }
        assert!(unknown.get(plain).is_none() && unknown.iter().next().is_none());
    };
    world.run(look).unwrap();
}

#[test]
fn get_disjoint_mut_lends_different_entities_in_the_order_asked() {
    let mut world = World::new();
    let all: Vec<_> = (0..6)
        .map(|heat| world.spawn(FlameComponent { heat, age: 0 }))
        .collect();
    for &odd in all.iter().skip(1).step_by(2) {
        world.add(odd, health(1)).unwrap();
    }
    let bare = world.spawn(());
    let swap = |mut flames: View<(&mut FlameComponent, Option<&mut HealthComponent>)>| {
        let asked = [5, 0, 3, 4, 2];
        let found = flames.get_disjoint_mut(asked.map(|nth| all[nth])).unwrap();
        for ((flame, health), nth) in found.into_iter().zip(asked) {
            assert_eq!((*flame.heat, health.is_some()), (nth as i32, nth % 2 == 1));
            *flame.age = 1;
        }
        assert!(flames.get_disjoint_mut([all[0], all[0]]).is_none());
        assert!(flames.get_disjoint_mut([all[0], bare]).is_none());
        assert!(flames.get_disjoint_mut([]).is_some());
    };
    world.run(swap).unwrap();
    let age = |&entity: &Entity| *world.get::<FlameComponent>(entity).unwrap().age;
    assert_eq!(all.iter().map(age).collect::<Vec<_>>(), [1, 0, 1, 1, 1, 1]);
}

#[test]
fn a_view_that_writes_can_be_read_in_a_nested_loop_and_walked_as_slices() {
    let mut world = World::new();
    world.spawn_batch([1.0, 2.0].map(at));
    let pairs = |mut view: View<&mut PositionComponent>| {
        view.chunks().for_each(|chunk| chunk[0].x = 3.0);
        let products = view.iter().flat_map(|a| view.iter().map(|b| a.x * b.x));
        products.sum::<f32>()
    };
    assert_eq!(world.run(pairs).unwrap(), 25.0);
}

#[test]
fn a_missing_resource_is_an_error_unless_it_is_optional() {
    let mut world = World::new();
    world.insert_resource(Score(4));
    let read = |score: ResMut<Score>, wind: Res<Wind>| score.0 as f32 + wind.0;
    let error = world.run(read).unwrap_err();
    assert!(matches!(error, WorldError::MissingResource { .. }));
    assert_mentions(error, &["no resource Wind", "`Option`"]);
    let optional =
        |wind: Option<Res<Wind>>, score: Option<ResMut<Score>>| (wind.is_some(), score.is_some());
    assert_eq!(world.run(optional).unwrap(), (false, true));
    world.insert_resource(Wind(1.0));
    assert_eq!(world.run(read).unwrap(), 5.0);
    world.remove_resource::<Score>();
    assert_eq!(world.run(optional).unwrap(), (true, false));
}

#[test]
fn a_panic_gives_back_all_that_was_borrowed() {
    let mut world = World::new();
    let tower = world.spawn((at(1.0), TowerTag, health(1)));
    world.insert_resource(Score(0));
    let fail =
        |mut towers: View<(&mut PositionComponent, &mut HealthComponent, With<TowerTag>)>,
         _: View<(&PositionComponent, Without<TowerTag>)>,
         mut score: ResMut<Score>| {
            (towers.get_mut(tower).unwrap().0.x, score.0) = (2.0, 3);
            panic!("midway");
        };
    assert_eq!(panic_message(|| world.run(fail)), "midway");
    assert_eq!(x_of(&world, tower), 2.0);
    assert_eq!(world.get::<HealthComponent>(tower), Some(&health(1)));
    assert_eq!(world.resource::<Score>().unwrap().0, 3);
}

#[test]
fn entities_tells_names_tags_states_and_family_beside_a_view_that_writes() {
    let mut world = World::new();
    let orc = world
        .create_entity("Orc")
        .unwrap()
        .add(at(0.0))
        .tag("enemy")
        .id();
    let sword = world.spawn(());
    world.set_parent(sword, orc).unwrap();
    world.set_enabled::<PositionComponent>(orc, false);
    let look = |_: View<&mut PositionComponent>, entities: Entities| {
        assert_eq!(
            (entities.find("Orc"), entities.name(orc)),
            (Some(orc), Some("Orc"))
        );
        assert!(entities.has_tag(orc, "enemy") && entities.has::<PositionComponent>(orc));
        assert!(!entities.is_enabled::<PositionComponent>(orc));
        assert_eq!(entities.parent(sword), Some(orc));
        assert!(entities.children(orc).eq([sword]));
    };
    world.run(look).unwrap();
}

#[test]
fn a_tracking_watch_sees_what_parted_views_write() {
    let mut world = World::new();
    let tower = world.spawn((health(1), TowerTag));
    let orcs = world.spawn_batch([2, 3].map(health));
    let mut watch = world.watch(Filter::new().tracking::<HealthComponent>());
    watch.poll(&mut world);
    let fight = |mut towers: View<(&mut HealthComponent, With<TowerTag>)>,
                 mut others: View<(&mut HealthComponent, Without<TowerTag>)>| {
        towers
            .iter_mut()
            .for_each(|(health, ())| health.current -= 1);
        others.get_mut(orcs[1]).unwrap().0.current -= 1;
    };
    for _ in 0..2 {
        world.run(fight).unwrap();
        assert_eq!(watch.poll(&mut world).changed(), [tower, orcs[1]]);
    }
}
