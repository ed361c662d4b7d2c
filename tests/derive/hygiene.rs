//! Generated code depends on nothing that the user has, or has not, in scope.

use ecs_scene::prelude::*;

use crate::{compact, world_with};

macro_rules! one_of_each {
    () => {
        #[derive(::ecs_scene::Data)]
        pub enum Part<T> {
            Unit,
            Tuple(T, T),
            Record {
                #[data(default = "a")]
                text: ::std::string::String,
                #[data(skip)]
                _cache: T,
            },
        }

        #[derive(::ecs_scene::Component)]
        #[component(columns, version = 2, migrate = migrate)]
        pub struct Split {
            #[component(default = 1)]
            pub x: i32,
            #[component(with = crate::fields::hex)]
            pub color: crate::fields::Rgb,
        }

        #[derive(::ecs_core::Component)]
        pub struct Whole {
            pub part: Part<i32>,
            #[component(skip)]
            pub _cache: i32,
        }

        #[derive(::ecs_scene::Event)]
        pub enum PartEvents {
            Lost { entity: ::ecs_scene::Entity },
            Reset,
        }

        #[derive(::core::default::Default)]
        pub struct Idle;

        #[::ecs_scene::system]
        impl ::ecs_scene::System for Idle {}

        fn migrate(_: u32, _: &mut ::ecs_scene::Value) -> ::core::fmt::Result {
            ::core::result::Result::Ok(())
        }
    };
}

#[no_implicit_prelude]
mod without_a_prelude {
    one_of_each!();
}

#[allow(dead_code, non_camel_case_types, non_upper_case_globals, unused_macros)]
mod with_common_names_taken {
    struct Option;
    struct Some;
    struct None;
    struct Result;
    struct Ok;
    struct Err;
    struct Entity;
    struct S;
    struct D;
    struct str;
    trait Default {}
    trait From {}
    trait Send {}
    trait Sized {}
    mod core {}
    mod serde {}
    mod ecs_scene {}
    const source: () = ();
    const serializer: () = ();
    macro_rules! assert {
        () => {};
    }

    one_of_each!();
}

macro_rules! exercise {
    ($module:ident) => {{
        use $module::{Idle, PartEvents, Split, Whole};
        let mut world = World::new();
        world.add_system(Idle);
        let whole: Whole = world
            .component_from_json(r#"{"part": {"record": {}}}"#)
            .unwrap();
        let entity = world.spawn((whole, Split::default()));
        let json = world.component_to_json::<Whole>(entity).unwrap().unwrap();
        assert_eq!(compact(&json), r#"{"part":{"record":{"text":"a"}}}"#);
        assert_eq!(world.fields::<Split>().x[entity], 1);
        assert_eq!(PartEvents::Lost { entity }.entity(), Some(entity));
    }};
}

#[test]
fn the_macros_need_no_prelude() {
    exercise!(without_a_prelude);
}

#[test]
fn the_macros_are_not_misled_by_the_users_names() {
    exercise!(with_common_names_taken);
}

mod engine {
    pub use ecs_core as ecs;
}

#[test]
fn crate_names_a_re_export() {
    #[derive(Data)]
    #[data(crate = engine::ecs)]
    struct Inner(u8);
    #[derive(Component)]
    #[component(crate = "crate::hygiene::engine::ecs")]
    struct Routed(Inner);
    #[derive(Event)]
    #[event(crate = self::engine::ecs)]
    struct RouteTaken;
    #[derive(Default)]
    struct RoutedSystem;
    #[system(crate = engine::ecs)]
    impl System for RoutedSystem {}

    let (world, it) = world_with(r#""Routed": 4"#);
    assert_eq!(world.get::<Routed>(it).unwrap().0.0, 4);
    assert!(world.has_system::<RoutedSystem>());
    assert_eq!(RouteTaken.name(), "route.taken");
}
