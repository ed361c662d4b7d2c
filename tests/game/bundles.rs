//! `add_bundle` and `any_of`.

use crate::support::*;

#[derive(Component, Clone, PartialEq, Debug)]
struct SwordComponent(u8);

#[derive(Component, Clone, PartialEq, Debug)]
#[component(sparse)]
struct BowComponent(u8);

impl Lifecycle for SwordComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let bow = ctx.get::<BowComponent>(ctx.owner()).map_or(0, |it| it.0);
        note(ctx, format!("+{}:{bow}", self.0));
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        note(ctx, format!("-{}", self.0));
    }
}

#[test]
fn a_bundle_is_in_place_before_any_hook_and_replaces_what_is_there() {
    let mut world = empty();
    let [hero, other] = [(); 2].map(|()| world.spawn(()));
    world.on_enter(
        Filter::new()
            .with::<SwordComponent>()
            .with::<BowComponent>(),
        |_, ctx| note(ctx, "both"),
    );
    world.on_enter(
        Filter::new()
            .with::<SwordComponent>()
            .without::<BowComponent>(),
        |_, ctx| note(ctx, "half"),
    );
    world
        .add_bundle(hero, (SwordComponent(1), BowComponent(2)))
        .unwrap();
    world
        .add_bundle(other, (SwordComponent(7), BowComponent(8)))
        .unwrap();
    world
        .add_bundle(
            hero,
            (
                SwordComponent(9),
                SwordComponent(9),
                SwordComponent(3),
                BowComponent(4),
            ),
        )
        .unwrap();
    assert_eq!(trace(&mut world), "+1:2 both +7:8 both -1 +3:4");
    assert_eq!(
        world.query_one_mut::<(&SwordComponent, &BowComponent)>(other),
        Some((&SwordComponent(7), &BowComponent(8)))
    );
    world.remove_entity(other);
    assert!(world.add_bundle(other, ()).is_err());
}

#[test]
fn any_of_matches_while_one_is_there() {
    let (mut world, armed) = (
        empty(),
        Filter::new().any_of::<(SwordComponent, BowComponent)>(),
    );
    let all = [
        world.spawn(SwordComponent(0)),
        world.spawn(()),
        world.spawn(BowComponent(0)),
    ];
    assert_eq!(world.matching(&armed), [all[0], all[2]]);
    let mut watch = world.watch(armed.clone());
    world.on_exit(armed, |_, ctx| note(ctx, "unarmed"));
    watch.poll(&mut world);
    let before = world.snapshot().unwrap();
    world.add(all[0], BowComponent(0)).unwrap();
    world.remove::<SwordComponent>(all[0]);
    world.remove::<BowComponent>(all[2]);
    assert_eq!(
        (trace(&mut world).as_str(), watch.poll(&mut world).removed()),
        ("+0:0 -0 unarmed", &all[2..])
    );
    world.rollback(&before).unwrap();
    assert_eq!(watch.poll(&mut world).added(), &all[2..]);
}
