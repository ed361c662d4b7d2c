//! Properties of the public types that programs rely on.

use ecs_core::prelude::*;

#[test]
fn an_entity_takes_eight_bytes_even_in_an_option() {
    assert_eq!(size_of::<Entity>(), 8);
    assert_eq!(size_of::<Option<Entity>>(), 8);
}

#[test]
fn the_prelude_is_enough_for_a_system_with_parameters() {
    #[derive(Component)]
    struct CoinTag;
    #[derive(Bundle)]
    struct Coin(CoinTag);
    #[derive(Resource, Clone)]
    struct Count(usize);

    fn count(coins: View<&CoinTag>, mut count: ResMut<Count>, mut commands: Commands) {
        count.0 = coins.iter().count();
        commands.spawn(Coin(CoinTag));
    }

    let mut world = World::new();
    world.insert_resource(Count(0));
    world.add_system(SystemFn::new(count));
    (0..3).for_each(|_| world.update(0.0));
    assert_eq!(world.run(|count: Res<Count>| count.0).unwrap(), 2);
}
