use crate::support::*;

const PARTY: &str = r#"
    "Inn": {}, "King": {}, "rat": { "unnamed": true },
    "Bob": { "parent": "Inn", "components": { "Friend": { "of": "King" }, "Aim": { "at": "rat" } },
             "children": { "Dog": { "unnamed": true, "components": { "Friend": { "of": "Bob" } } } } }"#;

#[test]
fn an_export_takes_descendants_and_names_what_is_outside() {
    let world = load(PARTY);
    let before = world.to_json().unwrap();
    let copy = world.export([id(&world, "Bob")]).unwrap();
    assert_eq!(world.to_json().unwrap(), before);
    for (other, warnings) in [(r#""King": {}, "u": { "unnamed": true }"#, 1), ("", 2)] {
        for copy in [
            copy.clone(),
            Scene::from_bytes("bob.sav", copy.to_bytes().unwrap()).unwrap(),
        ] {
            let mut other = load(other);
            let instance = other.instantiate(&copy).unwrap();
            let &[bob, dog] = instance.entities() else {
                panic!("two entities")
            };
            assert_eq!(
                (
                    other.parent(bob),
                    other.parent(dog),
                    instance.warnings().len()
                ),
                (None, Some(bob), warnings)
            );
            assert_eq!(other.get::<FriendComponent>(dog).unwrap().of, Some(bob));
            assert_eq!(
                (
                    get::<FriendComponent>(&other, "Bob").of,
                    get::<AimComponent>(&other, "Bob").at
                ),
                (other.find("King"), None)
            );
            other.unload(&instance);
            assert_eq!(other.find("Bob"), None);
        }
    }
}

#[test]
fn an_export_comes_into_its_own_world_under_a_prefix() {
    let mut world = load(PARTY);
    let copy = world
        .export([id(&world, "Bob"), id(&world, "Inn")])
        .unwrap();
    assert_says(&world.instantiate(&copy).unwrap_err(), "already has");
    SceneLoader::new()
        .prefix("2/")
        .instantiate(&copy, &mut world)
        .unwrap();
    assert_eq!(
        (
            world.parent(id(&world, "2/Bob")),
            get::<FriendComponent>(&world, "2/Bob").of
        ),
        (world.find("2/Inn"), world.find("King"))
    );
}
