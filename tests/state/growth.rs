//! Limits and growth, by the bytes that are allocated. The benchmark `growth` has the times.

use allocation_counter::measure;

use crate::support::*;

#[derive(Component, Clone)]
struct CrowdComponent(Vec<Entity>);

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(",")
}

/// Levels of prefabs with ten children each.
fn pyramid(levels: usize, leaf: &str) -> Scene {
    let prefabs = list(levels, |nth| {
        format!(
            r#""P{nth}": {{ "children": {{ {} }} }}"#,
            list(10, |child| format!(
                r#""{child}": {{ "prefab": "P{}" }}"#,
                nth + 1
            ))
        )
    });
    level(&format!(
        r#""prefabs": {{ {prefabs}, "P{levels}": {{ {leaf} }} }}, "entities": {{ "E": {{ "prefab": "P0" }} }}"#
    ))
}

#[test]
fn what_would_take_gigabytes_is_refused_before_it_is_built() {
    let leaves = [
        format!(
            r#""components": {{ "Crowd": [{}] }}"#,
            list(100, |_| r#""x""#.into())
        ),
        format!(
            r#""components": {{ {} }}"#,
            list(200, |nth| format!(r#""{nth}":0"#))
        ),
        list(200, |nth| format!(r#""{nth}":0"#)),
        format!(r#""tags": [{}]"#, list(200, |nth| format!(r#""{nth}""#))),
    ];
    for leaf in leaves {
        let scene = pyramid(6, &leaf);
        let used = measure(|| {
            assert_says(
                World::new().instantiate(&scene).unwrap_err(),
                "expands past the limit",
            )
        });
        assert!(used.bytes_max < 1 << 20, "{used:?}");
    }
}

#[test]
fn a_mistake_that_every_instance_repeats_is_not_kept_for_each() {
    let scene = pyramid(
        4,
        &format!(
            r#""components": {{ "Crowd": [{}] }}"#,
            list(100, |_| r#""x""#.into())
        ),
    );
    let used = measure(|| {
        assert_eq!(
            World::new()
                .instantiate(&scene)
                .unwrap_err()
                .diagnostics()
                .len(),
            100
        )
    });
    assert!(used.bytes_max < 20 << 20, "{used:?}");
}

#[test]
fn a_reference_inside_a_prefab_costs_nothing_for_the_length_of_the_instances_name() {
    let (references, name) = (list(5_000, |_| r#""P", "C""#.into()), "n".repeat(200_000));
    let scene = level(&format!(
        r#""prefabs": {{ "P": {{ "components": {{ "Crowd": [{references}] }}, "children": {{ "C": {{}} }} }} }},
        "entities": {{ "{name}": {{ "prefab": "P" }} }}"#
    ));
    let used = measure(|| assert_eq!(load(&scene).0.len(), 2));
    assert!(used.bytes_total < 50 << 20, "{used:?}");
}

#[test]
fn rounds_of_restore_adopt_and_reload_allocate_in_step_with_their_number() {
    let version = |nth: usize| {
        level(&format!(
            r#""revision": {nth}, "entities": {{ "Door": {{}}, "rock": {{ "unnamed": true }} }}"#
        ))
    };
    let (file, old, new) = (save(&load(&version(0)).0), version(0), version(1));
    let [few, many] = [50, 500].map(|rounds| {
        let used = measure(|| {
            let (mut world, mut kept) = (World::new(), Vec::new());
            for _ in 0..rounds {
                kept.push(world.restore_scene(&file).unwrap());
                let mut instance = SceneLoader::new().adopt(&old, &world).unwrap();
                world.reload(&mut instance, &new).unwrap();
                kept.push(instance);
            }
        });
        used.bytes_total
    });
    assert!(many < 15 * few, "{few} and {many}");
}

#[test]
fn a_dropped_world_keeps_nothing_of_its_combinations_of_sparse_components() {
    #[derive(Component)]
    #[component(sparse, transient)]
    struct Flag<const N: usize>;

    let flags: [fn(&mut World, Entity); 6] = [
        |world, it| _ = world.add(it, Flag::<0>),
        |world, it| _ = world.add(it, Flag::<1>),
        |world, it| _ = world.add(it, Flag::<2>),
        |world, it| _ = world.add(it, Flag::<3>),
        |world, it| _ = world.add(it, Flag::<4>),
        |world, it| _ = world.add(it, Flag::<5>),
    ];
    let combine = |masks: std::ops::Range<u32>| {
        let mut world = World::new();
        for mask in masks {
            let entity = world.spawn(());
            (0..6)
                .filter(|bit| mask >> bit & 1 == 1)
                .for_each(|bit| flags[bit](&mut world, entity));
            assert_eq!(
                world.entity(entity).unwrap().components().len() as u32,
                mask.count_ones()
            );
        }
    };
    combine(63..64);
    assert_eq!(measure(|| combine(0..63)).bytes_current, 0);
}
