//! Skipped fields, at any depth, outlast a reload and `set_named`.

use std::collections::{BTreeMap, HashMap};

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Data, Default)]
struct Gun {
    damage: i32,
    #[data(skip)]
    heat: u8,
}

#[derive(Data)]
enum Mount {
    Fixed(Gun),
    Swivel {
        gun: Gun,
        #[data(skip)]
        angle: u8,
    },
}

#[derive(Data, Default)]
struct Twin(Gun, #[data(skip)] u8, Gun);

#[derive(Component, Default)]
struct TankComponent {
    main: Gun,
    spare: Option<Box<Gun>>,
    rack: Vec<Gun>,
    twin: Twin,
    mounts: Vec<(u8, Mount)>,
    sorted: BTreeMap<u8, [Gun; 1]>,
    hashed: HashMap<String, Gun>,
}

impl TankComponent {
    fn guns(&mut self) -> Vec<&mut Gun> {
        let mut guns = vec![&mut self.main, &mut self.twin.0, &mut self.twin.2];
        guns.extend(self.spare.as_deref_mut());
        guns.extend(&mut self.rack);
        let mounts = self.mounts.iter_mut();
        guns.extend(mounts.map(|(_, Mount::Fixed(gun) | Mount::Swivel { gun, .. })| gun));
        guns.extend(self.sorted.values_mut().flatten());
        guns.extend(self.hashed.values_mut());
        guns
    }
}

const TANK: &str = r#"{ "main": GUN, "spare": GUN, "rack": [GUN, GUN], "twin": [GUN, GUN],
    "mounts": [[1, { "fixed": GUN }], [2, { "swivel": { "gun": GUN } }]],
    "sorted": { "1": [GUN] }, "hashed": { "a": GUN } }"#;

fn tank(damage: i32) -> String {
    TANK.replace("GUN", &format!(r#"{{ "damage": {damage} }}"#))
}

#[test]
fn an_edit_leaves_the_skipped_fields_of_nested_types() {
    let scene = |damage| player(&format!(r#""Tank": {}"#, tank(damage)));
    let (mut world, mut level) = load(&scene(1));
    let entity = level.entities()[0];
    let live = world.get_mut::<TankComponent>(entity).unwrap();
    (live.guns().into_iter().zip(1..)).for_each(|(gun, heat)| gun.heat = heat);
    live.twin.1 = 20;
    if let Mount::Swivel { angle, .. } = &mut live.mounts[1].1 {
        *angle = 30;
    }
    let check = |world: &mut World, damage: i32| {
        let live = world.get_mut::<TankComponent>(entity).unwrap();
        let guns = Vec::from_iter(live.guns().iter().map(|gun| (gun.damage, gun.heat)));
        assert_eq!(guns, Vec::from_iter((1..=10).map(|heat| (damage, heat))));
        assert_eq!(live.twin.1, 20);
        assert!(matches!(live.mounts[1].1, Mount::Swivel { angle: 30, .. }));
    };
    world.reload(&mut level, &parse(&scene(2))).unwrap();
    check(&mut world, 2);
    world.set_named(entity, "Tank", &tank(3)).unwrap();
    check(&mut world, 3);
}

#[derive(Component)]
struct RackComponent(Vec<Gun>);

#[test]
fn the_items_of_a_list_take_their_skipped_fields_along() {
    let mut world = World::new();
    let guns = [1, 2, 3].map(|heat| Gun {
        damage: heat.into(),
        heat,
    });
    let entity = world.spawn(RackComponent(guns.into()));
    let mut set = |damages: &[i32]| {
        let guns = damages
            .iter()
            .map(|damage| format!(r#"{{ "damage": {damage} }}"#));
        let json = format!("[{}]", Vec::from_iter(guns).join(","));
        world.set_named(entity, "Rack", &json).unwrap();
        let guns = &world.get::<RackComponent>(entity).unwrap().0;
        assert_eq!(Vec::from_iter(guns.iter().map(|gun| gun.damage)), damages);
        Vec::from_iter(guns.iter().map(|gun| gun.heat))
    };
    assert_eq!(set(&[9, 3, 1, 2]), [0, 3, 1, 2]);
    assert_eq!(set(&[3, 2]), [3, 2]);
    assert_eq!(set(&[3, 5]), [3, 2]);
}

#[derive(Component)]
enum PostureComponent {
    Rest,
    Aim {
        range: i32,
        #[component(skip)]
        held: u8,
    },
}

#[test]
fn an_enum_keeps_its_skipped_fields_while_it_keeps_its_variant() {
    let mut world = World::new();
    let entity = world.spawn(PostureComponent::Aim { range: 1, held: 5 });
    world
        .set_named(entity, "Posture", r#"{ "aim": { "range": 2 } }"#)
        .unwrap();
    let posture = world.get::<PostureComponent>(entity);
    assert!(matches!(
        posture,
        Some(PostureComponent::Aim { range: 2, held: 5 })
    ));
    world.set_named(entity, "Posture", r#""rest""#).unwrap();
    assert!(matches!(
        world.get::<PostureComponent>(entity),
        Some(PostureComponent::Rest)
    ));
}
