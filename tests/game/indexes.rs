use std::collections::BTreeMap;

use crate::support::*;

#[derive(Component, Clone, Copy, PartialEq, Eq, Hash)]
#[component(index, columns)]
struct TileComponent {
    x: u8,
}

#[derive(Component, Clone)]
struct JobComponent(#[component(on_dead = clear)] Option<Entity>);

impl Lifecycle for JobComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let tell = |this: &Self, ctx: &mut HookContext<Self>| {
            let others = ctx.referrers::<Self>(this.0.unwrap());
            let names = String::from_iter(others.into_iter().map(|it| ctx.name(it).unwrap()));
            note(ctx, format!("[{names}]"));
        };
        tell(self, ctx);
        ctx.listen(move |this, _: &Ping, ctx| tell(this, ctx));
    }
}

#[test]
fn beside_a_view_that_writes_an_index_shows_the_values_at_the_start() {
    let mut world = World::new();
    let all = world.spawn_batch([1, 2, 1].map(|x| TileComponent { x }));
    let step = |tiles: Index<TileComponent>, mut view: View<&mut TileComponent>| {
        view.iter_mut().for_each(|tile| *tile.x += 1);
        Vec::from_iter(tiles.get(&TileComponent { x: 2 }))
    };
    assert_eq!(
        [(); 3].map(|()| world.run(step).unwrap()),
        [&all[1..2], &[all[0], all[2]], &[]]
    );
}

#[test]
fn a_hook_finds_the_other_referrers_of_its_own_type() {
    let mut world = empty();
    let [mill, mine] = [(); 2].map(|()| world.spawn(()));
    for (name, place) in [("a", mill), ("b", mine), ("c", mill), ("d", mine)] {
        world
            .create_entity(name)
            .unwrap()
            .add(JobComponent(Some(place)));
    }
    world.emit(Ping);
    assert_eq!(trace(&mut world), "[] [] [a] [b] [c] [d] [a] [b]");
    let workers = world.run(|jobs: Referrers<JobComponent>, all: Entities| {
        String::from_iter(jobs.get(mill).map(|it| all.name(it).unwrap()))
    });
    assert_eq!(workers.unwrap(), "ac");
}

#[test]
fn an_entry_that_a_death_has_taken_refers_to_nobody() {
    #[derive(Component)]
    struct PairsComponent(#[component(on_dead = clear)] BTreeMap<Entity, Entity>);

    let mut world = World::new();
    let [key, value] = [(); 2].map(|()| world.spawn(()));
    let owner = world.spawn(PairsComponent([(key, value)].into()));
    assert_eq!(world.referrers::<PairsComponent>(value), [owner]);
    world.remove_entity(key);
    assert_eq!(world.referrers::<PairsComponent>(value), []);
}
