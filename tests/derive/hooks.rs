//! The derive finds an impl of `Lifecycle`.

use ecs_scene::prelude::*;

#[derive(Default)]
struct Calls(Vec<&'static str>);

macro_rules! both_hooks {
    () => {
        fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
            ctx.resource_mut::<Calls>().unwrap().0.push("attach");
        }

        fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
            ctx.resource_mut::<Calls>().unwrap().0.push("detach");
        }
    };
}

fn calls_in_the_life_of(component: impl AnyComponent) -> Vec<&'static str> {
    let mut world = World::new();
    world.insert_resource(Calls::default());
    let entity = world.spawn(component);
    world.remove_entity(entity);
    world.resource::<Calls>().unwrap().0.clone()
}

#[derive(Component)]
struct Distant;

mod elsewhere {
    use super::*;

    impl Lifecycle for Distant {
        both_hooks!();
    }
}

#[test]
fn an_impl_in_another_module_is_found() {
    assert_eq!(calls_in_the_life_of(Distant), ["attach", "detach"]);
}

#[test]
fn hooks_are_found_for_enums_and_for_transient_and_columns_types() {
    #[derive(Component)]
    enum HookedEnum {
        Only,
    }
    impl Lifecycle for HookedEnum {
        both_hooks!();
    }
    #[derive(Component)]
    #[component(transient)]
    struct HookedTransient;
    impl Lifecycle for HookedTransient {
        both_hooks!();
    }
    #[derive(Component)]
    #[component(columns)]
    struct HookedColumns {
        x: u8,
    }
    impl Lifecycle for HookedColumns {
        both_hooks!();
    }
    assert_eq!(calls_in_the_life_of(HookedEnum::Only), ["attach", "detach"]);
    assert_eq!(calls_in_the_life_of(HookedTransient), ["attach", "detach"]);
    assert_eq!(
        calls_in_the_life_of(HookedColumns { x: 0 }),
        ["attach", "detach"]
    );
}

#[test]
fn a_generic_type_has_hooks_when_it_says_so() {
    #[derive(Component)]
    #[component(hooks)]
    struct Hooked<T>(T);
    impl<T> Lifecycle for Hooked<T>
    where
        Self: Component,
    {
        both_hooks!();
    }
    assert_eq!(calls_in_the_life_of(Hooked(1u8)), ["attach", "detach"]);
}
