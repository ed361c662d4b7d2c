//! Sizes: no depth needs a stack, and an expansion is counted before it is built.

use ecs_scene::prelude::*;

use crate::support::*;

/// Runs on a stack that a recursion of a few thousand levels would overflow.
fn on_a_small_stack(test: fn()) {
    let thread = std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(test);
    thread.unwrap().join().unwrap();
}

/// Prefabs that each hold two of the last.
fn doubling(count: usize) -> String {
    members(count, |nth| match nth.checked_sub(1) {
        None => r#""P0": {}"#.to_owned(),
        Some(last) => format!(
            r#""P{nth}": {{ "children": {{ "a": {{ "prefab": "P{last}" }}, "b": {{ "prefab": "P{last}" }} }} }}"#
        ),
    })
}

#[test]
fn prefabs_that_each_hold_two_of_the_last_are_refused_with_the_chain() {
    for count in [30, 200] {
        let last = count - 1;
        let error = refusal(&level(
            &doubling(count),
            &format!(r#""A": {{ "prefab": "P{last}" }}"#),
        ));
        assert_says(
            only(error.diagnostics()),
            &format!("limit of 5000000 entities, through P{last} -> "),
        );
    }
}

#[test]
fn instances_that_are_too_many_or_too_large_together_are_refused() {
    let instances = |count, prefab| {
        members(count, |nth| {
            format!(r#""E{nth}": {{ "prefab": "{prefab}" }}"#)
        })
    };
    let error = refusal(&level(&doubling(20), &instances(100, "P19")));
    assert_says(
        only(error.diagnostics()),
        "E4: with this entity, the scene expands past the limit",
    );

    let book = format!(
        r#""Book": {{ "components": {{ "Weapon": {{ "label": "{}" }} }} }}"#,
        "a".repeat(1 << 20)
    );
    assert_says(
        only(refusal(&level(&book, &instances(2000, "Book"))).diagnostics()),
        "bytes",
    );
}

#[test]
fn a_chain_a_million_deep_is_saved_restored_and_destroyed() {
    on_a_small_stack(|| {
        let mut world = World::new();
        let chain = world.spawn_batch((0..1_000_000).map(|_| ()));
        // Each parent is created after its child, so every link in the file points forward.
        chain
            .windows(2)
            .for_each(|pair| world.set_parent(pair[0], pair[1]).unwrap());
        let mut world = restored(&world);
        let root = *world.entities().last().unwrap();
        assert_eq!(world.descendants(root).count(), 999_999);
        world.remove_entity(root);
        assert!(world.is_empty());
    });
}

#[test]
fn long_chains_of_bases_and_of_nested_prefabs_load_spawn_and_drop() {
    on_a_small_stack(|| {
        const DEPTH: usize = 20_000;
        let bases = members(DEPTH, |nth| {
            format!(
                r#""B{nth}": {{ "prefab": "B{}", "components": {{ "Health": {{ "hp": {nth} }} }} }}"#,
                nth + 1
            )
        });
        let nested = members(DEPTH, |nth| {
            format!(
                r#""N{nth}": {{ "children": {{ "n": {{ "prefab": "N{}" }} }} }}"#,
                nth + 1
            )
        });
        let ends = format!(
            r#""B{DEPTH}": {{ "components": {{ "Health": {{ "maxHp": 5 }} }} }}, "N{DEPTH}": {{}}"#
        );
        let mut world = clean(
            &[bases, nested, ends].join(","),
            r#""A": { "prefab": "B0" }"#,
        );
        assert_eq!(health(&world, "A"), (0, 5));
        let root = world.spawn_prefab("N0").unwrap();
        let copy = world.duplicate(root).unwrap();
        assert_eq!(world.descendants(copy).count(), DEPTH);
    });
}

#[test]
fn children_nest_to_any_depth_in_the_text() {
    on_a_small_stack(|| {
        let nested = |depth| r#"{ "children": { "a": "#.repeat(depth) + "{}" + &"} }".repeat(depth);
        let mut world = clean(
            &format!(r#""Deep": {}"#, nested(50_000)),
            &format!(r#""A": {}"#, nested(3000)),
        );
        world.spawn_prefab("Deep").unwrap();
        assert_eq!(world.len(), 53_002);
        // Their names alone would take gigabytes.
        assert_says(
            &refusal(&level("", &format!(r#""A": {}"#, nested(50_000)))),
            "bytes",
        );
    });
}

#[test]
fn a_long_chain_of_includes_loads() {
    on_a_small_stack(|| {
        let loader = SceneLoader::new().includes(|path| {
            Ok(match path.parse::<usize>().unwrap() {
                5000 => level(ORCS, ""),
                nth => format!(r#"{{ "formatVersion": 2, "include": ["{}"] }}"#, nth + 1),
            })
        });
        let mut world = World::new();
        loader
            .instantiate(
                &parse(r#"{ "formatVersion": 2, "include": ["0"] }"#),
                &mut world,
            )
            .unwrap();
        world.spawn_prefab("Orc").unwrap();
    });
}
