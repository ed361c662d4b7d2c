//! Entities that hooks make again, and that stay out of saves and copies.

use ecs_scene::DifferenceKind;

use crate::support::*;

#[derive(Component, Clone, Default)]
struct OwnerComponent {
    bar: Option<Entity>,
}

impl Lifecycle for OwnerComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        assert_eq!(self.bar, None);
        let (bar, fill) = (ctx.spawn(Transient), ctx.spawn(HealthComponent::default()));
        ctx.set_parent(bar, ctx.owner());
        ctx.set_parent(fill, bar);
        self.bar = Some(bar);
    }
}

/// The marker leaves its name free.
#[derive(Component, Clone)]
struct TransientComponent;

#[test]
fn each_owner_has_one_bar_after_restores_a_duplicate_and_an_undone_destroy() {
    let mut world = World::new();
    world.spawn((OwnerComponent::default(), TransientComponent));
    let json = world.to_json().unwrap();
    assert_eq!(saved(&world)["formatVersion"], 1);
    for _ in 0..5 {
        world.restore_scene(&save(&world)).unwrap();
    }
    assert_eq!((world.len(), world.to_json().unwrap()), (3, json));

    let twin = world.duplicate(world.entities()[0]).unwrap();
    let mut batch = world.take_entity(twin).unwrap();
    let twin = world
        .insert_batch(&mut batch, Cause::Restored, |it| it)
        .unwrap()[0];
    assert_eq!((world.len(), world.descendants(twin).count()), (6, 2));
}

#[derive(Component, Clone)]
struct NestComponent;

impl Lifecycle for NestComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        if ctx.cause() != Cause::Restored {
            let egg = ctx.spawn(());
            ctx.set_parent(egg, ctx.owner());
        }
    }
}

#[test]
fn a_duplicate_copies_what_hooks_made_and_is_no_scene_load() {
    let mut world = World::new();
    world.on(|event: &SceneLoaderEvents, _| panic!("{event:?}"));
    let nest = world.spawn(NestComponent);
    let twin = world.duplicate(nest).unwrap();
    assert_eq!(world.children(twin).count(), 1);
}

#[test]
fn a_snapshot_holds_a_transient_entity_and_a_checksum_does_not() {
    let mut world = World::new();
    let (checksum, before) = (world.checksum().unwrap(), world.snapshot().unwrap());
    let spark = world.create_entity("Spark").unwrap().add(Transient).id();
    let after = world.snapshot().unwrap();
    assert!(world.checksum().unwrap() == checksum && before.diff(&after).is_empty());
    world.remove_entity(spark);
    world.rollback(&after).unwrap();
    assert!(world.has::<Transient>(spark));
}

#[test]
fn an_entity_of_a_scene_is_saved_under_its_nearest_saved_ancestor() {
    let text = |cart: &str| {
        level(&format!(
            r#""entities": {{ "Road": {{}}, {cart} "Sign": {{ "parent": "Road" }}, "Rider": {{}} }}"#
        ))
    };
    let (mut world, mut instance) = load(&text(r#""Cart": { "parent": "Road" },"#));
    let [seat, glow] = ["Seat", "Glow"].map(|name| world.create_entity(name).unwrap().id());
    world.add(seat, Transient).unwrap();
    for (child, parent) in [
        (seat, id(&world, "Cart")),
        (glow, seat),
        (id(&world, "Rider"), seat),
    ] {
        world.set_parent(child, parent).unwrap();
    }
    let copy = restored(&world);
    assert_eq!((copy.len(), &*children(&copy, "Cart")), (4, "Rider"));

    world.reload(&mut instance, &text("")).unwrap();
    assert_eq!((world.len(), &*children(&world, "Road")), (3, "Rider Sign"));
}

#[derive(Component, Clone)]
struct TetherComponent {
    #[component(on_dead = destroy)]
    to: Entity,
}

#[test]
fn a_saved_reference_to_a_transient_entity_sets_off_no_on_dead() {
    let mut world = World::new();
    let to = world.spawn(Transient);
    world.spawn(TetherComponent { to });
    let mut copy = restored(&world);
    let fly = copy.spawn(());
    copy.remove_entity(fly);
    assert_eq!(
        copy.get::<TetherComponent>(copy.entities()[0]).unwrap().to,
        Entity::NONE
    );
}

#[test]
fn a_difference_tells_an_entity_from_a_resource_and_gives_its_parts() {
    let mut world = World::new();
    let [purse, dotted] = ["Purse", "a.b"].map(|name| {
        world
            .create_entity(name)
            .unwrap()
            .add(HealthComponent::default())
            .id()
    });
    let before = world.snapshot().unwrap();
    world.remove_entity(purse);
    world.insert_resource(PurseResource::default());
    world.get_mut::<HealthComponent>(dotted).unwrap().max = 1;
    let differences = before.diff(&world.snapshot().unwrap());
    let found = Vec::from_iter(
        differences
            .iter()
            .map(|it| (it.kind(), it.path(), it.parts().join("|"))),
    );
    assert_eq!(
        found,
        [
            (DifferenceKind::Entity, "Purse", "Purse".to_owned()),
            (
                DifferenceKind::Component,
                "a.b.Health.max",
                "a.b|Health|max".to_owned()
            ),
            (
                DifferenceKind::Resource,
                "resources.Purse",
                "Purse".to_owned()
            ),
        ]
    );
}
